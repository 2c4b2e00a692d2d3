//! The options of `NewGame` and `Edit`, to a game's settings and back.

use std::str::FromStr;

use jiff::civil::Date;
use serde::Deserialize;
use shakmaty::Color;

use super::game_keys::{GameKeys, keys_for};
use super::outputs::Email;
use super::syntax::explain;
use crate::game::{Heading, Setup, Variant};
use crate::reading::chess960;
use crate::text::{Label, quoted};

const HEADING_KEYS: [&str; 17] = [
    "white",
    "black",
    "white_rating",
    "black_rating",
    "white_title",
    "black_title",
    "white_fide_id",
    "black_fide_id",
    "white_team",
    "black_team",
    "white_email",
    "black_email",
    "date",
    "event",
    "site",
    "round",
    "arbiter",
];
const MOST_RATING: u16 = 4000;

/// `lot` is the Chess960 position to play if the options ask for one by lot.
pub fn new_game(
    defaults: &Setup,
    options: impl IntoIterator<Item = (String, String)>,
    lot: u32,
) -> Result<Setup, String> {
    let (mut setup, mut game_keys, mut array) = (defaults.clone(), toml::Table::new(), None);
    for (key, value) in options {
        match key.as_str() {
            "chess960_position" => array = Some(numbered_array(&value, lot)?),
            _ if GameKeys::NAMES.contains(&key.as_str()) => drop(game_keys.insert(key, value.into())),
            _ => {
                let others = [&["chess960_position"], &GameKeys::NAMES[..]].concat();
                write_in(&mut setup.heading, &key, &value, &others)?;
            }
        }
    }
    if let Some(position) = array {
        if game_keys.contains_key("start_fen") {
            return Err("give either start_fen or chess960_position, not both".to_owned());
        }
        (setup.rules.variant, setup.rules.start_position) = (Variant::Chess960, Some(position));
    }
    let game_keys: GameKeys = GameKeys::deserialize(game_keys).map_err(|error| explain(error.message()))?;
    setup.rules = game_keys.over(&setup.rules)?;
    Ok(setup)
}

/// The options of `Edit`, laid over a game's heading.
pub fn edited(
    heading: &Heading,
    options: impl IntoIterator<Item = (String, String)>,
) -> Result<Heading, String> {
    let mut heading = heading.clone();
    for (key, value) in options {
        if key == "board" {
            heading.board = value.trim().parse().ok().filter(|&board| board > 0).ok_or_else(|| {
                format!("{} is not a board; write a whole number from 1 up", quoted(&value))
            })?;
        } else {
            write_in(&mut heading, &key, &value, &["board"])?;
        }
    }
    Ok(heading)
}

/// `others` are the keys that the caller knows besides, for the complaint about an unknown one.
fn write_in(heading: &mut Heading, key: &str, value: &str, others: &[&str]) -> Result<(), String> {
    let label = || Label::new(value).map_err(|error| format!("{key}: {error}"));
    let player = &mut heading.players[Color::from_white(key.starts_with("white"))];
    match key {
        "white" | "black" => player.name = label()?,
        "white_rating" | "black_rating" => player.rating = parse_rating(value)?,
        "white_title" | "black_title" => player.title = label()?,
        "white_fide_id" | "black_fide_id" => player.fide_id = label()?,
        "white_team" | "black_team" => player.team = label()?,
        "white_email" | "black_email" => player.email = value.parse::<Email>()?.0,
        "date" => heading.date = value.parse::<Day>()?.0,
        "event" => heading.event = label()?,
        "site" => heading.site = label()?,
        "round" => heading.round = label()?,
        "arbiter" => heading.arbiter = label()?,
        _ => {
            let known: Vec<_> = HEADING_KEYS.iter().chain(others).map(|key| format!("`{key}`")).collect();
            let typed = key.replace('`', "'");
            return Err(explain(&format!("unknown field `{typed}`, expected {}", known.join(", "))));
        }
    }
    Ok(())
}

/// The options that [`new_game`] would make this setup from.
pub fn new_game_options(Setup { heading, rules, .. }: &Setup) -> Vec<(String, String)> {
    let text = |value: toml::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let rules = keys_for(rules).into_iter().map(|(key, value)| (key.to_owned(), text(value)));
    heading_options(heading).into_iter().chain(rules).collect()
}

/// All of a heading but its board.
pub fn heading_options(heading: &Heading) -> Vec<(String, String)> {
    let labels = [
        ("event", &heading.event),
        ("site", &heading.site),
        ("round", &heading.round),
        ("arbiter", &heading.arbiter),
    ];
    let mut options: Vec<_> =
        labels.iter().map(|(key, label)| ((*key).to_owned(), label.to_string())).collect();
    for color in Color::ALL {
        let player = &heading.players[color];
        options.extend([
            (color.to_string(), player.name.to_string()),
            (format!("{color}_rating"), player.rating.unwrap_or(0).to_string()),
            (format!("{color}_title"), player.title.to_string()),
            (format!("{color}_fide_id"), player.fide_id.to_string()),
            (format!("{color}_team"), player.team.to_string()),
            (format!("{color}_email"), player.email.to_string()),
        ]);
    }
    options.push(("date".to_owned(), heading.date.map(|date| date.to_string()).unwrap_or_default()));
    options
}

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

fn numbered_array(text: &str, lot: u32) -> Result<shakmaty::Chess, String> {
    let number =
        if text.trim().eq_ignore_ascii_case("random") { Some(lot) } else { text.trim().parse().ok() };
    number.and_then(chess960).ok_or_else(|| {
        format!("{} is no Chess960 position; write a number from 0 to 959, or random", quoted(text))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(options: &[(&str, &str)]) -> Result<Setup, String> {
        new_game(&Setup::default(), options.iter().map(|&(key, value)| (key.to_owned(), value.to_owned())), 0)
    }

    #[test]
    fn options_override_the_defaults() {
        let setup = with(&[
            ("black", "B\nB"),
            ("black_rating", "1850"),
            ("time_control", "3|2"),
            ("chess960_position", "random"),
        ])
        .unwrap();
        assert_eq!(
            (setup.heading.players.black.name.as_str(), setup.heading.players.black.rating),
            ("B B", Some(1850))
        );
        assert_eq!(setup.rules.time_control.to_string(), "3+2");
        assert_eq!((setup.rules.variant, setup.rules.start_position), (Variant::Chess960, chess960(0)));
    }

    #[test]
    fn every_listed_game_key_is_one() {
        for key in GameKeys::NAMES {
            assert!(!with(&[(key, "?")]).unwrap_err().contains("unknown key"), "{key}");
        }
    }

    #[test]
    fn wrong_options_are_explained() {
        for (key, value, reason) in [
            ("timecontrol", "5", "did you mean \"time_control\""),
            ("white_rating", "high", "not a rating"),
            ("chess960_position", "960", "from 0 to 959"),
            ("date", "01/02/2026", "year first"),
            ("white_email", "a@b\nBcc: c@d", "not a mail address"),
            ("pause_points", "20", "like \"1.5s\""),
            ("flag", "arbitre", "did you mean \"arbiter\""),
        ] {
            let error = with(&[(key, value)]).unwrap_err();
            assert!(error.contains(reason), "{error}");
        }
    }
}
