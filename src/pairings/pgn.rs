//! Reads pairings from a PGN file, in which each game has tags and usually only `*`, or nothing, for its
//! moves.
//!
//! When the moves are left out, blank lines do not show where a game ends. So a game is taken to end at its
//! moves, or where one of its tags is repeated.
//!
//! The pgn-reader crate is not used here because it silently skips a malformed tag, which could put a game
//! on the wrong board.

use std::collections::{BTreeMap, BTreeSet};

use super::field::Field;
use super::headings::{Meaning, OwnerOfB, meaning};
use super::{Row, add_row};
use crate::fault::{Fault, LONGEST_TAG, tag_is_too_long};
use crate::text::quoted;

/// Returns whether the text has a `White` or `Black` tag.
pub fn looks_like_pgn(text: &str) -> bool {
    let names_a_player = |tag: &str| {
        let (name, rest) = split_name(tag);
        rest.starts_with('"') && ["white", "black"].iter().any(|color| name.eq_ignore_ascii_case(color))
    };
    text.split('[').skip(1).any(names_a_player)
}

pub fn rows(text: &str) -> Result<Vec<Row>, Fault> {
    let mut reader = Reader::default();
    for (line, number) in text.lines().zip(1..) {
        // If several files were joined into one, each may have left a byte order mark before its first tag.
        let line = line.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        reader.read_line(line, number).map_err(|message| Fault::on_line(number, message))?;
    }
    Ok(reader.rows)
}

#[derive(Default)]
struct Reader {
    rows: Vec<Row>,
    /// The names of the present game's tags, in lower case. The set is empty between games.
    seen: BTreeSet<String>,
    /// The field that each tag name stands for, remembered so that it is looked up only once.
    fields: BTreeMap<String, Option<Field>>,
}

impl Reader {
    fn read_line(&mut self, line: &str, number: usize) -> Result<(), String> {
        if line.is_empty() || line.starts_with([';', '%']) {
            return Ok(());
        }
        // If files were joined and one had no final line break, its last result is on the same line as the
        // next file's first tag.
        let mut rest = line.trim_start_matches(|c: char| "*01/2- \u{feff}".contains(c));
        if rest.len() < line.len() || !is_bracketed(rest) {
            self.seen.clear();
        }
        if !is_bracketed(rest) {
            return if lacks_only_its_bracket(line) { Err(not_a_tag(line)) } else { Ok(()) };
        }
        while is_bracketed(rest) {
            let Some((name, value, after)) = tag(rest) else {
                let is_a_title =
                    self.rows.is_empty() && !rest.contains('"') && !begins_with_a_field(&rest[1..]);
                return if is_a_title { Ok(()) } else { Err(not_a_tag(rest)) };
            };
            if rest.len() - after.len() > LONGEST_TAG {
                return Err(tag_is_too_long());
            }
            self.take(name.to_lowercase(), &value, number)?;
            rest = after.trim_start();
        }
        if lacks_only_its_bracket(rest) { Err(not_a_tag(rest)) } else { Ok(()) }
    }

    fn take(&mut self, name: String, value: &str, line: usize) -> Result<(), String> {
        if self.seen.is_empty() || self.seen.contains(&name) {
            self.seen.clear();
            add_row(&mut self.rows, Row { line, ..Row::default() })?;
        }
        let field = *self.fields.entry(name.clone()).or_insert_with(|| field(&name));
        if let Some((field, row)) = field.zip(self.rows.last_mut()) {
            row.set(field, value);
        }
        self.seen.insert(name);
        Ok(())
    }
}

fn field(name: &str) -> Option<Field> {
    if let Meaning::Is(field) = meaning(name, OwnerOfB::IN_ENGLISH)? { Some(field) } else { None }
}

/// Returns whether the text begins with the name of a known tag, as `Board 2]`, `Event Open]` and `Time
/// Control 90]` do.
fn begins_with_a_field(text: &str) -> bool {
    let before_digits = text.split(char::is_numeric).next().unwrap_or_default();
    field(split_name(text).0).or_else(|| field(before_digits)).is_some()
}

fn not_a_tag(text: &str) -> String {
    format!("{} is not a tag; write it as [Name \"value\"]", quoted(text))
}

/// Returns whether the text begins like a tag. `[%` does not, because it begins a clock time in a comment.
fn is_bracketed(text: &str) -> bool {
    text.starts_with('[') && !text.starts_with("[%")
}

/// Returns whether the text is a known tag without its opening bracket, such as `Board "2"]`, `Board 2]` or
/// `(Board "2")`.
fn lacks_only_its_bracket(text: &str) -> bool {
    let (name, rest) = split_name(text.trim_start_matches(['(', '{', '<', ']']));
    let is_quoted = rest.starts_with('"') && rest.trim_end_matches([']', ')', '}', '>']).ends_with('"');
    (is_quoted || rest.ends_with(']') && !rest.contains('[')) && field(name).is_some()
}

/// Splits the text into its first word and the rest.
fn split_name(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric()).unwrap_or(text.len()));
    (name, rest.trim_start())
}

/// Parses the tag at the start of `text`. Returns its name, its value and the text after it, or `None` if
/// it is malformed.
fn tag(text: &str) -> Option<(&str, String, &str)> {
    let (name, mut rest) = text.strip_prefix('[')?.split_once('"')?;
    let name = name.trim();
    // A tag such as `[Board 2 ""]` is malformed, because its value is outside the quotes.
    let has_a_value = name.split_whitespace().nth(1).is_some_and(|word| word.starts_with(char::is_numeric));
    if name.is_empty() || name.contains(['[', ']']) || has_a_value {
        return None;
    }
    let (mut value, mut has_inner_quotes) = (String::new(), false);
    loop {
        let (plain, marked) = rest.split_at(rest.find(['"', '\\'])?);
        value.push_str(plain);
        let (mark, after) = marked.split_at(1);
        rest = after;
        if mark == "\\" {
            let is_escape = after.starts_with(['"', '\\']);
            value.push_str(if is_escape { &after[..1] } else { mark });
            rest = &after[usize::from(is_escape)..];
        } else if let Some(after) = after.trim_start().strip_prefix(']').or(after.is_empty().then_some("")) {
            // In `[Board "2] [White "A"]` a quote is missing, so the second tag would be read as part of
            // the first one's value.
            let has_swallowed_a_tag = has_inner_quotes && value.contains('[') && value.contains(']');
            return (!has_swallowed_a_tag).then_some((name, value, after));
        } else {
            // Some programs do not escape the quotes around a nickname, so this quote is part of the value.
            has_inner_quotes = true;
            value.push('"');
        }
    }
}
