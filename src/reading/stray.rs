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
    pub kind: StrayKind,
    /// Until a move has judged it, the excuse is only the best that it can hope for.
    pub classified: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StrayKind {
    PartOfTheMove,
    OnTheWay,
    TriedSquare,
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
            Self { piece, square, landed: now, lifted: None, kind: StrayKind::OutOfTurn, classified: false };
        let late_report = last.and_then(|last| match stray.kind_given_move(last.m, !position.turn())? {
            StrayKind::DraggedOff => (now - last.at <= costs::SLOW_SCAN).then_some(StrayKind::DraggedOff),
            _ => (now - last.at <= costs::SCAN).then_some(StrayKind::OnTheWay),
        });
        if let Some(kind) = late_report {
            stray.kind = kind;
            stray.classified = true;
        } else if piece.role == Role::King && Bitboard::CENTER.contains(square) {
            // It may be half of the kings' signal, which says nothing about whose move it is.
            stray.kind = StrayKind::OnTheWay;
        } else if piece.color == position.turn() {
            stray.kind = StrayKind::OnTheWay;
        } else if stray.could_be_taken(position) {
            stray.kind = StrayKind::DraggedOff;
        }
        stray
    }

    /// Settles the excuse, now that `mover` has played `m` at `at`.
    pub fn classify(&mut self, m: Move, mover: Color, at: Moment) {
        let kind = self.kind_given_move(m, mover);
        if self.classified && kind != Some(StrayKind::PartOfTheMove) {
            return;
        }
        // A piece that is down already may be the reply, or on its way to it.
        let reply = self.piece.color != mover && at - self.landed <= costs::SCAN;
        (self.kind, self.classified) = match kind {
            Some(kind) => (kind, true),
            None if reply => (StrayKind::OnTheWay, false),
            None if self.piece.color == mover && self.kind != StrayKind::OutOfTurn => {
                (StrayKind::TriedSquare, true)
            }
            None => (StrayKind::OutOfTurn, true),
        };
    }

    /// A piece like this one is back where it belongs, so this one was on its way nowhere.
    pub fn classify_as_put_back(&mut self) {
        if !std::mem::replace(&mut self.classified, true) {
            self.kind = match self.kind {
                StrayKind::OnTheWay => StrayKind::TriedSquare,
                StrayKind::DraggedOff => StrayKind::OutOfTurn,
                other => other,
            };
        }
    }

    pub fn time_on_square(&self, now: Moment) -> Duration {
        self.lifted.unwrap_or(now) - self.landed
    }

    pub fn cost(&self, now: Moment) -> Cost {
        let stayed_for = self.time_on_square(now);
        let surcharge = if stayed_for > costs::SLOW_SCAN { costs::STAYS_TOO_LONG } else { 0 };
        let base = match self.kind {
            StrayKind::PartOfTheMove => return 0,
            StrayKind::OnTheWay => costs::ON_THE_WAY,
            StrayKind::TriedSquare => costs::TRIED_SQUARE,
            StrayKind::DraggedOff => costs::DRAGGED_OFF + surcharge,
            StrayKind::OutOfTurn => costs::OUT_OF_TURN + surcharge,
        };
        let charged = Cost::try_from(millis(stayed_for.min(costs::LONGEST_HANDLING))).unwrap_or_default();
        base + charged * costs::STRAY_PER_SECOND / 1000
    }

    fn kind_given_move(&self, m: Move, mover: Color) -> Option<StrayKind> {
        if self.piece.color != mover {
            let dragged = m.capture() == Some(self.piece.role) && victim_square(m).distance(self.square) == 1;
            return dragged.then_some(StrayKind::DraggedOff);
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
            (!replaced).then_some(StrayKind::PartOfTheMove)
        } else {
            attacks::between(from, to).contains(self.square).then_some(StrayKind::OnTheWay)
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
