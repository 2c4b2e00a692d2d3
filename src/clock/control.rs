//! A time control, and the three ways of writing one: ours, words and PGN's.

use std::fmt;
use std::time::Duration;

use super::parse::LONGEST_BARE;
use crate::text::{counted, listed};

/// No periods means no time limit. Every period but the last has a move count.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TimeControl {
    pub(super) periods: Vec<Period>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Period {
    pub moves: Option<u32>,
    pub main: Duration,
    pub increment: Duration,
}

impl Default for TimeControl {
    fn default() -> Self {
        let (main, increment) = (Duration::from_mins(90), Duration::from_secs(30));
        Self { periods: vec![Period { moves: None, main, increment }] }
    }
}

impl TimeControl {
    pub fn untimed() -> Self {
        Self { periods: Vec::new() }
    }

    /// The last period repeats.
    pub(super) fn period(&self, index: usize) -> Option<&Period> {
        self.periods.get(index).or(self.periods.last())
    }

    /// How many moves a player has made when period `index` ends, if it ever does.
    pub(super) fn moves_through(&self, index: usize) -> Option<u32> {
        (0..=index).map(|index| self.period(index)?.moves).sum()
    }

    pub fn in_words(&self) -> String {
        let Some(last) = self.periods.last() else {
            return "no clock".to_owned();
        };
        let describe = |(index, period): (usize, &Period)| {
            let scope = match period.moves {
                Some(moves) => counted(moves.into(), "move"),
                None if index == 0 => "the game".to_owned(),
                None => "the rest of the game".to_owned(),
            };
            let increment = match period.increment {
                Duration::ZERO => String::new(),
                increment => format!(", plus {} a move", span_in_words(increment)),
            };
            format!("{} for {scope}{increment}", span_in_words(period.main))
        };
        let periods: Vec<_> = self.periods.iter().enumerate().map(describe).collect();
        periods.join("; then ") + if last.moves.is_some() { ", repeating" } else { "" }
    }

    /// The value of a PGN `TimeControl` tag, which counts in seconds.
    pub fn pgn_tag(&self) -> String {
        self.written("-", ":", |main| main.as_secs().to_string())
    }

    fn written(&self, untimed: &str, separator: &str, main: impl Fn(Duration) -> String) -> String {
        let write = |period: &Period| {
            let moves = period.moves.map(|moves| format!("{moves}/"));
            let increment = (!period.increment.is_zero()).then(|| format!("+{}", period.increment.as_secs()));
            format!("{}{}{}", moves.unwrap_or_default(), main(period.main), increment.unwrap_or_default())
        };
        let periods: Vec<_> = self.periods.iter().map(write).collect();
        if periods.is_empty() { untimed.to_owned() } else { periods.join(separator) }
    }
}

/// The short form, which parses back to the same control.
impl fmt::Display for TimeControl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.written("none", ", ", |main| match main.as_secs() {
            seconds if seconds % 60 != 0 => format!("{seconds}s"),
            seconds if seconds > LONGEST_BARE => format!("{}m", seconds / 60),
            seconds => (seconds / 60).to_string(),
        }))
    }
}

fn span_in_words(span: Duration) -> String {
    let (minutes, seconds) = (span.as_secs() / 60, span.as_secs() % 60);
    let mut parts = Vec::new();
    if minutes > 0 {
        parts.push(counted(minutes, "minute"));
    }
    if seconds > 0 || minutes == 0 {
        parts.push(counted(seconds, "second"));
    }
    listed(&parts)
}
