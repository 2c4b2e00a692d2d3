//! Time controls and their arithmetic. Remaining time is derived, never ticked.

mod control;
mod parse;

use std::time::Duration;

pub use control::TimeControl;
use shakmaty::{ByColor, Color};

use crate::time::Moment;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clock {
    /// `None` in a game without a time limit.
    dials: Option<ByColor<Dial>>,
    run: Run,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Dial {
    banked: Duration,
    moves: u32,
    period: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Run {
    Stopped,
    Running { side: Color, since: Moment },
}

impl Clock {
    pub fn new(control: &TimeControl) -> Self {
        // The increment for a move is given before it, the first move included.
        let dial =
            control.period(0).map(|first| Dial { banked: first.main + first.increment, moves: 0, period: 0 });
        Self { dials: dial.map(|dial| ByColor::new_with(|_| dial)), run: Run::Stopped }
    }

    pub fn remaining(&self, color: Color, now: Moment) -> Option<Duration> {
        let spent = match self.run {
            Run::Running { side, since } if side == color => now - since,
            Run::Running { .. } | Run::Stopped => Duration::ZERO,
        };
        Some(self.dials?[color].banked.saturating_sub(spent))
    }

    pub fn running(&self) -> Option<Color> {
        match self.run {
            Run::Running { side, .. } => Some(side),
            Run::Stopped => None,
        }
    }

    /// Whose flag falls, and when, if nothing else happens.
    pub fn flag(&self) -> Option<(Color, Moment)> {
        match self.run {
            Run::Running { side, since } => Some((side, since + self.dials?[side].banked)),
            Run::Stopped => None,
        }
    }

    pub fn start(&mut self, side: Color, now: Moment) {
        self.stop(now);
        self.run = Run::Running { side, since: now };
    }

    pub fn stop(&mut self, now: Moment) {
        if let Some(side) = self.running() {
            self.adjust(side, now, |left| left);
        }
        self.run = Run::Stopped;
    }

    /// Changes what a player's clock shows; a running clock runs on from there.
    pub fn adjust(&mut self, color: Color, now: Moment, change: impl FnOnce(Duration) -> Duration) {
        if let (Some(left), Some(dials)) = (self.remaining(color, now), &mut self.dials) {
            dials[color].banked = change(left);
        }
        if self.running() == Some(color) {
            self.run = Run::Running { side: color, since: now };
        }
    }

    /// Gives the mover what his move earns, and starts the other clock if his was running.
    pub fn complete_move(&mut self, control: &TimeControl, mover: Color, now: Moment) {
        if self.running().is_some() {
            self.start(!mover, now);
        }
        let Some(dial) = self.dials.as_mut().map(|dials| &mut dials[mover]) else {
            return;
        };
        dial.moves += 1;
        let next_period = control.moves_through(dial.period).is_some_and(|count| dial.moves >= count);
        dial.period += usize::from(next_period);
        if let Some(period) = control.period(dial.period) {
            dial.banked += period.increment + if next_period { period.main } else { Duration::ZERO };
        }
    }

    /// These times with the move counts of `earlier`. A period already given is not given again.
    pub fn with_moves_of(mut self, earlier: &Self) -> Self {
        if let (Some(dials), Some(earlier)) = (&mut self.dials, earlier.dials) {
            for color in Color::ALL {
                dials[color].moves = earlier[color].moves;
            }
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    /// The mover's clock, in seconds, after each of moves that take these many seconds.
    fn readings(control: &str, seconds: &[u64]) -> Vec<u64> {
        let control: TimeControl = control.parse().unwrap();
        let (mut clock, mut now, mut mover) = (Clock::new(&control), Moment::default(), Color::White);
        clock.start(mover, now);
        let mut shown = Vec::new();
        for &think in seconds {
            now = now + Duration::from_secs(think);
            clock.complete_move(&control, mover, now);
            shown.push(clock.remaining(mover, now).unwrap().as_secs());
            mover = !mover;
        }
        shown
    }

    #[test]
    fn moves_earn_what_the_control_says() {
        let cases: [(&str, &str, &[u64], &[u64]); 5] = [
            ("sudden death", "5", &[10, 20, 30], &[290, 280, 260]),
            ("Fischer", "5+3", &[10, 1, 10], &[296, 305, 289]),
            ("second period", "2/2, 5", &[10, 10, 10, 10, 10], &[110, 110, 400, 400, 390]),
            ("late increment", "1/2, 5+30", &[10, 10, 10], &[440, 440, 460]),
            ("repeating period", "2/1", &[1, 1, 1, 1, 1, 1, 1], &[59, 59, 118, 118, 117, 117, 176]),
        ];
        for (name, control, thinks, expected) in cases {
            assert_eq!(readings(control, thinks), expected, "{name}");
        }
    }

    #[test]
    fn a_period_is_not_given_twice_after_a_rewind() {
        let control: TimeControl = "1/2, 5".parse().unwrap();
        let (earlier, now) = (Clock::new(&control), Moment::default());
        let mut clock = earlier;
        clock.complete_move(&control, Color::White, now);
        let mut clock = clock.with_moves_of(&earlier);
        clock.complete_move(&control, Color::White, now);
        assert_eq!(clock.remaining(Color::White, now), Some(Duration::from_mins(7)));
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn time_is_conserved(
            count in 1u64..12,
            increment in 0u64..40,
            turns in prop::collection::vec((0u64..20_000, 0u64..90_000, 0u64..20_000), 0..80),
        ) {
            let control: TimeControl = format!("{count}/60+{increment}, 30+{increment}").parse().unwrap();
            let (mut clock, mut now, mut mover) = (Clock::new(&control), Moment::default(), Color::White);
            let (mut used, mut moves) = (ByColor::<u64>::default(), ByColor::<u64>::default());
            clock.start(mover, now);
            for (before, pause, after) in turns {
                now = now + Duration::from_millis(before);
                clock.stop(now);
                now = now + Duration::from_millis(pause);
                clock.start(mover, now);
                now = now + Duration::from_millis(after);
                clock.complete_move(&control, mover, now);
                used[mover] += before + after;
                moves[mover] += 1;
                mover = !mover;
            }
            for color in Color::ALL {
                let given = 3600 + increment * (moves[color] + 1) + if moves[color] >= count { 1800 } else { 0 };
                prop_assert_eq!(clock.remaining(color, now), Some(Duration::from_millis(given * 1000 - used[color])));
            }
        }
    }
}
