//! What a table's task does with each message from the rest of the daemon.

use std::sync::Arc;

use super::output::board_info;
use super::{Asker, TableTask};
use crate::api::{Actor, Notice};
use crate::config;
use crate::daemon::tables::connection::BoardSource;
use crate::daemon::tables::handle::{HeldGames, Reply, TableMessage};
use crate::game::equipment::{EquipmentFault, Subject};
use crate::table::{Input, Interruption};
use crate::tournament::Summary;
use crate::trace::Cue;

impl TableTask {
    pub(super) async fn take_message(&mut self, message: Box<TableMessage>) {
        if !matches!(
            *message,
            TableMessage::Notice(_)
                | TableMessage::Answer(..)
                | TableMessage::GetGame(_)
                | TableMessage::GetHeldGames(_)
        ) {
            self.catch_up_with_board().await;
        }
        match *message {
            TableMessage::Change(origin, change, reply) => self.change(change, Asker::new(origin, reply)),
            TableMessage::Amend(amendment) => self.amend(amendment),
            TableMessage::Configure(config, reply) => self.configure(config, reply),
            TableMessage::Leave(reply) => {
                self.leaving = Some(self.services.timeline.now());
                reply.send(self.is_in_play()).ok();
            }
            TableMessage::Forget(game, reply) => {
                self.table.forget_previous(&game);
                if self.table.game().is_some_and(|shown| shown.id() == game) {
                    Box::pin(self.reload(Interruption::Restart)).await;
                }
                self.pass_on(None, None);
                reply.send(()).ok();
            }
            TableMessage::TakeUp(reply) => {
                Box::pin(self.reload(Interruption::Carried)).await;
                reply.send(()).ok();
            }
            TableMessage::Connect(connection) => self.connect(connection),
            TableMessage::Button(seat, purpose) => self.press(seat, purpose),
            TableMessage::ClockHeld(seat, down) => {
                self.both_held.note(seat, down, self.services.timeline.now());
            }
            TableMessage::Answer(question, answer) => {
                self.table.handle(self.table.now(), Input::Answer(question.clone(), answer));
                self.pass_on(Some(Cue::Answer(question, answer)), None);
            }
            TableMessage::Notice(notice) => self.take_notice(notice),
            TableMessage::GetGame(reply) => {
                reply.send(self.table.game().or(self.table.previous_game()).cloned()).ok();
            }
            TableMessage::GetHeldGames(reply) => drop(reply.send(self.held_games())),
            #[cfg(test)]
            TableMessage::Panic { again_in_reload } => {
                self.panics_in_reload = again_in_reload;
                panic!("asked to by a test")
            }
        }
    }

    fn take_notice(&mut self, notice: Notice) {
        match notice {
            Notice::Fault(fault) => self.add_fault(fault),
            Notice::Faults(subject, faults) => self.replace_faults(&subject, faults),
            Notice::Saved(sync) => {
                if self.publisher.saved(sync) && std::mem::take(&mut self.disk_is_failing) {
                    tracing::info!("everything is saved again");
                    self.replace_faults(&Subject::Disk, Vec::new());
                }
            }
            Notice::Sheets { game, state } => {
                if self
                    .table
                    .game()
                    .into_iter()
                    .chain(self.table.previous_game())
                    .any(|held| held.id() == game)
                {
                    self.sheets = state;
                    self.pass_on(None, None);
                }
            }
            Notice::Hardware(hardware) => {
                self.hardware = Arc::new(hardware);
                self.pass_on(None, None);
            }
            Notice::Mailing(is_waiting) => {
                self.mailing = is_waiting;
                self.pass_on(None, None);
            }
        }
    }

    pub(super) fn add_fault(&mut self, fault: EquipmentFault) {
        let subject = fault.subject();
        // A failing disk is reported once, and not again at every move until it works.
        if subject == Subject::Disk && std::mem::replace(&mut self.disk_is_failing, true) {
            return;
        }
        let others =
            self.table.equipment_faults().filter(|open| open.subject() == subject && **open != fault);
        let mut faults: Vec<_> = others.cloned().collect();
        faults.push(fault);
        self.replace_faults(&subject, faults);
    }

    /// A table takes all the faults of one kind at a time, so those of the kind's other subjects are repeated.
    pub(super) fn replace_faults(&mut self, subject: &Subject, faults: Vec<EquipmentFault>) {
        let kind = subject.kind();
        let others =
            self.table.equipment_faults().filter(|open| open.kind() == kind && open.subject() != *subject);
        let all = others.cloned().chain(faults).collect();
        self.table.handle(self.table.now(), Input::Equipment(kind, all));
        self.pass_on(None, None);
    }

    fn held_games(&self) -> HeldGames {
        let table = &self.table;
        HeldGames {
            games: table.previous_game().into_iter().chain(table.game()).map(Summary::of).collect(),
            next: table.next_game().cloned(),
            next_waits: table.waiting().is_some(),
            number_means_next: table.number_means_next(None, self.services.timeline.now()),
        }
    }

    /// A game in progress is affected only if the table is given another board, which counts as an outage.
    fn configure(&mut self, config: Arc<config::Board>, reply: Reply) {
        self.board_info = board_info(&config);
        let old = std::mem::replace(&mut self.config, config);
        self.leaving = None;
        if BoardSource::of(&old) != BoardSource::of(&self.config) {
            self.disconnect();
        }
        if old.first_game != self.config.first_game {
            let now = self.bring_up_to_date();
            self.table.reconfigure(&old.first_game, &self.config.first_game, now);
        }
        self.pass_on(None, Some(Asker::new(Actor::Daemon.into(), reply)));
    }
}
