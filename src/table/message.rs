//! What goes into a table, and what comes out.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use shakmaty::san::SanPlus;
use shakmaty::uci::UciMove;
use shakmaty::{ByColor, Color};

use super::{Answer, Question, Report};
use crate::board::BoardEvent;
use crate::clock::Call;
use crate::game::{Entry, EquipmentFault, Game, Incident, IncidentKind, Opening, Score, Setup, Termination};
use crate::reading::Ages;
use crate::text::{as_pair, as_text};

/// Something that happens to a table. Unlike a command, it cannot be refused.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Board(BoardEvent),
    /// The table has no board, and its time runs from now on as if one had answered.
    NoBoard,
    /// A replay is told when each square last changed, because its trace lacks the changes after a game's end.
    Ages(Ages),
    Answer(Question, Answer),
    /// These are all the faults of one kind that now stand, such as the printer's. The list is empty when
    /// they have been mended.
    Equipment(IncidentKind, Vec<EquipmentFault>),
}

/// The variants that serde skips are for the table's own computer, and are told to no reader.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// The start position stands, and reading begins afresh.
    SetUp,
    /// The arbiter has set up the next game.
    #[serde(skip)]
    Arranged(Box<Setup>),
    /// The arbiter has paired or corrected the next game, and the table goes on as it was.
    #[serde(skip)]
    Planned(Box<Setup>),
    /// The game that was set up last will not be played on this board.
    Unseated,
    #[serde(skip)]
    Began(Box<Opening>),
    /// The game that began last turns out to be no game, because its first move was put back.
    Discarded,
    /// This entry has been added to the game with this id.
    #[serde(skip)]
    Entered(String, Entry),
    Moved {
        ply: usize,
        label: String,
        san: String,
        #[serde(with = "as_text")]
        uci: UciMove,
        #[serde(with = "as_pair")]
        clocks: ByColor<Option<Duration>>,
    },
    Retracted {
        plies_left: usize,
    },
    Settled {
        ply: usize,
        label: String,
        #[serde(with = "as_text")]
        color: Color,
        #[serde(with = "as_text")]
        san: SanPlus,
    },
    /// This player's running clock has reached a time that is called out.
    Call(#[serde(with = "as_text")] Color, Call),
    Report(Report),
    ClockStarts(#[serde(with = "as_text")] Color),
    DrawOffered(#[serde(with = "as_text")] Color),
    PressIgnored(#[serde(with = "as_text")] Color),
    Incident(Incident),
    Finished {
        score: Score,
        termination: Termination,
        words: String,
    },
    #[serde(skip)]
    Sheets {
        game: Box<Game>,
        print: bool,
    },
    /// The table no longer holds this game.
    #[serde(skip)]
    Shelved(Box<Game>),
    #[serde(skip)]
    Ask(Question),
}
