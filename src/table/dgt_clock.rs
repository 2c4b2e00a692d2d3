//! Remembers what the board's own clock shows, for games in which that clock is the official one.

use std::time::Duration;

use shakmaty::{ByColor, Color};

use crate::board::{ClockReading, Half};
use crate::clock::OfficialTimes;
use crate::time::Moment;

/// A running clock's readings are this imprecise, so a smaller difference is not worth recording.
const TOLERANCE: Duration = Duration::from_millis(1500);

/// Holds the last reading that was news, and when it came.
#[derive(Debug, Default)]
pub struct DgtClock(Option<(Moment, ClockReading)>);

impl DgtClock {
    /// Returns whether a reading differs from what the last one leads us to expect.
    pub fn is_news(&self, reading: Option<ClockReading>, now: Moment) -> bool {
        let (Some((_, last)), Some(expected), Some(reading)) = (self.0, self.reading_as_of(now), reading)
        else {
            return self.0.is_some() != reading.is_some();
        };
        let differs = |half: Half| {
            let [last, expected, read] = [last, expected, reading].map(|times| times.remaining[half.index()]);
            let tolerance = if reading.running == Some(half) { TOLERANCE } else { Duration::ZERO };
            read.abs_diff(expected) > tolerance || read.is_zero() != last.is_zero()
        };
        reading.running != last.running || Half::BOTH.into_iter().any(differs)
    }

    /// Returns whether the reading was news.
    pub fn take(&mut self, reading: Option<ClockReading>, now: Moment) -> bool {
        let is_news = self.is_news(reading, now);
        if is_news {
            self.0 = reading.map(|reading| (now, reading));
        }
        is_news
    }

    pub fn reading_as_of(&self, now: Moment) -> Option<ClockReading> {
        let (at, mut reading) = self.0?;
        if let Some(half) = reading.running {
            reading.remaining[half.index()] = reading.remaining[half.index()].saturating_sub(now - at);
        }
        Some(reading)
    }

    /// `left` is the colour of the player who has the left half of the clock.
    pub fn times(&self, left: Color) -> Option<OfficialTimes> {
        let (at, reading) = self.0?;
        Some(OfficialTimes {
            at,
            remaining: ByColor::new_with(|color| reading.remaining[usize::from(color != left)]),
            running: reading.running.map(|half| left ^ (half == Half::Right)),
        })
    }
}
