//! Turns the tags of one line after another into pieces, without the noise and without delaying a move.
//!
//! Noise is a random id, so it is never a known tag, and a known tag can be believed as soon as it is read.
//! But a weak tag can be misread for one line. So a piece is taken as lifted only when a second line lacks
//! it too, or when its tag is read on another square.

use shakmaty::{Board, Square};

use crate::board::piece_set::{NO_TAG, PieceSet, Tag, Tags};

#[derive(Debug)]
pub struct SteadyTags {
    believed: [Option<Tag>; 64],
    last_line: Tags,
    unknown_pieces: usize,
}

impl SteadyTags {
    pub fn new() -> Self {
        Self { believed: [None; 64], last_line: [NO_TAG; 64], unknown_pieces: 0 }
    }

    /// Returns how many squares had the same tag in the last two lines, but not one of the set's.
    pub fn unknown_pieces(&self) -> usize {
        self.unknown_pieces
    }

    /// Returns the pieces of the last line, now that this one has settled which of them were lifted, and then
    /// the pieces of this line. Without the former, a lift that is told late would hide behind a landing.
    pub fn take(&mut self, line: &Tags, set: &PieceSet) -> [Board; 2] {
        let is_known = |tag: &Tag| set.0.contains_key(tag);
        let times_read = |tag: Tag| line.iter().filter(|&&other| other == tag).count();
        let mut boards = [Board::empty(), Board::empty()];
        self.unknown_pieces = 0;
        for (square, believed) in Square::ALL.into_iter().zip(&mut self.believed) {
            let (tag, last_tag) = (line[usize::from(square)], self.last_line[usize::from(square)]);
            self.unknown_pieces += usize::from(tag == last_tag && tag != NO_TAG && !is_known(&tag));
            let in_last_line = believed.filter(|&old| old == last_tag || old == tag);
            // A piece that stands off-centre can also be read on the next square for a moment.
            if is_known(&tag) && (tag == last_tag || times_read(tag) == 1) {
                *believed = Some(tag);
            } else if believed.is_some_and(|old| old != tag && (old != last_tag || times_read(old) > 0)) {
                *believed = None;
            }
            for (board, tag) in boards.iter_mut().zip([in_last_line, *believed]) {
                if let Some(&piece) = tag.and_then(|tag| set.0.get(&tag)) {
                    board.set_piece_at(square, piece);
                }
            }
        }
        self.last_line = *line;
        boards
    }
}

#[cfg(test)]
mod tests {
    use shakmaty::Color;

    use super::*;

    #[test]
    fn a_move_shows_at_once_and_a_misread_tag_does_not() {
        let (king, noise) = ([1; 5], [7; 5]);
        let set = PieceSet([(king, Color::White.king())].into());
        let lines = [
            ("the king is read", [king, NO_TAG], "K7"),
            ("noise beside it", [king, noise], "K7"),
            ("the king is misread", [noise, noise], "K7"),
            ("it is read on two squares", [king, king], "K7"),
            ("and then on one", [king, NO_TAG], "K7"),
            ("it has moved", [NO_TAG, king], "1K6"),
            ("it may have been lifted", [NO_TAG, NO_TAG], "1K6"),
            ("it has been lifted", [NO_TAG, noise], "8"),
        ];
        let mut steady = SteadyTags::new();
        for (name, corner, rank) in lines {
            let mut line = [NO_TAG; 64];
            line[..2].copy_from_slice(&corner);
            assert_eq!(steady.take(&line, &set)[1].to_string(), format!("8/8/8/8/8/8/8/{rank}"), "{name}");
        }
    }

    #[test]
    fn a_piece_that_was_off_the_board_for_one_line_is_shown_off_it_before_it_lands() {
        let king = [1; 5];
        let set = PieceSet([(king, Color::White.king())].into());
        let mut steady = SteadyTags::new();
        let shown = [[king, NO_TAG], [NO_TAG, NO_TAG], [NO_TAG, king]].map(|corner| {
            let mut line = [NO_TAG; 64];
            line[..2].copy_from_slice(&corner);
            steady.take(&line, &set)
        });
        assert_eq!(shown[2].each_ref().map(Board::to_string), ["8/8/8/8/8/8/8/8", "8/8/8/8/8/8/8/1K6"]);
    }
}
