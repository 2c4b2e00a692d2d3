//! Searches for the moves that lead to a sensed position, when the moves themselves were not seen. This
//! happens, for example, when the players go on while the board is unplugged.

use shakmaty::{Bitboard, Board, Chess, Move, Position};

use super::differing;

/// No move alters more squares than castling, which alters four.
const MOST_SQUARES_A_PLY: usize = 4;

/// Returns the legal lines of up to `plies` plies that lead from `position` to `sensed`, shortest first.
///
/// No piece may move twice in a line, because a detour could make almost any illegal move look legal.
pub fn explain(position: &Chess, sensed: &Board, plies: usize) -> Vec<Vec<Move>> {
    let mut lines = Vec::new();
    search(position, sensed, plies, Bitboard::EMPTY, &mut Vec::new(), &mut lines);
    lines.sort_by_key(Vec::len);
    lines
}

fn search(
    position: &Chess,
    sensed: &Board,
    plies: usize,
    moved: Bitboard,
    line: &mut Vec<Move>,
    found: &mut Vec<Vec<Move>>,
) {
    let wrong = differing(position.board(), sensed);
    if wrong.is_empty() {
        found.push(line.clone());
        return;
    }
    if wrong.count() > plies * MOST_SQUARES_A_PLY {
        return;
    }
    for m in position.legal_moves() {
        if m.is_castle() || m.from().is_some_and(|from| (wrong & !moved).contains(from)) {
            let mut next = position.clone();
            next.play_unchecked(m);
            let landed = differing(position.board(), next.board()) & next.them();
            line.push(m);
            search(&next, sensed, plies - 1, moved | landed, line, found);
            line.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::after;

    #[test]
    fn every_line_to_the_sensed_position_is_found() {
        let cases = [
            ("nothing happened", "e4", "e4", 1),
            ("a move and its reply", "e4", "e4 e5 Nf3", 1),
            ("an exchange", "e4 d5", "e4 d5 exd5 Qxd5", 1),
            ("either order", "", "e4 e5 Nf3", 2),
            ("only by a detour", "", "Nf3 e6 Ng5 e5", 0),
        ];
        for (name, from, to, count) in cases {
            assert_eq!(explain(&after(from), after(to).board(), 4).len(), count, "{name}");
        }
    }
}
