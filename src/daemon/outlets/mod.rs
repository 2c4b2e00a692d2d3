//! What leaves the daemon because of a game: sheets, print jobs, mail, speech and the broadcast.
//!
//! Each outlet subscribes to the [`OutletEvent`]s that it needs, and works on a task or thread of its
//! own. It tells a table how it is getting on by a [`Notice`](crate::api::Notice). No outlet knows another,
//! except that `remote_calls` prints and mails on behalf of other computers.

pub mod broadcast;
mod copied_sheets;
mod event;
mod handle;
mod remote_calls;

pub mod keep_awake;
pub mod mail;
mod match_sheets;
pub mod printer;
mod retirement;
pub mod sheets;
pub mod speech;
mod withdrawal;

pub use copied_sheets::GameFiles;
use event::{OutletEvent, Subscribers};
pub use handle::{Order, OutletsHandle};
pub use match_sheets::MatchPrinting;
pub use remote_calls::serve_others;
use tokio::runtime;
use tokio::sync::watch;

use crate::api::{Notices, TableViews};
use crate::config::{Print, Settings};
use crate::daemon::cluster::Cluster;
use crate::daemon::storage::{Recovery, StateDir, Storage};
use crate::daemon::timeline::Timeline;

/// What an outlet may use as it starts.
pub struct Context<'a> {
    pub settings: &'a Settings,
    /// Unlike the other settings, these can change while the daemon runs.
    pub print: &'a watch::Receiver<Print>,
    /// What the last daemon left on the disk.
    pub recovery: &'a Recovery,
    pub state_dir: &'a StateDir,
    pub storage: &'a Storage,
    pub notices: &'a Notices,
    pub boards: &'a TableViews,
    pub cluster: Option<&'a Cluster>,
    pub timeline: Timeline,
    /// Tasks on this runtime have a low priority, and cannot hold up a table.
    pub runtime: &'a runtime::Handle,
}

pub fn start(context: &Context) -> anyhow::Result<OutletsHandle> {
    let mut subscribers = Subscribers::default();
    let broadcast = broadcast::start(context, &mut subscribers)?;
    mail::start(context, &mut subscribers);
    printer::start(context, &mut subscribers)?;
    speech::start(context, &mut subscribers);
    Ok(OutletsHandle::start(context, subscribers, broadcast)?)
}
