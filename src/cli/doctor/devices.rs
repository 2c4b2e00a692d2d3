//! Checks the boards' ports and buttons.

use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures_util::future::join_all;

use super::Finding;
use crate::api::BoardStatus;
use crate::board::Serial;
use crate::config::{self, Settings};
use crate::daemon::links::probe::{self, Probe};
use crate::daemon::links::{buttons, shared_link_warning};

const LONGEST_PROBE: Duration = Duration::from_secs(5);

/// `searched` is what answered on the ports of boards that are known by their serial numbers.
pub async fn check_port(
    board: &config::Board,
    in_use: bool,
    live: &[BoardStatus],
    searched: &[(Serial, PathBuf)],
) -> Finding {
    let is_read = live.iter().any(|status| status.number == board.number() && status.connected);
    let port = match (board.serial, &board.port) {
        (None, None) => return Ok("a clock alone, with no port".to_owned()),
        (None, Some(port)) => port,
        (Some(_), _) if is_read => return Ok("the daemon is reading it".to_owned()),
        (Some(_), _) if in_use && live.is_empty() => return Ok("the running daemon has the ports".to_owned()),
        (Some(serial), port) => {
            if let Some((_, device)) = searched.iter().find(|(found, _)| *found == serial) {
                return Ok(format!("serial number {serial} answers on {}", device.display()));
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
        return if live.is_empty() {
            Ok(format!("{path} is there; the running daemon has it"))
        } else {
            Err(probe::no_board_answers(port))
        };
    }
    ask(port).await.map(|_| format!("a board answers on {path}"))
}

/// A link in `by-id` works with one board, so it is no fault, but it cannot tell two boards apart.
pub fn by_id_warnings(settings: &Settings) -> impl Iterator<Item = String> {
    let own = settings
        .boards
        .iter()
        .filter_map(|board| Some((format!("board {}", board.number()), &board.port.as_ref()?.device)));
    let spare = settings.spare_ports.iter().map(|device| ("spare port".to_owned(), device));
    own.chain(spare)
        .filter_map(|(subject, device)| Some(format!("{subject}: {}", shared_link_warning(device)?)))
}

async fn ask(port: &config::Port) -> Result<Option<Serial>, String> {
    let mut probe = Probe::open(port)?;
    let first = tokio::time::timeout(LONGEST_PROBE, probe.next())
        .await
        .map_err(|_| probe::no_board_answers(port))??;
    Ok(if first.serial.is_some() { first } else { probe.next().await? }.serial)
}

pub async fn search(ports: Vec<config::Port>) -> Vec<(Serial, PathBuf)> {
    let answers = join_all(ports.iter().map(ask)).await;
    answers.into_iter().zip(ports).filter_map(|(answer, port)| Some((answer.ok()??, port.device))).collect()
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
