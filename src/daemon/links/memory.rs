//! Reads the games that a board remembers, from a port that no link has open.

use std::path::Path;

use super::detect::detect;
use super::probe::Probe;
use crate::board::{Address, BoardCommand, BoardEvent, Change};
use crate::table::{RememberedGame, games_in_memory};

/// Returns at least one game, with the oldest first. `board` is the number that is written in their headings.
pub async fn read_games(device: &Path, board: u32) -> Result<Vec<RememberedGame>, String> {
    let games = games_in_memory(&read_changes(device).await?, board);
    if games.is_empty() {
        return Err("the board remembers no game; it records moves only while it has power".to_owned());
    }
    Ok(games)
}

async fn read_changes(device: &Path) -> Result<Vec<Change>, String> {
    let path = device.display();
    let detected = detect(&device.to_owned().into(), None).await?.alone_as_single_board().await?;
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
