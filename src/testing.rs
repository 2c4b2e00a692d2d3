//! Helpers that the unit tests share.

use std::time::Duration;

use fastrand::Rng;
use proptest::test_runner::{Config, RngSeed};
use shakmaty::{Chess, Move, Position};

use crate::game::{Entry, Filing, Game, Opening, Setup, StartBy, parse_move};
use crate::reading::Step;
use crate::time::Moment;

/// Configures a property test with a fixed seed, so that it tries the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1886), failure_persistence: None, ..Config::default() }
}

/// Parses moves such as `"e4 e5 Nf3"`, played from the standard start position.
pub fn moves(line: &str) -> Vec<Move> {
    let mut position = Chess::default();
    let play = |san| {
        let m = parse_move(&position, san).unwrap();
        position.play_unchecked(m);
        m
    };
    line.split_whitespace().map(play).collect()
}

/// Returns the position after moves such as `"e4 e5 Nf3"`.
pub fn after(line: &str) -> Chess {
    moves(line).into_iter().fold(Chess::default(), |position, m| position.play(m).unwrap())
}

/// Returns up to `plies` random legal moves. It avoids mate, stalemate, the 75-move rule and a lack of
/// mating material, and stops early if it cannot.
pub fn random_moves(start: &Chess, plies: usize, rng: &mut Rng) -> Vec<Move> {
    let (mut position, mut line) = (start.clone(), Vec::new());
    while line.len() < plies {
        let goes_on = |m: &Move| {
            let next = position.clone().play(*m).unwrap();
            next.legal_moves().len() > 1
                && next.halfmoves() < 140
                && next.board().rooks_and_queens().count() > 1
        };
        let legal = position.legal_moves();
        let Some(m) = rng.choice(legal.into_iter().filter(goes_on).collect::<Vec<_>>()) else {
            break;
        };
        position.play_unchecked(m);
        line.push(m);
    }
    line
}

/// Returns a game in progress in which these moves were made five seconds apart.
pub fn game_of(setup: Setup, moves: &[Move]) -> Game {
    let filing = Filing {
        is_grouped_by_date: false,
        id: "20260314-150926-b3".to_owned(),
        began: "2026-03-14T16:09:26+01:00[+01:00]".parse().unwrap(),
    };
    let at = Moment::default();
    let mut game = Game::begin(Opening {
        setup,
        position: Chess::default(),
        turned: false,
        by: StartBy::FirstMove,
        at,
        filing: Some(filing),
    });
    let steps = moves.iter().zip(0..).map(|(&m, index)| Step { m, at: at + Duration::from_secs(5 * index) });
    game.enter(Entry::Moves { keep: 0, steps: steps.collect() });
    game
}
