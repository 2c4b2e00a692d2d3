//! Incidents, which are calls for the arbiter, and the arbiter's actions.
//!
//! An incident is data: a [`Problem`] and the time at which it arose. Only `words` makes a sentence of it.

mod described;
pub mod equipment;
mod problem;
mod two_lines;
mod words;

use described::Described;
pub use equipment::EquipmentFault;
pub use problem::{Cure, Mismatch, MoveChange, Problem, Recovery, Reverted, Severity};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};
pub use two_lines::{LinesInWords, TwoLines, WhichLine};
pub use words::{BOARD_IS_FAULTY, BOARD_IS_SILENT, how_long_barred};

use crate::time::Moment;

/// A game keeps only this many incidents of one kind between two moves, so that a restless board
/// cannot make it grow without limit.
const MOST_OF_A_KIND_A_PLY: usize = 5;

/// The names of the kinds are stored in journals and sent over D-Bus, so they must never change.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Display,
    EnumString,
    IntoStaticStr,
    Serialize,
    Deserialize,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum IncidentKind {
    Position,
    DoubtfulMove,
    MoveChanged,
    KingsSignal,
    Flag,
    Unproven,
    Call,
    Outage,
    Printer,
    Storage,
    Mail,
    Speech,
    DefaultTime,
    Broadcast,
    ClockButton,
    FaultyBoard,
    OfficialClock,
    Battery,
    UnusableBoard,
    MayDraw,
    Cluster,
}

impl IncidentKind {
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    /// Whether an incident of this kind can put the result in question, and so stays open after the game.
    pub fn outlasts_the_game(self) -> bool {
        matches!(self, Self::DoubtfulMove | Self::MoveChanged | Self::Unproven)
    }

    /// Whether this kind describes how things stand now, so that a new incident replaces the last.
    /// Incidents of the other kinds are about separate events, and all stay open.
    fn describes_the_present(self) -> bool {
        matches!(
            self,
            Self::Position
                | Self::Outage
                | Self::Flag
                | Self::FaultyBoard
                | Self::KingsSignal
                | Self::OfficialClock
        )
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Described", into = "Described")]
pub struct Incident {
    pub at: Moment,
    pub problem: Problem,
}

impl Incident {
    /// Makes an incident of what a journal has stored.
    pub fn recorded(kind: IncidentKind, at: Moment, text: String, lines: Option<TwoLines>) -> Self {
        Self { at, problem: Problem::Recorded { kind, text, lines: lines.map(Box::new) } }
    }

    pub fn kind(&self) -> IncidentKind {
        self.problem.kind()
    }

    /// Returns one sentence that says what happened and what to do. It is written to follow "Board 4: ".
    pub fn text(&self) -> String {
        self.problem.to_string()
    }

    /// An incident from a journal has only its sentence, so that is what is compared.
    fn is_about(&self, problem: &Problem) -> bool {
        self.kind() == problem.kind() && (self.problem == *problem || self.text() == problem.to_string())
    }
}

/// A command of the arbiter's, as the organizer's sheet lists it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Action {
    pub at: Moment,
    pub text: String,
    /// Whether it altered the moves, the clocks or a result. A mere pause does not.
    pub corrects: bool,
}

/// The incidents of one game.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Incidents {
    /// Every incident is kept here, with the number of plies that had been played when it was raised.
    log: Vec<(usize, Incident)>,
    /// These incidents still need the arbiter. The newest is last.
    open: Vec<Incident>,
}

impl Incidents {
    pub fn all(&self) -> impl Iterator<Item = &Incident> {
        self.log.iter().map(|(_, incident)| incident)
    }

    pub fn open(&self) -> &[Incident] {
        &self.open
    }

    pub fn was_raised(&self, problem: &Problem) -> bool {
        self.all().any(|incident| incident.is_about(problem))
    }

    pub fn is_open(&self, problem: &Problem) -> bool {
        self.open.iter().any(|incident| incident.is_about(problem))
    }

    pub(super) fn raise(&mut self, plies: usize, incident: &Incident) {
        let kind = incident.kind();
        // An answer names its doubt by the move, so only the newest doubt at each move stays open.
        let parting = |incident: &Incident| incident.problem.lines().map(|lines| lines.after);
        let is_replaced = |old: &Incident| {
            kind.describes_the_present()
                || old.is_about(&incident.problem)
                || parting(old).is_some_and(|after| Some(after) == parting(incident))
        };
        self.open.retain(|old| !(old.kind() == kind && is_replaced(old)));
        self.open.push(incident.clone());
        // When the arbiter picks a line, the game's other doubts are closed with that one and then opened again.
        let is_reopened = kind == IncidentKind::DoubtfulMove
            && self.all().any(|old| old.at == incident.at && old.is_about(&incident.problem));
        if !is_reopened {
            self.add_to_log(plies, incident);
        }
    }

    fn add_to_log(&mut self, plies: usize, incident: &Incident) {
        let kind = incident.kind();
        let this_ply = self.log.iter().enumerate().rev().take_while(|(_, (then, _))| *then == plies);
        let alike: Vec<_> =
            this_ply.filter(|(_, (_, old))| old.kind() == kind).map(|(index, _)| index).collect();
        if alike.len() >= MOST_OF_A_KIND_A_PLY {
            let (_, dropped) = self.log.remove(alike[0]);
            self.open.retain(|old| *old != dropped || old == incident);
        }
        self.log.push((plies, incident.clone()));
    }

    pub(super) fn clear(&mut self, kind: IncidentKind) {
        self.open.retain(|incident| incident.kind() != kind);
    }
}
