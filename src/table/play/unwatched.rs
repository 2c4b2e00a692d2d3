//! Makes sense of pieces that were moved while no moves were being read, as in a pause.

use std::num::NonZeroU32;

use shakmaty::{
    CastlingMode, Chess, Color, EnPassantMode, FromSetup, Move, Position, PositionError, PositionErrorKinds,
};

use crate::game::{Mismatch, MoveLine};
use crate::reading::{Difference, Sensor, explain};
use crate::text::player;

const MOST_PLIES: usize = 4;

/// Legal moves that lead from the game to the board.
pub struct Explanation {
    pub moves: Vec<Move>,
    /// This counts the moves whose piece was sensed to land only after that of the next move.
    pub out_of_order: usize,
}

/// Returns the short lines that lead to the board, the likeliest first. With a `turn`, only lines
/// that leave that player on move count.
pub fn explanations(position: &Chess, sensor: &Sensor, turn: Option<Color>) -> Vec<Explanation> {
    let ends_with_turn = |moves: &Vec<Move>| {
        turn.is_none_or(|turn| (turn == position.turn()) == moves.len().is_multiple_of(2))
    };
    let weigh = |moves: Vec<Move>| {
        let landed_later = |pair: &&[Move]| sensor.changed_at(pair[0].to()) > sensor.changed_at(pair[1].to());
        Explanation { out_of_order: moves.windows(2).filter(landed_later).count(), moves }
    };
    let lines = explain(position, sensor.board(), MOST_PLIES);
    let mut lines: Vec<_> = lines.into_iter().filter(ends_with_turn).map(weigh).collect();
    lines.sort_by_key(|line| (line.moves.len(), line.out_of_order));
    lines
}

/// Returns how the board differs from the game's `position`, if it does.
pub fn mismatch(position: &Chess, sensor: &Sensor) -> Option<Mismatch> {
    let fixes =
        Some(Difference::new(position.board(), sensor.board()).fixes()).filter(|fixes| !fixes.is_empty())?;
    let explained_by =
        explanations(position, sensor, None).first().map(|line| MoveLine::new(position, &line.moves));
    Some(Mismatch { fixes, explained_by })
}

/// Makes a position of the sensed pieces, with `turn` on move and with those of the game's castling
/// rights that can still hold. The error says why no game can go on from there.
pub fn position_as_sensed(
    game: &Chess,
    sensor: &Sensor,
    turn: Color,
    mode: CastlingMode,
) -> Result<Chess, String> {
    let mut setup = game.to_setup(EnPassantMode::Legal);
    let sensed = sensor.board();
    for color in Color::ALL.into_iter().filter(|&color| sensed.king_of(color) != game.board().king_of(color))
    {
        setup.castling_rights &= !game.board().by_color(color);
    }
    if (game.turn(), turn) == (Color::Black, Color::White) {
        setup.fullmoves = setup.fullmoves.checked_add(1).unwrap_or(NonZeroU32::MAX);
    }
    (setup.board, setup.turn, setup.ep_square, setup.halfmoves) = (sensed.clone(), turn, None, 0);
    let position = Chess::from_setup(setup, mode)
        .or_else(PositionError::ignore_invalid_castling_rights)
        .or_else(PositionError::ignore_impossible_check)
        .or_else(PositionError::ignore_too_much_material);
    Err(match position {
        Ok(position) if !position.is_game_over() => return Ok(position),
        Ok(_) => "the game would be over in that position; set the result instead".to_owned(),
        Err(error) if error.kinds().contains(PositionErrorKinds::OPPOSITE_CHECK) => {
            format!("{} is in check, so it cannot be {}'s move", player(!turn), player(turn))
        }
        Err(error) if error.kinds().contains(PositionErrorKinds::PAWNS_ON_BACKRANK) => {
            "a pawn stands on the first or last rank; replace it first".to_owned()
        }
        Err(_) => "the board must show one king of each colour".to_owned(),
    })
}
