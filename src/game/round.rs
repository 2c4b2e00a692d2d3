//! The name of a round, such as `5`, `Final` or `1.2`.

use std::cmp::Ordering;
use std::fmt;

/// Names that differ only in letter case or in leading zeros are equal.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RoundName {
    /// This is all that comes before a dot.
    pub round: String,
    /// A number after a dot counts the games of a knock-out match, so `1.2` is the second game of round 1.
    pub game: Option<u32>,
}

impl RoundName {
    pub fn new(text: &str) -> Self {
        let game =
            text.split_once('.').and_then(|(_, game)| game.trim().parse().ok()).filter(|&game| game > 0);
        Self { round: Self::before_the_dot(text).to_lowercase(), game }
    }

    /// Returns the round as it was written, without any game.
    pub fn before_the_dot(text: &str) -> &str {
        let bare = text.split('.').next().unwrap_or_default().trim();
        Some(bare.trim_start_matches('0')).filter(|digits| !digits.is_empty()).unwrap_or(bare)
    }

    pub fn is_empty(&self) -> bool {
        self.round.is_empty()
    }

    pub fn number(&self) -> Option<u32> {
        self.round.parse().ok()
    }

    /// A game that has no number of its own is the first of its match.
    pub fn game_number(&self) -> u32 {
        self.game.unwrap_or(1)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.round == other.round && self.game_number() == other.game_number()
    }

    /// Round `1` covers `1.1` and `1.2`, whereas `1.2` covers only itself.
    pub fn covers(&self, other: &Self) -> bool {
        self.round == other.round && self.game.is_none_or(|game| game == other.game_number())
    }
}

/// Names are sorted by length first, so that round 10 follows round 9.
impl Ord for RoundName {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.round.len(), &self.round, self.game).cmp(&(other.round.len(), &other.round, other.game))
    }
}

impl PartialOrd for RoundName {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for RoundName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.round)?;
        self.game.map_or(Ok(()), |game| write!(f, ".{game}"))
    }
}
