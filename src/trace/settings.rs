//! The `set` lines of a trace, which are TOML with the keys of `[game]`.

use std::str::FromStr;

use crate::clock::TimeControl;
use crate::fault::Fault;
use crate::files::from_toml;
use crate::game::{Rules, StoredRules, TomlRules};

/// The `set` lines are limited because parsing TOML takes many times its size in memory.
const MOST_BYTES: usize = 1 << 16;

/// `settings` are the lines without their word `set`, each with its number in the trace.
pub fn rules<'a>(settings: impl Iterator<Item = (usize, &'a str)>) -> Result<Rules, Fault> {
    let (mut toml, mut numbers) = (String::new(), Vec::new());
    for (number, setting) in settings {
        if toml.len() + setting.len() > MOST_BYTES {
            let message = format!("the set lines come to more than {MOST_BYTES} bytes; set each key once");
            return Err(Fault::on_line(number, message));
        }
        toml.extend([setting, "\n"]);
        numbers.push(number);
    }
    let rules = from_toml(&toml).and_then(|settings| match recorded_rules(&settings) {
        Some(rules) => Ok(rules),
        None => typed_rules(settings, &toml),
    });
    let in_trace = |line: usize| numbers.get(line - 1).or(numbers.last()).copied();
    rules.map_err(|fault| Fault { line: fault.line.and_then(in_trace), ..fault })
}

/// Reads the settings of a trace that the daemon recorded. They do not pass through the checks on
/// options, so that the trace replays for good. Returns `None` for a trace that was written by hand.
fn recorded_rules(settings: &TomlRules) -> Option<Rules> {
    const ALWAYS_RECORDED: [&str; 9] = [
        "time_control",
        "variant",
        "start_fen",
        "start",
        "settle",
        "agreement_from_move",
        "offer_mark",
        "flag",
        "kings_signal",
    ];
    if !ALWAYS_RECORDED.iter().all(|key| settings.text_of(key).is_some()) {
        return None;
    }
    let mut rules = Rules::default();
    settings.iter().try_for_each(|(key, text)| StoredRules::read_into(&mut rules, key, text))?;
    Some(rules)
}

/// Reads settings that were written by hand, with the same checks and messages as the configuration.
fn typed_rules(mut settings: TomlRules, toml: &str) -> Result<Rules, Fault> {
    const CONTROL: &str = "time_control";
    let mut defaults = Rules::default();
    if let Some(Ok(StoredControl(control))) = settings.text_of(CONTROL).map(str::parse) {
        defaults.time_control = control;
        settings.remove(CONTROL);
    }
    settings.over(&defaults, toml)
}

/// A time control in a trace. A trace must replay as it always did, so the stored reading comes first.
/// A trace that is written by hand may also use a form that only the typed reading knows.
pub struct StoredControl(TimeControl);

impl FromStr for StoredControl {
    type Err = <TimeControl as FromStr>::Err;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        TimeControl::from_stored(text).or_else(|_| text.parse()).map(Self)
    }
}

impl From<StoredControl> for TimeControl {
    fn from(stored: StoredControl) -> Self {
        stored.0
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::trace::Trace;
    use crate::trace::write::header;

    #[test]
    fn a_recorded_rule_is_read_although_it_would_be_refused_if_typed() {
        let recorded = Rules { settle: Duration::from_millis(100), ..Rules::default() };
        assert_eq!(Trace::parse(&header(&recorded)).unwrap().rules, recorded);
        let refusal = rules([(2, "settle = \"100ms\"")].into_iter()).unwrap_err();
        assert!(refusal.line == Some(2) && refusal.message.contains("settle must be"), "{refusal:?}");
    }
}
