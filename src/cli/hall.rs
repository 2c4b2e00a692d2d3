//! What the subcommands share that reach past one board's present game.

use std::io::Write;

use anyhow::{bail, ensure};

use crate::daemon::frontends::dbus::{Client, Record, Together};
use crate::text::{capitalised, counted, listed, one_line};
use crate::tournament::{GameName, Selection};

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct OneOrAll {
    /// The board's number
    pub board: Option<u32>,
    /// Every board, at the same instant
    #[arg(long)]
    all: bool,
}

#[derive(clap::Args)]
pub struct AnyGame {
    /// A board's number; or a round and a board, like 2.4; or next.4 for a game that has not begun; or a game's id
    game: GameName,
    /// The game that the board had in this round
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

/// `done` says the `method` in the past tense. Fails if a board that should have obeyed did not.
pub async fn together(client: &Client, method: &str, done: &str, out: &mut impl Write) -> anyhow::Result<()> {
    let Together { done: obeyed, idle, failed } = client.together(method).await?;
    if !obeyed.is_empty() {
        writeln!(
            out,
            "{} {}: {}.",
            capitalised(done),
            counted(obeyed.len() as u64, "board"),
            in_runs(&obeyed)
        )?;
    }
    for (board, reason) in &idle {
        writeln!(out, "Board {board} is passed over: {}.", one_line(reason))?;
    }
    for (board, reason) in &failed {
        writeln!(out, "Board {board} could not be {done}: {}.", one_line(reason))?;
    }
    ensure!(failed.is_empty(), "{} could not be {done}", counted(failed.len() as u64, "board"));
    ensure!(!obeyed.is_empty(), "no board was {done}");
    Ok(())
}

/// `1 to 4, 6 and 7`
pub fn in_runs(numbers: &[u32]) -> String {
    let run = |run: &[u32]| match run {
        [first, _, .., last] => vec![format!("{first} to {last}")],
        few => few.iter().map(u32::to_string).collect(),
    };
    listed(&numbers.chunk_by(|a, b| a.checked_add(1) == Some(*b)).flat_map(run).collect::<Vec<_>>())
}

pub fn field<'a>(record: &'a Record, key: &str) -> &'a str {
    record.get(key).map_or("", String::as_str)
}

/// `GM Anand (2750) - Topalov`
pub fn players(record: &Record) -> String {
    let player = |color: &str| {
        let [title, name, rating] =
            ["_title", "", "_rating"].map(|part| field(record, &format!("{color}{part}")));
        let rating = if rating == "0" { String::new() } else { format!("({rating})") };
        one_line(&format!("{title} {} {rating}", if name.is_empty() { "?" } else { name }))
    };
    format!("{} - {}", player("white"), player("black"))
}

/// `Round 2, board 4: Anand - Topalov, 1-0 (20260314-150926-b4)`
pub fn game_in_words(game: &Record) -> String {
    let place = match field(game, "round") {
        "" => "Board".to_owned(),
        round => format!("Round {round}, board"),
    };
    let state = field(game, if field(game, "state") == "finished" { "result" } else { "state" });
    let id = Some(field(game, "game_id")).filter(|id| !id.is_empty()).map(|id| format!(" ({id})"));
    format!("{place} {}: {}, {state}{}", field(game, "board"), players(game), id.unwrap_or_default())
}

/// A round that nobody has heard of is a slip of the keys. Unreadable games are reported.
pub async fn games(client: &Client, selection: &Selection) -> anyhow::Result<Vec<Record>> {
    let (games, faults) = client.games(selection).await?;
    for fault in faults {
        super::note(&format!("a game may be missing: {fault}"));
    }
    let is_narrowed = selection.event.is_some()
        || selection.round.as_deref().is_some_and(|round| round != Selection::LATEST);
    ensure!(
        !(games.is_empty() && is_narrowed),
        "no game is of that round or event; `boardkeeper results --all` lists the games"
    );
    Ok(games)
}

#[cfg(test)]
mod tests {
    #[test]
    fn boards_are_listed_in_runs() {
        assert_eq!(super::in_runs(&[1, 2, 3, 5, 6, 8, 9, 10, 11]), "1 to 3, 5, 6 and 8 to 11");
    }
}
