//! A pairing program's PGN, or a club's spreadsheet, as a list of seats.

mod field;
mod pgn;
mod spreadsheet;

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use field::Field;
use shakmaty::Color;

use crate::fault::Fault;
use crate::text::one_line;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Round {
    pub seats: Vec<Seat>,
    /// Players without an opponent.
    pub byes: Vec<String>,
    /// What the arbiter should know about how the file was read.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seat {
    pub board: u32,
    /// Those of `NewGame`.
    pub options: BTreeMap<String, String>,
}

/// One game as the file has it, without its empty fields.
#[derive(Debug, Default)]
struct Row {
    line: usize,
    fields: Vec<(Field, String)>,
}

pub fn read(text: &str) -> Result<Round, Fault> {
    let mut round = Round::default();
    let rows = if pgn::is_meant(text) {
        pgn::rows(text, &mut round.notes)
    } else {
        spreadsheet::rows(text, &mut round.notes)
    }?;
    let mut lines = BTreeMap::new();
    for (row, place) in rows.iter().zip(1..) {
        let names = Color::ALL.map(|color| row.player(color));
        if names.contains(&None) {
            round.byes.extend(names.into_iter().flatten().map(one_line));
            continue;
        }
        let seat = row.seat(place).map_err(|message| Fault::on_line(row.line, message))?;
        if let Some(first) = lines.insert(seat.board, row.line) {
            let message = format!(
                "board {} is named twice, here and on line {first}; give each game its own board",
                seat.board
            );
            return Err(Fault::on_line(row.line, message));
        }
        round.seats.push(seat);
    }
    if round.seats.is_empty() {
        return Err(Fault::overall(
            "no game in this file has both a White and a Black; check that it is the round's pairings",
        ));
    }
    round.seats.sort_by_key(|seat| seat.board);
    Ok(round)
}

impl Row {
    fn get(&self, field: Field) -> Option<&str> {
        self.fields.iter().find(|(other, _)| *other == field).map(|(_, text)| text.as_str())
    }

    /// `None` for a bye, however it is written.
    fn player(&self, color: Color) -> Option<&str> {
        self.get(Field::Name(color)).filter(|name| !is_bye(name))
    }

    fn set(&mut self, field: Field, text: &str) {
        // PGN's word for unknown.
        if !["", "?"].contains(&text.trim()) {
            self.fields.retain(|(other, _)| *other != field);
            self.fields.push((field, text.trim().to_owned()));
        }
    }

    /// `place` is the game's in the file, which is its board if nothing else says.
    fn seat(&self, place: u32) -> Result<Seat, String> {
        let board = self.board_as_written().map_or(Ok(place), field::board)?;
        let options = self.fields.iter().filter_map(|(field, text)| field.option(text).transpose());
        Ok(Seat { board, options: options.collect::<Result<_, _>>()? })
    }

    fn board_as_written(&self) -> Option<&str> {
        let in_round = self.get(Field::Round).and_then(|round| field::round_and_board(round).1);
        self.get(Field::Board).or(self.get(Field::Table)).or(in_round)
    }
}

/// `bye`, `(Half-point bye)` and `-` are; `Bye, Anna` is not.
fn is_bye(name: &str) -> bool {
    const WORDS: [&str; 12] = [
        "bye",
        "half",
        "full",
        "zero",
        "point",
        "requested",
        "not",
        "paired",
        "unpaired",
        "spielfrei",
        "freilos",
        "exempt",
    ];
    let name = name.to_lowercase();
    let words: Vec<_> = name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    match words[..] {
        [] => !name.contains(char::is_numeric),
        ["half" | "full" | "zero" | "point" | "not"] => false,
        _ => words.iter().all(|word| WORDS.contains(word)),
    }
}
