//! Exchanges a link for a cookie.

use std::sync::{Arc, PoisonError};

use axum::extract::{Path, State};
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::{Extension, Router};
use cookie::{Cookie, SameSite};

use super::Context;
use super::failure::{self, ErrorName};
use crate::api::Member;
use crate::daemon::access::Purpose;
use crate::daemon::frontends::web::ConnectionHandle;

/// Browsers keep no cookie for longer than this.
const COOKIE_DAYS: i64 = 400;

pub fn routes() -> Router<Arc<Context>> {
    Router::new().route("/sign-in/{token}", get(open_link))
}

/// Returns the token in the request's cookie.
pub fn session_in(headers: &HeaderMap, context: &Context) -> Option<String> {
    let lines = headers.get_all(header::COOKIE).into_iter().filter_map(|line| line.to_str().ok());
    let own =
        lines.flat_map(Cookie::split_parse).flatten().find(|cookie| cookie.name() == cookie_name(context))?;
    Some(own.value().to_owned())
}

/// Why a link is not accepted.
pub enum BadLink {
    Unknown,
    TooManyTries,
}

impl IntoResponse for BadLink {
    fn into_response(self) -> Response {
        match self {
            Self::Unknown => failure::page(
                ErrorName::NotSignedIn,
                "This link no longer works",
                "A link works for ten minutes, and a link for signing in works only once. Ask for a new one.",
            ),
            Self::TooManyTries => failure::page(
                ErrorName::TooManyTries,
                "Too many wrong links",
                "Wait a minute, and then open your link again.",
            ),
        }
    }
}

/// Returns whom a link is for. A wrong one counts against the address that it came from.
pub fn check_link(
    token: &str,
    purpose: Purpose,
    from: &ConnectionHandle,
    context: &Context,
) -> Result<Member, BadLink> {
    let (mut tries, now) =
        (context.tries.lock().unwrap_or_else(PoisonError::into_inner), context.parts.timeline.now());
    if tries.are_used_up(from.peer, now) {
        return Err(BadLink::TooManyTries);
    }
    context.parts.access.holder(token, purpose).ok_or_else(|| {
        tries.count_wrong(from.peer, now);
        BadLink::Unknown
    })
}

async fn open_link(
    State(context): State<Arc<Context>>,
    Path(token): Path<String>,
    Extension(connection): Extension<ConnectionHandle>,
    method: Method,
    headers: HeaderMap,
) -> Result<Response, BadLink> {
    check_link(&token, Purpose::SignIn, &connection, &context)?;
    // A program that only checks links must not use this one up.
    if method == Method::HEAD {
        return Ok(StatusCode::OK.into_response());
    }
    let former = session_in(&headers, &context);
    let (member, session) =
        context.parts.access.redeem(&token, former.as_deref()).await.ok_or(BadLink::Unknown)?;
    // A stricter `SameSite` would hold the cookie back from the redirection, if the link was in a message.
    let cookie = Cookie::build((cookie_name(&context), session))
        .path("/")
        .http_only(true)
        .secure(context.hosts.uses_https)
        .same_site(SameSite::Lax)
        .max_age(cookie::time::Duration::days(COOKIE_DAYS));
    let page = member.board.map_or("/".to_owned(), |board| format!("/board/{board}"));
    Ok(([(header::SET_COOKIE, cookie.to_string())], Redirect::to(&page)).into_response())
}

/// A browser shares its cookies among all the ports of a host, so each listener needs a name of its own.
fn cookie_name(context: &Context) -> String {
    format!("boardkeeper-{}", context.hosts.port)
}
