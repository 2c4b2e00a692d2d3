//! The displays' listener. Its pages can only show the boards, because it has no `HallHandle`.
//!
//! The arbiter's listener is built from the same parts, and adds those that command.

pub(super) mod assets;
mod connections;
mod display;
mod feeds;
mod site;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::response::Html;
use axum::routing::get;
pub(super) use connections::{ConnectionHandle, Server, accept_all};
pub(super) use display::Viewer;
pub(super) use feeds::{Feed, FeedEnd};
pub use site::Site;
pub(super) use site::{NOT_FOUND, add_headers};
use tokio::net::TcpListener;

/// An address that is in use is tried again this often.
pub(super) const RETRY: Duration = Duration::from_secs(2);

/// Serves the pages in a task of the present runtime, and returns their address if it is free now. Otherwise the
/// task keeps trying to get it. `quarters` is this listener's share of the connections.
pub async fn start(address: SocketAddr, site: Arc<Site>, quarters: usize) -> Option<SocketAddr> {
    let complain = |error: &_| {
        tracing::warn!(
            "cannot serve pages on {address} ({error}); stop what uses it, or set listen in [web]"
        );
    };
    let mut listener = TcpListener::bind(address).await.inspect_err(complain).ok();
    let bound = listener.as_ref().and_then(|listener| listener.local_addr().ok());
    tokio::spawn(async move {
        let listener = loop {
            if let Some(listener) = listener {
                break listener;
            }
            tokio::time::sleep(RETRY).await;
            listener = TcpListener::bind(address).await.ok();
        };
        tracing::info!("the pages are at http://{}/", listener.local_addr().unwrap_or(address));
        let boards = site.boards.clone();
        let routes = site.routes().route("/", get(Html(site::PAGE))).fallback(async || NOT_FOUND);
        let routes = routes.layer(axum::middleware::map_response(add_headers));
        accept_all(listener, Server { routes, tls: None, boards, quarters }).await;
    });
    bound
}
