//! Reads the time controls in a file of pairings.
//!
//! PGN's `TimeControl` tag is defined in seconds, but many programs and people write minutes in it. The
//! unit is therefore chosen by which gives a control that people really play. If both do, the arbiter is
//! asked.

use std::collections::BTreeMap;

use crate::clock::TimeControl;
use crate::text::quoted;

const ADVICE: &str = "correct the file, or give the round's control with --time-control";
/// A number in a tag that is larger than this is too long to be minutes, and so is taken as seconds.
const MOST_MINUTES: u32 = 180;

/// Reads time controls and remembers the results, because a file usually repeats one control for every
/// game.
pub struct Controls {
    are_pgn_tags: bool,
    already_read: BTreeMap<String, String>,
    /// A message for the arbiter about the first tag whose unit had to be assumed.
    pub note: Option<String>,
}

impl Controls {
    pub fn new(are_pgn_tags: bool) -> Self {
        Self { are_pgn_tags, already_read: BTreeMap::new(), note: None }
    }

    /// Reads a time control and returns it in the short form, such as `90+30`.
    pub fn read(&mut self, text: &str) -> Result<String, String> {
        if let Some(control) = self.already_read.get(text) {
            return Ok(control.clone());
        }
        let typed = if self.are_pgn_tags { self.as_typed(text)? } else { text.to_owned() };
        let control: TimeControl = typed.parse().map_err(|error| format!("{error}. Either {ADVICE}"))?;
        Ok(self.already_read.entry(text.to_owned()).or_insert(control.to_string()).clone())
    }

    /// Rewrites a tag such as `40/5400+30:1800+30` as a person would type it. Text that is not in PGN's
    /// form is returned unchanged.
    fn as_typed(&mut self, tag: &str) -> Result<String, String> {
        let Some(periods) = numeric_periods(tag) else {
            return Ok(tag.to_owned());
        };
        let written = |unit: &str| {
            let period = |period: &Period| format!("{}{}{unit}{}", period.before, period.main, period.after);
            periods.iter().map(period).collect::<Vec<_>>().join(", ").replace('*', "hourglass ")
        };
        let (in_seconds, in_minutes) = (written("s"), written(""));
        let mut note = |text: String| {
            self.note.get_or_insert(format!("TimeControl {} {text}", quoted(tag)));
        };
        match unit_of(&periods) {
            Some(Unit::Seconds) if periods.iter().all(|period| (1..=120).contains(&period.main)) => {
                note(
                    "is taken as seconds, which is PGN's standard unit; for minutes, give --time-control"
                        .to_owned(),
                );
                Ok(in_seconds)
            }
            Some(Unit::Seconds) => Ok(in_seconds),
            Some(Unit::Minutes) => {
                note(format!(
                    "is taken as minutes, although PGN counts in seconds; for seconds, give --time-control {}",
                    quoted(&in_seconds)
                ));
                Ok(in_minutes)
            }
            None => Err(format!(
                "TimeControl {} could be in minutes or in seconds; give --time-control {} for \
                 minutes, or --time-control {} for seconds",
                quoted(tag),
                quoted(&in_minutes),
                quoted(&in_seconds)
            )),
        }
    }
}

/// One period of a tag, split around its main time, which is the number whose unit has to be decided.
struct Period<'a> {
    /// The text before the main time, such as `40/` or the `*` of an hourglass.
    before: &'a str,
    main: u32,
    /// The text after the main time, such as `+30`.
    after: &'a str,
}

enum Unit {
    Seconds,
    Minutes,
}

/// Splits a tag into its periods, or returns `None` if it is not in PGN's form.
fn numeric_periods(tag: &str) -> Option<Vec<Period<'_>>> {
    const MOST_PERIODS: usize = 200;
    let period = |text| {
        let (start, after) = str::split_at(text, text.find(['+', 'd', 'b']).unwrap_or(text.len()));
        let (before, main) = start.split_at(start.rfind(['/', '*']).map_or(0, |mark| mark + 1));
        let (before, main) = (before.trim(), main.trim().parse().ok()?);
        // `G/60` is US Chess's notation, which counts in minutes.
        let is_pgn = !before.contains(char::is_alphabetic) || main > MOST_MINUTES && !tag.contains(',');
        is_pgn.then_some(Period { before, main, after })
    };
    let periods: Vec<_> = tag.split([':', ',']).take(MOST_PERIODS).map(period).collect::<Option<_>>()?;
    let (_, earlier) = periods.split_last()?;
    let is_typed = tag.contains(',') && periods.iter().all(|period| period.main <= MOST_MINUTES);
    (!is_typed && earlier.iter().all(|period| period.before.ends_with('/'))).then_some(periods)
}

/// Returns the unit in which the periods make a control that people play, or `None` if that does not decide
/// it.
fn unit_of(periods: &[Period]) -> Option<Unit> {
    let first = periods.first()?;
    let digits = first.after.trim_start_matches(|c: char| !c.is_ascii_digit());
    let bonus: u32 = digits.split(|c: char| !c.is_ascii_digit()).next()?.parse().unwrap_or(0);
    match (first.main, bonus) {
        (main, _) if main == 0 || main > MOST_MINUTES || first.before == "*" => Some(Unit::Seconds),
        _ if periods.iter().any(|period| period.main > MOST_MINUTES) => None,
        (MOST_MINUTES, ..30) => Some(Unit::Seconds),
        (MOST_MINUTES, _) => None,
        (_, 30..) => Some(Unit::Minutes),
        _ if periods.len() > 1 => (first.main >= 60).then_some(Unit::Minutes),
        _ if first.before.ends_with('/') => None,
        (60 | 120, ..=2) => Some(Unit::Seconds),
        (60 | 120, ..15) => None,
        // Online sites offer games of 15, 30, 45 and 90 seconds, so these numbers could be in either unit.
        (main, ..=2) if main % 15 == 0 => None,
        _ => Some(Unit::Minutes),
    }
}
