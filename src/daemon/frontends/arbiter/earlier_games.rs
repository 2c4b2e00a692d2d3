//! Lets a player's own phone fetch the earlier games of one board, by a link that the table's screen shows.
//!
//! The phone has not signed in, so the link's token is part of every address here.

use std::sync::Arc;

use axum::extract::{FromRequestParts, Path, State};
use axum::http::request::Parts;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde::Deserialize;

use super::Context;
use super::api::{Caller, Download, GameRow, game_file};
use super::failure::{ErrorName, Failure};
use super::sign_in::{BadLink, check_link};
use crate::api::{Command, GameList, Member, Target};
use crate::daemon::access::Purpose;
use crate::daemon::frontends::web::{NOT_FOUND, assets};
use crate::game::GameName;
use crate::workflows::Sender;

const PAGE: &str = include_str!("../web/pages/games.html");

pub fn routes() -> Router<Arc<Context>> {
    let asset =
        async |_: Screen, Path((_, name)): Path<(String, String)>| assets::get(&name).ok_or(NOT_FOUND);
    Router::new()
        .route("/games/{token}/", get(async |_: Screen| Html(PAGE)))
        .route("/games/{token}/assets/{name}", get(asset))
        .route("/games/{token}/list", get(list))
        .route("/games/{token}/{game}/{file}", get(file))
}

/// This is the screen that showed the link.
struct Screen(Member);

impl FromRequestParts<Arc<Context>> for Screen {
    type Rejection = BadLink;

    async fn from_request_parts(parts: &mut Parts, context: &Arc<Context>) -> Result<Self, BadLink> {
        #[derive(Deserialize)]
        struct Link {
            token: String,
        }
        let Path(Link { token }) =
            Path::from_request_parts(parts, context).await.map_err(|_| BadLink::Unknown)?;
        check_link(&token, Purpose::Games, parts.extensions.get().ok_or(BadLink::Unknown)?, context).map(Self)
    }
}

async fn games(caller: &Caller) -> Result<GameList, Failure> {
    Ok(caller
        .send(Target::Board(caller.member.board.unwrap_or_default()), Command::ListUnattendedGames)
        .await?)
}

async fn list(
    State(context): State<Arc<Context>>,
    Screen(member): Screen,
) -> Result<Json<Vec<GameRow>>, Failure> {
    Ok(Json(games(&Caller::new(context, member)).await?.games.iter().map(GameRow::of).collect()))
}

async fn file(
    State(context): State<Arc<Context>>,
    Screen(member): Screen,
    Path((_, id, file)): Path<(String, String, String)>,
) -> Result<Response, Failure> {
    let caller = Caller::new(context, member);
    // The organizer's sheet lists the incidents, which are not for the players.
    let is_offered = ["game.pgn", "white.pdf", "black.pdf"].contains(&file.as_str());
    if !is_offered || games(&caller).await?.games.iter().all(|game| game.id.as_ref() != Some(&id)) {
        return Err(ErrorName::NotFound.because("this link is not for that file"));
    }
    game_file(&caller, GameName::Id(id), &file).await.map(Download::into_response)
}
