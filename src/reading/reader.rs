//! Keeps the competing readings of one game, ranks them by cost, and decides when a move is final.
//!
//! At each change of the board, [`Reader::observe`] forks the readings, ranks them and drops the most
//! costly. While the board is still, [`Reader::review`] makes moves final and raises doubts. A *rival* is
//! any reading other than the best. The other terms are defined in the parent module.

use std::time::Duration;

use shakmaty::{Bitboard, Board, Chess, Move, Position};

use super::costs::{Cost, Timing};
use super::fork::Change;
use super::line::{Line, Lines};
use super::{Doubt, Sensor, Step, costs, differing, illegal_act};
use crate::lists::push_sparingly;
use crate::time::{Alarm, Moment};

const MOST_LINES: usize = 32;
/// Only this many of the latest plies can still be revised. Older ones are final, so the work for each
/// change of the board does not grow with the length of the game.
pub const MOST_OPEN_PLIES: usize = 10;
/// When the board has been still for this long, no late report is going to resolve a doubt.
const QUIET: Duration = Duration::from_secs(3);

#[derive(Clone, Debug)]
pub struct Reader {
    /// The best reading comes first, and the others follow in the order of their costs. The best is the cheapest,
    /// unless `keep_lifted_moves` has kept it in front. There is always at least one.
    lines: Lines,
    /// The moves of the best reading, final or not, each with the time at which it became part of the
    /// best reading.
    best_steps: Vec<(Step, Moment)>,
    /// This many final plies came before `best_steps`, and have been forgotten.
    forgotten: usize,
    /// When `best_steps` last changed.
    best_changed_at: Moment,
    /// How many of the best reading's plies are final.
    final_plies: usize,
    /// A doubt that is waiting to be collected by `take_doubt`.
    doubt: Option<Doubt>,
    /// A rival was tied with the best reading until it was reported, and the best has not changed since.
    reported_tie: Option<Doubt>,
    ranked_at: Moment,
    /// A rival is close if it costs less than this much more than the best reading.
    close: Cost,
}

impl Reader {
    pub fn new(position: Chess, now: Moment) -> Self {
        Self {
            lines: vec![Box::new(Line::new(position))],
            best_steps: Vec::new(),
            forgotten: 0,
            best_changed_at: now,
            final_plies: 0,
            doubt: None,
            reported_tie: None,
            ranked_at: now,
            close: 0,
        }
    }

    /// Returns the position that the best reading has reached.
    pub fn position(&self) -> &Chess {
        &self.lines[0].position
    }

    pub fn plies(&self) -> usize {
        self.forgotten + self.best_steps.len()
    }

    /// Frees the memory of the final plies before `index`. The caller must not ask for them again.
    pub fn forget_before(&mut self, index: usize) {
        let count = index.min(self.final_plies).saturating_sub(self.forgotten);
        self.best_steps.drain(..count);
        self.forgotten += count;
    }

    pub fn final_plies(&self) -> usize {
        self.final_plies
    }

    /// Returns the best reading's moves from the ply `index` on, counting from 0 at the reader's start.
    pub fn steps_from(&self, index: usize) -> impl Iterator<Item = Step> + '_ {
        self.best_steps_from(index).iter().map(|&(step, _)| step)
    }

    /// Returns the time since which the ply `index` has been part of the best reading. If the reading has
    /// no such ply, returns the time at which its moves last changed.
    pub fn best_since(&self, index: usize) -> Moment {
        self.best_steps_from(index).first().map_or(self.best_changed_at, |&(_, since)| since)
    }

    fn best_steps_from(&self, index: usize) -> &[(Step, Moment)] {
        debug_assert!(index >= self.forgotten, "ply {index} has been forgotten");
        self.best_steps.get(index.saturating_sub(self.forgotten)..).unwrap_or_default()
    }

    /// Returns whether an illegal castling or en passant capture was made after the best reading's last
    /// move, and its pieces have not been put back yet.
    pub fn shows_illegal_act(&self) -> bool {
        self.lines[0].illegal_act.any()
    }

    /// Updates the readings after the board has changed from `before` to what `sensor` now shows.
    pub fn observe(&mut self, before: &Board, sensor: &Sensor, now: Moment) {
        let changed = differing(before, sensor.board());
        let change = Change { before, sensor, now };
        let mut forks = Vec::new();
        for line in &mut self.lines {
            line.record_strays(changed, sensor, now);
            change.fork(line, &mut forks);
            line.record_returns(changed, sensor, now);
        }
        for line in self.lines.iter_mut().chain(&mut forks).filter(|line| line.illegal_act.any()) {
            if (differing(line.position.board(), sensor.board()) & line.illegal_act).is_empty() {
                line.illegal_act = Bitboard::EMPTY;
            }
        }
        // After an illegal act, no move counts until all of the act's pieces have been put back.
        forks.retain(|fork| fork.illegal_act.is_empty());
        self.lines.append(&mut forks);
        illegal_act::recognise(&mut self.lines, sensor, now);
        self.rank_lines(sensor, now);
        self.make_final(self.plies().saturating_sub(MOST_OPEN_PLIES));
    }

    /// Updates the readings as time passes without a change, and sets `alarm` for the next such update.
    pub fn review(&mut self, sensor: &Sensor, alarm: &mut Alarm) {
        let still = sensor.still_since();
        // Strays and missing pieces cost more as time passes, which can change the ranking. It is redone at
        // fixed times after the last change, so that a replay gives exactly the same result.
        for due in [still + Timing::of(sensor).first_review(), still + costs::LONGEST_HANDLING] {
            if self.ranked_at < due && alarm.reached(due) {
                self.rank_lines(sensor, due);
            }
        }
        // Once the board has settled in the best reading's position, every move that has been answered
        // becomes final, unless a plausible rival disputes it.
        let answered = self.plies().saturating_sub(1);
        let agrees = self.position().board() == sensor.board();
        if agrees
            && answered > self.final_plies
            && !self.is_contested(answered, sensor)
            && alarm.reached(still + costs::SETTLED)
        {
            self.make_final(answered);
        }
        if agrees && self.close_rivals().next().is_some() && alarm.reached(still + QUIET) {
            self.doubt = self.close_rival_within(usize::MAX);
            self.reported_tie = self.tie().or(self.reported_tie.take());
            // The close rivals are made more costly so that the arbiter is told only once. They are not
            // dropped, because later moves may prove one of them right.
            let best = self.lines[0].total_cost;
            self.lines[0].transpositions.clear();
            for line in self.lines[1..].iter_mut().filter(|line| line.total_cost < best + self.close) {
                line.fixed_cost += self.close;
                line.total_cost += self.close;
            }
        }
    }

    /// Returns, once, a doubt that the arbiter should be told of. A doubt arises when the board goes quiet
    /// while a rival is close, or when a move becomes final although a close rival disputes it.
    pub fn take_doubt(&mut self) -> Option<Doubt> {
        self.doubt.take()
    }

    /// Returns another sequence of moves that explains the board about as well as the best, and parts from it
    /// within the first `plies` plies.
    pub fn close_rival_within(&self, plies: usize) -> Option<Doubt> {
        self.close_rivals().find(|doubt| doubt.after < plies)
    }

    /// Returns a rival that is too close to the best reading to choose between them. Transpositions do not count,
    /// because they end in the same position.
    pub fn tie(&self) -> Option<Doubt> {
        self.rivals_within(self.close.min(costs::TIE)).next()
    }

    pub fn reported_tie(&self) -> Option<Doubt> {
        self.reported_tie.clone()
    }

    /// Returns whether a plausible rival disputes any of the best reading's first `plies` plies.
    fn is_contested(&self, plies: usize, sensor: &Sensor) -> bool {
        let (best, open) = (&self.lines[0], plies - self.final_plies);
        let mut possible = self
            .lines
            .iter()
            .filter(|line| line.lowest_likely_cost(sensor.board()) < best.total_cost + costs::STILL_POSSIBLE);
        possible.any(|line| !line.moves().take(open).eq(best.moves().take(open)))
    }

    /// Transpositions come last, because they matter only to the scoresheet.
    fn close_rivals(&self) -> impl Iterator<Item = Doubt> + '_ {
        let transposed =
            self.lines[0].transpositions.iter().map(|other| self.doubt_about(other.moves.clone()));
        self.rivals_within(self.close).chain(transposed)
    }

    fn rivals_within(&self, margin: Cost) -> impl Iterator<Item = Doubt> + '_ {
        let best = &self.lines[0];
        let close = self.lines[1..].iter().filter(move |line| {
            // A rival that leaves a piece unexplained is only a move behind, and is no other way to read the game.
            line.total_cost < best.total_cost + margin && line.unexplained.count() <= best.unexplained.count()
        });
        close.map(|line| self.doubt_about(line.moves().collect()))
    }

    fn doubt_about(&self, other: Vec<Move>) -> Doubt {
        Doubt::between(self.final_plies, self.lines[0].moves().collect(), other)
    }

    /// Sorts the readings by cost and drops those that are too far behind. Of the readings that reach the
    /// same position by the same last move, only the best is kept.
    fn rank_lines(&mut self, sensor: &Sensor, now: Moment) {
        (self.ranked_at, self.close) = (now, Timing::of(sensor).pick(costs::DOUBT));
        for line in &mut self.lines {
            line.update_total_cost(sensor, now);
        }
        // The sort is stable and forks come last, so a tie goes to the older reading.
        self.lines.sort_by_key(|line| line.total_cost);
        let limit = self.lines[0].total_cost + costs::FURTHEST_BEHIND;
        let mut kept = Lines::with_capacity(self.lines.len().min(MOST_LINES));
        for line in self.lines.drain(..) {
            let room = kept.len() < MOST_LINES && line.lowest_likely_cost(sensor.board()) <= limit;
            let is_same = |kept: &&mut Box<Line>| {
                kept.last_move() == line.last_move() && kept.position == line.position
            };
            match kept.iter_mut().find(is_same) {
                Some(kept) => kept.note_transposition(&line, self.close),
                None if room => kept.push(line),
                None => {}
            }
        }
        // Only the differences between costs matter. Subtracting the lowest keeps them from overflowing
        // when a board flickers for a long time.
        let lowest = kept.iter().map(|line| line.fixed_cost).min().unwrap_or_default();
        for line in &mut kept {
            line.fixed_cost -= lowest;
            line.total_cost -= lowest;
        }
        self.lines = kept;
        self.keep_lifted_moves(sensor);
        self.follow_best(now);
    }

    /// A piece that is lifted again may be about to be captured, adjusted or moved on, and nobody knows yet. So
    /// the best reading does not give way to one that only lacks its last moves, until that fits the board better.
    fn keep_lifted_moves(&mut self, sensor: &Sensor) {
        let shown = || self.steps_from(self.final_plies).map(|step| step.m);
        let misfits = |line: &Line| differing(line.position.board(), sensor.board()).count();
        let cheapest = &self.lines[0];
        let only_lacks_moves = cheapest.moves().eq(shown().take(cheapest.steps.len()));
        let former =
            self.lines.iter().position(|line| line.moves().eq(shown()) && misfits(line) <= misfits(cheapest));
        if let Some(index) = former.filter(|_| only_lacks_moves) {
            self.lines[..=index].rotate_right(1);
        }
    }

    /// Brings `best_steps` into line with the reading that is now the best.
    fn follow_best(&mut self, now: Moment) {
        let best = &self.lines[0].steps;
        let shared = self.steps_from(self.final_plies).zip(best).take_while(|(a, b)| a == *b).count();
        if shared < best.len() || self.final_plies + shared < self.plies() {
            self.best_steps.truncate(self.final_plies + shared - self.forgotten);
            best[shared..].iter().for_each(|&step| push_sparingly(&mut self.best_steps, (step, now)));
            (self.best_changed_at, self.reported_tie) = (now, None);
        }
    }

    /// Makes the best reading's first `plies` plies final, and drops every reading that disputes them.
    fn make_final(&mut self, plies: usize) {
        if plies <= self.final_plies {
            return;
        }
        self.doubt = self.close_rival_within(plies).or(self.doubt.take());
        let agreed: Vec<Move> = self.lines[0].moves().take(plies - self.final_plies).collect();
        self.lines.retain(|line| line.moves().take(agreed.len()).eq(agreed.iter().copied()));
        let last_at = self.best_steps[plies - 1 - self.forgotten].0.at;
        for line in &mut self.lines {
            line.steps.drain(..agreed.len());
            for step in &mut line.steps {
                step.at = step.at.max(last_at);
            }
            line.transpositions.retain(|other| other.moves.starts_with(&agreed));
            for other in &mut line.transpositions {
                other.moves.drain(..agreed.len());
            }
        }
        self.final_plies = plies;
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    /// Random moves often give a piece away, which must not outweigh a board that has seen every move whole.
    #[test]
    fn tidy_moves_are_read_exactly_at_two_a_second() {
        for seed in [64, 281, 560, 913].into_iter().chain(0..10) {
            let (mut rng, mut position, mut now) =
                (Rng::with_seed(seed), Chess::default(), Moment::default());
            let (mut sensor, mut reader, mut played) =
                (Sensor::default(), Reader::new(position.clone(), now), Vec::new());
            sensor.update(position.board().clone(), now);
            for _ in 0..80 {
                let mut legal = position.legal_moves();
                legal.retain(|m| matches!(m, Move::Normal { promotion: None, .. }));
                let Some(m) = rng.choice(legal) else { break };
                let landing = Some(m.role().of(position.turn()));
                for (ms, square, piece) in
                    [(334, m.from().unwrap(), None), (0, m.to(), None), (166, m.to(), landing)]
                {
                    now = now + Duration::from_millis(ms);
                    reader.review(&sensor, &mut Alarm::new(now));
                    let mut board = sensor.board().clone();
                    board.discard_piece_at(square);
                    if let Some(piece) = piece {
                        board.set_piece_at(square, piece);
                    }
                    if let Some(before) = sensor.update(board, now) {
                        reader.observe(&before, &sensor, now);
                    }
                }
                position.play_unchecked(m);
                played.push(m);
            }
            reader.review(&sensor, &mut Alarm::new(now + 3 * QUIET));
            assert_eq!(reader.steps_from(0).map(|step| step.m).collect::<Vec<_>>(), played, "seed {seed}");
        }
    }
}
