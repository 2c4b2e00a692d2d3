//! A Millennium board with a ChessLink.

use std::time::Duration;

use super::Firmware;
use super::sensing::{FrameTimer, Sensing};
use crate::board::millennium::message::{Splitter, position_message, with_numbers};
use crate::simulator::line::Line;

/// Each command's letter, and the length of its data.
const COMMANDS: [(u8, usize); 6] = [(b'S', 0), (b'V', 0), (b'X', 0), (b'L', 164), (b'R', 2), (b'W', 4)];
const VERSION: [u8; 2] = [1, 3];
/// The board sends its position after every scan only while this register is zero.
const WHEN_TO_SEND: usize = 2;

pub struct MillenniumBoard {
    sensing: Sensing,
    timer: FrameTimer,
    commands: Splitter,
    registers: [u8; 5],
}

impl MillenniumBoard {
    /// The registers are as another program might have left them, so that the daemon has to put them right.
    pub fn new(period: Duration) -> Self {
        let (sensing, timer) = (Sensing::new(), FrameTimer::new(period));
        Self { sensing, timer, commands: Splitter::new(&COMMANDS), registers: [0, 30, 1, 0, 15] }
    }

    fn reply_to(&mut self, letter: u8, data: &[u8]) -> Option<Vec<u8>> {
        let numbers = match (letter, &hex::decode(data).ok()?[..]) {
            (b'S', _) => return Some(position_message(&self.sensing.pieces)),
            (b'V', _) => VERSION.to_vec(),
            (b'R', &[register]) => vec![register, *self.registers.get(usize::from(register))?],
            (b'W', &[register, value]) => {
                *self.registers.get_mut(usize::from(register))? = value;
                vec![register, value]
            }
            _ => Vec::new(),
        };
        Some(with_numbers(letter.to_ascii_lowercase().into(), &numbers))
    }
}

impl Firmware for MillenniumBoard {
    fn play(&mut self, _: usize, frames: &[u8], line: &mut Line) {
        if self.sensing.play(frames, line.now) {
            self.timer.begin_scan(line.now);
        }
    }

    fn unplug(&mut self, _: usize) {
        self.sensing.is_unplugged = true;
    }

    fn receive(&mut self, bytes: &[u8], line: &mut Line) {
        for (letter, data) in self.commands.split(bytes) {
            if !self.sensing.is_unplugged
                && !line.loses_command()
                && let Some(reply) = self.reply_to(letter, &data)
            {
                line.send(reply);
            }
        }
    }

    fn tick(&mut self, line: &mut Line) -> Option<Duration> {
        if self.timer.take_due(line.now) && self.is_read() && !self.sensing.is_unplugged {
            line.send(position_message(&self.sensing.pieces));
        }
        Some(self.timer.next())
    }

    fn is_read(&self) -> bool {
        self.registers[WHEN_TO_SEND] == 0
    }
}
