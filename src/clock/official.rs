//! The times of a physical chess clock, for games in which that clock is the official one.

use std::time::Duration;

use shakmaty::{ByColor, Color};

use super::Clock;
use super::control::Mode;
use super::player::{PlayerClock, ms};
use crate::time::Moment;

/// What the official clock showed at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OfficialTimes {
    pub at: Moment,
    pub remaining: ByColor<Duration>,
    pub running: Option<Color>,
}

impl OfficialTimes {
    /// Returns what the clock will show at a later time if nobody presses it.
    pub fn as_of(mut self, now: Moment) -> Self {
        if let Some(color) = self.running {
            self.remaining[color] = self.remaining[color].saturating_sub(now - self.at);
        }
        Self { at: now, ..self }
    }

    /// Returns the player whose time is gone, if either's is.
    pub fn fallen_flag(self) -> Option<Color> {
        self.remaining.find(Duration::is_zero)
    }
}

impl Clock {
    /// Returns a clock for display that has these times, and this clock's counts of moves. It knows nothing
    /// of increments or periods, which the physical clock adds by itself.
    pub fn showing(self, times: OfficialTimes) -> Self {
        let player =
            |left| PlayerClock { banked: ms(left), owed: 0, mode: Mode::Plain, period: 0, block_moves: None };
        Self {
            players: times.remaining.map(|left| Some(player(left))),
            turn: times.running.or(times.fallen_flag()).unwrap_or(self.turn),
            spent: 0,
            running_since: times.running.map(|_| times.at),
            ..self
        }
    }
}
