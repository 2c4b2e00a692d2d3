//! What all the tables share.

use std::sync::Arc;

use super::search::Search;
use crate::api::Actor;
use crate::daemon::outlets::{Order, OutletsHandle};
use crate::daemon::storage::{LONGEST_SYNC, StateDir, Storage};
use crate::daemon::timeline::Timeline;
use crate::game::Game;
use crate::journal;
use crate::table::{Command, Event};
use crate::time::Moment;
use crate::trace::{self, Cue};

#[derive(Clone)]
pub struct Services {
    pub timeline: Timeline,
    pub state_dir: StateDir,
    pub storage: Storage,
    pub search: Search,
    pub outlets: OutletsHandle,
    /// Which copies of a game's sheets are printed, and which are mailed.
    pub copies: Arc<journal::CopyPlan>,
}

impl Services {
    /// Stores the `events` that `command` caused in a game that no table holds, waits briefly for the
    /// disk, and has the game's sheets made again.
    pub async fn store_amendment(
        &self,
        actor: &Actor,
        game: &Game,
        command: Command,
        events: &[Event],
        now: Moment,
    ) {
        self.record_amendment(game.board(), actor, game.id(), command, events, now);
        tokio::time::timeout(LONGEST_SYNC, self.storage.sync_game(game.id().to_owned())).await.ok();
        // An unfinished game stays open, and waits for its board to be configured again.
        let retire = game.ending().map(|_| Order::Retire(game.id().to_owned()));
        for order in Order::all_for(events, &self.copies).into_iter().chain(retire) {
            self.outlets.order(order);
        }
    }

    /// Adds an amendment to the journal and the trace of a game that no table shows.
    pub(super) fn record_amendment(
        &self,
        board: u32,
        actor: &Actor,
        game: &str,
        command: Command,
        events: &[Event],
        now: Moment,
    ) {
        let trace = (game.to_owned(), trace::line(now, &Cue::Command(command)));
        self.storage.record(board, journal::event_lines(events, now, &self.copies, Some(actor)), Some(trace));
    }
}
