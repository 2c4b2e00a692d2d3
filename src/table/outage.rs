//! A board that falls silent costs no player time.

use std::time::Duration;

use shakmaty::Move;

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
        self.outage.is_some_and(|outage| outage.back.is_none())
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
                    .all(|incident| incident.kind == IncidentKind::Outage || incident.at < since);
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
        let Some(Outage { since, back: Some(back), may_resume }) = self.outage else {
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
            if at_rest && let Some(missed) = self.missed_moves(scene) {
                let plies = self.game.plies().len();
                self.game.revise(plies, missed.into_iter().map(|m| Step { m, at: now }).collect());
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

    fn missed_moves(&self, scene: &Scene) -> Option<Vec<Move>> {
        let lines = explain(self.game.position(), scene.sensor.board(), MOST_PLIES_MISSED);
        <[Vec<Move>; 1]>::try_from(lines).ok().map(|[only]| only)
    }
}
