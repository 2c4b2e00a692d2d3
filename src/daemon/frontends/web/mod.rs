//! The pages and their feeds. They can only show the boards, because this listener has no `HallHandle`.
//!
//! A feed has no queue. It makes a message from the latest snapshot when its browser can take one,
//! so a stalled browser costs nothing.

mod connections;
mod display;

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{Path, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use display::{Board, MatchLine, Viewer};
use futures_util::stream;
use shakmaty::Color;
use tokio::net::TcpListener;
use tokio::sync::{Mutex, watch};

use crate::api::{MatchScores, TableViews};
use crate::daemon::timeline::Timeline;
use crate::game::Recipient;

/// A feed sends at least this often. After three seconds of silence, a page assumes a lost connection.
const FEED_INTERVAL: Duration = Duration::from_millis(500);
const RETRY: Duration = Duration::from_secs(2);
const SCRIPT: &str = "text/javascript; charset=utf-8";
const PAGE: &str = include_str!("pages/page.html");
const ASSETS: [(&str, &str, &str); 10] = [
    ("style.css", "text/css; charset=utf-8", include_str!("pages/style.css")),
    ("clock.js", SCRIPT, include_str!("pages/clock.js")),
    ("dom.js", SCRIPT, include_str!("pages/dom.js")),
    ("hall.js", SCRIPT, include_str!("pages/hall.js")),
    ("main.js", SCRIPT, include_str!("pages/main.js")),
    ("matches.js", SCRIPT, include_str!("pages/matches.js")),
    ("parts.js", SCRIPT, include_str!("pages/parts.js")),
    ("sheet.js", SCRIPT, include_str!("pages/sheet.js")),
    ("time.js", SCRIPT, include_str!("pages/time.js")),
    ("words.js", SCRIPT, include_str!("pages/words.js")),
];

type Reply = Result<Response, (StatusCode, &'static str)>;
const NOT_FOUND: (StatusCode, &str) =
    (StatusCode::NOT_FOUND, "There is no such page. The list of boards is at /\n");

struct Site {
    boards: TableViews,
    matches: MatchScores,
    timeline: Timeline,
    /// The latest message of the hall's feed, which is made once for all who watch it.
    hall: watch::Sender<String>,
    /// Files are read one at a time, so that a crowd of downloads needs only one file descriptor.
    reading: Mutex<()>,
}

pub async fn bind(address: SocketAddr) -> Option<TcpListener> {
    let complain = |error: &_| {
        tracing::warn!(
            "cannot serve pages on {address} ({error}); stop what uses it, or set listen in [web]"
        );
    };
    TcpListener::bind(address).await.inspect_err(complain).ok()
}

/// If there is no `listener` yet, this keeps trying to bind the address.
pub async fn serve(
    address: SocketAddr,
    mut listener: Option<TcpListener>,
    boards: TableViews,
    matches: MatchScores,
    timeline: Timeline,
) {
    let listener = loop {
        if let Some(listener) = listener {
            break listener;
        }
        tokio::time::sleep(RETRY).await;
        listener = TcpListener::bind(address).await.ok();
    };
    tracing::info!("the pages are at http://{}/", listener.local_addr().unwrap_or(address));
    let site = Arc::new(Site {
        boards: boards.clone(),
        matches,
        timeline,
        hall: watch::Sender::default(),
        reading: Mutex::default(),
    });
    tokio::spawn(update_hall_feed(site.clone()));
    let routes = Router::new()
        .route("/", get(async || page()))
        .route(
            "/board/{number}",
            get(async |site, Path(number)| board_resource(site, Path((number, "clock".to_owned()))).await),
        )
        .route("/board/{number}/{part}", get(board_resource))
        .route("/feed", get(hall_feed))
        .route("/matches", get(match_scores))
        .route("/feed/{number}/{viewer}", get(board_feed))
        .route("/assets/{name}", get(asset))
        .fallback(async || NOT_FOUND)
        .layer(axum::middleware::map_response(add_headers));
    connections::accept_all(listener, routes.with_state(site), boards).await;
}

async fn add_headers(mut response: Response) -> Response {
    let headers = response.headers_mut();
    headers.insert(
        header::CONTENT_SECURITY_POLICY,
        HeaderValue::from_static("default-src 'self'; img-src data:"),
    );
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-cache"));
    response
}

fn page() -> Response {
    axum::response::Html(PAGE).into_response()
}

async fn asset(Path(name): Path<String>) -> Reply {
    if name == "font.ttf" {
        return Ok((
            [(header::CONTENT_TYPE, "font/ttf"), (header::CACHE_CONTROL, "max-age=86400")],
            dejavu::sans::regular(),
        )
            .into_response());
    }
    let &(_, kind, text) = ASSETS.iter().find(|(known, ..)| *known == name).ok_or(NOT_FOUND)?;
    Ok(([(header::CONTENT_TYPE, kind)], text).into_response())
}

async fn board_resource(State(site): State<Arc<Site>>, Path((number, part)): Path<(u32, String)>) -> Reply {
    let snapshot = site.boards.board(number).ok_or(NOT_FOUND)?.borrow().clone();
    let (file, kind) = match part.as_str() {
        "white" | "black" | "clock" => return Ok(page()),
        "game.pgn" => (part, "text/plain; charset=utf-8"),
        "sheet.pdf" => (Recipient::Organizer.file_name(), "application/pdf"),
        _ => return Err(NOT_FOUND),
    };
    let not_yet =
        (StatusCode::NOT_FOUND, "This board has no finished game, or its sheets are still being made.\n");
    let folder = snapshot.folder.as_ref().filter(|_| snapshot.view.ending.is_some()).ok_or(not_yet)?;
    let _lock = site.reading.lock().await;
    Ok(([(header::CONTENT_TYPE, kind)], tokio::fs::read(folder.join(file)).await.map_err(|_| not_yet)?)
        .into_response())
}

async fn board_feed(State(site): State<Arc<Site>>, Path((number, viewer)): Path<(u32, String)>) -> Reply {
    let viewer = match viewer.as_str() {
        "white" => Viewer::Player(Color::White),
        "black" => Viewer::Player(Color::Black),
        "both" => Viewer::BothPlayers,
        _ => return Err(NOT_FOUND),
    };
    let (mut snapshots, timeline) = (site.boards.board(number).ok_or(NOT_FOUND)?, site.timeline);
    snapshots.mark_changed();
    let messages = stream::unfold(snapshots, move |mut snapshots| async move {
        if let Ok(Err(_)) = tokio::time::timeout(FEED_INTERVAL, snapshots.changed()).await {
            return None;
        }
        let snapshot = snapshots.borrow_and_update().clone();
        let json = serde_json::to_string(&Board::of(number, &snapshot, viewer, timeline.now())).ok()?;
        Some((Ok::<_, Infallible>(Event::default().data(json)), snapshots))
    });
    Ok(Sse::new(messages).into_response())
}

async fn hall_feed(State(site): State<Arc<Site>>) -> Response {
    let messages = stream::unfold(site.hall.subscribe(), |mut hall| async {
        hall.changed().await.ok()?;
        let event = Event::default().data(hall.borrow_and_update().as_str());
        Some((Ok::<_, Infallible>(event), hall))
    });
    Sse::new(messages).into_response()
}

/// The hall's page asks for this now and then. A second feed would take one of a browser's few connections.
async fn match_scores(State(site): State<Arc<Site>>) -> Response {
    let lines: Vec<_> = site.matches.borrow().iter().map(MatchLine::of).collect();
    ([(header::CONTENT_TYPE, "application/json")], serde_json::to_string(&lines).unwrap_or_default())
        .into_response()
}

async fn update_hall_feed(site: Arc<Site>) {
    loop {
        tokio::time::sleep(FEED_INTERVAL).await;
        if site.hall.receiver_count() > 0 {
            let snapshots = site.boards.snapshots();
            let now = site.timeline.now();
            let mut boards: Vec<_> = snapshots
                .iter()
                .map(|(number, snapshot)| Board::of(*number, snapshot, Viewer::Hall, now))
                .collect();
            boards.sort_by_key(|board| board.attention.is_empty());
            site.hall.send_replace(serde_json::to_string(&boards).unwrap_or_default());
        }
    }
}
