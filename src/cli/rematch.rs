use std::io::Write;

use anyhow::anyhow;

use super::games::AnyGame;
use super::new_game::{key_and_value, options};
use crate::api::{Command, PairingView, Target};
use crate::config::Bus;
use crate::daemon::frontends::dbus::Client;
use crate::tournament::Rematch;
use crate::workflows::seating;

/// Seat the next game of a knock-out match, with the colours reversed
///
/// After the game of round 1 or 1.1 comes 1.2, and so on. Whatever you leave out stays as it was in the last game.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    game: AnyGame,
    /// Use this time control from now on
    #[arg(long, value_name = "CONTROL")]
    time_control: Option<String>,
    /// Let this game decide the match: a draw counts for Black. Without --time-control, its control is armageddon-fide
    #[arg(long)]
    armageddon: bool,
    /// Let the players keep their colours
    #[arg(long)]
    keep_colours: bool,
    /// Set anything that new-game can set. You can repeat this option
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    set: Vec<(String, String)>,
}

impl Args {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let options = options(self.set, [("time_control", self.time_control)]);
        let rematch =
            Rematch::parse(options, self.armageddon, self.keep_colours).map_err(|reason| anyhow!(reason))?;
        let command = Command::Rematch(Box::new(rematch));
        let pairing: Box<PairingView> =
            Client::find(bus).await?.send(Target::Game(self.game.name()?), command).await?;
        super::with_remarks(async |remarks| Ok(seating::write_pairings(&[*pairing], out, remarks)?)).await
    }
}
