//! Connects each board on a port to its table, and passes the board's reports on.

use std::collections::BTreeMap;

use super::link::{Link, LinkPlan, Routing};
use crate::api::{Hardware, Notice};
use crate::board::{Address, BoardCommand, BoardEvent, Protocol, Report, Serial, Trouble};
use crate::daemon::tables::connection::{BoardSource, Connection, ReportSender, RequestSender, WorkMeter};
use crate::daemon::tables::handle::TableMessage;

/// Dropping a router tells each of its tables that the board is lost.
pub struct Router<'a> {
    link: &'a Link,
    plan: LinkPlan,
    /// The values are boxed because most ports have one board, and a map sets aside room for eleven.
    connected: BTreeMap<Address, Box<Connected>>,
    /// A protocol reports troubles only as they change, so they are kept for a table that connects later.
    troubles: BTreeMap<Address, Vec<Trouble>>,
    batteries: BTreeMap<Address, u8>,
    requests: RequestSender,
    pub tables_work: WorkMeter,
    /// Whether any board's position has been passed to a table.
    pub has_served_a_board: bool,
}

struct Connected {
    number: u32,
    source: BoardSource,
    reports: ReportSender,
    has_answered: bool,
    /// The table was last told of this serial number and this charge.
    told: Option<(Option<Serial>, Option<u8>)>,
}

impl<'a> Router<'a> {
    /// The tables send their requests to `requests`.
    pub fn new(link: &'a Link, requests: RequestSender) -> Self {
        Self {
            link,
            plan: link.plan.borrow().clone(),
            connected: BTreeMap::new(),
            troubles: BTreeMap::new(),
            batteries: BTreeMap::new(),
            requests,
            tables_work: WorkMeter::default(),
            has_served_a_board: false,
        }
    }

    /// A board that was found by its serial number stays connected even if its port is no longer listed.
    pub fn outlasts_its_plan(&self) -> bool {
        self.plan.routing == Routing::BySerial && !self.connected.is_empty()
    }

    /// Disconnects the boards that the new plan gives to another table, or to none.
    pub fn follow(&mut self, plan: LinkPlan, protocol: &mut dyn Protocol) {
        if let Routing::Fixed(numbers) = &plan.routing {
            let moved =
                self.connected.iter().filter(|(board, table)| numbers.get(board) != Some(&table.number));
            for board in moved.map(|(&board, _)| board).collect::<Vec<_>>() {
                self.disconnect(board, protocol);
            }
        }
        self.plan = plan;
    }

    pub fn route(
        &mut self,
        board: Address,
        serial: Option<Serial>,
        report: Report,
        protocol: &mut dyn Protocol,
    ) {
        match &report {
            Report::Troubles(troubles) => drop(self.troubles.insert(board, troubles.clone())),
            &Report::Battery(percent) => drop(self.batteries.insert(board, percent)),
            _ => {}
        }
        let is_position = matches!(report, Report::Event(_, BoardEvent::Position(_)));
        match (&self.plan.routing, serial) {
            (Routing::Fixed(numbers), _) => {
                if !self.connected.contains_key(&board)
                    && let Some(&number) = numbers.get(&board)
                {
                    self.connect(board, number, BoardSource::Port(self.plan.port.clone(), board), protocol);
                }
            }
            // The board has not said which it is, so nobody knows whose pieces these are.
            (Routing::BySerial, None) if is_position => return,
            (Routing::BySerial, None) => {}
            (Routing::BySerial, Some(serial)) => self.connect_by_serial(board, serial, is_position, protocol),
        }
        if let Some(table) = self.connected.get_mut(&board) {
            if is_position {
                // A board that has no battery reports zero, or more than 100 per cent.
                let battery =
                    self.batteries.get(&board).copied().filter(|percent| (1..=100).contains(percent));
                let known = (serial.or(table.told.and_then(|(serial, _)| serial)), battery);
                if table.told.replace(known) != Some(known) {
                    let hardware =
                        Hardware { device: Some(self.plan.port.device.clone()), serial: known.0, battery };
                    self.link.tables.send(table.number, TableMessage::Notice(Notice::Hardware(hardware)));
                }
            }
            table.reports.unbounded_send(report).ok();
            if is_position && !std::mem::replace(&mut table.has_answered, true) {
                self.has_served_a_board = true;
                let port = &self.plan.port;
                let address = port.protocol.is_shared().then(|| format!(" at address {board}"));
                tracing::info!(
                    "the board answers on {}{}",
                    port.device.display(),
                    address.unwrap_or_default()
                );
            }
        }
    }

    /// Call this when a table has dropped its connection. The address may have been connected anew since.
    pub fn note_dropped(&mut self, board: Address, protocol: &mut dyn Protocol) {
        if self.connected.get(&board).is_some_and(|table| table.reports.is_closed()) {
            self.disconnect(board, protocol);
        }
    }

    fn connect_by_serial(
        &mut self,
        board: Address,
        serial: Serial,
        is_position: bool,
        protocol: &mut dyn Protocol,
    ) {
        let source = BoardSource::Serial(serial);
        if self.connected.get(&board).is_some_and(|table| table.source != source) {
            tracing::warn!("another board answers on {}", self.plan.port.device.display());
            self.disconnect(board, protocol);
        }
        if is_position
            && !self.connected.contains_key(&board)
            && let Some(number) = self.link.directory.look_up(&self.plan.port.device, board, serial)
        {
            self.connect(board, number, source, protocol);
        }
    }

    /// A table that does not want the connection drops it, and is offered another with a later report.
    fn connect(&mut self, board: Address, number: u32, source: BoardSource, protocol: &dyn Protocol) {
        let (reports, connection) =
            Connection::new(source.clone(), board, self.requests.clone(), self.tables_work.clone());
        let profile = Report::Event(self.link.timeline.now(), BoardEvent::Profile(protocol.profile()));
        for report in [profile, Report::Troubles(self.troubles.get(&board).cloned().unwrap_or_default())] {
            reports.unbounded_send(report).ok();
        }
        let connected = Connected { number, source, reports, has_answered: false, told: None };
        self.connected.insert(board, Box::new(connected));
        self.link.tables.send(number, TableMessage::Connect(Box::new(connection)));
    }

    fn disconnect(&mut self, board: Address, protocol: &mut dyn Protocol) {
        self.connected.remove(&board);
        for command in BoardCommand::AT_REST {
            protocol.handle_command(board, command);
        }
    }
}
