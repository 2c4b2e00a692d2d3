//! Carries a request of the API to the daemon as a D-Bus call, and brings the reply back.

mod calls;

use std::time::Duration;

use anyhow::{anyhow, bail};
use serde::Serialize;
use zbus::wire::DynamicType;
use zbus::{Connection, DBusError, Message};

use super::{NAME, ROOT, builder, in_time, path_of};
use crate::api::{BoardStatus, Command, Error, Reply, Target};
use crate::config::Bus;
use crate::text::one_line;
use crate::workflows::Sender;

const TIMEOUT: Duration = Duration::from_secs(15);

pub struct Client(Connection);

impl Client {
    /// If no bus is named, this looks for the daemon on the session bus and then on the system bus.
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

    /// Returns `None` if the bus is running but the daemon is not on it.
    pub async fn on(bus: &Bus) -> anyhow::Result<Option<Self>> {
        let Some(builder) = builder(bus) else {
            return Ok(None);
        };
        let connection = in_time(builder.method_timeout(TIMEOUT).build()).await?;
        let dbus = "org.freedesktop.DBus";
        let owned = connection
            .call_method(Some(dbus), "/org/freedesktop/DBus", Some(dbus), "NameHasOwner", &NAME)
            .await?;
        Ok(owned.body().deserialize::<bool>()?.then_some(Self(connection)))
    }

    /// Returns the content of the reply. The daemon learns from the bus who the sender is.
    pub async fn send<T: TryFrom<Reply, Error = Error>>(
        &self,
        target: Target,
        command: impl Into<Command>,
    ) -> anyhow::Result<T> {
        Ok(calls::call(self, target, command.into()).await?.try_into()?)
    }

    pub async fn boards(&self) -> anyhow::Result<Vec<BoardStatus>> {
        self.send(Target::Hall, Command::GetStatus).await
    }

    pub async fn board(&self, board: u32) -> anyhow::Result<BoardStatus> {
        Ok(*self.send::<Box<_>>(Target::Board(board), Command::GetStatus).await?)
    }

    /// Calls a method of a board's object or, without a board, of the hall's.
    async fn call(
        &self,
        board: Option<u32>,
        interface: &str,
        method: &str,
        body: &(impl Serialize + DynamicType),
    ) -> anyhow::Result<Message> {
        let path = board.map_or(ROOT.to_owned(), path_of);
        let reply = self.0.call_method(Some(NAME), path, Some(interface), method, body).await;
        reply.map_err(|error| explain(&error, board))
    }
}

impl Sender for Client {
    async fn send<T: TryFrom<Reply, Error = Error>>(
        &self,
        target: Target,
        command: impl Into<Command> + Send,
    ) -> anyhow::Result<T> {
        Self::send(self, target, command).await
    }
}

/// Words an error for the user. `board` is the board whose object was called, if any.
fn explain(error: &zbus::Error, board: Option<u32>) -> anyhow::Error {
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
        (Some("UnknownInterface" | "UnknownMethod"), None) => Error::other_version().into(),
        _ => anyhow!("the daemon does not answer ({message}); check that it runs"),
    }
}
