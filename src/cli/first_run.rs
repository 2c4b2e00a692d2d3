//! What a newcomer needs who has a board and no configuration.

use std::io::Write;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use futures_util::future::join_all;

use super::note;
use crate::board::{Address, ProtocolKind};
use crate::config::{self, ArbiterPage, Bus, DEFAULT_PATH, Port, Queue, Settings};
use crate::daemon::frontends::dbus::Client;
use crate::daemon::links::detect::{Detected, detect};
use crate::daemon::links::likely_ports::{self, LikelyPort};

/// Returns the configuration to use. If none is `given` and the system has none, this says what to do instead.
pub fn configuration(given: Option<PathBuf>, out: &mut impl Write) -> anyhow::Result<PathBuf> {
    if let Some(path) = given.or_else(|| Some(PathBuf::from(DEFAULT_PATH)).filter(|path| path.exists())) {
        return Ok(path);
    }
    let ports = likely_ports::list();
    if ports.is_empty() {
        writeln!(
            out,
            "This computer has no port that looks like a board's. Plug the board in, and switch it on."
        )?;
    } else {
        writeln!(out, "A board may be on one of these ports:\n")?;
    }
    for LikelyPort { device, description } in &ports {
        let is_usable =
            rustix::fs::access(device, rustix::fs::Access::READ_OK | rustix::fs::Access::WRITE_OK).is_ok();
        let cure = if is_usable {
            ""
        } else {
            " (to use it, join the group that owns it, usually dialout, and log in again)"
        };
        writeln!(out, "  {:<15} {description}{cure}", device.display())?;
    }
    let example = ports.first().map_or("/dev/ttyACM0".as_ref(), |port| port.device.as_path());
    writeln!(out, "\nTo play, name the board's port:\n\n  boardkeeper run {}\n", example.display())?;
    writeln!(out, "To look around without a board, run `boardkeeper demo`.")?;
    bail!("there is no configuration in {DEFAULT_PATH}; name a port, or a file with --config")
}

/// Returns the folder in which games are kept when there is no configuration.
pub fn users_folder() -> Option<PathBuf> {
    Some(dirs::data_dir()?.join("boardkeeper"))
}

/// Returns settings that need no special rights, for unattended games on the boards that these ports have.
pub async fn settings(
    devices: &[PathBuf],
    protocol: Option<ProtocolKind>,
    listen: Option<SocketAddr>,
) -> anyhow::Result<Settings> {
    let state_dir =
        users_folder().context("this user has no home folder; set HOME, or use a configuration")?;
    // The ports of a daemon that is running already must not be disturbed.
    drop(crate::daemon::storage::StateDir::new(&state_dir).lock()?);
    let mut settings = Settings { state_dir, bus: Bus::None, ..Settings::default() };
    settings.print.queue = Queue::None;
    settings.usual_game.rules.unattended = true;
    settings.arbiter =
        Some(listen.map_or(ArbiterPage { takes_any_port: true, ..ArbiterPage::default() }, ArbiterPage::on));
    if matches!(Client::on(&Bus::Session).await, Ok(None)) {
        settings.bus = Bus::Session;
    }
    let mut ports: Vec<Port> = Vec::new();
    for device in devices {
        let target = |device: &Path| device.canonicalize().ok();
        ensure!(
            device.exists(),
            "there is no {}; plug the board in, and see its port with `boardkeeper doctor`",
            device.display()
        );
        if ports.iter().all(|port| target(&port.device) != target(device)) {
            ports.push(std::path::absolute(device)?.into());
        }
    }
    for detected in join_all(ports.iter().map(|port| boards_on(port, protocol))).await {
        let Detected { port, boards } = detected?;
        for address in boards {
            let number = u32::try_from(settings.boards.len() + 1)?;
            settings.boards.push(config::Board {
                port: Some(port.clone()),
                address: port.protocol.is_shared().then_some(address),
                first_game: Arc::new(settings.usual_game.clone().on_board(number)),
                dgt_clock: true,
                ..config::Board::default()
            });
        }
    }
    Ok(settings)
}

/// A board that does not answer may only be switched off, and its game must not be lost for that. So its port is
/// kept, and is taken to have the commonest kind of board. A line is not kept, because its boards' addresses are unknown.
async fn boards_on(port: &Port, given: Option<ProtocolKind>) -> anyhow::Result<Detected> {
    let detected = match detect(port, given).await {
        Ok(detected) if given.is_none() => detected.alone_as_single_board().await,
        outcome => outcome,
    };
    detected.or_else(|complaint| {
        ensure!(!given.is_some_and(ProtocolKind::is_shared), "{complaint}");
        note(&format!(
            "{complaint}. boardkeeper waits for a DGT board there; for another kind, start it again"
        ));
        Ok(Detected { port: port.clone(), boards: [Address::default()].into() })
    })
}
