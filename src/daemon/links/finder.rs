//! Finds the boards on some ports, and watches them for lifted kings.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures_util::future::join_all;
use shakmaty::Board;

use super::detect::{Detected, detect};
use super::probe::Probe;
use super::{shared_link_warning, socket_link};
use crate::board::{Address, ProtocolKind};
use crate::config::{self, Found, Port, Settings};

/// A board on a bus first sends all its changes since it was last asked, which can take over 8 s.
const LONGEST_FOR_A_BOARD: Duration = Duration::from_secs(12);

pub struct Search {
    pub boards: Vec<Found>,
    /// No board can be used on these ports. Each comes with the reason.
    pub other_ports: Vec<(PathBuf, String)>,
}

pub enum Heard {
    /// A king was lifted. This holds the board's index in the [`Search`], and its pieces before the lift.
    King(usize, Board),
    /// This sentence tells of something that the person at the boards should know.
    Note(String),
}

/// Opening a port can block. The boards go on being watched for as long as the runtime lasts.
pub async fn find(
    devices: Vec<PathBuf>,
    protocol: Option<ProtocolKind>,
    settings: &Settings,
    tell: impl Fn(Heard) + Clone + Send + 'static,
) -> Search {
    let ports: Vec<_> = devices.into_iter().map(|device| port_for(device, settings)).collect();
    for warning in ports.iter().filter_map(|port| shared_link_warning(&port.device)) {
        tell(Heard::Note(warning));
    }
    let detected = join_all(ports.iter().map(|port| detect(port, protocol))).await;
    // In a hall with chained boards, a lone board is the end of a line to which more may be added.
    let is_hall_of_lines =
        protocol.is_some() || detected.iter().flatten().any(|found| found.boards.len() > 1);
    let connect = async |detected: Result<Detected, String>| {
        connect(if is_hall_of_lines { detected? } else { detected?.alone_as_single_board().await? }).await
    };
    let mut search = Search { boards: Vec::new(), other_ports: Vec::new() };
    for (port, outcome) in ports.into_iter().zip(join_all(detected.into_iter().map(connect)).await) {
        match outcome {
            Ok((probe, found)) => {
                let indices =
                    found.iter().map(|found| found.address.unwrap_or_default()).zip(search.boards.len()..);
                tokio::spawn(watch_kings(probe, indices.collect(), tell.clone()));
                search.boards.extend(found);
            }
            Err(complaint) => search.other_ports.push((port.device, complaint)),
        }
    }
    let serials: Vec<_> = search.boards.iter().map(|board| board.serial).collect();
    for board in &mut search.boards {
        board.serial.take_if(|own| serials.iter().filter(|other| **other == Some(*own)).count() > 1);
    }
    search
}

/// A port that the configuration has under another name keeps that name, and its settings.
/// A new port is named by its USB socket if it can be, since its other names may come to mean another board.
fn port_for(device: PathBuf, settings: &Settings) -> Port {
    let target = |path: &Path| path.canonicalize().ok();
    let own = settings.boards.iter().filter_map(|board| board.port.clone());
    let mut known =
        own.chain(settings.spare_ports.iter().chain(&settings.spare_lines).cloned().map(Port::from));
    let port = known.find(|port| target(&port.device).is_some_and(|known| Some(known) == target(&device)));
    port.unwrap_or_else(|| socket_link(&device).unwrap_or(device).into())
}

/// Returns the numbers to give to the boards that were `found`: those from `first` on or, without it, the free
/// ones. A configured board that was not found keeps its number, unless it is only a port that does not exist,
/// as in the example configuration.
pub fn numbers_for(found: &[Found], first: Option<u32>, settings: &Settings) -> Vec<u32> {
    let stays = |board: &&config::Board| {
        let is_real = board.serial.is_some() || board.device().is_none_or(Path::exists);
        first.is_none() && is_real && !found.iter().any(|found| found.is(board))
    };
    let taken: Vec<_> = settings.boards.iter().filter(stays).map(config::Board::number).collect();
    (first.unwrap_or(1)..=u32::MAX).filter(|number| !taken.contains(number)).take(found.len()).collect()
}

/// Returns once every board on the port has shown its pieces.
async fn connect(Detected { port, boards }: Detected) -> Result<(Probe, Vec<Found>), String> {
    let mut probe = Probe::open(&port)?;
    probe.serve(boards.clone());
    if port.protocol.needs_calibration() {
        probe.calibrate().await?;
    }
    let serial = probe.serial().await?;
    while let Some(&board) = boards.iter().find(|&&board| probe.pieces(board).is_none()) {
        let its_pieces = async {
            while probe.pieces(board).is_none() {
                probe.next().await?;
            }
            Ok::<_, String>(())
        };
        tokio::time::timeout(LONGEST_FOR_A_BOARD, its_pieces).await.map_err(|_| {
            format!(
                "the board at address {board} on {} has stopped answering; check its cable",
                port.device.display()
            )
        })??;
    }
    let protocol = port.protocol;
    let found = |board| Found {
        device: port.device.clone(),
        protocol,
        address: protocol.is_shared().then_some(board),
        serial,
    };
    Ok((probe, boards.into_iter().map(found).collect()))
}

async fn watch_kings(mut probe: Probe, indices: BTreeMap<Address, usize>, tell: impl Fn(Heard)) {
    let mut before: BTreeMap<Address, Board> =
        indices.keys().filter_map(|&board| Some((board, probe.pieces(board)?.clone()))).collect();
    loop {
        match probe.next_pieces().await {
            Ok((heard, pieces)) => {
                let kings = pieces.kings().count();
                let before =
                    before.insert(heard.board, pieces).filter(|before| kings < before.kings().count());
                if let Some((&index, before)) = indices.get(&heard.board).zip(before) {
                    tell(Heard::King(index, before));
                }
            }
            Err(complaint) => return tell(Heard::Note(complaint)),
        }
    }
}
