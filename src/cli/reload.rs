use std::io::Write;

use crate::config::Bus;
use crate::daemon::frontends::dbus::Client;

/// Have the daemon take in the boards, [event] and [game] of its configuration; no game is disturbed
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        Ok(writeln!(out, "{}", Client::find(bus).await?.reload().await?.join("\n"))?)
    }
}
