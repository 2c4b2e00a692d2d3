//! Reads pairings from a spreadsheet that was saved as text, such as CSV.
//!
//! The header is the first row that has headings for both players. The separator is whichever one gives
//! such a row.

use std::collections::BTreeSet;

use shakmaty::Color;

use super::columns::{columns, is_header, is_title, unnamed_title_columns};
use super::field::{Field, board};
use super::{Row, add_row, rounds};
use crate::fault::Fault;
use crate::text::{listed_briefly, quoted};

/// The separators are tried in this order. The comma is last, because a file with another separator often
/// has commas in its cells.
pub(super) const SEPARATORS: [u8; 4] = *b"\t;|,";
/// These fields are the same for a whole round, so people often fill them in on the first row only.
const WRITTEN_ONCE: [Field; 4] = [Field::Round, Field::Event, Field::Site, Field::TimeControl];
const MOST_COLUMNS: usize = 256;
/// The search for the header gives up after this many rows. Rows without any letters are not counted.
const MOST_ROWS_ABOVE_THE_HEADER: usize = 1000;

struct Line {
    number: usize,
    /// The first `MOST_COLUMNS` cells. If any later cell is filled, the first such cell is kept too, so
    /// that the row can be refused.
    cells: Vec<String>,
}

/// The file, split at its header.
struct Table<'a> {
    above: &'a str,
    /// The header and everything after it.
    text: &'a str,
    separator: u8,
}

pub fn rows(text: &str, notes: &mut Vec<String>) -> Result<Vec<Row>, Fault> {
    let table = SEPARATORS.into_iter().find_map(|separator| Table::find(text, separator));
    let Some((Line { number, cells: header }, table)) =
        table.and_then(|table| Some((table.lines().next()?, table)))
    else {
        return Err(Fault::overall(explain_missing_header(text)));
    };
    if header.iter().skip(MOST_COLUMNS).any(|cell| !cell.is_empty()) {
        let message =
            format!("a table can have at most {MOST_COLUMNS} columns; remove those that are not needed");
        return Err(Fault::on_line(number, message));
    }
    let mut columns = columns(&header).map_err(|message| Fault::on_line(number, message))?;
    let titles = unnamed_title_columns(&header, &columns);
    let holds_a_title = |line: Line| {
        titles.iter().any(|&(index, _)| line.cells.get(index).is_some_and(|cell| is_title(cell)))
    };
    if !titles.is_empty() && table.lines().any(holds_a_title) {
        for (index, title) in titles {
            columns[index] = Some(title);
        }
    }

    let (rows, filled) = table.rows(&header, &columns)?;
    let left_out = header.iter().enumerate().filter(|&(index, _)| columns[index].is_none());
    let left_out = left_out.filter_map(|(index, name)| match name.as_str() {
        // A first column without a heading only numbers the games, so it is not worth mentioning.
        "" => (index > 0 && filled.contains(&index))
            .then(|| format!("column {}, which has no heading", index + 1)),
        name => Some(quoted(name)),
    });
    let left_out = listed_briefly(left_out);
    if !left_out.is_empty() {
        notes.push(format!(
            "these columns are left out, because their headings are not recognised: {left_out}"
        ));
    }
    Ok(rows)
}

impl<'a> Table<'a> {
    /// Looks for a header whose cells are divided by `separator`.
    fn find(text: &'a str, separator: u8) -> Option<Self> {
        // Each line is parsed separately, so that an unclosed quote in a title cannot hide the header.
        let starts = text
            .split_inclusive('\n')
            .scan(0, |end, line| Some((std::mem::replace(end, *end + line.len()), line)));
        let mut candidates = starts
            .filter(|(_, line)| line.contains(char::is_alphabetic))
            .take(MOST_ROWS_ABOVE_THE_HEADER + 1);
        let (start, _) = candidates.find(|&(_, line)| {
            line.contains(char::from(separator))
                && Self { above: "", text: line, separator }
                    .lines()
                    .next()
                    .is_some_and(|line| is_header(&line.cells))
        })?;
        let (above, text) = text.split_at(start);
        Some(Self { above, text, separator })
    }

    fn lines(&self) -> impl Iterator<Item = Line> + use<'a> {
        let (text, above) = (self.text, self.above.matches('\n').count());
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(self.separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let mut record = csv::StringRecord::new();
        std::iter::from_fn(move || {
            reader.read_record(&mut record).ok().filter(|&was_read| was_read)?;
            let (line, byte) = record.position().map_or((1, 0), |start| (start.line(), start.byte()));
            // The csv crate gives a record's position as that of any empty lines before it, so those are
            // added.
            let empty =
                text.bytes().skip(byte.try_into().unwrap_or(0)).take_while(|&byte| byte == b'\n').count();
            let number = above + usize::try_from(line).unwrap_or(0) + empty;
            let cells = || record.iter().map(str::trim);
            let beyond = cells().skip(MOST_COLUMNS).find(|cell| !cell.is_empty());
            Some(Line {
                number,
                cells: cells().take(MOST_COLUMNS).chain(beyond).map(str::to_owned).collect(),
            })
        })
    }

    /// Returns the rows that name a player, and the indices of the columns in which any of those rows has a
    /// word or a number.
    fn rows(
        &self,
        header: &[String],
        columns: &[Option<Field>],
    ) -> Result<(Vec<Row>, BTreeSet<usize>), Fault> {
        let (mut rows, mut filled) = (Vec::<Row>::new(), BTreeSet::new());
        // A table of several rounds may have a line such as `Round 2` above each, instead of a column for
        // the round.
        let mut titles = self.above.lines().rev().filter(|line| line.contains(char::is_alphabetic)).take(3);
        let mut heading = titles.find_map(|line| rounds::headed_by(line.trim_start_matches('"')));
        let (mut headings, mut place) = (Vec::new(), 0);
        for line in self.lines().filter(|line| line.cells != header) {
            let mut written = line.cells.iter().filter(|cell| !cell.is_empty());
            let Some(first) = written.next() else { continue };
            if written.next().is_none()
                && let Some(round) = rounds::headed_by(first)
            {
                (heading, place) = (Some(round), 0);
                continue;
            }
            let mut row = Row { line: line.number, ..Row::default() };
            for (field, cell) in columns.iter().zip(&line.cells) {
                if let Some(field) = *field {
                    row.set(field, cell);
                }
            }
            if Color::ALL.iter().all(|&color| row.get(Field::Name(color)).is_none()) {
                continue;
            }
            if rows.last().is_some_and(|above| row.continue_from(above)) {
                place = 0;
            }
            place += 1;
            let is_filled = |index: &usize| line.cells[*index].contains(char::is_alphanumeric);
            filled.extend((0..line.cells.len()).filter(is_filled));
            check(&line, &row, columns, [place, rows.len() + 1])
                .and_then(|()| add_row(&mut rows, row))
                .map_err(|message| Fault::on_line(line.number, message))?;
            headings.push(heading);
        }
        if !columns.contains(&Some(Field::Round)) && headings.iter().any(|other| *other != headings[0]) {
            for (row, round) in rows.iter_mut().zip(headings) {
                row.set(Field::Round, &round.map(|round| round.to_string()).unwrap_or_default());
            }
        }
        spread_what_is_written_once(&mut rows);
        Ok((rows, filled))
    }
}

impl Row {
    /// A row that has no round, section or match belongs to the same one as the row above. Returns whether this
    /// row begins another round or section.
    fn continue_from(&mut self, above: &Self) -> bool {
        // Without a board of its own, this row must not take the one after the dot in the round above.
        let without_board = |round: &str| rounds::round_and_board(round).0;
        let round = above
            .get(Field::Round)
            .map(|round| if self.own_board().is_some() { round.to_owned() } else { without_board(round) });
        let others = [Field::Section, Field::Match].map(|field| (field, above.get(field).map(str::to_owned)));
        for (field, text) in others.into_iter().chain([(Field::Round, round)]) {
            if let (None, Some(text)) = (self.get(field), text) {
                self.set(field, &text);
            }
        }
        let place = |row: &Self| {
            (row.get(Field::Round).map(without_board), row.get(Field::Section).map(str::to_owned))
        };
        place(self) != place(above)
    }
}

/// If one of the `WRITTEN_ONCE` fields has only one value in the whole file, gives that value to every row.
fn spread_what_is_written_once(rows: &mut [Row]) {
    for field in WRITTEN_ONCE {
        let values: BTreeSet<_> = rows.iter().filter_map(|row| row.get(field).map(str::to_owned)).collect();
        if let Some(only) = values.first().filter(|_| values.len() == 1) {
            for row in rows.iter_mut() {
                row.set(field, only);
            }
        }
    }
}

/// Refuses a row that has too many cells, or whose board is missing or unclear. `places` has the row's
/// position within its round and within the whole file. If an unrecognised first column holds any other
/// number, that might be the board.
fn check(line: &Line, row: &Row, columns: &[Option<Field>], places: [usize; 2]) -> Result<(), String> {
    let is_numbered = columns.iter().any(|field| matches!(field, Some(Field::Board | Field::Table)));
    let leading =
        line.cells.first().filter(|_| columns.first() == Some(&None)).and_then(|cell| board(cell).ok());
    if line.cells.iter().skip(columns.len()).any(|cell| !cell.is_empty()) {
        Err("this row has more cells than the header; put quotes round a name that holds a comma".to_owned())
    } else if row.board_as_written().is_some() || !row.is_a_game() {
        Ok(())
    } else if is_numbered {
        Err("this game has no board; give it one".to_owned())
    } else if leading.is_some_and(|number| !places.contains(&(number as usize))) {
        Err("it is not clear whether the first column holds board numbers; give it the heading Board, or remove it".to_owned())
    } else {
        Ok(())
    }
}

fn explain_missing_header(text: &str) -> String {
    let rows = text.lines().filter(|line| line.contains(char::is_alphabetic));
    if text.trim().is_empty() {
        "this file is empty; export the pairings again, as a PGN or as a CSV with a header like Board,White,Black".to_owned()
    } else if text.starts_with("PK") || text.contains('\0') {
        "this is not plain text; open it in your spreadsheet program and save it as CSV".to_owned()
    } else {
        let searched = if rows.count() > MOST_ROWS_ABOVE_THE_HEADER {
            format!(" among the first {MOST_ROWS_ABOVE_THE_HEADER}")
        } else {
            String::new()
        };
        format!(
            "no row{searched} has the headings White and Black, and there is no [White \"...\"] tag; give a PGN, or \
             a CSV with a header like Board,White,Black"
        )
    }
}

/// Splits one line into its cells.
pub fn cells(line: &str, separator: u8) -> Vec<String> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(line.as_bytes());
    let record = reader.records().next().and_then(Result::ok).unwrap_or_default();
    record.iter().take(MOST_COLUMNS).map(str::to_owned).collect()
}
