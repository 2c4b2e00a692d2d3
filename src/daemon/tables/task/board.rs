//! Gives a table what its board says, and tells the board what the table needs.

use futures_channel::mpsc::TryRecvError;
use tokio::time::Instant;

use super::{TableTask, clock_face};
use crate::board::{BoardEvent, Report, Trouble};
use crate::daemon::tables::connection::{BoardSource, Connection};
use crate::game::equipment::{EquipmentFault, Subject};
use crate::table::Input;
use crate::time::Moment;
use crate::trace::Cue;

/// Waits for ever if there is no connection. Returns `None` when the link has dropped it.
pub(super) async fn next_report(connection: Option<&mut Connection>) -> Option<Report> {
    match connection {
        Some(connection) => connection.next_report().await,
        None => std::future::pending().await,
    }
}

impl TableTask {
    /// The connection is refused if a second board has the same serial number as the one that is
    /// connected, or if the link has not yet heard of a change to the configuration.
    pub(super) fn connect(&mut self, connection: Box<Connection>) {
        if self.connection.is_none() && BoardSource::of(&self.config).as_ref() == Some(&connection.source) {
            self.connection = Some(connection);
        }
    }

    pub(super) fn disconnect(&mut self) {
        self.connection = None;
        if let Some(last_heard) = self.last_heard {
            self.lose_board(last_heard);
        }
    }

    /// Takes all that the board has said so far. This comes before each command, so that a move is taken
    /// before the press that followed it, and so that a suspend is known for an outage before time runs on.
    pub(super) async fn catch_up_with_board(&mut self) {
        if let Some(connection) = &mut self.connection {
            connection.catch_up().await;
        }
        while let Some(connection) = &mut self.connection {
            match connection.try_next_report() {
                Ok(report) => self.take_report(report),
                Err(TryRecvError::Closed) => self.disconnect(),
                Err(TryRecvError::Empty) => break,
            }
        }
    }

    pub(super) fn take_report(&mut self, report: Report) {
        let began = Instant::now();
        match report {
            Report::Event(at, BoardEvent::Lost) => self.lose_board(at),
            Report::Event(at, event) => self.take_event(at, event),
            Report::Troubles(troubles) => self.take_troubles(troubles),
            // The link tells of the battery in a notice.
            Report::Battery(_) => {}
            Report::Noise(bytes) => {
                if self.trace_limit.admits_noise(&bytes) {
                    self.pass_on(Some(Cue::Bytes(bytes)), None);
                }
            }
        }
        if let Some(connection) = &self.connection {
            connection.work.add(began.elapsed());
        }
    }

    pub(super) fn instruct_board(&mut self, now: Moment) {
        if let Some(connection) = &mut self.connection {
            let is_official = self.table.reads_dgt_clock();
            let sets_clock = self.config.dgt_clock && !is_official;
            let face = sets_clock.then(|| clock_face::wanted(&self.shown.view, now)).flatten();
            connection.read_clock(is_official);
            connection.show_clock(face, now);
            // Only the squares to put right are lit, since anything else might help a player.
            connection.light(self.table.as_the_board_lies(self.shown.view.wrong));
            connection.want_report_at(self.table.deadline());
            connection.want_memory(self.table.wants_memory());
        }
    }

    fn take_event(&mut self, at: Moment, event: BoardEvent) {
        self.read_clocks();
        self.obey_scheduled(at);
        let is_news = self.table.is_news(&event, at.max(self.table.now()));
        if self.last_heard.is_some() || matches!(event, BoardEvent::Position(_)) {
            self.last_heard = Some(at);
        }
        // The recorder only samples a faulty board, so its reports must not use up the game's allowance.
        let is_traced = (is_news && self.table.is_faulty()) || self.trace_limit.admits_event(&event, is_news);
        let cue = is_traced.then(|| Cue::Board(event.clone()));
        self.advance(at);
        self.table.handle(at, Input::Board(event));
        if is_news || is_traced {
            self.pass_on(cue, None);
        }
    }

    /// Only a subject whose troubles have changed is touched, so that a dismissed incident stays dismissed.
    fn take_troubles(&mut self, troubles: Vec<Trouble>) {
        let before = std::mem::replace(&mut self.board_troubles, troubles);
        for subject in [Subject::Battery, Subject::Board] {
            let [old, new] = [&before, &self.board_troubles].map(|troubles| {
                let faults = troubles.iter().copied().map(EquipmentFault::Board);
                faults.filter(|fault| fault.subject() == subject).collect::<Vec<_>>()
            });
            if old != new {
                self.replace_faults(&subject, new);
            }
        }
    }

    fn lose_board(&mut self, last_heard: Moment) {
        if self.last_heard.take().is_some() {
            self.table.handle(last_heard, Input::Board(BoardEvent::Lost));
            self.pass_on(Some(Cue::Board(BoardEvent::Lost)), None);
        }
    }
}
