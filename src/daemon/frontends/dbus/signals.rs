//! Emits every signal, in order.

use std::borrow::Cow;
use std::pin::pin;
use std::time::Duration;

use tokio::sync::{mpsc, watch};
use zbus::fdo::Properties;
use zbus::object_server::SignalEmitter;
use zbus::{Connection, Variant};

use super::backlog::{Backlog, Pending};
use super::board::Board;
use super::{BOARD, BoardProperties, path_of};
use crate::api::{BoardStatus, Snapshot, Update};
use crate::clock::Call;
use crate::daemon::timeline::Timeline;
use crate::table::Event;
use crate::time::Moment;

/// The properties that change as a clock runs.
const RUNNING_PROPERTIES: [&str; 7] =
    ["WhiteMs", "BlackMs", "MoveMs", "WhitePeriods", "BlackPeriods", "WhiteBlockMoves", "BlackBlockMoves"];

/// Run this on the tables' runtime, because waking another thread takes longer than sending a signal.
/// If the bus stalls, only this task waits.
pub async fn signal(
    mut updates: mpsc::UnboundedReceiver<Update>,
    connection: watch::Receiver<Option<Connection>>,
    timeline: Timeline,
) {
    let mut backlog = Backlog::default();
    loop {
        let Some(pending) = backlog.pop() else {
            match updates.recv().await {
                Some(update) => backlog.push(update),
                None => return,
            }
            continue;
        };
        // Without a bus nobody is listening, and a client that connects later reads the properties.
        let Some(connection) = connection.borrow().clone() else {
            continue;
        };
        let mut sending = pin!(async {
            match &pending {
                Pending::Whole(update) => emit(&connection, update, timeline.now()).await,
                Pending::CatchUp(update) => emit_all_properties(&connection, update, timeline.now()).await,
            }
        });
        // The channel has no bound, so it is emptied into the backlog while the bus keeps us waiting.
        let outcome = loop {
            tokio::select! {
                biased;
                outcome = &mut sending => break outcome,
                Some(update) = updates.recv() => backlog.push(update),
            }
        };
        if let Err(error) = outcome {
            tracing::debug!("cannot signal: {error}");
        }
    }
}

async fn emit_all_properties(connection: &Connection, update: &Update, now: Moment) -> zbus::Result<()> {
    let emitter = SignalEmitter::new(connection, path_of(update.board))?;
    let status = BoardProperties::from(BoardStatus::new(update.board, &update.snapshot, now));
    let properties = status.changes(&status, BoardProperties::NAMES);
    Properties::properties_changed(&emitter, BOARD.try_into()?, properties, Cow::Borrowed(&[])).await
}

async fn emit(connection: &Connection, update: &Update, now: Moment) -> zbus::Result<()> {
    let Update { board, before, snapshot, events } = update;
    let emitter = SignalEmitter::new(connection, path_of(*board))?;
    // When a period or the main time runs out, the stored clock stays the same but its properties change.
    let ran_out = events
        .iter()
        .any(|event| matches!(event, Event::Call(_, Call::Overrun { .. } | Call::Remaining(Duration::ZERO))));
    let clocks: &[&str] =
        if ran_out || before.view.clock != snapshot.view.clock { &RUNNING_PROPERTIES } else { &[] };
    let [was, is] = [before, snapshot]
        .map(|snapshot| BoardProperties::from(BoardStatus::without_lists(*board, snapshot, now)));
    let moves = changed_moves(before, snapshot);
    let mut changes = is.changes(&was, clocks);
    if let Some(moves) = &moves {
        changes.insert("Moves", Variant::from(moves.split_terminator(' ').collect::<Vec<_>>()));
    }
    if !changes.is_empty() {
        Properties::properties_changed(&emitter, BOARD.try_into()?, changes, Cow::Borrowed(&[])).await?;
    }
    for event in events {
        Board::signal(&emitter, *board, event).await?;
    }
    Ok(())
}

/// Returns the moves if they have changed. They are in one string, each followed by a space, so that
/// a long game costs only one allocation.
fn changed_moves(before: &Snapshot, after: &Snapshot) -> Option<String> {
    let [was, is] = [before, after].map(|snapshot| snapshot.moves.iter().map(|ply| ply.san));
    was.ne(is.clone()).then(|| {
        let mut words = String::with_capacity(8 * is.len());
        for san in is {
            san.append_to_string(&mut words);
            words.push(' ');
        }
        words
    })
}
