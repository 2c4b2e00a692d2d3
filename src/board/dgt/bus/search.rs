//! Finds the boards on a line.
//!
//! After a ping to all, each board answers at a random moment, and answers that overlap are spoilt. So the
//! ping is repeated, each time with the known boards told to keep quiet, until nothing new is heard.

use std::collections::BTreeSet;

use crate::board::Address;

/// A line with endless noise must not be searched for ever.
const MOST_PINGS: u8 = 8;

#[derive(Debug, Default)]
pub struct Search {
    found: BTreeSet<Address>,
    /// These boards are still to be told to ignore the next ping.
    to_silence: Vec<Address>,
    has_begun_round: bool,
    /// A new board, or damage, has been heard since the last ping.
    has_news: bool,
    pings: u8,
}

impl Search {
    /// Returns the next board to silence, or `None` when it is time for the ping. `served` are the boards
    /// that were known before the search.
    pub fn next_to_silence(&mut self, served: impl Iterator<Item = Address>) -> Option<Address> {
        if !std::mem::replace(&mut self.has_begun_round, true) {
            self.to_silence = served.chain(self.found.iter().copied()).collect();
        }
        self.to_silence.pop()
    }

    pub fn note_ping(&mut self) {
        (self.has_news, self.has_begun_round) = (false, false);
    }

    pub fn hear(&mut self, address: Address) {
        self.has_news |= address != Address::default() && self.found.insert(address);
    }

    pub fn hear_damage(&mut self) {
        self.has_news = true;
    }

    /// Call this when the answers to a ping are over. It returns the boards if the search is complete.
    /// A silence after the first ping may only mean that a lone answer was lost, so there are at least two.
    pub fn finish_round(&mut self) -> Option<BTreeSet<Address>> {
        self.pings += 1;
        let is_complete = !self.has_news && self.pings >= 2;
        (is_complete || self.pings == MOST_PINGS).then(|| std::mem::take(&mut self.found))
    }
}
