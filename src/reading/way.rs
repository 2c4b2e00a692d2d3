//! Works out the cost of a piece's path in one move. A piece is either slid in a straight line, or carried.

use std::time::Duration;

use shakmaty::{Move, Square, attacks};

use super::costs::{self, Cost, Timing, rising};
use super::stray::Stray;
use crate::time::Moment;

pub struct Way {
    to: Square,
    victim_lifted: Option<Moment>,
    timing: Timing,
    /// The piece was last seen on this square, and left it at this time.
    last: (Square, Moment),
    first_seen: Option<Moment>,
    manner: Manner,
    cost: Cost,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Manner {
    NotYetKnown,
    Slid,
    Carried,
}

impl Way {
    pub fn new(m: Move, lifted: Moment, victim_lifted: Option<Moment>, timing: Timing) -> Self {
        let last = (m.from().unwrap_or(m.to()), lifted);
        Self {
            to: m.to(),
            victim_lifted,
            timing,
            last,
            first_seen: None,
            manner: Manner::NotYetKnown,
            cost: 0,
        }
    }

    /// Returns when the piece or its victim last left a square.
    pub fn last_seen(&self) -> Moment {
        self.last.1.max(self.victim_lifted.unwrap_or_default())
    }

    /// Returns when the piece was first seen after it left its origin, not counting its final landing.
    pub fn first_seen(&self) -> Option<Moment> {
        self.first_seen
    }

    pub fn pass(&mut self, stray: &Stray) {
        self.first_seen.get_or_insert(stray.landed);
        let is_on_the_way = attacks::between(self.last.0, self.to).contains(stray.square);
        if is_on_the_way && self.manner == Manner::NotYetKnown {
            (self.manner, self.cost) = (Manner::Slid, self.cost + costs::SLIDE);
        } else if !is_on_the_way {
            self.manner = Manner::Carried;
        }
        self.cost += self.cost_of_reaching(stray.square, stray.landed);
        self.last = (stray.square, stray.lifted.unwrap_or(stray.landed));
    }

    /// Returns the cost of the whole way. `landed` is `None` if no scan saw the piece on its destination.
    pub fn cost_with_landing(&self, landed: Option<Moment>) -> Cost {
        self.cost + landed.map_or(0, |landed| self.cost_of_reaching(self.to, landed))
    }

    fn cost_of_reaching(&self, square: Square, landed: Moment) -> Cost {
        let (scan, carry, (from, left)) = (self.timing.scan(), self.timing.carry(), self.last);
        // The hand may have taken the victim off while the piece was in the air.
        let gone_for =
            landed - self.victim_lifted.filter(|&victim| victim <= landed).unwrap_or_default().max(left);
        if self.manner == Manner::Slid {
            let usual = scan / 2
                + attacks::between(from, square).into_iter().map(|_| costs::CROSSING).sum::<Duration>();
            rising(costs::SLOW_SLIDE, gone_for, usual..usual + scan)
        } else {
            let too_quick_by = left + costs::ASSUMED_CARRY + scan / 3 - landed;
            rising(costs::QUICK_CARRY, too_quick_by, Duration::ZERO..scan)
                + rising(costs::SLOW_CARRY, gone_for, carry..carry + scan * 2)
        }
    }
}
