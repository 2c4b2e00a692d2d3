//! Where things are kept, and the lock that keeps a second daemon out.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail};

use crate::game::Filing;
use crate::text::as_file_name;
use crate::tournament::{RoundId, SectionKey};

pub const JOURNAL: &str = "journal.jsonl";
pub const TRACE: &str = "game.trace";
/// In a round's folder, this has the file that seated the round.
pub const ROUND_SOURCE: &str = "pairings.json";

#[derive(Clone, Debug)]
pub struct StateDir(Arc<Path>);

impl StateDir {
    pub fn new(path: &Path) -> Self {
        Self(std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).into())
    }

    /// The lock is on the folder itself, so it can be had on a full disk. It lasts as long as the file.
    pub fn lock(&self) -> anyhow::Result<File> {
        let path = self.0.display();
        let folder = fs::create_dir_all(&self.0).and_then(|()| File::open(&self.0));
        let folder = folder.with_context(|| {
            format!("cannot use {path} for the games; make it writable for this user, or set state_dir")
        })?;
        match folder.try_lock() {
            Ok(()) => Ok(folder),
            Err(TryLockError::WouldBlock) => {
                bail!("another boardkeeper is using {path}; stop it, or give this one its own state_dir")
            }
            Err(TryLockError::Error(error)) => {
                Err(error).with_context(|| format!("cannot lock {path}; put state_dir on a local disk"))
            }
        }
    }

    pub fn is_locked(&self) -> bool {
        File::open(&self.0)
            .is_ok_and(|folder| matches!(folder.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    pub fn games(&self) -> PathBuf {
        self.0.join("games")
    }

    pub fn game(&self, id: &str) -> PathBuf {
        self.games().join(id)
    }

    /// This folder has the copies of other computers' games.
    pub fn copies(&self) -> PathBuf {
        self.0.join("copies")
    }

    pub fn copy(&self, id: &str) -> PathBuf {
        self.copies().join(id)
    }

    /// Returns the folder from which a game can be read, whichever computer owns it.
    pub fn game_or_copy(&self, id: &str) -> PathBuf {
        let own = self.game(id);
        Some(self.copy(id)).filter(|copy| !own.exists() && copy.exists()).unwrap_or(own)
    }

    /// This folder has the games that another computer has taken over, as they last stood here.
    pub fn taken_over(&self) -> PathBuf {
        self.0.join("taken-over")
    }

    /// This folder has an empty file for each game that never began after all, until the broker has been told.
    pub fn discarded(&self) -> PathBuf {
        self.0.join("cluster/discarded")
    }

    pub fn cluster_identity(&self) -> PathBuf {
        self.0.join("cluster/identity.json")
    }

    pub fn cluster_directory(&self) -> PathBuf {
        self.0.join("cluster/directory.json")
    }

    pub fn rounds(&self) -> PathBuf {
        self.0.join("rounds")
    }

    /// This folder has a file for each game that a table or an outlet may still need, so that starting does
    /// not take longer as past games pile up. The file is empty until the game's journal has been written.
    pub fn open_games(&self) -> PathBuf {
        self.0.join("open")
    }

    pub fn damaged(&self) -> PathBuf {
        self.0.join("damaged")
    }

    pub fn next_game(&self, board: u32) -> PathBuf {
        self.0.join("next").join(format!("{board}.json"))
    }

    pub fn piece_set(&self, board: u32) -> PathBuf {
        self.0.join("sets").join(format!("{board}.json"))
    }

    pub fn ledger(&self) -> PathBuf {
        self.0.join("events.json")
    }

    /// This folder has the file that seated a round, and its match sheets. Its name can be read, and ends with
    /// a checksum so that names which differ only in their punctuation get different folders.
    pub fn round(&self, id: &RoundId) -> PathBuf {
        let RoundId { section: SectionKey { event, section }, edition, round, game } = id;
        let sum = crc32fast::hash(format!("{event}\n{edition}\n{section}\n{round}\n{game}").as_bytes());
        let short = |name: &String| as_file_name(name).chars().take(16).collect::<String>();
        let names: Vec<_> =
            [event, section, round].into_iter().filter(|name| !name.is_empty()).map(short).collect();
        self.rounds().join(format!("{}-{sum:08x}", names.join("-")))
    }

    pub fn choices(&self) -> PathBuf {
        self.0.join("settings.json")
    }

    pub fn sign_ins(&self) -> PathBuf {
        self.0.join("sign-ins.json")
    }

    /// This file has the certificate that the daemon made for itself, and its key.
    pub fn own_certificate(&self) -> PathBuf {
        self.0.join("certificate.json")
    }

    pub fn pushed_rounds(&self) -> PathBuf {
        self.0.join("lichess.json")
    }

    pub fn spares(&self) -> PathBuf {
        self.0.join("spares.json")
    }

    pub fn heartbeat(&self) -> PathBuf {
        self.0.join("heartbeat")
    }
}

/// Returns the names in a folder that are games' ids. They sort by time.
pub fn game_ids(folder: &Path) -> BTreeSet<String> {
    let names = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().into_string().ok());
    names.filter(|name| Filing::board_in(name).is_some()).collect()
}

/// Notes in a game's file in [`StateDir::open_games`] that its journal holds the game. If the journal is
/// found empty later, this tells a loss from a crash as the game began. A full disk may refuse the note.
pub fn note_journal_written(marker: &Path) {
    fs::write(marker, "journal written\n").ok();
}

pub fn was_journal_written(marker: &Path) -> bool {
    fs::metadata(marker).is_ok_and(|file| file.len() > 0)
}

/// Syncs the folder that holds a file. Until then, a power cut can lose a new file even if its contents are
/// synced.
pub fn sync_folder_of(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), |folder| File::open(folder)?.sync_all())
}

pub fn make_folder_of(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

/// Replaces a file in one step, so that a reader sees either the old contents or the new.
pub fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    replace_with_mode(path, contents, 0o666)
}

/// Replaces a file that only the daemon's user may read, and makes sure that a power cut does not undo it.
pub fn replace_privately(path: &Path, contents: &[u8]) -> io::Result<()> {
    replace_with_mode(path, contents, 0o600).and_then(|()| sync_folder_of(path))
}

fn replace_with_mode(path: &Path, contents: &[u8], mode: u32) -> io::Result<()> {
    make_folder_of(path)?;
    let draft = path.with_added_extension("part");
    let written = File::options()
        .write(true)
        .create(true)
        .truncate(true)
        .mode(mode)
        .open(&draft)
        .and_then(|mut file| file.write_all(contents).and_then(|()| file.sync_data()))
        .and_then(|()| fs::rename(&draft, path));
    if written.is_err() {
        fs::remove_file(&draft).ok();
    }
    written
}
