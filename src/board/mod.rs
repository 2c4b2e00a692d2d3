//! Each maker's protocol, as bytes to and from events and commands that name no maker.

pub mod certabo;
mod change;
pub mod chessnut;
mod command;
pub mod dgt;
mod event;
mod hid;
pub mod millennium;
pub mod piece_set;
mod protocol;
mod serial;
mod streaming;
mod trouble;

pub use change::{Change, Half};
pub use command::{BoardCommand, CableAnswer, CableCommand, ClockFace};
pub use event::{BoardEvent, ClockReading, Profile};
pub use hid::HidIdentity;
pub use piece_set::{CalibrationFault, PieceSet};
pub use protocol::{Address, Failure, Options, Output, Protocol, Report};
pub use serial::Serial;
pub use trouble::Trouble;

use crate::time::Moment;

/// The protocols that boardkeeper speaks. Each has a name, such as `dgt-bus`.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    clap::ValueEnum,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case")]
pub enum ProtocolKind {
    /// A DGT board on a cable of its own
    #[default]
    Dgt,
    /// DGT tournament boards that share a serial line
    DgtBus,
    /// A Chessnut Air, Air+, Pro, Go or Evo
    Chessnut,
    /// A Millennium board with a ChessLink
    Millennium,
    /// A Certabo board with tagged pieces
    Certabo,
}

/// How a serial port is set up for a protocol. A control line that is `None` is left as it is.
#[derive(Clone, Copy, Debug)]
pub struct LineSettings {
    pub baud_rate: u32,
    pub dtr: Option<bool>,
    pub rts: Option<bool>,
}

impl ProtocolKind {
    /// The boards that send their positions without being asked all do so at this rate.
    pub const LISTENING: LineSettings = LineSettings { baud_rate: certabo::BAUD, dtr: None, rts: None };

    /// Returns the protocol of a board that has sent these bytes without being asked.
    pub fn of_unasked_bytes(bytes: &[u8]) -> Option<Self> {
        [
            (Self::Certabo, certabo::is_sending(bytes)),
            (Self::Millennium, millennium::is_sending(bytes)),
            (Self::Chessnut, chessnut::is_sending(bytes)),
        ]
        .into_iter()
        .find_map(|(protocol, is_sending)| is_sending.then_some(protocol))
    }

    /// Returns the protocol of a HID device, if it is a board.
    pub fn of_hid_device(device: &HidIdentity) -> Option<Self> {
        chessnut::is_board(device).then_some(Self::Chessnut)
    }

    pub fn line_settings(self) -> LineSettings {
        match self {
            Self::Dgt => LineSettings { baud_rate: dgt::BAUD, dtr: None, rts: None },
            Self::DgtBus => LineSettings { baud_rate: dgt::BAUD, dtr: Some(false), rts: Some(false) },
            Self::Chessnut => LineSettings { baud_rate: chessnut::BAUD, dtr: None, rts: None },
            Self::Millennium => LineSettings { baud_rate: millennium::BAUD, dtr: Some(false), rts: None },
            Self::Certabo => LineSettings { baud_rate: certabo::BAUD, dtr: None, rts: None },
        }
    }

    /// Whether several boards share a cable, and are told apart by their addresses.
    pub fn is_shared(self) -> bool {
        self == Self::DgtBus
    }

    /// Whether a board says which it is, and so can be found on any port.
    pub fn has_serial_numbers(self) -> bool {
        self == Self::Dgt
    }

    /// Whether a board sends its whole position after every scan, and not only the squares that change.
    pub fn sends_every_scan(self) -> bool {
        !matches!(self, Self::Dgt | Self::DgtBus)
    }

    pub fn has_lights(self) -> bool {
        !matches!(self, Self::Dgt | Self::DgtBus)
    }

    /// Whether the board must be taught its [`PieceSet`].
    pub fn needs_calibration(self) -> bool {
        self == Self::Certabo
    }

    /// Returns what to call such a board in a sentence, without an article.
    pub fn board_name(self) -> &'static str {
        match self {
            Self::Dgt => "DGT board",
            Self::DgtBus => "DGT board on a bus",
            Self::Chessnut => "Chessnut board",
            Self::Millennium => "Millennium board",
            Self::Certabo => "Certabo board",
        }
    }

    /// Begins the conversation on a device that has just been opened.
    pub fn start(self, options: Options, now: Moment) -> Box<dyn Protocol> {
        match self {
            Self::Dgt => Box::new(dgt::Dgt::new(options, now)),
            Self::DgtBus => Box::new(dgt::bus::Bus::new(now)),
            Self::Chessnut => Box::new(chessnut::Chessnut::new(options, now)),
            Self::Millennium => Box::new(millennium::Millennium::new(now)),
            Self::Certabo => Box::new(certabo::Certabo::new(now)),
        }
    }
}
