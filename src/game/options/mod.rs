//! The options with which a game is set up or corrected.
//!
//! An option is a setting that somebody may or may not have given. Options arrive as keys and text from
//! D-Bus, the command line, a file of pairings or a TOML file. They are parsed once, into the structs
//! of this module, and later laid over a [`Setup`] that supplies whatever was not given.

mod formats;
mod heading;
mod rules;
mod set;
mod sheets;
mod stored_rules;
mod toml_rules;

#[cfg(test)]
mod tests;

use std::fmt;
use std::str::FromStr;

pub use formats::{
    Count, Day, Email, OptionFormat, Rating, Switch, Word, needs_chess960_castling, parse_start,
};
pub use heading::{EditOptions, HeadingOptions};
pub use rules::{
    ClockSwitch, FlagBy, Medium, OfferMark, OfficialClock, RuleOptions, Rules, StartBy, Variant,
};
use serde::{Deserialize, Serialize};
pub use set::OptionSet;
use set::{OptionText, TextOptions};
pub use sheets::{Paper, Recipient, Style};
pub use stored_rules::StoredRules;
pub use toml_rules::TomlRules;

use super::Setup;
use crate::reading::chess960;
use crate::text::quoted;

const CHESS960_POSITION: &str = "chess960_position";

/// The options of a new game.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "TextOptions", into = "TextOptions")]
pub struct GameOptions {
    pub heading: HeadingOptions,
    pub rules: RuleOptions,
    pub chess960_position: Option<Chess960Position>,
}

impl GameOptions {
    /// Returns the options that give this setup whatever the defaults are. The board is not an option.
    pub fn of(setup: &Setup) -> Self {
        Self {
            heading: HeadingOptions::of(&setup.heading),
            rules: RuleOptions::of(&setup.rules),
            chess960_position: None,
        }
    }

    /// Lays the options over `defaults`. If they ask for a random Chess960 position, the game gets the
    /// position with the number `random_position`.
    pub fn over(&self, defaults: &Setup, random_position: u32) -> Result<Setup, String> {
        let mut setup = defaults.clone();
        self.heading.write_into(&mut setup.heading);
        if let Some(position) = self.chess960_position {
            if self.rules.start_fen.is_some() {
                return Err("give either start_fen or chess960_position, not both".to_owned());
            }
            let number = match position {
                Chess960Position::Number(number) => number,
                Chess960Position::Random => random_position,
            };
            setup.rules.variant = Variant::Chess960;
            setup.rules.start_position = chess960(number);
        }
        setup.rules = self.rules.over(&setup.rules)?;
        Ok(setup)
    }

    pub fn asks_for_random_position(&self) -> bool {
        self.chess960_position == Some(Chess960Position::Random)
    }
}

impl OptionSet for GameOptions {
    fn keys() -> Vec<&'static str> {
        [HeadingOptions::keys(), vec![CHESS960_POSITION], RuleOptions::keys()].concat()
    }

    fn set_if_known(&mut self, key: &str, text: &str) -> Result<bool, String> {
        if key == CHESS960_POSITION {
            self.chess960_position = Some(text.parse()?);
            return Ok(true);
        }
        Ok(self.heading.set_if_known(key, text)? || self.rules.set_if_known(key, text)?)
    }

    fn to_text(&self) -> Vec<(String, String)> {
        let position =
            self.chess960_position.map(|position| (CHESS960_POSITION.into(), position.to_string()));
        self.heading.to_text().into_iter().chain(position).chain(self.rules.to_text()).collect()
    }
}

set::serde_as_text!(GameOptions);

/// Which of the 960 starting positions a game is played from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chess960Position {
    Number(u32),
    Random,
}

impl FromStr for Chess960Position {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim().eq_ignore_ascii_case("random") {
            return Ok(Self::Random);
        }
        text.trim().parse().ok().filter(|&number| chess960(number).is_some()).map(Self::Number).ok_or_else(
            || format!("{} is no Chess960 position; write a number from 0 to 959, or random", quoted(text)),
        )
    }
}

impl fmt::Display for Chess960Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Random => f.write_str("random"),
        }
    }
}
