//! The frames on a bus. Unlike those of a single board, they have an address and a checksum.

use shakmaty::Board;

use crate::board::Address;
use crate::board::dgt::clock::Report;
use crate::board::dgt::frame::seven_bit_pair;
use crate::board::dgt::{records, squares};

const POSITION: u8 = 0x83;
const CLOCK: u8 = 0x84;
const CHANGES: u8 = 0x85;
/// Newer boards use this id and the other one for their changes.
const OTHER_CHANGES: u8 = 0x8b;
const PRESENT: u8 = 0x87;
/// The id, the length and the address come before the data.
const HEADER: usize = 5;
const SHORTEST_REPLY: usize = HEADER + 1;

/// The only commands that we send. A command for a single board would make all the boards answer at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(u8)]
pub enum Request {
    Clock = 0x81,
    Position = 0x82,
    /// The board counts the changes as delivered as soon as it has sent them.
    Changes = 0x83,
    LastChangesAgain = 0x84,
    Ping = 0x87,
    IgnoreNextPingToAll = 0x8a,
}

impl Request {
    pub fn encode(self, address: Address) -> Vec<u8> {
        with_checksum([&[self as u8][..], &seven_bit_pair(address.0.into())].concat())
    }

    /// Returns `None` if the bytes are not a whole and undamaged request.
    pub fn decode(bytes: [u8; 4]) -> Option<(Self, Address)> {
        let request = Self::from_repr(bytes[0])?;
        let address = Address(number(bytes[1], bytes[2]));
        (request.encode(address) == bytes).then_some((request, address))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    pub address: Address,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    Position(Board),
    Clock(Report),
    /// These are records, as in the board's memory.
    Changes(Vec<u8>),
    /// The answer to a ping, or a reply that we have no use for.
    Present,
}

impl Reply {
    pub fn encode(&self) -> Vec<u8> {
        let (id, data) = match &self.content {
            Content::Position(board) => (POSITION, squares::codes(board).to_vec()),
            Content::Clock(report) => (CLOCK, report.encode().to_vec()),
            Content::Changes(records) => (CHANGES, records.clone()),
            Content::Present => (PRESENT, Vec::new()),
        };
        let [length, address] = [SHORTEST_REPLY + data.len(), self.address.0.into()].map(seven_bit_pair);
        with_checksum([&[id][..], &length, &address, &data].concat())
    }
}

/// Bytes that do not form a reply.
#[derive(Debug, PartialEq, Eq)]
pub struct Damage;

#[derive(Debug, Default)]
pub struct Decoder {
    frame: Vec<u8>,
}

impl Decoder {
    pub fn push(&mut self, byte: u8) -> Option<Result<Reply, Damage>> {
        let is_record = byte == records::UNWRITTEN && self.sender_of_changes().is_some();
        if byte & 0x80 != 0 && !is_record {
            let is_cut_short = !self.frame.is_empty();
            self.frame = vec![byte];
            return is_cut_short.then_some(Err(Damage));
        }
        if self.frame.is_empty() {
            return Some(Err(Damage));
        }
        self.frame.push(byte);
        let [_, high, low, ..] = self.frame[..] else {
            return None;
        };
        if self.frame.len() < usize::from(number(high, low)) {
            return None;
        }
        Some(parse(&std::mem::take(&mut self.frame)).ok_or(Damage))
    }

    pub fn is_mid_frame(&self) -> bool {
        !self.frame.is_empty()
    }

    /// If a reply with changes is arriving, returns the address that it claims to come from.
    pub fn sender_of_changes(&self) -> Option<Address> {
        let [CHANGES | OTHER_CHANGES, _, _, high, low, ..] = self.frame[..] else {
            return None;
        };
        Some(Address(number(high, low)))
    }
}

fn parse(frame: &[u8]) -> Option<Reply> {
    let (&sum, summed) = frame.split_last()?;
    let (&[id, _, _, high, low], data) = summed.split_first_chunk::<HEADER>()?;
    if sum != checksum(summed) {
        return None;
    }
    let content = match id {
        POSITION => Content::Position(squares::position(data.try_into().ok()?)?),
        CLOCK => Content::Clock(Report::parse(data.try_into().ok()?)),
        CHANGES | OTHER_CHANGES => Content::Changes(data.to_vec()),
        _ => Content::Present,
    };
    Some(Reply { address: Address(number(high, low)), content })
}

fn number(high: u8, low: u8) -> u16 {
    u16::from(high) << 7 | u16::from(low)
}

fn checksum(bytes: &[u8]) -> u8 {
    bytes.iter().fold(0_u8, |sum, &byte| sum.wrapping_add(byte)) & 0x7f
}

fn with_checksum(mut frame: Vec<u8>) -> Vec<u8> {
    frame.push(checksum(&frame));
    frame
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(bytes: &[u8]) -> Vec<Result<Reply, Damage>> {
        let mut decoder = Decoder::default();
        bytes.iter().filter_map(|&byte| decoder.push(byte)).collect()
    }

    #[test]
    fn a_request_has_the_address_in_two_halves_and_a_checksum() {
        assert_eq!(Request::Changes.encode(Address(300)), [0x83, 2, 44, 0x31]);
        assert_eq!(Request::decode([0x83, 2, 44, 0x31]), Some((Request::Changes, Address(300))));
        assert_eq!(Request::decode([0x83, 2, 45, 0x31]), None);
    }

    #[test]
    fn frames_become_replies() {
        let from_300 = |content| Ok(Reply { address: Address(300), content });
        let cases = [
            ("a ping's answer", "870006022c3b", vec![from_300(Content::Present)]),
            ("changes", "850008022c40342f", vec![from_300(Content::Changes(vec![0x40, 0x34]))]),
            ("changes from a newer board", "8b0006022c3f", vec![from_300(Content::Changes(Vec::new()))]),
            ("unwritten memory", "850007022cff39", vec![from_300(Content::Changes(vec![0xff]))]),
            ("an unknown kind", "b10006022c65", vec![from_300(Content::Present)]),
            ("a wrong checksum", "870006022c3a", vec![Err(Damage)]),
            ("a cut frame", "850008870006022c3b", vec![Err(Damage), from_300(Content::Present)]),
            ("too short a length", "870003", vec![Err(Damage)]),
        ];
        for (name, bytes, expected) in cases {
            assert_eq!(decode(&hex::decode(bytes).unwrap()), expected, "{name}");
        }
    }

    #[test]
    fn no_single_wrong_bit_passes_for_a_reply() {
        let reply = Reply { address: Address(1025), content: Content::Changes(vec![0x40, 0x34, 0x51, 0x24]) };
        let bytes = reply.encode();
        assert_eq!(decode(&bytes), [Ok(reply)]);
        for bit in 0..8 * bytes.len() {
            let mut damaged = bytes.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            assert!(decode(&damaged).iter().all(Result::is_err), "bit {bit}");
        }
    }
}
