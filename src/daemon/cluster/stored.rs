//! Keeps the directory and this computer's identity in the state folder.
//!
//! So a computer that starts while the broker is away still knows the hall, and need not read the whole log again.

use serde::{Deserialize, Serialize};
use tokio::task::JoinHandle;

use super::Cluster;
use crate::api::ComputerName;
use crate::cluster::{Directory, VERSION};
use crate::daemon::storage::{StateDir, read_file, replace_privately};
use crate::journal::{from_checked_line, to_checked_line};

#[derive(Serialize, Deserialize)]
struct Identity {
    boardkeeper_identity: u64,
}

#[derive(Serialize, Deserialize)]
struct Stored<D> {
    /// The log was read by a daemon that knew this version of the messages.
    boardkeeper_directory: u32,
    name: ComputerName,
    directory: D,
}

pub fn identity(dir: &StateDir) -> u64 {
    let path = dir.cluster_identity();
    let stored = read_file(&path).ok().and_then(|bytes| from_checked_line(&bytes).ok());
    let identity = stored.unwrap_or_else(|| {
        let identity = Identity { boardkeeper_identity: fastrand::u64(..) };
        if let Err(error) = replace_privately(&path, &to_checked_line(&identity)) {
            tracing::error!("cannot write {} ({error}); check the disk", path.display());
        }
        identity
    });
    identity.boardkeeper_identity
}

/// All that the file has is in the log too, so one that cannot be used is simply left out.
pub fn load_directory(dir: &StateDir, name: &ComputerName) -> Directory {
    let stored = read_file(&dir.cluster_directory())
        .ok()
        .and_then(|bytes| from_checked_line::<Stored<Directory>>(&bytes).ok());
    // Under another name, the games that were this computer's own are another's, and need copies.
    let Some(Stored { boardkeeper_directory, mut directory, .. }) =
        stored.filter(|stored| stored.name == *name)
    else {
        return Directory::default();
    };
    // An earlier version may have passed over entries that this one can read.
    if boardkeeper_directory != VERSION {
        directory.forget_the_log();
    }
    directory
}

impl Cluster {
    /// This goes on by itself, and need not be awaited.
    pub(super) fn save_directory(&self) -> JoinHandle<()> {
        let cluster = self.clone();
        tokio::task::spawn_blocking(move || cluster.write_directory())
    }

    /// The copies are synced first, because the log is not read again from before the saved position.
    fn write_directory(&self) {
        let _one_at_a_time = self.saving.lock();
        let line = to_checked_line(&Stored {
            boardkeeper_directory: VERSION,
            name: self.name().clone(),
            directory: &*self.directory.borrow(),
        });
        let path = self.state_dir.cluster_directory();
        if let Err(error) = self.state_dir.sync_copies().and_then(|()| replace_privately(&path, &line)) {
            tracing::error!("cannot write {} ({error}); check the disk", path.display());
        }
    }
}
