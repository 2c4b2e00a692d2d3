//! Why a request was not carried out, as HTTP tells it.

use axum::Json;
use axum::http::{StatusCode, Uri};
use axum::response::{Html, IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;

use crate::api::Error;
use crate::daemon::frontends::web;
use crate::table::Refusal;
use crate::text::one_line;

/// The body of every answer of the API whose status is not 200.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Failure {
    pub error: ErrorName,
    /// This names the cause and the cure.
    pub reason: String,
}

/// The names that D-Bus has too mean the same there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub enum ErrorName {
    BadArgument,
    WrongPhase,
    BoardDiffers,
    NeedsArbiter,
    GameChanged,
    StaleView,
    OutOfReach,
    Failed,
    NotSignedIn,
    Forbidden,
    NotFound,
    WrongMethod,
    NotJson,
    TooLarge,
    TooManyTries,
}

impl ErrorName {
    pub fn because(self, reason: impl Into<String>) -> Failure {
        Failure { error: self, reason: reason.into() }
    }

    fn status(self) -> StatusCode {
        match self {
            Self::BadArgument => StatusCode::BAD_REQUEST,
            Self::WrongPhase
            | Self::BoardDiffers
            | Self::NeedsArbiter
            | Self::GameChanged
            | Self::StaleView => StatusCode::CONFLICT,
            Self::OutOfReach | Self::Failed => StatusCode::FAILED_DEPENDENCY,
            Self::NotSignedIn => StatusCode::UNAUTHORIZED,
            Self::Forbidden => StatusCode::FORBIDDEN,
            Self::NotFound => StatusCode::NOT_FOUND,
            Self::WrongMethod => StatusCode::METHOD_NOT_ALLOWED,
            Self::NotJson => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            Self::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::TooManyTries => StatusCode::TOO_MANY_REQUESTS,
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let name = match error {
            Error::Refused(Refusal::BadArgument(_)) => ErrorName::BadArgument,
            Error::Refused(Refusal::WrongPhase(_)) => ErrorName::WrongPhase,
            Error::Refused(Refusal::BoardDiffers(_)) => ErrorName::BoardDiffers,
            Error::Refused(Refusal::NeedsArbiter(_)) => ErrorName::NeedsArbiter,
            Error::Refused(Refusal::GameChanged) => ErrorName::GameChanged,
            Error::Refused(Refusal::StaleView) => ErrorName::StaleView,
            Error::Refused(Refusal::OutOfReach(_)) => ErrorName::OutOfReach,
            Error::Failed(_) => ErrorName::Failed,
        };
        name.because(error.to_string())
    }
}

/// A workflow fails either with the hall's answer, or because of what it was given.
impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        error.downcast::<Error>().map_or_else(|other| one_line(&format!("{other:#}")).into(), Self::from)
    }
}

/// The parsers of what an arbiter types complain in plain text.
impl From<String> for Failure {
    fn from(complaint: String) -> Self {
        ErrorName::BadArgument.because(complaint)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.error.status(), Json(self)).into_response()
    }
}

/// Tells a person why a page is not shown. It has nothing of the hall in it, not even a style sheet.
pub fn page(error: ErrorName, title: &'static str, advice: &'static str) -> Response {
    let page = format!(
        "<!doctype html><html lang=\"en\"><meta charset=\"utf-8\">\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
         <meta name=\"color-scheme\" content=\"light dark\"><link rel=\"icon\" href=\"data:,\"><title>{title}</title>\
         <main style=\"max-width: 30em; margin: 20vh auto; padding: 1em; font: 1.1em/1.5 system-ui, sans-serif\">\
         <h1>{title}</h1><p>{advice}</p></main></html>"
    );
    let policy =
        [("content-security-policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:")];
    (error.status(), policy, Html(page)).into_response()
}

pub async fn no_such_route(address: Uri) -> Response {
    if address.path().starts_with("/api/") {
        ErrorName::NotFound.because("there is no such route; /api/v1/openapi.json lists them").into_response()
    } else {
        web::NOT_FOUND.into_response()
    }
}
