//! What a person can ask of a table, and why a table may refuse.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use shakmaty::Color;

use super::Pick;
use crate::clock::TimeControl;
use crate::game::{Heading, MoveNumber, Revision, Score, Setup};
use crate::text::{Label, as_text};

/// What a person asks of a table. The variants that serde skips are made by the daemon itself from
/// other requests, so they cannot arrive over a network.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Command {
    PressDraw(#[serde(with = "as_text")] Color),
    CallArbiter(#[serde(with = "as_text")] Color),
    Resign(#[serde(with = "as_text")] Color),
    PressClock(#[serde(with = "as_text")] Color),
    /// Both clock buttons are held down.
    StopClocks,
    /// A player asks to hear the times and the last move.
    AskTimes,
    /// The players have told the timekeeper that they agree to a draw.
    Agree,
    /// The timekeeper confirms the checkmate that they typed.
    ConfirmMate,
    /// This player has completed an illegal move.
    IllegalMove(#[serde(with = "as_text")] Color),
    SetMoves(#[serde(with = "as_text")] Color, u32),
    #[serde(skip)]
    NewGame(Box<Setup>),
    /// Sets up the next game as `NewGame` does, but lets it wait if a game is in progress.
    #[serde(skip)]
    Pair(Box<Setup>),
    Start,
    Pause,
    Resume,
    /// Starts this board as part of a start of the whole hall.
    #[serde(skip)]
    StartTogether,
    /// Resumes this board as part of a resumption of the whole hall.
    #[serde(skip)]
    ResumeTogether,
    /// Adds time to one player's clock or, with `None`, to both. A negative amount takes time away.
    AddTime(#[serde(with = "as_text::optional")] Option<Color>, jiff::SignedDuration),
    SetTime(#[serde(with = "as_text::optional")] Option<Color>, Duration),
    SetControl(#[serde(with = "as_text")] TimeControl),
    Rewind {
        to: RewindTo,
        keep_clocks: bool,
    },
    EnterMove(String),
    /// Takes the pieces as they stand for the position, with this player to move.
    AcceptBoard(#[serde(with = "as_text")] Color),
    /// Says which of the two lines of a doubt was played.
    PickLine(Pick),
    /// Sets or corrects the result, with the arbiter's reason.
    SetResult(Score, Label),
    Reprint,
    /// Takes the game out of the results, and stops it if it is in play. With `false`, it counts again.
    Void(bool),
    /// Replaces the game's heading.
    #[serde(skip)]
    Edit {
        heading: Box<Heading>,
        /// The old sheets were still waiting for the printer, so the new ones are printed instead.
        print: bool,
    },
    /// The arbiter has seen the incidents that need no further action.
    Dismiss,
}

/// The last move that a rewind keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RewindTo {
    Ply(usize),
    Move(MoveNumber),
}

/// Why a command was refused. A refused command has changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
pub enum Refusal {
    #[error("{0}")]
    WrongPhase(String),
    #[error("{0}")]
    BoardDiffers(String),
    #[error("{0}")]
    BadArgument(String),
    /// This board needs the arbiter's own attention, so it does not obey a command to the whole hall.
    #[error("{0}")]
    NeedsArbiter(String),
    /// The computer that has the board or the game cannot be asked. The command will not take effect later.
    #[error("{0}")]
    OutOfReach(String),
    /// The request was made for a game that the board no longer has.
    #[error("the board has moved on to another game; look at it again before you repeat the command")]
    GameChanged,
    /// Since the sender looked, somebody else has acted on the game, or it has had an incident or a result.
    #[error("the game has changed since you looked, so nothing was done; look at it again")]
    StaleView,
}

/// What the sender of a request was looking at. A sender who does not say is never refused for it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seen {
    /// This is the game's id, which is empty if no game had begun.
    pub game: Option<String>,
    pub revision: Option<Revision>,
}

impl Seen {
    pub fn game(id: &str) -> Self {
        Self { game: Some(id.to_owned()), revision: None }
    }

    /// Refuses unless the sender saw the game with this `id`, as it is now.
    pub fn check(&self, id: &str, revision: Revision) -> Result<(), Refusal> {
        if self.game.as_ref().is_some_and(|seen| seen != id) {
            Err(Refusal::GameChanged)
        } else if self.revision.is_some_and(|seen| seen != revision) {
            Err(Refusal::StaleView)
        } else {
            Ok(())
        }
    }
}
