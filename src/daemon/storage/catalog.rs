//! Every game and pairing of a hall at one moment: those on disk, and those that are held in memory.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::index::summarise;
use super::{Index, StateDir};
use crate::game::Heading;
use crate::tournament::{Events, History, Listing, Selection, Summary, find_in_round};

pub struct Catalog<'a> {
    dir: &'a StateDir,
    pub events: &'a Events,
    pub listings: Vec<&'a Listing>,
    /// A table's copy of a game is preferred to the stored one, because the disk may be failing.
    held: &'a [(Listing, Summary)],
    /// Other computers' tables hold the games with these ids.
    held_elsewhere: BTreeSet<String>,
    /// This has a sentence for each game that cannot be read, by the game's id.
    faults: BTreeMap<String, String>,
}

impl Index {
    /// Catches up with the disk, and lets `look` see every game.
    pub fn with_catalog<T>(
        &mut self,
        held: Vec<Summary>,
        events: &Events,
        look: impl FnOnce(Catalog) -> T,
    ) -> T {
        let mut faults = self.refresh();
        let held: Vec<_> = held.into_iter().map(|game| (Listing::of(&game), game)).collect();
        let held_ids: BTreeSet<_> = held.iter().filter_map(|(game, _)| game.id.as_deref()).collect();
        faults.retain(|id, _| !held_ids.contains(id.as_str()));
        let stored = self.listings().filter(|(id, _)| !held_ids.contains(id)).map(|(_, listing)| listing);
        let listings = stored.chain(held.iter().map(|(listing, _)| listing)).collect();
        look(Catalog {
            dir: self.dir(),
            events,
            listings,
            held: &held,
            held_elsewhere: BTreeSet::new(),
            faults,
        })
    }
}

impl Catalog<'_> {
    pub fn with_games_held_elsewhere(self, held_elsewhere: BTreeSet<String>) -> Self {
        Self { held_elsewhere, ..self }
    }

    /// Returns the selected games. A pairing that names no player is left out.
    pub fn select(&mut self, selection: &Selection) -> Vec<Summary> {
        let is_nameless =
            |listing: &Listing| self.held_game(listing).is_some_and(|game| !game.heading.has_names());
        let listings = self.listings.iter().copied().filter(|game| game.id.is_some() || !is_nameless(game));
        let picked = selection.pick(listings.collect(), self.events, Timestamp::now());
        self.read_all(picked)
    }

    pub fn find(&self, round: &str, table: u32) -> Result<Summary, String> {
        let players = |game: &Listing| self.read(game).map(|game| game.heading.pairing()).unwrap_or_default();
        self.read(find_in_round((round, table), &self.listings, self.events, Timestamp::now(), players)?)
    }

    /// Returns the games of the open events that are in the rounds of these headings, or are held in memory.
    pub fn around<'a>(&mut self, headings: impl IntoIterator<Item = &'a Heading>) -> Vec<Summary> {
        let is_needed = History::needs(headings, self.events);
        let is_held_elsewhere =
            |game: &Listing| game.id.as_ref().is_some_and(|id| self.held_elsewhere.contains(id));
        let stored = self.listings[..self.listings.len() - self.held.len()]
            .iter()
            .copied()
            .filter(|game| is_needed(game) || (is_held_elsewhere(game) && game.is_current(self.events)));
        let held = self
            .held
            .iter()
            .map(|(game, _)| game)
            .filter(|game| game.is_current(self.events) || game.id.is_none());
        let listings = stored.chain(held).collect();
        self.read_all(listings)
    }

    /// Returns the pairings, and the games that a table holds.
    pub fn held(&self) -> Vec<Summary> {
        self.held.iter().map(|(_, game)| game.clone()).collect()
    }

    /// Returns a sentence for each stored game that could not be read.
    pub fn into_faults(self) -> Vec<String> {
        self.faults.into_values().collect()
    }

    pub fn read(&self, listing: &Listing) -> Result<Summary, String> {
        if let Some(game) = self.held_game(listing) {
            return Ok(game.clone());
        }
        let id = listing.id.as_deref().unwrap_or_default();
        summarise(self.dir, id)?.ok_or_else(|| super::unreadable(id, &"it has been emptied"))
    }

    fn read_all(&mut self, listings: Vec<&Listing>) -> Vec<Summary> {
        let mut games = Vec::new();
        for listing in listings {
            match self.read(listing) {
                Ok(game) => games.push(game),
                Err(fault) => drop(self.faults.insert(listing.id.clone().unwrap_or_default(), fault)),
            }
        }
        games
    }

    /// Two pairings can have equal listings, so a listing is known by its address.
    fn held_game(&self, listing: &Listing) -> Option<&Summary> {
        self.held.iter().find(|(held, _)| std::ptr::eq(held, listing)).map(|(_, game)| game)
    }
}
