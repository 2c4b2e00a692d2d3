//! Listens to the boards on a port without any tables, for the commands that check or identify boards.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use shakmaty::Board;

use super::port;
pub use super::port::no_board_answers;
use super::throttle::Throttle;
use crate::board::{
    Address, BoardCommand, BoardEvent, CableAnswer, CableCommand, Options, Output, Profile, Protocol, Report,
    Serial, Trouble,
};
use crate::config;
use crate::daemon::timeline::Timeline;
use crate::game::EquipmentFault;
use crate::time::Moment;
use crate::trace::{Capture, Traffic};

/// Learning a set takes under two seconds, and searching a very noisy line takes thirteen.
const LONGEST_JOB: Duration = Duration::from_secs(20);

pub struct Probe {
    port: config::Port,
    stream: port::Stream,
    throttle: Throttle,
    protocol: Box<dyn Protocol>,
    timeline: Timeline,
    pieces: BTreeMap<Address, Board>,
    troubles: BTreeMap<Address, Vec<Trouble>>,
    opened: Moment,
    capture: Option<Capture>,
}

/// Something that a board has told.
pub struct Heard {
    pub board: Address,
    /// The board's serial number, if it has just given it.
    pub serial: Option<Serial>,
    pub at: Moment,
    pub event: BoardEvent,
}

enum Next {
    Heard(Heard),
    Answer(CableAnswer),
}

impl Probe {
    /// Opening a probe can block, and so can dropping it.
    pub fn open(port: &config::Port) -> Result<Self, String> {
        let (stream, timeline) =
            (port::open(port).map_err(|fault| fault.to_string())?, Timeline::continuing(None, None));
        let options =
            Options { asks_serial: true, stagger: 0, reads_whole_reports: stream.gives_whole_reports() };
        Ok(Self {
            port: port.clone(),
            stream,
            throttle: Throttle::new(),
            protocol: port.protocol.start(options, timeline.now()),
            timeline,
            pieces: BTreeMap::new(),
            troubles: BTreeMap::new(),
            opened: timeline.now(),
            capture: None,
        })
    }

    /// Reads one board, and keeps all the bytes for [`Self::take_capture`]. Call this before anything else.
    pub fn capture(&mut self, address: Address) {
        let (protocol, has_whole_reports) = (self.port.protocol, self.stream.gives_whole_reports());
        self.capture = Some(Capture { protocol, address, has_whole_reports, traffic: Vec::new() });
        self.serve([address].into());
    }

    pub fn take_capture(&mut self) -> Capture {
        self.capture.take().unwrap_or_default()
    }

    pub fn profile(&self) -> Profile {
        self.protocol.profile()
    }

    /// Returns the pieces that a board was last heard to have.
    pub fn pieces(&self, board: Address) -> Option<&Board> {
        self.pieces.get(&board)
    }

    pub fn troubles(&self) -> impl Iterator<Item = Trouble> {
        self.troubles.values().flatten().copied()
    }

    /// Reads these boards from now on, if they share the port.
    pub fn serve(&mut self, boards: BTreeSet<Address>) {
        self.protocol.handle_cable_command(CableCommand::Serve(boards));
    }

    pub fn command(&mut self, board: Address, command: BoardCommand) {
        self.protocol.handle_command(board, command);
    }

    /// Returns the addresses on a line. A search takes no changes from a board, so the daemon misses none.
    pub async fn search(&mut self) -> Result<BTreeSet<Address>, String> {
        match self.ask(CableCommand::Search).await? {
            CableAnswer::Found(addresses) => Ok(addresses),
            CableAnswer::Calibrated(_) => Err(no_board_answers(&self.port)),
        }
    }

    /// Learns the pieces from the start position, for as long as this probe lasts.
    pub async fn calibrate(&mut self) -> Result<(), String> {
        self.note(|| Traffic::Calibrate);
        let CableAnswer::Calibrated(learnt) = self.ask(CableCommand::Calibrate).await? else {
            return Err(no_board_answers(&self.port));
        };
        let set = learnt.map_err(|fault| self.about_the_board(&fault))?;
        self.protocol.handle_cable_command(CableCommand::UseSet(set));
        Ok(())
    }

    /// Returns at least once a second. Nothing is lost if it is cancelled.
    pub async fn next(&mut self) -> Result<Heard, String> {
        loop {
            if let Next::Heard(heard) = self.next_output().await? {
                return Ok(heard);
            }
        }
    }

    /// Returns the next thing heard that is about the pieces.
    pub async fn next_pieces(&mut self) -> Result<(Heard, Board), String> {
        loop {
            let heard = self.next().await?;
            if let (BoardEvent::Position(_) | BoardEvent::Square(..), Some(pieces)) =
                (&heard.event, self.pieces(heard.board))
            {
                return Ok((heard, pieces.clone()));
            }
        }
    }

    /// A board that is waking up may miss the question about its serial number, so it gets a few tries.
    pub async fn serial(&mut self) -> Result<Option<Serial>, String> {
        const TRIES: usize = 3;
        for _ in 0..TRIES {
            let (heard, _) = self.next_pieces().await?;
            if heard.serial.is_some() || !self.port.protocol.has_serial_numbers() {
                return Ok(heard.serial);
            }
        }
        Ok(None)
    }

    /// Whether this has been heard to be a board that cannot be used.
    pub fn is_refused(&self) -> bool {
        self.refusal().is_some()
    }

    fn refusal(&self) -> Option<String> {
        let trouble = self.troubles().find(|trouble| matches!(trouble, Trouble::CannotTellPieces(_)))?;
        Some(self.about_the_board(&EquipmentFault::Board(trouble)))
    }

    fn about_the_board(&self, sentence: &impl std::fmt::Display) -> String {
        format!("{}: {sentence}", self.port.device.display())
    }

    async fn ask(&mut self, command: CableCommand) -> Result<CableAnswer, String> {
        self.protocol.handle_cable_command(command);
        let answer = async {
            loop {
                if let Next::Answer(answer) = self.next_output().await? {
                    return Ok(answer);
                }
            }
        };
        tokio::time::timeout(LONGEST_JOB, answer).await.unwrap_or_else(|_| Err(no_board_answers(&self.port)))
    }

    async fn next_output(&mut self) -> Result<Next, String> {
        let mut buffer = [0; 128];
        loop {
            self.protocol.handle_timeout(self.timeline.now());
            while let Some(output) = self.protocol.poll() {
                if let Some(next) = self.take(output)? {
                    return Ok(next);
                }
            }
            self.throttle.wait().await;
            tokio::select! {
                read = self.stream.read(&mut buffer) => {
                    let Ok(count @ 1..) = read else {
                        return Err(no_board_answers(&self.port));
                    };
                    self.note(|| Traffic::Received(buffer[..count].to_vec()));
                    self.protocol.handle_bytes(self.timeline.now(), &buffer[..count]);
                    self.throttle.charge(count, Duration::ZERO);
                }
                () = self.timeline.sleep_until(self.protocol.next_timeout()) => {}
            }
        }
    }

    fn note(&mut self, traffic: impl FnOnce() -> Traffic) {
        if let Some(capture) = &mut self.capture {
            capture.traffic.push((Moment::default() + (self.timeline.now() - self.opened), traffic()));
        }
    }

    fn take(&mut self, output: Output) -> Result<Option<Next>, String> {
        match output {
            Output::Write(bytes) => {
                // If the port has gone, the next read says so.
                self.stream.write(&bytes).ok();
                self.note(|| Traffic::Sent(bytes));
            }
            Output::Report { board, serial, report: Report::Event(at, event) } => {
                if let Some(pieces) = event.clone().applied_to(self.pieces.get(&board)) {
                    self.pieces.insert(board, pieces);
                }
                return Ok(Some(Next::Heard(Heard { board, serial, at, event })));
            }
            Output::Report { board, report: Report::Troubles(troubles), .. } => {
                self.troubles.insert(board, troubles);
                return self.refusal().map_or(Ok(None), Err);
            }
            Output::Report { report: Report::Noise(_) | Report::Battery(_), .. } => {}
            Output::Answer(answer) => return Ok(Some(Next::Answer(answer))),
            Output::Failed(_) => return Err(no_board_answers(&self.port)),
        }
        Ok(None)
    }
}
