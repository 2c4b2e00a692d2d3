use std::io::Write;

use crate::api::{Command, Target};
use crate::config::Bus;
use crate::daemon::frontends::dbus::Client;
use crate::text::Label;

/// Begin a new event, whose rounds count from 1 again
///
/// This closes the earlier events. Their games are kept, and you can still correct each by its id.
#[derive(clap::Args)]
pub struct Args {
    /// The event's name, for pairings that name no event [default: the name in the configuration]
    name: Option<Label>,
    /// Let this event go on beside the new one. You can repeat this option
    #[arg(long, value_name = "EVENT")]
    keep: Vec<Label>,
}

impl Args {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let command = Command::NewEvent { name: self.name.unwrap_or_default(), keep: self.keep };
        let changes: Vec<String> = Client::find(bus).await?.send(Target::Hall, command).await?;
        Ok(changes.iter().try_for_each(|change| writeln!(out, "{change}."))?)
    }
}
