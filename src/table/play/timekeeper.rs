//! Watches the clocks: calls out the times, and finds pause points, absent players and dead buttons.

use std::time::Duration;

use shakmaty::Color;

use super::Context;
use crate::clock::Call;
use crate::game::{FlagBy, Game, MoveNumber, Problem};
use crate::table::message::Event;
use crate::time::{Alarm, Moment};

/// An increment can lift a clock back over a time mark. The mark is called again only if the clock
/// has been this far above it.
const CLEAR_OF_A_MARK: Duration = Duration::from_mins(2);
/// If White moves only after the default time, Black may well be there, and gets this long to reply.
const TO_REPLY: Duration = Duration::from_mins(1);
/// A player may forget to press the clock once or twice, and that is at their own cost.
const MOVES_WITHOUT_A_PRESS: u32 = 3;

#[derive(Debug)]
pub struct Timekeeper {
    called_until: Moment,
    marks_passed: Vec<(Color, Duration)>,
}

impl Timekeeper {
    pub fn new(now: Moment) -> Self {
        Self { called_until: now, marks_passed: Vec::new() }
    }

    pub fn call_times(&mut self, game: &Game, context: &mut Context) {
        let (clock, now) = (game.record().standing().clock, context.alarm.now());
        self.marks_passed.retain(|&(color, mark)| {
            clock.remaining(color, now).is_some_and(|left| left <= mark + CLEAR_OF_A_MARK)
        });
        for (at, call) in clock.calls(&game.rules().marks, self.called_until) {
            if !context.alarm.reached(at) {
                break;
            }
            let is_repeated =
                matches!(call, Call::Remaining(mark) if self.marks_passed.contains(&(clock.turn(), mark)));
            let would_call_the_flag = game.rules().flag == FlagBy::Claim
                && matches!(
                    call,
                    Call::Flag
                        | Call::Count(_)
                        | Call::Remaining(Duration::ZERO)
                        | Call::Overrun { periods_left: 0, .. }
                );
            // If a move is read differently, a call can fall in the past. It is then too late to make it.
            if at == now && !is_repeated && !would_call_the_flag {
                context.events.push(Event::Call(clock.turn(), call));
                if let Call::Remaining(mark) = call {
                    self.marks_passed.push((clock.turn(), mark));
                }
            }
        }
        self.called_until = now;
    }
}

/// Returns the time of the last move and the pause point that it has passed, once that move has
/// settled. Only the player with less time left can bring a pause about.
pub fn due_pause_point(game: &Game, settled: usize) -> Option<(Moment, Duration)> {
    let (record, clock) = (game.record(), &game.record().standing().clock);
    let mover = !clock.turn();
    let is_due = |point: &&Duration| game.pause_point_passed() < **point && **point <= clock.used(mover);
    let (&point, at) = game.rules().pause_points.iter().rfind(is_due).zip(clock.switched_at())?;
    let has_less = clock
        .remaining(mover, at)
        .is_some_and(|own| clock.remaining(!mover, at).is_none_or(|other| own <= other));
    let has_just_moved = record.last_run().is_none_or(|run| run < at) && settled >= game.plies().len();
    (has_less && has_just_moved && game.ending().is_none() && game.pause().is_none()).then_some((at, point))
}

/// Finds a player who has not moved within the default time (Art. 6.7.1). The board cannot see who
/// is there, so this only calls the arbiter. It counts time on the clocks, so a pause costs nobody.
pub fn absent_player(game: &Game, alarm: &mut Alarm) -> Option<Problem> {
    let (limit, standing, now) = (game.rules().default_time?, game.record().standing(), alarm.now());
    let clock = &standing.clock;
    let color = clock.running().filter(|&color| clock.moves(color) == 0 && !standing.owes_press(color))?;
    let allowed = limit.checked_sub(clock.used(!color)).unwrap_or(TO_REPLY.min(limit));
    let due = now + allowed.saturating_sub(clock.used(color) + clock.on_this_move(now));
    alarm.reached(due).then(|| Problem::Absent { color, limit, both_may_be: clock.moves(!color) == 0 })
}

/// If a player has made several moves without a press of the clock button, returns the first of them.
/// The button is then likely to be dead. The game is not paused for that, since its moves are not in
/// doubt and a pause would keep them from being recorded.
pub fn unpressed_since(game: &Game, settled: usize) -> Option<MoveNumber> {
    let first = game.record().standing().unpressed_since?;
    let last = game.plies().iter().take(settled).rfind(|ply| ply.number.color == first.color)?.number;
    (last.number.saturating_sub(first.number) + 1 >= MOVES_WITHOUT_A_PRESS).then_some(first)
}
