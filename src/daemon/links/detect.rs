//! Finds out which protocol the boards on a port speak.
//!
//! The order of the tries matters. Listening harms no board, so it comes first. The bus comes before any
//! other command, because all the boards on a line would obey a byte that was meant for a single board.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::time::timeout;

use super::probe::{Probe, no_board_answers};
use super::{hid, port};
use crate::board::{Address, ProtocolKind};
use crate::config::Port;
use crate::game::equipment::PortFault;

/// The slowest board sends two whole positions in this time.
const LISTENING: Duration = Duration::from_millis(800);
const MOST_BYTES_HEARD: u64 = 1 << 16;
/// A board that has been asked for its pieces gets this long to send them.
const ANSWER: Duration = Duration::from_millis(1500);
/// A DGT board may ignore its first few seconds of commands, so it gets a second and longer try.
const SINGLE_BOARDS: [(ProtocolKind, Duration); 4] = [
    (ProtocolKind::Dgt, ANSWER),
    (ProtocolKind::Millennium, ANSWER),
    (ProtocolKind::Chessnut, ANSWER),
    (ProtocolKind::Dgt, Duration::from_secs(4)),
];

pub struct Detected {
    /// This has the protocol that was found.
    pub port: Port,
    /// A board that has the port to itself has the default address.
    pub boards: BTreeSet<Address>,
}

impl Detected {
    fn single(port: Port) -> Self {
        Self { port, boards: [Address::default()].into() }
    }

    /// Every DGT board answers on a bus, even one that has a cable to itself. If such a board is alone, this
    /// gives it the single-board protocol, in which its clock can be set and its memory read.
    pub async fn alone_as_single_board(self) -> Result<Self, String> {
        let single = Port { protocol: ProtocolKind::Dgt, ..self.port.clone() };
        let is_alone = self.port.protocol.is_shared() && self.boards.len() == 1;
        Ok(if is_alone && answers(&single, ANSWER).await? { Self::single(single) } else { self })
    }
}

/// The protocol that `port` has is ignored. If one is `given`, no other is tried.
pub async fn detect(port: &Port, given: Option<ProtocolKind>) -> Result<Detected, String> {
    let with = |protocol| Port { protocol, ..port.clone() };
    let known = if given.is_some() {
        given
    } else {
        without_asking(&port.device).await.map_err(|fault| fault.to_string())?
    };
    if let Some(protocol) = known.filter(|protocol| !protocol.is_shared()) {
        return Ok(Detected::single(with(protocol)));
    }
    let line = with(ProtocolKind::DgtBus);
    let boards = Probe::open(&line)?.search().await?;
    if !boards.is_empty() {
        return Ok(Detected { port: line, boards });
    }
    for (protocol, patience) in SINGLE_BOARDS.into_iter().filter(|_| given.is_none()) {
        if answers(&with(protocol), patience).await? {
            return Ok(Detected::single(with(protocol)));
        }
    }
    Err(no_board_answers(port))
}

/// Returns the protocol if the kind of device, or what it sends by itself, gives it away.
async fn without_asking(device: &Path) -> Result<Option<ProtocolKind>, PortFault> {
    if let Some(identity) = hid::identity(device) {
        let other = PortFault::OtherHidDevice { device: device.to_owned(), speaks: None };
        return ProtocolKind::of_hid_device(&identity).ok_or(other).map(Some);
    }
    let (stream, mut heard) = (port::open_serial(device, ProtocolKind::LISTENING)?, Vec::new());
    timeout(LISTENING, stream.take(MOST_BYTES_HEARD).read_to_end(&mut heard)).await.ok();
    Ok(ProtocolKind::of_unasked_bytes(&heard))
}

/// A board that cannot be used is an error, since there is no point in trying other protocols on it.
async fn answers(port: &Port, patience: Duration) -> Result<bool, String> {
    let mut probe = Probe::open(port)?;
    match timeout(patience, probe.next_pieces()).await {
        Ok(Err(refusal)) if probe.is_refused() => Err(refusal),
        outcome => Ok(matches!(outcome, Ok(Ok(_)))),
    }
}
