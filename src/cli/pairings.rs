use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::anyhow;

use super::new_game::{key_and_value, options};
use crate::config::Bus;
use crate::daemon::frontends::dbus::Client;
use crate::files::{LARGEST_PAIRINGS, TextFile};
use crate::pairings::{Colours, lacks_colours};
use crate::workflows::pairings::PairingFiles;
use crate::workflows::typed::BoardList;

/// Give the boards a round's pairings from a file
#[derive(clap::Args)]
pub struct Args {
    /// The pairings: PGN, TRF, a list from Swiss-Manager or a pairing engine, CSV from a spreadsheet, or a table from chess-results.com
    file: PathBuf,
    /// The file that has the names, if the pairings have only start numbers: Swiss-Manager's list of players, or a TRF
    #[arg(long, value_name = "FILE")]
    players: Option<PathBuf>,
    /// Show what would be done, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// If the file has several rounds, use this one. Otherwise, give the games this round, whatever the file or the configuration says
    #[arg(long)]
    round: Option<String>,
    /// If the file has several sections, use this one. Otherwise, put the games in this section
    #[arg(long, value_name = "NAME")]
    section: Option<String>,
    /// Seat the games on these boards, in order, as in 5-8 or 1,3,5-8. Any that are left over are kept with no board
    #[arg(long, value_name = "LIST", num_args = 1)]
    boards: Option<BoardList>,
    /// For a table of team matches that shows no colours: the first team's colour on board 1, white or black, after which they alternate. Write another order like WBBW
    #[arg(long, value_name = "COLOURS")]
    first_team: Option<Colours>,
    /// Use this time control, whatever the file or the configuration says
    #[arg(long, value_name = "CONTROL")]
    time_control: Option<String>,
    /// Set anything that new-game can set for the whole round, such as default_time=30m. You can repeat this option
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    set: Vec<(String, String)>,
}

impl Args {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let flags = [("round", self.round), ("section", self.section), ("time_control", self.time_control)];
        let file = TextFile::read(&self.file, LARGEST_PAIRINGS)?;
        let players = self.players.map(|path| TextFile::read(&path, LARGEST_PAIRINGS)).transpose()?;
        let colours = match self.first_team {
            None if io::stdin().is_terminal() && lacks_colours(&file.saved.with_plain_line_ends()) => {
                Some(ask_for_colours()?)
            }
            given => given,
        };
        let options = options(self.set, flags).into_iter().collect();
        let round = PairingFiles { file, players, colours, boards: self.boards, options }.read()?;
        let client = Client::find(bus).await?;
        super::with_remarks(async |remarks| round.seat(&client, self.dry_run, out, remarks).await).await
    }
}

fn ask_for_colours() -> anyhow::Result<Colours> {
    loop {
        write!(
            io::stderr(),
            "The table shows no colours. Which has the first team on board 1, white or black? "
        )?;
        let answer = io::stdin()
            .lines()
            .next()
            .ok_or_else(|| anyhow!("no colour was given; give it with --first-team"))??;
        match answer.parse() {
            Ok(colours) => return Ok(colours),
            Err(complaint) => writeln!(io::stderr(), "{complaint}.")?,
        }
    }
}
