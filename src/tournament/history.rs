//! Works out which of a round's pairings have been played, so that their file can be given twice.

use std::collections::BTreeMap;

use shakmaty::{Chess, Color};

use super::{Events, Listing, SectionKey, Summary};
use crate::game::{Heading, RoundName, Score, Variant};
use crate::time::Moment;

/// What the open events have of the rounds that are being seated.
pub struct History {
    /// These are the games and pairings of those rounds, and all that are on a board or wait for one.
    pub(super) games: Vec<Summary>,
    /// For each section, this has its rounds that have begun, each with the time of its latest game.
    begun_rounds: BTreeMap<SectionKey, BTreeMap<u32, Moment>>,
    events_with_a_folder: Vec<String>,
}

impl History {
    /// Returns whether the history of these pairings needs all that is known of a game, and not just its listing.
    pub fn needs<'a>(
        pairings: impl IntoIterator<Item = &'a Heading>,
        events: &Events,
    ) -> impl Fn(&Listing) -> bool {
        let mut rounds: Vec<(SectionKey, RoundName)> =
            pairings.into_iter().map(|pairing| (SectionKey::of(pairing), pairing.round_name())).collect();
        rounds.retain(|(_, round)| !round.is_empty());
        rounds.dedup();
        move |game| {
            rounds.iter().any(|(section, round)| game.is_in_the_round_of(section, round))
                && game.is_current(events)
        }
    }

    pub fn new(games: Vec<Summary>, all: &[&Listing], events: &Events) -> Self {
        let (mut begun_rounds, mut events_with_a_folder) =
            (BTreeMap::<_, BTreeMap<_, Moment>>::new(), Vec::new());
        for game in all.iter().filter(|game| game.is_current(events)) {
            if let Some((round, began_at)) = game.round.number().zip(game.began_at) {
                let latest = begun_rounds.entry(game.section.clone()).or_default().entry(round).or_default();
                *latest = began_at.max(*latest);
            }
            if game.has_event_folder && !events_with_a_folder.contains(&game.section.event) {
                events_with_a_folder.push(game.section.event.clone());
            }
        }
        Self { games, begun_rounds, events_with_a_folder }
    }

    /// Returns the game that has begun from this pairing, at whichever table.
    pub(super) fn game_of(&self, pairing: &Heading) -> Option<&Summary> {
        self.games.iter().filter(|game| is_game_of(game, pairing)).max_by_key(|game| game.began_at)
    }

    /// Returns the game that has begun at this pairing's table in its round.
    pub(super) fn game_at_table_of(&self, pairing: &Heading) -> Option<&Summary> {
        let is_there =
            |game: &&Summary| game.heading.table == pairing.table && is_same_round(&game.heading, pairing);
        let begun = self.games.iter().filter(|game| game.began_at.is_some() && !pairing.round.is_empty());
        begun.filter(is_there).max_by_key(|game| game.began_at)
    }

    /// Returns the position that this pairing's round of Chess960 already has.
    pub(super) fn chess960_position(&self, pairing: &Heading) -> Option<Chess> {
        let is_paired = |game: &&Summary| game.began_at.is_none() && is_same_round(&game.heading, pairing);
        let rules = &self.game_of(pairing).or_else(|| self.games.iter().find(is_paired))?.setup.rules;
        rules.start_position.as_deref().cloned().filter(|_| rules.variant == Variant::Chess960)
    }

    /// If a later round of the same section has begun since `game` did, returns its number.
    pub(super) fn round_after(&self, game: &Summary) -> Option<u32> {
        let (own, rounds) =
            (game.heading.round_name().number()?, self.begun_rounds.get(&SectionKey::of(&game.heading))?);
        rounds
            .iter()
            .rfind(|&(&round, &latest)| round > own && Some(latest) > game.began_at)
            .map(|(&round, _)| round)
    }

    /// Whether this pairing's event must be broadcast apart from the others. Events can share a round's folder
    /// as long as each game is at the table with its board's number.
    pub(super) fn needs_event_folder(&self, pairing: &Heading, has_own_tables: bool) -> bool {
        let own = SectionKey::of(pairing);
        let games = || self.games.iter().map(|game| (SectionKey::of(&game.heading), game));
        let has_begun_without = self.begun_rounds.keys().any(|section| section.event == own.event)
            || games().any(|(section, _)| section == own);
        let would_collide = games().any(|(section, game)| {
            let has_other_tables = has_own_tables || game.heading.table != game.board;
            section.event != own.event
                && section.section == own.section
                && has_other_tables
                && !game.heading.round.is_empty()
        });
        self.events_with_a_folder.contains(&own.event) || (would_collide && !has_begun_without)
    }
}

/// Whether `game` began from this pairing. If the pairing has no round, or the game was closed
/// without a result, the same two players may well play again, so the pairing is still to be played.
fn is_game_of(game: &Summary, pairing: &Heading) -> bool {
    let counts = game.result.is_none_or(|(score, _)| !pairing.round.is_empty() && score != Score::Unfinished);
    let is_same = |own: &&Heading| {
        has_same_players(own, pairing)
            && (own.has_names() || own.table == pairing.table)
            && is_same_round(own, pairing)
    };
    game.began_at.is_some() && counts && [&game.heading, &game.setup.heading].iter().any(is_same)
}

pub(super) fn has_same_players(one: &Heading, other: &Heading) -> bool {
    Color::ALL.iter().all(|&color| one.players[color].name == other.players[color].name)
}

pub(super) fn is_same_round(one: &Heading, other: &Heading) -> bool {
    one.is_in_the_round_of(other) && SectionKey::of(one) == SectionKey::of(other)
}
