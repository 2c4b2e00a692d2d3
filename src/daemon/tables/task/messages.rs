//! What a station does with each letter from the rest of the daemon.

use std::sync::Arc;

use super::TableTask;
use crate::config::{self, Purpose, Seat};
use crate::daemon::tables::connection::BoardSource;
use crate::daemon::tables::handle::{Change, HeldGames, Reply, TableMessage};
use crate::game::{IncidentKind, Score};
use crate::table::{Command, Input};
use crate::text::Label;
use crate::time::Moment;
use crate::tournament::Summary;
use crate::trace::Cue;

impl TableTask {
    pub(super) async fn take_message(&mut self, message: TableMessage) {
        self.catch_up_with_board().await;
        self.open(message);
    }

    fn open(&mut self, message: TableMessage) {
        match message {
            TableMessage::Change(_, change, reply) => self.open(match change {
                Change::Command(command) => TableMessage::Command(command, reply),
                Change::CommandAt(at, command) => TableMessage::Together(at, command, reply),
                Change::EditPairing(heading) => TableMessage::EditPairing(heading, reply),
                Change::SetResultOfNext(score, reason) => TableMessage::SetResultOfNext(score, reason, reply),
            }),
            TableMessage::Command(Command::SetResult(score, reason), reply) => {
                self.set_result(score, reason, reply);
            }
            TableMessage::SetResultOfNext(score, reason, reply) => {
                let now = self.catch_up();
                self.set_result_of_next(score, reason, reply, now);
            }
            TableMessage::Command(command, reply) => self.command(command, Some(reply)),
            TableMessage::Together(at, command, reply) => {
                let place = self.together.partition_point(|&(earlier, ..)| earlier <= at);
                self.together.insert(place, (at, command, reply));
            }
            TableMessage::Amend { game, command, held, reply } => self.amend(&game, command, held, reply),
            TableMessage::EditPairing(heading, reply) => {
                match self.table.edit_pairing(*heading, self.services.timeline.now()) {
                    Ok(()) => self.pass_on(None, Some(reply)),
                    Err(refusal) => drop(reply.send(Err(refusal))),
                }
            }
            TableMessage::Configure(config, reply) => self.configure(config, reply),
            TableMessage::Leave(reply) => {
                self.leaving = Some(self.services.timeline.now());
                reply.send(self.is_in_play()).ok();
            }
            TableMessage::Connect(connection) => self.connect(connection),
            TableMessage::Button(seat, purpose) => {
                let color = self.table.near_seat() ^ (seat == Seat::Far);
                let command = match purpose {
                    Purpose::Draw => Command::PressDraw(color),
                    Purpose::Call => Command::CallArbiter(color),
                    Purpose::Resign => Command::Resign(color),
                    Purpose::Clock => Command::PressClock(color),
                    Purpose::Ask => Command::AskTimes,
                };
                self.command(command, None);
            }
            TableMessage::ClockHeld(seat, down) => {
                self.both_held.note(seat, down, self.services.timeline.now())
            }
            TableMessage::Mailing(waiting) => {
                self.mailing = waiting;
                self.pass_on(None, None);
            }
            TableMessage::Buttons(device, complaint) => {
                self.dead_buttons.retain(|(dead, _)| *dead != device);
                self.dead_buttons.extend(complaint.map(|text| (device, text)));
                self.trouble(IncidentKind::Outage, self.dead_buttons.last().map(|(_, text)| text.clone()));
            }
            TableMessage::Answer(question, answer) => {
                self.table.handle(self.table.now(), Input::Answer((*question).clone(), answer));
                self.pass_on(Some(Cue::Answer(*question, answer)), None);
            }
            TableMessage::Trouble(kind, text) => self.trouble(kind, text),
            TableMessage::CannotSave(text) => self.storage_trouble(text),
            TableMessage::Saved(sync) => {
                if self.outbox.saved(sync) && std::mem::take(&mut self.storage_troubled) {
                    tracing::info!("everything is saved again");
                    self.trouble(IncidentKind::Storage, None);
                }
            }
            TableMessage::Printing { game, state } => {
                if self
                    .table
                    .game()
                    .into_iter()
                    .chain(self.table.previous_game())
                    .any(|held| held.id() == game)
                {
                    self.printing = state;
                    self.pass_on(None, None);
                }
            }
            TableMessage::Fetch(reply) => {
                drop(reply.send(self.table.game().or(self.table.previous_game()).cloned()));
            }
            TableMessage::Survey(reply) => drop(reply.send(self.holdings())),
            #[cfg(test)]
            TableMessage::Panic { again_in_reload } => {
                self.panics_in_reload = again_in_reload;
                panic!("asked to by a test")
            }
        }
    }

    fn holdings(&self) -> HeldGames {
        let table = &self.table;
        HeldGames {
            games: table.previous_game().into_iter().chain(table.game()).map(Summary::of).collect(),
            next: table.next_game().cloned(),
            next_waits: table.waiting().is_some(),
            number_means_next: table.number_means_next(None, self.services.timeline.now()),
        }
    }

    /// Sets the result of the game that the board's number names.
    fn set_result(&mut self, score: Score, reason: Label, reply: Reply) {
        let now = self.catch_up();
        match self.table.number_means_next(Some(score), now) {
            Ok(true) => self.set_result_of_next(score, reason, reply, now),
            Ok(false) => self.obey(Command::SetResult(score, reason), Some(reply), now),
            Err(refusal) => drop(reply.send(Err(refusal))),
        }
    }

    fn set_result_of_next(&mut self, score: Score, reason: Label, reply: Reply, now: Moment) {
        match self.table.set_result_of_next(score, reason.clone(), now) {
            Ok(()) => self.pass_on(Some(Cue::Command(Command::SetResult(score, reason))), Some(reply)),
            Err(refusal) => drop(reply.send(Err(refusal))),
        }
    }

    /// Only a change of the board itself is felt by its game, as an outage.
    fn configure(&mut self, config: Arc<config::Board>, reply: Reply) {
        let old = std::mem::replace(&mut self.config, config);
        self.leaving = None;
        if BoardSource::of(&old) != BoardSource::of(&self.config) {
            self.disconnect();
        }
        if old.first_game != self.config.first_game {
            let now = self.catch_up();
            self.table.reconfigure(&old.first_game, self.config.first_game.clone(), now);
        }
        self.pass_on(None, Some(reply));
    }
}
