//! DGT tournament boards on one line.

use std::time::Duration;

use super::Firmware;
use super::sensing::Sensing;
use crate::board::Address;
use crate::board::dgt::bus::{Content, Reply, Request};
use crate::simulator::line::Line;

const REQUEST_BYTES: usize = 4;
/// A board replies almost at once, unless it is still writing a change to its memory.
const USUAL_DELAY: Duration = Duration::from_micros(500);
const WRITING: Duration = Duration::from_millis(20);
const LATEST_ANSWER_TO_A_PING_MS: u64 = 1100;

pub struct BusBoards {
    boards: Vec<BusBoard>,
    /// The last few bytes from the computer.
    recent: [u8; REQUEST_BYTES],
    is_read: bool,
}

struct BusBoard {
    address: Address,
    /// Its records are the changes that have not been delivered yet.
    sensing: Sensing,
    last_changes: Vec<u8>,
    ignores_next_ping: bool,
}

impl BusBoards {
    pub fn new(addresses: impl Iterator<Item = Address>) -> Self {
        let board = |address| BusBoard {
            address,
            sensing: Sensing::new(),
            last_changes: Vec::new(),
            ignores_next_ping: false,
        };
        Self { boards: addresses.map(board).collect(), recent: [0; _], is_read: false }
    }

    fn obey(&mut self, request: Request, address: Address, line: &mut Line) {
        let heard_at = line.now + line.time_for(REQUEST_BYTES);
        if (request, address) == (Request::Ping, Address::default()) {
            return self.answer_ping_to_all(heard_at, line);
        }
        let Some(board) =
            self.boards.iter_mut().find(|board| board.address == address && !board.sensing.is_unplugged)
        else {
            return;
        };
        self.is_read |= request == Request::Position;
        let content = match request {
            Request::Clock => Content::Clock(board.sensing.clock),
            Request::Position => Content::Position(board.sensing.pieces.clone()),
            Request::Changes => {
                board.last_changes = board.sensing.records.drain(..).collect();
                Content::Changes(board.last_changes.clone())
            }
            Request::LastChangesAgain => Content::Changes(board.last_changes.clone()),
            Request::Ping | Request::IgnoreNextPingToAll => {
                board.ignores_next_ping |= request == Request::IgnoreNextPingToAll;
                Content::Present
            }
        };
        let start = (heard_at + USUAL_DELAY).max(board.sensing.last_change + WRITING);
        line.send_from(start, Reply { address, content }.encode());
    }

    /// Each board answers at a moment of its own. If two answers overlap, their bits are mixed on the wire.
    fn answer_ping_to_all(&mut self, heard_at: Duration, line: &mut Line) {
        let mut answers = Vec::new();
        for board in self.boards.iter_mut().filter(|board| !board.sensing.is_unplugged) {
            if !std::mem::take(&mut board.ignores_next_ping) {
                let at = heard_at + Duration::from_millis(line.rng.u64(..LATEST_ANSWER_TO_A_PING_MS));
                answers.push((at, Reply { address: board.address, content: Content::Present }.encode()));
            }
        }
        answers.sort();
        let answer_time = line.time_for(answers.first().map_or(0, |(_, bytes)| bytes.len()));
        for overlapping in answers.chunk_by(|(first, _), (second, _)| *second < *first + answer_time) {
            let (at, mut bytes) = overlapping[0].clone();
            if overlapping.len() > 1 {
                for byte in &mut bytes {
                    *byte &= line.rng.u8(..);
                }
            }
            line.send_from(at, bytes);
        }
    }
}

impl Firmware for BusBoards {
    fn play(&mut self, board: usize, frames: &[u8], line: &mut Line) {
        self.boards[board].sensing.play(frames, line.now);
    }

    fn unplug(&mut self, board: usize) {
        self.boards[board].sensing.is_unplugged = true;
    }

    fn receive(&mut self, bytes: &[u8], line: &mut Line) {
        for &byte in bytes {
            self.recent.rotate_left(1);
            self.recent[REQUEST_BYTES - 1] = byte;
            if let Some((request, address)) = Request::decode(self.recent)
                && !line.loses_command()
            {
                self.obey(request, address, line);
            }
        }
    }

    fn is_read(&self) -> bool {
        self.is_read
    }
}
