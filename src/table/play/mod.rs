//! A game in progress.
//!
//! [`Play`] holds the game and several parts, each of which has one concern and owns the state for
//! it. The parts do not call each other. They tell `Play` what they have found, and `Play` alone stops
//! the clocks, starts them and ends the game. [`Play::review`] gives the order in which they are asked.

mod confirmed;
mod corrections;
mod following;
mod misplaced;
mod missed;
mod official_clock;
mod outage;
mod reset;
mod rulings;
mod score;
mod signal;
mod timekeeper;
mod unattended;
mod unwatched;

pub use corrections::Corrections;
use following::Following;
use misplaced::PieceWatch;
pub use missed::{History, Missed};
use official_clock::OfficialClockWatch;
use outage::{BoardContact, OutageEnd};
use rulings::{Ruling, Rulings};
use shakmaty::{Board, Position};
use signal::{Kings, SignalWatch};
pub use signal::{may_be_put_right, watch_kings_after_the_end};
use timekeeper::Timekeeper;
use unattended::PlayersAct;

use super::Event;
use super::mates::Mates;
use crate::clock::OfficialTimes;
use crate::game::{
    Cause, Ending, Entry, Fact, Game, IncidentKind, Medium, Pause, Ply, Problem, Reverted, Severity, StartBy,
};
use crate::reading::{KingsSignal, Reader, Sensor};
use crate::time::{Alarm, Moment};

/// What the parts may use besides the game, during one review.
pub struct Context<'a> {
    pub sensor: &'a Sensor,
    /// What the DGT clock shows, if it is the official one and can be read.
    pub official_times: Option<OfficialTimes>,
    pub alarm: &'a mut Alarm,
    pub mates: &'a mut Mates,
    /// Events that are announced but not recorded, such as the countdown, are added here.
    pub events: &'a mut Vec<Event>,
}

#[derive(Debug)]
pub struct Play {
    pub game: Game,
    following: Following,
    rulings: Rulings,
    timekeeper: Timekeeper,
    official_clock: OfficialClockWatch,
    contact: BoardContact,
    pieces: PieceWatch,
    signal: SignalWatch,
}

impl Play {
    /// Takes up a game as it stands. The clocks stay as they are, and no moves are being read yet.
    pub fn new(game: Game, now: Moment) -> Self {
        let plies = game.plies().len();
        Self {
            game,
            following: Following::new(plies),
            rulings: Rulings::new(plies),
            timekeeper: Timekeeper::new(now),
            official_clock: OfficialClockWatch::default(),
            contact: BoardContact::default(),
            pieces: PieceWatch::default(),
            signal: SignalWatch::new(now),
        }
    }

    /// Takes up a game from its journal, paused as of `last_alive`. `why` is the incident to raise.
    pub fn restored(game: Game, last_alive: Moment, why: Problem) -> Self {
        let mut play = Self::new(game, last_alive);
        play.following.distrust_last_move(&play.game);
        if matches!(play.game.pause(), Some((_, Pause::For(IncidentKind::DoubtfulMove)))) {
            play.rulings.wait_for_confirmation();
        }
        play.contact = BoardContact::restored(&play.game);
        play.lose_board(last_alive, why);
        play
    }

    /// Goes on with the reader that has watched the board since the pieces were set up.
    pub fn adopt_reader(&mut self, reader: Reader, now: Moment) {
        self.following.adopt(reader, now);
    }

    /// Takes the game apart again. There is a reader unless the game is paused.
    pub fn into_parts(self) -> (Game, Option<Reader>) {
        (self.game, self.following.into_reader())
    }

    /// Gives the arbiter's and the players' commands to this game.
    pub fn corrections<'a>(&'a mut self, sensor: &'a Sensor, now: Moment) -> Corrections<'a> {
        Corrections::new(self, sensor, now)
    }

    pub fn is_paused(&self) -> bool {
        self.game.pause().is_some()
    }

    /// A first move that began the game and is put back leaves no game, unless the arbiter has acted.
    pub fn never_began(&self) -> bool {
        let untouched = self.following.plies_read() == Some(0) && self.game.actions().is_empty();
        untouched && self.game.plies().is_empty() && self.game.opening().by == StartBy::FirstMove
    }

    pub fn settled_plies(&self) -> usize {
        self.following.settled()
    }

    pub fn piece_watch(&self) -> &PieceWatch {
        &self.pieces
    }

    pub fn observe(&mut self, before: &Board, sensor: &Sensor, now: Moment) {
        self.following.observe(before, sensor, now);
        self.contact.observe(before, sensor.board(), now);
    }

    pub fn is_in_outage(&self) -> bool {
        self.contact.is_in_outage()
    }

    pub fn wants_memory(&self) -> bool {
        self.contact.wants_memory()
    }

    pub fn learn_history(&mut self, history: History, now: Moment) {
        self.contact.learn(history, now);
    }

    pub fn review(&mut self, context: &mut Context) {
        let now = context.alarm.now();
        self.review_outage(context);
        let is_blind = self.contact.is_blind();
        if self.game.rules().follows_dgt_clock() {
            let reading_since = self.following.reading().map(|reading| reading.since);
            self.official_clock.review(&mut self.game, reading_since, context);
        }
        if !is_blind {
            match self.signal.review(&self.game, context) {
                Kings::Elsewhere => {}
                // While both kings stand in the centre, nothing else settles, is ruled or raises an incident.
                Kings::Waiting => return,
                Kings::Signal(signal) => self.take_signal(signal, context),
            }
        }
        if let Some(unchanged) = self.following.follow(&mut self.game, context) {
            self.rulings.forget_from(unchanged);
        }
        self.timekeeper.call_times(&self.game, context);
        self.rule(context);
        if let Some((at, point)) = timekeeper::due_pause_point(&self.game, self.following.settled()) {
            self.pause(at, Pause::Point(point));
        }
        if self.game.ending().is_some() || is_blind {
            return;
        }
        self.following.confirm_moves(&self.game, context);
        if let Some(problem) = self.pieces.review(&mut self.game, &self.following, context) {
            self.call_arbiter(now, problem);
        }
        let absent = timekeeper::absent_player(&self.game, context.alarm);
        let unpressed = timekeeper::unpressed_since(&self.game, self.following.settled());
        let endless = rulings::may_be_drawn(&self.game, self.following.settled());
        for problem in [absent, unpressed.map(Problem::ClockNotPressed), endless].into_iter().flatten() {
            self.game.raise_incident_once(now, problem);
        }
        self.watch_for_reset(context);
        let rules = self.game.rules();
        if rules.unattended
            && rules.medium == Medium::Board
            && self.game.ending().is_none()
            && !self.is_in_outage()
            && let Some(act) = unattended::review(&self.game, context)
        {
            self.follow_the_players(act, context);
        }
    }

    fn follow_the_players(&mut self, act: PlayersAct, context: &mut Context) {
        let now = context.alarm.now();
        match act {
            PlayersAct::GoOn(steps) => self.game.revise(self.game.plies().len(), steps),
            PlayersAct::TakeBack(plies) => {
                self.game.enter(Entry::Rewind { at: now, plies, keep_clocks: true });
                let last = self.game.plies().last().map(Ply::label).unwrap_or_default();
                self.game.note(now, format!("The players took the moves after {last} back"));
                self.rulings.forget_from(plies);
            }
        }
        self.go_on(now);
        // The game runs again, so the parts must say when they next need a review.
        self.review(context);
    }

    /// Ends a pause. That closes the incidents, and lets a flag stand if the game was paused for it.
    fn go_on(&mut self, now: Moment) {
        let no_move_since = |since| self.game.plies().last().is_none_or(|ply| ply.step.at < since);
        let first_fell = match self.game.pause() {
            Some((since, Pause::For(IncidentKind::Flag))) if no_move_since(since) => since,
            _ => now,
        };
        self.rulings.uphold_flag(now, first_fell);
        self.game.clear(|_| true);
        self.run(now);
    }

    /// Pauses the game as of `at`, the board's last sign of life, unless it is paused already.
    pub fn lose_board(&mut self, at: Moment, why: Problem) {
        self.contact.lose(at, self.is_paused());
        if !self.is_paused() {
            self.pause(at, Pause::For(IncidentKind::Outage));
        }
        self.game.raise_incident(at, why);
    }

    pub fn regain_board(&mut self, now: Moment) {
        self.contact.regain(now);
        self.signal.ignore_until(now);
    }

    /// Keeps the game paused when its board is back, even if the outage was short.
    pub fn leave_to_the_arbiter(&mut self) {
        self.contact.forbid_resuming();
    }

    /// Pauses the game because its board reports noise, and strikes out what the noise may have made.
    pub fn distrust_board(&mut self, now: Moment) {
        self.revert_to_confirmed(now, |reverted| Problem::FaultyBoard(Some(reverted)));
    }

    pub fn note_board_health(&mut self, is_faulty: bool, now: Moment) {
        if self.contact.set_faulty(is_faulty) && !is_faulty {
            self.signal.ignore_until(now);
        }
    }

    /// Raises an incident. If it is one that stops play, the clocks stop as of `at`.
    pub fn call_arbiter(&mut self, at: Moment, problem: Problem) {
        if problem.severity() == Severity::StopsPlay {
            if self.game.pause().is_none_or(|(since, _)| at < since) {
                self.pause(at, Pause::For(problem.kind()));
            }
            self.leave_to_the_arbiter();
        }
        self.game.raise_incident(at, problem);
    }

    fn pause(&mut self, at: Moment, why: Pause) {
        self.game.enter(Entry::Fact(at, Fact::Pause(why)));
        self.following.stop(&self.game);
    }

    fn run(&mut self, now: Moment) {
        self.game.enter(Entry::Fact(now, Fact::Run));
        self.contact.end_outage();
        self.pieces.drop_advice();
        self.vouch(now);
    }

    /// Takes the record as certainly right, and drops every other reading of the moves so far.
    fn vouch(&mut self, now: Moment) {
        self.following.vouch(&self.game, now);
        self.rulings.forget_from(self.game.plies().len());
        self.rulings.confirm();
    }

    fn end(&mut self, ending: Ending) {
        self.game.clear(|kind| !kind.outlasts_the_game());
        self.game.conclude(ending);
    }

    fn rule(&mut self, context: &mut Context) {
        match self.rulings.review(&mut self.game, &mut self.following, self.contact.is_blind(), context) {
            None => {}
            Some(Ruling::End(ending)) => self.end(ending),
            // A flag that a new time control has brought down is found again at each review of the paused game.
            Some(Ruling::Refer(_, problem))
                if self.is_paused() && self.game.incidents().is_open(&problem) => {}
            Some(Ruling::Refer(at, problem)) => {
                let gave_up_waiting = matches!(problem, Problem::EndingNotConfirmed(_));
                self.call_arbiter(at, problem);
                // No move can change in the pause, so a resignation or an agreement can now be ruled.
                if gave_up_waiting {
                    self.rule(context);
                }
            }
        }
    }

    fn review_outage(&mut self, context: &mut Context) {
        let now = context.alarm.now();
        let Some(OutageEnd { missed, stays_paused }) = self.contact.review(&self.game, context) else {
            return;
        };
        if let Some(missed) = missed {
            self.rulings.forget_from(missed.keep);
            missed.enter_into(&mut self.game, now);
            self.vouch(now);
        }
        if let Some(recovery) = stays_paused {
            let mismatch = unwatched::mismatch(self.game.position(), context.sensor);
            self.game.raise_incident(now, Problem::BoardBack(recovery, mismatch));
        } else {
            self.game.clear(|kind| kind == IncidentKind::Outage);
            self.run(now);
        }
    }

    fn take_signal(&mut self, signal: KingsSignal, context: &mut Context) {
        let real_plies = signal::plies_before(signal, &self.game, self.following.vouched(), context.sensor);
        let position = self.game.record().position_before(real_plies);
        if self.game.verdict(signal.at).is_none() && signal.may_be_a_step(position.board(), context.sensor) {
            return self.call_arbiter(signal.at, Problem::SignalOrStep);
        }
        self.game.revise(real_plies, Vec::new());
        self.vouch(context.alarm.now());
        // If something ended the game before the signal, that decides it. A flag is the exception: with
        // the kings on their way it is usually left to the arbiter, and then the signal still counts.
        match self.game.verdict(signal.at) {
            Some(verdict) if matches!(verdict.cause, Cause::Flag(_)) => self.rule(context),
            Some(_) => return,
            None => {}
        }
        if self.game.ending().is_none()
            && let Err(problem) = signal::declare(signal, &mut self.game)
        {
            self.call_arbiter(signal.at, problem);
        }
    }

    fn watch_for_reset(&mut self, context: &mut Context) {
        let (sensor, now) = (context.sensor, context.alarm.now());
        let is_set_up = reset::is_set_up(&self.game, sensor);
        // Without an arbiter, players who set the pieces up after the game's last move have confirmed it.
        if is_set_up && self.game.rules().unattended && self.game.verdict(now).is_some() {
            self.vouch(now);
            return self.rule(context);
        }
        if self.following.has_unconfirmed(&self.game)
            && (is_set_up || reset::pieces_are_going_home(&self.game, &self.following, sensor, now))
        {
            self.revert_to_confirmed(now, Problem::PiecesReset);
        }
        if is_set_up && let Some(ending) = reset::given_up(&self.game, context) {
            self.end(ending);
        }
    }

    fn revert_to_confirmed(&mut self, now: Moment, problem: impl FnOnce(Reverted) -> Problem) {
        let reversion = self.following.revert_to_confirmed(&mut self.game, now);
        self.rulings.forget_from(reversion.unchanged);
        self.call_arbiter(reversion.since, problem(reversion.moves));
    }
}
