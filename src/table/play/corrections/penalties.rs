//! The penalty for an illegal move.
//!
//! A board that switches the clocks itself never sees a move completed, so only the arbiter gives it.

use shakmaty::Color;

use super::{Corrections, Outcome};
use crate::game::{Entry, Fact, IncidentKind, MoveNumber, Pause};
use crate::text::player;
use crate::time::ClockTime;

impl Corrections<'_> {
    /// Counts an illegal move, stops the clocks, and either gives the opponent time or ends the game.
    pub fn illegal_move(self, color: Color) -> Outcome {
        self.require_no_verdict()?;
        let Self { play, now, .. } = self;
        if play.game.pause().is_none_or(|(_, why)| why != Pause::Arbiter) {
            play.pause(now, Pause::Arbiter);
        }
        play.leave_to_the_arbiter();
        play.pieces.drop_advice();
        let game = &mut play.game;
        game.clear(|kind| matches!(kind, IncidentKind::Position | IncidentKind::Call));
        let (rules, standing) = (game.rules(), game.record().standing());
        let (count, penalty) = (game.illegal_moves_by(color).count() + 1, rules.illegal_move_penalty());
        let gains = format!("{} gains {}", player(!color), ClockTime(penalty));
        let (fact, outcome) =
            if rules.laws().losing_illegal_moves(rules.speed()).is_some_and(|most| count >= most) {
                (Some(Fact::LoseByIllegalMove(color)), "it ends the game".to_owned())
            } else if rules.follows_dgt_clock() {
                (None, format!("{gains}, to be added on the DGT clock"))
            } else if penalty.is_zero() || standing.clock.remaining(!color, now).is_none() {
                (None, "no time is added".to_owned())
            } else {
                (Some(Fact::AddTime(!color, penalty)), gains)
            };
        game.enter(Entry::IllegalMove(MoveNumber { color, ..standing.next_move(rules) }));
        game.note(now, format!("Illegal move {count} by {}; {outcome}", player(color)));
        if let Some(fact) = fact {
            game.enter(Entry::Fact(now, fact));
        }
        Ok(())
    }
}
