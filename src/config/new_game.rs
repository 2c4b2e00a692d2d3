//! The former way to read options, until its callers have moved to `GameOptions`.

use crate::game::{EditOptions, GameOptions, Heading, HeadingOptions, OptionSet, Setup};

pub fn new_game(
    defaults: &Setup,
    options: impl IntoIterator<Item = (String, String)>,
    lot: u32,
) -> Result<Setup, String> {
    GameOptions::parse(options)?.over(defaults, lot)
}

pub fn edited(
    heading: &Heading,
    options: impl IntoIterator<Item = (String, String)>,
) -> Result<Heading, String> {
    Ok(EditOptions::parse(options)?.over(heading))
}

pub fn new_game_options(setup: &Setup) -> Vec<(String, String)> {
    GameOptions::of(setup).to_text()
}

pub fn heading_options(heading: &Heading) -> Vec<(String, String)> {
    HeadingOptions::of(heading).to_text()
}

use crate::text::quoted;
use jiff::civil::Date;
use std::str::FromStr;
const MOST_RATING: u16 = 4000;
/// A date, or empty for the day of the game.
#[derive(Clone, Debug, Default)]
pub struct Day(pub Option<Date>);

impl FromStr for Day {
    type Err = String;

    /// With the year last, 01/02 could be either of two days, so the year must come first.
    fn from_str(text: &str) -> Result<Self, String> {
        let date = match text.trim().split(['-', '.', '/']).collect::<Vec<_>>()[..] {
            [""] => return Ok(Self(None)),
            [year, month, day] if year.len() == 4 => {
                Date::strptime("%Y %m %d", format!("{year} {month} {day}")).ok()
            }
            _ => None,
        };
        date.map(|date| Self(Some(date))).ok_or_else(|| {
            format!("{} is not a date with the year first; write it like 2026-03-14", quoted(text))
        })
    }
}

/// Pairing programs write 0 for a player without one.
pub fn parse_rating(text: &str) -> Result<Option<u16>, String> {
    match text.trim() {
        "" | "0" => Ok(None),
        digits => digits.parse().ok().filter(|&rating| rating <= MOST_RATING).map(Some).ok_or_else(|| {
            format!(
                "{} is not a rating; write a whole number up to {MOST_RATING}, or 0 for none",
                quoted(text)
            )
        }),
    }
}
