//! A table made from what was stored.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::output::snapshot;
use crate::config;
use crate::daemon::storage::{Recovered, StateDir};
use crate::daemon::{Snapshot, Timeline};
use crate::game::{EquipmentFault, Game, IncidentKind};
use crate::table::{Calendar, Input, Interruption, Table};

/// A table as its journals left it, not yet heard by anybody.
pub struct RestoredTable {
    pub(super) config: Arc<config::Board>,
    pub(super) table: Table,
    pub(super) interrupted: Option<String>,
    pub(super) how: Interruption,
}

impl RestoredTable {
    /// If a bug keeps the stored games from being taken up, the table starts without them and says so.
    pub fn new(
        config: Arc<config::Board>,
        recovered: Recovered,
        timeline: Timeline,
        how: Interruption,
    ) -> Self {
        let restore = || {
            let revived = Self::restore(config.clone(), recovered, timeline, how);
            // The view is the first thing that is asked of a table, so it is tried here too.
            revived.table.view();
            revived
        };
        catch_unwind(AssertUnwindSafe(restore)).unwrap_or_else(|_| Self::without_games(config, timeline))
    }

    /// Makes a table for a board whose games cannot be taken up. They stay on disk as they are.
    pub(super) fn without_games(config: Arc<config::Board>, timeline: Timeline) -> Self {
        let trouble = "boardkeeper failed at this board and could not reload its game; the moves are saved, \
            so find the game with `boardkeeper results`, set its result by its id, and report the fault";
        let recovered = Recovered {
            last_alive: timeline.now(),
            trouble: Some(trouble.to_owned()),
            ..Recovered::default()
        };
        Self::restore(config, recovered, timeline, Interruption::Fault)
    }

    fn restore(
        config: Arc<config::Board>,
        recovered: Recovered,
        timeline: Timeline,
        how: Interruption,
    ) -> Self {
        let Recovered { remembered, last_alive, mut trouble } = recovered;
        let interrupted = remembered
            .latest
            .as_ref()
            .filter(|game| game.ending().is_none())
            .map(|game| game.id().to_owned());
        // A game in progress gets an incident of its own for this.
        if how == Interruption::Fault && interrupted.is_none() {
            let text = "boardkeeper failed at this board and reloaded it; check its pairing and its last result, and report the fault";
            trouble.get_or_insert_with(|| text.to_owned());
        }
        let mut calendar = Calendar::new(TimeZone::system(), timeline.now(), Timestamp::now());
        calendar.avoid(remembered.latest.as_ref().map(Game::id));
        let mut table = Table::restore(config.first_game.clone(), calendar, remembered, last_alive, how);
        if let Some(text) = trouble {
            table.handle(
                last_alive,
                Input::Equipment(
                    IncidentKind::Storage,
                    vec![EquipmentFault::Worded(IncidentKind::Storage, text)],
                ),
            );
        }
        Self { config, table, interrupted, how }
    }

    pub fn snapshot(&self, state_dir: &StateDir) -> Arc<Snapshot> {
        Arc::new(snapshot(&self.table, self.table.view(), &self.config, state_dir))
    }
}
