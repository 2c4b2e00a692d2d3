//! The arbiter's listener. It serves the arbiter's page, the tables' pages with buttons, and the HTTP API.
//!
//! `guard` decides who may reach each route. A handler that a table's screen can reach also limits what the screen
//! may do, and the routes of links check their own tokens.

mod api;
mod earlier_games;
mod failure;
mod guard;
mod hosts;
mod sign_in;
mod tls;
mod tries;

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::{Path, State};
use axum::middleware::{from_fn_with_state, map_response};
use axum::response::Html;
use axum::routing::get;
use hosts::Hosts;
use tls::Certificate;
use tokio::net::TcpListener;
use tries::Tries;

use super::web::{self, Feed, Server, Share, Site, Viewer};
use crate::api::HallHandle;
use crate::config::ArbiterPage;
use crate::daemon::access::{Access, PageAddress};
use crate::daemon::storage::StateDir;
use crate::daemon::timeline::Timeline;

const PAGE: &str = include_str!("../web/pages/arbiter/page.html");

/// What the listener needs of the rest of the daemon.
#[derive(Clone)]
pub struct Parts {
    pub site: Arc<Site>,
    pub hall: HallHandle,
    pub access: Access,
    pub state_dir: StateDir,
    pub timeline: Timeline,
    pub share: Share,
}

/// What the handlers share.
struct Context {
    parts: Parts,
    hosts: Hosts,
    tries: Mutex<Tries>,
}

/// Serves the page in a task of the present runtime. If that cannot be done now, the games go on without it,
/// `sign-in` says why, and the task keeps trying.
pub async fn start(settings: ArbiterPage, parts: Parts) {
    let mut opened = open(&settings, &parts).await;
    if let Err(fault) = &opened {
        tracing::warn!("{fault}");
    }
    tokio::spawn(async move {
        loop {
            if let Ok((listener, server)) = opened {
                return web::accept_all(listener, server).await;
            }
            tokio::time::sleep(web::RETRY).await;
            opened = open(&settings, &parts).await;
        }
    });
}

async fn open(settings: &ArbiterPage, parts: &Parts) -> Result<(TcpListener, Server), String> {
    let note = |fault: String| {
        let fault = format!("cannot serve the arbiter's page: {fault}");
        parts.access.set_address(Err(fault.clone()));
        fault
    };
    let listener = bind(settings).await.map_err(note)?;
    let port = listener.local_addr().map_or(settings.listen.port(), |address| address.port());
    let mut hosts = Hosts::new(settings, port);
    let certificate = settings.uses_https().then(|| Certificate::load(settings, &hosts, &parts.state_dir));
    let certificate = certificate.transpose().map_err(note)?;
    if let Some(Certificate { leaf, fingerprint: None, .. }) = &certificate {
        hosts.accept_names_in(leaf.clone());
    }
    let origin = hosts.origin();
    tracing::info!("the arbiter's page is at {origin}/, and `boardkeeper sign-in NAME` gives a link to it");
    let (tls, fingerprint) = certificate.map(|own| (own.acceptor, own.fingerprint)).unzip();
    parts.access.set_address(Ok(PageAddress { origin, fingerprint: fingerprint.flatten() }));
    let context = Arc::new(Context { parts: parts.clone(), hosts, tries: Mutex::default() });
    Ok((
        listener,
        Server { routes: routes(context), tls, boards: parts.site.boards.clone(), share: parts.share },
    ))
}

async fn bind(ArbiterPage { listen, takes_any_port, .. }: &ArbiterPage) -> Result<TcpListener, String> {
    let listener = match TcpListener::bind(listen).await {
        Err(_) if *takes_any_port => TcpListener::bind(SocketAddr::new(listen.ip(), 0)).await,
        listener => listener,
    };
    listener.map_err(|error| {
        format!("cannot listen on {listen} ({error}); stop what uses it, or set listen in [arbiter]")
    })
}

fn routes(context: Arc<Context>) -> Router {
    let arbiters_feed =
        async |State(context): State<Arc<Context>>, Path(number): Path<String>, feed: Feed| {
            context.parts.site.board_feed(&number, Viewer::Arbiter, feed)
        };
    let for_members = Router::new()
        .route("/", get(Html(PAGE)))
        .route("/feed/{number}/arbiter", get(arbiters_feed))
        .merge(api::routes())
        .fallback(failure::no_such_route)
        .with_state(context.clone())
        .merge(context.parts.site.clone().routes())
        .layer(from_fn_with_state(context.clone(), guard::require_sign_in));
    let for_links = sign_in::routes().merge(earlier_games::routes()).with_state(context.clone());
    for_members
        .merge(for_links)
        .layer(from_fn_with_state(context, guard::require_own_origin))
        .layer(map_response(guard::add_headers))
        .layer(map_response(web::add_headers))
}
