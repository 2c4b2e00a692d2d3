//! What a timekeeper does: he calls the times, reports, and stops at the pause points.

use std::fmt;
use std::time::Duration;

use shakmaty::san::SanPlus;
use shakmaty::{ByColor, Color};

use super::Event;
use super::play::{Play, Scene};
use crate::clock::Call;
use crate::game::{Game, MoveNumber, Pause};
use crate::text::player;
use crate::time::{Face, Moment};

/// An increment can lift a clock back over a mark. Only this far above it is the mark new again.
const CLEAR_OF_A_MARK: Duration = Duration::from_mins(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    Pause,
    Asked,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    pub occasion: Occasion,
    pub next: MoveNumber,
    pub clocks: ByColor<Option<Duration>>,
    pub last_move: Option<(Color, SanPlus)>,
}

impl Report {
    pub fn of(game: &Game, now: Moment, occasion: Occasion) -> Self {
        let standing = game.record().standing();
        Self {
            occasion,
            next: standing.next_move(game.rules()),
            clocks: ByColor::new_with(|color| standing.clock.remaining(color, now)),
            last_move: game.plies().last().map(|ply| (ply.number.color, ply.san)),
        }
    }
}

/// Scripts and listeners know this wording, down to the space that is missing after the first comma.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ByColor { white, black } =
            self.clocks.map(|left| left.map_or("none".to_owned(), |left| Face(left).to_string()));
        write!(
            f,
            "Move {},White Time: {white}, Black Time: {black}, {} to move.",
            self.next.number,
            player(self.next.color)
        )
    }
}

#[derive(Debug)]
pub struct Caller {
    called_until: Moment,
    marks_passed: Vec<(Color, Duration)>,
}

impl Caller {
    pub fn new(now: Moment) -> Self {
        Self { called_until: now, marks_passed: Vec::new() }
    }
}

impl Play {
    pub(super) fn call_times(&mut self, scene: &mut Scene) {
        let (clock, now, caller) = (self.game.record().standing().clock, scene.alarm.now(), &mut self.caller);
        caller.marks_passed.retain(|&(color, mark)| {
            clock.remaining(color, now).is_some_and(|left| left <= mark + CLEAR_OF_A_MARK)
        });
        for (at, call) in clock.calls(&self.game.rules().marks, caller.called_until) {
            if !scene.alarm.reached(at) {
                break;
            }
            // A reread move can put a call in the past, and then it is too late to make.
            let repeated =
                matches!(call, Call::Remaining(mark) if caller.marks_passed.contains(&(clock.turn(), mark)));
            if at == now && !repeated {
                scene.events.push(Event::Call(clock.turn(), call));
                if let Call::Remaining(mark) = call {
                    caller.marks_passed.push((clock.turn(), mark));
                }
            }
        }
        caller.called_until = now;
    }

    /// It waits for the move to settle, and then stops the clocks as of that move.
    pub(super) fn stop_at_pause_point(&mut self) {
        let (record, clock) = (self.game.record(), self.game.record().standing().clock);
        let mover = !clock.turn();
        let due =
            |point: &&Duration| self.game.pause_point_passed() < **point && **point <= clock.used(mover);
        let Some((&point, at)) = self.game.rules().pause_points.iter().rfind(due).zip(clock.switched_at())
        else {
            return;
        };
        let has_less = clock
            .remaining(mover, at)
            .is_some_and(|own| clock.remaining(!mover, at).is_none_or(|other| own <= other));
        let just_moved =
            record.last_run().is_none_or(|run| run < at) && self.settled >= self.game.plies().len();
        if has_less && just_moved && self.game.ending().is_none() && !self.is_paused() {
            self.pause(at, Pause::Point(point));
        }
    }
}
