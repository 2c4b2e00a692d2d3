//! What is known about a game apart from its moves.

use crate::game::{Filing, Game, Heading, Opening, Score, Setup, Termination};
use crate::time::Moment;

#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    /// The game as it was set up, before any edit.
    pub setup: Setup,
    pub heading: Heading,
    /// The game is on this board now, which need not be where it began.
    pub board: u32,
    pub is_void: bool,
    /// This is `None` for a pairing whose game has not begun.
    pub filing: Option<Filing>,
    /// When the game began, on the daemon's own time scale. That scale never goes back, so it gives
    /// the order of games even if the wall clock, and with it a date or an id, was wrong.
    pub began_at: Option<Moment>,
    pub result: Option<(Score, Termination)>,
}

impl Summary {
    pub fn of(game: &Game) -> Self {
        Self {
            heading: game.heading().clone(),
            board: game.board(),
            is_void: game.is_void(),
            result: game.ending().map(|ending| (ending.score, ending.termination)),
            ..Self::of_opening(game.opening().clone())
        }
    }

    pub fn of_opening(Opening { setup, at, filing, .. }: Opening) -> Self {
        Self { filing, began_at: Some(at), ..Self::of_pairing(setup) }
    }

    pub fn of_pairing(setup: Setup) -> Self {
        let (heading, board) = (setup.heading.clone(), setup.board);
        Self { setup, heading, board, is_void: false, filing: None, began_at: None, result: None }
    }

    pub fn id(&self) -> Option<&str> {
        self.filing.as_ref().map(|filing| filing.id.as_str())
    }

    /// Returns the result, unless the game is still to be decided or was closed without one.
    pub fn score(&self) -> Option<Score> {
        self.result.map(|(score, _)| score).filter(|&score| score != Score::Unfinished)
    }

    pub fn is_in_play(&self) -> bool {
        self.began_at.is_some() && self.result.is_none()
    }
}
