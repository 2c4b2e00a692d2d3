//! Holding both clock buttons down stops the clocks, as on a mechanical clock.

use std::time::Duration;

use crate::config::Seat;
use crate::time::Moment;

/// In blitz a hand is often still on its button as the other comes down, but not for this long.
const HOLD: Duration = Duration::from_secs(1);

#[derive(Debug, Default)]
pub struct BothHeld {
    down: [bool; 2],
    due: Option<Moment>,
}

impl BothHeld {
    pub fn note(&mut self, seat: Seat, down: bool, now: Moment) {
        self.down[usize::from(seat == Seat::Far)] = down;
        self.due = (self.down == [true; 2]).then_some(now + HOLD);
    }

    pub fn deadline(&self) -> Option<Moment> {
        self.due
    }

    pub fn take_due(&mut self, now: Moment) -> bool {
        self.due.take_if(|due| *due <= now).is_some()
    }
}
