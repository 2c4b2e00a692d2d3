//! Illegal acts that touch two pieces: a castling that is not allowed, and an en passant that has lapsed.
//!
//! Half of such an act is often a legal move, or would be if an earlier move had been another. Left to
//! the costs, the reader would keep that half. So these two acts are recognised for what they are.

use shakmaty::{Bitboard, Board, CastlingSide, Move, Position, Rank, Square, attacks};

use super::line::Line;
use super::{Difference, costs, differing};
use crate::time::Moment;

/// Other squares that may differ, such as those of a reply that came between the two halves.
const MOST_OTHER_SQUARES: usize = 3;

struct Act {
    /// Every square that the act alters.
    squares: Bitboard,
    /// Those on which it puts a piece.
    landings: Bitboard,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Castling(CastlingSide),
    EnPassant(Square),
}

/// If the pieces show an illegal act better than any legal line, keeps only the line that it follows.
pub fn recognise(lines: &mut Vec<Line>, sensed: &Board, now: Moment) {
    let candidates = lines.iter().enumerate().filter_map(|(index, line)| {
        let act = castling(line, sensed, now).or_else(|| en_passant(line, sensed))?;
        let others = (differing(line.position.board(), sensed) & !act.squares).count();
        let is_legal_in = |legal: &Line| {
            // A line that makes the act legal only now counts if it was the likelier one before.
            let was_likelier = legal.total_cost <= line.total_cost;
            let played = legal.steps.iter().any(|step| act.is(step.m) && (step.at < now || was_likelier));
            let difference = Difference::new(legal.position.board(), sensed);
            let fits_as_well =
                (difference.squares() & act.landings).is_empty() && difference.squares().count() <= others;
            // Pieces that are merely missing from the likelier line may be in the players' hands.
            played || fits_as_well || (was_likelier && difference.unexplained.is_empty())
        };
        (others <= MOST_OTHER_SQUARES && !lines.iter().any(is_legal_in)).then_some((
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
    fn is(&self, m: Move) -> bool {
        match self.kind {
            Kind::Castling(side) => {
                m.castling_side() == Some(side) && m.from().is_some_and(|king| self.squares.contains(king))
            }
            Kind::EnPassant(to) => m.is_en_passant() && m.to() == to,
        }
    }
}

/// A king and a rook cannot pass each other on their back rank except by castling. This holds in
/// Chess960 too, and for a beginner who castles onto the wrong squares.
fn castling(line: &Line, sensed: &Board, now: Moment) -> Option<Act> {
    let (board, mover) = (line.position.board(), line.position.turn());
    let on_back_rank = |board: &Board, piece| board.by_piece(piece) & mover.backrank();
    let king_from = on_back_rank(board, mover.king()).single_square()?;
    let king_to = on_back_rank(sensed, mover.king()).single_square()?;
    let [rooks_before, rooks_now] = [board, sensed].map(|board| on_back_rank(board, mover.rook()));
    // With one rook in the air, the other could pass for it and seem to have jumped the king.
    if rooks_before.count() != rooks_now.count() {
        return None;
    }
    let moved = (rooks_before & !rooks_now).single_square().zip((rooks_now & !rooks_before).single_square());
    // In Chess960 the rook may already stand on its square.
    let stayed = (rooks_before & rooks_now).into_iter().map(|rook| (rook, rook));
    let (rook_from, rook_to) =
        moved.into_iter().chain(stayed).find(|&(from, to)| (from < king_from) != (to < king_to))?;
    // If a quick reply came between the two halves, the act began in the line before the first of them.
    if let [Some(reply), Some(own)] = line.recent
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
