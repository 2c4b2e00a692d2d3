//! Gives each game of a file its table, its place in a team match, and its board.

use std::collections::{BTreeMap, BTreeSet};

use shakmaty::Color;

use super::field::{self, Field};
use super::headings::names_a_match;
use super::numbers::whole_number;
use super::{Row, rounds};
use crate::fault::Fault;
use crate::game::NO_BOARD;

#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// Each section or event in a file numbers its own tables. This is the index of its first row.
    list: usize,
    pub table: u32,
    /// This has the number of the match, and the board within it.
    pub in_match: Option<(u32, u32)>,
}

/// The places of a file's games, by the indices of their rows.
pub type Places = BTreeMap<usize, Place>;

/// A row with its index in the file, and with the board that it names or that its position gives it.
#[derive(Clone, Copy)]
struct Numbered<'a> {
    index: usize,
    row: &'a Row,
    board: u32,
}

/// Returns what the rows of one team match have in common.
type MatchKey = fn(&Row) -> Option<String>;

pub fn of(rows: &[Row], notes: &mut Vec<String>) -> Result<Places, Fault> {
    let mut places = Places::new();
    for section in grouped(rows.iter().enumerate(), |(_, row)| rounds::section_of(row)) {
        let mut numbered = Vec::new();
        for ((index, row), position) in section.into_iter().zip(1..) {
            let written = row.board_as_written().map(|text| {
                field::match_and_board(&text).map_or_else(|| field::board(&text), |(_, board)| Ok(board))
            });
            match written.unwrap_or(Ok(position)) {
                Ok(board) => numbered.push(Numbered { index, row, board }),
                Err(message) if row.is_a_game() => return Err(Fault::on_line(row.line, message)),
                Err(_) => {}
            }
        }
        let games: Vec<_> = numbered.iter().copied().filter(|game| game.row.is_a_game()).collect();
        if let Some(key) = match_key(&games) {
            places.extend(in_matches(&numbered, key, notes)?);
            continue;
        }
        let has_several_lists = repeats_a_board(&games);
        for list in grouped(games, |game| game.row.get(Field::Event).filter(|_| has_several_lists)) {
            refuse_a_repeated_board(&list)?;
            places.extend(
                list.iter().map(|game| {
                    (game.index, Place { list: list[0].index, table: game.board, in_match: None })
                }),
            );
        }
    }
    Ok(places)
}

/// Returns the index of each game's row, in the order of the tables, with the game's board.
pub fn in_order_with_boards(
    places: &Places,
    boards: Option<&[u32]>,
    notes: &mut Vec<String>,
) -> Vec<(usize, u32)> {
    let tables: BTreeSet<_> = places.values().map(|place| place.table).collect();
    let tables_are_boards = tables.len() == places.len();
    let mut order: Vec<_> = places.iter().collect();
    order.sort_by_key(|(_, place)| (if tables_are_boards { 0 } else { place.list }, place.table));
    let boards: Vec<_> = match boards {
        Some(boards) => boards.to_vec(),
        None if tables_are_boards => tables.into_iter().collect(),
        None => {
            notes.push("each section numbers its own tables, so they get the boards from 1 up, one section after another; choose others with --boards".to_owned());
            (1..).take(order.len()).collect()
        }
    };
    order
        .into_iter()
        .map(|(&index, _)| index)
        .zip(boards.into_iter().chain(std::iter::repeat(NO_BOARD)))
        .collect()
}

/// Finds what tells the team matches apart, if these games are team matches.
fn match_key(games: &[Numbered]) -> Option<MatchKey> {
    let in_board: MatchKey = |row| Some(field::match_and_board(row.own_board()?)?.0.to_string());
    let in_column: MatchKey =
        |row| row.get(Field::Match).filter(|text| !field::is_none(text)).map(whole_number);
    let in_round: MatchKey = |row| {
        row.after_the_dot().filter(|_| row.own_board().is_some() && row.get(Field::GameOfMatch).is_none())
    };
    let in_table: MatchKey = |row| row.get(Field::Board).and(row.get(Field::Table)).map(whole_number);
    let in_event: MatchKey =
        |row| row.get(Field::Event).filter(|name| names_a_match(name)).map(str::to_owned);
    let starts_again = repeats_a_board(games);
    let matches_by = |key: MatchKey| {
        games
            .iter()
            .all(|game| key(game.row).is_some())
            .then(|| grouped(games.iter().copied(), |game| key(game.row)))
    };
    let has_boards = |key| {
        matches_by(key).is_some_and(|matches| matches.iter().any(|games| games.len() > 1) || starts_again)
    };
    // Players in an individual event also have clubs, so these make matches only if every game fits one.
    let all_have_boards =
        |key| matches_by(key).is_some_and(|matches| matches.iter().all(|games| games.len() > 1));
    let candidates = [
        (in_board, matches_by(in_board).is_some()),
        (in_column, has_boards(in_column)),
        (in_round, has_boards(in_round)),
        (Row::teams, all_have_boards(Row::teams)),
        (in_table, starts_again && all_have_boards(in_table)),
        (in_event, starts_again && has_boards(in_event)),
    ];
    candidates.into_iter().find(|&(_, fits)| fits && !games.is_empty()).map(|(key, _)| key)
}

fn in_matches(rows: &[Numbered], key: MatchKey, notes: &mut Vec<String>) -> Result<Places, Fault> {
    // If a team has left a board empty, the other team's player still has a game there, to win by forfeit.
    let has_a_player = |game: &Numbered| Color::ALL.iter().any(|&color| game.row.player(color).is_some());
    let mut matches =
        grouped(rows.iter().copied().filter(|game| key(game.row).is_some() && has_a_player(game)), |game| {
            key(game.row)
        });
    matches.retain(|games| games.iter().any(|game| game.row.is_a_game()));
    let written: Option<Vec<u32>> =
        matches.iter().map(|games| key(games[0].row)?.parse().ok().filter(|&number| number > 0)).collect();
    let mut matches: Vec<_> =
        written.unwrap_or_else(|| (1..).take(matches.len()).collect()).into_iter().zip(matches).collect();
    matches.sort_by_key(|&(number, _)| number);
    let all: Vec<_> = matches.iter().flat_map(|(_, games)| games).copied().collect();
    let (starts_again, mut places, mut tables) = (repeats_a_board(&all), Places::new(), 1..);
    for (number, mut games) in matches {
        refuse_a_repeated_board(&games)?;
        games.sort_by_key(|game| game.board);
        for ((game, position), next_table) in games.iter().zip(1..).zip(&mut tables) {
            let (table, board) = if starts_again { (next_table, game.board) } else { (game.board, position) };
            places.insert(game.index, Place { list: rows[0].index, table, in_match: Some((number, board)) });
            if !game.row.is_a_game() {
                notes.push(format!("board {board} of match {number} has only one player; give it a forfeit, or name the other with edit"));
            }
        }
    }
    if all.iter().any(|game| game.row.is_a_game() && game.row.teams().is_none()) {
        notes.push("not every player has a team, so a match may get no score; give the teams as WhiteTeam and BlackTeam".to_owned());
    }
    Ok(places)
}

fn repeats_a_board(games: &[Numbered]) -> bool {
    games.iter().map(|game| game.board).collect::<BTreeSet<_>>().len() < games.len()
}

fn refuse_a_repeated_board(games: &[Numbered]) -> Result<(), Fault> {
    let mut lines = BTreeMap::new();
    for Numbered { row, board, .. } in games {
        if let Some(first) = lines.insert(board, row.line) {
            let cure = "give each game its own board, or say which Section or Match it is in";
            return Err(Fault::on_line(
                row.line,
                format!("board {board} is named twice, here and on line {first}; {cure}"),
            ));
        }
    }
    Ok(())
}

/// Groups the items that have the same key. The groups are in the order of their first items.
fn grouped<T, K: Ord>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let (mut groups, mut indices) = (Vec::<Vec<T>>::new(), BTreeMap::new());
    for item in items {
        let index = *indices.entry(key(&item)).or_insert(groups.len());
        groups.resize_with(groups.len().max(index + 1), Vec::new);
        groups[index].push(item);
    }
    groups
}
