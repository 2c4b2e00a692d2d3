//! One board's task: it owns the table, and gives it its inputs.

mod board;
mod both_held;
mod clock_face;
mod messages;
mod output;
mod revived;
mod trace_limit;

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use both_held::BothHeld;
use futures_util::FutureExt;
use jiff::Timestamp;
pub use revived::RestoredTable;
use tokio::sync::mpsc;
use trace_limit::TraceLimit;

use crate::api::PrintState;
use crate::config;
use crate::daemon::storage::{StateDir, Storage};
use crate::daemon::tables::connection::Connection;
use crate::daemon::tables::handle::{Reply, Snapshot, TableMessage};
use crate::daemon::tables::publisher::Publisher;
use crate::daemon::tables::search::Search;
use crate::daemon::timeline::Timeline;
use crate::game::{EquipmentFault, IncidentKind};
use crate::journal::Outlets;
use crate::table::{Command, Input, Interruption, Phase, Table};
use crate::time::Moment;
use crate::trace::{Cue, Recorder};

/// A removed board stays this long after its game, so that the result is seen and answered for.
const FAREWELL: Duration = Duration::from_secs(5);

/// What all stations share.
#[derive(Clone)]
pub struct Services {
    pub timeline: Timeline,
    pub state_dir: StateDir,
    pub storage: Storage,
    pub search: Search,
    pub outlets: Arc<Outlets>,
    pub sheets: crate::daemon::outlets::sheets::Sheets,
}

pub struct TableTask {
    config: Arc<config::Board>,
    services: Services,
    connection: Option<Box<Connection>>,
    /// The board's last sign of life. It is `None` until a position arrives, and again once the board is lost.
    last_heard: Option<Moment>,
    table: Table,
    recorder: Recorder,
    trace_limit: TraceLimit,
    outbox: Publisher,
    shown: Arc<Snapshot>,
    printing: PrintState,
    both_held: BothHeld,
    mailing: bool,
    storage_troubled: bool,
    dead_buttons: Vec<(PathBuf, String)>,
    /// Commands to the whole hall, each with its instant, the earliest first.
    together: VecDeque<(Moment, Command, Reply)>,
    /// The board is removed, and goes at this time unless a game keeps it.
    leaving: Option<Moment>,
    #[cfg(test)]
    panics_in_reload: bool,
}

impl TableTask {
    pub fn new(services: Services, revived: RestoredTable, outbox: Publisher) -> Self {
        let (shown, config) = (revived.snapshot(&services.state_dir), revived.config);
        let recorder = Recorder::continuing(revived.interrupted);
        let mut station = Self {
            config,
            services,
            connection: None,
            last_heard: None,
            table: revived.table,
            recorder,
            trace_limit: TraceLimit::default(),
            outbox,
            shown,
            printing: PrintState::NoSheets,
            both_held: BothHeld::default(),
            mailing: false,
            storage_troubled: false,
            dead_buttons: Vec::new(),
            together: VecDeque::new(),
            leaving: None,
            #[cfg(test)]
            panics_in_reload: false,
        };
        station.announce_or_start_afresh(revived.how);
        station
    }

    /// Passes on what a table has to say as it is taken up. If that fails, the games that it was
    /// restored with are the likely cause, so it is replaced by a table without them.
    fn announce_or_start_afresh(&mut self, how: Interruption) {
        if catch_unwind(AssertUnwindSafe(|| self.announce(how))).is_err() {
            self.replace_table(RestoredTable::without_games(self.config.clone(), self.services.timeline));
            self.announce(Interruption::Fault);
        }
    }

    fn announce(&mut self, how: Interruption) {
        #[cfg(test)]
        assert!(!std::mem::take(&mut self.panics_in_reload), "asked to by a test");
        self.pass_on(Some(Cue::Interrupted(how)), None);
        if !self.config.senses_pieces() {
            let now = self.read_clocks();
            self.table.handle(now, Input::NoBoard);
            self.pass_on(Some(Cue::NoBoard), None);
        }
    }

    fn replace_table(&mut self, revived: RestoredTable) {
        (self.table, self.recorder) = (revived.table, Recorder::continuing(revived.interrupted));
    }

    /// A panic loses this table's memory and nothing else: it is reloaded from its journal.
    /// Unboxed, the task would hold room for the station several times over.
    pub async fn supervise(mut self: Box<Self>, mut messages: mpsc::UnboundedReceiver<TableMessage>) {
        while AssertUnwindSafe(self.run(&mut messages)).catch_unwind().await.is_err() {
            Box::pin(self.reload()).await;
            // If the pieces as they stand are what it fails on, it must not fail flat out.
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }

    async fn reload(&mut self) {
        tracing::error!(
            "this table failed, and is reloaded from its journal; please report the fault with the game's trace"
        );
        let timeline = self.services.timeline;
        (self.connection, self.last_heard) = (None, None);
        let mut recovered = self.services.storage.reload(self.config.number()).await;
        recovered.last_alive = recovered.last_alive.max(self.table.now());
        self.replace_table(RestoredTable::new(self.config.clone(), recovered, timeline, Interruption::Fault));
        // The new table knows nothing of a failing disk, and has to be told of it again.
        self.storage_troubled = false;
        self.announce_or_start_afresh(Interruption::Fault);
    }

    /// While the board is connected, the table's time runs only as far as the board was heard. That way
    /// no flag falls in a silence that turns out to be a pulled cable.
    async fn run(&mut self, messages: &mut mpsc::UnboundedReceiver<TableMessage>) {
        let (timeline, mut was_in_play) = (self.services.timeline, false);
        loop {
            let mut now = timeline.now();
            if self.next_timed_command().is_some_and(|at| at <= now) {
                self.catch_up_with_board().await;
                now = timeline.now();
            }
            if self.both_held.take_due(now) {
                self.command(Command::StopClocks, None);
            }
            self.do_what_is_due(now);
            if std::mem::replace(&mut was_in_play, self.is_in_play()) || was_in_play {
                self.leaving = self.leaving.map(|_| now + FAREWELL);
            } else if self.leaving.is_some_and(|at| at <= now) && self.outbox.deadline().is_none() {
                return;
            }
            self.instruct_board(now);
            // A command would make the table's time run on, so commands wait while something is due
            // that the board has not yet been heard past.
            let due = self.table.deadline();
            let awaits_board = due.is_some_and(|due| due <= now);
            let wake = [
                due.filter(|_| !awaits_board),
                self.next_timed_command(),
                self.outbox.deadline(),
                self.leaving.filter(|&at| at > now),
            ];
            tokio::select! {
                biased;
                report = board::next_report(self.connection.as_deref_mut()) => match report {
                    Some(report) => self.take_report(report),
                    None => self.disconnect(),
                },
                message = messages.recv(), if !awaits_board => match message {
                    Some(message) => self.take_message(message).await,
                    None => return,
                },
                () = timeline.sleep_until(wake.into_iter().flatten().min()) => {}
            }
        }
    }

    fn next_timed_command(&self) -> Option<Moment> {
        self.together.front().map(|&(at, ..)| at).into_iter().chain(self.both_held.deadline()).min()
    }

    fn do_what_is_due(&mut self, now: Moment) {
        self.obey_scheduled(now);
        if self.last_heard.is_none() {
            self.advance(now);
        }
        if self.outbox.expire(now) {
            self.storage_trouble(
                "the disk is slow, so the last seconds may not be saved yet; do not switch off".to_owned(),
            );
        }
    }

    fn command(&mut self, command: Command, reply: Option<Reply>) {
        let now = self.catch_up();
        self.obey(command, reply, now);
    }

    /// Does all that is due before a command, which can be the first thing to arrive after a
    /// suspend. Returns the time.
    fn catch_up(&mut self) -> Moment {
        let now = self.read_clocks();
        self.do_what_is_due(now);
        self.advance(now);
        now
    }

    /// The hall's instant lies a little ahead, so that no table has passed it when it hears of it.
    fn obey_scheduled(&mut self, now: Moment) {
        while let Some((at, command, reply)) = self.together.pop_front_if(|(at, ..)| *at <= now) {
            self.read_clocks();
            self.obey(command, Some(reply), at);
        }
    }

    fn is_in_play(&self) -> bool {
        matches!(self.table.phase(), Phase::Playing | Phase::Paused)
    }

    fn obey(&mut self, command: Command, reply: Option<Reply>, now: Moment) {
        self.advance(now);
        match (self.table.command(now, command.clone()), reply) {
            (Ok(()), reply) => self.pass_on(Some(Cue::Command(command)), reply),
            (Err(refusal), Some(reply)) => drop(reply.send(Err(refusal))),
            (Err(refusal), None) => tracing::info!("a button was ignored: {refusal}"),
        }
    }

    fn storage_trouble(&mut self, text: String) {
        if !std::mem::replace(&mut self.storage_troubled, true) {
            self.trouble(IncidentKind::Storage, Some(text));
        }
    }

    fn trouble(&mut self, kind: IncidentKind, text: Option<String>) {
        let faults = text.map(|text| EquipmentFault::Worded(kind, text)).into_iter().collect();
        self.table.handle(self.table.now(), Input::Equipment(kind, faults));
        self.pass_on(None, None);
    }

    /// Returns the time, and tells the table the date and time of day that go with it.
    fn read_clocks(&mut self) -> Moment {
        let now = self.services.timeline.now();
        if let Some(calendar) = self.table.calendar_mut() {
            calendar.set(now, Timestamp::now());
        }
        now
    }

    /// What time alone brings about is passed on by itself, each at its own time.
    fn advance(&mut self, now: Moment) {
        while let Some(due) = self.table.deadline().filter(|&due| due <= now) {
            self.table.advance(due);
            self.pass_on(None, None);
        }
    }
}
