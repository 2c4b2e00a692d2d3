//! One conversation with the mail server, step by step.
//!
//! The same reply code means different things at different steps. A 554 in the greeting turns away
//! all mail for now, and a 554 after the message refuses that message for good.

use std::fmt::Display;
use std::time::Duration;

use lettre::transport::smtp::Error;
use lettre::transport::smtp::authentication::{Credentials, DEFAULT_MECHANISMS};
use lettre::transport::smtp::client::{AsyncSmtpConnection, TlsParameters};
use lettre::transport::smtp::commands::{Data, Mail as MailFrom, Rcpt};
use lettre::transport::smtp::extension::{ClientId, Extension, MailBodyParameter, MailParameter};
use lettre::{Address, Message};
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout, timeout_at};

use crate::config::{Mail, Tls};
use crate::daemon::outlets::withdrawal::Withdrawal;
use crate::game::equipment::MailFault;
use crate::text::one_line;

const LONGEST_TRY: Duration = Duration::from_mins(1);
const LONGEST_CHECK: Duration = Duration::from_secs(15);
const LONGEST_GOODBYE: Duration = Duration::from_secs(2);
/// With this code from RFC 4954, the server asks for a login first.
const LOGIN_NEEDED: u16 = 530;
/// Many servers accept any sender and any client at first, and object only at a later step. Their
/// replies then hold one of these. The two numbers are RFC 3463's codes for a bad sender.
const OBJECTIONS_TO_US: [&str; 9] = [
    "5.1.7",
    "5.1.8",
    "sender address",
    "sender verify",
    "sendasdenied",
    "relay access denied",
    "relay not permitted",
    "client host",
    "helo command",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Step {
    /// This step covers the connection, the greeting, TLS and the login.
    Session,
    Sender,
    Recipient,
    Content,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    /// No mail can go until the server or our settings are put right.
    AllWait,
    /// This message may go later, and others may go now.
    ThisWaits,
    /// This message can never go.
    Refused,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub verdict: Verdict,
    /// The step, and the reply's code if there was one. Unlike the server's words, these are the same at each try.
    pub cause: (Step, Option<u16>),
    pub fault: Box<MailFault>,
}

impl Failure {
    /// The message itself is at fault, before the server has seen it.
    pub fn of_message(reason: String) -> Self {
        Self {
            verdict: Verdict::Refused,
            cause: (Step::Content, None),
            fault: Box::new(MailFault::Rejected { reason }),
        }
    }

    /// No message can go for now, and no server has been asked.
    pub fn of_all(fault: MailFault) -> Self {
        Self { verdict: Verdict::AllWait, cause: (Step::Session, None), fault: Box::new(fault) }
    }

    fn judge(settings: &Mail, step: Step, code: Option<u16>, fault: &dyn Display) -> Self {
        let (server, reason) =
            (format!("{}:{}", settings.server, settings.port), one_line(&fault.to_string()));
        let is_permanent = code.is_some_and(|code| code >= 500);
        let objects_to_us = code == Some(LOGIN_NEEDED) || (is_permanent && is_objection_to_us(&reason));
        let bad_sender =
            |server, reason| MailFault::SenderRefused { server, sender: settings.from.to_string(), reason };
        let (verdict, fault) = match step {
            Step::Session => (Verdict::AllWait, MailFault::ServerUnusable { server, reason }),
            Step::Sender => (Verdict::AllWait, bad_sender(server, reason)),
            // The server may still take mail for other recipients, such as those of its own domain.
            _ if objects_to_us => (Verdict::ThisWaits, bad_sender(server, reason)),
            _ if is_permanent => (Verdict::Refused, MailFault::Rejected { reason }),
            _ => (Verdict::ThisWaits, MailFault::Deferred { server, reason }),
        };
        Self {
            verdict,
            cause: (if objects_to_us { Step::Sender } else { step }, code),
            fault: Box::new(fault),
        }
    }
}

/// A reply often quotes the recipient's address, which may hold any words, so addresses are left out.
fn is_objection_to_us(reply: &str) -> bool {
    let words: Vec<_> = reply.split_whitespace().filter(|word| !word.contains('@')).collect();
    let reply = words.join(" ").to_lowercase();
    OBJECTIONS_TO_US.iter().any(|objection| reply.contains(objection))
}

pub async fn send(settings: &Mail, message: &Message, withdrawal: &Withdrawal) -> Result<(), Failure> {
    let mut session = Session::open(settings, LONGEST_TRY).await?;
    let outcome = session.send(message, withdrawal).await;
    session.close().await;
    outcome
}

/// Logs in and offers the sender and one recipient, but sends no message.
pub async fn check(settings: &Mail) -> Result<(), String> {
    let has_director = !settings.director.is_empty();
    let recipient = if has_director { &settings.director } else { &settings.from };
    let address = recipient.as_str().parse().map_err(|error| format!("{recipient}: {error}"))?;
    let mut session =
        Session::open(settings, LONGEST_CHECK).await.map_err(|failure| failure.fault.to_string())?;
    let outcome = session.address(&address, false).await;
    session.close().await;
    match outcome {
        Err(Failure { cause: (Step::Sender, _) | (Step::Recipient, None), fault, .. }) => {
            Err(fault.to_string())
        }
        Err(Failure { verdict: Verdict::Refused, fault, .. }) if has_director => {
            Err(format!("{recipient} cannot be mailed ({fault}); correct `director` in [mail]"))
        }
        // A server may put a new recipient off at first, and the sender need not have a mailbox.
        Ok(()) | Err(_) => Ok(()),
    }
}

/// Runs the steps of one conversation against a shared deadline, and judges each failure.
#[derive(Clone, Copy)]
struct Attempt<'a> {
    settings: &'a Mail,
    deadline: Instant,
}

impl Attempt<'_> {
    async fn run<T>(self, step: Step, work: impl Future<Output = Result<T, Error>>) -> Result<T, Failure> {
        match timeout_at(self.deadline, work).await {
            Ok(Ok(value)) => Ok(value),
            Ok(Err(error)) => Err(Failure::judge(self.settings, step, error.status().map(u16::from), &error)),
            Err(_) => Err(Failure::judge(self.settings, step, None, &"it does not answer")),
        }
    }
}

struct Session<'a> {
    attempt: Attempt<'a>,
    connection: AsyncSmtpConnection,
}

impl<'a> Session<'a> {
    async fn open(settings: &'a Mail, patience: Duration) -> Result<Self, Failure> {
        let attempt = Attempt { settings, deadline: Instant::now() + patience };
        let credentials = credentials(settings)?;
        let connect = async {
            let (name, tls) = (ClientId::default(), TlsParameters::new(settings.server.clone())?);
            let server = (settings.server.as_str(), settings.port);
            let implicit = (settings.tls == Tls::Implicit).then(|| tls.clone());
            let mut connection =
                AsyncSmtpConnection::connect_tokio1(server, None, &name, implicit, None).await?;
            if settings.tls == Tls::Starttls {
                connection.starttls(tls, &name).await?;
            }
            if let Some(credentials) = &credentials {
                connection.auth(DEFAULT_MECHANISMS, credentials).await?;
            }
            Ok(connection)
        };
        Ok(Self { attempt, connection: attempt.run(Step::Session, Box::pin(connect)).await? })
    }

    async fn send(&mut self, message: &Message, withdrawal: &Withdrawal) -> Result<(), Failure> {
        let content = message.formatted();
        let [recipient] = message.envelope().to() else {
            return Err(Failure::of_message("it does not have exactly one recipient".to_owned()));
        };
        self.address(recipient, !content.is_ascii()).await?;
        // A slow server can have taken most of a minute to get this far.
        if withdrawal.has_happened() {
            return Err(Failure::of_message("its result was withdrawn".to_owned()));
        }
        self.attempt.run(Step::Content, self.connection.command(Data)).await?;
        self.attempt.run(Step::Content, self.connection.message(&content)).await.map(drop)
    }

    /// Names the sender and the recipient of the next message.
    async fn address(&mut self, recipient: &Address, is_eight_bit: bool) -> Result<(), Failure> {
        let (attempt, server) = (self.attempt, self.connection.server_info());
        let bad_sender = |fault: &dyn Display| Failure::judge(attempt.settings, Step::Sender, None, fault);
        let sender: Address = attempt.settings.from.as_str().parse().map_err(|error| bad_sender(&error))?;
        let mut parameters = Vec::new();
        if let Some(address) =
            [&sender, recipient].into_iter().find(|address| !address.to_string().is_ascii())
        {
            if !server.supports_feature(Extension::SmtpUtfEight) {
                let fault = format!("{address} has letters that need SMTPUTF8, which the server lacks");
                return Err(if *address == sender { bad_sender(&fault) } else { Failure::of_message(fault) });
            }
            parameters.push(MailParameter::SmtpUtfEight);
        }
        // Only an address can be more than ASCII, and a server that has SMTPUTF8 must take that.
        if is_eight_bit && server.supports_feature(Extension::EightBitMime) {
            parameters.push(MailParameter::Body(MailBodyParameter::EightBitMime));
        }
        attempt.run(Step::Sender, self.connection.command(MailFrom::new(Some(sender), parameters))).await?;
        let to = Rcpt::new(recipient.clone(), Vec::new());
        attempt.run(Step::Recipient, self.connection.command(to)).await.map(drop)
    }

    async fn close(mut self) {
        timeout(LONGEST_GOODBYE, self.connection.abort()).await.ok();
    }
}

/// The password is read for each try, so a corrected file needs no restart.
fn credentials(settings: &Mail) -> Result<Option<Credentials>, Failure> {
    let Some((user, file)) = &settings.login else {
        return Ok(None);
    };
    let password = std::fs::read_to_string(file).map_err(|error| {
        Failure::of_all(MailFault::PasswordUnreadable { file: file.clone(), reason: error.to_string() })
    })?;
    Ok(Some(Credentials::new(user.clone(), password.trim_end_matches(['\r', '\n']).to_owned())))
}
