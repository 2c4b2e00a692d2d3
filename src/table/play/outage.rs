//! Knows whether the board can be believed, and what to do when it answers again after an outage.

use std::time::Duration;

use shakmaty::Board;

use super::Context;
use super::missed::{Gap, History, Missed};
use crate::board::Change;
use crate::game::{Game, IncidentKind, Pause, Recovery};
use crate::reading::differing;
use crate::time::Moment;

/// After a longer outage the players may have left the table, so the game waits for the arbiter.
const LONGEST_RESUMED: Duration = Duration::from_mins(1);
/// An outage this short has no room for moves that the position would not show. The memory takes 8 s to
/// read, so the position is tried first.
const SHORT: Duration = Duration::from_secs(5);
const TRY_POSITION_FOR: Duration = Duration::from_secs(2);
/// The memory may have to be sent twice. If the players go on meanwhile, it also takes a while for the
/// pieces to come to rest.
const LONGEST_FOR_MEMORY: Duration = Duration::from_secs(30);
/// The board may come back in the middle of a move. The pieces get this long to come to rest.
const MID_MOVE: Duration = Duration::from_secs(5);
/// The pieces are at rest when no square has changed for this long.
const AT_REST: Duration = Duration::from_secs(1);

#[derive(Debug, Default)]
pub struct BoardContact {
    outage: Option<Outage>,
    /// What the board has told of the outage, and when it did.
    history: Option<(Moment, History)>,
    wants_memory: bool,
    last_change: Moment,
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

pub struct OutageEnd {
    pub missed: Option<Missed>,
    /// Why the game cannot go on by itself, if it cannot.
    pub stays_paused: Option<Recovery>,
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
        Self { outage: Some(Outage { since, back: None, may_resume }), ..Self::default() }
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
        (self.history, self.wants_memory) = (None, false);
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
        *self = Self { is_faulty: self.is_faulty, ..Self::default() };
    }

    pub fn wants_memory(&self) -> bool {
        self.wants_memory
    }

    pub fn learn(&mut self, history: History, now: Moment) {
        if self.is_in_outage() {
            (self.history, self.wants_memory) = (Some((now, history)), false);
        }
    }

    /// The players may go on before the outage is settled, so what the board senses now is added to its history.
    pub fn observe(&mut self, before: &Board, sensed: &Board, now: Moment) {
        let is_quick = now - std::mem::replace(&mut self.last_change, now) <= Change::QUICK;
        if let Some((_, history)) = &mut self.history {
            let change = |square| Change::Square { square, piece: sensed.piece_at(square), is_quick };
            history.changes.extend(differing(before, sensed).into_iter().map(change));
        }
    }

    /// Returns how the outage ends, once the board is back and that can be told.
    pub fn review(&mut self, game: &Game, context: &mut Context) -> Option<OutageEnd> {
        let Outage { since, back, may_resume } = self.outage.filter(|_| !self.is_faulty)?;
        let back = back?;
        let end = if may_resume {
            self.look_for_missed_moves(&Gap { game, since, sensed: context.sensor.board() }, back, context)?
        } else {
            OutageEnd { missed: None, stays_paused: Some(Recovery::AlsoPaused) }
        };
        self.end_outage();
        Some(end)
    }

    /// Returns `None` while it waits for the memory, or for the pieces to come to rest.
    fn look_for_missed_moves(&mut self, gap: &Gap, back: Moment, context: &mut Context) -> Option<OutageEnd> {
        let (lasted, still, alarm) = (back - gap.since, context.sensor.still_since(), &mut *context.alarm);
        // An official DGT clock has run on through the outage, and so have the players.
        let is_too_long = lasted > LONGEST_RESUMED && !gap.game.rules().follows_dgt_clock();
        let is_at_rest = still <= back || alarm.reached(still + AT_REST);
        let by_position = || (is_at_rest && !is_too_long).then(|| gap.by_position()).flatten();
        let resume = |missed| OutageEnd { missed: Some(missed), stays_paused: None };

        if self.history.is_none() && context.sensor.profile().has_memory {
            if lasted <= SHORT && !alarm.reached(back + TRY_POSITION_FOR) {
                return by_position().map(resume);
            }
            self.wants_memory = !alarm.reached(back + LONGEST_FOR_MEMORY);
            if self.wants_memory {
                return None;
            }
        }
        let history = self.history.as_ref().filter(|(_, history)| !history.changes.is_empty());
        if let Some(missed) = history.filter(|_| is_at_rest).and_then(|(_, history)| gap.by_history(history))
        {
            let plies = missed.moves.len();
            let stays_paused = is_too_long.then_some(Recovery::TooLong { lasted, plies });
            return Some(OutageEnd { missed: Some(missed), stays_paused });
        }
        if let Some(missed) = by_position() {
            return Some(resume(missed));
        }
        let gives_up_at = match history {
            Some(&(told, _)) => (told.max(still) + MID_MOVE).min(told + LONGEST_FOR_MEMORY),
            None if is_too_long => back,
            None => back + MID_MOVE,
        };
        let recovery = if is_too_long {
            Recovery::TooLong { lasted, plies: 0 }
        } else {
            Recovery::TooMuchChanged(lasted)
        };
        alarm.reached(gives_up_at).then_some(OutageEnd { missed: None, stays_paused: Some(recovery) })
    }
}
