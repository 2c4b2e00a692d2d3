//! Finds the boards on some ports, and watches them for lifted kings.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures_util::future::join_all;
use shakmaty::Board;
use tokio::sync::mpsc;

use super::senses::Sense;
use crate::board::{Address, ProtocolKind};
use crate::cli::note;
use crate::config::{Found, Port, Settings};
use crate::daemon::links::detect::{Detected, detect};
use crate::daemon::links::probe::Probe;
use crate::daemon::links::{shared_link_warning, socket_link};

/// A board on a bus first sends all its changes since it was last asked, which can take over 8 s.
const LONGEST_FOR_A_BOARD: Duration = Duration::from_secs(12);

pub struct Search {
    pub boards: Vec<Found>,
    /// No board can be used on these ports. Each comes with the reason.
    pub other_ports: Vec<(PathBuf, String)>,
}

/// From now on, a lifted king is sent to `kings` with its board's index among those that are returned.
pub async fn find(
    devices: Vec<PathBuf>,
    protocol: Option<ProtocolKind>,
    settings: &Settings,
    kings: &mpsc::UnboundedSender<Sense>,
) -> Search {
    let ports: Vec<_> = devices.into_iter().map(|device| port_for(device, settings)).collect();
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
                tokio::spawn(watch_kings(probe, indices.collect(), kings.clone()));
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
    let port = port.unwrap_or_else(|| socket_link(&device).unwrap_or(device).into());
    if let Some(warning) = shared_link_warning(&port.device) {
        note(&warning);
    }
    port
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

async fn watch_kings(
    mut probe: Probe,
    indices: BTreeMap<Address, usize>,
    sender: mpsc::UnboundedSender<Sense>,
) {
    let mut before: BTreeMap<Address, Board> =
        indices.keys().filter_map(|&board| Some((board, probe.pieces(board)?.clone()))).collect();
    loop {
        match probe.next_pieces().await {
            Ok((heard, pieces)) => {
                let kings = pieces.kings().count();
                let before =
                    before.insert(heard.board, pieces).filter(|before| kings < before.kings().count());
                if let Some((&index, before)) = indices.get(&heard.board).zip(before) {
                    sender.send(Sense::King(index, before)).ok();
                }
            }
            Err(complaint) => return note(&complaint),
        }
    }
}
