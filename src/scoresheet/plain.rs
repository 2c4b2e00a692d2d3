//! Writes a game as plain text for `game.txt`, with a line for each move and then the result.

use super::moves::{Row, offer_mark, rows};
use crate::game::{Game, Ply, fen};
use crate::time::ClockTime;

pub fn text(game: &Game, clock_times: bool) -> String {
    let line = |row: Row| match row {
        Row::Break(position) => format!("The arbiter accepted the position {}\n", fen(position)),
        Row::Move { plies, .. } => {
            let plies: Vec<&Ply> = plies.into_iter().flatten().collect();
            let number = plies.first().map(|ply| ply.number.to_string()).unwrap_or_default();
            let moves =
                plies.iter().map(|ply| format!("{}{}", ply.san, offer_mark(game, ply).unwrap_or_default()));
            let times = plies
                .iter()
                .filter_map(|ply| ply.clock())
                .filter(|_| clock_times)
                .map(|left| ClockTime(left).to_string());
            format!("{number}{}\n", moves.chain(times).collect::<Vec<_>>().join(" "))
        }
    };
    let result = game.ending().map(|ending| format!("{} {}\n", ending.score, ending.in_words(game)));
    rows(game).into_iter().map(line).chain(result).collect()
}
