//! The form in which journals and traces store the rules of a game.
//!
//! A stored game must open for good. So a key may be added here, but no key or spelling may change, and
//! nothing here uses the checks in `formats.rs`, which a later version is free to tighten.

use std::time::Duration;

use super::{OfficialClock, Rules};
use crate::clock::TimeControl;
use crate::game::{RuleSet, fen, parse_fen};
use crate::time::millis;

/// Every rule with its key, in the order in which a trace lists them.
pub struct StoredRules(pub Vec<(&'static str, toml::Value)>);

impl StoredRules {
    pub fn of(rules: &Rules) -> Self {
        let word = |word: &'static str| toml::Value::from(word);
        let mut stored = vec![
            ("time_control", rules.time_control.to_string().into()),
            ("variant", word(rules.variant.into())),
            ("start_fen", rules.start_position.as_deref().map(fen).unwrap_or_default().into()),
            ("start", word(rules.start.into())),
            ("settle", format!("{}ms", millis(rules.settle)).into()),
            ("agreement_from_move", rules.agreement_from_move.map_or(word("never"), Into::into)),
            ("offer_mark", word(rules.offer_mark.into())),
            ("flag", word(rules.flag.into())),
            ("kings_signal", rules.kings_signal.into()),
            ("medium", word(rules.medium.into())),
            ("clock_switch", word(rules.clock_switch.into())),
            ("period_added", word(rules.time_control.period_added.into())),
            ("pause_points", write_seconds(&rules.pause_points)),
            ("time_marks", write_seconds(&rules.marks.remaining)),
            ("byoyomi_marks", write_seconds(&rules.marks.byoyomi)),
            ("countdown", rules.marks.countdown.into()),
            ("default_time", rules.default_time.map_or(word("none"), |time| write_seconds(&[time]))),
        ];
        // A game that does not use a later rule is stored exactly as the first release stored it.
        let later = [
            (
                "official_clock",
                (rules.official_clock != OfficialClock::Boardkeeper)
                    .then(|| word(rules.official_clock.into())),
            ),
            ("rules", (rules.rule_set != RuleSet::Fide).then(|| word(rules.rule_set.into()))),
            ("speed", rules.given_speed.map(|speed| word(speed.into()))),
            ("illegal_move_penalty", rules.given_penalty.map(|time| write_seconds(&[time]))),
            ("armageddon", rules.armageddon.then_some(true.into())),
            ("unattended", rules.unattended.then_some(true.into())),
        ];
        stored.extend(later.into_iter().filter_map(|(key, value)| Some((key, value?))));
        Self(stored)
    }

    /// Returns the rules with numbers and switches as text too, which is how a journal has them.
    pub fn into_text(self) -> impl Iterator<Item = (String, String)> {
        self.0.into_iter().map(|(key, value)| match value {
            toml::Value::String(text) => (key.to_owned(), text),
            other => (key.to_owned(), other.to_string()),
        })
    }

    /// Reads one stored rule into `rules`. Returns `None` if no version has written such a key or text.
    pub fn read_into(rules: &mut Rules, key: &str, text: &str) -> Option<()> {
        match key {
            "time_control" => *rules = rules.with_control(&TimeControl::from_stored(text).ok()?),
            "variant" => rules.variant = text.parse().ok()?,
            "start_fen" if text.is_empty() => rules.start_position = None,
            "start_fen" => rules.start_position = Some(Box::new(parse_fen(text)?)),
            "start" => rules.start = text.parse().ok()?,
            "settle" => rules.settle = Duration::from_millis(number_before("ms", text)?),
            "agreement_from_move" if text == "never" => rules.agreement_from_move = None,
            "agreement_from_move" => rules.agreement_from_move = Some(text.parse().ok()?),
            "offer_mark" => rules.offer_mark = text.parse().ok()?,
            "flag" => rules.flag = text.parse().ok()?,
            "kings_signal" => rules.kings_signal = text.parse().ok()?,
            "medium" => rules.medium = text.parse().ok()?,
            "clock_switch" => rules.clock_switch = text.parse().ok()?,
            "period_added" => rules.time_control.period_added = text.parse().ok()?,
            "pause_points" => rules.pause_points = read_seconds(text)?,
            "time_marks" => rules.marks.remaining = read_seconds(text)?,
            "byoyomi_marks" => rules.marks.byoyomi = read_seconds(text)?,
            // Each second of a countdown takes memory, so a file must not be able to ask for billions.
            "countdown" => rules.marks.countdown = text.parse::<u8>().ok()?.into(),
            "default_time" if text == "none" => rules.default_time = None,
            "default_time" => rules.default_time = Some(Duration::from_secs(number_before("s", text)?)),
            "official_clock" => rules.official_clock = text.parse().ok()?,
            "rules" => rules.rule_set = text.parse().ok()?,
            "speed" => rules.given_speed = Some(text.parse().ok()?),
            "illegal_move_penalty" => {
                rules.given_penalty = Some(Duration::from_secs(number_before("s", text)?));
            }
            "armageddon" => rules.armageddon = text.parse().ok()?,
            "unattended" => rules.unattended = text.parse().ok()?,
            _ => return None,
        }
        Some(())
    }
}

fn write_seconds(spans: &[Duration]) -> toml::Value {
    spans.iter().map(|span| format!("{}s", span.as_secs())).collect::<Vec<_>>().join(", ").into()
}

fn read_seconds(text: &str) -> Option<Vec<Duration>> {
    let spans = text.split_terminator(", ").map(|item| number_before("s", item).map(Duration::from_secs));
    spans.collect::<Option<Vec<_>>>().filter(|spans| spans.is_sorted())
}

/// The number must fit in 32 bits, so that no sum of stored times can overflow.
fn number_before(unit: &str, text: &str) -> Option<u64> {
    text.strip_suffix(unit)?.parse::<u32>().ok().map(u64::from)
}
