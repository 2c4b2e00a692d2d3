//! Reads back what the last daemon left. Damage to one game does not affect any other.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, OpenOptions};
use std::io::{self, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use super::state_dir::{JOURNAL, StateDir, TRACE, game_ids, note_journal_written, was_journal_written};
use crate::daemon::threads::on_every_core;
use crate::daemon::timeline::Heartbeat;
use crate::files::{self, MIB};
use crate::game::equipment::{EquipmentFault, JournalDamage};
use crate::game::{Filing, Game, NO_BOARD};
use crate::journal::{self, Journal, Owed, Unreadable};
use crate::table::Remembered;
use crate::time::Moment;
use crate::trace::{TraceText, replay_each};

const MOST_BYTES: u64 = 256 * MIB;

#[derive(Debug, Default)]
pub struct Recovered {
    pub remembered: Remembered,
    pub last_alive: Moment,
    /// What the arbiter must be told about games that could not be read.
    pub faults: Vec<EquipmentFault>,
}

#[derive(Default)]
pub struct Recovery {
    pub heartbeat: Option<Heartbeat>,
    pub boards: BTreeMap<u32, Recovered>,
    pub owed: Vec<(Game, Owed)>,
    /// Games that no table will hold.
    pub retired: Vec<String>,
}

pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MOST_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl Recovery {
    /// This also repairs files whose last line was cut short, so nothing else may be writing to them.
    pub fn of_all(dir: &StateDir, boards: impl Iterator<Item = u32>) -> Self {
        let heartbeat =
            read_file(&dir.heartbeat()).ok().and_then(|bytes| journal::from_checked_line(&bytes).ok());
        let mut recovery = Self {
            heartbeat,
            boards: boards.map(|board| (board, Recovered::default())).collect(),
            ..Self::default()
        };
        let ids = Vec::from_iter(game_ids(&dir.open_games()));
        let open = |id: &String| read_file(&dir.game(id).join(JOURNAL)).map(|bytes| journal::read(&bytes));
        for (id, journal) in ids.iter().zip(on_every_core(&ids, open)) {
            let folder = dir.game(id);
            if let Some((intact, board)) = recovery.take(dir, id, journal) {
                cut(&folder.join(JOURNAL), intact);
                let marker = dir.open_games().join(id);
                if !was_journal_written(&marker) {
                    note_journal_written(&marker);
                }
                // The trace can be later than the journal, as it has lifted pieces too, and its times must
                // never go back.
                let traced = repair_trace(&folder.join(TRACE));
                if let Some(recovered) = recovery.boards.get_mut(&board) {
                    recovered.last_alive = recovered.last_alive.max(traced.unwrap_or_default());
                }
            }
        }
        recovery.add_next_games(dir);
        let beat = recovery.heartbeat.as_ref().map(Heartbeat::at).unwrap_or_default();
        for recovered in recovery.boards.values_mut() {
            recovered.last_alive = recovered.last_alive.max(beat);
        }
        recovery
    }

    /// Reads back one board's games. The `unsaved` ones may not have reached the disk, but `read` can read
    /// them.
    pub(super) fn of_board(
        dir: &StateDir,
        board: u32,
        mut unsaved: BTreeSet<String>,
        read: impl Fn(&Path) -> io::Result<Vec<u8>>,
    ) -> Recovered {
        let mut recovery = Self { boards: [(board, Recovered::default())].into(), ..Self::default() };
        unsaved.extend(game_ids(&dir.open_games()));
        let mut traced = None;
        for id in &unsaved {
            let bytes = read(&dir.game(id).join(JOURNAL));
            // A game that was carried from one board to another still has the first in its id.
            let summary = bytes.as_ref().ok().and_then(|bytes| journal::summarise(bytes).ok().flatten());
            if summary.map(|game| game.board).or(Filing::board_in(id)) == Some(board) {
                recovery.take(dir, id, bytes.map(|bytes| journal::read(&bytes)));
                traced = traced.max(read(&dir.game(id).join(TRACE)).ok().and_then(|trace| last_time(&trace)));
            }
        }
        recovery.add_next_games(dir);
        let recovered = recovery.boards.remove(&board).unwrap_or_default();
        Recovered { last_alive: recovered.last_alive.max(traced.unwrap_or_default()), ..recovered }
    }

    pub fn latest(&self) -> Option<Moment> {
        self.boards
            .values()
            .map(|recovered| recovered.last_alive)
            .max()
            .filter(|&latest| latest > Moment::default())
    }

    /// Games must be given oldest first. If the journal holds a game, returns how many of its bytes are intact,
    /// and the game's board.
    fn take(
        &mut self,
        dir: &StateDir,
        id: &str,
        journal: io::Result<Result<Journal, Unreadable>>,
    ) -> Option<(usize, u32)> {
        let fault = match journal {
            Ok(Ok(Journal { game: Some(game), owed, last_written, intact_bytes })) if game.id() == id => {
                let board = game.board();
                self.give_to_board(game, owed, last_written);
                return Some((intact_bytes, board));
            }
            Ok(Ok(Journal { game: Some(_), .. })) => set_aside(dir, id, JournalDamage::OfAnotherGame),
            Ok(Err(damage @ (Unreadable::Damaged { .. } | Unreadable::Bug))) => {
                set_aside(dir, id, JournalDamage::Unreadable { reason: damage.to_string() })
            }
            Ok(Err(newer @ Unreadable::Newer(_))) => {
                EquipmentFault::JournalTooNew { game: id.to_owned(), reason: newer.to_string() }
            }
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                EquipmentFault::JournalUnreadable { game: id.to_owned(), reason: error.to_string() }
            }
            Ok(Ok(Journal { game: None, .. })) | Err(_) if had_a_game(dir, id) => report_loss(dir, id),
            // The daemon died as the game began.
            Ok(Ok(Journal { game: None, .. })) | Err(_) => {
                self.retired.push(id.to_owned());
                return None;
            }
        };
        if let Some(recovered) = Filing::board_in(id).and_then(|board| self.boards.get_mut(&board)) {
            recovered.faults.push(fault);
        } else {
            tracing::error!("{fault}");
        }
        None
    }

    fn give_to_board(&mut self, game: Game, owed: Owed, last_written: Moment) {
        if !owed.is_nothing() {
            self.owed.push((game.clone(), owed));
        }
        let Some(recovered) = self.boards.get_mut(&game.board()) else {
            if game.board() == NO_BOARD {
                self.retired.push(game.id().to_owned());
            } else if game.ending().is_none() {
                tracing::warn!(
                    "game {} is unfinished, and waits until board {} is configured again",
                    game.id(),
                    game.board()
                );
            }
            return;
        };
        recovered.last_alive = recovered.last_alive.max(last_written);
        let Remembered { previous, latest, .. } = &mut recovered.remembered;
        // A game that was carried here may have begun before those that it followed on this board.
        let mut games: Vec<_> = [previous.take(), latest.take(), Some(game)].into_iter().flatten().collect();
        games.sort_by_key(Game::arrived_at);
        (*latest, *previous) = (games.pop(), games.pop());
        self.retired.extend(games.iter().map(|oldest| oldest.id().to_owned()));
    }

    fn add_next_games(&mut self, dir: &StateDir) {
        for (&board, recovered) in &mut self.boards {
            let began = recovered.remembered.latest.as_ref().map(Game::arrived_at);
            match read_file(&dir.next_game(board)).map(|bytes| journal::read_next_game(&bytes)) {
                Ok(Ok((at, setup))) if began.is_none_or(|began| began < at) => {
                    recovered.remembered.next = Some((at, setup));
                    recovered.last_alive = recovered.last_alive.max(at);
                }
                Ok(Err(reason)) => recovered.faults.push(EquipmentFault::NextGameUnreadable { reason }),
                Ok(Ok(_)) | Err(_) => {}
            }
        }
    }
}

/// Whether anything shows that this game's journal, which holds no game now, once held one.
///
/// The trace is written just before the journal, so a crash can leave a first move in the trace alone.
/// Only a second move shows a loss.
pub(super) fn had_a_game(dir: &StateDir, id: &str) -> bool {
    let folder = dir.game(id);
    let has_a_reply = || {
        files::parse(&folder.join(TRACE), files::LARGEST_GAMES, TraceText::parse)
            .is_ok_and(|trace| replay_each(&trace).any(|game| game.plies().len() > 1))
    };
    was_journal_written(&dir.open_games().join(id))
        || folder.join("game.pgn").exists()
        || catch_unwind(AssertUnwindSafe(has_a_reply)).unwrap_or(true)
}

/// Returns what to tell the arbiter about an open game whose journal is empty or missing.
fn report_loss(dir: &StateDir, id: &str) -> EquipmentFault {
    let folder = dir.game(id);
    if folder.join(TRACE).exists() {
        return set_aside(dir, id, JournalDamage::Emptied);
    }
    fs::remove_file(dir.open_games().join(id)).ok();
    EquipmentFault::GameLost { game: id.to_owned(), folder }
}

/// Moves a game's folder to where damaged games are kept, and returns what to tell the arbiter.
fn set_aside(dir: &StateDir, id: &str, cause: JournalDamage) -> EquipmentFault {
    let aside = dir.damaged().join(id);
    let moved = fs::create_dir_all(dir.damaged()).and_then(|()| fs::rename(dir.game(id), &aside));
    let place = if moved.is_ok() { aside } else { dir.game(id) };
    fs::remove_file(dir.open_games().join(id)).ok();
    EquipmentFault::JournalSetAside { game: id.to_owned(), cause: Box::new(cause), trace: place.join(TRACE) }
}

/// Drops a last line that was cut short, and returns the time of the last whole line.
fn repair_trace(path: &Path) -> Option<Moment> {
    let bytes = read_file(path).ok()?;
    let written = bytes.split(|&byte| byte == 0).next()?;
    let whole = &written[..written.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1)];
    cut(path, whole.len());
    last_time(whole)
}

/// Returns the time of a trace's last line.
pub fn last_time(trace: &[u8]) -> Option<Moment> {
    let last = trace.trim_ascii_end().rsplit(|&byte| byte == b'\n').next()?;
    str::from_utf8(last).ok()?.split(' ').next()?.parse().ok().map(Moment::from_millis)
}

pub(super) fn cut(path: &Path, length: usize) {
    let length = length as u64;
    if fs::metadata(path).is_ok_and(|file| file.len() > length) {
        tracing::warn!("dropping the unfinished last line of {}", path.display());
        if let Err(error) = OpenOptions::new().write(true).open(path).and_then(|file| file.set_len(length)) {
            tracing::error!("cannot repair {}: {error}", path.display());
        }
    }
}
