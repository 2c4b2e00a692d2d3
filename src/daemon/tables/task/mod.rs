//! One board's task: it owns the table, and gives it its inputs.

mod board;
mod both_held;
mod carry;
mod clock_face;
mod messages;
mod output;
mod requests;
mod restored;
mod trace_limit;

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use both_held::BothHeld;
use futures_util::FutureExt;
use jiff::Timestamp;
use requests::Asker;
pub use restored::RestoredTable;
use trace_limit::TraceLimit;

use super::connection::Connection;
use super::handle::Inbox;
use super::publisher::Publisher;
use super::services::Services;
use crate::api::{BoardInfo, Hardware, PrintState, Snapshot};
use crate::board::Trouble;
use crate::config;
use crate::game::EquipmentFault;
use crate::table::{Command, Input, Interruption, Phase, Table};
use crate::time::Moment;
use crate::trace::{Cue, Recorder};

/// A removed board stays this long after its game, so that the result can be seen and its command answered.
const STAY_AFTER_GAME: Duration = Duration::from_secs(5);

pub struct TableTask {
    config: Arc<config::Board>,
    services: Services,
    connection: Option<Box<Connection>>,
    /// The board's last sign of life. It is `None` until a position arrives, and again once the board is lost.
    last_heard: Option<Moment>,
    board_troubles: Vec<Trouble>,
    hardware: Arc<Hardware>,
    table: Table,
    recorder: Recorder,
    trace_limit: TraceLimit,
    publisher: Publisher,
    board_info: Arc<BoardInfo>,
    /// The newest snapshot. The publisher may still be holding it back.
    shown: Arc<Snapshot>,
    sheets: PrintState,
    mailing: bool,
    disk_is_failing: bool,
    both_held: BothHeld,
    /// The commands for the whole hall, each with its instant, with the earliest first.
    scheduled: VecDeque<(Moment, Command, Asker)>,
    /// If the board has been removed, its task ends at this time unless a game is in progress.
    leaving: Option<Moment>,
    #[cfg(test)]
    panics_in_reload: bool,
}

impl TableTask {
    pub fn new(services: Services, restored: RestoredTable, publisher: Publisher) -> Self {
        let (shown, config) = (restored.snapshot(&services.state_dir), restored.config);
        let recorder = Recorder::continuing(restored.interrupted);
        let mut task = Self {
            config,
            services,
            connection: None,
            last_heard: None,
            board_troubles: Vec::new(),
            hardware: Arc::default(),
            table: restored.table,
            recorder,
            trace_limit: TraceLimit::default(),
            publisher,
            board_info: shown.board.clone(),
            shown,
            sheets: PrintState::NoSheets,
            mailing: false,
            disk_is_failing: false,
            both_held: BothHeld::default(),
            scheduled: VecDeque::new(),
            leaving: None,
            #[cfg(test)]
            panics_in_reload: false,
        };
        task.announce_or_start_afresh(restored.how);
        task
    }

    /// Passes on what a table has to say once it is restored. If that fails, the games that it was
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

    fn replace_table(&mut self, restored: RestoredTable) {
        (self.table, self.recorder) = (restored.table, Recorder::continuing(restored.interrupted));
    }

    /// Runs the table until it is removed. After a panic, this table alone is reloaded from its journal.
    /// `self` is boxed because the future would otherwise hold room for several copies of it.
    pub async fn supervise(mut self: Box<Self>, mut messages: Inbox) {
        while AssertUnwindSafe(self.run(&mut messages)).catch_unwind().await.is_err() {
            tracing::error!(
                "this table failed, and is reloaded from its journal; please report the fault with the game's trace"
            );
            Box::pin(self.reload(Interruption::Fault)).await;
            // If the position on the board is what makes it fail, this keeps it from failing in a tight loop.
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }

    async fn reload(&mut self, how: Interruption) {
        let timeline = self.services.timeline;
        (self.connection, self.last_heard, self.board_troubles) = (None, None, Vec::new());
        let mut recovered = self.services.storage.reload(self.config.number()).await;
        recovered.last_alive = recovered.last_alive.max(self.table.now());
        self.replace_table(RestoredTable::new(self.config.clone(), recovered, timeline, how));
        // The new table knows nothing of a failing disk, and has to be told of it again.
        self.disk_is_failing = false;
        self.announce_or_start_afresh(how);
    }

    /// While the board is connected, the table's time runs only as far as the board was heard. That way
    /// no flag falls in a silence that turns out to be a pulled cable.
    async fn run(&mut self, messages: &mut Inbox) {
        let (timeline, mut was_in_play) = (self.services.timeline, false);
        loop {
            let mut now = timeline.now();
            if self.next_timed_command().is_some_and(|at| at <= now) {
                self.catch_up_with_board().await;
                now = timeline.now();
            }
            if self.both_held.take_due(now) {
                self.command(Command::StopClocks, Asker::button());
            }
            self.do_what_is_due(now);
            if std::mem::replace(&mut was_in_play, self.is_in_play()) || was_in_play {
                self.leaving = self.leaving.map(|_| now + STAY_AFTER_GAME);
            } else if self.leaving.is_some_and(|at| at <= now) && self.publisher.deadline().is_none() {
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
                self.publisher.deadline(),
                self.leaving.filter(|&at| at > now),
            ];
            tokio::select! {
                biased;
                report = board::next_report(self.connection.as_deref_mut()) => match report {
                    Some(report) => self.take_report(report),
                    None => self.disconnect(),
                },
                message = messages.recv(), if !awaits_board => match message {
                    Ok(message) => self.take_message(message).await,
                    Err(_) => return,
                },
                () = timeline.sleep_until(wake.into_iter().flatten().min()) => {}
            }
        }
    }

    fn next_timed_command(&self) -> Option<Moment> {
        self.scheduled.front().map(|&(at, ..)| at).into_iter().chain(self.both_held.deadline()).min()
    }

    fn do_what_is_due(&mut self, now: Moment) {
        self.obey_scheduled(now);
        if self.last_heard.is_none() {
            self.advance(now);
        }
        if self.publisher.expire(now) {
            self.add_fault(EquipmentFault::DiskSlow);
        }
    }

    /// Does all that is due before a command is obeyed, and returns the time.
    fn bring_up_to_date(&mut self) -> Moment {
        let now = self.read_clocks();
        self.do_what_is_due(now);
        self.advance(now);
        now
    }

    fn is_in_play(&self) -> bool {
        matches!(self.table.phase(), Phase::Playing | Phase::Paused)
    }

    /// Returns the time, and tells the table the date and time of day that go with it.
    fn read_clocks(&mut self) -> Moment {
        let now = self.services.timeline.now();
        if let Some(calendar) = self.table.calendar_mut() {
            calendar.set(now, Timestamp::now());
        }
        now
    }

    /// Runs the table's time on to `now`. Each thing that falls due on the way is passed on with its own
    /// time.
    fn advance(&mut self, now: Moment) {
        while let Some(due) = self.table.deadline().filter(|&due| due <= now) {
            self.table.advance(due);
            self.pass_on(None, None);
        }
    }
}
