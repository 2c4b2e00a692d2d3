//! Lists games, and puts them into words.

use anyhow::ensure;

use super::{Remarks, Sender};
use crate::api::{Command, GameList, GameState, GameView, Target};
use crate::game::{Heading, NO_BOARD, Player};
use crate::text::{Label, capitalised, one_line};
use crate::tournament::Selection;

/// Writes a round as in `Winter Open, Juniors, round 5`.
pub fn round_in_words(event: &Label, section: &Label, round: &Label) -> String {
    let round = if round.is_empty() { "no round".to_owned() } else { format!("round {round}") };
    let names: Vec<_> =
        [event, section].into_iter().filter(|name| !name.is_empty()).map(Label::as_str).collect();
    if names.is_empty() { capitalised(&round) } else { format!("{}, {round}", names.join(", ")) }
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

/// Returns the selected games, and adds a note for each game that cannot be read. A round, a section or an event
/// that has no games is an error, because it was probably mistyped.
pub async fn list_games(
    hall: &impl Sender,
    selection: Selection,
    remarks: &mut Remarks,
) -> anyhow::Result<Vec<GameView>> {
    let is_narrowed = selection.event.is_some()
        || selection.section.is_some()
        || selection.round.as_deref().is_some_and(|round| round != Selection::LATEST);
    let GameList { games, faults } = hall.send(Target::Hall, Command::ListGames(selection)).await?;
    remarks.notes.extend(faults.iter().map(|fault| format!("a game may be missing: {fault}")));
    ensure!(
        !(games.is_empty() && is_narrowed),
        "there are no games in that section, round or event; `boardkeeper results --all` lists the games"
    );
    Ok(games)
}
