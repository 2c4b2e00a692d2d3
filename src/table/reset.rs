//! Players who set the pieces up again without having shown a result.

use std::time::Duration;

use shakmaty::{Position, Square};

use super::play::{Play, Scene};
use crate::game::{Ending, IncidentKind, Pause, Score, Termination};
use crate::reading::{Difference, differing};
use crate::text::Label;

/// The start position must stand this long before the game counts as given up.
const GIVEN_UP: Duration = Duration::from_secs(10);
/// Pieces that go home within this time of each other are being set up, and are not old strays.
const ONE_GO: Duration = Duration::from_secs(10);

impl Play {
    pub(super) fn watch_for_reset(&mut self, scene: &mut Scene) {
        let is_set_up = self.difference(scene.sensor).unexplained.any()
            && self.game.rules().starts_from().stands_either_way(scene.sensor.board());
        if self.has_unconfirmed() && (is_set_up || self.pieces_are_going_home(scene)) {
            let cure = "set the result, or put the pieces back and resume";
            let cause = "the pieces are being set up again";
            self.refer_unconfirmed(IncidentKind::Position, cause, cure, scene.alarm.now());
        }
        // A game that the arbiter set up or paused is closed only by the arbiter.
        let is_the_arbiters =
            self.game.opening().setup.arranged || matches!(self.game.pause(), Some((_, Pause::Arbiter)));
        if is_set_up && !is_the_arbiters && scene.alarm.reached(scene.sensor.still_since() + GIVEN_UP) {
            self.end(Ending {
                score: Score::Unfinished,
                termination: Termination::Unfinished,
                at: scene.alarm.now(),
                plies: self.game.plies().len(),
                reason: Label::default(),
            });
        }
    }

    /// Whether several pieces have returned to their starting squares by no legal move.
    fn pieces_are_going_home(&self, scene: &Scene) -> bool {
        let sensed = scene.sensor.board();
        let mut returned = self.difference(scene.sensor).unexplained
            & !differing(self.game.opening().position.board(), sensed);
        if let Some(follower) = &self.follower {
            returned &= Difference::new(follower.reader.position().board(), sensed).unexplained;
        }
        let is_recent = |&square: &Square| scene.alarm.now() - scene.sensor.changed_at(square) <= ONE_GO;
        returned.into_iter().filter(is_recent).count() > 1
    }
}
