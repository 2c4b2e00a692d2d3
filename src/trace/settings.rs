//! The `set` lines of a trace, which are TOML with the keys of `[game]`.

use std::str::FromStr;

use crate::clock::TimeControl;
use crate::config::{GameKeys, from_toml};
use crate::fault::Fault;
use crate::game::Rules;

/// TOML takes many times its size to parse.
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
    let rules = from_toml::<GameKeys<StoredControl>>(&toml).and_then(|keys| {
        keys.over(&Rules::default())
            .map_err(|message| Fault::at_byte(&toml, toml.find("start_fen").unwrap_or(0), message))
    });
    let in_trace = |line: usize| numbers.get(line - 1).or(numbers.last()).copied();
    rules.map_err(|fault| Fault { line: fault.line.and_then(in_trace), ..fault })
}

/// A trace must replay as it always did, so the stored reading comes first. A trace that is written
/// by hand may also use a form that only the typed reading knows.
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
