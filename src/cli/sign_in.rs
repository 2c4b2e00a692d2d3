//! The subcommands that give and end access to the arbiter's page.

use std::io::{self, IsTerminal, Write};

use qrcode::QrCode;
use qrcode::render::unicode::Dense1x2;

use crate::api::{self, Actor, HallHandle, Member, Request, SignInLink, Target};
use crate::config::Bus;
use crate::daemon::Daemon;
use crate::daemon::frontends::dbus::Client;
use crate::text::Label;

const BLACK_ON_WHITE: &str = "\x1b[30;107m";
const PLAIN: &str = "\x1b[0m";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a link and its QR code, with which an arbiter or a table's screen can sign in
    ///
    /// The link works once, for ten minutes. The browser that opens it stays signed in until you give sign-out.
    SignIn {
        /// The name that the games' logs will show
        name: Label,
        /// Make the link for the screen at this board, which gets the players' buttons and nothing else
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
        board: Option<u32>,
    },
    /// End the access of everybody who has signed in under a name
    SignOut {
        /// The name that was given to sign-in
        name: Label,
    },
}

impl Command {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let client = Client::find(bus).await?;
        match self {
            Self::SignIn { name, board } => {
                let link = client
                    .send(Target::Hall, api::Command::SignIn(Member { name: name.clone(), board }))
                    .await?;
                let whom = board.map_or(name.to_string(), |board| format!("the screen at board {board}"));
                writeln!(out, "This link signs {whom} in. It works once, for ten minutes.")?;
                write_link(&link, true, out)
            }
            Self::SignOut { name } => {
                client.send::<()>(Target::Hall, api::Command::SignOut(name.clone())).await?;
                Ok(writeln!(out, "{name} is signed out.")?)
            }
        }
    }
}

/// Prints a link to the page of a daemon that this process runs, for whoever has started it.
pub async fn invite_the_user(daemon: &Daemon, out: &mut impl Write) -> anyhow::Result<()> {
    let name =
        std::env::var("USER").ok().and_then(|user| user.parse().ok()).filter(|name: &Label| !name.is_empty());
    let member = Member { name: name.unwrap_or_else(|| Label::from_stored("Arbiter")), board: None };
    let request = Request::new(Actor::Daemon, Target::Hall, api::Command::SignIn(member));
    match HallHandle::new(daemon.hall.clone()).send::<SignInLink>(request).await {
        Ok(link) => {
            writeln!(out, "Open this link for the arbiter's page. It works once, for ten minutes.")?;
            write_link(&link, !is_for_this_computer(&link), out)
        }
        // The daemon's log has said why there is no page.
        Err(_) => Ok(()),
    }
}

fn write_link(link: &SignInLink, with_code: bool, out: &mut impl Write) -> anyhow::Result<()> {
    writeln!(out, "\n  {}\n", link.url)?;
    if with_code {
        // A scanner needs dark marks on a light ground, whatever colours the terminal has.
        let (before, after) = if io::stdout().is_terminal() { (BLACK_ON_WHITE, PLAIN) } else { ("", "") };
        for line in QrCode::new(&link.url)?.render::<Dense1x2>().build().lines() {
            writeln!(out, "{before}{line}{after}")?;
        }
    }
    if let Some(fingerprint) = &link.fingerprint {
        writeln!(
            out,
            "The browser will warn that it does not know the certificate, which boardkeeper has made itself. Its \
             SHA-256 fingerprint is\n{fingerprint}"
        )?;
    } else if with_code && is_for_this_computer(link) {
        writeln!(
            out,
            "Only this computer can open it. For phones, set listen = \"0.0.0.0:8065\" in [arbiter]."
        )?;
    }
    Ok(())
}

fn is_for_this_computer(link: &SignInLink) -> bool {
    link.url.starts_with("http://")
}
