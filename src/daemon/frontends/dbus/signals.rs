//! Emits every signal, in order.

use std::borrow::Cow;
use std::collections::BTreeMap;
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

const SENSED: &str = "Sensed";
/// A lifted piece usually lands within this time. One signal then tells of both, which halves the bus's work.
const LIFT: Duration = Duration::from_millis(500);

/// For each board whose sensed pieces have changed without a signal, this has when that is due and what it says.
type Unsignalled = BTreeMap<u32, (Moment, String)>;

/// Run this on the tables' runtime, because waking another thread takes longer than sending a signal.
/// If the bus stalls, only this task waits.
pub async fn signal(
    mut updates: mpsc::UnboundedReceiver<Update>,
    connection: watch::Receiver<Option<Connection>>,
    timeline: Timeline,
) {
    let (mut backlog, mut unsignalled) = (Backlog::default(), Unsignalled::new());
    loop {
        let Some(pending) = backlog.pop() else {
            tokio::select! {
                biased;
                update = updates.recv() => match update {
                    Some(update) => backlog.push(update),
                    None => return,
                },
                () = timeline.sleep_until(unsignalled.values().map(|&(due, _)| due).min()) => {
                    let now = timeline.now();
                    let due = unsignalled.extract_if(.., |_, (due, _)| *due <= now).next();
                    let connection = connection.borrow().clone();
                    if let Some(((board, (_, sensed)), connection)) = due.zip(connection) {
                        send(emit_sensed(&connection, board, sensed), &mut updates, &mut backlog).await;
                    }
                }
            }
            continue;
        };
        // Without a bus nobody is listening, and a client that connects later reads the properties.
        let Some(connection) = connection.borrow().clone() else {
            continue;
        };
        let sending = async {
            match &pending {
                Pending::Whole(update) => emit(&connection, update, &mut unsignalled, timeline.now()).await,
                Pending::CatchUp(update) => {
                    unsignalled.remove(&update.board);
                    emit_all_properties(&connection, update, timeline.now()).await
                }
            }
        };
        send(sending, &mut updates, &mut backlog).await;
    }
}

/// The channel has no bound, so it is emptied into the backlog while the bus keeps us waiting.
async fn send(
    sending: impl Future<Output = zbus::Result<()>>,
    updates: &mut mpsc::UnboundedReceiver<Update>,
    backlog: &mut Backlog,
) {
    let mut sending = pin!(sending);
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

async fn emit_sensed(connection: &Connection, board: u32, sensed: String) -> zbus::Result<()> {
    let (emitter, changes) =
        (SignalEmitter::new(connection, path_of(board))?, [(SENSED, Variant::from(sensed))]);
    Properties::properties_changed(&emitter, BOARD.try_into()?, changes.into(), Cow::Borrowed(&[])).await
}

async fn emit_all_properties(connection: &Connection, update: &Update, now: Moment) -> zbus::Result<()> {
    let emitter = SignalEmitter::new(connection, path_of(update.board))?;
    let status = BoardProperties::from(BoardStatus::new(update.board, &update.snapshot, now));
    let properties = status.changes(&status, BoardProperties::NAMES);
    Properties::properties_changed(&emitter, BOARD.try_into()?, properties, Cow::Borrowed(&[])).await
}

async fn emit(
    connection: &Connection,
    update: &Update,
    unsignalled: &mut Unsignalled,
    now: Moment,
) -> zbus::Result<()> {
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
    if changes.len() == 1 && changes.contains_key(SENSED) {
        unsignalled.entry(*board).or_insert((now + LIFT, String::new())).1 = is.sensed;
    } else if !changes.is_empty() {
        changes.extend(unsignalled.remove(board).map(|_| (SENSED, Variant::from(is.sensed))));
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
