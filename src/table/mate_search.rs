//! Answers the tables' questions with chasolver. Its search is bounded by nodes, so the same
//! question always gets the same answer; but it can take seconds, so no table waits for it.

use chasolver::Winnability;
use shakmaty::fen::Fen;
use shakmaty::{Bitboard, CastlingMode, EnPassantMode, Position};

use super::{Answer, Question, forced_mate};

pub fn answer(question: &Question) -> Answer {
    if question.is_forced {
        return forced_mate::search(&question.position, question.side);
    }
    let mut setup = question.position.to_setup(EnPassantMode::Legal);
    // The `chess` crate knows only the usual castling, so the rights of a Chess960 game are removed. A
    // mate that is found without them is still a mate, but finding none proves nothing.
    let stripped = CastlingMode::detect(&setup).is_chess960();
    if stripped {
        setup.castling_rights = Bitboard::EMPTY;
    }
    let Some(board) =
        Fen::try_from_setup(setup).ok().and_then(|fen| fen.to_string().parse::<chess::Board>().ok())
    else {
        return Answer::Unproven;
    };
    let side = question.side.fold_wb(chess::Color::White, chess::Color::Black);
    // `chess` keeps its moves in a list sized for sixteen pieces a side, and does not check.
    if shakmaty::Color::ALL.iter().any(|&color| question.position.board().by_color(color).count() > 16) {
        return Answer::Unproven;
    }
    match std::panic::catch_unwind(|| chasolver::winnability(&board, side)) {
        Ok(Some(Winnability::Winnable { .. })) => Answer::CanMate,
        Ok(Some(Winnability::Unwinnable)) if !stripped => Answer::CannotMate,
        _ => Answer::Unproven,
    }
}

#[cfg(test)]
mod tests {
    use shakmaty::Color;

    use super::*;

    #[test]
    fn positions_get_their_answers() {
        let cases = [
            (
                "the start",
                "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
                Color::Black,
                Answer::CanMate,
            ),
            (
                "Chess960 rights",
                "bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w KQkq - 0 1",
                Color::White,
                Answer::CanMate,
            ),
            (
                "a wall of pawns",
                "4k3/8/8/1p1p1p1p/1P1P1P1P/8/8/4K3 w - - 0 1",
                Color::White,
                Answer::CannotMate,
            ),
            ("the queen must be taken", "k7/Q7/8/8/8/8/8/7K b - - 0 1", Color::White, Answer::CannotMate),
            ("a pawn can block its king", "7k/7p/8/8/8/8/8/KN6 w - - 0 1", Color::White, Answer::CanMate),
        ];
        for (name, fen, side, expected) in cases {
            let position = fen.parse::<Fen>().unwrap().into_position(CastlingMode::Chess960).unwrap();
            assert_eq!(answer(&Question { position, side, is_forced: false }), expected, "{name}");
        }
    }
}
