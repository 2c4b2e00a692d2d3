//! The routes that only show the boards. The displays' listener and the arbiter's both have them.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Path, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::{Extension, Json, Router};
use futures_util::{StreamExt, stream};
use shakmaty::Color;
use tokio::sync::{Mutex, Notify, watch};

use super::assets;
use super::display::{Board, MatchLine, Viewer};
use super::feeds::Feed;
use crate::api::{MatchScores, Member, Snapshot, TableViews};
use crate::daemon::outlets::GameFiles;
use crate::daemon::timeline::Timeline;
use crate::game::Recipient;

/// A feed sends at least this often. After three seconds of silence, a page assumes a lost connection.
const FEED_INTERVAL: Duration = Duration::from_millis(500);
pub const PAGE: &str = include_str!("pages/page.html");

type Reply = Result<Response, (StatusCode, &'static str)>;
pub const NOT_FOUND: (StatusCode, &str) =
    (StatusCode::NOT_FOUND, "There is no such page. The list of boards is at /\n");
const NO_SUCH_BOARD: (StatusCode, &str) =
    (StatusCode::NOT_FOUND, "There is no such board. The list of boards is at /\n");

pub struct Site {
    pub boards: TableViews,
    matches: MatchScores,
    timeline: Timeline,
    /// The latest message of the hall's feed, which is made once for all who watch it.
    hall: watch::Sender<String>,
    hall_is_due: Notify,
    /// Files are read one at a time, so that a crowd of downloads needs only one file descriptor.
    reading: Mutex<()>,
    files: GameFiles,
}

impl Site {
    pub fn start(
        boards: TableViews,
        matches: MatchScores,
        files: GameFiles,
        timeline: Timeline,
    ) -> Arc<Self> {
        let (hall, hall_is_due, reading) = Default::default();
        let site = Arc::new(Self { boards, matches, timeline, hall, hall_is_due, reading, files });
        tokio::spawn(site.clone().update_hall_feed());
        site
    }

    pub fn routes(self: Arc<Self>) -> Router {
        Router::new()
            .route("/board/{number}", get(table_page))
            .route("/board/{number}/", get(without_last_slash))
            .route("/board/{number}/{part}", get(board_resource))
            .route("/board/{number}/{part}/", get(without_last_slash))
            .route("/feed", get(hall_feed))
            .route("/feed/{number}/{viewer}", get(board_feed))
            .route("/matches", get(match_scores))
            .route(
                "/assets/{*name}",
                get(async |Path(name): Path<String>| assets::get(&name).ok_or(NOT_FOUND)),
            )
            .with_state(self)
    }

    /// Sends the hall's feed now, so that whoever has just changed something sees it at once.
    pub fn refresh_hall(&self) {
        self.hall_is_due.notify_one();
    }

    pub fn board_feed(&self, number: &str, viewer: Viewer, feed: Feed) -> Reply {
        let (mut snapshots, timeline) = (self.board(number)?, self.timeline);
        snapshots.mark_changed();
        let messages = stream::unfold(snapshots, move |mut snapshots| async move {
            if let Ok(Err(_)) = tokio::time::timeout(FEED_INTERVAL, snapshots.changed()).await {
                return None;
            }
            let snapshot = snapshots.borrow_and_update().clone();
            Some((serde_json::to_string(&Board::of(&snapshot, viewer, timeline.now())).ok()?, snapshots))
        });
        Ok(feed.send(messages.boxed()))
    }

    /// Reads one of a finished game's files.
    pub async fn read(&self, path: PathBuf) -> Option<Vec<u8>> {
        let _lock = self.reading.lock().await;
        let files = self.files.clone();
        tokio::task::spawn_blocking(move || files.read(&path)).await.ok().flatten()
    }

    fn board(&self, number: &str) -> Result<watch::Receiver<Arc<Snapshot>>, (StatusCode, &'static str)> {
        number.parse().ok().and_then(|number| self.boards.board(number)).ok_or(NO_SUCH_BOARD)
    }

    async fn update_hall_feed(self: Arc<Self>) {
        loop {
            tokio::time::timeout(FEED_INTERVAL, self.hall_is_due.notified()).await.ok();
            if self.hall.receiver_count() > 0 {
                let (snapshots, now) = (self.boards.snapshots(), self.timeline.now());
                let mut boards: Vec<_> =
                    snapshots.iter().map(|(_, snapshot)| Board::of(snapshot, Viewer::Hall, now)).collect();
                boards.sort_by_key(|board| std::cmp::Reverse(board.urgency));
                self.hall.send_replace(serde_json::to_string(&boards).unwrap_or_default());
            }
        }
    }
}

pub async fn add_headers(mut response: Response) -> Response {
    let headers = response.headers_mut();
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, "default-src 'self'; img-src 'self' data:"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-cache"),
    ] {
        headers.entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

async fn table_page(
    State(site): State<Arc<Site>>,
    Path(number): Path<String>,
    member: Option<Extension<Member>>,
) -> Reply {
    site.board(&number).map(|_| page(member.is_some()))
}

/// Only the arbiter's listener knows of members. There, a table's pages have the players' buttons.
fn page(has_buttons: bool) -> Response {
    Html(PAGE.replace("<body>", if has_buttons { "<body data-buttons>" } else { "<body>" })).into_response()
}

async fn without_last_slash(address: axum::http::Uri) -> Redirect {
    Redirect::permanent(address.path().trim_end_matches('/'))
}

async fn board_resource(
    State(site): State<Arc<Site>>,
    Path((number, part)): Path<(String, String)>,
    member: Option<Extension<Member>>,
) -> Reply {
    let snapshot = site.board(&number)?.borrow().clone();
    let (file, kind) = match part.as_str() {
        "white" | "black" | "clock" => return Ok(page(member.is_some())),
        "game.pgn" => (part, "text/plain; charset=utf-8"),
        "sheet.pdf" => (Recipient::Organizer.file_name(), "application/pdf"),
        _ => return Err(NOT_FOUND),
    };
    let not_yet =
        (StatusCode::NOT_FOUND, "This board has no finished game, or its sheets are still being made.\n");
    let path = snapshot.folder_of_last_result().ok_or(not_yet)?.join(file);
    Ok(([(header::CONTENT_TYPE, kind)], site.read(path).await.ok_or(not_yet)?).into_response())
}

async fn board_feed(
    State(site): State<Arc<Site>>,
    Path((number, viewer)): Path<(String, String)>,
    feed: Feed,
) -> Reply {
    let viewer = match viewer.as_str() {
        "white" => Viewer::Player(Color::White),
        "black" => Viewer::Player(Color::Black),
        "both" => Viewer::BothPlayers,
        _ => return Err(NOT_FOUND),
    };
    site.board_feed(&number, viewer, feed)
}

async fn hall_feed(State(site): State<Arc<Site>>, feed: Feed) -> Response {
    let messages = stream::unfold(site.hall.subscribe(), |mut hall| async {
        hall.changed().await.ok()?;
        let message = hall.borrow_and_update().clone();
        Some((message, hall))
    });
    feed.send(messages.boxed())
}

async fn match_scores(State(site): State<Arc<Site>>) -> Json<Vec<MatchLine>> {
    Json(site.matches.borrow().iter().map(MatchLine::of).collect())
}
