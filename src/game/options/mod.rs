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

use formats::Text;
pub use formats::{
    Count, Day, Email, OptionFormat, RatingOrNone, Switch, Word, needs_chess960_castling, parse_start,
};
pub use heading::{EditOptions, HeadingOptions};
use heading::{TABLE, parse_table};
pub use rules::{
    ClockSwitch, FlagBy, Medium, OfferMark, OfficialClock, RuleOptions, Rules, StartBy, Variant,
};
use serde::{Deserialize, Serialize};
pub use set::OptionSet;
use set::{OptionText, TextOptions};
use shakmaty::{ByColor, Color};
pub use sheets::{Paper, Recipient, Style};
pub use stored_rules::StoredRules;
pub use toml_rules::TomlRules;

use super::{RuleSet, Setup};
use crate::reading::chess960;
use crate::text::{Label, quoted};

const CHESS960_POSITION: &str = "chess960_position";
const IDS: [(&str, Color); 2] = [("white_id", Color::White), ("black_id", Color::Black)];

/// The options of a new game.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "TextOptions", into = "TextOptions")]
pub struct GameOptions {
    pub heading: HeadingOptions,
    pub rules: RuleOptions,
    pub chess960_position: Option<Chess960Position>,
    /// If this is not given, the table has the board's number.
    pub table: Option<u32>,
    /// These ids do not say who issued them, so they are taken for those of the game's rule set.
    pub ids: ByColor<Option<Label>>,
}

impl GameOptions {
    /// Returns the options that give this setup whatever the defaults are. The board and the table are left out.
    pub fn of(setup: &Setup) -> Self {
        Self {
            heading: HeadingOptions::of(&setup.heading),
            rules: RuleOptions::of(&setup.rules),
            ..Self::default()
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
            setup.rules.start_position = chess960(number).map(Box::new);
        }
        setup.rules = self.rules.over(&setup.rules)?;
        setup.heading.table = self.table.unwrap_or(setup.heading.table);
        for (player, id) in setup.heading.players.iter_mut().zip(self.ids.iter()) {
            let field = match setup.rules.rule_set {
                RuleSet::Fide => &mut player.fide_id,
                RuleSet::UsChess => &mut player.us_id,
            };
            if field.is_empty() {
                *field = id.clone().unwrap_or_default();
            }
        }
        Ok(setup)
    }

    pub fn asks_for_random_position(&self) -> bool {
        self.chess960_position == Some(Chess960Position::Random)
    }
}

impl OptionSet for GameOptions {
    fn keys() -> Vec<&'static str> {
        [
            HeadingOptions::keys(),
            vec![TABLE, CHESS960_POSITION],
            IDS.map(|(key, _)| key).into(),
            RuleOptions::keys(),
        ]
        .concat()
    }

    fn set_if_known(&mut self, key: &str, text: &str) -> Result<bool, String> {
        if key == CHESS960_POSITION {
            self.chess960_position = Some(text.parse()?);
        } else if key == TABLE {
            self.table = Some(parse_table(text)?);
        } else if let Some(&(_, color)) = IDS.iter().find(|(known, _)| *known == key) {
            self.ids[color] = Some(Text::parse_option(key, text)?);
        } else {
            return Ok(self.heading.set_if_known(key, text)? || self.rules.set_if_known(key, text)?);
        }
        Ok(true)
    }

    fn to_text(&self) -> Vec<(String, String)> {
        let position = (CHESS960_POSITION, self.chess960_position.map(|position| position.to_string()));
        let table = (TABLE, self.table.map(|table| table.to_string()));
        let ids = IDS.map(|(key, color)| (key, self.ids[color].as_ref().map(Label::to_string)));
        let own =
            [position, table].into_iter().chain(ids).filter_map(|(key, text)| Some((key.to_owned(), text?)));
        self.heading.to_text().into_iter().chain(own).chain(self.rules.to_text()).collect()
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
