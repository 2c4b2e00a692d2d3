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
pub struct Publication {
    pub update: Option<(Arc<Snapshot>, Vec<Event>)>,
    pub orders: Vec<Order>,
    pub reply: Option<Reply>,
}

pub struct Publisher {
    /// Each with the number of the sync that it waits for, and how long it will.
    held: VecDeque<(u64, Moment, Publication)>,
    asked: u64,
    saved: u64,
    snapshot: watch::Sender<Arc<Snapshot>>,
    subscribers: Subscribers,
}

#[derive(Clone)]
pub struct Subscribers {
    pub listeners: Vec<mpsc::UnboundedSender<Update>>,
    /// Hears only the boards that speak.
    pub speech: mpsc::UnboundedSender<Update>,
    pub sheets: Sheets,
}

impl Publisher {
    pub fn new(snapshot: watch::Sender<Arc<Snapshot>>, subscribers: Subscribers) -> Self {
        Self { held: VecDeque::new(), asked: 0, saved: 0, snapshot, subscribers }
    }

    /// Returns the number of the sync to ask for.
    pub fn send_when_saved(&mut self, publication: Publication, now: Moment) -> u64 {
        self.asked += 1;
        self.held.push_back((self.asked, now + LONGEST_SYNC, publication));
        self.asked
    }

    pub fn send_in_turn(&mut self, publication: Publication) {
        match self.held.back() {
            Some(&(sync, until, _)) => self.held.push_back((sync, until, publication)),
            None => self.deliver(publication),
        }
    }

    /// A move never waits, and signals keep their order, so it takes along whatever was held.
    pub fn send_now(&mut self, publication: Publication) {
        self.release(|_, _| true);
        self.deliver(publication);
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
        while let Some((.., publication)) = self.held.pop_front_if(|(sync, until, _)| due(*sync, *until)) {
            self.deliver(publication);
        }
    }

    /// State first, so that whoever hears a signal or a reply reads what it speaks of.
    fn deliver(&self, Publication { update, orders, reply }: Publication) {
        if let Some((snapshot, events)) = update {
            let before = self.snapshot.send_replace(snapshot.clone());
            let update = Update { board: snapshot.config.number(), before, snapshot, events };
            let speech = update.snapshot.config.speech.as_ref().map(|_| &self.subscribers.speech);
            for listener in self.subscribers.listeners.iter().chain(speech) {
                listener.send(update.clone()).ok();
            }
        }
        for order in orders {
            self.subscribers.sheets.order(order);
        }
        if let Some(reply) = reply {
            // As a task it queues behind the signals, and so reaches the caller after them.
            tokio::spawn(async { reply.send(Ok(())) });
        }
    }
}
