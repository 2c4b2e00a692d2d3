//! Reads the ways in which a round is written, and picks one round or section from a file that has several.

use std::collections::{BTreeMap, BTreeSet};

use shakmaty::Color;

use super::Row;
use super::field::Field;
use super::headings::is_round_word;
use super::numbers::{whole_number, without_exponent};
use crate::fault::Fault;
use crate::text::{folded, is_among, listed_briefly, quoted};

/// Splits a round field into the round and, if it has one, the board.
///
/// `5.3` is board 3 of round 5, but `5.0` is only a spreadsheet's way of writing 5. `Round 5`, `R5`, `5th
/// round` and `05` all become `5`. A name such as `Final 2` is kept as it is.
pub fn round_and_board(text: &str) -> (String, Option<String>) {
    let text = without_exponent(text);
    // In `Rd. 5` the full stop marks an abbreviation, and does not separate a round from a board.
    let text = match text.split_once('.') {
        Some((word, rest)) if is_round_word(&folded(word)) => rest.trim(),
        _ => &text,
    };
    let board = text.rsplit_once('.').map(|(_, board)| board.trim());
    let board = board.filter(|board| whole_number(board).parse::<u32>().is_ok_and(|board| board > 0));
    let round = text.split('.').next().unwrap_or_default().trim();
    let number = match numbered(round) {
        Some((number, others)) if others.is_empty() => number.to_string(),
        _ => round.to_owned(),
    };
    (number, board.map(str::to_owned))
}

/// If the line is the heading of a round, such as `Round 2 on 2026/03/14` or `2. Runde`, returns the
/// round's number.
pub fn headed_by(line: &str) -> Option<u32> {
    let has_the_word = folded(line)
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty())
        .take(2)
        .any(is_round_word);
    numbered(line).filter(|_| has_the_word).map(|(number, _)| number)
}

/// If the text begins like `5`, `Round 5` or `5th round`, returns the number and the first few words that
/// follow.
fn numbered(text: &str) -> Option<(u32, Vec<String>)> {
    const MOST_WORDS: usize = 4;
    let (before, rest) = text.split_at(text.find(|c: char| c.is_numeric())?);
    let (number, after) =
        rest.split_at(rest.find(|c: char| !c.is_numeric() && c != ',').unwrap_or(rest.len()));
    let words = |text: &str| {
        let plain = folded(text);
        let words = plain.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        words.take(MOST_WORDS).map(str::to_owned).collect::<Vec<_>>()
    };
    let (before, mut after) = (words(before), words(after));
    let ending = usize::from(
        after.first().is_some_and(|word| is_among(word, "st nd rd th e er re ere eme a o ª º и")),
    );
    if after.get(ending).is_some_and(|word| is_round_word(word)) {
        after.drain(..=ending);
    }
    let number = whole_number(number.trim_end_matches(',')).parse().ok()?;
    before.iter().all(|word| is_round_word(word)).then_some((number, after))
}

/// If the file has several sections and one is `wanted`, removes the rows of the others. If it has one or none,
/// all its rows are put in the wanted section.
pub fn pick_section(rows: &mut Vec<Row>, wanted: Option<&str>) -> Result<(), Fault> {
    let Some(wanted) = wanted else {
        return Ok(());
    };
    let sections: BTreeMap<_, _> = rows
        .iter()
        .filter_map(|row| row.get(Field::Section))
        .map(|name| (name.to_lowercase(), quoted(name)))
        .collect();
    if sections.len() < 2 {
        for row in rows.iter_mut() {
            row.set(Field::Section, wanted);
        }
        return Ok(());
    }
    let key = wanted.trim().to_lowercase();
    if !sections.contains_key(&key) {
        let (all, wanted) = (listed_briefly(sections.into_values()), quoted(wanted));
        return Err(Fault::overall(format!(
            "this file has the sections {all}, and no section {wanted}; pick one of them with --section"
        )));
    }
    rows.retain(|row| section_of(row) == key);
    Ok(())
}

pub fn section_of(row: &Row) -> String {
    row.get(Field::Section).unwrap_or_default().to_lowercase()
}

/// Finds the rounds in which the number after the dot counts the games of knock-out matches. That is so if the
/// same two players meet under two numbers, or if all the games have one number and boards of their own, and
/// are not one team match.
pub fn mark_games_of_matches(rows: &mut [Row]) {
    let mut rounds = BTreeMap::<_, Vec<&mut Row>>::new();
    for row in rows.iter_mut().filter(|row| row.after_the_dot().is_some()) {
        let round = row.get(Field::Round).map(|round| round_and_board(round).0);
        rounds.entry((section_of(row), round)).or_default().push(row);
    }
    for rows in rounds.into_values() {
        let games = || rows.iter().filter(|row| row.is_a_game());
        let mut first_numbers = BTreeMap::new();
        let players_meet_again = games().any(|row| {
            let players = BTreeSet::from(Color::ALL.map(|color| row.player(color)));
            *first_numbers.entry(players).or_insert(row.after_the_dot()) != row.after_the_dot()
        });
        let is_uniform = |of: fn(&Row) -> Option<String>| {
            games().map(|row| of(row)).collect::<Option<BTreeSet<_>>>().is_some_and(|all| all.len() == 1)
        };
        let is_one_game_each = is_uniform(Row::after_the_dot)
            && !is_uniform(Row::teams)
            && games().all(|row| row.own_board().is_some())
            && games().any(|row| row.own_board().map(whole_number) != row.after_the_dot());
        if players_meet_again || is_one_game_each {
            for row in rows {
                row.set(Field::GameOfMatch, &row.after_the_dot().unwrap_or_default());
            }
        }
    }
}

/// If the file has several rounds and one is `wanted`, removes the rows of the others and returns true. If
/// none is wanted, several rounds are accepted only if their games can all be played at once.
pub fn pick(rows: &mut Vec<Row>, wanted: Option<&str>) -> Result<bool, Fault> {
    let key = |text: &str| round_and_board(text.trim()).0.to_lowercase();
    let round_of = |row: &Row| {
        let round = key(row.get(Field::Round).filter(|text| !super::field::is_none(text))?);
        Some(row.get(Field::GameOfMatch).map(|game| format!("{round}.{game}")).unwrap_or(round))
    };
    let mut seen = BTreeSet::new();
    let games = || rows.iter().filter(|row| row.is_a_game());
    let rounds: Vec<_> = games().filter_map(round_of).filter(|round| seen.insert(round.clone())).collect();
    if rounds.len() < 2 {
        return Ok(false);
    }
    let shown = |round: &String| if round.parse::<f32>().is_ok() { round.clone() } else { quoted(round) };
    let several = format!("this file has rounds {}", listed_briefly(rounds.iter().map(shown)));
    let with_game = |text: &str| {
        Some(format!("{}.{}", key(text), round_and_board(text.trim()).1?))
            .filter(|name| rounds.contains(name))
    };
    let Some(wanted) = wanted.map(|text| with_game(text).unwrap_or_else(|| key(text))) else {
        // Games of different rounds can be played side by side, as when one was postponed. That is
        // impossible only if a player or a board is in two of the rounds.
        let mut first_rounds = BTreeMap::new();
        let is_in_two_rounds = games().any(|row| {
            let players =
                Color::ALL.map(|color| row.player(color).map(|name| Resource::Player(name.to_owned())));
            let board = row
                .board_as_written()
                .and_then(|board| super::field::board(&board).ok())
                .map(|board| Resource::Board(section_of(row), board));
            let round = round_of(row);
            let mut resources = players.into_iter().chain([board]).flatten();
            resources.any(|resource| *first_rounds.entry(resource).or_insert(round.clone()) != round)
        });
        return if is_in_two_rounds {
            Err(Fault::overall(format!("{several}; pick one with --round")))
        } else {
            Ok(false)
        };
    };
    if !rounds.contains(&wanted) {
        return Err(Fault::overall(format!(
            "{several}, and no round {}; pick one of them with --round",
            shown(&wanted)
        )));
    }
    if let Some(row) = games().find(|row| round_of(row).is_none()) {
        return Err(Fault::on_line(
            row.line,
            format!("{several}, but this game does not say which it is in; give it its round"),
        ));
    }
    rows.retain(|row| round_of(row).as_ref() == Some(&wanted));
    Ok(true)
}

/// A player or a board, each of which can be in only one game at a time.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Resource {
    Player(String),
    /// Each section numbers its own boards.
    Board(String, u32),
}
