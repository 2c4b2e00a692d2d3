//! Decides what to ask a DGT board and when, and notices when it falls silent.

use std::time::Duration;

use super::{Decoder, Message};
use crate::board::{Options, Serial};
use crate::time::Moment;

/// Boards drop commands that come closer together than this.
const SPACING: Duration = Duration::from_millis(100);
/// The position is asked for this often. It serves as a sign of life, and makes up for any lost frame.
const POLL: Duration = Duration::from_secs(1);
/// A board that restarts silently stops sending changes, so it is asked for them again every few polls.
const POLLS_PER_REMINDER: u32 = 5;
const BATTERY_POLL: Duration = Duration::from_secs(30);
const SILENCE: Duration = Duration::from_secs(3);
/// A board may ignore commands for its first few seconds, so it gets this long to answer at all.
const WAKING: Duration = Duration::from_secs(10);
/// A board that has not begun to send its memory within this time, or has stopped for as long, never will.
const MEMORY_SILENCE: Duration = Duration::from_secs(1);
const MEMORY_TRIES: u8 = 2;

/// The only requests that we send, apart from the clock's commands. Others can change how the board
/// scans, or start its boot loader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Request {
    Position = 0x42,
    /// Makes the board report each change, and the clock's times each second. Only in this mode does
    /// the clock answer commands.
    Changes = 0x43,
    Serial = 0x45,
    Memory = 0x49,
    Battery = 0x4c,
    Version = 0x4d,
}

#[derive(Debug)]
pub struct Poller {
    decoder: Decoder,
    opened: Moment,
    /// The time of the last sign of life. It is `None` until the first position.
    heard: Option<Moment>,
    sent: Option<Moment>,
    next_poll: Moment,
    /// The second poll comes this much early, so that cables opened together do not poll together.
    head_start: Duration,
    polls_to_reminder: u32,
    battery_due: Moment,
    /// When a sign of life is wanted, and when one was last asked for.
    sign_of_life_due: Option<Moment>,
    sign_of_life_asked: Option<Moment>,
    /// Whether a command for the clock is waiting for its turn on the line.
    clock_waits: bool,
    serial_request: SerialRequest,
    /// The serial number, if the board has given it since it was last asked.
    serial: Option<Serial>,
    /// The last serial number that was heard, however long ago.
    last_serial: Option<Serial>,
    /// Even a board that is known by its port is asked once, because other programs know it by its serial number.
    wants_serial_once: bool,
    memory: Option<MemoryRequest>,
}

#[derive(Clone, Copy, Debug, Default)]
struct MemoryRequest {
    tries: u8,
    /// The board is asked again, or given up on, if none of its memory arrives by this time.
    waits_until: Moment,
}

/// How far the board has got with giving its serial number before the next position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum SerialRequest {
    Unwanted,
    Due,
    Asked,
}

impl Poller {
    pub fn new(options: Options, now: Moment) -> Self {
        Self {
            decoder: Decoder::default(),
            opened: now,
            heard: None,
            sent: None,
            next_poll: now,
            // Steps of the golden ratio spread any run of numbers evenly over the time between polls.
            head_start: Duration::from_millis(u64::from(options.stagger) * 557 % 900),
            polls_to_reminder: 0,
            battery_due: now,
            sign_of_life_due: None,
            sign_of_life_asked: None,
            clock_waits: false,
            serial_request: if options.asks_serial { SerialRequest::Due } else { SerialRequest::Unwanted },
            serial: None,
            last_serial: None,
            wants_serial_once: !options.asks_serial,
            memory: None,
        }
    }

    pub fn serial(&self) -> Option<Serial> {
        self.serial
    }

    pub fn receive(&mut self, now: Moment, byte: u8) -> Option<Message> {
        let message = self.decoder.push(byte);
        let alive = match message {
            Some(Message::Position(_)) => true,
            Some(
                Message::Change(..)
                | Message::Clock(_)
                | Message::Battery { .. }
                | Message::Memory(_)
                | Message::Other,
            ) => self.heard.is_some(),
            Some(Message::Serial(serial)) => {
                self.serial = Some(serial);
                // A board that has taken another's place has not been asked for its changes yet.
                if self.last_serial.replace(serial).is_some_and(|last| last != serial) {
                    self.polls_to_reminder = 0;
                }
                false
            }
            Some(Message::Damage) => {
                self.next_poll = self.next_poll.min(now);
                false
            }
            None => self.heard.is_some() && self.decoder.receiving_memory(),
        };
        if let Some(memory) = self.memory.as_mut().filter(|_| self.decoder.receiving_memory()) {
            memory.waits_until = now + MEMORY_SILENCE;
        }
        if alive {
            self.heard = Some(now);
        }
        message
    }

    pub fn last_heard(&self) -> Option<Moment> {
        self.heard
    }

    pub fn want_memory(&mut self) {
        self.memory.get_or_insert_default();
    }

    pub fn is_receiving_memory(&self) -> bool {
        self.decoder.receiving_memory()
    }

    pub fn is_receiving_wanted_memory(&self, now: Moment) -> bool {
        self.is_receiving_memory() && self.memory.is_some_and(|memory| now < memory.waits_until)
    }

    /// Notes that the memory has arrived, and returns whether it was asked for.
    pub fn finish_memory(&mut self) -> bool {
        self.memory.take().is_some()
    }

    /// Returns true, once, if the memory was asked for and is not coming.
    pub fn give_up_memory(&mut self, now: Moment) -> bool {
        self.memory.take_if(|memory| memory.tries == MEMORY_TRIES && now >= memory.waits_until).is_some()
    }

    /// Asks once for a sign of life at `when`, using the request that has the shortest answer.
    pub fn want_sign_of_life_at(&mut self, when: Option<Moment>) {
        self.sign_of_life_due = when.filter(|&when| self.sign_of_life_asked.is_none_or(|asked| asked < when));
    }

    pub fn poll_request(&mut self, now: Moment) -> Option<Request> {
        if now < self.next_request() {
            return None;
        }
        self.sent = Some(now);
        if let Some(memory) = self.memory.as_mut().filter(|memory| now >= memory.waits_until) {
            *memory = MemoryRequest { tries: memory.tries + 1, waits_until: now + MEMORY_SILENCE };
            return Some(Request::Memory);
        }
        if now < self.next_poll {
            (self.sign_of_life_due, self.sign_of_life_asked) = (None, Some(now));
            return Some(Request::Version);
        }
        if self.heard.is_some() && now >= self.battery_due && self.serial_request != SerialRequest::Asked {
            self.battery_due = now + BATTERY_POLL;
            return Some(Request::Battery);
        }
        if self.heard.is_some() && std::mem::take(&mut self.wants_serial_once) {
            return Some(Request::Serial);
        }
        if self.polls_to_reminder == 0 {
            self.polls_to_reminder = POLLS_PER_REMINDER;
            return Some(Request::Changes);
        }
        match self.serial_request {
            SerialRequest::Due => {
                (self.serial_request, self.serial) = (SerialRequest::Asked, None);
                return Some(Request::Serial);
            }
            SerialRequest::Asked => self.serial_request = SerialRequest::Due,
            SerialRequest::Unwanted => {}
        }
        // Until the board answers, it may have missed the request for changes too.
        self.polls_to_reminder = if self.heard.is_some() { self.polls_to_reminder - 1 } else { 0 };
        let asking = if self.serial_request == SerialRequest::Unwanted { Duration::ZERO } else { SPACING };
        self.next_poll = now + POLL.saturating_sub(asking + std::mem::take(&mut self.head_start));
        Some(Request::Position)
    }

    /// Returns whether a command for the clock may be sent now. If so, the command is taken as sent.
    pub fn clock_may_send(&mut self, has_any: bool, now: Moment) -> bool {
        let has_any = has_any && self.memory.is_none();
        let may = has_any && self.sent.is_none_or(|sent| now >= sent + SPACING);
        self.clock_waits = has_any && !may;
        if may {
            self.sent = Some(now);
        }
        may
    }

    pub fn is_silent(&self, now: Moment) -> bool {
        now >= self.give_up_at()
    }

    pub fn deadline(&self) -> Moment {
        let next = self.next_request().min(self.give_up_at());
        self.sent.filter(|_| self.clock_waits).map_or(next, |sent| next.min(sent + SPACING))
    }

    fn next_request(&self) -> Moment {
        let wanted = self.sign_of_life_due.map_or(self.next_poll, |due| due.min(self.next_poll));
        let wanted = match self.memory {
            // A board answers nothing else while it sends its memory.
            Some(memory) if self.is_receiving_memory() => memory.waits_until,
            Some(memory) => wanted.min(memory.waits_until),
            None => wanted,
        };
        self.sent.map_or(wanted, |sent| wanted.max(sent + SPACING))
    }

    fn give_up_at(&self) -> Moment {
        self.heard.map_or(self.opened + WAKING, |heard| heard + SILENCE)
    }
}

#[cfg(test)]
mod tests {
    use shakmaty::Board;

    use super::*;

    fn at(ms: u64) -> Moment {
        Moment::from_millis(ms)
    }

    fn hear(poller: &mut Poller, ms: u64, bytes: &[u8]) {
        for &byte in bytes {
            poller.receive(at(ms), byte);
        }
    }

    fn poller_of_a_live_board() -> Poller {
        let mut poller = Poller::new(Options::default(), at(0));
        poller.poll_request(at(0));
        poller.poll_request(at(100));
        hear(&mut poller, 200, &Message::Position(Board::default()).encode());
        poller
    }

    #[test]
    fn a_sleepy_board_is_asked_again_at_a_pace_it_can_take() {
        let mut poller = Poller::new(Options::default(), at(0));
        let sent: Vec<_> = (0..1500).filter_map(|ms| Some((ms, poller.poll_request(at(ms))?))).collect();
        let (changes, position) = (Request::Changes, Request::Position);
        assert_eq!(sent, [(0, changes), (100, position), (1100, changes), (1200, position)]);
    }

    #[test]
    fn a_board_known_by_its_serial_number_is_asked_for_it_before_each_position() {
        let mut poller = Poller::new(Options { asks_serial: true, ..Options::default() }, at(0));
        let sent: Vec<_> = (0..1100).filter_map(|ms| poller.poll_request(at(ms))).collect();
        assert_eq!(sent, [Request::Changes, Request::Serial, Request::Position]);
        let serial = "471".parse().unwrap();
        hear(&mut poller, 1000, &Message::Serial(serial).encode());
        assert_eq!(poller.serial(), Some(serial));
        assert!(
            (1100..1300).any(|ms| poller.poll_request(at(ms)) == Some(Request::Serial))
                && poller.serial().is_none()
        );
    }

    #[test]
    fn links_that_open_together_do_not_poll_together() {
        let second_poll = |board: u32| {
            let mut poller = Poller::new(Options { stagger: board - 1, ..Options::default() }, at(0));
            (0..=1100).filter(|&ms| poller.poll_request(at(ms)).is_some()).nth(2)
        };
        let mut times: Vec<_> = (1..=20).map(|board| second_poll(board).unwrap()).collect();
        times.sort_unstable();
        assert!(times.windows(2).all(|pair| pair[1] - pair[0] >= 20), "{times:?}");
    }

    #[test]
    fn damage_brings_the_next_request_forward() {
        let mut poller = poller_of_a_live_board();
        assert_eq!(poller.deadline(), at(1100));
        hear(&mut poller, 300, &[0x41]);
        assert_eq!(poller.deadline(), at(300));
    }

    #[test]
    fn noise_is_no_sign_of_life_but_the_memory_is() {
        let mut poller = poller_of_a_live_board();
        hear(&mut poller, 3000, &[0x41, 0xff, 0xff, 0x01]);
        assert!(poller.is_silent(at(3200)));
        hear(&mut poller, 3100, &[0x8f, 0x3f, 0x03, 0, 0]);
        assert!(!poller.is_silent(at(6000)));
    }
}
