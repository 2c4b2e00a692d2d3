//! The pieces on a board that a test moves by hand, whatever protocol the board speaks.

use std::sync::{Arc, Mutex, MutexGuard};

use shakmaty::san::SanPlus;
use shakmaty::{Board, Chess, Piece, Position, Square};

use super::sleep;

/// Plays a move in `position`, and returns its lifts and then its landings.
pub fn touches(position: &mut Chess, san: &str) -> Vec<(Square, Option<Piece>)> {
    let before = position.clone();
    position.play_unchecked(san.parse::<SanPlus>().unwrap().san.to_move(&before).unwrap());
    let after = position.board();
    let changed =
        Square::ALL.into_iter().filter(|&square| before.board().piece_at(square) != after.piece_at(square));
    changed
        .clone()
        .map(|square| (square, None))
        .chain(changed.map(|square| (square, after.piece_at(square))))
        .collect()
}

#[derive(Clone, Default)]
pub struct Pieces(Arc<Mutex<Sensed>>);

#[derive(Default)]
pub struct Sensed {
    /// The squares are in the board's own order, whichever way round it lies.
    pub board: Board,
    /// The changes that the board has not delivered yet, if it delivers changes.
    pub changes: Vec<(Square, Option<Piece>)>,
    pub is_silent: bool,
    is_turned: bool,
    position: Chess,
}

impl Pieces {
    pub fn sensed(&self) -> MutexGuard<'_, Sensed> {
        self.0.lock().unwrap()
    }

    pub fn turn_round(&self) {
        let mut sensed = self.sensed();
        sensed.is_turned ^= true;
        sensed.board.rotate_180();
    }

    /// Each move stands for long enough that the slowest board sees it.
    pub fn play(&self, moves: &str) {
        for san in moves.split_whitespace() {
            sleep(600);
            let touches = touches(&mut self.sensed().position, san);
            for (square, piece) in touches {
                self.touch(square, piece);
            }
        }
    }

    pub fn lift_and_put_back(&self, square: Square) {
        let piece = self.sensed().position.board().piece_at(square);
        self.touch(square, None);
        sleep(900);
        self.touch(square, piece);
    }

    pub fn touch(&self, square: Square, piece: Option<Piece>) {
        let mut sensed = self.sensed();
        let square = if sensed.is_turned { square.rotate_180() } else { square };
        if sensed.board.remove_piece_at(square) != piece {
            sensed.changes.push((square, piece));
        }
        if let Some(piece) = piece {
            sensed.board.set_piece_at(square, piece);
        }
    }
}
