//! Helpers for the text that users type, and for the messages that they read.

pub mod as_pair;
pub mod as_text;

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;
use shakmaty::{Color, Piece, Role};

/// One line of a user's text, such as a name. It has no control characters, so it is safe to put in a
/// terminal, a PGN tag or a mail header.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Label(Box<str>);

as_text::impl_serde!(Label);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("this text has {0} characters; shorten it to {max} or fewer", max = Label::MAX_CHARS)]
pub struct TooLong(usize);

impl Label {
    pub const MAX_CHARS: usize = 200;

    pub fn new(text: &str) -> Result<Self, TooLong> {
        match text.chars().count() {
            length if length > Self::MAX_CHARS => Err(TooLong(length)),
            _ => Ok(Self(one_line(text).into())),
        }
    }

    /// Makes a label of text from a stored game, which is kept whole even if it would now be too long.
    pub fn from_stored(text: &str) -> Self {
        Self(one_line(text).into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Returns the form in which labels are compared, so that letter case makes no difference.
    pub fn key(&self) -> String {
        self.0.to_lowercase()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn or<'a>(&'a self, blank: &'a str) -> &'a str {
        if self.is_empty() { blank } else { &self.0 }
    }
}

impl FromStr for Label {
    type Err = TooLong;

    fn from_str(text: &str) -> Result<Self, TooLong> {
        Self::new(text)
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// Turns every run of control characters, line breaks and direction overrides into one space.
pub fn one_line(text: &str) -> String {
    let breaks = |c: char| {
        c == ' '
            || c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
    };
    let words: Vec<_> = text.split(breaks).filter(|word| !word.is_empty()).collect();
    words.join(" ")
}

/// Returns the text in lower case, without accents or East Asian wide forms, so that a user's word can be
/// compared with a known one.
pub fn folded(text: &str) -> String {
    let plain = |c: char| match c {
        'à'..='å' => 'a',
        'ç' => 'c',
        'è'..='ë' => 'e',
        'ì'..='ï' => 'i',
        'ñ' => 'n',
        'ò'..='ö' => 'o',
        'ù'..='ü' => 'u',
        'ё' => 'е',
        'й' => 'и',
        '！'..='～' => char::from_u32(u32::from(c) - u32::from('！') + u32::from('!')).unwrap_or(c),
        other => other,
    };
    // Some systems write an accent as a character of its own, after its letter.
    let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
    text.to_lowercase().replace('ß', "ss").chars().filter(|c| !is_accent(c)).map(plain).collect()
}

/// Makes a name safe in a path, by keeping only its first letters and digits, with hyphens for the rest.
pub fn as_file_name(name: &str) -> String {
    const LONGEST: usize = 40;
    name.chars().take(LONGEST).map(|c| if c.is_alphanumeric() { c } else { '-' }).collect()
}

/// Whether `word` is one of the `known` words, which are separated by spaces.
pub fn is_among(word: &str, known: &str) -> bool {
    known.split_ascii_whitespace().any(|other| other == word)
}

/// Quotes a user's text for a message. Invisible characters are escaped, and a long text is cut short.
pub fn quoted(text: &str) -> String {
    const SHOWN: usize = 60;
    let cut = text.char_indices().nth(SHOWN).map(|(cut, _)| cut);
    // Many scripts write their vowels as marks on a letter. `escape_debug` escapes such a mark only at the very
    // beginning, which the space prevents.
    let escaped = format!(" {}", &text[..cut.unwrap_or(text.len())]).escape_debug().to_string();
    format!("\"{}\"{}", escaped[1..].replace("\\'", "'"), if cut.is_some() { "..." } else { "" })
}

/// Joins items as a sentence would: `a`, `a and b`, or `a, b and c`.
pub fn listed(items: &[String]) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [most @ .., last] => format!("{} and {last}", most.join(", ")),
    }
}

/// Joins items as [`listed`] does, but cuts a long list short: `a, b, c and 9997 more`.
pub fn listed_briefly(items: impl IntoIterator<Item = String>) -> String {
    const MOST: usize = 12;
    let mut items = items.into_iter();
    let mut shown: Vec<_> = items.by_ref().take(MOST).collect();
    let unshown = items.count();
    if unshown > 0 {
        shown.push(format!("{unshown} more"));
    }
    listed(&shown)
}

/// Writes a count with its noun, as in `1 move` or `40 moves`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn or_blank(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

pub fn capitalised(text: &str) -> String {
    let mut chars = text.chars();
    let first = chars.next().into_iter().flat_map(char::to_uppercase);
    first.chain(chars).collect()
}

pub fn player(color: Color) -> &'static str {
    color.fold_wb("White", "Black")
}

pub fn parse_color(text: &str) -> Result<Color, String> {
    match text.trim().to_lowercase().as_str() {
        "white" | "w" => Ok(Color::White),
        "black" | "b" => Ok(Color::Black),
        _ => Err(format!("{} is not a colour; write white or black", quoted(text))),
    }
}

/// Names a piece, as in `white knight`.
pub fn piece_name(piece: Piece) -> String {
    format!("{} {}", piece.color, role_name(piece.role))
}

pub fn role_name(role: Role) -> &'static str {
    match role {
        Role::Pawn => "pawn",
        Role::Knight => "knight",
        Role::Bishop => "bishop",
        Role::Rook => "rook",
        Role::Queen => "queen",
        Role::King => "king",
    }
}

/// Returns the known word that `typed` was most likely meant to be, if any is close.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    known
        .into_iter()
        .map(|word| (strsim::jaro_winkler(&typed, &word.to_lowercase()), word))
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, word)| word)
}

/// Says that `typed` is none of the `known` words, and suggests one. `what` is "key" or "value".
pub fn unknown_word(what: &str, typed: &str, known: &[&str]) -> String {
    let cure = match nearest(typed, known.iter().copied()) {
        Some(word) => format!("did you mean {word:?}?"),
        None => format!("use one of: {}", known.join(", ")),
    };
    format!("unknown {what} {}; {cure}", quoted(typed))
}

/// A single value in a TOML or JSON file. Users often leave out the quotes, as in `round = 5`, so a value of
/// any type can be taken as text.
#[derive(Deserialize)]
#[serde(untagged, expecting = "write text in quotes here")]
pub enum Scalar {
    Text(String),
    Whole(i64),
    Fraction(f64),
    Truth(bool),
}

impl Scalar {
    pub fn into_text(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::Whole(number) => number.to_string(),
            Self::Fraction(number) => number.to_string(),
            Self::Truth(truth) => truth.to_string(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_is_one_harmless_line() {
        let label = Label::new(" A\r\nB\u{1b}[2J \u{202e}C ").unwrap();
        assert_eq!(label.as_str(), "A B [2J C");
    }

    #[test]
    fn a_quotation_shows_every_script_and_escapes_what_cannot_be_seen() {
        for name in ["गुकेश", "ུསྐ", "O'Kelly", "Mu\u{308}ller"] {
            assert_eq!(quoted(name), format!("\"{name}\""));
        }
        assert_eq!(quoted("a\u{a0}\"\\'\u{202e}\n"), r#""a\u{a0}\"\\'\u{202e}\n""#);
    }

    #[test]
    fn a_label_is_measured_in_characters() {
        assert!(Label::new(&"ж".repeat(200)).is_ok());
        assert_eq!(Label::new(&"ж".repeat(201)), Err(TooLong(201)));
    }
}
