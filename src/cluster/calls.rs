//! What one computer can ask of another.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Bytes, SharedSetup};
use crate::api::{Actor, ComputerName, Request};
use crate::game::{Heading, Setup};
use crate::table::Command;
use crate::time::Moment;

#[derive(Debug, Serialize, Deserialize)]
pub struct CallMessage {
    /// A call can be held up on its way. It must not be obeyed after this time on its receiver's clock.
    pub expires: Moment,
    pub call: Call,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Call {
    /// Asks only for an answer, which shows that the computer is there and what its clock says.
    Hello,
    Hall(Box<HallCall>),
    Outlet(OutletCall),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum HallCall {
    /// The request is about one of the receiver's own boards or games. The answer is its `Reply`.
    Request(Request),
    /// The answer has a `BoardOutcome` for each board.
    Seat(Actor, Vec<(u32, PairingChange)>),
    /// Starts, pauses or resumes these boards at an instant on the receiver's clock. The answer has a
    /// `BoardOutcome` for each.
    Together { actor: Actor, boards: Vec<u32>, command: Command, at: Moment },
    /// Asks the receiver to put all that it has into the log. The answer says how far the log must be read for that.
    CatchUp,
    /// Says that the receiver took a game over without moves or a result that the sender has kept in this folder.
    Behind { game: String, from: ComputerName, folder: PathBuf },
    /// Gives the receiver a paused game, which is whole in the log up to `sequence`, for one of its boards.
    Adopt { actor: Actor, game: String, board: u32, sequence: u64 },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PairingChange {
    Seat(Box<SharedSetup>),
    /// Withdraws the board's pairing, if it still has this heading.
    Withdraw(Box<Heading>),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OutletCall {
    /// Asks for the name of the queue on which the receiver prints.
    PrintQueue,
    /// The receiver gives this IPP request to its print server, and answers with the response.
    Ipp(Bytes),
    Mail(Box<MailContent>),
}

/// A message for one recipient, without what only the computer that sends it knows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MailContent {
    /// No other message has this id, and it is the same on each try.
    pub id: String,
    /// This is `None` for the director's copy.
    pub to: Option<String>,
    pub subject: String,
    pub text: String,
    pub pgn: String,
    pub pdf_name: String,
    pub pdf: Bytes,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Answer<T> {
    /// This tells one start of the daemon from any other.
    pub run: u64,
    /// The live messages up to this one show what the call has changed.
    pub live_number: u64,
    pub outcome: T,
}

impl PairingChange {
    pub fn seat(setup: Setup) -> Self {
        Self::Seat(Box::new(SharedSetup(setup)))
    }
}
