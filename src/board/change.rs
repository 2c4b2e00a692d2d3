//! What a board remembers of the time when nobody was listening.

use std::time::Duration;

use shakmaty::{Board, Piece, Square};

/// One entry in a board's memory. The entries are in order, but have no times.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Square {
        square: Square,
        piece: Option<Piece>,
        /// This change came within about [`Self::QUICK`] of the one before.
        is_quick: bool,
    },
    /// All the pieces, as the board found them when it was switched on or when they were set up.
    Position(Board),
    /// The lever of the board's clock was pressed. This half stopped, and showed this time.
    Lever(Half, Duration),
}

/// A half of a chess clock. The left one is White's, unless the board lies the other way round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Half {
    Left,
    Right,
}

impl Half {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// Returns this half's place in a pair that has the left one first.
    pub fn index(self) -> usize {
        usize::from(self == Self::Right)
    }

    pub fn other(self) -> Self {
        if self == Self::Left { Self::Right } else { Self::Left }
    }
}

impl Change {
    pub const QUICK: Duration = Duration::from_millis(250);

    pub fn apply_to(&self, board: &mut Board) {
        match self {
            &Self::Square { square, piece: Some(piece), .. } => board.set_piece_at(square, piece),
            &Self::Square { square, piece: None, .. } => board.discard_piece_at(square),
            Self::Position(position) => board.clone_from(position),
            Self::Lever(..) => {}
        }
    }

    /// Gives the change as it is seen from the other side of the board.
    pub fn turn_round(&mut self) {
        match self {
            Self::Square { square, .. } => *square = square.rotate_180(),
            Self::Position(board) => board.rotate_180(),
            Self::Lever(half, _) => *half = half.other(),
        }
    }
}
