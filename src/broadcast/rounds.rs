//! Puts the shown games into rounds, and gives each its place. The places are the same in the folder and on the web.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::ShownGame;
use crate::api::{LichessRound, LichessRounds};
use crate::game::{Heading, RoundName};
use crate::text::as_file_name;
use crate::time::Moment;
use crate::tournament::{Events, Match, MatchScore};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Broadcast {
    /// These are in the order of their sections and rounds.
    pub rounds: Vec<ShownRound>,
    pub events: Events,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ShownRound {
    /// This is a path such as `Open/round-5`.
    pub folder: String,
    /// There is at least one game. Each table's first game comes first, and the rematches follow, because Lichess
    /// could take a new game in the middle for the one that it has there.
    pub games: Vec<FiledGame>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FiledGame {
    /// This is `game-3` for the first game at table 3, and `game-3-2` for the second.
    pub name: String,
    pub game: Arc<ShownGame>,
}

/// Returns the folder of a game's round.
pub fn folder_of(heading: &Heading) -> String {
    let event = heading.has_event_folder.then(|| heading.event.or("event"));
    folder(event.into_iter().chain([heading.section.as_str()]), heading.round.as_str())
}

/// Only the letters and digits of a name get into the path.
fn folder<'a>(above: impl IntoIterator<Item = &'a str>, round: &str) -> String {
    let game = RoundName::new(round).game.map(|game| format!(".{game}")).unwrap_or_default();
    let round = as_file_name(RoundName::before_the_dot(round));
    let last = format!("round-{}{game}", if round.is_empty() { "1" } else { &round });
    let above = above.into_iter().filter(|name| !name.is_empty()).map(as_file_name);
    above.chain([last]).collect::<Vec<_>>().join("/")
}

impl Broadcast {
    pub fn of(games: impl IntoIterator<Item = Arc<ShownGame>>, events: Events) -> Self {
        let mut folders = BTreeMap::<_, Vec<_>>::new();
        for game in games {
            folders.entry(folder_of(&game.summary.heading)).or_default().push(game);
        }
        let round =
            |(folder, games)| ShownRound { folder, games: in_order(without_displaced(games, &events)) };
        let mut rounds: Vec<_> = folders.into_iter().map(round).collect();
        rounds
            .sort_by_cached_key(|round| (round.folders_above().to_lowercase(), round.heading().round_name()));
        Self { rounds, events }
    }

    pub fn round(&self, folder: &str) -> Option<&ShownRound> {
        self.rounds.iter().find(|round| round.folder == folder)
    }

    /// A knock-out match has a folder for each of its games, and they all count towards its score.
    pub fn matches_in(&self, round: &ShownRound) -> Vec<MatchScore> {
        let rounds = self.rounds.iter().filter(|other| other.stem() == round.stem());
        let games = rounds.flat_map(|round| &round.games).map(|filed| filed.game.summary.clone());
        Match::all_in(games.collect(), &self.events).iter().map(Match::score).collect()
    }

    /// Returns the last game that has begun on a board or, if none has, its pairing.
    pub fn on_board(&self, board: u32) -> Option<&FiledGame> {
        let games = self
            .rounds
            .iter()
            .flat_map(|round| &round.games)
            .filter(|filed| filed.game.summary.board == board);
        games.max_by_key(|FiledGame { game, .. }| {
            (game.is_in_play(), game.summary.id().and(game.summary.began_at))
        })
    }

    /// Returns the name in lower case and the edition of a game's event.
    pub fn event_of(&self, game: &ShownGame) -> (String, usize) {
        event_of(game, &self.events)
    }

    pub fn is_closed(&self, game: &ShownGame) -> bool {
        is_closed(game, &self.events)
    }

    /// Returns the games that belong to one of the rounds that are pushed. `1` has the games of `1.2` too, unless
    /// that is among the `all` that have a round of their own on Lichess.
    pub fn games_for(&self, own: &LichessRound, all: &LichessRounds) -> Vec<Arc<ShownGame>> {
        let is_named = |name: &LichessRound, path: &str| {
            let (above, round) = name.parts();
            folder(above, round).to_lowercase() == path.to_lowercase()
        };
        let belongs = |round: &&ShownRound| {
            is_named(own, &round.folder)
                || (is_named(own, round.stem())
                    && !all.iter().any(|(other, _)| is_named(other, &round.folder)))
        };
        let mut games: Vec<_> = self
            .rounds
            .iter()
            .filter(belongs)
            .flat_map(|round| &round.games)
            .map(|filed| filed.game.clone())
            .collect();
        // Games that have no round are filed under round 1, but are no part of it.
        if games.iter().any(|game| !game.summary.heading.round.is_empty()) {
            games.retain(|game| !game.summary.heading.round.is_empty());
        }
        games
    }
}

impl ShownRound {
    pub fn heading(&self) -> &Heading {
        &self.games[0].game.summary.heading
    }

    pub fn pgn(&self) -> String {
        self.games.iter().map(|filed| filed.game.pgn.as_str()).collect()
    }

    /// Returns the name by which the round is given its id on Lichess, such as `Open/5`.
    pub fn short_name(&self) -> String {
        let (above, last) = self.folder.split_at(self.folders_above().len());
        format!("{above}{}", last.trim_start_matches("round-"))
    }

    /// This is empty, or ends with a slash.
    fn folders_above(&self) -> &str {
        self.folder.trim_end_matches(|c| c != '/')
    }

    /// Returns the folder without the number of a knock-out match's game.
    fn stem(&self) -> &str {
        self.folder.split('.').next().unwrap_or_default()
    }
}

fn event_of(game: &ShownGame, events: &Events) -> (String, usize) {
    let name = game.summary.heading.event.key();
    let edition = events.edition(&name, game.summary.began_at);
    (name, edition)
}

fn is_closed(game: &ShownGame, events: &Events) -> bool {
    events.closed_at(&game.summary.heading.event.key(), game.summary.began_at).is_some()
}

fn began(game: &ShownGame) -> Moment {
    game.summary.began_at.unwrap_or(Moment::LAST)
}

/// Several events can have the same folder. An earlier one leaves it to a later one if it is closed or they need
/// the same table, but only once all its results there have been shown.
fn without_displaced(games: Vec<Arc<ShownGame>>, events: &Events) -> Vec<Arc<ShownGame>> {
    let mut by_event = BTreeMap::<_, Vec<_>>::new();
    for game in games {
        by_event.entry(event_of(&game, events)).or_default().push(game);
    }
    let mut by_event: Vec<_> = by_event.into_values().collect();
    // A casual game must never displace a round.
    by_event.sort_by_key(|games| {
        games.iter().map(|game| (!game.summary.heading.round.is_empty(), began(game))).max()
    });
    let (mut kept, mut tables) = (Vec::new(), BTreeSet::new());
    for games in by_event.into_iter().rev() {
        let is_in_the_way =
            |game: &Arc<ShownGame>| is_closed(game, events) || tables.contains(&game.summary.heading.table);
        if kept.is_empty()
            || !games.iter().any(is_in_the_way)
            || games.iter().any(|game| game.summary.result.is_none())
        {
            tables.extend(games.iter().map(|game| game.summary.heading.table));
            kept.extend(games);
        }
    }
    kept
}

fn in_order(mut games: Vec<Arc<ShownGame>>) -> Vec<FiledGame> {
    games.sort_by_key(|game| (game.summary.heading.round.is_empty(), began(game), game.summary.board));
    let (mut counts, mut places) = (BTreeMap::<u32, u32>::new(), BTreeMap::new());
    for game in games {
        let table = game.summary.heading.table;
        let count = *counts.entry(table).and_modify(|count| *count += 1).or_insert(1);
        let name = if count == 1 { format!("game-{table}") } else { format!("game-{table}-{count}") };
        places.insert((count, table), FiledGame { name, game });
    }
    places.into_values().collect()
}
