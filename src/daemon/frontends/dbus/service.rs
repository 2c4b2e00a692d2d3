//! Keeps the daemon on the bus, and connects again if the bus restarts.

use std::time::Duration;

use tokio::sync::watch;
use zbus::Connection;
use zbus::fdo::{ObjectManager, RequestNameFlags};

use super::hall::HallObject;
use super::objects::Objects;
use super::{NAME, ROOT};
use crate::api::{HallHandle, TableViews};
use crate::config::Bus;
use crate::daemon::timeline::Timeline;

const RETRY: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
#[error("another boardkeeper already answers on {0}; stop it, or give this one its own bus")]
pub struct NameTaken(Bus);

pub struct Service {
    bus: Bus,
    tables: TableViews,
    hall: HallHandle,
    timeline: Timeline,
    connection: Option<(Connection, Objects)>,
    current: watch::Sender<Option<Connection>>,
    last_advice: Option<String>,
}

impl Service {
    /// If the bus is missing, that is logged and the service keeps trying. The only error is that
    /// another daemon already has the name.
    pub async fn start(
        bus: Bus,
        tables: TableViews,
        hall: HallHandle,
        timeline: Timeline,
    ) -> Result<Self, NameTaken> {
        let mut service = Self {
            bus,
            tables,
            hall,
            timeline,
            connection: None,
            current: watch::Sender::default(),
            last_advice: None,
        };
        match service.connect().await {
            Err(zbus::Error::NameTaken) => return Err(NameTaken(service.bus)),
            outcome => service.record(outcome),
        }
        Ok(service)
    }

    /// Returns a channel that has the connection while there is one.
    pub fn connection(&self) -> watch::Receiver<Option<Connection>> {
        self.current.subscribe()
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
                self.current.send_replace(None);
                tracing::warn!("{} has gone; the games go on", self.bus);
            }
            tokio::time::sleep(RETRY).await;
            let outcome = self.connect().await;
            self.record(outcome);
        }
    }

    async fn connect(&self) -> zbus::Result<Option<(Connection, Objects)>> {
        let Some(builder) = super::builder(&self.bus) else {
            return Ok(None);
        };
        let objects = Objects::new(self.tables.clone(), self.hall.clone(), self.timeline);
        let hall = HallObject { hall: self.hall.clone(), objects: objects.clone() };
        let connection = super::in_time(async {
            let connection = builder.serve_at(ROOT, ObjectManager).serve_at(ROOT, hall).build().await?;
            // The boards come after their manager, which would otherwise gather all their properties at once. They
            // come before the name, so that a client who sees the name finds them all.
            objects.update(connection.object_server()).await;
            connection.request_name_with_flags(NAME, RequestNameFlags::DO_NOT_QUEUE).await?;
            Ok(connection)
        });
        Ok(Some((connection.await?, objects)))
    }

    fn record(&mut self, outcome: zbus::Result<Option<(Connection, Objects)>>) {
        match outcome {
            Ok(connection) => {
                if let Some((connection, _)) = &connection {
                    self.current.send_replace(Some(connection.clone()));
                    tracing::info!("answering as {NAME} on {}", self.bus);
                }
                (self.connection, self.last_advice) = (connection, None);
            }
            Err(error) => {
                let denied = error.to_string().contains("AccessDenied");
                let cure = if denied {
                    "install the bus policy and run as the user boardkeeper"
                } else {
                    "start the bus, or correct `bus` in the configuration"
                };
                // The error's text differs at each attempt, so the advice is compared to log it only once.
                if self.last_advice.replace(cure.to_owned()).as_deref() != Some(cure) {
                    tracing::warn!(
                        "cannot answer on {} ({error}); {cure}. The games go on, but the command line cannot reach them",
                        self.bus
                    );
                }
            }
        }
    }
}
