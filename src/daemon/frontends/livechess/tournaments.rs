//! LiveChess's routes for tournaments, rounds and games, which monitors of a hall read. Each section of an event is
//! a tournament here. One monitor fails on any field that LiveChess does not have.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::get;
use axum::{Json, Router};
use ring::digest::{SHA256, digest};
use serde_json::{Value, json};
use shakmaty::{Color, Position};

use super::boards::{self, Clock};
use crate::api::{
    Actor, Command, Error, GameList, GameRecord, GameState, GameView, HallHandle, Reply, Request, RoundView,
    TableViews, Target,
};
use crate::daemon::timeline::Timeline;
use crate::game::{GameName, Player, RoundName, Score};
use crate::reading::chess960;
use crate::tournament::Selection;

/// Ordinary chess is this position of Chess960.
const USUAL_POSITION: u32 = 518;
/// A UUID begins with so many hex digits that name its tournament. The rest number a round and a game in it.
const TOURNAMENT_DIGITS: usize = 20;

type Answer = Result<Json<Value>, StatusCode>;

/// This has a `HallHandle` only to read, and passes on nothing that a client has sent.
pub struct Tournaments {
    hall: HallHandle,
    boards: TableViews,
    timeline: Timeline,
}

struct Tournament {
    key: String,
    /// There is at least one, and the first round comes first.
    rounds: Vec<RoundView>,
}

impl Tournaments {
    pub fn new(hall: HallHandle, boards: TableViews, timeline: Timeline) -> Self {
        Self { hall, boards, timeline }
    }

    pub fn routes(self) -> Router {
        Router::new()
            .route("/api/v1.0/tournaments", get(list))
            .route("/api/v1.0/tournament/{uuid}", get(tournament))
            .route("/api/v1.0/round/{uuid}/{index}", get(round))
            .route("/api/v1.0/game/{uuid}", get(game))
            .with_state(Arc::new(self))
    }

    /// The newest comes first.
    async fn all(&self) -> Result<Vec<Tournament>, StatusCode> {
        let mut all = Vec::<Tournament>::new();
        for round in self.ask::<Vec<RoundView>>(Target::Hall, Command::ListRounds).await? {
            let name = format!("{}\n{}\n{}", round.event.key(), round.edition, round.section.key());
            let key = hex::encode(digest(&SHA256, name.as_bytes()))[..TOURNAMENT_DIGITS].to_owned();
            match all.iter_mut().find(|known| known.key == key) {
                Some(known) => known.rounds.push(round),
                None => all.push(Tournament { key, rounds: vec![round] }),
            }
        }
        for tournament in &mut all {
            tournament.rounds.sort_by_key(|round| RoundName::new(round.round.as_str()));
        }
        Ok(all)
    }

    /// Returns the tournament that a UUID names, and the two numbers in it.
    async fn find(&self, uuid: &str) -> Result<(Tournament, usize, usize), StatusCode> {
        let digits = uuid.replace('-', "").to_lowercase();
        let number = |range| usize::from_str_radix(digits.get(range)?, 16).ok();
        let found = self.all().await?.into_iter().find(|own| digits.starts_with(&own.key));
        let numbers =
            number(TOURNAMENT_DIGITS..TOURNAMENT_DIGITS + 4).zip(number(TOURNAMENT_DIGITS + 4..digits.len()));
        found
            .zip(numbers)
            .map(|(tournament, (round, game))| (tournament, round, game))
            .ok_or(StatusCode::NOT_FOUND)
    }

    async fn games(&self, round: Option<&RoundView>) -> Result<Vec<GameView>, StatusCode> {
        let RoundView { event, edition, section, round, .. } = round.ok_or(StatusCode::NOT_FOUND)?;
        let [event, section, round] = [event, section, round].map(|name| Some(name.to_string()));
        let selection = Selection { event, section, round, edition: Some(*edition), with_void: false };
        Ok(self.ask::<GameList>(Target::Hall, Command::ListGames(selection)).await?.games)
    }

    async fn ask<T: TryFrom<Reply, Error = Error>>(
        &self,
        target: Target,
        command: Command,
    ) -> Result<T, StatusCode> {
        self.hall
            .send(Request::new(Actor::Daemon, target, command))
            .await
            .map_err(|_| StatusCode::SERVICE_UNAVAILABLE)
    }
}

impl Tournament {
    fn uuid(&self, round: usize, game: usize) -> String {
        let key = &self.key;
        format!("{}-{}-{}-{}-{round:04x}{game:08x}", &key[..8], &key[8..12], &key[12..16], &key[16..])
    }

    fn name(&self) -> String {
        let RoundView { event, section, .. } = &self.rounds[0];
        if section.is_empty() {
            event.or("Games").to_owned()
        } else {
            format!("{event} {section}").trim().to_owned()
        }
    }
}

async fn list(State(hall): State<Arc<Tournaments>>) -> Answer {
    let row = |own: &Tournament| json!({"uuid": own.uuid(0, 0), "description": own.name(), "rounds": own.rounds.len()});
    Ok(Json(hall.all().await?.iter().map(row).collect()))
}

async fn tournament(State(hall): State<Arc<Tournaments>>, Path(uuid): Path<String>) -> Answer {
    let (own, ..) = hall.find(&uuid).await?;
    let (games, named) = (hall.games(own.rounds.last()).await?, boards::named(&hall.boards));
    let serial = |game: &GameView| {
        named.iter().find(|(_, own)| own.board.number == game.board).map_or("", |(name, _)| name)
    };
    Ok(Json(json!({
        "uuid": own.uuid(0, 0),
        "name": own.name(),
        "description": own.name(),
        "location": games.first().map_or("", |game| game.heading.site.as_str()),
        "country": "",
        "rounds": own.rounds.len(),
        "eboards": games.iter().map(serial).collect::<Vec<_>>(),
    })))
}

/// The known monitor counts the rounds from 0 here. A client that counts from 1 still finds the latest.
async fn round(State(hall): State<Arc<Tournaments>>, Path((uuid, index)): Path<(String, usize)>) -> Answer {
    let (own, ..) = hall.find(&uuid).await?;
    let index = if index == own.rounds.len() { index - 1 } else { index };
    let games = hall.games(own.rounds.get(index)).await?;
    let pairing = |(game, place): (&GameView, usize)| {
        let [white, black] = Color::ALL.map(|color| player(&game.heading.players[color]));
        let live = game.state() == GameState::InProgress;
        json!({"nr": place, "uuid": own.uuid(index, place), "white": white, "black": black, "live": live, "result": result(game)})
    };
    Ok(Json(json!({
        "nr": own.rounds[index].round.as_str().parse().unwrap_or(index + 1),
        "date": games.iter().find_map(|game| game.heading.date),
        "pairings": games.iter().zip(1..).map(pairing).collect::<Vec<_>>(),
    })))
}

async fn game(State(hall): State<Arc<Tournaments>>, Path(uuid): Path<String>) -> Answer {
    let (own, round, place) = hall.find(&uuid).await?;
    let games = hall.games(own.rounds.get(round)).await?;
    let game = place.checked_sub(1).and_then(|index| games.get(index)).ok_or(StatusCode::NOT_FOUND)?;
    let Some(id) = &game.id else {
        return Ok(Json(
            json!({"chess960": USUAL_POSITION, "result": null, "comment": null, "clock": null, "moves": []}),
        ));
    };
    let record: Box<GameRecord> =
        hall.ask(Target::Game(GameName::Id(id.clone())), Command::GetRecord).await?;
    let snapshot =
        hall.boards.board(game.board).map(|own| own.borrow().clone()).filter(|own| own.view.game_id == *id);
    let moves = record.moves.iter().map(|ply| {
        ply.time_left.map_or_else(|| ply.san.clone(), |left| format!("{} {}", ply.san, left.as_secs()))
    });
    let is_the_start =
        |&number: &u32| chess960(number).is_some_and(|position| position.board().to_string() == record.start);
    let position = [USUAL_POSITION].into_iter().chain(0..960).find(is_the_start).unwrap_or(USUAL_POSITION);
    Ok(Json(json!({
        "chess960": position,
        "result": result(game),
        "comment": null,
        "clock": snapshot.and_then(|own| Clock::of(&own.view, hall.timeline.now())).map(Clock::stamped),
        "moves": moves.collect::<Vec<_>>(),
    })))
}

fn player(Player { name, title, fide_id, .. }: &Player) -> Value {
    let (surname, given) = name.as_str().split_once(',').unwrap_or((name.as_str(), ""));
    let [lname, fname, title] =
        [surname, given, title.as_str()].map(|text| Some(text.trim()).filter(|text| !text.is_empty()));
    let fideid = fide_id.as_str().parse::<u64>().ok();
    json!({"fname": fname, "mname": null, "lname": lname, "title": title, "federation": null, "gender": null, "fideid": fideid})
}

/// A forfeit is named after its winner. LiveChess has no word for the rarer results.
fn result(game: &GameView) -> Option<&'static str> {
    Some(match game.score() {
        Score::Win(color) => color.fold_wb("WHITEWIN", "BLACKWIN"),
        Score::Forfeit(Some(color)) => color.fold_wb("WHITEFORFAIT", "BLACKFORFAIT"),
        Score::Draw => "DRAW",
        Score::Forfeit(None) | Score::BothLose => "NOTPLAYED",
        Score::HalfTo(_) | Score::Unfinished => return None,
    })
}
