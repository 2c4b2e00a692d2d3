//! What every maker's protocol must do. A protocol does no I/O and reads no clock.

use std::fmt;
use std::str::FromStr;

use super::{BoardCommand, BoardEvent, CableAnswer, CableCommand, Profile, Serial, Trouble};
use crate::text::quoted;
use crate::time::Moment;

/// The conversation on one cable, which may carry several boards.
///
/// After each call of a `handle_` method, the caller polls until there is no more output.
pub trait Protocol: Send {
    fn profile(&self) -> Profile;

    fn handle_bytes(&mut self, now: Moment, bytes: &[u8]);

    /// Notes what a table wants. It takes effect at the next call of [`Self::handle_timeout`].
    fn handle_command(&mut self, board: Address, command: BoardCommand);

    /// Notes what is wanted of the cable as a whole. A protocol ignores what does not apply to it.
    fn handle_cable_command(&mut self, _command: CableCommand) {}

    /// Does whatever is due. It is called after every input, as well as at [`Self::next_timeout`].
    fn handle_timeout(&mut self, now: Moment);

    fn poll(&mut self) -> Option<Output>;

    fn next_timeout(&self) -> Option<Moment>;
}

/// Tells the boards on one cable apart. A board that has a cable to itself has the default address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address(pub u16);

impl Address {
    /// An address has 14 bits. Zero means every board on a bus, so it is no board's own.
    pub const HIGHEST: u16 = (1 << 14) - 1;
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Address {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.trim().parse().ok().filter(|number| (1..=Self::HIGHEST).contains(number)).map(Self).ok_or_else(|| {
            format!(
                "{} is not an address on a bus; write the number from 1 to {} that `boardkeeper identify` finds",
                quoted(text),
                Self::HIGHEST
            )
        })
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Whether boards are asked for their serial numbers before each position. A cable can be moved
    /// to another board while its port stays open, so asking once would not be enough.
    pub asks_serial: bool,
    /// Cables that are opened together get different numbers here, so that they poll at different times.
    pub stagger: u32,
    /// Each read from the device gives one whole report, as with HID, and not a part of a stream.
    pub reads_whole_reports: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Output {
    /// Bytes to send. They may be lost, so a protocol repeats whatever matters.
    Write(Vec<u8>),
    Report {
        board: Address,
        /// The board's serial number, if it has given one since it was last asked.
        serial: Option<Serial>,
        report: Report,
    },
    Answer(CableAnswer),
    /// The conversation is over, and the device should be closed and opened again.
    Failed(Failure),
}

/// What a table is told about its board.
///
/// A working board must cause a [`BoardEvent::Position`] about once a second, even if nothing has
/// moved, because a table that has just been connected knows nothing until it gets one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Report {
    Event(Moment, BoardEvent),
    /// All that is wrong with the board now. It is reported only when it changes.
    Troubles(Vec<Trouble>),
    /// The battery has this many per cent of its charge.
    Battery(u8),
    /// Bytes that made no sense. The trace keeps them as evidence of a bad cable. A replay reads them as
    /// DGT's single-board protocol, so no other protocol may report any.
    Noise(Vec<u8>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Silence,
    OnlyNoise,
}
