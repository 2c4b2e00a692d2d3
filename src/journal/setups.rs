//! The stored form of a game's setup and of its heading.
//!
//! Nothing here passes through the checks on options, so a check can be tightened without locking an old
//! game out. A key that an old journal lacks keeps its default.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use shakmaty::Color;

use crate::game::{Heading, Player, Rating, Setup, StoredRules};
use crate::text::Label;

#[derive(PartialEq, Serialize, Deserialize)]
pub struct StoredSetup {
    #[serde(rename = "board")]
    table: u32,
    /// This is left out if the board has the table's number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    on_board: Option<u32>,
    arranged: bool,
    /// Every field of the heading and every rule, as text.
    options: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub struct StoredHeading {
    #[serde(rename = "board")]
    table: u32,
    /// Every other field of the heading, as text.
    options: BTreeMap<String, String>,
}

/// A player's details, with the keys that they would have in a heading if they had White.
#[derive(Serialize, Deserialize)]
pub struct StoredPlayer(BTreeMap<String, String>);

impl StoredPlayer {
    pub fn of(player: &Player) -> Self {
        let mut heading = Heading::default();
        heading.players.white = player.clone();
        let mut options = StoredHeading::of(&heading).options;
        options.retain(|key, text| key.starts_with("white") && !text.is_empty());
        Self(options)
    }

    pub fn read(&self) -> Option<Player> {
        Some(StoredHeading { table: 0, options: self.0.clone() }.read()?.players.white)
    }
}

impl StoredSetup {
    pub fn of(setup: &Setup) -> Self {
        let StoredHeading { table, mut options } = StoredHeading::of(&setup.heading);
        options.extend(StoredRules::of(&setup.rules).into_text());
        Self {
            table,
            on_board: Some(setup.board).filter(|&board| board != table),
            arranged: setup.arranged,
            options,
        }
    }

    /// Returns `None` if there is a key or a value that no version has written.
    pub fn read(&self) -> Option<Setup> {
        let mut setup =
            Setup { board: self.on_board.unwrap_or(self.table), arranged: self.arranged, ..Setup::default() };
        setup.heading.table = self.table;
        for (key, text) in &self.options {
            read_into_heading(&mut setup.heading, key, text)
                .or_else(|| StoredRules::read_into(&mut setup.rules, key, text))?;
        }
        Some(setup)
    }
}

impl StoredHeading {
    pub fn of(heading: &Heading) -> Self {
        let fields = [
            ("event", heading.event.to_string()),
            ("site", heading.site.to_string()),
            ("round", heading.round.to_string()),
            ("arbiter", heading.arbiter.to_string()),
            ("date", heading.date.map(|date| date.to_string()).unwrap_or_default()),
        ];
        let mut options = BTreeMap::from(fields.map(|(key, text)| (key.to_owned(), text)));
        // A field that the first release lacked is stored only if it is filled in.
        let number = |number: Option<u32>| number.map(|number| number.to_string()).unwrap_or_default();
        let mut later = vec![
            ("section".to_owned(), heading.section.to_string()),
            ("event_folder".to_owned(), if heading.has_event_folder { "true" } else { "" }.to_owned()),
            ("match_number".to_owned(), number(heading.match_number)),
            ("match_board".to_owned(), number(heading.match_board)),
        ];
        for color in Color::ALL {
            let player = &heading.players[color];
            later.push((format!("{color}_us_id"), player.us_id.to_string()));
            later.push((format!("{color}_start_number"), number(player.start_number)));
            options.extend([
                (color.to_string(), player.name.to_string()),
                (
                    format!("{color}_rating"),
                    player.rating.map_or("0".to_owned(), |rating| rating.to_string()),
                ),
                (format!("{color}_title"), player.title.to_string()),
                (format!("{color}_fide_id"), player.fide_id.to_string()),
                (format!("{color}_team"), player.team.to_string()),
                (format!("{color}_email"), player.email.to_string()),
            ]);
        }
        options.extend(later.into_iter().filter(|(_, text)| !text.is_empty()));
        Self { table: heading.table, options }
    }

    /// Returns `None` if there is a key or a value that no version has written.
    pub fn read(&self) -> Option<Heading> {
        let mut heading = Heading { table: self.table, ..Heading::default() };
        for (key, text) in &self.options {
            read_into_heading(&mut heading, key, text)?;
        }
        Some(heading)
    }
}

fn read_into_heading(heading: &mut Heading, key: &str, text: &str) -> Option<()> {
    match key {
        "event" => heading.event = Label::from_stored(text),
        "section" => heading.section = Label::from_stored(text),
        "event_folder" => heading.has_event_folder = text.parse().ok()?,
        "match_number" => heading.match_number = Some(text.parse().ok()?),
        "match_board" => heading.match_board = Some(text.parse().ok()?),
        "site" => heading.site = Label::from_stored(text),
        "round" => heading.round = Label::from_stored(text),
        "arbiter" => heading.arbiter = Label::from_stored(text),
        "date" if text.is_empty() => heading.date = None,
        "date" => heading.date = Some(text.parse().ok()?),
        _ => {
            let (color, suffix) = key.split_at_checked("white".len())?;
            read_into_player(&mut heading.players[color.parse::<Color>().ok()?], suffix, text)?;
        }
    }
    Some(())
}

/// `suffix` is what follows `white` or `black` in the key.
fn read_into_player(player: &mut Player, suffix: &str, text: &str) -> Option<()> {
    match suffix {
        "" => player.name = Label::from_stored(text),
        "_rating" => player.rating = Some(text.parse().ok()?).filter(|rating: &Rating| rating.points != 0),
        "_title" => player.title = Label::from_stored(text),
        "_fide_id" => player.fide_id = Label::from_stored(text),
        "_us_id" => player.us_id = Label::from_stored(text),
        "_start_number" => player.start_number = Some(text.parse().ok()?),
        "_team" => player.team = Label::from_stored(text),
        "_email" => player.email = Label::from_stored(text),
        _ => return None,
    }
    Some(())
}
