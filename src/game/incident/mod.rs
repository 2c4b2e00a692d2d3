//! Calls for the arbiter, and what he did.

mod equipment;
mod problem;
mod words;

pub use equipment::EquipmentFault;
pub use problem::Problem;

use crate::time::Moment;

/// A restless board must not make a game grow while nobody moves.
const MOST_OF_A_KIND_A_PLY: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
}

impl IncidentKind {
    pub const ALL: [Self; 16] = [
        Self::Position,
        Self::DoubtfulMove,
        Self::MoveChanged,
        Self::KingsSignal,
        Self::Flag,
        Self::Unproven,
        Self::Call,
        Self::Outage,
        Self::Printer,
        Self::Storage,
        Self::Mail,
        Self::Speech,
        Self::DefaultTime,
        Self::Broadcast,
        Self::ClockButton,
        Self::FaultyBoard,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Position => "position",
            Self::DoubtfulMove => "doubtful-move",
            Self::MoveChanged => "move-changed",
            Self::KingsSignal => "kings-signal",
            Self::Flag => "flag",
            Self::Unproven => "unproven",
            Self::Call => "call",
            Self::Outage => "outage",
            Self::Printer => "printer",
            Self::Storage => "storage",
            Self::Mail => "mail",
            Self::Speech => "speech",
            Self::DefaultTime => "default-time",
            Self::Broadcast => "broadcast",
            Self::ClockButton => "clock-button",
            Self::FaultyBoard => "faulty-board",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Incident {
    pub at: Moment,
    pub problem: Problem,
}

impl Incident {
    pub fn recorded(kind: IncidentKind, at: Moment, text: String) -> Self {
        Self { at, problem: Problem::Recorded { kind, text } }
    }

    pub fn kind(&self) -> IncidentKind {
        self.problem.kind()
    }

    /// One sentence that says what to do, to follow "Board 4: ".
    pub fn text(&self) -> String {
        self.problem.to_string()
    }
}

/// A command of the arbiter's, as the organizer's sheet lists it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Action {
    pub at: Moment,
    pub text: String,
    /// It altered the moves, the clocks or a result, as a mere pause does not.
    pub corrects: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Incidents {
    /// Each with the number of plies played when it was raised.
    log: Vec<(usize, Incident)>,
    /// At most one of a kind, the newest last.
    open: Vec<Incident>,
}

impl Incidents {
    pub fn all(&self) -> impl Iterator<Item = &Incident> {
        self.log.iter().map(|(_, incident)| incident)
    }

    pub fn open(&self) -> &[Incident] {
        &self.open
    }

    pub(super) fn raise(&mut self, plies: usize, incident: &Incident) {
        self.clear(incident.kind());
        self.open.push(incident.clone());
        let this_ply = self.log.iter().enumerate().rev().take_while(|(_, (then, _))| *then == plies);
        let alike: Vec<_> =
            this_ply.filter(|(_, (_, old))| old.kind() == incident.kind()).map(|(index, _)| index).collect();
        if alike.len() >= MOST_OF_A_KIND_A_PLY {
            self.log.remove(alike[0]);
        }
        self.log.push((plies, incident.clone()));
    }

    pub(super) fn clear(&mut self, kind: IncidentKind) {
        self.open.retain(|incident| incident.kind() != kind);
    }
}
