use std::io::Write;

use crate::api::{Command, Target};
use crate::config::Bus;
use crate::daemon::frontends::dbus::Client;

/// Apply changes to the configuration without disturbing any game
///
/// This reads the list of boards and the [event], [game] and [print] sections again.
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let changes: Vec<String> = Client::find(bus).await?.send(Target::Hall, Command::Reload).await?;
        Ok(writeln!(out, "{}", changes.join("\n"))?)
    }
}
