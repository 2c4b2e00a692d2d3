//! What a DGT 3000 or XL says through the board, and what can be said to it.

use std::time::Duration;

use crate::board::{BoardEvent, ClockReading, Half};

pub const COMMAND: u8 = 0x2b;
const ACKNOWLEDGES: u8 = 0x0a;
const SUCCESS: u8 = 0x10;
const BUTTON: u8 = 0x88;
const RUNNING: u8 = 0x01;
const LOW_BATTERY: u8 = 0x04;
const NO_CLOCK: u8 = 0x20;
/// The clock cannot show more than 9:59:59.
const MOST_SECONDS: u32 = 35_999;

/// Each pair has the clock's left half first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Times {
    pub seconds: [u32; 2],
    pub running: [bool; 2],
}

impl Times {
    pub fn new(left: [Duration; 2], running: [bool; 2]) -> Self {
        Self {
            seconds: left.map(|left| u32::try_from(left.as_secs()).unwrap_or(u32::MAX).min(MOST_SECONDS)),
            running,
        }
    }

    pub fn after(self, elapsed: Duration) -> Self {
        let ran = u32::try_from(elapsed.as_secs()).unwrap_or(u32::MAX);
        Self {
            seconds: [0, 1]
                .map(|side| self.seconds[side].saturating_sub(if self.running[side] { ran } else { 0 })),
            ..self
        }
    }

    fn fields(self, side: usize) -> [u8; 3] {
        let seconds = self.seconds[side];
        [seconds / 3600, seconds / 60 % 60, seconds % 60].map(|field| u8::try_from(field).unwrap_or(9))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Report {
    NoClock,
    Times { times: Times, battery_is_low: bool },
    Done { command: u8, data: u8 },
    Failed,
    Button,
}

impl Report {
    /// Returns whether the clock's battery is low, if this report says.
    pub(super) fn low_battery(self) -> Option<bool> {
        match self {
            Self::Times { times, battery_is_low } => (times.seconds != [0; 2]).then_some(battery_is_low),
            Self::NoClock => Some(false),
            _ => None,
        }
    }

    /// Real clocks sometimes report zero on both halves for no reason, so that reading is not passed on.
    pub fn into_event(self) -> BoardEvent {
        match self {
            Self::NoClock => BoardEvent::Clock(None),
            Self::Times { times: Times { seconds, running }, .. } if seconds != [0; 2] => {
                BoardEvent::Clock(Some(ClockReading {
                    remaining: seconds.map(|seconds| Duration::from_secs(seconds.into())),
                    running: Half::BOTH.into_iter().find(|half| running[half.index()]),
                }))
            }
            _ => BoardEvent::Alive,
        }
    }

    pub(super) fn parse(d: [u8; 7]) -> Self {
        if d[0] & 0x0f == ACKNOWLEDGES || d[3] & 0x0f == ACKNOWLEDGES {
            // A data byte must have its top bit clear, so the top bits travel in the other two bytes.
            return match (d[1] | (d[3] << 3 & 0x80), d[2] | (d[3] << 2 & 0x80)) {
                (SUCCESS, BUTTON) => Self::Button,
                (SUCCESS, command) => Self::Done { command, data: d[4] | (d[0] << 3 & 0x80) },
                _ => Self::Failed,
            };
        }
        let bcd = |byte: u8| from_bcd(byte).unwrap_or_default();
        let seconds = |at: usize| u32::from(d[at] & 0x0f) * 3600 + bcd(d[at + 1]) * 60 + bcd(d[at + 2]);
        // This is how real boards send it. DGT's description has these two bits the other way round.
        let running = [0x08, 0x10].map(|side| d[6] & RUNNING != 0 && d[6] & side != 0);
        if d[6] & NO_CLOCK == 0 {
            let times = Times { seconds: [seconds(3), seconds(0)], running };
            Self::Times { times, battery_is_low: d[6] & LOW_BATTERY != 0 }
        } else {
            Self::NoClock
        }
    }

    pub(super) fn encode(self) -> [u8; 7] {
        let acknowledge = |status: u8, command: u8, data: u8| {
            [
                ACKNOWLEDGES | (data >> 3 & 0x10),
                status,
                command & 0x7f,
                ACKNOWLEDGES | (command >> 2 & 0x20),
                data & 0x7f,
                0,
                0,
            ]
        };
        match self {
            Self::NoClock => [0, 0, 0, 0, 0, 0, NO_CLOCK],
            Self::Done { command, data } => acknowledge(SUCCESS, command, data),
            Self::Failed => acknowledge(0x40, 0, 0),
            Self::Button => acknowledge(SUCCESS, BUTTON, 0),
            Self::Times { times, battery_is_low } => {
                let [[lh, lm, ls], [rh, rm, rs]] = [0, 1].map(|side| times.fields(side).map(to_bcd));
                let status = match times.running {
                    [true, _] => RUNNING | 0x08,
                    [_, true] => RUNNING | 0x10,
                    _ => 0,
                };
                [rh, rm, rs, lh, lm, ls, status | if battery_is_low { LOW_BATTERY } else { 0 }]
            }
        }
    }
}

/// Reads a byte that holds a decimal digit in each half.
pub(super) fn from_bcd(byte: u8) -> Option<u32> {
    let (tens, units) = (u32::from(byte >> 4), u32::from(byte & 0x0f));
    (units < 10).then_some(tens * 10 + units)
}

pub(super) fn to_bcd(number: u8) -> u8 {
    ((number / 10) << 4) | (number % 10)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Set(Times),
    /// Only a DGT 3000 can show text.
    Text([u8; 8]),
    ShowTimes,
    Version,
}

impl Command {
    pub fn code(self) -> u8 {
        match self {
            Self::Set(_) => 0x0a,
            Self::Text(_) => 0x0c,
            Self::ShowTimes => 0x03,
            Self::Version => 0x09,
        }
    }

    pub fn encode(self) -> Vec<u8> {
        let data = match self {
            Self::Set(times) => {
                let flags = match times.running {
                    [true, _] => 0x01,
                    [_, true] => 0x02,
                    _ => 0x04,
                };
                [&times.fields(0)[..], &times.fields(1), &[flags]].concat()
            }
            // The last byte is the length of a beep.
            Self::Text(text) => [&text[..], &[0]].concat(),
            Self::ShowTimes | Self::Version => Vec::new(),
        };
        let length = u8::try_from(data.len() + 3).unwrap_or(0);
        [&[COMMAND, length, 0x03, self.code()], &data[..], &[0]].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reports_are_read_as_the_wire_has_them() {
        let cases = [
            (
                [0x01, 0x29, 0x58, 0x00, 0x04, 0x07, 0x15],
                Report::Times {
                    times: Times { seconds: [247, 5398], running: [false, true] },
                    battery_is_low: true,
                },
            ),
            ([0, 0, 0, 0, 0, 0, 0x20], Report::NoClock),
            ([0x0a, 0x10, 0x09, 0x0a, 0x21, 0, 0], Report::Done { command: 0x09, data: 0x21 }),
            ([0x0a, 0x10, 0x08, 0x2a, 0, 0, 0], Report::Button),
            ([0x0a, 0x40, 0, 0x0a, 0, 0, 0], Report::Failed),
        ];
        for (data, report) in cases {
            assert_eq!((Report::parse(data), report.encode()), (report, data));
        }
    }

    #[test]
    fn times_are_set_in_binary_and_under_ten_hours() {
        let times = Times::new([Duration::from_secs(5398), Duration::from_hours(12)], [true, false]);
        assert_eq!(Command::Set(times).encode(), [0x2b, 10, 3, 0x0a, 1, 29, 58, 9, 59, 59, 1, 0]);
    }
}
