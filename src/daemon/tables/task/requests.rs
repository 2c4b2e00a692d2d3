//! Carries out what the arbiter and the players ask of a table.

use super::TableTask;
use crate::api::Actor;
use crate::config::{Purpose, Seat};
use crate::daemon::tables::handle::{Change, Origin, Reply};
use crate::game::{Game, Score};
use crate::table::{Command, Refusal};
use crate::text::Label;
use crate::time::Moment;
use crate::trace::Cue;

/// Who asked for something, and where the answer goes. Nobody waits for the answer to a button.
pub(super) struct Asker {
    pub origin: Origin,
    pub reply: Option<Reply>,
}

impl Asker {
    pub fn new(origin: Origin, reply: Reply) -> Self {
        Self { origin, reply: Some(reply) }
    }

    pub fn button() -> Self {
        Self { origin: Actor::Button.into(), reply: None }
    }

    fn refuse(self, refusal: Refusal) {
        if let Some(reply) = self.reply {
            reply.send(Err(refusal)).ok();
        } else {
            tracing::info!("a button was ignored: {refusal}");
        }
    }
}

impl TableTask {
    pub(super) fn change(&mut self, change: Change, asker: Asker) {
        match change {
            Change::CommandAt(at, command) => {
                let place = self.scheduled.partition_point(|&(earlier, ..)| earlier <= at);
                self.scheduled.insert(place, (at, command, asker));
            }
            Change::Command(Command::SetResult(score, reason)) => {
                let now = self.bring_up_to_date();
                self.attempt(asker, |task| {
                    if task.table.number_means_next(Some(score), now)? {
                        task.set_result_of_next(score, reason, now)
                    } else {
                        task.obey(Command::SetResult(score, reason), now)
                    }
                });
            }
            Change::Command(command) => self.command(command, asker),
            Change::SetResultOfNext(score, reason) => {
                let now = self.bring_up_to_date();
                self.attempt(asker, |task| task.set_result_of_next(score, reason, now));
            }
            Change::Unseat(heading) => {
                let now = self.bring_up_to_date();
                self.attempt(asker, |task| task.table.unseat(&heading, now).map(|()| None));
            }
            Change::Release(taker) => self.attempt(asker, |task| task.release(taker)),
            Change::Adopt(game) => self.adopt(*game, asker),
            Change::EditPairing(heading) => {
                let now = self.services.timeline.now();
                self.attempt(asker, |task| task.table.edit_pairing(*heading, now).map(|()| None));
            }
        }
    }

    pub(super) fn press(&mut self, seat: Seat, purpose: Purpose) {
        let color = self.table.near_seat() ^ (seat == Seat::Far);
        let command = match purpose {
            Purpose::Draw => Command::PressDraw(color),
            Purpose::Call => Command::CallArbiter(color),
            Purpose::Resign => Command::Resign(color),
            Purpose::Clock => Command::PressClock(color),
            Purpose::Ask => Command::AskTimes,
        };
        self.command(command, Asker::button());
    }

    pub(super) fn command(&mut self, command: Command, asker: Asker) {
        let now = self.bring_up_to_date();
        self.attempt(asker, |task| task.obey(command, now));
    }

    /// Obeys each command for the whole hall whose instant has come, as of that instant. The hall chooses
    /// an instant that lies a little ahead, so that no table has passed it when the command arrives.
    pub(super) fn obey_scheduled(&mut self, now: Moment) {
        while let Some((at, command, asker)) = self.scheduled.pop_front_if(|(at, ..)| *at <= now) {
            self.read_clocks();
            self.advance(at);
            self.attempt(asker, |task| task.obey(command, at));
        }
    }

    /// Makes a change and answers for it, unless the asker was looking at another game. Nothing can happen
    /// to the table between the check and the change. `change` returns the line for the trace, if any.
    pub(super) fn attempt(
        &mut self,
        asker: Asker,
        change: impl FnOnce(&mut Self) -> Result<Option<Cue>, Refusal>,
    ) {
        let shown = self.table.game().map(Game::id).unwrap_or_default();
        match asker
            .origin
            .check(shown, self.table.revision(), self.services.timeline.now())
            .and_then(|()| change(self))
        {
            Ok(cue) => self.pass_on(cue, Some(asker)),
            Err(refusal) => asker.refuse(refusal),
        }
    }

    fn obey(&mut self, command: Command, now: Moment) -> Result<Option<Cue>, Refusal> {
        self.table.command(now, command.clone())?;
        Ok(Some(Cue::Command(command)))
    }

    fn set_result_of_next(
        &mut self,
        score: Score,
        reason: Label,
        now: Moment,
    ) -> Result<Option<Cue>, Refusal> {
        self.table.set_result_of_next(score, reason.clone(), now)?;
        Ok(Some(Cue::Command(Command::SetResult(score, reason))))
    }
}
