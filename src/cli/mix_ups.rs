//! The subcommands that put right the usual mix-ups at the start of a round.

use std::io::Write;

use super::games::AnyGame;
use super::{board_text, edit};
use crate::api::{self, EditedGame, GameState, GameView, Target};
use crate::config::Bus;
use crate::daemon::frontends::dbus::Client;
use crate::table;
use crate::workflows::games::game_in_words;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Exchange a game's players, with their ratings, ids and addresses
    ///
    /// Use this if the players have sat down with the wrong colours. The moves, the clocks and the result stay with White and Black.
    SwapColours(AnyGame),
    /// Carry a pairing or a game in progress to another board
    ///
    /// The game keeps its table in the pairing list. A game in progress is paused until you have set its position up and resumed it.
    MoveGame {
        #[command(flatten)]
        game: AnyGame,
        /// The board that takes the game
        #[arg(value_name = "BOARD")]
        to: u32,
    },
    /// Withdraw a pairing whose game has not begun
    Unseat(AnyGame),
    /// Take a game out of the results, and stop it if it is in progress. Its files are kept
    Void {
        #[command(flatten)]
        game: AnyGame,
        /// Have a void game count again. Name it by its id
        #[arg(long)]
        undo: bool,
    },
}

impl Command {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let client = Client::find(bus).await?;
        let send = async |game: AnyGame, command: api::Command| -> anyhow::Result<Box<GameView>> {
            client.send(Target::Game(game.name()?), command).await
        };
        match self {
            Self::SwapColours(game) => {
                let edited: Box<EditedGame> =
                    client.send(Target::Game(game.name()?), api::Command::SwapColours).await?;
                edit::report(EditedGame { changes: Vec::new(), ..*edited }, out)?;
            }
            Self::MoveGame { game, to } => {
                let game = send(game, api::Command::MoveTo(to)).await?;
                writeln!(
                    out,
                    "{}.\n{}",
                    game_in_words(&game),
                    board_text::summary(&client.board(to).await?)
                )?;
            }
            Self::Unseat(game) => {
                writeln!(
                    out,
                    "{}.\nThe pairing is withdrawn.",
                    game_in_words(&*send(game, api::Command::Unseat).await?)
                )?;
            }
            Self::Void { game, undo } => {
                let game = send(game, table::Command::Void(!undo).into()).await?;
                let outcome = match &game.id {
                    None => "The pairing is withdrawn.".to_owned(),
                    Some(_) if undo && game.state() == GameState::Finished => {
                        "The game counts again.".to_owned()
                    }
                    Some(_) if undo => {
                        "The game counts again. Give it a result, or rewind it to play on.".to_owned()
                    }
                    Some(id) => format!(
                        "The game is void. To have it count again, give `boardkeeper void --undo {id}`."
                    ),
                };
                writeln!(out, "{}.\n{outcome}", game_in_words(&game))?;
            }
        }
        Ok(())
    }
}
