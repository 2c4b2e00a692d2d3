//! How the sensed pieces differ from a position, and how to put them right.

use std::fmt;

use shakmaty::{Bitboard, Board, Piece, Role, Square};

use crate::text::{listed, piece_name};

/// A longer list is cut short, as it is then quicker to set the pieces up from a diagram.
const MOST_INSTRUCTIONS: usize = 4;

/// Returns the squares on which two boards differ.
pub fn differing(a: &Board, b: &Board) -> Bitboard {
    let colors = (a.white() ^ b.white()) | (a.black() ^ b.black());
    Role::ALL.iter().fold(colors, |squares, &role| squares | (a.by_role(role) ^ b.by_role(role)))
}

pub struct Difference<'a> {
    expected: &'a Board,
    sensed: &'a Board,
    /// These squares show a piece that the position does not have there.
    pub unexplained: Bitboard,
    /// These squares do not show the piece that the position has there.
    pub missing: Bitboard,
}

/// What somebody must do to bring the pieces to a position. It is empty if they are there.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fixes(Vec<Fix>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fix {
    PutBack { piece: Piece, from: Square, to: Square },
    TakeOff(Piece, Square),
    PutOn(Piece, Square),
}

impl<'a> Difference<'a> {
    pub fn new(expected: &'a Board, sensed: &'a Board) -> Self {
        let squares = differing(expected, sensed);
        Self {
            expected,
            sensed,
            unexplained: squares & sensed.occupied(),
            missing: squares & expected.occupied(),
        }
    }

    pub fn squares(&self) -> Bitboard {
        self.unexplained | self.missing
    }

    pub fn fixes(&self) -> Fixes {
        let (mut missing, mut fixes) = (self.missing, Vec::new());
        let mut misplaced: Vec<_> =
            self.sensed.iter().filter(|(square, _)| self.unexplained.contains(*square)).collect();
        // A piece on another's square is the hardest to spot, so it must not be cut from a long list.
        misplaced.sort_by_key(|(square, _)| !self.missing.contains(*square));
        for (from, piece) in misplaced {
            let homes = missing & self.expected.by_piece(piece);
            let home = homes.into_iter().min_by_key(|home| home.distance(from));
            missing &= !home.map_or(Bitboard::EMPTY, Bitboard::from);
            fixes.push(home.map_or(Fix::TakeOff(piece, from), |to| Fix::PutBack { piece, from, to }));
        }
        let absent = self.expected.iter().filter(|(square, _)| missing.contains(*square));
        fixes.extend(absent.map(|(square, piece)| Fix::PutOn(piece, square)));
        Fixes(fixes)
    }
}

impl Fixes {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn squares(&self) -> Bitboard {
        let squares = |fix: &Fix| match *fix {
            Fix::PutBack { from, to, .. } => [from, to],
            Fix::TakeOff(_, square) | Fix::PutOn(_, square) => [square; 2],
        };
        self.0.iter().flat_map(squares).collect()
    }
}

/// Gives the fixes as instructions, such as "put the white knight on g3 back on g1".
impl fmt::Display for Fixes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let instruction = |fix: &Fix| match *fix {
            Fix::PutBack { piece, from, to } => {
                format!("put the {} on {from} back on {to}", piece_name(piece))
            }
            Fix::TakeOff(piece, square) => format!("take the {} off {square}", piece_name(piece)),
            Fix::PutOn(piece, square) => format!("put a {} on {square}", piece_name(piece)),
        };
        let mut instructions: Vec<_> = self.0.iter().map(instruction).collect();
        if instructions.len() > MOST_INSTRUCTIONS {
            let more = instructions.drain(MOST_INSTRUCTIONS - 1..).count();
            instructions.push(format!("put {more} more pieces right"));
        }
        f.write_str(&listed(&instructions))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fixes_name_pieces_and_squares() {
        let expected: Board = "4k3/8/8/8/8/8/8/1N2K1N1".parse().unwrap();
        let cases = [
            ("4k3/8/8/8/8/6N1/8/1N2K3", "put the white knight on g3 back on g1"),
            ("4k3/8/8/8/8/8/8/1N2K3", "put a white knight on g1"),
            ("4k3/8/8/8/8/8/8/1N2K1q1", "take the black queen off g1 and put a white knight on g1"),
            (
                "8/8/8/8/8/8/8/p7",
                "take the black pawn off a1, put a white knight on b1, put a white king on e1 and put 2 more pieces right",
            ),
        ];
        for (sensed, cure) in cases {
            assert_eq!(Difference::new(&expected, &sensed.parse().unwrap()).fixes().to_string(), cure);
        }
    }
}
