//! Reads a round's pairings from a pairing program's PGN file or from a spreadsheet saved as CSV.
//!
//! `pgn` or `spreadsheet` first turns the file into rows of text fields, one row for each pairing. If the
//! file has several rounds, `rounds` picks one. Each row then becomes either a [`Seat`], which is a game on
//! a board, or a bye.

mod byes;
mod columns;
mod controls;
mod field;
mod headings;
mod numbers;
mod pgn;
mod rounds;
mod spreadsheet;

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use byes::{is_bye, may_be_a_bye};
use controls::Controls;
use field::Field;
use shakmaty::Color;

use crate::fault::Fault;
use crate::text::{Label, quoted};

const MOST_GAMES: usize = 100_000;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Round {
    pub seats: Vec<Seat>,
    /// The names of the players who have no opponent.
    pub byes: Vec<String>,
    /// Messages that tell the arbiter of any assumptions that were made in reading the file.
    pub notes: Vec<String>,
}

/// One game of the round, and the board on which it is to be played.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seat {
    pub board: u32,
    /// The game's options, with the keys that the `NewGame` command takes.
    pub options: BTreeMap<String, String>,
}

/// One pairing as it is written in the file. Empty fields are left out.
#[derive(Debug, Default)]
struct Row {
    line: usize,
    fields: Vec<(Field, String)>,
}

/// What the arbiter specified about the round, in addition to the file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Given<'a> {
    /// If the file has several rounds, this picks one. Otherwise it replaces the file's name for the round.
    pub round: Option<&'a str>,
    /// Whether the arbiter gave a time control. If so, the time controls in the file are ignored.
    pub has_time_control: bool,
}

pub fn read(text: &str, given: Given) -> Result<Round, Fault> {
    let (mut round, is_pgn) = (Round::default(), pgn::looks_like_pgn(text));
    let mut rows = if is_pgn { pgn::rows(text) } else { spreadsheet::rows(text, &mut round.notes) }?;
    let was_picked = rounds::pick(&mut rows, given.round)?;
    let (mut lines, mut controls) = (BTreeMap::new(), Controls::new(is_pgn));
    for (row, place) in rows.iter().zip(1..) {
        let on_its_line = |message: String| Fault::on_line(row.line, message);
        if !row.is_a_game() {
            for name in Color::ALL.into_iter().filter_map(|color| row.player(color)) {
                round
                    .byes
                    .push(Label::new(name).map_err(|error| on_its_line(error.to_string()))?.to_string());
            }
            continue;
        }
        let mut seat = row.seat(place).map_err(on_its_line)?;
        if let Some(text) = seat.options.remove("time_control").filter(|_| !given.has_time_control) {
            let control =
                controls.read(&text).map_err(|why| on_its_line(format!("board {}: {why}", seat.board)))?;
            seat.options.insert("time_control".to_owned(), control);
        }
        if let Some(name) = given.round.filter(|_| !was_picked) {
            seat.options.insert("round".to_owned(), name.to_owned());
        }
        if let Some(first) = lines.insert(seat.board, row.line) {
            return Err(on_its_line(format!(
                "board {} is named twice, here and on line {first}; give each game its own board",
                seat.board
            )));
        }
        round.seats.push(seat);
    }
    if round.seats.is_empty() {
        return Err(Fault::overall(
            "no game in this file has both a White and a Black; check that it is the round's pairings",
        ));
    }
    round.notes.extend(controls.note);
    let mut names = rows.iter().flat_map(|row| Color::ALL.map(|color| row.player(color))).flatten();
    if let Some(name) = names.find(|name| may_be_a_bye(name)) {
        round.notes.push(format!("{} is taken as a player's name; for no opponent, write bye", quoted(name)));
    }
    round.seats.sort_by_key(|seat| seat.board);
    Ok(round)
}

fn add_row(rows: &mut Vec<Row>, row: Row) -> Result<(), String> {
    if rows.len() == MOST_GAMES {
        return Err(format!("a file of pairings can have at most {MOST_GAMES} games; export one round"));
    }
    rows.push(row);
    Ok(())
}

impl Row {
    fn get(&self, field: Field) -> Option<&str> {
        self.fields.iter().find(|(other, _)| *other == field).map(|(_, text)| text.as_str())
    }

    /// Returns a player's name, or `None` if the field is empty or has a word for a bye.
    fn player(&self, color: Color) -> Option<&str> {
        self.get(Field::Name(color)).filter(|name| !is_bye(name))
    }

    fn is_a_game(&self) -> bool {
        Color::ALL.into_iter().all(|color| self.player(color).is_some())
    }

    fn set(&mut self, field: Field, text: &str) {
        let text = match field {
            Field::Name(_) => without_fixed_table_mark(text.trim()),
            _ => text.trim(),
        };
        // PGN writes an unknown value as "?".
        if !["", "?"].contains(&text) {
            self.fields.retain(|(other, _)| *other != field);
            self.fields.push((field, text.to_owned()));
        }
    }

    /// Converts the row to a seat. If the row names no board, the board is `place`, which is the row's
    /// position in the file.
    fn seat(&self, place: u32) -> Result<Seat, String> {
        let board = self.board_as_written().map_or(Ok(place), |board| field::board(&board))?;
        let options = self.fields.iter().filter_map(|(field, text)| field.option(text).transpose());
        Ok(Seat { board, options: options.collect::<Result<_, _>>()? })
    }

    fn board_as_written(&self) -> Option<String> {
        let in_round = || rounds::round_and_board(self.get(Field::Round)?).1;
        self.get(Field::Board).or(self.get(Field::Table)).map(str::to_owned).or_else(in_round)
    }
}

/// Removes the mark `*)` that Swiss-Manager puts after a player who always sits at the same table. The
/// footnote that explains the mark begins with it, and is not a name at all.
fn without_fixed_table_mark(name: &str) -> &str {
    if name.starts_with("*)") {
        return "";
    }
    name.strip_suffix("(*)").or(name.strip_suffix("*)")).unwrap_or(name).trim_end()
}
