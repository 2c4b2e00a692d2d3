//! Serves the boards on one open port: bytes go through the protocol to the tables, and commands come back.

use std::collections::BTreeMap;
use std::io;

use tokio::io::AsyncReadExt;
use tokio::sync::mpsc;
use tokio::time::Instant;
use tokio_serial::SerialStream;

use super::device::OpenDevice;
use super::link::{Link, Routing};
use super::throttle::Throttle;
use crate::board::{Address, BoardCommand, BoardEvent, Failure, Output, Protocol, Report, Serial, Trouble};
use crate::daemon::tables::connection::{BoardSource, Connection, LinkRequest, ReportSender, WorkMeter};
use crate::daemon::tables::handle::TableMessage;

/// Why a session ended.
#[derive(Debug, PartialEq, Eq)]
pub enum End {
    Unwanted,
    /// The device could not be read or written.
    Gone,
    Failed(Failure),
}

/// However a session ends, dropping it tells each of its tables that the board is lost.
pub struct Session<'a> {
    link: &'a Link,
    stream: OpenDevice<SerialStream>,
    protocol: Box<dyn Protocol>,
    connected: BTreeMap<Address, Connected>,
    /// A protocol reports troubles only as they change, so they are kept for a table that connects later.
    troubles: BTreeMap<Address, Vec<Trouble>>,
    requests: mpsc::UnboundedReceiver<LinkRequest>,
    request_sender: mpsc::UnboundedSender<LinkRequest>,
    tables_work: WorkMeter,
    has_served_a_board: bool,
}

struct Connected {
    source: BoardSource,
    reports: ReportSender,
    has_answered: bool,
}

impl<'a> Session<'a> {
    pub fn new(link: &'a Link, stream: OpenDevice<SerialStream>, protocol: Box<dyn Protocol>) -> Self {
        let (request_sender, requests) = mpsc::unbounded_channel();
        Self {
            link,
            stream,
            protocol,
            connected: BTreeMap::new(),
            troubles: BTreeMap::new(),
            requests,
            request_sender,
            tables_work: WorkMeter::default(),
            has_served_a_board: false,
        }
    }

    /// Returns whether any board's position has been passed to a table.
    pub fn has_served_a_board(&self) -> bool {
        self.has_served_a_board
    }

    pub async fn serve(&mut self) -> End {
        let (mut buffer, mut throttle) = ([0; 128], Throttle::new());
        loop {
            if let Err(end) = self.step(&mut buffer, &mut throttle).await {
                return end;
            }
        }
    }

    async fn step(&mut self, buffer: &mut [u8], throttle: &mut Throttle) -> Result<(), End> {
        self.do_what_is_due()?;
        throttle.charge(0, self.tables_work.take());
        // A board that was found by its serial number stays connected even if its port is no longer listed.
        let may_end = self.link.plan.routing != Routing::BySerial || self.connected.is_empty();
        let read = async {
            throttle.wait().await;
            self.stream.read(buffer).await
        };
        // The port comes before the requests, so that a table which asks to catch up gets every byte
        // that has arrived. In a flood, requests get their turn while the port waits for its throttle.
        tokio::select! {
            biased;
            () = self.link.until_unwanted(), if may_end => return Err(End::Unwanted),
            read = read => {
                let (Ok(count @ 1..), began) = (read, Instant::now()) else {
                    return Err(End::Gone);
                };
                self.protocol.handle_bytes(self.link.timeline.now(), &buffer[..count]);
                self.pass_on_outputs()?;
                throttle.charge(count, began.elapsed());
                // More bytes are probably waiting. The tables go first, so that reports cannot pile up.
                if count == buffer.len() {
                    tokio::task::yield_now().await;
                }
            }
            Some(request) = self.requests.recv() => self.take_request(request)?,
            () = self.link.timeline.sleep_until(self.protocol.next_timeout()) => {}
        }
        Ok(())
    }

    fn do_what_is_due(&mut self) -> Result<(), End> {
        self.protocol.handle_timeout(self.link.timeline.now());
        self.pass_on_outputs()
    }

    fn take_request(&mut self, request: LinkRequest) -> Result<(), End> {
        match request {
            LinkRequest::Command(board, command) => self.protocol.handle_command(board, command),
            LinkRequest::CatchUp(done) => {
                self.do_what_is_due()?;
                done.send(()).ok();
            }
            // The address may have been connected anew since this request was sent.
            LinkRequest::Disconnect(board) => {
                if self.connected.get(&board).is_some_and(|table| table.reports.is_closed()) {
                    self.disconnect(board);
                }
            }
        }
        Ok(())
    }

    fn pass_on_outputs(&mut self) -> Result<(), End> {
        while let Some(output) = self.protocol.poll() {
            match output {
                Output::Write(bytes) => {
                    if self
                        .stream
                        .try_write(&bytes)
                        .is_err_and(|error| error.kind() != io::ErrorKind::WouldBlock)
                    {
                        return Err(End::Gone);
                    }
                }
                Output::Report { board, serial, report } => self.route(board, serial, report),
                Output::Found(_) => {}
                Output::Failed(failure) => return Err(End::Failed(failure)),
            }
        }
        Ok(())
    }

    fn route(&mut self, board: Address, serial: Option<Serial>, report: Report) {
        let link = self.link;
        if let Report::Troubles(troubles) = &report {
            self.troubles.insert(board, troubles.clone());
        }
        let is_position = matches!(report, Report::Event(_, BoardEvent::Position(_)));
        match (&link.plan.routing, serial) {
            (Routing::Fixed(numbers), _) => {
                if !self.connected.contains_key(&board)
                    && let Some(&number) = numbers.get(&board)
                {
                    self.connect(board, number, BoardSource::Port(link.plan.port.clone()));
                }
            }
            // The board has not said which it is, so nobody knows whose pieces these are.
            (Routing::BySerial, None) if is_position => return,
            (Routing::BySerial, None) => {}
            (Routing::BySerial, Some(serial)) => self.connect_by_serial(board, serial, is_position),
        }
        if let Some(table) = self.connected.get_mut(&board) {
            table.reports.send(Box::new(report)).ok();
            if is_position && !std::mem::replace(&mut table.has_answered, true) {
                self.has_served_a_board = true;
                tracing::info!("the board answers on {}", link.plan.port.device.display());
            }
        }
    }

    fn connect_by_serial(&mut self, board: Address, serial: Serial, is_position: bool) {
        let (link, source) = (self.link, BoardSource::Serial(serial));
        let device = &link.plan.port.device;
        if self.connected.get(&board).is_some_and(|table| table.source != source) {
            tracing::warn!("another board answers on {}", device.display());
            self.disconnect(board);
        }
        if is_position
            && !self.connected.contains_key(&board)
            && let Some(number) = link.directory.look_up(device, board, serial)
        {
            self.connect(board, number, source);
        }
    }

    /// A table that does not want the connection drops it, and is offered another with a later report.
    fn connect(&mut self, board: Address, number: u32, source: BoardSource) {
        let (reports, connection) =
            Connection::new(source.clone(), board, self.request_sender.clone(), self.tables_work.clone());
        let profile = BoardEvent::Profile(self.protocol.profile());
        reports.send(Box::new(Report::Event(self.link.timeline.now(), profile))).ok();
        reports.send(Box::new(Report::Troubles(self.troubles.get(&board).cloned().unwrap_or_default()))).ok();
        self.connected.insert(board, Connected { source, reports, has_answered: false });
        self.link.tables.send(number, TableMessage::Connect(Box::new(connection)));
    }

    fn disconnect(&mut self, board: Address) {
        self.connected.remove(&board);
        self.protocol.handle_command(board, BoardCommand::ShowClock(None));
        self.protocol.handle_command(board, BoardCommand::ReportAt(None));
    }
}
