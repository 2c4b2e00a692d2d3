//! What a game has from being one of a round: a common start, one gong, and a default time.

use std::time::Duration;

use super::Refusal;
use super::play::{Play, Scene};
use crate::clock::span_in_words;
use crate::game::{Entry, Fact, IncidentKind, Score};
use crate::reading::Sensor;
use crate::text::player;
use crate::time::Moment;

/// When White moves only after the default time, Black may be there and gets this long to show it.
const TO_REPLY: Duration = Duration::from_mins(1);

impl Play {
    pub(super) fn share_gong(&mut self, now: Moment) {
        if self.game.rules().time_control.has_gong() {
            self.game.enter(Entry::Fact(now, Fact::Gong));
        }
    }

    /// Resuming closes incidents and upholds a flag, which is not done to a whole hall unseen.
    pub(super) fn resume_together(&mut self, sensor: &Sensor, now: Moment) -> Result<(), Refusal> {
        let open =
            self.game.incidents().open().iter().rfind(|incident| incident.kind() != IncidentKind::Outage);
        if let Some(incident) = open.filter(|_| self.is_paused()) {
            return Err(Refusal::NeedsArbiter(format!(
                "resume it by its number, as it needs you: {}",
                incident.text()
            )));
        }
        self.resume(sensor, now)?;
        self.share_gong(now);
        Ok(())
    }

    /// Art. 6.7.1. The board cannot see who is there, so it only calls the arbiter. The time is
    /// the clocks', so a pause of the hall counts against nobody.
    pub(super) fn watch_default_time(&mut self, scene: &mut Scene) {
        let (standing, now) = (self.game.record().standing(), scene.alarm.now());
        let clock = &standing.clock;
        let absent = clock.running().filter(|&color| clock.moves(color) == 0 && !standing.owes_press(color));
        let (Some(color), Some(limit)) = (absent, self.game.rules().default_time) else {
            return;
        };
        let allowed = limit.checked_sub(clock.used(!color)).unwrap_or(TO_REPLY.min(limit));
        if !scene.alarm.reached(now + allowed.saturating_sub(clock.used(color) + clock.on_this_move(now))) {
            return;
        }
        let both = if clock.moves(!color) == 0 { ", or -/- if both are" } else { "" };
        let text = format!(
            "{} has not moved in the default time of {}; set the result {} if he is absent{both}",
            player(color),
            span_in_words(limit),
            Score::Forfeit(Some(!color)),
        );
        if !self.game.incidents().all().any(|incident| incident.text() == text) {
            self.game.raise(IncidentKind::DefaultTime, now, text);
        }
    }
}
