use std::io::Write;

use anyhow::anyhow;

use crate::api::{Command, LichessId, LichessRound, PushView, Target};
use crate::config::Bus;
use crate::daemon::frontends::dbus::Client;

/// Push a round to Lichess, or show how the pushes are going
#[derive(clap::Args)]
pub struct Args {
    /// The round in this hall, such as 3, or Open/3 with its section
    #[arg(requires = "id")]
    round: Option<LichessRound>,
    /// The round's id on Lichess or the address of its page. Write none to stop pushing it
    id: Option<String>,
}

impl Args {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        // clap would repeat a wrong id in its complaint, and that may be the token.
        let id = LichessId::parse_optional(&self.id.unwrap_or_default()).map_err(|error| anyhow!(error))?;
        let client = Client::find(bus).await?;
        if let Some(round) = self.round {
            let changes: Vec<String> = client.send(Target::Hall, Command::SetLichessRound(round, id)).await?;
            return Ok(changes.iter().try_for_each(|change| writeln!(out, "{change}"))?);
        }
        let pushes: Vec<PushView> = client.send(Target::Hall, Command::ListLichessRounds).await?;
        if pushes.is_empty() {
            writeln!(out, "No round is seated, and none has an id.")?;
        }
        for PushView { round, id, state } in pushes {
            let id = if id.is_empty() { id } else { format!(" ({id})") };
            writeln!(out, "Round {round}{id}: {state}.")?;
        }
        Ok(())
    }
}
