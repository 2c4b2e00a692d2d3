//! The protocol of Millennium's ChessLink, the module that connects its boards to a computer.

pub mod message;

use std::collections::VecDeque;
use std::time::Duration;

use message::{Command, Decoder, Reply};

use super::streaming::StreamingBoard;
use super::{Address, BoardCommand, Output, Profile, Protocol, Trouble};
use crate::time::Moment;

pub const BAUD: u32 = 38_400;
/// Other programs leave their own values in the board. We need the factory's: a scan every 41 ms, and a
/// position after every scan.
const REGISTERS: [(u8, u8); 2] = [(1, 20), (2, 0)];
/// The eONE, which only guesses its pieces, has this major version.
const EONE: u8 = 2;
const LONGEST_ANSWER: Duration = Duration::from_millis(400);
const MOST_TRIES: u8 = 3;
/// The position is asked for if none has come by itself for this long.
const POLL: Duration = Duration::from_millis(200);

pub fn is_sending(bytes: &[u8]) -> bool {
    Decoder::new().decode(bytes).iter().any(|reply| matches!(reply, Reply::Position(_)))
}

#[derive(Debug)]
pub struct Millennium {
    board: StreamingBoard,
    decoder: Decoder,
    /// The board takes one command at a time. The first of these is the one that is being sent.
    commands: VecDeque<Command>,
    /// When that command was last sent, and how often the board has ignored it.
    sent: Option<Moment>,
    tries: u8,
    has_spoken: bool,
    poll_due: Moment,
}

impl Millennium {
    pub fn new(now: Moment) -> Self {
        let reads = REGISTERS.map(|(register, _)| Command::Read { register });
        Self {
            board: StreamingBoard::new(now),
            decoder: Decoder::new(),
            commands: [Command::SendVersion].into_iter().chain(reads).collect(),
            sent: None,
            tries: 0,
            has_spoken: false,
            poll_due: now,
        }
    }

    fn take(&mut self, reply: Reply, now: Moment) {
        self.has_spoken = true;
        let answered = self.commands.front().copied().filter(|command| command.is_answered_by(&reply));
        if answered.is_some() {
            self.finish_command();
        }
        match reply {
            // Until the version is known, the pieces may be an eONE's guesses.
            Reply::Position(pieces) if self.commands.front() != Some(&Command::SendVersion) => {
                self.poll_due = now + POLL;
                self.board.see(pieces, now);
            }
            Reply::Version { major, .. } => {
                self.board.troubles.set(Trouble::CannotTellPieces("Millennium eONE"), major == EONE);
            }
            // The registers are kept in memory that wears out, so only one that differs is written.
            Reply::Register { register, value } if matches!(answered, Some(Command::Read { .. })) => {
                let wrong =
                    REGISTERS.into_iter().find(|&(known, wanted)| known == register && wanted != value);
                self.commands.extend(wrong.map(|(register, value)| Command::Write { register, value }));
            }
            _ => {}
        }
    }

    fn finish_command(&mut self) {
        self.commands.pop_front();
        (self.sent, self.tries) = (None, 0);
    }
}

impl Protocol for Millennium {
    fn profile(&self) -> Profile {
        Profile { report_time: Duration::from_millis(100), has_memory: false }
    }

    fn handle_bytes(&mut self, now: Moment, bytes: &[u8]) {
        if !self.board.give_up_if_silent(now) {
            for reply in self.decoder.decode(bytes) {
                self.take(reply, now);
            }
        }
    }

    fn handle_command(&mut self, _: Address, command: BoardCommand) {
        self.board.take_command(&command);
    }

    fn handle_timeout(&mut self, now: Moment) {
        if self.board.give_up_if_silent(now) || self.sent.is_some_and(|sent| now < sent + LONGEST_ANSWER) {
            return;
        }
        // A board that has said nothing yet may still be starting, so its silence does not count.
        self.tries += u8::from(self.sent.take().is_some() && self.has_spoken);
        if self.tries == MOST_TRIES {
            self.finish_command();
        }
        if self.commands.is_empty() {
            let poll = (now >= self.poll_due).then_some(Command::SendPosition);
            self.commands.extend(poll.or_else(|| self.board.take_due_lights(now).map(Command::Light)));
        }
        if let Some(command) = self.commands.front() {
            self.sent = Some(now);
            self.board.push(Output::Write(command.encode()));
        }
    }

    fn poll(&mut self) -> Option<Output> {
        self.board.poll()
    }

    fn next_timeout(&self) -> Option<Moment> {
        let unsent = self.board.lights_due().map_or(self.poll_due, |due| due.min(self.poll_due));
        Some(self.sent.map_or(unsent, |sent| sent + LONGEST_ANSWER).min(self.board.gives_up_at()))
    }
}
