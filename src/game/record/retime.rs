//! Works a game's clocks out again under another time control, as if it had applied from the start.

use shakmaty::{Chess, Color};

use super::{Record, Stamped};
use crate::game::{Cause, Rules, StartBy};
use crate::reading::Step;
use crate::time::Moment;

/// The moves and facts between two rewinds or breaks. A record no longer folds them, but another
/// time control needs them to charge each move again.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Stretch {
    steps: Vec<Step>,
    facts: Vec<Stamped>,
    /// The game was ruled over at this time, before it was rewound.
    closed: Option<Moment>,
    end: End,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum End {
    Rewind { at: Moment, plies: usize, keep_clocks: bool },
    Break { at: Moment, position: Chess },
}

impl Record {
    pub(super) fn end_stretch(&mut self, end: End) {
        let (steps, facts) = (self.steps_above_floor(), self.facts.clone());
        self.earlier.push(Stretch { steps, facts, closed: self.closed.take(), end });
    }

    /// Returns the same game under `rules`. No flag falls before `no_flag_before`, since moves that were
    /// played in good time under the old control must stay on the record.
    pub fn retimed(&self, rules: &Rules, no_flag_before: Moment) -> Self {
        let begun_by = if self.start.awaits_first_move { StartBy::FirstMove } else { StartBy::Arbiter };
        let mut record =
            Self { no_flag_before: Moment::LAST, ..Self::new(self.start().clone(), rules, begun_by) };
        for stretch in &self.earlier {
            record.fold_stretch(&stretch.steps, &stretch.facts, stretch.closed, rules);
            match stretch.end.clone() {
                End::Rewind { at, plies, keep_clocks } => record.rewind(at, plies, keep_clocks, rules),
                End::Break { at, position } => record.accept(at, position, rules),
            }
        }
        // An earlier stretch can have ended in that very millisecond, and must still keep all its moves.
        record.no_flag_before = no_flag_before;
        record.fold_stretch(&self.steps_above_floor(), &self.facts, self.closed, rules);
        record
    }

    /// Returns the player, if either, whose flag would have fallen by `now` under `rules`.
    pub fn first_to_overrun(&self, rules: &Rules, now: Moment) -> Option<Color> {
        // What was rewound does not count, so only the present stretch is held to the control.
        let mut record = self.retimed(rules, now);
        record.no_flag_before = Moment::default();
        let steps = record.steps_above_floor();
        record.revise(record.floor, &steps, rules);
        match record.verdict(now, rules)?.cause {
            Cause::Flag(color) => Some(color),
            _ => None,
        }
    }

    fn fold_stretch(&mut self, steps: &[Step], facts: &[Stamped], closed: Option<Moment>, rules: &Rules) {
        self.facts = facts.to_vec();
        self.revise(self.floor, steps, rules);
        if let Some(at) = closed {
            self.close(at, self.plies.len(), rules);
        }
    }

    fn steps_above_floor(&self) -> Vec<Step> {
        self.plies[self.floor..].iter().map(|ply| ply.step).collect()
    }
}
