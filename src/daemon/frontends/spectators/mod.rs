//! The spectators' listener. Its routes have only the delayed [`Broadcast`], so it is safe on the internet.
//!
//! The pages poll. Each answer is made once for all who ask, and one that has not changed costs only its ETag.

mod views;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use ring::digest::{SHA256, digest};
use tokio::sync::watch;

use super::web::{self, assets};
use crate::broadcast::Broadcast;
use crate::daemon::timeline::Timeline;

const PAGE: &str = include_str!("../web/pages/spectators/page.html");
const OVERLAY: &str = include_str!("../web/pages/spectators/overlay.html");
const NOT_FOUND: (StatusCode, &str) =
    (StatusCode::NOT_FOUND, "There is no such page, or its round has not been seated yet.\n");

pub struct Site {
    broadcast: watch::Receiver<Arc<Broadcast>>,
    timeline: Timeline,
    delay: Duration,
    /// These answers were made from that broadcast. They are kept by their paths.
    made: Mutex<(Arc<Broadcast>, BTreeMap<String, Document>)>,
}

#[derive(Clone)]
struct Document {
    kind: &'static str,
    body: Bytes,
    etag: String,
}

impl Site {
    pub fn new(broadcast: watch::Receiver<Arc<Broadcast>>, timeline: Timeline, delay: Duration) -> Self {
        Self { broadcast, timeline, delay, made: Mutex::default() }
    }

    pub fn routes(self) -> Router {
        let asset = async |Path(name): Path<String>| {
            assets::get(&name).filter(|_| !name.starts_with("arbiter/")).ok_or(NOT_FOUND)
        };
        Router::new()
            .route("/", get(Html(PAGE)))
            .route("/overlay/{board}", get(Html(OVERLAY)))
            .route("/assets/{*name}", get(asset))
            .route("/{*path}", get(answer))
            .with_state(Arc::new(self))
            .layer(axum::middleware::map_response(web::add_headers))
    }

    fn document(&self, path: &str) -> Option<Document> {
        let (broadcast, mut made) =
            (self.broadcast.borrow().clone(), self.made.lock().unwrap_or_else(PoisonError::into_inner));
        if !Arc::ptr_eq(&made.0, &broadcast) {
            *made = (broadcast.clone(), BTreeMap::new());
        }
        if let Some(document) = made.1.get(path) {
            return Some(document.clone());
        }
        let (kind, text) = views::at(path, &broadcast, self.delay)?;
        let etag = format!("\"{}\"", hex::encode(&digest(&SHA256, text.as_bytes()).as_ref()[..12]));
        Some(made.1.entry(path.to_owned()).or_insert(Document { kind, body: text.into(), etag }).clone())
    }
}

async fn answer(State(site): State<Arc<Site>>, Path(path): Path<String>, request: HeaderMap) -> Response {
    let Some(Document { kind, body, etag }) = site.document(&path) else {
        return NOT_FOUND.into_response();
    };
    // A proxy that compresses the answer marks its ETag as weak.
    let known = request
        .get_all(header::IF_NONE_MATCH)
        .iter()
        .filter_map(|line| line.to_str().ok())
        .flat_map(|line| line.split(','));
    let is_known = known.map(|tag| tag.trim().trim_start_matches("W/")).any(|tag| tag == etag || tag == "*");
    let headers = [
        (header::ETAG.as_str(), etag),
        (header::ACCESS_CONTROL_ALLOW_ORIGIN.as_str(), "*".to_owned()),
        // The page runs its clocks from this.
        ("boardkeeper-time", site.timeline.delayed(site.delay).millis().to_string()),
    ];
    if is_known {
        (StatusCode::NOT_MODIFIED, headers).into_response()
    } else {
        (headers, [(header::CONTENT_TYPE, kind)], body).into_response()
    }
}
