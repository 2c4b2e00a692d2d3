//! Mails each result's PGN and sheet, and keeps trying while the server is away.

mod message;
mod smtp;

use std::collections::BTreeMap;
use std::time::Duration;

pub(super) use smtp::Failure;
pub use smtp::check;
use smtp::{Step, Verdict};
use tokio::time::{Instant, timeout_at};

use super::event::Subscription;
use super::retirement::Retirement;
use super::withdrawal::Withdrawal;
use super::{Context, OutletEvent, Subscribers};
use crate::api::{ComputerName, Notice, Notices};
use crate::cluster::{MailContent, OutletCall};
use crate::config::Mail;
use crate::daemon::cluster::{CallError, Cluster};
use crate::daemon::storage::Storage;
use crate::daemon::timeline::Timeline;
use crate::game::equipment::{EquipmentFault, MailFault, Subject};
use crate::game::{Game, Recipient};
use crate::journal::{self, Progress};

const FIRST_RETRY: Duration = Duration::from_secs(2);
const LONGEST_RETRY: Duration = Duration::from_mins(1);

pub fn start(context: &Context, subscribers: &mut Subscribers) {
    let elsewhere = context
        .cluster
        .and_then(|cluster| Some(Route::Through(cluster.clone(), cluster.settings.mail_on.clone()?)));
    if let Some(route) = elsewhere.or_else(|| context.settings.mail.clone().map(Box::new).map(Route::Direct))
    {
        let mailer = Mailer {
            route,
            timeline: context.timeline,
            storage: context.storage.clone(),
            notices: context.notices.clone(),
            events: subscribers.subscribe(OutletEvent::is_about_results),
            waiting: Vec::new(),
            retiring: Vec::new(),
            busy: BTreeMap::new(),
        };
        context.runtime.spawn(mailer.run());
    }
}

/// A message that has not been sent yet.
struct Waiting {
    game: Box<Game>,
    copy: Recipient,
    pdf: Vec<u8>,
    withdrawal: Withdrawal,
    /// Why its last try failed.
    failure: Option<Failure>,
}

/// The cause for which a board was last told that its mail waits.
type Told = Option<(Step, Option<u16>)>;

enum Route {
    Direct(Box<Mail>),
    /// Another computer of the hall sends the mail.
    Through(Cluster, ComputerName),
}

struct Mailer {
    route: Route,
    timeline: Timeline,
    storage: Storage,
    notices: Notices,
    events: Subscription,
    waiting: Vec<Waiting>,
    retiring: Vec<Retirement>,
    /// The boards that have been told that mail is under way.
    busy: BTreeMap<u32, Told>,
}

impl Mailer {
    async fn run(mut self) {
        let (mut next_try, mut retry) = (Instant::now(), FIRST_RETRY);
        loop {
            let event = if self.waiting.is_empty() {
                Ok(self.events.recv().await)
            } else {
                timeout_at(next_try, self.events.recv()).await
            };
            match event {
                Ok(None) => return,
                Ok(Some(event)) => self.take(event),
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

    fn take(&mut self, event: OutletEvent) {
        match event {
            OutletEvent::Sheets(sheets) if !sheets.owed.mail.is_empty() => {
                let board = sheets.game.board();
                self.busy.entry(board).or_insert_with(|| {
                    self.notices.send(board, Notice::Mailing(true));
                    Told::default()
                });
                for (copy, pdf) in
                    sheets.pdfs.iter().filter(|(copy, _)| sheets.owed.mail.contains_key(copy)).cloned()
                {
                    let (game, withdrawal) = (Box::new(sheets.game.clone()), sheets.withdrawal.clone());
                    self.waiting.push(Waiting { game, copy, pdf, withdrawal, failure: None });
                }
            }
            OutletEvent::Retired(retirement) => self.retiring.push(retirement),
            _ => {}
        }
    }

    async fn send_all(&mut self) {
        let mut outage: Option<Failure> = None;
        for mut waiting in std::mem::take(&mut self.waiting) {
            if waiting.withdrawal.has_happened() {
                continue;
            }
            let outcome = match &outage {
                Some(failure) => Err(failure.clone()),
                None => waiting.send(&self.route).await,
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
        let refused = EquipmentFault::MailRefused {
            game: waiting.game.id().to_owned(),
            copy: waiting.copy,
            cause: failure.fault.clone(),
        };
        self.notices.send(waiting.game.board(), Notice::Fault(refused));
        self.record(waiting, false);
    }

    fn record(&self, Waiting { game, copy, .. }: &Waiting, sent: bool) {
        let progress = Progress::Mailed { edition: game.editions(), copy: *copy, sent };
        let line = journal::progress_line(&progress, self.timeline.now());
        self.storage.record(game.board(), vec![(game.id().to_owned(), line)], None);
    }

    fn tidy(&mut self) {
        self.waiting.retain(|waiting| !waiting.withdrawal.has_happened());
        self.busy.retain(|&board, told| {
            let mut of_board = self.waiting.iter().filter(|waiting| waiting.game.board() == board).peekable();
            let is_busy = of_board.peek().is_some();
            let failure = of_board.find_map(|waiting| waiting.failure.as_ref());
            let cause = failure.map(|failure| failure.cause);
            if std::mem::replace(told, cause) != cause {
                let waiting = failure.map(|failure| EquipmentFault::MailWaiting(failure.fault.clone()));
                self.notices.send(board, Notice::Faults(Subject::Mail, Vec::from_iter(waiting)));
            }
            if !is_busy {
                self.notices.send(board, Notice::Mailing(false));
            }
            is_busy
        });
        self.retiring
            .retain(|retirement| self.waiting.iter().any(|waiting| waiting.game.id() == retirement.game()));
    }
}

impl Waiting {
    async fn send(&self, route: &Route) -> Result<(), Failure> {
        let content = message::content(&self.game, self.copy, &self.pdf);
        match route {
            Route::Direct(settings) => send(settings, content, &self.withdrawal).await,
            Route::Through(cluster, computer) => {
                match cluster.call_outlet(computer, OutletCall::Mail(Box::new(content))).await {
                    Ok(outcome) => outcome,
                    Err(CallError::TooLarge) => {
                        Err(Failure::of_message("it is larger than the broker's max_payload".to_owned()))
                    }
                    Err(_) => Err(Failure::of_all(MailFault::ComputerOutOfReach(computer.to_string()))),
                }
            }
        }
    }
}

pub(super) async fn send(
    settings: &Mail,
    content: MailContent,
    withdrawal: &Withdrawal,
) -> Result<(), Failure> {
    let message =
        message::compose(settings, content).map_err(|error| Failure::of_message(error.to_string()))?;
    smtp::send(settings, &message, withdrawal).await
}
