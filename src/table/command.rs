//! What a person can ask of a table, and why a table may refuse.

use std::time::Duration;

use shakmaty::Color;

use crate::clock::TimeControl;
use crate::game::{Heading, MoveNumber, Score, Setup};
use crate::text::Label;

/// What a person asks of a table, which may refuse.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    PressDraw(Color),
    CallArbiter(Color),
    Resign(Color),
    PressClock(Color),
    /// Both clock buttons are held down.
    StopClocks,
    /// Asks to hear the times and the last move.
    AskTimes,
    /// The players have told the timekeeper that it is a draw.
    Agree,
    /// The timekeeper confirms the mate that he typed.
    ConfirmMate,
    SetMoves(Color, u32),
    NewGame(Box<Setup>),
    /// As `NewGame`, but it waits behind a game in progress.
    Pair(Box<Setup>),
    Start,
    Pause,
    Resume,
    /// With every other board, at the same instant.
    StartTogether,
    ResumeTogether,
    /// To one player or, with `None`, to both. A negative amount is a penalty.
    AddTime(Option<Color>, jiff::SignedDuration),
    SetTime(Option<Color>, Duration),
    SetControl(TimeControl),
    Rewind {
        to: RewindTo,
        keep_clocks: bool,
    },
    EnterMove(String),
    AcceptBoard(Color),
    SetResult(Score, Label),
    Reprint,
    /// `print`: sheets that this edition replaces had not left for the printer.
    Edit {
        heading: Box<Heading>,
        print: bool,
    },
    /// The arbiter has seen the incidents that need nothing more from him.
    Dismiss,
}

/// The last move that stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RewindTo {
    Ply(usize),
    Move(MoveNumber),
}

/// A refused command has changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("{0}")]
    WrongPhase(String),
    #[error("{0}")]
    BoardDiffers(String),
    #[error("{0}")]
    BadArgument(String),
    /// A command to the whole hall is not enough for this board.
    #[error("{0}")]
    NeedsArbiter(String),
    /// The request was made for a game that the board no longer has.
    #[error("the board has moved on to another game; look at it again before you repeat the command")]
    GameChanged,
}

impl Refusal {
    /// Refuses a request whose sender saw another game than `current`. Both are ids of games, and an
    /// empty id means that no game has begun. A sender who names no game is never refused.
    pub fn check_game(seen: Option<&str>, current: &str) -> Result<(), Self> {
        if seen.is_none_or(|seen| seen == current) { Ok(()) } else { Err(Self::GameChanged) }
    }
}
