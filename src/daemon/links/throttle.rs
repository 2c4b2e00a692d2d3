//! Limits how fast one port is read, so that a port that floods cannot starve the other boards, or
//! the commands for its own board. No byte is dropped: what is not read yet waits in the port.

use std::time::Duration;

use tokio::time::Instant;

/// This allows about 65 times the line rate, which leaves room for a simulator at high speed.
const TIME_PER_BYTE: Duration = Duration::from_micros(16);
/// A port may run this far ahead of its share before it has to wait, so a real board never waits.
const BURST: Duration = Duration::from_millis(100);

#[derive(Debug)]
pub struct Throttle {
    /// The time by which the port will have earned all that it has used so far.
    earned_at: Instant,
}

impl Throttle {
    pub fn new() -> Self {
        Self { earned_at: Instant::now() }
    }

    /// Returns when the port may be read again.
    pub async fn wait(&self) {
        let ahead = self.earned_at.saturating_duration_since(Instant::now());
        if let Some(excess) = ahead.checked_sub(BURST) {
            tokio::time::sleep(excess).await;
        }
    }

    /// Notes that the thread has just spent the time `work` on this many `bytes`. The work is counted
    /// twice, so that a port whose bytes are costly gets at most half of the thread.
    pub fn charge(&mut self, bytes: usize, work: Duration) {
        // The limit keeps a suspend in the middle of the work from being followed by a long wait.
        let rest = work.min(BURST) + TIME_PER_BYTE * u32::try_from(bytes).unwrap_or(u32::MAX);
        self.earned_at = (self.earned_at + work).max(Instant::now()) + rest;
    }
}
