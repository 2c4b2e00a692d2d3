use std::io::Write;

use crate::api::{Command, Target};
use crate::board::Serial;
use crate::config::Bus;
use crate::daemon::frontends::dbus::Client;
use crate::table::Phase;

/// Replace a faulty board with a spare, and continue its game there
#[derive(clap::Args)]
pub struct Args {
    /// The number of the board that is replaced
    board: u32,
    /// The spare's serial number, or its address on a bus. This is needed only if several spares are plugged in
    #[arg(long, value_name = "DIGITS")]
    serial: Option<Serial>,
}

impl Args {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let (client, board) = (Client::find(bus).await?, self.board);
        let serial: Serial = client.send(Target::Board(board), Command::UseSpare(self.serial)).await?;
        writeln!(out, "Board {board} is now the one with serial number {serial}.")?;
        if client.board(board).await?.phase == Phase::Paused {
            writeln!(
                out,
                "Set the pieces up as `boardkeeper status {board}` shows them, then `boardkeeper resume {board}`."
            )?;
        }
        Ok(())
    }
}
