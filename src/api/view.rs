//! What readers can see of the tables while the daemon runs.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use shakmaty::san::SanPlus;
use tokio::sync::watch;

use super::{ComputerName, PrintState};
use crate::board::{Address, ProtocolKind, Serial};
use crate::game::{MoveNumber, Ply, Setup};
use crate::table::{Event, Table, View};
use crate::text::as_text;
use crate::tournament::MatchScore;

/// Everything that a reader can know about one board at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub board: Arc<BoardInfo>,
    pub hardware: Arc<Hardware>,
    pub view: View,
    pub moves: Vec<Written>,
    /// How far the sheets of the last finished game have got.
    pub sheets: PrintState,
    /// Whether mail for one of this board's games is waiting to be sent.
    pub mailing: bool,
    /// The folder of the present game or, if none has begun, of the last one.
    pub folder: Option<PathBuf>,
    /// This is false for another computer's board while that cannot be heard. The rest is then as it last stood.
    pub is_in_reach: bool,
}

impl Snapshot {
    /// `folder_of` gives the folder of the game with an id.
    pub fn of(
        table: &Table,
        view: View,
        board: Arc<BoardInfo>,
        folder_of: impl FnOnce(&str) -> PathBuf,
    ) -> Self {
        let written = |ply: &Ply| Written { number: ply.number, san: ply.san, offer: ply.offered };
        Self {
            board,
            hardware: Arc::default(),
            view,
            moves: table.game().map(|game| game.plies().iter().map(written).collect()).unwrap_or_default(),
            sheets: PrintState::NoSheets,
            mailing: false,
            folder: table.game().or(table.previous_game()).map(|game| folder_of(game.id())),
            is_in_reach: true,
        }
    }

    /// Returns the folder of the last game that has ended on this board, even if the next has begun.
    pub fn folder_of_last_result(&self) -> Option<PathBuf> {
        let id =
            if self.view.ending.is_some() { &self.view.game_id } else { &self.view.last_game.as_ref()?.id };
        Some(self.folder.as_ref()?.with_file_name(id))
    }
}

/// What the configuration says about a board. It changes only when the configuration is reloaded.
#[derive(Debug, Default, PartialEq)]
pub struct BoardInfo {
    pub number: u32,
    /// In a hall of several computers, this is the one that has the board.
    pub computer: Option<ComputerName>,
    /// The options that a new game has unless the arbiter gives others.
    pub defaults: Arc<Setup>,
    /// How many devices its buttons are on.
    pub button_devices: usize,
    pub speaks: bool,
    pub device: Option<PathBuf>,
    pub protocol: ProtocolKind,
    pub address: Option<Address>,
    /// The board's serial number. For a board on a bus, its address serves as one.
    pub serial: Option<Serial>,
}

/// What is known of the board that a table last had.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hardware {
    pub device: Option<PathBuf>,
    #[serde(with = "as_text::optional")]
    pub serial: Option<Serial>,
    /// This is in per cent.
    pub battery: Option<u8>,
}

/// A move as a scoresheet has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Written {
    pub number: MoveNumber,
    #[serde(with = "as_text")]
    pub san: SanPlus,
    /// Whether a draw was offered with this move.
    pub offer: bool,
}

/// A board's new state, and the events that led to it.
#[derive(Clone, Debug)]
pub struct Update {
    pub board: u32,
    pub before: Arc<Snapshot>,
    pub snapshot: Arc<Snapshot>,
    pub events: Vec<Event>,
}

/// The latest snapshot of each board, by the board's number.
pub type Snapshots = BTreeMap<u32, watch::Receiver<Arc<Snapshot>>>;

/// The scores of the matches that are on the boards.
pub type MatchScores = watch::Receiver<Arc<[MatchScore]>>;

/// Shows every board, and gives no way to command one. A reload can add and remove boards.
#[derive(Clone, Debug)]
pub struct TableViews(watch::Receiver<Snapshots>);

impl TableViews {
    pub fn new(boards: watch::Receiver<Snapshots>) -> Self {
        Self(boards)
    }

    pub fn board(&self, number: u32) -> Option<watch::Receiver<Arc<Snapshot>>> {
        self.0.borrow().get(&number).cloned()
    }

    pub fn numbers(&self) -> Vec<u32> {
        self.0.borrow().keys().copied().collect()
    }

    pub fn all(&self) -> Snapshots {
        self.0.borrow().clone()
    }

    pub fn snapshots(&self) -> Vec<(u32, Arc<Snapshot>)> {
        self.0.borrow().iter().map(|(&number, snapshot)| (number, snapshot.borrow().clone())).collect()
    }

    /// Returns once this shows all the boards that `some` does.
    pub async fn until_it_has(mut self, some: &Self) {
        let numbers = some.numbers();
        self.0.wait_for(|boards| numbers.iter().all(|number| boards.contains_key(number))).await.ok();
    }

    /// Returns when a board has been added or removed.
    pub async fn changed(&mut self) {
        if self.0.changed().await.is_err() {
            std::future::pending::<()>().await;
        }
    }
}
