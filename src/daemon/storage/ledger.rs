//! Loads and saves the hall's ledger, the file that seated each round, and the choices made on the page.
//!
//! An error is a sentence for the arbiter. A file that cannot be read is never written over.

use std::io;
use std::path::Path;

use super::state_dir::sync_folder_of;
use super::{ROUND_SOURCE, StateDir, read_file, replace};
use crate::config::Choices;
use crate::journal;
use crate::tournament::{Ledger, RoundId, RoundSource};

const PAIR_AGAIN: &str = "give the pairings again";

impl StateDir {
    pub fn load_choices(&self) -> Result<Choices, String> {
        load(&self.choices(), journal::from_checked_line, "set things up again on the arbiter's page")
    }

    pub fn save_choices(&self, choices: &Choices) -> Result<(), String> {
        save(&self.choices(), &journal::to_checked_line(choices))
    }

    pub fn load_ledger(&self) -> Result<Ledger, String> {
        load(&self.ledger(), journal::read_ledger, PAIR_AGAIN)
    }

    pub fn save_ledger(&self, ledger: &Ledger) -> Result<(), String> {
        save(&self.ledger(), &journal::ledger_line(ledger))
    }

    pub fn load_source(&self, round: &RoundId) -> Result<RoundSource, String> {
        load(&self.round(round).join(ROUND_SOURCE), journal::read_source, PAIR_AGAIN)
    }

    pub fn save_source(&self, round: &RoundId, source: &RoundSource) -> Result<(), String> {
        save(&self.round(round).join(ROUND_SOURCE), &journal::source_line(source))
    }
}

fn load<T: Default>(path: &Path, read: fn(&[u8]) -> Result<T, String>, cure: &str) -> Result<T, String> {
    let contents = match read_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(T::default()),
        bytes => bytes.map_err(|error| error.to_string()).and_then(|bytes| read(&bytes)),
    };
    contents.map_err(|reason| {
        format!("cannot use {} ({reason}); put a copy back, or move it away and {cure}", path.display())
    })
}

fn save(path: &Path, line: &[u8]) -> Result<(), String> {
    let saved = replace(path, line).and_then(|()| sync_folder_of(path));
    saved.map_err(|error| format!("cannot write {} ({error}); check the disk", path.display()))
}
