//! Time controls and their arithmetic. Remaining time is derived, never ticked.

mod calls;
mod control;
mod parse;
mod player;
mod presets;
mod write;

#[cfg(test)]
mod tests;

use std::time::Duration;

pub use calls::{Call, Marks};
use control::Mode;
pub use control::{PeriodAdded, TimeControl};
use player::{Ms, PlayerClock, ms, span};
pub use presets::PRESETS;
use shakmaty::{ByColor, Color};
pub use write::span_in_words;

use crate::time::Moment;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clock {
    /// `None` for a player without a time limit.
    players: ByColor<Option<PlayerClock>>,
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
        let players = control.sides.as_ref().map(|side| side.period(0).map(PlayerClock::new));
        Self {
            players,
            moves: ByColor::default(),
            used: ByColor::default(),
            turn: Color::White,
            spent: 0,
            running_since: None,
            stroke: None,
        }
    }

    pub fn remaining(&self, color: Color, now: Moment) -> Option<Duration> {
        let player = self.players_at(now)[color]?;
        let gained = if player.mode == Mode::Hourglass { self.spent_by(!color, now) } else { 0 };
        Some(span(player.shown(self.spent_by(color, now)) + gained))
    }

    pub fn overtime(&self, color: Color, now: Moment) -> Overtime {
        let spent = self.spent_by(color, now);
        let state = |player: PlayerClock| Overtime {
            periods: player.periods_left(spent),
            block_moves: player.block_moves_left(spent).unwrap_or(0),
        };
        self.players[color].map(state).unwrap_or_default()
    }

    pub fn stage(&self, color: Color, now: Moment) -> Stage {
        let (spent, plain) = (self.spent_by(color, now), Stage::Main { period: Duration::ZERO });
        self.players[color].map_or(plain, |player| match player.mode {
            Mode::Delay(of) if color == self.turn && spent < ms(of) => {
                Stage::Delay { left: span(ms(of) - spent), of }
            }
            Mode::Grace { each, .. } if color == self.turn && spent < ms(each) => {
                Stage::Grace { left: span(ms(each) - spent), of: each }
            }
            Mode::Grace { each, .. } if (player.first_overrun()..player.allowance()).contains(&spent) => {
                Stage::Grace { left: span(ms(each) - (spent - player.first_overrun()) % ms(each)), of: each }
            }
            Mode::Byoyomi { each, .. } if spent >= player.banked => Stage::Byoyomi { of: each },
            Mode::Byoyomi { each, .. } | Mode::Grace { each, .. } => Stage::Main { period: each },
            Mode::Canadian { block, .. } if player.block_moves_left(spent).is_some() => {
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
        match self.players[color].map(|player| player.mode) {
            Some(Mode::Fischer(increment)) => increment,
            _ => Duration::ZERO,
        }
    }

    /// Whose flag falls, and when, if nothing else happens.
    pub fn flag(&self) -> Option<(Color, Moment)> {
        let player = self.players[self.turn]?;
        Some((self.turn, self.running_since? + span(player.allowance() + player.owed - self.spent)))
    }

    pub fn start(&mut self, side: Color, now: Moment) {
        self.stop(now);
        self.hand_to(side);
        self.running_since = Some(now);
        self.align_with_gong(now);
    }

    /// From now on every period of a gong control ends on a stroke of one gong, which strikes now.
    pub fn share_gong(&mut self, now: Moment) {
        self.stroke = Some(now);
        if let Some(side) = self.running() {
            self.start(side, now);
        }
    }

    pub fn stop(&mut self, now: Moment) {
        (self.players, self.spent, self.running_since) =
            (self.players_at(now), self.spent_by(self.turn, now), None);
    }

    /// Makes it `side`'s move on a stopped clock. The other's move is charged and earns nothing.
    pub fn hand_to(&mut self, side: Color) {
        if side != self.turn {
            let spent = std::mem::take(&mut self.spent);
            self.used[self.turn] += spent;
            if let Some(player) = &mut self.players[self.turn] {
                player.charge(spent);
            }
            if let Some(player) = self.players[side].as_mut().filter(|player| player.mode == Mode::Hourglass)
            {
                player.banked += spent;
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
        if let Some(player) = &mut self.players[mover] {
            player.credit_move(spent);
        }
        self.count_moves(control, mover, self.moves[mover].saturating_add(1));
        self.align_with_gong(now);
    }

    /// Corrects a move count; the periods follow it.
    pub fn set_moves(&mut self, control: &TimeControl, color: Color, moves: u32) {
        if let Some(player) = &mut self.players[color] {
            player.return_periods(&control.sides[color], moves);
        }
        self.count_moves(control, color, moves);
    }

    pub fn add_time(&mut self, color: Color, time: Duration, now: Moment) {
        self.adjust(color, now, |player| player.banked + ms(time));
    }

    pub fn take_time(&mut self, color: Color, time: Duration, now: Moment) {
        self.adjust(color, now, |player| player.banked - ms(time));
    }

    /// Sets the main time or, within a Canadian block, what is left of that.
    pub fn set_time(&mut self, color: Color, time: Duration, now: Moment) {
        let (own, other) = (self.spent_by(color, now), self.spent_by(!color, now));
        self.adjust(color, now, |player| {
            ms(time) + player.charged(own) - if player.mode == Mode::Hourglass { other } else { 0 }
        });
    }

    /// These times with the move counts of `earlier`. A period already given is not given again.
    pub fn with_moves_of(self, earlier: &Self) -> Self {
        Self { moves: earlier.moves, ..self }
    }

    /// Under a shared gong the time until its next stroke is free, and a whole period follows.
    fn align_with_gong(&mut self, now: Moment) {
        let (Some(stroke), Some(_)) = (self.stroke, self.running_since) else {
            return;
        };
        for color in Color::ALL {
            let spent = self.spent_by(color, now);
            let Some(player) = self.players[color].as_mut().filter(|player| spent < player.allowance())
            else {
                continue;
            };
            let Some(each) = player.mode.gong().map(ms) else {
                continue;
            };
            player.charge(spent);
            // What is left of an earlier wait lapses; whole periods that the arbiter gave do not.
            player.banked -= player.banked % each;
            if color == self.turn {
                player.banked += (-ms(now - stroke)).rem_euclid(each);
                self.used[color] += std::mem::take(&mut self.spent);
            }
        }
    }

    fn adjust(&mut self, color: Color, now: Moment, banked: impl FnOnce(&PlayerClock) -> Ms) {
        let running = self.running();
        self.stop(now);
        self.running_since = running.map(|_| now);
        if let Some(player) = &mut self.players[color] {
            player.banked = banked(player);
        }
    }

    fn count_moves(&mut self, control: &TimeControl, color: Color, moves: u32) {
        self.moves[color] = moves;
        if let Some(player) = &mut self.players[color] {
            player.earn_periods(&control.sides[color], moves);
        }
        // With odds, one of the two may have no period left to earn.
        let waits = |color: Color| {
            self.players[color].is_some_and(|player| {
                player.owed == 0 && control.sides[color].moves_through(player.period).is_some()
            })
        };
        if control.period_added == PeriodAdded::Each
            || (control.period_added == PeriodAdded::Together && !Color::ALL.into_iter().any(waits))
        {
            self.players.iter_mut().flatten().for_each(PlayerClock::add_owed);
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
    fn players_at(&self, now: Moment) -> ByColor<Option<PlayerClock>> {
        let mut players = self.players;
        if players[self.turn]
            .is_some_and(|player| player.owed > 0 && self.spent_by(self.turn, now) >= player.allowance())
        {
            players.iter_mut().flatten().for_each(PlayerClock::add_owed);
        }
        players
    }
}
