//! The daemon does all the I/O. This file builds its parts and joins them by channels.
//!
//! The caller's runtime must have a single thread. The links, the buttons and the tables run there, so
//! that their timestamps have one order, and D-Bus signals are emitted there too. Calls over D-Bus are
//! served on a second thread, and so is the arbiter's page. A third, of low priority, has the pages, the printer, mail and speech.
//! The disk, the sheets, the broadcast, the spectators' page and the mate search have threads of their own, so
//! that nothing can hold up a table.

mod access;
pub mod checks;
mod cluster;
pub mod frontends;
mod hall;
pub mod links;
pub mod outlets;
pub mod storage;
mod tables;
mod threads;
mod timeline;
mod tls;

#[cfg(test)]
mod tests;

use std::fs::File;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use access::Access;
use anyhow::{Context, bail};
use cluster::{Channels, Cluster};
use frontends::{dbus, listeners};
use hall::supervisor::Supervisor;
pub use hall::{Hall, Reread};
use outlets::{GameFiles, Order};
use storage::{Recovery, StateDir, Storage};
use tables::handle::TableRegistry;
use tables::search::Search;
use tables::services::Services;
use threads::{spawn, spawn_low_priority, start_runtime};
pub use timeline::Timeline;
use tokio::runtime;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;

use crate::api::{HallHandle, Notices, TableViews, Update};
use crate::config::{self, Settings};
use crate::journal;

/// The heartbeat is written twice a second, so that the time of a crash is known to well within a second.
const HEARTBEAT: Duration = Duration::from_millis(500);
const LONGEST_STOP: Duration = Duration::from_secs(20);

pub struct Daemon {
    pub views: TableViews,
    #[cfg(test)]
    tables: tables::handle::Tables,
    pub hall: Hall,
    access: Access,
    /// Where the pages are served, if that address was free when the daemon started.
    pub pages: Option<SocketAddr>,
    tasks: JoinSet<()>,
    background: runtime::Handle,
    services: Services,
    _lock: File,
}

impl Daemon {
    /// `listener` is sent every update that D-Bus is. What has been set on the arbiter's page is laid over the
    /// `configured` settings, unless this daemon has neither a file to read again nor that page.
    #[expect(
        clippy::too_many_lines,
        reason = "this is the one place that shows how all the parts are joined"
    )]
    pub async fn start(
        configured: Settings,
        listener: Option<mpsc::UnboundedSender<Update>>,
        reread: Option<Reread>,
    ) -> anyhow::Result<Self> {
        let state_dir = StateDir::new(&configured.state_dir);
        let lock = state_dir.lock()?;
        let choices = (reread.is_some() || configured.arbiter.is_some()).then(|| state_dir.load_choices());
        let choices =
            choices.and_then(|choices| choices.inspect_err(|fault| tracing::error!("{fault}")).ok());
        let settings = choices.unwrap_or_default().over(configured.clone());
        let recover = || Recovery::of_all(&state_dir, settings.boards.iter().map(config::Board::number));
        let mut recovery = recover();
        let last_closing = state_dir.load_ledger().ok().and_then(|ledger| ledger.events.last_closing());
        let timeline = Timeline::continuing(recovery.heartbeat.as_ref(), recovery.latest().max(last_closing));

        let registry = TableRegistry::default();
        let (tables, (notices, notices_for_tables)) = (registry.tables(), Notices::channel());
        let (changed, changed_games) = mpsc::unbounded_channel();
        let storage =
            Storage::start(state_dir.clone(), notices.clone(), settings.cluster.as_ref().map(|_| changed))?;
        let parts = cluster::Parts {
            settings: &settings,
            timeline,
            state_dir: &state_dir,
            storage: &storage,
            changed_games,
            own_boards: tables.views(),
            notices: &notices,
        };
        let (cluster, channels) = Cluster::start(parts)?.unzip();
        if let Some(cluster) = &cluster
            && cluster.give_up_games_lost_while_away().await
        {
            recovery = recover();
        }
        let views = channels.as_ref().map_or_else(|| tables.views(), |channels| channels.all_boards.clone());
        let background = start_runtime(|work| spawn_low_priority("services", work))?;
        let print = watch::Sender::new(settings.print.clone());
        let outlets = outlets::start(&outlets::Context {
            settings: &settings,
            print: &print.subscribe(),
            recovery: &recovery,
            state_dir: &state_dir,
            storage: &storage,
            notices: &notices,
            boards: &views,
            cluster: cluster.as_ref(),
            timeline,
            runtime: &background,
        })?;
        let (printed, mailed) = (settings.print.printed_copies().into(), settings.mailed_copies());
        let (search, copies) =
            (Search::start(&tables)?, watch::Sender::new(journal::CopyPlan { printed, mailed }));
        let ((match_news, news), (scores, matches)) =
            (mpsc::unbounded_channel(), watch::channel(Arc::default()));
        let lineup_news = watch::Sender::default();
        let services = Services {
            timeline,
            state_dir,
            storage,
            search,
            outlets,
            cluster,
            copies,
            print,
            match_news,
            lineup_news,
        };

        let mut supervisor = Supervisor::new(settings.clone(), registry, services.clone());
        let registered = supervisor.register_all(recovery.boards);
        let (to_supervisor, requests) = mpsc::unbounded_channel();
        let access = Access::load(&services.state_dir, timeline);
        let hall = Hall::new(
            tables.clone(),
            views.clone(),
            services.clone(),
            to_supervisor,
            access.clone(),
            configured,
            reread,
        );
        // In a hall of several computers another thread lists the boards, and the bus must have them all from the start.
        views.clone().until_it_has(&tables.views()).await;
        // A second daemon is refused here, so this comes before any port is opened or any game is written to.
        let commands = start_runtime(|work| spawn("commands", work))?;
        let bus = start_bus(&commands, settings.bus.clone(), views.clone(), hall.clone(), timeline).await?;
        let parts = listeners::Parts {
            boards: views,
            matches,
            broadcast: services.outlets.broadcast.shown.clone(),
            hall: HallHandle::new(hall.clone()),
            access: access.clone(),
            files: GameFiles { state_dir: services.state_dir.clone(), print: services.print.subscribe() },
            timeline,
            commands: &commands,
            background: &background,
        };
        let pages = listeners::start(&settings, parts).await?;

        let owed = recovery.owed.into_iter().map(|(game, owed)| Order::Make(Box::new(game), owed));
        for order in owed.chain(recovery.retired.into_iter().map(Order::Retire)) {
            services.outlets.order(order);
        }
        let (to_bus, updates) = mpsc::unbounded_channel();
        tokio::spawn(dbus::signal(updates, bus.clone(), timeline));
        let to_others = channels.as_ref().map(|channels| channels.own_updates.clone());
        let listeners = [to_bus].into_iter().chain(listener).chain(to_others).collect();
        let mut tasks = JoinSet::new();
        tasks.spawn(tables.clone().deliver(
            notices_for_tables,
            services.cluster.as_ref().map(|cluster| cluster.remote_notices.clone()),
        ));
        if let Some((cluster, channels)) = services.cluster.as_ref().zip(channels) {
            let Channels { remote_updates, hall_calls, outlet_calls, copy_news, runtime, .. } = channels;
            hall.plan_mail(cluster);
            runtime.spawn(dbus::signal(remote_updates, bus, timeline));
            tasks.spawn_on(
                outlets::serve_others(cluster, &settings, services.print.subscribe(), outlet_calls)?,
                &background,
            );
            tasks.spawn_on(hall.clone().answer_calls(cluster.clone(), hall_calls), &commands);
            tasks.spawn_on(hall.clone().share_own_boards(cluster.clone()), &background);
            tasks.spawn_on(hall.clone().follow_other_computers(cluster.clone(), copy_news), &background);
        }
        for table in registered {
            supervisor.launch(table, &listeners);
        }
        tasks.spawn(supervisor.run(requests, listeners));
        tasks.spawn_on(hall.clone().follow_matches(news, scores), &background);
        if settings.broadcasts() {
            tasks.spawn_on(hall.clone().follow_lineup(settings.broadcast.delay), &background);
        }
        // This comes last, because an interrupted game must have its pause on disk before the heartbeat moves on.
        tasks.spawn(beat(timeline, services.storage.clone()));
        Ok(Self {
            views: tables.views(),
            #[cfg(test)]
            tables,
            hall,
            access,
            pages,
            tasks,
            background,
            services,
            _lock: lock,
        })
    }

    pub fn outlets(&self) -> outlets::OutletsHandle {
        self.services.outlets.clone()
    }

    pub fn has_anybody_signed_in(&self) -> bool {
        self.access.members().iter().any(|&(_, browsers)| browsers > 0)
    }

    /// From now on, the computer is kept from sleeping while a game is in play.
    pub fn keep_awake_during_games(&self) {
        self.background.spawn(outlets::keep_awake::keep_awake_during_games(self.views.clone()));
    }

    /// Games in progress are left as an outage leaves them.
    pub async fn stop(mut self) -> anyhow::Result<()> {
        self.tasks.shutdown().await;
        let Services { timeline, storage, outlets, cluster, .. } = &self.services;
        storage.beat(timeline.heartbeat());
        if tokio::time::timeout(LONGEST_STOP, storage.stop()).await != Ok(true) {
            bail!(
                "stopped with records that the disk would not take; check the disk, and check each game after the restart"
            );
        }
        tokio::time::timeout(LONGEST_STOP / 2, outlets.stop()).await.ok();
        if let Some(cluster) = cluster {
            cluster.stop().await;
        }
        Ok(())
    }
}

/// Starts the D-Bus service, and returns the channel that has its connection while there is one.
async fn start_bus(
    runtime: &runtime::Handle,
    address: config::Bus,
    tables: TableViews,
    hall: Hall,
    timeline: Timeline,
) -> anyhow::Result<watch::Receiver<Option<zbus::Connection>>> {
    let service = runtime
        .spawn(dbus::Service::start(address, tables, HallHandle::new(hall), timeline))
        .await
        .context("cannot start the D-Bus service")??;
    let connection = service.connection();
    runtime.spawn(service.run());
    Ok(connection)
}

/// This runs on the tables' thread, so the heartbeat and systemd's watchdog both show that the tables run.
async fn beat(timeline: Timeline, storage: Storage) {
    let watched = sd_notify::watchdog_enabled(false, &mut 0);
    let mut last = timeline.now();
    loop {
        // The first beat after a suspend is skipped. The tables must record their outage first, or a crash
        // at this point would date the outage too late.
        if std::mem::replace(&mut last, timeline.now()) + 4 * HEARTBEAT > last {
            storage.beat(timeline.heartbeat());
        }
        if watched {
            sd_notify::notify(false, &[sd_notify::NotifyState::Watchdog]).ok();
        }
        tokio::time::sleep(HEARTBEAT).await;
    }
}
