//! What every virtual board knows: its pieces, its clock and its memory, as a trace has left them.

use std::collections::VecDeque;
use std::time::Duration;

use shakmaty::Board;

use crate::board::dgt::clock::Report;
use crate::board::dgt::{Decoder, Message, records};
use crate::board::{BoardEvent, Change};
use crate::reading::differing;

/// A DGT board's memory holds this many bytes.
pub const MEMORY_BYTES: usize = 7936;

pub struct Sensing {
    pub pieces: Board,
    pub clock: Report,
    pub is_unplugged: bool,
    /// These are a DGT board's records of the changes, with the oldest first.
    pub records: VecDeque<u8>,
    pub last_change: Duration,
    decoder: Decoder,
}

impl Sensing {
    pub fn new() -> Self {
        Self {
            pieces: Board::empty(),
            clock: Report::NoClock,
            is_unplugged: false,
            records: VecDeque::new(),
            last_change: Duration::ZERO,
            decoder: Decoder::default(),
        }
    }

    /// A trace may split a frame over several lines, and nothing else can be sent in between.
    pub fn is_mid_frame(&self) -> bool {
        self.decoder.mid_frame()
    }

    /// Returns whether the frames had a whole position among them.
    pub fn play(&mut self, frames: &[u8], now: Duration) -> bool {
        let mut has_position = false;
        for &byte in frames {
            let Some(message) = self.decoder.push(byte) else {
                continue;
            };
            has_position |= matches!(message, Message::Position(_));
            if let Message::Clock(report) = message {
                self.take_clock(report);
            } else if let Some(pieces) = message.applied_to(Some(&self.pieces)) {
                self.take_pieces(pieces, now);
            }
        }
        self.is_unplugged &= !has_position;
        has_position
    }

    fn take_pieces(&mut self, pieces: Board, now: Duration) {
        let before = std::mem::replace(&mut self.pieces, pieces);
        if before.occupied().is_empty() && self.records.is_empty() {
            return self.remember(Change::Position(self.pieces.clone()));
        }
        for square in differing(&before, &self.pieces) {
            let is_quick = now.saturating_sub(std::mem::replace(&mut self.last_change, now)) <= Change::QUICK;
            self.remember(Change::Square { square, piece: self.pieces.piece_at(square), is_quick });
        }
    }

    fn take_clock(&mut self, report: Report) {
        let before = std::mem::replace(&mut self.clock, report).into_event();
        if let (BoardEvent::Clock(Some(before)), BoardEvent::Clock(Some(after))) =
            (before, report.into_event())
            && let Some(stopped) = before.running.filter(|half| after.running == Some(half.other()))
        {
            self.remember(Change::Lever(stopped, after.remaining[stopped.index()]));
        }
    }

    fn remember(&mut self, change: Change) {
        self.records.extend(records::encode(&[change]));
        self.records.drain(..self.records.len().saturating_sub(MEMORY_BYTES - 1));
    }
}

/// Says when a board that sends its position all the time is to send the next.
pub struct FrameTimer {
    period: Duration,
    next: Duration,
}

impl FrameTimer {
    pub fn new(period: Duration) -> Self {
        Self { period, next: Duration::ZERO }
    }

    /// A trace's scans are counted from its first position, and each frame follows a whole scan.
    pub fn begin_scan(&mut self, now: Duration) {
        self.next = now + self.period;
    }

    pub fn take_due(&mut self, now: Duration) -> bool {
        let is_due = now >= self.next;
        while self.next <= now {
            self.next += self.period;
        }
        is_due
    }

    pub fn next(&self) -> Duration {
        self.next
    }
}
