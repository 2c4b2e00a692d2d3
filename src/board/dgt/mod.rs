//! DGT's protocol for a board that has a cable to itself. [`bus`] has the one for boards that share a cable.

pub mod bus;
pub mod clock;
mod display;
mod frame;
mod noise;
mod polling;
pub mod records;
mod squares;

use std::collections::VecDeque;

pub use display::{Display, Wanted};
pub use frame::{Decoder, Message};
use noise::NoiseWatch;
use polling::Poller;

use super::trouble::Troubles;
use super::{
    Address, BoardCommand, BoardEvent, ClockFace, Failure, Options, Output, Profile, Protocol, Report,
    Trouble,
};
use crate::time::Moment;

pub const BAUD: u32 = 9600;
/// Noise that never forms a frame is reported in pieces of this many bytes.
const MOST_UNFRAMED: usize = 4096;

#[derive(Debug)]
pub struct Dgt {
    poller: Poller,
    noise: NoiseWatch,
    display: Display,
    troubles: Troubles,
    clock_face: Option<Box<ClockFace>>,
    report_at: Option<Moment>,
    /// The bytes that have arrived since the last whole frame.
    unframed: Vec<u8>,
    outputs: VecDeque<Output>,
}

impl Dgt {
    pub fn new(options: Options, now: Moment) -> Self {
        Self {
            poller: Poller::new(options, now),
            noise: NoiseWatch::default(),
            display: Display::default(),
            troubles: Troubles::default(),
            clock_face: None,
            report_at: None,
            unframed: Vec::new(),
            outputs: VecDeque::new(),
        }
    }

    /// Ends the conversation if the board can no longer be heard, and returns whether it has ended.
    fn give_up_if_unheard(&mut self, now: Moment) -> bool {
        let (failure, last_heard) = match self.noise.drowned_out_since(now) {
            Some(since) => (Failure::OnlyNoise, self.poller.last_heard().map(|_| since)),
            None if self.poller.is_silent(now) => (Failure::Silence, self.poller.last_heard()),
            None => return false,
        };
        if let Some(at) = last_heard {
            self.report(Report::Event(at, BoardEvent::Lost));
        }
        self.outputs.push_back(Output::Failed(failure));
        true
    }

    fn take_memory(&mut self, bytes: &[u8], now: Moment) {
        self.unframed = Vec::new();
        let was_wanted = self.poller.finish_memory();
        let event =
            if was_wanted { BoardEvent::Memory(records::parse(bytes).changes) } else { BoardEvent::Alive };
        self.report(Report::Event(now, event));
    }

    fn take_frame(&mut self, message: Message, now: Moment) {
        // The noise that came before this frame is reported first. A trace spells out a frame about the
        // pieces anyway. Any other frame stays in the noise, so that two pieces of noise cannot join
        // up into a false frame when the trace is replayed.
        if !self.unframed[1..].is_ascii() || self.unframed[0].is_ascii() {
            let mut noise = std::mem::take(&mut self.unframed);
            if matches!(message, Message::Position(_) | Message::Change(..)) {
                noise.truncate(noise.len().saturating_sub(message.encode().len()));
            }
            self.report(Report::Noise(noise));
        }
        self.unframed.clear();
        match &message {
            &Message::Clock(report) => {
                self.display.hear(report, now);
                if let Some(is_low) = report.low_battery() {
                    self.troubles.set(Trouble::LowClockBattery, is_low);
                }
            }
            &Message::Battery { percent } => {
                self.troubles.note_battery(percent, false);
                self.report(Report::Battery(percent));
            }
            Message::Position(board) => {
                if let Some(trouble) = squares::sensing_trouble(board) {
                    self.troubles.set(trouble, true);
                }
            }
            _ => {}
        }
        if let Some(troubles) = self.troubles.take_news() {
            self.report(Report::Troubles(troubles));
        }
        if self.troubles.bar_the_board() {
            self.report(Report::Event(now, BoardEvent::Lost));
        } else if let Some(event) = message.into_event() {
            self.report(Report::Event(now, event));
        }
    }

    fn report(&mut self, report: Report) {
        let (board, serial) = (Address::default(), self.poller.serial());
        self.outputs.push_back(Output::Report { board, serial, report });
    }
}

impl Protocol for Dgt {
    fn profile(&self) -> Profile {
        Profile { has_memory: true, ..Profile::default() }
    }

    fn handle_bytes(&mut self, now: Moment, bytes: &[u8]) {
        // After a suspend there can be bytes waiting, but nobody knows when they were sent.
        if self.give_up_if_unheard(now) {
            return;
        }
        for &byte in bytes {
            self.unframed.push(byte);
            let message = self.poller.receive(now, byte).inspect(|message| self.noise.hear(message, now));
            match message {
                Some(Message::Memory(bytes)) => self.take_memory(&bytes, now),
                Some(message) if message != Message::Damage => self.take_frame(message, now),
                _ if self.unframed.len() >= MOST_UNFRAMED && !self.poller.is_receiving_memory() => {
                    let noise = std::mem::take(&mut self.unframed);
                    self.report(Report::Noise(noise));
                }
                _ => {}
            }
        }
        // The game is paused while its table waits for the memory, so the table's time may run on.
        if self.poller.is_receiving_wanted_memory(now) && self.report_at.is_some_and(|at| at <= now) {
            self.report(Report::Event(now, BoardEvent::Alive));
        }
    }

    fn handle_command(&mut self, _: Address, command: BoardCommand) {
        match command {
            BoardCommand::ShowClock(face) => self.clock_face = face,
            BoardCommand::ReportAt(when) => self.report_at = when,
            BoardCommand::SendMemory => self.poller.want_memory(),
            // The board has no lights, and sends its clock's readings every second without being asked.
            BoardCommand::Light(_) | BoardCommand::ReadClock(_) => {}
        }
    }

    fn handle_timeout(&mut self, now: Moment) {
        if self.give_up_if_unheard(now) {
            return;
        }
        if self.poller.give_up_memory(now) {
            self.report(Report::Event(now, BoardEvent::Memory(Vec::new())));
        }
        self.poller.want_sign_of_life_at(self.report_at.filter(|_| self.poller.last_heard().is_some()));
        if let Some(request) = self.poller.poll_request(now) {
            self.outputs.push_back(Output::Write(vec![request as u8]));
        }
        let wanted = self.clock_face.as_ref().map(|face| Wanted::from(face.as_of(now)));
        let command = wanted.and_then(|wanted| self.display.next(wanted, now));
        if let (true, Some(command)) = (self.poller.clock_may_send(command.is_some(), now), command) {
            self.outputs.push_back(Output::Write(command.encode()));
            self.display.sent(command, now);
        }
    }

    fn poll(&mut self) -> Option<Output> {
        self.outputs.pop_front()
    }

    fn next_timeout(&self) -> Option<Moment> {
        Some(self.poller.deadline())
    }
}

#[cfg(test)]
mod tests {
    use shakmaty::{Board, Square};

    use super::*;
    use crate::board::ProtocolKind;

    #[test]
    fn noise_is_reported_apart_from_events_and_silence_is_dated_at_the_last_sign_of_life() {
        let at = Moment::from_millis;
        let mut protocol = "dgt".parse::<ProtocolKind>().unwrap().start(Options::default(), at(0));
        protocol.handle_bytes(at(200), &Message::Position(Board::default()).encode());
        protocol.handle_bytes(at(300), &[vec![0x41], Message::Change(Square::E2, None).encode()].concat());
        protocol.handle_timeout(at(9000));
        let reports = [
            Report::Event(at(200), BoardEvent::Position(Board::default())),
            Report::Noise(vec![0x41]),
            Report::Event(at(300), BoardEvent::Square(Square::E2, None)),
            Report::Event(at(300), BoardEvent::Lost),
        ];
        let expected = reports.map(|report| Output::Report { board: Address(0), serial: None, report });
        let expected: Vec<_> = expected.into_iter().chain([Output::Failed(Failure::Silence)]).collect();
        assert_eq!(std::iter::from_fn(|| protocol.poll()).collect::<Vec<_>>(), expected);
    }
}
