//! What a time control is.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use shakmaty::ByColor;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TimeControl {
    pub(super) sides: ByColor<Side>,
    /// Not part of the written form; it has a setting of its own.
    pub period_added: PeriodAdded,
}

/// One player's time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Untimed,
    /// Never empty. Every period but the last has a move count, and only a lone one has overtime.
    Timed(Vec<Period>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Period {
    pub moves: Option<u32>,
    pub main: Duration,
    pub mode: Mode,
}

/// What a move costs and earns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    Plain,
    Fischer(Duration),
    Delay(Duration),
    Bronstein(Duration),
    Hourglass,
    Byoyomi { periods: u32, each: Duration, gong: bool },
    Grace { periods: u32, each: Duration },
    Canadian { moves: u32, block: Duration },
}

impl Mode {
    /// The time between strokes, if this is a gong.
    pub fn gong(self) -> Option<Duration> {
        if let Self::Byoyomi { each, gong: true, .. } = self { Some(each) } else { None }
    }
}

/// When a player who has made his moves gets the next period's time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PeriodAdded {
    /// With the move that completes his count.
    #[default]
    Each,
    Together,
    /// When the first of the two runs out, as on a DGT 3000.
    AtZero,
}

impl Default for TimeControl {
    fn default() -> Self {
        let (main, mode) = (Duration::from_mins(90), Mode::Fischer(Duration::from_secs(30)));
        Self::for_both(&Side::Timed(vec![Period { moves: None, main, mode }]))
    }
}

impl TimeControl {
    pub fn untimed() -> Self {
        Self::for_both(&Side::Untimed)
    }

    pub fn has_gong(&self) -> bool {
        self.sides.iter().any(|side| side.period(0).is_some_and(|period| period.mode.gong().is_some()))
    }

    fn for_both(side: &Side) -> Self {
        Self { sides: ByColor::new_with(|_| side.clone()), period_added: PeriodAdded::default() }
    }
}

impl Side {
    pub fn periods(&self) -> &[Period] {
        match self {
            Self::Untimed => &[],
            Self::Timed(periods) => periods,
        }
    }

    /// The last period repeats.
    pub fn period(&self, index: usize) -> Option<&Period> {
        self.periods().get(index).or(self.periods().last())
    }

    /// How many moves a player has made when period `index` ends, if it ever does.
    pub fn moves_through(&self, index: usize) -> Option<u32> {
        (0..=index).map(|index| self.period(index)?.moves).sum()
    }
}
