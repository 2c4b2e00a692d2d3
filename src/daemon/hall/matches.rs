//! Keeps the running scores of matches for the pages, and orders a team match's sheet when its last game ends.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, watch};

use super::Hall;
use crate::api::Error;
use crate::daemon::outlets::{MatchPrinting, Order};
use crate::daemon::tables::services::{ChangedRound, MatchNews};
use crate::tournament::{Match, MatchScore, SectionKey, Selection, Summary};

/// News is left to gather for this long, because results and pairings often come many at once.
const GATHER: Duration = Duration::from_millis(300);

impl Hall {
    pub(super) async fn list_matches(
        &self,
        selection: Selection,
        print: bool,
    ) -> Result<Vec<MatchScore>, Error> {
        let matches = self.matches(selection).await?;
        let scores = matches.iter().map(Match::score).collect();
        if print {
            let finished: Vec<_> = matches.into_iter().filter(Match::has_a_sheet).collect();
            if finished.is_empty() {
                return Err(Error::wrong_phase(
                    "none of those team matches is over, so there is no sheet to print",
                ));
            }
            for finished in finished {
                self.services.outlets.order(Order::MatchSheet(Box::new(finished), MatchPrinting::Again));
            }
        }
        Ok(scores)
    }

    /// Its first look at the games also makes the index, so that no command has to wait for that.
    pub async fn follow_matches(
        self,
        mut news: mpsc::UnboundedReceiver<MatchNews>,
        scores: watch::Sender<Arc<[MatchScore]>>,
    ) {
        self.services.match_news.send(None).ok();
        while let Some(round) = news.recv().await {
            tokio::time::sleep(GATHER).await;
            let mut rounds = BTreeSet::from_iter(round);
            while let Ok(round) = news.try_recv() {
                rounds.extend(round);
            }
            let mut changed = self.matches_in(rounds).await.unwrap_or_default();
            let current = self.current_matches().await.unwrap_or_default();
            scores.send_replace(current.iter().map(Match::score).collect());
            changed.retain(|other| !current.contains(other));
            for team_match in changed.into_iter().chain(current).filter(|other| other.number.is_some()) {
                if let Some(printing) = self.printing_of(&team_match) {
                    self.services.outlets.order(Order::MatchSheet(Box::new(team_match), printing));
                }
            }
        }
    }

    /// Of several computers, the one that owns a match's first game prints its sheet. While that one is out of reach,
    /// it is not known whether it has, so the question is left to whichever takes it over.
    fn printing_of(&self, team_match: &Match) -> Option<MatchPrinting> {
        let first = team_match.games.iter().find_map(Summary::id).zip(self.cluster());
        match first.and_then(|(id, cluster)| Some((cluster.other_owner_of_game(id)?, cluster))) {
            Some((owner, cluster)) => cluster.is_in_reach(&owner).then_some(MatchPrinting::Elsewhere),
            None => Some(MatchPrinting::IfChanged),
        }
    }

    async fn matches(&self, selection: Selection) -> Result<Vec<Match>, Error> {
        self.look(move |mut catalog| Match::all_in(catalog.select(&selection), catalog.events)).await
    }

    async fn matches_in(&self, rounds: BTreeSet<ChangedRound>) -> Result<Vec<Match>, Error> {
        self.look(|mut catalog| {
            let with_edition = |ChangedRound { section, round, began_at }| {
                (catalog.events.edition(&section.event, began_at), section, round)
            };
            let rounds: BTreeSet<_> = rounds.into_iter().map(with_edition).collect();
            let games = rounds.into_iter().flat_map(|(edition, section, round)| {
                catalog.select(&Selection { edition: Some(edition), ..Selection::of_round(section, round) })
            });
            Match::all_in(games.collect(), catalog.events)
        })
        .await
    }

    /// Returns the matches of the rounds that the open events have on the boards.
    async fn current_matches(&self) -> Result<Vec<Match>, Error> {
        self.look(|mut catalog| {
            let mut rounds = BTreeMap::new();
            let mut held = catalog.around([]);
            held.sort_by_key(|game| (game.began_at.is_none(), game.began_at));
            for game in held.iter().filter(|game| !game.heading.round.is_empty()) {
                rounds.entry(SectionKey::of(&game.heading)).or_insert_with(Vec::new).push(game);
            }
            let mut games = Vec::new();
            for (section, held) in rounds {
                let newest = held.last().map(|game| game.heading.round_name().round);
                let in_play =
                    held.iter().filter(|game| game.is_in_play()).map(|game| game.heading.round_name().round);
                for round in in_play.chain(newest).collect::<BTreeSet<_>>() {
                    games.extend(catalog.select(&Selection::of_round(section.clone(), round)));
                }
            }
            Match::all_in(games, catalog.events)
        })
        .await
    }
}
