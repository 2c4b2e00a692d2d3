//! The end of a file that is only added to, kept in memory until the disk has it for sure.

use std::fs::{File, OpenOptions};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use super::state_dir::{make_folder_of, note_journal_written, sync_folder_of};

pub struct Tail {
    /// The file's length before these bytes. It is `None` until the file could be opened.
    start: Option<u64>,
    bytes: Vec<u8>,
    written: usize,
    /// For a journal, the file that lists its game as open.
    marker: Option<PathBuf>,
}

impl Tail {
    pub fn new(marker: Option<PathBuf>) -> Self {
        Self { start: None, bytes: Vec::new(), written: 0, marker }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes.extend(bytes);
    }

    /// Each byte has its own offset, so trying again after half a write repeats nothing.
    pub fn write(&mut self, path: &Path) -> io::Result<File> {
        if self.start.is_none() {
            make_folder_of(path)?;
        }
        let file = OpenOptions::new().write(true).create(true).truncate(false).open(path)?;
        let start = match self.start {
            Some(start) => start,
            None => file.metadata()?.len(),
        };
        let new_marker = self.marker.as_ref().filter(|_| start == 0 && self.written == 0);
        if let Some(marker) = new_marker {
            make_folder_of(marker)?;
            File::create(marker)?;
        }
        self.start = Some(start);
        file.write_all_at(&self.bytes[self.written..], start + self.written as u64)?;
        self.written = self.bytes.len();
        if let Some(marker) = new_marker {
            note_journal_written(marker);
        }
        Ok(file)
    }

    /// Whether the file is shorter than what has been written to it.
    pub fn is_cut(&self, length: u64) -> bool {
        self.start.is_some_and(|start| length < start + self.written as u64)
    }

    pub fn sync(&mut self, path: &Path) -> io::Result<()> {
        let file = self.write(path)?;
        // After a failed sync the kernel may have dropped the pages, so all is written again.
        file.sync_data().inspect_err(|_| self.written = 0)?;
        if self.start == Some(0) {
            let markers = self.marker.iter().flat_map(|marker| marker.ancestors().take(2));
            path.ancestors().take(2).chain(markers).try_for_each(sync_folder_of)?;
        }
        Ok(())
    }

    /// Returns whether this `sync` of the whole disk has saved every byte.
    pub fn is_saved_by(&mut self, sync: &io::Result<()>) -> bool {
        if sync.is_err() {
            self.written = 0;
        }
        self.written == self.bytes.len()
    }

    /// Returns the file as it should be, even if the disk has not taken all of it.
    pub fn complete(&self, mut on_disk: Vec<u8>) -> Vec<u8> {
        on_disk.truncate(self.start.and_then(|start| start.try_into().ok()).unwrap_or(usize::MAX));
        on_disk.extend(&self.bytes);
        on_disk
    }
}
