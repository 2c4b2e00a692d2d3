//! Each maker's protocol, as bytes to and from events and commands that name no maker.

mod change;
mod command;
pub mod dgt;
mod event;
mod protocol;
mod serial;
mod trouble;

pub use change::{Change, Half};
pub use command::{BoardCommand, ClockFace};
pub use event::{BoardEvent, ClockReading, Profile};
pub use protocol::{Address, Failure, Options, Output, Protocol, Report};
pub use serial::Serial;
pub use trouble::Trouble;

use crate::time::Moment;

/// The protocols that boardkeeper speaks. Each can be parsed from its name, such as `dgt`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum ProtocolKind {
    #[default]
    Dgt,
}

impl ProtocolKind {
    pub fn baud_rate(self) -> u32 {
        match self {
            Self::Dgt => dgt::BAUD,
        }
    }

    /// Begins the conversation on a device that has just been opened.
    pub fn start(self, options: Options, now: Moment) -> Box<dyn Protocol> {
        match self {
            Self::Dgt => Box::new(dgt::Dgt::new(options, now)),
        }
    }
}
