//! Some boards report the id of the tag in each piece, which says nothing about the piece. Their sets must
//! be *calibrated*, that is, learnt from the start position.

use std::collections::BTreeMap;

use shakmaty::{Bitboard, Board, Color, Piece, Square};

use crate::text::listed_briefly;

pub type Tag = [u8; 5];
/// What a board reads on each square at one time, from a1 to h8. An empty square has zeros, or noise.
pub type Tags = [Tag; 64];
pub const NO_TAG: Tag = [0; 5];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PieceSet(pub BTreeMap<Tag, Piece>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CalibrationFault {
    #[error(
        "no piece is sensed steadily on {}; set up the start position, with each piece in the middle of its square",
        names(*.0)
    )]
    NoPiece(Bitboard),
    #[error("the same piece is sensed on {}; put each piece in the middle of its square", names(*.0))]
    SameTag(Bitboard),
}

fn names(squares: Bitboard) -> String {
    listed_briefly(squares.into_iter().map(|square| square.to_string()))
}

impl PieceSet {
    /// Returns the position from which a set is learnt. The two spare queens may be left out.
    pub fn position_to_learn() -> Board {
        let mut board = Board::default();
        board.set_piece_at(Square::D3, Color::White.queen());
        board.set_piece_at(Square::D6, Color::Black.queen());
        board
    }

    /// Noise differs from one reading to the next, so a square's tag is the one that most readings agree on.
    pub fn learn(readings: &[Tags]) -> Result<Self, CalibrationFault> {
        let steady_tag = |square: Square| {
            let tags = || readings.iter().map(|tags| tags[usize::from(square)]);
            tags().find(|&tag| {
                tag != NO_TAG && 2 * tags().filter(|&other| other == tag).count() > readings.len()
            })
        };
        let missing: Bitboard =
            Board::default().occupied().into_iter().filter(|&square| steady_tag(square).is_none()).collect();
        if missing.any() {
            return Err(CalibrationFault::NoPiece(missing));
        }
        // If empty squares read as steadily as pieces do, that is no sign of a spare queen. Her tag must then
        // also begin like those of the rest of the set.
        let (usual, to_learn) = (Board::default().occupied(), Self::position_to_learn());
        let noise_is_steady = (!to_learn.occupied()).into_iter().any(|square| steady_tag(square).is_some());
        let is_of_the_set =
            |tag: Tag| usual.into_iter().filter_map(steady_tag).any(|other| other[..2] == tag[..2]);
        let steady_tag = |square| steady_tag(square).filter(|&tag| !noise_is_steady || is_of_the_set(tag));
        let mut learnt = BTreeMap::new();
        for (square, piece) in to_learn {
            if let Some((other, _)) = steady_tag(square).and_then(|tag| learnt.insert(tag, (square, piece))) {
                return Err(CalibrationFault::SameTag(Bitboard::from(square) | other));
            }
        }
        Ok(Self(learnt.into_iter().map(|(tag, (_, piece))| (tag, piece)).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steady_noise_is_not_learnt_as_a_spare_queen() {
        let mut tags = [NO_TAG; 64];
        for square in Board::default().occupied().with(Square::D6) {
            tags[usize::from(square)] = [3, 0, 84, 1, square.into()];
        }
        tags[usize::from(Square::D3)] = [200, 17, 9, 4, 1];
        assert_eq!(PieceSet::learn(&[tags; 7]).unwrap().0.len(), 34, "a queen from another set");
        tags[usize::from(Square::H4)] = [90, 2, 77, 3, 8];
        assert_eq!(PieceSet::learn(&[tags; 7]).unwrap().0.len(), 33, "noise");
    }
}
