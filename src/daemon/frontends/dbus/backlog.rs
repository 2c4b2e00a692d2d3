//! The updates that wait for the bus, in a bounded amount of memory.

use std::collections::{BTreeMap, VecDeque};

use crate::api::Update;

/// A bus that is this many updates behind has stalled. Starting a thousand boards at once fits.
const MOST_UPDATES: usize = 4096;

pub enum Pending {
    /// One update, with all of its signals.
    Whole(Update),
    /// The newest update of a board whose signals were dropped. Clients get all its properties.
    CatchUp(Update),
}

#[derive(Default)]
pub struct Backlog {
    /// These are older than everything in `updates`, and there is at most one for each board.
    catch_ups: BTreeMap<u32, Update>,
    updates: VecDeque<Update>,
}

impl Backlog {
    /// If the backlog is full, the oldest update loses its signals and only its state is kept.
    pub fn push(&mut self, update: Update) {
        if self.updates.len() >= MOST_UPDATES
            && let Some(oldest) = self.updates.pop_front()
        {
            if self.catch_ups.is_empty() {
                tracing::warn!("the bus is not taking signals, so the oldest are dropped; the games go on");
            }
            self.catch_ups.insert(oldest.board, oldest);
        }
        self.updates.push_back(update);
    }

    pub fn pop(&mut self) -> Option<Pending> {
        match self.catch_ups.pop_first() {
            Some((_, update)) => Some(Pending::CatchUp(update)),
            None => self.updates.pop_front().map(Pending::Whole),
        }
    }
}
