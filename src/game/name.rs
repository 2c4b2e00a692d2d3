//! The ways in which the arbiter can name one game.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Filing;
use crate::text::quoted;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GameName {
    /// The game that this board has now.
    Board(u32),
    /// The game that is set up on this board, or waits for it, and has not begun.
    Next(u32),
    /// The round may begin with the name of its section, its event or both, as in `Open/2`.
    InRound {
        round: String,
        table: u32,
    },
    Id(String),
}

impl GameName {
    /// This word takes the place of a round, as in `next.4`.
    const NEXT: &str = "next";

    pub fn in_round(round: &str, board: u32) -> Self {
        if round.eq_ignore_ascii_case(Self::NEXT) {
            Self::Next(board)
        } else {
            Self::InRound { round: round.to_owned(), table: board }
        }
    }

    pub fn in_section(section: &str, round: &str, table: u32) -> Self {
        let round = if section.is_empty() { round.to_owned() } else { format!("{section}/{round}") };
        Self::InRound { round, table }
    }
}

impl FromStr for GameName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let in_round = text.rsplit_once('.').and_then(|(round, board)| Some((round, board.parse().ok()?)));
        match (text.parse(), in_round) {
            (Ok(board), _) => Ok(Self::Board(board)),
            (_, Some((round, board))) if !round.is_empty() => Ok(Self::in_round(round, board)),
            _ if Filing::board_in(&text.to_lowercase()).is_some() => Ok(Self::Id(text.to_lowercase())),
            _ => Err(format!(
                "{} names no game; write a board like 4, a round and board like 2.4, or an id like 20260314-150926-b4",
                quoted(text)
            )),
        }
    }
}

impl std::fmt::Display for GameName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Board(board) => write!(f, "{board}"),
            Self::InRound { round, table } => write!(f, "{round}.{table}"),
            Self::Next(board) => write!(f, "{}.{board}", Self::NEXT),
            Self::Id(id) => f.write_str(id),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_never_a_path() {
        assert_eq!("20260314-150926-B4".parse(), Ok(GameName::Id("20260314-150926-b4".to_owned())));
        for text in ["../x-b4", "/etc-b1", "", ".4", "four"] {
            assert!(text.parse::<GameName>().is_err(), "{text}");
        }
    }
}
