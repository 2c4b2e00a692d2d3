//! Recognises the two illegal acts that involve two pieces: a castling that is not allowed, and an en
//! passant capture that is not allowed.
//!
//! Half of such an act is often a legal move, or would be legal if an earlier move had been different. An
//! illegal castling, for example, looks like a rook move with a stray king. Going by costs alone, the
//! reader would keep that half and hide the illegal move, so these acts are looked for explicitly.

use shakmaty::{Bitboard, Board, CastlingMode, CastlingSide, Move, Position, Rank, Square, attacks};

use super::line::{Line, Lines};
use super::stray::StrayKind;
use super::{Difference, Sensor, costs, differing};
use crate::time::Moment;

/// An act is still recognised if this many other squares differ from the position. They may belong to a
/// reply that was made between the two halves of the act.
const MOST_OTHER_SQUARES: usize = 3;

struct Act {
    /// The squares that the act alters.
    squares: Bitboard,
    /// The squares on which the act puts a piece.
    landings: Bitboard,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Castling(CastlingSide),
    EnPassant(Square),
}

/// If an illegal act explains the board better than any legal moves do, marks the act on the reading in
/// which it was made and drops all the other readings.
pub fn recognise(lines: &mut Lines, sensor: &Sensor, now: Moment) {
    let sensed = sensor.board();
    let lowest = lines.iter().map(|line| line.total_cost).min().unwrap_or_default();
    let plausible =
        lines.iter().enumerate().filter(|(_, line)| line.total_cost < lowest + costs::MAY_HIDE_AN_ACT);
    let candidates = plausible.filter_map(|(index, line)| {
        let act = castling(line, sensor, now).or_else(|| en_passant(line, sensed))?;
        let others = (differing(line.position.board(), sensed) & !act.squares).count();
        let is_legal_in = |legal: &Line| {
            // Another reading may have the act as a legal move. If it has added that move only now, it
            // counts only if it was at least as likely as this reading before the change.
            let was_likelier = legal.total_cost <= line.total_cost;
            let played = legal.steps.iter().any(|step| act.is(step.m) && (step.at < now || was_likelier));
            let difference = Difference::new(legal.position.board(), sensed);
            let fits_as_well =
                (difference.squares() & act.landings).is_empty() && difference.squares().count() <= others;
            // Pieces that are merely missing from the likelier line may be in the players' hands.
            played
                || fits_as_well
                || (was_likelier && act.is_an_early_reply(legal, sensed))
                || (was_likelier && difference.unexplained.is_empty())
                || (legal.total_cost < line.total_cost && act.is_a_victim_dragged_off(legal))
        };
        (others <= MOST_OTHER_SQUARES && !lines.iter().any(|legal| is_legal_in(legal))).then_some((
            others,
            index,
            act.squares,
        ))
    });
    if let Some((_, index, squares)) = candidates.min_by_key(|&(others, index, _)| (others, index)) {
        let mut line = lines.swap_remove(index);
        line.illegal_act |= squares;
        *lines = vec![line];
    }
}

impl Act {
    /// Returns whether the act will be legal in `line` once the move before it has been sensed. That move's piece
    /// has left its square, and may stand off-centre on another.
    fn is_an_early_reply(&self, line: &Line, sensed: &Board) -> bool {
        let has_moved = Difference::new(line.position.board(), sensed).missing.intersects(line.position.us());
        let after_a_pass = line.position.clone().swap_turn();
        has_moved && after_a_pass.is_ok_and(|position| position.legal_moves().into_iter().any(|m| self.is(m)))
    }

    /// A pawn that is dragged forward as it is captured can look as if it were capturing en passant.
    fn is_a_victim_dragged_off(&self, line: &Line) -> bool {
        line.strays.iter().any(|stray| {
            self.kind == Kind::EnPassant(stray.square)
                && stray.kind == StrayKind::DraggedOff
                && stray.lifted.is_none()
        })
    }

    fn is(&self, m: Move) -> bool {
        match self.kind {
            Kind::Castling(side) => {
                m.castling_side() == Some(side) && m.from().is_some_and(|king| self.squares.contains(king))
            }
            Kind::EnPassant(to) => m.is_en_passant() && m.to() == to,
        }
    }
}

/// Finds a castling by looking for a king and a rook that have passed each other on their back rank, which
/// no other move can do. This also works in Chess960, and when a beginner castles onto the wrong squares.
fn castling(line: &Line, sensor: &Sensor, now: Moment) -> Option<Act> {
    let (board, sensed, mover) = (line.position.board(), sensor.board(), line.position.turn());
    let on_back_rank = |board: &Board, piece| board.by_piece(piece) & mover.backrank();
    let king_from = on_back_rank(board, mover.king()).single_square()?;
    // While the king is sensed on two squares, the report of its lift is still to come.
    let king_to = sensed.by_piece(mover.king()).single_square().filter(|to| to.rank() == mover.backrank())?;
    // Only in Chess960 can a king castle without leaving its square.
    if king_from == king_to && line.position.castles().mode() == CastlingMode::Standard {
        return None;
    }
    // This reading may only have guessed that the king has just castled, in which case it has not come from there.
    let has_castled = line.recent[1].is_some_and(|own| own.step.m.is_castle());
    if has_castled && sensor.last_left(king_from, mover.king()).is_none() {
        return None;
    }
    let [rooks_before, rooks_now] = [board, sensed].map(|board| on_back_rank(board, mover.rook()));
    // While one rook is lifted, the other could be mistaken for it and seem to have jumped over the king.
    if rooks_before.count() != rooks_now.count() {
        return None;
    }
    let moved = (rooks_before & !rooks_now).single_square().zip((rooks_now & !rooks_before).single_square());
    // In Chess960 the rook may already stand on its square.
    let stayed = (rooks_before & rooks_now).into_iter().map(|rook| (rook, rook));
    let (rook_from, rook_to) =
        moved.into_iter().chain(stayed).find(|&(from, to)| (from < king_from) != (to < king_to))?;
    // This reading may have counted the first half of the castling as a move, followed by a quick reply.
    // The act then belongs to the reading that does not have those two moves.
    if let [Some(reply), Some(own)] = line.recent.map(|motion| motion.map(|motion| motion.step))
        && now - reply.at <= costs::SETTLED
        && (own.m.to() == rook_from && rook_from == rook_to
            || own.m.to() == king_from && king_from == king_to)
    {
        return None;
    }
    let side = CastlingSide::from_king_side(king_from < rook_from);
    Some(Act {
        squares: [king_from, king_to, rook_from, rook_to].into_iter().collect(),
        landings: [king_to, rook_to].into_iter().collect(),
        kind: Kind::Castling(side),
    })
}

/// Finds a pawn that has moved diagonally to an empty square on its sixth rank, while the opponent's pawn
/// behind that square has been removed.
fn en_passant(line: &Line, sensed: &Board) -> Option<Act> {
    let (board, mover) = (line.position.board(), line.position.turn());
    let difference = Difference::new(board, sensed);
    let gone = difference.missing & !sensed.occupied();
    let landed = difference.unexplained & sensed.by_piece(mover.pawn()) & !board.occupied();
    (landed & mover.relative_rank(Rank::Sixth)).into_iter().find_map(|to| {
        let victim = Square::from_coords(to.file(), mover.relative_rank(Rank::Fifth));
        let from = (attacks::pawn_attacks(!mover, to) & gone & board.by_piece(mover.pawn())).first()?;
        (gone & board.by_piece((!mover).pawn())).contains(victim).then(|| Act {
            squares: [from, to, victim].into_iter().collect(),
            landings: to.into(),
            kind: Kind::EnPassant(to),
        })
    })
}
