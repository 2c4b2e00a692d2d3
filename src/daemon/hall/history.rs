//! Answers questions about earlier rounds and games.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Hall;
use crate::api::{Error, GameList, GameRecord, GameView, RoundView};
use crate::daemon::storage::{Catalog, TRACE, unreadable};
use crate::files;
use crate::game::{GameName, RoundName};
use crate::text::Label;
use crate::time::Moment;
use crate::tournament::Listing;
use crate::trace::TraceText;
use crate::workflows::story::story;

/// The players at a board can fetch the unattended games among this many of its last.
const MOST_EARLIER_GAMES: usize = 30;

impl Hall {
    pub(super) async fn rounds(&self) -> Result<Vec<RoundView>, Error> {
        self.look(|catalog| rounds_in(&catalog)).await
    }

    pub(super) async fn unattended_games(&self, board: u32) -> Result<GameList, Error> {
        self.look(move |catalog| {
            let is_on_the_board = |game: &&Listing| game.board == board && game.id.is_some() && !game.is_void;
            let mut listings: Vec<_> = catalog.listings.iter().copied().filter(is_on_the_board).collect();
            listings.sort_by_key(|game| Reverse(game.began_at));
            let games =
                listings.into_iter().take(MOST_EARLIER_GAMES).filter_map(|game| catalog.read(game).ok());
            let games = games.filter(|game| game.setup.rules.unattended && game.result.is_some());
            GameList {
                games: games.map(|game| GameView::new(game, catalog.events)).collect(),
                faults: Vec::new(),
            }
        })
        .await
    }

    pub(super) async fn record(&self, name: &GameName) -> Result<GameRecord, Error> {
        let (found, events) = (self.find(name).await?, self.ledger().await.unwrap_or_default().events);
        Ok(match found.id() {
            Some(id) => GameRecord::of_game(&self.open(id).await?.0, &events),
            None => GameRecord::of_pairing(found, &events),
        })
    }

    pub(super) async fn log(&self, name: &GameName) -> Result<String, Error> {
        let id = self.id_of(name).await?;
        let journal = self.read(&id).await?;
        self.on_disk(move |dir| {
            let trace =
                files::parse(&dir.game_or_copy(&id).join(TRACE), files::LARGEST_GAMES, TraceText::parse).ok();
            Ok(story(&journal, trace.as_ref()).map_err(|fault| unreadable(&id, &fault))?.unwrap_or_default())
        })
        .await
    }
}

/// A listing has its names only in lower case, so one game of each round is read for their spelling.
fn rounds_in(catalog: &Catalog) -> Vec<RoundView> {
    let mut rounds = BTreeMap::<_, Vec<&Listing>>::new();
    for &game in &catalog.listings {
        let edition = catalog.events.edition(&game.section.event, game.began_at);
        rounds.entry((&game.section, edition, &game.round.round)).or_default().push(game);
    }
    let mut rounds = Vec::from_iter(rounds);
    rounds.sort_by_key(|(_, games)| {
        Reverse(games.iter().map(|game| game.began_at.unwrap_or(Moment::LAST)).min())
    });
    let view = |((_, edition, _), games): (_, Vec<&Listing>)| {
        let mut readable = games.iter().filter_map(|game| catalog.read(game).ok());
        let heading = readable.find(|game| game.id().is_some() || game.heading.has_names())?.heading;
        let round = Label::from_stored(RoundName::before_the_dot(heading.round.as_str()));
        Some(RoundView { event: heading.event, edition, section: heading.section, round, games: games.len() })
    };
    rounds.into_iter().filter_map(view).collect()
}
