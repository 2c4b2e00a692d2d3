//! Speaks to Lichess. The token is read here for each request, and gets into nothing that leaves this file.

use std::collections::BTreeMap;
use std::error::Error;
use std::time::Duration;

use reqwest::{Method, RequestBuilder, StatusCode, header, redirect};
use serde::Deserialize;

use crate::api::LichessId;
use crate::config::Lichess;
use crate::daemon::tls::http_client;
use crate::files;
use crate::game::equipment::LichessFault;
use crate::text::one_line;

const TIMEOUT: Duration = Duration::from_secs(30);
const LARGEST_TOKEN_FILE: u64 = files::MIB;
const LARGEST_REPLY: usize = 4 << 20;
/// What the server says is cut to this many characters.
const LONGEST_REASON: usize = 160;
const SCOPE: &str = "study:write";

pub struct Client {
    settings: Lichess,
    http: Option<reqwest::Client>,
}

pub enum Failure {
    /// Lichess wants fewer requests, and may say how long to wait.
    SlowDown(Option<Duration>),
    Fault(LichessFault),
}

impl From<LichessFault> for Failure {
    fn from(fault: LichessFault) -> Self {
        Self::Fault(fault)
    }
}

/// What Lichess has made of one game.
#[derive(Deserialize)]
pub struct Entry {
    /// An error that is about the whole round has no tags.
    #[serde(default)]
    pub tags: BTreeMap<String, serde_json::Value>,
    pub moves: Option<usize>,
    pub error: Option<String>,
}

#[derive(Default, Deserialize)]
struct PushReply {
    games: Option<Vec<Entry>>,
    error: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TokenDetails {
    user_id: String,
    scopes: String,
}

impl Client {
    pub fn new(settings: Lichess) -> Self {
        Self { settings, http: None }
    }

    pub async fn push(&mut self, id: &LichessId, pgn: String) -> Result<Vec<Entry>, Failure> {
        let token = self.token()?;
        let request = self.post(&format!("broadcast/round/{id}/push"))?.bearer_auth(&token).body(pgn);
        let (status, reply) = send(request).await?;
        let PushReply { games, error } = serde_json::from_slice(&reply).unwrap_or_default();
        let games = games.filter(|_| status == StatusCode::OK);
        let mut games = games.ok_or_else(|| fault_for(status, error.map(|text| reason(&text, &token))))?;
        for error in games.iter_mut().filter_map(|entry| entry.error.as_mut()) {
            *error = reason(error, &token);
        }
        Ok(games)
    }

    /// Returns the name of the token's user.
    pub async fn check_token(&mut self) -> Result<String, Failure> {
        let token = self.token()?;
        let (status, reply) = send(self.post("token/test")?.bearer_auth(&token).body(token.clone())).await?;
        let known = serde_json::from_slice::<BTreeMap<String, Option<TokenDetails>>>(&reply)
            .ok()
            .filter(|_| status == StatusCode::OK);
        let unknown_route = || LichessFault::Unreachable {
            reason: format!("it answers {status} when asked about the token"),
        };
        let mut known = known.ok_or_else(|| {
            if status == StatusCode::UNAUTHORIZED { LichessFault::BadToken } else { unknown_route() }
        })?;
        let details = known.remove(&token).flatten().ok_or(LichessFault::BadToken)?;
        let may_write = details.scopes.split(',').any(|scope| scope.trim() == SCOPE);
        Ok(may_write.then(|| reason(&details.user_id, &token)).ok_or(LichessFault::Forbidden)?)
    }

    /// The file is read each time, so a corrected one needs no restart.
    fn token(&self) -> Result<String, LichessFault> {
        let path = &self.settings.token_file;
        let token = files::parse(path, LARGEST_TOKEN_FILE, |text| Ok(text.trim().to_owned()));
        let token = token.map_err(|error| LichessFault::NoToken { reason: error.to_string() })?;
        let is_a_token = !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
        is_a_token.then_some(token).ok_or_else(|| LichessFault::NoToken {
            reason: format!("{} must hold the token and nothing else", path.display()),
        })
    }

    fn post(&mut self, path: &str) -> Result<RequestBuilder, LichessFault> {
        let http = match self.http.take() {
            Some(http) => http,
            None => self.connect().map_err(|error| unreachable(&error))?,
        };
        let url = format!("{}/api/{path}", self.settings.url.as_str().trim_end_matches('/'));
        Ok(self
            .http
            .insert(http)
            .request(Method::POST, url)
            .header(header::CONTENT_TYPE, "text/plain; charset=utf-8"))
    }

    /// A redirection is not followed, because it could take the token to another server.
    fn connect(&self) -> reqwest::Result<reqwest::Client> {
        let agent = concat!("boardkeeper/", env!("CARGO_PKG_VERSION"));
        let mut builder = http_client().timeout(TIMEOUT).redirect(redirect::Policy::none()).user_agent(agent);
        if self.settings.is_on_this_computer() {
            builder = builder.no_proxy();
        }
        if self.settings.url.scheme() == "http" {
            builder = builder.tls_certs_only([]);
        }
        builder.build()
    }
}

async fn send(request: RequestBuilder) -> Result<(StatusCode, Vec<u8>), Failure> {
    let mut response = request.send().await.map_err(|error| unreachable(&error))?;
    if response.status() == StatusCode::TOO_MANY_REQUESTS {
        let seconds =
            response.headers().get(header::RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        return Err(Failure::SlowDown(seconds.map(Duration::from_secs)));
    }
    let mut reply = Vec::new();
    while let Some(chunk) =
        response.chunk().await.map_err(|error| unreachable(&error))?.filter(|_| reply.len() < LARGEST_REPLY)
    {
        reply.extend(chunk);
    }
    Ok((response.status(), reply))
}

fn fault_for(status: StatusCode, error: Option<String>) -> LichessFault {
    match (status, error) {
        (StatusCode::UNAUTHORIZED, _) => LichessFault::BadToken,
        (StatusCode::FORBIDDEN, _) => LichessFault::Forbidden,
        (StatusCode::NOT_FOUND, _) => LichessFault::NoSuchRound,
        (StatusCode::PAYLOAD_TOO_LARGE, _) => LichessFault::TooLarge,
        (_, Some(reason)) if !status.is_server_error() => LichessFault::Refused { reason },
        // A network's own sign-in page answers 200 to everything.
        (StatusCode::OK, _) => {
            LichessFault::Unreachable { reason: "something other than Lichess answers".to_owned() }
        }
        _ => LichessFault::Unreachable { reason: format!("it answers {status}") },
    }
}

/// The innermost error says what really went wrong.
fn unreachable(error: &(dyn Error + 'static)) -> LichessFault {
    let cause = std::iter::successors(Some(error), |&error| error.source()).last();
    LichessFault::Unreachable { reason: one_line(&cause.unwrap_or(error).to_string()) }
}

/// Makes the server's words fit for an incident. They may repeat the token.
fn reason(text: &str, token: &str) -> String {
    one_line(&text.replace(token, "the token")).chars().take(LONGEST_REASON).collect()
}
