//! Keeps `round-N/game-K.pgn` and `round-N/games.pgn` for the broadcast tools that watch a folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use super::faults::Faults;
use crate::broadcast::{Broadcast, FiledGame, ShownRound};
use crate::daemon::outlets::Context;
use crate::daemon::storage::StateDir;
use crate::game::equipment::{EquipmentFault, Subject};

const WHOLE_ROUND: &str = "games.pgn";

pub struct Folder {
    root: PathBuf,
    state_dir: StateDir,
    faults: Faults,
    /// This is the last broadcast that was written in full.
    done: Arc<Broadcast>,
    /// These are the games that each round's folder is known to have.
    written: BTreeMap<String, Vec<FiledGame>>,
}

impl Folder {
    pub fn new(root: PathBuf, context: &Context) -> Self {
        Self {
            root,
            state_dir: context.state_dir.clone(),
            faults: Faults::new(Subject::Broadcast, context),
            done: Arc::default(),
            written: BTreeMap::new(),
        }
    }

    /// `former` names folders that games may have left, and `ids` are all the games that the broadcast knows of.
    pub fn follow<'a>(
        &mut self,
        broadcast: &Arc<Broadcast>,
        former: impl Iterator<Item = &'a String>,
        ids: &BTreeSet<String>,
    ) {
        if Arc::ptr_eq(broadcast, &self.done) {
            return;
        }
        let mut folders: BTreeSet<_> = former.collect::<BTreeSet<_>>().into_iter().cloned().collect();
        folders
            .extend(self.written.keys().chain(broadcast.rounds.iter().map(|round| &round.folder)).cloned());
        let mut fault = None;
        for name in folders {
            let round = broadcast.round(&name);
            if let Err(error) = self.write_round(name, round, ids) {
                let board = self
                    .faults
                    .board_for(round.iter().flat_map(|round| &round.games).map(|filed| &filed.game));
                fault = Some((
                    board,
                    EquipmentFault::Broadcast { folder: self.root.clone(), reason: error.to_string() },
                ));
            }
        }
        if fault.is_none() {
            self.done = broadcast.clone();
        }
        self.faults.report(fault);
    }

    fn write_round(
        &mut self,
        name: String,
        round: Option<&ShownRound>,
        ids: &BTreeSet<String>,
    ) -> io::Result<()> {
        let (folder, games) = (self.root.join(&name), round.map_or(&[][..], |round| &round.games));
        let is_same =
            |one: &FiledGame, other: &FiledGame| one.name == other.name && one.game.pgn == other.game.pgn;
        let before = self.written.get(&name);
        if before.is_some_and(|before| {
            before.len() == games.len() && before.iter().zip(games).all(|(old, new)| is_same(old, new))
        }) {
            return Ok(());
        }
        // The files are written in table order, because a relay keeps the games in the order in which it meets them.
        for game in games
            .iter()
            .filter(|game| !before.is_some_and(|before| before.iter().any(|old| is_same(old, game))))
        {
            replace(&folder.join(format!("{}.pgn", game.name)), &game.game.pgn)?;
        }
        let mut has_others = false;
        for path in game_files(&folder)
            .filter(|path| !games.iter().any(|game| path.file_stem() == Some(game.name.as_ref())))
        {
            // A game whose first move was put back is gone altogether. One that is only too old keeps its file.
            let is_gone = |id: &str| !self.state_dir.game_or_copy(id).exists();
            let was_written = |id: &str| {
                before.is_some_and(|before| before.iter().any(|old| old.game.summary.id() == Some(id)))
            };
            if is_outdated(&path, |id| {
                ids.contains(id) || (was_written(id) && (round.is_some() || is_gone(id)))
            }) {
                fs::remove_file(path)?;
            } else {
                has_others = true;
            }
        }
        let whole = folder.join(WHOLE_ROUND);
        match round {
            Some(round) => replace(&whole, &round.pgn())?,
            None if !has_others && whole.exists() => fs::remove_file(whole)?,
            None => {}
        }
        self.written.insert(name, games.to_vec());
        Ok(())
    }
}

fn game_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| {
        path.extension() == Some("pgn".as_ref())
            && path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"game-"))
    })
}

/// Whether a file that the broadcast does not have holds a pairing, or a game that `is_known`. Any other file may
/// be somebody else's, and is left alone.
fn is_outdated(path: &Path, is_known: impl Fn(&str) -> bool) -> bool {
    let pgn = fs::read_to_string(path).unwrap_or_default();
    match pgn.lines().find_map(|line| line.strip_prefix("[GameId \"")?.strip_suffix("\"]")) {
        Some(id) => is_known(id),
        None => pgn.contains("[Termination \"unterminated\"]") && pgn.ends_with("\n\n*\n\n"),
    }
}

/// A file that is already right is not touched, or a broadcast tool would send it again.
fn replace(path: &Path, pgn: &str) -> io::Result<()> {
    if fs::read(path).is_ok_and(|old| old == pgn.as_bytes()) {
        return Ok(());
    }
    // The draft has another extension, because broadcast tools send every .pgn file that they find.
    let draft = path.with_extension("part");
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(&draft, pgn)?;
    fs::rename(draft, path)
}
