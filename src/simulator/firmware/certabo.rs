//! A Certabo board, with the noise of the noisiest real one that is known.

use std::time::Duration;

use shakmaty::Piece;

use super::Firmware;
use super::sensing::{FrameTimer, Sensing};
use crate::board::PieceSet;
use crate::board::certabo::line::encode;
use crate::board::piece_set::{NO_TAG, Tag};
use crate::simulator::gesture::chance;
use crate::simulator::line::Line;

/// The chances, in thousandths for each square in each line, of a random id on an empty square and of a
/// piece that is misread. The first was counted on a real board, and the second is a guess.
const NOISE: u32 = 250;
const MISREAD: u32 = 1;
const LIGHTS_COMMAND_BYTES: usize = 8;

pub struct CertaboBoard {
    sensing: Sensing,
    timer: FrameTimer,
    on_board: [Option<(Piece, Tag)>; 64],
    /// The rest of the set, with the piece that was lifted last at the end.
    off_board: Vec<(Piece, Tag)>,
    bytes_received: usize,
}

impl CertaboBoard {
    pub fn new(period: Duration) -> Self {
        let tagged = |((_, piece), number)| (piece, [3, 0, 84, 100, number]);
        let off_board = PieceSet::position_to_learn().into_iter().zip(1..).map(tagged).collect();
        Self {
            sensing: Sensing::new(),
            timer: FrameTimer::new(period),
            on_board: [None; _],
            off_board,
            bytes_received: 0,
        }
    }

    /// A trace has only kinds of pieces. A piece that lands is taken to be the last of its kind that was
    /// lifted or, if there is none, one that is sensed on two squares as it slides.
    fn move_tags(&mut self) {
        let pieces = shakmaty::Square::ALL.map(|square| self.sensing.pieces.piece_at(square));
        for (square, wanted) in pieces.into_iter().enumerate() {
            if let Some(lifted) = self.on_board[square].take_if(|(piece, _)| Some(*piece) != wanted)
                && !self.on_board.contains(&Some(lifted))
            {
                self.off_board.push(lifted);
            }
        }
        for (square, wanted) in pieces.into_iter().enumerate() {
            if let (None, Some(wanted)) = (self.on_board[square], wanted) {
                let free = self.off_board.iter().rposition(|&(piece, _)| piece == wanted);
                let twice = || self.on_board.iter().flatten().copied().find(|&(piece, _)| piece == wanted);
                self.on_board[square] = free.map(|index| self.off_board.remove(index)).or_else(twice);
            }
        }
    }
}

impl Firmware for CertaboBoard {
    fn play(&mut self, _: usize, frames: &[u8], line: &mut Line) {
        if self.sensing.play(frames, line.now) {
            self.timer.begin_scan(line.now);
        }
    }

    fn unplug(&mut self, _: usize) {
        self.sensing.is_unplugged = true;
    }

    fn receive(&mut self, bytes: &[u8], line: &mut Line) {
        self.bytes_received += bytes.len();
        if self.bytes_received.is_multiple_of(LIGHTS_COMMAND_BYTES) && !self.sensing.is_unplugged {
            line.send(b"L\r\n".to_vec());
        }
    }

    fn tick(&mut self, line: &mut Line) -> Option<Duration> {
        // A line with much noise takes longer to send than a scan, and the board then leaves one out.
        if self.timer.take_due(line.now) && !self.sensing.is_unplugged && line.free_at() < self.timer.next() {
            self.move_tags();
            let tags = self.on_board.map(|piece| {
                if chance(&mut line.rng, if piece.is_some() { MISREAD } else { NOISE }) {
                    std::array::from_fn(|_| line.rng.u8(..))
                } else {
                    piece.map_or(NO_TAG, |(_, tag)| tag)
                }
            });
            line.send(encode(&tags));
        }
        Some(self.timer.next())
    }

    fn is_read(&self) -> bool {
        self.bytes_received > 0
    }
}
