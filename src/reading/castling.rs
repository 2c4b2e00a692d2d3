//! Illegal castling, of which one half alone is often a legal move of the rook or the king.
//!
//! A king and a rook cannot pass each other on their back rank except by castling. So when they
//! have passed each other and no reading explains it, the player has castled illegally.

use shakmaty::{Bitboard, Board, Color, Position, Role, Square};

use super::line::Line;
use super::{Difference, Sensor, Step, costs};

/// Drops the readings that keep half of an illegal castling as a move, and returns those halves.
pub fn rule_out_halves(lines: &mut Vec<Line>, sensor: &Sensor) -> Vec<Step> {
    let mut halves = Vec::new();
    for color in Color::ALL {
        if lines.iter().any(|line| misplaced_on_back_rank(line, color, sensor.board()).is_empty()) {
            continue;
        }
        let found: Vec<_> = lines.iter().filter_map(|line| half_kept_by(line, color, sensor)).collect();
        let keeps_a_half = |line: &Line| line.steps.iter().any(|step| found.contains(step));
        if found.is_empty() || lines.iter().all(keeps_a_half) {
            continue;
        }
        lines.retain(|line| !keeps_a_half(line));
        for line in lines.iter_mut() {
            line.castled_illegally[color] = true;
        }
        halves.extend(found);
    }
    halves
}

/// Forgets a player's illegal castling once the king and the rook stand where `line` has them.
pub fn note_put_right(line: &mut Line, sensed: &Board) {
    for color in Color::ALL {
        if line.castled_illegally[color] && misplaced_on_back_rank(line, color, sensed).is_empty() {
            line.castled_illegally[color] = false;
        }
    }
}

/// The squares of the back rank that show this player's king or rook where `line` has none.
fn misplaced_on_back_rank(line: &Line, color: Color, sensed: &Board) -> Bitboard {
    let own = (sensed.kings() | sensed.rooks()) & sensed.by_color(color) & color.backrank();
    own & Difference::new(line.position.board(), sensed).unexplained
}

/// The player's last move in `line`, if the king and a rook have passed each other since before it.
fn half_kept_by(line: &Line, color: Color, sensor: &Sensor) -> Option<Step> {
    let mut open = line.steps.iter().rev();
    let reply = if line.position.turn() == color { open.next() } else { None };
    let step = *open.next()?;
    let (from, to, back_rank) = (step.m.from()?, step.m.to(), Bitboard::from(color.backrank()));
    if step.m.is_castle() || !back_rank.contains(from) || !back_rank.contains(to) {
        return None;
    }
    // An opponent may reply between the two halves. What moves long after the reply is another act.
    let misplaced = misplaced_on_back_rank(line, color, sensor.board());
    let in_time = |square| reply.is_none_or(|reply| sensor.changed_at(square) - reply.at <= costs::STOOD);
    if !misplaced.into_iter().any(in_time) {
        return None;
    }

    let (read, sensed) = (line.position.board(), sensor.board());
    let king_now = (sensed.by_piece(color.king()) & back_rank).single_square()?;
    let [rooks_read, rooks_now] = [read, sensed].map(|board| board.by_piece(color.rook()) & back_rank);
    let arrived = rooks_now & !rooks_read;
    let (king_before, rook_origins, rook_destinations) = match step.m.role() {
        // The rook may have slid on from where this reading has it, or have been taken there.
        Role::Rook => (read.king_of(color)?, from.into(), arrived.with(to)),
        Role::King => (from, rooks_read & !rooks_now, arrived),
        _ => return None,
    };
    let passed = |origin: Square, destination: Square| {
        destination != king_now && (origin < king_before) != (destination < king_now)
    };
    let moved_and_passed = rook_origins
        .into_iter()
        .any(|origin| rook_destinations.into_iter().any(|destination| passed(origin, destination)));
    // In Chess960 the rook may already stand on its square.
    let stood_and_passed =
        step.m.role() == Role::King && (rooks_read & rooks_now).into_iter().any(|rook| passed(rook, rook));
    (back_rank.contains(king_before) && (moved_and_passed || stood_and_passed)).then_some(step)
}
