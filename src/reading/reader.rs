//! The competition between readings.

use std::time::Duration;

use shakmaty::{Bitboard, Board, Chess, Move, Position};

use super::fork::Change;
use super::line::Line;
use super::{Sensor, Step, costs, differing, illegal_act};
use crate::time::{Alarm, Moment};

const MOST_LINES: usize = 32;
/// Older moves are final, so the work for a frame does not grow with the game.
pub const MOST_OPEN_PLIES: usize = 10;
/// On a board this quiet, no more evidence is on its way.
const QUIET: Duration = Duration::from_secs(3);

#[derive(Clone, Debug)]
pub struct Reader {
    /// Never empty; the cheapest first.
    lines: Vec<Line>,
    /// The best reading from its first move, each with the time since when it has been the best.
    best_steps: Vec<(Step, Moment)>,
    best_changed_at: Moment,
    /// How many of `leading` can no longer change.
    final_plies: usize,
    doubt: Option<Doubt>,
    started_at: Moment,
    ranked_at: Moment,
}

/// Another line that fits the squares about as well as the best.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Doubt {
    /// How many moves the two share.
    pub after: usize,
    pub read: Vec<Move>,
    pub other: Vec<Move>,
}

impl Reader {
    pub fn new(position: Chess, sensor: &Sensor, now: Moment) -> Self {
        let lines = vec![Line::new(position, sensor.board())];
        Self {
            lines,
            best_steps: Vec::new(),
            best_changed_at: now,
            final_plies: 0,
            doubt: None,
            started_at: now,
            ranked_at: now,
        }
    }

    /// The position that the best reading has reached.
    pub fn position(&self) -> &Chess {
        &self.lines[0].position
    }

    pub fn plies(&self) -> usize {
        self.best_steps.len()
    }

    pub fn final_plies(&self) -> usize {
        self.final_plies
    }

    pub fn steps_from(&self, index: usize) -> impl Iterator<Item = Step> + '_ {
        self.best_steps.iter().skip(index).map(|&(step, _)| step)
    }

    /// Since when the best reading has had this move or, past its end, no further move.
    pub fn best_since(&self, index: usize) -> Moment {
        self.best_steps.get(index).map_or(self.best_changed_at, |&(_, since)| since)
    }

    /// Whether an illegal castling or en passant follows the best reading, and has not been put right.
    pub fn shows_illegal_act(&self) -> bool {
        self.lines[0].illegal_act.any()
    }

    /// Takes in the change from `before` to what `sensor` now shows.
    pub fn observe(&mut self, before: &Board, sensor: &Sensor, now: Moment) {
        let changed = differing(before, sensor.board());
        let change = Change { before, sensor, reader_started_at: self.started_at, now };
        let mut forks = Vec::new();
        for line in &mut self.lines {
            line.record_change(changed, sensor.board(), now);
            change.fork(line, &mut forks);
        }
        for line in self.lines.iter_mut().chain(&mut forks).filter(|line| line.illegal_act.any()) {
            if (differing(line.position.board(), sensor.board()) & line.illegal_act).is_empty() {
                line.illegal_act = Bitboard::EMPTY;
            }
        }
        // No move counts until every square of an illegal act has been put right.
        forks.retain(|fork| fork.illegal_act.is_empty());
        self.lines.append(&mut forks);
        illegal_act::recognise(&mut self.lines, sensor.board(), now);
        self.rank_lines(sensor, now);
        self.make_final(self.plies().saturating_sub(MOST_OPEN_PLIES));
    }

    /// Draws the conclusions that time alone allows.
    pub fn review(&mut self, sensor: &Sensor, alarm: &mut Alarm) {
        let still = sensor.still_since();
        // A piece left standing gets dearer. Fixed times to look again keep a replay exact.
        for due in [still + costs::FIRST_REVIEW, still + costs::LONGEST_HANDLING] {
            if self.ranked_at < due && alarm.reached(due) {
                self.rank_lines(sensor, due);
            }
        }
        // A move and its answer that have stood together were no passing hands.
        let answered = self.plies().saturating_sub(1);
        let agrees = self.position().board() == sensor.board();
        if agrees
            && answered > self.final_plies
            && !self.is_contested(answered)
            && alarm.reached(still + costs::SETTLED)
        {
            self.make_final(answered);
        }
        if agrees && self.close_rival().is_some() && alarm.reached(still + QUIET) {
            self.doubt = self.close_rival();
            // The arbiter hears of it once. The rivals stay, as later moves may prove one right.
            let best = self.lines[0].total_cost;
            self.lines[0].transposition = None;
            for line in self.lines[1..].iter_mut().filter(|line| line.total_cost < best + costs::DOUBT) {
                line.fixed_cost += costs::DOUBT;
                line.total_cost += costs::DOUBT;
            }
        }
    }

    /// A doubt that further moves will not resolve.
    pub fn take_doubt(&mut self) -> Option<Doubt> {
        self.doubt.take()
    }

    /// The nearest other line, if it fits about as well as the best.
    pub fn close_rival(&self) -> Option<Doubt> {
        self.close_rivals().next()
    }

    /// Whether a line that ends in another position fits just as well as the best.
    pub fn is_tied(&self) -> bool {
        self.lines.get(1).is_some_and(|second| second.total_cost < self.lines[0].total_cost + costs::TIE)
    }

    fn is_contested(&self, plies: usize) -> bool {
        let (best, open) = (&self.lines[0], plies - self.final_plies);
        let mut possible =
            self.lines.iter().take_while(|line| line.total_cost < best.total_cost + costs::STILL_POSSIBLE);
        possible.any(|line| !line.moves().take(open).eq(best.moves().take(open)))
    }

    fn close_rivals(&self) -> impl Iterator<Item = Doubt> + '_ {
        let best = &self.lines[0];
        let close = self.lines[1..].iter().filter(|line| line.total_cost < best.total_cost + costs::DOUBT);
        let others = best.transposition.clone().into_iter().chain(close.map(|line| line.moves().collect()));
        others.map(|other: Vec<Move>| {
            let shared = best.moves().zip(&other).take_while(|(a, b)| a == *b).count();
            Doubt {
                after: self.final_plies + shared,
                read: best.moves().skip(shared).collect(),
                other: other[shared..].to_vec(),
            }
        })
    }

    fn rank_lines(&mut self, sensor: &Sensor, now: Moment) {
        self.ranked_at = now;
        for line in &mut self.lines {
            line.update_total_cost(sensor, now);
        }
        // The sort is stable and forks come last, so a tie goes to the older reading.
        self.lines.sort_by_key(|line| line.total_cost);
        let limit = self.lines[0].total_cost + costs::FURTHEST_BEHIND;
        let mut kept: Vec<Line> = Vec::with_capacity(self.lines.len().min(MOST_LINES));
        for line in self.lines.drain(..).take_while(|line| line.total_cost <= limit) {
            let last = |line: &Line| line.recent[0].map(|step| step.m);
            let room = kept.len() < MOST_LINES;
            match kept.iter_mut().find(|kept| last(kept) == last(&line) && kept.position == line.position) {
                Some(kept)
                    if line.total_cost < kept.total_cost + costs::DOUBT && !line.moves().eq(kept.moves()) =>
                {
                    kept.transposition.get_or_insert_with(|| line.moves().collect());
                }
                None if room => kept.push(line),
                _ => {}
            }
        }
        // Only differences matter, and an hour of flicker must not overflow.
        let lowest = kept.iter().map(|line| line.fixed_cost).min().unwrap_or_default();
        for line in &mut kept {
            line.fixed_cost -= lowest;
            line.total_cost -= lowest;
        }
        self.lines = kept;
        self.follow_best(now);
    }

    fn follow_best(&mut self, now: Moment) {
        let best = &self.lines[0].steps;
        let shared = self.steps_from(self.final_plies).zip(best).take_while(|(a, b)| a == *b).count();
        if shared < best.len() || self.final_plies + shared < self.best_steps.len() {
            self.best_steps.truncate(self.final_plies + shared);
            self.best_steps.extend(best[shared..].iter().map(|&step| (step, now)));
            self.best_changed_at = now;
        }
    }

    /// Drops every reading that disputes the best one's first `plies` moves.
    fn make_final(&mut self, plies: usize) {
        if plies <= self.final_plies {
            return;
        }
        let doubt = self.close_rivals().find(|doubt| doubt.after < plies);
        self.doubt = doubt.or(self.doubt.take());
        let agreed: Vec<Move> = self.lines[0].moves().take(plies - self.final_plies).collect();
        self.lines.retain(|line| line.moves().take(agreed.len()).eq(agreed.iter().copied()));
        let last_at = self.best_steps[plies - 1].0.at;
        for line in &mut self.lines {
            line.steps.drain(..agreed.len());
            for step in &mut line.steps {
                step.at = step.at.max(last_at);
            }
            line.transposition = line
                .transposition
                .take()
                .and_then(|transposition| transposition.strip_prefix(&agreed[..]).map(<[Move]>::to_vec));
        }
        self.final_plies = plies;
    }
}
