//! Instants and lengths of time.
//!
//! The core never reads a clock. Its caller passes the time in as a [`Moment`], so live play, replays and
//! tests all run the same code.

use std::fmt;
use std::ops::{Add, Sub};
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// An instant, in milliseconds on a monotonic clock. The caller chooses when that clock was at zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Moment(u64);

impl Moment {
    pub const LAST: Self = Self(u64::MAX);

    pub const fn from_millis(ms: u64) -> Self {
        Self(ms)
    }

    pub const fn millis(self) -> u64 {
        self.0
    }
}

impl Add<Duration> for Moment {
    type Output = Self;

    fn add(self, span: Duration) -> Self {
        Self(self.0.saturating_add(millis(span)))
    }
}

impl Sub<Duration> for Moment {
    type Output = Self;

    fn sub(self, span: Duration) -> Self {
        Self(self.0.saturating_sub(millis(span)))
    }
}

/// The difference is zero if `earlier` is in fact the later of the two.
impl Sub for Moment {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0))
    }
}

/// How far one clock is ahead of another, in milliseconds. Adding it to a moment on the other gives the same
/// instant on the one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shift(i64);

impl Shift {
    /// `from` and `to` are the same instant on two clocks.
    pub fn between(from: Moment, to: Moment) -> Self {
        Self(to.0.wrapping_sub(from.0).cast_signed())
    }

    pub fn distance_to(self, other: Self) -> Duration {
        Duration::from_millis(self.0.abs_diff(other.0))
    }
}

impl Add<Shift> for Moment {
    type Output = Self;

    fn add(self, shift: Shift) -> Self {
        Self(self.0.saturating_add_signed(shift.0))
    }
}

pub fn millis(span: Duration) -> u64 {
    u64::try_from(span.as_millis()).unwrap_or(u64::MAX)
}

/// Tells rules whether their deadlines have been reached, and remembers the earliest that has not.
///
/// After running the rules, the caller sleeps until [`Alarm::next`]. Each rule therefore states its
/// deadline only once, in the place where it applies.
#[derive(Debug)]
pub struct Alarm {
    now: Moment,
    next: Option<Moment>,
}

impl Alarm {
    pub fn new(now: Moment) -> Self {
        Self { now, next: None }
    }

    pub fn now(&self) -> Moment {
        self.now
    }

    /// Returns whether `due` has been reached. If not, it is remembered as a time to wake up.
    pub fn reached(&mut self, due: Moment) -> bool {
        if due > self.now {
            self.next = Some(self.next.map_or(due, |next| next.min(due)));
        }
        due <= self.now
    }

    pub fn next(&self) -> Option<Moment> {
        self.next
    }
}

/// Formats a length of time as a chess clock shows it, such as `4:07` or `1:30:00`. With `{:#}` the hours
/// are always included.
pub struct ClockTime(pub Duration);

impl fmt::Display for ClockTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total = self.0.as_secs();
        let (hours, minutes, seconds) = (total / 3600, total / 60 % 60, total % 60);
        if hours > 0 || f.alternate() {
            f.pad(&format!("{hours}:{minutes:02}:{seconds:02}"))
        } else {
            f.pad(&format!("{minutes}:{seconds:02}"))
        }
    }
}

/// Parses a length of time such as `1.5s`, `20m` or `1h30m`.
pub fn parse_span(text: &str) -> Result<Duration, String> {
    text.trim()
        .to_lowercase()
        .parse::<jiff::SignedDuration>()
        .ok()
        .and_then(|span| Duration::try_from(span).ok())
        .ok_or_else(|| format!("{text:?} is not a length of time; write it like \"1.5s\" or \"20m\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_alarm_keeps_the_earliest_wait() {
        let mut alarm = Alarm::new(Moment(100));
        assert!(alarm.reached(Moment(100)));
        assert_eq!(alarm.next(), None);
        for due in [300, 200, 400] {
            assert!(!alarm.reached(Moment(due)));
        }
        assert_eq!(alarm.next(), Some(Moment(200)));
    }

    #[test]
    fn a_displayed_time_is_rounded_down() {
        assert_eq!(ClockTime(Duration::from_millis(59_999)).to_string(), "0:59");
        assert_eq!(ClockTime(Duration::from_mins(90)).to_string(), "1:30:00");
        assert_eq!(format!("{:#}", ClockTime(Duration::from_secs(247))), "0:04:07");
    }
}
