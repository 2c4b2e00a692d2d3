//! Setting the hall up while the daemon runs: its settings, its ports, and the numbers of its boards.
//!
//! The HTTP API sends these views as they are, so their fields are public names.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SetupCommand {
    GetSettings,
    /// Changes the settings that have these keys, and keeps the change in the state folder.
    ChangeSettings(BTreeMap<String, String>),
    ListPorts,
    /// Looks for boards on these ports, and then numbers each as a king is lifted on it.
    BeginNumbering {
        ports: Vec<PathBuf>,
        first: Option<u32>,
    },
    GetNumbering,
    /// With `keep`, the hall has the numbered boards from now on.
    EndNumbering {
        keep: bool,
    },
    RemoveBoard(u32),
    /// Reads the games in the memory of this board, which must not have a game in progress.
    ReadMemory(u32),
    CheckEquipment,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SettingsView {
    /// These are all the settings that can be changed, by their keys.
    pub values: BTreeMap<String, String>,
    /// These are the names of the print queues.
    pub printers: Vec<String>,
    /// This describes the whole configuration, as `check-config` does.
    pub in_words: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PortView {
    pub device: PathBuf,
    pub description: String,
    /// These are the numbers of the boards that the hall has on this port.
    pub boards: Vec<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Numbering {
    pub stage: NumberingStage,
    /// The next board on which a king is lifted gets this number.
    pub next: Option<u32>,
    pub boards: Vec<FoundBoard>,
    /// These sentences tell of ports that have no board, and of other mishaps.
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum NumberingStage {
    #[default]
    Idle,
    Searching,
    Found,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FoundBoard {
    pub number: Option<u32>,
    pub description: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RememberedGames {
    pub pgn: String,
    /// Each of these sentences names a game that should be checked, and says why.
    pub doubts: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CheckView {
    pub subject: String,
    pub is_fault: bool,
    pub text: String,
}
