//! Pairings as PGN: tags, and `*` or nothing for the moves.
//!
//! With nothing for the moves, blank lines say nothing about where a game ends. So each line of
//! tags is read by itself, and a game ends at its moves or at a tag that it already has.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use pgn_reader::{RawTag, Reader, Visitor};

use super::Row;
use super::field::{Field, Meaning, meaning};
use crate::fault::Fault;
use crate::text::quoted;

const LONGEST_TAG: usize = 4096;
/// Less than this many seconds is more likely to be minutes, written by hand.
const SHORTEST_LIKELY: u32 = 121;

pub fn is_meant(text: &str) -> bool {
    text.lines().any(|line| tags_on(line).iter().any(|(name, _)| name == "white"))
}

pub fn rows(text: &str, notes: &mut Vec<String>) -> Result<Vec<Row>, Fault> {
    let (mut rows, mut seen) = (Vec::<Row>::new(), BTreeSet::new());
    for (line, number) in text.lines().map(str::trim).zip(1..) {
        let tags = tags_on(line);
        if tags.is_empty() && line.starts_with('[') && !line.starts_with("[%") && !rows.is_empty() {
            return Err(Fault::on_line(
                number,
                format!("{} is not a tag; write it as [Name \"value\"]", quoted(line)),
            ));
        }
        if tags.is_empty() && !line.is_empty() && !line.starts_with([';', '%']) {
            seen.clear();
        }
        for (name, mut value) in tags {
            if seen.is_empty() || seen.contains(&name) {
                seen.clear();
                rows.push(Row { line: number, ..Row::default() });
            }
            if let (Some(Meaning::Is(field)), Some(row)) = (meaning(&name), rows.last_mut()) {
                if field == Field::TimeControl {
                    value = in_seconds(value.trim(), notes);
                }
                row.set(field, &value);
            }
            seen.insert(name);
        }
    }
    Ok(rows)
}

/// `40/5400+30:1800+30` as we write it. What is not in PGN's form is left as it was typed.
fn in_seconds(tag: &str, notes: &mut Vec<String>) -> String {
    let period = |period: &str| {
        let (main, increment) = period.split_at(period.find(['+', 'd', 'b']).unwrap_or(period.len()));
        let (moves, main) = main.split_at(main.rfind(['/', '*']).map_or(0, |mark| mark + 1));
        let seconds: u32 = main.trim().parse().ok()?;
        Some((seconds, format!("{}{seconds}s{increment}", moves.replace('*', "hourglass "))))
    };
    let Some(periods) = tag.split(':').map(period).collect::<Option<Vec<_>>>() else {
        return if tag == "-" { "none" } else { tag }.to_owned();
    };
    let note = format!(
        "TimeControl {} is taken as seconds, as PGN has it; for minutes, give --time-control",
        quoted(tag)
    );
    if periods.first().is_some_and(|&(seconds, _)| seconds < SHORTEST_LIKELY) && !notes.contains(&note) {
        notes.push(note);
    }
    periods.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join(", ")
}

/// With their names in lower case.
fn tags_on(line: &str) -> Vec<(String, String)> {
    let line = line.trim();
    if !line.starts_with('[') || !line.contains('"') {
        return Vec::new();
    }
    let mut reader = Reader::build(line.as_bytes()).set_supported_tag_line_length(LONGEST_TAG).finish();
    reader.read_game(&mut Tags).ok().flatten().unwrap_or_default()
}

struct Tags;

impl Visitor for Tags {
    type Tags = Vec<(String, String)>;
    type Movetext = Self::Tags;
    type Output = Self::Tags;

    fn begin_tags(&mut self) -> ControlFlow<Self::Output, Self::Tags> {
        ControlFlow::Continue(Vec::new())
    }

    fn tag(&mut self, tags: &mut Self::Tags, name: &[u8], value: RawTag<'_>) -> ControlFlow<Self::Output> {
        tags.push((
            String::from_utf8_lossy(name).trim().to_lowercase(),
            value.decode_utf8_lossy().into_owned(),
        ));
        ControlFlow::Continue(())
    }

    fn begin_movetext(&mut self, tags: Self::Tags) -> ControlFlow<Self::Output, Self::Movetext> {
        ControlFlow::Continue(tags)
    }

    fn end_game(&mut self, tags: Self::Movetext) -> Self::Output {
        tags
    }
}
