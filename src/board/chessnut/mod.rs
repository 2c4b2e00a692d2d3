//! The protocol of Chessnut's boards. They are HID devices, like keyboards, and not serial ports.

pub mod message;

use std::time::Duration;

use message::{Decoder, Message, SEND_BATTERY, SEND_POSITIONS};
use shakmaty::{Board, Square};

use super::streaming::StreamingBoard;
use super::{Address, BoardCommand, HidIdentity, Options, Output, Profile, Protocol, Report};
use crate::time::Moment;

/// A board has no rate of its own. This one suits a serial bridge to it.
pub const BAUD: u32 = 38_400;
const VENDOR: u16 = 0x2d80;
/// The board has a second interface, which is not for the pieces.
const USAGE_PAGE: u16 = 0xff00;
/// The maker asks for 200 ms between commands.
const SPACING: Duration = Duration::from_millis(220);
/// The positions are asked for again if none has come for this long.
const REMINDER: Duration = Duration::from_secs(1);
const BATTERY_POLL: Duration = Duration::from_secs(30);
/// The bytes of one message come closer together than this.
const PAUSE: Duration = Duration::from_millis(40);
/// No move changes more squares than this. A frame that does may have lost a byte on its way, so it is
/// believed only if it comes again, or if no other has come within `UNCONTRADICTED`.
const MOST_CHANGES_AT_ONCE: usize = 4;
const UNCONTRADICTED: Duration = Duration::from_millis(300);

pub fn is_board(device: &HidIdentity) -> bool {
    device.vendor == VENDOR
        && (0x80..=0x86).contains(&(device.product >> 8))
        && device.usage_pages.contains(&USAGE_PAGE)
}

pub fn is_sending(bytes: &[u8]) -> bool {
    let mut decoder = Decoder::default();
    bytes.iter().any(|&byte| matches!(decoder.push(byte), Some(Message::Position(_))))
}

#[derive(Debug)]
pub struct Chessnut {
    board: StreamingBoard,
    /// This is `None` if each read gives one whole message.
    decoder: Option<Decoder>,
    last_bytes: Moment,
    doubted: Option<(Moment, Board)>,
    next_write: Moment,
    reminder_due: Moment,
    battery_due: Moment,
}

impl Chessnut {
    pub fn new(options: Options, now: Moment) -> Self {
        Self {
            board: StreamingBoard::new(now),
            decoder: (!options.reads_whole_reports).then(Decoder::default),
            last_bytes: now,
            doubted: None,
            next_write: now,
            reminder_due: now,
            battery_due: now,
        }
    }

    fn take(&mut self, message: Message, now: Moment) {
        match message {
            Message::Battery { percent, is_charging } => {
                self.board.troubles.note_battery(percent, is_charging);
                self.board.report(Report::Battery(percent));
            }
            Message::Position(pieces) => {
                self.reminder_due = now + REMINDER;
                let changes = |known: &Board| {
                    Square::ALL
                        .into_iter()
                        .filter(|&square| known.piece_at(square) != pieces.piece_at(square))
                        .count()
                };
                let is_repeated = self.doubted.take().is_some_and(|(_, doubted)| doubted == pieces);
                if is_repeated
                    || self.board.pieces().is_some_and(|known| changes(known) <= MOST_CHANGES_AT_ONCE)
                {
                    self.board.see(pieces, now);
                } else {
                    self.doubted = Some((now, pieces));
                }
            }
        }
    }

    fn due_command(&mut self, now: Moment) -> Option<Vec<u8>> {
        if now >= self.reminder_due {
            self.reminder_due = now + REMINDER;
            self.board.relight();
            return Some(SEND_POSITIONS.to_vec());
        }
        self.board.last_heard()?;
        if now >= self.battery_due {
            self.battery_due = now + BATTERY_POLL;
            return Some(SEND_BATTERY.to_vec());
        }
        self.board.take_due_lights(now).map(message::lights)
    }
}

impl Protocol for Chessnut {
    fn profile(&self) -> Profile {
        // Some boards send ten positions a second, and some only five.
        Profile { report_time: Duration::from_millis(250), has_memory: false }
    }

    fn handle_bytes(&mut self, now: Moment, bytes: &[u8]) {
        if self.board.give_up_if_silent(now) {
            return;
        }
        let follows_pause = now - std::mem::replace(&mut self.last_bytes, now) >= PAUSE;
        let messages: Vec<_> = match &mut self.decoder {
            None => Message::parse(bytes).into_iter().collect(),
            Some(decoder) => {
                if follows_pause {
                    decoder.note_pause_before(bytes);
                }
                bytes.iter().filter_map(|&byte| decoder.push(byte)).collect()
            }
        };
        for message in messages {
            self.take(message, now);
        }
    }

    fn handle_command(&mut self, _: Address, command: BoardCommand) {
        self.board.take_command(&command);
    }

    fn handle_timeout(&mut self, now: Moment) {
        if self.board.give_up_if_silent(now) {
            return;
        }
        if let Some((_, pieces)) = self.doubted.take_if(|(at, _)| now >= *at + UNCONTRADICTED) {
            self.board.see(pieces, now);
        }
        if now >= self.next_write
            && let Some(command) = self.due_command(now)
        {
            self.next_write = now + SPACING;
            self.board.push(Output::Write(command));
        }
    }

    fn poll(&mut self) -> Option<Output> {
        self.board.poll()
    }

    fn next_timeout(&self) -> Option<Moment> {
        let once_heard = [self.board.lights_due(), Some(self.battery_due)];
        let once_heard = once_heard.into_iter().flatten().filter(|_| self.board.last_heard().is_some());
        let write = once_heard.fold(self.reminder_due, Moment::min).max(self.next_write);
        let doubt = self.doubted.as_ref().map(|&(at, _)| at + UNCONTRADICTED);
        doubt.into_iter().chain([write, self.board.gives_up_at()]).min()
    }
}
