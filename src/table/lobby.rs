//! The time before a game. The table waits for the start position, and then for the first move or the
//! arbiter.

use std::time::Duration;

use shakmaty::{Board, Chess, Position};

use super::false_start::FalseStart;
use crate::game::{Incident, Setup};
use crate::reading::{Difference, Reader, Sensor};
use crate::time::{Alarm, Moment};

/// Pieces may be adjusted for this long before the board counts as not set up.
const PATIENCE: Duration = Duration::from_secs(3);
/// This many pieces may be missing from a board that is ready, as they can be in a hand or off-centre.
const FEW_MISSING: usize = 2;
/// An illegal first move may yet be put right. If more squares than this are wrong, reading stops until
/// the start position stands again.
const FEW_WRONG: usize = 4;

#[derive(Debug)]
pub struct Lobby {
    pub setup: Setup,
    /// Moves are read from the time when the start position last stood.
    pub watch: Option<Watch>,
    pub false_start: FalseStart,
}

#[derive(Debug)]
pub struct Watch {
    pub start: Chess,
    pub reader: Reader,
    tidy: Tidiness,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tidiness {
    Tidy,
    Touched(Moment),
    Disturbed,
}

impl Lobby {
    pub fn new(setup: Setup) -> Self {
        Self { setup, watch: None, false_start: FalseStart::default() }
    }

    /// Makes a lobby that goes on reading from `start`, whatever the pieces show.
    pub fn watching(setup: Setup, start: Chess, reader: Reader) -> Self {
        Self { watch: Some(Watch { start, reader, tidy: Tidiness::Tidy }), ..Self::new(setup) }
    }

    pub fn is_ready(&self) -> bool {
        self.watch.as_ref().is_some_and(|watch| watch.tidy != Tidiness::Disturbed)
    }

    /// Forgets what the pieces have shown so far.
    pub fn stop_watching(&mut self) {
        self.watch = None;
        self.false_start.forget_set_up();
    }

    pub fn observe(&mut self, before: &Board, sensor: &Sensor, now: Moment) {
        if let Some(watch) = &mut self.watch {
            watch.reader.observe(before, sensor, now);
        }
    }

    /// If the start position stands, this begins to read afresh and returns true.
    pub fn recognise(&mut self, sensor: &mut Sensor, now: Moment) -> bool {
        let Some(start) = self.setup.rules.starts_from().recognise(sensor.board()) else {
            return false;
        };
        sensor.forget(now);
        self.watch = Some(Watch { reader: Reader::new(start.clone(), now), start, tidy: Tidiness::Tidy });
        true
    }

    /// Returns whether a first move has begun the game.
    pub fn review(&mut self, sensor: &Sensor, alarm: &mut Alarm) -> bool {
        let Some(watch) = &mut self.watch else {
            return false;
        };
        watch.reader.review(sensor, alarm);
        let difference = Difference::new(watch.reader.position().board(), sensor.board());
        if difference.unexplained.is_empty() && difference.missing.count() <= FEW_MISSING {
            watch.tidy = Tidiness::Tidy;
            return watch.reader.plies() > 0 && self.setup.rules.players_start();
        }
        if watch.tidy == Tidiness::Tidy {
            watch.tidy = Tidiness::Touched(alarm.now());
        }
        if matches!(watch.tidy, Tidiness::Touched(since) if alarm.reached(since + PATIENCE)) {
            watch.tidy = Tidiness::Disturbed;
        }
        if watch.tidy == Tidiness::Disturbed && difference.squares().count() > FEW_WRONG {
            self.watch = None;
        }
        false
    }

    /// Returns a new incident if the players have begun although the game cannot.
    pub fn look_for_false_start(&mut self, sensor: &Sensor, alarm: &mut Alarm) -> Option<Incident> {
        let read = self.watch.as_ref().map(|watch| watch.reader.position().board());
        self.false_start.review(&self.setup, read, sensor, alarm)
    }

    /// Returns the position that the pieces should show.
    pub fn position(&self, sensor: &Sensor) -> Chess {
        match &self.watch {
            Some(watch) => watch.reader.position().clone(),
            None => self.setup.rules.starts_from().nearest(sensor.board()),
        }
    }
}
