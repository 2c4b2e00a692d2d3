//! Lists the ports, and takes some away from their links for a while so that they can be used directly.

use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::sync::mpsc;

use super::{Hall, supervisor};
use crate::api::{Error, PortView, RememberedGames};
use crate::config::{self, Settings};
use crate::daemon::links::likely_ports::{self, LikelyPort};
use crate::daemon::links::memory;
use crate::daemon::tables::handle::NoAnswer;
use crate::daemon::threads::on_own_runtime;
use crate::scoresheet;
use crate::table::Phase;
use crate::text::quoted;

/// A link closes its port on another thread, and is given this long for it.
const CLOSING: Duration = Duration::from_millis(700);

/// The links get their ports back when this is dropped.
pub(super) struct BorrowedPorts {
    devices: Vec<PathBuf>,
    supervisor: mpsc::UnboundedSender<supervisor::Request>,
}

impl Drop for BorrowedPorts {
    fn drop(&mut self) {
        self.supervisor.send(supervisor::Request::ReturnPorts(std::mem::take(&mut self.devices))).ok();
    }
}

impl Hall {
    pub(super) async fn ports(&self) -> Result<Vec<PortView>, Error> {
        let settings = self.settings().await?;
        self.on_disk(move |_| Ok(list_ports(&settings))).await
    }

    /// Only the listed ports can be had, so that a browser cannot make the daemon write to any other device.
    pub(super) async fn require_listed(&self, devices: &[PathBuf]) -> Result<(), Error> {
        let listed = self.ports().await?;
        devices.iter().find(|&device| listed.iter().all(|port| port.device != *device)).map_or(
            Ok(()),
            |unknown| {
                let unknown = quoted(&unknown.to_string_lossy());
                Err(Error::bad_argument(format!("{unknown} is not among the ports; list them again")))
            },
        )
    }

    pub(super) async fn borrow_ports(&self, devices: &[PathBuf]) -> Result<BorrowedPorts, Error> {
        self.require_listed(devices).await?;
        let settings = self.settings().await?;
        let searched = settings.searched_ports().iter().any(|port| devices.contains(&port.device));
        let may_be_there = |board: &&config::Board| {
            board.device().is_some_and(|own| devices.iter().any(|device| device == own))
                || (searched && board.serial.is_some())
        };
        self.require_no_game_on(settings.boards.iter().filter(may_be_there).map(config::Board::number))?;
        self.ask_supervisor(|reply| supervisor::Request::LendPorts(devices.to_vec(), reply)).await??;
        let borrowed = BorrowedPorts { devices: devices.to_vec(), supervisor: self.supervisor.clone() };
        tokio::time::sleep(CLOSING).await;
        Ok(borrowed)
    }

    pub(super) fn require_no_game_on(&self, mut boards: impl Iterator<Item = u32>) -> Result<(), Error> {
        let is_in_play = |number: &u32| {
            let phase = self.tables.board(*number).map(|board| board.snapshot.borrow().view.phase);
            matches!(phase, Some(Phase::Playing | Phase::Paused))
        };
        boards.find(is_in_play).map_or(Ok(()), |number| {
            Err(Error::wrong_phase(format!(
                "that would disturb the game on board {number}; wait until it is over"
            )))
        })
    }

    pub(super) async fn read_memory(&self, number: u32) -> Result<RememberedGames, Error> {
        self.board(number)?;
        let settings = self.settings().await?;
        let device =
            settings.boards.iter().find(|board| board.number() == number).and_then(config::Board::device);
        let device = device
            .ok_or_else(|| Error::wrong_phase(format!("board {number} has no port of its own")))?
            .to_owned();
        let borrowed = self.borrow_ports(std::slice::from_ref(&device)).await?;
        let read = on_own_runtime("memory", async move || {
            let _borrowed = borrowed;
            let games = memory::read_games(&device, number).await.map_err(Error::wrong_phase)?;
            let doubts = games.iter().zip(1..).flat_map(|(game, place)| {
                game.doubts.iter().map(move |doubt| format!("check game {place}: {doubt}"))
            });
            let pgn = games.iter().map(|remembered| scoresheet::pgn(&remembered.game)).collect();
            Ok(RememberedGames { pgn, doubts: doubts.collect() })
        });
        read.await.ok_or(NoAnswer)?
    }
}

/// A port that the configuration names is listed once, under that name.
fn list_ports(settings: &Settings) -> Vec<PortView> {
    let target = |device: &Path| device.canonicalize().ok();
    let own = settings.boards.iter().filter_map(config::Board::device);
    let named: Vec<_> =
        own.chain(settings.spare_ports.iter().chain(&settings.spare_lines).map(AsRef::as_ref)).collect();
    let from_the_file =
        named.iter().map(|&device| LikelyPort { device: device.to_owned(), description: String::new() });
    let mut ports: Vec<PortView> = Vec::new();
    for LikelyPort { device, description } in likely_ports::list().into_iter().chain(from_the_file) {
        let Some(real) = target(&device) else {
            continue;
        };
        let device = named
            .iter()
            .find(|own| target(own).as_ref() == Some(&real))
            .map_or(device, |own| own.to_path_buf());
        if ports.iter().all(|port| port.device != device) {
            let boards = settings.boards.iter().filter(|board| board.device() == Some(&device));
            ports.push(PortView { boards: boards.map(config::Board::number).collect(), device, description });
        }
    }
    ports
}
