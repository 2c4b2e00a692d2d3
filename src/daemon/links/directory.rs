//! Says which table a board belongs to, for boards that are known by their serial numbers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::board::{Address, Serial};

/// All links share one directory.
#[derive(Clone, Default)]
pub struct Directory(Arc<Mutex<Entries>>);

#[derive(Default)]
struct Entries {
    numbers: BTreeMap<Serial, u32>,
    /// The boards that answer and belong to no table, by where they answer.
    spares: BTreeMap<(PathBuf, Address), Serial>,
}

impl Directory {
    pub fn set_numbers(&self, numbers: BTreeMap<Serial, u32>) {
        let mut entries = self.entries();
        entries.spares.retain(|_, serial| !numbers.contains_key(serial));
        entries.numbers = numbers;
    }

    /// Returns the number of a board that has just answered. If it has none, it is listed as a spare.
    pub fn look_up(&self, device: &Path, address: Address, serial: Serial) -> Option<u32> {
        let (mut entries, place) = (self.entries(), (device.to_owned(), address));
        let number = entries.numbers.get(&serial).copied();
        if number.is_some() {
            entries.spares.remove(&place);
        } else if entries.spares.insert(place, serial) != Some(serial) {
            tracing::info!(
                "a spare with serial number {serial} answers on {}; see `boardkeeper use-spare`",
                device.display()
            );
        }
        number
    }

    pub fn forget_spares_on(&self, device: &Path) {
        self.entries().spares.retain(|(other, _), _| other != device);
    }

    pub fn spares(&self) -> Vec<Serial> {
        self.entries().spares.values().copied().collect()
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
