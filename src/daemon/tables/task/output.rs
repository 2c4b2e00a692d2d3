//! Passes on what a table says: to the disk, the mate search, the sheets and the listeners.

use std::sync::Arc;

use tokio::sync::oneshot;

use super::{Services, TableTask, TraceLimit};
use crate::api::{Actor, BoardInfo, PrintState, Written};
use crate::daemon::outlets::sheets::Order;
use crate::daemon::storage::StateDir;
use crate::daemon::tables::handle::{Reply, Snapshot};
use crate::daemon::tables::log;
use crate::daemon::tables::publisher::Publication;
use crate::game::Ply;
use crate::table::{Command, Event, Table, View};
use crate::time::Moment;
use crate::trace::{self, Cue};
use crate::{config, journal};

pub(super) fn snapshot(
    table: &Table,
    view: View,
    config: &Arc<config::Board>,
    state_dir: &StateDir,
) -> Snapshot {
    let written = |ply: &Ply| Written { number: ply.number, san: ply.san, offer: ply.offered };
    Snapshot {
        config: config.clone(),
        board: Arc::new(BoardInfo {
            number: config.number(),
            defaults: config.first_game.unnamed(),
            button_devices: std::collections::BTreeSet::from_iter(
                config.buttons.iter().map(|button| button.source.path()),
            )
            .len(),
            speaks: config.speech.is_some(),
        }),
        sheets: PrintState::NoSheets,
        view,
        moves: table.game().map(|game| game.plies().iter().map(written).collect()).unwrap_or_default(),
        printing: String::new(),
        mailing: false,
        folder: table.game().or(table.previous_game()).map(|game| state_dir.game(game.id())),
    }
}

impl Services {
    /// Stores the `events` that `command` caused in a game that no table holds, waits briefly for the
    /// disk, and has the game's sheets made again.
    pub async fn store_amendment(
        &self,
        _actor: &Actor,
        game: &crate::game::Game,
        command: Command,
        events: &[Event],
        now: Moment,
    ) {
        let orders = self.file_amendment(game.table(), game.id(), command, events, now);
        let saved = self.storage.sync_game(game.id().to_owned());
        tokio::time::timeout(crate::daemon::tables::publisher::LONGEST_SYNC, saved).await.ok();
        let retire = game.ending().map(|_| Order::Retire(game.id().to_owned()));
        orders.into_iter().chain(retire).for_each(|order| self.sheets.order(order));
    }

    /// Stores what became of a game that no table shows. Returns the sheets that it calls for.
    pub fn file_amendment(
        &self,
        board: u32,
        game: &str,
        command: Command,
        events: &[Event],
        now: Moment,
    ) -> Vec<Order> {
        let trace = (game.to_owned(), trace::line(now, &Cue::Command(command)));
        self.storage.record(board, journal::lines_for(events, now, &self.outlets), Some(trace));
        Order::all_for(events, &self.outlets)
    }
}

impl TableTask {
    /// `cue` is what the table was just given.
    pub(super) fn pass_on(&mut self, cue: Option<Cue>, reply: Option<Reply>) {
        let (board, now, events) = (self.config.number(), self.table.now(), self.table.take_events());
        // A clock press is like a move, and does not wait for the disk.
        let is_command = reply.is_some() || matches!(cue, Some(Cue::Command(_)));
        let commanded = is_command
            && !matches!(cue, Some(Cue::Command(Command::PressClock(_))))
            && events
                .iter()
                .any(|event| matches!(event, Event::Entered(..) | Event::Arranged(_) | Event::Planned(_)));
        self.store(cue, &events);
        let orders = Order::all_for(&events, &self.services.outlets);
        self.mailing |=
            orders.iter().any(|order| matches!(order, Order::Make(_, owed) if !owed.mail.is_empty()));
        let mut told = Vec::new();
        for event in events {
            match event {
                Event::Ask(question) => self.services.search.ask(board, question),
                Event::Began(_) => {
                    self.printing = PrintState::NoSheets;
                    self.trace_limit = TraceLimit::default();
                }
                Event::SetUp => self.trace_limit = TraceLimit::default(),
                Event::Arranged(_)
                | Event::Planned(_)
                | Event::Voided
                | Event::Entered(..)
                | Event::Sheets { .. }
                | Event::Shelved(_) => {}
                event => told.push(event),
            }
        }
        told.iter().for_each(log::event);
        let moved = told.iter().any(|event| matches!(event, Event::Moved { .. }));
        let ruled = told.iter().any(|event| matches!(event, Event::Finished { .. }));
        let publication = Publication { update: self.update(told), orders, reply };
        if ruled || commanded {
            let sync = self.outbox.send_when_saved(publication, self.services.timeline.now().max(now));
            self.services.storage.sync(board, sync);
        } else if moved {
            self.outbox.send_now(publication);
        } else if publication.update.is_some()
            || publication.reply.is_some()
            || !publication.orders.is_empty()
        {
            self.outbox.send_in_turn(publication);
        }
    }

    /// The game before the one on show is amended quietly: no signal speaks of it.
    pub(super) fn amend(&mut self, game: &str, command: Command, held: oneshot::Sender<bool>, reply: Reply) {
        if self.table.game().is_some_and(|shown| shown.id() == game) {
            held.send(true).ok();
            return self.command(command, Some(reply));
        }
        let (board, now) = (self.config.number(), self.read_clocks());
        let outcome = self.table.amend_previous(game, command.clone(), now);
        held.send(outcome.is_some()).ok();
        match outcome {
            Some(Ok(events)) => {
                let orders = self.services.file_amendment(board, game, command, &events, now);
                let publication = Publication { update: self.update(Vec::new()), orders, reply: Some(reply) };
                self.services.storage.sync(board, self.outbox.send_when_saved(publication, now));
            }
            Some(Err(refusal)) => drop(reply.send(Err(refusal))),
            None => {}
        }
    }

    fn store(&mut self, cue: Option<Cue>, events: &[Event]) {
        let (board, now, storage) = (self.config.number(), self.table.now(), &self.services.storage);
        let voided =
            events.contains(&Event::Voided).then(|| self.recorder.game().map(str::to_owned)).flatten();
        let trace = self.recorder.record(cue, events, &self.table);
        storage.record(board, journal::lines_for(events, now, &self.services.outlets), trace);
        if let Some(id) = voided {
            storage.discard(id);
        }
        for event in events {
            if let Event::Arranged(setup) | Event::Planned(setup) = event {
                storage.set_next_game(board, journal::next_game_line(setup, now));
            }
        }
    }

    fn update(&mut self, events: Vec<Event>) -> Option<(Arc<Snapshot>, Vec<Event>)> {
        let (view, shown) = (self.table.view(), &self.shown);
        let is_same = view == shown.view && self.printing == shown.sheets && self.mailing == shown.mailing;
        if events.is_empty() && is_same && Arc::ptr_eq(&self.config, &shown.config) {
            return None;
        }
        let snapshot = Snapshot {
            printing: self.printing.to_string(),
            sheets: self.printing.clone(),
            mailing: self.mailing,
            ..snapshot(&self.table, view, &self.config, &self.services.state_dir)
        };
        let before = std::mem::replace(&mut self.shown, Arc::new(snapshot));
        let phase = self.shown.view.phase;
        if phase != before.view.phase {
            tracing::info!("{}", phase.as_str());
        }
        Some((self.shown.clone(), events))
    }
}
