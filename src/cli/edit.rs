use std::io::Write;

use anyhow::ensure;

use super::hall::{AnyGame, field, game_in_words};
use super::new_game::{Players, key_and_value, options};
use crate::config::Bus;
use crate::daemon::frontends::dbus::Client;

/// Correct the names, ratings, round or board of any game
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    game: AnyGame,
    #[command(flatten)]
    players: Players,
    /// The round that it is to have
    #[arg(long, value_name = "ROUND")]
    set_round: Option<String>,
    /// The board that it is to have on sheets and in results
    #[arg(long, value_name = "NUMBER")]
    set_board: Option<String>,
    /// Any of event, site, date, arbiter, white_title, white_fide_id, white_team and Black's; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    set: Vec<(String, String)>,
}

impl Args {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let place = [("round", self.set_round), ("board", self.set_board)];
        let options = options(self.set, self.players.flags().into_iter().chain(place));
        ensure!(!options.is_empty(), "say what to change, such as --white NAME or --set-round 3");
        let (game, changes) = Client::find(bus).await?.edit(&self.game.name()?, options).await?;
        writeln!(out, "{}.", game_in_words(&game))?;
        changes.iter().try_for_each(|change| writeln!(out, "Changed {change}."))?;
        if field(&game, "state") == "finished" {
            writeln!(
                out,
                "Its files are made again; for paper, `boardkeeper reprint {}`.",
                field(&game, "game_id")
            )?;
        }
        Ok(())
    }
}
