//! How DGT numbers squares and pieces. This is the same on a bus, on a single cable and in the memory.

use shakmaty::{Board, Color, Piece, Role, Square};

use crate::board::Trouble;

const ROLES: [Role; 6] = [Role::Pawn, Role::Rook, Role::Knight, Role::Bishop, Role::King, Role::Queen];

pub struct UnknownPiece;

/// The squares are numbered from a8.
pub fn square(index: u8) -> Option<Square> {
    Square::try_from(index).ok().map(Square::flip_vertical)
}

pub fn index(square: Square) -> u8 {
    square.flip_vertical().into()
}

pub fn piece(code: u8) -> Result<Option<Piece>, UnknownPiece> {
    match usize::from(code) {
        // Codes 13 to 15 are the tokens that some sets have for showing a result, and are not pieces.
        0 | 13..=15 => Ok(None),
        code @ 1..=6 => Ok(Some(ROLES[code - 1].of(Color::White))),
        code @ 7..=12 => Ok(Some(ROLES[code - 7].of(Color::Black))),
        _ => Err(UnknownPiece),
    }
}

pub fn code(piece: Option<Piece>) -> u8 {
    let coded = |&code: &u8| self::piece(code).is_ok_and(|known| known == piece);
    (0..=12).find(coded).unwrap_or(0)
}

pub fn position(codes: &[u8; 64]) -> Option<Board> {
    let mut board = Board::empty();
    for (index, &code) in (0..).zip(codes) {
        if let Some(piece) = piece(code).ok()? {
            board.set_piece_at(square(index)?, piece);
        }
    }
    Some(board)
}

pub fn codes(board: &Board) -> [u8; 64] {
    Square::ALL.map(|square| code(board.piece_at(square.flip_vertical())))
}

/// Boards that sense only whether a square is occupied report every piece as a white pawn.
pub fn sensing_trouble(board: &Board) -> Option<Trouble> {
    const PIECES_OF_ONE_SIDE: usize = 16;
    let pawns = board.by_piece(Color::White.pawn());
    (pawns == board.occupied() && pawns.count() > PIECES_OF_ONE_SIDE)
        .then_some(Trouble::CannotTellPieces("DGT Pegasus or Centaur"))
}
