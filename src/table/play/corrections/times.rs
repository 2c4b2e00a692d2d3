//! Commands that correct the clocks.

use std::time::Duration;

use jiff::SignedDuration;
use shakmaty::Color;

use super::{Corrections, Outcome};
use crate::clock::TimeControl;
use crate::game::{Entry, Fact, MOST_MOVES, Problem};
use crate::table::command::Refusal;
use crate::text::player;
use crate::time::ClockTime;

const MOST_TIME: Duration = Duration::from_hours(24);

impl Corrections<'_> {
    /// Adds time to one clock or, without a colour, to both. A negative amount takes time away.
    pub fn add_time(mut self, whose: Option<Color>, amount: SignedDuration) -> Outcome {
        let (span, is_penalty) = (amount.unsigned_abs(), amount.is_negative());
        let clocks = self.clocks_of(whose)?;
        for &(color, left) in &clocks {
            if span.is_zero() || (!is_penalty && left.saturating_add(span) > MOST_TIME) {
                return Err(Refusal::BadArgument(
                    "add some time, but not so much that a clock passes 24 hours".into(),
                ));
            }
            if is_penalty && span >= left {
                let reason = format!(
                    "{} has only {} left; take less, or set the result",
                    player(color),
                    ClockTime(left)
                );
                return Err(Refusal::BadArgument(reason));
            }
        }
        for (color, _) in clocks {
            let (fact, verb) = if is_penalty {
                (Fact::TakeTime(color, span), "taken from")
            } else {
                (Fact::AddTime(color, span), "added to")
            };
            self.correct(fact, format!("{} {verb} {}'s clock", ClockTime(span), player(color)));
        }
        Ok(())
    }

    pub fn set_time(mut self, whose: Option<Color>, time: Duration) -> Outcome {
        if time > MOST_TIME {
            return Err(Refusal::BadArgument("a clock can show at most 24 hours".into()));
        }
        for (color, left) in self.clocks_of(whose)? {
            let note =
                format!("{}'s clock set from {} to {}", player(color), ClockTime(left), ClockTime(time));
            self.correct(Fact::SetTime(color, time), note);
        }
        Ok(())
    }

    pub fn set_moves(mut self, color: Color, moves: u32) -> Outcome {
        self.require_no_verdict()?;
        if moves > MOST_MOVES {
            return Err(Refusal::BadArgument(format!("a move count can be at most {MOST_MOVES}")));
        }
        let before = self.play.game.record().standing().clock.moves(color);
        let note = format!("{}'s move count set from {before} to {moves}", player(color));
        self.correct(Fact::SetMoves(color, moves), note);
        Ok(())
    }

    pub fn set_control(self, control: TimeControl) -> Outcome {
        self.require_no_verdict()?;
        let Self { play, now, .. } = self;
        let (old, rules) = (&play.game.rules().time_control, play.game.rules().with_control(&control));
        if rules.time_control == *old {
            return Err(Refusal::WrongPhase(format!("the time control is already {old}")));
        }
        let note = format!("Time control changed from {old} to {control}");
        // The players kept to the clock that they saw, so only the arbiter can make one of them lose by this.
        if let Some(color) = play.game.record().first_to_overrun(&rules, now) {
            play.call_arbiter(now, Problem::ControlOverrun { color, control: control.clone() });
        }
        play.game.enter(Entry::Control { at: now, control });
        play.game.note_correction(now, note);
        Ok(())
    }

    fn correct(&mut self, fact: Fact, note: String) {
        self.play.game.enter(Entry::Fact(self.now, fact));
        self.play.game.note_correction(self.now, note);
    }

    /// Returns the time that is left on one clock or, without a colour, on both.
    fn clocks_of(&self, whose: Option<Color>) -> Result<Vec<(Color, Duration)>, Refusal> {
        self.require_no_verdict()?;
        if self.play.game.rules().follows_dgt_clock() {
            return Err(Refusal::WrongPhase("the DGT clock is the official one; set the time on it".into()));
        }
        let clock = &self.play.game.record().standing().clock;
        let colors = Color::ALL.into_iter().filter(|&color| whose.is_none_or(|whose| whose == color));
        let clocks: Option<Vec<_>> =
            colors.map(|color| Some((color, clock.remaining(color, self.now)?))).collect();
        clocks.ok_or_else(|| Refusal::WrongPhase("this game is played without a clock".into()))
    }
}
