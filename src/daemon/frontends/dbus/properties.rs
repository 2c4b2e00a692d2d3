//! The properties of `Board1`, and their conversion to and from a board's status.

use std::collections::HashMap;
use std::time::Duration;

use serde::Serialize;
use shakmaty::Color;
use zbus::{OwnedVariant, Variant};

use super::records::{non_empty, parse_result};
use crate::api::{BoardStatus, PlayerStatus};
use crate::clock::TimeControl;
use crate::game::Score;
use crate::text::or_blank;
use crate::time::millis;

/// Lists the properties once, for the daemon that sends them and the client that reads them.
macro_rules! properties {
    ($($field:ident as $name:literal: $type:ty,)*) => {
        /// `boardkeeper status --json` prints this too, so the names and order of the fields are fixed.
        #[derive(Clone, Debug, PartialEq, Eq, Serialize)]
        pub struct BoardProperties {
            $(pub $field: $type,)*
        }

        impl BoardProperties {
            pub(super) const NAMES: &[&str] = &[$($name,)*];

            /// Returns the properties that differ from `before`, and those that `also` names.
            pub(super) fn changes(&self, before: &Self, also: &[&str]) -> HashMap<&'static str, Variant<'static>> {
                let mut changes = HashMap::new();
                $(if self.$field != before.$field || also.contains(&$name) {
                    changes.insert($name, Variant::from(self.$field.clone()));
                })*
                changes
            }

            pub(super) fn from_properties(mut properties: HashMap<String, OwnedVariant>) -> Option<Self> {
                Some(Self { $($field: properties.remove($name)?.try_into().ok()?,)* })
            }
        }
    };
}

properties! {
    number as "Number": u32,
    connected as "Connected": bool,
    phase as "Phase": String,
    game_id as "GameId": String,
    white as "White": String,
    black as "Black": String,
    round as "Round": String,
    next as "Next": String,
    time_control as "TimeControl": String,
    fen as "Fen": String,
    moves as "Moves": Vec<String>,
    turn as "Turn": String,
    running as "Running": String,
    white_ms as "WhiteMs": i64,
    black_ms as "BlackMs": i64,
    white_moves as "WhiteMoves": u32,
    black_moves as "BlackMoves": u32,
    white_periods as "WhitePeriods": u32,
    black_periods as "BlackPeriods": u32,
    white_block_moves as "WhiteBlockMoves": u32,
    black_block_moves as "BlackBlockMoves": u32,
    move_ms as "MoveMs": i64,
    draw_offer as "DrawOffer": String,
    repetitions as "Repetitions": u32,
    halfmove_clock as "HalfmoveClock": u32,
    result as "Result": String,
    termination as "Termination": String,
    attention as "Attention": String,
    hint as "Hint": String,
    printing as "Printing": String,
    folder as "Folder": String,
    sensed as "Sensed": String,
    white_illegal_moves as "WhiteIllegalMoves": u32,
    black_illegal_moves as "BlackIllegalMoves": u32,
    event as "Event": String,
    section as "Section": String,
    table as "Table": u32,
    computer as "Computer": String,
    in_reach as "InReach": bool,
}

/// The time that is sent for a game without a clock.
const NO_CLOCK: i64 = -1;

pub fn signed_millis(left: Option<Duration>) -> i64 {
    left.map_or(NO_CLOCK, |left| millis(left).try_into().unwrap_or(i64::MAX))
}

impl From<BoardStatus> for BoardProperties {
    fn from(status: BoardStatus) -> Self {
        let color = |color: Option<Color>| color.map(|color| color.to_string()).unwrap_or_default();
        let BoardStatus { white, black, result, .. } = status;
        Self {
            number: status.number,
            connected: status.connected,
            phase: status.phase.to_string(),
            game_id: status.game_id.unwrap_or_default(),
            white: white.name.to_string(),
            black: black.name.to_string(),
            round: status.round.to_string(),
            event: status.event.to_string(),
            section: status.section.to_string(),
            table: status.table,
            computer: or_blank(status.computer),
            in_reach: status.is_in_reach,
            next: status.next,
            time_control: status.time_control.to_string(),
            fen: status.fen,
            sensed: status.sensed.unwrap_or_default(),
            moves: status.moves,
            turn: color(status.turn),
            running: color(status.running),
            white_ms: signed_millis(white.time_left),
            black_ms: signed_millis(black.time_left),
            white_moves: white.moves,
            black_moves: black.moves,
            white_periods: white.periods,
            black_periods: black.periods,
            white_block_moves: white.block_moves,
            black_block_moves: black.block_moves,
            white_illegal_moves: white.illegal_moves,
            black_illegal_moves: black.illegal_moves,
            move_ms: signed_millis(Some(status.time_on_this_move)),
            draw_offer: color(status.draw_offer),
            repetitions: status.repetitions,
            halfmove_clock: status.halfmove_clock,
            result: result.map_or(Score::Unfinished, |(score, _)| score).to_string(),
            termination: result.map(|(_, termination)| termination.to_string()).unwrap_or_default(),
            attention: status.attention.unwrap_or_default(),
            hint: status.hint,
            printing: status.printing,
            folder: status.folder.map(|folder| folder.display().to_string()).unwrap_or_default(),
        }
    }
}

impl BoardProperties {
    /// Returns `None` if a value is one that this version does not know. No property lists the open
    /// incidents, so the status has only the most pressing one, as its `attention`.
    pub(super) fn into_status(self) -> Option<BoardStatus> {
        let duration = |ms: i64| ms.try_into().ok().map(Duration::from_millis);
        let player = |name: &str, ms, moves, periods, block_moves, illegal_moves| {
            Some(PlayerStatus {
                name: name.parse().ok()?,
                time_left: duration(ms),
                moves,
                periods,
                block_moves,
                illegal_moves,
            })
        };
        Some(BoardStatus {
            number: self.number,
            connected: self.connected,
            phase: self.phase.parse().ok()?,
            game_id: non_empty(self.game_id),
            white: player(
                &self.white,
                self.white_ms,
                self.white_moves,
                self.white_periods,
                self.white_block_moves,
                self.white_illegal_moves,
            )?,
            black: player(
                &self.black,
                self.black_ms,
                self.black_moves,
                self.black_periods,
                self.black_block_moves,
                self.black_illegal_moves,
            )?,
            round: self.round.parse().ok()?,
            event: self.event.parse().ok()?,
            section: self.section.parse().ok()?,
            table: self.table,
            computer: self.computer.parse().ok(),
            is_in_reach: self.in_reach,
            next: self.next,
            time_control: TimeControl::from_stored(&self.time_control).ok()?,
            fen: self.fen,
            sensed: non_empty(self.sensed),
            moves: self.moves,
            turn: self.turn.parse().ok(),
            running: self.running.parse().ok(),
            time_on_this_move: duration(self.move_ms)?,
            draw_offer: self.draw_offer.parse().ok(),
            repetitions: self.repetitions,
            halfmove_clock: self.halfmove_clock,
            result: match self.termination.as_str() {
                "" => None,
                termination => Some(parse_result(&self.result, termination)?),
            },
            attention: non_empty(self.attention),
            incidents: Vec::new(),
            hint: self.hint,
            printing: self.printing,
            folder: non_empty(self.folder).map(Into::into),
        })
    }
}
