//! A table made from what was stored.

use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::output::snapshot;
use crate::config;
use crate::daemon::storage::{Recovered, StateDir};
use crate::daemon::{Snapshot, Timeline};
use crate::game::{Game, IncidentKind};
use crate::table::{Calendar, Input, Interruption, Table};

/// A table as its journals left it, not yet heard by anybody.
pub struct Revived {
    pub(super) config: Arc<config::Board>,
    pub(super) table: Table,
    pub(super) interrupted: Option<String>,
    pub(super) how: Interruption,
}

impl Revived {
    pub fn new(
        config: Arc<config::Board>,
        recovered: Recovered,
        timeline: Timeline,
        how: Interruption,
    ) -> Self {
        let Recovered { remembered, last_alive, trouble } = recovered;
        let interrupted = remembered
            .latest
            .as_ref()
            .filter(|game| game.ending().is_none())
            .map(|game| game.id().to_owned());
        let mut calendar = Calendar::new(TimeZone::system(), timeline.now(), Timestamp::now());
        calendar.avoid(remembered.latest.as_ref().map(Game::id));
        let mut table = Table::restore(config.first_game.clone(), calendar, remembered, last_alive, how);
        if trouble.is_some() {
            table.handle(last_alive, Input::Trouble(IncidentKind::Storage, trouble));
        }
        Self { config, table, interrupted, how }
    }

    pub fn snapshot(&self, state_dir: &StateDir) -> Arc<Snapshot> {
        Arc::new(snapshot(&self.table, self.table.view(), &self.config, state_dir))
    }
}
