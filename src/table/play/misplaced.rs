//! Watches for pieces that stand where the game does not have them, and for pieces that are not sensed.

use std::time::Duration;

use shakmaty::{Bitboard, Board, Color, Position, Square};

use super::Context;
use super::following::Following;
use crate::game::{Game, IncidentKind, Problem};
use crate::reading::{Difference, KingsSignal};

/// The arbiter is called when a piece has been misplaced for this long.
const PATIENCE: Duration = Duration::from_secs(3);
/// A pawn that waits to be exchanged, a king that waits in the centre for the other, and a piece
/// that is only not sensed all get this long instead.
const LONG_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Debug, Default)]
pub struct PieceWatch {
    advice: Option<Problem>,
    unsensed: Bitboard,
}

impl PieceWatch {
    /// Returns the open incident about misplaced pieces, brought up to date with how they stand now.
    pub fn advice(&self) -> Option<&Problem> {
        self.advice.as_ref()
    }

    /// Returns the squares whose pieces have not been sensed for a long time, while play goes on.
    pub fn unsensed(&self) -> Bitboard {
        self.unsensed
    }

    pub(super) fn drop_advice(&mut self) {
        self.advice = None;
    }

    /// Returns a problem to call the arbiter for, and closes the incident when the pieces are right.
    pub(super) fn review(
        &mut self,
        game: &mut Game,
        following: &Following,
        context: &mut Context,
    ) -> Option<Problem> {
        let sensor = context.sensor;
        let by_record = Difference::new(game.position().board(), sensor.board());
        let Some(reading) = following.reading() else {
            self.unsensed = Bitboard::EMPTY;
            self.advice = self.advice.is_some().then(|| self.in_a_pause(&by_record));
            return None;
        };
        if KingsSignal::on(sensor).is_some() && game.rules().kings_signal {
            return None;
        }
        // The record may lag behind the best reading, so only what neither explains counts.
        let by_reading = reading.difference(sensor);
        let unexplained = by_record.unexplained & by_reading.unexplained;
        let mut has_lasted =
            |square: Square, wait| context.alarm.reached(sensor.changed_at(square).max(reading.since) + wait);
        let overdue: Bitboard = unexplained
            .into_iter()
            .filter(|&square| has_lasted(square, patience(game, sensor.board(), square)))
            .collect();
        let missing = (by_record.missing & by_reading.missing).into_iter().filter(|_| unexplained.is_empty());
        self.unsensed = missing.filter(|&square| has_lasted(square, LONG_PATIENCE)).collect();

        if unexplained.is_empty() {
            self.advice = None;
            game.clear(|kind| kind == IncidentKind::Position);
            None
        } else if Color::ALL.iter().all(|&color| (overdue & sensor.board().by_color(color)).any()) {
            Some(self.advice.insert(self.in_a_pause(&by_record)).clone())
        } else if overdue.any() || self.advice.is_some() {
            let problem = match by_record.unexplained.single_square() {
                Some(square) if promoting(game, sensor.board()).contains(square) => {
                    Problem::Unpromoted(square)
                }
                _ if self.offender().is_some() || looks_like_a_move(game, &by_record, sensor.board()) => {
                    let color = self.offender().unwrap_or(game.position().turn());
                    Problem::IllegalMove { color, fixes: by_record.fixes(), is_paused: false }
                }
                _ => Problem::Misplaced(by_record.fixes()),
            };
            self.advice.replace(problem.clone()).is_none().then_some(problem)
        } else {
            None
        }
    }

    /// Returns the player whose illegal move is still on the board, if there is one.
    fn offender(&self) -> Option<Color> {
        if let Some(Problem::IllegalMove { color, .. }) = self.advice { Some(color) } else { None }
    }

    fn in_a_pause(&self, difference: &Difference) -> Problem {
        match self.offender() {
            Some(color) => Problem::IllegalMove { color, fixes: difference.fixes(), is_paused: true },
            None => Problem::Upset(difference.fixes()),
        }
    }
}

/// Whether the player on move has moved one piece, or a king and a rook, and has taken at most one.
fn looks_like_a_move(game: &Game, difference: &Difference, sensed: &Board) -> bool {
    let (mover, before) = (game.position().turn(), game.position().board());
    let (left, landed) = (difference.missing & before.by_color(mover), difference.unexplained);
    let is_castling =
        landed.count() == 2 && landed.intersects(sensed.kings()) && landed.intersects(sensed.rooks());
    landed.is_subset(sensed.by_color(mover))
        && left.count() == landed.count()
        && (landed.count() == 1 || is_castling)
        && (difference.missing & !left).count() <= 1
}

fn patience(game: &Game, sensed: &Board, square: Square) -> Duration {
    let may_be_signalling = game.rules().kings_signal && (sensed.kings() & Bitboard::CENTER).contains(square);
    if may_be_signalling || promoting(game, sensed).contains(square) { LONG_PATIENCE } else { PATIENCE }
}

/// Returns the pawns that have legally reached the last rank and wait to be exchanged.
fn promoting(game: &Game, sensed: &Board) -> Bitboard {
    let position = game.position();
    let pawns = sensed.by_piece(position.turn().pawn()) & Bitboard::BACKRANKS;
    if pawns.is_empty() {
        pawns
    } else {
        pawns & position.promotion_moves().iter().map(|m| m.to()).collect::<Bitboard>()
    }
}
