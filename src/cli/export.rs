use std::io::Write;

use super::games::list_games;
use crate::api::{Command, Target};
use crate::config::Bus;
use crate::daemon::frontends::dbus::Client;
use crate::game::GameName;
use crate::tournament::Selection;

/// Write out the games in PGN, the format that chess programs read
#[derive(clap::Args)]
pub struct Args {
    /// Include only this round's games
    #[arg(long)]
    round: Option<String>,
    /// Include only this event's games
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
}

impl Args {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let client = Client::find(bus).await?;
        let games = list_games(&client, Selection { event: self.event, round: self.round }).await?;
        for id in games.into_iter().filter_map(|game| game.id) {
            let pgn: String = client.send(Target::Game(GameName::Id(id)), Command::GetPgn).await?;
            write!(out, "{pgn}")?;
        }
        Ok(())
    }
}
