//! Changes what the whole hall shares: the owner of a game or a board, and the ledger.
//!
//! An error is a sentence for the arbiter.

use std::collections::BTreeSet;
use std::path::Path;

use super::publish::NextEntry;
use super::{Cluster, RETRY, own_games};
use crate::api::ComputerName;
use crate::cluster::{ComputerRecord, Directory, Entry, HallCall};
use crate::daemon::storage::{JOURNAL, StateDir, game_ids, read_file};
use crate::game::{EquipmentFault, Game};

use crate::journal;
use crate::tournament::Ledger;

pub fn lost_games(directory: &Directory, dir: &StateDir, me: &ComputerName) -> BTreeSet<String> {
    let is_anothers = |id: &String| directory.games.get(id).is_some_and(|game| game.owner != *me);
    game_ids(&dir.games()).into_iter().filter(is_anothers).collect()
}

impl Cluster {
    /// Changes the hall's ledger, provided that it is still the `old` one.
    pub async fn replace_ledger(&self, old: &Ledger, new: &Ledger) -> Result<(), String> {
        let entry = {
            let directory = self.directory.borrow();
            // Until this computer has first joined, its own ledger counts, and is merged with the hall's then.
            if !directory.has_merged_ledger || directory.has_ledger(new) {
                return Ok(());
            }
            directory
                .has_ledger(old)
                .then(|| directory.ledger_entry(new))
                .map(|entry| (self.fits(&entry), NextEntry::after(&directory, entry)))
        };
        self.require_membership()?;
        match entry {
            Some((false, _)) => {
                Err("the games without a board are too many for the broker; raise its max_payload".to_owned())
            }
            Some((true, entry)) => self.publish_first(entry).await,
            None => Err(FORESTALLED.to_owned()),
        }
    }

    /// Records that this computer stands in for a failed one. It then claims those of the failed computer's boards
    /// that it has, and releases the others.
    pub async fn stand_in_for(&self, computer: &ComputerName) -> Result<(), String> {
        let entry = {
            let directory = self.directory.borrow();
            let record = |old: &ComputerRecord| ComputerRecord {
                taken_over_by: Some(self.name().clone()),
                ..old.clone()
            };
            let old = directory.computers.get(computer).ok_or(FORESTALLED)?;
            NextEntry::after(&directory, Entry::Computer(computer.clone(), record(old)))
        };
        self.publish_first(entry).await
    }

    /// Makes this computer the owner of a game that `from` has owned. Its copy here becomes the game.
    pub async fn claim_game(&self, id: &str, from: &ComputerName) -> Result<(), String> {
        let entry = {
            let directory = self.directory.borrow();
            // An earlier claim may have been stored without its copy having been taken up.
            let known = directory
                .games
                .get(id)
                .filter(|game| [from, self.name()].contains(&&game.owner))
                .ok_or(FORESTALLED)?;
            let lines = own_games::new_lines(&self.state_dir.copy(id), None, self.timeline.before_boot());
            let lines = lines
                .ok_or_else(|| format!("this computer has no copy of game {id}; take it over on another"))?;
            NextEntry::after(
                &directory,
                Entry::Game { id: id.to_owned(), term: known.term.saturating_add(1), lines: Some(lines) },
            )
        };
        self.publish_first(entry).await?;
        self.relisted_copies.send_modify(|ids| {
            ids.insert(id.to_owned());
        });
        self.storage
            .take_up(id.to_owned())
            .await
            .map_err(|error| format!("cannot take up the copy of game {id} ({error}); check the disk"))
    }

    /// Makes sure that the claims so far outlast a power cut, even if the broker loses them too.
    pub async fn keep_claims(&self) {
        self.save_directory().await.ok();
    }

    /// Sets aside a game that another computer has taken over. Returns the board on which it was here.
    pub async fn give_up_game(&self, id: &str) -> Option<u32> {
        let by = self.other_owner_of_game(id)?;
        let folder = self.storage.give_up(id.to_owned()).await;
        let folder = folder
            .inspect_err(|error| tracing::error!("cannot set game {id} aside ({error}); check the disk"))
            .ok()?;
        tracing::info!(
            "the computer {by} has game {id} now; this computer's last record of it is in {}",
            folder.display()
        );
        self.relisted_copies.send_modify(|ids| {
            ids.insert(id.to_owned());
        });
        let own = game_in(&folder)?;
        if game_in(&self.state_dir.copy(id)).is_none_or(|theirs| is_behind(&theirs, &own)) {
            let (game, from) = (id.to_owned(), self.name().clone());
            tracing::error!(
                "{}",
                EquipmentFault::TakenOverBehind {
                    game: game.clone(),
                    from: from.to_string(),
                    folder: folder.clone()
                }
            );
            tokio::spawn(self.clone().tell_until_heard(by, move || HallCall::Behind {
                game: game.clone(),
                from: from.clone(),
                folder: folder.clone(),
            }));
        }
        // The board's file still has the pairing from which this game began, which would now look unplayed.
        let next = read_file(&self.state_dir.next_game(own.board()))
            .ok()
            .and_then(|bytes| journal::read_next_game(&bytes).ok());
        if next.is_some_and(|(at, _)| at <= own.arrived_at()) {
            self.storage.set_next_game(own.board(), Vec::new());
            self.storage.sync_board(own.board()).await;
        }
        Some(own.board())
    }

    async fn tell_until_heard(self, computer: ComputerName, call: impl Fn() -> HallCall) {
        while async { self.contact(&computer).await?.call::<()>(call()).await }.await.is_err() {
            tokio::time::sleep(RETRY).await;
        }
    }

    async fn publish_first(&self, entry: NextEntry) -> Result<(), String> {
        match self.publish(vec![entry]).await {
            Ok(true) => Ok(()),
            Ok(false) => Err(FORESTALLED.to_owned()),
            Err(cause) => Err(self.broker_fault(cause).to_string()),
        }
    }
}

const FORESTALLED: &str = "another computer has changed the same thing just now; look again, and repeat the command if it is still needed";

fn game_in(folder: &Path) -> Option<Game> {
    journal::read(&read_file(&folder.join(JOURNAL)).ok()?).ok()?.game
}

/// Whether one record of a game lacks moves or a result that another has.
fn is_behind(one: &Game, other: &Game) -> bool {
    let [moves, others] =
        [one, other].map(|game| game.plies().iter().map(|ply| ply.step.m).collect::<Vec<_>>());
    !moves.starts_with(&others) || (other.ending().is_some() && one.score() != other.score())
}
