//! Knows which stored game is in which round, so that naming a game or a round reads only those journals.
//!
//! The index is kept in memory only, and is made from the journals. It follows the folder of games, so old
//! games can be moved away and back at any time.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::fs;
use std::time::{Duration, SystemTime};

use super::recover::had_a_game;
use super::{JOURNAL, StateDir, game_ids, read_file};
use crate::journal;
use crate::tournament::{Listing, Summary};

pub struct Index {
    dir: StateDir,
    /// The folders of games and of copies had last been changed at these times when they were listed.
    listed: Option<[Option<SystemTime>; 2]>,
    games: BTreeMap<String, Listing>,
    /// These journals have not been read yet, or could not be. They are tried at each refresh.
    unread: BTreeSet<String>,
}

impl Index {
    pub fn new(dir: StateDir) -> Self {
        Self { dir, listed: None, games: BTreeMap::new(), unread: BTreeSet::new() }
    }

    /// Has a game read again, because its heading has changed or it has become void.
    pub fn forget(&mut self, id: &str) {
        self.games.remove(id);
        self.listed = None;
    }

    /// Catches up with the disk. Returns a sentence for each game that cannot be read, by the game's id.
    pub fn refresh(&mut self) -> BTreeMap<String, String> {
        let folders = [self.dir.games(), self.dir.copies()];
        let changed =
            folders.each_ref().map(|folder| fs::metadata(folder).and_then(|folder| folder.modified()).ok());
        if Some(changed) != self.listed {
            self.listed = changed.into_iter().flatten().all(is_final).then_some(changed);
            let mut ids: BTreeSet<_> = folders.iter().flat_map(|folder| game_ids(folder)).collect();
            self.games.retain(|id, _| ids.remove(id));
            self.unread = ids;
        }
        let set_aside = format!("it is set aside in {}", self.dir.damaged().display());
        let damaged = game_ids(&self.dir.damaged()).into_iter().filter(|id| !self.games.contains_key(id));
        let mut faults: BTreeMap<_, _> =
            damaged.map(|id| (id.clone(), unreadable(&id, &set_aside))).collect();
        for id in std::mem::take(&mut self.unread) {
            match summarise(&self.dir, &id) {
                Ok(Some(game)) if game.id() != Some(&id) => {
                    faults.insert(id.clone(), unreadable(&id, &"it is that of another game"));
                    self.unread.insert(id);
                }
                Ok(Some(game)) => {
                    faults.remove(&id);
                    self.games.insert(id, Listing::of(&game));
                }
                outcome => {
                    faults.extend(outcome.err().map(|fault| (id.clone(), fault)));
                    self.unread.insert(id);
                }
            }
        }
        faults
    }

    pub fn listings(&self) -> impl Iterator<Item = (&str, &Listing)> {
        self.games.iter().map(|(id, listing)| (id.as_str(), listing))
    }

    pub fn dir(&self) -> &StateDir {
        &self.dir
    }
}

/// A file system stamps changes with a coarse clock. Until that clock has ticked again, a further change
/// would leave the stamp as it is.
fn is_final(stamp: SystemTime) -> bool {
    let has_fractions =
        stamp.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|time| time.subsec_nanos() > 0);
    let tick = Duration::from_millis(if has_fractions { 50 } else { 2500 });
    stamp.elapsed().ok().is_none_or(|age| age > tick)
}

/// Returns `None` if the journal ends before its game began. An error is a sentence for the arbiter.
pub fn summarise(dir: &StateDir, id: &str) -> Result<Option<Summary>, String> {
    let bytes = read_file(&dir.game_or_copy(id).join(JOURNAL)).map_err(|error| unreadable(id, &error))?;
    match journal::summarise(&bytes).map_err(|fault| unreadable(id, &fault))? {
        None if had_a_game(dir, id) => Err(unreadable(id, &"it has been emptied")),
        summary => Ok(summary),
    }
}

pub fn unreadable(id: &str, why: &dyn Display) -> String {
    format!("cannot use the journal of game {id} ({why}); `boardkeeper replay` of its trace gives the moves")
}
