//! This computer's part in a hall of several. `crate::cluster` describes the messages.
//!
//! There are two connections to the broker, each on a thread of low priority. One carries the live messages and the
//! calls. The other carries the log, and its thread also reads and writes the disk. No table waits for either.

pub mod broker;
mod calls;
mod faults;
mod handover;
mod live;
mod log;
mod own_games;
mod publish;
mod remote_boards;
mod stored;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_nats::{Client, jetstream};
pub use calls::{CallError, Contact, Incoming};
use live::LiveChannels;
use tokio::sync::{Notify, mpsc, oneshot, watch};
use tokio::time::timeout;

use crate::api::{ComputerName, Notice, Notices, Snapshots, TableViews, Update};
use crate::cluster::{Directory, Envelope, HallCall, HeldBoard, OutletCall};
use crate::config::{self, Settings};
use crate::daemon::storage::{StateDir, Storage, game_ids};
use crate::daemon::threads::{spawn_low_priority, start_runtime};
use crate::daemon::timeline::Timeline;
use crate::game::Recipient;
use crate::game::equipment::ClusterFault;
use crate::time::Moment;
use crate::tournament::Ledger;

const RETRY: Duration = Duration::from_secs(1);
/// The daemon waits this long for the broker as it starts and stops.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Cluster(Arc<Shared>);

pub struct Shared {
    pub settings: config::Cluster,
    /// This is marked as changed whenever anything but the lines of a game has.
    pub directory: watch::Sender<Directory>,
    pub peers: watch::Sender<BTreeMap<ComputerName, Peer>>,
    pub own: watch::Sender<OwnState>,
    /// Another computer owns these games now, and they are still among this one's.
    pub lost_games: watch::Sender<BTreeSet<String>>,
    /// This has the id of each copy that has changed since the broadcast last looked.
    pub changed_copies: watch::Sender<BTreeSet<String>>,
    /// This has the id of each copy whose heading may have changed since the hall last looked.
    pub relisted_copies: watch::Sender<BTreeSet<String>>,
    identity: u64,
    run: u64,
    timeline: Timeline,
    state_dir: StateDir,
    storage: Storage,
    membership: watch::Sender<Membership>,
    /// The directory has the log up to this entry.
    read_up_to: watch::Sender<u64>,
    /// These are there for as long as their connections are.
    live_client: watch::Sender<Option<Client>>,
    log_context: watch::Sender<Option<jetstream::Context>>,
    /// These are the faults that only this computer can know of, with when each was last seen.
    noted_faults: watch::Sender<Vec<(Moment, ClusterFault)>>,
    saving: Mutex<()>,
    flushes: mpsc::UnboundedSender<oneshot::Sender<u64>>,
    /// These are for boards that this computer does not have.
    pub remote_notices: mpsc::UnboundedSender<(u32, Notice)>,
    /// A round's file may have changed.
    pub sources_changed: Notify,
}

#[derive(Clone, Debug, PartialEq)]
enum Membership {
    Joining,
    /// The log has been read to its end, and has this computer's name.
    Member,
    Out(ClusterFault),
}

/// What is known of another computer from its live messages.
#[derive(Clone, Copy, Debug)]
pub struct Peer {
    pub is_in_reach: bool,
    pub last_heard: Moment,
    run: u64,
    live_number: u64,
}

/// What the hall wants the other computers to know. Nothing of it is sent until it is all there.
#[derive(Clone, Default, PartialEq)]
pub struct OwnState {
    pub boards: Option<BTreeMap<u32, HeldBoard>>,
    pub ledger: Option<Ledger>,
}

/// What the cluster needs of the rest of the daemon.
pub struct Parts<'a> {
    pub settings: &'a Settings,
    pub timeline: Timeline,
    pub state_dir: &'a StateDir,
    pub storage: &'a Storage,
    pub changed_games: mpsc::UnboundedReceiver<String>,
    pub own_boards: TableViews,
    pub notices: &'a Notices,
}

/// The ends of the channels by which the cluster is joined to the rest of the daemon.
pub struct Channels {
    /// This shows this computer's boards and all the others'.
    pub all_boards: TableViews,
    pub own_updates: mpsc::UnboundedSender<Update>,
    pub remote_updates: mpsc::UnboundedReceiver<Update>,

    pub hall_calls: mpsc::UnboundedReceiver<Incoming<HallCall>>,
    pub outlet_calls: mpsc::UnboundedReceiver<Incoming<OutletCall>>,
    /// This has the id of each copy that has begun, ended or been corrected.
    pub copy_news: mpsc::UnboundedReceiver<String>,
    /// The remote updates are sent from this runtime.
    pub runtime: tokio::runtime::Handle,
}

impl std::ops::Deref for Cluster {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl Cluster {
    /// Returns `None` if the hall has only this computer.
    pub fn start(parts: Parts) -> anyhow::Result<Option<(Self, Channels)>> {
        let Parts { settings, timeline, state_dir, storage, changed_games, own_boards, notices } = parts;
        let mails_a_director = settings.mailed_copies().contains(&Recipient::Organizer);
        let Some(settings) = settings.cluster.clone() else {
            return Ok(None);
        };
        let (state_dir, storage, notices) = (state_dir.clone(), storage.clone(), notices.clone());
        let (flushes, flush_requests) = mpsc::unbounded_channel();
        let (remote_notices, notices_for_remote_boards) = mpsc::unbounded_channel();
        let directory = stored::load_directory(&state_dir, &settings.name);
        let cluster = Self(Arc::new(Shared {
            identity: stored::identity(&state_dir),
            run: fastrand::u64(..),
            lost_games: watch::Sender::new(handover::lost_games(&directory, &state_dir, &settings.name)),
            read_up_to: watch::Sender::new(directory.position.sequence),
            directory: watch::Sender::new(directory),
            peers: watch::Sender::default(),
            own: watch::Sender::default(),
            changed_copies: watch::Sender::default(),
            relisted_copies: watch::Sender::default(),
            membership: watch::Sender::new(Membership::Joining),
            live_client: watch::Sender::default(),
            log_context: watch::Sender::default(),
            noted_faults: watch::Sender::default(),
            sources_changed: Notify::new(),
            saving: Mutex::default(),
            flushes,
            remote_notices,
            settings,
            timeline,
            state_dir,
            storage,
        }));
        let (own_updates, updates) = mpsc::unbounded_channel();
        let (to_bus, remote_updates) = mpsc::unbounded_channel();

        let (to_hall, hall_calls) = mpsc::unbounded_channel();
        let (to_outlets, outlet_calls) = mpsc::unbounded_channel();
        let (copy_sender, copy_news) = mpsc::unbounded_channel();
        let all = watch::Sender::new(Snapshots::new());
        let all_boards = TableViews::new(all.subscribe());

        let runtime = start_runtime(|work| spawn_low_priority("live", work))?;
        let remote = remote_boards::RemoteBoards::new(cluster.clone(), own_boards.clone(), all, to_bus);
        let channels = LiveChannels { updates, notices: notices_for_remote_boards, to_hall, to_outlets };
        runtime.spawn(live::run(cluster.clone(), own_boards, remote, channels));
        runtime.spawn(faults::report(cluster.clone(), all_boards.clone(), notices));
        let publisher =
            publish::Publisher::new(cluster.clone(), mails_a_director, changed_games, flush_requests);
        start_runtime(|work| spawn_low_priority("log", work))?.spawn(log::run(
            cluster.clone(),
            publisher,
            copy_sender,
        ));
        let channels = Channels {
            all_boards,
            own_updates,
            remote_updates,
            hall_calls,
            outlet_calls,
            copy_news,
            runtime,
        };
        Ok(Some((cluster, channels)))
    }

    pub fn name(&self) -> &ComputerName {
        &self.settings.name
    }

    /// A game in progress may have been taken over, and must then not be restored. So this waits briefly for the
    /// broker, unless that refuses at once. Returns whether any game has been given up.
    pub async fn give_up_games_lost_while_away(&self) -> bool {
        if !game_ids(&self.state_dir.open_games()).is_empty() {
            let mut membership = self.membership.subscribe();
            timeout(LONGEST_WAIT, membership.wait_for(|membership| *membership != Membership::Joining))
                .await
                .ok();
        }
        let lost = self.lost_games.send_replace(BTreeSet::new());
        for id in &lost {
            self.give_up_game(id).await;
        }
        !lost.is_empty()
    }

    /// Says why this computer cannot change what the whole hall shares, if it cannot.
    pub fn require_membership(&self) -> Result<(), String> {
        match &*self.membership.borrow() {
            Membership::Member => Ok(()),
            Membership::Joining => {
                Err("this computer is still catching up with the others; try again in a moment".to_owned())
            }
            Membership::Out(fault) => Err(fault.to_string()),
        }
    }

    pub fn is_in_reach(&self, computer: &ComputerName) -> bool {
        self.peers.borrow().get(computer).is_some_and(|peer| peer.is_in_reach)
    }

    /// Returns the owner of a board, unless that is this computer or there is none.
    pub fn other_owner_of_board(&self, number: u32) -> Option<ComputerName> {
        self.directory
            .borrow()
            .board(number)
            .map(|(owner, _)| owner.clone())
            .filter(|owner| owner != self.name())
    }

    pub fn other_owner_of_game(&self, id: &str) -> Option<ComputerName> {
        self.directory
            .borrow()
            .games
            .get(id)
            .map(|game| game.owner.clone())
            .filter(|owner| owner != self.name())
    }

    /// Puts all that this computer has into the log, and returns how far the log must be read for that.
    pub async fn flush(&self) -> Option<u64> {
        self.require_membership().ok()?;
        self.storage.catch_up().await;
        let (reply, sequence) = oneshot::channel();
        self.flushes.send(reply).ok();
        sequence.await.ok()
    }

    /// This can wait for ever, so give it a time limit.
    pub async fn read_log_up_to(&self, sequence: u64) {
        self.read_up_to.subscribe().wait_for(|&read| read >= sequence).await.ok();
    }

    /// Sends what is left to send, and tells the others that this computer is going.
    pub async fn stop(&self) {
        timeout(LONGEST_WAIT, self.flush()).await.ok();
        timeout(LONGEST_WAIT, live::say_goodbye(self)).await.ok();
        self.keep_claims().await;
    }

    fn envelope<T>(&self, content: T) -> Envelope<T> {
        Envelope::new(self.name().clone(), self.timeline.now(), content)
    }

    fn set_membership(&self, membership: Membership) {
        let has_joined = membership == Membership::Member;
        let is_news = self.membership.send_if_modified(|own| std::mem::replace(own, membership) != *own);
        if is_news && has_joined {
            tracing::info!("joined the hall at {} as {}", self.settings.url, self.name());
        }
    }
}
