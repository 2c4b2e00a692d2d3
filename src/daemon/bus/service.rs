//! Holds the daemon's name on the bus, through the bus's restarts, and emits every signal in order.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc;
use zbus::Connection;
use zbus::fdo::{ObjectManager, Properties};
use zbus::object_server::SignalEmitter;

use super::board::Board;
use super::commands::{Arbiter, Player};
use super::{BOARD, NAME, ROOT, Status, path_of};
use crate::clock::Call;
use crate::config::Bus;
use crate::daemon::handle::{Handle, Snapshot, Update};
use crate::table::Event;

/// The properties that change as a clock runs.
const LIVE: [&str; 7] =
    ["WhiteMs", "BlackMs", "MoveMs", "WhitePeriods", "BlackPeriods", "WhiteBlockMoves", "BlackBlockMoves"];
const RETRY: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
#[error("another boardkeeper already answers on {0}; stop it, or give this one its own bus")]
pub struct NameTaken(Bus);

pub struct Service {
    bus: Bus,
    boards: BTreeMap<u32, Handle>,
    connection: Option<Connection>,
    /// What clients last heard of each board.
    emitted: BTreeMap<u32, Arc<Snapshot>>,
    complaint: Option<String>,
}

impl Service {
    /// A bus that is not there is reported and tried again; only a second daemon is an error.
    pub async fn start(bus: Bus, boards: BTreeMap<u32, Handle>) -> Result<Self, NameTaken> {
        let emitted =
            boards.iter().map(|(&number, handle)| (number, handle.snapshot.borrow().clone())).collect();
        let mut service = Self { bus, boards, connection: None, emitted, complaint: None };
        match service.connect().await {
            Err(zbus::Error::NameTaken) => return Err(NameTaken(service.bus)),
            outcome => service.note(outcome),
        }
        Ok(service)
    }

    pub async fn run(mut self, mut updates: mpsc::UnboundedReceiver<Update>) {
        loop {
            if let Some(connection) = self.connection.take() {
                loop {
                    tokio::select! {
                        update = updates.recv() => match update {
                            Some(update) => self.emit(&connection, update).await.unwrap_or_else(|error| tracing::debug!("cannot signal: {error}")),
                            None => return,
                        },
                        () = connection.closed() => break,
                    }
                }
                tracing::warn!("{} has gone; the games go on", self.bus);
            }
            tokio::time::sleep(RETRY).await;
            // Nobody can have heard these, and whoever comes reads the state afresh.
            while let Ok(update) = updates.try_recv() {
                self.emitted.insert(update.board, update.snapshot);
            }
            let outcome = self.connect().await;
            self.note(outcome);
        }
    }

    async fn connect(&self) -> zbus::Result<Option<Connection>> {
        let Some(builder) = super::builder(&self.bus) else {
            return Ok(None);
        };
        let mut builder = builder.serve_at(ROOT, ObjectManager);
        for (&number, handle) in &self.boards {
            builder = builder
                .serve_at(path_of(number), Board { number, handle: handle.clone() })
                .serve_at(path_of(number), Player(handle.clone()))
                .serve_at(path_of(number), Arbiter(handle.clone()));
        }
        super::connect(builder.name(NAME).allow_name_replacements(false).replace_existing_names(false))
            .await
            .map(Some)
    }

    fn note(&mut self, outcome: zbus::Result<Option<Connection>>) {
        match outcome {
            Ok(connection) => {
                if connection.is_some() {
                    tracing::info!("answering as {NAME} on {}", self.bus);
                }
                (self.connection, self.complaint) = (connection, None);
            }
            Err(error) => {
                let denied = error.to_string().contains("AccessDenied");
                let cure = if denied {
                    "install the bus policy and run as the user boardkeeper"
                } else {
                    "start the bus, or correct `bus` in the configuration"
                };
                // The text of a refusal names the connection, which is a new one each time.
                if self.complaint.replace(cure.to_owned()).as_deref() != Some(cure) {
                    tracing::warn!(
                        "cannot answer on {} ({error}); {cure}. The games go on without the arbiter's commands",
                        self.bus
                    );
                }
            }
        }
    }

    async fn emit(
        &mut self,
        connection: &Connection,
        Update { board, snapshot, events }: Update,
    ) -> zbus::Result<()> {
        let emitter = SignalEmitter::new(connection, path_of(board))?;
        if let (Some(before), Some(handle)) =
            (self.emitted.insert(board, snapshot.clone()), self.boards.get(&board))
        {
            let now = handle.timeline.now();
            // A period or a main time can run out with no change but the time's.
            let ran_out = events.iter().any(|event| {
                matches!(event, Event::Call(_, Call::Overrun { .. } | Call::Remaining(Duration::ZERO)))
            });
            let clocks: &[&str] =
                if ran_out || before.view.clock != snapshot.view.clock { &LIVE } else { &[] };
            let changes = Status::of(board, &snapshot, now).changes(&Status::of(board, &before, now), clocks);
            if !changes.is_empty() {
                Properties::properties_changed(&emitter, BOARD.try_into()?, changes, Cow::Borrowed(&[]))
                    .await?;
            }
        }
        for event in &events {
            Board::signal(&emitter, board, event).await?;
        }
        Ok(())
    }
}
