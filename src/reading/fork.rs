//! The moves that a change of the sensed squares may have completed.

use shakmaty::{Bitboard, Board, Chess, Move, Position};

use super::costs::{self, Cost};
use super::line::Line;
use super::{Sensor, Step, differing, landing};
use crate::time::Moment;

pub struct Change<'a> {
    pub before: &'a Board,
    pub sensor: &'a Sensor,
    /// When the reader began.
    pub since: Moment,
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

    fn is_whole(&self, sensed: &Board) -> bool {
        self.shown_on(self.squares, sensed)
    }
}

impl Change<'_> {
    /// Adds every reading that follows `line` by one move, or by a move and its reply.
    pub fn fork(&self, line: &Line, forks: &mut Vec<Line>) {
        let sensed = self.sensor.board();
        for first in Candidate::begun(&line.position, sensed) {
            let waiting = first.to.turn();
            if first.is_whole(sensed) && !first.is_whole(self.before) {
                forks.push(self.extend(line, &[Step { m: first.m, at: self.now }], 0));
                let replies = Candidate::begun(&first.to, sensed).filter(|reply| reply.is_whole(sensed));
                forks.extend(replies.filter_map(|reply| self.reply_first(line, &first, &reply)));
            } else if !first.m.is_castle() && sensed.color_at(first.m.to()) == Some(waiting) {
                let takers = Candidate::begun(&first.to, sensed).filter(|reply| reply.m.to() == first.m.to());
                forks.extend(takers.filter_map(|reply| self.taken_unseen(line, &first, &reply)));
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

    /// The moved piece was taken before a scan could show the move whole.
    fn taken_unseen(&self, line: &Line, first: &Candidate, reply: &Candidate) -> Option<Line> {
        let (square, piece) = landing(first.m, first.from.turn());
        let left = first.squares & !reply.squares;
        let shown = |sensed| first.shown_on(left, sensed) && reply.is_whole(sensed);
        let previous = line.recent[0].map_or(self.since, |step| step.at);
        // Without this, two pieces in the air would pass for an exchange of a third.
        let disturbed = self.sensor.changed_at(square) > previous;
        // And without this, the reader would invent a past in which an illegal move was legal.
        let stood_elsewhere = line.strays.iter().any(|stray| {
            stray.piece == piece && stray.square != square && stray.dwell(self.now) >= costs::STOOD
        });
        if !shown(self.sensor.board()) || shown(self.before) || !disturbed || stood_elsewhere {
            return None;
        }
        let at = (self.last_change(left) + costs::CARRY).min(self.now).max(previous);
        let steps = [Step { m: first.m, at }, Step { m: reply.m, at: self.now }];
        Some(self.extend(line, &steps, costs::UNSEEN_MOVE))
    }

    fn extend(&self, line: &Line, steps: &[Step], cost: Cost) -> Line {
        let mut line = line.clone();
        line.paid += cost;
        for &step in steps {
            line.play(step, self.now);
        }
        line.pay_for_bystanders(self.sensor.board());
        line
    }

    fn last_change(&self, squares: Bitboard) -> Moment {
        squares.into_iter().map(|square| self.sensor.changed_at(square)).max().unwrap_or(self.now)
    }
}
