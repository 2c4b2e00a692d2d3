//! Forks a reading: finds the moves that a change of the board may have completed, and makes a new reading
//! for each.
//!
//! A move is *unseen* if no scan saw its piece land. A change can complete four kinds of thing:
//!
//! - One move.
//! - An exchange on one square, in which the earlier moves were unseen.
//! - An unseen move, a reply, and a further move of the same piece.
//! - A castling of which only one piece is sensed, and a reply.
//!
//! Each of these may have been answered already, because the scan came to the reply's square first or because a
//! piece stood off-centre for a while. So there is also a fork for each run of replies that the board has shown.

use shakmaty::{Bitboard, Board, Chess, Move, Piece, Position, Rank, Role, Square, attacks};

use super::candidate::{Candidate, castling_rooks};
use super::costs::{self, Timing};
use super::line::{Line, Lines};
use super::motion::Fate;
use super::{Sensor, could_move, differing, landing, victim_square};
use crate::time::Moment;

/// The most unseen moves that one exchange may have.
const MOST_UNSEEN: usize = 3;
/// No replies are added to a fork that already has this many new moves.
const MOST_AT_ONCE: usize = 5;

/// One change of the board, from `before` to what `sensor` shows at the time `now`.
pub struct Change<'a> {
    pub before: &'a Board,
    pub sensor: &'a Sensor,
    pub now: Moment,
}

impl Change<'_> {
    /// Adds to `forks` every reading that extends `line` by the move or moves that this change may have
    /// completed.
    pub fn fork(&self, line: &Line, forks: &mut Lines) {
        let sensed = self.sensor.board();
        for first in Candidate::begun(
            &line.position,
            sensed,
            sensed.occupied()
                | en_passant_victim_squares(&line.position, sensed)
                | castling_rooks(&line.position),
        ) {
            if first.is_completed(&line.strays, sensed) && !first.is_completed(&line.strays, self.before) {
                self.fork_with_replies(line, &[&first], forks);
            }
            self.fork_exchanges(line, &[], &[&first], forks);
        }
        self.fork_moved_twice(line, forks);
        self.fork_half_sensed_castling(line, forks);
    }

    /// Adds the fork that has these `moves`, and one for each run of replies to them that the board has shown.
    fn fork_with_replies(&self, line: &Line, moves: &[&Candidate], forks: &mut Lines) {
        forks.push(self.extend(line, moves));
        let Some(last) = moves.last().filter(|_| moves.len() < MOST_AT_ONCE) else {
            return;
        };
        for reply in self.replies(line, last) {
            if reply.has_been_shown(&line.strays, self.sensor.board()) && self.may_answer(line, last, &reply)
            {
                self.fork_with_replies(line, &[moves, &[&reply]].concat(), forks);
            }
            if reply.m.to() != last.m.to() {
                self.fork_exchanges(line, moves, &[&reply], forks);
            }
        }
    }

    /// Adds a fork for each capture that may have followed the `unseen` moves on their square, and then
    /// tries that capture as a further unseen move. The `earlier` moves come before them all.
    fn fork_exchanges(&self, line: &Line, earlier: &[&Candidate], unseen: &[&Candidate], forks: &mut Lines) {
        let sensed = self.sensor.board();
        let Some(last) = unseen.last().filter(|last| !last.m.is_castle() && last.has_vacated(sensed)) else {
            return;
        };
        let ends = last.to.maybe_ep_square().into_iter().chain([last.m.to()]).collect::<Bitboard>();
        let captures = Candidate::begun(&last.to, sensed, sensed.occupied() & ends);
        for capture in captures.filter(|capture| victim_square(capture.m) == last.m.to()) {
            let is_shown = |sensed| {
                capture.is_fully_shown(sensed) && unseen.iter().all(|taken| taken.has_vacated(sensed))
            };
            let is_new = match earlier.last() {
                Some(answered) => self.may_answer(line, answered, &capture),
                None => !is_shown(self.before),
            };
            if is_shown(sensed) && is_new && !self.stood_elsewhere(line, unseen[0], &capture) {
                self.fork_with_replies(line, &[earlier, unseen, &[&capture]].concat(), forks);
            }
            if unseen.len() < MOST_UNSEEN {
                self.fork_exchanges(line, earlier, &[unseen, &[&capture]].concat(), forks);
            }
        }
    }

    /// Adds the forks in which the mover's piece that landed last has made two moves, of which the first was unseen.
    fn fork_moved_twice(&self, line: &Line, forks: &mut Lines) {
        let (sensed, mover) = (self.sensor.board(), line.position.turn());
        let Some((to, piece)) = self.latest_landing(line) else {
            return;
        };
        let left = (differing(line.position.board(), sensed) | to) & line.position.board().by_piece(piece);
        let seen_on: Bitboard =
            line.strays.iter().filter(|stray| stray.piece == piece).map(|stray| stray.square).collect();
        let firsts = line.position.legal_moves().into_iter().filter(|m| {
            m.from().is_some_and(|from| left.contains(from))
                && !(sensed.occupied() | seen_on).contains(m.to())
                && could_move(m.role().of(mover), m.to(), to)
        });
        for first in firsts.map(|m| Candidate::new(&line.position, m)) {
            for reply in self.replies(line, &first) {
                let is_the_second = |m: &Move| (m.from(), m.to()) == (Some(first.m.to()), to);
                // A reply that the second move captures need not have been seen either.
                let is_shown = reply.has_been_shown(&line.strays, sensed)
                    || (reply.m.to() == to && reply.has_vacated(sensed));
                let Some(second) =
                    is_shown.then(|| reply.to.legal_moves().into_iter().find(is_the_second)).flatten()
                else {
                    continue;
                };
                let second = Candidate::new(&reply.to, second);
                let is_new =
                    differing(self.before, sensed).intersects(first.squares | reply.squares | second.squares);
                if is_new && second.is_fully_shown(sensed) {
                    self.fork_with_replies(line, &[&first, &reply, &second], forks);
                }
            }
        }
    }

    /// Adds the forks for a castling that has been answered, although one of its pieces is not sensed on its new
    /// square. That piece stands off-centre, or has been moved again before a scan saw it.
    fn fork_half_sensed_castling(&self, line: &Line, forks: &mut Lines) {
        let (position, sensed) = (&line.position, self.sensor.board());
        if sensed.kings().intersects(position.our(Role::King)) {
            return;
        }
        let lacks_one_piece = |castling: &Candidate| {
            let wrong = differing(castling.to.board(), sensed) & castling.squares;
            wrong.count() == 1 && wrong.is_disjoint(sensed.occupied())
        };
        let earlier_forks = forks.len();
        for castling in Candidate::begun(position, sensed, castling_rooks(position)).filter(lacks_one_piece) {
            for reply in self.replies(line, &castling) {
                let is_new = differing(self.before, sensed).intersects(castling.squares | reply.squares);
                // A king that is lifted well after the reply is making a move of its own.
                let came_first = self.now - self.last_change(reply.squares) <= Timing::of(self.sensor).scan();
                if is_new && came_first && reply.has_been_shown(&line.strays, sensed) {
                    self.fork_with_replies(line, &[&castling, &reply], forks);
                }
            }
        }
        for fork in &mut forks[earlier_forks..] {
            fork.fixed_cost += costs::HALF_SENSED_CASTLING;
        }
    }

    /// Returns the landing of a piece of the mover's within the last scan, if one of the opponent's has landed too.
    fn latest_landing(&self, line: &Line) -> Option<(Square, Piece)> {
        let (sensed, mover) = (self.sensor.board(), line.position.turn());
        line.strays.iter().find(|stray| stray.piece.color != mover && !stray.classified)?;
        let square =
            sensed.by_color(mover).into_iter().max_by_key(|&square| self.sensor.changed_at(square))?;
        let is_recent = self.now - self.sensor.changed_at(square) <= Timing::of(self.sensor).scan();
        Some((square, sensed.piece_at(square)?)).filter(|_| is_recent)
    }

    /// Returns the replies to `answered` that have begun, and that end where a piece is or was lately.
    fn replies<'a>(
        &self,
        line: &Line,
        answered: &'a Candidate,
    ) -> impl Iterator<Item = Candidate<'a>> + use<'a> {
        let sensed = self.sensor.board();
        let strays = line.strays.iter().filter(|stray| stray.piece.color == answered.to.turn());
        Candidate::begun(
            &answered.to,
            sensed,
            sensed.occupied()
                | strays.map(|stray| stray.square).collect::<Bitboard>()
                | castling_rooks(&answered.to),
        )
    }

    /// Returns whether `reply` can be the answer to `first`. If it landed well before that, it must not have been
    /// made out of turn, or in answer to an illegal move that has been put right since.
    fn may_answer(&self, line: &Line, first: &Candidate, reply: &Candidate) -> bool {
        let replied = self.last_change(reply.squares);
        if self.last_change(first.squares) - replied <= Timing::of(self.sensor).slow_scan() {
            return true;
        }
        let piece = first.m.role().of(first.from.turn());
        let stood_elsewhere = line.strays.iter().any(|stray| {
            stray.piece == piece
                && stray.landed < replied
                && stray.lifted.is_none_or(|lifted| lifted > replied)
                && !first.squares.contains(stray.square)
        });
        !stood_elsewhere && first.squares.into_iter().any(|square| self.sensor.changed_at(square) <= replied)
    }

    /// Returns whether the piece of the unseen move `taken` was last seen standing on some other square.
    /// Assuming the move would then invent a past in which an illegal capture was legal.
    fn stood_elsewhere(&self, line: &Line, taken: &Candidate, capture: &Candidate) -> bool {
        let (square, piece) = landing(taken.m, taken.from.turn());
        let Some(from) = taken.m.from() else { return false };
        line.strays.iter().any(|stray| {
            let last_seen = stray.lifted.is_none_or(|lifted| lifted >= self.sensor.changed_at(from));
            // If the piece that it captures had already been removed, it was only resting on its way.
            let was_on_its_way = taken.m.is_capture()
                && self.sensor.showed(stray.landed, stray.landed, |board| board.piece_at(square).is_none());
            // A piece that the hand has not let go of may rest for longer, if nothing illegal is hidden by that.
            let hides_nothing = attacks::between(from, square).contains(stray.square)
                || capture.m.role() != Role::Pawn
                || taken.m.is_capture();
            let longest = if hides_nothing { costs::LONGEST_REST } else { costs::SETTLED };
            stray.piece == piece
                && stray.square != square
                && last_seen
                && !was_on_its_way
                && stray.time_on_square(self.now) >= longest
        })
    }

    /// Returns a copy of `line` with `moves` added.
    fn extend(&self, line: &Line, moves: &[&Candidate]) -> Box<Line> {
        let mut line = Box::new(line.clone());
        for (index, candidate) in moves.iter().enumerate() {
            let fate = match moves[index + 1..] {
                [next, ..] if victim_square(next.m) == candidate.m.to() => Fate::Captured,
                [reply, next, ..] if next.m.from() == Some(candidate.m.to()) => {
                    Fate::MovesOn(self.last_change(reply.squares))
                }
                _ => Fate::Stands,
            };
            line.play(candidate.m, fate, self.sensor, self.now);
        }
        line.charge_if_cleared(self.sensor.board());
        line
    }

    fn last_change(&self, squares: Bitboard) -> Moment {
        squares.into_iter().map(|square| self.sensor.changed_at(square)).max().unwrap_or(self.now)
    }
}

/// Returns the squares on which a pawn of the mover's may have been taken en passant without being seen.
fn en_passant_victim_squares(position: &Chess, sensed: &Board) -> Bitboard {
    let opponent = !position.turn();
    let captors = sensed.by_piece(opponent.pawn()) & opponent.relative_rank(Rank::Sixth);
    captors.shift(opponent.fold_wb(-8, 8))
}
