//! Reads a user's text file, and says where it is wrong.

mod saved_text;
mod toml_file;
mod toml_values;

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub use saved_text::{SavedText, lines_with_ends};
pub use toml_file::from_toml;

use crate::fault::Fault;
use crate::text::one_line;

pub const MIB: u64 = 1 << 20;
pub const LARGEST_CONFIG: u64 = 4 * MIB;
pub const LARGEST_PAIRINGS: u64 = 16 * MIB;
/// The limit for a trace, or for a PGN of games to simulate.
pub const LARGEST_GAMES: u64 = 64 * MIB;

#[derive(Debug, thiserror::Error)]
pub struct FileError {
    path: PathBuf,
    pub fault: Fault,
}

impl FileError {
    pub fn new(path: &Path, fault: Fault) -> Self {
        Self { path: path.to_owned(), fault }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.fault.line.map(|line| format!(", line {line}")).unwrap_or_default();
        f.write_str(&one_line(&format!("{}{line}: {}", self.path.display(), self.fault.message)))
    }
}

/// Reads a file of at most `limit` bytes, in whichever encoding it was saved, and parses it.
pub fn parse<T>(
    path: &Path,
    limit: u64,
    parse: impl FnOnce(&str) -> Result<T, Fault>,
) -> Result<T, FileError> {
    let file = TextFile::read(path, limit)?;
    let text = file.saved.with_plain_line_ends();
    // This is dropped early so that a large file is not in memory twice while it is parsed.
    drop(file);
    parse(&text).map_err(|fault| FileError::new(path, fault))
}

pub struct TextFile {
    path: PathBuf,
    pub saved: SavedText,
}

impl TextFile {
    pub fn read(path: &Path, limit: u64) -> Result<Self, FileError> {
        let bytes = read(path, limit).map_err(|fault| FileError::new(path, fault))?;
        Ok(Self::of_bytes(path, &bytes))
    }

    /// Takes a file that has arrived from elsewhere. `path` only names it in messages.
    pub fn of_bytes(path: &Path, bytes: &[u8]) -> Self {
        Self { path: path.to_owned(), saved: SavedText::decode(bytes) }
    }

    /// Adds this file's name to a fault that was found in it.
    pub fn check<T>(&self, outcome: Result<T, Fault>) -> Result<T, FileError> {
        outcome.map_err(|fault| FileError::new(&self.path, fault))
    }
}

fn read(path: &Path, limit: u64) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    let size =
        File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)).map_err(|error| {
            Fault::overall(match error.kind() {
                io::ErrorKind::NotFound => "there is no such file; check the path".to_owned(),
                io::ErrorKind::PermissionDenied => {
                    "permission denied; make the file readable for this user".to_owned()
                }
                io::ErrorKind::IsADirectory => "this is a folder; name a file in it".to_owned(),
                _ => format!("cannot read it: {error}"),
            })
        })?;
    if size as u64 > limit {
        return Err(Fault::overall(format!(
            "the file is larger than {} MiB; check that it is the right one, or split it",
            limit / MIB
        )));
    }
    Ok(bytes)
}
