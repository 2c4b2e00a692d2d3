//! The kings' signal: both kings in the centre, their squares' colours giving the result.

use std::time::Duration;

use shakmaty::{Bitboard, Board, ByColor, Color, Move, Role, Square};

use super::Sensor;
use crate::time::Moment;

/// How long before the signal we look for both kings having been in hand.
const LOOK_BACK: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KingsSignal {
    squares: ByColor<Square>,
    placed_last: Color,
    /// When the second king landed.
    pub at: Moment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shown {
    Win(Color),
    Draw,
}

impl KingsSignal {
    /// The four squares touch each other, so no legal position shows the signal.
    pub fn on(sensor: &Sensor) -> Option<Self> {
        let king = |color: Color| (sensor.board().by_piece(color.king()) & Bitboard::CENTER).single_square();
        let squares = ByColor { white: king(Color::White)?, black: king(Color::Black)? };
        let landed = squares.map(|square| sensor.changed_at(square));
        let placed_last = Color::from_white(landed.white > landed.black);
        Some(Self { squares, placed_last, at: landed[placed_last] })
    }

    pub fn shown(&self) -> Shown {
        match (self.squares.white.is_light(), self.squares.black.is_light()) {
            (true, true) => Shown::Win(Color::White),
            (false, false) => Shown::Win(Color::Black),
            _ => Shown::Draw,
        }
    }

    /// Whether the second king may simply have stepped next to the first, as beginners do.
    pub fn may_be_a_step(&self, game: &Board, sensor: &Sensor) -> bool {
        let one_step = game
            .king_of(self.placed_last)
            .is_some_and(|from| from.distance(self.squares[self.placed_last]) <= 1);
        one_step && !sensor.showed(self.at - LOOK_BACK, self.at, |board| board.kings().is_empty())
    }
}

/// Whether a move could as well be half of the signal.
pub fn to_the_centre(m: Move) -> bool {
    m.role() == Role::King && Bitboard::CENTER.contains(m.to())
}
