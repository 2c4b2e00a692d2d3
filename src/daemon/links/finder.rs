//! Finds the boards that are known by their serial numbers, on whichever named port each is.

use std::collections::BTreeMap;
use std::path::PathBuf;

use tokio::sync::{oneshot, watch};
use tokio::task::{AbortHandle, JoinSet};
use tokio_serial::SerialStream;

use crate::board::Serial;
use crate::config;
use crate::daemon::links::port::{OpenDevice, RETRY, open_off_thread};
use crate::daemon::links::probe::Probe;
use crate::daemon::tables::handle::{TableMessage, Tables};
use crate::daemon::timeline::Timeline;

/// An open port with a board on it. The port is searched again once the lease is dropped.
#[derive(Debug)]
pub struct FoundBoard {
    pub device: PathBuf,
    pub serial: Serial,
    pub stream: OpenDevice<SerialStream>,
    pub lease: oneshot::Sender<()>,
}

#[derive(Default)]
struct Directory {
    numbers: BTreeMap<Serial, u32>,
    /// Boards that answer and are nobody's.
    spares: BTreeMap<PathBuf, Serial>,
}

#[derive(Default)]
pub struct BoardFinder {
    directory: watch::Sender<Directory>,
    scouts: BTreeMap<config::Port, AbortHandle>,
    tasks: JoinSet<()>,
}

impl BoardFinder {
    /// A board that is connected stays so, wherever it is.
    pub fn wire(
        &mut self,
        ports: Vec<config::Port>,
        numbers: BTreeMap<Serial, u32>,
        timeline: Timeline,
        tables: &Tables,
    ) {
        self.directory.send_modify(|directory| {
            directory.spares.retain(|device, serial| {
                !numbers.contains_key(serial) && ports.iter().any(|port| port.device == *device)
            });
            directory.numbers = numbers;
        });
        let mut old = std::mem::take(&mut self.scouts);
        for port in ports {
            let scout = PortSearch {
                port: port.clone(),
                directory: self.directory.clone(),
                timeline,
                tables: tables.clone(),
            };
            let task = old.remove(&port).unwrap_or_else(|| self.tasks.spawn(scout.run()));
            self.scouts.insert(port, task);
        }
        old.values().for_each(AbortHandle::abort);
        while self.tasks.try_join_next().is_some() {}
    }

    pub fn spares(&self) -> Vec<Serial> {
        self.directory.borrow().spares.values().copied().collect()
    }
}

struct PortSearch {
    port: config::Port,
    directory: watch::Sender<Directory>,
    timeline: Timeline,
    tables: Tables,
}

impl PortSearch {
    async fn run(self) {
        let mut reported = None;
        loop {
            let complaint = self.search().await.err();
            self.note_spare(None);
            if let Some(complaint) = complaint.as_ref().filter(|_| complaint != reported) {
                tracing::warn!("{complaint}");
            }
            reported = complaint;
            tokio::time::sleep(RETRY).await;
        }
    }

    /// Returns when the port has been handed to a board and given back.
    async fn search(&self) -> Result<(), String> {
        let (port, timeline) = (self.port.clone(), self.timeline);
        let mut probe = open_off_thread(move || Probe::open(&port, timeline).map(OpenDevice::new)).await?;
        let (board, serial) = loop {
            let Some(serial) = probe.next().await?.serial else {
                continue;
            };
            let number = self.directory.borrow().numbers.get(&serial).copied();
            self.note_spare(number.is_none().then_some(serial));
            if let Some(number) = number {
                break (number, serial);
            }
        };
        let (lease, given_back) = oneshot::channel();
        let lead = FoundBoard {
            device: self.port.device.clone(),
            serial,
            stream: probe.map(Probe::into_stream),
            lease,
        };
        self.tables.send(board, TableMessage::Plugged(Box::new(lead)));
        given_back.await.ok();
        Ok(())
    }

    fn note_spare(&self, serial: Option<Serial>) {
        let device = &self.port.device;
        self.directory.send_modify(|Directory { spares, .. }| match serial {
            Some(serial) if spares.insert(device.clone(), serial) != Some(serial) => {
                tracing::info!(
                    "a spare with serial number {serial} answers on {}; see `boardkeeper use-spare`",
                    device.display()
                );
            }
            Some(_) => {}
            None => drop(spares.remove(device)),
        });
    }
}
