//! What is kept of the file that seated a round, so that results can go back to the program that wrote it.

use serde::{Deserialize, Serialize};

use crate::game::Player;
use crate::text::Label;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RoundSource {
    /// Only a file in a pairing program's own format is kept.
    pub file: Option<PairingsFile>,
    pub entrants: Vec<Entrant>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PairingsFile {
    pub format: FileFormat,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum FileFormat {
    SwissManager,
    Trf,
}

/// A player of whom the file says more than a game records: a bye, or the details that a rating report needs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Entrant {
    pub player: Player,
    /// This is empty unless the file has several sections.
    pub section: Label,
    pub federation: Label,
    pub sex: Label,
    pub born: Label,
    pub bye: Option<Bye>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Bye {
    /// The player was left over when the others were paired.
    Allocated,
    FullPoint,
    HalfPoint,
    NoPoint,
}
