//! A landing that a reading does not take for a move, and its excuse.

use std::time::Duration;

use shakmaty::{Bitboard, Chess, Color, Move, Piece, Position, Role, Square, attacks};

use super::costs::{self, Cost};
use super::landing;
use crate::time::{Moment, millis};

#[derive(Clone, Copy, Debug)]
pub struct Stray {
    pub piece: Piece,
    pub square: Square,
    pub landed: Moment,
    pub lifted: Option<Moment>,
    pub excuse: Excuse,
    /// Until a move has judged it, the excuse is only the best that it can hope for.
    pub judged: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excuse {
    PartOfTheMove,
    OnTheWay,
    Hover,
    DraggedOff,
    OutOfTurn,
}

impl Stray {
    /// `last` is the move that led to `position`: the scan may still be catching up with it.
    pub fn new(
        piece: Piece,
        square: Square,
        now: Moment,
        position: &Chess,
        last: Option<super::Step>,
    ) -> Self {
        let mut stray =
            Self { piece, square, landed: now, lifted: None, excuse: Excuse::OutOfTurn, judged: false };
        let late_report = last.and_then(|last| match stray.excuse_from(last.m, !position.turn())? {
            Excuse::DraggedOff => (now - last.at <= costs::SLOW_SCAN).then_some(Excuse::DraggedOff),
            _ => (now - last.at <= costs::SCAN).then_some(Excuse::OnTheWay),
        });
        if let Some(excuse) = late_report {
            stray.excuse = excuse;
            stray.judged = true;
        } else if piece.role == Role::King && Bitboard::CENTER.contains(square) {
            // It may be half of the kings' signal, which says nothing about whose move it is.
            stray.excuse = Excuse::OnTheWay;
        } else if piece.color == position.turn() {
            stray.excuse = Excuse::OnTheWay;
        } else if stray.could_be_taken(position) {
            stray.excuse = Excuse::DraggedOff;
        }
        stray
    }

    /// Settles the excuse, now that `mover` has played `m` at `at`.
    pub fn judge(&mut self, m: Move, mover: Color, at: Moment) {
        let excuse = self.excuse_from(m, mover);
        if self.judged && excuse != Some(Excuse::PartOfTheMove) {
            return;
        }
        // A piece that is down already may be the reply, or on its way to it.
        let reply = self.piece.color != mover && at - self.landed <= costs::SCAN;
        (self.excuse, self.judged) = match excuse {
            Some(excuse) => (excuse, true),
            None if reply => (Excuse::OnTheWay, false),
            None if self.piece.color == mover && self.excuse != Excuse::OutOfTurn => (Excuse::Hover, true),
            None => (Excuse::OutOfTurn, true),
        };
    }

    /// A piece like this one is back where it belongs, so this one was on its way nowhere.
    pub fn went_home(&mut self) {
        if !std::mem::replace(&mut self.judged, true) {
            self.excuse = match self.excuse {
                Excuse::OnTheWay => Excuse::Hover,
                Excuse::DraggedOff => Excuse::OutOfTurn,
                other => other,
            };
        }
    }

    pub fn dwell(&self, now: Moment) -> Duration {
        self.lifted.unwrap_or(now) - self.landed
    }

    pub fn cost(&self, now: Moment) -> Cost {
        let dwell = self.dwell(now);
        let lingers = if dwell > costs::SLOW_SCAN { costs::LINGERS } else { 0 };
        let base = match self.excuse {
            Excuse::PartOfTheMove => return 0,
            Excuse::OnTheWay => costs::ON_THE_WAY,
            Excuse::Hover => costs::HOVER,
            Excuse::DraggedOff => costs::DRAGGED_OFF + lingers,
            Excuse::OutOfTurn => costs::OUT_OF_TURN + lingers,
        };
        let charged = Cost::try_from(millis(dwell.min(costs::DWELL_CHARGED))).unwrap_or_default();
        base + charged * costs::DWELL / 1000
    }

    fn excuse_from(&self, m: Move, mover: Color) -> Option<Excuse> {
        if self.piece.color != mover {
            let dragged = m.capture() == Some(self.piece.role) && victim_square(m).distance(self.square) == 1;
            return dragged.then_some(Excuse::DraggedOff);
        }
        let (from, to) = match (m, m.castling_side()) {
            (Move::Castle { rook, .. }, Some(side)) if self.piece.role == Role::Rook => {
                (rook, side.rook_to(mover))
            }
            _ if self.piece.role == m.role() || m.promotion() == Some(self.piece.role) => {
                (m.from()?, landing(m, mover).0)
            }
            _ => return None,
        };
        if self.square == to {
            // Down, up and down again is a hover, so that adjusting a piece does not redate its move.
            let replaced = self.lifted.is_some() && m.promotion().is_none() && !m.is_castle();
            (!replaced).then_some(Excuse::PartOfTheMove)
        } else {
            attacks::between(from, to).contains(self.square).then_some(Excuse::OnTheWay)
        }
    }

    fn could_be_taken(&self, position: &Chess) -> bool {
        let board = position.board();
        let attacked =
            |square| board.attacks_to(square, position.turn(), board.occupied()) != Bitboard::EMPTY;
        (attacks::king_attacks(self.square) & board.by_piece(self.piece)).into_iter().any(attacked)
    }
}

fn victim_square(m: Move) -> Square {
    match m {
        Move::EnPassant { from, to } => Square::from_coords(to.file(), from.rank()),
        _ => m.to(),
    }
}
