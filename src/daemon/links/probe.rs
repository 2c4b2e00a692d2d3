//! Listens to whichever board is on a port, to learn which it is.

use shakmaty::Board;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::time::Instant;
use tokio_serial::SerialStream;

use crate::board::Serial;
use crate::board::dgt::Link;
use crate::config;
use crate::daemon::links::port::{self, Device, Throttle};
pub use crate::daemon::links::port::{shared_link_warning, socket_link};
use crate::daemon::timeline::Timeline;

pub struct Probe {
    stream: BufReader<SerialStream>,
    throttle: Throttle,
    link: Link,
    timeline: Timeline,
    pieces: Option<Board>,
    silent: String,
}

/// What a board shows, and which it is if it has just said so.
pub struct Sighting {
    pub pieces: Board,
    pub serial: Option<Serial>,
}

impl Device for Probe {
    fn discard_unsent(&self) {
        self.stream.get_ref().discard_unsent();
    }
}

impl Probe {
    /// Opening a probe can block, and so can dropping it.
    pub fn open(wiring: &config::Port, timeline: Timeline) -> Result<Self, String> {
        Ok(Self {
            stream: BufReader::with_capacity(128, port::open(wiring)?),
            throttle: Throttle::new(),
            link: Link::asking_who(timeline.now()),
            timeline,
            pieces: None,
            silent: silent(wiring),
        })
    }

    /// Comes with each change, and every second. Nothing is lost if it is cancelled.
    pub async fn next(&mut self) -> Result<Sighting, String> {
        while !self.link.is_silent(self.timeline.now()) {
            if let Some(request) = self.link.poll_request(self.timeline.now()) {
                self.stream.write_u8(request as u8).await.map_err(|_| &self.silent)?;
            }
            self.throttle.wait().await;
            self.throttle.charge(1, Instant::now());
            let message = tokio::select! {
                byte = self.stream.read_u8() => self.link.receive(self.timeline.now(), byte.map_err(|_| &self.silent)?),
                () = self.timeline.sleep_until(Some(self.link.deadline())) => None,
            };
            if let Some(pieces) = message.and_then(|message| message.applied_to(self.pieces.as_ref())) {
                return Ok(Sighting {
                    pieces: self.pieces.insert(pieces).clone(),
                    serial: self.link.serial(),
                });
            }
        }
        Err(self.silent.clone())
    }

    /// A board that is waking may swallow the question, so it is asked a few times.
    pub async fn introduce(&mut self) -> Result<Sighting, String> {
        const TRIES: usize = 3;
        for _ in 1..TRIES {
            if let sighting @ Sighting { serial: Some(_), .. } = self.next().await? {
                return Ok(sighting);
            }
        }
        self.next().await
    }

    pub fn into_stream(self) -> SerialStream {
        self.stream.into_inner()
    }
}

pub fn silent(wiring: &config::Port) -> String {
    format!(
        "no board answers on {}; check the cable, and that this is a board's port",
        wiring.device.display()
    )
}
