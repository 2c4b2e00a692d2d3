//! DGT's frames. Each has an id with its top bit set, its whole length in two 7-bit bytes, and then data.

use shakmaty::{Board, Piece, Square};

use super::clock::Report;
use super::{records, squares};
use crate::board::{BoardEvent, Serial};

const POSITION: u8 = 0x86;
const CLOCK: u8 = 0x8d;
const CHANGE: u8 = 0x8e;
const MEMORY: u8 = 0x8f;
const SERIAL: u8 = 0x91;
const BATTERY: u8 = 0xa0;
const HEADER: usize = 3;
const LONGEST_KEPT: usize = HEADER + 64;

/// A board cannot tell which way round it lies, so squares are named as if the cable were on White's left.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Message {
    Position(Board),
    Change(Square, Option<Piece>),
    Clock(Report),
    Serial(Serial),
    Battery {
        percent: u8,
    },
    /// The records of the whole memory, with the oldest first.
    Memory(Vec<u8>),
    /// A whole frame that we have no use for.
    Other,
    /// Bytes that do not form a frame. There is no checksum, so any message may have been lost among them.
    Damage,
}

impl Message {
    /// Returns what this message tells a table. Damaged bytes are not even a sign of life.
    pub fn into_event(self) -> Option<BoardEvent> {
        match self {
            Self::Position(board) => Some(BoardEvent::Position(board)),
            Self::Change(square, piece) => Some(BoardEvent::Square(square, piece)),
            Self::Clock(report) => Some(report.into_event()),
            Self::Serial(_) | Self::Battery { .. } | Self::Memory(_) | Self::Other => Some(BoardEvent::Alive),
            Self::Damage => None,
        }
    }

    /// Returns the pieces after this message, if it is about them. A change needs a `known` position.
    pub fn applied_to(self, known: Option<&Board>) -> Option<Board> {
        self.into_event()?.applied_to(known)
    }

    /// Returns the frame that a board would send. It is empty for the messages that keep no data.
    pub fn encode(&self) -> Vec<u8> {
        match self {
            Self::Position(board) => frame(POSITION, &squares::codes(board)),
            &Self::Change(square, piece) => frame(CHANGE, &[squares::index(square), squares::code(piece)]),
            Self::Clock(report) => frame(CLOCK, &report.encode()),
            Self::Serial(serial) => frame(SERIAL, serial.to_string().as_bytes()),
            &Self::Battery { percent } => frame(BATTERY, &[percent]),
            Self::Memory(records) => frame(MEMORY, records),
            Self::Other | Self::Damage => Vec::new(),
        }
    }
}

fn frame(id: u8, data: &[u8]) -> Vec<u8> {
    [&[id][..], &seven_bit_pair(HEADER + data.len()), data].concat()
}

/// Lengths and addresses are sent as two bytes of seven bits each, with the high one first.
pub(super) fn seven_bit_pair(number: usize) -> [u8; 2] {
    [number >> 7, number].map(|part| u8::try_from(part & 0x7f).unwrap_or_default())
}

#[derive(Clone, Debug, Default)]
pub struct Decoder {
    /// The beginning of the frame that is arriving. The rest of a long frame of an unknown kind is
    /// only counted.
    head: Vec<u8>,
    received: usize,
}

impl Decoder {
    pub fn push(&mut self, byte: u8) -> Option<Message> {
        if byte & 0x80 != 0 && !(byte == records::UNWRITTEN && self.receiving_memory()) {
            let cut_short = self.mid_frame();
            self.head.clear();
            self.head.push(byte);
            self.received = 1;
            return cut_short.then_some(Message::Damage);
        }
        if !self.mid_frame() {
            return Some(Message::Damage);
        }
        self.received += 1;
        if self.head.len() < LONGEST_KEPT || self.receiving_memory() {
            self.head.push(byte);
        }
        let [id, high, low, ref data @ ..] = self.head[..] else {
            return None;
        };
        let length = usize::from(high) << 7 | usize::from(low);
        let possible = match id {
            POSITION => length == 67,
            CHANGE => length == 5,
            _ => length >= HEADER,
        };
        if possible && self.received < length {
            return None;
        }
        let message = possible.then(|| parse(id, data)).flatten();
        self.head.clear();
        self.head.shrink_to(2 * LONGEST_KEPT);
        Some(message.unwrap_or(Message::Damage))
    }

    pub fn mid_frame(&self) -> bool {
        !self.head.is_empty()
    }

    /// A board takes 8 s to send its memory of past games, and answers nothing else meanwhile.
    pub fn receiving_memory(&self) -> bool {
        self.head.first() == Some(&MEMORY)
    }
}

fn parse(id: u8, data: &[u8]) -> Option<Message> {
    match (id, data) {
        (CHANGE, &[index, code]) => {
            Some(Message::Change(squares::square(index)?, squares::piece(code).ok()?))
        }
        (CLOCK, data) => {
            Some(data.try_into().map_or(Message::Other, |data| Message::Clock(Report::parse(data))))
        }
        (SERIAL, digits) => {
            Some(String::from_utf8_lossy(digits).parse().map_or(Message::Other, Message::Serial))
        }
        (POSITION, codes) => squares::position(codes.try_into().ok()?).map(Message::Position),
        (BATTERY, &[percent, ..]) => Some(Message::Battery { percent }),
        (MEMORY, records) => Some(Message::Memory(records.to_vec())),
        _ => Some(Message::Other),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use shakmaty::Color;

    use super::*;
    use crate::testing::seeded;

    fn decode(bytes: &[u8]) -> Vec<Message> {
        let mut decoder = Decoder::default();
        bytes.iter().filter_map(|&byte| decoder.push(byte)).collect()
    }

    #[test]
    fn frames_become_messages() {
        use Message::{Damage, Other};
        let pawn = || Message::Change(Square::E4, Some(Color::White.pawn()));
        let cases = [
            ("a landing", "8e00052401", vec![pawn()]),
            (
                "black queen on a8",
                "8e0005000c",
                vec![Message::Change(Square::A8, Some(Color::Black.queen()))],
            ),
            ("a result token", "8e00053f0e", vec![Message::Change(Square::H1, None)]),
            ("no clock", "8d000a00000000000020", vec![Message::Clock(Report::NoClock)]),
            ("the version", "9300050100", vec![Other]),
            ("the serial number", "9100083030343731", vec![Message::Serial("471".parse().unwrap())]),
            ("the battery", "a0000c0c0000000000000000", vec![Message::Battery { percent: 12 }]),
            ("junk first", "418e00052401", vec![Damage, pawn()]),
            ("a cut frame", "8e008e00052401", vec![Damage, pawn()]),
            ("no such square", "8e00054001", vec![Damage]),
            ("no such piece", "8e00052410", vec![Damage]),
            ("a wrong length", "8e0006", vec![Damage]),
        ];
        for (name, bytes, expected) in cases {
            assert_eq!(decode(&hex::decode(bytes).unwrap()), expected, "{name}");
        }
    }

    #[test]
    fn the_start_position_is_sent_from_a8() {
        let bytes = Message::Position(Board::default()).encode();
        assert_eq!(hex::encode(&bytes[..12]), "86004308090a0c0b0a090807");
        assert_eq!(decode(&bytes), [Message::Position(Board::default())]);
    }

    proptest! {
        #![proptest_config(seeded(512))]

        #[test]
        fn no_bytes_panic_it_or_hide_the_next_frame(
            noise in prop::collection::vec(prop_oneof![any::<u8>(), Just(0), Just(5), Just(CHANGE), Just(POSITION)], 0..400),
        ) {
            let next = Message::Change(Square::C6, Some(Color::Black.knight()));
            let messages = decode(&[noise, next.encode()].concat());
            prop_assert_eq!(messages.last(), Some(&next));
        }
    }
}
