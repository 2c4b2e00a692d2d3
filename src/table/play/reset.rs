//! Recognises players who set the pieces up again without having shown a result.

use std::time::Duration;

use shakmaty::{Position, Square};

use super::Context;
use super::following::Following;
use crate::game::{Ending, Game, Pause, Score, Termination};
use crate::reading::{Difference, Sensor, differing};
use crate::text::Label;
use crate::time::Moment;

/// The start position must stand for this long before the game counts as given up.
const GIVEN_UP: Duration = Duration::from_secs(10);
/// Pieces that went home within this time are being set up. Older ones are only misplaced.
const RECENTLY: Duration = Duration::from_secs(10);

/// Whether the start position stands, although no legal moves have led back to it.
pub fn is_set_up(game: &Game, sensor: &Sensor) -> bool {
    Difference::new(game.position().board(), sensor.board()).unexplained.any()
        && game.rules().starts_from().stands_either_way(sensor.board())
}

/// Whether several pieces have just returned to their starting squares by no legal move.
pub fn pieces_are_going_home(game: &Game, following: &Following, sensor: &Sensor, now: Moment) -> bool {
    let at_home = !differing(game.opening().position.board(), sensor.board());
    let mut returned = Difference::new(game.position().board(), sensor.board()).unexplained & at_home;
    if let Some(reading) = following.reading() {
        returned &= reading.unexplained(sensor);
    }
    let is_recent = |&square: &Square| now - sensor.changed_at(square) <= RECENTLY;
    returned.into_iter().filter(is_recent).count() > 1
}

/// Returns the ending of a game whose pieces have been set up for long enough. A game that the
/// arbiter set up or paused is closed only by the arbiter.
pub fn given_up(game: &Game, context: &mut Context) -> Option<Ending> {
    let is_the_arbiters = game.opening().setup.arranged || matches!(game.pause(), Some((_, Pause::Arbiter)));
    let is_unattended = game.rules().unattended;
    // With no arbiter to sort out a muddle, the board must be ready before the next game's first move.
    let wait = if is_unattended && game.plies().len() > 1 { Duration::ZERO } else { GIVEN_UP };
    let is_given_up =
        (is_unattended || !is_the_arbiters) && context.alarm.reached(context.sensor.still_since() + wait);
    is_given_up.then(|| Ending {
        score: Score::Unfinished,
        termination: Termination::Unfinished,
        at: context.alarm.now(),
        plies: game.plies().len(),
        reason: Label::default(),
    })
}
