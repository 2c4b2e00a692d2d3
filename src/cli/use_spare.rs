use std::io::Write;

use crate::board::Serial;
use crate::config::Bus;
use crate::daemon::frontends::dbus::Client;

/// Have a spare board take a board's place, and its game
#[derive(clap::Args)]
pub struct Args {
    /// The number of the board that is replaced
    board: u32,
    /// Which spare, if several answer
    #[arg(long, value_name = "DIGITS")]
    serial: Option<Serial>,
}

impl Args {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let (client, board) = (Client::find(bus).await?, self.board);
        let serial = client.use_spare(board, self.serial).await?;
        writeln!(out, "Board {board} is now the one with serial number {serial}.")?;
        if client.board(board).await?.phase == "paused" {
            writeln!(
                out,
                "Set the pieces up as `boardkeeper status {board}` shows them, then `boardkeeper resume {board}`."
            )?;
        }
        Ok(())
    }
}
