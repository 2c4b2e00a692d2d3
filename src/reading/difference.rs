//! How the sensed pieces differ from a position, and what to do about it.

use shakmaty::{Bitboard, Board, Color, Role};

use crate::text::{listed, piece_name};

const MOST_INSTRUCTIONS: usize = 4;

pub fn differing(a: &Board, b: &Board) -> Bitboard {
    let colors = Color::ALL.map(|color| a.by_color(color) ^ b.by_color(color));
    let roles = Role::ALL.map(|role| a.by_role(role) ^ b.by_role(role));
    colors.into_iter().chain(roles).fold(Bitboard::EMPTY, |all, some| all | some)
}

pub struct Difference<'a> {
    expected: &'a Board,
    sensed: &'a Board,
    /// Squares that show a piece which the position does not have there.
    pub unexplained: Bitboard,
    /// Squares that do not show the piece which the position has there.
    pub missing: Bitboard,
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

    /// "put the white knight on g3 back on g1"
    pub fn cure(&self) -> String {
        let mut missing = self.missing;
        let mut steps = Vec::new();
        let mut misplaced: Vec<_> =
            self.sensed.iter().filter(|(square, _)| self.unexplained.contains(*square)).collect();
        // A piece on another's square is the hardest to spot, so it must not be cut from a long list.
        misplaced.sort_by_key(|(square, _)| !self.missing.contains(*square));
        for (square, piece) in misplaced {
            let name = piece_name(piece);
            let homes = missing & self.expected.by_piece(piece);
            let home = homes.into_iter().min_by_key(|home| home.distance(square));
            missing &= !home.map_or(Bitboard::EMPTY, Bitboard::from);
            steps.push(match home {
                Some(home) => format!("put the {name} on {square} back on {home}"),
                None => format!("take the {name} off {square}"),
            });
        }
        let absent = self.expected.iter().filter(|(square, _)| missing.contains(*square));
        steps.extend(absent.map(|(square, piece)| format!("put a {} on {square}", piece_name(piece))));
        if steps.len() > MOST_INSTRUCTIONS {
            let more = steps.drain(MOST_INSTRUCTIONS - 1..).count();
            steps.push(format!("put {more} more pieces right"));
        }
        listed(&steps)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cure_names_pieces_and_squares() {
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
            assert_eq!(Difference::new(&expected, &sensed.parse().unwrap()).cure(), cure);
        }
    }
}
