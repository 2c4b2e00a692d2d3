//! LiveChess's API, for the programs that were written for it. It is live, and can change nothing in the hall.

mod boards;
mod feed;
mod session;
mod tournaments;

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::extract::ws::WebSocketUpgrade;
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Json, Router};
use futures_util::FutureExt;
use session::Session;
use tokio::sync::Semaphore;
use tournaments::Tournaments;

use super::web::{self, ConnectionHandle, Server, Share};
use crate::api::{HallHandle, TableViews};
use crate::config::LiveChess;
use crate::daemon::timeline::Timeline;
use crate::text::quoted;

const MOST_CLIENTS: usize = 32;
const LARGEST_MESSAGE: usize = 4 << 10;

struct Context {
    origins: Vec<String>,
    boards: TableViews,
    timeline: Timeline,
    clients: Arc<Semaphore>,
    has_logged_a_refusal: AtomicBool,
}

pub async fn start(
    LiveChess { listen, origins }: LiveChess,
    boards: TableViews,
    hall: HallHandle,
    timeline: Timeline,
    share: Share,
) {
    let clients = Arc::new(Semaphore::new(MOST_CLIENTS));
    let context = Arc::new(Context {
        origins,
        boards: boards.clone(),
        timeline,
        clients,
        has_logged_a_refusal: AtomicBool::new(false),
    });
    let eboards = async |State(context): State<Arc<Context>>| {
        Json(boards::eboards(&context.boards, context.timeline.now()))
    };
    let routes = Router::new()
        .route("/api/v1.0", get(connect))
        .route("/api/v1.0/", get(connect))
        .route("/api/v1.0/eboards", get(eboards))
        .with_state(context.clone())
        .merge(Tournaments::new(hall, boards.clone(), timeline).routes())
        .fallback(async || {
            (
                StatusCode::NOT_FOUND,
                "This is boardkeeper's copy of LiveChess's API. The boards are at /api/v1.0/eboards\n",
            )
        })
        .layer(from_fn_with_state(context, require_known_origin));
    web::serve(listen, "LiveChess's API", "[livechess]", Server { routes, tls: None, boards, share }).await;
}

async fn connect(
    State(context): State<Arc<Context>>,
    Extension(connection): Extension<ConnectionHandle>,
    upgrade: WebSocketUpgrade,
) -> Response {
    let Ok(place) = context.clients.clone().try_acquire_owned() else {
        return (
            StatusCode::SERVICE_UNAVAILABLE,
            format!("There are {MOST_CLIENTS} clients already. Close one of them.\n"),
        )
            .into_response();
    };
    connection.mark_needed();
    let session = Session::new(context.boards.clone(), context.timeline);
    upgrade
        .read_buffer_size(LARGEST_MESSAGE)
        .max_frame_size(LARGEST_MESSAGE)
        .max_message_size(LARGEST_MESSAGE)
        .on_upgrade(async move |socket| {
            connection.continue_with(session.run(socket).map(|_| drop(place)).boxed());
        })
}

/// A browser lets any site's page reach this port, and says which site that is. A program names no origin.
async fn require_known_origin(State(context): State<Arc<Context>>, request: Request, next: Next) -> Response {
    let [host, origin] = [header::HOST, header::ORIGIN].map(|name| {
        request.headers().get(name).map(|value| value.to_str().unwrap_or_default().to_lowercase())
    });
    if !host.is_none_or(|host| is_local_name(&host)) {
        return (StatusCode::FORBIDDEN, "Use this computer's address, or localhost.\n").into_response();
    }
    let Some(origin) = origin else {
        return next.run(request).await;
    };
    let Some(allowed) = HeaderValue::from_str(&origin).ok().filter(|_| context.origins.contains(&origin))
    else {
        let refusal = format!(
            "a page from {} may not use LiveChess's API; to allow it, add that to origins in [livechess]",
            quoted(&origin)
        );
        if !context.has_logged_a_refusal.swap(true, Ordering::Relaxed) {
            tracing::warn!("{refusal}");
        }
        return (StatusCode::FORBIDDEN, refusal).into_response();
    };
    let mut response = if request.method() == Method::OPTIONS {
        [("access-control-allow-private-network", "true"), ("access-control-allow-headers", "*")]
            .into_response()
    } else {
        next.run(request).await
    };
    response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, allowed);
    response.headers_mut().insert(header::VARY, HeaderValue::from_static("origin"));
    response
}

/// A site could make its own name lead to this computer, and its page would then name no origin.
fn is_local_name(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.parse::<IpAddr>().is_ok() || name.rsplit_once('.').is_none_or(|(_, domain)| domain == "local")
    })
}
