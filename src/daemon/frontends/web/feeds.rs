//! Sends a page its messages, over a WebSocket or as server-sent events.
//!
//! A browser opens only six ordinary connections to one server, so the pages prefer WebSockets. Some browsers
//! refuse those to a server whose certificate they do not know, and then fall back on the events.

use std::convert::Infallible;
use std::pin::pin;

use axum::extract::FromRequestParts;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::future::{BoxFuture, Shared};
use futures_util::stream::BoxStream;
use futures_util::{FutureExt, StreamExt};

use super::ConnectionHandle;

/// A page sends nothing but the protocol's own small frames.
const LARGEST_FRAME: usize = 256;

/// If a request has this among its extensions, its feed ends when this future does.
#[derive(Clone)]
pub struct FeedEnd(pub Shared<BoxFuture<'static, ()>>);

pub struct Feed {
    upgrade: Option<WebSocketUpgrade>,
    connection: ConnectionHandle,
    end: Option<FeedEnd>,
}

impl<S: Send + Sync> FromRequestParts<S> for Feed {
    type Rejection = (StatusCode, &'static str);

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Self::Rejection> {
        let upgrade = WebSocketUpgrade::from_request_parts(parts, state).await.ok();
        // A browser lets a page of any site open a WebSocket, and leaves it to the server to refuse.
        if upgrade.is_some() && is_from_another_host(&parts.headers) {
            return Err((StatusCode::FORBIDDEN, "Only boardkeeper's own pages may open this feed.\n"));
        }
        let connection = parts.extensions.remove().ok_or((StatusCode::INTERNAL_SERVER_ERROR, ""))?;
        Ok(Self { upgrade, connection, end: parts.extensions.remove() })
    }
}

impl Feed {
    /// The next message is asked for only when the browser has taken the last, so a stalled one costs nothing.
    pub fn send(self, mut messages: BoxStream<'static, String>) -> Response {
        let Self { upgrade, connection, end } = self;
        connection.mark_needed();
        if let Some(FeedEnd(end)) = end {
            messages = messages.take_until(end).boxed();
        }
        let Some(upgrade) = upgrade else {
            return Sse::new(messages.map(|text| Ok::<_, Infallible>(Event::default().data(text))))
                .into_response();
        };
        upgrade
            .read_buffer_size(LARGEST_FRAME)
            .max_frame_size(LARGEST_FRAME)
            .max_message_size(LARGEST_FRAME)
            .on_upgrade(async move |socket| connection.continue_with(send_all(socket, messages).boxed()))
    }
}

async fn send_all(mut socket: WebSocket, messages: BoxStream<'static, String>) {
    let mut messages = pin!(messages);
    loop {
        let goes_on = tokio::select! {
            message = messages.next() => match message {
                Some(text) => socket.send(Message::text(text)).await.is_ok(),
                None => false,
            },
            heard = socket.recv() => matches!(heard, Some(Ok(Message::Ping(_) | Message::Pong(_)))),
        };
        if !goes_on {
            return;
        }
    }
}

fn is_from_another_host(headers: &HeaderMap) -> bool {
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    text(header::ORIGIN)
        .is_some_and(|origin| origin.split_once("://").map(|(_, host)| host) != text(header::HOST))
}
