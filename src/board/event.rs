//! What a board tells its table.

use shakmaty::{Board, Piece, Square};

/// A board cannot tell which way round it lies. So it names its squares as if White sat on one fixed
/// side, and the table turns them round if the pieces say otherwise.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BoardEvent {
    /// All the pieces as they stand. The first of these ends an outage.
    Position(Board),
    /// One square has changed, and now holds this piece or none.
    Square(Square, Option<Piece>),
    /// The board has answered and has nothing new to report.
    Alive,
    /// The board no longer answers. The event is stamped with its last sign of life.
    Lost,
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
            Self::Alive | Self::Lost => None,
        }
    }
}
