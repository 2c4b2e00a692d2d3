//! A game in progress. Its rules are in the files beside this one, and `review` gives their order.

use shakmaty::{Board, Position};

use super::Event;
use super::follow::{Follower, LateChange};
use super::mates::Mates;
use super::outage::Outage;
use super::timekeeping::Caller;
use super::unconfirmed::Confirmed;
use crate::game::{Ending, Entry, Fact, Game, IncidentKind, Medium, Pause, Score};
use crate::reading::{Difference, Reader, Sensor};
use crate::time::{Alarm, Moment};

/// What a rule may look at besides the game.
pub struct Scene<'a> {
    pub sensor: &'a Sensor,
    pub alarm: &'a mut Alarm,
    pub mates: &'a mut Mates,
    /// For what is said and not recorded.
    pub events: &'a mut Vec<Event>,
}

#[derive(Debug)]
pub struct Play {
    pub game: Game,
    /// `None` while paused.
    pub follower: Option<Follower>,
    pub outage: Option<Outage>,
    pub board_is_faulty: bool,
    pub settled: usize,
    /// Plies that the arbiter or the players have vouched for, so that no ruling waits on them.
    pub vouched: usize,
    pub confirmed: Confirmed,
    /// Plies after which the position is known not to be dead.
    pub alive: usize,
    pub late_change: Option<LateChange>,
    /// Kings that were in the centre by then have had their say.
    pub signals_heard: Moment,
    /// A flag that the arbiter let stand by resuming: when he did, and when it had fallen.
    pub upheld_flag: Option<(Moment, Moment)>,
    /// A verdict rests on doubtful moves, and waits for his word.
    pub awaits_arbiter: bool,
    /// The open `position` incident, as the pieces stand now.
    pub advice: Option<String>,
    pub caller: Caller,
    /// Pieces that have long gone unsensed.
    pub unsensed: Option<String>,
}

impl Play {
    /// Takes up a game as it stands, with the clocks as they are and no reading under way.
    pub fn new(game: Game, now: Moment) -> Self {
        let plies = game.plies().len();
        Self {
            game,
            follower: None,
            outage: None,
            board_is_faulty: false,
            settled: plies,
            vouched: plies,
            confirmed: Confirmed::up_to(plies),
            alive: plies.saturating_sub(1),
            late_change: None,
            signals_heard: now,
            upheld_flag: None,
            awaits_arbiter: false,
            advice: None,
            caller: Caller::new(now),
            unsensed: None,
        }
    }

    pub fn is_paused(&self) -> bool {
        self.game.pause().is_some()
    }

    pub fn observe(&mut self, before: &Board, sensor: &Sensor, now: Moment) {
        if let Some(follower) = &mut self.follower {
            follower.reader.observe(before, sensor, now);
        }
    }

    pub fn review(&mut self, scene: &mut Scene) {
        self.review_outage(scene);
        if !self.is_blind() && self.kings_hold_everything(scene) {
            return;
        }
        self.follow(scene);
        self.call_times(scene);
        self.rule(scene);
        self.stop_at_pause_point();
        if self.game.ending().is_none() && !self.is_blind() {
            self.confirm_moves(scene);
            self.watch_position(scene);
            self.watch_default_time(scene);
            self.watch_clock_button(scene.alarm.now());
            self.watch_for_reset(scene);
        }
    }

    /// Leaves one reading: the record.
    pub fn vouch(&mut self, sensor: &Sensor, now: Moment) {
        let plies = self.game.plies().len();
        (self.settled, self.vouched, self.late_change) = (plies, plies, None);
        self.confirmed = Confirmed::up_to(plies);
        (self.alive, self.awaits_arbiter) = (self.alive.min(plies), false);
        if !self.is_paused() {
            self.follower =
                Some(Follower::new(Reader::new(self.game.position().clone(), sensor, now), plies, now));
        }
    }

    pub fn pause(&mut self, at: Moment, why: Pause) {
        self.game.enter(Entry::Fact(at, Fact::Pause(why)));
        self.follower = None;
        self.settled = self.settled.min(self.game.plies().len());
    }

    /// Stops the clocks, as of `at`, and calls the arbiter.
    pub fn refer(&mut self, kind: IncidentKind, at: Moment, text: String) {
        if self.game.pause().is_none_or(|(since, _)| at < since) {
            self.pause(at, Pause::For(kind));
        }
        self.leave_to_the_arbiter();
        self.game.raise(kind, at, text);
    }

    pub fn run(&mut self, sensor: &Sensor, now: Moment) {
        self.game.enter(Entry::Fact(now, Fact::Run));
        (self.outage, self.advice) = (None, None);
        self.vouch(sensor, now);
    }

    pub fn end(&mut self, ending: Ending) {
        // These can put the result itself in question, so they outlast the game.
        let lasting = [IncidentKind::DoubtfulMove, IncidentKind::MoveChanged, IncidentKind::Unproven];
        self.game.clear(|kind| !lasting.contains(&kind));
        conclude(&mut self.game, ending);
    }

    pub fn difference<'a>(&'a self, sensor: &'a Sensor) -> Difference<'a> {
        Difference::new(self.game.position().board(), sensor.board())
    }
}

/// Ends a game and orders its sheets. Without moves or a played result they are only filed.
pub fn conclude(game: &mut Game, ending: Ending) {
    let print = !matches!(ending.score, Score::Forfeit(_) | Score::Unfinished)
        && game.rules().medium != Medium::Clock;
    game.enter(Entry::Ended(ending));
    game.enter(Entry::Sheets { print });
}
