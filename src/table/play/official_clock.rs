//! Records the times of the DGT clock, in a game in which that clock is the official one.
//!
//! The daemon cannot stop that clock, and the players may not notice a pause. So a fallen flag does not
//! pause the game, and the moves go on being recorded until the arbiter comes.

use std::time::Duration;

use shakmaty::Color;

use super::Context;
use crate::clock::OfficialTimes;
use crate::game::{Entry, Fact, FlagBy, Game, IncidentKind, Problem};
use crate::time::Moment;

/// A clock shows zero for a moment as it adds the next period, so a flag counts only after this long.
const FLAG_STAYS: Duration = Duration::from_millis(2500);
/// A board that has just been connected gets this long to report its clock.
const FIRST_READING: Duration = Duration::from_secs(10);

#[derive(Debug, Default)]
pub struct OfficialClockWatch {
    /// Each problem is raised once while it lasts, so that the arbiter can dismiss it.
    raised: Option<Problem>,
}

impl OfficialClockWatch {
    /// `reading_since` says since when moves have been read, unless the game is paused.
    pub fn review(&mut self, game: &mut Game, reading_since: Option<Moment>, context: &mut Context) {
        let (times, now) = (context.official_times, context.alarm.now());
        record(game, times, now);
        let flag = times.and_then(|times| Some((times.fallen_flag()?, times.at)));
        // If a flag must be claimed, not even the arbiter is told of it.
        let flag = flag.filter(|_| game.rules().flag != FlagBy::Claim);
        let problem = match (times, flag) {
            (_, Some((color, since))) => {
                context.alarm.reached(since + FLAG_STAYS).then_some(Problem::OfficialFlag(color))
            }
            (None, _) => reading_since
                .filter(|&since| context.alarm.reached(since + FIRST_READING))
                .map(|_| Problem::NoOfficialClock),
            (Some(_), None) => {
                self.raised = None;
                return game.clear(|kind| kind == IncidentKind::OfficialClock);
            }
        };
        if let Some(problem) = problem.filter(|problem| self.raised.as_ref() != Some(problem)) {
            game.raise_incident(now, self.raised.insert(problem).clone());
        }
    }
}

/// Adds the times to the game, unless it has them already or is over.
pub fn record(game: &mut Game, times: Option<OfficialTimes>, now: Moment) {
    let (known, as_of_now) =
        (game.record().standing().official_times, |times: OfficialTimes| times.as_of(now));
    // A running clock is expected to reach zero, but only a reading of zero shows that the flag has fallen.
    let flag_is_new = times.and_then(OfficialTimes::fallen_flag).is_some() && fallen_flag(game).is_none();
    if (known.map(as_of_now) != times.map(as_of_now) || flag_is_new) && game.verdict(now).is_none() {
        game.enter(Entry::Fact(now, Fact::OfficialTimes(times.map(as_of_now))));
    }
}

/// Returns the player whose time the official clock showed to be gone, when it was last recorded.
pub fn fallen_flag(game: &Game) -> Option<Color> {
    game.record().standing().official_times?.fallen_flag()
}
