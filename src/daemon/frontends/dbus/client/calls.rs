//! Which D-Bus member carries which request.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::bail;
use serde::Serialize;
use serde::de::DeserializeOwned;
use shakmaty::Color;
use zbus::fdo::ManagedObjects;
use zbus::wire::{DynamicType, Type};
use zbus::{OwnedVariant, Variant};

use super::Client;
use crate::api::{
    BoardOutcome, BoardSet, BoardStatus, Command, ComputerList, ComputerView, Error, GameList, Member,
    PushView, Reply, SignInLink, Target,
};
use crate::daemon::frontends::dbus::error::{Refused, from_refused};
use crate::daemon::frontends::dbus::records::{
    ComputerRow, Record, non_empty, parse_edit, parse_game, parse_match, parse_pairing, parse_source,
    source_record,
};
use crate::daemon::frontends::dbus::{ARBITER, BOARD, BoardProperties, HALL, PLAYER};
use crate::game::{GameOptions, NO_BOARD, OptionSet};
use crate::table::{self, RewindTo};
use crate::text::or_blank;
use crate::tournament::{RoundId, Selection};

const NO_MEMBER: &str = "this command cannot be sent over D-Bus";

pub async fn call(client: &Client, target: Target, command: Command) -> anyhow::Result<Reply> {
    match target {
        Target::Board(board) => call_board(client, board, command).await,
        Target::Game(game) => call_game(client, &game.to_string(), command).await,
        Target::Boards(boards) => call_boards(client, boards, &command).await,
        Target::Hall => call_hall(client, command).await,
    }
}

async fn call_board(client: &Client, number: u32, command: Command) -> anyhow::Result<Reply> {
    let board = Some(number);
    Ok(match command {
        Command::Table(command) => call_table(client, board, command).await?.into(),
        Command::NewGame(options) => new_game(client, board, &options).await?.into(),
        Command::UseSpare(serial) => {
            let serial = serial.map(|serial| serial.to_string()).unwrap_or_default();
            let spare: String = hall(client, "UseSpare", &(number, serial)).await?;
            Reply::Spare(spare.parse().map_err(|_| Error::other_version())?)
        }
        Command::Calibrate => {
            Reply::Calibrated(client.call(board, ARBITER, "Calibrate", &()).await?.body().deserialize()?)
        }
        Command::GetStatus => {
            let reply = client.call(board, "org.freedesktop.DBus.Properties", "GetAll", &BOARD).await?;
            Box::new(status(reply.body().deserialize()?)?).into()
        }
        Command::GetPgn => Reply::Text(client.call(board, BOARD, "GetPgn", &()).await?.body().deserialize()?),
        Command::GetText { with_times: true } => {
            Reply::Text(client.call(board, BOARD, "GetText", &()).await?.body().deserialize()?)
        }
        _ => bail!(NO_MEMBER),
    })
}

async fn call_table(client: &Client, board: Option<u32>, command: table::Command) -> anyhow::Result<()> {
    use table::Command as C;
    let whose = |color: Option<Color>| color.map(|color| color.to_string()).unwrap_or_default();
    let reply = match command {
        C::PressDraw(color) => client.call(board, PLAYER, "PressDraw", &color.to_string()).await,
        C::CallArbiter(color) => client.call(board, PLAYER, "CallArbiter", &color.to_string()).await,
        C::Resign(color) => client.call(board, PLAYER, "Resign", &color.to_string()).await,
        C::PressClock(color) => client.call(board, PLAYER, "PressClock", &color.to_string()).await,
        C::StopClocks => client.call(board, PLAYER, "StopClocks", &()).await,
        C::AskTimes => client.call(board, PLAYER, "AskTimes", &()).await,
        C::SetMoves(color, moves) => {
            client.call(board, ARBITER, "SetMoves", &(color.to_string(), moves)).await
        }
        C::Start | C::StartTogether => client.call(board, ARBITER, "Start", &()).await,
        C::Pause => client.call(board, ARBITER, "Pause", &()).await,
        C::Resume | C::ResumeTogether => client.call(board, ARBITER, "Resume", &()).await,
        C::AddTime(color, amount) => {
            client.call(board, ARBITER, "AddTime", &(whose(color), i64::try_from(amount.as_millis())?)).await
        }
        C::SetTime(color, time) => {
            client.call(board, ARBITER, "SetTime", &(whose(color), i64::try_from(time.as_millis())?)).await
        }
        C::SetControl(control) => client.call(board, ARBITER, "SetControl", &control.to_string()).await,
        C::Rewind { to: RewindTo::Ply(ply), keep_clocks } => {
            client.call(board, ARBITER, "RewindTo", &(u32::try_from(ply)?, keep_clocks)).await
        }
        C::Rewind { to: RewindTo::Move(number), keep_clocks } => {
            client.call(board, ARBITER, "RewindToMove", &(number.typed(), keep_clocks)).await
        }
        C::EnterMove(typed) => client.call(board, ARBITER, "EnterMove", &typed).await,
        C::AcceptBoard(turn) => client.call(board, ARBITER, "AcceptBoard", &turn.to_string()).await,
        C::PickLine(pick) => client.call(board, ARBITER, "PickLine", &pick.typed()).await,
        C::SetResult(score, reason) => {
            client.call(board, ARBITER, "SetResult", &(score.as_str(), reason.as_str())).await
        }
        C::IllegalMove(color) => client.call(board, ARBITER, "IllegalMove", &color.to_string()).await,
        C::Reprint => client.call(board, ARBITER, "Reprint", &()).await,
        C::Dismiss => client.call(board, ARBITER, "Dismiss", &()).await,
        // The remaining commands reach this client only when the simulator plays a trace.
        C::NewGame(setup) | C::Pair(setup) => return new_game(client, board, &GameOptions::of(&setup)).await,
        C::Agree | C::ConfirmMate => bail!("only the console takes this command"),
        C::Void(_) => bail!(NO_MEMBER),
        C::Edit { .. } => bail!("a trace does not say what was edited"),
    };
    reply.map(drop)
}

async fn call_game(client: &Client, game: &str, command: Command) -> anyhow::Result<Reply> {
    let record = match command {
        Command::Table(table::Command::SetResult(score, reason)) => {
            hall(client, "SetResult", &(game, score.as_str(), reason.as_str())).await?
        }
        Command::Table(table::Command::Reprint) => hall(client, "Reprint", &game).await?,
        Command::Table(table::Command::PickLine(pick)) => {
            let (line, at) = pick.typed();
            hall(client, "PickLine", &(game, line, at)).await?
        }
        Command::Table(table::Command::Void(is_void)) => hall(client, "Void", &(game, !is_void)).await?,
        Command::MoveTo(board) => hall(client, "MoveGame", &(game, board)).await?,
        Command::Unseat => hall(client, "Unseat", &game).await?,
        Command::Edit(options) => {
            return Ok(Box::new(parse_edit(
                hall(client, "Edit", &(game, variants(options.to_text()))).await?,
            )?)
            .into());
        }
        Command::SwapColours => {
            return Ok(Box::new(parse_edit(hall(client, "SwapColours", &game).await?)?).into());
        }
        Command::Rematch(rematch) => {
            let body = (game, variants(rematch.options.to_text()), rematch.keeps_colours);
            return Ok(Box::new(parse_pairing(&hall(client, "Rematch", &body).await?)?).into());
        }
        Command::GetPgn => return Ok(Reply::Text(hall(client, "GetPgn", &game).await?)),
        Command::GetFolder => {
            return Ok(PathBuf::from(hall::<String>(client, "GetFolder", &game).await?).into());
        }
        _ => bail!(NO_MEMBER),
    };
    Ok(Box::new(parse_game(&record)?).into())
}

async fn call_boards(client: &Client, boards: BoardSet, command: &Command) -> anyhow::Result<Reply> {
    let method = match command {
        Command::Table(table::Command::Start) => "StartBoards",
        Command::Table(table::Command::Pause) => "PauseBoards",
        Command::Table(table::Command::Resume) => "ResumeBoards",
        _ => bail!(NO_MEMBER),
    };
    let body = (boards.numbers, boards.section.unwrap_or_default().to_string());
    let (done, refused): (Vec<u32>, Vec<Refused>) = hall(client, method, &body).await?;
    let done = done.into_iter().map(|board| BoardOutcome { board, result: Ok(()) });
    Ok(Reply::Outcomes(done.chain(refused.into_iter().map(from_refused)).collect()))
}

async fn call_hall(client: &Client, command: Command) -> anyhow::Result<Reply> {
    let texts = |Selection { event, section, round, .. }| {
        (event.unwrap_or_default(), section.unwrap_or_default(), round.unwrap_or_default())
    };
    Ok(match command {
        Command::Table(_) => call_boards(client, BoardSet::default(), &command).await?,
        Command::Pair { pairings, source, dry_run } => {
            let pairings =
                pairings.iter().map(|pairing| (pairing.board, variants(pairing.options.to_text())));
            let body = (pairings.collect::<Vec<_>>(), source_record(*source), dry_run);
            let records: Vec<Record> = hall(client, "PairFromFile", &body).await?;
            Reply::Pairings(records.iter().map(parse_pairing).collect::<Result<_, _>>()?)
        }
        Command::GetSource(RoundId { section, edition, round, game }) => {
            let body = (section.event, u32::try_from(edition)?, section.section, format!("{round}.{game}"));
            Box::new(
                parse_source(hall(client, "GetPairingsFile", &body).await?)
                    .ok_or_else(Error::other_version)?,
            )
            .into()
        }
        Command::NewEvent { name, keep } => {
            let keep: Vec<_> = keep.iter().map(ToString::to_string).collect();
            Reply::Changes(hall(client, "NewEvent", &(name.as_str(), keep)).await?)
        }
        Command::SetLichessRound(round, id) => {
            Reply::Changes(hall(client, "SetLichessRound", &(round.to_string(), or_blank(id))).await?)
        }
        Command::ListLichessRounds => {
            let rows: Vec<_> = hall(client, "ListLichessRounds", &()).await?;
            Reply::Pushes(rows.into_iter().map(|(round, id, state)| PushView { round, id, state }).collect())
        }
        Command::ListGames(selection) => {
            let (records, faults): (Vec<Record>, _) = hall(client, "ListSection", &texts(selection)).await?;
            GameList { games: records.iter().map(parse_game).collect::<Result<_, _>>()?, faults }.into()
        }
        Command::ListMatches { selection, print } => {
            let method = if print { "PrintMatches" } else { "ListMatches" };
            let records: Vec<Record> = hall(client, method, &texts(selection)).await?;
            Reply::Matches(records.iter().map(parse_match).collect::<Result<_, _>>()?)
        }
        Command::SignIn(Member { name, board }) => {
            let (url, fingerprint): (_, String) =
                hall(client, "SignIn", &(name.as_str(), board.unwrap_or(NO_BOARD))).await?;
            SignInLink { url, fingerprint: non_empty(fingerprint) }.into()
        }
        Command::SignOut(name) => hall::<()>(client, "SignOut", &name.as_str()).await?.into(),
        Command::ListComputers => {
            let (rows, faults): (Vec<ComputerRow>, _) = hall(client, "ListComputers", &()).await?;
            let view = |(name, state, boards, stands_in_for): ComputerRow| {
                Ok(ComputerView {
                    name,
                    state: state.parse().map_err(|_| Error::other_version())?,
                    boards,
                    stands_in_for,
                })
            };
            ComputerList { computers: rows.into_iter().map(view).collect::<Result<_, Error>>()?, faults }
                .into()
        }
        Command::TakeOver { computer, ports } => {
            let ports: Vec<_> = ports.iter().map(|port| port.display().to_string()).collect();
            Reply::Changes(hall(client, "TakeOver", &(computer.to_string(), ports)).await?)
        }
        Command::GiveBack(computer) => Reply::Changes(hall(client, "GiveBack", &computer.to_string()).await?),
        Command::Reload => Reply::Changes(hall(client, "Reload", &()).await?),
        Command::GetStatus => all_statuses(client).await?.into(),
        _ => bail!(NO_MEMBER),
    })
}

async fn new_game(client: &Client, board: Option<u32>, options: &GameOptions) -> anyhow::Result<()> {
    client.call(board, ARBITER, "NewGame", &variants(options.to_text())).await.map(drop)
}

async fn all_statuses(client: &Client) -> anyhow::Result<Vec<BoardStatus>> {
    let reply = client.call(None, "org.freedesktop.DBus.ObjectManager", "GetManagedObjects", &()).await?;
    let objects: ManagedObjects = reply.body().deserialize()?;
    let interfaces = objects.into_values().flatten().filter(|(name, _)| name.as_str() == BOARD);
    let mut boards = interfaces.map(|(_, properties)| status(properties)).collect::<Result<Vec<_>, _>>()?;
    boards.sort_by_key(|status| status.number);
    Ok(boards)
}

fn status(properties: HashMap<String, OwnedVariant>) -> Result<BoardStatus, Error> {
    let properties = BoardProperties::from_properties(properties);
    properties.and_then(BoardProperties::into_status).ok_or_else(Error::other_version)
}

/// Calls a method of `Hall1`.
async fn hall<T: DeserializeOwned + Type>(
    client: &Client,
    method: &str,
    body: &(impl Serialize + DynamicType),
) -> anyhow::Result<T> {
    Ok(client.call(None, HALL, method, body).await?.body().deserialize()?)
}

fn variants(options: Vec<(String, String)>) -> HashMap<String, Variant<'static>> {
    options.into_iter().map(|(key, value)| (key, Variant::from(value))).collect()
}
