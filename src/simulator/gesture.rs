//! Simulates how a hand makes one move: which pieces leave and land on which squares, and when.

use std::ops::Range;

use fastrand::Rng;
use shakmaty::{Bitboard, Board, Chess, Move, Piece, Position, Role, Square, attacks};

use super::pace::Habits;
use crate::reading::landing;

/// A sliding piece covers a square for this many milliseconds.
const CROSSING: Range<u64> = 40..160;

/// A piece landing on a square or, if `piece` is `None`, leaving it.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub ms: u64,
    pub square: Square,
    pub piece: Option<Piece>,
}

impl Touch {
    pub fn apply(&self, board: &mut Board) {
        match self.piece {
            Some(piece) => board.set_piece_at(self.square, piece),
            None => board.discard_piece_at(self.square),
        }
    }
}

pub fn chance(rng: &mut Rng, thousandths: u32) -> bool {
    rng.u32(..1000) < thousandths
}

/// Returns the touches that make the move `m`, timed from the start of the gesture. The last one completes
/// the move.
pub fn gesture(position: &Chess, m: Move, habits: &Habits, rng: &mut Rng) -> Vec<Touch> {
    let mut hand = Hand { board: position.board().clone(), touches: Vec::new(), ms: 0, habits, rng };
    hand.hesitate(position, m);
    hand.play(position, m);
    hand.touches
}

struct Hand<'a> {
    board: Board,
    touches: Vec<Touch>,
    ms: u64,
    habits: &'a Habits,
    rng: &'a mut Rng,
}

impl Hand<'_> {
    /// Before the move, the player sometimes adjusts a piece, and sometimes tries the moving piece on
    /// another square.
    fn hesitate(&mut self, position: &Chess, m: Move) {
        if chance(self.rng, self.habits.adjust)
            && let Some(square) = self.any_of(position.us())
        {
            self.lift(square);
            self.put(square, position.board().piece_at(square));
            self.wait(self.habits.rest.clone());
        }
        let quiet = |other: &Move| {
            other.from() == m.from() && *other != m && !other.is_conversion() && !other.is_castle()
        };
        let others: Bitboard = position.legal_moves().into_iter().filter(quiet).map(Move::to).collect();
        if chance(self.rng, self.habits.try_square)
            && let (Some(from), Some(tried)) = (m.from(), self.any_of(others))
        {
            let piece = self.lift(from);
            self.put(tried, piece);
            self.wait(self.habits.rest.clone());
            self.lift(tried);
            if m.is_castle() || self.rng.bool() {
                self.put(from, piece);
                self.wait(self.habits.rest.clone());
            }
        }
    }

    fn play(&mut self, position: &Chess, m: Move) {
        let mover = position.turn();
        let (to, landed) = landing(m, mover);
        match (m, m.castling_side()) {
            (Move::Castle { king, rook }, Some(side)) => {
                let mut both = [(king, to, mover.king()), (rook, side.rook_to(mover), mover.rook())];
                if chance(self.rng, 250) {
                    both.reverse();
                }
                self.castle(both);
            }
            (Move::EnPassant { from, .. }, _) => {
                self.carry(from, to, landed);
                self.wait(self.habits.carry.clone());
                self.lift(Square::from_coords(to.file(), from.rank()));
            }
            (Move::Normal { from, role, promotion, .. }, _) => {
                let pawn_first = promotion.is_some() && self.rng.bool();
                self.take_and_carry(from, to, if pawn_first { role.of(mover) } else { landed });
                if pawn_first {
                    self.wait(self.habits.rest.clone());
                    self.lift(to);
                    self.put(to, Some(landed));
                }
            }
            _ => {}
        }
    }

    fn castle(&mut self, both: [(Square, Square, Piece); 2]) {
        let [(_, first_to, _), (second_from, ..)] = both;
        // In Chess960 the first piece may be going to the second piece's square, which must then be cleared
        // first.
        if first_to == second_from {
            self.lift(second_from);
        }
        for (index, (from, to, piece)) in both.into_iter().filter(|(from, to, _)| from != to).enumerate() {
            if index > 0 {
                self.wait(self.habits.carry.clone());
            }
            self.carry(from, to, piece);
        }
    }

    fn take_and_carry(&mut self, from: Square, to: Square, piece: Piece) {
        if self.board.piece_at(to).is_none() {
            return self.carry(from, to, piece);
        }
        let captor_first = self.rng.bool();
        if captor_first {
            self.lift(from);
            self.wait(self.habits.carry.clone());
        }
        let victim = self.lift(to);
        if chance(self.rng, self.habits.drag_victim)
            && let Some(beside) = self.any_of(attacks::king_attacks(to) & !self.board.occupied())
        {
            self.cross(beside, victim, CROSSING.start..CROSSING.end * 2);
        }
        if captor_first {
            self.wait(20..self.habits.carry.start);
            self.touch(to, Some(piece));
        } else {
            self.wait(self.habits.carry.clone());
            self.carry(from, to, piece);
        }
    }

    fn carry(&mut self, from: Square, to: Square, piece: Piece) {
        // In a promotion, the piece that is carried is a pawn although another piece lands.
        let carried = self.board.piece_at(from).filter(|there| {
            there.color == piece.color && (there.role == piece.role || there.role == Role::Pawn)
        });
        if carried.is_some() {
            self.lift(from);
        }
        let mut way: Vec<Square> = attacks::between(from, to).into_iter().collect();
        way.sort_by_key(|square| square.distance(from));
        if carried.is_none()
            || way.is_empty()
            || way.iter().any(|&square| self.board.piece_at(square).is_some())
            || !chance(self.rng, self.habits.slide)
        {
            return self.put(to, Some(piece));
        }
        for square in way {
            let rests = chance(self.rng, self.habits.rest_on_the_way);
            self.cross(square, carried, if rests { self.habits.rest.clone() } else { CROSSING });
        }
        self.wait(10..60);
        self.touch(to, Some(piece));
    }

    /// Puts a piece on a square that it is passing over, and lifts it again after a time within `stay`.
    fn cross(&mut self, square: Square, piece: Option<Piece>, stay: Range<u64>) {
        self.wait(10..60);
        self.touch(square, piece);
        self.wait(stay);
        self.lift(square);
    }

    fn lift(&mut self, square: Square) -> Option<Piece> {
        let piece = self.board.piece_at(square);
        self.touch(square, None);
        piece
    }

    fn put(&mut self, square: Square, piece: Option<Piece>) {
        self.wait(self.habits.carry.clone());
        self.touch(square, piece);
    }

    fn touch(&mut self, square: Square, piece: Option<Piece>) {
        let touch = Touch { ms: self.ms, square, piece };
        touch.apply(&mut self.board);
        self.touches.push(touch);
    }

    fn wait(&mut self, span: Range<u64>) {
        self.ms += self.rng.u64(span);
    }

    fn any_of(&mut self, squares: Bitboard) -> Option<Square> {
        self.rng.choice(squares)
    }
}
