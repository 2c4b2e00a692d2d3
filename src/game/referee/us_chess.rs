//! The rules of US Chess. The numbers are those of the seventh edition of its rulebook.

use std::time::Duration;

use shakmaty::{Chess, Color, Position};

use super::rule_set::{Laws, Speed, ToWin};
use crate::game::{FlagBy, Termination};

pub struct UsChess;

impl Laws for UsChess {
    /// Only a player may call a flag (13C1).
    fn usual_flag(&self) -> FlagBy {
        FlagBy::Claim
    }

    /// Rule 5C gives these limits.
    fn speed(&self, time: Duration) -> Speed {
        if time <= Duration::from_mins(10) {
            Speed::Blitz
        } else if time < Duration::from_mins(30) {
            Speed::Rapid
        } else {
            Speed::Standard
        }
    }

    fn penalty(&self, _: Speed) -> Duration {
        Duration::from_mins(2)
    }

    fn losing_illegal_moves(&self, speed: Speed) -> Option<usize> {
        (speed == Speed::Blitz).then_some(1)
    }

    /// The director may draw such a game, but need not (14K).
    fn ends_endless_games(&self) -> bool {
        false
    }

    fn to_win(&self, position: &Chess, winner: Color, by: Termination) -> ToWin {
        let board = position.board();
        let pieces = board.by_color(winner) & !board.kings();
        let has_one_minor_at_most =
            pieces.count() <= 1 && pieces.is_subset(board.knights() | board.bishops());
        let has_two_knights_against_no_pawn =
            pieces.count() == 2 && pieces.is_subset(board.knights()) && board.pawns().is_empty();
        match by {
            // Rule 14E names these for a flag. The blitz rules name only the first for an illegal move.
            Termination::Time if has_one_minor_at_most || has_two_knights_against_no_pawn => {
                ToWin::ForcedMate
            }
            Termination::IllegalMove if has_one_minor_at_most => ToWin::ForcedMate,
            Termination::Time | Termination::IllegalMove => ToWin::LivePosition,
            _ => ToWin::Nothing,
        }
    }
}
