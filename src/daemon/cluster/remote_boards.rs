//! Shows the other computers' boards beside this one's, so that every front end sees one hall.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use tokio::sync::{mpsc, watch};
use tokio::time::{Interval, MissedTickBehavior};

use super::{Cluster, Peer};
use crate::api::{BoardInfo, ComputerName, Notice, Snapshot, Snapshots, TableViews, Update};
use crate::cluster::{Directory, Envelope, HeldBoard, Live, LiveMessage};
use crate::daemon::storage::{JOURNAL, read_file};
use crate::game::equipment::{ClusterFault, EquipmentFault};
use crate::game::{Incident, Problem};
use crate::journal;
use crate::table::{Calendar, Event, Interruption, Phase, Remembered, Table, for_board};
use crate::time::{Moment, Shift};

/// A computer is out of reach after this long without a message. It sends one every second.
const LONGEST_SILENCE: Duration = Duration::from_secs(4);
const LOOK: Duration = Duration::from_millis(500);
/// A shift is kept until it is this far out, so that the clocks on a page do not jitter with the network.
const LARGEST_DRIFT: Duration = Duration::from_millis(100);

pub struct RemoteBoards {
    cluster: Cluster,
    own: TableViews,
    directory: watch::Receiver<Directory>,
    all: watch::Sender<Snapshots>,
    to_bus: mpsc::UnboundedSender<Update>,
    senders: BTreeMap<ComputerName, Sender>,
    shown: BTreeMap<u32, Shown>,
    started: Moment,
    ticks: Option<Interval>,
}

/// What one other computer has sent.
#[derive(Default)]
struct Sender {
    shift: Shift,
    boards: BTreeMap<u32, Arc<Snapshot>>,
    /// A message has been missed since these boards were last sent whole.
    stale: BTreeSet<u32>,
}

struct Shown {
    owner: ComputerName,
    info: Arc<BoardInfo>,
    /// These are faults of this computer's own outlets, such as its broadcast, that concern the board.
    faults: Vec<EquipmentFault>,
    snapshot: watch::Sender<Arc<Snapshot>>,
}

#[derive(Clone, Copy)]
pub enum Change {
    Boards,
    Time,
}

pub struct Heard {
    pub needs_everything: bool,
}

impl RemoteBoards {
    pub fn new(
        cluster: Cluster,
        own: TableViews,
        all: watch::Sender<Snapshots>,
        to_bus: mpsc::UnboundedSender<Update>,
    ) -> Self {
        let (directory, started) = (cluster.directory.subscribe(), cluster.timeline.now());
        let mut boards = Self {
            cluster,
            own,
            directory,
            all,
            to_bus,
            senders: BTreeMap::new(),
            shown: BTreeMap::new(),
            started,
            ticks: None,
        };
        boards.follow(Change::Boards);
        boards
    }

    pub async fn next_change(&mut self) -> Change {
        let ticks = self.ticks.get_or_insert_with(|| {
            let mut ticks = tokio::time::interval(LOOK);
            ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
            ticks
        });
        tokio::select! {
            () = self.own.changed() => Change::Boards,
            Ok(()) = self.directory.changed() => Change::Boards,
            _ = ticks.tick() => Change::Time,
        }
    }

    pub fn follow(&mut self, change: Change) {
        match change {
            Change::Boards => self.follow_directory(),
            Change::Time => {
                let now = self.cluster.timeline.now();
                self.lose(|_, peer| now - peer.last_heard > LONGEST_SILENCE);
                if now - self.started > LONGEST_SILENCE {
                    self.show_unheard_boards_from_their_copies();
                }
            }
        }
    }

    pub fn lose_everybody(&mut self) {
        self.lose(|_, _| true);
    }

    pub fn hear(&mut self, Envelope { from, sent, content, .. }: Envelope<LiveMessage>) -> Heard {
        let (LiveMessage { run, number, live }, now) = (content, self.cluster.timeline.now());
        let news = match live {
            Live::Boards(news) => news,
            Live::Resend(_) => Vec::new(),
            Live::Goodbye => {
                self.lose(|name, peer| *name == from && peer.run == run);
                return Heard { needs_everything: false };
            }
        };
        let before = self.cluster.peers.borrow().get(&from).copied().filter(|peer| peer.is_in_reach);
        let follows =
            before.is_some_and(|peer| peer.run == run && peer.live_number.wrapping_add(1) == number);
        let (sender, shift) = (self.senders.entry(from.clone()).or_default(), Shift::between(sent, now));
        if !follows {
            sender.stale = sender.boards.keys().copied().collect();
        }
        if !follows || sender.shift.distance_to(shift) > LARGEST_DRIFT {
            sender.shift = shift;
        }
        let (copies, mut changed) = (self.cluster.state_dir.copies(), Vec::new());
        for news in news {
            let board = news.board;
            let known = sender.boards.get(&board).filter(|_| !sender.stale.contains(&board));
            let info = self.shown.get(&board).map(|shown| shown.info.clone()).unwrap_or_default();
            if let Some((snapshot, events)) = news.over(known.map(Arc::as_ref), info, sender.shift, &copies) {
                sender.boards.insert(board, Arc::new(snapshot));
                sender.stale.remove(&board);
                changed.push((board, events));
            }
        }
        if before.is_none() {
            tracing::info!("the computer {from} is in reach");
        }
        // Whoever waits for this number looks at the boards next, so it is noted last.
        for (board, events) in changed {
            self.show(board, &from, true, events);
        }
        let peer = Peer { is_in_reach: true, last_heard: now, run, live_number: number };
        self.cluster.peers.send_modify(|peers| {
            peers.insert(from, peer);
        });
        Heard { needs_everything: !follows }
    }

    pub fn take_notice(&mut self, board: u32, notice: Notice) {
        let Some(shown) = self.shown.get_mut(&board) else {
            return;
        };
        match notice {
            Notice::Faults(subject, faults) => {
                shown.faults.retain(|fault| fault.subject() != subject);
                shown.faults.extend(faults);
            }
            Notice::Fault(fault) if !shown.faults.contains(&fault) => shown.faults.push(fault),
            _ => return,
        }
        self.refresh(board);
    }

    fn lose(&mut self, is_lost: impl Fn(&ComputerName, &Peer) -> bool) {
        let mut lost = Vec::new();
        self.cluster.peers.send_if_modified(|peers| {
            for (name, peer) in
                peers.iter_mut().filter(|(name, peer)| peer.is_in_reach && is_lost(name, peer))
            {
                tracing::warn!("the computer {name} is out of reach");
                peer.is_in_reach = false;
                lost.push(name.clone());
            }
            !lost.is_empty()
        });
        let boards: Vec<_> = self
            .shown
            .iter()
            .filter(|(_, shown)| lost.contains(&shown.owner))
            .map(|(&board, _)| board)
            .collect();
        for board in boards {
            self.refresh(board);
        }
    }

    /// If this computer has a board with the number of another's, it shows its own.
    fn follow_directory(&mut self) {
        let (mut all, mut changed): (Snapshots, _) = (self.own.all(), Vec::new());
        let mut before = std::mem::take(&mut self.shown);
        for (number, owner, record) in self.directory.borrow_and_update().boards() {
            if owner == self.cluster.name() || all.contains_key(&number) {
                continue;
            }
            let has_changed =
                |shown: &Shown| shown.owner != *owner || *shown.info.defaults != record.held.defaults.0;
            let shown = match before.remove(&number) {
                Some(shown) if !has_changed(&shown) => shown,
                old => {
                    changed.push(number);
                    let info = Arc::new(board_info(number, owner, &record.held));
                    let (faults, snapshot) = old.map_or_else(
                        || {
                            (
                                Vec::new(),
                                watch::Sender::new(Arc::new(unheard(
                                    &info,
                                    &record.held,
                                    None,
                                    &self.cluster,
                                ))),
                            )
                        },
                        |old| (old.faults, old.snapshot),
                    );
                    Shown { owner: owner.clone(), info, faults, snapshot }
                }
            };
            all.insert(number, shown.snapshot.subscribe());
            self.shown.insert(number, shown);
        }
        for board in changed {
            self.refresh(board);
        }
        self.all.send_if_modified(|old| {
            let is_same = old.len() == all.len()
                && old.values().zip(all.values()).all(|(old, new)| old.same_channel(new));
            *old = all;
            !is_same
        });
    }

    /// This reads the disk, but only once for each board, and only if its computer was away when this one started.
    fn show_unheard_boards_from_their_copies(&mut self) {
        let is_unheard = |(board, shown): &(&u32, &Shown)| {
            !self.cluster.is_in_reach(&shown.owner)
                && self.senders.get(&shown.owner).is_none_or(|sender| !sender.boards.contains_key(board))
        };
        let boards: Vec<_> = self
            .shown
            .iter()
            .filter(is_unheard)
            .map(|(&board, shown)| (board, shown.owner.clone(), shown.info.clone()))
            .collect();
        for (board, owner, info) in boards {
            let Some(held) = self.directory.borrow().board(board).map(|(_, record)| record.held.clone())
            else {
                continue;
            };
            let path = held.games.last().map(|id| self.cluster.state_dir.copy(id).join(JOURNAL));
            let journal = path.and_then(|path| journal::read(&read_file(&path).ok()?).ok());
            self.senders
                .entry(owner)
                .or_default()
                .boards
                .insert(board, Arc::new(unheard(&info, &held, journal, &self.cluster)));
            self.refresh(board);
        }
    }

    fn refresh(&self, board: u32) {
        if let Some(Shown { owner, .. }) = self.shown.get(&board) {
            let is_current = self
                .senders
                .get(owner)
                .is_some_and(|sender| sender.boards.contains_key(&board) && !sender.stale.contains(&board));
            self.show(board, owner, is_current && self.cluster.is_in_reach(owner), Vec::new());
        }
    }

    fn show(&self, board: u32, from: &ComputerName, is_in_reach: bool, events: Vec<Event>) {
        let Some(shown) = self.shown.get(&board).filter(|shown| shown.owner == *from) else {
            return;
        };
        let heard = self.senders.get(from).and_then(|sender| sender.boards.get(&board)).cloned();
        let Some(heard) = heard.or_else(|| {
            let directory = self.directory.borrow();
            Some(Arc::new(unheard(&shown.info, &directory.board(board)?.1.held, None, &self.cluster)))
        }) else {
            return;
        };
        // Every computer does this for every move in the hall, so the usual snapshot is shared and not copied.
        let needs_no_change = is_in_reach
            && heard.is_in_reach
            && shown.faults.is_empty()
            && Arc::ptr_eq(&heard.board, &shown.info);
        let snapshot =
            if needs_no_change { heard } else { Arc::new(self.with_faults(shown, &heard, is_in_reach)) };
        let before = shown.snapshot.send_replace(snapshot.clone());
        self.to_bus.send(Update { board, before, snapshot, events }).ok();
    }

    /// Adds to what was `heard` of a board the faults that only this computer knows of.
    fn with_faults(&self, shown: &Shown, heard: &Snapshot, is_in_reach: bool) -> Snapshot {
        let (board, from) = (shown.info.number, &shown.owner);
        let mut snapshot = Snapshot { board: shown.info.clone(), is_in_reach, ..heard.clone() };
        let mut faults = shown.faults.clone();
        if !is_in_reach {
            // The game goes on, but a clock that ran on here would soon show a flag that has not fallen.
            let last_heard = self.cluster.peers.borrow().get(from).map(|peer| peer.last_heard);
            snapshot.view.clock.stop(last_heard.unwrap_or_default());
            (snapshot.view.connected, snapshot.view.sensed) = (false, None);
            snapshot.view.hint.clear();
            faults.push(EquipmentFault::Cluster(ClusterFault::OutOfReach { computer: from.to_string() }));
        }
        if let Some(last) = faults.last().filter(|_| !is_in_reach || snapshot.view.attention.is_none()) {
            snapshot.view.attention = Some(for_board(board, &last.to_string()));
        }
        let incident = |fault| Incident { at: Moment::default(), problem: Problem::Equipment(fault) };
        snapshot.view.incidents.extend(faults.into_iter().map(incident));
        snapshot
    }
}

fn board_info(number: u32, owner: &ComputerName, held: &HeldBoard) -> BoardInfo {
    let wiring = held.wiring.as_ref();
    BoardInfo {
        number,
        computer: Some(owner.clone()),
        defaults: Arc::new(held.defaults.0.clone()),
        device: wiring.and_then(|wiring| wiring.device.clone()),
        serial: wiring.and_then(|wiring| wiring.serial.or(wiring.address.map(Into::into))),
        ..BoardInfo::default()
    }
}

/// Shows a board of which no live message has come, by its record and the copy of its last game.
fn unheard(
    info: &Arc<BoardInfo>,
    held: &HeldBoard,
    last: Option<journal::Journal>,
    cluster: &Cluster,
) -> Snapshot {
    let (latest, last_written) = last.map(|journal| (journal.game, journal.last_written)).unwrap_or_default();
    let was_running = latest.as_ref().is_some_and(|game| game.ending().is_none() && game.pause().is_none());
    let stored =
        Remembered { previous: None, latest, next: held.next.clone().map(|next| (Moment::LAST, next.0)) };
    let calendar = Calendar::new(TimeZone::UTC, last_written, Timestamp::now());
    let table = Table::restore(&info.defaults, calendar, stored, last_written, Interruption::Restart);
    // A restored table pauses its game and calls the arbiter, which the real one has not done.
    let mut view = table.view();
    (view.incidents, view.attention) = (Vec::new(), None);
    if was_running {
        (view.phase, view.pause) = (Phase::Playing, None);
    }
    Snapshot {
        is_in_reach: false,
        ..Snapshot::of(&table, view, info.clone(), |id| cluster.state_dir.copy(id))
    }
}
