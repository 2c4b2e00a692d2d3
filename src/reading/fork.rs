//! Forks a reading: finds the moves that a change of the board may have completed, and makes a new reading
//! for each.
//!
//! There are three kinds of fork:
//!
//! - The change completed one move.
//! - The change completed a move whose reply had already been reported, so both are added.
//! - The change completed an exchange on one square, in which the earlier moves were *unseen*: each piece
//!   was captured before any scan saw it land.

use shakmaty::{Bitboard, Board, Chess, Move, Position};

use super::costs::{self, Cost};
use super::line::Line;
use super::{Sensor, Step, differing, landing};
use crate::time::Moment;

/// The most unseen moves that one exchange may have.
const MOST_UNSEEN: usize = 3;

/// One change of the board, from `before` to what `sensor` shows at the time `now`.
pub struct Change<'a> {
    pub before: &'a Board,
    pub sensor: &'a Sensor,
    pub reader_started_at: Moment,
    pub now: Moment,
}

/// A legal move, with the positions before and after it and the squares that it alters.
struct Candidate<'a> {
    m: Move,
    from: &'a Chess,
    to: Chess,
    squares: Bitboard,
}

impl<'a> Candidate<'a> {
    /// Returns the legal moves whose piece has left its origin and whose destination is occupied. If any of
    /// the mover's pieces has left its square, every legal castling is included too.
    fn begun(from: &'a Chess, sensed: &Board) -> impl Iterator<Item = Self> + use<'a> {
        let left = differing(from.board(), sensed) & from.us();
        let occupied = sensed.occupied();
        let moves = if left.any() { from.legal_moves() } else { shakmaty::MoveList::new() };
        let begun = move |m: &Move| {
            m.is_castle() || (m.from().is_some_and(|sq| left.contains(sq)) && occupied.contains(m.to()))
        };
        moves.into_iter().filter(begun).map(move |m| {
            let mut to = from.clone();
            to.play_unchecked(m);
            Self { m, from, squares: differing(from.board(), to.board()), to }
        })
    }

    /// Returns whether `squares` look as they should after the move. A square that the move empties only
    /// has to have lost its piece, because another piece may be passing over it.
    fn shown_on(&self, squares: Bitboard, sensed: &Board) -> bool {
        squares.into_iter().all(|square| match self.to.board().piece_at(square) {
            Some(piece) => sensed.piece_at(square) == Some(piece),
            None => sensed.piece_at(square) != self.from.board().piece_at(square),
        })
    }

    /// Returns whether the move has been made. The second piece of a castling can knock the first off its
    /// square, so one of the two may be missing if it was seen to land there.
    fn is_completed(&self, line: &Line, sensed: &Board) -> bool {
        let knocked = line.strays.iter().filter(|stray| {
            let belongs = self.to.board().piece_at(stray.square) == Some(stray.piece);
            let gone = sensed.by_piece(stray.piece).count() < self.to.board().by_piece(stray.piece).count();
            self.m.is_castle()
                && stray.lifted.is_some()
                && belongs
                && gone
                && !sensed.occupied().contains(stray.square)
        });
        let knocked: Bitboard = knocked.map(|stray| stray.square).collect();
        !knocked.more_than_one() && self.shown_on(self.squares & !knocked, sensed)
    }

    /// Returns the squares that the move alters, apart from its destination.
    fn vacated(&self) -> Bitboard {
        self.squares.without(self.m.to())
    }

    fn is_fully_shown(&self, sensed: &Board) -> bool {
        self.shown_on(self.squares, sensed)
    }
}

impl Change<'_> {
    /// Adds to `forks` every reading that extends `line` by the move or moves that this change may have
    /// completed.
    pub fn fork(&self, line: &Line, forks: &mut Vec<Line>) {
        let sensed = self.sensor.board();
        for first in Candidate::begun(&line.position, sensed) {
            if first.is_completed(line, sensed) && !first.is_completed(line, self.before) {
                forks.push(self.extend(line, &[Step { m: first.m, at: self.now }], 0));
                let replies =
                    Candidate::begun(&first.to, sensed).filter(|reply| reply.is_fully_shown(sensed));
                forks.extend(replies.filter_map(|reply| self.reply_first(line, &first, &reply)));
            }
            if !first.m.is_castle() {
                self.fork_exchanges(line, &[&first], forks);
            }
        }
    }

    /// Adds a fork for each capture that may have followed the `unseen` moves on their square, and then
    /// tries that capture as a further unseen move.
    fn fork_exchanges(&self, line: &Line, unseen: &[&Candidate], forks: &mut Vec<Line>) {
        let sensed = self.sensor.board();
        let Some(last) = unseen.last().filter(|last| last.shown_on(last.vacated(), sensed)) else {
            return;
        };
        for capture in Candidate::begun(&last.to, sensed).filter(|capture| capture.m.to() == last.m.to()) {
            forks.extend(self.taken_unseen(line, unseen, &capture));
            if unseen.len() < MOST_UNSEEN {
                self.fork_exchanges(line, &[unseen, &[&capture]].concat(), forks);
            }
        }
    }

    /// Returns the fork in which `reply` was reported before the move `first` that it answers, unless the
    /// reply came too early for that to be plausible.
    fn reply_first(&self, line: &Line, first: &Candidate, reply: &Candidate) -> Option<Line> {
        let replied = self.last_change(reply.squares);
        let cost = match self.now - replied {
            lead if lead <= line.timing.scan() => costs::REPLY_FIRST[0],
            lead if lead <= line.timing.slow_scan() => costs::REPLY_FIRST[1],
            _ if self.under_way(line, first, replied) => costs::REPLY_FIRST[2],
            _ => return None,
        };
        Some(self.extend(line, &[first.m, reply.m].map(|m| Step { m, at: self.now }), cost))
    }

    /// Returns whether the mover had begun the move `first` by the time `then`, and has had no piece on an
    /// unrelated square since. If so, the opponent replied early or the moved piece landed off-centre.
    fn under_way(&self, line: &Line, first: &Candidate, then: Moment) -> bool {
        let mover = first.from.turn();
        let elsewhere = line.strays.iter().any(|stray| {
            let there = stray.lifted.is_none_or(|lifted| lifted > then);
            stray.piece.color == mover && there && !first.squares.contains(stray.square)
        });
        !elsewhere && first.squares.into_iter().any(|square| self.sensor.changed_at(square) <= then)
    }

    /// Returns the fork in which the `unseen` moves were followed by `capture`, if this change completed
    /// that exchange.
    fn taken_unseen(&self, line: &Line, unseen: &[&Candidate], capture: &Candidate) -> Option<Line> {
        let shown = |sensed| {
            capture.is_fully_shown(sensed)
                && unseen.iter().all(|taken| taken.shown_on(taken.vacated(), sensed))
        };
        let mut at = line.recent[0].map_or(self.reader_started_at, |step| step.at);
        // The square of the exchange must have changed since the last move. Otherwise, merely lifting two
        // pieces could look like an exchange on a square where a third piece stands untouched.
        let disturbed = self.sensor.changed_at(capture.m.to()) > at;
        if !shown(self.sensor.board())
            || shown(self.before)
            || !disturbed
            || self.stood_elsewhere(line, unseen.first()?)
        {
            return None;
        }
        let (mut steps, mut cost) = (Vec::new(), 0);
        for taken in unseen {
            let lifted = self.last_change(taken.vacated());
            let early = at - lifted > line.timing.slow_scan() || self.now - lifted > costs::LONGEST_EXCHANGE;
            cost += costs::UNSEEN_MOVE + if early { costs::UNSEEN_AND_EARLY } else { 0 };
            at = (lifted + costs::ASSUMED_CARRY).min(self.now).max(at);
            steps.push(Step { m: taken.m, at });
        }
        steps.push(Step { m: capture.m, at: self.now });
        Some(self.extend(line, &steps, cost))
    }

    /// Returns whether the piece of the unseen move `taken` was last seen standing on some other square.
    /// Assuming the move would then invent a past in which an illegal capture was legal.
    fn stood_elsewhere(&self, line: &Line, taken: &Candidate) -> bool {
        let (square, piece) = landing(taken.m, taken.from.turn());
        let left_origin = taken.m.from().map(|from| self.sensor.changed_at(from));
        line.strays.iter().any(|stray| {
            let last_seen = stray.lifted.is_none_or(|lifted| Some(lifted) >= left_origin);
            // If the piece that it captures had already been removed, it was only resting on its way.
            let was_on_its_way = taken.m.is_capture()
                && self.sensor.showed(stray.landed, stray.landed, |board| board.piece_at(square).is_none());
            stray.piece == piece
                && stray.square != square
                && last_seen
                && !was_on_its_way
                && stray.time_on_square(self.now) >= costs::SETTLED
        })
    }

    /// Returns a copy of `line` with `steps` added, charged `cost` on top of their usual costs.
    fn extend(&self, line: &Line, steps: &[Step], cost: Cost) -> Line {
        let mut line = line.clone();
        line.fixed_cost += cost;
        for &step in steps {
            line.play(step, self.now);
        }
        line.charge_for_missing_pieces(self.sensor.board());
        line
    }

    fn last_change(&self, squares: Bitboard) -> Moment {
        squares.into_iter().map(|square| self.sensor.changed_at(square)).max().unwrap_or(self.now)
    }
}
