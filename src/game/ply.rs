//! One move on the record.

use std::time::Duration;

use shakmaty::san::SanPlus;
use shakmaty::zobrist::Zobrist16;
use shakmaty::{Chess, EnPassantMode, Position};

use super::referee::Standing;
use super::{MoveNumber, NumberedMove};
use crate::reading::Step;

#[derive(Clone, Debug, PartialEq)]
pub struct Ply {
    pub step: Step,
    pub number: MoveNumber,
    pub san: SanPlus,
    /// Whether this move carries an offer of a draw.
    pub offered: bool,
    clock: Option<Duration>,
    /// This is the hash of the position in which the move was played. It can be short, because positions with the same
    /// hash are then compared in full.
    pub(super) hash: Zobrist16,
    /// This is how things stood after the move. It would be most of a game's memory, so only recent plies
    /// keep it.
    pub(super) after: Option<Box<Standing>>,
}

pub fn hash(position: &Chess) -> Zobrist16 {
    position.zobrist_hash(EnPassantMode::Legal)
}

impl Ply {
    pub(super) fn new(step: Step, before: &Chess, after: &Standing) -> Self {
        let number = MoveNumber::of(before);
        Self {
            step,
            number,
            san: SanPlus::from_move(before.clone(), step.m),
            offered: after.offered,
            clock: after.shown_clock().remaining(number.color, step.at),
            hash: hash(before),
            after: Some(Box::new(after.clone())),
        }
    }

    /// Returns the mover's clock just after the move, including any time that the move earned.
    pub fn clock(&self) -> Option<Duration> {
        self.clock
    }

    pub fn numbered(&self) -> NumberedMove {
        NumberedMove { number: self.number, san: self.san }
    }

    /// Returns the move as in `23...Nf6`.
    pub fn label(&self) -> String {
        self.numbered().to_string()
    }

    pub(super) fn update(&mut self, after: &Standing) {
        (self.offered, self.clock) =
            (after.offered, after.shown_clock().remaining(self.number.color, self.step.at));
        self.after = Some(Box::new(after.clone()));
    }
}
