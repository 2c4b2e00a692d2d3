//! Pairings as a spreadsheet saves them. The header is the first row that names White and Black.

use std::collections::BTreeSet;

use shakmaty::Color;

use super::Row;
use super::field::{Field, Meaning, board, meaning};
use crate::fault::Fault;
use crate::text::{listed_briefly, quoted};

/// A comma comes last, as the others' cells may hold it.
const SEPARATORS: [u8; 4] = *b"\t;|,";
/// These are the round's, so people write them in the first row only.
const WRITTEN_ONCE: [Field; 4] = [Field::Round, Field::Event, Field::Site, Field::TimeControl];

struct Line {
    number: usize,
    cells: Vec<String>,
}

pub fn rows(text: &str, notes: &mut Vec<String>) -> Result<Vec<Row>, Fault> {
    let Some((header, lines)) = SEPARATORS.into_iter().find_map(|separator| table(text, separator)) else {
        return Err(Fault::overall(why_unreadable(text)));
    };
    let columns = columns(&header.cells).map_err(|message| Fault::on_line(header.number, message))?;
    let unknown =
        header.cells.iter().zip(&columns).filter(|(name, field)| field.is_none() && !name.is_empty());
    let unknown: Vec<_> = unknown.map(|(name, _)| quoted(name)).collect();
    if !unknown.is_empty() {
        notes.push(format!("left out, as no column that I know: {}", listed_briefly(unknown)));
    }

    let mut rows = Vec::new();
    for line in lines.iter().filter(|line| line.cells != header.cells) {
        let mut row = Row { line: line.number, ..Row::default() };
        for (field, cell) in columns.iter().zip(&line.cells) {
            if let Some(field) = *field {
                row.set(field, cell);
            }
        }
        if Color::ALL.iter().any(|&color| row.get(Field::Name(color)).is_some()) {
            check(line, &row, &columns, rows.len() + 1)
                .map_err(|message| Fault::on_line(line.number, message))?;
            rows.push(row);
        }
    }
    for field in WRITTEN_ONCE {
        let values: BTreeSet<_> = rows.iter().filter_map(|row| row.get(field).map(str::to_owned)).collect();
        if let Some(only) = values.first().filter(|_| values.len() == 1) {
            for row in &mut rows {
                row.set(field, only);
            }
        }
    }
    Ok(rows)
}

/// The header and the lines below it, if this separator gives one.
fn table(text: &str, separator: u8) -> Option<(Line, Vec<Line>)> {
    // Line by line, so that a stray quote in a title cannot swallow the header.
    let mut offset = 0;
    let above = text.split_inclusive('\n').position(|line| {
        let found = lines(line, separator, 0).next().is_some_and(|line| is_header(&line.cells));
        offset += if found { 0 } else { line.len() };
        found
    })?;
    let mut lines = lines(&text[offset..], separator, above);
    Some((lines.next()?, lines.collect()))
}

fn lines(text: &str, separator: u8, above: usize) -> impl Iterator<Item = Line> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    reader.into_records().flatten().map(move |record| {
        let (line, byte) = record.position().map_or((1, 0), |start| (start.line(), start.byte()));
        // A record's position is before the empty lines that lead up to it.
        let empty = text.bytes().skip(byte.try_into().unwrap_or(0)).take_while(|&byte| byte == b'\n').count();
        let number = above + usize::try_from(line).unwrap_or(0) + empty;
        Line { number, cells: record.iter().map(|cell| cell.trim().to_owned()).collect() }
    })
}

fn is_header(cells: &[String]) -> bool {
    let is_name = |cell: &&String| match meaning(cell) {
        Some(Meaning::Is(field)) => matches!(field, Field::Name(_)),
        Some(Meaning::Eithers(field)) => field(Color::White) == Field::Name(Color::White),
        None => false,
    };
    cells.iter().filter(is_name).count() >= 2
}

/// Of two columns called just `Rating`, the first goes with the first player.
fn columns(header: &[String]) -> Result<Vec<Option<Field>>, String> {
    let meanings: Vec<_> = header.iter().map(|name| meaning(name)).collect();
    let first = meanings.iter().find_map(|meaning| match meaning {
        Some(Meaning::Is(Field::Name(color))) => Some(*color),
        _ => None,
    });
    let first = first.unwrap_or(Color::White);
    let mut columns = Vec::new();
    for (name, meaning) in header.iter().zip(&meanings) {
        let field = match *meaning {
            None => None,
            Some(Meaning::Is(field)) => Some(field),
            Some(Meaning::Eithers(of)) => {
                let is_alike =
                    |other: &&_| matches!(other, Some(Meaning::Eithers(other)) if other(first) == of(first));
                match (meanings.iter().filter(is_alike).count(), of(first)) {
                    (2, own) => Some(if columns.contains(&Some(own)) { of(!first) } else { own }),
                    // A row's own id or title, then.
                    (1, Field::FideId(_) | Field::Title(_) | Field::Team(_)) => None,
                    _ => {
                        return Err(format!(
                            "the column {} does not say whose it is; put White or Black before it",
                            quoted(name)
                        ));
                    }
                }
            }
        };
        if field.is_some() && columns.contains(&field) {
            return Err(format!(
                "the column {} means the same as an earlier one; rename or remove one",
                quoted(name)
            ));
        }
        columns.push(field);
    }
    Ok(columns)
}

/// `place` is the row's among the games.
fn check(line: &Line, row: &Row, columns: &[Option<Field>], place: usize) -> Result<(), String> {
    let plays = |color| row.player(color).is_some();
    let is_numbered = columns.iter().any(|field| matches!(field, Some(Field::Board | Field::Table)));
    let leading =
        line.cells.first().filter(|_| columns.first() == Some(&None)).and_then(|cell| board(cell).ok());
    if line.cells.iter().skip(columns.len()).any(|cell| !cell.is_empty()) {
        Err("this row has more cells than the header; put quotes round a name that holds a comma".to_owned())
    } else if row.board_as_written().is_some() || !Color::ALL.into_iter().all(plays) {
        Ok(())
    } else if is_numbered {
        Err("this game has no board; give it one".to_owned())
    } else if leading.is_some_and(|number| number as usize != place) {
        Err("the first column may or may not be the board; head it Board, or remove it".to_owned())
    } else {
        Ok(())
    }
}

fn why_unreadable(text: &str) -> &'static str {
    if text.starts_with("PK") || text.contains('\0') {
        "this is not plain text; have the spreadsheet save it as CSV"
    } else if text.lines().any(|line| line.starts_with("001 ")) {
        "this is a FIDE TRF, which has no board numbers; export the round's pairings as PGN"
    } else {
        "no row heads columns White and Black, and there is no [White \"...\"] tag; give a PGN, or a CSV with a header like Board,White,Black"
    }
}
