//! Tells apart events that have the same name, such as this week's club night and last week's.
//!
//! An event is *open* from its first game until the arbiter begins a new event, which *closes* it. Only an
//! event with no game in play can be closed, so every game began wholly before or after each closing.

use std::collections::BTreeMap;

use crate::time::Moment;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Events {
    /// For each name, in lower case, these are the times at which an event with that name was closed.
    pub closings: BTreeMap<String, Vec<Moment>>,
}

impl Events {
    /// Returns how many events with this name had been closed when a game began, or have been by now.
    pub fn edition(&self, name: &str, began_at: Option<Moment>) -> usize {
        self.closings_of(name).partition_point(|&closed| closed < began_at.unwrap_or(Moment::LAST))
    }

    /// Returns when the event of a game was closed, unless it is still open.
    pub fn closed_at(&self, name: &str, began_at: Option<Moment>) -> Option<Moment> {
        self.closings_of(name).get(self.edition(name, began_at)).copied()
    }

    pub fn close(&mut self, name: &str, now: Moment) {
        self.closings.entry(name.to_owned()).or_default().push(now);
    }

    pub fn last_closing(&self) -> Option<Moment> {
        self.closings.values().filter_map(|times| times.last()).max().copied()
    }

    fn closings_of(&self, name: &str) -> &[Moment] {
        self.closings.get(name).map_or(&[], Vec::as_slice)
    }
}
