//! Games and pairings, as they appear in lists and results.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use shakmaty::{Color, Position};

use crate::clock::TimeControl;
use crate::game::{Game, Heading, Revision, Score, Termination};
use crate::text::{Label, as_text};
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
    pub is_void: bool,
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
        Summary { setup, heading, board, filing, began_at, result, is_void }: Summary,
        events: &Events,
    ) -> Self {
        let date = heading.date.or(filing.as_ref().map(|filing| filing.began.date()));
        Self {
            id: filing.map(|filing| filing.id),
            edition: events.edition(&heading.event.key(), began_at),
            heading: Heading { date, ..heading },
            board,
            is_armageddon: setup.rules.armageddon,
            is_void,
            result,
        }
    }
}

/// A game or a pairing with all that is needed to look it over and to correct it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GameRecord {
    pub game: GameView,
    pub revision: Revision,
    #[serde(with = "as_text")]
    pub time_control: TimeControl,
    /// This is empty until the game has ended.
    pub how_it_ended: String,
    /// This is the placement part of a FEN, for the position from which the game began.
    pub start: String,
    pub moves: Vec<MoveView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MoveView {
    pub number: u32,
    #[serde(with = "as_text")]
    pub color: Color,
    pub san: String,
    pub offers_draw: bool,
    pub time_left: Option<Duration>,
    /// This is the placement part of a FEN, for the position after the move.
    pub placement: String,
}

impl GameRecord {
    pub fn of_game(game: &Game, events: &Events) -> Self {
        let mut position = game.record().start().clone();
        let moves = game.plies().iter().enumerate().map(|(index, ply)| {
            if let Some(gap) = game.record().breaks().iter().find(|gap| gap.after_plies == index) {
                position = gap.position.clone();
            }
            position.play_unchecked(ply.step.m);
            MoveView {
                number: ply.number.number,
                color: ply.number.color,
                san: ply.san.to_string(),
                offers_draw: ply.offered,
                time_left: ply.clock(),
                placement: position.board().to_string(),
            }
        });
        Self {
            moves: moves.collect(),
            game: GameView::new(Summary::of(game), events),
            revision: game.revision(),
            time_control: game.rules().time_control.clone(),
            how_it_ended: game.how_it_ended().unwrap_or_default(),
            start: game.record().start().board().to_string(),
        }
    }

    pub fn of_pairing(pairing: Summary, events: &Events) -> Self {
        let rules = &pairing.setup.rules;
        Self {
            revision: pairing.setup.revision(),
            time_control: rules.time_control.clone(),
            how_it_ended: String::new(),
            start: rules.start_position.as_deref().cloned().unwrap_or_default().board().to_string(),
            moves: Vec::new(),
            game: GameView::new(pairing, events),
        }
    }
}

/// A round that has games or pairings. The games of a knock-out match are all in one round.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoundView {
    pub event: Label,
    pub edition: usize,
    pub section: Label,
    /// This is empty for casual games.
    pub round: Label,
    pub games: usize,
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
