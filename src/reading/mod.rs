//! Works out which moves were played from the squares that the board senses.
//!
//! The board senses squares, not hands, and it scans them only about four times a second. A rook that is
//! slid appears on every square that it crosses, and a quick reply can be reported before the move that it
//! answers. One change can therefore mean several things, so the [`Reader`] keeps several explanations and
//! lets later changes decide between them.
//!
//! These terms are used throughout the module:
//!
//! - A *ply* is one move by one player.
//! - A *landing* is a piece appearing on a square, and a *lift* is a piece disappearing from one.
//! - A *reading* is one explanation of everything sensed so far. It is a line of legal moves, and its type
//!   is `Line`.
//! - A *stray* is a landing that a reading does not count as a move, such as the slid rook on one of the
//!   squares that it crosses.
//! - A move's *motion* is when its piece was lifted, where it was seen on the way, and when it landed.
//! - A reading's *cost* adds up the unlikely things that it has to assume. `costs.rs` lists them. The
//!   *best* reading is the one with the lowest cost.
//! - To *fork* a reading is to copy it and add a move that the latest change may have completed. The
//!   original is kept too, in case the change was not a move.
//! - A ply is *final* once the readings that disagree with it have been dropped. Until then it is *open*,
//!   and another reading can still replace it.
//!
//! For example, a pawn is slid from e2 to e4. When it appears on e3, the reading forks into one with the
//! move e3 and one with a stray on e3. When it reaches e4, the second forks again with the move e4. That
//! reading explains the whole board, so it becomes the best.
//!
//! The module also recognises the start position ([`StartPosition`]) and a result shown with the kings
//! ([`KingsSignal`]), and finds moves that were made while the board was not watched, from the
//! position alone ([`explain()`]) or from the board's memory ([`MemoryReader`]).

mod candidate;
mod choice;
mod costs;
mod difference;
mod doubt;
mod explain;
mod firm;
mod fork;
mod illegal_act;
mod kings;
mod line;
mod memory;
mod motion;
mod reader;
mod sensor;
mod start;
mod stray;
mod way;

pub use difference::{Difference, Fixes, differing};
pub use doubt::Doubt;
pub use explain::explain;
pub use firm::FirmGame;
pub use kings::{KingsSignal, Shown, to_the_centre};
pub use memory::{MemoryReader, RememberedMove};
pub use reader::{MOST_OPEN_PLIES, Reader};
pub use sensor::{Ages, Sensor};
use shakmaty::{Bitboard, Color, Move, Piece, Role, Square, attacks};
pub use start::{StartPosition, chess960};

use crate::time::Moment;

/// A move, with the time at which the board showed it as complete.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub m: Move,
    pub at: Moment,
}

/// Returns the square on which a move ends and the piece that then stands there. For castling, this is the
/// king.
pub fn landing(m: Move, mover: Color) -> (Square, Piece) {
    let square = m.castling_side().map_or(m.to(), |side| side.king_to(mover));
    (square, m.promotion().unwrap_or(m.role()).of(mover))
}

/// Returns the square of the piece that the move `m` captures, if it captures one.
fn victim_square(m: Move) -> Square {
    match m {
        Move::EnPassant { from, to } => Square::from_coords(to.file(), from.rank()),
        _ => m.to(),
    }
}

/// Returns whether `piece` could go from `from` to `to` on an empty board. A pawn may go anywhere along its file.
fn could_move(piece: Piece, from: Square, to: Square) -> bool {
    let is_along_its_file = piece.role == Role::Pawn && from.file() == to.file();
    is_along_its_file || attacks::attacks(from, piece, Bitboard::EMPTY).contains(to)
}
