//! The kings' signal, by which players show the result: they put both kings on the four centre squares.
//!
//! Two light squares mean that White won, two dark squares that Black won, and one of each a draw.

use std::time::Duration;

use shakmaty::{Bitboard, Board, ByColor, Color, Move, Role, Square};

use super::Sensor;
use crate::time::Moment;

/// If both kings were off the board together within this time before the signal, it was given on purpose.
const LOOK_BACK: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KingsSignal {
    squares: ByColor<Square>,
    placed_last: Color,
    /// When the second king landed.
    pub at: Moment,
}

/// The result that the signal shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shown {
    Win(Color),
    Draw,
}

impl KingsSignal {
    /// Returns the signal if the board shows it. The four centre squares all touch each other, so no legal
    /// position can be mistaken for it.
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

    /// Returns whether the signal may really be an illegal move, in which one king stepped next to the
    /// other, as happens with beginners. `game` is the position in the game's record.
    pub fn may_be_a_step(&self, game: &Board, sensor: &Sensor) -> bool {
        self.is_within_a_step(self.placed_last, game) && !self.were_lifted_together(game, sensor)
    }

    fn is_within_a_step(&self, color: Color, game: &Board) -> bool {
        game.king_of(color).is_some_and(|from| from.distance(self.squares[color]) <= 1)
    }

    /// One scan may report the first king's landing just before the second's lift, although both were in the air. A
    /// quick reply looks the same, so that counts only if the first king came from further than a move could bring it.
    fn were_lifted_together(&self, game: &Board, sensor: &Sensor) -> bool {
        let (first, second) = (!self.placed_last, self.placed_last);
        let landed = sensor.changed_at(self.squares[first]);
        let lifted = game.king_of(second).and_then(|from| sensor.last_left(from, second.king()));
        let in_one_scan =
            lifted.is_some_and(|lifted| landed <= lifted && lifted - landed < sensor.report_time());
        (in_one_scan && !self.is_within_a_step(first, game))
            || sensor.showed(self.at - LOOK_BACK, self.at, |board| board.kings().is_empty())
    }
}

/// Returns whether a move puts a king on a centre square, and so could also be the first half of the
/// signal.
pub fn to_the_centre(m: Move) -> bool {
    m.role() == Role::King && Bitboard::CENTER.contains(m.to())
}
