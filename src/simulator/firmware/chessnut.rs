//! A Chessnut board, with its reports sent as a stream of bytes.

use std::time::Duration;

use super::Firmware;
use super::sensing::{FrameTimer, Sensing};
use crate::board::chessnut::message::{Message, SEND_BATTERY, SEND_POSITIONS};
use crate::simulator::line::Line;

pub struct ChessnutBoard {
    sensing: Sensing,
    timer: FrameTimer,
    battery: u8,
    is_sending: bool,
    /// The last few bytes from the computer.
    recent: [u8; 3],
}

impl ChessnutBoard {
    pub fn new(period: Duration, battery: Option<u8>) -> Self {
        let (sensing, timer) = (Sensing::new(), FrameTimer::new(period));
        Self { sensing, timer, battery: battery.unwrap_or(100), is_sending: false, recent: [0; _] }
    }
}

impl Firmware for ChessnutBoard {
    fn play(&mut self, _: usize, frames: &[u8], line: &mut Line) {
        if self.sensing.play(frames, line.now) {
            self.timer.begin_scan(line.now);
        }
    }

    fn unplug(&mut self, _: usize) {
        (self.sensing.is_unplugged, self.is_sending) = (true, false);
    }

    fn receive(&mut self, bytes: &[u8], line: &mut Line) {
        for &byte in bytes.iter().filter(|_| !self.sensing.is_unplugged) {
            self.recent = [self.recent[1], self.recent[2], byte];
            match self.recent {
                SEND_POSITIONS => self.is_sending |= !line.loses_command(),
                SEND_BATTERY => {
                    line.send(Message::Battery { percent: self.battery, is_charging: false }.encode());
                }
                _ => {}
            }
        }
    }

    fn tick(&mut self, line: &mut Line) -> Option<Duration> {
        if self.timer.take_due(line.now) && self.is_sending {
            line.send(Message::Position(self.sensing.pieces.clone()).encode());
        }
        Some(self.timer.next())
    }

    fn is_read(&self) -> bool {
        self.is_sending
    }
}
