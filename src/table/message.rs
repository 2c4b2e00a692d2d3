//! What goes into a table, and what comes out.

use std::time::Duration;

use shakmaty::san::SanPlus;
use shakmaty::uci::UciMove;
use shakmaty::{ByColor, Color};

use super::{Answer, Question, Report};
use crate::clock::{Call, TimeControl};
use crate::dgt::Message;
use crate::game::{
    Entry, Game, Heading, Incident, IncidentKind, MoveNumber, Opening, Score, Setup, Termination,
};
use crate::text::Label;

/// What happens to a table, whether it likes it or not.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Board(Message),
    /// Stamped with the last sign of life. The next full position ends the outage.
    LinkDown,
    Answer(Question, Answer),
    /// A fault outside the game, such as the printer's; `None` when it is over.
    Trouble(IncidentKind, Option<String>),
}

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
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// The start position stands, and reading begins afresh.
    SetUp,
    /// The arbiter has set up the next game.
    Arranged(Box<Setup>),
    /// He has paired or corrected the next game, and the table goes on as it was.
    Planned(Box<Setup>),
    Began(Box<Opening>),
    /// The game that began last is no game: its first move was put back.
    Voided,
    /// An entry in the game with this id.
    Entered(String, Entry),
    Moved {
        ply: usize,
        label: String,
        san: String,
        uci: UciMove,
        clocks: ByColor<Option<Duration>>,
    },
    Retracted {
        plies_left: usize,
    },
    Settled {
        ply: usize,
        label: String,
        color: Color,
        san: SanPlus,
    },
    /// From the running clock of this player.
    Call(Color, Call),
    Report(Report),
    ClockStarts(Color),
    DrawOffered(Color),
    PressIgnored(Color),
    Incident(Incident),
    Finished {
        score: Score,
        termination: Termination,
        words: String,
    },
    Sheets {
        game: Box<Game>,
        print: bool,
    },
    /// The table no longer holds this game.
    Shelved(Box<Game>),
    Ask(Question),
}
