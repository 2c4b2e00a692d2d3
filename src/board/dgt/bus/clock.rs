//! Follows the DGT clock of a board on a bus.
//!
//! A press of the lever comes among the board's changes, with the time of the half that stopped. Everything
//! else, such as an increment or the arbiter's correction, is learnt only by asking the clock.

use std::time::Duration;

use crate::board::{BoardEvent, ClockReading, Half};
use crate::time::Moment;

/// Asking takes almost as long as two polls, so it is done only this often.
const ASK_EVERY: Duration = Duration::from_secs(2);
/// The answer can be this old, and so may not yet show a recent press.
const ANSWER_LAGS: Duration = Duration::from_millis(1100);

#[derive(Debug, Default)]
pub struct PolledClock {
    last: Option<ClockReading>,
    due: Moment,
    answers_are_stale_until: Moment,
}

impl PolledClock {
    /// Returns whether the clock should be asked now. If so, it is taken as asked.
    pub fn take_due(&mut self, now: Moment) -> bool {
        let is_due = now >= self.due;
        if is_due {
            self.due = now + ASK_EVERY;
        }
        is_due
    }

    /// Returns the event for an answer, unless it may be older than the last press.
    pub fn take_answer(&mut self, event: BoardEvent, now: Moment) -> Option<BoardEvent> {
        let BoardEvent::Clock(reading) = event else {
            return None;
        };
        (now >= self.answers_are_stale_until).then(|| {
            self.last = reading;
            event
        })
    }

    /// Returns what the clock shows after a press. That is known only if it has answered before.
    pub fn take_press(&mut self, half: Half, time: Duration, now: Moment) -> Option<BoardEvent> {
        let reading = self.last.as_mut()?;
        (reading.remaining[half.index()], reading.running) = (time, Some(half.other()));
        (self.answers_are_stale_until, self.due) = (now + ANSWER_LAGS, now + ANSWER_LAGS);
        Some(BoardEvent::Clock(self.last))
    }
}
