//! Keeps the [`Broadcast`] up to date, and gives it to the folder, to Lichess and to the spectators' page.
//!
//! Each game is read from its journal as that stood a delay ago. So a restart has nothing to remember.

mod faults;
mod folder;
pub mod lichess;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use folder::Folder;
use lichess::LichessHandle;
use tokio::sync::watch;

use super::event::Subscription;
use super::{Context, OutletEvent, Subscribers};
use crate::broadcast::{Broadcast, Lineup, Release, ShownGame};
use crate::daemon::cluster::Cluster;
use crate::daemon::storage::{JOURNAL, StateDir, game_ids, read_file};
use crate::daemon::threads::spawn_low_priority;
use crate::time::Moment;

const PASS: Duration = Duration::from_millis(500);

/// If nothing is broadcast, this leads nowhere.
#[derive(Clone)]
pub struct BroadcastHandle {
    /// The hall says here which games there are.
    pub lineup: watch::Sender<Arc<Lineup>>,
    pub shown: watch::Receiver<Arc<Broadcast>>,
    pub lichess: LichessHandle,
}

#[derive(Default)]
struct Followed {
    /// The length of the game's journal when that was last read.
    length: Option<u64>,
    /// This is `None` until the journal has been read.
    release: Option<Release>,
}

struct Broadcaster {
    state_dir: StateDir,
    cluster: Option<Cluster>,
    lineup: watch::Receiver<Arc<Lineup>>,
    retirements: Subscription,
    games: BTreeMap<String, Followed>,
    /// These are the lineup's pairings, and its held games as they were seated, with their ids.
    seated: Vec<(Option<String>, Arc<ShownGame>)>,
    shown: watch::Sender<Arc<Broadcast>>,
    folder: Option<Folder>,
}

pub fn start(context: &Context, subscribers: &mut Subscribers) -> io::Result<BroadcastHandle> {
    let (settings, lineup, shown) =
        (&context.settings.broadcast, watch::Sender::default(), watch::Sender::default());
    let handle = BroadcastHandle {
        lichess: lichess::start(context, shown.subscribe()),
        shown: shown.subscribe(),
        lineup,
    };
    if context.settings.broadcasts() {
        let mut broadcaster = Broadcaster {
            state_dir: context.state_dir.clone(),
            cluster: context.cluster.cloned(),
            lineup: handle.lineup.subscribe(),
            retirements: subscribers.subscribe(|event| matches!(event, OutletEvent::Retired(_))),
            games: BTreeMap::new(),
            seated: Vec::new(),
            shown,
            folder: settings.folder.clone().map(|root| Folder::new(root, context)),
        };
        let (timeline, delay) = (context.timeline, settings.delay);
        spawn_low_priority("broadcast", move || {
            loop {
                std::thread::sleep(PASS);
                broadcaster.pass(timeline.delayed(delay));
            }
        })?;
    }
    Ok(handle)
}

impl Broadcaster {
    fn pass(&mut self, until: Moment) {
        // Only an open game's journal can grow. A game stays open until its retirement is dropped, after this pass.
        let _retiring: Vec<_> = std::iter::from_fn(|| self.retirements.try_recv().ok()).collect();
        let open = game_ids(&self.state_dir.open_games());
        let (lineup, is_new) = {
            let lineup = self.lineup.borrow_and_update();
            (lineup.clone(), lineup.has_changed())
        };
        if is_new {
            self.take_lineup(&lineup);
        }
        for id in self.cluster.iter().flat_map(|cluster| cluster.changed_copies.send_replace(BTreeSet::new()))
        {
            self.games.entry(id).and_modify(|game| game.length = None);
        }
        if self.read_journals(&open, until) || is_new {
            let released = self.games.values().filter_map(|game| game.release.as_ref()?.game.clone());
            let is_read = |id: &String| self.games.get(id).is_some_and(|game| game.release.is_some());
            let seated = self.seated.iter().filter(|(id, _)| !id.as_ref().is_some_and(is_read));
            let broadcast =
                Broadcast::of(released.chain(seated.map(|(_, game)| game.clone())), lineup.events.clone());
            self.shown.send_replace(Arc::new(broadcast));
        }
        if let Some(folder) = &mut self.folder {
            let former =
                self.games.values().flat_map(|game| &game.release).flat_map(|release| &release.folders);
            let broadcast = self.shown.borrow().clone();
            folder.follow(&broadcast, former, &lineup.games);
        }
    }

    fn take_lineup(&mut self, lineup: &Lineup) {
        let mut before = std::mem::take(&mut self.games);
        self.games =
            lineup.games.iter().map(|id| (id.clone(), before.remove(id).unwrap_or_default())).collect();
        let seated = lineup
            .held
            .iter()
            .filter_map(|game| Some((game.id().map(str::to_owned), Arc::new(ShownGame::pairing_of(game)?))));
        self.seated = seated.collect();
    }

    /// Returns whether any game now shows something else. If a journal cannot be read, its game stays as it was.
    fn read_journals(&mut self, open: &BTreeSet<String>, until: Moment) -> bool {
        let mut has_changed = false;
        for (id, game) in &mut self.games {
            let is_due =
                game.release.as_ref().and_then(|release| release.due).is_some_and(|due| due <= until);
            if !is_due && game.length.is_some() && !open.contains(id) {
                continue;
            }
            let path = self.state_dir.game_or_copy(id).join(JOURNAL);
            let length = fs::metadata(&path).ok().map(|file| file.len());
            if (game.length != length || is_due)
                && let Some(release) = read_file(&path).ok().and_then(|journal| Release::of(&journal, until))
            {
                has_changed |= game.release.as_ref().is_none_or(|old| old.game != release.game);
                *game = Followed { length, release: Some(release) };
            }
        }
        has_changed
    }
}
