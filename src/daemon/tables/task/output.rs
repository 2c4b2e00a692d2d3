//! Passes on what a table says: to the disk, the mate search, the outlets and the front ends.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Asker, TableTask, TraceLimit};
use crate::api::{Actor, BoardInfo, PrintState, Snapshot};
use crate::daemon::outlets::Order;
use crate::daemon::storage::StateDir;
use crate::daemon::tables::handle::Amendment;
use crate::daemon::tables::log;
use crate::daemon::tables::publisher::{News, Publication};
use crate::game::Entry;
use crate::table::{Command, Event, Table, View};
use crate::trace::Cue;
use crate::{config, journal};

pub(super) fn board_info(config: &config::Board) -> Arc<BoardInfo> {
    let button_devices: BTreeSet<_> = config.buttons.iter().map(|button| button.source.path()).collect();
    Arc::new(BoardInfo {
        number: config.number(),
        computer: config.computer.clone(),
        defaults: config.first_game.unnamed(),
        button_devices: button_devices.len(),
        speaks: config.speech.is_some(),
        device: config.device().map(Into::into),
        protocol: config.port.as_ref().map(|port| port.protocol).unwrap_or_default(),
        address: config.address,
        serial: config.serial.or(config.address.map(Into::into)),
    })
}

pub(super) fn snapshot(table: &Table, view: View, board: Arc<BoardInfo>, state_dir: &StateDir) -> Snapshot {
    Snapshot::of(table, view, board, |id| state_dir.game(id))
}

impl TableTask {
    /// `cue` is what the table was just given, and `asker` is whoever asked for it.
    pub(super) fn pass_on(&mut self, cue: Option<Cue>, asker: Option<Asker>) {
        let (board, now, events) = (self.config.number(), self.table.now(), self.table.take_events());
        // A command is answered once it is on disk. A clock press is like a move, and does not wait.
        let commanded = asker.is_some()
            && !matches!(cue, Some(Cue::Command(Command::PressClock(_))))
            && events.iter().any(|event| {
                matches!(event, Event::Entered(..) | Event::Arranged(_) | Event::Planned(_) | Event::Unseated)
            });
        // The hall must hear that a game has begun before it can find that game on the disk.
        self.tell_the_hall(&events);
        self.store(cue, &events, asker.as_ref().map(|asker| &asker.origin.actor));
        let reply = asker.and_then(|asker| asker.reply);
        let orders = Order::all_for(&events, &self.services.copies.borrow());
        self.mailing |=
            orders.iter().any(|order| matches!(order, Order::Make(_, owed) if !owed.mail.is_empty()));
        let mut told = Vec::new();
        for event in events {
            match event {
                Event::Ask(question) => self.services.search.ask(board, question),
                Event::Began(_) => {
                    self.sheets = PrintState::NoSheets;
                    self.trace_limit = TraceLimit::default();
                }
                Event::SetUp => self.trace_limit = TraceLimit::default(),
                Event::Arranged(_)
                | Event::Planned(_)
                | Event::Unseated
                | Event::Discarded
                | Event::Entered(..)
                | Event::Sheets { .. }
                | Event::Shelved(_) => {}
                event => told.push(event),
            }
        }
        told.iter().for_each(log::event);
        let moved = told.iter().any(|event| matches!(event, Event::Moved { .. }));
        let ruled = told.iter().any(|event| matches!(event, Event::Finished { .. }));
        let publication = Publication { news: self.news(told), orders, reply };
        if ruled || commanded {
            let sync = self.publisher.send_when_saved(publication, self.services.timeline.now().max(now));
            self.services.storage.sync(board, sync);
        } else if moved {
            self.publisher.send_now(publication);
        } else if publication.news.is_some() || publication.reply.is_some() || !publication.orders.is_empty()
        {
            self.publisher.send_in_turn(publication);
        }
    }

    /// If the game is the one before the game on show, it is amended without any signal.
    pub(super) fn amend(&mut self, Amendment { actor, game, command, is_held, reply }: Amendment) {
        if self.table.game().is_some_and(|shown| shown.id() == game) {
            is_held.send(true).ok();
            return self.command(command, Asker::new(actor.into(), reply));
        }
        let (board, now) = (self.config.number(), self.read_clocks());
        let outcome = self.table.amend_previous(&game, command.clone(), now);
        is_held.send(outcome.is_some()).ok();
        match outcome {
            Some(Ok(events)) => {
                self.services.record_amendment(board, &actor, &game, command, &events, now);
                self.tell_the_hall(&events);
                let orders = Order::all_for(&events, &self.services.copies.borrow());
                let publication = Publication { news: self.news(Vec::new()), orders, reply: Some(reply) };
                self.services.storage.sync(board, self.publisher.send_when_saved(publication, now));
            }
            Some(Err(refusal)) => drop(reply.send(Err(refusal))),
            None => {}
        }
    }

    fn tell_the_hall(&self, events: &[Event]) {
        for event in events {
            match event {
                Event::Sheets { game, .. } => {
                    self.services.game_changed(game.heading(), Some(game.opening().at));
                }
                Event::Arranged(setup) | Event::Planned(setup) => {
                    self.services.game_changed(&setup.heading, None);
                }
                Event::Began(_) | Event::Discarded | Event::Unseated | Event::SetUp => {
                    self.services.lineup_news.send_replace(());
                }
                Event::Entered(_, Entry::Rewind { .. } | Entry::Edited(_)) => {
                    self.table.game().into_iter().for_each(|game| {
                        self.services.game_changed(game.heading(), Some(game.opening().at));
                    });
                }
                _ => {}
            }
        }
    }

    fn store(&mut self, cue: Option<Cue>, events: &[Event], actor: Option<&Actor>) {
        let (board, now, storage) = (self.config.number(), self.table.now(), &self.services.storage);
        let discarded =
            events.contains(&Event::Discarded).then(|| self.recorder.game().map(str::to_owned)).flatten();
        let trace = self.recorder.record(cue, events, &self.table);
        storage.record(
            board,
            journal::event_lines(events, now, &self.services.copies.borrow(), actor),
            trace,
        );
        if let Some(id) = discarded {
            storage.discard(id);
        }
        for event in events {
            match event {
                Event::Arranged(setup) => storage.set_next_game(board, journal::next_game_line(setup, now)),
                Event::Planned(setup) => {
                    storage
                        .set_next_game(board, journal::next_game_line(setup, self.table.time_of_planning()));
                }
                Event::Unseated => storage.set_next_game(board, Vec::new()),
                _ => {}
            }
        }
    }

    /// Returns `None` if there is nothing new to tell.
    fn news(&mut self, events: Vec<Event>) -> Option<News> {
        let (view, shown) = (self.table.view(), &self.shown);
        let is_same = view == shown.view
            && self.sheets == shown.sheets
            && self.mailing == shown.mailing
            && self.hardware == shown.hardware;
        if events.is_empty() && is_same && Arc::ptr_eq(&self.board_info, &shown.board) {
            return None;
        }
        let snapshot = Snapshot {
            sheets: self.sheets.clone(),
            mailing: self.mailing,
            hardware: self.hardware.clone(),
            ..snapshot(&self.table, view, self.board_info.clone(), &self.services.state_dir)
        };
        let before = std::mem::replace(&mut self.shown, Arc::new(snapshot));
        let phase = self.shown.view.phase;
        if phase != before.view.phase {
            tracing::info!("{}", phase.as_str());
        }
        Some(News { snapshot: self.shown.clone(), events, config: self.config.clone() })
    }
}
