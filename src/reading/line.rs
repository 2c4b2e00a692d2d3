//! One reading: a line of legal moves, the strays that it leaves over, and its cost.
//!
//! The cost has two parts. The fixed part is for assumptions that later changes cannot alter, such as the
//! moves. The rest is for the present strays and for the squares on which the board now differs from the
//! reading's position, and is worked out again at each ranking.

use std::time::Duration;

use shakmaty::{Bitboard, Board, Chess, Color, Move, Piece, Position, Square};

use super::costs::{self, Cost, Timing, rising};
use super::motion::{Evidence, Fate, Motion};
use super::stray::{Stray, StrayKind};
use super::{Difference, Sensor, Step, choice, could_move};
use crate::lists::push_sparingly;
use crate::time::Moment;

/// Limits the memory that a flickering board can take. The cost of older strays becomes fixed.
const MOST_STRAYS: usize = 12;
const MOST_TRANSPOSITIONS: usize = 3;

#[derive(Clone, Debug)]
pub struct Line {
    /// The moves that are not final yet.
    pub steps: Vec<Step>,
    /// The position after the last move.
    pub position: Chess,
    /// The last move and then the one before it, whether or not they are final.
    pub recent: [Option<Motion>; 2],
    /// The strays whose cost may still change.
    pub strays: Vec<Stray>,
    /// The part of the cost that can no longer change.
    pub fixed_cost: Cost,
    /// The whole cost, as it was at the last ranking.
    pub total_cost: Cost,
    /// The sensed pieces that the position does not have, as they were at the last ranking.
    pub unexplained: Bitboard,
    /// The other sequences of open moves that reached the same position at nearly the same cost.
    pub transpositions: Vec<Transposition>,
    /// The squares of an illegal castling or en passant capture that was made after the last move. This is
    /// cleared when the pieces have been put back.
    pub illegal_act: Bitboard,
    /// The player to move has tried the piece on this square elsewhere and put it back, and so must move it.
    touched: Option<Square>,
}

/// A line is large, and each change of the board sorts many of them. Boxed, they need not be copied for that.
pub type Lines = Vec<Box<Line>>;

#[derive(Clone, Debug)]
pub struct Transposition {
    pub moves: Vec<Move>,
    /// How much more it costs than the reading that was kept.
    pub margin: Cost,
}

impl Line {
    pub fn new(position: Chess) -> Self {
        Self {
            steps: Vec::new(),
            position,
            recent: [None; 2],
            strays: Vec::new(),
            fixed_cost: 0,
            total_cost: 0,
            unexplained: Bitboard::EMPTY,
            transpositions: Vec::new(),
            illegal_act: Bitboard::EMPTY,
            touched: None,
        }
    }

    pub fn moves(&self) -> impl Iterator<Item = Move> + '_ {
        self.steps.iter().map(|step| step.m)
    }

    pub fn last_move(&self) -> Option<Move> {
        self.recent[0].map(|motion| motion.step.m)
    }

    /// Remembers the moves of a costlier reading that has come to the same position, if it is close.
    pub fn note_transposition(&mut self, other: &Self, close: Cost) {
        let margin = other.total_cost - self.total_cost;
        let is_known = |known: &Transposition| other.moves().eq(known.moves.iter().copied());
        if margin < close && !other.moves().eq(self.moves()) && !self.transpositions.iter().any(is_known) {
            self.transpositions.push(Transposition { moves: other.moves().collect(), margin });
            self.transpositions.sort_by_key(|known| known.margin);
            self.transpositions.truncate(MOST_TRANSPOSITIONS);
        }
    }

    /// Records which strays have been lifted, and makes a stray of each piece that has landed where the
    /// position does not have it.
    pub fn record_strays(&mut self, changed: Bitboard, sensor: &Sensor, now: Moment) {
        for stray in self.strays.iter_mut().filter(|stray| changed.contains(stray.square)) {
            stray.lifted.get_or_insert(now);
        }
        let (timing, difference) =
            (Timing::of(sensor), Difference::new(self.position.board(), sensor.board()));
        for landing in pieces_on(changed & difference.unexplained, sensor.board()) {
            self.strays.push(Stray::new(
                landing,
                now,
                &self.position,
                difference.missing,
                self.recent[0],
                timing,
            ));
        }
        let excess = self.strays.len().saturating_sub(MOST_STRAYS);
        self.fixed_cost += self.strays.drain(..excess).map(|stray| stray.cost(now, timing)).sum::<Cost>();
    }

    /// Charges for each piece that is back on its own square, on the assumption that the change was no move.
    pub fn record_returns(&mut self, changed: Bitboard, sensor: &Sensor, now: Moment) {
        let timing = Timing::of(sensor);
        for (home, piece) in pieces_on(changed, sensor.board()) {
            if self.position.board().piece_at(home) != Some(piece) {
                continue;
            }
            let left = sensor.last_left(home, piece).unwrap_or(now);
            // The piece cannot be home while it still stands elsewhere, unless that lift is reported late.
            let is_seen_twice =
                sensor.board().by_piece(piece).count() > self.position.board().by_piece(piece).count();
            let trail = self.strays.iter_mut().filter(|stray| {
                stray.piece == piece
                    && (stray.square.distance(home) == 1 || could_move(piece, home, stray.square))
                    && stray.may_belong_to_move_lifted_at(left, timing)
                    && (stray.lifted.is_some() || is_seen_twice)
            });
            let mut turned_at = None;
            for stray in trail.rev() {
                stray.classify_as_put_back(home, *turned_at.get_or_insert(stray.square), timing);
                self.touched = (stray.kind == StrayKind::TriedSquare).then_some(home).or(self.touched);
            }
            self.fixed_cost += turned_at.map_or(timing.pick(costs::ADJUSTED), |_| costs::PUT_BACK);
        }
    }

    /// Adds a move and charges for it. The move also shows what kind each stray was, and the cost of those
    /// that can no longer change becomes fixed.
    ///
    /// The move is timed at `now`, unless its piece was captured before the board showed the move as whole.
    pub fn play(&mut self, m: Move, fate: Fate, sensor: &Sensor, now: Moment) {
        let (mover, timing) = (self.position.turn(), Timing::of(sensor));
        let [answered, own] = self.recent;
        let evidence = Evidence { sensor, timing, strays: &self.strays, mover, answered, own };
        let (mut motion, cost) = evidence.trace(Step { m, at: now }, fate);
        if fate == Fate::Captured {
            let earliest = self.recent[0].map(|last| last.step.at).unwrap_or_default();
            motion.step.at = motion.ended().min(now).max(earliest);
        }
        self.fixed_cost +=
            cost + choice::cost(&self.position, m, self.recent.map(|motion| Some(motion?.step.m)));
        if self.touched.take().is_some_and(|touched| m.from() != Some(touched)) {
            self.fixed_cost += costs::TOUCHED_ANOTHER;
        }
        self.strays.retain_mut(|stray| {
            stray.classify(&motion, mover, timing);
            let is_finished =
                stray.classified && (stray.lifted.is_some() || stray.kind == StrayKind::PartOfTheMove);
            if is_finished {
                self.fixed_cost += stray.cost(now, timing);
            }
            !is_finished
        });
        self.position.play_unchecked(m);
        push_sparingly(&mut self.steps, motion.step);
        self.transpositions.iter_mut().for_each(|other| other.moves.push(m));
        self.recent = [Some(motion), self.recent[0]];
    }

    /// Charges for a move that has just been added, if many pieces are not sensed on their squares.
    pub fn charge_if_cleared(&mut self, sensed: &Board) {
        if Difference::new(self.position.board(), sensed).missing.count() > costs::FEW_MISSING {
            self.fixed_cost += costs::BOARD_CLEARED;
        }
    }

    pub fn update_total_cost(&mut self, sensor: &Sensor, now: Moment) {
        let (timing, difference) =
            (Timing::of(sensor), Difference::new(self.position.board(), sensor.board()));
        let missing = |square| {
            let missing_for = now - sensor.changed_at(square);
            costs::MISSING_PIECE
                + rising(costs::LONG_MISSING[0], missing_for, Duration::ZERO..costs::LONGEST_HANDLING)
                + rising(costs::LONG_MISSING[1], missing_for, costs::LONGEST_HANDLING..costs::LONGEST_ABSENCE)
        };
        self.unexplained = difference.unexplained;
        self.total_cost = self.fixed_cost
            + self.strays.iter().map(|stray| stray.cost(now, timing)).sum::<Cost>()
            + self.strays.last().map_or(0, |stray| stray.cost_if_abandoned(now, timing))
            + difference.unexplained.into_iter().map(|_| costs::UNEXPLAINED_PIECE).sum::<Cost>()
            + difference.missing.into_iter().map(missing).sum::<Cost>();
    }

    /// Returns the cost that this reading may still come down to. If it has a piece that is not sensed anywhere,
    /// that piece may stand off-centre, and the board may yet show the reading to be right.
    pub fn lowest_likely_cost(&self, sensed: &Board) -> Cost {
        // Each colour is counted by itself, because the opponent's sliding piece may be sensed on two squares at once.
        let is_short = |color| sensed.by_color(color).count() < self.position.board().by_color(color).count();
        let awaits_a_piece = Color::ALL.into_iter().any(is_short);
        if awaits_a_piece { self.total_cost.saturating_sub(costs::AWAITING_A_PIECE) } else { self.total_cost }
    }
}

fn pieces_on(squares: Bitboard, board: &Board) -> impl Iterator<Item = (Square, Piece)> {
    squares.into_iter().filter_map(|square| Some((square, board.piece_at(square)?)))
}
