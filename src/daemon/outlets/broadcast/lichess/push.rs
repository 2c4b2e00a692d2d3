//! How the push of one round stands, and what Lichess's replies mean for it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::client::Entry;
use super::pace::retry_after;
use crate::broadcast::{Broadcast, ShownGame};
use crate::game::equipment::LichessFault;
use crate::text::counted;
use crate::time::Moment;

/// Lichess drops the games beyond this many, and does not say so.
const MOST_GAMES: usize = 100;
/// The arbiter is not called to a network that fails fewer times than this in a row.
const FAILURES_OF_AN_OUTAGE: u32 = 3;

/// What is kept of a round across restarts. It is stored as it is, so fields may only be added.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Remembered {
    /// The id has had the games of the event with this name and edition, and must not get another's.
    event: Option<(String, usize)>,
    /// This is the checksum of the round once Lichess has all its results. Such a round is not sent again after a
    /// restart, because it may have been corrected there by hand.
    finished: Option<u32>,
}

#[derive(Default)]
pub struct Push {
    pub remembered: Remembered,
    /// These are the games that Lichess should have.
    pub games: Vec<Arc<ShownGame>>,
    checksum: u32,
    is_of_another_event: bool,
    accepted: Option<u32>,
    failure: Option<(u32, LichessFault)>,
    pub tried_at: Moment,
    refused: Vec<(Arc<ShownGame>, LichessFault)>,
}

impl Push {
    pub fn continuing(remembered: Remembered) -> Self {
        Self { accepted: remembered.finished, remembered, ..Self::default() }
    }

    /// Takes those of the `games` that are of this id's event. An id that is new goes to the latest open event.
    pub fn take(&mut self, mut games: Vec<Arc<ShownGame>>, broadcast: &Broadcast) {
        let open = games.iter().filter(|game| !broadcast.is_closed(game));
        let latest = open
            .max_by_key(|game| game.summary.began_at.unwrap_or(Moment::LAST))
            .map(|game| broadcast.event_of(game));
        let event = self.remembered.event.clone().or_else(|| latest.clone());
        games.retain(|game| Some(broadcast.event_of(game)) == event);
        self.is_of_another_event = games.is_empty() && latest.is_some();
        let mut hasher = crc32fast::Hasher::new();
        for game in &games {
            hasher.update(game.pgn.as_bytes());
        }
        (self.games, self.checksum) = (games, hasher.finalize());
        if !self.has_news() {
            self.failure = None;
        }
    }

    pub fn is_due(&self, now: Moment) -> bool {
        self.has_news()
            && self.failure.as_ref().is_none_or(|&(count, _)| now >= self.tried_at + retry_after(count))
    }

    pub fn pgn(&self) -> String {
        self.games.iter().map(|game| game.pgn.as_str()).collect()
    }

    pub fn note_failure(&mut self, fault: LichessFault) {
        self.failure = Some((self.failure.take().map_or(0, |(count, _)| count).saturating_add(1), fault));
    }

    /// Lichess answers with an entry for each game, in the order in which they were sent.
    pub fn note_reply(&mut self, entries: Vec<Entry>, broadcast: &Broadcast) {
        let expected = self.games.len().min(MOST_GAMES);
        if let [Entry { tags, error: Some(reason), .. }] = &entries[..]
            && tags.is_empty()
        {
            return self.note_failure(LichessFault::Refused { reason: reason.clone() });
        }
        if entries.len() < expected {
            return self.note_failure(LichessFault::Refused {
                reason: "its reply leaves out some of the games".to_owned(),
            });
        }
        let refusal = |(game, entry): (&Arc<ShownGame>, Entry)| {
            let is_cut_short = entry.moves.is_some_and(|moves| moves < game.plies_in_pgn());
            let reason =
                entry.error.or_else(|| is_cut_short.then(|| "some of its moves were dropped".to_owned()))?;
            Some((
                game.clone(),
                LichessFault::GameRefused { players: game.summary.heading.pairing(), reason },
            ))
        };
        self.refused = self.games.iter().zip(entries).filter_map(refusal).collect();
        (self.accepted, self.failure) = (Some(self.checksum), None);
        let is_finished =
            self.refused.is_empty() && self.games.iter().all(|game| game.summary.result.is_some());
        self.remembered = Remembered {
            event: self.games.first().map(|game| broadcast.event_of(game)),
            finished: self.accepted.filter(|_| is_finished),
        };
    }

    /// Returns each fault, with its game if it is about only one.
    pub fn faults(&self) -> Vec<(Option<&Arc<ShownGame>>, LichessFault)> {
        let is_lasting = |(count, fault): &&(u32, _)| {
            *count >= FAILURES_OF_AN_OUTAGE || !matches!(fault, LichessFault::Unreachable { .. })
        };
        let of_the_round = [
            self.failure.as_ref().filter(is_lasting).map(|(_, fault)| fault.clone()),
            self.is_of_another_event.then_some(LichessFault::UsedByAnotherEvent),
            (self.games.len() > MOST_GAMES).then_some(LichessFault::TooManyGames { most: MOST_GAMES }),
        ];
        let of_games = self
            .refused
            .iter()
            .filter(|_| !self.games.is_empty())
            .map(|(game, fault)| (Some(game), fault.clone()));
        of_the_round.into_iter().flatten().map(|fault| (None, fault)).chain(of_games).collect()
    }

    pub fn in_words(&self, is_told_to_wait: bool) -> String {
        let games = counted(self.games.len() as u64, "game");
        match self.faults().first() {
            Some((_, fault)) => fault.to_string(),
            None if self.games.is_empty() => "no game of this round is seated yet".to_owned(),
            None if !self.has_news() => format!("up to date, with {games}"),
            None if is_told_to_wait => "waiting, because Lichess has asked for fewer requests".to_owned(),
            None => format!("sending {games}"),
        }
    }

    fn has_news(&self) -> bool {
        !self.games.is_empty() && self.accepted != Some(self.checksum)
    }
}
