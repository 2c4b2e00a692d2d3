//! Emits every signal, in order.

use std::collections::BTreeMap;
use std::pin::pin;
use std::time::Duration;

use shakmaty::Board as Pieces;
use tokio::sync::{mpsc, watch};
use zbus::Connection;
use zbus::object_server::SignalEmitter;

use super::backlog::{Backlog, Pending};
use super::board::Board;
use super::changes::{self, Changes};
use super::{BoardProperties, path_of};
use crate::api::{BoardStatus, Update};
use crate::daemon::timeline::Timeline;
use crate::text::or_blank;
use crate::time::Moment;

const SENSED: &str = "Sensed";
/// A lifted piece usually lands within this time. One signal then tells of both, which halves the bus's work.
const LIFT: Duration = Duration::from_millis(500);

/// The boards whose sensed pieces have changed without a signal.
#[derive(Default)]
struct Unsignalled {
    /// For each board, this has when its signal is due and what it says.
    boards: BTreeMap<u32, (Moment, Option<Pieces>)>,
    /// No signal is due before this. It is kept so that the boards need not be searched after every update.
    earliest: Option<Moment>,
}

impl Unsignalled {
    fn insert(&mut self, board: u32, sensed: Option<Pieces>, now: Moment) {
        self.boards.entry(board).or_insert((now + LIFT, None)).1 = sensed;
        self.earliest.get_or_insert(now + LIFT);
    }

    fn remove(&mut self, board: u32) -> bool {
        self.boards.remove(&board).is_some()
    }

    fn take_due(&mut self, now: Moment) -> Option<(u32, Option<Pieces>)> {
        let due = self.boards.extract_if(.., |_, (due, _)| *due <= now).next();
        self.earliest = self.boards.values().map(|&(due, _)| due).min();
        due.map(|(board, (_, sensed))| (board, sensed))
    }
}

/// Run this on the tables' runtime, because waking another thread takes longer than sending a signal.
/// If the bus stalls, only this task waits.
pub async fn signal(
    mut updates: mpsc::UnboundedReceiver<Update>,
    connection: watch::Receiver<Option<Connection>>,
    timeline: Timeline,
) {
    let (mut backlog, mut unsignalled) = (Backlog::default(), Unsignalled::default());
    loop {
        let Some(pending) = backlog.pop() else {
            tokio::select! {
                biased;
                update = updates.recv() => match update {
                    Some(update) => backlog.push(update),
                    None => return,
                },
                () = timeline.sleep_until(unsignalled.earliest) => {
                    let (due, connection) = (unsignalled.take_due(timeline.now()), connection.borrow().clone());
                    if let Some(((board, sensed), connection)) = due.zip(connection) {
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
                    unsignalled.remove(update.board);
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

async fn emit_sensed(connection: &Connection, board: u32, sensed: Option<Pieces>) -> zbus::Result<()> {
    let changes = Changes::from([(SENSED, or_blank(sensed).into())]);
    changes::emit(&SignalEmitter::new(connection, path_of(board))?, changes, None).await
}

async fn emit_all_properties(connection: &Connection, update: &Update, now: Moment) -> zbus::Result<()> {
    let emitter = SignalEmitter::new(connection, path_of(update.board))?;
    let status = BoardProperties::from(BoardStatus::new(update.board, &update.snapshot, now));
    changes::emit(&emitter, status.changes(&status, BoardProperties::NAMES), None).await
}

async fn emit(
    connection: &Connection,
    update: &Update,
    unsignalled: &mut Unsignalled,
    now: Moment,
) -> zbus::Result<()> {
    let Update { board, before, snapshot, events } = update;
    let (mut changes, moves) = (changes::of(update, now), changes::moves(update));
    let has_changes = !changes.is_empty() || moves.is_some();
    let sensed = &snapshot.view.sensed;
    let senses_anew = *sensed != before.view.sensed;
    if has_changes {
        if unsignalled.remove(*board) || senses_anew {
            changes.insert(SENSED, or_blank(sensed.as_ref()).into());
        }
    } else if senses_anew {
        unsignalled.insert(*board, sensed.clone(), now);
    }
    if !has_changes && events.is_empty() {
        return Ok(());
    }
    let emitter = SignalEmitter::new(connection, path_of(*board))?;
    if has_changes {
        changes::emit(&emitter, changes, moves.as_deref()).await?;
    }
    for event in events {
        Board::signal(&emitter, *board, event).await?;
    }
    Ok(())
}
