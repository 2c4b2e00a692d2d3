//! Passes on what a table says: to the disk, the mate search, the sheets and the listeners.

use std::sync::Arc;

use super::Station;
use crate::daemon::handle::{Reply, Snapshot, Update, Written};
use crate::daemon::outbox::Parcel;
use crate::daemon::report;
use crate::daemon::sheets::Order;
use crate::daemon::storage::StateDir;
use crate::game::Entry;
use crate::journal::{self, Owed};
use crate::table::{Command, Event, Table};
use crate::trace::Cue;

pub(super) fn snapshot(table: &Table, printing: &str, mailing: bool, state_dir: &StateDir) -> Arc<Snapshot> {
    Arc::new(Snapshot {
        view: table.view(),
        moves: table
            .game()
            .map(|game| {
                game.plies()
                    .iter()
                    .map(|ply| Written { number: ply.number, san: ply.san, offer: ply.after.offered })
                    .collect()
            })
            .unwrap_or_default(),
        printing: printing.to_owned(),
        mailing,
        folder: table.game().or(table.previous_game()).map(|game| state_dir.game(game.id())),
    })
}

impl Station {
    /// `cue` is what the table was just given.
    pub(super) fn pass_on(&mut self, cue: Option<Cue>, reply: Option<Reply>) {
        let (board, now, events) = (self.config.number(), self.table.now(), self.table.take_events());
        // A clock press is like a move, and does not wait for the disk.
        let commanded = matches!(&cue, Some(Cue::Command(command)) if !matches!(command, Command::PressClock(_)))
            && events.iter().any(|event| matches!(event, Event::Entered(..) | Event::Arranged(_)));
        self.store(cue, &events);
        let mail = events
            .iter()
            .find_map(|event| {
                if let Event::Sheets { game, .. } = event {
                    Some(self.services.outlets.mail_for(game, &events))
                } else {
                    None
                }
            })
            .unwrap_or_default();
        self.mailing |= !mail.is_empty();
        let (mut told, mut orders) = (Vec::new(), Vec::new());
        for event in events {
            match event {
                Event::Ask(question) => self.services.search.ask(board, question),
                Event::Sheets { game, print } => {
                    let sheets = Owed::in_full(if print { &self.services.outlets.printed } else { &[] });
                    let mail = mail.iter().map(|&copy| (copy, game.editions())).collect();
                    orders.push(Order::Make(game, Owed { mail, ..sheets }));
                }
                Event::Entered(id, Entry::Rewind { .. } | Entry::Ended(_)) => {
                    orders.push(Order::Withdraw(id));
                }
                Event::Shelved(game) => orders.push(Order::Retire(game.id().to_owned())),
                Event::Began(_) => self.printing.clear(),
                Event::SetUp | Event::Arranged(_) | Event::Voided | Event::Entered(..) => {}
                event => told.push(event),
            }
        }
        told.iter().for_each(report::log);
        let moved = told.iter().any(|event| matches!(event, Event::Moved { .. }));
        let ruled = told.iter().any(|event| matches!(event, Event::Finished { .. }));
        let parcel = Parcel { update: self.update(told), orders, reply };
        if ruled || commanded {
            let sync = self.outbox.send_when_saved(parcel, self.services.timeline.now().max(now));
            self.services.storage.sync(board, sync);
        } else if moved {
            self.outbox.send_now(parcel);
        } else if parcel.update.is_some() || parcel.reply.is_some() || !parcel.orders.is_empty() {
            self.outbox.send_in_turn(parcel);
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
            if let Event::Arranged(setup) = event {
                storage.set_next_game(board, journal::next_game_line(setup, now));
            }
        }
    }

    fn update(&mut self, events: Vec<Event>) -> Option<Update> {
        if events.is_empty()
            && self.table.view() == self.shown.view
            && self.printing == self.shown.printing
            && self.mailing == self.shown.mailing
        {
            return None;
        }
        let before = std::mem::replace(
            &mut self.shown,
            snapshot(&self.table, &self.printing, self.mailing, &self.services.state_dir),
        );
        let phase = self.shown.view.phase;
        if phase != before.view.phase {
            tracing::info!("{}", phase.as_str());
        }
        Some(Update { board: self.config.number(), snapshot: self.shown.clone(), events })
    }
}
