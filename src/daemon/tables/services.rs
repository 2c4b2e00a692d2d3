//! What all the tables share.

use tokio::sync::{mpsc, watch};

use super::search::Search;
use crate::api::Actor;
use crate::config::Print;
use crate::daemon::cluster::Cluster;
use crate::daemon::outlets::{Order, OutletsHandle};
use crate::daemon::storage::{LONGEST_SYNC, StateDir, Storage};
use crate::daemon::timeline::Timeline;
use crate::game::{Game, Heading};
use crate::journal;
use crate::table::{Command, Event};
use crate::time::Moment;
use crate::tournament::SectionKey;
use crate::trace::{self, Cue, Trace};

#[derive(Clone)]
pub struct Services {
    pub timeline: Timeline,
    pub state_dir: StateDir,
    pub storage: Storage,
    pub search: Search,
    pub outlets: OutletsHandle,
    /// This is there in a hall of several computers.
    pub cluster: Option<Cluster>,
    /// Which copies of a game's sheets are printed, and which are mailed.
    pub copies: watch::Sender<journal::CopyPlan>,
    pub print: watch::Sender<Print>,
    pub match_news: mpsc::UnboundedSender<MatchNews>,
    /// This says that a pairing or a game has come, gone or been corrected.
    pub lineup_news: watch::Sender<()>,
}

/// Says that the scores of matches may have changed, and in which round if that is known.
pub type MatchNews = Option<ChangedRound>;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct ChangedRound {
    pub section: SectionKey,
    pub round: String,
    /// The changed game began then, which tells its event from others with the same name.
    pub began_at: Option<Moment>,
}

impl Services {
    /// The change holds for the games that end from now on.
    pub fn set_printing(&self, print: &Print) {
        self.copies.send_modify(|copies| copies.printed = print.printed_copies().into());
        self.print.send_replace(print.clone());
    }

    /// Call this when a game with this heading has been paired, decided, corrected or taken out. A pairing has not
    /// begun.
    pub fn game_changed(&self, heading: &Heading, began_at: Option<Moment>) {
        self.lineup_news.send_replace(());
        if heading.is_in_a_match() {
            let (section, round) = (SectionKey::of(heading), heading.round_name().round);
            self.match_news.send(Some(ChangedRound { section, round, began_at })).ok();
        }
    }

    /// Stores a game that was played on no board, whose one `command` gave it its result.
    pub async fn store_without_board(
        &self,
        actor: &Actor,
        game: &Game,
        command: Command,
        events: &[Event],
        now: Moment,
    ) {
        let seated = Cue::Command(Command::NewGame(Box::new(game.opening().setup.clone())));
        let trace = Trace { rules: game.rules().clone(), cues: vec![(now, seated)] };
        self.storage.record(game.board(), Vec::new(), Some((game.id().to_owned(), trace.to_string())));
        self.store_amendment(actor, game, command, events, now).await;
    }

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
        let orders = Order::all_for(events, &self.copies.borrow());
        for order in orders.into_iter().chain(retire) {
            self.outlets.order(order);
        }
        self.game_changed(game.heading(), Some(game.opening().at));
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
        self.storage.record(
            board,
            journal::event_lines(events, now, &self.copies.borrow(), Some(actor)),
            Some(trace),
        );
    }
}
