//! Time as the core sees it: an argument, never a reading.

use std::fmt;
use std::ops::{Add, Sub};
use std::time::Duration;

/// Milliseconds on a monotonic scale whose origin is the caller's business.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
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

/// Zero when `earlier` is in fact later.
impl Sub for Moment {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0))
    }
}

pub fn millis(span: Duration) -> u64 {
    u64::try_from(span.as_millis()).unwrap_or(u64::MAX)
}

/// Answers "is it time yet?", and remembers the earliest moment for which it said no.
///
/// A rule states its wait once, where it applies, and the next wake-up follows from that.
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

/// A span as a clock's face shows it: `4:07` or `1:30:00`. With `{:#}`, always with the hours.
pub struct Face(pub Duration);

impl fmt::Display for Face {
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

/// Reads `1.5s`, `20m` or `1h30m`.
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
        assert_eq!(Face(Duration::from_millis(59_999)).to_string(), "0:59");
        assert_eq!(Face(Duration::from_mins(90)).to_string(), "1:30:00");
        assert_eq!(format!("{:#}", Face(Duration::from_secs(247))), "0:04:07");
    }
}
