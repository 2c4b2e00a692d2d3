//! Keeps `round-N/game-K.pgn` for broadcast tools.
//!
//! Each file is made from its game's journal as that stood a delay ago. So nothing can come out
//! early, and a restart has nothing to remember.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use super::event::Subscription;
use super::{Context, OutletEvent, Subscribers};
use crate::api::{Notice, Notices};
use crate::config::Broadcast;
use crate::daemon::storage::{JOURNAL, StateDir, game_ids, read_file};
use crate::daemon::threads::spawn_low_priority;
use crate::daemon::timeline::{Timeline, uptime};
use crate::game::equipment::{EquipmentFault, Subject};
use crate::game::{Filing, Heading, Medium};
use crate::journal;
use crate::scoresheet::{LiveGame, live_path};
use crate::time::{Alarm, Moment};

const PASS: Duration = Duration::from_millis(500);

#[derive(Default)]
struct Followed {
    /// The length of the game's journal when that was last read.
    length: Option<u64>,
    /// When more of what was read may be shown.
    due: Option<Moment>,
    path: Option<PathBuf>,
    /// The earlier game whose file this one has taken.
    displaced: Option<String>,
    /// Whether the game was no longer open at the last pass.
    closed: bool,
    has_fault: bool,
}

struct Broadcaster {
    settings: Broadcast,
    state_dir: StateDir,
    notices: Notices,
    games: BTreeMap<String, Followed>,
}

pub fn start(context: &Context, subscribers: &mut Subscribers) -> io::Result<()> {
    let Some(settings) = context.settings.broadcast.clone() else {
        return Ok(());
    };
    let (state_dir, notices, timeline) =
        (context.state_dir.clone(), context.notices.clone(), context.timeline);
    let broadcaster = Broadcaster { settings, state_dir, notices, games: BTreeMap::new() };
    let events = subscribers.subscribe(|event| matches!(event, OutletEvent::Retired(_)));
    spawn_low_priority("broadcast", move || broadcaster.run(events, timeline))
}

impl Broadcaster {
    fn run(mut self, mut events: Subscription, timeline: Timeline) {
        let mut retiring = Vec::new();
        loop {
            std::thread::sleep(PASS);
            // Nobody can be sure how long a reboot took, so that time does not count towards the delay.
            if uptime() >= self.settings.delay {
                while let Ok(OutletEvent::Retired(retirement)) = events.try_recv() {
                    retiring.push(retirement);
                }
                self.pass(timeline.now() - self.settings.delay);
                // A game stays open, and so is found after a restart, until the last of it has been shown.
                retiring.retain(|retirement| {
                    self.games.get(retirement.game()).is_some_and(|game| game.due.is_some())
                });
            }
        }
    }

    fn pass(&mut self, shown: Moment) {
        let open = game_ids(&self.state_dir.open_games());
        // A game that is discarded stops being open just before its folder goes, so it gets one more pass.
        let has_left = |id: &String, game: &mut Followed| {
            std::mem::replace(&mut game.closed, !open.contains(id)) && game.closed
        };
        let left: Vec<_> = self.games.extract_if(.., has_left).collect();
        for (id, mut game) in left {
            // Its folder has gone because its first move was taken back, so the game never began.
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

    /// A journal that cannot be read is skipped, because it was reported when the daemon started.
    fn publish(&mut self, id: &str, followed: &mut Followed, shown: Moment) -> io::Result<()> {
        let journal = read_file(&self.state_dir.game(id).join(JOURNAL));
        let Some(past) = journal.ok().and_then(|bytes| journal::read_until(&bytes, shown).ok()) else {
            return Ok(());
        };
        let mut alarm = Alarm::new(shown);
        let pgn = past.journal.game.as_ref().and_then(|game| {
            LiveGame { game, last_written: past.journal.last_written, last_moved: past.moved }.pgn(&mut alarm)
        });
        followed.due = alarm.next().into_iter().chain(past.next).min();
        let Some((pgn, game)) =
            pgn.zip(past.journal.game).filter(|(_, game)| game.rules().medium != Medium::Clock)
        else {
            return Ok(());
        };
        let place = |heading: &Heading| self.settings.folder.join(PathBuf::from_iter(live_path(heading)));
        let path = followed.path.insert(place(game.heading()));
        if game.is_void() {
            return self.withdraw(&path.clone(), id, &mut followed.displaced, shown);
        }
        let former_paths: Vec<_> = past.former.iter().map(place).filter(|former| former != path).collect();
        for former in former_paths {
            self.withdraw(&former, id, &mut followed.displaced, shown)?;
        }
        // A rematch and the game before it share a file. The later game keeps it, unless that game was
        // discarded.
        let old = fs::read_to_string(&path).unwrap_or_default();
        let other = game_in(&old).filter(|&other| other != id && Filing::board_in(other).is_some());
        if old == pgn || other.is_some_and(|other| other > id && self.state_dir.game(other).exists()) {
            return Ok(());
        }
        if let Some(other) = other {
            followed.displaced = Some(other.to_owned());
        }
        // The draft has another extension, because broadcast tools send every .pgn file that they find.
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
        if std::mem::replace(&mut game.has_fault, error.is_some()) != game.has_fault {
            let folder = self.settings.folder.clone();
            let fault = error.map(|error| EquipmentFault::Broadcast { folder, reason: error.to_string() });
            let notice = Notice::Faults(Subject::Broadcast, fault.into_iter().collect());
            self.notices.send(Filing::board_in(id).unwrap_or(0), notice);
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
