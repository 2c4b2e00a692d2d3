//! The properties of `Board1`, from a snapshot.

use std::collections::HashMap;
use std::time::Duration;

use serde::Serialize;
use shakmaty::{Color, Position};
use zbus::{OwnedVariant, Variant};

use crate::daemon::tables::handle::Snapshot;
use crate::game::{Score, fen};
use crate::time::{Moment, millis};

/// Lists the properties once, for the daemon that sends them and the client that reads them.
macro_rules! properties {
    ($($field:ident as $name:literal: $type:ty,)*) => {
        #[derive(Clone, Debug, PartialEq, Eq, Serialize)]
        pub struct Status {
            $(pub $field: $type,)*
        }

        impl Status {
            pub(super) const NAMES: &[&str] = &[$($name,)*];

            /// Those that differ from `before`, and the `also` named.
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
}

/// What a clock reads in a game without one.
const NO_CLOCK: i64 = -1;

pub fn signed_millis(left: Option<Duration>) -> i64 {
    left.map_or(NO_CLOCK, |left| millis(left).try_into().unwrap_or(i64::MAX))
}

impl Status {
    /// The moves cost more than all the rest together, so whoever needs them adds them.
    pub(super) fn without_moves(board: u32, snapshot: &Snapshot, now: Moment) -> Self {
        let view = &snapshot.view;
        let color = |color: Option<Color>| color.map(|color| color.to_string()).unwrap_or_default();
        let [white, black] = Color::ALL.map(|color| view.clock.overtime(color, now));
        Self {
            number: board,
            connected: view.connected,
            phase: view.phase.as_str().to_owned(),
            game_id: view.game_id.clone(),
            white: view.names.white.to_string(),
            black: view.names.black.to_string(),
            round: view.round.to_string(),
            next: view.next.clone(),
            time_control: view.time_control.to_string(),
            fen: fen(&view.position),
            moves: Vec::new(),
            turn: color(view.ending.is_none().then_some(view.turn)),
            running: color(view.clock.running()),
            white_ms: signed_millis(view.clock.remaining(Color::White, now)),
            black_ms: signed_millis(view.clock.remaining(Color::Black, now)),
            white_moves: view.clock.moves(Color::White),
            black_moves: view.clock.moves(Color::Black),
            white_periods: white.periods,
            black_periods: black.periods,
            white_block_moves: white.block_moves,
            black_block_moves: black.block_moves,
            move_ms: signed_millis(Some(view.clock.on_this_move(now))),
            draw_offer: color(view.offer),
            repetitions: view.repetitions,
            halfmove_clock: view.position.halfmoves(),
            result: view.ending.as_ref().map_or(Score::Unfinished, |ending| ending.score).to_string(),
            termination: view
                .ending
                .as_ref()
                .map(|ending| ending.termination.as_str())
                .unwrap_or_default()
                .to_owned(),
            attention: view.attention.clone().unwrap_or_default(),
            hint: view.hint.clone(),
            printing: snapshot.printing.clone(),
            folder: snapshot.folder.as_ref().map(|folder| folder.display().to_string()).unwrap_or_default(),
        }
    }
}
