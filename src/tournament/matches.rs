//! Groups games into team matches and knock-out matches, and adds up their scores.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use shakmaty::Color;

use super::{Events, RoundId, Summary};
use crate::game::{Heading, RoundName, Score};
use crate::text::{Label, counted};

#[derive(Clone, Debug, PartialEq)]
pub struct Match {
    pub round: RoundId,
    /// A team match has its number in the round, and a knock-out match has none.
    pub number: Option<u32>,
    /// These are the teams or the players. The first had White in the first game.
    pub sides: [Label; 2],
    /// There is at least one game.
    pub games: Vec<Summary>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct HalfPoints(pub u32);

impl HalfPoints {
    pub fn of(score: Score, color: Color) -> Self {
        Self(match score {
            _ if score.winner() == Some(color) => 2,
            Score::Draw => 1,
            Score::HalfTo(own) if own == color => 1,
            _ => 0,
        })
    }

    /// Writes the points as in `2.5`, with this character for the decimal point.
    pub fn with_point(self, point: char) -> String {
        let half = if self.0 % 2 == 1 { format!("{point}5") } else { String::new() };
        format!("{}{half}", self.0 / 2)
    }
}

/// Writes the points as in `2½`.
impl fmt::Display for HalfPoints {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.0 / 2, self.0 % 2) {
            (0, 1) => f.write_str("½"),
            (whole, 1) => write!(f, "{whole}½"),
            (whole, _) => write!(f, "{whole}"),
        }
    }
}

/// How a match stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchScore {
    pub event: Label,
    pub section: Label,
    pub round: Label,
    pub number: Option<u32>,
    pub sides: [Label; 2],
    /// This is `None` if some game does not say which team its players are in.
    pub points: Option<[HalfPoints; 2]>,
    pub games: u32,
    pub finished: u32,
    /// This player has won the Armageddon, which adds no points. It is empty if nobody has.
    pub armageddon_winner: Label,
}

/// What the games of one match have in common, besides their round.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Team(u32),
    KnockOut(BTreeSet<String>),
}

impl Match {
    /// Finds the matches among some rounds' games. They are in the order of their rounds and first tables.
    pub fn all_in(games: Vec<Summary>, events: &Events) -> Vec<Self> {
        let mut groups = BTreeMap::<_, Vec<Summary>>::new();
        for game in games {
            let heading = &game.heading;
            let round = RoundId::new(heading, events.edition(&heading.event.key(), game.began_at));
            let key = match heading.match_number {
                Some(number) => (round, Key::Team(number)),
                None => (
                    RoundId { game: 1, ..round },
                    Key::KnockOut(heading.players.iter().map(|player| player.name.key()).collect()),
                ),
            };
            groups.entry(key).or_default().push(game);
        }
        let is_a_match = |games: &[Summary]| {
            let is_in_one = |game: &Summary| game.heading.is_in_a_match() || game.setup.rules.armageddon;
            games.iter().any(|game| is_in_one(game) && game.heading.has_names())
        };
        let groups = groups.into_iter().filter(|(_, games)| is_a_match(games));
        let mut matches: Vec<_> = groups.map(|((round, _), games)| Self::new(round, games)).collect();
        matches.sort_by_cached_key(|Self { round, games, .. }| {
            (
                round.section.event.clone(),
                round.edition,
                round.section.section.clone(),
                RoundName::new(&round.round),
                round.game,
                games[0].heading.table,
            )
        });
        matches
    }

    fn new(round: RoundId, mut games: Vec<Summary>) -> Self {
        games.sort_by_key(|game| {
            (game.heading.match_board, game.heading.round_name().game_number(), game.heading.table)
        });
        let number = games[0].heading.match_number;
        let sides_in = |game: &Summary| Color::ALL.map(|color| side_of(&game.heading, color).clone());
        let named = games.iter().map(sides_in).find(|sides| sides.iter().all(|side| !side.is_empty()));
        Self { round, number, sides: named.unwrap_or_else(|| sides_in(&games[0])), games }
    }

    pub fn heading(&self) -> &Heading {
        &self.games[0].heading
    }

    /// Returns the colour that the first side has in a game, if the game says so.
    pub fn first_sides_colour(&self, game: &Summary) -> Option<Color> {
        let plays =
            |side: &Label, color| !side.is_empty() && side_of(&game.heading, color).key() == side.key();
        let fits = |&color: &Color| plays(&self.sides[0], color) || plays(&self.sides[1], !color);
        Some(Color::ALL.into_iter().find(fits)?).filter(|&color| !fits(&!color))
    }

    /// The captains sign for a team match once all its games have results.
    pub fn has_a_sheet(&self) -> bool {
        self.number.is_some() && self.games.iter().all(|game| game.score().is_some())
    }

    pub fn score(&self) -> MatchScore {
        let is_armageddon = |game: &&Summary| self.number.is_none() && game.setup.rules.armageddon;
        let points = self.games.iter().filter(|game| !is_armageddon(game)).try_fold(
            [0; 2],
            |[first, second], game| {
                let (color, score) =
                    (self.first_sides_colour(game)?, game.score().unwrap_or(Score::Unfinished));
                Some([first + HalfPoints::of(score, color).0, second + HalfPoints::of(score, !color).0])
            },
        );
        let winner =
            |game: &Summary| Some(game.heading.players[game.score()?.armageddon_winner()?].name.clone());
        let (heading, count) = (self.heading(), |games: usize| u32::try_from(games).unwrap_or(u32::MAX));
        let round = if self.number.is_some() {
            heading.round.as_str()
        } else {
            RoundName::before_the_dot(heading.round.as_str())
        };
        MatchScore {
            event: heading.event.clone(),
            section: heading.section.clone(),
            round: Label::from_stored(round),
            number: self.number,
            sides: self.sides.clone(),
            points: points.map(|points| points.map(HalfPoints)),
            games: count(self.games.len()),
            finished: count(self.games.iter().filter(|game| game.score().is_some()).count()),
            armageddon_winner: self.games.iter().rfind(is_armageddon).and_then(winner).unwrap_or_default(),
        }
    }
}

fn side_of(heading: &Heading, color: Color) -> &Label {
    let player = &heading.players[color];
    if heading.match_number.is_some() { &player.team } else { &player.name }
}

impl MatchScore {
    /// Writes the score as in `2½ - 1½`.
    pub fn points_in_words(&self) -> String {
        self.points.map_or("-".to_owned(), |[first, second]| format!("{first} - {second}"))
    }

    /// Says how far the match has got, as in `3 of 4 games finished`.
    pub fn state_in_words(&self) -> String {
        let games = counted(self.games.into(), "game");
        match self.points {
            None => "no score, because the players' teams are not all named".to_owned(),
            _ if !self.armageddon_winner.is_empty() => {
                format!("{} wins the Armageddon", self.armageddon_winner)
            }
            _ if self.finished < self.games => format!("{} of {games} finished", self.finished),
            _ if self.number.is_some() => "final score".to_owned(),
            _ => format!("after {games}"),
        }
    }
}
