//! Games and pairings, as they appear in lists and results.

use serde::{Deserialize, Serialize};

use crate::clock::TimeControl;
use crate::game::{Heading, Score, Termination};
use crate::text::as_text;
use crate::tournament::{Events, Placement, RoundId, Seating, Summary};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GameView {
    /// A game gets its id when it begins.
    pub id: Option<String>,
    /// If the arbiter gave no date, this has the day on which the game began.
    pub heading: Heading,
    pub board: u32,
    /// This tells the game's event from earlier ones with the same name.
    pub edition: usize,
    pub is_armageddon: bool,
    pub result: Option<(Score, Termination)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum GameState {
    #[strum(to_string = "not started")]
    NotStarted,
    #[strum(to_string = "in progress")]
    InProgress,
    /// The game was closed without a result.
    Unfinished,
    Finished,
}

impl GameView {
    pub fn state(&self) -> GameState {
        match (&self.id, self.result) {
            (None, _) => GameState::NotStarted,
            (_, None) => GameState::InProgress,
            (_, Some((Score::Unfinished, _))) => GameState::Unfinished,
            (_, Some(_)) => GameState::Finished,
        }
    }

    pub fn score(&self) -> Score {
        self.result.map_or(Score::Unfinished, |(score, _)| score)
    }

    pub fn round_id(&self) -> RoundId {
        RoundId::new(&self.heading, self.edition)
    }

    pub fn new(
        Summary { setup, heading, board, filing, began_at, result, .. }: Summary,
        events: &Events,
    ) -> Self {
        let date = heading.date.or(filing.as_ref().map(|filing| filing.began.date()));
        Self {
            id: filing.map(|filing| filing.id),
            edition: events.edition(&heading.event.key(), began_at),
            heading: Heading { date, ..heading },
            board,
            is_armageddon: setup.rules.armageddon,
            result,
        }
    }
}

/// A pairing, and what happened to it when its round was seated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PairingView {
    pub heading: Heading,
    pub board: u32,
    #[serde(with = "as_text")]
    pub time_control: TimeControl,
    pub seating: Seating,
    /// The players and round of the pairing that this one replaces.
    pub replaces: Option<String>,
    /// The players and round of the table's last game, if that was in the same round.
    pub follows: Option<String>,
    pub warnings: Vec<String>,
}

impl From<Placement> for PairingView {
    fn from(Placement { setup, seating, replaces, follows, warnings }: Placement) -> Self {
        Self {
            heading: setup.heading,
            board: setup.board,
            warnings,
            time_control: setup.rules.time_control,
            seating,
            replaces: replaces.as_ref().map(Heading::pairing_and_round),
            follows: follows.as_ref().map(Heading::pairing_and_round),
        }
    }
}
