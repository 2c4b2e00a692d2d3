use std::io::Write;
use std::path::PathBuf;

use anyhow::{anyhow, ensure};

use super::note;
use crate::board::{Address, BoardCommand, BoardEvent, Change};
use crate::daemon::links::detect::detect;
use crate::daemon::links::probe::Probe;
use crate::scoresheet;
use crate::table::{RememberedGame, games_in_memory};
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
        let changes = self.read().await.map_err(|fault| anyhow!(fault))?;
        let games = games_in_memory(&changes, self.board);
        ensure!(!games.is_empty(), "the board remembers no game; it records moves only while it has power");
        for (RememberedGame { game, doubts }, number) in games.iter().zip(1..) {
            write!(out, "{}", scoresheet::pgn(game))?;
            for doubt in doubts {
                note(&format!("check game {number}: {doubt}"));
            }
        }
        note(&format!("wrote {}, with the oldest first", counted(games.len() as u64, "game")));
        Ok(())
    }

    async fn read(&self) -> Result<Vec<Change>, String> {
        let path = self.port.display();
        let detected = detect(&self.port.clone().into(), None).await?.alone_as_single_board().await?;
        if detected.boards.len() > 1 {
            return Err(format!(
                "{path} has {} boards, and all would send their memories at once; unplug all but one, and read \
                 each in turn",
                detected.boards.len()
            ));
        }
        let mut probe = Probe::open(&detected.port)?;
        if !probe.profile().has_memory {
            let kind = detected.port.protocol.board_name();
            return Err(format!("{path} has a {kind}, whose memory boardkeeper cannot read"));
        }
        probe.next_pieces().await?;
        probe.command(Address::default(), BoardCommand::SendMemory);
        loop {
            match probe.next().await?.event {
                BoardEvent::Memory(changes) if changes.is_empty() => {
                    return Err(format!(
                        "the board on {path} did not send its memory; check the cable, and try again"
                    ));
                }
                BoardEvent::Memory(changes) => return Ok(changes),
                _ => {}
            }
        }
    }
}
