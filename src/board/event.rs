//! What a board tells its table.

use std::time::Duration;

use shakmaty::{Board, Piece, Square};

use super::{Change, Half};
use crate::time::Moment;

/// A board cannot tell which way round it lies. So it names its squares as if White sat on one fixed
/// side, and the table turns them round if the pieces say otherwise.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BoardEvent {
    /// Says what kind of board has been connected. It comes before the board's first position.
    Profile(Profile),
    /// All the pieces as they stand. The first of these ends an outage.
    Position(Board),
    /// One square has changed, and now holds this piece or none.
    Square(Square, Option<Piece>),
    /// The board was not asked between this event's own time and the time that it holds. The changes that
    /// are reported next were made at unknown moments in between.
    UnseenUntil(Moment),
    /// These changes were made since the board was last heard. This comes just before the position that
    /// ends an outage.
    Missed(Vec<Change>),
    /// The board's whole memory, which was asked for. It is empty if the board did not send it.
    Memory(Vec<Change>),
    /// What the chess clock that is plugged into the board shows, or `None` if there is no such clock.
    Clock(Option<ClockReading>),
    /// The board has answered and has nothing new to report.
    Alive,
    /// The board no longer answers. The event is stamped with its last sign of life.
    Lost,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClockReading {
    /// The left half comes first. A clock shows whole seconds, and may report them up to a second late.
    pub remaining: [Duration; 2],
    pub running: Option<Half>,
}

/// All that a table knows about its board's hardware.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Profile {
    /// The board reports a change within this time. It includes the scan, and any wait to be asked.
    pub report_time: Duration,
    /// The board can be asked for its memory.
    pub has_memory: bool,
}

/// A trace that has no profile is read with the default, which has the timing of a DGT board.
impl Default for Profile {
    fn default() -> Self {
        Self { report_time: Duration::from_millis(300), has_memory: false }
    }
}

impl BoardEvent {
    /// Returns the pieces after this event, if it is about them. A change of one square says
    /// nothing unless the position before it is `known`.
    pub fn applied_to(self, known: Option<&Board>) -> Option<Board> {
        match self {
            Self::Position(board) => Some(board),
            Self::Square(square, piece) => {
                let mut board = known?.clone();
                board.discard_piece_at(square);
                if let Some(piece) = piece {
                    board.set_piece_at(square, piece);
                }
                Some(board)
            }
            _ => None,
        }
    }
}
