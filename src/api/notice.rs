//! What the other parts of the daemon report back to a table.

use std::fmt;

/// How far a finished game's sheets have got.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum PrintState {
    /// There are no sheets yet, or their result was withdrawn.
    #[default]
    NoSheets,
    /// The sheets are in the game's folder, and none is to be printed.
    Saved,
    Printing,
    Waiting(String),
    Printed,
    /// The print server lost or cancelled at least one copy.
    Lost,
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
        }
    }
}
