//! Starts the listeners that the configuration asks for, and shares the connections among them.

use std::net::SocketAddr;
use std::sync::Arc;

use tokio::runtime;
use tokio::sync::watch;

use super::web::Share;
use super::{arbiter, livechess, spectators, web};
use crate::api::{HallHandle, MatchScores, TableViews};
use crate::broadcast::Broadcast;
use crate::config::Settings;
use crate::daemon::access::Access;
use crate::daemon::outlets::GameFiles;
use crate::daemon::threads::{spawn_low_priority, start_runtime};
use crate::daemon::timeline::Timeline;

// Each listener that is on gets so many parts of the connections. A crowd at one cannot keep anybody from another.
const DISPLAYS: usize = 3;
const ARBITER: usize = 1;
const LIVECHESS: usize = 1;
const SPECTATORS: usize = 4;

/// What the listeners need of the rest of the daemon.
pub struct Parts<'a> {
    pub boards: TableViews,
    pub matches: MatchScores,
    pub broadcast: watch::Receiver<Arc<Broadcast>>,
    pub hall: HallHandle,
    pub access: Access,
    pub files: GameFiles,
    pub timeline: Timeline,
    pub commands: &'a runtime::Handle,
    pub background: &'a runtime::Handle,
}

/// Returns where the displays' pages are served, if that address is free now.
pub async fn start(settings: &Settings, parts: Parts<'_>) -> anyhow::Result<Option<SocketAddr>> {
    let Parts { boards, matches, broadcast, hall, access, files, timeline, commands, background } = parts;
    let state_dir = files.state_dir.clone();
    let all = [
        settings.listen.map(|_| DISPLAYS),
        settings.arbiter.as_ref().map(|_| ARBITER),
        settings.livechess.as_ref().map(|_| LIVECHESS),
        settings.spectators.map(|_| SPECTATORS),
    ];
    let share = |parts| Share { parts, of: all.iter().flatten().sum() };
    let site = {
        let _on_that_runtime = background.enter();
        web::Site::start(boards.clone(), matches, files, timeline)
    };
    let pages = match settings.listen {
        Some(address) => background.spawn(web::start(address, site.clone(), share(DISPLAYS))).await?,
        None => None,
    };
    if let Some(api) = settings.livechess.clone() {
        background
            .spawn(livechess::start(api, boards.clone(), hall.clone(), timeline, share(LIVECHESS)))
            .await?;
    }
    if let Some(address) = settings.spectators {
        // Anybody on the internet may keep this listener busy, so it shares its thread with nothing else.
        let own = start_runtime(|work| spawn_low_priority("spectators", work))?;
        let site = spectators::Site::new(broadcast, timeline, settings.broadcast.delay);
        let server = web::Server { routes: site.routes(), tls: None, boards, share: share(SPECTATORS) };
        own.spawn(web::serve(address, "the spectators' page", "[spectators]", server)).await?;
    }
    if let Some(page) = settings.arbiter.clone() {
        let parts = arbiter::Parts { site, hall, access, state_dir, timeline, share: share(ARBITER) };
        commands.spawn(arbiter::start(page, parts)).await?;
    }
    Ok(pages)
}
