//! A board that falls silent costs no player time.

use std::time::Duration;

use super::play::{Play, Scene};
use crate::game::{IncidentKind, Pause};
use crate::reading::{Step, explain};
use crate::time::Moment;

/// After a longer outage the players may have left the table.
const LONGEST_RESUMED: Duration = Duration::from_mins(1);
const MOST_PLIES_MISSED: usize = 2;
/// The board may come back in the middle of a move; it gets this long to come to rest.
const MID_MOVE: Duration = Duration::from_secs(5);
const AT_REST: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outage {
    since: Moment,
    /// When the board answered again.
    back: Option<Moment>,
    /// Nothing else stopped the clocks, so they may start again unasked.
    may_resume: bool,
}

impl Play {
    pub fn is_blind(&self) -> bool {
        self.board_is_faulty || self.outage.is_some_and(|outage| outage.back.is_none())
    }

    pub fn lose_board(&mut self, at: Moment, text: &str) {
        let (since, may_resume) =
            self.outage.map_or((at, !self.is_paused()), |outage| (outage.since, outage.may_resume));
        if !self.is_paused() {
            self.pause(at, Pause::For(IncidentKind::Outage));
        }
        self.outage = Some(Outage { since, back: None, may_resume });
        self.game.raise(IncidentKind::Outage, at, text.to_owned());
    }

    /// For a game that was in an outage when the daemon stopped, too.
    pub fn continue_outage(&mut self) {
        if let Some((since, Pause::For(IncidentKind::Outage))) = self.game.pause() {
            let untouched = self.game.actions().last().is_none_or(|action| action.at <= since)
                && self
                    .game
                    .incidents()
                    .open()
                    .iter()
                    .all(|incident| incident.kind() == IncidentKind::Outage || incident.at < since);
            self.outage = Some(Outage { since, back: None, may_resume: untouched });
        }
    }

    pub fn regain_board(&mut self, now: Moment) {
        if let Some(outage) = &mut self.outage {
            outage.back = Some(now);
        }
        // Nobody saw how kings that stand in the centre came there, or what was played first.
        self.signals_heard = now;
    }

    pub fn leave_to_the_arbiter(&mut self) {
        if let Some(outage) = &mut self.outage {
            outage.may_resume = false;
        }
    }

    pub(super) fn review_outage(&mut self, scene: &mut Scene) {
        let Some(Outage { since, back: Some(back), may_resume }) =
            self.outage.filter(|_| !self.board_is_faulty)
        else {
            return;
        };
        let (now, still) = (scene.alarm.now(), scene.sensor.still_since());
        let lasted = (back - since).as_secs();
        let reason = if !may_resume {
            "the board answers again".to_owned()
        } else if back - since > LONGEST_RESUMED {
            format!("the board was out for {lasted} s")
        } else {
            let at_rest = still <= back || scene.alarm.reached(still + AT_REST);
            if at_rest && let Some((keep, missed)) = self.missed_moves(since, scene) {
                self.game.revise(keep, missed);
                self.alive = self.alive.min(keep);
                self.game.clear(|kind| kind == IncidentKind::Outage);
                return self.run(scene.sensor, now);
            }
            if !scene.alarm.reached(back + MID_MOVE) {
                return;
            }
            format!("the board was out for {lasted} s, and too much has changed")
        };
        self.outage = None;
        let cure = self
            .objection_to_resuming(scene.sensor)
            .unwrap_or_else(|| "resume when the players are ready".to_owned());
        self.game.raise(IncidentKind::Outage, now, format!("{reason}; {cure}"));
    }

    /// How many plies stand, and the moves that follow them, if just one line leads to the board.
    fn missed_moves(&self, since: Moment, scene: &Scene) -> Option<(usize, Vec<Step>)> {
        let (record, now) = (self.game.record(), scene.alarm.now());
        let lines_after =
            |keep| explain(&record.position_before(keep), scene.sensor.board(), MOST_PLIES_MISSED);
        let (mut keep, mut first_at) = (record.plies().len(), now);
        let mut lines = lines_after(keep);
        // A move that had not settled may have been a piece on its way, or half a castling.
        let unsettled = record.plies()[record.floor()..].last().filter(|ply| {
            let by_hand = self.game.actions().last().is_some_and(|action| action.at >= ply.step.at);
            since - ply.step.at < self.game.rules().settle && !by_hand
        });
        if let Some(ply) = unsettled.filter(|_| lines.is_empty()) {
            (keep, first_at) = (keep - 1, ply.step.at);
            lines = lines_after(keep);
            lines.retain(|line| line.first().is_some_and(|m| m.is_castle() || m.from() == ply.step.m.from()));
        }
        let [only] = <[_; 1]>::try_from(lines).ok()?;
        Some((keep, only.into_iter().zip([first_at, now]).map(|(m, at)| Step { m, at }).collect()))
    }
}
