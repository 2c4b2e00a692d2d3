//! Who asked for something.

use serde::{Deserialize, Serialize};

use crate::text::Label;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Actor {
    /// A program on D-Bus, known by the unique name of its connection.
    Bus { sender: String },
    /// An arbiter who has signed in to the arbiter's page under this name.
    Arbiter { name: Label },
    /// The players, at a table's screen that has signed in under this name.
    Screen { name: Label },
    /// The timekeeper at the console.
    Console,
    /// A player, by a button at the board.
    Button,
    /// The daemon itself, as when a signal makes it reload.
    Daemon,
}
