//! A *table* is the state machine for one board. It takes inputs and commands, and gives events.
//!
//! The caller passes the time with every call, takes the events afterwards, and calls [`Table::advance`]
//! at [`Table::deadline`]. Each rule acts as of its own due time, however late that call comes, so the
//! same inputs always give the same game.

mod amendments;
mod announcer;
mod board_events;
mod board_health;
mod calendar;
mod carry;
mod command;
mod dgt_clock;
mod false_start;
mod forced_mate;
mod lobby;
pub mod mate_search;
mod mates;
mod memory_games;
mod message;
mod obey;
mod pairing;
mod phases;
mod pick;
mod play;
mod report;
mod restore;
mod view;

#[cfg(test)]
pub mod tests;

use std::sync::Arc;

pub use amendments::{amend, changes, record_without_board};
use announcer::Announcer;
use board_health::{BoardHealth, HealthChange};
pub use calendar::Calendar;
pub use command::{Command, Refusal, RewindTo, Seen};
use dgt_clock::DgtClock;
use lobby::Lobby;
use mates::Mates;
pub use mates::{Answer, Question};
pub use memory_games::{RememberedGame, games_in_memory};
pub use message::{Event, Input};
pub use pick::Pick;
use play::Play;
pub use report::{Occasion, Report};
pub use restore::{Interruption, Remembered};
use shakmaty::{ByColor, Position};
pub use view::{Phase, View};

use crate::game::{Game, Incident, IncidentKind, Medium, Problem, Setup};
use crate::reading::Sensor;
use crate::time::{Alarm, Moment};

/// Puts the board's number before an incident's sentence, as the arbiter reads it.
pub fn for_board(number: u32, text: &str) -> String {
    format!("Board {number}: {text}")
}

#[derive(Debug)]
pub struct Table {
    /// A casual game, which nobody has set up, gets these settings.
    defaults: Arc<Setup>,
    /// This pairing waits until the game on the board is over and the pieces are set up again.
    waiting: Option<Box<Setup>>,
    calendar: Option<Calendar>,
    connected: bool,
    /// The board lies the other way round, so Black has the cable on their left.
    turned: bool,
    sensor: Sensor,
    dgt_clock: DgtClock,
    health: BoardHealth,
    stage: Stage,
    /// The last game is kept until the next has ended, so that it can still be corrected.
    previous: Option<Box<Game>>,
    incidents: Vec<Incident>,
    ignored: ByColor<Option<Moment>>,
    mates: Mates,
    announcer: Announcer,
    events: Vec<Event>,
    now: Moment,
    deadline: Option<Moment>,
}

#[derive(Debug)]
enum Stage {
    Lobby(Box<Lobby>),
    Play(Box<Play>),
    /// The game has ended and is still on show. `disturbed` says that the pieces have been away from the
    /// start position since then, so that finding it now means a new game.
    Over {
        game: Box<Game>,
        disturbed: bool,
        /// The table has not been interrupted since the end, and so has seen how the kings came to stand as they do.
        is_watched: bool,
    },
}

impl Stage {
    fn game(&self) -> Option<&Game> {
        match self {
            Self::Lobby(_) => None,
            Self::Play(play) => Some(&play.game),
            Self::Over { game, .. } => Some(game),
        }
    }

    fn setup(&self) -> &Setup {
        match self {
            Self::Lobby(lobby) => &lobby.setup,
            Self::Play(play) => &play.game.opening().setup,
            Self::Over { game, .. } => &game.opening().setup,
        }
    }
}

impl Table {
    /// Makes a table that is set up for the `first` game. Later games have the same rules, and no names.
    pub fn new(first: &Arc<Setup>, calendar: Option<Calendar>) -> Self {
        Self {
            defaults: first.unnamed(),
            waiting: None,
            calendar,
            connected: false,
            turned: false,
            sensor: Sensor::default(),
            dgt_clock: DgtClock::default(),
            health: BoardHealth::default(),
            stage: Stage::Lobby(Box::new(Lobby::new(Setup::clone(first)))),
            previous: None,
            incidents: Vec::new(),
            ignored: ByColor::default(),
            mates: Mates::default(),
            announcer: Announcer::default(),
            events: Vec::new(),
            now: Moment::default(),
            deadline: None,
        }
    }

    fn casual_game(&self) -> Setup {
        Setup::clone(&self.defaults)
    }

    pub fn calendar_mut(&mut self) -> Option<&mut Calendar> {
        self.calendar.as_mut()
    }

    /// Returns the latest time that the table has been told. If it is given an earlier time, it uses this
    /// one.
    pub fn now(&self) -> Moment {
        self.now
    }

    pub fn deadline(&self) -> Option<Moment> {
        self.deadline
    }

    pub fn advance(&mut self, now: Moment) {
        while let Some(due) = self.deadline.filter(|&due| due <= now) {
            self.now = due;
            self.review();
        }
        self.now = self.now.max(now);
    }

    pub fn handle(&mut self, now: Moment, input: Input) {
        self.advance(now);
        let changed = match input {
            Input::Board(event) => self.take_board_event(event),
            Input::NoBoard => self.see(self.view().position.board().clone()),
            Input::Answer(question, answer) => {
                self.mates.learn(&question, answer);
                true
            }
            Input::Ages(ages) => {
                self.sensor.keep_only(&ages, self.now);
                true
            }
            Input::Equipment(kind, faults) => {
                self.set_incidents(kind, faults.into_iter().map(Problem::Equipment).collect());
                false
            }
        };
        if changed {
            self.review();
        }
    }

    pub fn command(&mut self, now: Moment, command: Command) -> Result<(), Refusal> {
        self.advance(now);
        self.obey(command)?;
        self.review();
        Ok(())
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    /// Replaces the open problems of this kind that belong to no game, and announces the new ones.
    fn set_incidents(&mut self, kind: IncidentKind, problems: Vec<Problem>) {
        self.incidents.retain(|open| open.kind() != kind || problems.contains(&open.problem));
        for problem in problems {
            if !self.incidents.iter().any(|open| open.problem == problem) {
                let incident = Incident { at: self.now, problem };
                self.events.push(Event::Incident(incident.clone()));
                self.incidents.push(incident);
            }
        }
    }

    fn review(&mut self) {
        let mut alarm = Alarm::new(self.now);
        self.mirror_game_without_board();
        self.watch_board_health(&mut alarm);
        while self.seat_waiting(&mut alarm) || self.review_stage(&mut alarm) {}
        self.deadline = alarm.next();
        self.report();
        self.events.extend(self.mates.take_questions().into_iter().map(Event::Ask));
    }

    /// Without a board, the pieces are always where the game has them.
    fn mirror_game_without_board(&mut self) {
        if self.defaults.rules.medium != Medium::Board {
            let position =
                self.game().map_or_else(|| self.awaited_position(), |game| game.position().clone());
            self.sensor.update(position.board().clone(), self.now);
        }
    }

    fn watch_board_health(&mut self, alarm: &mut Alarm) {
        let (game, setup) = (self.stage.game(), self.stage.setup());
        let start = setup.rules.start_position.as_deref();
        let change = self.connected.then(|| self.health.review(game, start, &self.sensor, alarm)).flatten();
        match (change, &mut self.stage) {
            (None, _) => {}
            (Some(HealthChange::Failed), Stage::Play(play)) => play.distrust_board(self.now),
            (Some(HealthChange::Failed), stage) => {
                if let Stage::Lobby(lobby) = stage {
                    lobby.stop_watching();
                }
                self.set_incidents(IncidentKind::FaultyBoard, vec![Problem::FaultyBoard(None)]);
            }
            (Some(HealthChange::Recovered), _) => {
                self.set_incidents(IncidentKind::FaultyBoard, Vec::new());
                self.turn_to_fit_a_spare();
                self.look_for_start();
            }
        }
        if let Stage::Play(play) = &mut self.stage {
            play.note_board_health(self.health.is_faulty(), self.now);
        }
    }

    /// Turns what has been entered in the games into events.
    fn report(&mut self) {
        if let Some(game) = &mut self.previous {
            Announcer::report_past(game, &mut self.events);
        }
        match &mut self.stage {
            Stage::Lobby(_) => {}
            Stage::Play(play) => {
                let settled = if play.game.ending().is_some() { usize::MAX } else { play.settled_plies() };
                self.announcer.report(&mut play.game, settled, &mut self.events);
            }
            Stage::Over { game, .. } => {
                self.announcer.report(game, usize::MAX, &mut self.events);
                self.events.extend(self.previous.take().map(Event::Shelved));
            }
        }
    }
}
