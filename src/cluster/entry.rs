//! The entries of the log.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::GameLines;
use crate::api::ComputerName;
use crate::board::{Address, ProtocolKind, Serial};
use crate::game::{Filing, Heading, NO_BOARD, Setup};
use crate::journal::{self, StoredSetup};
use crate::text::as_text;
use crate::time::Moment;
use crate::tournament::Ledger;

/// A *term* counts the owners that a board or a game has had. An entry with an earlier term than the one before it
/// comes from a computer that has been taken over, and counts for nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Entry {
    Computer(ComputerName, ComputerRecord),
    /// The sender has the board with this number or, without a record, gives the number up.
    Board {
        number: u32,
        term: u32,
        record: Option<Box<BoardRecord>>,
    },
    /// The sender owns the game. Without lines, its first move was put back, so that it never began.
    Game {
        id: String,
        term: u32,
        lines: Option<GameLines>,
    },
    Ledger(Box<SharedLedger>),
    Closing {
        id: String,
        closing: Closing,
    },
    /// This is the stored form of the file that seated a round, and the name of that round's folder.
    Source {
        folder: String,
        text: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ComputerRecord {
    /// This is drawn by lot for each state folder. It tells a computer that has come back from another of its name.
    pub identity: u64,
    /// It has boards with these numbers, whether or not the hall goes by them.
    pub boards: Vec<u32>,
    pub mails_a_director: bool,
    /// Its clock showed this last before it booted, so this changes with each boot.
    pub before_boot: Moment,
    pub taken_over_by: Option<ComputerName>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BoardRecord {
    pub held: HeldBoard,
    /// These computers had the board before, and leave it out for as long as this record stands.
    pub taken_from: Vec<ComputerName>,
}

/// What is needed to pair a board, and to take it over.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldBoard {
    pub defaults: SharedSetup,
    /// This is `None` for a clock without a board.
    pub wiring: Option<Wiring>,
    /// These are the ids of the games that its table holds, with the older first.
    pub games: Vec<String>,
    pub in_play: Option<Heading>,
    pub next: Option<SharedSetup>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wiring {
    /// A board that is known by its serial number need not have a port of its own.
    pub device: Option<PathBuf>,
    #[serde(with = "as_text")]
    pub protocol: ProtocolKind,
    #[serde(with = "as_text::optional")]
    pub address: Option<Address>,
    #[serde(with = "as_text::optional")]
    pub serial: Option<Serial>,
}

/// This is carried in the journal's stored form.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "StoredSetup", into = "StoredSetup")]
pub struct SharedSetup(pub Setup);

/// The hall's ledger without its closings, which are entries of their own so that each has its own time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "(u64, String)", into = "(u64, String)")]
pub struct SharedLedger {
    /// This grows with each change, so that the newest ledger is known even if the broker loses its log.
    pub revision: u64,
    pub ledger: Ledger,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Closing {
    pub event: String,
    pub at: Moment,
}

impl Entry {
    /// Returns what the entry is about. Two computers cannot both add the next entry about one topic.
    pub fn topic(&self) -> String {
        match self {
            Self::Computer(name, _) => Self::computer_topic(name),
            Self::Board { number, .. } => format!("board.{number}"),
            Self::Game { id, .. } => Self::game_topic(id),
            Self::Ledger(_) => "ledger".to_owned(),
            Self::Closing { id, .. } => format!("closing.{}", hex::encode(id)),
            Self::Source { folder, .. } => format!("round.{}", hex::encode(folder)),
        }
    }

    pub fn computer_topic(name: &ComputerName) -> String {
        format!("computer.{name}")
    }

    pub fn game_topic(id: &str) -> String {
        format!("game.{id}")
    }

    /// Whether the names in the entry are safe in a path.
    pub fn is_well_formed(&self) -> bool {
        match self {
            Self::Game { id, .. } => Filing::board_in(id).is_some(),
            Self::Board { number, record, .. } => {
                let mut games = record.iter().flat_map(|record| &record.held.games);
                *number != NO_BOARD && games.all(|id| Filing::board_in(id).is_some())
            }
            Self::Source { folder, .. } => !folder.is_empty() && !folder.contains(['/', '.', '\0']),
            Self::Computer(..) | Self::Ledger(_) | Self::Closing { .. } => true,
        }
    }
}

/// A computer sends a record until the log has an equal one, so what the stored form drops must not count.
impl PartialEq for SharedSetup {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 || StoredSetup::of(&self.0) == StoredSetup::of(&other.0)
    }
}

impl From<SharedSetup> for StoredSetup {
    fn from(SharedSetup(setup): SharedSetup) -> Self {
        Self::of(&setup)
    }
}

impl TryFrom<StoredSetup> for SharedSetup {
    type Error = &'static str;

    fn try_from(stored: StoredSetup) -> Result<Self, Self::Error> {
        stored.read().map(Self).ok_or("a game has a setting that this version does not know")
    }
}

impl From<SharedLedger> for (u64, String) {
    fn from(SharedLedger { revision, ledger }: SharedLedger) -> Self {
        (revision, String::from_utf8_lossy(&journal::ledger_line(&ledger)).into_owned())
    }
}

impl TryFrom<(u64, String)> for SharedLedger {
    type Error = String;

    fn try_from((revision, line): (u64, String)) -> Result<Self, String> {
        Ok(Self { revision, ledger: journal::read_ledger(line.as_bytes())? })
    }
}
