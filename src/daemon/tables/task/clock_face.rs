//! What the board's own clock should show.

use std::time::Duration;

use crate::board::ClockFace;
use crate::clock::Stage;
use crate::game::Score;
use crate::table::View;
use crate::time::Moment;

/// The word "offer" hides the times, so it is shown only for the first seconds of the opponent's move.
const OFFER_SHOWS: Duration = Duration::from_secs(4);

/// Returns `None` in a game without clocks.
pub fn wanted(view: &View, now: Moment) -> Option<ClockFace> {
    // The clock stands at the cable's end, and its left half is the near seat's.
    let (clock, sides) = (&view.clock, [view.near_seat, !view.near_seat]);
    let left = sides.map(|color| clock.remaining(color, now));
    let counts_down = |color| {
        clock.running() == Some(color)
            && !matches!(clock.stage(color, now), Stage::Delay { .. } | Stage::Grace { .. })
    };
    let text = match view.ending.as_ref().map(|ending| ending.score) {
        Some(Score::Unfinished) => None,
        Some(Score::Draw) => Some("draw"),
        Some(score) => Some(score.as_str()),
        None => view
            .offer
            .filter(|_| clock.running().is_some() && clock.on_this_move(now) < OFFER_SHOWS)
            .map(|_| "offer"),
    };
    let running = [0, 1].map(|side| left[side].is_some() && counts_down(sides[side]));
    left.iter().any(Option::is_some).then(|| ClockFace {
        at: now,
        remaining: left.map(Option::unwrap_or_default),
        running,
        text,
    })
}
