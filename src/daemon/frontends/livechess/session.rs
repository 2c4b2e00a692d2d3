//! Answers one client's calls, and sends it the events of its feeds.

use std::collections::BTreeSet;
use std::time::Duration;

use axum::extract::ws::{Message, WebSocket};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde_json::{Value, json};
use shakmaty::fen::Fen;
use shakmaty::{Bitboard, CastlingMode, Chess, PositionError};

use super::boards::{self, unix_ms};
use super::feed::Feed;
use crate::api::TableViews;
use crate::daemon::timeline::Timeline;
use crate::text::quoted;

const MOST_FEEDS: usize = 256;
/// A feed is looked at this often even if its board is still, because clocks run and moves come to stand.
const TICK: Duration = Duration::from_millis(100);

pub struct Session {
    boards: TableViews,
    timeline: Timeline,
    feeds: Vec<Feed>,
}

impl Session {
    pub fn new(boards: TableViews, timeline: Timeline) -> Self {
        Self { boards, timeline, feeds: Vec::new() }
    }

    /// Returns when the client has gone.
    pub async fn run(mut self, mut socket: WebSocket) -> Option<()> {
        loop {
            let has_feeds = !self.feeds.is_empty();
            let mut changes: FuturesUnordered<_> = self.feeds.iter_mut().map(Feed::changed).collect();
            let heard = tokio::select! {
                message = socket.recv() => Some(message?.ok()?),
                _ = tokio::time::timeout(TICK, changes.next()), if has_feeds => None,
            };
            drop(changes);
            let reply = match heard {
                Some(Message::Text(text)) => Some(self.answer(&text)),
                Some(Message::Binary(_)) => Some(self.answer("")),
                _ => None,
            };
            // One client takes the next message for its reply, so that comes before any event.
            let (boards, now) = (&self.boards, self.timeline.now());
            let events = self.feeds.iter_mut().filter_map(|feed| {
                let event = feed.next_event(boards, now)?;
                Some(message("feed", &feed.id, &event))
            });
            for text in reply.into_iter().chain(events).collect::<Vec<_>>() {
                socket.send(Message::text(text)).await.ok()?;
            }
            // A client that never stops calling must leave time for the others.
            tokio::task::yield_now().await;
        }
    }

    fn answer(&mut self, text: &str) -> String {
        let request: Value = text.parse().unwrap_or_default();
        match self.obey(request["call"].as_str().unwrap_or_default(), &request["param"]) {
            Ok(reply) => message("call", &request["id"], &reply),
            Err(reason) => message("error", &request["id"], &json!({"message": reason})),
        }
    }

    fn obey(&mut self, call: &str, param: &Value) -> Result<Value, String> {
        let eboards = || boards::eboards(&self.boards, self.timeline.now());
        match (call, param["method"].as_str().unwrap_or_default()) {
            ("eboards", _) => return Ok(json!(eboards())),
            ("sources", _) => {
                let ports = eboards().into_iter().filter_map(|board| board.source).collect::<BTreeSet<_>>();
                return Ok(ports.into_iter().map(|device| json!({"device": device})).collect());
            }
            ("subscribe", _) => self.subscribe(param)?,
            ("unsubscribe", _) | ("call", "unsubscribe") => {
                let id = self.known_feed(param)?;
                self.feeds.retain(|feed| feed.id != id);
            }
            ("call", "setup" | "flip") => self.change_feed(&self.known_feed(param)?, &param["param"])?,
            ("call", method) => {
                return Err(format!(
                    "a feed has no method {}; use setup, flip or unsubscribe",
                    quoted(method)
                ));
            }
            _ => {
                return Err(
                    "send a JSON object whose call is eboards, sources, subscribe, unsubscribe or call"
                        .to_owned(),
                );
            }
        }
        Ok(Value::Null)
    }

    /// A client that names no board gets the first.
    fn subscribe(&mut self, param: &Value) -> Result<(), String> {
        if param["feed"] != "eboardevent" {
            return Err("the only feed is eboardevent".to_owned());
        }
        let wanted = &param["param"]["serialnr"];
        let wanted = wanted
            .as_str()
            .map(str::to_owned)
            .or_else(|| wanted.as_u64().map(|number| number.to_string()))
            .unwrap_or_default();
        let (named, number) = (boards::named(&self.boards), wanted.parse::<u64>().ok());
        let found = (named.iter().find(|(name, _)| wanted.is_empty() || *name == wanted))
            .or_else(|| named.iter().find(|(name, _)| number.is_some() && name.parse().ok() == number))
            .or_else(|| named.iter().find(|(_, own)| Some(own.board.number.into()) == number));
        let (name, snapshot) =
            found.ok_or_else(|| format!("there is no board {}; eboards lists them", quoted(&wanted)))?;
        let (id, serialnr) = (param["id"].clone(), if wanted.is_empty() { name.clone() } else { wanted });
        self.feeds.retain(|feed| (&feed.id, &feed.serialnr) != (&id, &serialnr));
        if self.feeds.len() >= MOST_FEEDS {
            return Err(format!("a client can have at most {MOST_FEEDS} feeds; unsubscribe from one first"));
        }
        self.feeds.push(Feed::new(id, serialnr, snapshot.board.number));
        Ok(())
    }

    fn known_feed(&self, param: &Value) -> Result<Value, String> {
        let id = param.get("id").unwrap_or(param);
        self.feeds
            .iter()
            .any(|feed| feed.id == *id)
            .then(|| id.clone())
            .ok_or_else(|| "there is no feed with that id; subscribe first".to_owned())
    }

    /// This goes by the arguments and not by the method, because one client calls its `flip` by the name `setup`.
    fn change_feed(&mut self, id: &Value, param: &Value) -> Result<(), String> {
        let (fen, flip) = (param["fen"].as_str().filter(|fen| !fen.is_empty()), param["flip"].as_bool());
        if fen.is_none() && flip.is_none() {
            return Err("setup needs the parameter fen, and flip needs the parameter flip, as true or false"
                .to_owned());
        }
        let start = fen.map(|fen| position_in(fen).map(|position| (fen, position))).transpose()?;
        for feed in self.feeds.iter_mut().filter(|feed| feed.id == *id) {
            if let Some(flip) = flip {
                feed.flip(flip);
            }
            if let Some((fen, position)) = &start {
                feed.set_up(fen, position.clone(), &self.boards, self.timeline.now());
            }
        }
        Ok(())
    }
}

fn message(response: &str, id: &Value, param: &Value) -> String {
    json!({"response": response, "id": id, "param": param, "time": unix_ms()}).to_string()
}

/// If a FEN has only the pieces, White is to move, and any king and rook that stand at home may castle.
fn position_in(text: &str) -> Result<Chess, String> {
    let wrong = |why: &dyn std::fmt::Display| format!("the fen is not a position of chess ({why})");
    let mut setup = text.trim().parse::<Fen>().map_err(|error| wrong(&error))?.into_setup();
    let mode = CastlingMode::detect(&setup);
    if text.split_whitespace().count() < 3 {
        setup.castling_rights = Bitboard::CORNERS;
    }
    setup
        .position(mode)
        .or_else(PositionError::ignore_invalid_castling_rights)
        .or_else(PositionError::ignore_invalid_ep_square)
        .or_else(PositionError::ignore_impossible_check)
        .or_else(PositionError::ignore_too_much_material)
        .map_err(|error| wrong(&error))
}
