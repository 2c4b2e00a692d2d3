//! What can go wrong with the equipment around a game, such as the printer or the disk.

use super::IncidentKind;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EquipmentFault {
    /// A fault that the daemon has put into words itself.
    Worded(IncidentKind, String),
}

impl EquipmentFault {
    pub fn kind(&self) -> IncidentKind {
        match self {
            Self::Worded(kind, _) => *kind,
        }
    }
}
