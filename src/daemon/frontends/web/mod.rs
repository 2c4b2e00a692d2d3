//! The displays' listener. Its pages can only show the boards, because it has no `HallHandle`.
//!
//! The other listeners are built from the same parts.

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
pub(super) use connections::{ConnectionHandle, Server, Share, accept_all};
pub(super) use display::{MatchLine, Viewer};
pub(super) use feeds::{Feed, FeedEnd};
pub use site::Site;
pub(super) use site::{NOT_FOUND, add_headers};
use tokio::net::TcpListener;

/// An address that is in use is tried again this often.
pub(super) const RETRY: Duration = Duration::from_secs(2);

/// Serves the displays' pages in a task of the present runtime.
pub async fn start(address: SocketAddr, site: Arc<Site>, share: Share) -> Option<SocketAddr> {
    let boards = site.boards.clone();
    let routes = site.routes().route("/", get(Html(site::PAGE))).fallback(async || NOT_FOUND);
    let routes = routes.layer(axum::middleware::map_response(add_headers));
    serve(address, "pages", "[web]", Server { routes, tls: None, boards, share }).await
}

/// Returns the address if it is free now. Otherwise a task keeps trying to get it. The log says `what` is served,
/// and which `section` of the configuration has the address.
pub(super) async fn serve(
    address: SocketAddr,
    what: &'static str,
    section: &str,
    server: Server,
) -> Option<SocketAddr> {
    let complain = |error: &_| {
        tracing::warn!(
            "cannot serve {what} on {address} ({error}); stop what uses it, or set listen in {section}"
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
        tracing::info!("serving {what} at http://{}/", listener.local_addr().unwrap_or(address));
        accept_all(listener, server).await;
    });
    bound
}
