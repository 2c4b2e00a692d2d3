//! Draws a position as a diagram, using the font's chess symbols for the pieces.

use shakmaty::{Board, Color, File, Rank, Role, Square};

use super::canvas::{Area, BORDER, Canvas, FAINT, PAPER, Pen};

const DARK_SQUARE: u8 = 190;
const COORDINATES_MARGIN: f32 = 9.0;

/// Draws the board and its coordinates in `area`, which must be square.
pub fn draw(canvas: &mut Canvas, mut area: Area, board: &Board) {
    let (mut files, ranks) = (area.cut_bottom(COORDINATES_MARGIN), area.cut_left(COORDINATES_MARGIN));
    files.cut_left(COORDINATES_MARGIN);
    let side = area.width / 8.0;
    let small = Pen::new(5.5).grey(FAINT).centred();
    let left = |file: File| area.x + f32::from(u8::from(file)) * side;
    let top = |rank: Rank| area.y + f32::from(7 - u8::from(rank)) * side;
    for (file, rank) in File::ALL.into_iter().zip(Rank::ALL) {
        canvas.symbol(Area { x: left(file), width: side, ..files }, small, file.char());
        canvas.symbol(Area { y: top(rank), height: side, ..ranks }, small, rank.char());
    }
    for square in Square::ALL {
        let cell = Area { x: left(square.file()), y: top(square.rank()), width: side, height: side };
        if square.is_dark() {
            canvas.fill(cell, DARK_SQUARE);
        }
        if let Some(piece) = board.piece_at(square) {
            let (pen, (outline, solid)) = (Pen::new(side * 1.08).centred(), figurines(piece.role));
            // The solid symbol is drawn in white first, so that a dark square does not show through the
            // piece.
            canvas.symbol(cell, pen.grey(PAPER), solid);
            canvas.symbol(cell, pen, if piece.color == Color::White { outline } else { solid });
        }
    }
    canvas.frame(area, BORDER);
}

fn figurines(role: Role) -> (char, char) {
    match role {
        Role::King => ('♔', '♚'),
        Role::Queen => ('♕', '♛'),
        Role::Rook => ('♖', '♜'),
        Role::Bishop => ('♗', '♝'),
        Role::Knight => ('♘', '♞'),
        Role::Pawn => ('♙', '♟'),
    }
}
