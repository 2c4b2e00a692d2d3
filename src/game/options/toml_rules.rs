//! Rules as a TOML file gives them: in `[game]` of the configuration, or in the `set` lines of a trace.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::set::{OptionSet, OptionText};
use super::{RuleOptions, Rules};
use crate::fault::Fault;
use crate::text::unknown_word;

/// The text of each rule that a file gives, with its place in the file so that a refusal can name its line.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub struct TomlRules(BTreeMap<RuleKey, Spanned<OptionText>>);

#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
struct RuleKey(String);

impl TryFrom<String> for RuleKey {
    type Error = String;

    fn try_from(key: String) -> Result<Self, String> {
        let known = RuleOptions::keys();
        if known.contains(&key.as_str()) { Ok(Self(key)) } else { Err(unknown_word("key", &key, &known)) }
    }
}

impl TomlRules {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, text)| (key.0.as_str(), text.get_ref().0.as_str()))
    }

    pub fn text_of(&self, key: &str) -> Option<&str> {
        self.iter().find_map(|(other, text)| (other == key).then_some(text))
    }

    /// Leaves out a rule that the caller has read in a way of its own.
    pub fn remove(&mut self, key: &str) {
        self.0.retain(|other, _| other.0 != key);
    }

    /// Returns a fault on the line that has `key`. `file` is the text that these rules came from.
    pub fn fault_at(&self, key: &str, file: &str, message: String) -> Fault {
        let text = self.0.get(&RuleKey(key.to_owned()));
        Fault::at_byte(file, text.map_or(0, |text| text.span().start), message)
    }

    /// Checks the rules as options, and lays them over `defaults`.
    pub fn over(&self, defaults: &Rules, file: &str) -> Result<Rules, Fault> {
        let mut options = RuleOptions::default();
        for (key, text) in self.iter() {
            options.set(key, text).map_err(|message| self.fault_at(key, file, message))?;
        }
        options.over(defaults).map_err(|message| self.fault_at("start_fen", file, message))
    }
}
