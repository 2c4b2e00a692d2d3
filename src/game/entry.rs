//! Every change to a game is an entry, so the entries alone rebuild it.

use std::time::Duration;

use shakmaty::{Chess, Color};

use super::{Action, Ending, Heading, Incident, IncidentKind, MoveNumber};
use crate::clock::TimeControl;
use crate::reading::Step;
use crate::time::Moment;

/// The highest that a move count can be set to.
pub const MOST_MOVES: u32 = 2000;

#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    /// The first `keep` plies stand, and these follow.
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
    /// A new edition of the sheets is due.
    Sheets {
        print: bool,
    },
    Incident(Incident),
    Cleared(IncidentKind),
    Action(Action),
    /// The arbiter corrected the top of the sheet.
    Edited(Box<Heading>),
}

/// What happened at a known time, however the moves around it come to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    /// The arbiter's Start, or a resumption.
    Run,
    /// A gong that the hall shares strikes now.
    Gong,
    Pause(Pause),
    Draw(Color),
    /// This move answered an offer and has settled. The offer stays declined if the move is put back.
    Declined(MoveNumber),
    Resign(Color),
    /// The kings showed a draw.
    Agree,
    SetTime(Color, Duration),
    AddTime(Color, Duration),
    TakeTime(Color, Duration),
    /// A press of this player's clock button.
    Clock(Color),
    /// On a stopped clock alone: this player's time is to run next.
    HandTo(Color),
    SetMoves(Color, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    Arbiter,
    /// Both clock buttons were held down.
    Players,
    /// The pause point at this much time used.
    Point(Duration),
    For(IncidentKind),
}
