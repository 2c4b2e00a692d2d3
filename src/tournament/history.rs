//! Works out which of a round's pairings have been played, so that their file can be given twice.

use std::collections::BTreeMap;

use shakmaty::{Chess, Color};

use super::Summary;
use crate::game::{Heading, Score, Variant};
use crate::time::Moment;

pub struct History {
    /// The games and pairings that each board has had.
    by_board: BTreeMap<u32, Vec<Summary>>,
    /// The games that have begun from pairings in the file, by board.
    begun: BTreeMap<u32, Summary>,
}

impl History {
    /// Takes every game that the hall has, and the pairings in the file.
    pub fn new(games: Vec<Summary>, pairings: &[&Heading], now: Moment) -> Self {
        let mut by_board: BTreeMap<_, _> =
            pairings.iter().map(|pairing| (pairing.table, Vec::new())).collect();
        for game in games {
            by_board.entry(game.board()).and_modify(|own| own.push(game));
        }
        let game_of = |pairing: &&Heading| {
            let games = by_board.get(&pairing.table)?.iter().filter(|game| is_game_of(game, pairing));
            Some((pairing.table, games.max_by_key(|game| game.began_at)?.clone()))
        };
        let mut begun: BTreeMap<_, _> = pairings.iter().filter_map(game_of).collect();
        // A weekly event can pair the same two players in the same round again by chance. So games of
        // an earlier day count only if they show that most of the file has been played.
        if 2 * begun.len() <= pairings.len() {
            begun.retain(|_, game| game.is_recent(now));
        }
        Self { by_board, begun }
    }

    pub fn has_begun(&self, pairing: &Heading) -> bool {
        self.begun.contains_key(&pairing.table)
    }

    /// Returns the position that this pairing's board already has for the same round of Chess960.
    pub fn chess960_position(&self, pairing: &Heading) -> Option<Chess> {
        let is_paired = |game: &&Summary| game.began_at.is_none() && is_same_round(&game.heading, pairing);
        let paired = || self.by_board.get(&pairing.table)?.iter().find(is_paired);
        let rules = &self.begun.get(&pairing.table).or_else(paired)?.setup.rules;
        rules.start_position.clone().filter(|_| rules.variant == Variant::Chess960)
    }

    /// If the file's games have begun, and a later round of the same event has begun on their boards
    /// since then, returns that round.
    pub fn later_round(&self) -> Option<&str> {
        let own = self.begun.values().max_by_key(|game| game.began_at)?;
        let number = |game: &Summary| game.setup.heading.round_name().number();
        let is_later = |game: &&Summary| {
            game.began_at > own.began_at
                && game.heading.event == own.heading.event
                && number(game).zip(number(own)).is_some_and(|(other, own)| other > own)
        };
        self.by_board.values().flatten().find(is_later).map(|game| game.setup.heading.round.as_str())
    }
}

/// Whether `game` began from this pairing. If the pairing has no round, or the game was closed
/// without a result, the same two players may well play again, so the pairing is still to be played.
pub(super) fn is_game_of(game: &Summary, pairing: &Heading) -> bool {
    let counts = game.result.is_none_or(|(score, _)| !pairing.round.is_empty() && score != Score::Unfinished);
    let is_same = |own: &&Heading| {
        is_same_round(own, pairing)
            && Color::ALL.iter().all(|&color| own.players[color].name == pairing.players[color].name)
    };
    game.began_at.is_some() && counts && [&game.heading, &game.setup.heading].iter().any(is_same)
}

pub(super) fn is_same_round(one: &Heading, other: &Heading) -> bool {
    one.event == other.event && one.is_in_the_round_of(other)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::game::{Setup, Termination};

    fn round_1(whites: [&str; 3]) -> Vec<Heading> {
        let pairing = |(white, board): (&str, u32)| {
            let mut heading = Heading { round: "1".parse().unwrap(), table: board, ..Heading::default() };
            heading.players.white.name = white.parse().unwrap();
            heading
        };
        whites.into_iter().zip(1..).map(pairing).collect()
    }

    #[test]
    fn last_weeks_games_count_only_if_they_are_most_of_the_file() {
        let played = |heading| Summary {
            began_at: Some(Moment::default()),
            result: Some((Score::Draw, Termination::Agreement)),
            ..Summary::of_pairing(Setup { heading, ..Setup::default() })
        };
        for (hours_later, whites, has_begun) in
            [(1, ["A", "X", "Y"], true), (168, ["A", "X", "Y"], false), (168, ["A", "B", "Y"], true)]
        {
            let games = round_1(["A", "B", "C"]).into_iter().map(played).collect();
            let (file, now) = (round_1(whites), Moment::default() + Duration::from_hours(hours_later));
            let history = History::new(games, &Vec::from_iter(&file), now);
            assert_eq!(history.has_begun(&file[0]), has_begun, "{hours_later} {whites:?}");
        }
    }
}
