//! What a hall must remember about its events besides their games.

use std::collections::BTreeMap;

use super::{Events, SectionKey};
use crate::game::{GameOptions, OptionSet, RuleOptions, Setup};
use crate::text::Label;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ledger {
    pub events: Events,
    pub given_name: Option<GivenName>,
    pub section_rules: BTreeMap<SectionKey, SectionRules>,
    /// These pairings have no board, and no result yet.
    pub boardless: Vec<Setup>,
}

/// The name with which the arbiter began the latest event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GivenName {
    pub name: Label,
    /// The configuration had this name then. If that has been changed since, the new one counts instead.
    pub configured: Label,
}

/// The rules that were given for a section's earlier rounds, as keys of `[game]` and their text.
pub type SectionRules = BTreeMap<String, String>;

impl Ledger {
    /// Sets a game up from the board's `defaults`, then from what its event and section already have, and
    /// last from its own `options`. `lot` is the Chess960 position if the options ask for a random one.
    pub fn set_up(&self, options: &GameOptions, defaults: &Setup, lot: u32) -> Result<Setup, String> {
        let mut defaults = defaults.clone();
        if let Some(given) =
            self.given_name.as_ref().filter(|given| given.configured == defaults.heading.event)
        {
            defaults.heading.event = given.name.clone();
        }
        let section = SectionKey::of(&options.over(&defaults, lot)?.heading);
        if let Some(rules) = self.section_rules.get(&section) {
            defaults.rules = RuleOptions::parse(rules)?.over(&defaults.rules)?;
        }
        options.over(&defaults, lot)
    }

    /// Keeps the rules that all of a round's games were given, for the later rounds of their section. A start
    /// position is for one round only, and so is the control of a tie-break.
    pub fn remember_rules<'a>(&mut self, games: impl IntoIterator<Item = (&'a Setup, &'a RuleOptions)>) {
        let mut shared = BTreeMap::<SectionKey, SectionRules>::new();
        for (Setup { heading, rules, .. }, options) in games {
            if heading.section.is_empty() || heading.round_name().game_number() > 1 || rules.armageddon {
                continue;
            }
            let given = SectionRules::from_iter(RuleOptions { start_fen: None, ..options.clone() }.to_text());
            let so_far = shared.entry(SectionKey::of(heading)).or_insert_with(|| given.clone());
            so_far.retain(|key, text| given.get(key) == Some(text));
        }
        for (section, rules) in shared.into_iter().filter(|(_, rules)| !rules.is_empty()) {
            self.section_rules.entry(section).or_default().extend(rules);
        }
    }
}
