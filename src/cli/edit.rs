use std::io::Write;

use anyhow::{anyhow, ensure};

use super::games::AnyGame;
use super::new_game::{Players, key_and_value, options};
use crate::api::{Command, EditedGame, GameState, Target};
use crate::config::Bus;
use crate::daemon::frontends::dbus::Client;
use crate::game::{EditOptions, OptionSet};
use crate::workflows::games::game_in_words;

/// Correct the names, ratings, round or board of any game
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    game: AnyGame,
    #[command(flatten)]
    players: Players,
    /// Move the game to this round
    #[arg(long, value_name = "ROUND")]
    set_round: Option<String>,
    /// Change the board number that the scoresheets and the results show
    #[arg(long, value_name = "NUMBER")]
    set_board: Option<String>,
    /// Correct another detail: event, section, site, date, arbiter, white_title, white_fide_id, white_us_id or white_team, or the same for black. You can repeat this option
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    set: Vec<(String, String)>,
}

impl Args {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let place = [("round", self.set_round), ("board", self.set_board)];
        let options = options(self.set, self.players.flags().into_iter().chain(place));
        ensure!(!options.is_empty(), "say what to change, such as --white NAME or --set-round 3");
        let command = Command::Edit(Box::new(EditOptions::parse(options).map_err(|reason| anyhow!(reason))?));
        let edited: Box<EditedGame> =
            Client::find(bus).await?.send(Target::Game(self.game.name()?), command).await?;
        report(*edited, out)
    }
}

pub fn report(
    EditedGame { game, changes, warnings }: EditedGame,
    out: &mut impl Write,
) -> anyhow::Result<()> {
    writeln!(out, "{}.", game_in_words(&game))?;
    changes.iter().try_for_each(|change| writeln!(out, "Changed {change}."))?;
    super::warn_of(&warnings);
    if let (GameState::Finished, Some(id)) = (game.state(), &game.id) {
        writeln!(
            out,
            "Its files are made again. To print the new scoresheets, run `boardkeeper reprint {id}`."
        )?;
    }
    Ok(())
}
