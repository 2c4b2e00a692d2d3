//! Commands to a game in progress. Each makes all its checks before it changes anything.
//!
//! This file has those that stop and start the clocks. `times` and `moves` have those that correct them,
//! and `penalties` has the penalty for an illegal move.

mod moves;
mod penalties;
mod times;

use std::time::Duration;

use shakmaty::Color;

use super::{Play, rulings, unwatched};
use crate::game::{BOARD_IS_FAULTY, BOARD_IS_SILENT, Entry, Fact, IncidentKind, Medium, Pause, Problem};
use crate::reading::Sensor;
use crate::table::command::Refusal;
use crate::time::Moment;

/// To stop the clocks, the players push both buttons down one after the other and hold them. Presses
/// that are this recent were part of that, and do not switch the clocks.
const PART_OF_STOPPING: Duration = Duration::from_millis(1600);
/// A piece can still be wobbling on its square this long after its player has pressed the clock button.
const PRESS_BEFORE_LANDING: Duration = Duration::from_millis(100);

type Outcome = Result<(), Refusal>;

/// A game in progress, with the pieces and the time at which a command is given to it.
pub struct Corrections<'a> {
    play: &'a mut Play,
    sensor: &'a Sensor,
    now: Moment,
}

impl<'a> Corrections<'a> {
    pub(super) fn new(play: &'a mut Play, sensor: &'a Sensor, now: Moment) -> Self {
        Self { play, sensor, now }
    }

    /// A game that an outage has paused would go on by itself, so the arbiter may pause it again.
    pub fn pause(self) -> Outcome {
        let Self { play, now, .. } = self;
        let may_resume_by_itself =
            play.contact.is_in_outage() && play.game.pause().is_some_and(|(_, why)| why != Pause::Arbiter);
        if play.is_paused() && !may_resume_by_itself {
            return Err(Refusal::WrongPhase("the game is already paused".into()));
        }
        play.pause(now, Pause::Arbiter);
        play.leave_to_the_arbiter();
        play.game.note(now, "Paused".into());
        Ok(())
    }

    pub fn resume(&mut self) -> Outcome {
        if !self.play.is_paused() {
            return Err(Refusal::WrongPhase("the game is not paused".into()));
        }
        self.require_the_games_position()?;
        self.play.game.note(self.now, "Resumed".into());
        self.play.go_on(self.now);
        Ok(())
    }

    /// Resuming closes a game's incidents and upholds a fallen flag. That must not be done unseen, so
    /// a command to the whole hall leaves such a game paused.
    pub fn resume_with_the_hall(mut self) -> Outcome {
        let open = self
            .play
            .game
            .incidents()
            .open()
            .iter()
            .rfind(|incident| incident.kind() != IncidentKind::Outage);
        if let Some(incident) = open.filter(|_| self.play.is_paused()) {
            let reason = format!("resume it by its number, as it needs you: {}", incident.text());
            return Err(Refusal::NeedsArbiter(reason));
        }
        self.resume()?;
        self.share_gong();
        Ok(())
    }

    /// Makes a gong strike in step with those of the other boards that were started at this instant.
    pub fn share_gong(self) {
        if self.play.game.rules().time_control.has_gong() {
            self.play.game.enter(Entry::Fact(self.now, Fact::Gong));
        }
    }

    /// If flags must be claimed and the opponent's has fallen, the call button claims it. If there is no
    /// arbiter to come, a second press ends the pause.
    pub fn call_arbiter(self, color: Color) {
        let is_unattended = self.play.game.rules().unattended;
        let may_go_on = is_unattended && self.play.is_paused() && self.require_the_games_position().is_ok();
        let Self { play, sensor, now } = self;
        let claims = play.game.record().standing().may_claim_flag(color, now, play.game.rules());
        if claims && !rulings::flag_is_in_doubt(&play.game, &play.following, !color, now, sensor) {
            play.game.enter(Entry::Fact(now, Fact::ClaimFlag(color)));
        } else if may_go_on {
            play.go_on(now);
        } else {
            play.call_arbiter(
                now,
                if claims { Problem::FlagClaimInDoubt(color) } else { Problem::CalledBy(color) },
            );
        }
    }

    /// The players have held both clock buttons down.
    pub fn stop_clocks(self) -> Outcome {
        if self.play.is_paused() {
            return Err(Refusal::WrongPhase("the game is already paused".into()));
        }
        let record = self.play.game.record();
        let first_press = record.first_clock_press(self.now - PART_OF_STOPPING);
        let before_presses = first_press.map_or(self.now, |first| first - Duration::from_millis(1));
        self.play.pause(before_presses.max(record.last_run().unwrap_or_default()), Pause::Players);
        Ok(())
    }

    /// A press also starts the clocks again if the players or a pause point stopped them, or if there is no
    /// arbiter to do so.
    pub fn press_clock(self, color: Color) -> Outcome {
        let is_unattended = self.play.game.rules().unattended;
        let is_the_players = |(_, why)| is_unattended || matches!(why, Pause::Players | Pause::Point(_));
        if !self.play.game.pause().is_some_and(is_the_players) {
            let lead = self.sensor.profile().report_time + PRESS_BEFORE_LANDING;
            self.play.game.enter(Entry::Fact(self.now, Fact::Clock(color, lead)));
            return Ok(());
        }
        self.require_the_games_position()?;
        if self.play.game.rules().medium == Medium::Clock {
            self.play.game.enter(Entry::Fact(self.now, Fact::HandTo(!color)));
        }
        if is_unattended {
            self.play.go_on(self.now);
        } else {
            self.play.run(self.now);
        }
        Ok(())
    }

    fn require_the_games_position(&self) -> Outcome {
        self.require_a_board()?;
        unwatched::mismatch(self.play.game.position(), self.sensor).map_or(Ok(()), |mismatch| {
            Err(Refusal::BoardDiffers(format!("the board differs from the game; {mismatch}")))
        })
    }

    fn require_a_board(&self) -> Outcome {
        if self.play.contact.is_faulty() {
            Err(Refusal::BoardDiffers(format!("{BOARD_IS_FAULTY}; mend it, or use a spare")))
        } else if self.play.contact.is_blind() {
            Err(Refusal::BoardDiffers(BOARD_IS_SILENT.into()))
        } else {
            Ok(())
        }
    }

    fn require_no_verdict(&self) -> Outcome {
        match self.play.game.verdict(self.now) {
            Some(_) => {
                Err(Refusal::WrongPhase("the game is about to be ruled over; rewind it to play on".into()))
            }
            None => Ok(()),
        }
    }
}
