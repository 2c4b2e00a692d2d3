//! The sentences for faults of the equipment.

use std::fmt;

use crate::game::incident::EquipmentFault;

impl fmt::Display for EquipmentFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Worded(_, text) => f.write_str(text),
        }
    }
}
