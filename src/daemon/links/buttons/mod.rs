//! Each device with buttons has a task that opens it, reads it, and opens it again when it is replugged.

mod panel;
mod parallel;
pub mod switches;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;
use std::os::unix::fs::FileTypeExt;
use std::path::Path;
use std::time::Duration;

use evdev::raw_stream::RawDevice;
use panel::Panel;
pub use panel::{EVENT_BYTES, decode};
use rustix::fs::{Mode, OFlags};
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;
use tokio::task::JoinHandle;

use super::device::{self, OpenDevice, open_off_thread};
use crate::api::Notice;
use crate::config::{Button, Purpose, Source};
use crate::daemon::tables::handle::{TableMessage, Tables};
use crate::daemon::timeline::Timeline;
use crate::game::equipment::{ButtonsFault, EquipmentFault, Subject};
use crate::time::Moment;

const RETRY: Duration = Duration::from_millis(500);

/// Each button comes with the number of its board.
type Buttons = Vec<(u32, Button)>;

pub enum Device {
    /// The second field holds the exclusive grab, which keeps presses from also being typed at the console.
    Input(pipe::Receiver, #[expect(dead_code)] Option<Box<RawDevice>>),
    Port(switches::Changes),
}

impl device::Device for Device {
    /// Nothing is ever sent to buttons.
    fn discard_unsent(&self) {}
}

/// The task of each device, and the buttons that it was started with.
#[derive(Default)]
pub struct Devices(BTreeMap<Source, (Buttons, JoinHandle<()>)>);

impl Devices {
    /// A device whose buttons stay the same is not touched.
    pub async fn set(&mut self, buttons: Buttons, timeline: Timeline, tables: &Tables) {
        let mut wanted: BTreeMap<Source, Buttons> = BTreeMap::new();
        for (board, button) in buttons {
            wanted.entry(button.source.clone()).or_default().push((board, button));
        }
        let changed: Vec<_> =
            self.0.extract_if(.., |source, (buttons, _)| wanted.get(source) != Some(buttons)).collect();
        let closing: BTreeSet<_> = changed.iter().map(|(source, _)| source.clone()).collect();
        for (source, (buttons, task)) in changed {
            task.abort();
            task.await.ok();
            for (board, button) in buttons {
                tables.send(board, state_of(&source, None));
                if button.purpose == Purpose::Clock {
                    tables.send(board, TableMessage::ClockHeld(button.seat, false));
                }
            }
        }
        for (source, buttons) in wanted {
            self.0.entry(source.clone()).or_insert_with(|| {
                let is_closing = closing.contains(&source);
                (buttons.clone(), tokio::spawn(watch(source, buttons, is_closing, timeline, tables.clone())))
            });
        }
    }
}

/// This can block, and so can dropping the device.
pub fn open(source: &Source) -> Result<Device, EquipmentFault> {
    let opened = match source {
        Source::Input(path) => open_input(path, RawDevice::grab).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => ButtonsFault::Missing,
            io::ErrorKind::PermissionDenied => ButtonsFault::PermissionDenied,
            io::ErrorKind::ResourceBusy => ButtonsFault::Busy,
            _ => ButtonsFault::NotAnInputDevice,
        }),
        Source::SerialPort(path) => switches::on_serial_port(path).map(Device::Port),
        Source::ParallelPort(path) => switches::on_parallel_port(path).map(Device::Port),
    };
    opened.map_err(|cause| EquipmentFault::Buttons { device: source.path().to_owned(), cause })
}

/// Returns the message that tells a table what is wrong with a device now, if anything.
fn state_of(source: &Source, fault: Option<EquipmentFault>) -> TableMessage {
    TableMessage::Notice(Notice::Faults(
        Subject::Buttons(source.path().to_owned()),
        fault.into_iter().collect(),
    ))
}

/// A named pipe is accepted too, so that a script can serve buttons for which there is no driver.
pub fn open_input(path: &Path, prepare: impl FnOnce(&mut RawDevice) -> io::Result<()>) -> io::Result<Device> {
    let file = File::from(rustix::fs::open(
        path,
        OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC | OFlags::NOCTTY,
        Mode::empty(),
    )?);
    let mut device = if file.metadata()?.file_type().is_fifo() {
        None
    } else {
        Some(RawDevice::from_fd(file.try_clone()?.into())?)
    };
    device.as_mut().map_or(Ok(()), prepare)?;
    Ok(Device::Input(pipe::Receiver::from_file_unchecked(file)?, device.map(Box::new)))
}

/// `is_closing` says that the device's previous task may not have let go of it yet. A first failure
/// to open it is then no fault, and is not reported.
async fn watch(source: Source, buttons: Buttons, mut is_closing: bool, timeline: Timeline, tables: Tables) {
    let boards: BTreeSet<u32> = buttons.iter().map(|&(board, _)| board).collect();
    let mut listener = Listener { panel: Panel::new(&buttons), timeline, tables };
    let mut reported = None;
    loop {
        let wanted = source.clone();
        let mut opened = open_off_thread(move || open(&wanted).map(OpenDevice::new)).await;
        let fault = opened.as_ref().err().cloned();
        if !std::mem::take(&mut is_closing) && fault != reported {
            for &board in &boards {
                listener.tables.send(board, state_of(&source, fault.clone()));
            }
            reported = fault;
        }
        match opened.as_deref_mut() {
            Ok(Device::Input(events, _)) => listener.read_events(events).await,
            Ok(Device::Port(changes)) => listener.read_switches(changes).await,
            Err(_) => {}
        }
        drop(opened);
        listener.panel.release_all();
        listener.deliver(timeline.now());
        tokio::time::sleep(RETRY).await;
    }
}

/// Sends one device's presses to the tables. Its loops return when the device is gone.
struct Listener {
    panel: Panel,
    timeline: Timeline,
    tables: Tables,
}

impl Listener {
    async fn read_events(&mut self, events: &mut pipe::Receiver) {
        let mut buffer = [0; EVENT_BYTES * 32];
        loop {
            tokio::select! {
                biased;
                read = events.read(&mut buffer) => {
                    let (Ok(count @ 1..), now) = (read, self.timeline.now()) else {
                        return;
                    };
                    for event in buffer[..count].chunks_exact(EVENT_BYTES) {
                        self.panel.take_event(event, now);
                        self.deliver(now);
                    }
                }
                () = self.timeline.sleep_until(self.panel.deadline()) => self.deliver(self.timeline.now()),
            }
        }
    }

    async fn read_switches(&mut self, changes: &mut switches::Changes) {
        loop {
            tokio::select! {
                biased;
                change = changes.recv() => {
                    let (Some((line, is_closed)), now) = (change, self.timeline.now()) else {
                        return;
                    };
                    self.panel.take_key(line.key(), is_closed, now);
                    self.deliver(now);
                }
                () = self.timeline.sleep_until(self.panel.deadline()) => self.deliver(self.timeline.now()),
            }
        }
    }

    fn deliver(&mut self, now: Moment) {
        for (board, button) in self.panel.presses(now) {
            self.tables.send(board, TableMessage::Button(button.seat, button.purpose));
        }
        for (board, seat, down) in self.panel.clock_changes() {
            self.tables.send(board, TableMessage::ClockHeld(seat, down));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::{Line, Settings};

    /// A pseudo-terminal has no modem lines, so their changes are given here.
    #[tokio::test]
    async fn a_switch_on_a_serial_line_is_a_button() {
        let text =
            "[[board]]\nnear.clock = { port = '/s', line = 'cts' }\nfar.draw = { port = '/s', line = 'dsr' }";
        let buttons: Vec<_> = Settings::parse(text)
            .unwrap()
            .boards
            .remove(0)
            .buttons
            .into_iter()
            .map(|button| (1, button))
            .collect();
        let (tables, [mut inbox]) = Tables::with_inboxes([1]);
        let mut listener =
            Listener { panel: Panel::new(&buttons), timeline: Timeline::continuing(None, None), tables };
        let (port, mut changes) = tokio::sync::mpsc::unbounded_channel();
        for change in [(Line::Cts, true), (Line::Dsr, false), (Line::Cts, false), (Line::Dsr, true)] {
            port.send(change).unwrap();
        }
        drop(port);
        listener.read_switches(&mut changes).await;
        let heard: Vec<_> =
            std::iter::from_fn(|| inbox.try_recv().ok()).map(|message| format!("{message:?}")).collect();
        assert_eq!(
            heard,
            ["Button(Near, Clock)", "ClockHeld(Near, true)", "ClockHeld(Near, false)", "Button(Far, Draw)"]
        );
    }
}
