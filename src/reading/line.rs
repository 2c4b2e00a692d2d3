//! One reading: a line of legal moves, the strays that it leaves over, and its cost.
//!
//! The cost has two parts. The fixed part is for assumptions that later changes cannot alter, such as the
//! moves. The rest is for the present strays and for the squares on which the board now differs from the
//! reading's position, and is worked out again at each ranking.

use shakmaty::{Bitboard, Board, Chess, Move, Position, attacks};

use super::costs::{self, Cost, Timing};
use super::stray::{Stray, StrayKind};
use super::{Difference, Sensor, Step, landing};
use crate::time::Moment;

/// Limits the memory that a flickering board can take. The cost of older strays becomes fixed.
const MOST_STRAYS: usize = 10;

#[derive(Clone, Debug)]
pub struct Line {
    pub timing: Timing,
    /// The moves that are not final yet.
    pub steps: Vec<Step>,
    /// The position after the last move.
    pub position: Chess,
    /// The last move and then the one before it, whether or not they are final.
    pub recent: [Option<Step>; 2],
    /// The strays whose cost may still change.
    pub strays: Vec<Stray>,
    /// The part of the cost that can no longer change.
    pub fixed_cost: Cost,
    /// The whole cost, as it was at the last ranking.
    pub total_cost: Cost,
    /// Another sequence of open moves that reached the same position at nearly the same cost.
    pub transposition: Option<Vec<Move>>,
    /// The squares of an illegal castling or en passant capture that was made after the last move. This is
    /// cleared when the pieces have been put back.
    pub illegal_act: Bitboard,
    /// The squares whose pieces were already missing at the last move, or at the start. Later moves are
    /// charged less for these, so that a piece that stands off-centre adds little to each.
    known_missing: Bitboard,
}

impl Line {
    pub fn new(position: Chess, sensor: &Sensor) -> Self {
        let known_missing = Difference::new(position.board(), sensor.board()).missing;
        Self {
            timing: Timing::of(sensor.profile()),
            steps: Vec::new(),
            position,
            recent: [None; 2],
            strays: Vec::new(),
            fixed_cost: 0,
            total_cost: 0,
            transposition: None,
            illegal_act: Bitboard::EMPTY,
            known_missing,
        }
    }

    pub fn moves(&self) -> impl Iterator<Item = Move> + '_ {
        self.steps.iter().map(|step| step.m)
    }

    /// Records a change on the assumption that it was not a move. Each piece that has landed is then either
    /// back on its own square or a new stray.
    pub fn record_change(&mut self, changed: Bitboard, sensed: &Board, now: Moment) {
        self.known_missing &= !changed;
        for stray in self.strays.iter_mut().filter(|stray| changed.contains(stray.square)) {
            stray.lifted.get_or_insert(now);
        }
        for (square, piece) in changed.into_iter().filter_map(|sq| Some((sq, sensed.piece_at(sq)?))) {
            if self.position.board().piece_at(square) == Some(piece) {
                self.fixed_cost += costs::ADJUSTED;
                self.strays
                    .iter_mut()
                    .filter(|stray| stray.piece == piece)
                    .for_each(Stray::classify_as_put_back);
            } else {
                self.strays.push(Stray::new(piece, square, now, &self.position, self.recent[0], self.timing));
            }
        }
        let excess = self.strays.len().saturating_sub(MOST_STRAYS);
        self.fixed_cost +=
            self.strays.drain(..excess).map(|stray| stray.cost(now, self.timing)).sum::<Cost>();
    }

    /// Adds a move and charges for it. The move also shows what kind each stray was, and the cost of those
    /// that can no longer change becomes fixed.
    pub fn play(&mut self, step: Step, now: Moment) {
        let mover = self.position.turn();
        self.fixed_cost += costs::MOVE + self.haste_cost(step) + self.moving_again_cost(step);
        self.strays.retain_mut(|stray| {
            stray.classify(step.m, mover, step.at, self.timing);
            let is_finished =
                stray.classified && (stray.lifted.is_some() || stray.kind == StrayKind::PartOfTheMove);
            if is_finished {
                self.fixed_cost += stray.cost(now, self.timing);
            }
            !is_finished
        });
        self.position.play_unchecked(step.m);
        self.steps.push(step);
        self.recent = [Some(step), self.recent[0]];
    }

    /// Charges for the pieces that are not sensed on their squares just after a move has been added.
    pub fn charge_for_missing_pieces(&mut self, sensed: &Board) {
        let (board, waiting) = (self.position.board(), self.position.turn());
        let difference = Difference::new(board, sensed);
        let mut newly_missing = difference.missing & !self.known_missing;
        self.fixed_cost += cost_per_square(difference.missing & self.known_missing, costs::STILL_MISSING)
            .min(2 * costs::STILL_MISSING);
        self.known_missing = difference.missing;
        if let Some(answered) = self.recent[1] {
            let (square, piece) = landing(answered.m, waiting);
            if newly_missing.contains(square) && board.piece_at(square) == Some(piece) {
                newly_missing.discard(square);
                let moved_on = (difference.unexplained & sensed.by_piece(piece)).any();
                self.fixed_cost += if moved_on { costs::ANSWERS_MOVED_ON } else { costs::ANSWERS_LIFTED };
            }
        }
        self.fixed_cost +=
            cost_per_square(newly_missing & board.by_color(!waiting), costs::OWN_PIECE_MISSING)
                + cost_per_square(newly_missing & board.by_color(waiting), costs::OPPONENT_PIECE_MISSING);
        if difference.missing.count() > costs::FEW_MISSING {
            self.fixed_cost += costs::BOARD_CLEARED;
        }
    }

    pub fn update_total_cost(&mut self, sensor: &Sensor, now: Moment) {
        let difference = Difference::new(self.position.board(), sensor.board());
        let long_missing = difference
            .missing
            .into_iter()
            .filter(|&square| now - sensor.changed_at(square) >= costs::LONGEST_HANDLING);
        self.total_cost = self.fixed_cost
            + self.strays.iter().map(|stray| stray.cost(now, self.timing)).sum::<Cost>()
            + cost_per_square(difference.unexplained, costs::UNEXPLAINED_PIECE)
            + cost_per_square(difference.missing, costs::MISSING_PIECE)
            + cost_per_square(long_missing.collect(), costs::LONG_MISSING);
    }

    /// Returns the cost of moving the same piece as last time, just as the opponent's move lands.
    fn moving_again_cost(&self, step: Step) -> Cost {
        let [Some(answered), Some(own)] = self.recent else {
            return 0;
        };
        if step.m.from() != Some(own.m.to()) || step.at - answered.at > self.timing.scan() {
            0
        } else if own.m.from().is_some_and(|from| attacks::between(from, step.m.to()).contains(own.m.to())) {
            costs::SLIDES_ON_AT_ONCE
        } else {
            costs::MOVES_AGAIN_AT_ONCE
        }
    }

    /// Returns the cost of moving implausibly soon after the same player's previous move.
    fn haste_cost(&self, step: Step) -> Cost {
        match self.recent[1] {
            Some(own) if step.at - own.at >= costs::SHORTEST_MOVE_GAP => 0,
            Some(own) if step.m.from() == Some(own.m.to()) => costs::HASTE_SAME_PIECE,
            Some(_) => costs::HASTE,
            None => 0,
        }
    }
}

fn cost_per_square(squares: Bitboard, cost: Cost) -> Cost {
    squares.into_iter().map(|_| cost).sum()
}
