//! `[cluster]`, which makes this computer one of several in a hall.

use std::fmt;

use std::path::PathBuf;

use reqwest::Url;
use serde::Deserialize;

use super::syntax::{Parsed, is_loopback};
use crate::api::ComputerName;

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "ClusterKeys")]
pub struct Cluster {
    /// This has no user and no password.
    pub url: Url,
    pub name: ComputerName,
    pub credentials_file: Option<PathBuf>,
    /// The broker's certificate is checked against this. Without it, the system's certificates are used.
    pub ca_file: Option<PathBuf>,
    /// Another computer prints this one's sheets.
    pub print_on: Option<ComputerName>,
    /// Another computer sends this one's mail.
    pub mail_on: Option<ComputerName>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ClusterKeys {
    url: String,
    name: Parsed<ComputerName>,
    credentials_file: Option<PathBuf>,
    ca_file: Option<PathBuf>,
    print_on: Option<Parsed<ComputerName>>,
    mail_on: Option<Parsed<ComputerName>>,
}

impl TryFrom<ClusterKeys> for Cluster {
    type Error = &'static str;

    /// No message quotes the url, because it may hold a password.
    fn try_from(keys: ClusterKeys) -> Result<Self, Self::Error> {
        let ClusterKeys { url, name: Parsed(name), credentials_file, ca_file, print_on, mail_on } = keys;
        let scheme = if url.contains("://") { "" } else { "nats://" };
        let url = Url::parse(&format!("{scheme}{}", url.trim().trim_end_matches('/')))
            .ok()
            .filter(|url| ["nats", "tls"].contains(&url.scheme()) && url.has_host() && url.path().is_empty())
            .ok_or("the url is not a broker's address; write it like \"tls://desk.local:4222\"")?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err(
                "the url has a user or a password, which would show in the log; save them in a file as user:password, and name it as credentials_file",
            );
        }
        // The same section can then serve every computer, including the one that prints.
        let [print_on, mail_on] =
            [print_on, mail_on].map(|other| Some(other?.0).filter(|other| *other != name));
        Ok(Self { url, name, credentials_file, ca_file, print_on, mail_on })
    }
}

impl Cluster {
    pub fn uses_tls(&self) -> bool {
        self.url.scheme() == "tls" || self.ca_file.is_some()
    }

    pub fn is_on_this_computer(&self) -> bool {
        is_loopback(&self.url)
    }

    /// Says what is wrong if others on the network could read or command the hall.
    pub fn exposure(&self) -> Option<&'static str> {
        match (self.is_on_this_computer(), self.credentials_file.is_some(), self.uses_tls()) {
            (true, ..) | (_, true, true) => None,
            (_, false, _) => Some(
                "[cluster] has no credentials_file, so anybody who can reach the broker can command the hall; set the broker up with `boardkeeper new-broker`",
            ),
            (_, _, false) => Some(
                "[cluster] does not ask for TLS, so the password and the moves cross the network in the clear; begin the url with tls://",
            ),
        }
    }
}

impl fmt::Display for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tls = if self.uses_tls() { "over TLS" } else { "without TLS" };
        writeln!(f, "This computer is {}, and meets the hall's others at {}, {tls}.", self.name, self.url)?;
        if let Some(other) = &self.print_on {
            writeln!(f, "Its sheets are printed by the computer {other}.")?;
        }
        if let Some(other) = &self.mail_on {
            writeln!(f, "Its mail is sent by the computer {other}.")?;
        }
        Ok(())
    }
}
