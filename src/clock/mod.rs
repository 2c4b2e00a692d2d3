//! Time controls, and the chess clock that runs by them.
//!
//! The clock does not tick. It stores when it was last started, and works out the remaining time for
//! whatever moment it is asked about.
//!
//! These terms are used throughout the module:
//!
//! - A *period* of a control is an amount of *main time* for a number of moves or for the rest of the game,
//!   as in "90 minutes for 40 moves".
//! - *Overtime* is what a player has besides the main time: byoyomi, grace or Canadian blocks. `Mode` in
//!   `control.rs` describes each.
//! - Byoyomi and grace have short periods of their own. A move that outlasts one is an *overrun* and uses
//!   it up. Each period but the last is a *pardon*, because the player may overrun it without losing.
//! - A *gong* control is byoyomi with no main time. Several boards can share one gong, so that their
//!   periods all end on the same *stroke*.
//! - A player's *flag falls* when they have no time of any kind left.

mod calls;
mod control;
mod official;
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
pub use official::OfficialTimes;
use player::{Ms, PlayerClock, is_possible_time, ms, span};
pub use presets::PRESETS;
use serde::{Deserialize, Serialize};
use shakmaty::{ByColor, Color};
pub use write::span_in_words;

use crate::text::{as_pair, as_text};
use crate::time::{Moment, Shift};

/// Both players' clocks in one game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clock {
    /// A player who has no time limit has `None`.
    #[serde(with = "as_pair")]
    players: ByColor<Option<PlayerClock>>,
    /// How many moves each player has completed.
    #[serde(with = "as_pair")]
    moves: ByColor<u32>,
    /// The time that each player has used, not counting `spent` or the time since `running_since`.
    #[serde(with = "as_pair")]
    used: ByColor<Ms>,
    #[serde(with = "as_text")]
    turn: Color,
    /// The time that had been spent on the present move when the clock was last started or stopped.
    spent: Ms,
    running_since: Option<Moment>,
    /// If this clock shares a gong with others, this is the time of one stroke. The later strokes follow at
    /// intervals of one period.
    stroke: Option<Moment>,
}

/// The overtime that a player has left. A count is zero if the control does not have that kind of overtime.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Overtime {
    /// The byoyomi or grace periods left. The present one is included, so this is one more than the
    /// pardons.
    pub periods: u32,
    /// The moves still to be made in the present Canadian block.
    pub block_moves: u32,
}

/// Which part of their time a player is using. In each variant, `of` is the full length of that part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// The player is using main time. `period` is the length of their byoyomi or grace period, or zero if
    /// they have none.
    Main { period: Duration },
    /// The delay at the start of the move is running, and the main time is not.
    Delay { left: Duration, of: Duration },
    /// A grace period is running. Either the move is still short enough to be free, or the main time is
    /// gone and the player is using a pardon.
    Grace { left: Duration, of: Duration },
    /// The main time is gone, and a byoyomi period is running.
    Byoyomi { of: Duration },
    /// The main time is gone, and a Canadian block is running.
    Block { of: Duration },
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

    /// Returns this clock as it runs on another computer's time. Returns `None` if it has times that no game can
    /// have, because the arithmetic could fail on those.
    pub fn shifted(self, shift: Shift) -> Option<Self> {
        let is_possible = self.players.iter().flatten().all(PlayerClock::is_possible)
            && self.used.into_iter().chain([self.spent]).all(is_possible_time);
        let [running_since, stroke] = [self.running_since, self.stroke].map(|at| Some(at? + shift));
        is_possible.then_some(Self { running_since, stroke, ..self })
    }

    /// Returns the time that a player's clock shows, or `None` if they have no time limit.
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

    /// Returns the player whose clock is running, or would run if the clock were started.
    pub fn turn(&self) -> Color {
        self.turn
    }

    pub fn running(&self) -> Option<Color> {
        self.running_since.map(|_| self.turn)
    }

    pub fn moves(&self, color: Color) -> u32 {
        self.moves[color]
    }

    /// Returns the time that a player has used on completed moves.
    pub fn used(&self, color: Color) -> Duration {
        span(self.used[color])
    }

    pub fn on_this_move(&self, now: Moment) -> Duration {
        span(self.spent_by(self.turn, now))
    }

    /// Returns when the running clock began to time the present move. Returns `None` if the clock is
    /// stopped, or was stopped earlier in this move.
    pub fn switched_at(&self) -> Option<Moment> {
        self.running_since.filter(|_| self.spent == 0)
    }

    pub fn increment(&self, color: Color) -> Duration {
        match self.players[color].map(|player| player.mode) {
            Some(Mode::Fischer(increment)) => increment,
            _ => Duration::ZERO,
        }
    }

    /// Returns whose flag will fall, and when, if the clock is left running.
    pub fn flag(&self) -> Option<(Color, Moment)> {
        let player = self.players[self.turn]?;
        Some((self.turn, self.running_since? + span(player.allowance() + player.owed - self.spent)))
    }

    /// Whether a player has no time of any kind left.
    pub fn has_run_out(&self, color: Color, now: Moment) -> bool {
        self.players[color].is_some_and(|player| {
            // In an hourglass, the time of the player who waits is only about to be added.
            let is_gaining = player.mode == Mode::Hourglass && self.spent_by(!color, now) > 0;
            !is_gaining && self.spent_by(color, now) >= player.allowance() + player.owed
        })
    }

    /// Returns the index of the period that a player is in.
    pub fn period(&self, color: Color) -> usize {
        self.players[color].map_or(0, |player| player.period)
    }

    pub fn is_in_last_period(&self, control: &TimeControl, color: Color) -> bool {
        control.sides[color].moves_through(self.period(color)).is_none()
    }

    pub fn start(&mut self, side: Color, now: Moment) {
        self.stop(now);
        self.hand_to(side);
        self.running_since = Some(now);
        self.align_with_gong(now);
    }

    /// Joins a gong that strikes now. From then on, every period of a gong control ends on one of its
    /// strokes.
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

    /// Makes it `side`'s turn on a stopped clock. The other player is charged for the time that they have
    /// spent, but gets no increment and is not credited with a move.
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

    /// Charges `mover` for the move and gives them any time that it earns. If the clock was running, the
    /// opponent's time starts.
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

    /// Corrects a player's move count, and adds or takes back the time of any periods that this affects.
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

    /// Sets a player's main time. If they are in a Canadian block, it sets the time left in the block
    /// instead.
    pub fn set_time(&mut self, color: Color, time: Duration, now: Moment) {
        let (own, other) = (self.spent_by(color, now), self.spent_by(!color, now));
        self.adjust(color, now, |player| {
            ms(time) + player.charged(own) - if player.mode == Mode::Hourglass { other } else { 0 }
        });
    }

    /// Returns this clock with the move counts of `earlier`, for taking moves back while keeping the times.
    /// A period that has already been added is not added again when the moves are replayed.
    pub fn with_moves_of(self, earlier: &Self) -> Self {
        Self { moves: earlier.moves, ..self }
    }

    /// With a shared gong, gives the player to move the time until the next stroke for free, so that their
    /// period begins on a stroke.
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
            // Free time left over from an earlier move is dropped, but whole periods that the arbiter added
            // are kept.
            player.banked -= player.banked % each;
            if color == self.turn {
                player.banked += (-ms(now - stroke)).rem_euclid(each);
                self.used[color] += std::mem::take(&mut self.spent);
            }
        }
    }

    /// Replaces a player's banked time with the result of `banked`. A running clock keeps running.
    fn adjust(&mut self, color: Color, now: Moment, banked: impl FnOnce(&PlayerClock) -> Ms) {
        let running = self.running();
        self.stop(now);
        self.running_since = running.map(|_| now);
        if let Some(player) = &mut self.players[color] {
            player.banked = banked(player);
        }
    }

    /// Sets a player's move count, and adds the time of the periods earned if the control says that it is
    /// due.
    fn count_moves(&mut self, control: &TimeControl, color: Color, moves: u32) {
        self.moves[color] = moves;
        if let Some(player) = &mut self.players[color] {
            player.earn_periods(&control.sides[color], moves);
        }
        // When periods are added together, each player waits for the other to earn theirs. With time odds
        // the other may have no further period to earn, and is then not waited for.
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

    /// Returns both players' clocks as they are at `now`. If the player to move has run out of time while a
    /// period is owed to them, both players are given the periods that they are owed.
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
