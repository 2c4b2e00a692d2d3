//! Which boards there are. It starts their stations, and changes them on a reload.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::join_all;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::JoinSet;
use tracing::Instrument;

use crate::board::{Address, ProtocolKind, Serial};
use crate::config::{self, Settings};
use crate::daemon::hall::spares::Spares;
use crate::daemon::links::buttons::Devices;
use crate::daemon::links::{LinkPlan, Links, Routing, shared_link_warning};
use crate::daemon::storage::Recovered;
use crate::daemon::tables::handle::{HeldGames, Snapshot, TableHandle, TableHandles, TableMessage, Tables};
use crate::daemon::tables::publisher::{Publisher, Subscribers};
use crate::daemon::tables::task::{RestoredTable, Services, TableTask};
use crate::table::{Command, Interruption};
use crate::text::{listed, listed_briefly};

/// Longer than a station waits for the disk.
const LONGEST_LEAVE: Duration = Duration::from_secs(4);

pub enum Request {
    /// The answer is what was done, in sentences.
    Reload(Box<Settings>, oneshot::Sender<Vec<String>>),
    UseSpare(u32, Option<Serial>, oneshot::Sender<Result<Serial, String>>),
}

/// A board that others can see and write to, and that has not begun to run.
pub struct Enrolled(RestoredTable, watch::Sender<Arc<Snapshot>>, mpsc::UnboundedReceiver<TableMessage>);

pub struct Supervisor {
    /// As the daemon started, but for the boards and the spare ports.
    settings: Settings,
    spares: Spares,
    /// What each station has, a station that is leaving included.
    running: BTreeMap<u32, Arc<config::Board>>,
    leaving: BTreeSet<u32>,
    handles: watch::Sender<TableHandles>,
    snapshots: watch::Sender<crate::api::Snapshots>,
    stations: JoinSet<u32>,
    buttons: Devices,
    links: Links,
    services: Services,
}

impl Supervisor {
    pub fn new(
        settings: Settings,
        handles: watch::Sender<TableHandles>,
        snapshots: watch::Sender<crate::api::Snapshots>,
        services: Services,
    ) -> Self {
        let tables = Tables(handles.subscribe(), crate::api::TableViews::new(snapshots.subscribe()));
        let links = Links::new(services.timeline, tables);
        Self {
            settings,
            spares: Spares::load(services.state_dir.spares()),
            running: BTreeMap::new(),
            leaving: BTreeSet::new(),
            handles,
            snapshots,
            stations: JoinSet::new(),
            buttons: Devices::default(),
            links,
            services,
        }
    }

    pub fn enrol_all(&mut self, mut recovered: BTreeMap<u32, Recovered>) -> Vec<Enrolled> {
        let wanted = self.wanted().into_iter();
        wanted
            .map(|(number, board)| self.enrol(board, recovered.remove(&number).unwrap_or_default()))
            .collect()
    }

    pub fn launch(&mut self, Enrolled(revived, publisher, inbox): Enrolled, subscribers: &Subscribers) {
        let number = publisher.borrow().config.number();
        let span = tracing::error_span!("board", number);
        let station = span.in_scope(|| {
            TableTask::new(self.services.clone(), revived, Publisher::new(publisher, subscribers.clone()))
        });
        self.stations.spawn(Box::new(station).supervise(inbox).instrument(span).map(move |()| number));
    }

    pub async fn run(mut self, mut requests: mpsc::UnboundedReceiver<Request>, subscribers: Subscribers) {
        loop {
            self.reconcile(&subscribers).await;
            tokio::select! {
                Some(Ok(number)) = self.stations.join_next() => self.strike(number),
                request = requests.recv() => match request {
                    Some(Request::Reload(settings, reply)) => drop(reply.send(self.reload(*settings, &subscribers).await)),
                    Some(Request::UseSpare(board, serial, reply)) => drop(reply.send(self.use_spare(board, serial).await)),
                    None => std::future::pending().await,
                },
            }
        }
    }

    fn wanted(&self) -> BTreeMap<u32, config::Board> {
        let configured: BTreeSet<_> = self.settings.boards.iter().filter_map(|board| board.serial).collect();
        let entry = |board: &config::Board| {
            let spare = board
                .serial
                .and_then(|own| self.spares.instead_of(own))
                .filter(|spare| !configured.contains(spare));
            (board.number(), config::Board { serial: spare.or(board.serial), ..board.clone() })
        };
        self.settings.boards.iter().map(entry).collect()
    }

    fn tables(&self) -> Tables {
        Tables(self.handles.subscribe(), crate::api::TableViews::new(self.snapshots.subscribe()))
    }

    fn enrol(&mut self, board: config::Board, recovered: Recovered) -> Enrolled {
        let (number, board, timeline) = (board.number(), Arc::new(board), self.services.timeline);
        if let Some(warning) = board.device().and_then(shared_link_warning) {
            tracing::warn!("{warning}");
        }
        let revived = RestoredTable::new(board.clone(), recovered, timeline, Interruption::Restart);
        let (messages, inbox) = mpsc::unbounded_channel();
        let (publisher, snapshot) = watch::channel(revived.snapshot(&self.services.state_dir));
        self.running.insert(number, board);
        self.snapshots.send_modify(|all| drop(all.insert(number, snapshot.clone())));
        self.handles.send_modify(|handles| {
            drop(handles.insert(number, TableHandle { messages, snapshot, timeline }))
        });
        Enrolled(revived, publisher, inbox)
    }

    fn strike(&mut self, number: u32) {
        tracing::info!("board {number} is removed");
        self.running.remove(&number);
        self.leaving.remove(&number);
        self.snapshots.send_modify(|all| drop(all.remove(&number)));
        self.handles.send_modify(|handles| drop(handles.remove(&number)));
    }

    /// Brings the stations as near to the configuration as their games allow.
    async fn reconcile(&mut self, subscribers: &Subscribers) {
        let (wanted, tables) = (self.wanted(), self.tables());
        // A board that gains or loses its device is another kind of table, so it leaves and comes anew.
        let is_alike = |own: &config::Board, new: &config::Board| own.senses_pieces() == new.senses_pieces();
        let mut idle = BTreeSet::new();
        for (number, handle) in tables.boards() {
            let stays = wanted
                .get(&number)
                .zip(self.running.get(&number))
                .is_some_and(|(new, own)| is_alike(own, new));
            if !stays
                && self.leaving.insert(number)
                && !handle.ask(TableMessage::Leave).await.unwrap_or(false)
            {
                idle.insert(number);
            }
        }
        while !idle.is_empty()
            && let Ok(Some(Ok(number))) = tokio::time::timeout(LONGEST_LEAVE, self.stations.join_next()).await
        {
            idle.remove(&number);
            self.strike(number);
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
                    let enrolled = self.enrol(board, recovered);
                    self.launch(enrolled, subscribers);
                }
            }
        }
        self.wire(&tables).await;
        join_all(configured).await;
    }

    /// A game that outlasts its board's removal keeps its port, its board and its buttons.
    async fn wire(&mut self, tables: &Tables) {
        let lingering = || self.leaving.iter().filter_map(|number| self.running.get(number));
        let mut ports = self.settings.searched_ports();
        for port in lingering().filter(|board| board.serial.is_some()).filter_map(|board| board.port.clone())
        {
            ports.extend(Some(port).filter(|port| ports.iter().all(|other| other.device != port.device)));
        }
        let numbers = self
            .running
            .values()
            .chain(lingering())
            .filter_map(|board| Some((board.serial?, board.number())));
        let fixed = self.running.values().filter(|board| board.serial.is_none()).filter_map(|board| {
            Some((board.port.clone()?, Routing::Fixed([(Address::default(), board.number())].into())))
        });
        let plans = fixed
            .chain(ports.into_iter().map(|port| (port, Routing::BySerial)))
            .map(|(port, routing)| LinkPlan { port, protocol: ProtocolKind::default(), routing });
        self.links.set(plans.collect(), numbers.collect());

        let kept: Vec<_> = lingering().flat_map(|board| board.buttons.clone()).collect();
        let buttons = self
            .running
            .iter()
            .flat_map(|(&number, board)| board.buttons.iter().map(move |button| (number, button.clone())));
        let is_free = |(number, button): &(u32, config::Button)| {
            self.leaving.contains(number) || !kept.iter().any(|own| own.clashes_with(button))
        };
        let buttons = buttons.filter(is_free).collect();
        self.buttons.wire(buttons, self.services.timeline, tables).await;
    }

    async fn reload(&mut self, new: Settings, subscribers: &Subscribers) -> Vec<String> {
        let (before, needs_restart) = (self.running.clone(), self.settings.fixed_differences(&new));
        (self.settings.boards, self.settings.spare_ports) = (new.boards, new.spare_ports);
        self.reconcile(subscribers).await;
        let after = &self.running;
        let (waiting, unused) = self.follow_up_new_names(&before).await;
        let boards = |what: &str, numbers: Vec<&u32>| {
            let numbers: Vec<_> = numbers.iter().map(ToString::to_string).collect();
            (!numbers.is_empty()).then(|| format!("{what}: board {}.", listed(&numbers)))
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
            (!needs_restart.is_empty())
                .then(|| format!("Restart the daemon for the change to {}.", listed(&needs_restart))),
        ];
        let mut lines: Vec<_> = lines.into_iter().flatten().collect();
        lines.extend(lines.is_empty().then(|| "No board has changed.".to_owned()));
        lines
    }

    /// Of the boards whose configured players differ from `before`, returns those where the new players
    /// wait for the board, and those where the arbiter's own pairing stays instead.
    async fn follow_up_new_names(&self, before: &BTreeMap<u32, Arc<config::Board>>) -> (Vec<u32>, Vec<u32>) {
        let (mut waiting, mut unused) = (Vec::new(), Vec::new());
        for (number, handle) in self.tables().boards() {
            let Some((old, new)) = before.get(&number).zip(self.running.get(&number)) else {
                continue;
            };
            let (old, new) = (&old.first_game.heading, &new.first_game.heading);
            if !new.has_names() || old.pairing_and_round() == new.pairing_and_round() {
                continue;
            }
            match handle.ask(TableMessage::Survey).await {
                Ok(HeldGames { next: Some(next), .. }) if next.arranged => unused.push(number),
                Ok(HeldGames { next_waits: true, .. }) => waiting.push(number),
                _ => {}
            }
        }
        (waiting, unused)
    }

    async fn use_spare(&mut self, number: u32, named: Option<Serial>) -> Result<Serial, String> {
        let board = self.settings.boards.iter().find(|board| board.number() == number);
        let own = board.ok_or_else(|| crate::tournament::no_such_boards(&[number]))?.serial.ok_or_else(|| {
            format!(
                "board {number} has no serial number in the configuration; plug the spare into its own port"
            )
        })?;
        let spares = self.links.spares();
        let names = listed_briefly(spares.iter().map(ToString::to_string));
        let spare = match (&spares[..], named) {
            ([], _) => Err(
                "no spare answers; plug it in where a board was, or into one of spare_ports, and try again"
                    .to_owned(),
            ),
            (&[only], None) => Ok(only),
            (_, Some(named)) if spares.contains(&named) => Ok(named),
            _ => Err(format!("the spares that answer are {names}; name one with --serial")),
        }?;
        // The spare's pieces may be anywhere, so the game goes on only at the arbiter's word.
        if let Some(handle) = self.tables().board(number) {
            handle.command(Command::Pause).await.ok();
        }
        self.spares.appoint(own, spare).await;
        Ok(spare)
    }
}
