//! A DGT board on a cable of its own. It sends a trace's bytes as they are, with any noise that they have.

use std::time::Duration;

use super::sensing::{MEMORY_BYTES, Sensing};
use super::{ClockWatcher, Firmware};
use crate::board::Serial;
use crate::board::dgt::clock::COMMAND;
use crate::board::dgt::{Message, records};
use crate::simulator::VirtualClock;
use crate::simulator::line::Line;
use crate::time::Moment;

const STOP: u8 = 0x40;
const SEND_POSITION: u8 = 0x42;
const SEND_CHANGES: [u8; 3] = [0x43, 0x44, 0x4b];
const SEND_SERIAL: u8 = 0x45;
const SEND_MEMORY: u8 = 0x49;
const SEND_BATTERY: u8 = 0x4c;
const SEND_VERSION: u8 = 0x4d;
const VERSION: [u8; 5] = [0x93, 0, 5, 1, 0];
const CLOCK_TICK: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reporting {
    Off,
    Requested,
    /// The daemon has asked for changes, and has been sent the position since.
    On,
}

pub struct SingleBoard {
    sensing: Sensing,
    serial: Option<Serial>,
    battery: Option<u8>,
    clock: Option<(VirtualClock, ClockWatcher)>,
    reporting: Reporting,
    position_owed: bool,
    /// The bytes of a request that has only partly arrived.
    unread: Vec<u8>,
}

impl SingleBoard {
    pub fn new(
        serial: Option<Serial>,
        battery: Option<u8>,
        clock: Option<(VirtualClock, ClockWatcher)>,
    ) -> Self {
        let sensing = Sensing::new();
        Self {
            sensing,
            serial,
            battery,
            clock,
            reporting: Reporting::Off,
            position_owed: false,
            unread: Vec::new(),
        }
    }

    fn obey(&mut self, request: &[u8], line: &mut Line) {
        let reply = match *request {
            [COMMAND, _, ref body @ ..] => {
                if let Some((clock, watcher)) = &mut self.clock {
                    clock.command(body, Moment::default() + line.now);
                    watcher(clock);
                }
                None
            }
            [SEND_SERIAL] => self.serial.map(|serial| Message::Serial(serial).encode()),
            [SEND_BATTERY] => self.battery.map(|percent| Message::Battery { percent }.encode()),
            [SEND_VERSION] => Some(VERSION.to_vec()),
            [SEND_MEMORY] => {
                let mut ring = vec![0; MEMORY_BYTES - 1 - self.sensing.records.len()];
                ring.extend(self.sensing.records.iter().chain(&[records::END_OF_MEMORY]));
                Some(Message::Memory(ring).encode())
            }
            [other, ..] => {
                self.position_owed |= other == SEND_POSITION;
                if other == STOP {
                    self.reporting = Reporting::Off;
                } else if SEND_CHANGES.contains(&other) {
                    self.reporting = self.reporting.max(Reporting::Requested);
                }
                None
            }
            [] => None,
        };
        if let Some(reply) = reply.filter(|_| !self.sensing.is_mid_frame()) {
            self.send(reply, line);
        }
    }

    fn send_position_if_owed(&mut self, line: &mut Line) {
        if !self.sensing.is_mid_frame() && std::mem::take(&mut self.position_owed) {
            self.send(Message::Position(self.sensing.pieces.clone()).encode(), line);
            if self.reporting == Reporting::Requested {
                self.reporting = Reporting::On;
            }
        }
    }

    fn send(&self, bytes: Vec<u8>, line: &mut Line) {
        if !self.sensing.is_unplugged {
            line.send(bytes);
        }
    }
}

impl Firmware for SingleBoard {
    fn play(&mut self, _: usize, frames: &[u8], line: &mut Line) {
        self.sensing.play(frames, line.now);
        if self.reporting != Reporting::Off {
            self.send(frames.to_vec(), line);
        }
        self.send_position_if_owed(line);
    }

    fn unplug(&mut self, _: usize) {
        self.sensing.is_unplugged = true;
    }

    fn receive(&mut self, bytes: &[u8], line: &mut Line) {
        self.unread.extend(bytes);
        while let Some(&first) = self.unread.first() {
            let length =
                if first == COMMAND { 2 + usize::from(self.unread.get(1).copied().unwrap_or(0)) } else { 1 };
            if self.unread.len() < length {
                break;
            }
            let request: Vec<u8> = self.unread.drain(..length).collect();
            self.obey(&request, line);
        }
        self.send_position_if_owed(line);
    }

    fn tick(&mut self, line: &mut Line) -> Option<Duration> {
        let (clock, _) = self.clock.as_mut()?;
        if !self.sensing.is_mid_frame() && self.reporting != Reporting::Off {
            for report in clock.poll(Moment::default() + line.now) {
                self.send(Message::Clock(report).encode(), line);
            }
        }
        Some(line.now + CLOCK_TICK)
    }

    fn is_read(&self) -> bool {
        self.reporting == Reporting::On
    }
}
