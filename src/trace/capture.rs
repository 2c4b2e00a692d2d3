//! A *capture* has the bytes that crossed a board's cable, in the maker's own protocol, each with its time.
//!
//! A trace holds what the protocol made of the bytes. A capture is decoded anew whenever it is replayed, so
//! one from a real board also tests the protocol.

use std::fmt;

use super::{Cue, Trace};
use crate::board::{
    Address, BoardEvent, CableAnswer, CableCommand, Options, Output, Profile, Protocol, ProtocolKind, Report,
};
use crate::clock::TimeControl;
use crate::fault::Fault;
use crate::game::Rules;
use crate::text::quoted;
use crate::time::Moment;

const FIRST_LINE: &str = "boardkeeper capture 1";
/// A protocol has work to do even while nothing arrives, so the time is limited as well as the size.
const LATEST_MS: u64 = 3_600_000;
const MOST_BYTES: usize = 16 << 20;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Capture {
    pub protocol: ProtocolKind,
    pub address: Address,
    /// Each line of received bytes is one whole report of a HID device.
    pub has_whole_reports: bool,
    /// The times count from when the port was opened.
    pub traffic: Vec<(Moment, Traffic)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Traffic {
    Received(Vec<u8>),
    /// A replay does not need these. They are kept for whoever reads the file.
    Sent(Vec<u8>),
    /// The pieces that stood next were learnt.
    Calibrate,
}

impl Capture {
    /// Whether a text is meant to be a capture, rightly written or not.
    pub fn is_meant(text: &str) -> bool {
        lines(text).next().is_some_and(|(_, words)| words.starts_with("boardkeeper capture"))
    }

    pub fn parse(text: &str) -> Result<Self, Fault> {
        if text.len() > MOST_BYTES {
            return Err(Fault::overall(format!(
                "a capture can be at most {} MiB; make a shorter one",
                MOST_BYTES >> 20
            )));
        }
        let mut lines = lines(text);
        if let Some((number, first)) = lines.next().filter(|(_, first)| first != FIRST_LINE) {
            let message = format!(
                "this begins with {}, and I read {FIRST_LINE:?}; use a newer boardkeeper",
                quoted(&first)
            );
            return Err(Fault::on_line(number, message));
        }
        let mut capture = Self::default();
        for (number, line) in lines {
            capture.take_line(&line).map_err(|message| Fault::on_line(number, message))?;
        }
        if capture.protocol == ProtocolKind::DgtBus && capture.address == Address::default() {
            return Err(Fault::overall(
                "a capture of a bus names its board; add a line like \"address 1025\"",
            ));
        }
        Ok(capture)
    }

    /// Returns what a table would have been told of these bytes.
    pub fn decode(&self) -> Trace {
        let mut decoding = Decoding { capture: self, protocol: None, cues: Vec::new() };
        for (at, traffic) in &self.traffic {
            decoding.take(*at, traffic);
        }
        let mut cues = decoding.cues;
        // A protocol dates some events back, such as an outage. A table takes them in the order they come.
        let mut latest = Moment::default();
        for (at, _) in &mut cues {
            latest = latest.max(*at);
            *at = latest;
        }
        cues.extend(self.traffic.last().map(|&(at, _)| (at.max(latest), Cue::End)));
        Trace { rules: Rules { time_control: TimeControl::untimed(), ..Rules::default() }, cues }
    }

    fn take_line(&mut self, line: &str) -> Result<(), String> {
        let bytes = |digits: &[&str]| {
            hex::decode(digits.concat())
                .map_err(|_| "the bytes are not in hex; write two digits for each".to_owned())
        };
        let (ms, traffic) = match line.split(' ').collect::<Vec<_>>()[..] {
            ["protocol", name] => {
                self.protocol = name.parse().map_err(|_| {
                    format!("{} is not a protocol that I know; use a newer boardkeeper", quoted(name))
                })?;
                return Ok(());
            }
            ["address", number] => return number.parse().map(|address| self.address = address),
            ["whole-reports"] => {
                self.has_whole_reports = true;
                return Ok(());
            }
            [ms, "received", ref digits @ ..] => (ms, Traffic::Received(bytes(digits)?)),
            [ms, "sent", ref digits @ ..] => (ms, Traffic::Sent(bytes(digits)?)),
            [ms, "calibrate"] => (ms, Traffic::Calibrate),
            _ => {
                return Err(format!(
                    "{} is not a line of a capture; write it like \"120 received 8e00053400\"",
                    quoted(line)
                ));
            }
        };
        let earliest = self.traffic.last().map_or(0, |(at, _)| at.millis());
        let ms = ms.parse().ok().filter(|ms| (earliest..=LATEST_MS).contains(ms)).ok_or_else(|| {
            format!(
                "{} is not a time from {earliest} to {LATEST_MS} ms; put the lines in time order",
                quoted(ms)
            )
        })?;
        self.traffic.push((Moment::from_millis(ms), traffic));
        Ok(())
    }
}

impl fmt::Display for Capture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{FIRST_LINE}\nprotocol {}", self.protocol)?;
        if self.protocol.is_shared() {
            writeln!(f, "address {}", self.address)?;
        }
        if self.has_whole_reports {
            writeln!(f, "whole-reports")?;
        }
        self.traffic.iter().try_for_each(|(at, traffic)| match traffic {
            Traffic::Received(bytes) => writeln!(f, "{} received {}", at.millis(), hex::encode(bytes)),
            Traffic::Sent(bytes) => writeln!(f, "{} sent {}", at.millis(), hex::encode(bytes)),
            Traffic::Calibrate => writeln!(f, "{} calibrate", at.millis()),
        })
    }
}

/// Returns the lines that are neither empty nor comments, with their numbers. Their words are in lower case,
/// with one space between them.
fn lines(text: &str) -> impl Iterator<Item = (usize, String)> {
    let words = |line: &str| {
        line.split('#').next().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
    };
    (1..).zip(text.lines().map(move |line| words(line).to_lowercase())).filter(|(_, words)| !words.is_empty())
}

struct Decoding<'a> {
    capture: &'a Capture,
    /// This is `None` after the protocol has failed, until more traffic shows that the port was opened again.
    protocol: Option<Box<dyn Protocol>>,
    cues: Vec<(Moment, Cue)>,
}

impl Decoding<'_> {
    fn take(&mut self, at: Moment, traffic: &Traffic) {
        while let Some(due) =
            self.protocol.as_ref().and_then(|protocol| protocol.next_timeout()).filter(|&due| due < at)
        {
            self.do_what_is_due(due);
        }
        if self.protocol.is_none() {
            let options =
                Options { reads_whole_reports: self.capture.has_whole_reports, ..Options::default() };
            let protocol = self.protocol.insert(self.capture.protocol.start(options, at));
            protocol.handle_cable_command(CableCommand::Serve([self.capture.address].into()));
            // A replay cannot ask for the board's memory.
            let profile = Profile { has_memory: false, ..protocol.profile() };
            self.cues.push((at, Cue::Board(BoardEvent::Profile(profile))));
        }
        match (traffic, &mut self.protocol) {
            (Traffic::Received(bytes), Some(protocol)) => protocol.handle_bytes(at, bytes),
            (Traffic::Calibrate, Some(protocol)) => protocol.handle_cable_command(CableCommand::Calibrate),
            _ => {}
        }
        self.do_what_is_due(at);
    }

    fn do_what_is_due(&mut self, now: Moment) {
        let Some(protocol) = &mut self.protocol else {
            return;
        };
        protocol.handle_timeout(now);
        while let Some(output) = protocol.poll() {
            match output {
                Output::Report { report: Report::Event(at, event), .. } if event != BoardEvent::Alive => {
                    self.cues.push((at, Cue::Board(event)));
                }
                Output::Answer(CableAnswer::Calibrated(Ok(set))) => {
                    protocol.handle_cable_command(CableCommand::UseSet(set));
                }
                Output::Failed(_) => return self.protocol = None,
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "boardkeeper capture 1\nprotocol dgt-bus\naddress 7\nwhole-reports\n0 sent 4a\n5 calibrate\n9 received 8700\n";

    #[test]
    fn what_is_written_is_read_back_however_it_is_spelt() {
        let typed = format!(
            "# a note\n\n{}",
            CLEAN.to_uppercase().replace(' ', " \t").replace("8700", "87 00 # cut")
        );
        assert!(Capture::is_meant(&typed));
        assert_eq!(Capture::parse(&typed).unwrap().to_string(), CLEAN);
    }

    #[test]
    fn no_damage_panics_it_or_gives_a_capture_that_cannot_be_written() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let (mut text, place) = (CLEAN.to_owned(), rng.usize(..CLEAN.len() - 3));
            let junk = rng.choice(["", " ", "\n", "#", "é", "0", "ff", "-1", "99999"]).unwrap();
            text.replace_range(place..place + rng.usize(..4), junk);
            if let Ok(capture) = Capture::parse(&text) {
                capture.decode();
                let written = capture.to_string();
                assert_eq!(Capture::parse(&written).unwrap().to_string(), written, "{text}");
            }
        }
    }

    #[test]
    fn faults_name_the_line_the_cause_and_the_cure() {
        let cases = [
            ("capture 1", "capture 2", 1, "newer"),
            ("dgt-bus", "novag", 2, "not a protocol"),
            ("5 calibrate", "5 calibrated", 6, "write it like"),
            ("9 received", "4 received", 7, "time order"),
            ("9 received", "9999999999 received", 7, "to 3600000 ms"),
            ("8700", "870", 7, "two digits"),
        ];
        for (right, wrong, line, cure) in cases {
            let fault = Capture::parse(&CLEAN.replace(right, wrong)).unwrap_err();
            assert!(fault.line == Some(line) && fault.message.contains(cure), "{wrong}: {fault:?}");
        }
    }
}
