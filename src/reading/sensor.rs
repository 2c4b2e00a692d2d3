//! The pieces that the board senses now, and a short history of what it sensed before.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use shakmaty::{Board, Piece, Square};

use super::differing;
use crate::board::Profile;
use crate::time::Moment;

/// How long a past board is remembered. It must be longer than any rule looks back.
const HISTORY_LENGTH: Duration = Duration::from_secs(20);
/// Limits the memory that a flickering board can take.
const MOST_PAST_SQUARES: usize = 1024;
/// Squares change twice within this time in most captures and slides.
const SHORT_STAY: Duration = Duration::from_millis(600);
/// Among this many such changes, one is likely to have taken only a single scan.
const ENOUGH_SHORT_STAYS: u8 = 4;

/// How long ago each square last changed, from a1, b1 and so on to h8.
pub type Ages = Box<[Duration; 64]>;

#[derive(Clone, Debug)]
pub struct Sensor {
    profile: Profile,
    board: Board,
    since: Moment,
    changed_at: [Moment; 64],
    /// A square cannot change twice in one scan, so this is at least as long as a scan.
    shortest_stay: Option<Duration>,
    short_stays: u8,
    past: VecDeque<PastSquare>,
    /// This is the time of the last change that `past` no longer has.
    past_from: Moment,
    /// Each of these is a time in which pieces were moved while the board waited to be asked.
    unseen: VecDeque<Range<Moment>>,
}

/// What one square held before a change. The history stores single squares because whole boards would take
/// a sixth of a busy hall's memory.
#[derive(Clone, Debug)]
struct PastSquare {
    square: Square,
    piece: Option<Piece>,
    /// One change can alter several squares, and they are undone from the last to the first. This is true
    /// for the first, because only when it is undone too is the result a board that was really sensed.
    completes_board: bool,
    /// The board as it was before the change was sensed from the previous change until this time.
    until: Moment,
}

impl Default for Sensor {
    fn default() -> Self {
        let never = Moment::default();
        Self {
            profile: Profile::default(),
            board: Board::empty(),
            since: never,
            changed_at: [never; 64],
            shortest_stay: None,
            short_stays: 0,
            past: VecDeque::new(),
            past_from: never,
            unseen: VecDeque::new(),
        }
    }
}

impl Sensor {
    pub fn profile(&self) -> Profile {
        self.profile
    }

    pub fn set_profile(&mut self, profile: Profile) {
        self.profile = profile;
    }

    pub fn board(&self) -> &Board {
        &self.board
    }

    /// Returns the time of the latest change to any square.
    pub fn still_since(&self) -> Moment {
        self.since
    }

    pub fn changed_at(&self, square: Square) -> Moment {
        self.changed_at[usize::from(square)]
    }

    /// Returns when `piece` was last lifted from `square`, if the history goes back that far.
    pub fn last_left(&self, square: Square, piece: Piece) -> Option<Moment> {
        self.past
            .iter()
            .rfind(|seen| seen.square == square && seen.piece == Some(piece))
            .map(|seen| seen.until)
    }

    /// Returns the time within which the board reports a change. That is what its profile says, unless the board
    /// has shown itself to be slower.
    pub fn report_time(&self) -> Duration {
        let usual = self.profile.report_time;
        let measured = self.shortest_stay.filter(|_| self.short_stays >= ENOUGH_SHORT_STAYS);
        measured.map_or(usual, |scan| (scan * 4 / 3).clamp(usual, 2 * usual))
    }

    /// Records a newly sensed board. Returns the previous board, or `None` if nothing has changed.
    pub fn update(&mut self, board: Board, now: Moment) -> Option<Board> {
        if board == self.board {
            return None;
        }
        let before = std::mem::replace(&mut self.board, board);
        if self.past.is_empty() {
            self.past_from = self.since;
        }
        while self.past.front().is_some_and(|old| now - old.until > HISTORY_LENGTH) {
            self.forget_oldest_change();
        }
        // A burst of changes must not hold its memory for the rest of the game.
        if self.past.capacity() > 3 * self.past.len() {
            self.past.shrink_to(2 * self.past.len());
        }
        for (index, square) in differing(&before, &self.board).into_iter().enumerate() {
            let stay = now - std::mem::replace(&mut self.changed_at[usize::from(square)], now);
            if stay < SHORT_STAY {
                self.shortest_stay = Some(self.shortest_stay.map_or(stay, |shortest| shortest.min(stay)));
                self.short_stays = self.short_stays.saturating_add(1);
            }
            if self.past.len() == MOST_PAST_SQUARES {
                self.forget_oldest_change();
            }
            let piece = before.piece_at(square);
            self.past.push_back(PastSquare { square, piece, completes_board: index == 0, until: now });
        }
        self.since = now;
        Some(before)
    }

    fn forget_oldest_change(&mut self) {
        self.past_from = self.past.pop_front().map_or(self.past_from, |old| old.until);
    }

    /// Forgets the history and keeps the present board. A trace that begins here then replays exactly,
    /// although it lacks the earlier changes.
    pub fn forget(&mut self, now: Moment) {
        let (profile, board) = (self.profile, self.board.clone());
        *self = Self { profile, board, since: now, changed_at: [now; 64], ..Self::default() };
    }

    /// Returns how long ago each square last changed.
    pub fn ages(&self, now: Moment) -> Ages {
        Box::new(self.changed_at.map(|changed| now - changed))
    }

    /// Forgets the history, apart from how long ago each square last changed.
    pub fn keep_only(&mut self, ages: &Ages, now: Moment) {
        self.forget(now);
        self.changed_at = ages.map(|age| now - age);
    }

    /// Notes that the changes which are reported at the end of `span` may have been made at any time in it.
    pub fn note_unseen(&mut self, span: Range<Moment>) {
        let is_old = |old: &Range<Moment>| span.start - old.end > HISTORY_LENGTH;
        while self.unseen.len() == MOST_PAST_SQUARES || self.unseen.front().is_some_and(is_old) {
            self.unseen.pop_front();
        }
        self.unseen.push_back(span);
    }

    /// If nobody knows whether some change was made before or after `moment`, returns the span in which
    /// that change was made.
    pub fn unseen_around(&self, moment: Moment) -> Option<Range<Moment>> {
        self.unseen.iter().find(|span| span.start < moment && moment <= span.end).cloned()
    }

    /// Rotates the sensed board by 180 degrees, for when White sits on the other side. The history is
    /// dropped.
    pub fn turn_round(&mut self) {
        self.board.rotate_180();
        self.changed_at.reverse();
        self.past.clear();
    }

    /// Returns whether any board that was sensed between `from` and `to` passes `test`.
    pub fn showed(&self, from: Moment, to: Moment, test: impl Fn(&Board) -> bool) -> bool {
        let mut board = self.board.clone();
        let then = |(seen, since): (&PastSquare, Moment)| {
            match seen.piece {
                Some(piece) => board.set_piece_at(seen.square, piece),
                None => board.discard_piece_at(seen.square),
            }
            seen.completes_board && since <= to && test(&board)
        };
        let previous_changes = self.past.iter().rev().skip(1).map(|seen| seen.until).chain([self.past_from]);
        (self.since <= to && test(&self.board))
            || self.past.iter().rev().take_while(|seen| seen.until >= from).zip(previous_changes).any(then)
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
