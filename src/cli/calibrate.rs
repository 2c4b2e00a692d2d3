use std::io::Write;

use crate::api::{Command, Target};
use crate::board::PieceSet;
use crate::config::Bus;
use crate::daemon::frontends::dbus::Client;

/// Teach a Certabo board its pieces
///
/// Set up the usual start position first, with White on the board's own ranks 1 and 2. Put any spare
/// queens on d3 and d6. boardkeeper must be running, and it remembers the pieces from then on.
#[derive(clap::Args)]
pub struct Args {
    /// The number of the board
    board: u32,
}

impl Args {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let board = self.board;
        let pieces: u32 = Client::find(bus).await?.send(Target::Board(board), Command::Calibrate).await?;
        writeln!(out, "Board {board} has learnt {pieces} pieces.")?;
        if pieces as usize == PieceSet::position_to_learn().occupied().count() {
            writeln!(out, "You can take the spare queens off now.")?;
        } else {
            writeln!(
                out,
                "It cannot sense a queen that it has not learnt. To add the spare queens, put White's on d3 \
                 and Black's on d6, and calibrate again."
            )?;
        }
        Ok(())
    }
}
