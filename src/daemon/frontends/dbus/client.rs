//! How the subcommands ask the daemon.

use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use serde::Serialize;
use shakmaty::Color;
use zbus::fdo::ManagedObjects;
use zbus::wire::DynamicType;
use zbus::{Connection, DBusError, Message};

use super::hall_client::variants;
use super::{ARBITER, BOARD, NAME, PLAYER, ROOT, Status, path_of};
use crate::config::{Bus, new_game_options};
use crate::table::{Command, RewindTo};
use crate::text::one_line;

const TIMEOUT: Duration = Duration::from_secs(15);

pub struct Client(pub(super) Connection);

impl Client {
    /// Without a bus named, looks on the user's and then on the system's.
    pub async fn find(bus: Option<&Bus>) -> anyhow::Result<Self> {
        let buses = bus.map_or_else(|| vec![Bus::Session, Bus::System], |bus| vec![bus.clone()]);
        for bus in &buses {
            match Self::on(bus).await {
                Ok(Some(client)) => return Ok(client),
                Err(error) if buses.len() == 1 => {
                    bail!("cannot reach {bus} ({error}); check the address, and that the bus runs")
                }
                Ok(None) | Err(_) => {}
            }
        }
        let places: Vec<_> = buses.iter().map(Bus::to_string).collect();
        bail!("no boardkeeper answers on {}; start it, or name its bus with --bus", places.join(" or "))
    }

    /// `None` if the bus is there and the daemon is not.
    pub async fn on(bus: &Bus) -> anyhow::Result<Option<Self>> {
        let Some(builder) = super::builder(bus) else {
            return Ok(None);
        };
        let connection = super::connect(builder.method_timeout(TIMEOUT)).await?;
        let dbus = "org.freedesktop.DBus";
        let owned = connection
            .call_method(Some(dbus), "/org/freedesktop/DBus", Some(dbus), "NameHasOwner", &NAME)
            .await?;
        Ok(owned.body().deserialize::<bool>()?.then_some(Self(connection)))
    }

    pub async fn boards(&self) -> anyhow::Result<Vec<Status>> {
        let reply = self
            .0
            .call_method(
                Some(NAME),
                ROOT,
                Some("org.freedesktop.DBus.ObjectManager"),
                "GetManagedObjects",
                &(),
            )
            .await;
        let objects: ManagedObjects = reply.map_err(|error| explain(&error, None))?.body().deserialize()?;
        let interfaces = objects.into_values().flatten().filter(|(name, _)| name.as_str() == BOARD);
        let mut boards: Vec<_> =
            interfaces.filter_map(|(_, properties)| Status::from_properties(properties)).collect();
        boards.sort_by_key(|status| status.number);
        Ok(boards)
    }

    pub async fn board(&self, board: u32) -> anyhow::Result<Status> {
        let reply = self.call(board, "org.freedesktop.DBus.Properties", "GetAll", &BOARD).await?;
        Status::from_properties(reply.body().deserialize()?)
            .context("the daemon is of another version; restart it")
    }

    /// The moves and their times, as in `game.txt`.
    pub async fn text(&self, board: u32) -> anyhow::Result<String> {
        Ok(self.call(board, BOARD, "GetText", &()).await?.body().deserialize()?)
    }

    pub async fn new_game(&self, board: u32, options: Vec<(String, String)>) -> anyhow::Result<()> {
        self.call(board, ARBITER, "NewGame", &variants(options)).await.map(drop)
    }

    pub async fn send(&self, board: u32, command: &Command) -> anyhow::Result<()> {
        let whose = |color: &Option<Color>| color.map(|color| color.to_string()).unwrap_or_default();
        let reply = match command {
            Command::PressDraw(color) => self.call(board, PLAYER, "PressDraw", &color.to_string()).await,
            Command::CallArbiter(color) => self.call(board, PLAYER, "CallArbiter", &color.to_string()).await,
            Command::Resign(color) => self.call(board, PLAYER, "Resign", &color.to_string()).await,
            Command::PressClock(color) => self.call(board, PLAYER, "PressClock", &color.to_string()).await,
            Command::StopClocks => self.call(board, PLAYER, "StopClocks", &()).await,
            Command::AskTimes => self.call(board, PLAYER, "AskTimes", &()).await,
            Command::SetMoves(color, moves) => {
                self.call(board, ARBITER, "SetMoves", &(color.to_string(), moves)).await
            }
            Command::Agree | Command::ConfirmMate => bail!("only the console takes this command"),
            Command::Edit { .. } => bail!("a trace does not say what was edited"),
            Command::NewGame(setup) | Command::Pair(setup) => {
                return self.new_game(board, new_game_options(setup)).await;
            }
            Command::Start | Command::StartTogether => self.call(board, ARBITER, "Start", &()).await,
            Command::Pause => self.call(board, ARBITER, "Pause", &()).await,
            Command::Resume | Command::ResumeTogether => self.call(board, ARBITER, "Resume", &()).await,
            Command::AddTime(color, amount) => {
                self.call(board, ARBITER, "AddTime", &(whose(color), i64::try_from(amount.as_millis())?))
                    .await
            }
            Command::SetTime(color, time) => {
                self.call(board, ARBITER, "SetTime", &(whose(color), i64::try_from(time.as_millis())?)).await
            }
            Command::SetControl(control) => {
                self.call(board, ARBITER, "SetControl", &control.to_string()).await
            }
            Command::Rewind { to: RewindTo::Ply(ply), keep_clocks } => {
                self.call(board, ARBITER, "RewindTo", &(u32::try_from(*ply)?, keep_clocks)).await
            }
            Command::Rewind { to: RewindTo::Move(number), keep_clocks } => {
                self.call(board, ARBITER, "RewindToMove", &(number.typed(), keep_clocks)).await
            }
            Command::EnterMove(typed) => self.call(board, ARBITER, "EnterMove", typed).await,
            Command::AcceptBoard(turn) => self.call(board, ARBITER, "AcceptBoard", &turn.to_string()).await,
            Command::SetResult(score, reason) => {
                self.call(board, ARBITER, "SetResult", &(score.as_str(), reason.as_str())).await
            }
            Command::Reprint => self.call(board, ARBITER, "Reprint", &()).await,
            Command::Dismiss => self.call(board, ARBITER, "Dismiss", &()).await,
        };
        reply.map(drop)
    }

    async fn call(
        &self,
        board: u32,
        interface: &str,
        method: &str,
        body: &(impl Serialize + DynamicType),
    ) -> anyhow::Result<Message> {
        let reply = self.0.call_method(Some(NAME), path_of(board), Some(interface), method, body).await;
        reply.map_err(|error| explain(&error, Some(board)))
    }
}

pub(super) fn explain(error: &zbus::Error, board: Option<u32>) -> anyhow::Error {
    let (name, message) = match error {
        zbus::Error::MethodError(name, message, _) => (name.to_string(), message.as_deref()),
        zbus::Error::FDO(error) => (error.name().to_string(), error.description()),
        _ => return anyhow!("the daemon does not answer ({error}); check that it runs"),
    };
    let message = one_line(message.unwrap_or(&name));
    match (name.strip_prefix("org.freedesktop.DBus.Error."), board) {
        (Some("AccessDenied"), _) => {
            anyhow!("the bus does not let this user do that; join the group boardkeeper and log in again")
        }
        (Some("UnknownObject" | "UnknownInterface"), Some(board)) => {
            anyhow!("there is no board {board}; `boardkeeper status` lists them")
        }
        (None, Some(board)) => anyhow!("Board {board}: {message}"),
        (None, None) => anyhow!(message),
        (Some("UnknownInterface" | "UnknownMethod"), None) => {
            anyhow!("the daemon is of another version; restart it")
        }
        _ => anyhow!("the daemon does not answer ({message}); check that it runs"),
    }
}
