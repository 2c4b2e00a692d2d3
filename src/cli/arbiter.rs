//! The subcommands that give a command to a table.

use std::io::Write;
use std::time::Duration;

use jiff::SignedDuration;
use shakmaty::Color;
use tokio::time::Instant;

use super::board_text;
use super::boards::{SomeBoards, command_together};
use super::games::AnyGame;
use crate::api::{BoardStatus, GameView, Target};
use crate::config::Bus;
use crate::daemon::frontends::dbus::Client;
use crate::game::{GameName, MoveNumber, Score, WhichLine};
use crate::table::{self, Phase, Pick, RewindTo};
use crate::text::{Label, capitalised, counted, parse_color, player};
use crate::time::ClockTime;
use crate::workflows::games::game_in_words;
use crate::workflows::typed::{Whose, amount, last_move, time, whose};

#[derive(clap::Args)]
pub struct OnBoard {
    /// The board's number
    board: u32,
}

#[derive(clap::Args)]
pub struct ForPlayer {
    #[command(flatten)]
    on: OnBoard,
    /// Which player: white or black
    #[arg(value_parser = parse_color)]
    colour: Color,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Begin a game, and start the clock of the player who is to move
    Start(SomeBoards),
    /// Stop the clocks
    Pause(SomeBoards),
    /// Start the clocks again, once the pieces match the recorded position
    Resume(SomeBoards),
    /// Add time to a clock, or take some away
    AddTime {
        #[command(flatten)]
        on: OnBoard,
        /// Whose clock: white, black or both
        #[arg(value_parser = whose)]
        whose: Whose,
        /// How much to add, such as 2m, 30s or 1:30. Write -2m to take two minutes away
        #[arg(value_parser = amount, allow_hyphen_values = true)]
        time: SignedDuration,
    },
    /// Set the time that a player has left
    SetTime {
        #[command(flatten)]
        on: OnBoard,
        /// Whose clock: white, black or both
        #[arg(value_parser = whose)]
        whose: Whose,
        /// The time left, such as 45m, 12:30 or 1:05:00
        #[arg(value_parser = time)]
        time: Duration,
    },
    /// Correct a game's time control, keeping its moves and the time already used
    SetControl {
        #[command(flatten)]
        on: OnBoard,
        /// The right time control, such as 25+5 or "40/90+30, 30+30". `boardkeeper time-control` shows more examples
        #[arg(required = true)]
        control: Vec<String>,
    },
    /// Correct the clock's count of a player's moves, which decides when the next period begins
    SetMoves {
        #[command(flatten)]
        whose: ForPlayer,
        /// How many moves the player has completed
        moves: u32,
    },
    /// Stop the clocks and go back to an earlier move, even in a finished game
    Rewind {
        #[command(flatten)]
        on: OnBoard,
        /// The last move to keep: 23w is White's 23rd move and 23b is Black's. Write start to take back every move
        #[arg(value_parser = last_move, value_name = "MOVE")]
        to: RewindTo,
        /// Leave the clocks as they are now, instead of setting them back too
        #[arg(long)]
        keep_clocks: bool,
    },
    /// Record a move by typing it
    Move {
        #[command(flatten)]
        on: OnBoard,
        /// The move, such as Nf3, O-O or e2e4
        #[arg(value_name = "MOVE")]
        typed: String,
    },
    /// During a pause, accept the pieces on the board as the game's position
    AcceptBoard {
        #[command(flatten)]
        on: OnBoard,
        /// Who is to move now: white or black
        #[arg(value_parser = parse_color)]
        turn: Color,
    },
    /// Say which of the two lines of a doubtful move was played, even in a finished game
    PickLine {
        #[command(flatten)]
        game: AnyGame,
        /// Which line the players say that they played: recorded or other
        #[arg(value_parser = WhichLine::parse)]
        line: WhichLine,
        /// If the game has several doubts, the move at which this one's lines part, such as 23w
        #[arg(long, value_name = "MOVE")]
        at: Option<MoveNumber>,
    },
    /// Count an illegal move that a player has completed, stop the clocks, and give the penalty
    IllegalMove(ForPlayer),
    /// Set or correct the result of any game
    Result {
        #[command(flatten)]
        game: AnyGame,
        /// The result: 1-0, 0-1, 1/2-1/2, 0-0, 1/2-0 or 0-1/2. For a forfeit write +/-, -/+ or -/-. To close a game without a result, write unfinished
        #[arg(allow_hyphen_values = true)]
        result: Score,
        /// Your reason, which is printed on the scoresheets
        #[arg(long)]
        reason: Option<Label>,
    },
    /// Print the scoresheets of a finished game again
    Reprint(AnyGame),
    /// Clear a board's incidents that you only needed to read
    Dismiss(OnBoard),
    /// Press a player's Draw? button, to offer, accept or claim a draw
    PressDraw(ForPlayer),
    /// Press a player's clock button
    PressClock(ForPlayer),
    /// Call the arbiter for a player, which stops the clocks
    CallArbiter(ForPlayer),
    /// Resign for a player
    Resign(ForPlayer),
}

impl Command {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        use table::Command as To;
        let client = Client::find(bus).await?;
        let (board, command) = match self {
            Self::Start(boards) => return on_boards(&client, boards, To::Start, "started", out).await,
            Self::Pause(boards) => return on_boards(&client, boards, To::Pause, "paused", out).await,
            Self::Resume(boards) => return on_boards(&client, boards, To::Resume, "resumed", out).await,
            Self::Result { game, result, reason } => {
                return on_game(&client, game, To::SetResult(result, reason.unwrap_or_default()), out).await;
            }
            Self::Reprint(game) => return on_game(&client, game, To::Reprint, out).await,
            Self::PickLine { game, line, at } => {
                return on_game(&client, game, To::PickLine(Pick { line, at }), out).await;
            }
            Self::AddTime { on, whose, time } => (on.board, To::AddTime(whose.0, time)),
            Self::SetTime { on, whose, time } => (on.board, To::SetTime(whose.0, time)),
            Self::SetControl { on, control } => (on.board, To::SetControl(control.join(" ").parse()?)),
            Self::Rewind { on, to, keep_clocks } => (on.board, To::Rewind { to, keep_clocks }),
            Self::Move { on, typed } => (on.board, To::EnterMove(typed)),
            Self::AcceptBoard { on, turn } => (on.board, To::AcceptBoard(turn)),
            Self::IllegalMove(ForPlayer { on, colour }) => (on.board, To::IllegalMove(colour)),
            Self::Dismiss(on) => (on.board, To::Dismiss),
            Self::PressDraw(ForPlayer { on, colour }) => (on.board, To::PressDraw(colour)),
            Self::PressClock(ForPlayer { on, colour }) => (on.board, To::PressClock(colour)),
            Self::SetMoves { whose: ForPlayer { on, colour }, moves } => {
                (on.board, To::SetMoves(colour, moves))
            }
            Self::CallArbiter(ForPlayer { on, colour }) => (on.board, To::CallArbiter(colour)),
            Self::Resign(ForPlayer { on, colour }) => (on.board, To::Resign(colour)),
        };
        on_one_board(&client, board, command, out).await
    }
}

async fn on_boards(
    client: &Client,
    boards: SomeBoards,
    command: table::Command,
    done: &str,
    out: &mut impl Write,
) -> anyhow::Result<()> {
    match boards.only_one() {
        Some(board) => on_one_board(client, board, command, out).await,
        None => command_together(client, boards, command, done, out).await,
    }
}

async fn on_game(
    client: &Client,
    game: AnyGame,
    command: table::Command,
    out: &mut impl Write,
) -> anyhow::Result<()> {
    let name = match game.name()? {
        GameName::Board(board) => return on_one_board(client, board, command, out).await,
        name => name,
    };
    let game: Box<GameView> = client.send(Target::Game(name), command.clone()).await?;
    writeln!(out, "{}.", game_in_words(&game))?;
    match command {
        table::Command::Reprint => writeln!(out, "Making its sheets again.")?,
        table::Command::PickLine(pick) => writeln!(out, "{}.", capitalised(picked(pick)))?,
        _ => {}
    }
    Ok(())
}

fn picked(pick: Pick) -> &'static str {
    match pick.line {
        WhichLine::Recorded => "the recorded line stands",
        WhichLine::Other => "the other line is now on the record",
    }
}

async fn on_one_board(
    client: &Client,
    board: u32,
    command: table::Command,
    out: &mut impl Write,
) -> anyhow::Result<()> {
    let before = client.board(board).await?;
    client.send::<()>(Target::Board(board), command.clone()).await?;
    let after = status_after_ruling(client, &before, &command).await?;
    match command {
        table::Command::SetControl(control) => {
            writeln!(out, "Board {board}: the time control is now {}.", control.in_words())?;
        }
        table::Command::IllegalMove(color) => {
            let (count, opponent) = (after.player(color).illegal_moves, player(!color));
            let next = match (after.result, after.player(!color).time_left) {
                (Some(_), _) => String::new(),
                (None, Some(left)) if Some(left) > before.player(!color).time_left => {
                    format!(" {opponent} now has {}. Resume once the pieces are right.", ClockTime(left))
                }
                (None, _) => " No time was added here. Resume once the pieces are right.".to_owned(),
            };
            writeln!(
                out,
                "Board {board}: {} has made {}.{next}",
                player(color),
                counted(count.into(), "illegal move")
            )?;
        }
        table::Command::PickLine(pick) => writeln!(out, "Board {board}: {}.", picked(pick))?,
        table::Command::Resign(color) => writeln!(out, "Board {board}: {} resigns.", player(color))?,
        table::Command::PressDraw(color) if before.running != Some(color) => {
            writeln!(out, "Board {board}: ignored, as {}'s clock is not running.", player(color))?;
        }
        table::Command::Reprint => {
            let folder = before.folder.unwrap_or_default();
            writeln!(out, "Board {board}: making the sheets in {} again.", folder.display())?;
        }
        table::Command::SetResult(score, _) if before.game_id.is_none() || after.game_id.is_none() => {
            writeln!(out, "Board {board}: {score} is recorded.")?;
        }
        _ => {}
    }
    Ok(writeln!(out, "{}", board_text::summary(&after))?)
}

/// A command can end the game, but the ruling follows only when the last move has settled and the
/// search for a possible mate has answered. Returns the board's status after that ruling, or after
/// the arbiter has been called instead.
async fn status_after_ruling(
    client: &Client,
    before: &BoardStatus,
    command: &table::Command,
) -> anyhow::Result<BoardStatus> {
    use table::Command::{CallArbiter, EnterMove, IllegalMove, PickLine, PressDraw, Resign, Resume};
    const LONGEST_WAIT: Duration = Duration::from_secs(15);
    let began = Instant::now();
    let awaits_ruling = |status: &BoardStatus| {
        let is_unruled =
            status.game_id.is_some() && status.game_id == before.game_id && status.result.is_none();
        let clocks_stand = status.phase == Phase::Playing && status.running.is_none();
        match command {
            Resign(_) => {
                is_unruled && (status.phase == Phase::Playing || status.attention == before.attention)
            }
            PressDraw(_) | EnterMove(_) | PickLine(_) | Resume | CallArbiter(_) => is_unruled && clocks_stand,
            // The status does not say whether this illegal move loses, so a ruling gets a moment to come.
            IllegalMove(_) => is_unruled && began.elapsed() < Duration::from_millis(500),
            _ => false,
        }
    };
    loop {
        let status = client.board(before.number).await?;
        if !awaits_ruling(&status) || began.elapsed() > LONGEST_WAIT {
            return Ok(status);
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}
