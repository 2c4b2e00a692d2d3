//! ChessLink's messages. Each is a letter, its data and a check, all in ASCII. Nothing marks where one ends.

use shakmaty::{Bitboard, Board, Piece, Square};

/// A pattern's bits are shown in turn, each for this many units of 4 ms. Ours are steady, so any time will do.
const SLOT_TIME: u8 = 0x20;
/// The lights are at the corners of the squares, so there are nine along each side.
const LIGHTS_A_SIDE: usize = 9;
const CHECK_DIGITS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    SendPosition,
    SendVersion,
    Light(Bitboard),
    Read { register: u8 },
    Write { register: u8, value: u8 },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    Position(Board),
    Version {
        major: u8,
        minor: u8,
    },
    LightsSet,
    /// This answers both a read and a write.
    Register {
        register: u8,
        value: u8,
    },
}

impl Command {
    pub fn encode(self) -> Vec<u8> {
        match self {
            Self::SendPosition => with_numbers('S', &[]),
            Self::SendVersion => with_numbers('V', &[]),
            Self::Light(Bitboard::EMPTY) => with_numbers('X', &[]),
            Self::Light(squares) => with_numbers('L', &[&[SLOT_TIME][..], &patterns(squares)].concat()),
            Self::Read { register } => with_numbers('R', &[register]),
            Self::Write { register, value } => with_numbers('W', &[register, value]),
        }
    }

    pub fn is_answered_by(self, reply: &Reply) -> bool {
        match (self, reply) {
            (
                Self::Read { register } | Self::Write { register, .. },
                &Reply::Register { register: told, .. },
            ) => register == told,
            (Self::SendPosition, Reply::Position(_))
            | (Self::SendVersion, Reply::Version { .. })
            | (Self::Light(_), Reply::LightsSet) => true,
            _ => false,
        }
    }
}

/// The lights run in columns, from the outer corner of a8 down to a1, and on to h1.
fn patterns(squares: Bitboard) -> [u8; LIGHTS_A_SIDE * LIGHTS_A_SIDE] {
    let mut patterns = [0; _];
    for square in squares {
        let first = usize::from(square.file()) * LIGHTS_A_SIDE + usize::from(square.rank().flip_vertical());
        for corner in [0, 1, LIGHTS_A_SIDE, LIGHTS_A_SIDE + 1] {
            patterns[first + corner] = 0xff;
        }
    }
    patterns
}

/// Returns a message whose data is these numbers, each as two hex digits.
pub fn with_numbers(letter: char, numbers: &[u8]) -> Vec<u8> {
    with_check(format!("{letter}{}", hex::encode_upper(numbers)))
}

/// Returns the message in which a board sends its position.
pub fn position_message(board: &Board) -> Vec<u8> {
    let pieces = Square::ALL.map(|square| board.piece_at(square.flip_vertical()).map_or('.', Piece::char));
    with_check(['s'].into_iter().chain(pieces).collect())
}

/// The line has seven data bits and odd parity. The port is opened with eight, so the parity is set here.
fn with_check(mut text: String) -> Vec<u8> {
    text += &hex::encode_upper([check(text.as_bytes())]);
    text.bytes().map(|byte| if byte.count_ones() % 2 == 0 { byte | 0x80 } else { byte }).collect()
}

fn check(characters: &[u8]) -> u8 {
    characters.iter().fold(0, |check, character| check ^ character)
}

/// Finds the messages with a right check in a stream of bytes.
#[derive(Debug)]
pub struct Splitter {
    /// The letters that can begin a message, each with the length of that message's data.
    lengths: &'static [(u8, usize)],
    unread: Vec<u8>,
}

impl Splitter {
    pub fn new(lengths: &'static [(u8, usize)]) -> Self {
        Self { lengths, unread: Vec::new() }
    }

    /// Returns each message that these bytes complete, as its letter and its data. Some boards send wrong
    /// parity bits, so only the check is relied on.
    pub fn split(&mut self, bytes: &[u8]) -> Vec<(u8, Vec<u8>)> {
        self.unread.extend(bytes.iter().map(|byte| byte & 0x7f));
        let (mut rest, mut messages) = (&self.unread[..], Vec::new());
        while let Some(&letter) = rest.first() {
            let mut length = 1;
            if let Some((_, data)) = self.lengths.iter().find(|(known, _)| *known == letter) {
                let Some(whole) = rest.get(..1 + data + CHECK_DIGITS) else {
                    break;
                };
                // The letter may also be a piece in a damaged position, so after a wrong check only it is dropped.
                let (text, digits) = whole.split_at(1 + data);
                if hex::decode(digits).is_ok_and(|sent| sent == [check(text)]) {
                    messages.push((letter, text[1..].to_vec()));
                    length = whole.len();
                }
            }
            rest = &rest[length..];
        }
        self.unread = rest.to_vec();
        messages
    }
}

#[derive(Debug)]
pub struct Decoder(Splitter);

impl Decoder {
    pub fn new() -> Self {
        Self(Splitter::new(&[(b's', 64), (b'v', 4), (b'r', 4), (b'w', 4), (b'l', 0), (b'x', 0)]))
    }

    pub fn decode(&mut self, bytes: &[u8]) -> Vec<Reply> {
        self.0.split(bytes).into_iter().filter_map(|(letter, data)| parse(letter, &data)).collect()
    }
}

fn parse(letter: u8, data: &[u8]) -> Option<Reply> {
    if letter == b's' {
        let mut board = Board::empty();
        for (square, &character) in
            Square::ALL.into_iter().zip(data).filter(|&(_, &character)| character != b'.')
        {
            board.set_piece_at(square.flip_vertical(), Piece::from_char(character.into())?);
        }
        return Some(Reply::Position(board));
    }
    Some(match (letter, &hex::decode(data).ok()?[..]) {
        (b'v', &[major, minor]) => Reply::Version { major, minor },
        (_, &[register, value]) => Reply::Register { register, value },
        _ => Reply::LightsSet,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(bytes: &[u8]) -> String {
        bytes.iter().map(|byte| char::from(byte & 0x7f)).collect()
    }

    #[test]
    fn commands_have_a_check_and_odd_parity() {
        assert_eq!(Command::SendPosition.encode(), [0xd3, 0xb5, 0xb3]);
        assert_eq!(text(&Command::Write { register: 1, value: 0x1f }.encode()), "W011F21");
    }

    #[test]
    fn a_square_is_lit_at_its_four_corners() {
        let lit = |square: Square| {
            let patterns = hex::decode(&text(&Command::Light(square.into()).encode())[3..165]).unwrap();
            (0..81).filter(|&light| patterns[light] == 0xff).collect::<Vec<_>>()
        };
        assert_eq!(
            [Square::A8, Square::A1, Square::H1].map(lit),
            [[0, 1, 9, 10], [7, 8, 16, 17], [70, 71, 79, 80]]
        );
    }

    #[test]
    fn replies_are_found_after_a_damaged_position() {
        let mut bytes = position_message(&Board::default());
        assert!(text(&bytes).starts_with("srnbqkbnrpppppppp...."));
        bytes.remove(20);
        bytes.extend(b"v020175l6Cr011476".iter().chain(&position_message(&Board::default())));
        let expected = [
            Reply::Version { major: 2, minor: 1 },
            Reply::LightsSet,
            Reply::Register { register: 1, value: 20 },
            Reply::Position(Board::default()),
        ];
        let mut decoder = Decoder::new();
        assert_eq!(bytes.chunks(5).flat_map(|chunk| decoder.decode(chunk)).collect::<Vec<_>>(), expected);
    }
}
