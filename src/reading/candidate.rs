//! A legal move that the board may be showing.

use shakmaty::{Bitboard, Board, Chess, Move, MoveList, Position, Square};

use super::stray::Stray;
use super::{differing, landing};

/// A legal move, with the positions before and after it and the squares that it alters.
pub struct Candidate<'a> {
    pub m: Move,
    pub from: &'a Chess,
    pub to: Chess,
    pub squares: Bitboard,
}

impl<'a> Candidate<'a> {
    pub fn new(from: &'a Chess, m: Move) -> Self {
        let mut to = from.clone();
        to.play_unchecked(m);
        Self { m, from, squares: differing(from.board(), to.board()), to }
    }

    /// Returns the legal moves whose piece has left its origin, and that end on one of the `destinations`. A castling
    /// ends on its rook's origin, and is included if any of the mover's pieces has left its square.
    pub fn begun(
        from: &'a Chess,
        sensed: &Board,
        destinations: Bitboard,
    ) -> impl Iterator<Item = Self> + use<'a> {
        let left = differing(from.board(), sensed) & from.us();
        // Most readings have no such move, and it is much quicker to rule that out than to list the legal moves.
        let may_have_one = left.into_iter().any(|origin| reach(from, origin).intersects(destinations))
            || (left.any() && destinations.intersects(castling_rooks(from)));
        let moves = if may_have_one { from.legal_moves() } else { MoveList::new() };
        let begun = move |m: &Move| {
            destinations.contains(m.to()) && (m.is_castle() || m.from().is_some_and(|sq| left.contains(sq)))
        };
        moves.into_iter().filter(begun).map(move |m| Self::new(from, m))
    }

    pub fn is_fully_shown(&self, sensed: &Board) -> bool {
        self.is_shown_on(self.squares, sensed)
    }

    /// Returns whether the board shows the move on every square but its destination.
    pub fn has_vacated(&self, sensed: &Board) -> bool {
        self.is_shown_on(self.squares.without(self.m.to()), sensed)
    }

    /// Returns whether the move has been made. The second piece of a castling can knock the first off its
    /// square, so one of the two may be missing if it was seen to land there.
    pub fn is_completed(&self, strays: &[Stray], sensed: &Board) -> bool {
        let knocked = strays.iter().filter(|stray| {
            let belongs = self.to.board().piece_at(stray.square) == Some(stray.piece);
            let gone = sensed.by_piece(stray.piece).count() < self.to.board().by_piece(stray.piece).count();
            self.m.is_castle()
                && stray.lifted.is_some()
                && belongs
                && gone
                && !sensed.occupied().contains(stray.square)
        });
        let knocked: Bitboard = knocked.map(|stray| stray.square).collect();
        !knocked.more_than_one() && self.is_shown_on(self.squares & !knocked, sensed)
    }

    /// Returns whether the board shows the move, or did so until its piece was lifted or slipped off-centre.
    pub fn has_been_shown(&self, strays: &[Stray], sensed: &Board) -> bool {
        let landing = landing(self.m, self.from.turn());
        let has_landed =
            strays.iter().any(|stray| !stray.classified && (stray.square, stray.piece) == landing);
        self.is_fully_shown(sensed) || (has_landed && self.has_vacated(sensed))
    }

    /// Returns whether `squares` look as they should after the move. A square that the move empties only
    /// has to have lost its piece, because another piece may be passing over it.
    fn is_shown_on(&self, squares: Bitboard, sensed: &Board) -> bool {
        squares.into_iter().all(|square| match self.to.board().piece_at(square) {
            Some(piece) => sensed.piece_at(square) == Some(piece),
            None => sensed.piece_at(square) != self.from.board().piece_at(square),
        })
    }
}

/// Returns the squares on which the mover's castlings end.
pub fn castling_rooks(position: &Chess) -> Bitboard {
    position.castles().castling_rights() & position.us()
}

/// Returns at least those squares to which the piece on `origin` can move, other than by castling.
fn reach(position: &Chess, origin: Square) -> Bitboard {
    let board = position.board();
    let ahead =
        if board.pawns().contains(origin) { Bitboard::from_file(origin.file()) } else { Bitboard::EMPTY };
    (board.attacks_from(origin) & !position.us()) | (ahead & !board.occupied())
}
