//! The devices: boards' ports, and buttons.
//!
//! A link is the task that owns one port. It speaks a board protocol there, and passes what each
//! board says to that board's table.

pub mod buttons;
mod device;
mod directory;
mod link;
mod names;
mod port;
pub mod probe;
mod session;
mod throttle;

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use directory::Directory;
use link::Link;
pub use link::{LinkPlan, Routing};
pub use names::{shared_link_warning, socket_link};
use tokio::sync::watch;
use tokio::task::JoinSet;

use crate::board::Serial;
use crate::daemon::tables::handle::Tables;
use crate::daemon::timeline::Timeline;

/// All the links that are running.
pub struct Links {
    timeline: Timeline,
    tables: Tables,
    directory: Directory,
    /// Dropping a link's sender tells the link that it is no longer wanted.
    wanted: BTreeMap<LinkPlan, watch::Sender<()>>,
    tasks: JoinSet<()>,
}

impl Links {
    pub fn new(timeline: Timeline, tables: Tables) -> Self {
        let (directory, wanted, tasks) = Default::default();
        Self { timeline, tables, directory, wanted, tasks }
    }

    /// Starts and ends links until they match the `plans`. A link whose plan is unchanged is not touched.
    /// `numbers` has the number of each board that is known by its serial number.
    pub fn set(&mut self, plans: Vec<LinkPlan>, numbers: BTreeMap<Serial, u32>) {
        self.directory.set_numbers(numbers);
        let mut running = std::mem::take(&mut self.wanted);
        for (plan, stagger) in plans.into_iter().zip(0..) {
            let sender = running.remove(&plan).unwrap_or_else(|| self.start(plan.clone(), stagger));
            self.wanted.insert(plan, sender);
        }
        while self.tasks.try_join_next().is_some() {}
    }

    /// Returns the serial numbers of the boards that answer and belong to no table.
    pub fn spares(&self) -> Vec<Serial> {
        self.directory.spares()
    }

    fn start(&mut self, plan: LinkPlan, stagger: u32) -> watch::Sender<()> {
        let (sender, wanted) = watch::channel(());
        let (timeline, tables, directory) = (self.timeline, self.tables.clone(), self.directory.clone());
        self.tasks.spawn(Link { plan, stagger, wanted, timeline, tables, directory }.run());
        sender
    }
}
