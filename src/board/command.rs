//! What a table asks of its board, and what is asked of a whole cable.

use std::collections::BTreeSet;
use std::time::Duration;

use shakmaty::Bitboard;

use super::{Address, CalibrationFault, PieceSet};
use crate::time::Moment;

/// Each command stands until another of its kind replaces it. A board ignores what it cannot do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BoardCommand {
    /// Keeps the board's own clock showing this. With `None`, the clock is left alone.
    ShowClock(Option<Box<ClockFace>>),
    /// Says whether the table needs the readings of the board's own clock.
    ReadClock(bool),
    /// Asks for a sign of life as soon as this time has come. A table's time runs only as far as its
    /// board was heard, so a flag would otherwise have to wait for the next poll before it fell.
    ReportAt(Option<Moment>),
    /// Lights these squares, and no others.
    Light(Bitboard),
    /// Asks once for the board's memory. The board reports no changes while it sends that.
    SendMemory,
}

impl BoardCommand {
    /// These undo all that a table has asked of its board.
    pub const AT_REST: [Self; 4] =
        [Self::Light(Bitboard::EMPTY), Self::ShowClock(None), Self::ReadClock(false), Self::ReportAt(None)];
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CableCommand {
    /// These are the boards to read, on a cable that has several.
    Serve(BTreeSet<Address>),
    /// Looks for further boards on such a cable. No moves are reported for up to two seconds at a time.
    Search,
    /// These are the pieces, on a board that must be taught them.
    UseSet(PieceSet),
    /// Learns a set from the start position, which must stand. The set is only returned, and not used yet.
    Calibrate,
}

/// The outcome of a [`CableCommand`] that takes some time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CableAnswer {
    /// These boards answered the search, and are not among those that are served.
    Found(BTreeSet<Address>),
    Calibrated(Result<PieceSet, CalibrationFault>),
}

/// What a chess clock should show. Each pair has the left half first, which is the near seat's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClockFace {
    /// The moment at which the players had the `remaining` times.
    pub at: Moment,
    pub remaining: [Duration; 2],
    pub running: [bool; 2],
    /// A word of up to eight letters to show instead of the times.
    pub text: Option<&'static str>,
}

impl ClockFace {
    /// Returns what the clock will show at a later time if nobody presses it.
    pub fn as_of(self, now: Moment) -> Self {
        let spent = self.running.map(|running| if running { now - self.at } else { Duration::ZERO });
        let remaining = [0, 1].map(|side| self.remaining[side].saturating_sub(spent[side]));
        Self { at: now, remaining, ..self }
    }
}
