//! Reads a user's TOML into a type, and says where and why if that fails.

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::toml_values::ValueReader;
use crate::fault::Fault;

pub fn from_toml<T: DeserializeOwned>(text: &str) -> Result<T, Fault> {
    // Each key can make a table, which takes a kilobyte to parse however short it is.
    const MOST_KEYS: usize = 500_000;
    if text.bytes().filter(|byte| b"=.".contains(byte)).count() > MOST_KEYS {
        return Err(Fault::overall(format!(
            "a configuration can have at most {MOST_KEYS} keys, where each = and each . counts as one; check that \
             this is the right file"
        )));
    }
    let table = DeTable::parse(text).map_err(|error| syntax_fault(text, &error))?;
    let document = Spanned::new(table.span(), DeValue::Table(table.into_inner()));
    T::deserialize(ValueReader(document)).map_err(|error| fault_at(text, error.offset(), error.to_string()))
}

fn syntax_fault(text: &str, error: &toml::de::Error) -> Fault {
    let offset = error.span().map(|span| span.start);
    let message = offset.and_then(|offset| look_alike_on_line(text, offset)).unwrap_or_else(|| {
        format!("this is not valid TOML ({}); write each setting once, as key = \"value\"", error.message())
    });
    fault_at(text, offset, message)
}

fn fault_at(text: &str, offset: Option<usize>, message: String) -> Fault {
    match offset {
        Some(offset) => Fault::at_byte(text, offset, message),
        None => Fault::overall(message),
    }
}

/// Text that is pasted from a web page or a word processor can have characters that only look like TOML's.
/// This names the first such character on the line of `offset`, ignoring quoted text and comments.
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
