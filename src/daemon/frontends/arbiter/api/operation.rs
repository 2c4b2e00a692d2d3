//! Turns a typed handler into a route: it limits and parses the request, and keeps what OpenAPI must say of it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, to_bytes};
use axum::extract::{Path, Query, Request, State};
use axum::http::{HeaderMap, Method, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, on};
use axum::{Extension, Json, Router};
use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Caller, Download, ROOT};
use crate::api::Member;
use crate::daemon::frontends::arbiter::Context;
use crate::daemon::frontends::arbiter::failure::{ErrorName, Failure};
use crate::game::Revision;
use crate::table::Seen;
use crate::text::one_line;

const LARGEST_BODY: usize = 64 << 10;
/// The limit for a request that carries files.
const LARGEST_UPLOAD: usize = 8 << 20;
const LONGEST_UPLOAD: Duration = Duration::from_mins(1);
/// A complaint about a body can quote it, and is cut to this many characters.
const LONGEST_COMPLAINT: usize = 300;

type Answer = BoxFuture<'static, Result<Response, Failure>>;
type Describe = fn(&mut SchemaGenerator) -> Schema;

/// What was sent with a request.
enum Arguments {
    Query(Uri),
    Body(Value),
}

pub struct Operation {
    pub method: Method,
    pub path: String,
    pub summary: &'static str,
    pub input: Describe,
    /// An operation that answers with a file has none.
    pub output: Option<Describe>,
    pub largest_body: usize,
    handler: Box<dyn Fn(Caller, Arguments) -> Result<Answer, Failure> + Send + Sync>,
}

/// This is the input of an operation that needs none.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Nothing {}

/// A command for a board or a game may have these beside its own arguments.
#[derive(Deserialize, JsonSchema)]
pub struct SeenArguments {
    /// The id of the game that you saw, or an empty text if none had begun. The command is refused if it would change another game.
    game: Option<String>,
    /// The revision of the game that you saw. The command is refused if anybody has acted on the game since, or if it has had an incident or a result.
    revision: Option<u32>,
}

pub trait Output: Send + 'static {
    const SCHEMA: Option<Describe>;

    fn respond(self) -> Response;
}

impl<T: Serialize + JsonSchema + Send + 'static> Output for T {
    const SCHEMA: Option<Describe> = Some(SchemaGenerator::subschema_for::<T>);

    fn respond(self) -> Response {
        Json(self).into_response()
    }
}

impl Output for Download {
    const SCHEMA: Option<Describe> = None;

    fn respond(self) -> Response {
        self.into_response()
    }
}

#[derive(Default)]
pub struct Operations(pub Vec<Operation>);

impl Operations {
    /// The input is taken from the query.
    pub fn get<
        I: DeserializeOwned + JsonSchema,
        O: Output,
        F: Future<Output = Result<O, Failure>> + Send + 'static,
    >(
        &mut self,
        path: &str,
        summary: &'static str,
        handler: impl Fn(Caller, I) -> F + Send + Sync + 'static,
    ) {
        self.add(Method::GET, path, summary, handler);
    }

    /// The input is taken from the body, which is a JSON object.
    pub fn post<
        I: DeserializeOwned + JsonSchema,
        O: Output,
        F: Future<Output = Result<O, Failure>> + Send + 'static,
    >(
        &mut self,
        path: &str,
        summary: &'static str,
        handler: impl Fn(Caller, I) -> F + Send + Sync + 'static,
    ) {
        self.add(Method::POST, path, summary, handler);
    }

    /// Lets the operation that was added last take files.
    pub fn allow_upload(&mut self) {
        self.0.last_mut().into_iter().for_each(|last| last.largest_body = LARGEST_UPLOAD);
    }

    fn add<
        I: DeserializeOwned + JsonSchema,
        O: Output,
        F: Future<Output = Result<O, Failure>> + Send + 'static,
    >(
        &mut self,
        method: Method,
        path: &str,
        summary: &'static str,
        handler: impl Fn(Caller, I) -> F + Send + Sync + 'static,
    ) {
        let handler =
            move |caller, arguments| Ok(handler(caller, parse(arguments)?).map_ok(O::respond).boxed());
        self.0.push(Operation {
            method,
            path: format!("{ROOT}{path}"),
            summary,
            input: I::json_schema,
            output: O::SCHEMA,
            largest_body: LARGEST_BODY,
            handler: Box::new(handler),
        });
    }

    pub(in crate::daemon::frontends::arbiter) fn into_router(self) -> Router<Arc<Context>> {
        self.0.into_iter().map(Arc::new).fold(Router::new(), |router, operation| {
            let filter = if operation.method == Method::GET { MethodFilter::GET } else { MethodFilter::POST };
            let path = operation.path.clone();
            let handle = move |State(context),
                               Extension(member): Extension<Member>,
                               in_path: Option<Path<BTreeMap<String, String>>>,
                               request| {
                let in_path = in_path.map(|Path(parts)| parts).unwrap_or_default();
                operation.handle(Caller { in_path, ..Caller::new(context, member) }, request)
            };
            router.route(&path, on(filter, handle))
        })
    }
}

impl Operation {
    /// Whether this is a command for one board or one game.
    pub fn takes_what_was_seen(&self) -> bool {
        self.method == Method::POST && self.path.contains('{')
    }

    async fn handle(self: Arc<Self>, mut caller: Caller, request: Request) -> Result<Response, Failure> {
        let (parts, body) = request.into_parts();
        caller.host = parts
            .headers
            .get(header::HOST)
            .and_then(|host| host.to_str().ok())
            .unwrap_or_default()
            .to_owned();
        if self.method == Method::GET {
            return (self.handler)(caller, Arguments::Query(parts.uri))?.await;
        }
        let mut object = read_object(&parts.headers, body, self.largest_body).await?;
        if self.takes_what_was_seen() {
            let seen = ["game", "revision"].into_iter().filter_map(|key| object.remove_entry(key)).collect();
            let SeenArguments { game, revision } = parse(Arguments::Body(Value::Object(seen)))?;
            caller.seen = Seen { game, revision: revision.map(Revision) };
        }
        let (site, name) = (caller.context.parts.site.clone(), caller.member.name.clone());
        let answer = (self.handler)(caller, Arguments::Body(Value::Object(object)))?;
        // A command has its own task, because it must not stop half way if the phone leaves the network.
        let outcome = tokio::spawn(async move {
            let response = answer.await?;
            tracing::info!("{name} has sent {}", parts.uri.path());
            site.refresh_hall();
            Ok(response)
        });
        outcome.await.unwrap_or_else(|_| {
            Err(ErrorName::Failed.because("boardkeeper failed at this command; report the fault"))
        })
    }
}

/// A form on another site can send text, but not JSON, so the type is part of the guard.
async fn read_object(headers: &HeaderMap, body: Body, limit: usize) -> Result<Map<String, Value>, Failure> {
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if !text(header::CONTENT_TYPE)
        .split(';')
        .next()
        .unwrap_or_default()
        .trim()
        .eq_ignore_ascii_case("application/json")
    {
        return Err(ErrorName::NotJson.because("send a JSON object, with Content-Type: application/json"));
    }
    let too_large = || {
        let reason = format!(
            "the request has more than {} KiB; check that it is the right one, or split it",
            limit >> 10
        );
        ErrorName::TooLarge.because(reason)
    };
    if text(header::CONTENT_LENGTH).parse().is_ok_and(|length: usize| length > limit) {
        return Err(too_large());
    }
    let bytes = tokio::time::timeout(LONGEST_UPLOAD, to_bytes(body, limit)).await;
    let bytes = bytes.map_err(|_| "the request took over a minute to arrive; send it again".to_owned())?;
    match &bytes.map_err(|_| too_large())?[..] {
        [] => Ok(Map::new()),
        bytes => serde_json::from_slice(bytes)
            .map_err(|error| complaint(&format!("the body is not a JSON object ({error})"))),
    }
}

fn parse<I: DeserializeOwned>(arguments: Arguments) -> Result<I, Failure> {
    match arguments {
        Arguments::Query(uri) => {
            Query::try_from_uri(&uri).map(|Query(input)| input).map_err(|error| complaint(&error.body_text()))
        }
        Arguments::Body(body) => serde_json::from_value(body).map_err(|error| complaint(&error.to_string())),
    }
}

fn complaint(text: &str) -> Failure {
    let text: String = one_line(text).chars().take(LONGEST_COMPLAINT).collect();
    format!("{text}; {ROOT}/openapi.json has the arguments of each route").into()
}
