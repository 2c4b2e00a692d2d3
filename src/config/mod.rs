//! Reads the configuration file into settings that have been checked.

mod arbiter;
mod boards;
mod broadcast;
mod buttons;
mod choices;
mod cluster;
mod describe;
mod file;
mod outputs;
mod ports;
mod syntax;
mod values;
mod wiring;

#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use arbiter::{ArbiterPage, CertificateFiles};
pub use broadcast::{Broadcast, Lichess, LiveChess};
pub use buttons::{Button, Line, Purpose, Seat, Source};
pub use choices::Choices;
pub use cluster::Cluster;
pub use outputs::{Mail, Program, Speech, Tls};
pub use values::{Bus, Listen, Queue};
pub use wiring::{DrawButton, Found, Wiring};

use crate::api::ComputerName;
use crate::board::{Address, ProtocolKind, Serial};
use crate::fault::Fault;
use crate::files::{self, FileError};
use crate::game::{Paper, Recipient, Setup, Style};

pub const DEFAULT_PATH: &str = "/etc/boardkeeper/boardkeeper.toml";

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub state_dir: PathBuf,
    pub bus: Bus,
    pub print: Print,
    /// The address on which the pages are served, if they are.
    pub listen: Option<SocketAddr>,
    pub arbiter: Option<ArbiterPage>,
    /// This is what `[event]` and `[game]` say. Each board's first game starts from it.
    pub usual_game: Setup,
    pub mail: Option<Mail>,
    pub broadcast: Broadcast,
    /// The address on which the spectators' page is served, if it is.
    pub spectators: Option<SocketAddr>,
    pub livechess: Option<LiveChess>,
    pub cluster: Option<Cluster>,
    pub console: Console,
    /// Further ports that are searched for the boards that have a serial number.
    pub spare_ports: Vec<PathBuf>,
    /// Buses that have only spares on them.
    pub spare_lines: Vec<PathBuf>,
    pub boards: Vec<Board>,
    /// What the file says that is accepted, but may not be what was meant.
    pub warnings: Vec<Fault>,
}

/// The settings that the timekeeper's console takes from the file. It does not ask for these again.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Console {
    pub game: Setup,
    pub has_time_control: bool,
    pub has_pause_points: bool,
    pub has_queue: bool,
    pub speech: Option<Speech>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Print {
    pub queue: Queue,
    pub copies: Vec<Recipient>,
    pub style: Style,
}

impl Print {
    pub fn printed_copies(&self) -> &[Recipient] {
        if self.queue == Queue::None { &[] } else { &self.copies }
    }

    pub fn is_on(&self) -> bool {
        !self.printed_copies().is_empty()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Board {
    pub port: Option<Port>,
    /// A board has an address if it shares its port with others.
    pub address: Option<Address>,
    /// If this is given, the board is looked for on every port of [`Settings::searched_ports`].
    pub serial: Option<Serial>,
    /// Whether a DGT clock on the board is made to show our times.
    pub dgt_clock: bool,
    /// This is most of a board's configuration, so the copies of that and the board's table share it.
    pub first_game: Arc<Setup>,
    pub buttons: Vec<Button>,
    pub speech: Option<Speech>,
    /// In a hall of several computers, the daemon puts its own name here.
    pub computer: Option<ComputerName>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Port {
    pub device: PathBuf,
    pub protocol: ProtocolKind,
    /// The levels to set the DTR and RTS lines to. They are settings because drivers disagree on what a board
    /// needs.
    pub dtr: Option<bool>,
    pub rts: Option<bool>,
}

impl Port {
    pub fn new(device: PathBuf, protocol: ProtocolKind) -> Self {
        Self { device, protocol, dtr: None, rts: None }
    }
}

impl From<PathBuf> for Port {
    fn from(device: PathBuf) -> Self {
        Self::new(device, ProtocolKind::default())
    }
}

impl Board {
    pub fn device(&self) -> Option<&Path> {
        self.port.as_ref().map(|port| port.device.as_path())
    }

    pub fn senses_pieces(&self) -> bool {
        self.port.is_some() || self.serial.is_some()
    }

    pub fn number(&self) -> u32 {
        self.first_game.board
    }
}

impl Settings {
    /// Reads a configuration file, and logs its warnings.
    pub fn load(path: &Path) -> Result<Self, FileError> {
        let settings = files::parse(path, files::LARGEST_CONFIG, Self::parse)?;
        for warning in &settings.warnings {
            tracing::warn!("{}", FileError::new(path, warning.clone()));
        }
        Ok(settings)
    }

    /// Returns the ports that are searched for boards with a serial number: their own, and the spare ports.
    pub fn searched_ports(&self) -> Vec<Port> {
        let own =
            self.boards.iter().filter(|board| board.serial.is_some()).filter_map(|board| board.port.clone());
        own.chain(self.spare_ports.iter().cloned().map(Port::from)).collect()
    }

    /// Returns the ports that several boards can share, including those that have only spares.
    pub fn lines(&self) -> BTreeSet<Port> {
        let own =
            self.boards.iter().filter(|board| board.address.is_some()).filter_map(|board| board.port.clone());
        own.chain(self.spare_lines.iter().map(|device| Port::new(device.clone(), ProtocolKind::DgtBus)))
            .collect()
    }

    /// Names the keys and sections that differ in `new` and that a running daemon cannot change.
    pub fn fixed_differences(&self, new: &Self) -> Vec<String> {
        let fixed = |own: &Broadcast| (own.delay, own.folder.clone(), own.lichess.clone());
        let parts = [
            ("state_dir", self.state_dir == new.state_dir),
            ("bus", self.bus == new.bus),
            ("[web]", self.listen == new.listen),
            ("[arbiter]", self.arbiter == new.arbiter),
            ("[mail]", self.mail == new.mail),
            ("[broadcast]", fixed(&self.broadcast) == fixed(&new.broadcast)),
            ("[spectators]", self.spectators == new.spectators),
            ("[livechess]", self.livechess == new.livechess),
            ("[cluster]", self.cluster == new.cluster),
        ];
        parts.into_iter().filter(|(_, same)| !same).map(|(name, _)| name.to_owned()).collect()
    }

    /// Whether anything takes the delayed games.
    pub fn broadcasts(&self) -> bool {
        self.broadcast.folder.is_some() || self.broadcast.lichess.is_some() || self.spectators.is_some()
    }

    /// Returns the copies that are mailed. A player's copy also needs that player's address.
    pub fn mailed_copies(&self) -> Vec<Recipient> {
        let is_mailed = |copy: &Recipient| {
            self.mail.as_ref().is_some_and(|mail| *copy != Recipient::Organizer || !mail.director.is_empty())
        };
        Recipient::ALL.into_iter().filter(is_mailed).collect()
    }
}

impl Default for Settings {
    fn default() -> Self {
        let print = Print {
            queue: Queue::Default,
            copies: Recipient::ALL.into(),
            style: Style { paper: Paper::default(), clock_times: true },
        };
        Self {
            state_dir: "/var/lib/boardkeeper".into(),
            bus: Bus::System,
            print,
            listen: Some((Ipv4Addr::LOCALHOST, 8064).into()),
            arbiter: Some(ArbiterPage::default()),
            usual_game: Setup::default(),
            mail: None,
            broadcast: Broadcast::default(),
            spectators: None,
            livechess: None,
            cluster: None,
            spare_ports: Vec::new(),
            spare_lines: Vec::new(),
            console: Console::default(),
            boards: Vec::new(),
            warnings: Vec::new(),
        }
    }
}
