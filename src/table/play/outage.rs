//! Knows whether the board can be believed, and what to do when it answers again after an outage.

use std::time::Duration;

use super::Context;
use crate::game::{Game, IncidentKind, Pause, Recovery};
use crate::reading::{Step, explain};
use crate::time::Moment;

/// After a longer outage the players may have left the table, so the game waits for the arbiter.
const LONGEST_RESUMED: Duration = Duration::from_mins(1);
const MOST_PLIES_MISSED: usize = 2;
/// The board may come back in the middle of a move. The pieces get this long to come to rest.
const MID_MOVE: Duration = Duration::from_secs(5);
/// The pieces are at rest when no square has changed for this long.
const AT_REST: Duration = Duration::from_secs(1);

#[derive(Debug, Default)]
pub struct BoardContact {
    outage: Option<Outage>,
    is_faulty: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Outage {
    since: Moment,
    /// The board answered again at this time.
    back: Option<Moment>,
    /// Nothing else has stopped the clocks, so they may start again without the arbiter.
    may_resume: bool,
}

pub enum OutageEnd {
    /// The game goes on by itself. Its first `keep` plies stand, and the `missed` moves follow them.
    Resume {
        keep: usize,
        missed: Vec<Step>,
    },
    StayPaused(Recovery),
}

impl BoardContact {
    /// If the game was already in an outage when the daemon stopped, that outage goes on.
    pub fn restored(game: &Game) -> Self {
        let Some((since, Pause::For(IncidentKind::Outage))) = game.pause() else {
            return Self::default();
        };
        let arbiter_has_acted = game.actions().last().is_some_and(|action| action.at > since);
        let mut open = game.incidents().open().iter();
        let has_other_incident =
            open.any(|incident| incident.kind() != IncidentKind::Outage && incident.at >= since);
        let may_resume = !arbiter_has_acted && !has_other_incident;
        Self { outage: Some(Outage { since, back: None, may_resume }), is_faulty: false }
    }

    /// Whether nobody knows how the pieces stand, because the board is silent or faulty.
    pub fn is_blind(&self) -> bool {
        self.is_faulty || self.outage.is_some_and(|outage| outage.back.is_none())
    }

    pub fn is_faulty(&self) -> bool {
        self.is_faulty
    }

    pub fn is_in_outage(&self) -> bool {
        self.outage.is_some()
    }

    /// Returns whether this is a change.
    pub fn set_faulty(&mut self, is_faulty: bool) -> bool {
        std::mem::replace(&mut self.is_faulty, is_faulty) != is_faulty
    }

    pub fn lose(&mut self, at: Moment, was_paused: bool) {
        self.outage.get_or_insert(Outage { since: at, back: None, may_resume: !was_paused }).back = None;
    }

    pub fn regain(&mut self, now: Moment) {
        if let Some(outage) = &mut self.outage {
            outage.back = Some(now);
        }
    }

    pub fn forbid_resuming(&mut self) {
        if let Some(outage) = &mut self.outage {
            outage.may_resume = false;
        }
    }

    pub fn end_outage(&mut self) {
        self.outage = None;
    }

    /// Returns how the outage ends, once the board is back and that can be told.
    pub fn review(&mut self, game: &Game, context: &mut Context) -> Option<OutageEnd> {
        let Outage { since, back, may_resume } = self.outage.filter(|_| !self.is_faulty)?;
        let (back, still) = (back?, context.sensor.still_since());
        let lasted = back - since;
        let end = if !may_resume {
            OutageEnd::StayPaused(Recovery::AlsoPaused)
        } else if lasted > LONGEST_RESUMED {
            OutageEnd::StayPaused(Recovery::TooLong(lasted))
        } else if (still <= back || context.alarm.reached(still + AT_REST))
            && let Some(resume) = missed_moves(game, since, context)
        {
            resume
        } else if context.alarm.reached(back + MID_MOVE) {
            OutageEnd::StayPaused(Recovery::TooMuchChanged(lasted))
        } else {
            return None;
        };
        self.outage = None;
        Some(end)
    }
}

/// Returns the way to resume if exactly one short line of moves leads from the game to the board.
fn missed_moves(game: &Game, since: Moment, context: &Context) -> Option<OutageEnd> {
    let (record, now) = (game.record(), context.alarm.now());
    let lines_after =
        |keep| explain(&record.position_before(keep), context.sensor.board(), MOST_PLIES_MISSED);
    let (mut keep, mut first_at) = (record.plies().len(), now);
    let mut lines = lines_after(keep);
    // If the last move had not settled, it may have been a piece on its way, or half of a castling.
    let unsettled = record.plies()[record.floor()..].last().filter(|ply| {
        let was_entered_by_hand = game.actions().last().is_some_and(|action| action.at >= ply.step.at);
        since - ply.step.at < game.rules().settle && !was_entered_by_hand
    });
    if let Some(ply) = unsettled.filter(|_| lines.is_empty()) {
        (keep, first_at) = (keep - 1, ply.step.at);
        lines = lines_after(keep);
        lines.retain(|line| line.first().is_some_and(|m| m.is_castle() || m.from() == ply.step.m.from()));
    }
    let [only] = <[_; 1]>::try_from(lines).ok()?;
    let missed = only.into_iter().zip([first_at, now]).map(|(m, at)| Step { m, at }).collect();
    Some(OutageEnd::Resume { keep, missed })
}
