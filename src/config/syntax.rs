//! TOML to types, forgiving what is only a matter of spelling and explaining the rest.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use serde::de::{self, DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Deserializer};

use crate::fault::Fault;
use crate::text::{nearest, quoted};
use crate::time::parse_span;

pub fn from_toml<T: DeserializeOwned>(text: &str) -> Result<T, Fault> {
    // Each key can make a table, which takes a kilobyte to parse however short it is.
    const MOST_KEYS: usize = 500_000;
    if text.bytes().filter(|byte| b"=.".contains(byte)).count() > MOST_KEYS {
        return Err(Fault::overall(format!(
            "a configuration can have at most {MOST_KEYS} keys, where each = and each . counts as one; check that \
             this is the right file"
        )));
    }
    toml::from_str(text).map_err(|error| {
        let message = if toml::from_str::<toml::Table>(text).is_ok() {
            explain(error.message())
        } else if let Some(message) = error.span().and_then(|span| look_alike_on_line(text, span.start)) {
            message
        } else {
            format!(
                "this is not valid TOML ({}); write each setting once, as key = \"value\"",
                error.message()
            )
        };
        match error.span() {
            Some(span) => Fault::at_byte(text, span.start, message),
            None => Fault::overall(message),
        }
    })
}

/// Text that is pasted from a web page or a word processor has characters that look like TOML's
/// and are not. This names the first on the line of `offset`, outside quotes and comments.
fn look_alike_on_line(text: &str, offset: usize) -> Option<String> {
    let start = text.get(..offset)?.rfind('\n').map_or(0, |end| end + 1);
    let mut open_quote = None;
    for (c, column) in text[start..].lines().next()?.chars().zip(1..) {
        let (name, cure) = match (open_quote, c) {
            (None, '#') => break,
            (None, '"' | '\'') => {
                open_quote = Some(c);
                continue;
            }
            (Some(quote), _) => {
                open_quote.take_if(|_| c == quote);
                continue;
            }
            (None, '\u{a0}' | '\u{2007}' | '\u{202f}') => {
                ("a no-break space", "type an ordinary space in its place")
            }
            (None, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}') => {
                ("an invisible character", "delete it, or type the line again")
            }
            (None, '“' | '”' | '„' | '‘' | '’' | '«' | '»') => {
                ("a curly quote", "type a straight \" in its place")
            }
            (None, '`') => ("a backquote", "delete a line of them, or type a straight \" in its place"),
            (None, '＝') => ("a wide equals sign", "type an ordinary = in its place"),
            _ if c.is_whitespace() && !c.is_ascii() => {
                ("an unusual space", "type an ordinary space in its place")
            }
            _ => continue,
        };
        return Some(format!("there is {name} (U+{:04X}) in column {column}; {cure}", u32::from(c)));
    }
    None
}

/// Rewords serde's complaints, which list the words they know between backticks.
pub fn explain(message: &str) -> String {
    let words: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    let unknown = |what: &str| {
        let (typed, known) = words.split_first()?;
        let cure = match nearest(typed, known.iter().copied()) {
            Some(word) => format!("did you mean {word:?}?"),
            None => format!("use one of: {}", known.join(", ")),
        };
        Some(format!("unknown {what} {}; {cure}", quoted(typed)))
    };
    let reworded = if message.starts_with("unknown field") {
        unknown("key")
    } else if message.starts_with("unknown variant") {
        unknown("value")
    } else if message.starts_with("missing field") {
        words.first().map(|key| format!("the key {key:?} is missing here; add it"))
    } else if message.ends_with("expected a sequence") && message.contains("map") {
        Some("each board needs double brackets; write [[board]]".to_owned())
    } else {
        let wrong_type = message.strip_prefix("invalid type: ").or(message.strip_prefix("invalid value: "));
        wrong_type.and_then(|rest| rest.rsplit_once(", expected ")).map(|(found, wanted)| {
            let wanted = match wanted {
                "a boolean" => "true or false, without quotes",
                "u32" | "u16" => "a whole number from 0 up, without quotes",
                "a sequence" => "a list in square brackets",
                "a string" | "path string" => "text in quotes",
                other if other.starts_with("struct") => "a section of keys",
                other => other,
            };
            // serde repeats a wrong text in full, however long it is.
            let found = if found.len() > 100 { "this value" } else { found };
            format!("{found} does not fit here; write {wanted}")
        })
    };
    reworded.unwrap_or_else(|| message.to_owned())
}

/// Text, or a number or truth value that is taken as the text it was written as.
#[derive(Deserialize)]
#[serde(untagged, expecting = "write text in quotes here")]
enum Scalar {
    Text(String),
    Whole(i64),
    Fraction(f64),
    Truth(bool),
    Date(toml::value::Datetime),
}

fn text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(match Scalar::deserialize(deserializer)? {
        Scalar::Text(text) => text,
        Scalar::Whole(number) => number.to_string(),
        Scalar::Fraction(number) => number.to_string(),
        Scalar::Truth(truth) => truth.to_string(),
        Scalar::Date(date) => date.to_string(),
    })
}

/// One of an enum's words, in any letter case.
#[derive(Clone, Copy, Debug, Default)]
pub struct Word<T>(pub T);

impl<'de, T: DeserializeOwned> Deserialize<'de> for Word<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(text(deserializer)?.trim().to_lowercase().into_deserializer()).map(Self)
    }
}

/// Lengths of time in ascending order, from a list or from one text with commas.
#[derive(Clone, Debug)]
pub struct Spans(pub Vec<Duration>);

impl<'de> Deserialize<'de> for Spans {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        const MOST: usize = 32;
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "write a list of times in quotes, like [\"20m\", \"40m\"]")]
        enum Written {
            Text(String),
            List(Vec<String>),
        }
        let text = match Written::deserialize(deserializer)? {
            Written::Text(text) => text,
            Written::List(items) => items.join(","),
        };
        let spans = text.split([',', ';']).filter(|item| !item.trim().is_empty()).map(parse_span);
        let spans: BTreeSet<_> = spans.collect::<Result<_, _>>().map_err(de::Error::custom)?;
        if spans.len() > MOST
            || spans.iter().any(|span| span.subsec_nanos() > 0 || *span > Duration::from_hours(24))
        {
            return Err(de::Error::custom(format!(
                "give at most {MOST} times, in whole seconds and up to 24 hours"
            )));
        }
        Ok(Self(spans.into_iter().collect()))
    }
}

/// Whatever the type's own parser takes.
#[derive(Clone, Debug, Default)]
pub struct Parsed<T>(pub T);

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Parsed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        text(deserializer)?.trim().parse().map(Self).map_err(de::Error::custom)
    }
}
