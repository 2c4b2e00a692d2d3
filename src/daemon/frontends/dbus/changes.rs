//! Finds which of a board's properties an update has changed, and emits `PropertiesChanged`.
//!
//! This lies between a piece's landing and its signal, so a costly text is made only if it has changed.

use std::collections::HashMap;
use std::time::Duration;

use serde::Serialize;
use shakmaty::{Chess, Position};
use zbus::object_server::SignalEmitter;
use zbus::{Signature, Type, Variant};

use super::{BOARD, BoardProperties};
use crate::api::{BoardStatus, Update};
use crate::clock::Call;
use crate::game::fen;
use crate::table::Event;
use crate::time::Moment;

/// The properties that change as a clock runs.
const RUNNING_PROPERTIES: [&str; 7] =
    ["WhiteMs", "BlackMs", "MoveMs", "WhitePeriods", "BlackPeriods", "WhiteBlockMoves", "BlackBlockMoves"];

pub type Changes = HashMap<&'static str, Variant<'static>>;

/// On the bus, both kinds are a variant. A [`Variant`] would wrap each of a game's moves in a value of its own.
#[derive(Serialize)]
#[serde(untagged)]
enum Value<'a> {
    Any(Variant<'a>),
    Moves(#[serde(serialize_with = "zbus::as_variant::serialize")] Vec<&'a str>),
}

impl Type for Value<'_> {
    const SIGNATURE: &'static Signature = &Signature::Variant;
}

/// Returns the changed properties, apart from `Moves` and `Sensed`.
pub fn of(Update { board, before, snapshot, events }: &Update, now: Moment) -> Changes {
    // When a period or the main time runs out, the stored clock stays the same but its properties change.
    let ran_out = events
        .iter()
        .any(|event| matches!(event, Event::Call(_, Call::Overrun { .. } | Call::Remaining(Duration::ZERO))));
    let clocks: &[&str] =
        if ran_out || before.view.clock != snapshot.view.clock { &RUNNING_PROPERTIES } else { &[] };
    let [was, is] = [before, snapshot].map(|snapshot| BoardStatus::in_brief(*board, snapshot, now));
    let mut changes = if was == is && clocks.is_empty() {
        Changes::new()
    } else {
        BoardProperties::from(is).changes(&was.into(), clocks)
    };
    if !have_the_same_fen(&before.view.position, &snapshot.view.position) {
        changes.insert("Fen", fen(&snapshot.view.position).into());
    }
    changes
}

fn have_the_same_fen(one: &Chess, other: &Chess) -> bool {
    (one.fullmoves(), one.halfmoves(), one) == (other.fullmoves(), other.halfmoves(), other)
}

/// Returns the moves if they have changed. They are in one string, each followed by a space, so that
/// a long game costs only one allocation.
pub fn moves(Update { before, snapshot, .. }: &Update) -> Option<String> {
    let [was, is] = [before, snapshot].map(|snapshot| snapshot.moves.iter().map(|ply| ply.san));
    (was.len() != is.len() || was.ne(is.clone())).then(|| {
        let mut words = String::with_capacity(8 * is.len());
        for san in is {
            san.append_to_string(&mut words);
            words.push(' ');
        }
        words
    })
}

/// `moves` is what [`moves`] has returned.
pub async fn emit(emitter: &SignalEmitter<'_>, changes: Changes, moves: Option<&str>) -> zbus::Result<()> {
    let moves = moves.map(|moves| ("Moves", Value::Moves(moves.split_ascii_whitespace().collect())));
    let values: HashMap<_, _> =
        changes.into_iter().map(|(name, value)| (name, Value::Any(value))).chain(moves).collect();
    let invalidated: &[&str] = &[];
    emitter.emit("org.freedesktop.DBus.Properties", "PropertiesChanged", &(BOARD, values, invalidated)).await
}
