//! The task that owns one port. It opens the port again whenever it fails, for as long as it takes.

use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::time::Duration;

use futures_channel::mpsc;
use futures_util::FutureExt;
use tokio::sync::{oneshot, watch};
use tracing::{Instrument, Span};

use super::device::{OpenDevice, open_off_thread};
use super::directory::Directory;
use super::names::{is_by_id, socket_link};
use super::port;
use super::session::{End, Session};
use crate::board::{Address, CableAnswer, CableCommand, Failure, Options, PieceSet};
use crate::config;
use crate::daemon::tables::handle::Tables;
use crate::daemon::timeline::Timeline;

const RETRY: Duration = Duration::from_millis(500);

/// What a link is to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinkPlan {
    pub port: config::Port,
    pub routing: Routing,
    /// This is empty unless the board must be taught its pieces, and has been.
    pub piece_set: PieceSet,
}

/// How a link knows which table each of its boards belongs to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Routing {
    /// The configuration gives the number of the board at each address.
    Fixed(BTreeMap<Address, u32>),
    /// Each board is asked for its serial number, which is looked up in the directory.
    BySerial,
}

/// A command for the whole cable, and where its answer goes.
pub type Job = (CableCommand, oneshot::Sender<CableAnswer>);
pub type Jobs = mpsc::UnboundedReceiver<Job>;

pub struct Link {
    /// The port and the kind of routing stay the same, but the rest can change while the link runs. The
    /// channel closes when the link is no longer wanted.
    pub plan: watch::Receiver<LinkPlan>,
    /// See [`Options::stagger`].
    pub stagger: u32,
    pub timeline: Timeline,
    pub tables: Tables,
    pub directory: Directory,
}

/// What a link remembers from one attempt to use its port to the next.
struct Attempts {
    device: PathBuf,
    /// The last warning that was logged, so that a port which stays away is reported only once.
    warning: Option<String>,
}

impl Link {
    /// This is not an `async fn`, because that would hold room for two copies of its arguments.
    pub fn run(self, mut jobs: Jobs) -> impl Future<Output = ()> {
        let span = self.span();
        async move { self.keep_trying(&mut jobs).await }.instrument(span)
    }

    /// If the port has one board, its lines in the log have that board's number.
    fn span(&self) -> Span {
        let plan = self.plan.borrow();
        match &plan.routing {
            Routing::Fixed(boards) if !plan.port.protocol.is_shared() => {
                tracing::error_span!("board", number = boards.values().next())
            }
            Routing::Fixed(_) | Routing::BySerial => Span::none(),
        }
    }

    async fn keep_trying(&self, jobs: &mut Jobs) {
        let device = self.plan.borrow().port.device.clone();
        let mut attempts = Attempts { device: device.clone(), warning: None };
        while self.plan.has_changed().is_ok() {
            // A panic drops the connections to the tables, so each table reports its board as lost.
            let outcome = AssertUnwindSafe(self.attempt(&mut attempts, jobs)).catch_unwind().await;
            self.directory.forget_spares_on(&device);
            let warning = match outcome {
                Ok(Ok(())) => return,
                Ok(Err(warning)) => warning,
                Err(_) => format!(
                    "boardkeeper failed while it read {}, and opens the port again; please report the fault",
                    attempts.device.display()
                ),
            };
            if attempts.warning.as_ref() != Some(&warning) {
                tracing::warn!("{warning}");
                attempts.warning = Some(warning);
            }
            tokio::time::sleep(RETRY).await;
        }
    }

    /// Opens the port and serves its boards until the link is no longer wanted. An error says what failed.
    async fn attempt(&self, attempts: &mut Attempts, jobs: &mut Jobs) -> Result<(), String> {
        let by_serial = self.plan.borrow().routing == Routing::BySerial;
        let port = config::Port { device: attempts.device.clone(), ..self.plan.borrow().port };
        let (mut session, socket) = self.open(port.clone(), by_serial).await?;
        let end = session.serve(jobs).await;
        if session.has_served_a_board() {
            attempts.warning = None;
            attempts.device = socket.unwrap_or(port.device.clone());
        }
        let device = attempts.device.display();
        let advice = "check the cable, and that this port is a board's";
        Err(match end {
            End::Unwanted => return Ok(()),
            _ if by_serial && !session.has_served_a_board() => port::no_board_answers(&port),
            End::Gone => format!("{device} has gone; plug the board in again"),
            End::Failed(Failure::Silence) => format!("no reply from {device}; {advice}"),
            End::Failed(Failure::OnlyNoise) => format!("only noise from {device}; {advice}"),
        })
    }

    /// Returns the session, and the name by which the port should be opened next time if that is another.
    async fn open(
        &self,
        port: config::Port,
        by_serial: bool,
    ) -> Result<(Session<'_>, Option<PathBuf>), String> {
        let protocol = port.protocol;
        let (stream, socket) = open_off_thread(move || {
            let stream = OpenDevice::new(port::open(&port).map_err(|fault| fault.to_string())?);
            // A name such as ttyUSB0 can change when the cable is plugged in again, so the name of its
            // USB socket is used from now on. A link in `by-id` is kept, because the user may have
            // chosen it so that one board can use any socket.
            let keeps_name = by_serial || is_by_id(&port.device);
            Ok::<_, String>((stream, if keeps_name { None } else { socket_link(&port.device) }))
        })
        .await?;
        let options = Options {
            asks_serial: by_serial,
            stagger: self.stagger,
            reads_whole_reports: stream.gives_whole_reports(),
        };
        Ok((Session::new(self, stream, protocol.start(options, self.timeline.now())), socket))
    }
}
