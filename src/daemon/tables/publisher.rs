//! Holds a ruling or a command back until it is on disk, so that a power cut cannot undo what was announced.

use std::collections::VecDeque;
use std::sync::Arc;

use tokio::sync::{mpsc, watch};

use super::handle::Reply;
use crate::api::{Snapshot, Update};
use crate::config;
use crate::daemon::outlets::{Order, OutletsHandle};
use crate::daemon::storage::LONGEST_SYNC;
use crate::table::Event;
use crate::time::Moment;

/// A table's new state, and the events that led to it.
pub struct News {
    pub snapshot: Arc<Snapshot>,
    pub events: Vec<Event>,
    pub config: Arc<config::Board>,
}

#[derive(Default)]
pub struct Publication {
    pub news: Option<News>,
    pub orders: Vec<Order>,
    pub reply: Option<Reply>,
}

pub struct Publisher {
    /// Each publication has the number of the sync that it waits for, and the time when it stops waiting.
    held: VecDeque<(u64, Moment, Publication)>,
    asked: u64,
    saved: u64,
    snapshot: watch::Sender<Arc<Snapshot>>,
    listeners: Listeners,
    outlets: OutletsHandle,
}

/// The front ends that are sent every update.
pub type Listeners = Vec<mpsc::UnboundedSender<Update>>;

impl Publisher {
    pub fn new(snapshot: watch::Sender<Arc<Snapshot>>, listeners: Listeners, outlets: OutletsHandle) -> Self {
        Self { held: VecDeque::new(), asked: 0, saved: 0, snapshot, listeners, outlets }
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

    /// A move must never wait, and signals must keep their order. So a move releases whatever was held before
    /// it.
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

    /// Releases whatever has waited too long for the disk, and returns whether there was any.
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

    /// The snapshot is replaced first, so that whoever gets a signal or a reply can read the state behind it.
    fn deliver(&self, Publication { news, orders, reply }: Publication) {
        if let Some(News { snapshot, events, config }) = news {
            let before = self.snapshot.send_replace(snapshot.clone());
            let update = Update { board: snapshot.board.number, before, snapshot, events };
            for listener in &self.listeners {
                listener.send(update.clone()).ok();
            }
            self.outlets.publish(update, config);
        }
        for order in orders {
            self.outlets.order(order);
        }
        if let Some(reply) = reply {
            // A new task runs after the one that emits the signals, so the reply reaches the caller after
            // them.
            tokio::spawn(async { reply.send(Ok(())) });
        }
    }
}
