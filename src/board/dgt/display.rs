//! Keeps a DGT clock showing what the daemon wants. The clock is only a display: nothing that it
//! says, or fails to say, reaches a game.

use std::time::Duration;

use super::clock::{Command, Report, Times};
use crate::board::ClockFace;
use crate::time::Moment;

const LONGEST_ANSWER: Duration = Duration::from_millis(2200);
/// The clock cannot say which text it shows, so the text is sent again this often.
const TEXT_AGAIN: Duration = Duration::from_secs(10);
/// A single reading can be stale or all zero, so the clock is set again only after this many wrong ones.
const WRONG_READINGS: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wanted {
    pub times: Times,
    pub text: Option<[u8; 8]>,
}

impl From<ClockFace> for Wanted {
    fn from(face: ClockFace) -> Self {
        let text = face.text.and_then(|text| format!("{text:^8}").into_bytes().try_into().ok());
        Self { times: Times::new(face.remaining, face.running), text }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Face {
    #[default]
    Unknown,
    Times,
    Text([u8; 8], Moment),
}

#[derive(Debug, Default)]
pub struct Display {
    present: bool,
    has_text: Option<bool>,
    in_flight: Option<(Command, Moment)>,
    /// The times that the clock acknowledged, and when they were sent.
    set: Option<(Times, Moment)>,
    face: Face,
    wrong_readings: u8,
}

impl Display {
    pub fn hear(&mut self, report: Report, now: Moment) {
        match report {
            Report::NoClock => *self = Self::default(),
            Report::Times { times: shown, .. } => {
                self.present = true;
                let wrong = self.believed(now).is_some_and(|believed| differ(believed, shown, 2));
                self.wrong_readings = if wrong { self.wrong_readings + 1 } else { 0 };
                if self.wrong_readings == WRONG_READINGS {
                    (self.set, self.face, self.wrong_readings) = (None, Face::Unknown, 0);
                }
            }
            // A late answer to an earlier command is no answer to this one.
            Report::Done { command, data } => {
                match self.in_flight.take_if(|(sent, _)| sent.code() == command) {
                    Some((Command::Set(times), sent)) => {
                        (self.set, self.wrong_readings) = (Some((times, sent)), 0);
                    }
                    Some((Command::Text(text), sent)) => self.face = Face::Text(text, sent),
                    Some((Command::ShowTimes, _)) => self.face = Face::Times,
                    Some((Command::Version, _)) => self.has_text = Some(data >> 4 == 2),
                    None => {}
                }
            }
            // A refusal is left to time out, so that a clock in the wrong mode is not asked again at once.
            Report::Failed | Report::Button => {}
        }
    }

    /// Returns the command to send now. It is worked out afresh each time, so no stale command can queue up.
    pub fn next(&self, wanted: Wanted, now: Moment) -> Option<Command> {
        if !self.present || self.in_flight.is_some_and(|(_, sent)| now - sent < LONGEST_ANSWER) {
            return None;
        }
        if self.believed(now).is_none_or(|believed| differ(believed, wanted.times, 1)) {
            return Some(Command::Set(wanted.times));
        }
        match (wanted.text.filter(|_| self.has_text == Some(true)), self.face) {
            (Some(text), Face::Text(shown, since)) if shown == text && now - since < TEXT_AGAIN => None,
            (Some(text), _) => Some(Command::Text(text)),
            (None, Face::Times) => self.has_text.is_none().then_some(Command::Version),
            (None, _) => Some(Command::ShowTimes),
        }
    }

    /// Until the answer comes, whatever the command changes is unknown.
    pub fn sent(&mut self, command: Command, now: Moment) {
        self.in_flight = Some((command, now));
        match command {
            // A clock that shows its times goes on showing them. Telling it so after every setting
            // would keep the line busy, and the next move would have to wait for that answer.
            Command::Set(_) if self.face == Face::Times => self.set = None,
            Command::Set(_) => (self.set, self.face) = (None, Face::Unknown),
            Command::Text(_) | Command::ShowTimes => self.face = Face::Unknown,
            Command::Version => {}
        }
    }

    fn believed(&self, now: Moment) -> Option<Times> {
        self.set.map(|(times, sent)| times.after(now - sent))
    }
}

fn differ(a: Times, b: Times, by_more_than: u32) -> bool {
    a.running != b.running || a.seconds.iter().zip(b.seconds).any(|(a, b)| a.abs_diff(b) > by_more_than)
}
