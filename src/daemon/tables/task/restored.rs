//! A table made from what was stored.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::output::{board_info, snapshot};
use crate::api::Snapshot;
use crate::config;
use crate::daemon::storage::{Recovered, StateDir};
use crate::daemon::timeline::Timeline;
use crate::game::{EquipmentFault, Game, IncidentKind};
use crate::table::{Calendar, Input, Interruption, Table};

/// A table as its journals left it, before anything about it has been published.
pub struct RestoredTable {
    pub(super) config: Arc<config::Board>,
    pub(super) table: Table,
    pub(super) interrupted: Option<String>,
    pub(super) how: Interruption,
}

impl RestoredTable {
    /// If a bug keeps the stored games from being restored, the table starts without them and says so.
    pub fn new(
        config: Arc<config::Board>,
        recovered: Recovered,
        timeline: Timeline,
        how: Interruption,
    ) -> Self {
        let restore = || {
            let restored = Self::restore(config.clone(), recovered, timeline, how);
            // The view is the first thing that is asked of a table, so it is tried here too.
            restored.table.view();
            restored
        };
        catch_unwind(AssertUnwindSafe(restore)).unwrap_or_else(|_| Self::without_games(config, timeline))
    }

    /// Makes a table for a board whose games cannot be restored. They stay on disk as they are.
    pub fn without_games(config: Arc<config::Board>, timeline: Timeline) -> Self {
        let faults = vec![EquipmentFault::TableNotReloaded];
        let recovered = Recovered { last_alive: timeline.now(), faults, ..Recovered::default() };
        Self::restore(config, recovered, timeline, Interruption::Fault)
    }

    fn restore(
        config: Arc<config::Board>,
        recovered: Recovered,
        timeline: Timeline,
        how: Interruption,
    ) -> Self {
        let Recovered { remembered, last_alive, mut faults } = recovered;
        let interrupted = remembered
            .latest
            .as_ref()
            .filter(|game| game.ending().is_none())
            .map(|game| game.id().to_owned());
        // If a game was in progress, the table raises an incident for the failure by itself.
        if how == Interruption::Fault && interrupted.is_none() && faults.is_empty() {
            faults.push(EquipmentFault::TableReloaded);
        }
        let mut calendar = Calendar::new(TimeZone::system(), timeline.now(), Timestamp::now())
            .on_computer(config.computer.as_ref());
        calendar.avoid(remembered.latest.as_ref().map(Game::id));
        let mut table = Table::restore(&config.first_game, calendar, remembered, last_alive, how);
        if !faults.is_empty() {
            table.handle(last_alive, Input::Equipment(IncidentKind::Storage, faults));
        }
        Self { config, table, interrupted, how }
    }

    pub fn snapshot(&self, state_dir: &StateDir) -> Arc<Snapshot> {
        Arc::new(snapshot(&self.table, self.table.view(), board_info(&self.config), state_dir))
    }
}
