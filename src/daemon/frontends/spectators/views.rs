//! Lists all that a spectator may know, and at which address.

use std::time::Duration;

use serde::Serialize;
use serde_json::json;
use shakmaty::{Color, Position};

use crate::broadcast::{Broadcast, FiledGame, ShownGame, ShownRound};
use crate::clock::span_in_words;
use crate::daemon::frontends::web::MatchLine;
use crate::reading::landing;
use crate::text::or_blank;
use crate::time::millis;

const JSON: &str = "application/json";
const PGN: &str = "application/x-chess-pgn; charset=utf-8";

#[derive(Serialize)]
struct RoundLine<'a> {
    folder: &'a str,
    event: &'a str,
    section: &'a str,
    round: &'a str,
    games: usize,
    playing: usize,
    finished: usize,
}

#[derive(Serialize)]
struct Card<'a> {
    name: &'a str,
    table: u32,
    white: Side<'a>,
    black: Side<'a>,
    has_begun: bool,
    /// This is empty until the game has ended.
    result: &'static str,
    ending: &'a str,
    placement: String,
    /// These are the squares of the last move.
    last: Vec<u8>,
    /// This player's time runs down from that moment on.
    running: Option<(String, u64)>,
}

#[derive(Serialize)]
struct Side<'a> {
    name: &'a str,
    title: &'a str,
    rating: String,
    team: &'a str,
    ms: Option<u64>,
}

/// Returns the type and the text of what is at this path, if anything is.
pub fn at(path: &str, broadcast: &Broadcast, delay: Duration) -> Option<(&'static str, String)> {
    let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
    let (name, extension) = file.split_once('.')?;
    let view = match (folder, name, extension) {
        ("", "rounds", "json") => json!({
            "delay": (!delay.is_zero()).then(|| span_in_words(delay)),
            "rounds": broadcast.rounds.iter().map(RoundLine::of).collect::<Vec<_>>(),
        }),
        // Each board has only one spelling, so that the answers that are kept cannot grow without end.
        ("boards", number, "json") => json!(Card::of(
            broadcast.on_board(number.parse().ok().filter(|own: &u32| own.to_string() == number)?)?
        )),
        (_, "games", "pgn") => return Some((PGN, broadcast.round(folder)?.pgn())),
        (_, "games", "json") => {
            let round = broadcast.round(folder)?;
            json!({
                "games": round.games.iter().map(Card::of).collect::<Vec<_>>(),
                "matches": broadcast.matches_in(round).iter().map(MatchLine::of).collect::<Vec<_>>(),
            })
        }
        (_, _, "pgn" | "json") => {
            let filed = broadcast.round(folder)?.games.iter().find(|filed| filed.name == name)?;
            if extension == "pgn" {
                return Some((PGN, filed.game.pgn.clone()));
            }
            whole_game(filed)
        }
        _ => return None,
    };
    Some((JSON, view.to_string()))
}

fn whole_game(filed: &FiledGame) -> serde_json::Value {
    let moves = filed.game.positions().map(|(ply, pieces)| {
        json!({
            "number": ply.written.number.number,
            "colour": ply.written.number.color.to_string(),
            "san": ply.written.san.to_string(),
            "offers_draw": ply.offers_draw,
            "ms": ply.time_left.map(millis),
            "placement": pieces.to_string(),
        })
    });
    let start = filed.game.start.board().to_string();
    json!({"card": Card::of(filed), "start": start, "moves": moves.collect::<Vec<_>>()})
}

impl<'a> RoundLine<'a> {
    fn of(round: &'a ShownRound) -> Self {
        let (heading, count) = (round.heading(), |test: fn(&ShownGame) -> bool| {
            round.games.iter().filter(|filed| test(&filed.game)).count()
        });
        Self {
            folder: &round.folder,
            event: heading.event.as_str(),
            section: heading.section.as_str(),
            round: heading.round.as_str(),
            games: round.games.len(),
            playing: count(ShownGame::is_in_play),
            finished: count(|game| game.summary.result.is_some()),
        }
    }
}

impl<'a> Card<'a> {
    fn of(FiledGame { name, game }: &'a FiledGame) -> Self {
        let [white, black] = Color::ALL.map(|color| {
            let player = &game.summary.heading.players[color];
            Side {
                name: player.name.as_str(),
                title: player.title.as_str(),
                rating: or_blank(player.rating),
                team: player.team.as_str(),
                ms: game.clocks[color].map(millis),
            }
        });
        let last = game
            .plies
            .last()
            .into_iter()
            .flat_map(|ply| ply.m.from().into_iter().chain([landing(ply.m, ply.written.number.color).0]));
        Self {
            name,
            table: game.summary.heading.table,
            white,
            black,
            has_begun: game.summary.id().is_some(),
            result: game.summary.result.map_or("", |(score, _)| score.as_str()),
            ending: &game.how_it_ended,
            placement: game.pieces.to_string(),
            last: last.map(u8::from).collect(),
            running: game.running.map(|(color, since)| (color.to_string(), since.millis())),
        }
    }
}
