use std::io::{IsTerminal, Write};
use std::time::Duration;

use super::board_text::{all_boards, one_board};
use crate::api::{Command, Target};
use crate::config::Bus;
use crate::daemon::frontends::dbus::{BoardProperties, Client};

const REFRESH: Duration = Duration::from_millis(500);
const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

/// Show every board, starting with those that need you, or show one board in detail
#[derive(clap::Args)]
pub struct Args {
    /// The number of the board to show in detail
    board: Option<u32>,
    /// Write JSON, for other programs to read
    #[arg(long)]
    json: bool,
    /// Keep running, and show each change
    #[arg(long)]
    watch: bool,
}

impl Args {
    pub async fn run(self, bus: Option<&Bus>, out: &mut (impl Write + IsTerminal)) -> anyhow::Result<()> {
        let mut client = Client::find(bus).await?;
        let mut shown = self.render(&client).await?;
        let on_screen = self.watch && !self.json && out.is_terminal();
        loop {
            writeln!(out, "{}{shown}", if on_screen { CLEAR_SCREEN } else { "" })?;
            if !self.watch {
                return Ok(());
            }
            shown = self.next_change(bus, &mut client, &shown).await;
        }
    }

    /// Waits until there is something new to show. It connects again if the daemon or the bus restarts.
    async fn next_change(&self, bus: Option<&Bus>, client: &mut Client, shown: &str) -> String {
        loop {
            tokio::time::sleep(REFRESH).await;
            let text = if let Ok(text) = self.render(client).await {
                text
            } else {
                if let Ok(found) = Client::find(bus).await {
                    *client = found;
                }
                if self.json { "null" } else { "The daemon does not answer; waiting for it." }.to_owned()
            };
            if text != shown {
                return text;
            }
        }
    }

    async fn render(&self, client: &Client) -> anyhow::Result<String> {
        let Some(number) = self.board else {
            let mut boards = client.boards().await?;
            boards.sort_by_key(|board| board.attention.is_none());
            if self.json {
                let boards: Vec<_> = boards.into_iter().map(BoardProperties::from).collect();
                return Ok(serde_json::to_string(&boards)?);
            }
            let has_several_computers =
                boards.is_empty() || boards.iter().any(|board| board.computer.is_some());
            let faults =
                if has_several_computers { super::computers::faults(client).await } else { Vec::new() };
            return Ok(all_boards(&boards, &faults));
        };
        let board = client.board(number).await?;
        if self.json {
            return Ok(serde_json::to_string(&BoardProperties::from(board))?);
        }
        let moves = match board.game_id {
            Some(_) => client.send(Target::Board(number), Command::GetText { with_times: true }).await?,
            None => String::new(),
        };
        Ok(one_board(&board, &moves))
    }
}
