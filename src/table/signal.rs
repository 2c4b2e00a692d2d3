//! The kings' signal as a result, and the moves that were only part of it.

use std::time::Duration;

use shakmaty::{Position, Role};

use super::follow::HALF_A_SIGNAL;
use super::play::{Play, Scene};
use crate::game::{Cause, Entry, Fact, Game, IncidentKind, Ply, Score, Termination};
use crate::reading::{KingsSignal, Sensor, Shown, landing, to_the_centre};
use crate::time::{Alarm, Moment};

const MUST_STAND: Duration = Duration::from_secs(3);
/// A king's move to the centre this soon before the signal stays, but in doubt.
const PERHAPS_HALF: Duration = Duration::from_secs(15);
/// A king that left a square this soon was only crossing it.
const CROSSING: Duration = Duration::from_millis(700);
/// For this long after the players have declared a result, the kings may still be put right.
const SECOND_THOUGHTS: Duration = Duration::from_mins(2);

/// Whether the kings can still put this finished game's result in doubt. Only a result that the
/// players declared can be a slip of theirs.
pub fn may_be_put_right(game: &Game, now: Moment) -> bool {
    game.rules().kings_signal
        && game.ending().is_some_and(|ending| {
            matches!(ending.termination, Termination::Resignation | Termination::Agreement)
                && now - ending.at <= SECOND_THOUGHTS
        })
}

/// A ruling is never revised, so the arbiter is called if the kings come to show another result.
pub fn watch_kings_after_the_end(game: &mut Game, sensor: &Sensor, alarm: &mut Alarm) {
    let is_later = |signal: &KingsSignal| game.ending().is_some_and(|ending| signal.at > ending.at);
    let Some(signal) = KingsSignal::on(sensor).filter(is_later) else {
        return;
    };
    let (recorded, shown) = match signal.shown() {
        Shown::Win(winner) => (game.score(), Score::Win(winner)),
        Shown::Draw => (game.score(), Score::Draw),
    };
    if shown == recorded || !may_be_put_right(game, alarm.now()) || !alarm.reached(signal.at + MUST_STAND) {
        return;
    }
    let text = format!(
        "the result is recorded as {recorded}, but the kings now show {shown}; ask the players, and set the result if it is wrong"
    );
    if !game.incidents().all().any(|incident| incident.text() == text) {
        game.raise(IncidentKind::KingsSignal, signal.at, text);
    }
}

impl Play {
    /// While both kings stand in the centre, nothing else settles, is ruled or raises an incident.
    pub(super) fn kings_hold_everything(&mut self, scene: &mut Scene) -> bool {
        let signal = KingsSignal::on(scene.sensor).filter(|_| self.game.rules().kings_signal);
        let Some(signal) = signal.filter(|signal| signal.at > self.signals_heard) else {
            return false;
        };
        if !scene.alarm.reached(signal.at + MUST_STAND) {
            return true;
        }
        self.signals_heard = signal.at;
        self.take_signal(signal, scene);
        false
    }

    fn take_signal(&mut self, signal: KingsSignal, scene: &mut Scene) {
        let real_plies = self.plies_before(signal, scene);
        let position = self.game.record().position_before(real_plies);
        if self.game.record().verdict(signal.at).is_none()
            && signal.may_be_a_step(position.board(), scene.sensor)
        {
            let text = "the kings stand side by side in the centre; set the result if that is a signal, or else have the illegal move put back and resume";
            return self.refer(IncidentKind::KingsSignal, signal.at, text.to_owned());
        }
        self.game.revise(real_plies, Vec::new());
        self.vouch(scene.sensor, scene.alarm.now());
        // An earlier event comes first, except that a flag is doubtful with the kings on their way.
        match self.game.record().verdict(signal.at) {
            Some(verdict) if matches!(verdict.cause, Cause::Flag(_)) => self.rule(scene),
            Some(_) => return,
            None => {}
        }
        if self.game.ending().is_some() {
            return;
        }
        self.doubt_last_king_move(signal.at);
        match signal.shown() {
            Shown::Win(winner) => self.game.enter(Entry::Fact(signal.at, Fact::Resign(!winner))),
            Shown::Draw if self.game.record().standing().may_agree(self.game.rules()) => {
                self.game.enter(Entry::Fact(signal.at, Fact::Agree));
            }
            Shown::Draw => {
                let first = self.game.rules().agreement_from_move;
                let text = format!(
                    "the kings show a draw, which is barred until both have made move {first}; have them put back and resume, or set the result"
                );
                self.refer(IncidentKind::KingsSignal, signal.at, text);
            }
        }
    }

    /// How many plies are left once the kings' ways to the centre are struck out.
    fn plies_before(&self, signal: KingsSignal, scene: &Scene) -> usize {
        let part_of_it = |ply: &&Ply| {
            let (m, at) = (ply.step.m, ply.step.at);
            let crossed =
                m.role() == Role::King && !m.is_castle() && scene.sensor.changed_at(m.to()) - at < CROSSING;
            // A piece cleared away to make room can pass for one that went where a king then took it.
            let (square, piece) = landing(m, ply.number.color);
            let never_seen =
                !scene.sensor.showed(at - CROSSING, signal.at, |board| board.piece_at(square) == Some(piece));
            signal.at - at <= HALF_A_SIGNAL && (to_the_centre(m) || crossed || never_seen)
        };
        let open = &self.game.plies()[self.vouched..];
        self.game.plies().len() - open.iter().rev().take_while(part_of_it).count()
    }

    fn doubt_last_king_move(&mut self, signal: Moment) {
        let last = self.game.plies().last();
        if let Some(ply) =
            last.filter(|ply| to_the_centre(ply.step.m) && signal - ply.step.at <= PERHAPS_HALF)
        {
            let text = format!(
                "ask the players whether {} was a move, as recorded, or half of the kings' signal",
                ply.label()
            );
            self.game.raise(IncidentKind::DoubtfulMove, signal, text);
        }
    }
}
