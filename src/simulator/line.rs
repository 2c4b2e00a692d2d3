//! The wire from the boards to the computer. It takes time to carry bytes, and can damage or lose them.

use std::collections::VecDeque;
use std::time::Duration;

use fastrand::Rng;

use super::gesture::chance;

/// A byte has a start bit and a stop bit besides its own eight.
const BITS_A_BYTE: u32 = 10;
/// The bytes of a long message arrive in pieces that take about this long, as they do through a USB adapter.
const PIECE: Duration = Duration::from_millis(16);

/// Times are counted from when the boards were plugged in.
pub struct Line {
    pub now: Duration,
    pub rng: Rng,
    byte_time: Duration,
    /// The chance, in thousandths, that a message is damaged or lost.
    faults: u32,
    /// These bytes are on their way, each with the time at which the last of them arrives.
    in_transit: VecDeque<(Duration, Vec<u8>)>,
}

impl Line {
    pub fn new(baud_rate: f64, faults: u32, seed: u64) -> Self {
        let byte_time = Duration::from_secs_f64(f64::from(BITS_A_BYTE) / baud_rate);
        Self {
            now: Duration::ZERO,
            rng: Rng::with_seed(seed),
            byte_time,
            faults,
            in_transit: VecDeque::new(),
        }
    }

    pub fn time_for(&self, bytes: usize) -> Duration {
        self.byte_time * u32::try_from(bytes).unwrap_or(u32::MAX)
    }

    /// Returns when all that has been sent will have arrived.
    pub fn free_at(&self) -> Duration {
        self.in_transit.back().map_or(self.now, |&(arrival, _)| arrival.max(self.now))
    }

    /// Commands are much shorter than replies, and so are damaged less often.
    pub fn loses_command(&mut self) -> bool {
        chance(&mut self.rng, self.faults / 4)
    }

    pub fn send(&mut self, message: Vec<u8>) {
        self.send_from(self.now, message);
    }

    /// Sends a message as soon after `start` as the line is free.
    pub fn send_from(&mut self, start: Duration, mut message: Vec<u8>) {
        if !message.is_empty() && chance(&mut self.rng, self.faults) {
            let place = self.rng.usize(..message.len());
            match self.rng.u8(..3) {
                0 => message[place] ^= 1 << self.rng.u8(..8),
                1 => drop(message.remove(place)),
                _ => message.clear(),
            }
        }
        let mut arrival = start.max(self.free_at());
        let bytes_a_piece = PIECE.as_nanos() / self.byte_time.as_nanos().max(1);
        for piece in message.chunks(bytes_a_piece.try_into().unwrap_or(usize::MAX).max(1)) {
            arrival += self.time_for(piece.len());
            self.in_transit.push_back((arrival, piece.to_vec()));
        }
    }

    pub fn next_arrival(&self) -> Option<Duration> {
        self.in_transit.front().map(|&(arrival, _)| arrival)
    }

    pub fn take_arrived(&mut self) -> Option<Vec<u8>> {
        self.in_transit.pop_front_if(|(arrival, _)| *arrival <= self.now).map(|(_, bytes)| bytes)
    }
}
