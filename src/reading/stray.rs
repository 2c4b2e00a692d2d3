//! Strays: the landings that a reading does not count as moves.
//!
//! A stray's cost depends on why the piece was there, and that is usually known only once the next move has
//! been made. A rook seen on a3 was on its way if the move turns out to be Ra1-a5, but it was only tried
//! there if the move is Rd1. So a new stray gets a provisional kind, the cheapest that it is likely to turn
//! out to be, and a later move classifies it.

use std::time::Duration;

use shakmaty::{Bitboard, Chess, Color, Move, Piece, Position, Role, Square, attacks};

use super::costs::{self, Cost, Timing, rising};
use super::motion::Motion;
use super::{could_move, landing, victim_square};
use crate::time::Moment;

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
    /// Such a piece belonged on a neighbouring square, and was missing from it, when this one landed.
    is_beside_home: bool,
    /// The reading has this piece on another square from this time on, so the board should soon report its lift.
    moved_on: Option<Moment>,
}

/// Why a piece was seen on a square.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StrayKind {
    /// The piece landed as part of a move that was completed later, as the first piece of a castling does.
    PartOfTheMove,
    /// The piece was between its origin and its destination.
    OnTheWay,
    /// The player to move put the piece there and then decided on another square.
    TriedSquare,
    /// The player to move put the piece there and then moved another.
    TriedPiece,
    /// The piece was captured, and crossed a neighbouring square as it was taken off the board.
    DraggedOff,
    /// The piece was knocked over, and rolled across a neighbouring square.
    KnockedAside,
    /// The piece may be replying to a move that has begun, and that has not been sensed as whole yet. This kind is
    /// only ever provisional.
    EarlyReply,
    /// The piece belongs to the player who was not to move, and nothing else explains it.
    OutOfTurn,
}

impl Stray {
    /// Creates a stray for a landing in `position`, from which the pieces on `missing` have gone. `last` is
    /// the move that led to that position. If it was made just now, the landing may be a late report of it.
    pub fn new(
        (square, piece): (Square, Piece),
        now: Moment,
        position: &Chess,
        missing: Bitboard,
        last: Option<Motion>,
        timing: Timing,
    ) -> Self {
        let homes = attacks::king_attacks(square) & missing & position.board().by_piece(piece);
        let mut stray = Self {
            piece,
            square,
            landed: now,
            lifted: None,
            kind: StrayKind::OutOfTurn,
            classified: false,
            is_beside_home: homes.any(),
            moved_on: None,
        };
        let late_report = last.and_then(|last| {
            let since = now - last.step.at;
            match stray.kind_given_move(last.step.m, !position.turn())? {
                StrayKind::DraggedOff => (since <= timing.slow_scan()).then_some(StrayKind::DraggedOff),
                // If the piece has left its destination again, it is probably on its way back.
                _ => (since <= timing.scan() && !missing.contains(last.step.m.to()))
                    .then_some(StrayKind::OnTheWay),
            }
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
        } else if missing.intersects(position.us()) {
            stray.kind = StrayKind::EarlyReply;
        }
        stray
    }

    /// Returns whether this may be a landing of a piece that left its origin at the time `lifted`.
    pub fn may_belong_to_move_lifted_at(&self, lifted: Moment, timing: Timing) -> bool {
        !self.classified && self.landed + timing.scan() >= lifted
    }

    /// Returns whether the piece that makes the move `m` could have gone to this square instead.
    pub fn could_be_reached_by(&self, m: Move) -> bool {
        m.from().is_some_and(|from| could_move(self.piece, from, self.square))
    }

    /// Decides the stray's kind, now that `mover` has made this motion. A stray that may belong to a later
    /// move is left for that move to classify.
    pub fn classify(&mut self, motion: &Motion, mover: Color, timing: Timing) {
        let (m, is_own) = (motion.step.m, self.piece.color == mover);
        if is_own && motion.fate.is_later(self.landed) {
            return;
        }
        let is_the_landing = self.square == m.to() && Some(self.landed) == motion.landed;
        let kind = match self.kind_given_move(m, mover) {
            // If the piece has left its destination since, this landing is not part of the move. Otherwise
            // a player who adjusts a piece after moving it would change the time of the move.
            Some(StrayKind::PartOfTheMove)
                if self.lifted.is_some() && !is_the_landing && !m.is_promotion() && !m.is_castle() =>
            {
                None
            }
            Some(StrayKind::OnTheWay)
                if !m.is_castle() && !self.may_belong_to_move_lifted_at(motion.lifted, timing) =>
            {
                None
            }
            kind => kind,
        };
        if self.classified && kind != Some(StrayKind::PartOfTheMove) {
            return;
        }
        let is_same_piece = self.piece.role == m.role()
            && self.could_be_reached_by(m)
            && self.may_belong_to_move_lifted_at(motion.lifted, timing);
        let was_in_turn = !matches!(self.kind, StrayKind::OutOfTurn | StrayKind::EarlyReply);
        (self.kind, self.classified) = match kind {
            Some(kind) => (kind, true),
            None if !is_own && self.landed + timing.scan() >= motion.vanished => (StrayKind::OnTheWay, false),
            None if is_own && self.landed > motion.vanished + timing.carry() && self.lifted.is_none() => {
                (self.kind, false)
            }
            None if is_own && is_same_piece && was_in_turn => (StrayKind::TriedSquare, true),
            None if self.was_knocked(timing) => (StrayKind::KnockedAside, true),
            None if is_own && was_in_turn => (StrayKind::TriedPiece, true),
            None => (StrayKind::OutOfTurn, true),
        };
        if self.classified && matches!(self.kind, StrayKind::OnTheWay | StrayKind::TriedSquare) {
            self.moved_on = Some(motion.ended());
        }
    }

    /// Decides the stray's kind after its piece has been put back on the square `home`, which shows that the
    /// stray was not part of a move or a capture. The piece was last seen on the square `turned_at`.
    pub fn classify_as_put_back(&mut self, home: Square, turned_at: Square, timing: Timing) {
        self.classified = true;
        self.kind = match self.kind {
            StrayKind::OnTheWay if attacks::between(home, turned_at).contains(self.square) => {
                StrayKind::OnTheWay
            }
            StrayKind::OnTheWay if could_move(self.piece, home, self.square) => StrayKind::TriedSquare,
            _ if self.was_knocked(timing) => StrayKind::KnockedAside,
            StrayKind::OnTheWay => StrayKind::TriedPiece,
            _ => StrayKind::OutOfTurn,
        };
    }

    pub fn time_on_square(&self, now: Moment) -> Duration {
        self.lifted.unwrap_or(now) - self.landed
    }

    pub fn cost(&self, now: Moment, timing: Timing) -> Cost {
        let (stayed_for, scan) = (self.time_on_square(now), timing.scan());
        let rested = |cost| rising(cost, stayed_for, scan..scan * 3 / 2);
        let overstayed = if stayed_for > timing.slow_scan() { costs::STAYS_TOO_LONG } else { 0 };
        let held =
            rising(costs::HELD_FOR_LONG, stayed_for, costs::SETTLED..costs::LONGEST_HANDLING + scan * 2);
        let seen_twice_for = self.moved_on.map(|at| self.lifted.unwrap_or(now) - at).unwrap_or_default();
        let seen_twice = rising(costs::IN_TWO_PLACES, seen_twice_for, scan * 3 / 2..scan * 3);
        match self.kind {
            StrayKind::PartOfTheMove => 0,
            StrayKind::OnTheWay => costs::ON_THE_WAY + rested(costs::RESTS_ON_THE_WAY) + held + seen_twice,
            StrayKind::TriedSquare => costs::TRIED_SQUARE + held + seen_twice,
            StrayKind::TriedPiece => costs::TRIED_PIECE + held,
            StrayKind::DraggedOff => costs::DRAGGED_OFF + rested(costs::DRAGGED_SLOWLY) + overstayed + held,
            StrayKind::KnockedAside => costs::KNOCKED_ASIDE,
            StrayKind::EarlyReply => costs::MAY_BE_A_REPLY + held,
            StrayKind::OutOfTurn => costs::OUT_OF_TURN + overstayed + held,
        }
    }

    /// Returns the extra cost of a reading's latest stray, if it seemed to be on its way but no move has come of it.
    pub fn cost_if_abandoned(&self, now: Moment, timing: Timing) -> Cost {
        let lifted = self.lifted.filter(|_| !self.classified && self.kind == StrayKind::OnTheWay);
        lifted.map_or(0, |lifted| {
            rising(costs::LEADS_TO_NO_MOVE, now - lifted, timing.carry()..costs::LONGEST_HANDLING)
        })
    }

    fn was_knocked(&self, timing: Timing) -> bool {
        self.is_beside_home && self.lifted.is_some_and(|lifted| lifted - self.landed <= timing.scan())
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
            Some(StrayKind::PartOfTheMove)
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
