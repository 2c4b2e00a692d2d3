//! Notices a port that sends nothing but noise.
//!
//! A stream of noise often looks like the beginning of a long frame, which counts as a sign of life.
//! The clocks would then run on at a board that cannot be seen, and its commands would wait for a
//! whole frame that never comes.

use std::time::Duration;

use super::Message;
use crate::time::Moment;

/// The board is asked for its position at each damaged frame, so a working one answers well within this.
const LONGEST_WITHOUT_PIECES: Duration = Duration::from_secs(3);
/// A healthy board also reports no pieces while it sends its memory, but then hardly a frame is damaged.
const MOST_DAMAGE: u32 = 100;

#[derive(Debug, Default)]
pub struct NoiseWatch {
    pieces_reported: Option<Moment>,
    damage_since: u32,
}

impl NoiseWatch {
    pub fn hear(&mut self, message: &Message, now: Moment) {
        match message {
            Message::Position(_) | Message::Change(..) => {
                *self = Self { pieces_reported: Some(now), damage_since: 0 }
            }
            Message::Damage => self.damage_since = self.damage_since.saturating_add(1),
            _ => {}
        }
    }

    /// If noise has drowned the board out, returns when the board last reported its pieces.
    pub fn drowned_out_since(&self, now: Moment) -> Option<Moment> {
        self.pieces_reported
            .filter(|&at| self.damage_since > MOST_DAMAGE && now - at >= LONGEST_WITHOUT_PIECES)
    }
}
