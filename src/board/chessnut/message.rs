//! Chessnut's messages. Each has a type, the number of bytes that follow, and those bytes. There is no checksum.

use shakmaty::{Bitboard, Board, Piece, Square};

const POSITION: u8 = 0x01;
const BATTERY: u8 = 0x2a;
const LIGHTS: u8 = 0x0a;
/// These are the only commands without data that we send. Others stop the positions, or delete stored games.
pub const SEND_POSITIONS: [u8; 3] = [0x21, 0x01, 0x00];
pub const SEND_BATTERY: [u8; 3] = [0x29, 0x01, 0x00];
/// The type and length of each message that a board is known to send. A position has one length over
/// Bluetooth and another over USB. The last three are an acknowledgement, a button and a count of games.
const HEADERS: [[u8; 2]; 6] =
    [[POSITION, 0x24], [POSITION, 0x3d], [BATTERY, 2], [0x23, 1], [0x0f, 1], [0x32, 1]];
/// The pieces in the order of their codes.
const PIECES: &[u8; 13] = b".qkbpnRPrBNQK";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Message {
    Position(Board),
    Battery { percent: u8, is_charging: bool },
}

impl Message {
    /// Reads one message, and ignores any bytes after it. Returns `None` if it is damaged or of no use.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let (&[kind, length], rest) = bytes.split_first_chunk()?;
        match (kind, rest.get(..length.into()).unwrap_or(rest)) {
            (POSITION, data) => position(data.first_chunk()?).map(Self::Position),
            // The maker marks charging with the level's top bit, and another driver with the flag.
            (BATTERY, &[level, flag]) => {
                Some(Self::Battery { percent: level & 0x7f, is_charging: level & 0x80 != 0 || flag == 1 })
            }
            _ => None,
        }
    }

    /// Returns the message as a board sends it over USB.
    pub fn encode(&self) -> Vec<u8> {
        match self {
            Self::Position(board) => {
                let code = |square: Square| {
                    let letter = board.piece_at(square).map_or('.', Piece::char);
                    (0..)
                        .zip(PIECES)
                        .find(|&(_, &known)| char::from(known) == letter)
                        .map_or(0, |(code, _)| code)
                };
                let codes: Vec<u8> = squares().map(code).collect();
                let mut bytes = HEADERS[1].to_vec();
                bytes.extend(codes.chunks(2).map(|pair| pair[0] | pair[1] << 4));
                bytes.resize(2 + usize::from(HEADERS[1][1]), 0);
                bytes
            }
            &Self::Battery { percent, is_charging } => vec![BATTERY, 2, percent, is_charging.into()],
        }
    }
}

/// Rank 8 comes first, and file a has the top bit.
pub fn lights(squares: Bitboard) -> Vec<u8> {
    [&[LIGHTS, 8][..], &u64::from(squares.flip_horizontal()).to_be_bytes()].concat()
}

/// Finds the messages in a stream of bytes, where nothing but a known header shows that one begins.
#[derive(Debug, Default)]
pub struct Decoder {
    unread: Vec<u8>,
}

impl Decoder {
    pub fn push(&mut self, byte: u8) -> Option<Message> {
        self.unread.push(byte);
        let header: &[u8; 2] = self.unread.first_chunk()?;
        if !HEADERS.contains(header) {
            self.unread.remove(0);
            return None;
        }
        if self.unread.len() < 2 + usize::from(header[1]) {
            return None;
        }
        let message = Message::parse(&self.unread);
        self.unread.clear();
        message
    }

    /// Call this with bytes that come after a pause. If they begin a message, the last one was cut short.
    pub fn note_pause_before(&mut self, bytes: &[u8]) {
        if bytes.first_chunk().is_some_and(|header| HEADERS.contains(header)) {
            self.unread.clear();
        }
    }
}

/// Each byte holds two squares, with the first in its low half.
fn position(data: &[u8; 32]) -> Option<Board> {
    let mut board = Board::empty();
    for (square, code) in squares().zip(data.iter().flat_map(|byte| [byte & 0x0f, byte >> 4])) {
        if let Some(piece) = Piece::from_char(char::from(*PIECES.get(usize::from(code))?)) {
            board.set_piece_at(square, piece);
        }
    }
    Some(board)
}

/// The squares run from h8 to a8, and on down to a1.
fn squares() -> impl Iterator<Item = Square> {
    Square::ALL.into_iter().rev()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(bytes: &str) -> Vec<Message> {
        let mut decoder = Decoder::default();
        hex::decode(bytes).unwrap().into_iter().filter_map(|byte| decoder.push(byte)).collect()
    }

    #[test]
    fn bytes_become_messages() {
        // Black's king is on h8 and queen on g8, and White's king is on a1.
        let squares = format!("12{}c0", "00".repeat(30));
        let position = Message::Position("6qk/8/8/8/8/8/8/K7".parse().unwrap());
        let battery = |percent, is_charging| Message::Battery { percent, is_charging };
        let cases = [
            ("over Bluetooth", format!("0124{squares}07000000"), vec![position.clone()]),
            ("over USB, padded", format!("013d{squares}{}", "00".repeat(30)), vec![position.clone()]),
            ("after other messages", format!("2301000f0101ff0124{squares}07000000"), vec![position.clone()]),
            ("no such piece", format!("0124{}07000000", squares.replace("12", "1d")), vec![]),
            (
                "the battery",
                "2a020c002a028c002a020c01".into(),
                vec![battery(12, false), battery(12, true), battery(12, true)],
            ),
        ];
        for (name, bytes, expected) in cases {
            assert_eq!(decode(&bytes), expected, "{name}");
        }
        assert_eq!(Message::parse(&position.encode()), Some(position));
    }

    #[test]
    fn the_lights_begin_with_a8_in_the_top_bit() {
        assert_eq!(hex::encode(lights(Bitboard::from(Square::A8) | Square::G2)), "0a088000000000000200");
    }
}
