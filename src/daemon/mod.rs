//! The daemon: one task for each outside thing.
//!
//! The caller's runtime, which must have a single thread, gets the ports, the buttons and the
//! tables, so that their stamps have one order. A second runtime has D-Bus, the pages, the printer, mail
//! and speech. The disk, the PDFs and the mate search have plain threads. Nothing holds up a table.

pub mod bus;
pub mod buttons;
mod handle;
pub mod mail;
mod outbox;
pub mod port;
pub mod printer;
mod report;
mod search;
pub mod sheets;
mod speech;
mod station;
pub mod storage;
mod timeline;
mod web;

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fs::File;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use handle::Post;
pub use handle::{Handle, Snapshot, Update};
use mail::Courier;
use outbox::Outbox;
use printer::Spooler;
use search::Search;
use sheets::{Order, Sheets, Workshop};
use station::{Revived, Services, Station};
use storage::{Recovery, StateDir, Storage};
pub use timeline::Timeline;
use tokio::runtime;
use tokio::sync::{mpsc, watch};
use tokio::task::{JoinHandle, JoinSet};
use tracing::Instrument;

use crate::config::{Bus, Settings};
use crate::table::Interruption;

/// Twice a second, so that a crash is dated well within one.
const HEARTBEAT: Duration = Duration::from_millis(500);
const LONGEST_STOP: Duration = Duration::from_secs(20);

pub struct Daemon {
    pub boards: BTreeMap<u32, Handle>,
    /// Where the pages are served, if they could be from the start.
    pub pages: Option<SocketAddr>,
    tasks: JoinSet<()>,
    speaking: JoinHandle<()>,
    timeline: Timeline,
    storage: Storage,
    _lock: File,
}

impl Daemon {
    /// `listener` hears all that D-Bus does.
    pub async fn start(
        settings: Settings,
        listener: Option<mpsc::UnboundedSender<Update>>,
    ) -> anyhow::Result<Self> {
        let state_dir = StateDir::new(&settings.state_dir);
        let lock = state_dir.lock()?;
        let mut recovery =
            Recovery::of_all(&state_dir, settings.boards.iter().map(crate::config::Board::number));
        let timeline = Timeline::continuing(recovery.heartbeat.as_ref(), recovery.latest());

        let (mut boards, mut waiting) = (BTreeMap::new(), Vec::new());
        for board in &settings.boards {
            let recovered = recovery.boards.remove(&board.number()).unwrap_or_default();
            let revived = Revived::new(board, recovered, timeline, Interruption::Restart);
            let ((letters, inbox), (publisher, snapshot)) =
                (mpsc::unbounded_channel(), watch::channel(revived.snapshot(&state_dir)));
            boards.insert(
                board.number(),
                Handle { letters, snapshot, defaults: Arc::new(board.first_game.unnamed()), timeline },
            );
            waiting.push((board.clone(), revived, inbox, publisher));
        }
        let post =
            Post::new(boards.iter().map(|(&number, handle)| (number, handle.letters.clone())).collect());
        let storage = Storage::start(state_dir.clone(), post.clone())?;
        let (printer, spooler) =
            Spooler::new(settings.print.clone(), timeline, storage.clone(), post.clone())?;
        let (mailer, courier) =
            Courier::new(settings.mail.clone(), timeline, storage.clone(), post.clone(), printer.clone());
        // Before any port is opened or any file written, since this is where a second daemon is refused.
        let (second, to_bus) = start_services(settings.bus.clone(), boards.clone()).await?;
        let pages = start_pages(&second, settings.listen, &boards, timeline).await;
        second.spawn(spooler.run());
        second.spawn(courier.run());
        let voices: BTreeMap<_, _> = settings
            .boards
            .iter()
            .filter_map(|board| Some((board.number(), board.speech.clone()?)))
            .collect();
        let (to_speech, to_say) = mpsc::unbounded_channel();
        let listeners: Vec<_> = [Some(to_bus), (!voices.is_empty()).then_some(to_speech), listener]
            .into_iter()
            .flatten()
            .collect();
        let speaking = second.spawn(speech::run(voices, to_say, post.clone()));

        let sheets = Sheets::start(Workshop {
            style: settings.print.style,
            timeline,
            storage: storage.clone(),
            printer,
            mailer,
            post: post.clone(),
        })?;
        let owed = recovery.owed.into_iter().map(|(game, owed)| Order::Make(Box::new(game), owed));
        owed.chain(recovery.retired.into_iter().map(Order::Retire)).for_each(|order| sheets.order(order));

        let services = Services {
            timeline,
            state_dir,
            storage: storage.clone(),
            search: Search::start(&post)?,
            outlets: Arc::new(settings.outlets()),
        };
        let mut tasks = JoinSet::new();
        for (board, revived, inbox, publisher) in waiting {
            let span = tracing::error_span!("board", number = board.number());
            let outbox = Outbox::new(publisher, listeners.clone(), sheets.clone());
            let station = span.in_scope(|| Station::new(board, services.clone(), revived, outbox));
            tasks.spawn(station.supervise(inbox).instrument(span));
        }
        buttons::start(&settings.boards, timeline, &post);
        // Only now: an interrupted game must have its pause on disk before the heartbeat moves on.
        tasks.spawn(beat(timeline, storage.clone()));
        Ok(Self { boards, pages, tasks, speaking, timeline, storage, _lock: lock })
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

/// Starts the second runtime with D-Bus on it. Returns the runtime, and the way to D-Bus.
async fn start_services(
    address: Bus,
    boards: BTreeMap<u32, Handle>,
) -> anyhow::Result<(runtime::Handle, mpsc::UnboundedSender<Update>)> {
    let second = runtime::Builder::new_current_thread().enable_all().build()?;
    let services = second.handle().clone();
    spawn("services", move || second.block_on(std::future::pending()))?;
    let service = services
        .spawn(bus::Service::start(address, boards))
        .await
        .context("cannot start the D-Bus service")??;
    let (to_bus, updates) = mpsc::unbounded_channel();
    services.spawn(service.run(updates));
    Ok((services, to_bus))
}

async fn start_pages(
    second: &runtime::Handle,
    listen: Option<SocketAddr>,
    boards: &BTreeMap<u32, Handle>,
    timeline: Timeline,
) -> Option<SocketAddr> {
    let address = listen?;
    let listener = second.spawn(web::bind(address)).await.ok()?;
    let bound = listener.as_ref().and_then(|listener| listener.local_addr().ok());
    let snapshots = boards.iter().map(|(&number, handle)| (number, handle.snapshot.clone())).collect();
    second.spawn(web::serve(address, listener, snapshots, timeline));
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

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    std::thread::Builder::new().name(name.to_owned()).spawn(work).map(drop)
}
