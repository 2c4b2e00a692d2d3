//! Says which key of which device is each player's button.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use evdev::KeyCode;
use serde::Deserialize;
use strum::{EnumString, IntoStaticStr, VariantArray};
use toml::Spanned;

use super::syntax::{Parsed, Written};
use crate::game::Word;
use crate::text::quoted;

/// A side of the board. Buttons belong to seats, and the pieces show which colour sits in each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Seat {
    /// The player in this seat has the board's cable on their left.
    Near,
    Far,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Purpose {
    Draw,
    Call,
    Resign,
    Clock,
    /// This button has the times and the last move spoken.
    Ask,
}

impl Seat {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

impl Purpose {
    pub(super) fn key(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Input(PathBuf),
    /// A serial or a parallel port. Each of its input lines counts as a key.
    SerialPort(PathBuf),
    ParallelPort(PathBuf),
}

impl Source {
    pub fn path(&self) -> &Path {
        let (Self::Input(path) | Self::SerialPort(path) | Self::ParallelPort(path)) = self;
        path
    }

    /// Returns the input line that counts as this key, if the source is a port.
    pub fn line_of(&self, key: KeyCode) -> Option<Line> {
        Line::VARIANTS.iter().copied().find(|line| line.key() == key && !matches!(self, Self::Input(_)))
    }

    /// Returns what people call this key, such as `KEY_A` or `CTS`.
    pub fn name_of(&self, key: KeyCode) -> String {
        self.line_of(key).map_or_else(|| format!("{key:?}"), |line| line.as_str().to_uppercase())
    }
}

/// An input line that a switch can be wired to. The first two are a serial port's, and the rest are the
/// status lines of a parallel port.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Line {
    Cts,
    Dsr,
    Error,
    Select,
    PaperOut,
    Ack,
    Busy,
}

impl Line {
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    pub fn key(self) -> KeyCode {
        KeyCode(KeyCode::BTN_0.0 + self as u16)
    }

    fn on(self, port: PathBuf) -> Source {
        if matches!(self, Self::Cts | Self::Dsr) {
            Source::SerialPort(port)
        } else {
            Source::ParallelPort(port)
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Button {
    pub seat: Seat,
    pub purpose: Purpose,
    pub source: Source,
    /// If no key is named, every key of the device counts as this button.
    pub key: Option<KeyCode>,
}

impl Button {
    pub fn answers_to(&self, key: KeyCode) -> bool {
        self.key.is_none_or(|own| own == key)
    }

    pub fn clashes_with(&self, other: &Self) -> bool {
        self.source == other.source && other.key.is_none_or(|key| self.answers_to(key))
    }
}

impl fmt::Display for Button {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seat = self.seat.as_str();
        let purpose = if self.purpose == Purpose::Draw { "Draw?" } else { self.purpose.key() };
        let key = self.key.map_or_else(|| "any key".to_owned(), |key| self.source.name_of(key));
        write!(f, "{seat} seat's {purpose} button: {key} on {}", self.source.path().display())
    }
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SeatKeys {
    draw: Option<Spanned<ButtonKeys>>,
    call: Option<Spanned<ButtonKeys>>,
    resign: Option<Spanned<ButtonKeys>>,
    clock: Option<Spanned<ButtonKeys>>,
    ask: Option<Spanned<ButtonKeys>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ButtonKeys {
    input: Option<PathBuf>,
    key: Option<Parsed<Key>>,
    port: Option<PathBuf>,
    line: Option<Written<Word<Line>>>,
}

impl SeatKeys {
    /// Returns each button with its offset in the file. A button is `None` if its keys do not go together.
    pub(super) fn buttons(self, seat: Seat) -> impl Iterator<Item = (usize, Option<Button>)> {
        let all = [
            (Purpose::Draw, self.draw),
            (Purpose::Call, self.call),
            (Purpose::Resign, self.resign),
            (Purpose::Clock, self.clock),
            (Purpose::Ask, self.ask),
        ];
        all.into_iter().filter_map(move |(purpose, keys)| {
            let (offset, keys) = keys.map(|keys| (keys.span().start, keys.into_inner()))?;
            let wiring = match (keys.input, keys.key, keys.port, keys.line) {
                (Some(input), key, None, None) => Some((Source::Input(input), key.map(|key| key.0.0))),
                (None, None, Some(port), Some(Written(line))) => Some((line.on(port), Some(line.key()))),
                _ => None,
            };
            Some((offset, wiring.map(|(source, key)| Button { seat, purpose, source, key })))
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
