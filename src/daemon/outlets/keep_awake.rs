//! Asks systemd-logind to keep the computer awake while a game is in play.
//!
//! Moving pieces is no activity to a desktop, so a laptop would suspend in the middle of a round.
//! logind is always on the system bus, whichever bus the daemon itself answers on.

use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};
use zbus::connection::Builder;
use zbus::{Connection, DBusError, OwnedFd};

use crate::api::TableViews;
use crate::table::Phase;
use crate::text::one_line;

const LOGIND: &str = "org.freedesktop.login1";
const SLEEP: &str = "sleep";
const SLEEP_AND_LID: &str = "sleep:handle-lid-switch";
const POLL: Duration = Duration::from_millis(500);
const RETRY: Duration = Duration::from_secs(5);
const LONGEST_CONNECT: Duration = Duration::from_secs(5);
const LONGEST_CALL: Duration = Duration::from_secs(10);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum InhibitError {
    #[error("there is no system bus, so nothing stops this computer from sleeping during a game")]
    NoBus,
    #[error("logind is not running, so nothing stops this computer from sleeping during a game")]
    NoLogind,
    #[error(
        "logind refuses to keep this computer awake during a game ({0}); install polkitd and \
         50-boardkeeper.rules and join the group boardkeeper, or switch off suspend and leave the lid open"
    )]
    Refused(String),
}

impl From<zbus::Error> for InhibitError {
    fn from(error: zbus::Error) -> Self {
        let (name, text) = match &error {
            zbus::Error::MethodError(name, text, _) => (name.to_string(), text.as_deref()),
            zbus::Error::FDO(error) => (error.name().to_string(), error.description()),
            _ => return Self::Refused(one_line(&error.to_string())),
        };
        let kind = name.strip_prefix("org.freedesktop.DBus.Error.").unwrap_or(&name);
        let is_absent = ["ServiceUnknown", "NameHasNoOwner"].contains(&kind)
            || kind.starts_with("Spawn.")
            || kind.starts_with("org.freedesktop.systemd1.");
        if is_absent { Self::NoLogind } else { Self::Refused(one_line(text.unwrap_or(kind))) }
    }
}

/// The computer stays awake for as long as this is kept.
struct Inhibitor {
    _lock: OwnedFd,
    /// The unique bus name of the logind that gave it.
    issuer: Option<String>,
}

struct Logind(Connection);

impl Logind {
    async fn connect() -> Result<Self, InhibitError> {
        let connection =
            timeout(LONGEST_CONNECT, Builder::system().method_timeout(LONGEST_CALL).build()).await;
        connection.ok().and_then(Result::ok).map(Self).ok_or(InhibitError::NoBus)
    }

    async fn inhibit(&self, what: &str) -> Result<Inhibitor, InhibitError> {
        let (path, manager) = ("/org/freedesktop/login1", "org.freedesktop.login1.Manager");
        let arguments = (what, "boardkeeper", "A game is in play", "block");
        let reply = self.0.call_method(Some(LOGIND), path, Some(manager), "Inhibit", &arguments).await?;
        let issuer = reply.header().sender().map(ToString::to_string);
        Ok(Inhibitor { _lock: reply.body().deserialize()?, issuer })
    }

    /// Returns the unique bus name of the logind that is running now.
    async fn owner(&self) -> Option<String> {
        let (bus, path) = ("org.freedesktop.DBus", "/org/freedesktop/DBus");
        let reply = self.0.call_method(Some(bus), path, Some(bus), "GetNameOwner", &LOGIND).await.ok()?;
        reply.body().deserialize().ok()
    }
}

/// Takes an inhibitor and gives it back at once, to see whether this user may have one.
pub async fn try_inhibitor() -> Result<(), InhibitError> {
    Logind::connect().await?.inhibit(SLEEP_AND_LID).await.map(drop)
}

pub async fn keep_awake_during_games(boards: TableViews) {
    let mut complaint = None;
    loop {
        await_play(&boards, true).await;
        tokio::select! {
            () = keep_awake(&mut complaint) => {}
            () = await_play(&boards, false) => {}
        }
    }
}

/// A paused game counts as in play, since its board is still being read.
async fn await_play(boards: &TableViews, wanted: bool) {
    let is_in_play = || {
        let snapshots = boards.snapshots();
        snapshots.iter().any(|(_, snapshot)| matches!(snapshot.view.phase, Phase::Playing | Phase::Paused))
    };
    while is_in_play() != wanted {
        sleep(POLL).await;
    }
}

/// Holds an inhibitor until this future is dropped. `complaint` is the error that was last logged.
async fn keep_awake(complaint: &mut Option<InhibitError>) {
    // An inhibitor can outlive a restart of logind, so the old one is kept until there is a new one.
    let mut held = None;
    loop {
        let next_try = Instant::now() + RETRY;
        let error = hold_while_logind_runs(&mut held).await.err();
        match &error {
            Some(error @ InhibitError::Refused(_)) if complaint.as_ref() != Some(error) => {
                tracing::warn!("{error}");
            }
            Some(error) if complaint.as_ref() != Some(error) => tracing::info!("{error}"),
            _ => {}
        }
        *complaint = error;
        tokio::time::sleep_until(next_try).await;
    }
}

/// Returns `Ok` when the logind that gave the inhibitor, or its bus, has gone.
async fn hold_while_logind_runs(held: &mut Option<Inhibitor>) -> Result<(), InhibitError> {
    let logind = Logind::connect().await?;
    match logind.inhibit(SLEEP_AND_LID).await {
        Ok(inhibitor) => {
            let issuer = &held.insert(inhibitor).issuer;
            while logind.owner().await == *issuer {
                sleep(2 * POLL).await;
            }
            Ok(())
        }
        Err(error) => {
            // The lid needs a permission of its own. Without it, idle sleep is still worth stopping.
            if matches!(error, InhibitError::Refused(_))
                && let Ok(inhibitor) = logind.inhibit(SLEEP).await
            {
                *held = Some(inhibitor);
            }
            Err(error)
        }
    }
}
