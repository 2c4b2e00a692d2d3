//! Remembers which spare stands in for which board. The daemon cannot write to its configuration, so
//! this is kept in the state folder.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::board::Serial;
use crate::daemon::storage::{read_file, replace};
use crate::journal::{from_checked_line, to_checked_line};

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    boardkeeper_spares: u32,
    /// The spare's serial number, by the serial number that the configuration has.
    instead_of: BTreeMap<String, String>,
}

pub struct Spares {
    path: PathBuf,
    stored: Stored,
}

impl Spares {
    pub fn load(path: PathBuf) -> Self {
        let complain =
            |fault: &String| tracing::warn!("cannot use {} ({fault}); give use-spare again", path.display());
        let stored =
            read_file(&path).ok().and_then(|bytes| from_checked_line(&bytes).inspect_err(complain).ok());
        Self { stored: Stored { boardkeeper_spares: 1, ..stored.unwrap_or_default() }, path }
    }

    pub fn instead_of(&self, own: Serial) -> Option<Serial> {
        self.stored.instead_of.get(&own.to_string())?.parse().ok()
    }

    /// A failing disk must not keep a game from going on, so a failure to save is only logged.
    pub async fn appoint(&mut self, own: Serial, spare: Serial) {
        let spare = spare.to_string();
        self.stored.instead_of.retain(|_, other| *other != spare);
        self.stored.instead_of.insert(own.to_string(), spare);
        let (path, line) = (self.path.clone(), to_checked_line(&self.stored));
        if let Ok(Err(error)) = tokio::task::spawn_blocking(move || replace(&path, &line)).await {
            tracing::error!(
                "cannot write {} ({error}); give use-spare again after a restart",
                self.path.display()
            );
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn version_1_opens() {
        let spares = super::Spares::load("fixtures/version-1/spares.json".into());
        assert_eq!(spares.instead_of("4711".parse().unwrap()), "99".parse().ok());
    }
}
