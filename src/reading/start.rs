//! Recognises the position that a game starts from, whichever way round the board stands.

use shakmaty::fen::Fen;
use shakmaty::{Board, CastlingMode, Chess, Color, File, Position, Rank, Role, Square};

use super::differing;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StartPosition {
    Given(Chess),
    /// The game starts from whichever Chess960 position the players set up.
    AnyChess960,
}

impl StartPosition {
    /// Returns the start position if the sensed pieces match it exactly.
    pub fn recognise(&self, sensed: &Board) -> Option<Chess> {
        let nearest = self.nearest(sensed);
        (nearest.board() == sensed).then_some(nearest)
    }

    /// Returns the position that the players seem to be setting up. In Chess960 that is decided by the
    /// first valid back rank, and it is the standard position until there is one.
    pub fn nearest(&self, sensed: &Board) -> Chess {
        match self {
            Self::Given(position) => position.clone(),
            Self::AnyChess960 => {
                let ranks = Color::ALL.map(|color| back_rank(sensed, color));
                ranks.into_iter().flatten().find_map(from_back_rank).unwrap_or_default()
            }
        }
    }

    /// Returns whether the sensed pieces match the start position better when the board is rotated by 180
    /// degrees.
    pub fn suits_turned(&self, sensed: &Board) -> bool {
        let wrong = |board: &Board| differing(self.nearest(board).board(), board).count();
        wrong(&turned(sensed)) < wrong(sensed)
    }

    /// Returns whether the start position is set up, with White on either side of the board.
    pub fn stands_either_way(&self, sensed: &Board) -> bool {
        self.recognise(sensed).or_else(|| self.recognise(&turned(sensed))).is_some()
    }
}

fn turned(board: &Board) -> Board {
    let mut board = board.clone();
    board.rotate_180();
    board
}

/// Returns the Chess960 position that has this number, from 0 to 959, in Scharnagl's numbering. Number 518
/// is the standard start position.
pub fn chess960(number: u32) -> Option<Chess> {
    const KNIGHTS: [(usize, usize); 10] =
        [(0, 1), (0, 2), (0, 3), (0, 4), (1, 2), (1, 3), (1, 4), (2, 3), (2, 4), (3, 4)];
    let number = usize::try_from(number).ok()?;
    let (first_knight, second_knight) = *KNIGHTS.get(number / 96)?;
    let mut rank = vec![Role::Rook, Role::King, Role::Rook];
    rank.insert(first_knight, Role::Knight);
    rank.insert(second_knight, Role::Knight);
    rank.insert(number / 16 % 6, Role::Queen);
    let (light, dark) = (number % 4 * 2 + 1, number / 4 % 4 * 2);
    rank.insert(light.min(dark), Role::Bishop);
    rank.insert(light.max(dark), Role::Bishop);
    from_back_rank(rank)
}

fn back_rank(sensed: &Board, color: Color) -> Option<Vec<Role>> {
    let rank = color.relative_rank(Rank::First);
    let role = |file| {
        sensed
            .piece_at(Square::from_coords(file, rank))
            .filter(|piece| piece.color == color)
            .map(|piece| piece.role)
    };
    File::ALL.into_iter().map(role).collect()
}

fn from_back_rank(rank: Vec<Role>) -> Option<Chess> {
    let black: String = rank.into_iter().map(Role::char).collect();
    let only = |roles: &str| black.matches(|c| roles.contains(c)).collect::<String>();
    let bishops_differ = (black.rfind('b')? - black.find('b')?) % 2 == 1;
    if only("rk") != "rkr" || only("b") != "bb" || only("n") != "nn" || only("q") != "q" || !bishops_differ {
        return None;
    }
    let fen = format!("{black}/pppppppp/8/8/8/8/PPPPPPPP/{} w KQkq - 0 1", black.to_uppercase());
    fen.parse::<Fen>().ok()?.into_position(CastlingMode::Chess960).ok()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn each_of_the_960_is_recognised_either_way_round() {
        let mut seen = BTreeSet::new();
        for number in 0..960 {
            let position = chess960(number).unwrap();
            let mut board = position.board().clone();
            assert_eq!(StartPosition::AnyChess960.recognise(&board), Some(position));
            assert!(seen.insert(board.to_string()));
            board.rotate_180();
            assert!(StartPosition::AnyChess960.suits_turned(&board));
        }
        assert_eq!(chess960(518).unwrap().board(), &Board::default());
        assert!(chess960(0).unwrap().board().to_string().ends_with("BBQNNRKR"));
        assert_eq!(chess960(960), None);
    }

    #[test]
    fn a_setup_that_breaks_the_chess960_rules_is_not_recognised() {
        for (black, white) in [("krrnnbbq", "KRRNNBBQ"), ("rbnbkqnr", "RBNBKQNR"), ("rnbqkbnr", "RNBKQBNR")] {
            let board = format!("{black}/pppppppp/8/8/8/8/PPPPPPPP/{white}").parse().unwrap();
            assert_eq!(StartPosition::AnyChess960.recognise(&board), None, "{white}");
        }
    }
}
