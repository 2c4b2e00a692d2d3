//! Which key is which seat's button.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use evdev::KeyCode;
use serde::Deserialize;
use toml::Spanned;

use super::syntax::Parsed;
use crate::text::quoted;

/// Buttons belong to seats; which colour sits there follows from the pieces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seat {
    /// Has the cable on its left.
    Near,
    Far,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Draw,
    Call,
    Resign,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Button {
    pub seat: Seat,
    pub purpose: Purpose,
    pub input: PathBuf,
    /// Without one, any key will do.
    pub key: Option<KeyCode>,
}

impl Button {
    pub fn answers_to(&self, key: KeyCode) -> bool {
        self.key.is_none_or(|own| own == key)
    }

    pub(super) fn clashes_with(&self, other: &Self) -> bool {
        self.input == other.input && other.key.is_none_or(|key| self.answers_to(key))
    }
}

impl fmt::Display for Button {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seat = match self.seat {
            Seat::Near => "near",
            Seat::Far => "far",
        };
        let purpose = match self.purpose {
            Purpose::Draw => "Draw?",
            Purpose::Call => "call",
            Purpose::Resign => "resign",
        };
        let key = self.key.map_or("any key".to_owned(), |key| format!("{key:?}"));
        write!(f, "{seat} seat's {purpose} button: {key} on {}", self.input.display())
    }
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SeatKeys {
    draw: Option<Spanned<ButtonKeys>>,
    call: Option<Spanned<ButtonKeys>>,
    resign: Option<Spanned<ButtonKeys>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ButtonKeys {
    input: PathBuf,
    key: Option<Parsed<Key>>,
}

impl SeatKeys {
    /// Each with its offset in the file.
    pub(super) fn buttons(self, seat: Seat) -> impl Iterator<Item = (usize, Button)> {
        let all = [(Purpose::Draw, self.draw), (Purpose::Call, self.call), (Purpose::Resign, self.resign)];
        all.into_iter().filter_map(move |(purpose, keys)| {
            let (offset, ButtonKeys { input, key }) =
                keys.map(|keys| (keys.span().start, keys.into_inner()))?;
            Some((offset, Button { seat, purpose, input, key: key.map(|key| key.0.0) }))
        })
    }
}

struct Key(KeyCode);

impl FromStr for Key {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.to_uppercase();
        name.parse().or_else(|_| format!("KEY_{name}").parse()).map(Self).map_err(|_| {
            format!(
                "{} is not a key; use the name that evtest shows, like \"KEY_A\" or \"BTN_LEFT\"",
                quoted(text)
            )
        })
    }
}
