//! The devices: boards' ports, and buttons.
//!
//! A link is the task that owns one port. It speaks a board protocol there, and passes what each
//! board says to that board's table.

pub mod buttons;
pub mod detect;
mod device;
mod directory;
pub mod finder;
mod hid;
pub mod likely_ports;
mod link;
pub mod memory;
mod names;
mod port;
pub mod probe;
mod router;
mod session;
mod throttle;

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use directory::Directory;
use futures_channel::mpsc;
use link::{Job, Link};
pub use link::{LinkPlan, Routing};
pub use names::{shared_link_warning, slow_adapter_warning, socket_link};
use tokio::sync::{oneshot, watch};
use tokio::task::{AbortHandle, JoinSet};

use crate::board::{CableAnswer, CableCommand, Serial};
use crate::config::Port;
use crate::daemon::tables::handle::Tables;
use crate::daemon::timeline::Timeline;

/// A search of a line with twelve unknown boards usually takes half of this.
const LONGEST_JOB: Duration = Duration::from_secs(10);

/// Dropping this tells the link that it is no longer wanted.
struct LinkHandle {
    plan: watch::Sender<LinkPlan>,
    jobs: mpsc::UnboundedSender<Job>,
}

/// All the links that are running.
pub struct Links {
    timeline: Timeline,
    tables: Tables,
    directory: Directory,
    wanted: BTreeMap<Port, LinkHandle>,
    tasks: JoinSet<()>,
    /// The device of each task, including those that are no longer wanted.
    devices: Vec<(PathBuf, AbortHandle)>,
}

impl Links {
    pub fn new(timeline: Timeline, tables: Tables) -> Self {
        let (directory, wanted, tasks, devices) = Default::default();
        Self { timeline, tables, directory, wanted, tasks, devices }
    }

    /// Starts and ends links until they match the `plans`. A link whose port stays the same keeps it
    /// open, so that adding a board to a line does not disturb the others.
    /// `numbers` has the number of each board that is known by its serial number.
    pub fn set(&mut self, plans: Vec<LinkPlan>, numbers: BTreeMap<Serial, u32>) {
        self.directory.set_numbers(numbers);
        let mut running = std::mem::take(&mut self.wanted);
        for (plan, stagger) in plans.into_iter().zip(0..) {
            let is_by_serial = |plan: &LinkPlan| plan.routing == Routing::BySerial;
            let link = running
                .remove(&plan.port)
                .filter(|link| is_by_serial(&link.plan.borrow()) == is_by_serial(&plan))
                .unwrap_or_else(|| self.start(plan.clone(), stagger));
            link.plan.send_if_modified(|old| std::mem::replace(old, plan.clone()) != plan);
            self.wanted.insert(plan.port, link);
        }
        while self.tasks.try_join_next().is_some() {}
    }

    /// Closes these devices at once. Without this, a board that was found by its serial number would keep its port.
    pub fn close(&mut self, devices: &BTreeSet<PathBuf>) {
        self.devices.retain(|(device, task)| {
            if devices.contains(device) {
                task.abort();
            }
            !task.is_finished()
        });
    }

    /// Returns the serial numbers of the boards that answer and belong to no table.
    pub fn spares(&self) -> Vec<Serial> {
        self.directory.spares()
    }

    /// Gives a command to the link on a port. There is no answer if the port cannot be used.
    pub async fn ask(&self, port: &Port, command: CableCommand) -> Option<CableAnswer> {
        let (reply, answer) = oneshot::channel();
        self.wanted.get(port)?.jobs.unbounded_send((command, reply)).ok()?;
        tokio::time::timeout(LONGEST_JOB, answer).await.ok()?.ok()
    }

    fn start(&mut self, plan: LinkPlan, stagger: u32) -> LinkHandle {
        let device = plan.port.device.clone();
        let ((plan_sender, plan), (job_sender, jobs)) = (watch::channel(plan), mpsc::unbounded());
        let (timeline, tables, directory) = (self.timeline, self.tables.clone(), self.directory.clone());
        self.devices
            .push((device, self.tasks.spawn(Link { plan, stagger, timeline, tables, directory }.run(jobs))));
        LinkHandle { plan: plan_sender, jobs: job_sender }
    }
}
