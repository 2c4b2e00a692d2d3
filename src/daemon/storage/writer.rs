//! Writes each record at once, syncs it within a second, and keeps in memory whatever the disk will not take.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use super::recover::{Recovery, cut, read_file};
use super::state_dir::{
    JOURNAL, StateDir, TRACE, make_folder_of, note_journal_written, replace, sync_folder_of,
    was_journal_written,
};
use super::tail::Tail;
use super::{ChangedGames, Request, SheetFiles};
use crate::api::{Notice, Notices, PrintState};
use crate::daemon::timeline::Heartbeat;
use crate::game::EquipmentFault;
use crate::journal::{intact_length, to_checked_line};

const SYNC_EVERY: Duration = Duration::from_secs(1);
/// The heartbeat fills one sector, so that it is rewritten in place and needs no new space on a full disk.
const HEARTBEAT_BYTES: usize = 512;

/// From this many boards on, one sync of the whole disk is cheaper than one for each file.
const MANY: usize = 64;
/// With that many boards, lines are left to gather for this long, so that no move has to wake this thread.
const GATHER: Duration = Duration::from_millis(5);
/// A move is announced before it is synced, so its sync should follow at once. Each one wears and occupies the disk,
/// so beyond this many in a second, moves wait for the regular sync.
const MOST_EARLY_SYNCS: usize = 16;

/// What one board has sent that is not safely on disk.
#[derive(Default)]
struct Backlog {
    /// The values are boxed because a board has two files, and a map sets aside room for eleven.
    tails: BTreeMap<PathBuf, Box<Tail>>,
    next_game: Option<Vec<u8>>,
    sheets: VecDeque<SheetFiles>,
    /// The highest sync asked for, until it is answered.
    awaited: Option<u64>,
    failing: bool,
    waiting: Vec<oneshot::Sender<()>>,
}

pub struct Writer {
    dir: StateDir,
    notices: Notices,
    backlogs: BTreeMap<u32, Backlog>,
    /// Boards to save now, in this order.
    queue: VecDeque<u32>,
    closing: BTreeSet<String>,
    heartbeat: Option<File>,
    /// How many lines have been added since the whole disk was last synced.
    lines: usize,
    /// How many boards have been queued ahead of the next regular sync.
    early_syncs: usize,
    changed_games: Option<ChangedGames>,
    /// A table or an outlet may still send lines for these games, which are now another computer's.
    given_up: BTreeSet<String>,
}

impl Writer {
    pub fn new(dir: StateDir, notices: Notices, changed_games: Option<ChangedGames>) -> Self {
        Self {
            dir,
            notices,
            backlogs: BTreeMap::new(),
            queue: VecDeque::new(),
            closing: BTreeSet::new(),
            heartbeat: None,
            lines: 0,
            early_syncs: 0,
            changed_games,
            given_up: BTreeSet::new(),
        }
    }

    /// Requests come before each sync, since a slow disk's syncs must not hold up its writes.
    pub fn serve(mut self, requests: &Receiver<Request>) {
        let mut next_sync = Instant::now();
        loop {
            let wait = if self.queue.is_empty() {
                next_sync.saturating_duration_since(Instant::now())
            } else {
                Duration::ZERO
            };
            if self.queue.is_empty() && self.backlogs.len() >= MANY {
                std::thread::sleep(GATHER);
            }
            let first = match requests.recv_timeout(wait) {
                Err(RecvTimeoutError::Disconnected) => return,
                first => first.ok(),
            };
            for request in first.into_iter().chain(requests.try_iter()) {
                self.take(request);
            }
            if Instant::now() >= next_sync {
                self.queue_all_boards();
                (next_sync, self.early_syncs) = (Instant::now() + SYNC_EVERY, 0);
            }
            if self.queue.len().min(self.lines) >= MANY {
                self.sync_together();
            }
            if let Some(board) = self.queue.pop_front() {
                self.save(board);
            }
        }
    }

    /// Syncs the whole disk. Whatever that fails to save stays queued, and is tried file by file.
    fn sync_together(&mut self) {
        let folders = [self.dir.games(), self.dir.open_games()];
        let synced = folders.iter().try_for_each(|folder| Ok(rustix::fs::syncfs(File::open(folder)?)?));
        self.lines = 0;
        for backlog in self.backlogs.values_mut() {
            backlog.tails.retain(|_, tail| !tail.is_saved_by(&synced));
        }
    }

    fn take(&mut self, request: Request) {
        match request {
            Request::Record { board, journals, trace } => {
                // The trace is written first, because it may tell more than the journal but never less.
                if let Some((game, text)) = trace.filter(|(game, _)| !self.given_up.contains(game)) {
                    self.append(board, &self.dir.game(&game).join(TRACE), None, text.as_bytes());
                }
                for (game, line) in &journals {
                    self.append_to_journal(board, game, line);
                }
                if !journals.is_empty() {
                    self.save_early(board);
                }
            }
            Request::Sheets(sheets) if self.given_up.contains(&sheets.game) => {}
            Request::Sheets(sheets) => {
                self.queue.push_back(sheets.board);
                self.backlog(sheets.board).sheets.push_back(sheets);
            }
            Request::NextGame { board, line } => self.backlog(board).next_game = Some(line),
            Request::Discard(game) => self.discard(&game),
            Request::Close(game) => drop(self.closing.insert(game)),
            Request::Heartbeat(heartbeat) => {
                if let Err(error) = self.beat(&heartbeat) {
                    tracing::debug!("cannot write the heartbeat: {error}");
                }
            }
            Request::Sync { board, number } => self.save_first(board).awaited = Some(number),
            Request::SyncGame(game, reply) => {
                if let Some(board) = self.board_with_unsaved(&game) {
                    self.save_first(board).waiting.push(reply);
                }
            }
            Request::SyncBoard(board, reply) => {
                self.save(board);
                reply.send(()).ok();
            }
            Request::Reload(board, reply) => drop(reply.send(self.reload(board))),
            Request::Read(game, reply) => {
                let own = self.read(&self.dir.game(&game).join(JOURNAL));
                reply
                    .send(
                        own.or_else(|error| {
                            read_file(&self.dir.copy(&game).join(JOURNAL)).map_err(|_| error)
                        }),
                    )
                    .ok();
            }
            Request::TakeUp(game, reply) => drop(reply.send(self.take_up(&game))),
            Request::GiveUp(game, reply) => drop(reply.send(self.give_up(&game))),
            Request::CatchUp(reply) => drop(reply.send(())),
            Request::Reopen(game, reply) => drop(reply.send(self.reopen(&game))),
            Request::Stop(reply) => {
                // Filing a game's sheets adds a receipt to its journal, which the second pass saves.
                for _ in 0..2 {
                    self.queue_all_boards();
                    while let Some(board) = self.queue.pop_front() {
                        self.save(board);
                    }
                }
                reply.send(self.backlogs.is_empty()).ok();
            }
        }
    }

    fn backlog(&mut self, board: u32) -> &mut Backlog {
        self.backlogs.entry(board).or_default()
    }

    fn save_early(&mut self, board: u32) {
        let is_large_hall = self.backlogs.len() >= MANY;
        if self.early_syncs < MOST_EARLY_SYNCS && !is_large_hall && !self.queue.contains(&board) {
            self.early_syncs += 1;
            self.queue.push_back(board);
        }
    }

    fn save_first(&mut self, board: u32) -> &mut Backlog {
        self.queue.push_front(board);
        self.backlog(board)
    }

    fn board_with_unsaved(&self, game: &str) -> Option<u32> {
        let journal = self.dir.game(game).join(JOURNAL);
        let owes = |backlog: &Backlog| {
            backlog.tails.contains_key(&journal) || backlog.sheets.iter().any(|sheets| sheets.game == game)
        };
        self.backlogs.iter().find(|(_, backlog)| owes(backlog)).map(|(&board, _)| board)
    }

    fn append_to_journal(&mut self, board: u32, game: &str, line: &[u8]) {
        if self.given_up.contains(game) {
            return;
        }
        let (path, marker) = (self.dir.game(game).join(JOURNAL), self.dir.open_games().join(game));
        if self.has_lost_lines(board, &path, &marker) {
            self.notices.send(board, Notice::Fault(EquipmentFault::JournalEmptied { game: game.to_owned() }));
        }
        self.append(board, &path, Some(marker), line);
        self.tell_of(game);
    }

    fn tell_of(&self, game: &str) {
        if let Some(changed) = &self.changed_games {
            changed.send(game.to_owned()).ok();
        }
    }

    fn has_lost_lines(&self, board: u32, journal: &Path, marker: &Path) -> bool {
        let length = match fs::metadata(journal) {
            Ok(file) => file.len(),
            Err(error) if error.kind() == io::ErrorKind::NotFound => 0,
            Err(_) => return false,
        };
        match self.backlogs.get(&board).and_then(|backlog| backlog.tails.get(journal)) {
            Some(tail) => tail.is_cut(length),
            None => length == 0 && was_journal_written(marker),
        }
    }

    fn append(&mut self, board: u32, path: &Path, marker: Option<PathBuf>, bytes: &[u8]) {
        self.lines += 1;
        let tail =
            self.backlog(board).tails.entry(path.to_owned()).or_insert_with(|| Box::new(Tail::new(marker)));
        tail.push(bytes);
        if let Err(error) = tail.write(path) {
            self.fail(board, &error);
        }
    }

    fn queue_all_boards(&mut self) {
        if let Some(Err(error)) = self.heartbeat.as_ref().map(File::sync_data) {
            tracing::debug!("cannot sync the heartbeat: {error}");
        }
        let queued: BTreeSet<u32> = self.queue.iter().copied().collect();
        self.queue.extend(self.backlogs.keys().filter(|board| !queued.contains(board)));
        for game in std::mem::take(&mut self.closing) {
            if self.board_with_unsaved(&game).is_some() {
                self.closing.insert(game);
            } else {
                fs::remove_file(self.dir.open_games().join(game)).ok();
            }
        }
    }

    fn save(&mut self, board: u32) {
        let Some(mut backlog) = self.backlogs.remove(&board) else {
            return;
        };
        let mut receipts = Vec::new();
        match self.flush(board, &mut backlog, &mut receipts) {
            Ok(()) if backlog.awaited.is_some() || backlog.failing => {
                self.notices.send(board, Notice::Saved(backlog.awaited.unwrap_or(0)));
            }
            Ok(()) => {}
            Err(error) => {
                self.backlogs.insert(board, backlog);
                self.fail(board, &error);
            }
        }
        for SheetFiles { game, receipt, unprinted, .. } in receipts {
            self.append_to_journal(board, &game, &receipt);
            tracing::info!(board, "the sheets are in {}", self.dir.game(&game).display());
            if unprinted {
                self.notices.send(board, Notice::Sheets { game, state: PrintState::Saved });
            }
        }
    }

    fn flush(&self, board: u32, backlog: &mut Backlog, filed: &mut Vec<SheetFiles>) -> io::Result<()> {
        // One file that cannot be written does not keep the others from the disk.
        let mut outcome = Ok(());
        backlog.tails.retain(|path, tail| tail.sync(path).map_err(|error| outcome = Err(error)).is_err());
        outcome?;
        backlog.waiting.clear();
        if let Some(line) = &backlog.next_game {
            let path = self.dir.next_game(board);
            if !line.is_empty() {
                replace(&path, line).and_then(|()| path.ancestors().take(2).try_for_each(sync_folder_of))?;
            } else if path.exists() {
                fs::remove_file(&path).and_then(|()| sync_folder_of(&path))?;
            }
            backlog.next_game = None;
        }
        while let Some(sheets) = backlog.sheets.front() {
            let folder = self.dir.game(&sheets.game);
            sheets.files.iter().try_for_each(|(name, contents)| replace(&folder.join(name), contents))?;
            sync_folder_of(&folder.join(JOURNAL))?;
            filed.extend(backlog.sheets.pop_front());
        }
        Ok(())
    }

    fn fail(&mut self, board: u32, error: &io::Error) {
        if !std::mem::replace(&mut self.backlog(board).failing, true) {
            let fault = EquipmentFault::CannotSave {
                folder: self.dir.root().to_owned(),
                reason: error.to_string(),
                is_full: error.kind() == io::ErrorKind::StorageFull,
            };
            self.notices.send(board, Notice::Fault(fault));
        }
    }

    fn discard(&mut self, game: &str) {
        self.drop_unsaved(game);
        if self.changed_games.is_some() {
            let note = self.dir.discarded().join(game);
            make_folder_of(&note).and_then(|()| File::create(note)).ok();
        }
        // If this fails, what is left is a journal without moves, which does no harm.
        fs::remove_file(self.dir.open_games().join(game)).ok();
        fs::remove_dir_all(self.dir.game(game)).ok();
        self.tell_of(game);
    }

    fn drop_unsaved(&mut self, game: &str) {
        let folder = self.dir.game(game);
        for backlog in self.backlogs.values_mut() {
            backlog.tails.retain(|path, _| !path.starts_with(&folder));
            backlog.sheets.retain(|sheets| sheets.game != game);
        }
    }

    fn take_up(&mut self, game: &str) -> io::Result<()> {
        let folder = self.dir.game(game);
        make_folder_of(&folder)?;
        fs::rename(self.dir.copy(game), &folder)?;
        self.given_up.remove(game);
        self.tell_of(game);
        sync_folder_of(&folder)
    }

    /// A game can leave this computer more than once, so its folder gets the first name that is free.
    fn give_up(&mut self, game: &str) -> io::Result<PathBuf> {
        self.drop_unsaved(game);
        self.given_up.insert(game.to_owned());
        let (mut aside, mut count) = (self.dir.taken_over().join(game), 1);
        while aside.exists() {
            count += 1;
            aside.set_extension(count.to_string());
        }
        make_folder_of(&aside)?;
        fs::remove_file(self.dir.open_games().join(game)).ok();
        fs::rename(self.dir.game(game), &aside)?;
        sync_folder_of(&aside).map(|()| aside)
    }

    fn beat(&mut self, heartbeat: &Heartbeat) -> io::Result<()> {
        let file = match self.heartbeat.take() {
            Some(file) => file,
            None => OpenOptions::new().write(true).create(true).truncate(false).open(self.dir.heartbeat())?,
        };
        let mut line = to_checked_line(heartbeat);
        line.resize(HEARTBEAT_BYTES, b' ');
        self.heartbeat.insert(file).write_all_at(&line, 0)
    }

    fn reload(&mut self, board: u32) -> super::Recovered {
        // The new table has to be told again if the disk is failing.
        self.backlogs.entry(board).and_modify(|backlog| backlog.failing = false);
        self.save(board);
        let tails = self.backlogs.get(&board).map(|backlog| &backlog.tails);
        let unsaved = tails
            .into_iter()
            .flat_map(BTreeMap::keys)
            .filter_map(|path| Some(path.parent()?.file_name()?.to_str()?.to_owned()));
        Recovery::of_board(&self.dir, board, unsaved.collect(), |path| self.read(path))
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.backlogs.values().find_map(|backlog| backlog.tails.get(path)) {
            Some(tail) => Ok(tail.complete(read_file(path).unwrap_or_default())),
            None => read_file(path),
        }
    }

    /// Marks the game as open again, so that any new sheets or mail for it survive a crash.
    fn reopen(&mut self, game: &str) -> io::Result<()> {
        let marker = self.dir.open_games().join(game);
        self.closing.remove(game);
        // If lines are still being added, a part of one is not torn, and its rest will follow.
        let journal = self.dir.game(game).join(JOURNAL);
        if !self.backlogs.values().any(|backlog| backlog.tails.contains_key(&journal)) {
            cut(&journal, intact_length(&read_file(&journal)?));
        }
        make_folder_of(&marker)?;
        File::create(&marker)?;
        note_journal_written(&marker);
        sync_folder_of(&marker)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_journal_line_is_synced_at_once_unless_the_hall_is_busy() {
        let folder = tempfile::tempdir().unwrap();
        let mut writer = Writer::new(StateDir::new(folder.path()), Notices::channel().0, None);
        writer.take(Request::Record {
            board: 99,
            journals: Vec::new(),
            trace: Some(("b99".into(), "1\n".into())),
        });
        for board in [1].into_iter().chain(1..=30) {
            let journals = vec![(format!("b{board}"), b"line\n".to_vec())];
            writer.take(Request::Record { board, journals, trace: None });
        }
        assert!(writer.queue.into_iter().eq(1..=16));
    }

    #[test]
    fn reopening_a_journal_cuts_off_a_torn_line_and_no_whole_one() {
        let folder = tempfile::tempdir().unwrap();
        let mut writer = Writer::new(StateDir::new(folder.path()), Notices::channel().0, None);
        let journal = writer.dir.game("g").join(JOURNAL);
        replace(&journal, b"old\nto").unwrap();
        writer.reopen("g").unwrap();
        writer.append_to_journal(1, "g", b"receipt\n");
        writer.reopen("g").unwrap();
        writer.save(1);
        writer.reopen("g").unwrap();
        assert_eq!(fs::read_to_string(journal).unwrap(), "old\nreceipt\n");
    }

    #[test]
    fn a_stop_saves_the_last_sheets_and_their_receipt() {
        let folder = tempfile::tempdir().unwrap();
        let mut writer = Writer::new(StateDir::new(folder.path()), Notices::channel().0, None);
        let (files, receipt) = (vec![("game.pgn".to_owned(), b"*".to_vec())], b"filed\n".to_vec());
        writer.take(Request::Sheets(SheetFiles {
            board: 1,
            game: "g".into(),
            files,
            receipt,
            unprinted: false,
        }));
        let (reply, mut all_is_saved) = oneshot::channel();
        writer.take(Request::Stop(reply));
        assert_eq!(all_is_saved.try_recv(), Ok(true));
        assert_eq!(fs::read_to_string(writer.dir.game("g").join(JOURNAL)).unwrap(), "filed\n");
    }
}
