//! How the subcommands call `Hall1`.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;
use zbus::Variant;
use zbus::wire::{DynamicType, Type};

use super::client::{Client, explain};
use super::hall::Refused;
use super::{HALL, NAME, ROOT};
use crate::board::Serial;
use crate::game::Score;
use crate::pairings::Seat;
use crate::text::Label;
use crate::tournament::{GameName, Selection};

/// A game or a pairing, with the keys that the manual lists.
pub type Record = BTreeMap<String, String>;

/// What came of a command to every board.
pub struct Together {
    pub done: Vec<u32>,
    /// Boards that had nothing to do, each with the reason.
    pub idle: Vec<(u32, String)>,
    pub failed: Vec<(u32, String)>,
}

pub(super) fn variants(
    options: impl IntoIterator<Item = (String, String)>,
) -> HashMap<String, Variant<'static>> {
    options.into_iter().map(|(key, value)| (key, Variant::from(value))).collect()
}

impl Client {
    /// `method` is `Start`, `Pause` or `Resume`.
    pub async fn together(&self, method: &str) -> anyhow::Result<Together> {
        let (done, refused): (_, Vec<Refused>) = self.hall(method, &()).await?;
        let mut outcome = Together { done, idle: Vec::new(), failed: Vec::new() };
        for (board, error, reason) in refused {
            if error.ends_with(".WrongPhase") { &mut outcome.idle } else { &mut outcome.failed }
                .push((board, reason));
        }
        Ok(outcome)
    }

    pub async fn pair(&self, seats: Vec<Seat>, dry_run: bool) -> anyhow::Result<Vec<Record>> {
        let seats: Vec<_> = seats.into_iter().map(|seat| (seat.board, variants(seat.options))).collect();
        self.hall("Pair", &(seats, dry_run)).await
    }

    /// With a sentence for each game that cannot be read.
    pub async fn games(
        &self,
        Selection { event, round }: &Selection,
    ) -> anyhow::Result<(Vec<Record>, Vec<String>)> {
        self.hall("ListGames", &(event.as_deref().unwrap_or_default(), round.as_deref().unwrap_or_default()))
            .await
    }

    pub async fn pgn(&self, id: &str) -> anyhow::Result<String> {
        self.hall("GetPgn", &id).await
    }

    pub async fn folder(&self, game: &GameName) -> anyhow::Result<PathBuf> {
        self.hall::<String>("GetFolder", &game.to_string()).await.map(PathBuf::from)
    }

    pub async fn edit(
        &self,
        game: &GameName,
        options: Vec<(String, String)>,
    ) -> anyhow::Result<(Record, Vec<String>)> {
        self.hall("Edit", &(game.to_string(), variants(options))).await
    }

    pub async fn set_result(&self, game: &GameName, score: Score, reason: &Label) -> anyhow::Result<Record> {
        self.hall("SetResult", &(game.to_string(), score.as_str(), reason.as_str())).await
    }

    pub async fn reprint(&self, game: &GameName) -> anyhow::Result<Record> {
        self.hall("Reprint", &game.to_string()).await
    }

    /// Returns the spare's serial number.
    pub async fn use_spare(&self, board: u32, serial: Option<Serial>) -> anyhow::Result<String> {
        self.hall("UseSpare", &(board, serial.map(|serial| serial.to_string()).unwrap_or_default())).await
    }

    pub async fn reload(&self) -> anyhow::Result<Vec<String>> {
        self.hall("Reload", &()).await
    }

    async fn hall<T: DeserializeOwned + Type>(
        &self,
        method: &str,
        body: &(impl Serialize + DynamicType),
    ) -> anyhow::Result<T> {
        let reply = self.0.call_method(Some(NAME), ROOT, Some(HALL), method, body).await;
        Ok(reply.map_err(|error| explain(&error, None))?.body().deserialize()?)
    }
}
