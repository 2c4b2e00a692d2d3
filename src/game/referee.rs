//! Applies the Laws of Chess: says what one move or one fact does to a game in progress.

use std::time::Duration;

use shakmaty::{ByColor, Chess, Color, Position};

use super::{Fact, Medium, MoveNumber, Rules, Termination};
use crate::clock::{Clock, OfficialTimes};
use crate::reading::Step;
use crate::time::Moment;

/// How a game stands at one moment. This is all that the next move or press depends on.
#[derive(Clone, Debug, PartialEq)]
pub struct Standing {
    pub position: Chess,
    pub clock: Clock,
    /// The last that was known of the official DGT clock, in a game that has one.
    pub official_times: Option<OfficialTimes>,
    /// The position has stood this often, including now.
    pub repetitions: u32,
    /// The player on move has pressed Draw?.
    pub pressed: bool,
    /// The opponent of the player on move has offered a draw, and the offer stands.
    pub offered: bool,
    /// No clock runs until the first move lands.
    pub(super) awaits_first_move: bool,
    /// Each player has made this many moves since they last switched the clock with its button.
    unpressed: ByColor<u32>,
    /// The player whose clock runs has not pressed its button from this move on.
    pub unpressed_since: Option<MoveNumber>,
    /// That player pressed the button before the board had reported a move. The press counts for a move
    /// that is reported by this time.
    early_press_counts_until: Option<Moment>,
    /// This many of the game's facts have been taken into account.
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
    /// The last move ended the game.
    Move(Termination),
    /// A player claimed a draw in the position that stood.
    Claim(Termination),
    Agreement,
    Resigned(Color),
    Flag(Color),
}

impl Standing {
    pub(super) fn new(position: Chess, mut clock: Clock) -> Self {
        clock.hand_to(position.turn());
        Self {
            position,
            clock,
            official_times: None,
            repetitions: 1,
            pressed: false,
            offered: false,
            awaits_first_move: false,
            unpressed: ByColor::default(),
            unpressed_since: None,
            early_press_counts_until: None,
            facts: 0,
        }
    }

    /// Returns the clock whose times are shown and recorded.
    pub fn shown_clock(&self) -> Clock {
        self.official_times.map_or(self.clock, |times| self.clock.showing(times))
    }

    /// Returns whose flag has fallen by `at`, and when. A move or a press at that very millisecond is too
    /// late.
    pub(super) fn flag_by(&self, at: Moment) -> Option<(Color, Moment)> {
        self.clock.flag().filter(|&(_, fell)| fell <= at)
    }

    pub fn on_move(&self, color: Color) -> bool {
        self.clock.running() == Some(color)
    }

    /// Whether this player has moved and has not yet pressed their clock button.
    pub fn owes_press(&self, color: Color) -> bool {
        self.clock.turn() == color && self.position.turn() != color && self.unpressed[color] > 0
    }

    /// Returns the number of the move to be played. A clock without a board knows only how often it was
    /// pressed.
    pub fn next_move(&self, rules: &Rules) -> MoveNumber {
        let color = self.clock.turn();
        match rules.medium {
            Medium::Clock => MoveNumber { number: self.clock.moves(color).saturating_add(1), color },
            Medium::Board | Medium::Console => MoveNumber::of(&self.position),
        }
    }

    pub fn may_agree(&self, rules: &Rules) -> bool {
        rules.agreement_from_move.is_some_and(|first| self.next_move(rules).number > first)
    }

    /// Plays a move, and returns how it ends the game if it does. `seen` counts how often a position has
    /// stood before.
    pub(super) fn play(
        &mut self,
        step: Step,
        rules: &Rules,
        seen: impl FnOnce(&Chess) -> u32,
    ) -> Option<Termination> {
        let mover = self.position.turn();
        let first = std::mem::take(&mut self.awaits_first_move);
        if first {
            self.clock.start(mover, step.at);
        }
        if self.on_move(mover) {
            self.unpressed_since.get_or_insert(MoveNumber::of(&self.position));
        }
        self.position.play_unchecked(step.m);
        self.repetitions = 1 + seen(&self.position);
        let pressed = std::mem::take(&mut self.pressed);
        let ending = self.ends_by_itself().or(self.claim().filter(|_| pressed));
        self.offered = pressed && ending.is_none() && self.may_agree(rules);

        self.unpressed[mover] += 1;
        let pressed_early = self.early_press_counts_until.take().is_some_and(|until| step.at <= until);
        let needs_press =
            rules.has_clock_buttons() && self.clock.running().is_some() && !first && ending.is_none();
        if !needs_press || (pressed_early && self.on_move(mover)) {
            self.switch_clock(mover, step.at, rules);
        }
        ending
    }

    pub(super) fn take(&mut self, fact: Fact, at: Moment, rules: &Rules) -> Option<Cause> {
        match fact {
            Fact::Run => self.clock.start(self.clock.turn(), at),
            Fact::Gong => self.clock.share_gong(at),
            Fact::Pause(_) => self.clock.stop(at),
            Fact::SetTime(color, time) => self.clock.set_time(color, time, at),
            Fact::AddTime(color, time) => self.clock.add_time(color, time, at),
            Fact::TakeTime(color, time) => self.clock.take_time(color, time, at),
            Fact::SetMoves(color, moves) => self.clock.set_moves(&rules.time_control, color, moves),
            Fact::HandTo(color) => self.clock.hand_to(color),
            Fact::Clock(color, lead) => self.press_clock(color, at, lead, rules),
            Fact::OfficialTimes(times) => self.official_times = times,
            Fact::Declined(reply) => self.offered &= MoveNumber::of(&self.position) != reply,
            Fact::Resign(color) => return Some(Cause::Resigned(color)),
            Fact::Agree => return Some(Cause::Agreement),
            Fact::Draw(color) => return self.press_draw(color, rules),
        }
        None
    }

    fn press_draw(&mut self, color: Color, rules: &Rules) -> Option<Cause> {
        if !self.on_move(color) {
            return None;
        }
        if self.owes_press(color) {
            self.offered = self.claim().is_none() && self.may_agree(rules);
        } else if self.offered {
            return Some(Cause::Agreement);
        } else {
            self.pressed = true;
        }
        self.claim().map(Cause::Claim)
    }

    fn press_clock(&mut self, color: Color, at: Moment, lead: Duration, rules: &Rules) {
        if rules.medium == Medium::Clock {
            if self.on_move(color) {
                self.clock.complete_move(&rules.time_control, color, at);
                self.offered = std::mem::take(&mut self.pressed) && self.may_agree(rules);
            }
        } else if self.on_move(color) && self.owes_press(color) {
            self.switch_clock(color, at, rules);
        } else if self.on_move(color) {
            self.early_press_counts_until = Some(at + lead);
        }
    }

    /// Moves that were made without a press are counted too, so that the time control keeps in step with
    /// the record.
    fn switch_clock(&mut self, mover: Color, at: Moment, rules: &Rules) {
        self.unpressed_since = None;
        for _ in 0..std::mem::take(&mut self.unpressed[mover]) {
            self.clock.complete_move(&rules.time_control, mover, at);
        }
    }

    /// Returns the ending that needs no claim, testing in the order of Art. 5 and 9.6. Dead positions
    /// other than those with too little material are found only by the mate search.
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

    /// Returns the draw that a player could claim in this position (Art. 9.2 and 9.3).
    fn claim(&self) -> Option<Termination> {
        if self.repetitions >= 3 {
            Some(Termination::Threefold)
        } else {
            (self.position.halfmoves() >= 100).then_some(Termination::FiftyMoves)
        }
    }
}
