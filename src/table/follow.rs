//! The record follows the best reading: at once while a move is fresh, warily once it has settled.

use std::time::Duration;

use shakmaty::{Move, Position};

use super::play::{Play, Scene};
use super::unconfirmed::Confirmed;
use crate::game::{Entry, Fact, IncidentKind, line_in_words};
use crate::reading::{Difference, Doubt, Reader, Step, landing, to_the_centre};
use crate::time::Moment;

/// A move that stood longer than this was surely released (Art. 4.7).
const RELEASED: Duration = Duration::from_secs(5);
/// A king's move to the centre may, for this long, turn out to be half of the kings' signal.
pub const HALF_A_SIGNAL: Duration = Duration::from_secs(4);

#[derive(Debug)]
pub struct Follower {
    pub reader: Reader,
    /// The plies that were on record when the reader began.
    pub offset: usize,
    pub since: Moment,
    /// Plies in which the record and the reader agree for good.
    agreed: usize,
    /// The best reading would replace a settled move, and has not settled itself.
    pub disputed: bool,
}

/// Moves that were taken back after they had been released.
#[derive(Debug)]
pub struct LateChange {
    pub index: usize,
    pub steps: Vec<Step>,
    pub label: String,
    pub at: Moment,
}

impl Follower {
    pub fn new(reader: Reader, offset: usize, since: Moment) -> Self {
        Self { reader, offset, since, agreed: offset, disputed: false }
    }

    /// The length of the game, if the best reading is right.
    pub fn plies(&self) -> usize {
        self.offset + self.reader.plies()
    }

    fn steps_from(&self, index: usize) -> impl Iterator<Item = Step> + '_ {
        self.reader.steps_from(index.saturating_sub(self.offset))
    }

    fn explains_every_piece(&self, scene: &Scene) -> bool {
        Difference::new(self.reader.position().board(), scene.sensor.board()).unexplained.is_empty()
    }

    /// Whether the best reading has had its ply `index` for `wait`. An unanswered move must also
    /// have stayed on its square, for a piece held in the air has gone nowhere.
    pub fn has_held(&self, index: usize, wait: Duration, scene: &mut Scene) -> bool {
        let mut since = self.reader.best_since(index.saturating_sub(self.offset));
        if index + 1 == self.plies()
            && let Some(step) = self.steps_from(index).next()
        {
            let (square, piece) = landing(step.m, !self.reader.position().turn());
            if scene.sensor.board().piece_at(square) != Some(piece) {
                return false;
            }
            since = since.max(scene.sensor.changed_at(square));
        }
        scene.alarm.reached(since + wait)
    }
}

impl Play {
    pub(super) fn follow(&mut self, scene: &mut Scene) {
        let Some(mut follower) = self.follower.take() else {
            return;
        };
        follower.reader.review(scene.sensor, scene.alarm);
        let recorded = self.game.plies().iter().skip(follower.agreed).map(|ply| ply.step);
        let shared = follower.agreed
            + recorded.zip(follower.steps_from(follower.agreed)).take_while(|(a, b)| a == b).count();
        follower.agreed = shared.min(follower.offset + follower.reader.final_plies());
        follower.disputed = shared < self.settled && !self.replace_settled(&follower, shared, scene);
        if !follower.disputed {
            self.remember_displaced(shared, follower.explains_every_piece(scene));
            self.game.revise(shared, follower.steps_from(shared).collect());
            self.alive = self.alive.min(shared);
            if follower.reader.shows_illegal_act() {
                // Its first half may have passed for a move, and must never be put back on the record.
                self.confirmed = Confirmed::up_to(self.game.plies().len());
            }
            self.settle(&follower, shared, scene);
            if let Some(doubt) = follower.reader.take_doubt() {
                self.report_doubt(&doubt, follower.offset, scene.alarm.now());
            }
        }
        self.follower = Some(follower);
    }

    fn settle(&mut self, follower: &Follower, unchanged: usize, scene: &mut Scene) {
        let plies = self.game.plies().len();
        let before = self.settled.min(unchanged);
        self.settled = before.max(plies.saturating_sub(1));
        if self.settled < plies && follower.has_held(plies - 1, self.game.rules().settle, scene) {
            self.settled = plies;
        }
        // Art. 9.1.2.1: a reply that has settled has declined the offer for good.
        for reply in before.max(1)..self.settled {
            if self.game.plies()[reply - 1].offered {
                let declined = Fact::Declined(self.game.plies()[reply].number);
                self.game.enter(Entry::Fact(scene.alarm.now(), declined));
            }
        }
    }

    /// Whether the settled ply `index` gives way to the best reading now.
    fn replace_settled(&mut self, follower: &Follower, index: usize, scene: &mut Scene) -> bool {
        let (old, new) = (&self.game.plies()[index], follower.steps_from(index).next());
        let now = scene.alarm.now();
        let (square, piece) = landing(old.step.m, old.number.color);
        let still_there = scene.sensor.board().piece_at(square) == Some(piece);
        let left =
            if still_there { new.map_or(now, |step| step.at) } else { scene.sensor.changed_at(square) };
        let late = left - old.step.at > RELEASED;

        let answered = follower.plies() > index + 1;
        let illegal = follower.reader.shows_illegal_act();
        // A piece knocked aside, or a board being cleared, is no reason to unmake a move.
        let fits = follower.explains_every_piece(scene);
        let wait = self.wait_for(new.map(|step| step.m), self.game.rules().settle);
        // Nor is the first half of the kings' signal a reason to reread the moves before it.
        let last =
            follower.steps_from(follower.plies().saturating_sub(1).max(index)).next().map(|step| step.m);
        if answered
            && self.may_be_half_a_signal(last)
            && !follower.has_held(follower.plies() - 1, HALF_A_SIGNAL, scene)
        {
            return false;
        }
        if !(illegal || (answered && !late) || (fits && follower.has_held(index, wait, scene))) {
            return false;
        }
        if late {
            let steps = self.game.plies()[index..].iter().map(|ply| ply.step).collect();
            let change = LateChange { index, steps, label: old.label(), at: now };
            let (label, stood) = (&change.label, (left - old.step.at).as_secs());
            let text = match new {
                None if illegal => Some("made part of an illegal move".to_owned()),
                Some(step) if step.m == old.step.m => None,
                Some(step) => Some(format!(
                    "changed to {}",
                    line_in_words(&self.game.record().position_before(index), &[step.m])
                )),
                None => Some("taken back".to_owned()),
            };
            if let Some(what) = text {
                let text = format!(
                    "{label} stood for {stood} s and was then {what}; if it had been released, rewind and have it played"
                );
                self.game.raise(IncidentKind::MoveChanged, now, text);
            }
            self.late_change = Some(change);
        }
        true
    }

    /// `usual`, unless the move may be half of the kings' signal.
    pub(super) fn wait_for(&self, m: Option<Move>, usual: Duration) -> Duration {
        if self.may_be_half_a_signal(m) { usual.max(HALF_A_SIGNAL) } else { usual }
    }

    fn may_be_half_a_signal(&self, m: Option<Move>) -> bool {
        self.game.rules().kings_signal && m.is_some_and(to_the_centre)
    }

    pub(super) fn report_doubt(&mut self, doubt: &Doubt, offset: usize, now: Moment) {
        if let Some(text) = self.doubt_in_words(doubt, offset) {
            self.game.raise(IncidentKind::DoubtfulMove, now, text);
        }
    }

    /// `None` if the doubt is about moves that are not on record.
    pub(super) fn doubt_in_words(&self, doubt: &Doubt, offset: usize) -> Option<String> {
        let index = offset + doubt.after;
        let recorded = self.game.plies().get(index..)?.first().map(|ply| ply.step.m);
        let position = self.game.record().position_before(index);
        let words = |moves: &[Move]| {
            if moves.is_empty() { "no move".to_owned() } else { line_in_words(&position, moves) }
        };
        (recorded == doubt.read.first().copied()).then(|| {
            format!(
                "ask the players whether they played {}, as recorded, or {}",
                words(&doubt.read),
                words(&doubt.other)
            )
        })
    }
}
