//! The options that fill in the heading of a scoresheet.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::formats::{Day, Email, OptionFormat, Rating, Text};
use super::set::{OptionSet, OptionText, TextOptions, option_table, serde_as_text};
use crate::game::Heading;
use crate::text::{Label, quoted};

option_table! {
    /// Everything in a heading except its board. An option that is given as empty text clears its field.
    pub struct HeadingOptions for Heading {
        white: Label as Text => players.white.name,
        black: Label as Text => players.black.name,
        white_rating: Option<u16> as Rating => players.white.rating,
        black_rating: Option<u16> as Rating => players.black.rating,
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
    }
}

const BOARD: &str = "board";

/// The corrections that an arbiter can make to the heading of a game that has begun.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "TextOptions", into = "TextOptions")]
pub struct EditOptions {
    pub heading: HeadingOptions,
    pub board: Option<u32>,
}

impl EditOptions {
    pub fn over(&self, heading: &Heading) -> Heading {
        let mut heading = Heading { board: self.board.unwrap_or(heading.board), ..heading.clone() };
        self.heading.write_into(&mut heading);
        heading
    }
}

impl OptionSet for EditOptions {
    fn keys() -> Vec<&'static str> {
        [HeadingOptions::keys(), vec![BOARD]].concat()
    }

    fn set_if_known(&mut self, key: &str, text: &str) -> Result<bool, String> {
        if key != BOARD {
            return self.heading.set_if_known(key, text);
        }
        let board = text.trim().parse().ok().filter(|&board| board > 0);
        let complaint = || format!("{} is not a board; write a whole number from 1 up", quoted(text));
        self.board = Some(board.ok_or_else(complaint)?);
        Ok(true)
    }

    fn to_text(&self) -> Vec<(String, String)> {
        let board = self.board.map(|board| (BOARD.to_owned(), board.to_string()));
        self.heading.to_text().into_iter().chain(board).collect()
    }
}

serde_as_text!(EditOptions);
