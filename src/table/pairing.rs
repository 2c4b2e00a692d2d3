//! Which game comes next: a pairing is seated at once, or waits until its board is free.

use std::time::Duration;

use super::{Event, Refusal, Stage, Table};
use crate::game::{Heading, Medium, Setup, Termination};
use crate::time::{Alarm, Moment};

/// A press that comes too late to beat the flag must not wipe the result off a clock, nor must a pairing.
pub const RESULT_STAYS: Duration = Duration::from_secs(5);

impl Table {
    /// The pairing that waits behind the game.
    pub fn waiting(&self) -> Option<&Setup> {
        self.waiting.as_deref()
    }

    /// The pairing whose game has not begun, whether it is seated or waits.
    pub fn planned(&self) -> Option<&Setup> {
        Some(self.setup())
            .filter(|setup| self.game().is_none() && setup.heading.has_names())
            .or(self.waiting())
    }

    /// The configuration has changed. A game that has begun or is paired keeps what it has.
    pub fn reconfigure(&mut self, first: Setup) {
        self.defaults = first.unnamed();
        self.configured = None;
        if matches!(&self.stage, Stage::Lobby(lobby) if !lobby.setup.arranged) {
            self.enter_lobby(first);
            self.review();
        }
    }

    pub(super) fn new_game(&mut self, setup: Setup) -> Result<(), Refusal> {
        if matches!(self.stage, Stage::Play(_)) {
            let reason = "a game is in progress; give it a result first, or close it with the result *";
            return Err(Refusal::WrongPhase(reason.to_owned()));
        }
        self.pair(setup);
        Ok(())
    }

    pub(super) fn pair(&mut self, setup: Setup) {
        let mut setup = Box::new(Setup { arranged: true, ..setup });
        setup.rules.medium = self.defaults.rules.medium;
        if matches!(self.stage, Stage::Play(_)) {
            self.events.push(Event::Planned(setup.clone()));
            self.waiting = Some(setup);
        } else {
            self.events.push(Event::Arranged(setup.clone()));
            self.waiting = None;
            self.enter_lobby(*setup);
        }
    }

    /// Corrects a pairing whose game has not begun. Moves that await the start stay.
    pub fn edit_pairing(&mut self, heading: Heading, now: Moment) -> Result<(), Refusal> {
        self.advance(now);
        let setup = match (&mut self.waiting, &mut self.stage) {
            (Some(setup), _) => &mut **setup,
            (None, Stage::Lobby(lobby)) => &mut lobby.setup,
            (None, _) => return Err(Refusal::WrongPhase("the game has just begun; edit it again".into())),
        };
        if heading.board != setup.heading.board {
            let reason = "a game that has not begun cannot change its board; pair it on the other one";
            return Err(Refusal::WrongPhase(reason.to_owned()));
        }
        (setup.heading, setup.arranged) = (heading, true);
        self.events.push(Event::Planned(Box::new(setup.clone())));
        Ok(())
    }

    /// The last game stays on show until the pieces are set up. Returns whether the pairing is seated.
    pub(super) fn seat_waiting(&mut self, alarm: &mut Alarm) -> bool {
        let is_free = |setup: &mut Box<Setup>| match &self.stage {
            Stage::Play(_) => false,
            Stage::Lobby(_) => true,
            Stage::Over { game, .. } if setup.rules.medium != Medium::Board => {
                game.ending().is_none_or(|ending| {
                    ending.termination != Termination::Time || alarm.reached(ending.at + RESULT_STAYS)
                })
            }
            Stage::Over { .. } => {
                self.connected && setup.rules.starts_from().stands_either_way(self.sensor.board())
            }
        };
        self.waiting.take_if(is_free).map(|setup| self.enter_lobby(*setup)).is_some()
    }
}
