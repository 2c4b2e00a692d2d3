//! A DGT 3000 or XL on the virtual board, with the faults of a real one.

use std::fmt;
use std::time::Duration;

use fastrand::Rng;

use super::gesture::chance;
use crate::board::dgt::clock::{Report, Times};
use crate::time::{ClockTime, Moment};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Model {
    #[value(name = "3000")]
    Dgt3000,
    Xl,
}

pub struct VirtualClock {
    model: Model,
    /// The chance of each fault, in thousandths, on each command and in each second.
    pub faults: u32,
    rng: Rng,
    set: (Times, Moment),
    text: Option<String>,
    answers: Vec<(Moment, Report)>,
    next_reading: Moment,
}

impl VirtualClock {
    pub fn new(model: Model, faults: u32, seed: u64) -> Self {
        Self {
            model,
            faults,
            rng: Rng::with_seed(seed),
            set: Default::default(),
            text: None,
            answers: Vec::new(),
            next_reading: Moment::default(),
        }
    }

    /// `body` is what follows a command's length.
    pub fn command(&mut self, body: &[u8], now: Moment) {
        let seconds = |hours: u8, minutes: u8, seconds: u8| {
            u32::from(hours) * 3600 + u32::from(minutes) * 60 + u32::from(seconds)
        };
        let mut answer = Report::Done {
            command: body.get(1).copied().unwrap_or(0),
            data: if self.model == Model::Xl { 0x11 } else { 0x21 },
        };
        match *body {
            _ if self.fault() => answer = Report::Failed,
            [3, 0x0a, lh, lm, ls, rh, rm, rs, flags, 0] => {
                self.set = (
                    Times {
                        seconds: [seconds(lh, lm, ls), seconds(rh, rm, rs)],
                        running: [flags == 1, flags == 2],
                    },
                    now,
                );
            }
            [3, 0x0c, ref text @ .., _, 0] if self.model == Model::Dgt3000 => {
                self.text = Some(String::from_utf8_lossy(text).into_owned());
            }
            [3, 0x03, 0] => self.text = None,
            [3, 0x09, 0] => {}
            _ => answer = Report::Failed,
        }
        let delay = if self.fault() { 1000..4000 } else { 80..200 };
        if !self.fault() {
            self.answers.push((now + Duration::from_millis(self.rng.u64(delay)), answer));
        }
    }

    pub fn poll(&mut self, now: Moment) -> Vec<Report> {
        let mut reports: Vec<_> =
            self.answers.extract_if(.., |(due, _)| *due <= now).map(|(_, answer)| answer).collect();
        if now >= self.next_reading {
            self.next_reading = now + Duration::from_secs(1);
            if self.fault() && chance(&mut self.rng, 200) {
                // Somebody has switched it off and on.
                (self.set, self.text) = ((Times::default(), now), None);
            }
            let times = if self.fault() { Times::default() } else { self.times(now) };
            reports.push(Report::Times { times, battery_is_low: false });
        }
        reports
    }

    fn times(&self, now: Moment) -> Times {
        self.set.0.after(now - self.set.1)
    }

    fn fault(&mut self) -> bool {
        chance(&mut self.rng, self.faults)
    }
}

/// Shows the clock's text, or else the times that it was last set to, with a star on the one that runs.
impl fmt::Display for VirtualClock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Times { seconds, running } = self.set.0;
        let side = |side: usize| {
            format!(
                "{}{}",
                ClockTime(Duration::from_secs(seconds[side].into())),
                if running[side] { "*" } else { "" }
            )
        };
        f.write_str(&self.text.clone().unwrap_or_else(|| format!("{} {}", side(0), side(1))))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::board::dgt::{Display, Wanted};
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(100))]

        /// The clock gets a minute of play with every fault, and then twenty seconds without any.
        #[test]
        fn the_display_is_put_right_after_any_faults(seed: u64, is_xl: bool, ends_with_text: bool) {
            let mut clock = VirtualClock::new(if is_xl { Model::Xl } else { Model::Dgt3000 }, 250, seed);
            let (mut display, mut rng, mut last_sent) = (Display::default(), fastrand::Rng::with_seed(seed), 0);
            let mut game = (Times { seconds: [600, 500], running: [true, false] }, Moment::default());
            for ms in (0..80_000).step_by(100) {
                let now = Moment::from_millis(ms);
                if ms >= 60_000 {
                    clock.faults = 0;
                } else if rng.u8(..20) == 0 {
                    game = (game.0.after(now - game.1), now);
                    game.0.running.reverse();
                }
                let wanted = Wanted { times: game.0.after(now - game.1), text: Some(*b"  1-0   ").filter(|_| (ms > 50_000) == ends_with_text) };
                clock.poll(now).into_iter().for_each(|report| display.hear(report, now));
                if let Some(command) = display.next(wanted, now) {
                    display.sent(command, now);
                    clock.command(&command.encode()[2..], now);
                    last_sent = ms;
                }
                if ms >= 75_000 {
                    let shown = clock.times(now);
                    prop_assert_eq!(shown.running, wanted.times.running);
                    prop_assert!([0, 1].iter().all(|&side| shown.seconds[side].abs_diff(wanted.times.seconds[side]) <= 3));
                    prop_assert_eq!(clock.text.is_some(), ends_with_text && !is_xl);
                }
            }
            prop_assert!(last_sent < 75_000 || (ends_with_text && !is_xl), "a clock that is right is left alone");
        }
    }
}
