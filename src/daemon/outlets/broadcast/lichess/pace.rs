//! Decides when the next request may go to Lichess.

use std::time::Duration;

use crate::time::Moment;

const SHORTEST_GAP: Duration = Duration::from_secs(1);
const LONGEST_GAP: Duration = Duration::from_secs(16);
/// Lichess asks for this wait after the status 429.
const SHORTEST_WAIT: Duration = Duration::from_mins(1);
const LONGEST_WAIT: Duration = Duration::from_hours(1);
/// The gap is back at its shortest once Lichess has not complained for this long.
const FORGIVEN_AFTER: Duration = Duration::from_mins(30);
const LONGEST_RETRY: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Pace {
    next: Moment,
    /// This has the gap since Lichess last asked for fewer requests, and the end of the wait that it asked for.
    slowed: Option<(Duration, Moment)>,
}

impl Pace {
    pub fn allows(&self, now: Moment) -> bool {
        now >= self.next
    }

    pub fn is_told_to_wait(&self, now: Moment) -> bool {
        self.slowed.is_some_and(|(_, until)| now < until)
    }

    pub fn note_answer(&mut self, now: Moment) {
        self.next = now + self.gap(now);
    }

    pub fn slow_down(&mut self, asked: Option<Duration>, now: Moment) {
        self.next = now + asked.unwrap_or_default().clamp(SHORTEST_WAIT, LONGEST_WAIT);
        self.slowed = Some(((2 * self.gap(now)).min(LONGEST_GAP), self.next));
    }

    fn gap(&self, now: Moment) -> Duration {
        self.slowed.filter(|&(_, until)| now < until + FORGIVEN_AFTER).map_or(SHORTEST_GAP, |(gap, _)| gap)
    }
}

/// Returns how long a round rests after it has failed so many times in a row.
pub fn retry_after(failures: u32) -> Duration {
    SHORTEST_GAP.saturating_mul(2_u32.saturating_pow(failures)).min(LONGEST_RETRY)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_complaint_costs_a_minute_or_what_was_asked_and_halves_the_pace_for_a_while() {
        let (mut pace, at) = (Pace::default(), |seconds: u64| Moment::from_millis(1000 * seconds));
        pace.slow_down(Some(Duration::from_secs(5)), at(0));
        assert_eq!(pace.next, at(60));
        pace.slow_down(Some(Duration::from_mins(2)), at(60));
        assert_eq!(pace.next, at(180));
        pace.note_answer(at(180));
        assert_eq!(pace.next, at(184));
        pace.note_answer(at(2000));
        assert_eq!(pace.next, at(2001));
        assert_eq!([1, 4, 5, 99].map(|failures| retry_after(failures).as_secs()), [2, 16, 30, 30]);
    }
}
