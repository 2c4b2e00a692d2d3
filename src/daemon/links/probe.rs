//! Listens to whichever board is on a port, for the commands that check or identify boards.

use std::time::Duration;

use shakmaty::Board;

use super::port;
pub use super::port::no_board_answers;
use super::throttle::Throttle;
use crate::board::{Options, Output, Protocol, Report, Serial};
use crate::config;
use crate::daemon::timeline::Timeline;

pub struct Probe {
    port: config::Port,
    stream: port::Stream,
    throttle: Throttle,
    protocol: Box<dyn Protocol>,
    timeline: Timeline,
    pieces: Option<Board>,
}

/// The pieces on a board, and its serial number if it has just given it.
pub struct Sighting {
    pub pieces: Board,
    pub serial: Option<Serial>,
}

impl Probe {
    /// Opening a probe can block, and so can dropping it.
    pub fn open(port: &config::Port) -> Result<Self, String> {
        let (kind, timeline) = (port.protocol, Timeline::continuing(None, None));
        Ok(Self {
            port: port.clone(),
            stream: port::open(port).map_err(|fault| fault.to_string())?,
            throttle: Throttle::new(),
            protocol: kind.start(Options { asks_serial: true, ..Options::default() }, timeline.now()),
            timeline,
            pieces: None,
        })
    }

    /// Returns at each change of the pieces, and at least once a second. Nothing is lost if it is cancelled.
    pub async fn next(&mut self) -> Result<Sighting, String> {
        let mut buffer = [0; 128];
        loop {
            self.protocol.handle_timeout(self.timeline.now());
            if let Some(sighting) = self.take_outputs()? {
                return Ok(sighting);
            }
            self.throttle.wait().await;
            tokio::select! {
                read = self.stream.read(&mut buffer) => {
                    let Ok(count @ 1..) = read else {
                        return Err(no_board_answers(&self.port));
                    };
                    self.protocol.handle_bytes(self.timeline.now(), &buffer[..count]);
                    self.throttle.charge(count, Duration::ZERO);
                }
                () = self.timeline.sleep_until(self.protocol.next_timeout()) => {}
            }
        }
    }

    /// A board that is waking up may miss the question about its serial number, so it gets a few tries.
    pub async fn next_with_serial(&mut self) -> Result<Sighting, String> {
        const TRIES: usize = 3;
        for _ in 1..TRIES {
            if let sighting @ Sighting { serial: Some(_), .. } = self.next().await? {
                return Ok(sighting);
            }
        }
        self.next().await
    }

    /// Stops at the first output that shows the pieces.
    fn take_outputs(&mut self) -> Result<Option<Sighting>, String> {
        while let Some(output) = self.protocol.poll() {
            match output {
                // If the port has gone, the next read says so.
                Output::Write(bytes) => drop(self.stream.write(&bytes)),
                Output::Report { serial, report: Report::Event(_, event), .. } => {
                    if let Some(pieces) = event.applied_to(self.pieces.as_ref()) {
                        return Ok(Some(Sighting { pieces: self.pieces.insert(pieces).clone(), serial }));
                    }
                }
                Output::Report { .. } | Output::Answer(_) => {}
                Output::Failed(_) => return Err(no_board_answers(&self.port)),
            }
        }
        Ok(None)
    }
}
