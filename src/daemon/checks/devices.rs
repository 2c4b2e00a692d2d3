//! Checks the boards' ports and buttons.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures_util::future::join_all;

use super::Finding;
use crate::api::BoardStatus;
use crate::board::{Address, Serial, Trouble};
use crate::config::{self, Settings};
use crate::daemon::links::probe::{self, Probe};
use crate::daemon::links::{buttons, shared_link_warning, slow_adapter_warning};
use crate::daemon::storage::{StateDir, piece_sets};
use crate::game::EquipmentFault;

const LONGEST_PROBE: Duration = Duration::from_secs(5);
/// A board has been asked about its battery, and has answered, this long after its first position.
const FOR_THE_BATTERY: Duration = Duration::from_millis(1500);

/// What answers on the ports that several boards may use.
#[derive(Default)]
pub struct Searched {
    serials: BTreeMap<Serial, (PathBuf, Option<Trouble>)>,
    lines: BTreeMap<PathBuf, Result<BTreeSet<Address>, String>>,
}

impl Searched {
    pub async fn of(settings: &Settings) -> Self {
        let (ports, lines) = (settings.searched_ports(), settings.lines());
        let search = async |line| Probe::open(line)?.search().await;
        let (answers, addresses) =
            tokio::join!(join_all(ports.iter().map(ask)), join_all(lines.iter().map(search)));
        let by_serial = |(port, answer): (config::Port, Result<Answer, String>)| {
            let Answer { serial, low_battery } = answer.ok()?;
            Some((serial?, (port.device, low_battery)))
        };
        Self {
            serials: ports.into_iter().zip(answers).filter_map(by_serial).collect(),
            lines: lines.iter().map(|line| line.device.clone()).zip(addresses).collect(),
        }
    }

    fn check_address(&self, line: &config::Port, address: Address) -> Finding {
        let path = line.device.display();
        match self.lines.get(&line.device) {
            Some(Ok(addresses)) if addresses.contains(&address) => {
                Ok(format!("address {address} answers on {path}"))
            }
            Some(Ok(addresses)) if !addresses.is_empty() => Err(address_is_silent(line, address)),
            Some(Err(fault)) => Err(fault.clone()),
            _ => Err(probe::no_board_answers(line)),
        }
    }
}

fn address_is_silent(line: &config::Port, address: Address) -> String {
    format!(
        "address {address} does not answer on {}; check that board's cable, or use a spare",
        line.device.display()
    )
}

/// `in_use` says that a daemon has the ports, and `live` is what it says of its boards.
pub async fn check_port(
    board: &config::Board,
    in_use: bool,
    live: &[BoardStatus],
    searched: &Searched,
) -> Finding {
    let status = live.iter().find(|status| status.number == board.number());
    let is_read = status.is_some_and(|status| status.connected);
    let port = match (board.serial, &board.port) {
        (None, None) => return Ok("a clock alone, with no port".to_owned()),
        (None, Some(port)) => port,
        (Some(_), _) if is_read => return Ok("the daemon is reading it".to_owned()),
        (Some(_), _) if in_use && live.is_empty() => return Ok("the running daemon has the ports".to_owned()),
        (Some(serial), port) => {
            if let Some((device, low_battery)) = searched.serials.get(&serial) {
                return unless_low(
                    *low_battery,
                    format!("serial number {serial} answers on {}", device.display()),
                );
            }
            // If the board's own port cannot be opened, that is the more useful thing to report.
            port.iter().filter(|_| !in_use).try_for_each(|port| Probe::open(port).map(drop))?;
            return Err(format!(
                "serial number {serial} answers on no port that is named; check its cable, or use a spare"
            ));
        }
    };
    let path = port.device.display();
    if is_read {
        return Ok(format!("the daemon is reading {path}"));
    }
    if in_use && is_usable(&port.device, rustix::fs::Access::READ_OK | rustix::fs::Access::WRITE_OK) {
        return match (status.and_then(|status| status.attention.clone()), board.address) {
            _ if live.is_empty() => Ok(format!("{path} is there; the running daemon has it")),
            (Some(attention), None) => Err(format!("the daemon cannot read {path}. {attention}")),
            (_, Some(address)) => Err(address_is_silent(port, address)),
            (None, None) => Err(probe::no_board_answers(port)),
        };
    }
    match board.address {
        Some(_) if in_use => Probe::open(port).and_then(|_| Err(probe::no_board_answers(port))),
        Some(address) => searched.check_address(port, address),
        None if port.protocol.has_serial_numbers() => {
            unless_low(ask(port).await?.low_battery, format!("a board answers on {path}"))
        }
        None => unless_low(
            ask(port).await?.low_battery,
            format!("a {} answers on {path}", port.protocol.board_name()),
        ),
    }
}

/// Returns `None` for a board that needs no calibration.
pub fn check_calibration(board: &config::Board, state_dir: &StateDir) -> Option<Finding> {
    board.port.as_ref().filter(|port| port.protocol.needs_calibration())?;
    let (number, path) = (board.number(), state_dir.piece_set(board.number()));
    let cure =
        format!("set up the start position, and give `boardkeeper calibrate {number}` while the daemon runs");
    Some(match piece_sets::load(&path).map(|set| set.0.len()) {
        Ok(0) => Err(format!("it has not learnt its pieces; {cure}")),
        Ok(pieces) => Ok(format!("it has learnt {pieces} pieces")),
        Err(fault) => Err(format!("cannot use {} ({fault}); {cure}", path.display())),
    })
}

/// These ports work, so they are no fault, but they could work better.
pub fn warnings(settings: &Settings) -> impl Iterator<Item = String> {
    let own = settings
        .boards
        .iter()
        .filter_map(|board| Some((format!("board {}", board.number()), &board.port.as_ref()?.device)));
    let spare = settings
        .spare_ports
        .iter()
        .chain(&settings.spare_lines)
        .map(|device| ("spare port".to_owned(), device));
    let by_id = own
        .chain(spare)
        .filter_map(|(subject, device)| Some(format!("{subject}: {}", shared_link_warning(device)?)));
    by_id.chain(
        settings
            .lines()
            .into_iter()
            .filter_map(|line| Some(format!("bus: {}", slow_adapter_warning(&line.device)?))),
    )
}

struct Answer {
    serial: Option<Serial>,
    low_battery: Option<Trouble>,
}

async fn ask(port: &config::Port) -> Result<Answer, String> {
    let (mut probe, mut serial) = (Probe::open(port)?, None);
    tokio::time::timeout(LONGEST_PROBE, probe.next_pieces())
        .await
        .map_err(|_| probe::no_board_answers(port))??;
    let listen = async {
        while let Ok(heard) = probe.next().await {
            serial = heard.serial.or(serial);
        }
    };
    tokio::time::timeout(FOR_THE_BATTERY, listen).await.ok();
    let low_battery = probe
        .troubles()
        .find(|trouble| matches!(trouble, Trouble::LowBattery { .. } | Trouble::LowClockBattery));
    Ok(Answer { serial, low_battery })
}

fn unless_low(battery: Option<Trouble>, in_order: String) -> Finding {
    battery.map_or(Ok(in_order), |trouble| Err(EquipmentFault::Board(trouble).to_string()))
}

pub fn check_button(button: &config::Button, in_use: bool) -> Finding {
    if !(in_use && is_usable(button.source.path(), rustix::fs::Access::READ_OK)) {
        buttons::open(&button.source).map_err(|fault| fault.to_string())?;
    }
    Ok(format!("the {button}"))
}

fn is_usable(device: &Path, access: rustix::fs::Access) -> bool {
    let is_device =
        device.metadata().is_ok_and(|file| file.file_type().is_char_device() || file.file_type().is_fifo());
    is_device && rustix::fs::access(device, access).is_ok()
}
