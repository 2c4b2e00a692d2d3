//! The moves that a change of the sensed squares may have completed.

use shakmaty::{Bitboard, Board, Chess, Move, Position};

use super::costs::{self, Cost};
use super::line::Line;
use super::{Sensor, Step, differing, landing};
use crate::time::Moment;

const MOST_UNSEEN: usize = 3;

pub struct Change<'a> {
    pub before: &'a Board,
    pub sensor: &'a Sensor,
    /// When the reader began.
    pub reader_started_at: Moment,
    pub now: Moment,
}

/// A legal move, and the squares that it alters.
struct Candidate<'a> {
    m: Move,
    from: &'a Chess,
    to: Chess,
    squares: Bitboard,
}

impl<'a> Candidate<'a> {
    /// The moves whose piece has left its square, and that end where something new stands.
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

    /// A square that the move empties is right once its piece has gone, whatever passes over it.
    fn shown_on(&self, squares: Bitboard, sensed: &Board) -> bool {
        squares.into_iter().all(|square| match self.to.board().piece_at(square) {
            Some(piece) => sensed.piece_at(square) == Some(piece),
            None => sensed.piece_at(square) != self.from.board().piece_at(square),
        })
    }

    /// The second piece of a castling can knock the first off its square.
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

    fn vacated(&self) -> Bitboard {
        self.squares.without(self.m.to())
    }

    fn is_fully_shown(&self, sensed: &Board) -> bool {
        self.shown_on(self.squares, sensed)
    }
}

impl Change<'_> {
    /// Adds every reading that follows `line` by one move, or by a few that were reported together.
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

    /// Follows captures on one square, where each piece was taken before a scan could show it.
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

    /// The reply stood on the board before the move was whole.
    fn reply_first(&self, line: &Line, first: &Candidate, reply: &Candidate) -> Option<Line> {
        let replied = self.last_change(reply.squares);
        let cost = match self.now - replied {
            lead if lead <= costs::SCAN => costs::REPLY_FIRST[0],
            lead if lead <= costs::SLOW_SCAN => costs::REPLY_FIRST[1],
            _ if self.under_way(line, first, replied) => costs::REPLY_FIRST[2],
            _ => return None,
        };
        Some(self.extend(line, &[first.m, reply.m].map(|m| Step { m, at: self.now }), cost))
    }

    /// Whether the mover had begun this move by `then` and put no piece anywhere else: his
    /// opponent was quick, or the piece landed off-centre.
    fn under_way(&self, line: &Line, first: &Candidate, then: Moment) -> bool {
        let mover = first.from.turn();
        let elsewhere = line.strays.iter().any(|stray| {
            let there = stray.lifted.is_none_or(|lifted| lifted > then);
            stray.piece.color == mover && there && !first.squares.contains(stray.square)
        });
        !elsewhere && first.squares.into_iter().any(|square| self.sensor.changed_at(square) <= then)
    }

    fn taken_unseen(&self, line: &Line, unseen: &[&Candidate], capture: &Candidate) -> Option<Line> {
        let shown = |sensed| {
            capture.is_fully_shown(sensed)
                && unseen.iter().all(|taken| taken.shown_on(taken.vacated(), sensed))
        };
        let mut at = line.recent[0].map_or(self.reader_started_at, |step| step.at);
        // Without this, two pieces in the air would pass for an exchange of a third.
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
            let early = at - lifted > costs::SLOW_SCAN || self.now - lifted > costs::LONGEST_EXCHANGE;
            cost += costs::UNSEEN_MOVE + if early { costs::UNSEEN_AND_EARLY } else { 0 };
            at = (lifted + costs::ASSUMED_CARRY).min(self.now).max(at);
            steps.push(Step { m: taken.m, at });
        }
        steps.push(Step { m: capture.m, at: self.now });
        Some(self.extend(line, &steps, cost))
    }

    /// Whether the piece was last seen standing on another square. To take it for this move
    /// would be to invent a past in which an illegal capture was legal.
    fn stood_elsewhere(&self, line: &Line, taken: &Candidate) -> bool {
        let (square, piece) = landing(taken.m, taken.from.turn());
        let left_origin = taken.m.from().map(|from| self.sensor.changed_at(from));
        line.strays.iter().any(|stray| {
            let last_seen = stray.lifted.is_none_or(|lifted| Some(lifted) >= left_origin);
            // With its victim off the board already, it was only resting on the way.
            let was_on_its_way = taken.m.is_capture()
                && self.sensor.showed(stray.landed, stray.landed, |board| board.piece_at(square).is_none());
            stray.piece == piece
                && stray.square != square
                && last_seen
                && !was_on_its_way
                && stray.time_on_square(self.now) >= costs::SETTLED
        })
    }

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
