//! Prints each copy through CUPS, and makes sure that exactly one job is released for it.
//!
//! A copy goes in as a held job, the job goes into the journal, and only then is it released.
//! Whichever step a crash or a lost reply interrupts, doing it again is harmless.

mod advance;
mod cancel;
mod cups;
mod job;
mod server;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use cancel::Unwanted;
pub use cups::Cups;
use cups::Listing;
use tokio::sync::watch;
use tokio::time::{Instant, timeout};

use super::event::{Sheets, Subscription};
use super::match_sheets::{MatchSheet, Receipt};
use super::retirement::Retirement;
use super::withdrawal::Withdrawal;
use super::{Context, OutletEvent, Subscribers};
use crate::api::{Notice, Notices, PrintState};
use crate::config::Print;
use crate::daemon::storage::Storage;
use crate::daemon::timeline::Timeline;
use crate::game::Recipient;
use crate::game::equipment::{EquipmentFault, PrinterFault, Subject};
use crate::journal::{self, Job, Progress, Stage};

const RETRY: Duration = Duration::from_secs(1);
const STUCK: Duration = Duration::from_mins(1);
/// Making one game's sheets usually takes less time than this.
const BETWEEN_SHEETS: Duration = Duration::from_millis(100);
const LONGEST_GATHERING: Duration = Duration::from_secs(5);

pub fn start(context: &Context, subscribers: &mut Subscribers) -> anyhow::Result<()> {
    let is_on = context.print.borrow().is_on();
    let cups = match context.cluster.and_then(|cluster| Some((cluster, cluster.settings.print_on.clone()?))) {
        Some((cluster, computer)) => Cups::of_computer(cluster.clone(), computer),
        None => Cups::from_environment()?,
    };
    let spooler = Spooler {
        settings: context.print.clone(),
        cups,
        timeline: context.timeline,
        storage: context.storage.clone(),
        notices: context.notices.clone(),
        events: subscribers
            .subscribe(|event| event.is_about_results() || matches!(event, OutletEvent::MatchSheet(_))),
        copies: VecDeque::new(),
        unwanted: if is_on { Unwanted::after_restart(context.recovery) } else { Vec::new() },
        retiring: Vec::new(),
        told: BTreeMap::new(),
        stuck_boards: BTreeSet::new(),
        lost_games: BTreeSet::new(),
    };
    context.runtime.spawn(spooler.run());
    Ok(())
}

/// Names one copy of one edition of a game's sheets.
#[derive(Clone)]
struct Sheet {
    board: u32,
    game: String,
    edition: u32,
    recipient: Recipient,
}

struct QueuedCopy {
    sheet: Sheet,
    pdf: Vec<u8>,
    withdrawal: Withdrawal,
    /// A match sheet has no journal. Its progress is noted in this instead.
    match_receipt: Option<Receipt>,
    job: Option<Job>,
    handover: JobProgress,
    /// Why CUPS is not printing this copy's job, if it says.
    obstacle: Option<PrinterFault>,
    since: Instant,
}

impl QueuedCopy {
    fn new(sheet: Sheet, pdf: &[u8], withdrawal: &Withdrawal) -> Self {
        Self {
            sheet,
            pdf: pdf.to_vec(),
            withdrawal: withdrawal.clone(),
            match_receipt: None,
            job: None,
            handover: JobProgress::Unknown,
            obstacle: None,
            since: Instant::now(),
        }
    }
}

/// What we know of a copy's job, apart from what CUPS would say now.
#[derive(Clone, Copy, PartialEq, Eq)]
enum JobProgress {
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
    /// The job will not print. This holds CUPS's reasons, if it still knows the job.
    Lost(Option<String>),
}

/// What is remembered during one pass over the copies.
#[derive(Default)]
struct Pass {
    /// One listing serves the whole pass, since only we use these names and no copy is sent twice in a pass.
    listing: Option<Listing>,
    releases: usize,
}

impl Sheet {
    fn job_name(&self) -> String {
        format!("{}/{}/{}", self.game, self.edition, self.recipient.as_str())
    }
}

struct Spooler {
    settings: watch::Receiver<Print>,
    cups: Cups,
    timeline: Timeline,
    storage: Storage,
    notices: Notices,
    events: Subscription,
    copies: VecDeque<QueuedCopy>,
    /// These jobs are cancelled before any copy is printed.
    unwanted: Vec<Unwanted>,
    retiring: Vec<Retirement>,
    /// For each game, this holds its board and the state that the board was last told.
    told: BTreeMap<String, (u32, PrintState)>,
    stuck_boards: BTreeSet<u32>,
    lost_games: BTreeSet<String>,
}

impl Spooler {
    async fn run(mut self) {
        // Another computer cannot have been heard yet.
        if let Some(error) = self
            .check_queue()
            .await
            .err()
            .filter(|error| !matches!(error, PrinterFault::ComputerOutOfReach(_)))
        {
            tracing::warn!("{error}; sheets will be saved, and wait for the printer");
        }
        loop {
            let is_idle = self.copies.is_empty() && self.unwanted.is_empty();
            match timeout(if is_idle { Duration::from_hours(1) } else { RETRY }, self.events.recv()).await {
                Ok(None) => return,
                Ok(Some(event)) => self.take(event),
                Err(_) => {}
            }
            self.take_what_follows().await;
            if !self.settings.borrow().is_on() {
                self.leave_unsent_copies_saved();
            }
            let obstacle = self.advance_all().await;
            self.drop_withdrawn();
            self.report(obstacle.as_ref());
            self.retiring.retain(|retirement| {
                let sheets = self.copies.iter().map(|copy| &copy.sheet);
                sheets
                    .chain(self.unwanted.iter().map(|job| &job.sheet))
                    .any(|sheet| sheet.game == retirement.game())
            });
        }
    }

    /// When many games end together, their sheets are all made before CUPS gets the first. Otherwise the two would
    /// fill both cores of a small computer, and CUPS does not give way to a move.
    async fn take_what_follows(&mut self) {
        let gathering = async {
            while let Ok(Some(event)) = timeout(BETWEEN_SHEETS, self.events.recv()).await {
                self.take(event);
            }
        };
        timeout(LONGEST_GATHERING, gathering).await.ok();
    }

    fn take(&mut self, event: OutletEvent) {
        // Withdrawn copies go first, so that they are not taken for those of a newer edition.
        self.drop_withdrawn();
        match event {
            OutletEvent::Sheets(sheets) => self.take_sheets(&sheets),
            OutletEvent::MatchSheet(sheet) => self.take_match_sheet(&sheet),
            OutletEvent::Retired(retirement) => self.retiring.push(retirement),
            _ => {}
        }
    }

    fn take_sheets(&mut self, Sheets { game, owed, pdfs, withdrawal }: &Sheets) {
        let (board, id, edition) = (game.board(), game.id(), game.editions());
        let to_print: Vec<_> =
            pdfs.iter().filter(|(recipient, _)| owed.copies.contains_key(recipient)).collect();
        // A newer edition replaces the older. If the newer is only to be saved, what CUPS has still prints.
        self.drop_copies(|copy| copy.sheet.game == id && (!to_print.is_empty() || copy.job.is_none()));
        for (recipient, pdf) in to_print {
            self.told.insert(id.to_owned(), (board, PrintState::NoSheets));
            let sheet = Sheet { board, game: id.to_owned(), edition, recipient: *recipient };
            // After a restart, a copy may have a job already.
            let job = owed.copies.get(recipient).cloned().flatten();
            self.copies.push_back(QueuedCopy { job, ..QueuedCopy::new(sheet, pdf, withdrawal) });
        }
        self.lost_games.remove(id);
    }

    fn take_match_sheet(&mut self, MatchSheet { name, board, pdf, receipt, withdrawal }: &MatchSheet) {
        let sheet = Sheet {
            board: *board,
            game: name.clone(),
            edition: receipt.edition,
            recipient: Recipient::Organizer,
        };
        let (job, match_receipt) = (receipt.job.clone(), Some(receipt.clone()));
        self.copies.push_back(QueuedCopy { match_receipt, job, ..QueuedCopy::new(sheet, pdf, withdrawal) });
    }

    /// Printing has been turned off. What CUPS already has still prints.
    fn leave_unsent_copies_saved(&mut self) {
        for QueuedCopy { sheet, .. } in self.copies.iter().filter(|copy| copy.job.is_none()) {
            if let Some((game, (board, _))) = self.told.remove_entry(&sheet.game) {
                self.notices.send(board, Notice::Sheets { game, state: PrintState::Saved });
            }
        }
        self.copies.retain(|copy| copy.job.is_some());
    }

    async fn check_queue(&self) -> Result<(), PrinterFault> {
        let settings = self.settings.borrow().clone();
        if !settings.is_on() {
            return Ok(());
        }
        self.cups.check(&self.cups.queue_name(&settings.queue).await?).await
    }

    /// Gives each copy a turn. Returns the fault of the server or the queue, if one keeps copies waiting.
    async fn advance_all(&mut self) -> Option<PrinterFault> {
        let mut obstacle = None;
        let mut pass = Pass::default();
        // Each copy has one turn, and goes to the back of the queue if it must wait.
        let mut had_turn = BTreeSet::new();
        loop {
            self.drop_withdrawn();
            if !obstacle.as_ref().is_some_and(PrinterFault::is_unreachable) {
                obstacle = self.cancel_unwanted(&mut pass).await.err().or(obstacle);
            }
            let Some(mut copy) = self.copies.pop_front_if(|copy| had_turn.insert(copy.sheet.job_name()))
            else {
                break;
            };
            // After a fault the later copies are skipped, so that they keep their order and a dead server
            // costs only one timeout in each pass.
            let blocked = obstacle.as_ref().is_some_and(PrinterFault::is_unreachable)
                || (obstacle.is_some() && copy.job.is_none());
            let outcome =
                if blocked { Ok(Outcome::Waiting) } else { self.advance(&mut copy, &mut pass).await };
            match outcome {
                Ok(Outcome::Printed) => self.record(&copy, Stage::Done { printed: true }),
                Ok(Outcome::Lost(reasons)) => self.lose(&copy, reasons),
                Ok(Outcome::Waiting) => self.copies.push_back(copy),
                Err(error) => {
                    obstacle = Some(error);
                    self.copies.push_back(copy);
                }
            }
        }
        if obstacle.is_none() && !self.copies.is_empty() {
            obstacle = self.check_queue().await.err();
        }
        obstacle
    }

    fn lose(&mut self, copy: &QueuedCopy, reason: Option<String>) {
        self.record(copy, Stage::Done { printed: false });
        let fault = if copy.match_receipt.is_some() {
            EquipmentFault::MatchSheetLost { reason }
        } else {
            self.lost_games.insert(copy.sheet.game.clone());
            EquipmentFault::CopyLost { game: copy.sheet.game.clone(), copy: copy.sheet.recipient, reason }
        };
        self.notices.send(copy.sheet.board, Notice::Fault(fault));
    }

    fn record(&self, copy: &QueuedCopy, stage: Stage) {
        if let Some(receipt) = copy.match_receipt.clone() {
            tokio::task::spawn_blocking(move || receipt.note(stage));
            return;
        }
        let progress = Progress::Copy { edition: copy.sheet.edition, copy: copy.sheet.recipient, stage };
        self.storage.record(
            copy.sheet.board,
            vec![(copy.sheet.game.clone(), journal::progress_line(&progress, self.timeline.now()))],
            None,
        );
    }

    fn report(&mut self, obstacle: Option<&PrinterFault>) {
        // A fault of the server or the queue comes before the reasons of any one job.
        let why_waiting = |is_concerned: &dyn Fn(&QueuedCopy) -> bool| {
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
                self.notices.send(*board, Notice::Sheets { game: game.clone(), state: state.clone() });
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
            let cause = why_waiting(&|copy| copy.sheet.board == board).cloned();
            let fault = stuck.contains(&board).then_some(EquipmentFault::SheetsStuck(cause));
            self.notices.send(board, Notice::Faults(Subject::PrintQueue, fault.into_iter().collect()));
        }
        self.stuck_boards = stuck;
    }
}
