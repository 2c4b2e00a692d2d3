//! What the board senses now, and what it has sensed lately.

use std::collections::VecDeque;
use std::time::Duration;

use shakmaty::{Board, Piece, Square};

use super::differing;
use crate::time::Moment;

/// Longer than any rule looks back.
const HISTORY_LENGTH: Duration = Duration::from_secs(20);
const MOST_PAST_SQUARES: usize = 1024;

#[derive(Clone, Debug)]
pub struct Sensor {
    board: Board,
    since: Moment,
    changed_at: [Moment; 64],
    past: VecDeque<PastSquare>,
}

/// One square as it was before a change. Whole boards would be a sixth of a busy hall's memory.
#[derive(Clone, Debug)]
struct PastSquare {
    square: Square,
    piece: Option<Piece>,
    /// The first square of its change. Only with this one put back is the board one that was sensed.
    completes_board: bool,
    from: Moment,
    until: Moment,
}

impl Default for Sensor {
    fn default() -> Self {
        let never = Moment::default();
        Self { board: Board::empty(), since: never, changed_at: [never; 64], past: VecDeque::new() }
    }
}

impl Sensor {
    pub fn board(&self) -> &Board {
        &self.board
    }

    pub fn still_since(&self) -> Moment {
        self.since
    }

    pub fn changed_at(&self, square: Square) -> Moment {
        self.changed_at[usize::from(square)]
    }

    /// Returns the board as it was before, unless nothing has changed.
    pub fn update(&mut self, board: Board, now: Moment) -> Option<Board> {
        if board == self.board {
            return None;
        }
        let before = std::mem::replace(&mut self.board, board);
        while self.past.front().is_some_and(|old| now - old.until > HISTORY_LENGTH) {
            self.past.pop_front();
        }
        for (index, square) in differing(&before, &self.board).into_iter().enumerate() {
            self.changed_at[usize::from(square)] = now;
            if self.past.len() == MOST_PAST_SQUARES {
                self.past.pop_front();
            }
            let piece = before.piece_at(square);
            self.past.push_back(PastSquare {
                square,
                piece,
                completes_board: index == 0,
                from: self.since,
                until: now,
            });
        }
        self.since = now;
        Some(before)
    }

    /// Forgets how the pieces came to stand as they do, so that a trace can begin here.
    pub fn forget(&mut self, now: Moment) {
        *self = Self { board: self.board.clone(), since: now, changed_at: [now; 64], past: VecDeque::new() };
    }

    /// Renames the squares for a board that stands the other way round.
    pub fn turn_round(&mut self) {
        self.board.rotate_180();
        self.changed_at.reverse();
        self.past.clear();
    }

    /// Whether the board passed `test` at some moment from `from` to `to`.
    pub fn showed(&self, from: Moment, to: Moment, test: impl Fn(&Board) -> bool) -> bool {
        let mut board = self.board.clone();
        let then = |seen: &PastSquare| {
            match seen.piece {
                Some(piece) => board.set_piece_at(seen.square, piece),
                None => board.discard_piece_at(seen.square),
            }
            seen.completes_board && seen.from <= to && test(&board)
        };
        (self.since <= to && test(&self.board))
            || self.past.iter().rev().take_while(|seen| seen.until >= from).any(then)
    }
}

#[cfg(test)]
mod tests {
    use shakmaty::{Color, Role};

    use super::*;

    #[test]
    fn the_history_has_each_sensed_board_for_its_time_and_no_partial_board() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut sensor, mut now, mut stood) = (Sensor::default(), Moment::default(), Vec::new());
        for _ in 0..100 {
            let (mut board, since) = (sensor.board().clone(), sensor.still_since());
            for _ in 0..rng.u8(1..6) {
                let square = Square::new(rng.u32(..64));
                if board.remove_piece_at(square).is_none() {
                    board.set_piece_at(
                        square,
                        rng.choice(Role::ALL).unwrap().of(Color::from_white(rng.bool())),
                    );
                }
            }
            now = now + Duration::from_millis(50 * rng.u64(..4));
            stood.extend(sensor.update(board, now).map(|before| (before, since, now)));
        }
        stood.push((sensor.board().clone(), sensor.still_since(), Moment::LAST));
        for _ in 0..200 {
            let from = Moment::from_millis(50 * rng.u64(..=now.millis() / 50));
            let to = from + Duration::from_millis(50 * rng.u64(..10));
            let then = stood.iter().filter(|(_, since, until)| *since <= to && *until >= from);
            let then: Vec<_> = then.map(|(board, ..)| board).collect();
            assert!(then.iter().all(|&board| sensor.showed(from, to, |shown| shown == board)));
            assert!(!sensor.showed(from, to, |shown| !then.contains(&shown)));
        }
    }
}
