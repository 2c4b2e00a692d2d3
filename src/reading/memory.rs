//! Reads moves from the changes in a board's memory.
//!
//! The memory has the order of the changes but not their times. So each change is given a likely time, and
//! an ordinary [`Reader`] then reads them.

use std::time::Duration;

use shakmaty::{Board, Chess, Color, Move, Position};

use super::{Doubt, Reader, Sensor, differing};
use crate::board::{Change, Half};
use crate::time::{Alarm, Moment};

/// The times that are assumed between two changes, if the board calls the second one quick and if not.
const QUICK_GAP: Duration = Duration::from_millis(220);
const SLOW_GAP: Duration = Duration::from_millis(500);
/// If the board differs from the best reading on more squares than this, the pieces no longer follow a game.
const MOST_WRONG_SQUARES: usize = 12;

pub struct MemoryReader {
    first_mover: Color,
    sensor: Sensor,
    reader: Reader,
    now: Moment,
    /// Each press of the clock's lever, with who pressed it and the time that they had left.
    presses: Vec<(Moment, Color, Duration)>,
    doubts: Vec<Doubt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RememberedMove {
    pub m: Move,
    /// The mover's time on the board's own clock, if they pressed its lever.
    pub time_left: Option<Duration>,
}

impl MemoryReader {
    /// Begins to read a game that stands at `position`, with the pieces as on `sensed`.
    pub fn new(position: Chess, sensed: Board) -> Self {
        let (mut sensor, now) = (Sensor::default(), Moment::default());
        sensor.update(sensed, now);
        let (first_mover, reader) = (position.turn(), Reader::new(position, now));
        Self { first_mover, sensor, reader, now, presses: Vec::new(), doubts: Vec::new() }
    }

    /// The changes must be the right way round, so that the left half of the clock is White's.
    pub fn take(&mut self, change: &Change) {
        let is_quick = matches!(change, Change::Square { is_quick: true, .. } | Change::Lever(..));
        self.wait(if is_quick { QUICK_GAP } else { SLOW_GAP });
        if let &Change::Lever(half, time_left) = change {
            self.presses.push((self.now, Color::from_white(half == Half::Left), time_left));
        }
        let mut board = self.sensor.board().clone();
        change.apply_to(&mut board);
        if let Some(before) = self.sensor.update(board, self.now) {
            self.reader.observe(&before, &self.sensor, self.now);
        }
    }

    /// Lets the pieces stand still, so that the reader can make up its mind about the last moves.
    pub fn let_settle(&mut self) {
        self.wait(Duration::from_mins(1));
    }

    pub fn sensor(&self) -> &Sensor {
        &self.sensor
    }

    pub fn position(&self) -> &Chess {
        self.reader.position()
    }

    /// Whether the pieces stand exactly as the moves that were read leave them.
    pub fn agrees(&self) -> bool {
        self.position().board() == self.sensor.board()
    }

    pub fn is_lost(&self) -> bool {
        differing(self.position().board(), self.sensor.board()).count() > MOST_WRONG_SQUARES
    }

    /// Returns each place where another line of moves fits about as well.
    pub fn doubts(&self) -> &[Doubt] {
        &self.doubts
    }

    pub fn moves(&self) -> Vec<RememberedMove> {
        let steps: Vec<_> = self.reader.steps_from(0).collect();
        let mut moves: Vec<_> =
            steps.iter().map(|step| RememberedMove { m: step.m, time_left: None }).collect();
        // A lever can be pressed before the board has sensed the move, so each press goes with the
        // nearest move of its player, whether that came before or after it.
        for &(at, color, time_left) in &self.presses {
            let own = steps.iter().zip(&mut moves).skip(usize::from(color != self.first_mover)).step_by(2);
            if let Some((_, nearest)) = own.min_by_key(|(step, _)| step.at.millis().abs_diff(at.millis())) {
                nearest.time_left.get_or_insert(time_left);
            }
        }
        moves
    }

    fn wait(&mut self, span: Duration) {
        self.now = self.now + span;
        self.reader.review(&self.sensor, &mut Alarm::new(self.now));
        if let Some(doubt) = self.reader.take_doubt() {
            self.doubts.retain(|earlier| earlier.after != doubt.after);
            self.doubts.push(doubt);
        }
    }
}
