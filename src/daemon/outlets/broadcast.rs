//! Keeps `round-N/game-K.pgn` for broadcast tools.
//!
//! Each file is made from its game's journal as that stood a delay ago. So nothing can come out
//! early, and a restart has nothing to remember.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, io};

use crate::config::Broadcast;
use crate::daemon::outlets::mail::{self, Mailer};
use crate::daemon::storage::{JOURNAL, StateDir, game_ids, read_file};
use crate::daemon::tables::handle::{TableMessage, Tables};
use crate::daemon::timeline::{Timeline, uptime};
use crate::game::{Filing, Heading, IncidentKind, Medium};
use crate::journal;
use crate::scoresheet::{live_path, live_pgn};
use crate::time::{Alarm, Moment};

const PASS: Duration = Duration::from_millis(500);

pub struct BroadcastHandle(mpsc::Sender<String>);

#[derive(Default)]
struct Followed {
    /// Of its journal, when that was last read.
    length: Option<u64>,
    /// When there is more to show of what was read.
    due: Option<Moment>,
    path: Option<PathBuf>,
    /// The earlier game whose file this one has taken.
    displaced: Option<String>,
    /// It was no longer open at the last pass.
    closed: bool,
    troubled: bool,
}

struct Broadcaster {
    settings: Broadcast,
    state_dir: StateDir,
    tables: Tables,
    games: BTreeMap<String, Followed>,
}

impl BroadcastHandle {
    pub fn start(
        settings: Broadcast,
        state_dir: StateDir,
        timeline: Timeline,
        tables: Tables,
        mailer: Mailer,
    ) -> io::Result<Self> {
        let (sender, retired) = mpsc::channel::<String>();
        let mut broadcaster = Broadcaster { settings, state_dir, tables, games: BTreeMap::new() };
        crate::daemon::threads::spawn_behind("broadcast", move || {
            let mut retiring = BTreeSet::new();
            loop {
                std::thread::sleep(PASS);
                // Nobody can vouch for the time that a reboot took, so it counts for nothing.
                if uptime() >= broadcaster.settings.delay {
                    retiring.extend(retired.try_iter());
                    broadcaster.pass(timeline.now() - broadcaster.settings.delay);
                    let is_out =
                        |id: &String| broadcaster.games.get(id).is_none_or(|game| game.due.is_none());
                    retiring.extract_if(.., is_out).for_each(|id| mailer.send(mail::Task::Retire(id)));
                }
            }
        })?;
        Ok(Self(sender))
    }

    /// The game stays open, and so is found after a restart, until the last of it is out.
    pub fn retire(&self, game: String) {
        self.0.send(game).ok();
    }
}

impl Broadcaster {
    fn pass(&mut self, shown: Moment) {
        let open = game_ids(&self.state_dir.open_games());
        // A game that is discarded stops being open just before its folder goes, so it gets one more pass.
        let has_left = |id: &String, game: &mut Followed| {
            std::mem::replace(&mut game.closed, !open.contains(id)) && game.closed
        };
        let left: Vec<_> = self.games.extract_if(.., has_left).collect();
        for (id, mut game) in left {
            // Its first move was put back, so it was no game.
            if let Some(path) = game.path.filter(|_| !self.state_dir.game(&id).exists()) {
                self.withdraw(&path, &id, &mut game.displaced, shown).ok();
            }
        }
        for id in open {
            let mut game = self.games.remove(&id).unwrap_or_default();
            let length = fs::metadata(self.state_dir.game(&id).join(JOURNAL)).ok().map(|file| file.len());
            if length != game.length || game.due.is_some_and(|due| due <= shown) {
                (game.length, game.due) = (length, None);
                let outcome = self.publish(&id, &mut game, shown);
                self.report(&id, &mut game, outcome.err(), shown);
            }
            self.games.insert(id, game);
        }
    }

    /// A journal that cannot be read has been reported by whoever took its game up.
    fn publish(&mut self, id: &str, followed: &mut Followed, shown: Moment) -> io::Result<()> {
        let journal = read_file(&self.state_dir.game(id).join(JOURNAL));
        let Some(past) = journal.ok().and_then(|bytes| journal::read_until(&bytes, shown).ok()) else {
            return Ok(());
        };
        let mut alarm = Alarm::new(shown);
        let pgn = live_pgn(&past, &mut alarm);
        followed.due = alarm.next().into_iter().chain(past.next).min();
        let Some((pgn, game)) =
            pgn.zip(past.journal.game).filter(|(_, game)| game.rules().medium != Medium::Clock)
        else {
            return Ok(());
        };
        let place = |heading: &Heading| self.settings.folder.join(PathBuf::from_iter(live_path(heading)));
        let path = followed.path.insert(place(game.heading()));
        let former_paths: Vec<_> = past.former.iter().map(place).filter(|former| former != path).collect();
        for former in former_paths {
            self.withdraw(&former, id, &mut followed.displaced, shown)?;
        }
        // Of a rematch and the game before it, the later has the file, unless it turned out to be no game.
        let old = fs::read_to_string(&path).unwrap_or_default();
        let other = game_in(&old).filter(|&other| other != id && Filing::table_in(other).is_some());
        if old == pgn || other.is_some_and(|other| other > id && self.state_dir.game(other).exists()) {
            return Ok(());
        }
        if let Some(other) = other {
            followed.displaced = Some(other.to_owned());
        }
        // Under another ending first, as tools send every .pgn that they find.
        let draft = path.with_extension("part");
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(&draft, pgn)?;
        fs::rename(draft, path)
    }

    /// Takes a game out of the file at `path`, if that is its file. The file goes back to the game that it
    /// `displaced`, or to any open game that belongs there, and is removed if there is none.
    fn withdraw(
        &mut self,
        path: &Path,
        id: &str,
        displaced: &mut Option<String>,
        shown: Moment,
    ) -> io::Result<()> {
        if !holds(path, id) {
            return Ok(());
        }
        fs::remove_file(path)?;
        for other in
            self.games.values_mut().filter(|other| other.path.as_deref() == Some(path) && !other.closed)
        {
            other.due = Some(shown);
        }
        displaced.take().map_or(Ok(()), |earlier| self.publish(&earlier, &mut Followed::default(), shown))
    }

    fn report(&self, id: &str, game: &mut Followed, error: Option<io::Error>, shown: Moment) {
        if error.is_some() {
            game.due = Some(shown);
        }
        if std::mem::replace(&mut game.troubled, error.is_some()) != game.troubled {
            let folder = self.settings.folder.display();
            let text = error.map(|error| format!("cannot write the broadcast to {folder} ({error}); make that a folder that the daemon can write to"));
            self.tables.send(
                Filing::table_in(id).unwrap_or(0),
                TableMessage::Trouble(IncidentKind::Broadcast, text),
            );
        }
    }
}

fn game_in(pgn: &str) -> Option<&str> {
    pgn.lines().find_map(|line| line.strip_prefix("[GameId \"")?.strip_suffix("\"]"))
}

/// Whether the file at `path` is this game's.
fn holds(path: &Path, id: &str) -> bool {
    fs::read_to_string(path).is_ok_and(|pgn| game_in(&pgn) == Some(id))
}
