//! What each kind of board does with its cable. Like a protocol, a firmware does no I/O and reads no clock.

mod certabo;
mod chessnut;
mod dgt;
mod dgt_bus;
mod millennium;
mod sensing;

use std::time::Duration;

use super::VirtualClock;
use super::line::Line;
use super::scan::scan_time;
use crate::board::{Address, ProtocolKind, Serial};
use crate::trace::{Cue, Playable};

pub const MOST_BOARDS_ON_A_LINE: u8 = 12;
/// A board that sends its position all the time would flood the daemon if it were sped up more than this.
const MOST_STREAM_SPEED: f64 = 20.0;

/// The boards on a cable are counted from 0.
pub trait Firmware: Send {
    /// Plays some bytes of a trace on a board. They say what its sensor sees, in DGT's single-board frames.
    fn play(&mut self, board: usize, frames: &[u8], line: &mut Line);

    /// The board says nothing until the trace next has a whole position.
    fn unplug(&mut self, board: usize);

    /// Takes bytes from the computer.
    fn receive(&mut self, bytes: &[u8], line: &mut Line);

    /// Sends whatever the boards send without being asked, and returns when they next will.
    fn tick(&mut self, _: &mut Line) -> Option<Duration> {
        None
    }

    /// Whether a daemon has begun to read the pieces.
    fn is_read(&self) -> bool;
}

pub type ClockWatcher = Box<dyn FnMut(&VirtualClock) + Send>;

/// The boards on one virtual cable.
pub struct Equipment {
    pub protocol: ProtocolKind,
    /// Only a bus has more than one board. Their addresses count up from `first_address`.
    pub boards: usize,
    pub first_address: Address,
    pub serial: Option<Serial>,
    /// The charge in per cent, if the board has a battery.
    pub battery: Option<u8>,
    /// A DGT clock for the daemon to set. The watcher sees it after each command.
    pub clock: Option<(VirtualClock, ClockWatcher)>,
    /// The chance, in thousandths, that a message is damaged or lost.
    pub faults: u32,
    pub seed: u64,
    /// Time runs this many times as fast as in a trace.
    pub speed: f64,
}

impl Equipment {
    pub fn new(protocol: ProtocolKind) -> Self {
        Self {
            protocol,
            boards: 1,
            first_address: Address(1),
            serial: None,
            battery: None,
            clock: None,
            faults: 0,
            seed: 1,
            speed: 1.0,
        }
    }

    pub fn addresses(&self) -> impl Iterator<Item = Address> + use<> {
        let first = if self.protocol.is_shared() { self.first_address } else { Address::default() };
        (first.0..).map(Address).take(self.boards)
    }

    pub(super) fn build(self) -> (Box<dyn Firmware>, Line) {
        let baud_rate = f64::from(self.protocol.line_settings().baud_rate) * self.speed.max(1.0);
        let period = Duration::from_millis(*scan_time(self.protocol).end());
        let period = period.div_f64(self.speed.clamp(1.0, MOST_STREAM_SPEED));
        let line = Line::new(baud_rate, self.faults, self.seed);
        let firmware: Box<dyn Firmware> = match self.protocol {
            ProtocolKind::Dgt => Box::new(dgt::SingleBoard::new(self.serial, self.battery, self.clock)),
            ProtocolKind::DgtBus => Box::new(dgt_bus::BusBoards::new(self.addresses())),
            ProtocolKind::Chessnut => Box::new(chessnut::ChessnutBoard::new(period, self.battery)),
            ProtocolKind::Millennium => Box::new(millennium::MillenniumBoard::new(period)),
            ProtocolKind::Certabo => Box::new(certabo::CertaboBoard::new(period)),
        };
        (firmware, line)
    }
}

/// Returns the cues of one trace for each board, in time order. Each comes with its time from the beginning
/// of its trace, and with its board.
pub(super) fn cues_of_all(traces: &[impl Playable]) -> impl Iterator<Item = (Duration, usize, Cue)> + Send {
    let mut sources: Vec<_> = traces
        .iter()
        .map(|trace| {
            let zero = trace.cues().next().map(|(at, _)| at).unwrap_or_default();
            trace.cues().map(move |(at, cue)| (at - zero, cue)).peekable()
        })
        .collect();
    std::iter::from_fn(move || {
        let next_times =
            sources.iter_mut().enumerate().filter_map(|(board, cues)| Some((cues.peek()?.0, board)));
        let (at, board) = next_times.min()?;
        Some((at, board, sources[board].next()?.1))
    })
}
