//! Games and pairings as the string maps that `Hall1` returns, with the keys that the manual lists.

use std::collections::BTreeMap;

use shakmaty::ByColor;

use crate::api::{Error, GameView, PairingView};
use crate::clock::TimeControl;
use crate::game::{Heading, HeadingOptions, OptionSet, Player, Rating, Score, Termination};

pub type Record = BTreeMap<String, String>;

pub fn game_record(game: &GameView) -> Record {
    let fields = [
        ("game_id", game.id.clone().unwrap_or_default()),
        ("state", game.state().to_string()),
        ("result", game.score().to_string()),
        ("termination", game.result.map(|(_, termination)| termination.to_string()).unwrap_or_default()),
    ];
    record(&game.heading, fields)
}

pub fn pairing_record(pairing: &PairingView) -> Record {
    let fields = [
        ("time_control", pairing.time_control.to_string()),
        ("outcome", pairing.seating.to_string()),
        ("replaces", pairing.replaces.clone().unwrap_or_default()),
        ("follows", pairing.follows.clone().unwrap_or_default()),
    ];
    record(&pairing.heading, fields)
}

fn record(heading: &Heading, more: [(&str, String); 4]) -> Record {
    let more = more.into_iter().chain([("board", heading.table.to_string())]);
    let more = more.map(|(key, value)| (key.to_owned(), value));
    HeadingOptions::of(heading).to_text().into_iter().chain(more).collect()
}

pub fn parse_game(record: &Record) -> Result<GameView, Error> {
    let game = || {
        let result = match field(record, "termination") {
            "" => None,
            termination => Some(parse_result(field(record, "result"), termination)?),
        };
        Some(GameView { id: non_empty(field(record, "game_id")), heading: parse_heading(record)?, result })
    };
    game().ok_or_else(Error::other_version)
}

pub fn parse_pairing(record: &Record) -> Result<PairingView, Error> {
    let pairing = || {
        Some(PairingView {
            heading: parse_heading(record)?,
            time_control: TimeControl::from_stored(field(record, "time_control")).ok()?,
            seating: field(record, "outcome").parse().ok()?,
            replaces: non_empty(field(record, "replaces")),
            follows: non_empty(field(record, "follows")),
        })
    };
    pairing().ok_or_else(Error::other_version)
}

/// This does not use the parser of options, because a stored game need not pass today's checks.
fn parse_heading(record: &Record) -> Option<Heading> {
    let label = |key: &str| field(record, key).parse().ok();
    let player = |color: &str| {
        Some(Player {
            name: label(color)?,
            rating: field(record, &format!("{color}_rating"))
                .parse()
                .ok()
                .filter(|rating: &Rating| rating.points > 0),
            email: label(&format!("{color}_email"))?,
            title: label(&format!("{color}_title"))?,
            fide_id: label(&format!("{color}_fide_id"))?,
            us_id: label(&format!("{color}_us_id"))?,
            start_number: field(record, &format!("{color}_start_number")).parse().ok(),
            team: label(&format!("{color}_team"))?,
        })
    };
    Some(Heading {
        event: label("event")?,
        site: label("site")?,
        round: label("round")?,
        arbiter: label("arbiter")?,
        date: field(record, "date").parse().ok(),
        section: label("section")?,
        has_event_folder: false,
        table: field(record, "board").parse().ok()?,
        match_number: field(record, "match_number").parse().ok(),
        match_board: field(record, "match_board").parse().ok(),
        players: ByColor { white: player("white")?, black: player("black")? },
    })
}

pub fn parse_result(score: &str, termination: &str) -> Option<(Score, Termination)> {
    score.parse().ok().zip(termination.parse().ok())
}

/// D-Bus has no optional values, so an empty string stands for none.
pub fn non_empty(text: impl Into<String>) -> Option<String> {
    Some(text.into()).filter(|text| !text.is_empty())
}

fn field<'a>(record: &'a Record, key: &str) -> &'a str {
    record.get(key).map_or("", String::as_str)
}
