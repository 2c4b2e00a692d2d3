//! How likely a player is to choose a move, whatever the board has sensed.
//!
//! This goes only by what players of every strength do. Its costs are small, so it decides only between readings
//! that fit the squares about equally well, and the arbiter is then told of both.

use shakmaty::{Chess, Move, Position, Role};

use super::costs::{self, Cost};

/// Returns the cost of choosing the move `m` in `position`. `recent` has the last move and then the one before.
pub fn cost(position: &Chess, m: Move, [answered, own]: [Option<Move>; 2]) -> Cost {
    let choice = if answered.is_some_and(|answered| answered.is_capture() && answered.to() == m.to()) {
        costs::RECAPTURE
    } else if position.is_check() {
        costs::MOVE_OUT_OF_CHECK
    } else if own.is_some_and(|own| Some(own.to()) == m.from() && own.from() == Some(m.to())) {
        costs::MOVE_BACK
    } else {
        costs::MOVE
    };
    let is_underpromotion = m.promotion().is_some_and(|role| role != Role::Queen);
    choice
        + if is_underpromotion { costs::UNDERPROMOTION } else { 0 }
        + if gives_a_piece_away(position, m) { costs::GIVES_A_PIECE_AWAY } else { 0 }
}

/// Returns whether the move puts a piece where a lesser one can take it, or where it can be taken for nothing.
fn gives_a_piece_away(position: &Chess, m: Move) -> bool {
    let Move::Normal { role, from, to, capture: None, .. } = m else {
        return false;
    };
    let (board, mover) = (position.board(), position.turn());
    let attackers = |color| board.attacks_to(to, color, board.occupied().without(from)).without(from);
    let lesser = match role {
        Role::Pawn | Role::King => return false,
        Role::Knight | Role::Bishop => board.pawns(),
        Role::Rook => board.pawns() | board.knights() | board.bishops(),
        Role::Queen => !board.queens() & !board.kings(),
    };
    attackers(!mover).intersects(lesser) || (attackers(!mover).any() && attackers(mover).is_empty())
}
