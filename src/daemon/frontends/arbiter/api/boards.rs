//! The commands for one board. Each has the name and the arguments of its subcommand.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Caller;
use super::operation::{Nothing, Operations};
use super::views::{Options, Outcome};
use crate::api::{self, BoardStatus};
use crate::board::Serial;
use crate::clock::TimeControl;
use crate::daemon::frontends::arbiter::failure::{ErrorName, Failure};
use crate::daemon::frontends::dbus::BoardProperties;
use crate::game::{GameOptions, OptionSet};
use crate::table::{Command, Phase, Seen};
use crate::text::parse_color;
use crate::workflows::typed;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ForPlayer {
    /// This is white or black.
    colour: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ClockTime {
    /// This is white, black or both.
    colour: String,
    /// A time such as 2m, 30s or 1:05:00. To take time away with add-time, write -2m.
    time: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SetControl {
    control: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SetMoves {
    colour: String,
    moves: u32,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Rewind {
    /// The last move to keep, such as 23w or 23b, or start to take back every move.
    #[serde(rename = "move")]
    last: String,
    #[serde(default)]
    keep_clocks: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct EnterMove {
    /// A move such as Nf3, O-O or e2e4.
    #[serde(rename = "move")]
    typed: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AcceptBoard {
    /// This says who is to move now: white or black.
    turn: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct UseSpare {
    /// This is needed only if several spares are plugged in.
    serial: Option<String>,
}

/// A board's state, with the fields that `status --json` has.
#[derive(Serialize, JsonSchema)]
struct Status(#[schemars(with = "BTreeMap<String, serde_json::Value>")] BoardProperties);

pub fn add(api: &mut Operations) {
    api.get("/boards", "Gives the state of every board.", async |caller, Nothing {}| {
        let boards: Vec<BoardStatus> = caller.to_hall(api::Command::GetStatus).await?;
        Ok(boards.into_iter().map(|board| Status(board.into())).collect::<Vec<_>>())
    });
    api.get("/boards/{board}", "Gives the state of a board.", status);
    api.post("/boards/{board}/status", "Gives the state of a board.", status);
    api.post("/boards/{board}/new-game", "Sets up the board's next game.", new_game);
    for (name, summary, command) in [
        ("start", "Begins the game.", Command::Start),
        ("pause", "Stops the clocks.", Command::Pause),
        ("resume", "Starts the clocks again.", Command::Resume),
        ("dismiss", "Clears the incidents that only needed to be read.", Command::Dismiss),
    ] {
        add_command(api, name, summary, move |Nothing {}| Ok(command.clone()));
    }
    for (name, summary, command) in [
        ("press-draw", "Presses a player's Draw? button.", Command::PressDraw as fn(_) -> _),
        ("press-clock", "Presses a player's clock button.", Command::PressClock),
        ("call-arbiter", "Calls the arbiter for a player.", Command::CallArbiter),
        ("resign", "Resigns for a player.", Command::Resign),
        ("illegal-move", "Counts a player's illegal move, and gives the penalty.", Command::IllegalMove),
    ] {
        add_command(api, name, summary, move |ForPlayer { colour }| parse_color(&colour).map(command));
    }
    add_command(
        api,
        "add-time",
        "Adds time to a clock, or takes some away.",
        |ClockTime { colour, time }| {
            Ok(Command::AddTime(typed::whose(&colour)?.0, typed::amount(time.trim())?))
        },
    );
    add_command(api, "set-time", "Sets the time that a player has left.", |ClockTime { colour, time }| {
        Ok(Command::SetTime(typed::whose(&colour)?.0, typed::time(time.trim())?))
    });
    add_command(api, "set-control", "Corrects the game's time control.", |SetControl { control }| {
        control.parse::<TimeControl>().map(Command::SetControl).map_err(|error| error.to_string())
    });
    add_command(
        api,
        "set-moves",
        "Corrects the clock's count of a player's moves.",
        |SetMoves { colour, moves }| Ok(Command::SetMoves(parse_color(&colour)?, moves)),
    );
    add_command(api, "rewind", "Goes back to an earlier move.", |Rewind { last, keep_clocks }| {
        Ok(Command::Rewind { to: typed::last_move(&last)?, keep_clocks })
    });
    add_command(api, "move", "Records a typed move.", |EnterMove { typed }| Ok(Command::EnterMove(typed)));
    add_command(
        api,
        "accept-board",
        "Takes the pieces as they stand for the game's position.",
        |AcceptBoard { turn }| parse_color(&turn).map(Command::AcceptBoard),
    );
    api.post(
        "/boards/{board}/use-spare",
        "Replaces the board with a spare.",
        async |caller, UseSpare { serial }| {
            let serial =
                serial.filter(|text| !text.is_empty()).map(|text| text.parse::<Serial>()).transpose()?;
            let spare: Serial = caller.to_board(api::Command::UseSpare(serial)).await?;
            Ok(Outcome::saying([format!(
                "Board {} is now the one with serial number {spare}",
                caller.board()?
            )]))
        },
    );
    api.post(
        "/boards/{board}/calibrate",
        "Teaches a Certabo board its pieces.",
        async |caller, Nothing {}| {
            let pieces: u32 = caller.to_board(api::Command::Calibrate).await?;
            Ok(Outcome::saying([format!("Board {} has learnt {pieces} pieces", caller.board()?)]))
        },
    );
}

fn add_command<I: DeserializeOwned + JsonSchema>(
    api: &mut Operations,
    name: &str,
    summary: &'static str,
    command: impl Fn(I) -> Result<Command, String> + Send + Sync + 'static,
) {
    api.post(&format!("/boards/{{board}}/{name}"), summary, move |caller, input| {
        obey(caller, command(input))
    });
}

async fn obey(caller: Caller, command: Result<Command, String>) -> Result<Outcome, Failure> {
    caller.to_board(command?).await.map(|()| Outcome::default())
}

async fn status(caller: Caller, Nothing {}: Nothing) -> Result<Status, Failure> {
    let board: Box<BoardStatus> = caller.to_board(api::Command::GetStatus).await?;
    Ok(Status((*board).into()))
}

async fn new_game(mut caller: Caller, options: Options) -> Result<Outcome, Failure> {
    let mut options = options.into_text();
    if caller.member.board.is_some() {
        limit_to_the_players_own_game(&mut caller, &options, &["white", "black", "time_control"])?;
        options.insert("unattended".to_owned(), true.to_string());
    }
    let command = api::Command::NewGame(Box::new(GameOptions::parse(options)?));
    caller.to_board(command).await.map(|()| Outcome::default())
}

/// A table's screen may set only these `keys`, and only in an unattended game that no organizer has paired. The
/// command is then tied to the game as it is now, so that a pairing which arrives meanwhile is not replaced.
pub(super) fn limit_to_the_players_own_game(
    caller: &mut Caller,
    options: &BTreeMap<String, String>,
    keys: &[&str],
) -> Result<(), Failure> {
    let forbid = |reason: &str| Err(ErrorName::Forbidden.because(reason));
    let Some(snapshot) =
        caller.context.parts.site.boards.board(caller.board()?).map(|own| own.borrow().clone())
    else {
        return forbid("the board has been removed");
    };
    let view = &snapshot.view;
    if !view.unattended {
        return forbid("this game has an arbiter; ask them");
    }
    if options.keys().any(|key| !keys.contains(&key.as_str())) {
        return forbid(&format!("a table's screen can set only {}", keys.join(", ")));
    }
    let is_paired = !view.section.is_empty() || view.round != snapshot.board.defaults.heading.round;
    if (is_paired && view.phase != Phase::Finished) || !view.next.is_empty() {
        return forbid("the organizer has paired this board; ask them");
    }
    caller.seen.check(&view.game_id, view.revision).map_err(api::Error::from)?;
    caller.seen = Seen { game: Some(view.game_id.clone()), revision: Some(view.revision) };
    Ok(())
}
