//! Limits how many wrong links one address may try.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::time::Duration;

use crate::time::Moment;

const MOST_TRIES: u32 = 10;
const WINDOW: Duration = Duration::from_mins(1);
/// Beyond this many addresses, the others are counted as one. So a stranger with many cannot fill the memory.
const MOST_ADDRESSES: usize = 1000;

/// For each address, this has the time of its first wrong try, and how many it has made since.
#[derive(Default)]
pub struct Tries(BTreeMap<Option<IpAddr>, (Moment, u32)>);

impl Tries {
    pub fn are_used_up(&mut self, peer: IpAddr, now: Moment) -> bool {
        self.0.retain(|_, (first, _)| now - *first < WINDOW);
        self.0.get(&self.key(peer)).is_some_and(|&(_, count)| count >= MOST_TRIES)
    }

    pub fn count_wrong(&mut self, peer: IpAddr, now: Moment) {
        self.0.entry(self.key(peer)).or_insert((now, 0)).1 += 1;
    }

    fn key(&self, peer: IpAddr) -> Option<IpAddr> {
        Some(peer).filter(|_| self.0.len() < MOST_ADDRESSES || self.0.contains_key(&Some(peer)))
    }
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::*;

    #[test]
    fn an_address_waits_a_minute_after_ten_wrong_tries_and_holds_up_no_other() {
        let (mut tries, now) = (Tries::default(), Moment::default());
        let peer = |number| IpAddr::from(Ipv4Addr::from_bits(number));
        for _ in 0..10 {
            assert!(!tries.are_used_up(peer(1), now));
            tries.count_wrong(peer(1), now);
        }
        assert!(
            tries.are_used_up(peer(1), now + Duration::from_secs(59)) && !tries.are_used_up(peer(2), now)
        );
        assert!(!tries.are_used_up(peer(1), now + WINDOW));

        (0..5000).for_each(|number| tries.count_wrong(peer(number), now));
        assert!(tries.0.len() <= MOST_ADDRESSES + 1 && tries.are_used_up(peer(9999), now));
    }
}
