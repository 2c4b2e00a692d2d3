//! Keeps the record in step with the reader's best reading.
//!
//! A new move goes on the record at first sight, and is replaced as readily. Once it has *settled*,
//! by standing for a while or by being answered, it gives way only to a reading that has settled too.

use std::time::Duration;

use shakmaty::{Bitboard, Board, Move, Position};

use super::Context;
use super::confirmed::{Confirmed, Reversion};
use crate::game::{Cause, Entry, Fact, Game, MoveChange, NumberedMove, Problem, TwoLines, Verdict};
use crate::reading::{Difference, Doubt, MOST_OPEN_PLIES, Reader, Sensor, Step, landing, to_the_centre};
use crate::time::Moment;

/// A piece that has stood for longer than this was surely released (Art. 4.7).
const RELEASED: Duration = Duration::from_secs(5);
/// For this long, a king's move to the centre may turn out to be half of the kings' signal.
pub const HALF_A_SIGNAL: Duration = Duration::from_secs(4);

#[derive(Debug)]
pub struct Following {
    /// No moves are read while the game is paused.
    reading: Option<AlignedReader>,
    /// This many plies have settled.
    settled: usize,
    /// The arbiter or the players have vouched for this many plies, so no ruling waits on them.
    vouched: usize,
    confirmed: Confirmed,
    late_change: Option<LateChange>,
}

/// A reader, and how its moves line up with the record.
#[derive(Debug)]
pub struct AlignedReader {
    reader: Reader,
    /// This many plies were on the record when the reader began.
    offset: usize,
    pub since: Moment,
    /// The record and the reader agree for good on this many plies.
    agreed: usize,
    /// The best reading would replace a settled move, but has not yet settled itself.
    pub disputed: bool,
}

/// Moves that were taken back after they had been released.
#[derive(Debug)]
struct LateChange {
    index: usize,
    steps: Vec<Step>,
    original: NumberedMove,
    at: Moment,
}

impl Following {
    pub fn new(plies: usize) -> Self {
        Self {
            reading: None,
            settled: plies,
            vouched: plies,
            confirmed: Confirmed::up_to(plies),
            late_change: None,
        }
    }

    pub fn reading(&self) -> Option<&AlignedReader> {
        self.reading.as_ref()
    }

    pub fn into_reader(self) -> Option<Reader> {
        self.reading.map(|reading| reading.reader)
    }

    pub fn plies_read(&self) -> Option<usize> {
        self.reading.as_ref().map(AlignedReader::plies)
    }

    pub fn settled(&self) -> usize {
        self.settled
    }

    pub fn vouched(&self) -> usize {
        self.vouched
    }

    pub fn adopt(&mut self, reader: Reader, now: Moment) {
        self.reading = Some(AlignedReader::new(reader, 0, now));
    }

    /// Takes the whole record as right. Unless the game is paused, reading begins again from there.
    pub fn vouch(&mut self, game: &Game, now: Moment) {
        let plies = game.plies().len();
        *self = Self::new(plies);
        if game.pause().is_none() {
            self.reading = Some(AlignedReader::new(Reader::new(game.position().clone(), now), plies, now));
        }
    }

    /// After a restart, the last move on record may have been only a piece on its way. So the board
    /// must confirm it before any ruling rests on it.
    pub fn distrust_last_move(&mut self, game: &Game) {
        self.vouched = self.vouched.saturating_sub(1).max(game.record().floor());
        self.settled = self.vouched;
    }

    pub fn stop(&mut self, game: &Game) {
        self.reading = None;
        self.settled = self.settled.min(game.plies().len());
    }

    pub fn observe(&mut self, before: &Board, sensor: &Sensor, now: Moment) {
        if let Some(reading) = &mut self.reading {
            reading.reader.observe(before, sensor, now);
        }
    }

    /// Brings the record to the best reading, if that is allowed now. If so, returns how many plies
    /// were left as they were.
    pub fn follow(&mut self, game: &mut Game, context: &mut Context) -> Option<usize> {
        let mut reading = self.reading.take()?;
        reading.reader.review(context.sensor, context.alarm);
        let shared = reading.count_shared(game);
        reading.disputed =
            shared < self.settled && !self.lets_settled_move_go(game, &reading, shared, context);
        if !reading.disputed {
            self.confirmed.remember_displaced(
                game,
                shared,
                self.settled,
                reading.unexplained(context.sensor).is_empty(),
            );
            game.revise(shared, reading.steps_from(shared).collect());
            if reading.reader.shows_illegal_act() {
                // Its first half may have passed for a move, and must never be put back on the record.
                self.confirmed = Confirmed::up_to(game.plies().len());
            }
            self.settle(game, &reading, shared, context);
            let doubt = reading.reader.take_doubt();
            if let Some(problem) = doubt.and_then(|doubt| reading.as_problem(&doubt, game, false)) {
                game.raise_incident_once(context.alarm.now(), problem);
            }
        }
        (!self.reading.insert(reading).disputed).then_some(shared)
    }

    /// If `verdict` comes only from a move that was changed after its release, this puts the first
    /// move back, since only the arbiter may let such a change end the game. It then returns that
    /// move and its index.
    pub fn undo_late_change(&mut self, game: &mut Game, verdict: Verdict) -> Option<(usize, NumberedMove)> {
        let caused_it = |change: &mut LateChange| match verdict.cause {
            Cause::Move(_) => verdict.plies == change.index + 1 && self.settled == verdict.plies,
            Cause::Flag(_) => verdict.plies <= change.index + 1 && verdict.at <= change.at,
            _ => false,
        };
        let change = self.late_change.take_if(caused_it)?;
        let played_again =
            game.plies().get(change.index).map(|ply| ply.step.m) == change.steps.first().map(|step| step.m);
        if played_again && matches!(verdict.cause, Cause::Move(_)) {
            return None;
        }
        game.revise(change.index, change.steps);
        self.settled = game.plies().len();
        self.confirmed = Confirmed::up_to(self.settled);
        Some((change.index, change.original))
    }

    pub fn confirm_moves(&mut self, game: &Game, context: &mut Context) {
        self.confirmed.review(game, self.settled, context);
    }

    pub fn has_unconfirmed(&self, game: &Game) -> bool {
        self.confirmed.differs_from(game)
    }

    pub fn revert_to_confirmed(&mut self, game: &mut Game, now: Moment) -> Reversion {
        let reversion = self.confirmed.revert(game, now);
        (self.settled, self.late_change) = (game.plies().len(), None);
        reversion
    }

    fn settle(&mut self, game: &mut Game, reading: &AlignedReader, unchanged: usize, context: &mut Context) {
        let (plies, before) = (game.plies().len(), self.settled.min(unchanged));
        self.settled = before.max(plies.saturating_sub(1));
        if self.settled < plies && reading.has_held(plies - 1, game.rules().settle, context) {
            self.settled = plies;
        }
        // A reply that has settled has declined an offer for good (Art. 9.1.2.1).
        for reply in before.max(1)..self.settled {
            if game.plies()[reply - 1].offered {
                let declined = Fact::Declined(game.plies()[reply].number);
                game.enter(Entry::Fact(context.alarm.now(), declined));
            }
        }
    }

    /// Decides whether the settled ply at `index` gives way to the best reading now. If it does and
    /// had been released, the arbiter is told.
    fn lets_settled_move_go(
        &mut self,
        game: &mut Game,
        reading: &AlignedReader,
        index: usize,
        context: &mut Context,
    ) -> bool {
        let (old, new, now) = (&game.plies()[index], reading.steps_from(index).next(), context.alarm.now());
        let (square, piece) = landing(old.step.m, old.number.color);
        let is_still_there = context.sensor.board().piece_at(square) == Some(piece);
        let left_at =
            if is_still_there { new.map_or(now, |step| step.at) } else { context.sensor.changed_at(square) };
        let stood = left_at - old.step.at;
        let (is_late, is_answered) = (stood > RELEASED, reading.plies() > index + 1);
        let is_illegal = reading.reader.shows_illegal_act();

        // The first half of the kings' signal is no reason to read the moves before it differently.
        let last = reading.steps_from(reading.plies().saturating_sub(1).max(index)).next();
        if is_answered
            && may_be_half_a_signal(game, last.map(|step| step.m))
            && !reading.has_held(reading.plies() - 1, HALF_A_SIGNAL, context)
        {
            return false;
        }
        // Nor is a piece that is knocked aside, or a board that is being cleared. So the new reading
        // must explain every piece.
        let wait = wait_for(game, new.map(|step| step.m), game.rules().settle);
        let mut has_settled =
            || reading.unexplained(context.sensor).is_empty() && reading.has_held(index, wait, context);
        if !(is_illegal || (is_answered && !is_late) || has_settled()) {
            return false;
        }
        if is_late && !game.rules().unattended {
            let (original, steps) =
                (old.numbered(), game.plies()[index..].iter().map(|ply| ply.step).collect());
            let change = match new {
                Some(step) if step.m == old.step.m => None,
                Some(step) => {
                    Some(MoveChange::To(NumberedMove::new(&game.record().position_before(index), step.m)))
                }
                None if is_illegal => Some(MoveChange::MadeIllegal),
                None => Some(MoveChange::TakenBack),
            };
            if let Some(change) = change {
                game.raise_incident(now, Problem::MoveChanged { original, stood, change });
            }
            self.late_change = Some(LateChange { index, steps, original, at: now });
        }
        true
    }
}

impl AlignedReader {
    fn new(reader: Reader, offset: usize, since: Moment) -> Self {
        Self { reader, offset, since, agreed: offset, disputed: false }
    }

    /// Returns how long the game is if the best reading is right.
    pub fn plies(&self) -> usize {
        self.offset + self.reader.plies()
    }

    pub fn difference<'a>(&'a self, sensor: &'a Sensor) -> Difference<'a> {
        Difference::new(self.reader.position().board(), sensor.board())
    }

    pub fn unexplained(&self, sensor: &Sensor) -> Bitboard {
        self.difference(sensor).unexplained
    }

    /// Whether the best reading has had its ply at `index` for as long as `wait`. A move that has not
    /// been answered must also have stayed on its square, since a piece in the air has gone nowhere.
    pub fn has_held(&self, index: usize, wait: Duration, context: &mut Context) -> bool {
        let mut since = self.reader.best_since(index.saturating_sub(self.offset));
        if index + 1 == self.plies()
            && let Some(step) = self.steps_from(index).next()
        {
            let (square, piece) = landing(step.m, !self.reader.position().turn());
            if context.sensor.board().piece_at(square) != Some(piece) {
                return false;
            }
            since = since.max(context.sensor.changed_at(square));
        }
        context.alarm.reached(since + wait)
    }

    /// Returns the problem if another line fits the moves before `verdict` about as well as the record does.
    /// If the two fit equally, the ruling must wait for the arbiter.
    pub fn doubt_before(&self, verdict: Verdict, game: &Game) -> Option<Problem> {
        let plies = verdict.plies.saturating_sub(self.offset);
        let tie = match verdict.cause {
            // If the players have declared the result, a doubt about the moves affects only the scoresheet.
            Cause::Resigned(_) | Cause::Agreement | Cause::IllegalMove(_) => None,
            // A ruling on a move can be due only after the doubt about that move has been reported.
            Cause::Move(_) => self.reader.tie().or_else(|| self.reader.reported_tie()),
            _ => self.reader.tie(),
        };
        match tie.filter(|tie| tie.after < plies) {
            Some(tie) => self.as_problem(&tie, game, true),
            None => self.as_problem(&self.reader.close_rival_within(plies)?, game, false),
        }
    }

    /// Returns `None` if the doubt is about moves that are not on the record.
    fn as_problem(&self, doubt: &Doubt, game: &Game, ruling_waits: bool) -> Option<Problem> {
        let index = self.offset + doubt.after;
        let on_record = game.plies().get(index..)?.iter().map(|ply| ply.step.m);
        // The record lacks the last moves that were read if the game ended before them.
        let recorded: Vec<_> = on_record.take(doubt.read.len()).collect();
        if !doubt.read.starts_with(&recorded) || (recorded.is_empty() && !doubt.read.is_empty()) {
            return None;
        }
        let lines = TwoLines::new(index, &game.record().position_before(index), &recorded, &doubt.other)?;
        Some(Problem::TwoLines { lines: Box::new(lines), ruling_waits })
    }

    /// Returns how many plies the record and the best reading have in common.
    fn count_shared(&mut self, game: &Game) -> usize {
        let recorded = game.plies().iter().skip(self.agreed).map(|ply| ply.step);
        let shared =
            self.agreed + recorded.zip(self.steps_from(self.agreed)).take_while(|(a, b)| a == b).count();
        self.agreed = shared.min(self.offset + self.reader.final_plies());
        // The last few are kept, because a ruling asks how long its move has stood.
        self.reader.forget_before(self.agreed.saturating_sub(self.offset + MOST_OPEN_PLIES));
        shared
    }

    pub fn steps_from(&self, index: usize) -> impl Iterator<Item = Step> + '_ {
        self.reader.steps_from(index.saturating_sub(self.offset))
    }
}

/// Returns how long a move must stand. That is `usual`, or longer if it may be half of the kings' signal.
pub fn wait_for(game: &Game, m: Option<Move>, usual: Duration) -> Duration {
    if may_be_half_a_signal(game, m) { usual.max(HALF_A_SIGNAL) } else { usual }
}

fn may_be_half_a_signal(game: &Game, m: Option<Move>) -> bool {
    game.rules().kings_signal && m.is_some_and(to_the_centre)
}
