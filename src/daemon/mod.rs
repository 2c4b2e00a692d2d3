//! The daemon: one task for each outside thing.
//!
//! The caller's runtime, which must have a single thread, gets the ports, the buttons and the
//! tables, so that their stamps have one order; it also emits the signals. Calls over D-Bus have a
//! second. A third has the pages, the printer, mail and speech. The disk, the PDFs, the broadcast
//! and the mate search have plain threads. Nothing holds up a table.

pub mod frontends;
mod hall;
pub mod links;
pub mod outlets;
pub mod storage;
mod tables;
mod threads;
mod timeline;

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fs::File;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use frontends::{dbus, web};
use hall::supervisor::Supervisor;
pub use hall::{Hall, Reread};
use outlets::broadcast::BroadcastHandle;
use outlets::mail::MailSender;
use outlets::printer::{Spooler, Unwanted};
use outlets::sheets::{Order, SheetRenderer, Sheets};
use storage::{Recovery, StateDir, Storage};
pub use tables::handle::{Snapshot, TableHandle, Tables, Update};
use tables::publisher::Subscribers;
use tables::search::Search;
use tables::task::Services;
use threads::{spawn, spawn_behind, start_runtime};
pub use timeline::Timeline;
use tokio::runtime;
use tokio::sync::{mpsc, watch};
use tokio::task::{JoinHandle, JoinSet};

use crate::api::{HallHandle, TableViews};
use crate::config::{self, Settings};
use crate::table::Remembered;

/// Twice a second, so that a crash is dated well within one.
const HEARTBEAT: Duration = Duration::from_millis(500);
const LONGEST_STOP: Duration = Duration::from_secs(20);

pub struct Daemon {
    pub tables: Tables,
    pub hall: Hall,
    /// Where the pages are served, if they could be from the start.
    pub pages: Option<SocketAddr>,
    tasks: JoinSet<()>,
    speaking: JoinHandle<()>,
    background: runtime::Handle,
    timeline: Timeline,
    storage: Storage,
    _lock: File,
}

impl Daemon {
    /// `listener` hears all that D-Bus does.
    pub async fn start(
        settings: Settings,
        listener: Option<mpsc::UnboundedSender<Update>>,
        reread: Option<Reread>,
    ) -> anyhow::Result<Self> {
        let state_dir = StateDir::new(&settings.state_dir);
        let lock = state_dir.lock()?;
        let recovery = Recovery::of_all(&state_dir, settings.boards.iter().map(config::Board::number));
        let timeline = Timeline::continuing(recovery.heartbeat.as_ref(), recovery.latest());

        let (handles, boards) = watch::channel(tables::handle::TableHandles::new());
        let (snapshots, views) = watch::channel(BTreeMap::new());
        let tables = Tables(boards, crate::api::TableViews::new(views));
        let storage = Storage::start(state_dir.clone(), tables.clone())?;
        let (search, outlets) = (Search::start(&tables)?, Arc::new(settings.outlets()));
        let unwanted = unwanted_copies(&recovery);
        let (printer, spooler) =
            Spooler::new(settings.print.clone(), timeline, storage.clone(), tables.clone(), unwanted)?;
        let (mailer, courier) = MailSender::new(
            settings.mail.clone(),
            timeline,
            storage.clone(),
            tables.clone(),
            printer.clone(),
        );
        let studio = |settings| {
            BroadcastHandle::start(settings, state_dir.clone(), timeline, tables.clone(), mailer.clone())
        };
        let broadcast = settings.broadcast.clone().map(studio).transpose()?;
        let style = settings.print.style;
        let sheets = Sheets::start(SheetRenderer {
            style,
            timeline,
            storage: storage.clone(),
            printer,
            mailer,
            broadcast,
            tables: tables.clone(),
        })?;
        let services = Services {
            timeline,
            state_dir: state_dir.clone(),
            storage: storage.clone(),
            search,
            outlets,
            sheets: sheets.clone(),
        };
        let mut supervisor = Supervisor::new(settings.clone(), handles, snapshots, services.clone());
        let enrolled = supervisor.enrol_all(recovery.boards);

        let (to_supervisor, requests) = mpsc::unbounded_channel();
        let hall = Hall::new(tables.clone(), services, to_supervisor, reread);

        // Before any port is opened or any game written to, since this is where a second daemon is refused.
        let to_bus = start_bus(settings.bus, tables.views(), hall.clone(), timeline).await?;
        let third = start_runtime(|work| spawn_behind("services", work))?;
        let pages = start_pages(&third, settings.listen, &tables, timeline).await;
        third.spawn(spooler.run());
        third.spawn(courier.run());
        let (speech, to_say) = mpsc::unbounded_channel();
        let speaking = third.spawn(outlets::speech::run(to_say, tables.clone()));
        let owed = recovery.owed.into_iter().map(|(game, owed)| Order::Make(Box::new(game), owed));
        owed.chain(recovery.retired.into_iter().map(Order::Retire)).for_each(|order| sheets.order(order));

        let subscribers =
            Subscribers { listeners: [to_bus].into_iter().chain(listener).collect(), speech, sheets };
        for board in enrolled {
            supervisor.launch(board, &subscribers);
        }
        let mut tasks = JoinSet::new();
        tasks.spawn(supervisor.run(requests, subscribers));
        // Only now: an interrupted game must have its pause on disk before the heartbeat moves on.
        tasks.spawn(beat(timeline, storage.clone()));
        Ok(Self { tables, hall, pages, tasks, speaking, background: third, timeline, storage, _lock: lock })
    }

    /// From now on, the computer is kept from sleeping while a game is in play.
    pub fn keep_awake_during_games(&self) {
        self.background.spawn(dbus::keep_awake_during_games(self.tables.views()));
    }

    /// Games in progress are left as an outage leaves them.
    pub async fn stop(mut self) -> anyhow::Result<()> {
        self.tasks.shutdown().await;
        self.storage.beat(self.timeline.heartbeat());
        if tokio::time::timeout(LONGEST_STOP, self.storage.stop()).await != Ok(true) {
            bail!(
                "stopped with records that the disk would not take; check the disk, and check each game after the restart"
            );
        }
        // A result that is being spoken is heard to its end.
        tokio::time::timeout(LONGEST_STOP / 2, self.speaking).await.ok();
        Ok(())
    }
}

/// The copies of withdrawn results that may have been left in CUPS's queue.
fn unwanted_copies(recovery: &Recovery) -> Vec<Unwanted> {
    let mut games = BTreeMap::new();
    for Remembered { previous, latest, .. } in recovery.boards.values().map(|board| &board.remembered) {
        games.extend(previous.iter().chain(latest).map(|game| (game.id(), (game, None))));
    }
    games.extend(recovery.owed.iter().map(|(game, owed)| (game.id(), (game, Some(owed)))));
    games.into_values().flat_map(|(game, owed)| Unwanted::after_restart(game, owed)).collect()
}

/// Returns the way to D-Bus.
async fn start_bus(
    address: config::Bus,
    tables: TableViews,
    hall: Hall,
    timeline: Timeline,
) -> anyhow::Result<mpsc::UnboundedSender<Update>> {
    let second = start_runtime(|work| spawn("bus", work))?;
    let service = second
        .spawn(dbus::Service::start(address, tables, HallHandle::new(hall), timeline))
        .await
        .context("cannot start the D-Bus service")??;
    let (to_bus, updates) = mpsc::unbounded_channel();
    tokio::spawn(dbus::signal(updates, service.connection(), timeline));
    second.spawn(service.run());
    Ok(to_bus)
}

async fn start_pages(
    third: &runtime::Handle,
    listen: Option<SocketAddr>,
    tables: &Tables,
    timeline: Timeline,
) -> Option<SocketAddr> {
    let address = listen?;
    let listener = third.spawn(web::bind(address)).await.ok()?;
    let bound = listener.as_ref().and_then(|listener| listener.local_addr().ok());
    third.spawn(web::serve(address, listener, tables.views(), timeline));
    bound
}

/// Runs on the tables' thread, so the heartbeat and the watchdog both vouch for the tables.
async fn beat(timeline: Timeline, storage: Storage) {
    let watched = sd_notify::watchdog_enabled(false, &mut 0);
    let mut last = timeline.now();
    loop {
        // After a suspend the tables note their outage first, or a crash now would date it too late.
        if std::mem::replace(&mut last, timeline.now()) + 4 * HEARTBEAT > last {
            storage.beat(timeline.heartbeat());
        }
        if watched {
            sd_notify::notify(false, &[sd_notify::NotifyState::Watchdog]).ok();
        }
        tokio::time::sleep(HEARTBEAT).await;
    }
}
