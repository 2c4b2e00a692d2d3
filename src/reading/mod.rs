//! Sensed squares to moves.
//!
//! The sensor sees squares, not hands: a slid rook shows on every square it crosses, and a reply
//! can be reported before the move. So the [`Reader`] keeps competing readings, each a line of
//! moves with a cost, and follows the cheapest.

mod costs;
mod difference;
mod explain;
mod fork;
mod illegal_act;
mod kings;
mod line;
mod reader;
mod sensor;
mod start;
mod stray;

pub use difference::{Difference, differing};
pub use explain::explain;
pub use kings::{KingsSignal, Shown, to_the_centre};
pub use reader::{Doubt, MOST_OPEN_PLIES, Reader};
pub use sensor::Sensor;
use shakmaty::{Color, Move, Piece, Square};
pub use start::{StartPosition, chess960};

use crate::time::Moment;

/// A move, and when the last of its squares came right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub m: Move,
    pub at: Moment,
}

/// Where a move puts its piece down, and which piece. For castling, the king.
pub fn landing(m: Move, mover: Color) -> (Square, Piece) {
    let square = m.castling_side().map_or(m.to(), |side| side.king_to(mover));
    (square, m.promotion().unwrap_or(m.role()).of(mover))
}
