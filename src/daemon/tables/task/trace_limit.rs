//! Limits how much of what a board says goes into one game's trace, so that a flood cannot fill the disk.

use crate::board::BoardEvent;

/// Noise is kept as evidence of a bad cable. A replay does not need it, so this many bytes are enough.
const MOST_NOISE: usize = 64 << 10;
/// A long game has a few thousand reports of a square.
const MOST_SQUARES: usize = 400_000;
/// A whole position takes as much room in a trace as this many reports of a square.
const SQUARES_PER_POSITION: usize = 13;

/// Counts what has been traced since the pieces were set up or the game began.
#[derive(Debug, Default)]
pub struct TraceLimit {
    noise: usize,
    squares: usize,
    follows_noise: bool,
}

impl TraceLimit {
    pub fn admits_noise(&mut self, bytes: &[u8]) -> bool {
        self.follows_noise = self.noise < MOST_NOISE;
        if self.follows_noise {
            self.noise += bytes.len();
        }
        self.follows_noise
    }

    /// `is_news` says whether the event changes what the table knows. Answers to polls do not, and would
    /// otherwise be nearly all of a trace. A position that follows noise is kept, as it ends that noise.
    pub fn admits_event(&mut self, event: &BoardEvent, is_news: bool) -> bool {
        let follows_noise = std::mem::take(&mut self.follows_noise);
        let size = match event {
            BoardEvent::Position(_) => SQUARES_PER_POSITION,
            BoardEvent::Square(..) => 1,
            BoardEvent::Missed(changes) | BoardEvent::Memory(changes) if is_news => 1 + changes.len() / 2,
            _ if is_news => 1,
            _ => return false,
        };
        if !(is_news || follows_noise) || self.squares >= MOST_SQUARES {
            return false;
        }
        self.squares += size;
        if self.squares >= MOST_SQUARES {
            tracing::warn!("the board has sent too many reports, so the trace leaves out the rest of them");
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use shakmaty::Square;

    use super::*;

    #[test]
    fn reports_are_traced_after_noise_no_longer_is_and_have_a_limit_of_their_own() {
        let (mut limit, event) = (TraceLimit::default(), BoardEvent::Square(Square::E2, None));
        let (mut noise, mut squares) = (0, 0);
        for _ in 0..500_000 {
            noise += usize::from(limit.admits_noise(&[0x41; 1024]));
            squares += usize::from(limit.admits_event(&event, true));
        }
        assert_eq!((noise * 1024, squares), (MOST_NOISE, MOST_SQUARES));
    }
}
