//! The questions on which rule sets differ. Each rule set answers them in a file of its own.

use std::time::Duration;

use shakmaty::{Chess, Color};
use strum::{EnumString, IntoStaticStr, VariantNames};

use super::fide::Fide;
use super::us_chess::UsChess;
use crate::game::{FlagBy, Rules, Termination};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum RuleSet {
    #[default]
    Fide,
    UsChess,
}

/// The class of a game, which decides what an illegal move costs. US Chess calls rapid games quick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Speed {
    Standard,
    Rapid,
    Blitz,
}

/// What must hold for a player to win when the opponent has lost in some way other than by mate. If it does
/// not hold, the game is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToWin {
    Nothing,
    /// The player could mate by some legal moves, however badly the opponent would have to play.
    PossibleMate,
    /// One of the two players could mate by some legal moves.
    LivePosition,
    /// The player can mate against the best defence.
    ForcedMate,
}

pub trait Laws {
    fn usual_flag(&self) -> FlagBy;

    /// Takes the time that one player has for sixty moves.
    fn speed(&self, time: Duration) -> Speed;

    /// Returns the time that an illegal move gives the opponent.
    fn penalty(&self, speed: Speed) -> Duration;

    /// Returns how many illegal moves lose the game, if any number does.
    fn losing_illegal_moves(&self, speed: Speed) -> Option<usize>;

    /// Whether fivefold repetition and 75 moves end the game without anybody's asking.
    fn ends_endless_games(&self) -> bool;

    fn to_win(&self, position: &Chess, winner: Color, by: Termination) -> ToWin;
}

impl RuleSet {
    pub fn laws(self) -> &'static dyn Laws {
        match self {
            Self::Fide => &Fide,
            Self::UsChess => &UsChess,
        }
    }
}

impl Rules {
    pub fn laws(&self) -> &'static dyn Laws {
        self.rule_set.laws()
    }

    /// Returns the class that the organizer has given the game or, failing that, the one that its control has.
    pub fn speed(&self) -> Speed {
        let by_control = || self.time_control.for_sixty_moves().map(|time| self.laws().speed(time));
        self.given_speed.or_else(by_control).unwrap_or(Speed::Standard)
    }

    pub fn illegal_move_penalty(&self) -> Duration {
        self.given_penalty.unwrap_or_else(|| self.laws().penalty(self.speed()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_control_has_its_speed_under_each_rule_set() {
        use Speed::{Blitz, Rapid, Standard};
        for (control, speeds) in [
            ("3+2", [Blitz, Blitz]),
            ("5+5", [Blitz, Blitz]),
            ("10+1", [Rapid, Rapid]),
            ("8 d3", [Rapid, Rapid]),
            ("25 d5", [Rapid, Standard]),
            ("45+15", [Standard, Standard]),
            ("40/45, 15", [Standard, Standard]),
            ("12 vs 3", [Rapid, Rapid]),
            ("none", [Standard, Standard]),
        ] {
            let speed = |rule_set| {
                Rules { rule_set, time_control: control.parse().unwrap(), ..Rules::default() }.speed()
            };
            assert_eq!([RuleSet::Fide, RuleSet::UsChess].map(speed), speeds, "{control}");
        }
    }
}
