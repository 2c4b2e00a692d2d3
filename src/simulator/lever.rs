//! Simulates players who press the lever of a DGT clock, which they have set by hand.

use std::time::Duration;

use shakmaty::Color;

use super::SimulatedGame;
use crate::board::dgt::Message;
use crate::board::dgt::clock::{Report, Times};
use crate::clock::{Clock, TimeControl};
use crate::game::OfficialClock;
use crate::time::Moment;
use crate::trace::{Cue, Playable};

/// A player reaches the lever this long after letting go of the piece.
const TO_THE_LEVER: Duration = Duration::from_millis(300);
const BETWEEN_READINGS: Duration = Duration::from_secs(1);

impl SimulatedGame {
    /// Adds the readings that the board would send of such a clock, and makes it the official one.
    pub fn press_lever(&mut self, control: &TimeControl) {
        let first_mover =
            self.trace.rules.start_position.as_deref().map_or(Color::White, shakmaty::Position::turn);
        let end = self.trace.cues().last().map(|(at, _)| at).unwrap_or_default();
        let readings = std::iter::successors(Some(Moment::default()), |&at| Some(at + BETWEEN_READINGS));
        let mut moments: Vec<_> = readings.take_while(|&at| at < end).map(|at| (at, false)).collect();
        moments.extend(self.released.iter().map(|&at| (at + TO_THE_LEVER, true)));
        moments.sort_unstable();

        let (mut clock, left) = (Clock::new(control), Color::from_white(!self.is_turned));
        clock.start(first_mover, Moment::default());
        for (at, is_press) in moments {
            if is_press {
                clock.complete_move(control, clock.turn(), at);
            }
            let sides = [left, !left];
            let remaining = sides.map(|color| clock.remaining(color, at).unwrap_or_default());
            let times = Times::new(remaining, sides.map(|color| clock.running() == Some(color)));
            let frame = Message::Clock(Report::Times { times, battery_is_low: false }).encode();
            self.trace.cues.push((at, Cue::Bytes(frame)));
        }
        self.trace.cues.sort_by_key(|&(at, _)| at);
        self.trace.rules.official_clock = OfficialClock::Dgt;
    }
}
