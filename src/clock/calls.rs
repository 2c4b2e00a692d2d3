//! Works out what a timekeeper would call out as a clock runs, such as "five minutes left", and when.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Clock;
use super::control::Mode;
use super::player::{Ms, PlayerClock, ms, span};
use crate::time::Moment;

/// The times at which calls are wanted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Marks {
    /// A call is made when a player's main time falls to each of these.
    pub remaining: Vec<Duration>,
    /// A call is made when a player has used each of these amounts of a byoyomi period.
    pub byoyomi: Vec<Duration>,
    /// How many seconds are counted down before a flag falls, or before a byoyomi or grace period ends.
    pub countdown: u32,
}

impl Default for Marks {
    fn default() -> Self {
        Self {
            remaining: [0, 5, 10, 15].map(Duration::from_mins).into(),
            byoyomi: [15, 30, 45].map(Duration::from_secs).into(),
            countdown: 10,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Call {
    /// This much main time is left.
    Remaining(Duration),
    /// This much of the byoyomi period has been used.
    Used(Duration),
    /// This many seconds of the countdown are left.
    Count(u32),
    /// A byoyomi or grace period has been used up.
    Overrun {
        periods_left: u32,
        gong: bool,
    },
    /// A shared gong strikes to begin the player's period. No period is used up.
    Stroke,
    Flag,
}

impl Clock {
    /// Returns, in order, the calls that will be due later than `after` if the present move is never
    /// completed.
    pub fn calls(&self, marks: &Marks, after: Moment) -> Vec<(Moment, Call)> {
        let (Some(mut player), Some(since)) = (self.players[self.turn], self.running_since) else {
            return Vec::new();
        };
        player.add_owed();
        let shares_gong = self.stroke.is_some() && player.mode.gong().is_some();
        let mut calls = if shares_gong {
            vec![(player.banked, Call::Stroke)]
        } else {
            remaining_time_calls(&player, marks)
        };
        let mut start = 0;
        for (end, call) in countdown_targets(&player) {
            let counts =
                (1..=marks.countdown).map(|count| (end - 1000 * Ms::from(count), Call::Count(count)));
            let counted_from = end - 1000 * Ms::from(marks.countdown);
            if let Mode::Byoyomi { each, .. } = player.mode {
                start = start.max(end - ms(each));
                calls.extend(
                    marks
                        .byoyomi
                        .iter()
                        .map(|&mark| (start + ms(mark), Call::Used(mark)))
                        .filter(|&(at, _)| at < counted_from),
                );
            }
            calls.extend(counts.filter(|&(at, _)| at > start).chain(call.map(|call| (end, call))));
            start = end;
        }
        calls.sort_by_key(|&(at, _)| at);
        let ahead = calls
            .into_iter()
            .filter(|&(at, _)| at > self.spent)
            .map(|(at, call)| (since + span(at - self.spent), call));
        ahead.filter(|&(at, _)| at > after).collect()
    }
}

/// Returns the calls of the main time left, each with how long the move will have lasted by then.
fn remaining_time_calls(player: &PlayerClock, marks: &Marks) -> Vec<(Ms, Call)> {
    let reached = |&mark: &Duration| {
        let charged = player.banked - ms(mark);
        let at = match player.mode {
            Mode::Delay(delay) => charged + ms(delay),
            Mode::Grace { each, .. } => charged.max(ms(each)),
            _ => charged,
        };
        // If there is no overtime, the flag falls at the mark for zero, so that mark is not called.
        (charged > 0 && at < player.allowance() && player.block_moves.is_none())
            .then_some((at, Call::Remaining(mark)))
    };
    marks.remaining.iter().filter_map(reached).collect()
}

/// Returns the times into the move at which a countdown ends, each with the call that is made then, if any.
fn countdown_targets(player: &PlayerClock) -> Vec<(Ms, Option<Call>)> {
    let (periods, each, gong) = match player.mode {
        Mode::Byoyomi { periods, each, gong } => (periods, ms(each), gong),
        Mode::Grace { periods, each } => (periods, ms(each), false),
        _ => return vec![(player.allowance(), Some(Call::Flag))],
    };
    let free_move =
        Some((each, None)).filter(|_| matches!(player.mode, Mode::Grace { .. }) && player.banked > each);
    let overruns = (1..periods).map(|used| {
        (
            player.first_overrun() + Ms::from(used - 1) * each,
            Some(Call::Overrun { periods_left: periods - used, gong }),
        )
    });
    let last =
        [gong.then_some(Call::Overrun { periods_left: 0, gong }), Some(Call::Flag)].into_iter().flatten();
    free_move.into_iter().chain(overruns).chain(last.map(|call| (player.allowance(), Some(call)))).collect()
}

#[cfg(test)]
mod tests {
    use shakmaty::Color;

    use super::*;

    #[test]
    fn each_kind_of_clock_has_its_calls() {
        let cases = [
            ("11", "60:600 left, 360:300 left, 658:2, 659:1, 660:flag"),
            ("5+2", "2:300 left, 300:2, 301:1, 302:flag"),
            ("0 d5", "3:2, 4:1, 5:flag"),
            (
                "1 byoyomi 2x30",
                "60:0 left, 75:15 used, 88:2, 89:1, 90:1 more, 105:15 used, 118:2, 119:1, 120:flag",
            ),
            ("gong 10", "8:2, 9:1, 10:gong, 18:2, 19:1, 20:gong, 20:flag"),
            ("1 grace 10", "8:2, 9:1, 58:2, 59:1, 60:flag"),
            ("1 canadian 5/1", "60:0 left, 118:2, 119:1, 120:flag"),
            ("none", ""),
        ];
        for (control, expected) in cases {
            let mut clock = Clock::new(&control.parse().unwrap());
            clock.start(Color::White, Moment::default());
            let calls = clock.calls(&Marks { countdown: 2, ..Marks::default() }, Moment::default());
            let written = calls.iter().map(|(at, call)| {
                let what = match call {
                    Call::Remaining(left) => format!("{} left", left.as_secs()),
                    Call::Used(used) => format!("{} used", used.as_secs()),
                    Call::Count(count) => count.to_string(),
                    Call::Overrun { gong: true, .. } | Call::Stroke => "gong".to_owned(),
                    Call::Overrun { periods_left, .. } => format!("{periods_left} more"),
                    Call::Flag => "flag".to_owned(),
                };
                format!("{}:{what}", at.millis() / 1000)
            });
            assert_eq!(written.collect::<Vec<_>>().join(", "), expected, "{control}");
        }
    }
}
