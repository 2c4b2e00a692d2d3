//! Notices a clock button that does not work, from the moves that are made without a press.

use shakmaty::Color;

use super::play::Play;
use crate::game::{IncidentKind, MoveNumber};
use crate::text::player;
use crate::time::Moment;

/// A player may forget to press once or twice, and that is at their own cost.
const MOVES_WITHOUT_A_PRESS: u32 = 3;

impl Play {
    /// Calls the arbiter once for each run of moves without a press. The clocks run on, because
    /// the moves are not in doubt and a pause would stop them from being recorded.
    pub(super) fn watch_clock_button(&mut self, now: Moment) {
        let Some(first) = self.first_of_many_unpressed() else {
            return;
        };
        let (owner, opponent) = (player(first.color), player(!first.color));
        let text = format!(
            "{owner}'s clock button has not been pressed from move {} on, so {owner}'s clock has also run during {opponent}'s moves; check the button, and correct the times",
            first.number
        );
        if !self.game.incidents().all().any(|incident| incident.text() == text) {
            self.game.raise(IncidentKind::ClockButton, now, text);
        }
    }

    /// Whether this player's clock may have run down through no fault of theirs.
    pub(super) fn button_may_be_dead(&self, color: Color) -> bool {
        self.first_of_many_unpressed().is_some_and(|first| first.color == color)
    }

    fn first_of_many_unpressed(&self) -> Option<MoveNumber> {
        let first = self.game.record().standing().unpressed_since?;
        let mut settled = self.game.plies().iter().take(self.settled);
        let last = settled.rfind(|ply| ply.number.color == first.color)?.number;
        (last.number.saturating_sub(first.number) + 1 >= MOVES_WITHOUT_A_PRESS).then_some(first)
    }
}
