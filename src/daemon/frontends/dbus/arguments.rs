//! Parses the arguments of a call, and limits their size.

use std::collections::HashMap;

use shakmaty::Color;
use zbus::{OwnedVariant, Variant};

use super::error::Error;
use super::records::non_empty;
use crate::game::Score;
use crate::table::Pick;
use crate::text::{Label, parse_color, quoted};
use crate::tournament::Selection;

const LONGEST_ARGUMENT: usize = 1024;
const MOST_OPTIONS: usize = 64;

pub fn parse<T>(argument: &str, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<T, Error> {
    if argument.len() > LONGEST_ARGUMENT {
        return Err(Error::BadArgument(format!(
            "an argument has {} bytes; shorten it to {LONGEST_ARGUMENT} or fewer",
            argument.len()
        )));
    }
    parse(argument).map_err(Error::BadArgument)
}

pub fn text(argument: &str) -> Result<String, Error> {
    parse(argument, |text| Ok(text.to_owned()))
}

/// Returns `None` for both players.
pub fn one_or_both(colour: &str) -> Result<Option<Color>, Error> {
    let both = colour.is_empty() || colour.eq_ignore_ascii_case("both");
    if both { Ok(None) } else { parse(colour, parse_color).map(Some) }
}

/// Turns options into key and value text, which is what their parsers take.
pub fn option_texts(options: &HashMap<String, OwnedVariant>) -> Result<Vec<(String, String)>, Error> {
    if options.len() > MOST_OPTIONS {
        return Err(Error::BadArgument(format!(
            "there are {} options; give {MOST_OPTIONS} or fewer",
            options.len()
        )));
    }
    options.iter().map(option).collect()
}

pub fn score_and_reason(result: &str, reason: &str) -> Result<(Score, Label), Error> {
    Ok((parse(result, str::parse)?, label(reason)?))
}

pub fn label(argument: &str) -> Result<Label, Error> {
    parse(argument, |text| Label::new(text).map_err(|error| error.to_string()))
}

/// An empty text selects all.
pub fn selection(event: &str, section: &str, round: &str) -> Result<Selection, Error> {
    let [event, section, round] = [text(event)?, text(section)?, text(round)?].map(non_empty);
    Ok(Selection { event, section, round, ..Selection::default() })
}

fn option((key, value): (&String, &OwnedVariant)) -> Result<(String, String), Error> {
    let value = match &**value {
        Variant::Str(value) => text(value)?,
        Variant::Bool(value) => value.to_string(),
        Variant::U8(value) => value.to_string(),
        Variant::I16(value) => value.to_string(),
        Variant::U16(value) => value.to_string(),
        Variant::I32(value) => value.to_string(),
        Variant::U32(value) => value.to_string(),
        Variant::I64(value) => value.to_string(),
        Variant::U64(value) => value.to_string(),
        _ => {
            return Err(Error::BadArgument(format!(
                "give {} as a string, a whole number or a boolean",
                quoted(key)
            )));
        }
    };
    Ok((text(key)?, value))
}

pub fn pick(line: &str, at: &str) -> Result<Pick, Error> {
    Pick::parse(&text(line)?, &text(at)?).map_err(Error::BadArgument)
}
