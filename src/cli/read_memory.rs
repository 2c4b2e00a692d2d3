use std::io::Write;
use std::path::PathBuf;

use anyhow::anyhow;

use super::note;
use crate::daemon::links::memory;
use crate::scoresheet;
use crate::table::RememberedGame;
use crate::text::counted;

/// Write the games in a DGT board's memory as PGN
///
/// A DGT board remembers about 1,000 half-moves whenever it has power, even with no computer. Use this
/// for a round that was played without boardkeeper. The board must be alone on its cable, and the daemon
/// must not have the port. The memory is left as it is.
#[derive(clap::Args)]
pub struct Args {
    /// The board's serial port
    port: PathBuf,
    /// The number to write as the games' board
    #[arg(long, default_value_t = 1, value_name = "NUMBER")]
    board: u32,
}

impl Args {
    pub async fn run(self, out: &mut impl Write) -> anyhow::Result<()> {
        let games = memory::read_games(&self.port, self.board).await.map_err(|fault| anyhow!(fault))?;
        for (RememberedGame { game, doubts }, number) in games.iter().zip(1..) {
            write!(out, "{}", scoresheet::pgn(game))?;
            for doubt in doubts {
                note(&format!("check game {number}: {doubt}"));
            }
        }
        note(&format!("wrote {}, with the oldest first", counted(games.len() as u64, "game")));
        Ok(())
    }
}
