//! Decides when a verdict becomes a ruling.
//!
//! A *verdict* says that the game is over if the moves were read rightly, and it changes whenever
//! they do. A *ruling* ends the game and is never revised. So each verdict waits until its moves can
//! be trusted, and is left to the arbiter if they cannot.

use std::time::Duration;

use shakmaty::{Color, Position};

use super::following::{Following, wait_for};
use super::{Context, official_clock, score, timekeeper};
use crate::game::{Cause, Ending, FlagBy, Game, NumberedMove, Ply, Problem, Severity, Termination, Verdict};
use crate::reading::{Difference, Sensor};
use crate::text::Label;
use crate::time::Moment;

/// A draw that a move brings about waits this long, since a sliding piece can rest on a stalemating square.
const DRAW_BY_MOVE: Duration = Duration::from_secs(4);
/// A flag is ruled only if the board agreed with the game at some moment in this time before it fell.
const BEFORE_THE_FLAG: Duration = Duration::from_secs(3);
/// The clocks stand still while a verdict waits, so the arbiter is called after this long.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub struct Rulings {
    /// The positions after this many plies are known not to be dead.
    alive: usize,
    upheld_flag: Option<UpheldFlag>,
    /// A verdict rests on doubtful or typed moves, and waits until a person confirms them.
    awaits_confirmation: bool,
    /// The arbiter has been told that the game ended after a flag fell on the official DGT clock.
    official_flag_referred: bool,
}

/// The arbiter lets a fallen flag stand by resuming the game, whereupon it falls again at once.
#[derive(Clone, Copy, Debug)]
struct UpheldFlag {
    resumed: Moment,
    first_fell: Moment,
}

pub enum Ruling {
    End(Ending),
    /// The arbiter must decide, and the clocks stop as of this time.
    Refer(Moment, Problem),
}

/// The mate search has not answered yet.
struct Searching;

impl Rulings {
    pub fn new(plies: usize) -> Self {
        Self {
            alive: plies.saturating_sub(1),
            upheld_flag: None,
            awaits_confirmation: false,
            official_flag_referred: false,
        }
    }

    /// Forgets what is known of the positions after the first `plies`, which may have changed.
    pub fn forget_from(&mut self, plies: usize) {
        self.alive = self.alive.min(plies);
    }

    pub fn wait_for_confirmation(&mut self) {
        self.awaits_confirmation = true;
    }

    pub fn confirm(&mut self) {
        self.awaits_confirmation = false;
    }

    /// Lets a flag be ruled if it falls at the very moment when the arbiter has `resumed`.
    pub fn uphold_flag(&mut self, resumed: Moment, first_fell: Moment) {
        self.upheld_flag = Some(UpheldFlag { resumed, first_fell });
    }

    /// `is_blind` says that the board cannot be asked how the pieces stand.
    pub fn review(
        &mut self,
        game: &mut Game,
        following: &mut Following,
        is_blind: bool,
        context: &mut Context,
    ) -> Option<Ruling> {
        let now = context.alarm.now();
        if let Some((_, falls)) = game.record().standing().clock.flag() {
            context.alarm.reached(falls);
        }
        let found = game.verdict(now);
        // A mate proves that no position before it was dead.
        let is_mate = found.is_some_and(|verdict| verdict.cause == Cause::Move(Termination::Checkmate));
        let dead = if is_mate {
            Ok(None)
        } else {
            self.first_dead_position(game, found, following.settled(), context)
        };
        let verdict = dead.as_ref().ok().copied().flatten().or(found)?;
        if let Some((index, original)) = following.undo_late_change(game, verdict) {
            self.forget_from(index);
            return Some(Ruling::Refer(now, Problem::LateChangeRefused(original)));
        }
        if self.awaits_confirmation {
            return None;
        }
        if !can_be_trusted(game, following, verdict, is_blind, context) {
            let limit = verdict.at + LONGEST_WAIT + game.rules().settle;
            let has_waited = game.pause().is_none() && context.alarm.reached(limit);
            return has_waited.then(|| give_up_waiting(game, following, verdict, context));
        }
        if let Cause::Flag(color) = verdict.cause
            && self.upheld(verdict).is_none()
            && let Some(unseen) = context.sensor.unseen_around(verdict.at)
        {
            // The changes of that time are stamped with its end, and must all be read first.
            if !context.alarm.reached(unseen.end + Duration::from_millis(1)) {
                return None;
            }
            if let Some(m) = move_made_by(game, following, color, unseen.end) {
                let within = unseen.end - unseen.start;
                return Some(Ruling::Refer(verdict.at, Problem::FlagOrMove { m, within }));
            }
        }
        if let Cause::Flag(color) = verdict.cause
            && self.upheld(verdict).is_none()
            && flag_needs_the_arbiter(game, following, color, verdict.at, context.sensor)
        {
            return Some(refer_flag(game, following, color, verdict.at, context.sensor));
        }
        if let (Cause::Move(_) | Cause::Claim(_), Some(color)) =
            (verdict.cause, official_clock::fallen_flag(game))
            && game.rules().flag != FlagBy::Claim
            && !std::mem::replace(&mut self.official_flag_referred, true)
        {
            self.awaits_confirmation = true;
            return Some(Ruling::Refer(now, Problem::EndedAfterOfficialFlag(color)));
        }
        match following.reading().and_then(|reading| reading.doubt_before(verdict, game)) {
            Some(doubt) if doubt.severity() == Severity::StopsPlay => {
                self.awaits_confirmation = true;
                return Some(Ruling::Refer(now, doubt));
            }
            Some(doubt) if !game.incidents().is_open(&doubt) => game.raise_incident(now, doubt),
            _ => {}
        }
        dead.ok()?;
        let (score, termination) = score::of_verdict(verdict, game, context.mates)?;
        let at = self.upheld(verdict).map_or(verdict.at, |flag| flag.first_fell);
        Some(Ruling::End(Ending { score, termination, at, plies: verdict.plies, reason: Label::default() }))
    }

    fn upheld(&self, verdict: Verdict) -> Option<UpheldFlag> {
        self.upheld_flag.filter(|flag| matches!(verdict.cause, Cause::Flag(_)) && flag.resumed == verdict.at)
    }

    fn first_dead_position(
        &mut self,
        game: &Game,
        found: Option<Verdict>,
        settled: usize,
        context: &mut Context,
    ) -> Result<Option<Verdict>, Searching> {
        let plies = match found {
            Some(Verdict { cause: Cause::Move(Termination::Stalemate), plies, .. }) => plies - 1,
            Some(verdict) => verdict.plies,
            // A move that has not settled may be a piece on its way, and is not worth a search.
            None => settled,
        };
        for ply in game.plies().iter().take(plies).skip(self.alive) {
            if context.mates.is_dead(&game.record().position_after(self.alive + 1)).ok_or(Searching)? {
                let cause = Cause::Move(Termination::DeadPosition);
                return Ok(Some(Verdict { cause, at: ply.step.at, plies: self.alive + 1 }));
            }
            self.alive += 1;
        }
        Ok(None)
    }
}

/// Under rules that leave an endless game to the arbiter, says so once the `settled` moves have come to one.
pub fn may_be_drawn(game: &Game, settled: usize) -> Option<Problem> {
    let is_left_to_the_arbiter = !game.rules().laws().ends_endless_games() && game.pause().is_none();
    is_left_to_the_arbiter.then(|| game.standing_after(settled).is_endless()).flatten().map(Problem::MayDraw)
}

/// Whether the moves up to the verdict have stood for long enough to rest a ruling on them.
fn can_be_trusted(
    game: &Game,
    following: &Following,
    verdict: Verdict,
    is_blind: bool,
    context: &mut Context,
) -> bool {
    if following.reading().is_some_and(|reading| reading.disputed) {
        return false;
    }
    let Some(last) = verdict.plies.checked_sub(1).filter(|&last| last >= following.vouched()) else {
        return true;
    };
    let (ply, settle) = (&game.plies()[last], game.rules().settle);
    let is_answered = following.plies_read().unwrap_or(game.plies().len()) > verdict.plies;
    let opponent_has_pressed = game.record().pressed_since(!ply.number.color, ply.step.at);
    let is_draw_by_move = matches!(verdict.cause, Cause::Move(ending) if ending != Termination::Checkmate);
    let wait = if is_draw_by_move && !is_answered && !opponent_has_pressed {
        settle.max(DRAW_BY_MOVE)
    } else {
        settle
    };
    let wait = wait_for(game, Some(ply.step.m), wait);
    let has_settled_by_standing = last < following.settled() && wait <= settle && !is_answered;
    match following.reading() {
        _ if has_settled_by_standing => true,
        Some(reading) => reading.has_held(last, wait, context),
        // No move can change in a pause, and a result that the players declared needs no proof.
        None if is_answered || !matches!(verdict.cause, Cause::Move(_) | Cause::Claim(_)) => true,
        None => {
            let stands =
                !is_blind && game.record().position_after(last + 1).board() == context.sensor.board();
            stands && context.alarm.reached(context.sensor.still_since() + wait)
        }
    }
}

fn give_up_waiting(game: &Game, following: &Following, verdict: Verdict, context: &Context) -> Ruling {
    if let Cause::Flag(color) = verdict.cause {
        return refer_flag(game, following, color, verdict.at, context.sensor);
    }
    let last = game.plies()[..verdict.plies].last().map(Ply::numbered);
    Ruling::Refer(context.alarm.now(), Problem::EndingNotConfirmed(last))
}

/// Returns the move of this player's that the reader has seen by `until`, if the flag keeps it off the record.
fn move_made_by(game: &Game, following: &Following, color: Color, until: Moment) -> Option<NumberedMove> {
    let step = following.reading()?.steps_from(game.plies().len()).next()?;
    (step.at <= until && game.position().turn() == color).then(|| NumberedMove::new(game.position(), step.m))
}

fn flag_needs_the_arbiter(
    game: &Game,
    following: &Following,
    color: Color,
    fell: Moment,
    sensor: &Sensor,
) -> bool {
    let rules = game.rules();
    (rules.flag == FlagBy::Arbiter && !rules.unattended)
        || flag_is_in_doubt(game, following, color, fell, sensor)
}

/// Whether something other than this player's slowness may have let their time run out by `at`. If there is no
/// arbiter to ask, the clock decides.
pub fn flag_is_in_doubt(
    game: &Game,
    following: &Following,
    color: Color,
    at: Moment,
    sensor: &Sensor,
) -> bool {
    !game.rules().unattended
        && (!board_agreed_before(game, at, sensor) || button_may_be_dead(game, following, color))
}

fn refer_flag(game: &Game, following: &Following, color: Color, fell: Moment, sensor: &Sensor) -> Ruling {
    let fixes = Difference::new(game.position().board(), sensor.board()).fixes();
    let button_may_be_dead = button_may_be_dead(game, following, color);
    Ruling::Refer(fell, Problem::Flag { color, button_may_be_dead, fixes })
}

fn button_may_be_dead(game: &Game, following: &Following, color: Color) -> bool {
    timekeeper::unpressed_since(game, following.settled()).is_some_and(|first| first.color == color)
}

/// Whether the board agreed with the game at some moment shortly before the flag `fell`. If it did
/// not, a move may have landed unsensed, or the players may have shaken hands.
fn board_agreed_before(game: &Game, fell: Moment, sensor: &Sensor) -> bool {
    let (record, from) = (game.record(), fell - BEFORE_THE_FLAG);
    let mut until = fell;
    for index in (0..=record.plies().len()).rev() {
        let since = record.plies()[..index].last().map_or(from, |ply| ply.step.at.max(from));
        let position = record.position_before(index);
        if sensor.showed(since, until, |board| board == position.board()) {
            return true;
        }
        if since == from {
            break;
        }
        until = since;
    }
    false
}
