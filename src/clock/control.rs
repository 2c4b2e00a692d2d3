//! The types that describe a time control. The parent module defines the terms.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use shakmaty::ByColor;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TimeControl {
    pub(super) sides: ByColor<Side>,
    /// This has a setting of its own, and is not part of a written control such as `40/90, 30`.
    pub period_added: PeriodAdded,
}

/// The time control of one player. The two players' controls differ in a game with time odds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Untimed,
    /// There is at least one period, and every period but the last has a move count. Overtime is possible
    /// only if there is exactly one period. Every board has several copies of its control, which share this.
    Timed(Arc<[Period]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Period {
    /// The number of moves to be made in this period, or `None` if it lasts for the rest of the game.
    pub moves: Option<u32>,
    pub main: Duration,
    pub mode: Mode,
}

/// How a move's time is charged, and what time the player gets besides the main time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Mode {
    /// The move's whole time is charged, and nothing is added.
    Plain,
    /// This increment is added for every move.
    Fischer(Duration),
    /// The main time starts to run only after this much of each move.
    Delay(Duration),
    /// The time that a move took is given back afterwards, up to this much.
    Bronstein(Duration),
    /// The time that one player uses is added to the other's.
    Hourglass,
    /// After the main time, every move has a fresh period of length `each`, and each overrun uses up one of
    /// the `periods`. If `gong` is set, a gong sounds at each overrun.
    Byoyomi { periods: u32, each: Duration, gong: bool },
    /// A move made within `each` is free, and a longer one is charged in full. Once the main time is gone,
    /// each overrun uses up one of the `periods`.
    Grace { periods: u32, each: Duration },
    /// After the main time, the player has a block of time for every `moves` moves.
    Canadian { moves: u32, block: Duration },
}

impl Mode {
    /// Returns the time between strokes if this is a gong control.
    pub fn gong(self) -> Option<Duration> {
        if let Self::Byoyomi { each, gong: true, .. } = self { Some(each) } else { None }
    }
}

/// When a player who has made the moves of a period gets the time of the next period.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantNames,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum PeriodAdded {
    /// Each player gets it as soon as they have made their own moves.
    #[default]
    Each,
    /// Both players get it once both have made their moves.
    Together,
    /// Both players get it when the first of them runs out of time, as on a DGT 3000.
    AtZero,
}

impl Default for TimeControl {
    fn default() -> Self {
        let (main, mode) = (Duration::from_mins(90), Mode::Fischer(Duration::from_secs(30)));
        Self::for_both(&Side::Timed([Period { moves: None, main, mode }].into()))
    }
}

impl TimeControl {
    pub fn untimed() -> Self {
        Self::for_both(&Side::Untimed)
    }

    pub fn has_gong(&self) -> bool {
        self.sides.iter().any(|side| side.period(0).is_some_and(|period| period.mode.gong().is_some()))
    }

    /// Returns the time that a player has for a game of sixty moves: all the periods, and the first one's
    /// time for each move. With time odds it is the longer of the two, and without a clock it is `None`.
    pub fn for_sixty_moves(&self) -> Option<Duration> {
        let of_side = |side: &Side| {
            let each_move = match side.period(0)?.mode {
                Mode::Plain | Mode::Hourglass => Duration::ZERO,
                Mode::Fischer(each)
                | Mode::Delay(each)
                | Mode::Bronstein(each)
                | Mode::Byoyomi { each, .. }
                | Mode::Grace { each, .. } => each,
                Mode::Canadian { moves, block } => block / moves.max(1),
            };
            Some(side.periods().iter().map(|period| period.main).sum::<Duration>() + 60 * each_move)
        };
        Some(of_side(&self.sides.white)?.max(of_side(&self.sides.black)?))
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

    /// Returns the period at `index`. Past the end of the list, the last period repeats.
    pub fn period(&self, index: usize) -> Option<&Period> {
        self.periods().get(index).or(self.periods().last())
    }

    /// Returns how many moves a player has made in all when the period at `index` ends, or `None` if it
    /// lasts for the rest of the game.
    pub fn moves_through(&self, index: usize) -> Option<u32> {
        (0..=index).map(|index| self.period(index)?.moves).sum()
    }
}
