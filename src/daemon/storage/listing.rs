//! Lists the games on disk. There is no index to go stale, so old games can be moved away and back
//! at any time.

use std::collections::BTreeMap;
use std::fmt::Display;

use super::recover::had_a_game;
use super::{JOURNAL, StateDir, game_ids, read_file};
use crate::journal;
use crate::tournament::Summary;

/// Returns every game by its id or, if its journal cannot be read, a sentence that says so.
pub fn summarise_all(state_dir: &StateDir) -> BTreeMap<String, Result<Summary, String>> {
    let summarise = |id: String| {
        let summary = match read_file(&state_dir.game(&id).join(JOURNAL)) {
            Ok(bytes) => journal::summarise(&bytes).map_err(|fault| unreadable(&id, &fault)),
            Err(error) => Err(unreadable(&id, &error)),
        };
        let lost = || had_a_game(state_dir, &id).then(|| Err(unreadable(&id, &"it has been emptied")));
        let summary = summary.transpose().or_else(lost)?;
        Some((id, summary))
    };
    let damaged = game_ids(&state_dir.damaged()).into_iter().map(|id| {
        let fault = unreadable(&id, &format_args!("it is set aside in {}", state_dir.damaged().display()));
        (id, Err(fault))
    });
    damaged.chain(game_ids(&state_dir.games()).into_iter().filter_map(summarise)).collect()
}

pub fn unreadable(id: &str, why: &dyn Display) -> String {
    format!("cannot use the journal of game {id} ({why}); `boardkeeper replay` of its trace gives the moves")
}
