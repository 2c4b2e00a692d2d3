use std::io::Write;

use anyhow::ensure;

use super::games::{EventAndSection, list_games};
use super::hand_in;
use crate::api::{Command, Target};
use crate::config::Bus;
use crate::daemon::frontends::dbus::Client;
use crate::game::GameName;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// The moves, for chess programs
    Pgn,
    /// The results of all the rounds of one section, for rating
    Trf,
}

/// Write out the games in PGN for chess programs, or a whole event in TRF for rating
#[derive(clap::Args)]
pub struct Args {
    /// Include only this round's games
    #[arg(long)]
    round: Option<String>,
    #[command(flatten)]
    of: EventAndSection,
    /// What to write
    #[arg(long, value_enum, ignore_case = true, default_value = "pgn")]
    format: Format,
}

impl Args {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let (client, selection) = (Client::find(bus).await?, self.of.in_round(self.round));
        if self.format == Format::Trf {
            ensure!(selection.round.is_none(), "a TRF for rating has every round; leave out --round");
            return hand_in::event(&client, selection, out).await;
        }
        let games = list_games(&client, selection).await?;
        for id in games.into_iter().filter_map(|game| game.id) {
            let pgn: String = client.send(Target::Game(GameName::Id(id)), Command::GetPgn).await?;
            write!(out, "{pgn}")?;
        }
        Ok(())
    }
}
