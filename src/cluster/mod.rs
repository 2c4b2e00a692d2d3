//! What the computers of a hall tell each other through the broker, and what each makes of it.
//!
//! There are three kinds of message. *Entries* go into the broker's *log*, which keeps them in one order: who owns
//! each board and game, the lines of the journals, and the ledger. Every computer reads the whole log into its
//! [`Directory`]. *Live* messages show the boards as they are now, and are not kept. A *call* asks one computer to
//! do something.
//!
//! No two computers share a clock. Each message says when it was sent on its sender's clock, and its reader shifts
//! every instant in it to its own.

mod calls;
mod directory;
mod entry;
mod envelope;
mod game_copy;
mod live;

#[cfg(test)]
mod tests;

pub use calls::{Answer, Call, CallMessage, HallCall, MailContent, OutletCall, PairingChange};
pub use directory::{Directory, LogPosition};
pub use entry::{BoardRecord, Closing, ComputerRecord, Entry, HeldBoard, SharedLedger, SharedSetup, Wiring};
pub use envelope::{Bytes, Envelope, VERSION};
pub use game_copy::{Arrival, CopyChange, FileChange, GameLines, GameState, Piece};
pub use live::{BoardNews, Live, LiveMessage};
