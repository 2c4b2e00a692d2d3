//! The commands for any game, which is named by itself or by its board.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Caller;
use super::boards::limit_to_the_players_own_game;
use super::downloads::Download;
use super::operation::{Nothing, Operations};
use super::views::{GameDetail, Options, Outcome};
use crate::api::{Command, EditedGame, GameRecord, GameState, GameView, PairingView};
use crate::daemon::frontends::arbiter::failure::{ErrorName, Failure};
use crate::game::{EditOptions, OptionSet};
use crate::table::{self, Pick};
use crate::text::Label;
use crate::tournament::Rematch;
use crate::workflows::games::game_in_words;
use crate::workflows::{Remarks, seating};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SetResult {
    /// This is 1-0, 0-1, 1/2-1/2, 0-0, 1/2-0, 0-1/2, +/-, -/+, -/- or unfinished.
    result: String,
    /// This is printed on the scoresheets.
    #[serde(default)]
    #[schemars(with = "String")]
    reason: Label,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct MoveGame {
    /// This board takes the game.
    to: u32,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PickLine {
    /// This is `recorded` or `other`.
    line: String,
    /// This is the move at which the lines part, such as 23w. It is needed only if the game has several doubts.
    #[serde(default)]
    at: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Void {
    /// With this, a void game counts again.
    #[serde(default)]
    undo: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RematchArguments {
    #[serde(default)]
    armageddon: bool,
    #[serde(default)]
    keep_colours: bool,
    /// These are options of the new game, such as `time_control`.
    #[serde(default)]
    #[schemars(!default)]
    set: Options,
}

pub fn add(api: &mut Operations) {
    api.get("/games/{game}", "Gives a game or a pairing, with its moves.", async |caller, Nothing {}| {
        Ok(GameDetail::from(*caller.to_game::<Box<GameRecord>>(Command::GetRecord).await?))
    });
    api.get("/games/{game}/log", "Lists all that happened in a game, as text.", log);
    api.post("/boards/{board}/log", "Lists all that happened in the board's last game, as text.", log);
    for of in ["/boards/{board}", "/games/{game}"] {
        let path = |name: &str| format!("{of}/{name}");
        api.post(
            &path("result"),
            "Sets or corrects the result.",
            async |caller, SetResult { result, reason }| {
                correct(&caller, table::Command::SetResult(result.parse()?, reason), None).await
            },
        );
        api.post(
            &path("pick-line"),
            "Says which of the two lines of a doubt was played.",
            async |caller, PickLine { line, at }| {
                correct(&caller, table::Command::PickLine(Pick::parse(&line, &at)?), None).await
            },
        );
        api.post(&path("reprint"), "Prints the scoresheets again.", async |caller, Nothing {}| {
            correct(&caller, table::Command::Reprint, Some("Its sheets are being made again")).await
        });
        api.post(
            &path("move-game"),
            "Carries the game to another board.",
            async |caller, MoveGame { to }| correct(&caller, Command::MoveTo(to), None).await,
        );
        api.post(&path("unseat"), "Withdraws a pairing.", async |caller, Nothing {}| {
            correct(&caller, Command::Unseat, Some("The pairing is withdrawn")).await
        });
        api.post(&path("void"), "Takes the game out of the results.", async |caller, Void { undo }| {
            let outcome = if undo { "The game counts again" } else { "The game no longer counts" };
            correct(&caller, table::Command::Void(!undo), Some(outcome)).await
        });
        api.post(&path("edit"), "Corrects the names, ratings, round or table.", edit);
        api.post(&path("swap-colours"), "Exchanges the players.", async |caller, Nothing {}| {
            let edited: Box<EditedGame> = caller.to_game(Command::SwapColours).await?;
            Ok(outcome_of(EditedGame { changes: Vec::new(), ..*edited }))
        });
        api.post(&path("rematch"), "Seats the next game of a knock-out match.", rematch);
    }
}

async fn correct(
    caller: &Caller,
    command: impl Into<Command> + Send,
    outcome: Option<&str>,
) -> Result<Outcome, Failure> {
    let game: Box<GameView> = caller.to_game(command).await?;
    Ok(Outcome::saying([game_in_words(&game)].into_iter().chain(outcome.map(str::to_owned))))
}

async fn log(caller: Caller, Nothing {}: Nothing) -> Result<Download, Failure> {
    let log: String = caller.to_game(Command::GetLog).await?;
    Ok(Download::new("log.txt", log.into()))
}

async fn edit(mut caller: Caller, options: Options) -> Result<Outcome, Failure> {
    let options = options.into_text();
    if caller.member.board.is_some() {
        limit_to_the_players_own_game(&mut caller, &options, &["white", "black"])?;
        if caller.to_game::<Box<GameRecord>>(Command::GetRecord).await?.game.state() != GameState::InProgress
        {
            return Err(
                ErrorName::Forbidden.because("a table's screen can correct only the game in progress")
            );
        }
    }
    let command = Command::Edit(Box::new(EditOptions::parse(options)?));
    Ok(outcome_of(*caller.to_game::<Box<EditedGame>>(command).await?))
}

fn outcome_of(EditedGame { game, changes, warnings }: EditedGame) -> Outcome {
    let is_finished = game.state() == GameState::Finished;
    let notes = Vec::from_iter(
        is_finished.then(|| "its files are made again, and you can reprint the sheets".to_owned()),
    );
    let changes = changes.iter().map(|change| format!("Changed {change}"));
    let Outcome { messages, .. } = Outcome::saying([game_in_words(&game)].into_iter().chain(changes));
    Outcome { messages, ..Outcome::of(&[], Remarks { warnings, notes }) }
}

async fn rematch(
    caller: Caller,
    RematchArguments { armageddon, keep_colours, set }: RematchArguments,
) -> Result<Outcome, Failure> {
    let rematch = Rematch::parse(set.into_text(), armageddon, keep_colours)?;
    let pairing: Box<PairingView> = caller.to_game(Command::Rematch(Box::new(rematch))).await?;
    let (mut written, mut remarks) = (Vec::new(), Remarks::default());
    seating::write_pairings(&[*pairing], &mut written, &mut remarks).map_err(anyhow::Error::from)?;
    Ok(Outcome::of(&written, remarks))
}
