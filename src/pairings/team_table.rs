//! Reads a round of team matches as chess-results.com shows it.
//!
//! Each match begins with a row that names its two teams, and each game has the first team's player on the
//! left. The site shows the colours only as pictures, which are lost when the table is copied.

use std::str::FromStr;

use shakmaty::Color;

use super::columns::is_title;
use super::field::{Field, is_none, match_and_board};
use super::headings::{Meaning, OwnerOfB, meaning};
use super::spreadsheet::{SEPARATORS, cells};
use super::{Row, add_row, rounds};
use crate::fault::Fault;
use crate::text::{parse_color, quoted};

/// The first team's colours from board 1 down. They repeat if the match has more boards.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Colours(Vec<Color>);

impl FromStr for Colours {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Ok(first) = parse_color(text) {
            return Ok(Self(vec![first, !first]));
        }
        let letters = text.trim().chars().map(|letter| parse_color(&letter.to_string()).ok());
        letters.collect::<Option<Vec<_>>>().filter(|colours| !colours.is_empty()).map(Self).ok_or_else(|| {
            format!(
                "{} gives no colours; write white, black, or a letter for each board like WBBW",
                quoted(text)
            )
        })
    }
}

/// The row that begins a match.
struct Header {
    separator: u8,
    /// This is the index of the cell with the dash, which divides the two teams' halves of each row.
    middle: usize,
    teams: [String; 2],
}

/// Returns whether the text is such a table.
pub fn lacks_colours(text: &str) -> bool {
    const MOST_LINES_ABOVE: usize = 1000;
    text.lines().take(MOST_LINES_ABOVE).any(|line| Header::of(line).is_some())
}

pub fn rows(text: &str, colours: Option<&Colours>) -> Result<Vec<Row>, Fault> {
    let Colours(colours) = colours.ok_or_else(|| {
        Fault::overall(
            "this table of team matches does not show who has White; give the first team's colour on board 1 with \
             --first-team white or --first-team black",
        )
    })?;
    let (mut rows, mut header, mut round) = (Vec::new(), None, None);
    for (line, number) in text.lines().zip(1..) {
        if let Some(next) = Header::of(line) {
            header = Some(next);
            continue;
        }
        let cells = header.as_ref().map(|header| trimmed_cells(line, header.separator)).unwrap_or_default();
        let Some(((_, board), header)) =
            cells.first().and_then(|cell| match_and_board(cell)).zip(header.as_ref())
        else {
            if cells.iter().any(|cell| is_dash(cell)) && cells.iter().filter(|cell| is_name(cell)).count() > 1
            {
                let message = "this game does not begin with its match and board; write them like 5.1, and keep a spreadsheet from making a date of that";
                return Err(Fault::on_line(number, message));
            }
            round = rounds::headed_by(line.trim_start_matches('"')).or(round);
            continue;
        };
        let first = colours[(board as usize - 1) % colours.len()];
        let mut row = header.row(&cells, first).map_err(|message| Fault::on_line(number, message))?;
        row.line = number;
        row.set(Field::Round, &round.map(|round| round.to_string()).unwrap_or_default());
        add_row(&mut rows, row).map_err(|message| Fault::on_line(number, message))?;
    }
    Ok(rows)
}

impl Header {
    fn of(line: &str) -> Option<Self> {
        let of_cells = |separator: u8| {
            let cells = trimmed_cells(line, separator);
            let middle = cells.iter().position(|cell| is_dash(cell))?;
            let begins_with_board = matches!(
                meaning(&cells[0], OwnerOfB::IN_ENGLISH),
                Some(Meaning::Is(Field::Board | Field::Table))
            );
            let team = |half: &[String]| {
                half.iter()
                    .find(|cell| is_name(cell) && meaning(cell, OwnerOfB::IN_ENGLISH).is_none())
                    .cloned()
            };
            let teams = [team(cells.get(1..middle)?)?, team(&cells[middle + 1..])?];
            begins_with_board.then_some(Self { separator, middle, teams })
        };
        let has_a_dash = line.contains(['-', '–']);
        SEPARATORS
            .into_iter()
            .filter(|&separator| has_a_dash && line.contains(char::from(separator)))
            .find_map(of_cells)
    }

    fn row(&self, cells: &[String], first: Color) -> Result<Row, String> {
        let is_middle = |&index: &usize| cells.get(index).is_some_and(|cell| is_dash(cell));
        // The site's own rows can have a cell more than the header, for the picture of the colour.
        let middle = [self.middle].into_iter().chain(1..cells.len()).find(is_middle);
        let middle = middle
            .ok_or("this game has no dash between its players; copy the table again, with all its columns")?;
        let mut row = Row::default();
        row.set(Field::Board, &cells[0]);
        for ((half, color), team) in
            [(&cells[1..middle], first), (&cells[middle + 1..], !first)].into_iter().zip(&self.teams)
        {
            row.set(Field::Team(color), team);
            let Some(name) = half.iter().position(|cell| is_name(cell)) else {
                continue;
            };
            row.set(Field::Name(color), &half[name]);
            row.set(
                Field::Title(color),
                half[..name].iter().find(|cell| is_title(cell)).map_or("", String::as_str),
            );
            let is_rating = |cell: &&String| !is_none(cell) && !cell.contains([' ', ':', '-', '½']);
            row.set(Field::Rating(color), half.get(name + 1).filter(is_rating).map_or("", String::as_str));
        }
        Ok(row)
    }
}

fn trimmed_cells(line: &str, separator: u8) -> Vec<String> {
    cells(line, separator).iter().map(|cell| cell.trim().to_owned()).collect()
}

fn is_dash(cell: &str) -> bool {
    matches!(cell, "-" | "–")
}

fn is_name(cell: &str) -> bool {
    cell.contains(char::is_alphabetic) && !is_title(cell)
}
