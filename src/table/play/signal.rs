//! The kings' signal, by which the players show their result with both kings in the centre.

use std::time::Duration;

use shakmaty::Role;

use super::Context;
use super::following::HALF_A_SIGNAL;
use crate::game::{Entry, Fact, Game, Ply, Problem, Score, Termination};
use crate::reading::{KingsSignal, Sensor, Shown, landing, to_the_centre};
use crate::time::{Alarm, Moment};

const MUST_STAND: Duration = Duration::from_secs(3);
/// A king's move to the centre that came this soon before the signal stays on the record, but is doubted.
const PERHAPS_HALF: Duration = Duration::from_secs(15);
/// A king that left a square this soon was only crossing it.
const CROSSING: Duration = Duration::from_millis(700);
/// For this long after the players have declared a result, the kings may still be put right.
const SECOND_THOUGHTS: Duration = Duration::from_mins(2);

#[derive(Debug)]
pub struct SignalWatch {
    /// Kings that were in the centre by this time give no further signal.
    ignored_until: Moment,
}

pub enum Kings {
    Elsewhere,
    /// Both are in the centre, but have not stood there for long enough yet.
    Waiting,
    Signal(KingsSignal),
}

impl SignalWatch {
    pub fn new(now: Moment) -> Self {
        Self { ignored_until: now }
    }

    /// Call this when the board can be believed again. Nobody saw how kings that now stand in the
    /// centre came there, or what was played first, so they must decide nothing.
    pub fn ignore_until(&mut self, now: Moment) {
        self.ignored_until = now;
    }

    /// Gives each signal once.
    pub fn review(&mut self, game: &Game, context: &mut Context) -> Kings {
        let is_new = |signal: &KingsSignal| game.rules().kings_signal && signal.at > self.ignored_until;
        match KingsSignal::on(context.sensor).filter(is_new) {
            None => Kings::Elsewhere,
            Some(signal) if context.alarm.reached(signal.at + MUST_STAND) => {
                self.ignored_until = signal.at;
                Kings::Signal(signal)
            }
            Some(_) => Kings::Waiting,
        }
    }
}

/// Returns how many plies are left once the kings' ways to the centre are struck out.
pub fn plies_before(signal: KingsSignal, game: &Game, vouched: usize, sensor: &Sensor) -> usize {
    let is_part_of_it = |ply: &&Ply| {
        let (m, at) = (ply.step.m, ply.step.at);
        let only_crossed =
            m.role() == Role::King && !m.is_castle() && sensor.changed_at(m.to()) - at < CROSSING;
        // A piece that was cleared away to make room can be read as moving to where a king then took it.
        let (square, piece) = landing(m, ply.number.color);
        let never_seen =
            !sensor.showed(at - CROSSING, signal.at, |board| board.piece_at(square) == Some(piece));
        signal.at - at <= HALF_A_SIGNAL && (to_the_centre(m) || only_crossed || never_seen)
    };
    game.plies().len() - game.plies()[vouched..].iter().rev().take_while(is_part_of_it).count()
}

/// Enters the resignation or the agreement that the kings show. A draw that is barred is the error.
pub fn declare(signal: KingsSignal, game: &mut Game) -> Result<(), Problem> {
    let may_be_half = |ply: &&Ply| to_the_centre(ply.step.m) && signal.at - ply.step.at <= PERHAPS_HALF;
    if let Some(last) = game.plies().last().filter(may_be_half) {
        game.raise_incident(signal.at, Problem::MoveOrSignal(last.numbered()));
    }
    let fact = match signal.shown() {
        Shown::Win(winner) => Fact::Resign(!winner),
        Shown::Draw if game.record().standing().may_agree(game.rules()) => Fact::Agree,
        Shown::Draw => return Err(Problem::DrawBarred { until_move: game.rules().agreement_from_move }),
    };
    game.enter(Entry::Fact(signal.at, fact));
    Ok(())
}

/// Whether the kings can still put this finished game's result in doubt. Only a result that the
/// players declared can be a slip of theirs.
pub fn may_be_put_right(game: &Game, now: Moment) -> bool {
    game.rules().kings_signal
        && game.ending().is_some_and(|ending| {
            let was_declared = match ending.termination {
                Termination::Resignation | Termination::Agreement => true,
                Termination::Time => game.rules().follows_dgt_clock(),
                _ => false,
            };
            was_declared && now - ending.at <= SECOND_THOUGHTS
        })
}

/// A ruling is never revised, so the arbiter is called if the kings come to show another result.
pub fn watch_kings_after_the_end(game: &mut Game, sensor: &Sensor, alarm: &mut Alarm) {
    let is_later = |signal: &KingsSignal| game.ending().is_some_and(|ending| signal.at > ending.at);
    let Some(signal) = KingsSignal::on(sensor).filter(is_later) else {
        return;
    };
    let shown = match signal.shown() {
        Shown::Win(winner) => Score::Win(winner),
        Shown::Draw => Score::Draw,
    };
    if shown != game.score() && may_be_put_right(game, alarm.now()) && alarm.reached(signal.at + MUST_STAND) {
        game.raise_incident_once(signal.at, Problem::SignalChanged { recorded: game.score(), shown });
    }
}
