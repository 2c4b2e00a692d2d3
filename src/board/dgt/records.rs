//! The records in a DGT board's memory. A board on a bus reports its changes in the same form.

use std::time::Duration;

use shakmaty::Board;

use super::clock::{from_bcd, to_bcd};
use super::squares;
use crate::board::{Change, Half};

const SQUARE: u8 = 0x40;
const QUICK: u8 = 0x10;
const RIGHT_LEVER: u8 = 0x60;
const LEFT_LEVER: u8 = 0x70;
const POWER_ON: u8 = 0x6a;
pub const END_OF_MEMORY: u8 = 0x6b;
const OUTER_RANKS_FULL: u8 = 0x6c;
const EMPTY_BOARD: u8 = 0x6d;
const MEMORY_READ: u8 = 0x6e;
const START: u8 = 0x6f;
const TURNED_START: u8 = 0x7a;
const MARK: u8 = 0x7b;
/// Older boards write this when their watchdog restarts them, and newer ones call it a debug record.
const RESTART: u8 = 0x7c;
const PADDING: u8 = 0x7f;
pub const UNWRITTEN: u8 = 0xff;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Records {
    pub changes: Vec<Change>,
    /// Some bytes were not understood, or say that the board was disturbed. A change may be missing.
    pub may_be_incomplete: bool,
}

/// The memory is a ring, so the bytes may begin in the middle of a record. Whatever cannot be a record is
/// skipped one byte at a time.
pub fn parse(mut bytes: &[u8]) -> Records {
    let mut parser = Parser::default();
    while !bytes.is_empty() && bytes[0] != END_OF_MEMORY {
        let length = parser.take_record(bytes);
        parser.records.may_be_incomplete |= length.is_none();
        bytes = bytes.get(length.unwrap_or(1)..).unwrap_or_default();
    }
    parser.records
}

/// Returns records that [`parse`] reads as these changes.
pub fn encode(changes: &[Change]) -> Vec<u8> {
    let square_record = |square, piece, is_quick| {
        [SQUARE | if is_quick { QUICK } else { 0 } | squares::code(piece), squares::index(square)]
    };
    let record = |change: &Change| match change {
        &Change::Square { square, piece, is_quick } => square_record(square, piece, is_quick).to_vec(),
        Change::Position(board) if *board == Board::default() => vec![START],
        Change::Position(board) if *board == turned_start() => vec![TURNED_START],
        Change::Position(board) if *board == Board::empty() => vec![EMPTY_BOARD],
        Change::Position(board) => {
            let pieces = board.iter().flat_map(|(square, piece)| square_record(square, Some(piece), true));
            [POWER_ON].into_iter().chain(pieces).chain([MEMORY_READ]).collect()
        }
        Change::Lever(half, time) => {
            let seconds = time.as_secs();
            let [hours, minutes, seconds] = [(seconds / 3600).min(9), seconds / 60 % 60, seconds % 60]
                .map(|field| to_bcd(field.try_into().unwrap_or_default()));
            vec![if *half == Half::Left { LEFT_LEVER } else { RIGHT_LEVER } | hours, minutes, seconds]
        }
    };
    changes.iter().flat_map(record).collect()
}

#[derive(Default)]
struct Parser {
    records: Records,
    /// The last change is a position whose pieces are still being listed.
    is_listing: bool,
    /// Newer boards write the time since the last change in a record of its own. This says that such a
    /// record has just been read, and whether its time was short.
    delay_was_short: Option<bool>,
}

impl Parser {
    /// Returns the length of the record that begins `bytes`, or `None` if they begin with no known record.
    fn take_record(&mut self, bytes: &[u8]) -> Option<usize> {
        match *bytes {
            [0 | PADDING, ..] => Some(1),
            [first @ 0x01..=0x3f, ref rest @ ..] => {
                let units = rest.get(..usize::from(first >> 4))?;
                let is_possible = units.iter().all(|&unit| unit < 60);
                // The low half of the first byte counts sixteenths of a second.
                self.delay_was_short = is_possible.then_some(first <= 4);
                is_possible.then_some(1 + units.len())
            }
            [first @ SQUARE..=0x5f, index, ..] => self.take_square(first, index).map(|()| 2),
            [first @ (RIGHT_LEVER..=0x69 | LEFT_LEVER..=0x79), minutes, seconds, ..] => {
                let [minutes, seconds] =
                    [minutes, seconds].map(|bcd| from_bcd(bcd).filter(|&unit| unit < 60));
                let time = u32::from(first & 0x0f) * 3600 + minutes? * 60 + seconds?;
                let half = if first >= LEFT_LEVER { Half::Left } else { Half::Right };
                self.push(Change::Lever(half, Duration::from_secs(time.into())));
                Some(3)
            }
            [RESTART, ..] => {
                self.records.may_be_incomplete = true;
                Some(2)
            }
            [tag, ..] => self.take_tag(tag).map(|()| 1),
            [] => None,
        }
    }

    fn take_square(&mut self, first: u8, index: u8) -> Option<()> {
        let (square, piece) = (squares::square(index)?, squares::piece(first & 0x0f).ok()?);
        let is_quick = self.delay_was_short.take().unwrap_or(first & QUICK != 0);
        match (self.records.changes.last_mut(), piece) {
            // Nothing marks the end of a list of pieces, so it ends at the first record that cannot be part of it.
            (Some(Change::Position(board)), Some(piece))
                if self.is_listing && board.piece_at(square).is_none() =>
            {
                board.set_piece_at(square, piece);
            }
            _ => self.push(Change::Square { square, piece, is_quick }),
        }
        Some(())
    }

    fn take_tag(&mut self, tag: u8) -> Option<()> {
        match tag {
            POWER_ON | MARK | EMPTY_BOARD => self.push(Change::Position(Board::empty())),
            START => self.push(Change::Position(Board::default())),
            TURNED_START => self.push(Change::Position(turned_start())),
            OUTER_RANKS_FULL | MEMORY_READ => {}
            _ => return None,
        }
        self.is_listing = matches!(tag, POWER_ON | MARK);
        Some(())
    }

    fn push(&mut self, change: Change) {
        self.is_listing = false;
        self.records.changes.push(change);
    }
}

fn turned_start() -> Board {
    let mut board = Board::default();
    board.rotate_180();
    board
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use shakmaty::{Piece, Square};

    use super::*;
    use crate::testing::seeded;

    fn change(square: Square, piece: char, is_quick: bool) -> Change {
        Change::Square { square, piece: Piece::from_char(piece), is_quick }
    }

    #[test]
    fn records_become_changes() {
        let position = |placement: &str| Change::Position(placement.parse().unwrap());
        let lever = |half, seconds| Change::Lever(half, Duration::from_secs(seconds));
        let (lift, landing) = (change(Square::E2, ' ', false), change(Square::E4, 'P', true));
        let cases = [
            ("a move", "40345124", vec![lift.clone(), landing.clone()], false),
            ("both levers", "712958600407", vec![lever(Half::Left, 5398), lever(Half::Right, 247)], false),
            (
                "power comes on",
                "7f7f7f6a453c4b044034",
                vec![position("4k3/8/8/8/8/8/8/4K3"), lift.clone()],
                false,
            ),
            (
                "the tags",
                "6d6c6f6e",
                vec![position("8/8/8/8/8/8/8/8"), Change::Position(Board::default())],
                false,
            ),
            ("long and short delays", "3501020340340341246b4034", vec![lift.clone(), landing], false),
            ("the end of a square's record first", "346f", vec![Change::Position(Board::default())], true),
            ("the end of a lever's record first", "584034", vec![lift.clone()], true),
            ("a debug record", "7c404034", vec![lift.clone()], true),
            ("unwritten memory", "ffff4034", vec![lift], true),
        ];
        for (name, bytes, changes, may_be_incomplete) in cases {
            assert_eq!(parse(&hex::decode(bytes).unwrap()), Records { changes, may_be_incomplete }, "{name}");
        }
    }

    proptest! {
        #![proptest_config(seeded(512))]

        #[test]
        fn any_bytes_give_changes_that_can_be_written_and_read_back(
            bytes in prop::collection::vec(prop_oneof![4 => 0..0x80_u8, 1 => any::<u8>()], 0..200),
        ) {
            let changes = parse(&bytes).changes;
            prop_assert_eq!(parse(&encode(&changes)), Records { changes, may_be_incomplete: false });
        }
    }
}
