//! Everything that the arbiter can be called for.

use super::{EquipmentFault, IncidentKind};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    /// An incident from a journal, which keeps only its kind and the sentence that the arbiter was given.
    Recorded {
        kind: IncidentKind,
        text: String,
    },
    Equipment(EquipmentFault),
}

impl Problem {
    pub fn kind(&self) -> IncidentKind {
        match self {
            Self::Recorded { kind, .. } => *kind,
            Self::Equipment(fault) => fault.kind(),
        }
    }
}
