//! How the subcommands name, list and describe games.

use anyhow::{bail, ensure};

use crate::api::{Command, GameList, GameState, GameView, Target};
use crate::daemon::frontends::dbus::Client;
use crate::game::{GameName, Heading, Player};
use crate::text::one_line;
use crate::tournament::Selection;

#[derive(clap::Args)]
pub struct AnyGame {
    /// Which game: 4 is the game on board 4, 2.4 is round 2 on board 4, and next.4 is the game that is waiting to begin on board 4. You can also give a game's id
    game: GameName,
    /// Choose the game that the board had in this round
    #[arg(long)]
    round: Option<String>,
}

impl AnyGame {
    pub fn name(self) -> anyhow::Result<GameName> {
        with_round(self.game, self.round.as_deref())
    }
}

/// Applies the option `--round`, if it was given, to a game's name.
pub fn with_round(game: GameName, round: Option<&str>) -> anyhow::Result<GameName> {
    match (game, round) {
        (game, None) => Ok(game),
        (GameName::Board(board), Some(round)) => Ok(GameName::in_round(round, board)),
        (game, Some(_)) => {
            bail!("{game} names the game by itself; leave out --round, or give it with a board's number")
        }
    }
}

/// Writes the players as in `GM Anand (2750) - Topalov`.
pub fn players(heading: &Heading) -> String {
    let player = |Player { title, name, rating, .. }: &Player| {
        let rating = rating.map(|rating| format!("({rating})")).unwrap_or_default();
        one_line(&format!("{title} {} {rating}", name.or("?")))
    };
    format!("{} - {}", player(&heading.players.white), player(&heading.players.black))
}

/// Writes a game as in `Round 2, board 4: Anand - Topalov, 1-0 (20260314-150926-b4)`.
pub fn game_in_words(game: &GameView) -> String {
    let place = match game.heading.round.as_str() {
        "" => "Board".to_owned(),
        round => format!("Round {round}, board"),
    };
    let state = match game.state() {
        GameState::Finished => game.score().to_string(),
        state => state.to_string(),
    };
    let id = game.id.as_ref().map(|id| format!(" ({id})")).unwrap_or_default();
    format!("{place} {}: {}, {state}{id}", game.heading.table, players(&game.heading))
}

/// Returns the selected games, and prints a note for each game that cannot be read. A round or an event
/// that has no games is an error, because it was probably mistyped.
pub async fn list_games(client: &Client, selection: Selection) -> anyhow::Result<Vec<GameView>> {
    let is_narrowed = selection.event.is_some()
        || selection.round.as_deref().is_some_and(|round| round != Selection::LATEST);
    let GameList { games, faults } = client.send(Target::Hall, Command::ListGames(selection)).await?;
    for fault in faults {
        super::note(&format!("a game may be missing: {fault}"));
    }
    ensure!(
        !(games.is_empty() && is_narrowed),
        "there are no games in that round or event; `boardkeeper results --all` lists the games"
    );
    Ok(games)
}
