//! How a game can end.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use shakmaty::Color;

use super::{FlagBy, Game, RuleSet};
use crate::text::{Label, as_text, player, quoted};
use crate::time::Moment;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ending {
    pub score: Score,
    pub termination: Termination,
    /// When the game ended, such as the time of the mating move. The ruling can come a little later.
    pub at: Moment,
    /// How many plies were played by then.
    pub plies: usize,
    /// The reason that the arbiter gave, or empty text.
    pub reason: Label,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Score {
    Win(Color),
    Draw,
    BothLose,
    /// This player gets half a point, and the other gets none.
    HalfTo(Color),
    /// The game was not played. The colour is that of the player who was present, if either was.
    Forfeit(Option<Color>),
    Unfinished,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Termination {
    Checkmate,
    Stalemate,
    DeadPosition,
    Fivefold,
    SeventyFiveMoves,
    Threefold,
    FiftyMoves,
    Agreement,
    Resignation,
    Time,
    IllegalMove,
    Arbiter,
    Forfeit,
    Unfinished,
}

impl Score {
    const ALL: [Self; 10] = [
        Self::Win(Color::White),
        Self::Win(Color::Black),
        Self::Draw,
        Self::BothLose,
        Self::HalfTo(Color::White),
        Self::HalfTo(Color::Black),
        Self::Forfeit(Some(Color::White)),
        Self::Forfeit(Some(Color::Black)),
        Self::Forfeit(None),
        Self::Unfinished,
    ];

    pub fn winner(self) -> Option<Color> {
        if let Self::Win(winner) | Self::Forfeit(Some(winner)) = self { Some(winner) } else { None }
    }

    /// Returns the winner of an Armageddon game with this result, in which a draw counts for Black.
    pub fn armageddon_winner(self) -> Option<Color> {
        match self {
            Self::Draw => Some(Color::Black),
            Self::HalfTo(color) => Some(color),
            score => score.winner(),
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Win(winner) => winner.fold_wb("1-0", "0-1"),
            Self::Draw => "1/2-1/2",
            Self::BothLose => "0-0",
            Self::HalfTo(color) => color.fold_wb("1/2-0", "0-1/2"),
            Self::Forfeit(Some(present)) => present.fold_wb("+/-", "-/+"),
            Self::Forfeit(None) => "-/-",
            Self::Unfinished => "*",
        }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for Score {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let typed = text.to_lowercase().replace(' ', "").replace(['–', ':'], "-");
        let typed = typed.replace('½', "1/2").replace("0.5", "1/2");
        let typed = match typed.as_str() {
            "draw" | "1/2" | "=" => "1/2-1/2",
            "unfinished" => "*",
            other => other,
        };
        Self::ALL.into_iter().find(|score| score.as_str() == typed).ok_or_else(|| {
            format!(
                "{} is not a result; write one of {}",
                quoted(text),
                Self::ALL.map(Self::as_str).join("  ")
            )
        })
    }
}

impl Termination {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

as_text::impl_serde!(Score);
as_text::impl_serde!(Termination);

impl Ending {
    /// Says how `game` ended, as in "Black resigned".
    pub fn in_words(&self, game: &Game) -> String {
        use Termination as T;
        let (rules, standing) = (game.rules(), game.record().standing());
        let both_flags_fell = rules.flag == FlagBy::Claim
            && Color::ALL.into_iter().all(|color| standing.has_flag_down(color, self.at));
        let cannot_win = match rules.rule_set {
            RuleSet::Fide => "the opponent could not mate",
            RuleSet::UsChess => "the opponent had too little material to win",
        };
        let words = match (self.termination, self.score) {
            (T::Checkmate, Score::Win(winner)) => format!("{} gave checkmate", player(winner)),
            (T::Resignation, Score::Win(winner)) => format!("{} resigned", player(!winner)),
            (T::Time, Score::Win(winner)) => format!("{} lost on time", player(!winner)),
            (T::IllegalMove, Score::Win(winner)) => format!("{} lost by an illegal move", player(!winner)),
            (T::Forfeit, Score::Forfeit(Some(present))) => format!("{} forfeited", player(!present)),
            (T::Checkmate, _) => "Checkmate".into(),
            (T::Resignation, _) => "Drawn: a player resigned, but the opponent could not mate".into(),
            (T::Time, _) if both_flags_fell => "Drawn: both flags fell".into(),
            (T::Time, _) => format!("Drawn: a flag fell, but {cannot_win}"),
            (T::IllegalMove, _) => format!("Drawn: an illegal move would have lost, but {cannot_win}"),
            (T::Forfeit, _) => "Both players forfeited".into(),
            (T::Stalemate, _) => "Drawn by stalemate".into(),
            (T::DeadPosition, _) => "Drawn: neither side can mate".into(),
            (T::Fivefold, _) => "Drawn by fivefold repetition".into(),
            (T::SeventyFiveMoves, _) => "Drawn by the seventy-five-move rule".into(),
            (T::Threefold, _) => "Drawn by threefold repetition".into(),
            (T::FiftyMoves, _) => "Drawn by the fifty-move rule".into(),
            (T::Agreement, _) => "Drawn by agreement".into(),
            (T::Arbiter, _) => "Decided by the arbiter".into(),
            (T::Unfinished, _) => "Unfinished".into(),
        };
        let words = if self.reason.is_empty() { words } else { format!("{words}: {}", self.reason) };
        if game.is_void() {
            return format!("{words}. The game is void");
        }
        match self.score.armageddon_winner().filter(|_| rules.armageddon) {
            Some(winner) => format!("{words}. {} wins the Armageddon", player(winner)),
            None => words,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_are_read_as_people_write_them() {
        for score in Score::ALL {
            assert_eq!(score.as_str().parse(), Ok(score));
        }
        for draw in ["½–½", "0.5-0.5", "Draw", "1/2 : 1/2"] {
            assert_eq!(draw.parse(), Ok(Score::Draw), "{draw}");
        }
        assert!("2-0".parse::<Score>().unwrap_err().contains("1/2-1/2"));
    }
}
