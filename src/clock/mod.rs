//! Time controls and their arithmetic. Remaining time is derived, never ticked.

mod calls;
mod control;
mod dial;
mod parse;
mod presets;
mod write;

#[cfg(test)]
mod tests;

use std::time::Duration;

pub use calls::{Call, Marks};
use control::Mode;
pub use control::{PeriodAdded, TimeControl};
use dial::{Dial, Ms, ms, span};
pub use presets::PRESETS;
use shakmaty::{ByColor, Color};
pub use write::span_in_words;

use crate::time::Moment;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clock {
    /// `None` for a player without a time limit.
    dials: ByColor<Option<Dial>>,
    moves: ByColor<u32>,
    /// On completed moves.
    used: ByColor<Ms>,
    turn: Color,
    /// On this move, before the clock last started.
    spent: Ms,
    running_since: Option<Moment>,
    /// A stroke of the gong that this clock shares with others; the rest follow a period apart.
    stroke: Option<Moment>,
}

/// Zero where the control has no such thing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Overtime {
    /// Of byoyomi or grace, the present one included; so one more than the pardons.
    pub periods: u32,
    pub block_moves: u32,
}

/// Which part of his time a player is using.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// With the length of a period of byoyomi or grace, if he has any.
    Main {
        period: Duration,
    },
    Delay {
        left: Duration,
        of: Duration,
    },
    /// A move that is still free or, with no main time left, is not yet too long.
    Grace {
        left: Duration,
        of: Duration,
    },
    Byoyomi {
        of: Duration,
    },
    Block {
        of: Duration,
    },
}

impl Clock {
    pub fn new(control: &TimeControl) -> Self {
        let dials = control.sides.as_ref().map(|side| side.period(0).map(Dial::new));
        Self {
            dials,
            moves: ByColor::default(),
            used: ByColor::default(),
            turn: Color::White,
            spent: 0,
            running_since: None,
            stroke: None,
        }
    }

    pub fn remaining(&self, color: Color, now: Moment) -> Option<Duration> {
        let dial = self.dials_at(now)[color]?;
        let sand = if dial.mode == Mode::Hourglass { self.spent_by(!color, now) } else { 0 };
        Some(span(dial.shown(self.spent_by(color, now)) + sand))
    }

    pub fn overtime(&self, color: Color, now: Moment) -> Overtime {
        let spent = self.spent_by(color, now);
        let state = |dial: Dial| Overtime {
            periods: dial.periods_left(spent),
            block_moves: dial.block_moves_left(spent).unwrap_or(0),
        };
        self.dials[color].map(state).unwrap_or_default()
    }

    pub fn stage(&self, color: Color, now: Moment) -> Stage {
        let (spent, plain) = (self.spent_by(color, now), Stage::Main { period: Duration::ZERO });
        self.dials[color].map_or(plain, |dial| match dial.mode {
            Mode::Delay(of) if color == self.turn && spent < ms(of) => {
                Stage::Delay { left: span(ms(of) - spent), of }
            }
            Mode::Grace { each, .. } if color == self.turn && spent < ms(each) => {
                Stage::Grace { left: span(ms(each) - spent), of: each }
            }
            Mode::Grace { each, .. } if (dial.first_overrun()..dial.allowance()).contains(&spent) => {
                Stage::Grace { left: span(ms(each) - (spent - dial.first_overrun()) % ms(each)), of: each }
            }
            Mode::Byoyomi { each, .. } if spent >= dial.banked => Stage::Byoyomi { of: each },
            Mode::Byoyomi { each, .. } | Mode::Grace { each, .. } => Stage::Main { period: each },
            Mode::Canadian { block, .. } if dial.block_moves_left(spent).is_some() => {
                Stage::Block { of: block }
            }
            _ => plain,
        })
    }

    /// Whose clock runs, or would.
    pub fn turn(&self) -> Color {
        self.turn
    }

    pub fn running(&self) -> Option<Color> {
        self.running_since.map(|_| self.turn)
    }

    pub fn moves(&self, color: Color) -> u32 {
        self.moves[color]
    }

    /// On completed moves.
    pub fn used(&self, color: Color) -> Duration {
        span(self.used[color])
    }

    pub fn on_this_move(&self, now: Moment) -> Duration {
        span(self.spent_by(self.turn, now))
    }

    /// When the running clock was switched to, unless it has been stopped since.
    pub fn switched_at(&self) -> Option<Moment> {
        self.running_since.filter(|_| self.spent == 0)
    }

    pub fn increment(&self, color: Color) -> Duration {
        match self.dials[color].map(|dial| dial.mode) {
            Some(Mode::Fischer(increment)) => increment,
            _ => Duration::ZERO,
        }
    }

    /// Whose flag falls, and when, if nothing else happens.
    pub fn flag(&self) -> Option<(Color, Moment)> {
        let dial = self.dials[self.turn]?;
        Some((self.turn, self.running_since? + span(dial.allowance() + dial.owed - self.spent)))
    }

    pub fn start(&mut self, side: Color, now: Moment) {
        self.stop(now);
        self.hand_to(side);
        self.running_since = Some(now);
        self.wait_for_gong(now);
    }

    /// From now on every period of a gong control ends on a stroke of one gong, which strikes now.
    pub fn share_gong(&mut self, now: Moment) {
        self.stroke = Some(now);
        if let Some(side) = self.running() {
            self.start(side, now);
        }
    }

    pub fn stop(&mut self, now: Moment) {
        (self.dials, self.spent, self.running_since) =
            (self.dials_at(now), self.spent_by(self.turn, now), None);
    }

    /// Makes it `side`'s move on a stopped clock. The other's move is charged and earns nothing.
    pub fn hand_to(&mut self, side: Color) {
        if side != self.turn {
            let spent = std::mem::take(&mut self.spent);
            self.used[self.turn] += spent;
            if let Some(dial) = &mut self.dials[self.turn] {
                dial.charge(spent);
            }
            if let Some(dial) = self.dials[side].as_mut().filter(|dial| dial.mode == Mode::Hourglass) {
                dial.banked += spent;
            }
            self.turn = side;
        }
    }

    /// Gives the mover what his move earns, and starts the other clock if his was running.
    pub fn complete_move(&mut self, control: &TimeControl, mover: Color, now: Moment) {
        let was_running = self.running_since.is_some();
        self.stop(now);
        self.hand_to(mover);
        let spent = self.spent;
        self.hand_to(!mover);
        self.running_since = was_running.then_some(now);
        if let Some(dial) = &mut self.dials[mover] {
            dial.reward(spent);
        }
        self.count_moves(control, mover, self.moves[mover].saturating_add(1));
        self.wait_for_gong(now);
    }

    /// Corrects a move count; the periods follow it.
    pub fn set_moves(&mut self, control: &TimeControl, color: Color, moves: u32) {
        if let Some(dial) = &mut self.dials[color] {
            dial.return_periods(&control.sides[color], moves);
        }
        self.count_moves(control, color, moves);
    }

    pub fn add_time(&mut self, color: Color, time: Duration, now: Moment) {
        self.adjust(color, now, |dial| dial.banked + ms(time));
    }

    pub fn take_time(&mut self, color: Color, time: Duration, now: Moment) {
        self.adjust(color, now, |dial| dial.banked - ms(time));
    }

    /// Sets the main time or, within a Canadian block, what is left of that.
    pub fn set_time(&mut self, color: Color, time: Duration, now: Moment) {
        let (own, other) = (self.spent_by(color, now), self.spent_by(!color, now));
        self.adjust(color, now, |dial| {
            ms(time) + dial.charged(own) - if dial.mode == Mode::Hourglass { other } else { 0 }
        });
    }

    /// These times with the move counts of `earlier`. A period already given is not given again.
    pub fn with_moves_of(self, earlier: &Self) -> Self {
        Self { moves: earlier.moves, ..self }
    }

    /// Under a shared gong the time until its next stroke is free, and a whole period follows.
    fn wait_for_gong(&mut self, now: Moment) {
        let (Some(stroke), Some(_)) = (self.stroke, self.running_since) else {
            return;
        };
        for color in Color::ALL {
            let spent = self.spent_by(color, now);
            let Some(dial) = self.dials[color].as_mut().filter(|dial| spent < dial.allowance()) else {
                continue;
            };
            let Some(each) = dial.mode.gong().map(ms) else {
                continue;
            };
            dial.charge(spent);
            // What is left of an earlier wait lapses; whole periods that the arbiter gave do not.
            dial.banked -= dial.banked % each;
            if color == self.turn {
                dial.banked += (-ms(now - stroke)).rem_euclid(each);
                self.used[color] += std::mem::take(&mut self.spent);
            }
        }
    }

    fn adjust(&mut self, color: Color, now: Moment, banked: impl FnOnce(&Dial) -> Ms) {
        let running = self.running();
        self.stop(now);
        self.running_since = running.map(|_| now);
        if let Some(dial) = &mut self.dials[color] {
            dial.banked = banked(dial);
        }
    }

    fn count_moves(&mut self, control: &TimeControl, color: Color, moves: u32) {
        self.moves[color] = moves;
        if let Some(dial) = &mut self.dials[color] {
            dial.earn_periods(&control.sides[color], moves);
        }
        // With odds, one of the two may have no period left to earn.
        let waits = |color: Color| {
            self.dials[color].is_some_and(|dial| {
                dial.owed == 0 && control.sides[color].moves_through(dial.period).is_some()
            })
        };
        if control.period_added == PeriodAdded::Each
            || (control.period_added == PeriodAdded::Together && !Color::ALL.into_iter().any(waits))
        {
            self.dials.iter_mut().flatten().for_each(Dial::add_owed);
        }
    }

    fn spent_by(&self, color: Color, now: Moment) -> Ms {
        if color == self.turn {
            self.spent + self.running_since.map_or(0, |since| ms(now - since))
        } else {
            0
        }
    }

    /// When a player runs out with a period owed, both get theirs.
    fn dials_at(&self, now: Moment) -> ByColor<Option<Dial>> {
        let mut dials = self.dials;
        if dials[self.turn]
            .is_some_and(|dial| dial.owed > 0 && self.spent_by(self.turn, now) >= dial.allowance())
        {
            dials.iter_mut().flatten().for_each(Dial::add_owed);
        }
        dials
    }
}
