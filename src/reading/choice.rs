//! How likely a player is to choose a move, whatever the board has sensed.
//!
//! This goes only by what players of every strength do. Its costs are small, so it decides only between readings
//! that fit the squares about equally well, and the arbiter is then told of both.

use shakmaty::{Bitboard, Chess, Move, Position, Role, attacks};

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
    let extra = if is_underpromotion { costs::UNDERPROMOTION } else { 0 }
        + if gives_a_piece_away(position, m) { costs::GIVES_A_PIECE_AWAY } else { 0 }
        + cost_of_leaving_the_centre(position, m);
    let is_an_escape = answered.is_some_and(|answered| escapes(position, m, answered));
    let saving = if is_an_escape { costs::ESCAPES } else { 0 }
        + if threatens(position, m) { costs::THREATENS } else { 0 };
    (choice + extra).saturating_sub(saving)
}

/// Pieces seek the centre, and so does a king once the queens are gone.
fn cost_of_leaving_the_centre(position: &Chess, m: Move) -> Cost {
    let seeks_it = match m.role() {
        Role::King => !m.is_castle() && position.board().queens().is_empty(),
        role => !matches!(role, Role::Pawn | Role::Rook),
    };
    let distance = Bitboard::CENTER.into_iter().map(|square| square.distance(m.to())).min();
    distance.filter(|_| seeks_it).map_or(0, |squares| squares * costs::OFF_CENTRE)
}

/// Returns whether the move is by a piece that the `answered` move has attacked.
fn escapes(position: &Chess, m: Move, answered: Move) -> bool {
    m.role() != Role::King
        && m.from().is_some_and(|from| position.board().attacks_from(answered.to()).contains(from))
}

/// Returns whether the moved piece attacks the king, or a piece of another kind that is greater or undefended.
fn threatens(position: &Chess, m: Move) -> bool {
    let Move::Normal { role, from, to, .. } = m else {
        return false;
    };
    let (board, mover) = (position.board(), position.turn());
    let occupied = board.occupied().without(from);
    let attacked = attacks::attacks(to, role.of(mover), occupied) & position.them() & !board.by_role(role);
    attacked.into_iter().any(|square| {
        board.role_at(square) > Some(role.max(Role::Bishop))
            || board.attacks_to(square, !mover, occupied).is_empty()
    })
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
