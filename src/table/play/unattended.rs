//! Finds what the players mean by the pieces, in a game that has no arbiter to give commands.

use std::time::Duration;

use shakmaty::Position;

use super::Context;
use super::unwatched::explanations;
use crate::game::{Game, IncidentKind, Pause};
use crate::reading::{Step, differing};

/// The pieces must stand still for this long, so that none of them is only on its way.
const AT_REST: Duration = Duration::from_secs(2);

pub enum PlayersAct {
    /// The game goes on, after any moves that were made while it was paused.
    GoOn(Vec<Step>),
    /// The pieces stand as they did after this many plies.
    TakeBack(usize),
}

pub fn review(game: &Game, context: &mut Context) -> Option<PlayersAct> {
    let (sensor, now) = (context.sensor, context.alarm.now());
    let agrees = game.position().board() == sensor.board();
    let pause = game.pause();
    let still_since = pause.map_or(sensor.still_since(), |(since, _)| since.max(sensor.still_since()));
    if (agrees && pause.is_none()) || !context.alarm.reached(still_since + AT_REST) {
        return None;
    }
    if let Some(plies) = earlier_position(game, context).filter(|_| !agrees) {
        return Some(PlayersAct::TakeBack(plies));
    }
    let (since, why) = pause?;
    if agrees {
        // If somebody asked for the pause, the pieces were right all along. A player then ends it by lifting
        // a piece and putting it back.
        let was_asked_for = !matches!(why, Pause::For(kind) if kind != IncidentKind::Call);
        return (!was_asked_for || sensor.still_since() > since).then(|| PlayersAct::GoOn(Vec::new()));
    }
    // A piece that is in somebody's hand is not worth a search for moves.
    let has_landed = differing(game.position().board(), sensor.board()).intersects(sensor.board().occupied());
    let may_move = has_landed && game.verdict(now).is_none();
    let line = may_move.then(|| explanations(game.position(), sensor, None))?.into_iter().next()?;
    Some(PlayersAct::GoOn(line.moves.into_iter().map(|m| Step { m, at: now }).collect()))
}

/// The start position is left out, because setting it up begins the next game.
fn earlier_position(game: &Game, context: &Context) -> Option<usize> {
    let (mut position, mut latest) = (game.record().start().clone(), None);
    for (index, ply) in game.plies().iter().enumerate() {
        if let Some(gap) = game.record().breaks().iter().find(|gap| gap.after_plies == index) {
            position = gap.position.clone();
        }
        position.play_unchecked(ply.step.m);
        if position.board() == context.sensor.board() {
            latest = Some(index + 1);
        }
    }
    latest
}
