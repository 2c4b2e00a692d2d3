use std::io::Write;

use super::hall::{field, games};
use crate::config::Bus;
use crate::daemon::frontends::dbus::Client;
use crate::tournament::Selection;

/// Print the games as one PGN
#[derive(clap::Args)]
pub struct Args {
    /// Only this round's games
    #[arg(long)]
    round: Option<String>,
    /// Only this event's games
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
}

impl Args {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let client = Client::find(bus).await?;
        let games = games(&client, &Selection { event: self.event, round: self.round }).await?;
        for id in games.iter().map(|game| field(game, "game_id")).filter(|id| !id.is_empty()) {
            write!(out, "{}", client.pgn(id).await?)?;
        }
        Ok(())
    }
}
