//! One reading: a line of moves, and the price of believing it.

use shakmaty::{Bitboard, Board, Chess, Move, Position, attacks};

use super::costs::{self, Cost};
use super::stray::{Stray, StrayKind};
use super::{Difference, Sensor, Step, landing};
use crate::time::Moment;

/// A flickering board must not make a reading grow.
const MOST_STRAYS: usize = 10;

#[derive(Clone, Debug)]
pub struct Line {
    /// The moves after those that are final.
    pub steps: Vec<Step>,
    pub position: Chess,
    /// The last move and the one before it, final or not.
    pub recent: [Option<Step>; 2],
    pub strays: Vec<Stray>,
    /// What was paid for all but `strays`.
    pub fixed_cost: Cost,
    /// The whole price at the last ranking.
    pub total_cost: Cost,
    /// Other moves that led to the same position at nearly the same price.
    pub transposition: Option<Vec<Move>>,
    /// The squares of an illegal castling or en passant that follows this line, until they are put right.
    pub illegal_act: Bitboard,
    /// Missing pieces that a move has paid for, so that one standing off-centre costs little.
    known_missing: Bitboard,
}

impl Line {
    pub fn new(position: Chess, sensed: &Board) -> Self {
        let known_missing = Difference::new(position.board(), sensed).missing;
        Self {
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

    /// Takes the `changed` squares for no move at all.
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
                self.strays.push(Stray::new(piece, square, now, &self.position, self.recent[0]));
            }
        }
        let excess = self.strays.len().saturating_sub(MOST_STRAYS);
        self.fixed_cost += self.strays.drain(..excess).map(|stray| stray.cost(now)).sum::<Cost>();
    }

    /// Plays a move, paying for it and for the strays that it leaves without hope.
    pub fn play(&mut self, step: Step, now: Moment) {
        let mover = self.position.turn();
        self.fixed_cost += costs::MOVE + self.haste_cost(step) + self.moving_again_cost(step);
        self.strays.retain_mut(|stray| {
            stray.classify(step.m, mover, step.at);
            let is_finished =
                stray.classified && (stray.lifted.is_some() || stray.kind == StrayKind::PartOfTheMove);
            if is_finished {
                self.fixed_cost += stray.cost(now);
            }
            !is_finished
        });
        self.position.play_unchecked(step.m);
        self.steps.push(step);
        self.recent = [Some(step), self.recent[0]];
    }

    /// Pays for the pieces that are not where the move just played left them.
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
            + self.strays.iter().map(|stray| stray.cost(now)).sum::<Cost>()
            + cost_per_square(difference.unexplained, costs::UNEXPLAINED_PIECE)
            + cost_per_square(difference.missing, costs::MISSING_PIECE)
            + cost_per_square(long_missing.collect(), costs::LONG_MISSING);
    }

    fn moving_again_cost(&self, step: Step) -> Cost {
        let [Some(answered), Some(own)] = self.recent else {
            return 0;
        };
        if step.m.from() != Some(own.m.to()) || step.at - answered.at > costs::SCAN {
            0
        } else if own.m.from().is_some_and(|from| attacks::between(from, step.m.to()).contains(own.m.to())) {
            costs::SLIDES_ON_AT_ONCE
        } else {
            costs::MOVES_AGAIN_AT_ONCE
        }
    }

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
