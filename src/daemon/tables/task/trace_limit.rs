//! Limits how much of a port's bytes go into one game's trace, so that a flood cannot fill the disk.

use crate::board::dgt::Message;
use crate::daemon::links::port::Frame;

/// Noise is kept as evidence of a bad cable. A replay does not need it, so a sample is enough.
const MOST_NOISE: usize = 64 << 10;
/// This is 400,000 reports of a square. A long game has a few thousand.
const MOST_REPORTS: usize = 2 << 20;

/// Counts the bytes that have been traced since the pieces were set up or the game began.
#[derive(Debug, Default)]
pub struct TraceLimit {
    noise: usize,
    reports: usize,
}

impl TraceLimit {
    /// Returns the bytes to trace for this frame, if any. `is_news` says whether its message tells
    /// the table something. Answers to our polls do not, and would otherwise be nearly all of a trace.
    pub fn admit(&mut self, Frame { message, bytes }: &Frame, is_news: bool) -> Option<Vec<u8>> {
        let is_one_frame = bytes.first().is_some_and(|id| id & 0x80 != 0) && bytes[1..].is_ascii();
        if (!is_one_frame || *message == Message::Damage) && self.noise < MOST_NOISE {
            self.noise += bytes.len();
            return Some(bytes.clone());
        }
        if !is_news || self.reports >= MOST_REPORTS {
            return None;
        }
        let report = message.encode();
        self.reports += report.len();
        if self.reports >= MOST_REPORTS {
            tracing::warn!("the board has sent too many reports, so the trace leaves out the rest of them");
        }
        Some(report)
    }
}

#[cfg(test)]
mod tests {
    use shakmaty::Square;

    use super::*;

    #[test]
    fn reports_are_traced_after_noise_no_longer_is_and_have_a_limit_of_their_own() {
        let (mut limit, message) = (TraceLimit::default(), Message::Change(Square::E2, None));
        let noisy = Frame { bytes: [vec![0x41; 1000], message.encode()].concat(), message };
        let traced: Vec<_> = (0..500_000).map_while(|_| limit.admit(&noisy, true)).collect();
        assert_eq!((traced.first(), traced.last()), (Some(&noisy.bytes), Some(&noisy.message.encode())));
        assert!(traced.concat().len() < MOST_NOISE + MOST_REPORTS + 2 * noisy.bytes.len());
    }
}
