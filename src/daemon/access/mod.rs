//! Knows who may use the arbiter's listener, and keeps that in the state folder.

mod grants;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use grants::Grants;
pub use grants::Purpose;
use ring::rand::{SecureRandom, SystemRandom};
use tokio::sync::{Mutex, watch};

use crate::api::{Error, Member, SignInLink};
use crate::daemon::storage::{StateDir, read_file, replace_privately};
use crate::daemon::timeline::Timeline;
use crate::journal::{from_checked_line, to_checked_line};
use crate::text::{Label, listed_briefly, quoted};
use crate::time::Moment;

const TOKEN_BYTES: usize = 24;
const PAGE_IS_OFF: &str =
    "the arbiter's page is off; set listen in the configuration's [arbiter] section, and restart";

/// Where the arbiter's listener can be reached.
#[derive(Clone, Debug)]
pub struct PageAddress {
    /// This has the scheme, the host and the port, as in `https://192.168.1.20:8065`.
    pub origin: String,
    /// This is the fingerprint of the certificate, if the daemon has made it itself.
    pub fingerprint: Option<String>,
}

#[derive(Clone)]
pub struct Access {
    grants: watch::Sender<Grants>,
    /// If the listener is not running, this says why.
    address: watch::Sender<Result<PageAddress, String>>,
    /// Whoever changes the grants holds this, so that the changes reach the disk in order.
    path: Arc<Mutex<PathBuf>>,
    timeline: Timeline,
}

impl Access {
    /// If the file cannot be read, nobody is signed in.
    pub fn load(dir: &StateDir, timeline: Timeline) -> Self {
        let path = dir.sign_ins();
        let grants = match read_file(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Grants::default()),
            bytes => bytes.map_err(|error| error.to_string()).and_then(|bytes| from_checked_line(&bytes)),
        };
        let complain = |fault: &String| {
            tracing::warn!("cannot use {} ({fault}); everybody must sign in again", path.display());
        };
        Self {
            grants: watch::Sender::new(grants.inspect_err(complain).unwrap_or_default()),
            address: watch::Sender::new(Err(PAGE_IS_OFF.to_owned())),
            path: Arc::new(Mutex::new(path)),
            timeline,
        }
    }

    pub fn set_address(&self, address: Result<PageAddress, String>) {
        drop(self.address.send_replace(address));
    }

    /// Makes a link for signing in, or for fetching the games of a member's board.
    pub async fn link(
        &self,
        purpose: Purpose,
        member: Member,
        invited_by: Option<Label>,
    ) -> Result<SignInLink, Error> {
        let PageAddress { origin, fingerprint } =
            self.address.borrow().clone().map_err(Error::wrong_phase)?;
        let token = new_token()?;
        if !self.change(|grants, now| grants.add(&token, purpose, member, invited_by, now)).await.0 {
            return Err(Error::wrong_phase("too many are signed in; sign out those who have left"));
        }
        let path =
            if purpose == Purpose::Games { format!("games/{token}/") } else { format!("sign-in/{token}") };
        Ok(SignInLink { url: format!("{origin}/{path}"), fingerprint })
    }

    /// Returns the token of a new session, if `link` is the token of a link that still works.
    pub async fn redeem(&self, link: &str, former_session: Option<&str>) -> Option<(Member, String)> {
        // This check comes first so that a stranger's guesses cause no writing.
        self.holder(link, Purpose::SignIn)?;
        let session = new_token().ok()?;
        let member = self.change(|grants, now| grants.redeem(link, &session, former_session, now)).await.0?;
        tracing::info!("{} has signed in", member.name);
        Some((member, session))
    }

    pub fn holder(&self, token: &str, purpose: Purpose) -> Option<Member> {
        self.grants.borrow().holder(token, purpose, self.timeline.now())
    }

    /// Returns once this session has been signed out.
    pub async fn ended(&self, session: &str) {
        let is_gone =
            |grants: &Grants| grants.holder(session, Purpose::Session, self.timeline.now()).is_none();
        self.grants.subscribe().wait_for(is_gone).await.ok();
    }

    pub fn members(&self) -> Vec<(Member, usize)> {
        self.grants.borrow().members(self.timeline.now())
    }

    pub async fn sign_out(&self, name: &Label) -> Result<(), Error> {
        let (was_known, saved) = self.change(|grants, now| grants.sign_out(name, now)).await;
        if !was_known {
            let names = listed_briefly(self.members().iter().map(|(member, _)| quoted(member.name.as_str())));
            let cure = if names.is_empty() {
                "nobody is signed in".to_owned()
            } else {
                format!("the names are {names}")
            };
            return Err(Error::bad_argument(format!(
                "nobody has signed in as {}; {cure}",
                quoted(name.as_str())
            )));
        }
        saved.map_err(|fault| {
            Error::Failed(format!("{name} is signed out, but only until a restart: {fault}"))
        })
    }

    /// A change holds even if it cannot be saved, because a failing disk is when the arbiter is most needed.
    async fn change<T>(&self, change: impl FnOnce(&mut Grants, Moment) -> T) -> (T, Result<(), String>) {
        let path = self.path.lock().await;
        let mut grants = self.grants.borrow().clone();
        let outcome = change(&mut grants, self.timeline.now());
        let (line, target) = (to_checked_line(&grants), path.clone());
        self.grants.send_replace(grants);
        let saved = tokio::task::spawn_blocking(move || replace_privately(&target, &line)).await;
        let saved = saved.unwrap_or_else(|failure| Err(io::Error::other(failure)));
        let saved =
            saved.map_err(|error| format!("cannot write {} ({error}); check the disk", path.display()));
        (outcome, saved.inspect_err(|fault| tracing::error!("{fault}")))
    }
}

fn new_token() -> Result<String, Error> {
    let mut bytes = [0; TOKEN_BYTES];
    SystemRandom::new()
        .fill(&mut bytes)
        .map_err(|_| Error::Failed("the system gives no random numbers".to_owned()))?;
    Ok(BASE64_URL_SAFE_NO_PAD.encode(bytes))
}
