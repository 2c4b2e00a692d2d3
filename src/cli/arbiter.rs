//! The arbiter's subcommands that are one call, and whom each goes to.

use std::io::Write;
use std::time::Duration;

use jiff::SignedDuration;
use shakmaty::Color;
use tokio::time::Instant;

use super::hall::{AnyGame, OneOrAll, game_in_words, together};
use super::status;
use crate::config::Bus;
use crate::daemon::frontends::dbus::{Client, Status};
use crate::game::Score;
use crate::table::{self, RewindTo};
use crate::text::{Label, parse_color, player, quoted};
use crate::time::parse_span;
use crate::tournament::GameName;

#[derive(clap::Args)]
pub struct On {
    /// The board's number
    board: u32,
}

#[derive(clap::Args)]
pub struct For {
    #[command(flatten)]
    on: On,
    /// white or black
    #[arg(value_parser = parse_color)]
    colour: Color,
}

#[derive(Clone, Copy)]
pub struct Whose(pub Option<Color>);

#[derive(clap::Subcommand)]
pub enum Command {
    /// Begin the game and start the clock of the side on move
    Start(OneOrAll),
    /// Stop the clocks
    Pause(OneOrAll),
    /// Start the clocks again; the board must agree with the game
    Resume(OneOrAll),
    /// Add time to a clock, or take some away
    AddTime {
        #[command(flatten)]
        on: On,
        /// white, black or both
        #[arg(value_parser = whose)]
        whose: Whose,
        /// Such as 2m, 30s or 1:30; -2m takes time away
        #[arg(value_parser = amount, allow_hyphen_values = true)]
        time: SignedDuration,
    },
    /// Set a clock
    SetTime {
        #[command(flatten)]
        on: On,
        /// white, black or both
        #[arg(value_parser = whose)]
        whose: Whose,
        /// Such as 45m, 12:30 or 1:05:00
        #[arg(value_parser = time)]
        time: Duration,
    },
    /// Correct the time control of a game in play; the moves and the time used stay
    SetControl {
        #[command(flatten)]
        on: On,
        /// Such as 25+5 or "40/90+30, 30+30"; `boardkeeper time-control` lists the forms
        #[arg(required = true)]
        control: Vec<String>,
    },
    /// Correct a player's move count on the clock; the periods follow it
    SetMoves {
        #[command(flatten)]
        whose: For,
        /// How many moves he has completed
        moves: u32,
    },
    /// Pause and go back to a move; reopens a finished game
    Rewind {
        #[command(flatten)]
        on: On,
        /// The last move that stands: 23w is White's 23rd, 23b is Black's, and start is none
        #[arg(value_parser = last_move, value_name = "MOVE")]
        to: RewindTo,
        /// Leave the clocks as they are now, not as they were then
        #[arg(long)]
        keep_clocks: bool,
    },
    /// Enter a move by hand
    Move {
        #[command(flatten)]
        on: On,
        /// Such as Nf3, O-O or e2e4
        #[arg(value_name = "MOVE")]
        typed: String,
    },
    /// In a pause, take the pieces as they stand
    AcceptBoard {
        #[command(flatten)]
        on: On,
        /// Who is on move now: white or black
        #[arg(value_parser = parse_color)]
        turn: Color,
    },
    /// Set or correct the result of any game
    Result {
        #[command(flatten)]
        game: AnyGame,
        /// 1-0, 0-1, 1/2-1/2, 0-0, 1/2-0 or 0-1/2; a forfeit +/-, -/+ or -/-; or unfinished
        #[arg(allow_hyphen_values = true)]
        result: Score,
        /// Why; it is printed on the sheets
        #[arg(long)]
        reason: Option<Label>,
    },
    /// Print the sheets of any finished game
    Reprint(AnyGame),
    /// Mark the incidents that need nothing more as seen
    Dismiss(On),
    /// Press a player's Draw? button
    PressDraw(For),
    /// Press a player's clock button
    PressClock(For),
    /// Press a player's call button, which stops the clocks
    CallArbiter(For),
    /// Resign for a player
    Resign(For),
}

impl Command {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        use table::Command as To;
        let client = Client::find(bus).await?;
        let (board, command) = match self {
            Self::Start(OneOrAll { board: Some(board), .. }) => (board, To::Start),
            Self::Pause(OneOrAll { board: Some(board), .. }) => (board, To::Pause),
            Self::Resume(OneOrAll { board: Some(board), .. }) => (board, To::Resume),
            Self::Start(_) => return together(&client, "Start", "started", out).await,
            Self::Pause(_) => return together(&client, "Pause", "paused", out).await,
            Self::Resume(_) => return together(&client, "Resume", "resumed", out).await,
            Self::Result { game, result, reason } => match game.name()? {
                GameName::Board(board) => (board, To::SetResult(result, reason.unwrap_or_default())),
                name => {
                    let game = client.set_result(&name, result, &reason.unwrap_or_default()).await?;
                    return Ok(writeln!(out, "{}.", game_in_words(&game))?);
                }
            },
            Self::Reprint(game) => match game.name()? {
                GameName::Board(board) => (board, To::Reprint),
                name => {
                    let game = client.reprint(&name).await?;
                    return Ok(writeln!(out, "{}.\nMaking its sheets again.", game_in_words(&game))?);
                }
            },
            Self::AddTime { on, whose, time } => (on.board, To::AddTime(whose.0, time)),
            Self::SetTime { on, whose, time } => (on.board, To::SetTime(whose.0, time)),
            Self::SetControl { on, control } => (on.board, To::SetControl(control.join(" ").parse()?)),
            Self::Rewind { on, to, keep_clocks } => (on.board, To::Rewind { to, keep_clocks }),
            Self::Move { on, typed } => (on.board, To::EnterMove(typed)),
            Self::AcceptBoard { on, turn } => (on.board, To::AcceptBoard(turn)),
            Self::Dismiss(on) => (on.board, To::Dismiss),
            Self::PressDraw(For { on, colour }) => (on.board, To::PressDraw(colour)),
            Self::PressClock(For { on, colour }) => (on.board, To::PressClock(colour)),
            Self::SetMoves { whose: For { on, colour }, moves } => (on.board, To::SetMoves(colour, moves)),
            Self::CallArbiter(For { on, colour }) => (on.board, To::CallArbiter(colour)),
            Self::Resign(For { on, colour }) => (on.board, To::Resign(colour)),
        };
        on_one_board(&client, board, command, out).await
    }
}

async fn on_one_board(
    client: &Client,
    board: u32,
    command: table::Command,
    out: &mut impl Write,
) -> anyhow::Result<()> {
    let before = client.board(board).await?;
    client.send(board, &command).await?;
    let after = status_after_ruling(client, &before, &command).await?;
    match command {
        table::Command::SetControl(control) => {
            writeln!(out, "Board {board}: the time control is now {}.", control.in_words())?;
        }
        table::Command::Resign(color) => writeln!(out, "Board {board}: {} resigns.", player(color))?,
        table::Command::PressDraw(color) if before.running != color.to_string() => {
            writeln!(out, "Board {board}: ignored, as {}'s clock is not running.", player(color))?;
        }
        table::Command::Reprint => {
            writeln!(out, "Board {board}: making the sheets in {} again.", before.folder)?;
        }
        table::Command::SetResult(score, _) if before.game_id.is_empty() || after.game_id.is_empty() => {
            writeln!(out, "Board {board}: {score} is recorded.")?;
        }
        _ => {}
    }
    Ok(writeln!(out, "{}", status::summary(&after))?)
}

/// A command can end the game, but the ruling follows only when the last move has settled and the
/// search for a possible mate has answered. Returns the board's status after that ruling, or after
/// the arbiter has been called instead.
async fn status_after_ruling(
    client: &Client,
    before: &Status,
    command: &table::Command,
) -> anyhow::Result<Status> {
    use table::Command::{EnterMove, PressDraw, Resign, Resume};
    const LONGEST_WAIT: Duration = Duration::from_secs(15);
    let awaits_ruling = |status: &Status| {
        let is_unruled =
            !status.game_id.is_empty() && status.game_id == before.game_id && status.termination.is_empty();
        let clocks_stand = status.phase == "playing" && status.running.is_empty();
        match command {
            Resign(_) => is_unruled && (status.phase == "playing" || status.attention == before.attention),
            PressDraw(_) | EnterMove(_) | Resume => is_unruled && clocks_stand,
            _ => false,
        }
    };
    let began = Instant::now();
    loop {
        let status = client.board(before.number).await?;
        if !awaits_ruling(&status) || began.elapsed() > LONGEST_WAIT {
            return Ok(status);
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

pub fn whose(text: &str) -> Result<Whose, String> {
    let one = || parse_color(text).map(Some).map_err(|_| "write white, black or both".to_owned());
    if text.eq_ignore_ascii_case("both") { Ok(None) } else { one() }.map(Whose)
}

pub fn last_move(text: &str) -> Result<RewindTo, String> {
    if text == "0" || text.eq_ignore_ascii_case("start") {
        Ok(RewindTo::Ply(0))
    } else {
        text.parse().map(RewindTo::Move)
    }
}

/// With units, or as a clock shows it. A bare number could be minutes or seconds, so it is refused.
fn time(text: &str) -> Result<Duration, String> {
    let fields: Option<Vec<u32>> = text.split(':').map(|field| field.parse().ok()).collect();
    let seconds = |hours: u32, minutes: u32, seconds: u32| {
        Duration::from_secs(u64::from(hours) * 3600 + u64::from(minutes) * 60 + u64::from(seconds))
    };
    match fields.as_deref() {
        Some(&[0]) => Ok(Duration::ZERO),
        Some(&[minutes, rest @ ..60]) => Ok(seconds(0, minutes, rest)),
        Some(&[hours, minutes @ ..60, rest @ ..60]) => Ok(seconds(hours, minutes, rest)),
        _ => parse_span(text)
            .map_err(|_| format!("{} is not a time; write it like 2m, 30s, 12:30 or 1:05:00", quoted(text))),
    }
}

pub fn amount(text: &str) -> Result<SignedDuration, String> {
    let span = SignedDuration::try_from(time(text.trim_start_matches(['-', '+']))?)
        .map_err(|error| error.to_string())?;
    Ok(if text.starts_with('-') { -span } else { span })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_as_an_arbiter_types_them() {
        for (typed, seconds) in
            [("2m", 120), ("+30s", 30), ("-2min", -120), ("12:30", 750), ("1:05:00", 3900), ("1h30m", 5400)]
        {
            assert_eq!(amount(typed), Ok(SignedDuration::from_secs(seconds)), "{typed}");
        }
        for typed in ["2", "1:75", "soon"] {
            assert!(amount(typed).unwrap_err().contains("like 2m"), "{typed}");
        }
    }
}
