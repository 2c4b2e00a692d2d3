//! How the subcommands name, list and describe games.

use anyhow::{bail, ensure};

use crate::api::{Command, GameList, GameState, GameView, Target};
use crate::daemon::frontends::dbus::Client;
use crate::game::{GameName, Heading, NO_BOARD, Player};
use crate::text::{capitalised, one_line};
use crate::tournament::Selection;

#[derive(clap::Args)]
pub struct AnyGame {
    /// Which game: 4 is the game on board 4, 2.4 is round 2 at table 4, Open/2.4 is the same in the section Open, and next.4 is the game that is waiting to begin on board 4. You can also give a game's id
    game: GameName,
    #[command(flatten)]
    within: Within,
}

#[derive(clap::Args)]
pub struct Within {
    /// Choose the game that the table had in this round
    #[arg(long)]
    round: Option<String>,
    /// Choose the game at the table in this section
    #[arg(long, value_name = "NAME")]
    section: Option<String>,
}

impl AnyGame {
    pub fn name(self) -> anyhow::Result<GameName> {
        self.within.apply_to(self.game)
    }
}

impl Within {
    pub fn apply_to(&self, game: GameName) -> anyhow::Result<GameName> {
        Ok(match (game, self.round.as_deref(), self.section.as_deref()) {
            (game, None, None) => game,
            (GameName::Board(table), Some(round), None) => GameName::in_round(round, table),
            (GameName::Board(table), round, Some(section)) => {
                GameName::in_section(section, round.unwrap_or(Selection::LATEST), table)
            }
            (GameName::InRound { round, table }, None, Some(section)) => {
                GameName::in_section(section, &round, table)
            }
            (game, round, _) => {
                let option = if round.is_some() { "--round" } else { "--section" };
                bail!("{game} names the game by itself; leave out {option}, or give it with a board's number")
            }
        })
    }
}

/// The options that narrow a list of games down to one event or one section.
#[derive(clap::Args)]
pub struct EventAndSection {
    /// Include only this event's games
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
    /// Include only this section's games
    #[arg(long, value_name = "NAME")]
    section: Option<String>,
}

impl EventAndSection {
    pub fn in_round(self, round: Option<String>) -> Selection {
        Selection { event: self.event, section: self.section, round }
    }
}

/// The options that choose the latest round, another, or all.
#[derive(clap::Args)]
pub struct Rounds {
    /// Which round to show [default: in each section, the round of the game that began last]
    #[arg(long)]
    round: Option<String>,
    /// Include every round
    #[arg(long, conflicts_with = "round")]
    all: bool,
    #[command(flatten)]
    of: EventAndSection,
}

impl From<Rounds> for Selection {
    fn from(Rounds { round, all, of }: Rounds) -> Self {
        of.in_round(round.or_else(|| (!all).then(|| Self::LATEST.to_owned())))
    }
}

/// Writes a game's place as in `board 4`, `table 1, on board 5` or `table 6, with no board`.
pub fn table_and_board(heading: &Heading, board: u32) -> String {
    match (heading.table, board) {
        (table, NO_BOARD) => format!("table {table}, with no board"),
        (table, _) if table == board => format!("board {board}"),
        (table, _) => format!("table {table}, on board {board}"),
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
    let Heading { section, round, .. } = &game.heading;
    let round = if round.is_empty() { String::new() } else { format!("round {round}") };
    let place = [section.to_string(), round, table_and_board(&game.heading, game.board)];
    let place =
        capitalised(&place.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", "));
    let state = match game.state() {
        GameState::Finished => game.score().to_string(),
        state => state.to_string(),
    };
    let id = game.id.as_ref().map(|id| format!(" ({id})")).unwrap_or_default();
    format!("{place}: {}, {state}{id}", players(&game.heading))
}

/// Returns the selected games, and prints a note for each game that cannot be read. A round, a section or an event
/// that has no games is an error, because it was probably mistyped.
pub async fn list_games(client: &Client, selection: Selection) -> anyhow::Result<Vec<GameView>> {
    let is_narrowed = selection.event.is_some()
        || selection.section.is_some()
        || selection.round.as_deref().is_some_and(|round| round != Selection::LATEST);
    let GameList { games, faults } = client.send(Target::Hall, Command::ListGames(selection)).await?;
    for fault in faults {
        super::note(&format!("a game may be missing: {fault}"));
    }
    ensure!(
        !(games.is_empty() && is_narrowed),
        "there are no games in that section, round or event; `boardkeeper results --all` lists the games"
    );
    Ok(games)
}
