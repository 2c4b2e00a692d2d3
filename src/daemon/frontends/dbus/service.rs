//! Holds the daemon's name on the bus, through the bus's restarts.

use std::time::Duration;

use tokio::sync::watch;
use zbus::Connection;
use zbus::fdo::ObjectManager;

use super::hall::HallObject;
use super::objects::Objects;
use super::{NAME, ROOT};
use crate::config::Bus;
use crate::daemon::hall::Hall;
use crate::daemon::tables::handle::Tables;

const RETRY: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
#[error("another boardkeeper already answers on {0}; stop it, or give this one its own bus")]
pub struct NameTaken(Bus);

pub struct Service {
    bus: Bus,
    tables: Tables,
    hall: Hall,
    connection: Option<(Connection, Objects)>,
    line: watch::Sender<Option<Connection>>,
    complaint: Option<String>,
}

impl Service {
    /// A bus that is not there is reported and tried again; only a second daemon is an error.
    pub async fn start(bus: Bus, tables: Tables, hall: Hall) -> Result<Self, NameTaken> {
        let mut service =
            Self { bus, tables, hall, connection: None, line: watch::Sender::default(), complaint: None };
        match service.connect().await {
            Err(zbus::Error::NameTaken) => return Err(NameTaken(service.bus)),
            outcome => service.note(outcome),
        }
        Ok(service)
    }

    /// The connection, whenever there is one.
    pub fn line(&self) -> watch::Receiver<Option<Connection>> {
        self.line.subscribe()
    }

    pub async fn run(mut self) {
        loop {
            if let Some((connection, objects)) = self.connection.take() {
                loop {
                    tokio::select! {
                        () = self.tables.changed() => objects.update(connection.object_server()).await,
                        () = connection.closed() => break,
                    }
                }
                self.line.send_replace(None);
                tracing::warn!("{} has gone; the games go on", self.bus);
            }
            tokio::time::sleep(RETRY).await;
            let outcome = self.connect().await;
            self.note(outcome);
        }
    }

    async fn connect(&self) -> zbus::Result<Option<(Connection, Objects)>> {
        let Some(builder) = super::builder(&self.bus) else {
            return Ok(None);
        };
        let (objects, builder) = Objects::serve(self.tables.clone(), builder.serve_at(ROOT, ObjectManager));
        let builder =
            builder.serve_at(ROOT, HallObject { hall: self.hall.clone(), objects: objects.clone() });
        let connection =
            super::connect(builder.name(NAME).allow_name_replacements(false).replace_existing_names(false));
        Ok(Some((connection.await?, objects)))
    }

    fn note(&mut self, outcome: zbus::Result<Option<(Connection, Objects)>>) {
        match outcome {
            Ok(connection) => {
                if let Some((connection, _)) = &connection {
                    self.line.send_replace(Some(connection.clone()));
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
}
