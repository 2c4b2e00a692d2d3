//! Two lines of moves between which the arbiter is asked to pick.

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move, Position};
use strum::{Display, EnumString};

use crate::game::{MoveLine, MoveNumber};
use crate::text::quoted;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TwoLines {
    /// The two lines follow this many plies of the record.
    pub after: usize,
    pub recorded: Vec<Move>,
    /// These moves may have been played in place of the recorded ones. The moves that follow are not in doubt.
    pub other: Vec<Move>,
    pub words: LinesInWords,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LinesInWords {
    /// The number of the move at which the lines part, which tells one doubt from another.
    pub at: MoveNumber,
    pub recorded: String,
    pub other: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum WhichLine {
    Recorded,
    Other,
}

impl TwoLines {
    /// `position` is the one after the first `after` plies. Returns `None` unless both lines are legal in it.
    pub fn new(after: usize, position: &Chess, recorded: &[Move], other: &[Move]) -> Option<Self> {
        let in_words = |moves: &[Move]| {
            moves.iter().try_fold(position.clone(), |position, &m| position.play(m).ok())?;
            Some(if moves.is_empty() {
                "no move".to_owned()
            } else {
                MoveLine::new(position, moves).to_string()
            })
        };
        let words = LinesInWords {
            at: MoveNumber::of(position),
            recorded: in_words(recorded)?,
            other: in_words(other)?,
        };
        Some(Self { after, recorded: recorded.to_vec(), other: other.to_vec(), words })
    }
}

impl WhichLine {
    pub fn parse(text: &str) -> Result<Self, String> {
        text.trim().parse().map_err(|_| format!("{} is neither line; write recorded or other", quoted(text)))
    }
}
