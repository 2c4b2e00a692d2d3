//! Mails each result's PGN and sheet, and keeps trying while the server is away.

mod message;
mod smtp;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

pub use smtp::check;
use smtp::{Failure, Step, Verdict};
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout_at};

use crate::config::Mail;
use crate::daemon::outlets::printer::{self, Printer};
use crate::daemon::outlets::withdrawal::Withdrawal;
use crate::daemon::storage::Storage;
use crate::daemon::tables::handle::{TableMessage, Tables};
use crate::daemon::timeline::Timeline;
use crate::game::{Game, IncidentKind};
use crate::journal::{self, Progress};
use crate::scoresheet::Recipient;

const FIRST_RETRY: Duration = Duration::from_secs(2);
const LONGEST_RETRY: Duration = Duration::from_mins(1);

pub enum Task {
    /// All the mail for one result: each recipient, with their sheet.
    Send(Box<Game>, Vec<(Recipient, Vec<u8>)>, Withdrawal),
    /// Some result has been withdrawn.
    DropWithdrawn,
    Retire(String),
}

#[derive(Clone)]
pub struct Mailer(mpsc::UnboundedSender<Task>);

impl Mailer {
    pub fn send(&self, task: Task) {
        self.0.send(task).ok();
    }
}

struct Waiting {
    game: Box<Game>,
    copy: Recipient,
    pdf: Vec<u8>,
    withdrawal: Withdrawal,
    /// Why its last try failed.
    failure: Option<Failure>,
}

/// What a board with mail under way has been told. A board shows one `mail` incident at a time, so
/// each new text repeats the refusals, which the arbiter must still see to.
#[derive(Default)]
struct Told {
    refusals: Vec<String>,
    /// The cause for which its mail was last said to wait.
    waiting_for: Option<(Step, Option<u16>)>,
}

impl Told {
    fn incident(&self, waiting: Option<&Failure>) -> TableMessage {
        let waiting = waiting.map(|failure| format!("mail is waiting: {}", failure.text));
        let texts: Vec<_> = self.refusals.iter().cloned().chain(waiting).collect();
        TableMessage::Trouble(IncidentKind::Mail, (!texts.is_empty()).then(|| texts.join(". Also, ")))
    }
}

pub struct MailSender {
    settings: Option<Mail>,
    timeline: Timeline,
    storage: Storage,
    tables: Tables,
    printer: Printer,
    tasks: mpsc::UnboundedReceiver<Task>,
    waiting: Vec<Waiting>,
    retiring: BTreeSet<String>,
    /// The boards that have been told that mail is under way.
    busy: BTreeMap<u32, Told>,
}

impl MailSender {
    pub fn new(
        settings: Option<Mail>,
        timeline: Timeline,
        storage: Storage,
        tables: Tables,
        printer: Printer,
    ) -> (Mailer, Self) {
        let (sender, tasks) = mpsc::unbounded_channel();
        let (retiring, busy) = Default::default();
        (
            Mailer(sender),
            Self { settings, timeline, storage, tables, printer, tasks, waiting: Vec::new(), retiring, busy },
        )
    }

    pub async fn run(mut self) {
        let (mut next_try, mut retry) = (Instant::now(), FIRST_RETRY);
        loop {
            let task = if self.waiting.is_empty() {
                Ok(self.tasks.recv().await)
            } else {
                timeout_at(next_try, self.tasks.recv()).await
            };
            match task {
                Ok(None) => return,
                Ok(Some(task)) => self.take(task),
                Err(_) => {
                    self.send_all().await;
                    retry =
                        if self.waiting.is_empty() { FIRST_RETRY } else { (2 * retry).min(LONGEST_RETRY) };
                    next_try =
                        Instant::now() + if self.waiting.is_empty() { Duration::ZERO } else { retry / 2 };
                }
            }
            self.tidy();
        }
    }

    fn take(&mut self, task: Task) {
        match task {
            Task::Send(game, sheets, withdrawal) if self.settings.is_some() => {
                self.busy.entry(game.table()).or_insert_with(|| {
                    self.tables.send(game.table(), TableMessage::Mailing(true));
                    Told::default()
                });
                for (copy, pdf) in sheets {
                    let (game, withdrawal) = (game.clone(), withdrawal.clone());
                    self.waiting.push(Waiting { game, copy, pdf, withdrawal, failure: None });
                }
            }
            Task::Send(..) | Task::DropWithdrawn => {}
            Task::Retire(id) => drop(self.retiring.insert(id)),
        }
    }

    async fn send_all(&mut self) {
        let Some(settings) = self.settings.clone() else {
            return;
        };
        let mut outage: Option<Failure> = None;
        for mut waiting in std::mem::take(&mut self.waiting) {
            if waiting.withdrawal.has_happened() {
                continue;
            }
            let outcome = match &outage {
                Some(failure) => Err(failure.clone()),
                None => waiting.send(&settings).await,
            };
            match outcome {
                Ok(()) => self.record(&waiting, true),
                Err(_) if waiting.withdrawal.has_happened() => {}
                Err(failure) if failure.verdict == Verdict::Refused => self.give_up(&waiting, &failure),
                Err(failure) => {
                    outage = (failure.verdict == Verdict::AllWait).then(|| failure.clone());
                    waiting.failure = Some(failure);
                    self.waiting.push(waiting);
                }
            }
        }
    }

    fn give_up(&mut self, waiting: &Waiting, failure: &Failure) {
        let board = waiting.game.table();
        let told = self.busy.entry(board).or_default();
        told.refusals.push(format!(
            "the {} of game {} cannot be mailed ({}); send it by hand from the game's folder",
            waiting.copy.title(),
            waiting.game.id(),
            failure.text
        ));
        told.waiting_for = None;
        self.tables.send(board, told.incident(None));
        self.record(waiting, false);
    }

    fn record(&self, Waiting { game, copy, .. }: &Waiting, sent: bool) {
        let progress = Progress::Mailed { edition: game.editions(), copy: *copy, sent };
        let line = journal::progress_line(&progress, self.timeline.now());
        self.storage.record(game.table(), vec![(game.id().to_owned(), line)], None);
    }

    fn tidy(&mut self) {
        self.waiting.retain(|waiting| !waiting.withdrawal.has_happened());
        self.busy.retain(|&board, told| {
            let mut of_board = self.waiting.iter().filter(|waiting| waiting.game.table() == board).peekable();
            let is_busy = of_board.peek().is_some();
            let failure = of_board.find_map(|waiting| waiting.failure.as_ref());
            let cause = failure.map(|failure| failure.cause);
            if std::mem::replace(&mut told.waiting_for, cause) != cause {
                self.tables.send(board, told.incident(failure));
            }
            if !is_busy {
                self.tables.send(board, TableMessage::Mailing(false));
            }
            is_busy
        });
        for id in
            self.retiring.extract_if(.., |id| self.waiting.iter().all(|waiting| waiting.game.id() != id))
        {
            self.printer.send(printer::Task::Retire(id));
        }
    }
}

impl Waiting {
    async fn send(&self, settings: &Mail) -> Result<(), Failure> {
        let message = message::compose(settings, &self.game, self.copy, &self.pdf)
            .map_err(|error| Failure::of_message(error.to_string()))?;
        smtp::send(settings, &message, &self.withdrawal).await
    }
}
