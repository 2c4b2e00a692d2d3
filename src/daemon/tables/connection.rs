//! A table's end of the channels between it and the link that serves its board.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures_channel::mpsc::{self, TryRecvError};
use shakmaty::Bitboard;
use tokio::sync::oneshot;

use crate::board::{Address, BoardCommand, ClockFace, Report, Serial};
use crate::config;
use crate::time::Moment;

// A board's own channels are not tokio's, because each of those takes a kilobyte and a hall has thousands.
pub type ReportSender = mpsc::UnboundedSender<Report>;
pub type RequestSender = mpsc::UnboundedSender<LinkRequest>;

/// How the configuration says which board is a table's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BoardSource {
    Port(config::Port, Address),
    Serial(Serial),
}

impl BoardSource {
    pub fn of(board: &config::Board) -> Option<Self> {
        let on_its_port = || Some(Self::Port(board.port.clone()?, board.address.unwrap_or_default()));
        board.serial.map(Self::Serial).or_else(on_its_port)
    }
}

#[derive(Debug)]
pub enum LinkRequest {
    Command(Address, BoardCommand),
    /// The link answers once it has passed on all that has arrived, and has checked for a silence.
    CatchUp(oneshot::Sender<()>),
    /// The table has dropped its connection.
    Disconnect(Address),
}

/// Adds up the time that tables spend on a link's reports, so that the link can slow down a flood.
#[derive(Clone, Debug, Default)]
pub struct WorkMeter(Arc<AtomicU64>);

impl WorkMeter {
    pub fn add(&self, work: Duration) {
        self.0.fetch_add(work.as_micros().try_into().unwrap_or_default(), Ordering::Relaxed);
    }

    pub fn take(&self) -> Duration {
        Duration::from_micros(self.0.swap(0, Ordering::Relaxed))
    }
}

/// A connection lasts until either end drops it. For the table, that means that its board is lost.
#[derive(Debug)]
pub struct Connection {
    pub source: BoardSource,
    pub work: WorkMeter,
    address: Address,
    reports: mpsc::UnboundedReceiver<Report>,
    requests: RequestSender,
    /// These are the last commands that were sent, so that the link is woken only by a change.
    clock_face: Option<ClockFace>,
    report_at: Option<Moment>,
    wants_memory: bool,
    reads_clock: bool,
    lights: Bitboard,
}

impl Connection {
    pub fn new(
        source: BoardSource,
        address: Address,
        requests: RequestSender,
        work: WorkMeter,
    ) -> (ReportSender, Self) {
        let (sender, reports) = mpsc::unbounded();
        (
            sender,
            Self {
                source,
                work,
                address,
                reports,
                requests,
                clock_face: None,
                report_at: None,
                wants_memory: false,
                reads_clock: false,
                lights: Bitboard::EMPTY,
            },
        )
    }

    /// Returns `None` once the link has dropped the connection.
    pub async fn next_report(&mut self) -> Option<Report> {
        self.reports.recv().await.ok()
    }

    pub fn try_next_report(&mut self) -> Result<Report, TryRecvError> {
        self.reports.try_recv()
    }

    /// Returns once all that the board has said so far can be had from [`Self::try_next_report`].
    pub async fn catch_up(&mut self) {
        let (done, wait) = oneshot::channel();
        self.send(LinkRequest::CatchUp(done));
        wait.await.ok();
    }

    pub fn show_clock(&mut self, face: Option<ClockFace>, now: Moment) {
        if self.clock_face.map(|shown| shown.as_of(now)) != face {
            self.clock_face = face;
            self.send(LinkRequest::Command(self.address, BoardCommand::ShowClock(face.map(Box::new))));
        }
    }

    pub fn light(&mut self, squares: Bitboard) {
        if std::mem::replace(&mut self.lights, squares) != squares {
            self.send(LinkRequest::Command(self.address, BoardCommand::Light(squares)));
        }
    }

    pub fn read_clock(&mut self, is_wanted: bool) {
        if std::mem::replace(&mut self.reads_clock, is_wanted) != is_wanted {
            self.send(LinkRequest::Command(self.address, BoardCommand::ReadClock(is_wanted)));
        }
    }

    pub fn want_report_at(&mut self, when: Option<Moment>) {
        if std::mem::replace(&mut self.report_at, when) != when {
            self.send(LinkRequest::Command(self.address, BoardCommand::ReportAt(when)));
        }
    }

    pub fn want_memory(&mut self, is_wanted: bool) {
        if !std::mem::replace(&mut self.wants_memory, is_wanted) && is_wanted {
            self.send(LinkRequest::Command(self.address, BoardCommand::SendMemory));
        }
    }

    fn send(&self, request: LinkRequest) {
        self.requests.unbounded_send(request).ok();
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.send(LinkRequest::Disconnect(self.address));
    }
}
