//! Switches that are wired to the input lines of a serial or a parallel port.

use std::io;
use std::path::Path;
use std::time::Duration;

use tokio_serial::{SerialPort, SerialStream};

use super::parallel::ParallelPort;
use crate::board::LineSettings;
use crate::config::Line;
use crate::daemon::links::port;
use crate::game::equipment::ButtonsFault;

/// There is no event for a change of an input line, so the lines are read this often.
pub const POLL: Duration = Duration::from_millis(10);

pub struct Switches {
    port: Port,
    closed: Vec<Line>,
}

enum Port {
    Serial(SerialStream),
    Parallel(ParallelPort),
}

impl Switches {
    pub fn on_serial_port(path: &Path) -> Result<Self, ButtonsFault> {
        if !path.exists() {
            return Err(ButtonsFault::Missing);
        }
        // The switches connect an output line to an input, so both outputs are held high. No bytes cross
        // the port, so any rate will do.
        let settings = LineSettings { baud_rate: 9600, dtr: Some(true), rts: Some(true) };
        let stream =
            port::open_serial(path, settings).map_err(|fault| ButtonsFault::Port(Box::new(fault)))?;
        Self::new(Port::Serial(stream)).ok_or(ButtonsFault::NoModemLines)
    }

    pub fn on_parallel_port(path: &Path) -> Result<Self, ButtonsFault> {
        let port = ParallelPort::open(path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => ButtonsFault::Missing,
            io::ErrorKind::PermissionDenied => ButtonsFault::PermissionDenied,
            _ => ButtonsFault::NotAParallelPort,
        })?;
        Self::new(Port::Parallel(port)).ok_or(ButtonsFault::NotAParallelPort)
    }

    /// Returns each line whose switch has closed (`true`) or opened since the last call, or `None` if the
    /// port has gone. Only changes count, so a switch that is closed from the start presses nothing.
    pub fn changes(&mut self) -> Option<Vec<(Line, bool)>> {
        let before = std::mem::replace(&mut self.closed, self.port.closed_switches()?);
        let closed = self.closed.iter().filter(|line| !before.contains(line)).map(|&line| (line, true));
        let opened = before.iter().filter(|line| !self.closed.contains(line)).map(|&line| (line, false));
        Some(closed.chain(opened).collect())
    }

    fn new(mut port: Port) -> Option<Self> {
        Some(Self { closed: port.closed_switches()?, port })
    }
}

impl Port {
    fn closed_switches(&mut self) -> Option<Vec<Line>> {
        match self {
            Self::Serial(port) => {
                let levels = [
                    (Line::Cts, port.read_clear_to_send().ok()?),
                    (Line::Dsr, port.read_data_set_ready().ok()?),
                ];
                Some(levels.into_iter().filter_map(|(line, is_high)| is_high.then_some(line)).collect())
            }
            Self::Parallel(port) => port.closed_switches(),
        }
    }
}
