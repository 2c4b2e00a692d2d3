//! Mails each result's PGN and sheet, and keeps trying while the server is away.

use std::collections::BTreeSet;
use std::time::Duration;

use lettre::message::header::ContentType;
use lettre::message::{Attachment, Mailbox, MultiPart, SinglePart};
use lettre::transport::smtp::authentication::Credentials;
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout, timeout_at};

use super::Timeline;
use super::handle::{Letter, Post};
use super::printer::{self, Printer};
use super::storage::Storage;
use crate::config::{Mail, Tls};
use crate::game::{Ending, Game, IncidentKind};
use crate::journal::{self, Progress};
use crate::scoresheet::{self, Recipient};
use crate::text::one_line;

const FIRST_RETRY: Duration = Duration::from_secs(2);
const LONGEST_RETRY: Duration = Duration::from_mins(1);
const LONGEST_TRY: Duration = Duration::from_mins(1);

type Transport = AsyncSmtpTransport<Tokio1Executor>;

pub enum Task {
    Send(Box<Game>, Recipient, Vec<u8>),
    Withdraw(String),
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
}

enum Failure {
    /// The server will never take this message.
    Refused(String),
    /// Nor any other just now.
    Server(String),
    /// It may take this one later.
    Deferred(String),
}

pub struct Courier {
    settings: Option<Mail>,
    timeline: Timeline,
    storage: Storage,
    post: Post,
    printer: Printer,
    tasks: mpsc::UnboundedReceiver<Task>,
    waiting: Vec<Waiting>,
    retiring: BTreeSet<String>,
    /// Boards that were told that mail is waiting, and those that were told why.
    busy: BTreeSet<u32>,
    troubled: BTreeSet<u32>,
}

impl Courier {
    pub fn new(
        settings: Option<Mail>,
        timeline: Timeline,
        storage: Storage,
        post: Post,
        printer: Printer,
    ) -> (Mailer, Self) {
        let (sender, tasks) = mpsc::unbounded_channel();
        let (retiring, busy, troubled) = Default::default();
        (
            Mailer(sender),
            Self {
                settings,
                timeline,
                storage,
                post,
                printer,
                tasks,
                waiting: Vec::new(),
                retiring,
                busy,
                troubled,
            },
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
            Task::Send(game, copy, pdf) if self.settings.is_some() => {
                if self.busy.insert(game.table()) {
                    self.post.send(game.table(), Letter::Mailing(true));
                }
                self.waiting.push(Waiting { game, copy, pdf });
            }
            Task::Send(..) => {}
            Task::Withdraw(id) => self.waiting.retain(|waiting| waiting.game.id() != id),
            Task::Retire(id) => drop(self.retiring.insert(id)),
        }
    }

    async fn send_all(&mut self) {
        let Some(settings) = self.settings.clone() else {
            return;
        };
        let mut outage = None;
        for waiting in std::mem::take(&mut self.waiting) {
            let outcome = match outage.take() {
                Some(why) => Err(Failure::Server(why)),
                None => waiting.send(&settings).await,
            };
            let (board, id) = (waiting.game.table(), waiting.game.id());
            if let Err(Failure::Server(why) | Failure::Deferred(why)) = &outcome {
                outage = matches!(outcome, Err(Failure::Server(_))).then(|| why.clone());
                if self.troubled.insert(board) {
                    self.post.send(
                        board,
                        Letter::Trouble(IncidentKind::Mail, Some(format!("mail is waiting: {why}"))),
                    );
                }
                self.waiting.push(waiting);
                continue;
            }
            if let Err(Failure::Refused(why)) = &outcome {
                self.troubled.remove(&board);
                let text = format!(
                    "the {} of game {id} cannot be mailed ({why}); send it by hand from the game's folder",
                    waiting.copy.title()
                );
                self.post.send(board, Letter::Trouble(IncidentKind::Mail, Some(text)));
            }
            let progress = Progress::Mailed {
                edition: waiting.game.editions(),
                copy: waiting.copy,
                sent: outcome.is_ok(),
            };
            self.storage.record(
                board,
                vec![(id.to_owned(), journal::progress_line(&progress, self.timeline.now()))],
                None,
            );
        }
    }

    fn tidy(&mut self) {
        for board in self
            .busy
            .extract_if(.., |&board| self.waiting.iter().all(|waiting| waiting.game.table() != board))
        {
            if self.troubled.remove(&board) {
                self.post.send(board, Letter::Trouble(IncidentKind::Mail, None));
            }
            self.post.send(board, Letter::Mailing(false));
        }
        for id in
            self.retiring.extract_if(.., |id| self.waiting.iter().all(|waiting| waiting.game.id() != id))
        {
            self.printer.send(printer::Task::Retire(id));
        }
    }
}

impl Waiting {
    async fn send(&self, settings: &Mail) -> Result<(), Failure> {
        let message = self.message(settings).map_err(|error| Failure::Refused(error.to_string()))?;
        let transport = transport(settings).map_err(Failure::Server)?;
        let sent = timeout(LONGEST_TRY, transport.send(message))
            .await
            .map_err(|_| Failure::Server(explain(settings, "it does not answer")))?;
        sent.map(drop).map_err(|error| match error.status().map(u16::from) {
            // RFC 5321: these are about the mailbox or the message. A login can be put right.
            Some(550..=554) => Failure::Refused(one_line(&error.to_string())),
            Some(450..=452) => Failure::Deferred(explain(settings, &error.to_string())),
            _ => Failure::Server(explain(settings, &error.to_string())),
        })
    }

    /// lettre encodes the headers, so no name can add one.
    fn message(&self, settings: &Mail) -> anyhow::Result<Message> {
        let (game, heading) = (&self.game, self.game.heading());
        let player = self.copy.color().map(|color| &heading.players[color]);
        let to = player.map_or(&settings.director, |player| &player.email).as_str().parse()?;
        let from: lettre::Address = settings.from.as_str().parse()?;
        let pairing = format!(
            "{} - {} {}",
            heading.players.white.name.or("White"),
            heading.players.black.name.or("Black"),
            game.score()
        );
        let event = if heading.event.is_empty() { String::new() } else { format!("{}: ", heading.event) };
        let how = game.ending().map(Ending::in_words).unwrap_or_default();
        let text = format!(
            "{event}{pairing}\n{how}.\n\nThe scoresheet ({}) and the game as PGN are attached.\n",
            self.copy.title()
        );
        let parts = MultiPart::mixed()
            .singlepart(SinglePart::plain(text))
            .singlepart(
                Attachment::new("game.pgn".to_owned())
                    .body(scoresheet::pgn(game), ContentType::parse("application/x-chess-pgn")?),
            )
            .singlepart(
                Attachment::new(self.copy.file_name())
                    .body(self.pdf.clone(), ContentType::parse("application/pdf")?),
            );
        let message = Message::builder()
            // The same on each try, so that a message sent again after a crash is known for the same.
            .message_id(Some(format!(
                "<{}.{}.{}@{}>",
                game.id(),
                game.editions(),
                self.copy.as_str(),
                from.domain()
            )))
            .from(Mailbox::new(None, from))
            .to(Mailbox::new(None, to))
            .subject(format!("{}{event}{pairing}", if game.is_corrected() { "Corrected: " } else { "" }));
        Ok(message.multipart(parts)?)
    }
}

/// Connects and logs in, and sends nothing.
pub async fn check(settings: &Mail) -> Result<(), String> {
    match timeout(Duration::from_secs(15), transport(settings)?.test_connection()).await {
        Ok(Ok(true)) => Ok(()),
        Ok(Err(error)) => Err(explain(settings, &error.to_string())),
        _ => Err(explain(settings, "it does not answer")),
    }
}

/// The password is read for each try, so a corrected file needs no restart.
fn transport(settings: &Mail) -> Result<Transport, String> {
    let builder = match settings.tls {
        Tls::Starttls => Transport::starttls_relay(&settings.server),
        Tls::Implicit => Transport::relay(&settings.server),
    };
    let mut builder = builder.map_err(|error| explain(settings, &error.to_string()))?.port(settings.port);
    if let Some((user, file)) = &settings.login {
        let password = std::fs::read_to_string(file).map_err(|error| {
            format!(
                "cannot read the password in {} ({error}); make the file readable for the daemon",
                file.display()
            )
        })?;
        builder = builder
            .credentials(Credentials::new(user.clone(), password.trim_end_matches(['\r', '\n']).to_owned()));
    }
    Ok(builder.build())
}

fn explain(settings: &Mail, fault: &str) -> String {
    one_line(&format!(
        "cannot use {}:{} ({fault}); check the network and [mail] in the configuration",
        settings.server, settings.port
    ))
}
