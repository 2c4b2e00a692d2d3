//! The Laws: what one move or one fact does to a game in progress.

use shakmaty::{Chess, Color, Position};

use super::{Fact, Rules, Termination};
use crate::clock::Clock;
use crate::reading::Step;
use crate::time::Moment;

/// Everything that the next move or press depends on.
#[derive(Clone, Debug, PartialEq)]
pub struct Standing {
    pub position: Chess,
    pub clock: Clock,
    /// How often the position has stood, this time included.
    pub repetitions: u32,
    /// The player on move has pressed Draw?.
    pub pressed: bool,
    /// His opponent's offer stands.
    pub offered: bool,
    /// No clock runs until the first move lands.
    pub(super) awaits_first_move: bool,
    /// How many of the game's facts are folded in.
    pub(super) facts: usize,
}

/// An event that ends the game, provided that the moves up to it were read right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub cause: Cause,
    pub at: Moment,
    pub plies: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The last move brought it about.
    Move(Termination),
    /// A claim on the position that stood.
    Claim(Termination),
    Agreement,
    Resigned(Color),
    Flag(Color),
}

impl Standing {
    pub(super) fn new(position: Chess, clock: Clock) -> Self {
        Self {
            position,
            clock,
            repetitions: 1,
            pressed: false,
            offered: false,
            awaits_first_move: false,
            facts: 0,
        }
    }

    /// A move or a press at the very millisecond of the flag is late.
    pub(super) fn flag_by(&self, at: Moment) -> Option<(Color, Moment)> {
        self.clock.flag().filter(|&(_, fell)| fell <= at)
    }

    pub fn on_move(&self, color: Color) -> bool {
        self.clock.running() == Some(color)
    }

    pub fn may_agree(&self, rules: &Rules) -> bool {
        self.position.fullmoves().get() > rules.agreement_from_move
    }

    /// `seen` counts the earlier occurrences of a position.
    pub(super) fn play(
        &mut self,
        step: Step,
        rules: &Rules,
        seen: impl FnOnce(&Chess) -> u32,
    ) -> Option<Termination> {
        let mover = self.position.turn();
        if std::mem::take(&mut self.awaits_first_move) {
            self.clock.start(mover, step.at);
        }
        self.clock.complete_move(&rules.time_control, mover, step.at);
        self.position.play_unchecked(step.m);
        self.repetitions = 1 + seen(&self.position);
        let pressed = std::mem::take(&mut self.pressed);
        let ending = self.ends_by_itself().or(self.claim().filter(|_| pressed));
        self.offered = pressed && ending.is_none() && self.may_agree(rules);
        ending
    }

    pub(super) fn take(&mut self, fact: Fact, at: Moment) -> Option<Cause> {
        match fact {
            Fact::Run => self.clock.start(self.position.turn(), at),
            Fact::Pause(_) => self.clock.stop(at),
            Fact::SetTime(color, time) => self.clock.adjust(color, at, |_| time),
            Fact::AddTime(color, time) => self.clock.adjust(color, at, |left| left.saturating_add(time)),
            Fact::TakeTime(color, time) => self.clock.adjust(color, at, |left| left.saturating_sub(time)),
            Fact::Resign(color) => return Some(Cause::Resigned(color)),
            Fact::Agree => return Some(Cause::Agreement),
            Fact::Draw(color) if !self.on_move(color) => {}
            Fact::Draw(_) if self.offered => return Some(Cause::Agreement),
            Fact::Draw(_) => {
                self.pressed = true;
                return self.claim().map(Cause::Claim);
            }
        }
        None
    }

    /// In the order of Art. 5 and 9.6. Only the mate search finds the harder dead positions.
    pub fn ends_by_itself(&self) -> Option<Termination> {
        let position = &self.position;
        if position.legal_moves().is_empty() {
            Some(if position.is_check() { Termination::Checkmate } else { Termination::Stalemate })
        } else if position.is_insufficient_material() {
            Some(Termination::DeadPosition)
        } else if self.repetitions >= 5 {
            Some(Termination::Fivefold)
        } else {
            (position.halfmoves() >= 150).then_some(Termination::SeventyFiveMoves)
        }
    }

    /// Art. 9.2 and 9.3.
    fn claim(&self) -> Option<Termination> {
        if self.repetitions >= 3 {
            Some(Termination::Threefold)
        } else {
            (self.position.halfmoves() >= 100).then_some(Termination::FiftyMoves)
        }
    }
}
