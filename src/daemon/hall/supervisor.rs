//! Decides which boards there are. It starts their tables, links and buttons, and changes them on a reload.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::join_all;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::JoinSet;
use tracing::Instrument;

use super::cables;
use super::calibration::PieceSets;
use super::spares::{self, Identity, Spares};
use crate::api::{Actor, Error, Snapshot};
use crate::board::Serial;
use crate::config::{self, Settings};
use crate::daemon::links::buttons::Devices;
use crate::daemon::links::{Links, shared_link_warning};
use crate::daemon::storage::Recovered;
use crate::daemon::tables::handle::{
    Change, HeldGames, Inbox, TableHandle, TableMessage, TableRegistry, Tables,
};
use crate::daemon::tables::publisher::{Listeners, Publisher};
use crate::daemon::tables::services::Services;
use crate::daemon::tables::task::{RestoredTable, TableTask};
use crate::table::{Command, Interruption};
use crate::text::{capitalised, listed, listed_briefly};
use crate::tournament::no_such_boards;

/// A table that is leaving may first wait for the disk, and this is longer than that wait.
const LONGEST_LEAVE: Duration = Duration::from_secs(4);

pub enum Request {
    /// The answer says in sentences what was done.
    Reload(Box<Settings>, oneshot::Sender<Vec<String>>),
    UseSpare(Actor, u32, Option<Serial>, oneshot::Sender<Result<Serial, String>>),
    /// The answer says how many pieces the board has learnt.
    Calibrate(u32, oneshot::Sender<Result<u32, Error>>),
    /// Leaves out these boards, which another computer has taken over, and takes back any others.
    LeaveOut(BTreeSet<u32>),
    /// Closes these ports until they are returned.
    LendPorts(Vec<PathBuf>, oneshot::Sender<Result<(), Error>>),
    ReturnPorts(Vec<PathBuf>),
}

/// A table that others can already see and send to, and whose task has not started.
pub struct RegisteredTable(RestoredTable, watch::Sender<Arc<Snapshot>>, Inbox);

pub struct Supervisor {
    /// The settings that the daemon started with. A reload replaces only their boards, spare ports and spare lines.
    settings: Settings,
    spares: Spares,
    piece_sets: PieceSets,
    /// The configuration of each table, including those that are leaving.
    running: BTreeMap<u32, Arc<config::Board>>,
    leaving: BTreeSet<u32>,
    lent_ports: BTreeSet<PathBuf>,
    left_out: BTreeSet<u32>,
    registry: TableRegistry,
    tasks: JoinSet<u32>,
    buttons: Devices,
    links: Links,
    services: Services,
}

impl Supervisor {
    pub fn new(settings: Settings, registry: TableRegistry, services: Services) -> Self {
        Self {
            settings,
            spares: Spares::load(services.state_dir.spares()),
            piece_sets: PieceSets::new(services.state_dir.clone()),
            running: BTreeMap::new(),
            leaving: BTreeSet::new(),
            lent_ports: BTreeSet::new(),
            left_out: services
                .cluster
                .iter()
                .flat_map(|cluster| cluster.directory.borrow().boards_taken_from(cluster.name()))
                .collect(),
            links: Links::new(services.timeline, registry.tables()),
            registry,
            tasks: JoinSet::new(),
            buttons: Devices::default(),
            services,
        }
    }

    pub fn register_all(&mut self, mut recovered: BTreeMap<u32, Recovered>) -> Vec<RegisteredTable> {
        let wanted = self.wanted().into_iter();
        wanted
            .map(|(number, board)| self.register(board, recovered.remove(&number).unwrap_or_default()))
            .collect()
    }

    pub fn launch(
        &mut self,
        RegisteredTable(restored, snapshot, inbox): RegisteredTable,
        listeners: &Listeners,
    ) {
        let number = snapshot.borrow().board.number;
        let span = tracing::error_span!("board", number);
        let publisher = Publisher::new(snapshot, listeners.clone(), self.services.outlets.clone());
        let task = span.in_scope(|| TableTask::new(self.services.clone(), restored, publisher));
        self.tasks.spawn(Box::new(task).supervise(inbox).instrument(span).map(move |()| number));
    }

    pub async fn run(mut self, mut requests: mpsc::UnboundedReceiver<Request>, listeners: Listeners) {
        loop {
            self.reconcile(&listeners).await;
            tokio::select! {
                Some(Ok(number)) = self.tasks.join_next() => self.remove(number),
                request = requests.recv() => match request {
                    Some(Request::Reload(settings, reply)) => drop(reply.send(self.reload(*settings, &listeners).await)),
                    Some(Request::UseSpare(actor, board, serial, reply)) => {
                        reply.send(self.use_spare(actor, board, serial).await).ok();
                    }
                    Some(Request::Calibrate(board, reply)) => drop(reply.send(self.calibrate(board).await)),
                    Some(Request::LeaveOut(boards)) => self.left_out = boards,
                    Some(Request::LendPorts(devices, reply)) => self.lend_ports(&devices, reply),
                    Some(Request::ReturnPorts(devices)) => self.lent_ports.retain(|lent| !devices.contains(lent)),
                    None => std::future::pending().await,
                },
            }
        }
    }

    fn wanted(&self) -> BTreeMap<u32, config::Board> {
        let mut boards = self.spares.put_in_place(&self.settings);
        boards.retain(|number, _| !self.left_out.contains(number));
        for board in boards.values_mut() {
            board.computer = self.services.cluster.as_ref().map(|cluster| cluster.name().clone());
        }
        boards
    }

    fn register(&mut self, board: config::Board, recovered: Recovered) -> RegisteredTable {
        let (number, board, timeline) = (board.number(), Arc::new(board), self.services.timeline);
        if let Some(warning) = board.device().and_then(shared_link_warning) {
            tracing::warn!("{warning}");
        }
        let restored = RestoredTable::new(board.clone(), recovered, timeline, Interruption::Restart);
        let (messages, inbox) = futures_channel::mpsc::unbounded();
        let (snapshot_sender, snapshot) = watch::channel(restored.snapshot(&self.services.state_dir));
        self.running.insert(number, board);
        self.registry.insert(number, TableHandle { messages, snapshot });
        RegisteredTable(restored, snapshot_sender, inbox)
    }

    fn remove(&mut self, number: u32) {
        tracing::info!("board {number} is removed");
        self.running.remove(&number);
        self.leaving.remove(&number);
        self.registry.remove(number);
    }

    /// Brings the tables as near to the configuration as their games allow.
    async fn reconcile(&mut self, listeners: &Listeners) {
        let (wanted, tables) = (self.wanted(), self.registry.tables());
        // A board that gains or loses its device needs another kind of table, so it is removed and added
        // again.
        let is_alike = |own: &config::Board, new: &config::Board| own.senses_pieces() == new.senses_pieces();
        let mut idle = BTreeSet::new();
        for (number, handle) in tables.boards() {
            let stays = wanted
                .get(&number)
                .zip(self.running.get(&number))
                .is_some_and(|(new, own)| is_alike(own, new));
            if !stays && self.leaving.insert(number) && !handle.leave().await.unwrap_or(false) {
                idle.insert(number);
            }
        }
        while !idle.is_empty()
            && let Ok(Some(Ok(number))) = tokio::time::timeout(LONGEST_LEAVE, self.tasks.join_next()).await
        {
            idle.remove(&number);
            self.remove(number);
        }
        let mut configured = Vec::new();
        for (number, board) in wanted {
            match self.running.get_mut(&number) {
                Some(own) if is_alike(own, &board) && (self.leaving.remove(&number) || **own != board) => {
                    *own = Arc::new(board);
                    let (reply, done) = oneshot::channel();
                    tables.send(number, TableMessage::Configure(own.clone(), reply));
                    configured.push(done);
                }
                Some(_) => {}
                None => {
                    let recovered = self.services.storage.reload(number).await;
                    let registered = self.register(board, recovered);
                    self.launch(registered, listeners);
                }
            }
        }
        self.update_devices(&tables).await;
        join_all(configured).await;
    }

    /// Brings the links and buttons in line with the tables. A board that was removed during a game keeps
    /// its port and its buttons until that game is over.
    async fn update_devices(&mut self, tables: &Tables) {
        self.piece_sets.load(self.running.values().map(Arc::as_ref).collect()).await;
        let leaving_boards = || self.leaving.iter().filter_map(|number| self.running.get(number));
        let numbers = self
            .running
            .values()
            .chain(leaving_boards())
            .filter_map(|board| Some((board.serial?, board.number())));
        let running = self.running.values().map(Arc::as_ref);
        let mut plans =
            cables::plans(&self.settings, &self.piece_sets, running, leaving_boards().map(Arc::as_ref));
        plans.retain(|plan| !self.lent_ports.contains(&plan.port.device));
        self.links.set(plans, numbers.collect());
        self.links.close(&self.lent_ports);

        let kept: Vec<_> = leaving_boards().flat_map(|board| board.buttons.clone()).collect();
        let buttons = self
            .running
            .iter()
            .flat_map(|(&number, board)| board.buttons.iter().map(move |button| (number, button.clone())));
        let is_free = |(number, button): &(u32, config::Button)| {
            self.leaving.contains(number) || !kept.iter().any(|own| own.clashes_with(button))
        };
        let buttons = buttons.filter(is_free).collect();
        self.buttons.set(buttons, self.services.timeline, tables).await;
    }

    async fn reload(&mut self, new: Settings, listeners: &Listeners) -> Vec<String> {
        let (before, needs_restart) = (self.running.clone(), self.settings.fixed_differences(&new));
        (self.settings.spare_ports, self.settings.spare_lines) = (new.spare_ports, new.spare_lines);
        self.settings.boards = new.boards;
        let printing_has_changed = *self.services.print.borrow() != new.print;
        self.services.set_printing(&new.print);
        let rounds = new.broadcast.lichess_rounds;
        let rounds_have_changed =
            self.services.outlets.broadcast.lichess.rounds.send_replace(rounds.clone()) != rounds;
        self.reconcile(listeners).await;
        self.services.lineup_news.send_replace(());
        let after = &self.running;
        let (waiting, unused) = self.follow_up_new_names(&before).await;
        let boards = |what: &str, numbers: Vec<&u32>| {
            (!numbers.is_empty()).then(|| {
                format!("{what}: board {}.", listed_briefly(numbers.iter().map(ToString::to_string)))
            })
        };
        let lines = [
            boards("Added", after.keys().filter(|number| !before.contains_key(number)).collect()),
            boards(
                "Changed",
                before
                    .keys()
                    .filter(|number| after.get(number).is_some_and(|new| *new != before[number]))
                    .collect(),
            ),
            boards(
                "The new names wait until the last game is over and the pieces are set up",
                waiting.iter().collect(),
            ),
            boards("The new names are not used, because a pairing is there already", unused.iter().collect()),
            boards("Removed", before.keys().filter(|number| !after.contains_key(number)).collect()),
            boards("Kept as it was until its game is over", self.leaving.iter().collect()),
            printing_has_changed.then(|| "Changed: printing.".to_owned()),
            rounds_have_changed.then(|| "Changed: the rounds on Lichess.".to_owned()),
            (!needs_restart.is_empty())
                .then(|| format!("Restart the daemon for the change to {}.", listed(&needs_restart))),
        ];
        let mut lines: Vec<_> = lines.into_iter().flatten().collect();
        lines.extend(lines.is_empty().then(|| "No board has changed.".to_owned()));
        let added: Vec<_> = after.keys().copied().filter(|number| !before.contains_key(number)).collect();
        let clashes = self.services.cluster.iter().flat_map(|cluster| cluster.clashes_with(&added));
        lines.extend(clashes.map(|clash| format!("{}.", capitalised(&clash))));
        lines
    }

    /// Of the boards whose configured players differ from `before`, returns those where the new players
    /// wait for the board, and those where the arbiter's own pairing stays instead.
    async fn follow_up_new_names(&self, before: &BTreeMap<u32, Arc<config::Board>>) -> (Vec<u32>, Vec<u32>) {
        let (mut waiting, mut unused) = (Vec::new(), Vec::new());
        for (number, handle) in self.registry.tables().boards() {
            let Some((old, new)) = before.get(&number).zip(self.running.get(&number)) else {
                continue;
            };
            let (old, new) = (&old.first_game.heading, &new.first_game.heading);
            if !new.has_names() || old.pairing_and_round() == new.pairing_and_round() {
                continue;
            }
            match handle.held_games().await {
                Ok(HeldGames { next: Some(next), .. }) if next.arranged => unused.push(number),
                Ok(HeldGames { next_waits: true, .. }) => waiting.push(number),
                _ => {}
            }
        }
        (waiting, unused)
    }

    /// If the borrower has stopped waiting, nobody would return the ports, so they are not lent.
    fn lend_ports(&mut self, devices: &[PathBuf], reply: oneshot::Sender<Result<(), Error>>) {
        if devices.iter().any(|device| self.lent_ports.contains(device)) {
            reply
                .send(Err(Error::wrong_phase(
                    "that port is being used for something else; try again in a moment",
                )))
                .ok();
        } else if reply.send(Ok(())).is_ok() {
            self.lent_ports.extend(devices.iter().cloned());
        }
    }

    async fn calibrate(&mut self, number: u32) -> Result<u32, Error> {
        let board =
            self.running.get(&number).ok_or_else(|| Error::bad_argument(no_such_boards(&[number])))?;
        self.piece_sets.calibrate(board, &self.links).await
    }

    async fn use_spare(
        &mut self,
        actor: Actor,
        number: u32,
        named: Option<Serial>,
    ) -> Result<Serial, String> {
        let board = self.settings.boards.iter().find(|board| board.number() == number);
        let board = board.ok_or_else(|| no_such_boards(&[number]))?;
        let own = Identity::of(board).ok_or_else(|| {
            format!(
                "board {number} has no serial number in the configuration; plug the spare into its own port"
            )
        })?;
        let spare = spares::find(board, named, &self.settings, &self.links).await?;
        // The spare's pieces may be anywhere, so the game is paused until the arbiter resumes it.
        if let Some(handle) = self.registry.tables().board(number) {
            handle.change(actor.into(), Change::Command(Command::Pause)).await.ok();
        }
        self.spares.appoint(&own, &spare).await;
        Ok(spare.serial())
    }
}
