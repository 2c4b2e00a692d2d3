//! The scripts, styles and pictures of the pages, which are built into the binary.

use axum::http::header;
use axum::response::{IntoResponse, Response};

macro_rules! files {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("pages/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = files![
    "base.css",
    "hall.css",
    "table.css",
    "views.css",
    "pieces.svg",
    "api.js",
    "awake.js",
    "buttons.js",
    "card.js",
    "clock.js",
    "diagram.js",
    "dialog.js",
    "dom.js",
    "feed.js",
    "form.js",
    "games.js",
    "hall.js",
    "main.js",
    "matches.js",
    "moves.js",
    "parts.js",
    "players.js",
    "sheet.js",
    "sound.js",
    "time.js",
    "view.js",
    "words.js",
    "arbiter/alerts.js",
    "arbiter/board.js",
    "arbiter/commands.js",
    "arbiter/computers.js",
    "arbiter/corrections.js",
    "arbiter/cures.js",
    "arbiter/equipment.js",
    "arbiter/game.js",
    "arbiter/main.js",
    "arbiter/lichess.js",
    "arbiter/numbering.js",
    "arbiter/overview.js",
    "arbiter/pairings.js",
    "arbiter/parts.js",
    "arbiter/people.js",
    "arbiter/results.js",
    "arbiter/round.js",
    "arbiter/settings.js",
    "spectators/spectators.css",
    "spectators/game.js",
    "spectators/main.js",
    "spectators/overlay.js",
    "spectators/players.js",
    "spectators/poll.js",
    "spectators/round.js",
];

pub fn get(name: &str) -> Option<Response> {
    if name == "font.ttf" {
        let headers = [(header::CONTENT_TYPE, "font/ttf"), (header::CACHE_CONTROL, "max-age=86400")];
        return Some((headers, dejavu::sans::regular()).into_response());
    }
    let &(_, text) = FILES.iter().find(|(known, _)| *known == name)?;
    let kind = match name.rsplit_once('.')?.1 {
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Some(([(header::CONTENT_TYPE, kind)], text).into_response())
}
