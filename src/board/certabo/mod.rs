//! The protocol of Certabo's boards. They send the tags on all squares without being asked, and take no
//! command but the one for their lights.

pub mod line;
mod steady;

use std::time::Duration;

use line::{Decoder, Lights, Message};
use shakmaty::Board;
use steady::SteadyTags;

use super::piece_set::Tags;
use super::streaming::StreamingBoard;
use super::{Address, BoardCommand, CableAnswer, CableCommand, Output, PieceSet, Profile, Protocol, Trouble};
use crate::time::Moment;

pub const BAUD: u32 = 38_400;
/// A command has no framing, so the board needs 600 ms after each to tell where it ends.
const SPACING: Duration = Duration::from_millis(620);
const LINES_TO_LEARN_FROM: usize = 7;
/// A damaged line can have a Sentio's length by chance, but not this many in a row.
const SENTIO_LINES: u8 = 3;
/// With this many unknown pieces on it, the board has another set than the one that was learnt.
const PIECES_OF_ANOTHER_SET: usize = 24;

pub fn is_sending(bytes: &[u8]) -> bool {
    let mut decoder = Decoder::default();
    bytes.iter().any(|&byte| matches!(decoder.push(byte), Some(Message::Tags(_) | Message::Occupancy)))
}

#[derive(Debug)]
pub struct Certabo {
    board: StreamingBoard,
    decoder: Decoder,
    set: PieceSet,
    steady: SteadyTags,
    /// These are the lines so far of a calibration that is under way.
    learning: Option<Vec<Tags>>,
    sentio_lines: u8,
    lights: Lights,
    next_write: Moment,
}

impl Certabo {
    pub fn new(now: Moment) -> Self {
        Self {
            board: StreamingBoard::new(now),
            decoder: Decoder::default(),
            set: PieceSet::default(),
            steady: SteadyTags::new(),
            learning: None,
            sentio_lines: 0,
            lights: Lights::default(),
            next_write: now,
        }
    }

    fn take(&mut self, message: Message, now: Moment) {
        match message {
            Message::Tags(tags) => self.take_tags(&tags, now),
            Message::Occupancy => {
                self.sentio_lines = self.sentio_lines.saturating_add(1);
                if self.sentio_lines >= SENTIO_LINES {
                    self.board.troubles.set(Trouble::CannotTellPieces("Sentio"), true);
                    self.board.see(Board::empty(), now);
                }
            }
            Message::HasLights(kind) => {
                if std::mem::replace(&mut self.lights, kind) != kind {
                    self.board.relight();
                }
            }
        }
    }

    fn take_tags(&mut self, tags: &Tags, now: Moment) {
        self.sentio_lines = 0;
        if let Some(lines) = &mut self.learning {
            lines.push(*tags);
        }
        if let Some(lines) = self.learning.take_if(|lines| lines.len() == LINES_TO_LEARN_FROM) {
            self.board.push(Output::Answer(CableAnswer::Calibrated(PieceSet::learn(&lines))));
        }
        let [after_lifts, pieces] = self.steady.take(tags, &self.set);
        if self.set.0.is_empty() || self.steady.unknown_pieces() >= PIECES_OF_ANOTHER_SET {
            self.board.troubles.set(Trouble::NotCalibrated, true);
        } else if pieces.occupied().count() >= PIECES_OF_ANOTHER_SET {
            self.board.troubles.set(Trouble::NotCalibrated, false);
        }
        if self.board.pieces().is_some_and(|told| *told != after_lifts) {
            self.board.see(after_lifts, now);
        }
        self.board.see(pieces, now);
    }

    fn lights_due(&self) -> Option<Moment> {
        // The port has a common USB id, so nothing is written to it until it has shown itself to be a board.
        self.board.last_heard().and(self.board.lights_due()).map(|due| due.max(self.next_write))
    }
}

impl Protocol for Certabo {
    fn profile(&self) -> Profile {
        // A line takes over 200 ms to send, and the scan that it reports took as long.
        Profile { report_time: Duration::from_millis(450), has_memory: false }
    }

    fn handle_bytes(&mut self, now: Moment, bytes: &[u8]) {
        if self.board.give_up_if_silent(now) {
            return;
        }
        for &byte in bytes {
            if let Some(message) = self.decoder.push(byte) {
                self.take(message, now);
            }
        }
    }

    fn handle_command(&mut self, _: Address, command: BoardCommand) {
        self.board.take_command(&command);
    }

    fn handle_cable_command(&mut self, command: CableCommand) {
        match command {
            CableCommand::UseSet(set) => self.set = set,
            CableCommand::Calibrate => self.learning = Some(Vec::new()),
            CableCommand::Serve(_) | CableCommand::Search => {}
        }
    }

    fn handle_timeout(&mut self, now: Moment) {
        if !self.board.give_up_if_silent(now)
            && self.lights_due().is_some_and(|due| due <= now)
            && let Some(squares) = self.board.take_due_lights(now)
        {
            self.next_write = now + SPACING;
            self.board.push(Output::Write(self.lights.command(squares)));
        }
    }

    fn poll(&mut self) -> Option<Output> {
        self.board.poll()
    }

    fn next_timeout(&self) -> Option<Moment> {
        self.lights_due().into_iter().chain([self.board.gives_up_at()]).min()
    }
}
