//! Tells a faulty board from a pair of hands, so that noise is never read as moves.

use std::time::Duration;

use shakmaty::{Board, Chess, Color, Position, Role};

use crate::game::Game;
use crate::reading::{Difference, Sensor};
use crate::time::{Alarm, Moment};

/// Spare queens, and a sliding piece that is sensed twice, can explain a few pieces too many, but not this many.
const IMPOSSIBLE_PIECES: usize = 5;
/// No hands keep up more than one change of a square in this time without making moves.
const QUICKEST_CHANGE: Duration = Duration::from_millis(25);
/// The changes may run this far ahead of that rate, which leaves room for a board that is knocked over.
const LONGEST_BURST: Duration = Duration::from_secs(5);
/// A faulty board is believed again when it has shown possible pieces, unchanged, for this long.
const STEADY: Duration = Duration::from_secs(3);

#[derive(Debug, Default)]
pub struct BoardHealth {
    is_faulty: bool,
    /// The quickest hands would need until this time for the changes since the last move.
    hands_busy_until: Moment,
    /// The game had this many plies after that move.
    plies: usize,
}

pub enum HealthChange {
    Failed,
    Recovered,
}

impl BoardHealth {
    pub fn is_faulty(&self) -> bool {
        self.is_faulty
    }

    pub fn note_change(&mut self, now: Moment) {
        self.hands_busy_until = self.hands_busy_until.max(now) + QUICKEST_CHANGE;
    }

    /// Judges a board that answers. `game` is the one on the board, and `start` is the position that
    /// games on it start from, if that is not the usual one.
    pub fn review(
        &mut self,
        game: Option<&Game>,
        start: Option<&Chess>,
        sensor: &Sensor,
        alarm: &mut Alarm,
    ) -> Option<HealthChange> {
        let is_impossible =
            pieces_too_many(sensor.board(), [start, game.map(Game::position)]) >= IMPOSSIBLE_PIECES;
        let is_too_quick = self.changes_too_quickly(game, sensor, alarm.now());
        if !self.is_faulty {
            self.is_faulty = is_impossible || is_too_quick;
            self.is_faulty.then_some(HealthChange::Failed)
        } else if !is_impossible && alarm.reached(sensor.still_since() + STEADY) {
            *self = Self::default();
            Some(HealthChange::Recovered)
        } else {
            None
        }
    }

    /// The rate matters only while moves are being read. A game that goes on is no noise, however quick it is.
    fn changes_too_quickly(&mut self, game: Option<&Game>, sensor: &Sensor, now: Moment) -> bool {
        let Some(game) = game.filter(|game| game.pause().is_none() && game.ending().is_none()) else {
            (self.plies, self.hands_busy_until) = (0, now);
            return false;
        };
        let plies = game.plies().len();
        if plies > self.plies
            && Difference::new(game.position().board(), sensor.board()).unexplained.is_empty()
        {
            (self.plies, self.hands_busy_until) = (plies, now);
        }
        self.hands_busy_until - now > LONGEST_BURST
    }
}

/// Counts the sensed pieces that are neither in a chess set nor in one of these positions.
fn pieces_too_many(sensed: &Board, positions: [Option<&Chess>; 2]) -> usize {
    let usual = Board::default();
    let too_many = |piece| {
        let possible = positions.into_iter().flatten().map(Position::board).chain([&usual]);
        let most = possible.map(|board| board.by_piece(piece).count()).max().unwrap_or(0);
        sensed.by_piece(piece).count().saturating_sub(most)
    };
    Color::ALL.into_iter().flat_map(|color| Role::ALL.map(|role| role.of(color))).map(too_many).sum()
}
