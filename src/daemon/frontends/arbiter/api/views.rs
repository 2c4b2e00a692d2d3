//! The forms in which the API takes options and gives games. Their fields are public names.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::{GameRecord, GameView};
use crate::game::{GameName, HeadingOptions, NO_BOARD, OptionSet};
use crate::text::{Scalar, capitalised, or_blank};
use crate::time::millis;
use crate::workflows::Remarks;

/// What a command has done, in sentences.
#[derive(Default, Serialize, JsonSchema)]
pub struct Outcome {
    pub messages: Vec<String>,
    /// These tell of things that were done as asked, but may be mistakes.
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
}

impl Outcome {
    /// Takes what a workflow has written, and its remarks.
    pub fn of(written: &[u8], Remarks { warnings, notes }: Remarks) -> Self {
        let sentences =
            |texts: Vec<String>| texts.iter().map(|text| format!("{}.", capitalised(text))).collect();
        let messages = String::from_utf8_lossy(written).lines().map(str::to_owned).collect();
        Self { messages, warnings: sentences(warnings), notes: sentences(notes) }
    }

    pub fn saying(messages: impl IntoIterator<Item = String>) -> Self {
        let with_full_stop = |text: String| format!("{}.", text.trim_end_matches('.'));
        Self { messages: messages.into_iter().map(with_full_stop).collect(), ..Self::default() }
    }
}

/// Options by their keys, which are those that `--set` takes on the command line.
#[derive(Default, Deserialize, JsonSchema)]
pub struct Options(#[schemars(with = "BTreeMap<String, String>")] BTreeMap<String, Scalar>);

impl Options {
    pub fn into_text(self) -> BTreeMap<String, String> {
        self.0.into_iter().map(|(key, value)| (key, value.into_text())).collect()
    }
}

/// A game, or a pairing whose game has not begun.
#[derive(Serialize, JsonSchema)]
pub struct GameRow {
    /// This names the game in a route.
    name: String,
    id: Option<String>,
    /// This is null for a game that is played on none of the boards.
    board: Option<u32>,
    table: u32,
    /// This tells the game's event from earlier ones with the same name.
    edition: usize,
    /// This is `not started`, `in progress`, `unfinished` or `finished`.
    state: String,
    /// This is `*` until there is a result.
    result: &'static str,
    termination: String,
    is_void: bool,
    /// These are the names, ratings, round and so on, by the keys that `edit` takes.
    details: BTreeMap<String, String>,
}

impl GameRow {
    pub fn of(game: &GameView) -> Self {
        let heading = &game.heading;
        let name = match (&game.id, game.board) {
            (Some(id), _) => GameName::Id(id.clone()),
            (None, NO_BOARD) => {
                let group = format!("{}/{}", heading.event, heading.section);
                GameName::in_section(&group, heading.round.as_str(), heading.table)
            }
            (None, board) => GameName::Next(board),
        };
        Self {
            name: name.to_string(),
            id: game.id.clone(),
            board: Some(game.board).filter(|&board| board != NO_BOARD),
            table: heading.table,
            edition: game.edition,
            state: game.state().to_string(),
            result: game.score().as_str(),
            termination: or_blank(game.result.map(|(_, termination)| termination)),
            is_void: game.is_void,
            details: HeadingOptions::of(heading).to_text().into_iter().collect(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct GameDetail {
    #[serde(flatten)]
    row: GameRow,
    revision: u32,
    time_control: String,
    /// This is empty until the game has ended.
    how_it_ended: String,
    /// This is the placement part of a FEN, for the position from which the game began.
    start: String,
    moves: Vec<MoveRow>,
}

#[derive(Serialize, JsonSchema)]
struct MoveRow {
    number: u32,
    colour: String,
    san: String,
    offers_draw: bool,
    /// The player had this much time left after the move.
    ms: Option<u64>,
    /// This is the placement part of a FEN, for the position after the move.
    placement: String,
}

impl From<GameRecord> for GameDetail {
    fn from(GameRecord { game, revision, time_control, how_it_ended, start, moves }: GameRecord) -> Self {
        let moves = moves.into_iter().map(|ply| MoveRow {
            number: ply.number,
            colour: ply.color.to_string(),
            san: ply.san,
            offers_draw: ply.offers_draw,
            ms: ply.time_left.map(millis),
            placement: ply.placement,
        });
        Self {
            row: GameRow::of(&game),
            revision: revision.0,
            time_control: time_control.to_string(),
            how_it_ended,
            start,
            moves: moves.collect(),
        }
    }
}
