//! Sees each copy through CUPS, and releases exactly one job for it.
//!
//! A copy goes in as a held job, the job goes into the journal, and only then is it released.
//! Whichever step a crash or a lost reply interrupts, doing it again is harmless.

mod cups;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

pub use cups::Cups;
use cups::{CupsError, JobState, Listing};
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout};

use super::Timeline;
use super::handle::{Letter, Post};
use super::outbox::LONGEST_SYNC;
use super::storage::Storage;
use super::threads::rest_after;
use crate::config::Print;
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
    },
    Withdraw(String),
    Retire(String),
}

#[derive(Clone)]
pub struct Printer(mpsc::UnboundedSender<Task>);

impl Printer {
    pub fn send(&self, task: Task) {
        self.0.send(task).ok();
    }
}

struct Copy {
    board: u32,
    game: String,
    edition: u32,
    recipient: Recipient,
    pdf: Vec<u8>,
    job: Option<Job>,
    /// We know that this job was never released, so if CUPS loses it, another may be sent.
    unreleased: bool,
    since: Instant,
}

pub struct Spooler {
    settings: Print,
    cups: Cups,
    timeline: Timeline,
    storage: Storage,
    post: Post,
    tasks: mpsc::UnboundedReceiver<Task>,
    copies: Vec<Copy>,
    retiring: BTreeSet<String>,
    /// By game: its board, and what that was last told.
    told: BTreeMap<String, (u32, String)>,
    stuck_boards: BTreeSet<u32>,
    lost_games: BTreeSet<String>,
}

impl Spooler {
    pub fn new(
        settings: Print,
        timeline: Timeline,
        storage: Storage,
        post: Post,
    ) -> anyhow::Result<(Printer, Self)> {
        let (sender, tasks) = mpsc::unbounded_channel();
        let spooler = Self {
            settings,
            cups: Cups::from_environment()?,
            timeline,
            storage,
            post,
            tasks,
            copies: Vec::new(),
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
            let patience = if self.copies.is_empty() { Duration::from_hours(1) } else { RETRY };
            match timeout(patience, self.tasks.recv()).await {
                Ok(None) => return,
                Ok(Some(task)) => self.take(task),
                Err(_) => {}
            }
            while let Ok(task) = self.tasks.try_recv() {
                self.take(task);
            }
            if !prints {
                self.copies.clear();
                self.told.clear();
            }
            let obstacle = self.advance_all().await;
            self.report(obstacle);
            for game in self.retiring.extract_if(.., |game| self.copies.iter().all(|copy| copy.game != *game))
            {
                self.storage.close(game);
            }
        }
    }

    fn take(&mut self, task: Task) {
        match task {
            Task::Print { board, game, edition, copies } => {
                // A newer edition replaces what has not left yet.
                self.take(Task::Withdraw(game.clone()));
                self.lost_games.remove(&game);
                self.stuck_boards.remove(&board);
                for (recipient, pdf, job) in copies {
                    self.told.insert(game.clone(), (board, String::new()));
                    self.copies.push(Copy {
                        board,
                        game: game.clone(),
                        edition,
                        recipient,
                        pdf,
                        job,
                        unreleased: false,
                        since: Instant::now(),
                    });
                }
            }
            Task::Withdraw(game) => {
                self.copies.retain(|copy| copy.game != game || copy.job.is_some());
                if let Some((board, _)) = self.told.remove(&game) {
                    self.post.send(board, Letter::Printing { game, state: String::new() });
                }
            }
            Task::Retire(game) => drop(self.retiring.insert(game)),
        }
    }

    async fn check_queue(&self) -> Result<(), CupsError> {
        self.cups.check(&self.cups.queue_name(&self.settings.queue).await?).await
    }

    /// Returns why copies are waiting, if it is more than their turn.
    async fn advance_all(&mut self) -> Option<String> {
        let mut obstacle = None;
        // One serves the whole pass, since only we use these names, and each copy is sent at most once in it.
        let mut listing = None;
        for mut copy in std::mem::take(&mut self.copies) {
            // Copies keep their order, and a dead server costs one timeout a round.
            let blocked = matches!(obstacle, Some(CupsError::Unreachable(_)))
                || (obstacle.is_some() && copy.job.is_none());
            let began = Instant::now();
            let outcome = if blocked { Ok(None) } else { self.advance(&mut copy, &mut listing).await };
            let rest = rest_after(began.elapsed());
            match outcome {
                Ok(Some(printed)) => self.finish(&copy, printed),
                Ok(None) => self.copies.push(copy),
                Err(error) => {
                    obstacle = Some(error);
                    self.copies.push(copy);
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

    /// Returns whether the copy printed, once nothing more can be done for it.
    async fn advance(
        &self,
        copy: &mut Copy,
        listing: &mut Option<Listing>,
    ) -> Result<Option<bool>, CupsError> {
        let job = match &copy.job {
            Some(job) => job.clone(),
            None => self.submit(copy, listing).await?,
        };
        match self.cups.state(&job).await? {
            Some(JobState::Held) => {
                copy.unreleased = false;
                self.cups.release(&job).await?;
                self.record(copy, Stage::Released);
                Ok(None)
            }
            Some(JobState::UnderWay) => Ok(None),
            Some(JobState::Printed) => Ok(Some(true)),
            None if copy.unreleased => {
                copy.job = None;
                Ok(None)
            }
            Some(JobState::Dropped) | None => Ok(Some(false)),
        }
    }

    async fn submit(&self, copy: &mut Copy, listing: &mut Option<Listing>) -> Result<Job, CupsError> {
        let name = format!("{}/{}/{}", copy.game, copy.edition, copy.recipient.as_str());
        let listing = match listing {
            Some(listing) => listing,
            None => listing.insert(self.cups.list().await?),
        };
        let job = if let Some(job) = self.cups.find(&name, listing).await? {
            job
        } else {
            let queue = self.cups.queue_name(&self.settings.queue).await?;
            let job = self.cups.submit_held(&queue, &name, self.settings.style.paper, &copy.pdf).await?;
            copy.unreleased = true;
            job
        };
        self.record(copy, Stage::Held(job.clone()));
        // With a failing disk, the job's name still finds it after a restart.
        timeout(LONGEST_SYNC, self.storage.sync_game(copy.game.clone())).await.ok();
        Ok(copy.job.insert(job).clone())
    }

    fn finish(&mut self, copy: &Copy, printed: bool) {
        self.record(copy, Stage::Done { printed });
        if !printed {
            self.lost_games.insert(copy.game.clone());
            self.stuck_boards.remove(&copy.board);
            let text = format!(
                "CUPS lost or cancelled the {} of game {}; if it did not come out, reprint",
                copy.recipient.title(),
                copy.game
            );
            self.post.send(copy.board, Letter::Trouble(IncidentKind::Printer, Some(text)));
        }
    }

    fn record(&self, copy: &Copy, stage: Stage) {
        let progress = Progress::Copy { edition: copy.edition, copy: copy.recipient, stage };
        self.storage.record(
            copy.board,
            vec![(copy.game.clone(), journal::progress_line(&progress, self.timeline.now()))],
            None,
        );
    }

    fn report(&mut self, obstacle: Option<String>) {
        self.told.retain(|game, (board, told)| {
            let waiting = self.copies.iter().any(|copy| copy.game == *game);
            let state = match &obstacle {
                Some(obstacle) if waiting => format!("waiting: {obstacle}"),
                None if waiting => "printing".to_owned(),
                _ if self.lost_games.remove(game) => "lost".to_owned(),
                _ => "printed".to_owned(),
            };
            if state != *told {
                tracing::info!(board = *board, "the sheets of game {game}: {state}");
                self.post.send(*board, Letter::Printing { game: game.clone(), state: state.clone() });
                *told = state;
            }
            waiting
        });
        let stuck: BTreeSet<u32> =
            self.copies.iter().filter(|copy| copy.since.elapsed() >= STUCK).map(|copy| copy.board).collect();
        let why = obstacle.unwrap_or_else(|| "check the printer for paper and jams".to_owned());
        for &board in stuck.symmetric_difference(&self.stuck_boards) {
            let text = stuck.contains(&board).then(|| format!("the sheets have waited a minute: {why}"));
            self.post.send(board, Letter::Trouble(IncidentKind::Printer, text));
        }
        self.stuck_boards = stuck;
    }
}
