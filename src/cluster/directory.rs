//! What one computer has read in the log so far.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{BoardRecord, Closing, ComputerRecord, Entry, GameState, HeldBoard, SharedLedger};
use crate::api::ComputerName;
use crate::game::equipment::ClusterFault;
use crate::journal::ledger_line;
use crate::time::Shift;
use crate::tournament::{Events, Ledger};

/// This is stored as it is, so fields may only be added.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Directory {
    pub position: LogPosition,
    pub computers: BTreeMap<ComputerName, ComputerRecord>,
    boards: BTreeMap<u32, BoardClaim>,
    pub games: BTreeMap<String, GameState>,
    pub ledger: Option<SharedLedger>,
    /// Whether the hall's ledger has all that this computer's had when it first joined.
    pub has_merged_ledger: bool,
    /// These are on this computer's clock, by their ids.
    pub closings: BTreeMap<String, Closing>,
    /// This has the checksum of each round's file, by the round's folder.
    pub sources: BTreeMap<String, u32>,
    /// This entry of the log told of the last boot of any computer.
    last_boot: u64,
    topics: BTreeMap<String, LastEntry>,
}

/// Names the last entry that was read. If the log no longer has this very entry, the broker has lost some.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogPosition {
    pub sequence: u64,
    /// This is in microseconds on the broker's clock.
    pub stored_at: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct BoardClaim {
    owner: ComputerName,
    term: u32,
    record: Option<Box<BoardRecord>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct LastEntry {
    sequence: u64,
    /// We knew better than this entry already, so the log needs a newer one.
    was_outdated: bool,
}

impl Directory {
    /// Returns each board that the hall has, with its owner.
    pub fn boards(&self) -> impl Iterator<Item = (u32, &ComputerName, &BoardRecord)> {
        self.boards
            .iter()
            .filter_map(|(&number, claim)| Some((number, &claim.owner, claim.record.as_deref()?)))
    }

    pub fn board(&self, number: u32) -> Option<(&ComputerName, &BoardRecord)> {
        self.boards.get(&number).and_then(|claim| Some((&claim.owner, claim.record.as_deref()?)))
    }

    pub fn boards_of(&self, computer: &ComputerName) -> Vec<u32> {
        self.boards().filter(|&(_, owner, _)| owner == computer).map(|(number, ..)| number).collect()
    }

    /// Returns the boards that other computers have taken over from this one.
    pub fn boards_taken_from(&self, computer: &ComputerName) -> BTreeSet<u32> {
        let taken = self
            .boards()
            .filter(|&(_, owner, record)| owner != computer && record.taken_from.contains(computer));
        taken.map(|(number, ..)| number).collect()
    }

    /// Returns a fault for each board whose number another computer had first.
    pub fn clashes(&self) -> Vec<(u32, ClusterFault)> {
        let standing = self.computers.iter().filter(|(_, record)| record.taken_over_by.is_none());
        let wanted =
            standing.flat_map(|(name, record)| record.boards.iter().map(move |&board| (board, name)));
        let clash = |(board, other): (u32, &ComputerName)| {
            let (owner, record) = self.board(board)?;
            let is_clash = owner != other && !record.taken_from.contains(other);
            is_clash.then(|| {
                (
                    board,
                    ClusterFault::BoardTaken { board, owner: owner.to_string(), other: other.to_string() },
                )
            })
        };
        wanted.filter_map(clash).collect()
    }

    /// Returns the place in the log of the last entry about a topic, or zero if there is none.
    pub fn last_sequence(&self, topic: &str) -> u64 {
        self.topics.get(topic).map_or(0, |last| last.sequence)
    }

    /// Whether the log says about a topic what this directory does.
    pub fn is_in_the_log(&self, topic: &str) -> bool {
        self.topics.get(topic).is_some_and(|last| !last.was_outdated)
    }

    /// Whether a computer has booted since a game was last sent whole. That one needs it whole to time it afresh.
    pub fn must_be_sent_whole(&self, id: &str) -> bool {
        self.games.get(id).is_some_and(|game| game.sent_whole_in < self.last_boot)
    }

    /// Call this if the broker has lost entries. What was known stays, and its owners send it again.
    pub fn forget_the_log(&mut self) {
        self.position = LogPosition::default();
        self.topics.clear();
        self.last_boot = 0;
    }

    pub fn is_outdated(&self, entry: &Entry) -> bool {
        match entry {
            Entry::Board { number, term, .. } => {
                self.boards.get(number).is_some_and(|claim| *term < claim.term)
            }
            Entry::Game { id, term, .. } => self.games.get(id).is_some_and(|game| *term < game.term),
            Entry::Ledger(new) => self.ledger.as_ref().is_some_and(|old| new.revision < old.revision),
            Entry::Computer(..) | Entry::Closing { .. } | Entry::Source { .. } => false,
        }
    }

    /// Notes an entry that cannot be read, so that the next entry about its topic can follow it.
    pub fn pass_over(&mut self, topic: &str, position: LogPosition) {
        self.position = position;
        self.topics.insert(topic.to_owned(), LastEntry { sequence: position.sequence, was_outdated: false });
    }

    /// Returns the state to which the lines of an entry are added.
    pub fn game_for(&self, id: &str, from: &ComputerName, term: u32) -> GameState {
        let known = self.games.get(id).filter(|game| game.term == term && game.owner == *from);
        known.cloned().unwrap_or_else(|| GameState::new(from.clone(), term))
    }

    /// Takes in the next entry. `shift` takes its sender's clock to ours. A game's entry needs the disk, so the
    /// caller works out the `game` that it leaves.
    pub fn apply(&mut self, from: &ComputerName, entry: Entry, shift: Shift, game: Option<GameState>) {
        let was_outdated = self.is_outdated(&entry);
        self.topics.insert(entry.topic(), LastEntry { sequence: self.position.sequence, was_outdated });
        match entry {
            _ if was_outdated => {}
            Entry::Computer(name, record) => {
                let boot = record.before_boot;
                if self.computers.insert(name, record).is_some_and(|old| old.before_boot != boot) {
                    self.last_boot = self.position.sequence;
                }
            }
            Entry::Board { number, term, record } => {
                drop(self.boards.insert(number, BoardClaim { owner: from.clone(), term, record }));
            }
            Entry::Game { id, lines: None, .. } => drop(self.games.remove(&id)),
            Entry::Game { id, lines: Some(lines), .. } => {
                let whole_in = (lines.journal.start == 0).then_some(self.position.sequence);
                if let Some(mut game) = game {
                    game.sent_whole_in = whole_in.unwrap_or(game.sent_whole_in);
                    self.games.insert(id, game);
                }
            }
            Entry::Ledger(ledger) => self.ledger = Some(*ledger),
            Entry::Closing { id, closing } => {
                self.closings.entry(id).or_insert(Closing { at: closing.at + shift, ..closing });
            }
            Entry::Source { folder, text } => {
                self.sources.insert(folder, crc32fast::hash(text.as_bytes()));
            }
        }
    }

    /// Returns the entries that would make the log agree with the boards that `me` has.
    pub fn board_entries(&self, me: &ComputerName, own: &BTreeMap<u32, HeldBoard>) -> Vec<Entry> {
        let stands_in_for =
            |other| self.computers.get(other).is_some_and(|other| other.taken_over_by.as_ref() == Some(me));
        let entry = |number: u32| {
            let (claim, held) = (self.boards.get(&number), own.get(&number));
            let (term, taken_from) = match claim {
                None => (0, Vec::new()),
                Some(BoardClaim { term, record: None, .. }) => (term.saturating_add(1), Vec::new()),
                Some(BoardClaim { owner, term, record: Some(old) }) if owner == me => {
                    (*term, old.taken_from.clone())
                }
                Some(BoardClaim { owner, term, record: Some(old) }) if stands_in_for(owner) => {
                    let earlier = old.taken_from.iter().filter(|&earlier| earlier != me);
                    (term.saturating_add(1), earlier.chain([owner]).cloned().collect())
                }
                Some(_) => return None,
            };
            let record = held.map(|held| Box::new(BoardRecord { held: held.clone(), taken_from }));
            let is_known = claim.is_some_and(|claim| claim.record == record);
            let entry = Entry::Board { number, term, record };
            let needs_no_entry = is_known && (held.is_none() || self.is_in_the_log(&entry.topic()));
            (!needs_no_entry).then_some(entry)
        };
        let numbers: BTreeSet<_> = own.keys().chain(self.boards.keys()).copied().collect();
        numbers.into_iter().filter_map(entry).collect()
    }

    /// Returns the entries that would give the log all that is in this computer's `own` ledger.
    pub fn ledger_entries(&self, me: &ComputerName, own: &Ledger) -> Vec<Entry> {
        let closed = own
            .events
            .closings
            .iter()
            .flat_map(|(event, times)| times.iter().map(|&at| Closing { event: event.clone(), at }));
        let new =
            closed.filter(|closing| self.closings.values().all(|known| known != closing)).map(|closing| {
                let sum = crc32fast::hash(closing.event.as_bytes());
                (format!("{me}-{}-{sum:08x}", closing.at.millis()), closing)
            });
        let closings =
            self.closings.clone().into_iter().chain(new).map(|(id, closing)| Entry::Closing { id, closing });
        let mut entries: Vec<_> = closings.filter(|entry| !self.is_in_the_log(&entry.topic())).collect();
        let entry = self.ledger_entry(&self.ledger_over(own));
        if !self.has_ledger(&self.ledger_over(own)) || !self.is_in_the_log(&entry.topic()) {
            entries.push(entry);
        }
        entries
    }

    /// Whether the hall's ledger is this one, apart from the closings.
    pub fn has_ledger(&self, ledger: &Ledger) -> bool {
        let ledger = without_closings(ledger);
        self.ledger.as_ref().is_some_and(|shared| {
            shared.ledger == ledger || ledger_line(&shared.ledger) == ledger_line(&ledger)
        })
    }

    pub fn ledger_entry(&self, ledger: &Ledger) -> Entry {
        let step = u64::from(!self.has_ledger(ledger));
        let revision = self.ledger.as_ref().map_or(0, |old| old.revision.saturating_add(step));
        Entry::Ledger(Box::new(SharedLedger { revision, ledger: without_closings(ledger) }))
    }

    /// Returns the hall's ledger. Until this computer has first joined, that is with all that its `own` has too.
    pub fn ledger_over(&self, own: &Ledger) -> Ledger {
        let mut ledger = self.ledger.as_ref().map_or_else(|| own.clone(), |shared| shared.ledger.clone());
        if !self.has_merged_ledger {
            let missing: Vec<_> =
                own.boardless.iter().filter(|own| !ledger.boardless.contains(own)).cloned().collect();
            ledger.boardless.extend(missing);
            ledger.section_rules =
                own.section_rules.clone().into_iter().chain(ledger.section_rules).collect();
            ledger.given_name = ledger.given_name.or_else(|| own.given_name.clone());
        }
        ledger.events = own.events.clone();
        for Closing { event, at } in self.closings.values() {
            let times = ledger.events.closings.entry(event.clone()).or_default();
            if let Err(place) = times.binary_search(at) {
                times.insert(place, *at);
            }
        }
        ledger
    }
}

fn without_closings(ledger: &Ledger) -> Ledger {
    Ledger { events: Events::default(), ..ledger.clone() }
}
