//! Writes the copies of other computers' games.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

use super::{JOURNAL, StateDir, TRACE};
use crate::cluster::{CopyChange, FileChange};

impl StateDir {
    pub fn change_copy(&self, id: &str, CopyChange { journal, trace }: &CopyChange) -> io::Result<()> {
        let folder = self.copy(id);
        if folder.exists() || journal.offset > 0 {
            return write(&folder.join(TRACE), trace).and_then(|()| write(&folder.join(JOURNAL), journal));
        }
        // A reader must never find the folder without its journal. The draft's name is not that of a game.
        let draft = folder.with_added_extension("part");
        fs::create_dir_all(&draft)?;
        write(&draft.join(TRACE), trace)?;
        write(&draft.join(JOURNAL), journal)?;
        fs::rename(draft, folder)
    }

    pub fn remove_copy(&self, id: &str) {
        fs::remove_dir_all(self.copy(id)).ok();
    }

    /// Makes sure that the disk has all that has been written to the copies.
    pub fn sync_copies(&self) -> io::Result<()> {
        Ok(rustix::fs::syncfs(File::open(self.root())?)?)
    }
}

/// After a crash the log is read again from an earlier point. So bytes that the file has already leave it as it is,
/// with whatever follows them.
fn write(path: &Path, change: &FileChange) -> io::Result<()> {
    let FileChange { offset, bytes } = change;
    if bytes.is_empty() {
        return Ok(());
    }
    let file = match File::options().read(true).write(true).create(*offset == 0).truncate(false).open(path) {
        // Somebody has moved an old copy away, and it stays away.
        Err(error) if error.kind() == io::ErrorKind::NotFound && *offset > 0 => return Ok(()),
        file => file?,
    };
    let length = file.metadata()?.len();
    if length < *offset {
        tracing::warn!("{} has been cut short, and is not kept up to date", path.display());
        return Ok(());
    }
    if length > *offset {
        let mut present = vec![0; bytes.len()];
        if file.read_exact_at(&mut present, *offset).is_ok() && present == *bytes {
            return Ok(());
        }
    }
    file.write_all_at(bytes, *offset)?;
    if length > change.end() { file.set_len(change.end()) } else { Ok(()) }
}
