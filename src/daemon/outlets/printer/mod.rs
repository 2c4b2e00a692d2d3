//! Sees each copy through CUPS, and releases exactly one job for it.
//!
//! A copy goes in as a held job, the job goes into the journal, and only then is it released.
//! Whichever step a crash or a lost reply interrupts, doing it again is harmless.

mod advance;
mod cancel;
mod cups;
mod job;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

pub use cancel::Unwanted;
pub use cups::Cups;
use cups::{CupsError, Listing};
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout};

use crate::api::PrintState;
use crate::config::Print;
use crate::daemon::outlets::withdrawal::Withdrawal;
use crate::daemon::storage::Storage;
use crate::daemon::tables::handle::{TableMessage, Tables};
use crate::daemon::threads::rest_after;
use crate::daemon::timeline::Timeline;
use crate::game::IncidentKind;
use crate::journal::{self, Job, Progress, Stage};
use crate::scoresheet::Recipient;

const RETRY: Duration = Duration::from_secs(1);
const STUCK: Duration = Duration::from_mins(1);

pub enum Task {
    /// Each copy with its PDF and, after a restart, the job that it had.
    Print {
        board: u32,
        game: String,
        edition: u32,
        copies: Vec<(Recipient, Vec<u8>, Option<Job>)>,
        withdrawal: Withdrawal,
    },
    /// Some result has been withdrawn.
    DropWithdrawn,
    Retire(String),
}

#[derive(Clone)]
pub struct Printer(mpsc::UnboundedSender<Task>);

impl Printer {
    pub fn send(&self, task: Task) {
        self.0.send(task).ok();
    }
}

/// Which copy of which game's sheets.
#[derive(Clone)]
struct Sheet {
    board: u32,
    game: String,
    edition: u32,
    recipient: Recipient,
}

struct Copy {
    sheet: Sheet,
    pdf: Vec<u8>,
    withdrawal: Withdrawal,
    job: Option<Job>,
    handover: Handover,
    /// Why CUPS is not printing this copy's job, if it says.
    obstacle: Option<String>,
    since: Instant,
}

/// What we know of a copy's job, apart from what CUPS would say now.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Handover {
    /// It has no job yet, or its job may have been released.
    Unknown,
    /// We sent the job and have not released it, so if CUPS loses it, another may be sent.
    Submitted,
    /// The journal had missed the job, which was found by its name. We have not released it since.
    Found,
    /// CUPS has reported that the job printed.
    Printed,
}

enum Outcome {
    Waiting,
    Printed,
    /// With CUPS's reasons, if it still knows the job.
    Lost(Option<String>),
}

/// What is remembered during one pass over the copies.
#[derive(Default)]
struct Pass {
    /// One serves the whole pass, since only we use these names, and each copy is sent at most once in it.
    listing: Option<Listing>,
    releases: usize,
}

impl Sheet {
    fn job_name(&self) -> String {
        format!("{}/{}/{}", self.game, self.edition, self.recipient.as_str())
    }
}

pub struct Spooler {
    settings: Print,
    cups: Cups,
    timeline: Timeline,
    storage: Storage,
    tables: Tables,
    tasks: mpsc::UnboundedReceiver<Task>,
    copies: VecDeque<Copy>,
    /// Jobs to cancel. They come before any copy.
    unwanted: Vec<Unwanted>,
    retiring: BTreeSet<String>,
    /// By game: its board, and what that was last told.
    told: BTreeMap<String, (u32, PrintState)>,
    stuck_boards: BTreeSet<u32>,
    lost_games: BTreeSet<String>,
}

impl Spooler {
    pub fn new(
        settings: Print,
        timeline: Timeline,
        storage: Storage,
        tables: Tables,
        unwanted: Vec<Unwanted>,
    ) -> anyhow::Result<(Printer, Self)> {
        let (sender, tasks) = mpsc::unbounded_channel();
        let spooler = Self {
            settings,
            cups: Cups::from_environment()?,
            timeline,
            storage,
            tables,
            tasks,
            copies: VecDeque::new(),
            unwanted,
            retiring: BTreeSet::new(),
            told: BTreeMap::new(),
            stuck_boards: BTreeSet::new(),
            lost_games: BTreeSet::new(),
        };
        Ok((Printer(sender), spooler))
    }

    pub async fn run(mut self) {
        let prints = !self.settings.printed_copies().is_empty();
        if prints && let Err(error) = self.check_queue().await {
            tracing::warn!("{error}; sheets will be saved, and wait for the printer");
        }
        loop {
            let is_idle = self.copies.is_empty() && self.unwanted.is_empty();
            match timeout(if is_idle { Duration::from_hours(1) } else { RETRY }, self.tasks.recv()).await {
                Ok(None) => return,
                Ok(Some(task)) => self.take(task),
                Err(_) => {}
            }
            while let Ok(task) = self.tasks.try_recv() {
                self.take(task);
            }
            if !prints {
                self.copies.clear();
                self.unwanted.clear();
                self.told.clear();
            }
            let obstacle = self.advance_all().await;
            self.drop_withdrawn();
            self.report(obstacle.as_ref());
            let is_done = |game: &String| {
                let sheets = self.copies.iter().map(|copy| &copy.sheet);
                sheets.chain(self.unwanted.iter().map(|job| &job.sheet)).all(|sheet| sheet.game != *game)
            };
            for game in self.retiring.extract_if(.., is_done) {
                self.storage.close(game);
            }
        }
    }

    fn take(&mut self, task: Task) {
        // Withdrawn copies go first, so that they are not taken for those of a newer edition.
        self.drop_withdrawn();
        match task {
            Task::Print { board, game, edition, copies, withdrawal } => {
                // A newer edition replaces the older. If it is only saved, what CUPS has still prints.
                let is_printed = !copies.is_empty();
                self.drop_copies(|copy| copy.sheet.game == game && (is_printed || copy.job.is_none()));
                self.stuck_boards.remove(&board);
                for (recipient, pdf, job) in copies {
                    self.told.insert(game.clone(), (board, PrintState::NoSheets));
                    self.copies.push_back(Copy {
                        sheet: Sheet { board, game: game.clone(), edition, recipient },
                        pdf,
                        withdrawal: withdrawal.clone(),
                        job,
                        handover: Handover::Unknown,
                        obstacle: None,
                        since: Instant::now(),
                    });
                }
                self.lost_games.remove(&game);
            }
            Task::DropWithdrawn => {}
            Task::Retire(game) => drop(self.retiring.insert(game)),
        }
    }

    async fn check_queue(&self) -> Result<(), CupsError> {
        self.cups.check(&self.cups.queue_name(&self.settings.queue).await?).await
    }

    /// Returns why copies are waiting, if it is more than their turn.
    async fn advance_all(&mut self) -> Option<String> {
        let mut obstacle = None;
        let mut pass = Pass::default();
        // Each copy has one turn, and goes to the back of the queue if it must wait.
        let mut had_turn = BTreeSet::new();
        loop {
            self.drop_withdrawn();
            if !matches!(obstacle, Some(CupsError::Unreachable(_))) {
                obstacle = self.cancel_unwanted(&mut pass).await.err().or(obstacle);
            }
            let Some(mut copy) = self.copies.pop_front_if(|copy| had_turn.insert(copy.sheet.job_name()))
            else {
                break;
            };
            // Copies keep their order, and a dead server costs one timeout a round.
            let blocked = matches!(obstacle, Some(CupsError::Unreachable(_)))
                || (obstacle.is_some() && copy.job.is_none());
            let began = Instant::now();
            let outcome =
                if blocked { Ok(Outcome::Waiting) } else { self.advance(&mut copy, &mut pass).await };
            let rest = rest_after(began.elapsed());
            match outcome {
                Ok(Outcome::Printed) => self.record(&copy, Stage::Done { printed: true }),
                Ok(Outcome::Lost(reasons)) => self.lose(&copy, reasons),
                Ok(Outcome::Waiting) => self.copies.push_back(copy),
                Err(error) => {
                    obstacle = Some(error);
                    self.copies.push_back(copy);
                }
            }
            if !blocked {
                tokio::time::sleep(rest).await;
            }
        }
        if obstacle.is_none() && !self.copies.is_empty() {
            obstacle = self.check_queue().await.err();
        }
        obstacle.map(|error| error.to_string())
    }

    fn lose(&mut self, copy: &Copy, reasons: Option<String>) {
        self.record(copy, Stage::Done { printed: false });
        self.lost_games.insert(copy.sheet.game.clone());
        self.stuck_boards.remove(&copy.sheet.board);
        let text = format!(
            "CUPS lost or cancelled the {} of game {}{}; if it did not come out, reprint",
            copy.sheet.recipient.title(),
            copy.sheet.game,
            reasons.map(|reasons| format!(" ({reasons})")).unwrap_or_default()
        );
        self.tables.send(copy.sheet.board, TableMessage::Trouble(IncidentKind::Printer, Some(text)));
    }

    fn record(&self, copy: &Copy, stage: Stage) {
        let progress = Progress::Copy { edition: copy.sheet.edition, copy: copy.sheet.recipient, stage };
        self.storage.record(
            copy.sheet.board,
            vec![(copy.sheet.game.clone(), journal::progress_line(&progress, self.timeline.now()))],
            None,
        );
    }

    fn report(&mut self, obstacle: Option<&String>) {
        // A fault of the server or the queue comes before the reasons of any one job.
        let why_waiting = |is_concerned: &dyn Fn(&Copy) -> bool| {
            let of_its_jobs = || {
                self.copies.iter().filter(|copy| is_concerned(copy)).find_map(|copy| copy.obstacle.as_ref())
            };
            obstacle.or_else(of_its_jobs)
        };
        self.told.retain(|game, (board, told)| {
            let waiting = self.copies.iter().any(|copy| copy.sheet.game == *game);
            let state = match why_waiting(&|copy| copy.sheet.game == *game) {
                Some(obstacle) if waiting => PrintState::Waiting(obstacle.clone()),
                None if waiting => PrintState::Printing,
                _ if self.lost_games.remove(game) => PrintState::Lost,
                _ => PrintState::Printed,
            };
            if state != *told {
                tracing::info!(board = *board, "the sheets of game {game}: {state}");
                self.tables.send(*board, TableMessage::Printing { game: game.clone(), state: state.clone() });
                *told = state;
            }
            waiting
        });
        let stuck: BTreeSet<u32> = self
            .copies
            .iter()
            .filter(|copy| copy.since.elapsed() >= STUCK)
            .map(|copy| copy.sheet.board)
            .collect();
        for &board in stuck.symmetric_difference(&self.stuck_boards) {
            let why = why_waiting(&|copy| copy.sheet.board == board)
                .map_or("check the printer for paper and jams", String::as_str);
            let text = stuck.contains(&board).then(|| format!("the sheets have waited a minute: {why}"));
            self.tables.send(board, TableMessage::Trouble(IncidentKind::Printer, text));
        }
        self.stuck_boards = stuck;
    }
}
