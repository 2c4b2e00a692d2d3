//! The motion of a piece in one move: when it left its origin, where it was seen on the way, and when it landed.
//!
//! Two readings often end in the same position, and differ only in which landing they take for the move. The
//! times tell them apart. A player begins a move after the opponent's has landed, a sliding piece goes from one
//! square to the next at once, and a carried piece is in the air for a moment.

use std::time::Duration;

use shakmaty::{Color, Move, Square, attacks};

use super::costs::{self, Cost, Timing, rising};
use super::stray::Stray;
use super::way::Way;
use super::{Sensor, Step, landing, victim_square};
use crate::time::Moment;

#[derive(Clone, Copy, Debug)]
pub struct Motion {
    pub step: Step,
    pub fate: Fate,
    /// When the moving piece left its origin.
    pub lifted: Moment,
    /// When the moving piece or its victim left its square, whichever was first.
    began: Moment,
    /// When the hand was last seen at work before the landing.
    pub vanished: Moment,
    /// When the piece was sensed on its destination, unless no scan saw it there.
    pub landed: Option<Moment>,
}

/// What becomes of a piece after its move, among the moves that are added to a reading together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Stands,
    Captured,
    /// The piece is moved again, after a reply that landed at this time.
    MovesOn(Moment),
}

impl Fate {
    /// Returns whether a landing of the mover's at this time belongs to a later move.
    pub fn is_later(self, landed: Moment) -> bool {
        matches!(self, Self::MovesOn(replied) if landed >= replied)
    }
}

/// What the board has sensed, and how a reading has taken it so far.
pub struct Evidence<'a> {
    pub sensor: &'a Sensor,
    pub timing: Timing,
    pub strays: &'a [Stray],
    pub mover: Color,
    /// The opponent's move that is being answered.
    pub answered: Option<Motion>,
    /// The mover's own last move.
    pub own: Option<Motion>,
}

impl Motion {
    /// Returns when the piece landed, or when it probably did if no scan saw that.
    pub fn ended(&self) -> Moment {
        self.landed.unwrap_or(self.vanished + costs::ASSUMED_CARRY)
    }

    fn is_unseen_on(&self, square: Square) -> bool {
        self.landed.is_none() && self.step.m.to() == square
    }
}

impl Evidence<'_> {
    /// Follows the piece of `step` through the strays that it may have left. Returns its motion and the cost of that.
    pub fn trace(&self, step: Step, fate: Fate) -> (Motion, Cost) {
        let (m, timing) = (step.m, self.timing);
        let lifted = self.lift(step);
        let sightings = self.strays.iter().filter(|stray| {
            stray.may_belong_to_move_lifted_at(lifted, timing) && !fate.is_later(stray.landed)
        });
        let landed = self.landing(m, fate, sightings.clone());
        // If the destination last changed well before the lift, the piece took the place of one like it unseen.
        let is_undisturbed =
            !takes_two_pieces(m) && landed.is_some_and(|landed| landed + timing.scan() < lifted);
        let landed = if is_undisturbed { Some(lifted + costs::ASSUMED_CARRY) } else { landed };
        let victim_lifted = self.lift_of_victim(m).filter(|_| !m.is_en_passant());

        let mut way = Way::new(m, lifted, victim_lifted, timing);
        let is_before_landing = |stray: &Stray| match landed {
            Some(landed) if stray.square == m.to() => stray.landed < landed,
            Some(landed) => stray.landed < landed + timing.scan() / 2,
            None => true,
        };
        sightings
            .filter(|stray| stray.piece == m.role().of(self.mover) && stray.could_be_reached_by(m))
            .filter(|stray| is_before_landing(stray))
            .for_each(|stray| way.pass(stray));
        let motion = Motion {
            step,
            fate,
            lifted,
            began: victim_lifted.map_or(lifted, |victim| victim.min(lifted)),
            vanished: way.last_seen().min(landed.unwrap_or(Moment::LAST)),
            landed,
        };
        // The pause between two pieces of one move can be of any length.
        let way_cost = if takes_two_pieces(m) { 0 } else { way.cost_with_landing(landed) };
        let undisturbed = if is_undisturbed { timing.pick(costs::UNDISTURBED) } else { 0 };
        (motion, self.cost(&motion, way.first_seen().or(landed)) + way_cost + undisturbed)
    }

    fn lift(&self, Step { m, at }: Step) -> Moment {
        let (piece, from) = (m.role().of(self.mover), m.from().unwrap_or(m.to()));
        match self.answered.zip(self.own) {
            // No scan saw the piece on its origin, so it is taken to have left a scan before it was next seen.
            Some((answered, own)) if own.is_unseen_on(from) => {
                let next_seen = self.strays.iter().find(|stray| stray.piece == piece && !stray.classified);
                (next_seen.map_or(at, |stray| stray.landed) - self.timing.scan()).max(answered.ended())
            }
            _ => self.sensor.last_left(from, piece).unwrap_or(self.sensor.changed_at(from)),
        }
    }

    fn landing<'a>(&self, m: Move, fate: Fate, sightings: impl Iterator<Item = &'a Stray>) -> Option<Moment> {
        let (square, piece) = landing(m, self.mover);
        let is_there = fate == Fate::Stands && self.sensor.board().piece_at(square) == Some(piece);
        if is_there {
            return Some(self.sensor.changed_at(square));
        }
        let last = sightings.filter(|stray| (stray.square, stray.piece) == (square, piece)).last();
        last.map(|stray| stray.landed).or((fate == Fate::Stands).then(|| self.sensor.changed_at(square)))
    }

    /// A victim that was never seen on its square was not lifted from it, whatever stood there before.
    fn lift_of_victim(&self, m: Move) -> Option<Moment> {
        let (square, victim) = (victim_square(m), m.capture()?.of(!self.mover));
        self.sensor.last_left(square, victim).filter(|_| !self.is_victim_unseen(m))
    }

    fn is_victim_unseen(&self, m: Move) -> bool {
        self.answered.is_some_and(|answered| answered.is_unseen_on(victim_square(m)))
    }

    /// `seen_again` is when the piece was first sensed after it had left its origin.
    fn cost(&self, motion: &Motion, seen_again: Option<Moment>) -> Cost {
        let timing = self.timing;
        let timed = self.cost_of_en_passant(motion)
            + self.answered.map_or(0, |answered| cost_of_answering(motion, &answered, timing))
            + self.own.map_or(0, |own| self.cost_of_following(motion, &own));
        // However early the piece seems to have been lifted, it may only have stood unsensed until it was moved.
        let was_long_gone = seen_again.is_some_and(|seen| seen - motion.began > timing.carry());
        let timed = if was_long_gone { timed.min(timing.pick(costs::UNSENSED_UNTIL_MOVED)) } else { timed };
        match (motion.landed, motion.fate) {
            (Some(_), _) => timed,
            (None, Fate::MovesOn(_)) => timed + timing.pick(costs::UNSEEN_UNTIL_MOVED_AGAIN),
            (None, _) => timed + costs::UNSEEN_UNTIL_CAPTURED,
        }
    }

    /// A player moves with one hand, which takes a moment to get from their `own` last move to the next.
    fn cost_of_following(&self, motion: &Motion, own: &Motion) -> Cost {
        let (scan, m) = (self.timing.scan(), motion.step.m);
        let hand_is_back = own.ended().min(own.vanished + self.timing.carry()) + costs::HAND_RETURNS;
        let haste = rising(costs::HASTE, hand_is_back - motion.lifted, scan / 2..scan * 3 / 2);
        let (Some(first), Some(answered)) =
            (own.step.m.from().filter(|_| m.from() == Some(own.step.m.to())), self.answered)
        else {
            return haste;
        };
        if own.landed.is_none() {
            let too_quick_by = own.lifted + costs::TWO_MOVES - motion.ended();
            haste + rising(costs::MOVED_TWICE_AT_ONCE, too_quick_by, Duration::ZERO..scan)
        } else if attacks::between(first, m.to()).contains(own.step.m.to()) {
            haste + rising(costs::SLIDES_ON, answered.ended() - motion.lifted, scan / 2..scan * 5 / 4)
        } else {
            haste
        }
    }

    /// A player who captures en passant usually lifts the victim last.
    fn cost_of_en_passant(&self, motion: &Motion) -> Cost {
        match self.lift_of_victim(motion.step.m) {
            _ if !motion.step.m.is_en_passant() => 0,
            None => costs::UNSEEN_UNTIL_EN_PASSANT,
            lifted if lifted < motion.landed => costs::EN_PASSANT_VICTIM_FIRST,
            Some(_) => 0,
        }
    }
}

fn cost_of_answering(motion: &Motion, answered: &Motion, timing: Timing) -> Cost {
    let scan = timing.scan();
    // A victim that has only just moved cannot have been lifted early, so its lift says nothing.
    let began = if motion.step.m.to() == answered.step.m.to() { motion.lifted } else { motion.began };
    let cost_if_landed_at = |landed: Moment| {
        let ranges = [scan / 3..scan, scan..scan * 3 / 2, scan * 3 / 2..scan * 5];
        costs::EARLY_REPLY
            .into_iter()
            .zip(ranges)
            .map(|(cost, range)| rising(cost, landed - began, range))
            .sum::<Cost>()
    };
    let out_of_order = rising(costs::BEGAN_FIRST, answered.began - began, Duration::ZERO..scan * 2 / 3);
    let if_landed_unsensed = cost_if_landed_at(answered.vanished + costs::ASSUMED_CARRY);
    let landed_first_by = motion.landed.map(|landed| answered.vanished - landed).unwrap_or_default();
    out_of_order
        + rising(costs::LANDED_FIRST, landed_first_by, scan / 2..scan * 3 / 2)
        + match answered.landed {
            Some(landed) => {
                cost_if_landed_at(landed).min(if_landed_unsensed + timing.pick(costs::LANDED_UNSENSED))
            }
            None => {
                if_landed_unsensed
                    + rising(costs::UNSEEN_FOR_LONG, began - answered.vanished, scan * 3 / 2..scan * 4)
            }
        }
}

fn takes_two_pieces(m: Move) -> bool {
    m.is_castle() || m.is_promotion()
}
