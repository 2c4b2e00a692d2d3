//! Applies the Laws of Chess: says what one move or one fact does to a game in progress.

mod fide;
mod rule_set;
mod us_chess;

use std::time::Duration;

pub use rule_set::{RuleSet, Speed, ToWin};
use shakmaty::{ByColor, Chess, Color, Position};

use super::{Fact, FlagBy, Medium, MoveNumber, Rules, Termination};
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
    /// This player has just moved and pressed Draw? with nothing to claim, but the rules bar an offer.
    barred: Option<Color>,
    /// In a game in which flags must be claimed, these players have run out of time and have played on.
    pub(super) fallen: ByColor<bool>,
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
    /// The opponent has claimed this player's fallen flag.
    FlagClaimed(Color),
    /// Both flags have fallen in the last period, and neither was claimed.
    BothFlags,
    /// This player has made an illegal move that loses.
    IllegalMove(Color),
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
            barred: None,
            awaits_first_move: false,
            fallen: ByColor::default(),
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

    /// If time has ended the game by `at`, returns how and when. A move or a press at that very millisecond
    /// is too late.
    pub(super) fn out_of_time_by(&self, at: Moment, rules: &Rules) -> Option<(Cause, Moment)> {
        let (color, fell) = self.clock.flag().filter(|&(_, fell)| fell <= at)?;
        if rules.flag != FlagBy::Claim {
            return Some((Cause::Flag(color), fell));
        }
        let is_in_last_period = |color| self.clock.is_in_last_period(&rules.time_control, color);
        (self.fallen[!color] && Color::ALL.into_iter().all(is_in_last_period))
            .then_some((Cause::BothFlags, fell))
    }

    /// Whether a player has no time left, on whichever clock is the official one.
    pub fn has_flag_down(&self, color: Color, at: Moment) -> bool {
        self.fallen[color]
            || self.clock.has_run_out(color, at)
            || self.official_times.and_then(OfficialTimes::fallen_flag) == Some(color)
    }

    /// To claim a win on time, a player must have time left (US Chess 13C).
    pub fn may_claim_flag(&self, claimant: Color, at: Moment, rules: &Rules) -> bool {
        rules.flag == FlagBy::Claim && self.has_flag_down(!claimant, at) && !self.has_flag_down(claimant, at)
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

    /// Returns the player whose press of Draw? has made no offer, or will make none, because the rules bar it.
    pub fn barred_offer(&self, rules: &Rules) -> Option<Color> {
        let next = self.next_move(rules);
        let after_it = next.number + u32::from(next.color.is_black());
        if self.pressed {
            rules.agreement_from_move.is_none_or(|first| after_it <= first).then_some(next.color)
        } else {
            self.barred
        }
    }

    /// Records whether the move that has just been made carries an offer.
    fn make_offer(&mut self, is_meant: bool, rules: &Rules) {
        self.offered = is_meant && self.may_agree(rules);
        self.barred = (is_meant && !self.offered).then(|| !self.next_move(rules).color);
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
        let ending = self.ends_by_itself(rules).or(self.claim().filter(|_| pressed));
        self.make_offer(pressed && ending.is_none(), rules);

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
            // A clock that rests at zero owes nothing, however long ago it got there.
            Fact::AddTime(color, time) if self.rests_at_zero(color, at, rules) => {
                self.set_time(color, time, at);
            }
            Fact::SetTime(color, time) => self.set_time(color, time, at),
            Fact::AddTime(color, time) => self.clock.add_time(color, time, at),
            Fact::TakeTime(color, time) => self.clock.take_time(color, time, at),
            Fact::SetMoves(color, moves) => self.clock.set_moves(&rules.time_control, color, moves),
            Fact::HandTo(color) => self.clock.hand_to(color),
            Fact::Clock(color, lead) => self.press_clock(color, at, lead, rules),
            Fact::OfficialTimes(times) => self.official_times = times,
            Fact::Declined(reply) => self.offered &= MoveNumber::of(&self.position) != reply,
            Fact::Resign(color) => return Some(Cause::Resigned(color)),
            Fact::ClaimFlag(color) => {
                return self.may_claim_flag(color, at, rules).then_some(Cause::FlagClaimed(!color));
            }
            Fact::LoseByIllegalMove(color) => return Some(Cause::IllegalMove(color)),
            Fact::Agree => return Some(Cause::Agreement),
            Fact::Draw(color) => return self.press_draw(color, rules),
        }
        None
    }

    fn set_time(&mut self, color: Color, time: Duration, at: Moment) {
        self.clock.set_time(color, time, at);
        self.fallen[color] &= time.is_zero();
    }

    fn rests_at_zero(&self, color: Color, at: Moment, rules: &Rules) -> bool {
        rules.flag == FlagBy::Claim && (self.fallen[color] || self.clock.has_run_out(color, at))
    }

    /// A clock that rests at zero gets no increment. It runs again only if the move earns a new period.
    fn complete_move(&mut self, mover: Color, at: Moment, rules: &Rules) {
        let (was_down, period) = (self.rests_at_zero(mover, at, rules), self.clock.period(mover));
        self.clock.complete_move(&rules.time_control, mover, at);
        self.fallen[mover] = was_down && self.clock.period(mover) == period;
        if self.fallen[mover] {
            self.clock.set_time(mover, Duration::ZERO, at);
        }
    }

    fn press_draw(&mut self, color: Color, rules: &Rules) -> Option<Cause> {
        if !self.on_move(color) {
            return None;
        }
        if self.owes_press(color) {
            self.make_offer(self.claim().is_none(), rules);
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
                self.complete_move(color, at, rules);
                let pressed = std::mem::take(&mut self.pressed);
                self.make_offer(pressed, rules);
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
            self.complete_move(mover, at, rules);
        }
    }

    /// Returns the ending that needs no claim, testing in the order of Art. 5 and 9.6. Dead positions
    /// other than those with too little material are found only by the mate search.
    pub fn ends_by_itself(&self, rules: &Rules) -> Option<Termination> {
        let position = &self.position;
        if position.legal_moves().is_empty() {
            Some(if position.is_check() { Termination::Checkmate } else { Termination::Stalemate })
        } else if position.is_insufficient_material() {
            Some(Termination::DeadPosition)
        } else {
            self.is_endless().filter(|_| rules.laws().ends_endless_games())
        }
    }

    /// Returns fivefold repetition or 75 moves, if the game has come to either.
    pub fn is_endless(&self) -> Option<Termination> {
        if self.repetitions >= 5 {
            Some(Termination::Fivefold)
        } else {
            (self.position.halfmoves() >= 150).then_some(Termination::SeventyFiveMoves)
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
