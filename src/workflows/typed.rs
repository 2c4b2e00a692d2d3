//! Reads players, moves, times and lists of boards as an arbiter types them.

use std::str::FromStr;
use std::time::Duration;

use jiff::SignedDuration;
use shakmaty::Color;

use crate::table::RewindTo;
use crate::text::{parse_color, quoted};
use crate::time::parse_span;

/// One player or, with `None`, both.
#[derive(Clone, Copy)]
pub struct Whose(pub Option<Color>);

pub fn whose(text: &str) -> Result<Whose, String> {
    let one = || parse_color(text).map(Some).map_err(|_| "write white, black or both".to_owned());
    if text.eq_ignore_ascii_case("both") { Ok(None) } else { one() }.map(Whose)
}

pub fn last_move(text: &str) -> Result<RewindTo, String> {
    if text == "0" || text.eq_ignore_ascii_case("start") {
        Ok(RewindTo::Ply(0))
    } else {
        text.parse().map(RewindTo::Move)
    }
}

/// Reads a time with units, or as a clock shows it. A bare number is refused, because it could mean
/// minutes or seconds.
pub fn time(text: &str) -> Result<Duration, String> {
    let fields: Option<Vec<u32>> = text.split(':').map(|field| field.parse().ok()).collect();
    let seconds = |hours: u32, minutes: u32, seconds: u32| {
        Duration::from_secs(u64::from(hours) * 3600 + u64::from(minutes) * 60 + u64::from(seconds))
    };
    match fields.as_deref() {
        Some(&[0]) => Ok(Duration::ZERO),
        Some(&[minutes, rest @ ..60]) => Ok(seconds(0, minutes, rest)),
        Some(&[hours, minutes @ ..60, rest @ ..60]) => Ok(seconds(hours, minutes, rest)),
        _ => parse_span(text)
            .map_err(|_| format!("{} is not a time; write it like 2m, 30s, 12:30 or 1:05:00", quoted(text))),
    }
}

/// Reads a time that may have a sign.
pub fn amount(text: &str) -> Result<SignedDuration, String> {
    let span = SignedDuration::try_from(time(text.trim_start_matches(['-', '+']))?)
        .map_err(|error| error.to_string())?;
    Ok(if text.starts_with('-') { -span } else { span })
}

/// Boards in the order in which they were typed, as in `1,3,5-8`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BoardList(pub Vec<u32>);

impl FromStr for BoardList {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const LONGEST_RANGE: u32 = 10_000;
        let range = |item: &str| {
            let (first, last) = item.split_once(['-', '–']).unwrap_or((item, item));
            let (first, last) = (first.parse::<u32>().ok()?, last.parse::<u32>().ok()?);
            (first > 0 && last.checked_sub(first)? < LONGEST_RANGE).then_some(first..=last)
        };
        let items = text.split([',', ';', ' ']).filter(|item| !item.is_empty());
        let ranges = items.map(range).collect::<Option<Vec<_>>>().filter(|ranges| !ranges.is_empty());
        let complaint = || format!("{} is no list of boards; write it like 4, 5-8 or 1,3,5-8", quoted(text));
        Ok(Self(ranges.ok_or_else(complaint)?.into_iter().flatten().collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_has_numbers_and_ranges() {
        assert_eq!("9, 1;5-7".parse(), Ok(BoardList(vec![9, 1, 5, 6, 7])));
        for text in ["", "0", "8-5", "1-", "1-4000000000", "five"] {
            assert!(text.parse::<BoardList>().unwrap_err().contains("like 4, 5-8"), "{text}");
        }
    }

    #[test]
    fn times_are_read_as_an_arbiter_types_them() {
        for (typed, seconds) in
            [("2m", 120), ("+30s", 30), ("-2min", -120), ("12:30", 750), ("1:05:00", 3900), ("1h30m", 5400)]
        {
            assert_eq!(amount(typed), Ok(SignedDuration::from_secs(seconds)), "{typed}");
        }
        for typed in ["2", "1:75", "soon"] {
            assert!(amount(typed).unwrap_err().contains("like 2m"), "{typed}");
        }
    }
}
