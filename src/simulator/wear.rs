//! What a worn board adds to a game: squares that fail to sense their pieces, and players who put that right.
//!
//! How often each of these happens is a guess.

use std::ops::Range;

use fastrand::Rng;
use shakmaty::{Bitboard, Board, Square};

use super::gesture::{Touch, chance};

/// A worn board has this many weak squares.
const WEAK_SQUARES: usize = 3;
/// The milliseconds from one dropout to the next, on a weak square and on all the others together.
const BETWEEN_DROPOUTS: Range<u64> = 5000..40_000;
const DROPOUT: Range<u64> = 100..900;
/// The chance, in thousandths, that a piece stands so far off-centre after its move that it is not sensed.
const LANDS_OFF_CENTRE: u32 = 5;
/// The chance that a moved piece is sensed as it lands, and then slips off-centre as the hand lets go.
const SLIPS_OFF_CENTRE: u32 = 10;
const UNTIL_IT_SLIPS: Range<u64> = 500..1200;
/// The chance that a piece is pushed off-centre as a neighbour lands, in place of the players' own.
pub const PUSHED_OFF_CENTRE: u32 = 30;
/// A piece that has slipped is straightened after this many plies.
const PLIES_OFF_CENTRE: Range<usize> = 1..6;
/// A move that was not sensed does not switch the clocks, so its player notices. They straighten the piece
/// after this many milliseconds, or before their next move if that comes first.
const UNTIL_NOTICED: Range<u64> = 500..4000;
const BEFORE_THE_NEXT_MOVE: u64 = 500;
/// The chance that a player straightens some of their pieces after a move, while the opponent thinks.
const STRAIGHTENS: u32 = 40;
const PIECES_STRAIGHTENED: Range<usize> = 1..4;
const STRAIGHTENING: Range<u64> = 150..600;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Sound,
    /// Squares drop out, pieces go unsensed for several moves, and a scan takes twice as long.
    Worn,
}

/// For these milliseconds a square is sensed as empty, whatever stands on it.
#[derive(Clone, Debug)]
pub struct Blindness {
    pub square: Square,
    pub ms: Range<u64>,
}

/// Returns the dropouts of a game that lasts until `end`.
pub fn dropouts(end: u64, rng: &mut Rng) -> Vec<Blindness> {
    let weak = rng.choose_multiple(Square::ALL, WEAK_SQUARES);
    let mut all = Vec::new();
    for squares in weak.into_iter().map(Bitboard::from).chain([Bitboard::FULL]) {
        let mut ms = rng.u64(BETWEEN_DROPOUTS);
        while ms < end {
            let until = ms + rng.u64(DROPOUT);
            all.extend(rng.choice(squares).map(|square| Blindness { square, ms: ms..until }));
            ms += rng.u64(BETWEEN_DROPOUTS);
        }
    }
    all
}

/// Returns the times for which pieces go unsensed because they were put down off-centre or are being
/// straightened. `touches` are in time order, and `moves` has the time from each move's first touch to its last.
pub fn unsensed_pieces(
    start: &Board,
    touches: &[Touch],
    moves: &[Range<u64>],
    rng: &mut Rng,
) -> Vec<Blindness> {
    let (mut board, mut pending, mut all) = (start.clone(), touches.iter().peekable(), Vec::new());
    for (index, &Range { end: ms, .. }) in moves.iter().enumerate() {
        let mut landed = None;
        while let Some(touch) = pending.next_if(|touch| touch.ms <= ms) {
            touch.apply(&mut board);
            landed = touch.piece.filter(|_| touch.ms == ms).map(|piece| (touch.square, piece)).or(landed);
        }
        let Some((square, piece)) = landed else { continue };
        // A piece that is moved again or captured is no longer off-centre.
        let next_touch = |square| pending.clone().find(|touch| touch.square == square).map(|touch| touch.ms);
        let after_plies = |plies: usize| moves.get(index + plies).map_or(ms + 2000..ms + 2000, Range::clone);
        let off_centre = if chance(rng, LANDS_OFF_CENTRE) {
            Some(ms..(ms + rng.u64(UNTIL_NOTICED)).min(after_plies(2).start - BEFORE_THE_NEXT_MOVE))
        } else if chance(rng, SLIPS_OFF_CENTRE) {
            Some(ms + rng.u64(UNTIL_IT_SLIPS)..after_plies(rng.usize(PLIES_OFF_CENTRE)).end)
        } else {
            None
        };
        if let Some(Range { start, end }) = off_centre {
            all.push(Blindness { square, ms: start..next_touch(square).map_or(end, |next| end.min(next)) });
        }
        if chance(rng, STRAIGHTENS) {
            let (count, mut from) = (rng.usize(PIECES_STRAIGHTENED), ms);
            for square in rng.choose_multiple(board.by_color(piece.color), count) {
                from += rng.u64(STRAIGHTENING);
                let until = from + rng.u64(STRAIGHTENING);
                if next_touch(square).is_none_or(|next| next > until) {
                    all.push(Blindness { square, ms: from..until });
                }
                from = until;
            }
        }
    }
    all
}
