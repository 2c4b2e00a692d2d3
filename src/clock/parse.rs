//! Time controls as people type them.

use std::str::FromStr;
use std::time::Duration;

use super::control::{Period, TimeControl};
use crate::text::quoted;

const MAX_CHARS: usize = 200;
const MAX_MOVES: u32 = 500;
const MINUTE: u64 = 60;
const HOUR: u64 = 3600;
const LONGEST_PERIOD: u64 = 24 * HOUR;
/// A bare number of minutes past this was surely meant as seconds.
pub(super) const LONGEST_BARE: u64 = 10 * HOUR - 1;
const LONGEST_INCREMENT: u64 = 30 * MINUTE;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot use the time control {}: {fault}", quoted(.text))]
pub struct BadControl {
    text: String,
    fault: Fault,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
enum Fault {
    #[error(
        "it is not in a form I know; write minutes and increment like \"90+30\", periods like \"40/90+30, 30+30\", or \"none\""
    )]
    Form,
    #[error(
        "a bare number is minutes, which makes this {hours} hours; if you meant seconds, write \"{number}s{rest}\""
    )]
    MeantSeconds { hours: u64, number: u64, rest: String },
    #[error("a period can last at most 24 hours, and an increment 30 minutes")]
    TooLong,
    #[error("it comes to a fraction of a second; use whole seconds")]
    Fraction,
    #[error("a period has no time at all; give it some, or write \"none\" for no clock")]
    NoTime,
    #[error("a period's move count must be from 1 to {MAX_MOVES}")]
    MoveCount,
    #[error(
        "a period without a move count lasts to the end, so none can follow it; write the count like \"40/90, 30\""
    )]
    Unreachable,
}

impl FromStr for TimeControl {
    type Err = BadControl;

    fn from_str(text: &str) -> Result<Self, BadControl> {
        periods(text)
            .map(|periods| Self { periods })
            .map_err(|fault| BadControl { text: text.to_owned(), fault })
    }
}

fn periods(text: &str) -> Result<Vec<Period>, Fault> {
    if text.len() > MAX_CHARS {
        return Err(Fault::Form);
    }
    let text = text.trim().to_lowercase();
    if text == "none" || text == "-" {
        return Ok(Vec::new());
    }
    // US Chess writes the increment as `;+30` or `;inc30`.
    let text = text.replace("inc/", "+").replace("inc", "+").replace('|', "+");
    let mut parts: Vec<String> = Vec::new();
    for part in text.split([',', ';']).map(str::trim) {
        match parts.last_mut() {
            Some(last) if part.starts_with('+') => last.push_str(part),
            _ => parts.push(part.to_owned()),
        }
    }
    let mut periods = parts.iter().map(|part| period(part)).collect::<Result<Vec<_>, _>>()?;
    let (last, earlier) = periods.split_last_mut().ok_or(Fault::Form)?;
    if earlier.iter().any(|period| period.moves.is_none()) {
        return Err(Fault::Unreachable);
    }
    // In that notation, marked by its `SD/`, one increment at the end covers every period.
    if text.contains("sd") {
        for period in earlier.iter_mut().filter(|period| period.increment.is_zero()) {
            period.increment = last.increment;
        }
    }
    Ok(periods)
}

fn period(text: &str) -> Result<Period, Fault> {
    let (moves, times) = match text.split_once('/').map(|(count, times)| (count.trim(), times)) {
        Some(("g" | "game" | "sd", times)) => (None, times),
        Some((count, times)) => (Some(move_count(count)?), times),
        None => (None, text.strip_prefix('g').unwrap_or(text)),
    };
    let (main_text, increment) = match times.split_once('+') {
        Some((main, increment)) => (main, span(increment, 1)?),
        None => (times, 0),
    };
    let main = span(main_text, MINUTE)?;
    if let Ok(number) = main_text.trim().parse::<u64>()
        && main > LONGEST_BARE
        && number <= LONGEST_PERIOD
    {
        let rest = if increment > 0 { format!("+{increment}") } else { String::new() };
        return Err(Fault::MeantSeconds { hours: main / HOUR, number, rest });
    }
    if main > LONGEST_PERIOD || increment > LONGEST_INCREMENT {
        return Err(Fault::TooLong);
    }
    if main + increment == 0 {
        return Err(Fault::NoTime);
    }
    Ok(Period { moves, main: Duration::from_secs(main), increment: Duration::from_secs(increment) })
}

fn move_count(text: &str) -> Result<u32, Fault> {
    let count = text.parse().map_err(|_| Fault::Form)?;
    (1..=MAX_MOVES).contains(&count).then_some(count).ok_or(Fault::MoveCount)
}

/// Seconds in `90`, `1.5h`, `1h30m` or `90'`. A bare number counts in `bare_unit`s, or after
/// another unit in the next smaller one, as in `1h30`.
fn span(text: &str, mut bare_unit: u64) -> Result<u64, Fault> {
    let is_number = |c: char| c.is_ascii_digit() || c == '.';
    let (mut rest, mut total, mut larger) = (text.trim(), 0u64, u64::MAX);
    loop {
        let (number, tail) = rest.split_at(rest.find(|c| !is_number(c)).unwrap_or(rest.len()));
        let (word, tail) = tail.split_at(tail.find(|c: char| c.is_ascii_digit()).unwrap_or(tail.len()));
        let unit = match word.trim().trim_end_matches('.') {
            "" if tail.is_empty() => bare_unit,
            "h" | "hr" | "hrs" | "hour" | "hours" => HOUR,
            "m" | "min" | "mins" | "minute" | "minutes" | "'" | "’" | "′" => MINUTE,
            "s" | "sec" | "secs" | "second" | "seconds" | "\"" | "''" | "”" | "″" | "’’" => 1,
            _ => return Err(Fault::Form),
        };
        if unit >= larger || unit == 0 {
            return Err(Fault::Form);
        }
        total += scaled(number, unit)?;
        if tail.is_empty() {
            return Ok(total);
        }
        (rest, larger, bare_unit) = (tail, unit, unit / 60);
    }
}

fn scaled(number: &str, unit: u64) -> Result<u64, Fault> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits: u32 = format!("{whole}{fraction}").parse().map_err(|_| Fault::Form)?;
    let places = u32::try_from(fraction.len()).map_err(|_| Fault::Fraction)?;
    let scale = 10u64.checked_pow(places).ok_or(Fault::Fraction)?;
    let product = u64::from(digits) * unit;
    product.is_multiple_of(scale).then_some(product / scale).ok_or(Fault::Fraction)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn what_people_type_is_understood() {
        let cases = [
            ("90 min + 30 sec", "90+30"),
            ("90'+30\"", "90+30"),
            ("90’ + 30”", "90+30"),
            ("3|2", "3+2"),
            ("G/60", "60"),
            ("g/25;+5", "25+5"),
            ("G/90 inc 30", "90+30"),
            ("1h30m+30s", "90+30"),
            ("1h30", "90"),
            ("1.5 Hours", "90"),
            ("0.5", "30s"),
            ("5400s+30", "90+30"),
            ("0+10", "0+10"),
            ("40/90, 30+30", "40/90, 30+30"),
            ("40/90, SD/30;+30", "40/90+30, 30+30"),
            (" 40 / 120 ; 20/60 , 15 + 30 ", "40/120, 20/60, 15+30"),
            ("NONE", "none"),
        ];
        for (typed, expected) in cases {
            assert_eq!(typed.parse::<TimeControl>().unwrap().to_string(), expected, "{typed}");
        }
    }

    #[test]
    fn what_is_senseless_is_refused_with_the_reason() {
        let cases = [
            ("5400+30", "90 hours; if you meant seconds, write \"5400s+30\""),
            ("", "not in a form"),
            ("90+", "not in a form"),
            ("90 30", "not in a form"),
            ("-5", "not in a form"),
            ("0", "no time at all"),
            ("0/90", "from 1 to 500"),
            ("90, 30", "none can follow it"),
            ("25h", "at most 24 hours"),
            ("1+0.5", "fraction of a second"),
        ];
        for (typed, reason) in cases {
            let error = typed.parse::<TimeControl>().unwrap_err().to_string();
            assert!(error.contains(reason), "{typed}: {error}");
        }
    }

    #[test]
    fn a_control_is_echoed_in_words_and_in_seconds() {
        let control: TimeControl = "40/90+30, 30+30".parse().unwrap();
        assert_eq!(
            control.in_words(),
            "90 minutes for 40 moves, plus 30 seconds a move; then 30 minutes for the rest of the game, plus 30 seconds a move"
        );
        assert_eq!(control.pgn_tag(), "40/5400+30:1800+30");
    }

    proptest! {
        #![proptest_config(seeded(2048))]

        #[test]
        fn whatever_is_accepted_prints_and_parses_back(text in "([0-9]{1,2}/)?[0-9.]{1,4}[hms' ]?([+|][0-9]{1,3}s?)?(, ?[0-9]{1,3}[hms]?)?") {
            if let Ok(control) = text.parse::<TimeControl>() {
                prop_assert_eq!(control.to_string().parse(), Ok(control));
            }
        }
    }
}
