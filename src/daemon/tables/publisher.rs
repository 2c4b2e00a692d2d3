//! Holds a ruling or a command back until it is on disk, so that no power cut can unsay it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, watch};

use crate::daemon::outlets::sheets::{Order, Sheets};
use crate::daemon::tables::handle::{Reply, Snapshot, Update};
use crate::table::Event;
use crate::time::Moment;

/// A slow disk may hold up an announcement this long, and no longer.
pub const LONGEST_SYNC: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Parcel {
    pub update: Option<(Arc<Snapshot>, Vec<Event>)>,
    pub orders: Vec<Order>,
    pub reply: Option<Reply>,
}

pub struct Outbox {
    /// Each with the number of the sync that it waits for, and how long it will.
    held: VecDeque<(u64, Moment, Parcel)>,
    asked: u64,
    saved: u64,
    snapshot: watch::Sender<Arc<Snapshot>>,
    audience: Audience,
}

#[derive(Clone)]
pub struct Audience {
    pub listeners: Vec<mpsc::UnboundedSender<Update>>,
    /// Hears only the boards that speak.
    pub speech: mpsc::UnboundedSender<Update>,
    pub sheets: Sheets,
}

impl Outbox {
    pub fn new(snapshot: watch::Sender<Arc<Snapshot>>, audience: Audience) -> Self {
        Self { held: VecDeque::new(), asked: 0, saved: 0, snapshot, audience }
    }

    /// Returns the number of the sync to ask for.
    pub fn send_when_saved(&mut self, parcel: Parcel, now: Moment) -> u64 {
        self.asked += 1;
        self.held.push_back((self.asked, now + LONGEST_SYNC, parcel));
        self.asked
    }

    pub fn send_in_turn(&mut self, parcel: Parcel) {
        match self.held.back() {
            Some(&(sync, until, _)) => self.held.push_back((sync, until, parcel)),
            None => self.deliver(parcel),
        }
    }

    /// A move never waits, and signals keep their order, so it takes along whatever was held.
    pub fn send_now(&mut self, parcel: Parcel) {
        self.release(|_, _| true);
        self.deliver(parcel);
    }

    /// Returns whether the disk has caught up.
    pub fn saved(&mut self, sync: u64) -> bool {
        self.saved = self.saved.max(sync);
        self.release(|awaited, _| awaited <= sync);
        self.saved >= self.asked
    }

    pub fn deadline(&self) -> Option<Moment> {
        self.held.front().map(|&(_, until, _)| until)
    }

    /// Returns whether anything went out unsaved.
    pub fn expire(&mut self, now: Moment) -> bool {
        let overdue = self.deadline().is_some_and(|until| until <= now);
        self.release(|_, until| until <= now);
        overdue
    }

    fn release(&mut self, due: impl Fn(u64, Moment) -> bool) {
        while let Some((.., parcel)) = self.held.pop_front_if(|(sync, until, _)| due(*sync, *until)) {
            self.deliver(parcel);
        }
    }

    /// State first, so that whoever hears a signal or a reply reads what it speaks of.
    fn deliver(&self, Parcel { update, orders, reply }: Parcel) {
        if let Some((snapshot, events)) = update {
            let before = self.snapshot.send_replace(snapshot.clone());
            let update = Update { board: snapshot.config.number(), before, snapshot, events };
            let speech = update.snapshot.config.speech.as_ref().map(|_| &self.audience.speech);
            for listener in self.audience.listeners.iter().chain(speech) {
                listener.send(update.clone()).ok();
            }
        }
        for order in orders {
            self.audience.sheets.order(order);
        }
        if let Some(reply) = reply {
            // As a task it queues behind the signals, and so reaches the caller after them.
            tokio::spawn(async { reply.send(Ok(())) });
        }
    }
}
