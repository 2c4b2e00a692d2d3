//! What the board senses now, and what it has sensed lately.

use std::collections::VecDeque;
use std::time::Duration;

use shakmaty::{Board, Square};

use super::differing;
use crate::time::Moment;

/// Longer than any rule looks back.
const MEMORY: Duration = Duration::from_secs(20);
const MOST_SIGHTINGS: usize = 512;

#[derive(Clone, Debug)]
pub struct Sensor {
    board: Board,
    since: Moment,
    changed_at: [Moment; 64],
    past: VecDeque<Sighting>,
}

#[derive(Clone, Debug)]
struct Sighting {
    board: Board,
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
        for square in differing(&self.board, &board) {
            self.changed_at[usize::from(square)] = now;
        }
        let before = std::mem::replace(&mut self.board, board);
        while self.past.len() >= MOST_SIGHTINGS
            || self.past.front().is_some_and(|old| now - old.until > MEMORY)
        {
            self.past.pop_front();
        }
        self.past.push_back(Sighting { board: before.clone(), from: self.since, until: now });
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
        let then = |seen: &Sighting| seen.from <= to && seen.until >= from && test(&seen.board);
        (self.since <= to && test(&self.board)) || self.past.iter().any(then)
    }
}
