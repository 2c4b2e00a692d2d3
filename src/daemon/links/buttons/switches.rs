//! Switches that are wired to the input lines of a serial or a parallel port.

use std::io;
use std::path::Path;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio_serial::{SerialPort, SerialStream};

use super::parallel::ParallelPort;
use crate::board::LineSettings;
use crate::config::Line;
use crate::daemon::links::port;
use crate::daemon::threads;
use crate::game::equipment::ButtonsFault;

/// There is no event for a change of an input line, so the lines are read this often.
pub const POLL: Duration = Duration::from_millis(10);

/// Gives each line whose switch has closed (`true`) or opened, and ends when the port has gone. Only changes count, so
/// a switch that is closed from the start presses nothing. Dropping this closes the port.
pub type Changes = mpsc::UnboundedReceiver<(Line, bool)>;

enum Port {
    Serial(SerialStream),
    Parallel(ParallelPort),
}

pub fn on_serial_port(path: &Path) -> Result<Changes, ButtonsFault> {
    if !path.exists() {
        return Err(ButtonsFault::Missing);
    }
    // The switches connect an output line to an input, so both outputs are held high. No bytes cross
    // the port, so any rate will do.
    let settings = LineSettings { baud_rate: 9600, dtr: Some(true), rts: Some(true) };
    let stream = port::open_serial(path, settings).map_err(|fault| ButtonsFault::Port(Box::new(fault)))?;
    Port::Serial(stream).watch().ok_or(ButtonsFault::NoModemLines)
}

pub fn on_parallel_port(path: &Path) -> Result<Changes, ButtonsFault> {
    let port = ParallelPort::open(path).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => ButtonsFault::Missing,
        io::ErrorKind::PermissionDenied => ButtonsFault::PermissionDenied,
        _ => ButtonsFault::NotAParallelPort,
    })?;
    Port::Parallel(port).watch().ok_or(ButtonsFault::NotAParallelPort)
}

impl Port {
    /// Reading the lines of a USB adapter waits for its answer, so each port is read on a thread of its own.
    fn watch(mut self) -> Option<Changes> {
        let (mut before, (sender, changes)) = (self.closed_switches()?, mpsc::unbounded_channel());
        let poll = move || {
            while !sender.is_closed()
                && let Some(now) = self.closed_switches()
            {
                let closed = now.iter().filter(|line| !before.contains(line)).map(|&line| (line, true));
                let opened = before.iter().filter(|line| !now.contains(line)).map(|&line| (line, false));
                for change in closed.chain(opened) {
                    sender.send(change).ok();
                }
                before = now;
                std::thread::sleep(POLL);
            }
        };
        threads::spawn("switches", poll).ok().map(|()| changes)
    }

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
