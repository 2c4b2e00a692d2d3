//! Works out a game's clocks, offers and verdict from its moves and facts.
//!
//! They are *folded*: taken one by one in time order, each changing the [`Standing`] that the last one
//! left. When a reading changes a move, everything from that move on is folded again.

mod retime;

use retime::{End, Stretch};
use shakmaty::{Chess, Color, Position};

use super::ply::{Ply, hash};
use super::referee::{Cause, Standing, Verdict};
use super::{Fact, Rules, StartBy};
use crate::lists::push_sparingly;
use crate::reading::Step;
use crate::time::Moment;

/// This many plies remember how things stood after them. A reading seldom changes an older one, and if it does,
/// the game is folded again from its floor.
const RECENT: usize = 3;

/// A position that the arbiter accepted although no legal move led to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Break {
    pub after_plies: usize,
    pub position: Chess,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Stamped {
    at: Moment,
    /// This many plies were on the record when it happened. That orders a fact and a move in the same
    /// millisecond.
    plies: usize,
    fact: Fact,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    start: Standing,
    plies: Vec<Ply>,
    breaks: Vec<Break>,
    /// The last rewind or break left this many plies, and `base` is how things stood then. Nothing before
    /// that is folded again. Without a rewind or a break, the base is `start`.
    floor: usize,
    base: Option<Box<Standing>>,
    /// These are the facts since `base`, in time order.
    facts: Vec<Stamped>,
    standing: Standing,
    verdict: Option<Verdict>,
    /// The game was ruled over at this time, and has not been rewound since.
    closed: Option<Moment>,
    /// These moves and facts led to `base`.
    earlier: Vec<Stretch>,
    /// The time control was last corrected at this time.
    no_flag_before: Moment,
}

impl Record {
    pub(super) fn new(position: Chess, rules: &Rules, begun_by: StartBy) -> Self {
        let mut start = Standing::new(position, rules.new_clock());
        start.awaits_first_move = begun_by == StartBy::FirstMove;
        Self {
            base: None,
            standing: start.clone(),
            start,
            plies: Vec::new(),
            breaks: Vec::new(),
            floor: 0,
            facts: Vec::new(),
            verdict: None,
            closed: None,
            earlier: Vec::new(),
            no_flag_before: Moment::default(),
        }
    }

    pub fn start(&self) -> &Chess {
        &self.start.position
    }

    pub fn plies(&self) -> &[Ply] {
        &self.plies
    }

    /// Returns how many plies can be changed only by the arbiter.
    pub fn floor(&self) -> usize {
        self.floor
    }

    pub fn breaks(&self) -> &[Break] {
        &self.breaks
    }

    pub fn standing(&self) -> &Standing {
        &self.standing
    }

    pub fn position(&self) -> &Chess {
        &self.standing.position
    }

    /// Returns the position in which the ply with this index was played, or will be.
    pub fn position_before(&self, index: usize) -> Chess {
        let accepted = self.breaks.iter().rev().find(|gap| gap.after_plies == index);
        accepted.map_or_else(|| self.position_after(index), |gap| gap.position.clone())
    }

    pub fn position_after(&self, plies: usize) -> Chess {
        if let Some(standing) = self.remembered(plies) {
            return standing.position.clone();
        }
        let mut position = self.base().position.clone();
        for ply in self.plies.iter().take(plies).skip(self.floor) {
            position.play_unchecked(ply.step.m);
        }
        position
    }

    pub(super) fn standing_after(&self, plies: usize, rules: &Rules) -> Standing {
        self.remembered(plies).cloned().unwrap_or_else(|| {
            let mut whole = self.clone();
            whole.recall(rules);
            whole.remembered(plies).unwrap_or(&whole.standing).clone()
        })
    }

    /// Returns the first event up to `now` that ends the game.
    pub(super) fn verdict(&self, now: Moment, rules: &Rules) -> Option<Verdict> {
        self.verdict.or_else(|| self.flag_by(now, rules))
    }

    /// Returns the time of the first press of a clock button from `since` on.
    pub fn first_clock_press(&self, since: Moment) -> Option<Moment> {
        let recent = self.facts.iter().rev().take_while(|fact| fact.at >= since);
        recent.filter(|fact| matches!(fact.fact, Fact::Clock(..))).last().map(|fact| fact.at)
    }

    /// Returns when the clocks were last started, other than by a move.
    pub fn last_run(&self) -> Option<Moment> {
        self.facts.iter().rev().find(|fact| fact.fact == Fact::Run).map(|fact| fact.at)
    }

    pub fn pressed_since(&self, color: Color, since: Moment) -> bool {
        self.facts.iter().rev().take_while(|fact| fact.at >= since).any(|fact| fact.fact == Fact::Draw(color))
    }

    /// Keeps the first `keep` plies and adds `steps`. Moves that come after the end of the game are left
    /// out.
    pub(super) fn revise(&mut self, keep: usize, steps: &[Step], rules: &Rules) {
        let keep = keep.clamp(self.floor, self.plies.len());
        // The last ply kept is folded again too, if it may have ended the game or a fact follows it.
        let again = usize::from(keep < self.plies.len() || !self.goes_on_from_last_ply());
        self.plies.truncate(keep);
        let from = self.fold_from(keep.saturating_sub(again), steps, rules);
        let old = from.saturating_sub(RECENT).max(self.floor)..self.plies.len().saturating_sub(RECENT);
        for ply in self.plies.get_mut(old).unwrap_or_default() {
            ply.after = None;
        }
    }

    pub(super) fn add_fact(&mut self, at: Moment, fact: Fact, rules: &Rules) {
        let place = self.facts.partition_point(|earlier| earlier.at <= at);
        self.facts.insert(place, Stamped { at, plies: self.plies.len(), fact });
        // A fact can be dated back, as when a pause counts from the fall of a flag. The moves after it
        // are then folded again.
        let keep = self.plies.partition_point(|ply| ply.step.at <= at).max(self.floor);
        // The usual fact is the latest event. Folding only it keeps a long run of presses linear.
        if keep == self.plies.len()
            && place == self.standing.facts
            && self.verdict.is_none()
            && self.closed.is_none()
        {
            return self.fold_facts(rules, |_| true);
        }
        let later: Vec<_> = self.plies[keep..].iter().map(|ply| ply.step).collect();
        self.revise(keep, &later, rules);
    }

    pub(super) fn rewind(&mut self, at: Moment, plies: usize, keep_clocks: bool, rules: &Rules) {
        self.end_stretch(End::Rewind { at, plies, keep_clocks });
        self.recall(rules);
        self.plies.truncate(plies);
        self.breaks.retain(|gap| gap.after_plies < plies);
        let mut then = self.standing_after(plies, rules);
        then.clock.stop(self.plies.last().map_or(at, |ply| ply.step.at));
        if keep_clocks {
            self.standing.clock.stop(at);
            self.standing.clock.hand_to(then.clock.turn());
            then.clock = self.standing.clock.with_moves_of(&then.clock);
            then.fallen = self.standing.fallen;
        }
        self.rebase(then);
    }

    pub(super) fn accept(&mut self, at: Moment, position: Chess, rules: &Rules) {
        self.end_stretch(End::Break { at, position: position.clone() });
        self.recall(rules);
        self.standing.clock.stop(at);
        let after_plies = self.plies.len();
        self.breaks.retain(|gap| gap.after_plies < after_plies);
        self.breaks.push(Break { after_plies, position: position.clone() });
        let mut standing = Standing::new(position, self.standing.clock);
        standing.fallen = self.standing.fallen;
        self.rebase(standing);
    }

    /// Forgets whatever came after the end, and stops the clocks there.
    pub(super) fn close(&mut self, at: Moment, plies: usize, rules: &Rules) {
        self.facts.retain(|fact| fact.at <= at);
        self.revise(plies, &[], rules);
        self.closed = Some(at);
        self.standing.clock.stop(at);
    }

    fn goes_on_from_last_ply(&self) -> bool {
        let is_last = |ply: &Ply| self.facts.last().is_none_or(|fact| fact.at < ply.step.at);
        self.verdict.is_none()
            && self.plies.last().is_some_and(is_last)
            && self.remembered(self.plies.len()).is_some_and(|after| after.facts == self.facts.len())
    }

    fn remembered(&self, plies: usize) -> Option<&Standing> {
        match plies.checked_sub(1) {
            Some(last) => self.plies.get(last)?.after.as_deref(),
            None => Some(&self.start),
        }
    }

    /// Makes every ply remember how things stood after it. Plies below the floor must, as they are never
    /// folded again.
    fn recall(&mut self, rules: &Rules) {
        let mut again = self.clone();
        again.fold_from(self.floor, &[], rules);
        for (ply, folded) in self.plies.iter_mut().zip(again.plies) {
            ply.after = ply.after.take().or(folded.after);
        }
    }

    /// Folds the plies after the first `from` again, and then `steps`. If the standing at `from` has been
    /// forgotten, it begins at the floor instead. Returns where it began.
    fn fold_from(&mut self, from: usize, steps: &[Step], rules: &Rules) -> usize {
        let known = self.remembered(from).filter(|_| from > self.floor);
        let (from, standing) = known.map_or((self.floor, self.base()), |standing| (from, standing));
        (self.standing, self.verdict) = (standing.clone(), None);
        let again: Vec<_> = self.plies.drain(from..).map(|ply| ply.step).collect();
        for &step in again.iter().chain(steps) {
            let index = self.plies.len();
            self.fold_facts(rules, |fact| (fact.at, fact.plies) <= (step.at, index));
            if self.verdict(step.at, rules).is_some() {
                break;
            }
            self.play(step, rules);
        }
        self.fold_facts(rules, |_| true);
        from
    }

    fn base(&self) -> &Standing {
        self.base.as_deref().unwrap_or(&self.start)
    }

    fn rebase(&mut self, mut standing: Standing) {
        (standing.facts, standing.awaits_first_move) = (0, false);
        self.base = Some(Box::new(standing.clone()));
        self.standing = standing;
        self.floor = self.plies.len();
        self.facts.clear();
        self.verdict = None;
    }

    fn fold_facts(&mut self, rules: &Rules, due: impl Fn(&Stamped) -> bool) {
        while self.verdict.is_none()
            && let Some(&Stamped { at, fact, .. }) =
                self.facts.get(self.standing.facts).filter(|fact| due(fact))
        {
            // A flag is left to the arbiter by a pause at the very moment of its fall, so such a pause
            // comes first.
            let flag = self.flag_by(at, rules).filter(|flag| flag.at < at || !matches!(fact, Fact::Pause(_)));
            self.standing.facts += 1;
            let plies = self.plies.len();
            let last_mover = !self.standing.position.turn();
            let lever_is_pressed =
                matches!(fact, Fact::OfficialTimes(Some(times)) if times.running != Some(last_mover));
            let is_open = (lever_is_pressed || self.standing.owes_press(self.standing.clock.turn()))
                && plies > self.floor;
            let verdict = flag
                .or_else(|| self.standing.take(fact, at, rules).map(|cause| Verdict { cause, at, plies }));
            // Until its player presses the clock, a move's time and its offer are still open.
            if let Some(ply) = self.plies.last_mut().filter(|_| is_open && verdict.is_none()) {
                ply.update(&self.standing);
            }
            self.conclude(verdict);
        }
    }

    fn play(&mut self, step: Step, rules: &Rules) {
        let mut after = self.standing.clone();
        let ending = after.play(step, rules, |position| self.occurrences(position));
        push_sparingly(&mut self.plies, Ply::new(step, &self.standing.position, &after));
        self.standing = after;
        self.conclude(ending.map(|ending| Verdict {
            cause: Cause::Move(ending),
            at: step.at,
            plies: self.plies.len(),
        }));
    }

    fn conclude(&mut self, verdict: Option<Verdict>) {
        if let Some(verdict) = verdict {
            self.standing.clock.stop(verdict.at);
        }
        self.verdict = verdict;
    }

    fn flag_by(&self, at: Moment, rules: &Rules) -> Option<Verdict> {
        let (cause, fell) = self.standing.out_of_time_by(at, rules).filter(|_| at >= self.no_flag_before)?;
        Some(Verdict { cause, at: fell.max(self.no_flag_before), plies: self.plies.len() })
    }

    /// Counts how often `position` has stood before. shakmaty compares positions as Art. 9.2.3 does, so
    /// en passant counts only where the capture is legal.
    fn occurrences(&self, position: &Chess) -> u32 {
        let since_break = self.breaks.last().map_or(0, |gap| gap.after_plies);
        let (reversible, hash) =
            ((since_break..=self.plies.len()).rev().zip(0..position.halfmoves()), hash(position));
        let likely =
            reversible.filter(|&(index, _)| self.plies.get(index).is_some_and(|ply| ply.hash == hash));
        likely.map(|(index, _)| u32::from(self.position_before(index) == *position)).sum()
    }
}
