//! The time report, which is given at every pause and whenever a player asks for it.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use shakmaty::san::SanPlus;
use shakmaty::{ByColor, Color};

use crate::game::{Game, MoveNumber};
use crate::text::{as_pair, player};
use crate::time::{ClockTime, Moment};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Occasion {
    Pause,
    Asked,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub occasion: Occasion,
    pub next: MoveNumber,
    #[serde(with = "as_pair")]
    pub clocks: ByColor<Option<Duration>>,
    /// Only speech needs this, and a board speaks on its own computer.
    #[serde(skip)]
    pub last_move: Option<(Color, SanPlus)>,
}

impl Report {
    pub fn of(game: &Game, now: Moment, occasion: Occasion) -> Self {
        let standing = game.record().standing();
        Self {
            occasion,
            next: standing.next_move(game.rules()),
            clocks: ByColor::new_with(|color| standing.shown_clock().remaining(color, now)),
            last_move: game.plies().last().map(|ply| (ply.number.color, ply.san)),
        }
    }
}

/// Scripts rely on this exact wording, including the lack of a space after the first comma.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ByColor { white, black } =
            self.clocks.map(|left| left.map_or("none".to_owned(), |left| ClockTime(left).to_string()));
        write!(
            f,
            "Move {},White Time: {white}, Black Time: {black}, {} to move.",
            self.next.number,
            player(self.next.color)
        )
    }
}
