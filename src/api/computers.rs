//! The computers that run one hall together.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::{as_text, quoted};

const LONGEST_NAME: usize = 32;

/// The name is in lower case, and is safe in a path, in a game's id and in a subject on the broker.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ComputerName(String);

as_text::impl_serde!(ComputerName);

impl FromStr for ComputerName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.trim().to_ascii_lowercase();
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        if is_plain && (1..=LONGEST_NAME).contains(&name.len()) {
            return Ok(Self(name));
        }
        Err(format!(
            "{} cannot be a computer's name; use up to {LONGEST_NAME} letters from a to z, digits, - and _, as in \"room-2\"",
            quoted(text)
        ))
    }
}

impl fmt::Display for ComputerName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// Both lists are empty if the hall has only one computer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ComputerList {
    pub computers: Vec<ComputerView>,
    /// Each of these sentences names something that is wrong between the computers, and its cure.
    pub faults: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ComputerView {
    pub name: String,
    pub state: ComputerState,
    pub boards: Vec<u32>,
    /// This computer has the boards of these others, and can give them back.
    pub stands_in_for: Vec<String>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ComputerState {
    This,
    InReach,
    OutOfReach,
    TakenOver,
}
