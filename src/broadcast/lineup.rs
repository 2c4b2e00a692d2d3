//! Chooses the games that are broadcast, from all that a hall has ever had.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::time::Moment;
use crate::tournament::{Events, Listing, Summary};

/// An event stays in the broadcast for this long after it was closed.
const AFTER_CLOSING: Duration = Duration::from_hours(24);
/// Casual games belong to no event that is ever closed. They are dropped once another begins after such a gap.
const LONGEST_GAP: Duration = Duration::from_hours(12);

/// This is what the hall has now. Only what was fixed before a game began may be shown from it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lineup {
    /// These are the ids of the games that have begun.
    pub games: BTreeSet<String>,
    /// These are the pairings, and the games that are on a board, whose journals may not be on the disk yet.
    pub held: Vec<Summary>,
    pub events: Events,
}

impl Lineup {
    /// `shown` is the time that the broadcast has reached.
    pub fn of(all: &[&Listing], mut held: Vec<Summary>, events: &Events, shown: Moment) -> Self {
        let is_recent =
            |game: &&Listing| game.closed_at(events).is_none_or(|closed| shown < closed + AFTER_CLOSING);
        let begun = all.iter().copied().filter(|game| game.id.is_some()).filter(is_recent);
        let (paired, mut casual): (Vec<_>, Vec<_>) = begun.partition(|game| game.is_paired);
        casual.sort_by_key(|game| game.began_at);
        let are_close = |earlier: &&Listing, later: &&Listing| {
            earlier.began_at.map(|at| at + LONGEST_GAP) > later.began_at
        };
        let latest = casual.chunk_by(are_close).next_back().unwrap_or_default();
        let games: BTreeSet<_> = paired.iter().chain(latest).filter_map(|game| game.id.clone()).collect();
        held.retain(|game| game.id().is_none_or(|id| games.contains(id)));
        Self { games, held, events: events.clone() }
    }
}
