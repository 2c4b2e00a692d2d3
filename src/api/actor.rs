//! Who asked for something.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Actor {
    /// A program on D-Bus, known by the unique name of its connection.
    Bus { sender: String },
    /// The timekeeper at the console.
    Console,
    /// A player, by a button at the board.
    Button,
    /// The daemon itself, as when a signal makes it reload.
    Daemon,
}
