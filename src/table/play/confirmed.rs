//! The record as it last was beyond suspicion.
//!
//! Players who set the pieces up again, and a board that reports noise, can make legal moves by
//! chance, or seem to take a real one back. Nobody can tell that at the time. So the table remembers
//! which moves are confirmed, and returns to them when the cause comes to light.

use std::time::Duration;

use shakmaty::Position;

use super::Context;
use crate::game::{Game, IncidentKind, Ply, Reverted};
use crate::reading::{Difference, Step, landing};
use crate::time::Moment;

/// Somebody who is setting the pieces up does not rest for this long after the first of them.
const AT_REST: Duration = Duration::from_secs(5);
/// This many pieces may be missing in ordinary play, in the players' hands or off-centre.
const FEW_MISSING: usize = 2;
/// A game can go on beside a stray piece. Its moves are then confirmed once this many have followed them.
const MOST_UNCONFIRMED: usize = 6;

#[derive(Debug)]
pub struct Confirmed {
    /// This many plies of the record are beyond suspicion.
    plies: usize,
    /// These confirmed moves followed those plies, until a reading took them off the record.
    displaced: Vec<Step>,
}

/// What it took to return to the confirmed record.
pub struct Reversion {
    pub moves: Reverted,
    /// This many plies were left as they were.
    pub unchanged: usize,
    /// The moves that were struck out had switched the clocks, so nobody is charged from this time on.
    pub since: Moment,
}

impl Confirmed {
    pub fn up_to(plies: usize) -> Self {
        Self { plies, displaced: Vec::new() }
    }

    pub fn differs_from(&self, game: &Game) -> bool {
        self.plies < game.plies().len() || !self.displaced.is_empty()
    }

    /// Call this before a reading replaces the plies from `keep` on. `fits` says whether that reading
    /// explains every piece. If it does, a move that had not settled was only a piece on its way.
    pub fn remember_displaced(&mut self, game: &Game, keep: usize, settled: usize, fits: bool) {
        if keep >= self.plies {
            return;
        }
        let worth_keeping = if fits { settled.min(self.plies) } else { self.plies };
        if worth_keeping < self.plies || game.plies().len() < self.plies {
            self.displaced.clear();
        }
        let steps = game.plies().iter().take(worth_keeping).skip(keep).map(|ply| ply.step);
        self.displaced.splice(..0, steps);
        self.plies = keep;
    }

    /// Confirms the moves that have shown themselves to be play.
    pub fn review(&mut self, game: &Game, settled: usize, context: &mut Context) {
        let plies = game.plies();
        if self.plies > plies.len() {
            *self = Self::up_to(plies.len());
        }
        if !self.differs_from(game) {
            return;
        }
        let difference = Difference::new(game.position().board(), context.sensor.board());
        let fits = difference.unexplained.is_empty() && difference.missing.count() <= FEW_MISSING;
        if fits && context.alarm.reached(context.sensor.still_since() + AT_REST) {
            *self = Self::up_to(plies.len());
            return;
        }
        // A move that puts no piece on its starting square is play, and so was all that came before it.
        // Until it has settled, though, its piece may only be sliding home, so it confirms nothing else.
        for (index, ply) in plies.iter().enumerate().skip(self.plies) {
            let is_next = index == self.plies && self.displaced.is_empty();
            let is_play = fits && !goes_home(game, ply) && (index < settled || is_next);
            if is_play || index + MOST_UNCONFIRMED < plies.len() {
                *self = Self::up_to(index + 1);
            }
        }
    }

    /// Strikes out the moves that are not confirmed, and puts back those that were displaced.
    pub fn revert(&mut self, game: &mut Game, now: Moment) -> Reversion {
        let (unchanged, displaced) = (self.plies, std::mem::take(&mut self.displaced));
        let later_moves = |game: &Game| game.plies().iter().skip(unchanged).map(Ply::numbered).collect();
        let struck = later_moves(game);
        let since = game.plies().get(unchanged).map_or(now, |ply| ply.step.at);
        let since = displaced.last().map_or(since, |step| since.max(step.at));
        if !displaced.is_empty() {
            game.clear(|kind| kind == IncidentKind::MoveChanged);
        }
        game.revise(unchanged, displaced);
        *self = Self::up_to(game.plies().len());
        Reversion { moves: Reverted { struck, restored: later_moves(game) }, unchanged, since }
    }
}

fn goes_home(game: &Game, ply: &Ply) -> bool {
    let (square, piece) = landing(ply.step.m, ply.number.color);
    game.opening().position.board().piece_at(square) == Some(piece)
}
