//! Strays: the landings that a reading does not count as moves.
//!
//! A stray's cost depends on why the piece was there, and that is usually known only once the next move has
//! been made. A rook seen on a3 was on its way if the move turns out to be Ra1-a5, but it was only tried
//! there if the move is Nf3. So a new stray gets a provisional kind, the cheapest that it is likely to turn
//! out to be, and the next move classifies it.

use std::time::Duration;

use shakmaty::{Bitboard, Chess, Color, Move, Piece, Position, Role, Square, attacks};

use super::costs::{self, Cost, Timing};
use super::landing;
use crate::time::{Moment, millis};

#[derive(Clone, Copy, Debug)]
pub struct Stray {
    pub piece: Piece,
    pub square: Square,
    pub landed: Moment,
    /// When the piece left the square again, if it has.
    pub lifted: Option<Moment>,
    pub kind: StrayKind,
    /// While this is false, `kind` is provisional.
    pub classified: bool,
}

/// Why a piece was seen on a square.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StrayKind {
    /// The piece landed as part of a move that was completed later, as the first piece of a castling does.
    PartOfTheMove,
    /// The piece was between its origin and its destination.
    OnTheWay,
    /// The player to move put the piece there and then decided on another move.
    TriedSquare,
    /// The piece was captured, and crossed a neighbouring square as it was taken off the board.
    DraggedOff,
    /// The piece belongs to the player who was not to move, and nothing else explains it.
    OutOfTurn,
}

impl Stray {
    /// Creates a stray for a landing in `position`. `last` is the move that led to that position. If it was
    /// made just now, the landing may be a late report of it.
    pub fn new(
        piece: Piece,
        square: Square,
        now: Moment,
        position: &Chess,
        last: Option<super::Step>,
        timing: Timing,
    ) -> Self {
        let mut stray =
            Self { piece, square, landed: now, lifted: None, kind: StrayKind::OutOfTurn, classified: false };
        let late_report = last.and_then(|last| match stray.kind_given_move(last.m, !position.turn())? {
            StrayKind::DraggedOff => (now - last.at <= timing.slow_scan()).then_some(StrayKind::DraggedOff),
            _ => (now - last.at <= timing.scan()).then_some(StrayKind::OnTheWay),
        });
        if let Some(kind) = late_report {
            stray.kind = kind;
            stray.classified = true;
        } else if piece.role == Role::King && Bitboard::CENTER.contains(square) {
            // The king may be the first half of the kings' signal, which is given whoever is to move.
            stray.kind = StrayKind::OnTheWay;
        } else if piece.color == position.turn() {
            stray.kind = StrayKind::OnTheWay;
        } else if stray.could_be_taken(position) {
            stray.kind = StrayKind::DraggedOff;
        }
        stray
    }

    /// Decides the stray's kind, now that `mover` has played `m` at the time `at`.
    pub fn classify(&mut self, m: Move, mover: Color, at: Moment, timing: Timing) {
        let kind = self.kind_given_move(m, mover);
        if self.classified && kind != Some(StrayKind::PartOfTheMove) {
            return;
        }
        // If a piece of the opponent's landed at about the same time as the move, it may belong to the
        // reply. It is then left for the reply to classify.
        let reply = self.piece.color != mover && at - self.landed <= timing.scan();
        (self.kind, self.classified) = match kind {
            Some(kind) => (kind, true),
            None if reply => (StrayKind::OnTheWay, false),
            None if self.piece.color == mover && self.kind != StrayKind::OutOfTurn => {
                (StrayKind::TriedSquare, true)
            }
            None => (StrayKind::OutOfTurn, true),
        };
    }

    /// Decides the stray's kind after such a piece has been put back on its own square, which shows that
    /// the stray was not part of a move or a capture.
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

    pub fn cost(&self, now: Moment, timing: Timing) -> Cost {
        let stayed_for = self.time_on_square(now);
        let surcharge = if stayed_for > timing.slow_scan() { costs::STAYS_TOO_LONG } else { 0 };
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

    /// Returns the kind of stray that this is if the move `m` explains it, and otherwise `None`.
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
            // If the piece has left its destination since, this landing is not part of the move. Otherwise
            // a player who adjusts a piece after moving it would change the time of the move.
            let replaced = self.lifted.is_some() && m.promotion().is_none() && !m.is_castle();
            (!replaced).then_some(StrayKind::PartOfTheMove)
        } else {
            attacks::between(from, to).contains(self.square).then_some(StrayKind::OnTheWay)
        }
    }

    /// Returns whether the player to move attacks such a piece on a square next to the stray.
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
