//! One player's clock: what it shows, and what is left, when his move has lasted so long.
//!
//! Times are signed milliseconds, since the arbiter can take away more than is banked.

use std::time::Duration;

use super::control::{Mode, Period, Side};

pub type Ms = i64;

/// Far beyond any game, and far below overflow.
pub fn ms(span: Duration) -> Ms {
    Ms::try_from(span.as_millis()).unwrap_or(Ms::MAX).min(1 << 44)
}

pub fn span(ms: Ms) -> Duration {
    Duration::from_millis(ms.try_into().unwrap_or(0))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlayerClock {
    /// The main time as the move began or, within a Canadian block, what was left of that.
    pub banked: Ms,
    /// Periods that are earned and not yet added.
    pub owed: Ms,
    /// Byoyomi and grace count their periods down in here.
    pub mode: Mode,
    pub period: usize,
    /// Moves left in the Canadian block, once there is one.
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

    /// The part of a move's time that comes off the main time.
    pub fn charged(&self, spent: Ms) -> Ms {
        match self.mode {
            Mode::Delay(delay) => (spent - ms(delay)).max(0),
            Mode::Grace { each, .. } if spent <= ms(each) => 0,
            _ => spent,
        }
    }

    pub fn shown(&self, spent: Ms) -> Ms {
        let main = self.banked - self.charged(spent);
        match self.mode {
            _ if spent >= self.allowance() => 0,
            Mode::Byoyomi { each, .. } if main <= 0 => ms(each) - (-main) % ms(each),
            Mode::Canadian { block, .. } if main <= 0 => ms(block) + main,
            _ => main.max(0),
        }
    }

    /// How long the move can last before the flag falls.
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

    /// In byoyomi and grace, how long a move can last without using up a period.
    pub fn first_overrun(&self) -> Ms {
        match self.mode {
            Mode::Byoyomi { each, .. } => self.banked + ms(each),
            Mode::Grace { each, .. } => self.banked.max(ms(each)),
            _ => self.banked,
        }
    }

    /// The present one included.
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

    /// The present move included.
    pub fn block_moves_left(&self, spent: Ms) -> Option<u32> {
        match self.mode {
            Mode::Canadian { moves, .. } if spent >= self.banked => self.block_moves.or(Some(moves)),
            _ => self.block_moves,
        }
    }

    /// Takes a move's time off, and gives nothing for it.
    pub fn charge(&mut self, spent: Ms) {
        let (periods_left, block_moves) = (self.periods_left(spent), self.block_moves_left(spent));
        self.banked = if block_moves.is_some() {
            self.shown(spent)
        } else {
            (self.banked - self.charged(spent)).max(0)
        };
        self.block_moves = block_moves;
        // A player whom the arbiter lets play on after his flag keeps one period.
        if let Mode::Byoyomi { periods, .. } | Mode::Grace { periods, .. } = &mut self.mode {
            *periods = periods_left.max(1);
        }
    }

    /// Gives what a completed move earns.
    pub fn credit_move(&mut self, spent: Ms) {
        match (self.mode, &mut self.block_moves) {
            (Mode::Fischer(increment), _) => self.banked += ms(increment),
            (Mode::Bronstein(most), _) => self.banked += spent.min(ms(most)),
            (Mode::Canadian { moves, block }, Some(left @ 1)) => (*left, self.banked) = (moves, ms(block)),
            (_, Some(left)) => *left -= 1,
            _ => {}
        }
    }

    /// Enters each period that this many moves have earned.
    pub fn earn_periods(&mut self, side: &Side, moves: u32) {
        while side.moves_through(self.period).is_some_and(|count| moves >= count) {
            self.owed += self.change_period(side, self.period + 1);
        }
    }

    /// Leaves each period that this many moves have not earned, and gives its time back.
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

    /// Returns the period's main time.
    fn change_period(&mut self, side: &Side, index: usize) -> Ms {
        self.period = index;
        side.period(index).map_or(0, |period| {
            self.banked += bonus_in_advance(period.mode)
                - bonus_in_advance(std::mem::replace(&mut self.mode, period.mode));
            ms(period.main)
        })
    }
}

/// An increment is given before its move, the first included; and so is Bronstein's allowance.
fn bonus_in_advance(mode: Mode) -> Ms {
    match mode {
        Mode::Fischer(span) | Mode::Bronstein(span) => ms(span),
        _ => 0,
    }
}
