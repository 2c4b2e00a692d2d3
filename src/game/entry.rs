//! Every change to a game is an entry, so the entries alone rebuild it.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Color};

use super::{Action, Ending, Heading, Incident, IncidentKind, MoveNumber};
use crate::clock::{OfficialTimes, TimeControl};
use crate::reading::Step;
use crate::time::Moment;

/// The arbiter can set a move count no higher than this.
pub const MOST_MOVES: u32 = 2000;

#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    /// The first `keep` plies stand, and these moves follow them.
    Moves {
        keep: usize,
        steps: Vec<Step>,
    },
    Fact(Moment, Fact),
    Rewind {
        at: Moment,
        plies: usize,
        keep_clocks: bool,
    },
    /// The game goes on from a position that no legal move led to.
    Break {
        at: Moment,
        position: Chess,
    },
    /// The arbiter corrected the time control. It applies as if it had from the start.
    Control {
        at: Moment,
        control: TimeControl,
    },
    Ended(Ending),
    /// A new edition of the sheets is due. Each correction makes another edition.
    Sheets {
        print: bool,
    },
    Incident(Incident),
    Cleared(IncidentKind),
    Action(Action),
    /// The arbiter corrected the names or other details at the top of the sheet.
    Edited(Box<Heading>),
    /// The arbiter has ruled that this player completed an illegal move at this point of the game.
    IllegalMove(MoveNumber),
    /// The game goes on on this board.
    Carried {
        at: Moment,
        board: u32,
    },
    /// The game no longer counts or, with `false`, counts again.
    Void(bool),
}

/// Something that happened at a known time. It stays so, however the moves around it come to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    /// The clocks were started, at the beginning of the game or after a pause.
    Run,
    /// The gong that the whole hall shares struck at this time.
    Gong,
    Pause(Pause),
    Draw(Color),
    /// This move answered an offer and has settled. The offer stays declined if the move is put back.
    Declined(MoveNumber),
    Resign(Color),
    /// This player claimed that the opponent's flag had fallen.
    ClaimFlag(Color),
    /// This player has made as many illegal moves as lose the game.
    LoseByIllegalMove(Color),
    /// The players agreed a draw, by the kings' signal or through the timekeeper.
    Agree,
    SetTime(Color, Duration),
    AddTime(Color, Duration),
    TakeTime(Color, Duration),
    /// This player pressed their clock button. A hand can reach the button before the board has reported
    /// its move, so the press also counts for a move that is reported within the time that this holds.
    Clock(Color, Duration),
    /// A clock without a board is stopped, and this player's time is to run next.
    HandTo(Color),
    SetMoves(Color, u32),
    /// The official DGT clock showed these times or, with `None`, could no longer be read.
    OfficialTimes(Option<OfficialTimes>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pause {
    Arbiter,
    /// Both clock buttons were held down.
    Players,
    /// A player has used this much time, which is one of the pause points.
    Point(Duration),
    For(IncidentKind),
}
