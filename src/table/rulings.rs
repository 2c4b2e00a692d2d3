//! From a verdict to a ruling. Readings are revised and rulings never, so each waits until it is safe.

use std::time::Duration;

use shakmaty::{Color, Position};

use super::Answer;
use super::follow::{Follower, LateChange};
use super::play::{Play, Scene};
use super::unconfirmed::Confirmed;
use crate::game::{Cause, Ending, FlagBy, IncidentKind, Medium, Ply, Score, Termination, Verdict};
use crate::text::{Label, player};
use crate::time::Moment;

/// A sliding piece can rest on a stalemating square.
const DRAW_BY_MOVE: Duration = Duration::from_secs(4);
/// The board must have agreed with the game this soon before a flag.
const BEFORE_THE_FLAG: Duration = Duration::from_secs(3);
/// The clocks are stopped while a verdict waits, so it may not wait for ever.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// The mate search has not answered yet.
struct Searching;

impl Play {
    pub(super) fn rule(&mut self, scene: &mut Scene) {
        let now = scene.alarm.now();
        if let Some((_, falls)) = self.game.record().standing().clock.flag() {
            scene.alarm.reached(falls);
        }
        let found = self.game.record().verdict(now);
        // A mate proves that no position before it was dead.
        let is_mate = found.is_some_and(|verdict| verdict.cause == Cause::Move(Termination::Checkmate));
        let dead = if is_mate { Ok(None) } else { self.first_dead_position(found, scene) };
        let Some(verdict) = dead.as_ref().ok().copied().flatten().or(found) else {
            return;
        };
        if self.undo_late_change(verdict, now) {
            return;
        }
        if !self.is_safe(verdict, scene) {
            let patience = LONGEST_WAIT + self.game.rules().settle;
            if !self.is_paused() && !self.awaits_arbiter && scene.alarm.reached(verdict.at + patience) {
                self.give_up_waiting(verdict, scene);
            }
        } else if !self.refer_flag(verdict, scene) && !self.refer_doubt(verdict, now) && dead.is_ok() {
            self.deliver(verdict, scene);
        }
    }

    fn first_dead_position(
        &mut self,
        found: Option<Verdict>,
        scene: &mut Scene,
    ) -> Result<Option<Verdict>, Searching> {
        let plies = match found {
            Some(Verdict { cause: Cause::Move(Termination::Stalemate), plies, .. }) => plies - 1,
            Some(verdict) => verdict.plies,
            // Squares that a piece merely crosses are not worth a search.
            None => self.settled,
        };
        for ply in self.game.plies().iter().take(plies).skip(self.alive) {
            if scene.mates.is_dead(&self.game.record().position_after(self.alive + 1)).ok_or(Searching)? {
                return Ok(Some(Verdict {
                    cause: Cause::Move(Termination::DeadPosition),
                    at: ply.step.at,
                    plies: self.alive + 1,
                }));
            }
            self.alive += 1;
        }
        Ok(None)
    }

    /// A released move is not changed into one that ends the game; the arbiter decides.
    fn undo_late_change(&mut self, verdict: Verdict, now: Moment) -> bool {
        let by_the_change = |change: &mut LateChange| match verdict.cause {
            Cause::Move(_) => verdict.plies == change.index + 1 && self.settled == verdict.plies,
            Cause::Flag(_) => verdict.plies <= change.index + 1 && verdict.at <= change.at,
            _ => false,
        };
        let Some(change) = self.late_change.take_if(by_the_change) else {
            return false;
        };
        let replayed = self.game.plies().get(change.index).map(|ply| ply.step.m)
            == change.steps.first().map(|step| step.m);
        if replayed && matches!(verdict.cause, Cause::Move(_)) {
            return false;
        }
        self.game.revise(change.index, change.steps);
        (self.settled, self.alive) = (self.game.plies().len(), self.alive.min(change.index));
        self.confirmed = Confirmed::up_to(self.settled);
        let text = format!(
            "{} was changed late, which would end the game, so it stays and the clocks are stopped; have it put back and resume, or rewind",
            change.label
        );
        self.refer(IncidentKind::MoveChanged, now, text);
        true
    }

    /// Whether the moves up to the verdict can be trusted.
    fn is_safe(&self, verdict: Verdict, scene: &mut Scene) -> bool {
        if self.awaits_arbiter || self.follower.as_ref().is_some_and(|follower| follower.disputed) {
            return false;
        }
        let Some(last) = verdict.plies.checked_sub(1).filter(|&last| last >= self.vouched) else {
            return true;
        };
        let ply = &self.game.plies()[last];
        let answered =
            self.follower.as_ref().map_or(self.game.plies().len(), Follower::plies) > verdict.plies;
        let pressed = self.game.record().pressed_since(!ply.number.color, ply.step.at);
        let settle = self.game.rules().settle;
        let wait = match verdict.cause {
            Cause::Move(ending) if ending != Termination::Checkmate && !answered && !pressed => {
                settle.max(DRAW_BY_MOVE)
            }
            _ => settle,
        };
        let wait = self.wait_for(Some(ply.step.m), wait);
        let stood_when_settled = last < self.settled && wait <= settle && !answered;
        match &self.follower {
            _ if stood_when_settled => true,
            Some(follower) => follower.has_held(last, wait, scene),
            // In a pause no move can change, and what the players declared needs no proof.
            None if answered || !matches!(verdict.cause, Cause::Move(_) | Cause::Claim(_)) => true,
            None => {
                let stands = !self.is_blind()
                    && self.game.record().position_after(last + 1).board() == scene.sensor.board();
                stands && scene.alarm.reached(scene.sensor.still_since() + wait)
            }
        }
    }

    fn give_up_waiting(&mut self, verdict: Verdict, scene: &mut Scene) {
        let now = scene.alarm.now();
        if let Cause::Flag(color) = verdict.cause {
            return self.leave_flag_to_the_arbiter(color, verdict.at, scene);
        }
        let last = self.game.plies()[..verdict.plies].last().map_or_else(String::new, Ply::label);
        let text = format!(
            "the game ends if {last} was played, but the pieces did not stay; put them back, or rewind, or set the result"
        );
        self.refer(IncidentKind::DoubtfulMove, now, text);
        // A resignation or an agreement is safe now that the record is still.
        self.rule(scene);
    }

    fn refer_flag(&mut self, verdict: Verdict, scene: &mut Scene) -> bool {
        let Cause::Flag(color) = verdict.cause else {
            return false;
        };
        let upheld = self.upheld_flag.is_some_and(|(resumed, _)| resumed == verdict.at);
        let in_doubt = !self.agreed_before(verdict.at, scene) || self.button_may_be_dead(color);
        let refer = !upheld && (self.game.rules().flag == FlagBy::Arbiter || in_doubt);
        if refer {
            self.leave_flag_to_the_arbiter(color, verdict.at, scene);
        }
        refer
    }

    /// Whether the board agreed with the game at some moment shortly before `flag`.
    fn agreed_before(&self, flag: Moment, scene: &Scene) -> bool {
        let (record, from) = (self.game.record(), flag - BEFORE_THE_FLAG);
        let mut until = flag;
        for index in (0..=record.plies().len()).rev() {
            let since = record.plies()[..index].last().map_or(from, |ply| ply.step.at.max(from));
            let position = record.position_before(index);
            if scene.sensor.showed(since, until, |board| board == position.board()) {
                return true;
            }
            if since == from {
                break;
            }
            until = since;
        }
        false
    }

    fn leave_flag_to_the_arbiter(&mut self, color: Color, at: Moment, scene: &Scene) {
        let difference = self.difference(scene.sensor);
        let cause =
            if self.button_may_be_dead(color) { ", perhaps because of a dead clock button" } else { "" };
        let flag = format!("{}'s flag has fallen{cause}", player(color));
        let text = if difference.squares().is_empty() {
            format!("{flag}; resume to rule it, or add time")
        } else {
            format!(
                "{flag} while the board differs from the game; accept the board if a move was made, or else {} and resume",
                difference.cure()
            )
        };
        self.refer(IncidentKind::Flag, at, text);
    }

    /// No ruling rests on moves that fit the squares no better than some others.
    fn refer_doubt(&mut self, verdict: Verdict, now: Moment) -> bool {
        let doubt = self.follower.as_ref().and_then(|follower| {
            let doubt = follower
                .reader
                .close_rival()
                .filter(|doubt| follower.offset + doubt.after < verdict.plies)?;
            self.doubt_in_words(&doubt, follower.offset)
        });
        let Some(text) = doubt else {
            return false;
        };
        // The players' word decides the result either way, and then only the sheet is in doubt.
        let declared = matches!(verdict.cause, Cause::Resigned(_) | Cause::Agreement);
        if declared || !self.follower.as_ref().is_some_and(|follower| follower.reader.is_tied()) {
            if !self.game.incidents().open().iter().any(|incident| incident.text() == text) {
                self.game.raise(IncidentKind::DoubtfulMove, now, text);
            }
            return false;
        }
        self.refer(IncidentKind::DoubtfulMove, now, format!("{text}; resume to let the game end, or rewind"));
        self.awaits_arbiter = true;
        true
    }

    fn deliver(&mut self, verdict: Verdict, scene: &mut Scene) {
        let position = self.game.position().clone();
        let (termination, loser) = match verdict.cause {
            Cause::Move(Termination::Checkmate) => (Termination::Checkmate, Some(position.turn())),
            Cause::Move(termination) | Cause::Claim(termination) => (termination, None),
            Cause::Agreement => (Termination::Agreement, None),
            Cause::Resigned(color) => (Termination::Resignation, Some(color)),
            Cause::Flag(color) => (Termination::Time, Some(color)),
        };
        let score = match loser {
            None => Score::Draw,
            Some(loser)
                if termination == Termination::Checkmate || self.game.rules().medium == Medium::Clock =>
            {
                Score::Win(!loser)
            }
            // Art. 5.1.2 and 6.9: no win for a side that could never mate, even with help.
            Some(loser) => match scene.mates.can_mate(&position, !loser) {
                None => return,
                Some(Answer::CannotMate) => Score::Draw,
                Some(Answer::CanMate) => Score::Win(!loser),
                Some(Answer::Unproven) => {
                    let text = format!(
                        "check that {} could still mate; if he could not, set the result to a draw",
                        player(!loser)
                    );
                    self.game.raise(IncidentKind::Unproven, verdict.at, text);
                    Score::Win(!loser)
                }
            },
        };
        let at = match self.upheld_flag {
            Some((resumed, fell)) if termination == Termination::Time && resumed == verdict.at => fell,
            _ => verdict.at,
        };
        self.end(Ending { score, termination, at, plies: verdict.plies, reason: Label::default() });
    }
}
