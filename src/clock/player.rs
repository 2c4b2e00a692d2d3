//! One player's half of the clock.
//!
//! It holds the player's time as it was at the start of the move. Most methods take `spent`, which is how
//! long the move has lasted, and work out the state at that point.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::control::{Mode, Period, Side};

/// A time in milliseconds. It is signed because the arbiter can take away more time than a player has.
pub type Ms = i64;

const LONGEST: Ms = 1 << 44;

/// Converts to milliseconds. The result is capped at over 500 years, so that sums cannot overflow.
pub fn ms(span: Duration) -> Ms {
    Ms::try_from(span.as_millis()).unwrap_or(Ms::MAX).min(LONGEST)
}

pub fn is_possible_time(time: Ms) -> bool {
    (-LONGEST..=LONGEST).contains(&time)
}

/// Converts from milliseconds. A negative time becomes zero.
pub fn span(ms: Ms) -> Duration {
    Duration::from_millis(ms.try_into().unwrap_or(0))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlayerClock {
    /// The main time at the start of the move. In a Canadian block, it is the time left in the block
    /// instead.
    pub banked: Ms,
    /// The time of the periods that the player has earned but that have not been added yet.
    pub owed: Ms,
    /// The mode of the present period. For byoyomi and grace, its `periods` goes down as they are used up.
    pub mode: Mode,
    /// The index of the present period of the control.
    pub period: usize,
    /// The moves left in the Canadian block, or `None` if the player has not entered one.
    pub block_moves: Option<u32>,
}

impl PlayerClock {
    pub fn new(first: &Period) -> Self {
        Self {
            banked: ms(first.main) + bonus_in_advance(first.mode),
            owed: 0,
            mode: first.mode,
            period: 0,
            block_moves: None,
        }
    }

    pub fn is_possible(&self) -> bool {
        let has_possible_periods = match self.mode {
            Mode::Byoyomi { periods, each, .. } | Mode::Grace { periods, each } => {
                ms(each) > 0 && ms(each).checked_mul(periods.into()).is_some_and(is_possible_time)
            }
            _ => true,
        };
        has_possible_periods && is_possible_time(self.banked) && is_possible_time(self.owed)
    }

    /// Returns the part of a move's time that is taken off the main time.
    pub fn charged(&self, spent: Ms) -> Ms {
        match self.mode {
            Mode::Delay(delay) => (spent - ms(delay)).max(0),
            Mode::Grace { each, .. } if spent <= ms(each) => 0,
            _ => spent,
        }
    }

    /// Returns the time on display: the main time or, once that is gone, what is left of the byoyomi period
    /// or Canadian block.
    pub fn shown(&self, spent: Ms) -> Ms {
        let main = self.banked - self.charged(spent);
        match self.mode {
            _ if spent >= self.allowance() => 0,
            Mode::Byoyomi { each, .. } if main <= 0 => ms(each) - (-main) % ms(each),
            Mode::Canadian { block, .. } if main <= 0 => ms(block) + main,
            _ => main.max(0),
        }
    }

    /// Returns how long the move can last before the flag falls, not counting any time that is owed.
    pub fn allowance(&self) -> Ms {
        match self.mode {
            Mode::Delay(delay) => self.banked + ms(delay),
            Mode::Byoyomi { periods, each, .. } | Mode::Grace { periods, each } => {
                self.first_overrun() + (Ms::from(periods) - 1) * ms(each)
            }
            Mode::Canadian { block, .. } if self.block_moves.is_none() => self.banked + ms(block),
            _ => self.banked,
        }
    }

    /// Returns how long the move can last before it uses up a byoyomi or grace period.
    pub fn first_overrun(&self) -> Ms {
        match self.mode {
            Mode::Byoyomi { each, .. } => self.banked + ms(each),
            Mode::Grace { each, .. } => self.banked.max(ms(each)),
            _ => self.banked,
        }
    }

    /// Returns the byoyomi or grace periods left, including the present one.
    pub fn periods_left(&self, spent: Ms) -> u32 {
        match self.mode {
            Mode::Byoyomi { periods, .. } | Mode::Grace { periods, .. } if spent < self.first_overrun() => {
                periods
            }
            Mode::Byoyomi { periods, each, .. } | Mode::Grace { periods, each } => periods.saturating_sub(
                u32::try_from(1 + (spent - self.first_overrun()) / ms(each)).unwrap_or(u32::MAX),
            ),
            _ => 0,
        }
    }

    /// Returns the moves left in the Canadian block, including the present one.
    pub fn block_moves_left(&self, spent: Ms) -> Option<u32> {
        match self.mode {
            Mode::Canadian { moves, .. } if spent >= self.banked => self.block_moves.or(Some(moves)),
            _ => self.block_moves,
        }
    }

    /// Takes a move's time off the clock. Any time that the move earns is added by `credit_move`.
    pub fn charge(&mut self, spent: Ms) {
        let (periods_left, block_moves) = (self.periods_left(spent), self.block_moves_left(spent));
        self.banked = if block_moves.is_some() {
            self.shown(spent)
        } else {
            (self.banked - self.charged(spent)).max(0)
        };
        self.block_moves = block_moves;
        // If the arbiter lets a player go on after their flag has fallen, they keep one period.
        if let Mode::Byoyomi { periods, .. } | Mode::Grace { periods, .. } = &mut self.mode {
            *periods = periods_left.max(1);
        }
    }

    /// Adds the increment or Bronstein time for a completed move, or counts the move towards the Canadian
    /// block.
    pub fn credit_move(&mut self, spent: Ms) {
        match (self.mode, &mut self.block_moves) {
            (Mode::Fischer(increment), _) => self.banked += ms(increment),
            (Mode::Bronstein(most), _) => self.banked += spent.min(ms(most)),
            (Mode::Canadian { moves, block }, Some(left @ 1)) => (*left, self.banked) = (moves, ms(block)),
            (_, Some(left)) => *left -= 1,
            _ => {}
        }
    }

    /// Advances to the period that a player with this many moves is in. The time of each new period becomes
    /// owed.
    pub fn earn_periods(&mut self, side: &Side, moves: u32) {
        while side.moves_through(self.period).is_some_and(|count| moves >= count) {
            self.owed += self.change_period(side, self.period + 1);
        }
    }

    /// After the move count has been lowered, goes back to the period that it falls in, and takes away the
    /// time of the later periods.
    pub fn return_periods(&mut self, side: &Side, moves: u32) {
        while let Some(earlier) = self
            .period
            .checked_sub(1)
            .filter(|&earlier| side.moves_through(earlier).is_some_and(|count| moves < count))
        {
            self.owed -= side.period(self.period).map_or(0, |period| ms(period.main));
            self.change_period(side, earlier);
        }
        (self.banked, self.owed) = (self.banked + self.owed.min(0), self.owed.max(0));
    }

    pub fn add_owed(&mut self) {
        self.banked += std::mem::take(&mut self.owed);
    }

    /// Switches to the period at `index` and its mode. Returns its main time, which the caller has to add.
    fn change_period(&mut self, side: &Side, index: usize) -> Ms {
        self.period = index;
        side.period(index).map_or(0, |period| {
            self.banked += bonus_in_advance(period.mode)
                - bonus_in_advance(std::mem::replace(&mut self.mode, period.mode));
            ms(period.main)
        })
    }
}

/// Returns the time that is added before the first move of a period. A Fischer increment or Bronstein time
/// is on the clock before the move that it is for.
fn bonus_in_advance(mode: Mode) -> Ms {
    match mode {
        Mode::Fischer(span) | Mode::Bronstein(span) => ms(span),
        _ => 0,
    }
}
