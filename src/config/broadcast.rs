//! The broadcast, the spectators' page and LiveChess's API, which are all off unless configured.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use reqwest::Url;
use serde::Deserialize;

use super::Listen;
use super::syntax::{Parsed, is_loopback};
use crate::api::{LichessId, LichessRounds};
use crate::text::{Label, quoted};
use crate::time::parse_span;

const LICHESS: &str = "https://lichess.org";

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "BroadcastKeys")]
pub struct Broadcast {
    pub delay: Duration,
    pub folder: Option<PathBuf>,
    pub lichess: Option<Lichess>,
    /// Unlike the rest, these can change while the daemon runs.
    pub lichess_rounds: LichessRounds,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lichess {
    pub url: Url,
    pub token_file: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LiveChess {
    pub listen: SocketAddr,
    /// Web pages from these origins may connect. They are in lower case.
    pub origins: Vec<String>,
}

impl Default for LiveChess {
    fn default() -> Self {
        Self { listen: (Ipv4Addr::LOCALHOST, 1982).into(), origins: vec![LICHESS.to_owned()] }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BroadcastKeys {
    folder: Option<PathBuf>,
    delay: Option<Parsed<Label>>,
    lichess: Option<LichessKeys>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LichessKeys {
    url: Option<String>,
    token_file: PathBuf,
    #[serde(default)]
    rounds: BTreeMap<String, Parsed<LichessId>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SpectatorsKeys {
    listen: Option<Parsed<Listen>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LiveChessKeys {
    listen: Option<Parsed<Listen>>,
    origins: Option<Vec<String>>,
}

impl TryFrom<BroadcastKeys> for Broadcast {
    type Error = String;

    fn try_from(BroadcastKeys { folder, delay, lichess }: BroadcastKeys) -> Result<Self, String> {
        if folder.as_ref().is_some_and(|folder| folder.as_os_str().is_empty()) {
            return Err("the broadcast's folder is empty; name one, or remove the key".to_owned());
        }
        let mut lichess_rounds = LichessRounds::default();
        for (round, id) in lichess.iter().flat_map(|keys| &keys.rounds) {
            let round = round.parse()?;
            if lichess_rounds.id_of(&round).is_some() {
                return Err(format!("round {round} is among the rounds twice; name it only once"));
            }
            lichess_rounds.set(&round, Some(id.0.clone()))?;
        }
        let delay = delay.filter(|delay| delay.0.as_str() != "0").map(|delay| parse_span(delay.0.as_str()));
        let lichess = lichess.map(LichessKeys::check).transpose()?;
        Ok(Self { delay: delay.transpose()?.unwrap_or_default(), folder, lichess, lichess_rounds })
    }
}

impl LichessKeys {
    /// No message quotes a value, because one of them may hold the token by mistake.
    fn check(self) -> Result<Lichess, String> {
        let is_plain = |url: &Url| {
            url.has_host() && url.username().is_empty() && url.password().is_none() && url.query().is_none()
        };
        let url = Url::parse(self.url.as_deref().unwrap_or(LICHESS)).ok().filter(is_plain);
        let url = url
            .ok_or_else(|| format!("Lichess's url is not a server's address; write it like \"{LICHESS}\""))?;
        let lichess = Lichess { url, token_file: self.token_file };
        if lichess.url.scheme() != "https"
            && !(lichess.url.scheme() == "http" && lichess.is_on_this_computer())
        {
            return Err(
                "Lichess's url must begin with https://, or the token would cross the network in the clear; \
                        plain HTTP is only for a loopback address such as 127.0.0.1"
                    .to_owned(),
            );
        }
        if lichess.token_file.to_string_lossy().starts_with("lip_") {
            return Err(
                "token_file has the token itself; save the token in a file, and give that file's name"
                    .to_owned(),
            );
        }
        Ok(lichess)
    }
}

impl Lichess {
    pub fn is_on_this_computer(&self) -> bool {
        is_loopback(&self.url)
    }
}

impl SpectatorsKeys {
    pub(super) fn address(self) -> Option<SocketAddr> {
        self.listen.map_or(Some((Ipv4Addr::LOCALHOST, 8066).into()), |listen| listen.0.0)
    }
}

impl LiveChessKeys {
    pub(super) fn check(self) -> Result<Option<LiveChess>, String> {
        let origin = |text: String| {
            let origin = text.trim().to_lowercase();
            match origin.split_once("://") {
                // Browsers give these for a page that was opened from a file.
                _ if origin == "null" || origin == "file://" => Ok(origin),
                Some((scheme, rest)) if !rest.is_empty() => {
                    Ok(format!("{scheme}://{}", rest.split('/').next().unwrap_or_default()))
                }
                _ => Err(format!("{} is not a web origin; write it like \"{LICHESS}\"", quoted(&text))),
            }
        };
        let usual = LiveChess::default();
        let origins =
            self.origins.unwrap_or(usual.origins).into_iter().map(origin).collect::<Result<_, _>>()?;
        Ok(self
            .listen
            .map_or(Some(usual.listen), |listen| listen.0.0)
            .map(|listen| LiveChess { listen, origins }))
    }
}
