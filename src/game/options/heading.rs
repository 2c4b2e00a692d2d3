//! The options that fill in the heading of a scoresheet.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::formats::{Day, Email, OptionFormat, PlaceOrNone, RatingOrNone, Text};
use super::set::{OptionSet, OptionText, TextOptions, option_table, serde_as_text};
use crate::game::{Heading, Rating};
use crate::text::{Label, quoted};

option_table! {
    /// Everything in a heading except its table. An option that is given as empty text clears its field.
    pub struct HeadingOptions for Heading {
        white: Label as Text => players.white.name,
        black: Label as Text => players.black.name,
        white_rating: Option<Rating> as RatingOrNone => players.white.rating,
        black_rating: Option<Rating> as RatingOrNone => players.black.rating,
        white_title: Label as Text => players.white.title,
        black_title: Label as Text => players.black.title,
        white_fide_id: Label as Text => players.white.fide_id,
        black_fide_id: Label as Text => players.black.fide_id,
        white_team: Label as Text => players.white.team,
        black_team: Label as Text => players.black.team,
        white_email: Label as Email => players.white.email,
        black_email: Label as Email => players.black.email,
        date: Option<Date> as Day => date,
        event: Label as Text => event,
        site: Label as Text => site,
        round: Label as Text => round,
        arbiter: Label as Text => arbiter,
        section: Label as Text => section,
        white_us_id: Label as Text => players.white.us_id,
        black_us_id: Label as Text => players.black.us_id,
        white_start_number: Option<u32> as PlaceOrNone => players.white.start_number,
        black_start_number: Option<u32> as PlaceOrNone => players.black.start_number,
        match_number: Option<u32> as PlaceOrNone => match_number,
        match_board: Option<u32> as PlaceOrNone => match_board,
    }
}

/// An edit knows a game's table by this key too.
const BOARD: &str = "board";
pub(super) const TABLE: &str = "table";

pub(super) fn parse_table(text: &str) -> Result<u32, String> {
    let table = text.trim().parse().ok().filter(|&table| table > 0);
    table.ok_or_else(|| format!("{} is not a board; write a whole number from 1 up", quoted(text)))
}

/// The corrections that an arbiter can make to the heading of a game that has begun.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "TextOptions", into = "TextOptions")]
pub struct EditOptions {
    pub heading: HeadingOptions,
    pub table: Option<u32>,
}

impl EditOptions {
    /// If each player is given the other's name, the two sat the other way round. Each then takes their own
    /// details with them.
    pub fn over(&self, heading: &Heading) -> Heading {
        let names =
            [(&self.heading.white, &heading.players.black), (&self.heading.black, &heading.players.white)];
        let is_swap = heading.players.white.name != heading.players.black.name
            && names.iter().all(|(new, other)| new.as_ref().is_some_and(|new| new.key() == other.name.key()));
        let mut heading = if is_swap { heading.with_colours_swapped() } else { heading.clone() };
        heading.table = self.table.unwrap_or(heading.table);
        self.heading.write_into(&mut heading);
        heading
    }
}

impl OptionSet for EditOptions {
    fn keys() -> Vec<&'static str> {
        [HeadingOptions::keys(), vec![BOARD, TABLE]].concat()
    }

    fn set_if_known(&mut self, key: &str, text: &str) -> Result<bool, String> {
        if ![BOARD, TABLE].contains(&key) {
            return self.heading.set_if_known(key, text);
        }
        self.table = Some(parse_table(text)?);
        Ok(true)
    }

    fn to_text(&self) -> Vec<(String, String)> {
        let board = self.table.map(|table| (BOARD.to_owned(), table.to_string()));
        self.heading.to_text().into_iter().chain(board).collect()
    }
}

serde_as_text!(EditOptions);
