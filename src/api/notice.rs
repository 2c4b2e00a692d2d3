//! What the other parts of the daemon report back to a table.

use std::fmt;

use tokio::sync::mpsc;

use super::Hardware;
use crate::game::equipment::{EquipmentFault, PrinterFault, Subject};

#[derive(Debug)]
pub enum Notice {
    /// A new fault, which leaves all others open.
    Fault(EquipmentFault),
    /// All the faults of this subject that now stand. The list is empty when they are mended.
    Faults(Subject, Vec<EquipmentFault>),
    /// The board's records are on disk, up to the sync with this number.
    Saved(u64),
    Sheets {
        game: String,
        state: PrintState,
    },
    /// Says whether mail for one of the board's games is waiting to be sent.
    Mailing(bool),
    Hardware(Hardware),
}

/// Sends notices to tables, for the parts of the daemon that know a table only by its board's number.
#[derive(Clone, Debug)]
pub struct Notices(mpsc::UnboundedSender<(u32, Notice)>);

impl Notices {
    pub fn channel() -> (Self, mpsc::UnboundedReceiver<(u32, Notice)>) {
        let (sender, receiver) = mpsc::unbounded_channel();
        (Self(sender), receiver)
    }

    /// The notice is dropped if there is no such board, or if the daemon is stopping.
    pub fn send(&self, board: u32, notice: Notice) {
        self.0.send((board, notice)).ok();
    }
}

/// How far a finished game's sheets have got.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum PrintState {
    /// There are no sheets yet, or their result was withdrawn.
    #[default]
    NoSheets,
    /// The sheets are in the game's folder, and none is to be printed.
    Saved,
    Printing,
    Waiting(PrinterFault),
    Printed,
    /// The print server lost or cancelled at least one copy.
    Lost,
    /// The board is another computer's, which says this of the sheets.
    Described(String),
}

impl fmt::Display for PrintState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSheets => Ok(()),
            Self::Saved => f.write_str("saved"),
            Self::Printing => f.write_str("printing"),
            Self::Waiting(cause) => write!(f, "waiting: {cause}"),
            Self::Printed => f.write_str("printed"),
            Self::Lost => f.write_str("lost"),
            Self::Described(text) => f.write_str(text),
        }
    }
}
