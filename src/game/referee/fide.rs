//! The FIDE Laws of Chess of 2023.

use std::time::Duration;

use shakmaty::{Chess, Color};

use super::rule_set::{Laws, Speed, ToWin};
use crate::game::{FlagBy, Termination};

pub struct Fide;

impl Laws for Fide {
    fn usual_flag(&self) -> FlagBy {
        FlagBy::Board
    }

    /// Articles A.1 and B.1 give these limits.
    fn speed(&self, time: Duration) -> Speed {
        if time <= Duration::from_mins(10) {
            Speed::Blitz
        } else if time < Duration::from_hours(1) {
            Speed::Rapid
        } else {
            Speed::Standard
        }
    }

    /// Articles 7.5.5 and A.3 give these times.
    fn penalty(&self, speed: Speed) -> Duration {
        Duration::from_mins(if speed == Speed::Standard { 2 } else { 1 })
    }

    fn losing_illegal_moves(&self, _: Speed) -> Option<usize> {
        Some(2)
    }

    fn ends_endless_games(&self) -> bool {
        true
    }

    /// Resignation, time and illegal moves all have the same condition (Art. 5.1.2, 6.9 and 7.5.5).
    fn to_win(&self, _: &Chess, _: Color, _: Termination) -> ToWin {
        ToWin::PossibleMate
    }
}
