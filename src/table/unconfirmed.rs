//! The latest changes to the record, while they could still be something other than moves.
//!
//! Players who set the pieces up again, and a board that reports noise, can make legal moves by
//! chance, or seem to take a real one back. Nobody can tell that at the time. So the table remembers
//! the record as it last was beyond suspicion, and returns to it when the cause comes to light.

use std::time::Duration;

use shakmaty::Position;

use super::play::{Play, Scene};
use crate::game::{IncidentKind, Ply};
use crate::reading::{Step, landing};
use crate::text::listed;
use crate::time::Moment;

/// Somebody who is setting the pieces up does not rest for this long after the first of them.
const AT_REST: Duration = Duration::from_secs(5);
/// A piece in each player's hand, or off-centre.
const FEW_MISSING: usize = 2;
/// A game can go on beside a stray piece, and then its moves are confirmed by their number alone.
const MOST_UNCONFIRMED: usize = 6;

#[derive(Debug)]
pub struct Confirmed {
    /// This many plies of the record are beyond suspicion.
    plies: usize,
    /// The confirmed moves that followed those plies, until a reading took them off the record.
    displaced: Vec<Step>,
}

impl Confirmed {
    pub fn up_to(plies: usize) -> Self {
        Self { plies, displaced: Vec::new() }
    }
}

impl Play {
    /// Call this before a reading replaces the plies from `keep` on. `fits` says whether that
    /// reading explains every piece, in which case a move that has not settled was only on its way.
    pub(super) fn remember_displaced(&mut self, keep: usize, fits: bool) {
        let Confirmed { plies, displaced } = &mut self.confirmed;
        if keep >= *plies {
            return;
        }
        let worth_keeping = if fits { self.settled.min(*plies) } else { *plies };
        if worth_keeping < *plies || self.game.plies().len() < *plies {
            displaced.clear();
        }
        let steps = self.game.plies().iter().take(worth_keeping).skip(keep).map(|ply| ply.step);
        displaced.splice(..0, steps);
        *plies = keep;
    }

    pub(super) fn confirm_moves(&mut self, scene: &mut Scene) {
        let plies = self.game.plies();
        if self.confirmed.plies > plies.len() {
            self.confirmed = Confirmed::up_to(plies.len());
        }
        if !self.has_unconfirmed() {
            return;
        }
        let difference = self.difference(scene.sensor);
        let fits = difference.unexplained.is_empty() && difference.missing.count() <= FEW_MISSING;
        if fits && scene.alarm.reached(scene.sensor.still_since() + AT_REST) {
            self.confirmed = Confirmed::up_to(plies.len());
            return;
        }
        // A move that puts no piece on its starting square is play, and so was all that came before.
        // Until it has settled, though, its piece may only be sliding home, so it vouches for nothing else.
        for index in self.confirmed.plies..plies.len() {
            let is_next = index == self.confirmed.plies && self.confirmed.displaced.is_empty();
            let is_play = fits && !self.goes_home(&plies[index]) && (index < self.settled || is_next);
            if is_play || index + MOST_UNCONFIRMED < plies.len() {
                self.confirmed = Confirmed::up_to(index + 1);
            }
        }
    }

    pub(super) fn has_unconfirmed(&self) -> bool {
        self.confirmed.plies < self.game.plies().len() || !self.confirmed.displaced.is_empty()
    }

    /// Stops the clocks and returns to the confirmed record. The incident gives the `cause`, the
    /// moves that this changes, and the `cure`.
    pub(super) fn refer_unconfirmed(&mut self, kind: IncidentKind, cause: &str, cure: &str, now: Moment) {
        let (keep, restored) = (self.confirmed.plies, std::mem::take(&mut self.confirmed.displaced));
        let labels = |plies: &[Ply]| plies.iter().skip(keep).map(Ply::label).collect::<Vec<_>>();
        let struck = labels(self.game.plies());
        // The moves that are struck out had switched the clocks, so nobody is charged from the first on.
        let since = self.game.plies().get(keep).map_or(now, |ply| ply.step.at);
        let since = restored.last().map_or(since, |step| since.max(step.at));
        if !restored.is_empty() {
            self.game.clear(|open| open == IncidentKind::MoveChanged);
        }
        self.game.revise(keep, restored);

        let plies = self.game.plies().len();
        (self.settled, self.alive, self.late_change) = (plies, self.alive.min(keep), None);
        self.confirmed = Confirmed::up_to(plies);
        let changes = [("struck out", struck), ("put back on the record", labels(self.game.plies()))];
        let changes = changes.into_iter().filter(|(_, moves)| !moves.is_empty()).map(|(what, moves)| {
            format!("{} {} {what}", listed(&moves), if moves.len() == 1 { "is" } else { "are" })
        });
        let changes = listed(&changes.collect::<Vec<_>>());
        let consequence = if changes.is_empty() { changes } else { format!(", so {changes}") };
        self.refer(kind, since, format!("{cause}{consequence}; {cure}"));
    }

    fn goes_home(&self, ply: &Ply) -> bool {
        let (square, piece) = landing(ply.step.m, ply.number.color);
        self.game.opening().position.board().piece_at(square) == Some(piece)
    }
}
