//! Searches for a mate that the opponent cannot prevent.
//!
//! It is asked only about a side with one or two minor pieces. Such a side can force mate only if the other
//! king is already shut in, so a short search finds nearly all that there are.

use shakmaty::{Chess, Color, Position};

use super::Answer;

const MOST_MOVES: u32 = 5;
/// The search is bounded by positions and not by time, so that a replay gets the same answer.
const MOST_POSITIONS: u32 = 1_000_000;

/// The search never proves that there is no mate, so its answer is either `CanMate` or `Unproven`.
pub fn search(position: &Chess, side: Color) -> Answer {
    let mut search = Search { side, positions_left: MOST_POSITIONS };
    if (1..=MOST_MOVES).any(|moves| search.mates(position, moves)) {
        Answer::CanMate
    } else {
        Answer::Unproven
    }
}

struct Search {
    side: Color,
    positions_left: u32,
}

impl Search {
    /// Whether `self.side` mates within this many of its own moves.
    fn mates(&mut self, position: &Chess, moves: u32) -> bool {
        self.positions_left = self.positions_left.saturating_sub(1);
        if self.positions_left == 0 || position.has_insufficient_material(self.side) {
            return false;
        }
        if moves == 0 {
            return position.is_checkmate();
        }
        let legal = position.legal_moves();
        let mut next = legal.iter().filter_map(|&m| position.clone().play(m).ok());
        if position.turn() == self.side {
            next.any(|next| self.mates(&next, moves - 1))
        } else if legal.is_empty() {
            position.is_check()
        } else {
            next.all(|next| self.mates(&next, moves))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::parse_fen;

    #[test]
    fn only_a_mate_that_needs_no_help_is_found() {
        for (name, fen, answer) in [
            ("the king is shut in by its own pawn", "k7/2K5/p7/3N4/8/8/8/8 b - - 0 1", Answer::Unproven),
            ("the pawn must close the last square", "8/8/8/8/8/p7/2K5/k1N5 b - - 0 1", Answer::CanMate),
            ("a smothered mate in one", "6rk/6pp/8/6N1/8/8/8/K7 w - - 0 1", Answer::CanMate),
            ("the same with the defender to move", "6rk/6pp/8/6N1/8/8/8/K7 b - - 0 1", Answer::Unproven),
            ("stalemate is no mate", "k7/2K5/8/2B5/8/8/8/6N1 b - - 0 1", Answer::Unproven),
        ] {
            assert_eq!(search(&parse_fen(fen).unwrap(), Color::White), answer, "{name}");
        }
    }
}
