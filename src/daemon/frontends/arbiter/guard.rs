//! Decides which requests get any further: where they come from, who sent them, and what a table's screen may reach.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use futures_util::FutureExt;

use super::failure::{self, ErrorName};
use super::{Context, api, sign_in};
use crate::daemon::access::Purpose;
use crate::daemon::frontends::web::{ConnectionHandle, FeedEnd};

/// Another site must not be able to use an arbiter's browser, either directly or by giving its own name to this
/// computer's address.
pub async fn require_own_origin(
    State(context): State<Arc<Context>>,
    request: Request,
    next: Next,
) -> Response {
    let headers = request.headers();
    let Some(own) = text(headers, header::HOST.as_str()).and_then(|host| context.hosts.origin_for(host))
    else {
        let reason =
            "this computer is not known by that name; use its address, or add the name to hosts in [arbiter]";
        return ErrorName::Forbidden.because(reason).into_response();
    };
    let is_other_origin =
        text(headers, header::ORIGIN.as_str()).is_some_and(|origin| !origin.eq_ignore_ascii_case(&own));
    // A browser names no origin when it fetches a script or a picture. A link from elsewhere may be followed.
    let is_other_site = matches!(text(headers, "sec-fetch-site"), Some("cross-site" | "same-site"));
    let follows_a_link =
        request.method() == Method::GET && text(headers, "sec-fetch-dest") == Some("document");
    if is_other_origin || (is_other_site && !follows_a_link) {
        return ErrorName::Forbidden
            .because("only this listener's own pages may send it requests")
            .into_response();
    }
    next.run(request).await
}

/// A request that is let through has its [`Member`](crate::api::Member) among its extensions.
pub async fn require_sign_in(
    State(context): State<Arc<Context>>,
    mut request: Request,
    next: Next,
) -> Response {
    let (access, path) = (context.parts.access.clone(), request.uri().path());
    let signed_in = sign_in::session_in(request.headers(), &context)
        .and_then(|session| Some((access.holder(&session, Purpose::Session)?, session)));
    let Some((member, session)) = signed_in else {
        return not_signed_in(path);
    };
    if let Some(board) = member.board.filter(|&board| !is_for_the_screen(path, board)) {
        return if path == "/" {
            Redirect::to(&format!("/board/{board}")).into_response()
        } else {
            ErrorName::Forbidden
                .because(format!("this screen is only for the players at board {board}"))
                .into_response()
        };
    }
    request.extensions().get().map(ConnectionHandle::mark_needed);
    request.extensions_mut().insert(member);
    request.extensions_mut().insert(FeedEnd(async move { access.ended(&session).await }.boxed().shared()));
    next.run(request).await
}

pub async fn add_headers(mut response: Response) -> Response {
    let headers = response.headers_mut();
    for (name, value) in [
        (header::X_FRAME_OPTIONS, "DENY"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        headers.entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

fn is_for_the_screen(path: &str, board: u32) -> bool {
    let is_own = |number: &str| number == board.to_string();
    match path.split('/').skip(1).collect::<Vec<_>>()[..] {
        ["assets", _] | ["api", "v1", "me" | "time-control"] => true,
        ["board", number]
        | ["board", number, "" | "white" | "black" | "clock"]
        | ["board", number, "white" | "black" | "clock", ""]
        | ["feed", number, "white" | "black" | "both"] => is_own(number),
        ["api", "v1", "boards", number, command] => is_own(number) && api::SCREEN_COMMANDS.contains(&command),
        _ => false,
    }
}

fn not_signed_in(path: &str) -> Response {
    if path.starts_with("/api/") {
        let reason = "open a link from `boardkeeper sign-in NAME` first, and send the cookie that it sets";
        return ErrorName::NotSignedIn.because(reason).into_response();
    }
    failure::page(
        ErrorName::NotSignedIn,
        "You are not signed in",
        "Ask an arbiter to invite you from their page, or run <code>boardkeeper sign-in NAME</code> on the computer \
         that has the boards.",
    )
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}
