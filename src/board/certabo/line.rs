//! Certabo's lines of text. Each is a colon, and then five decimal numbers for each square from a8 to h1.

use std::fmt::Write;

use shakmaty::{Bitboard, Square};

use crate::board::piece_set::{NO_TAG, Tags};

const NUMBERS: usize = size_of::<Tags>();
/// A Sentio sends one number for each rank, which says only which of its squares are occupied.
const SENTIO_NUMBERS: usize = 8;
/// The red, green and blue of a lit corner.
const LIT: [u8; 3] = [0x40, 0, 0];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Message {
    Tags(Box<Tags>),
    Occupancy,
    /// The board has answered a command for its lights, and so has told their kind.
    HasLights(Lights),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lights {
    #[default]
    Plain,
    Coloured,
}

impl Lights {
    pub fn command(self, squares: Bitboard) -> Vec<u8> {
        match self {
            // Rank 8 comes first, and file a has the lowest bit.
            Self::Plain => u64::from(squares).to_be_bytes().to_vec(),
            // These are at the squares' corners, in nine rows of nine that run from the h1 corner towards a1.
            Self::Coloured => {
                let mut corners = [[0; 3]; 81];
                for square in squares {
                    let first = 9 * usize::from(square.rank()) + usize::from(square.file().flip_horizontal());
                    for corner in [0, 1, 9, 10] {
                        corners[first + corner] = LIT;
                    }
                }
                [&[0xff, 0x55], corners.as_flattened(), b"\r\n"].concat()
            }
        }
    }
}

/// Returns the line in which a board sends these tags.
pub fn encode(tags: &Tags) -> Vec<u8> {
    let numbers = Square::ALL.into_iter().flat_map(|square| tags[usize::from(square.flip_vertical())]);
    let mut line = ":".to_owned();
    for number in numbers {
        write!(line, "{number} ").ok();
    }
    (line + "\r\n").into_bytes()
}

#[derive(Debug, Default)]
pub struct Decoder {
    /// The numbers of the line that is arriving. This is `None` between lines, and once a line is damaged.
    numbers: Option<Vec<u8>>,
    /// The number whose digits are arriving.
    number: Option<u8>,
}

impl Decoder {
    pub fn push(&mut self, byte: u8) -> Option<Message> {
        match byte {
            // Some captures have a line feed even in the middle of a number.
            b'\n' => None,
            b'L' => Some(Message::HasLights(Lights::Plain)),
            b'D' => Some(Message::HasLights(Lights::Coloured)),
            b'0'..=b'9' => {
                self.number =
                    self.number.unwrap_or(0).checked_mul(10).and_then(|tens| tens.checked_add(byte - b'0'));
                self.numbers.take_if(|_| self.number.is_none());
                None
            }
            b' ' => {
                self.end_number();
                None
            }
            b'\r' | b':' => {
                self.end_number();
                let next = (byte == b':').then(|| Vec::with_capacity(NUMBERS));
                parse(&std::mem::replace(&mut self.numbers, next)?)
            }
            _ => {
                self.numbers = None;
                None
            }
        }
    }

    fn end_number(&mut self) {
        if let Some((number, numbers)) = self.number.take().zip(self.numbers.as_mut()) {
            numbers.push(number);
        }
        self.numbers.take_if(|numbers| numbers.len() > NUMBERS);
    }
}

fn parse(numbers: &[u8]) -> Option<Message> {
    match numbers.len() {
        SENTIO_NUMBERS => Some(Message::Occupancy),
        NUMBERS => {
            let mut tags = Box::new([NO_TAG; 64]);
            for (square, &tag) in Square::ALL.into_iter().zip(numbers.as_chunks().0) {
                tags[usize::from(square.flip_vertical())] = tag;
            }
            Some(Message::Tags(tags))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_become_tags_however_they_end() {
        let mut tags = Box::new([NO_TAG; 64]);
        (tags[usize::from(Square::A8)], tags[usize::from(Square::H1)]) =
            ([1, 2, 3, 4, 255], [9, 8, 7, 6, 123]);
        let (body, tags) = (format!(":1 2 3 4 255 {}9 8 7 6 123", "0 ".repeat(310)), Message::Tags(tags));
        let [plain, coloured] = [Lights::Plain, Lights::Coloured].map(Message::HasLights);
        let cases = [
            ("as described", format!("{body} \r\n"), vec![tags.clone()]),
            ("no last space", format!("{body}\r\n"), vec![tags.clone()]),
            ("a line feed in a number", format!("{}\r\n", body.replace("255", "25\n5")), vec![tags.clone()]),
            ("an answer before the end", format!("{body}\nL\r\n"), vec![plain, tags.clone()]),
            ("an answer after the end", format!("{body} \r\nD\r\n"), vec![tags.clone(), coloured]),
            ("half a line first", format!("7 0 0\r\n:3 4{body}\r\n"), vec![tags]),
            ("a number too few", format!("{}\r\n", body.replace(" 255", "")), vec![]),
            ("a number too many", format!("{body} 5\r\n"), vec![]),
            ("a number too large", format!("{}\r\n", body.replace("255", "256")), vec![]),
            ("a Sentio", ":255 255 0 0 0 0 255 255 \r\n".to_owned(), vec![Message::Occupancy]),
        ];
        for (name, text, expected) in cases {
            let mut decoder = Decoder::default();
            assert_eq!(
                text.bytes().filter_map(|byte| decoder.push(byte)).collect::<Vec<_>>(),
                expected,
                "{name}"
            );
        }
    }

    #[test]
    fn both_kinds_of_lights_show_a_square() {
        assert_eq!(
            hex::encode(Lights::Plain.command(Bitboard::from(Square::A8) | Square::G2)),
            "0100000000004000"
        );
        let command = Lights::Coloured.command(Square::G1.into());
        let lit: Vec<_> = (0..81).filter(|corner| command[2 + 3 * corner] != 0).collect();
        assert_eq!((command.len(), lit), (247, vec![1, 2, 10, 11]));
    }
}
