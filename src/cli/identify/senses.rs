//! Listens to all the boards and input devices, and reports lifted kings and pressed keys in one stream.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use evdev::{EventType, KeyCode};
use futures_util::future::join_all;
use shakmaty::Board;
use tokio::io::AsyncReadExt;
use tokio::sync::mpsc;

use crate::cli::note;
use crate::config::{self, Found, Settings};
use crate::daemon::links::buttons::{Device, EVENT_BYTES, decode, open_input};
use crate::daemon::links::probe::{Probe, Sighting};
use crate::daemon::links::{shared_link_warning, socket_link};

const INPUTS: &str = "/dev/input/by-path";

pub enum Sense {
    /// A king was lifted. This holds the board's index, and its pieces before the lift.
    King(usize, Board),
    Key(PathBuf, KeyCode),
}

pub struct Senses {
    pub boards: Vec<Found>,
    pub has_inputs: bool,
    heard: mpsc::UnboundedReceiver<Sense>,
}

impl Senses {
    /// If `inputs` is empty, every input device is opened.
    pub async fn open(
        ports: &[PathBuf],
        settings: &Settings,
        inputs: Option<&Vec<PathBuf>>,
    ) -> anyhow::Result<Self> {
        let (sender, heard) = mpsc::unbounded_channel();
        let mut boards = Vec::new();
        for outcome in join_all(distinct(ports).into_iter().map(|device| open_board(device, settings))).await
        {
            match outcome {
                Ok((device, probe, Sighting { pieces, serial })) => {
                    tokio::spawn(watch_kings(boards.len(), probe, pieces, sender.clone()));
                    boards.push(Found { device, serial });
                }
                Err(complaint) => note(&complaint),
            }
        }
        ensure!(
            !boards.is_empty(),
            "no board answers; check the cables, and stop the daemon if it has these ports"
        );
        let serials: Vec<_> = boards.iter().map(|board| board.serial).collect();
        for board in &mut boards {
            board.serial.take_if(|own| serials.iter().filter(|other| **other == Some(*own)).count() > 1);
        }

        let mut has_inputs = false;
        for path in inputs
            .map(|named| if named.is_empty() { all_inputs() } else { distinct(named) })
            .unwrap_or_default()
        {
            // The devices are not grabbed, because one of them is the keyboard that Ctrl-C must come from.
            match open_input(&path, |_| Ok(())) {
                Ok(device) => {
                    tokio::spawn(watch_keys(path, device, sender.clone()));
                    has_inputs = true;
                }
                Err(error) => note(&format!(
                    "cannot listen to {} ({error}); use sudo, or join the group input",
                    path.display()
                )),
            }
        }
        if inputs.is_some() && !has_inputs {
            note("there is no input device to hear buttons on; plug them in, or name theirs with --input");
        }
        Ok(Self { boards, has_inputs, heard })
    }

    pub async fn next(&mut self) -> anyhow::Result<Sense> {
        self.heard.recv().await.context("every board has gone; plug them in, and begin again")
    }
}

/// Keeps one path for each device, because udev can give a device several links.
fn distinct(paths: &[PathBuf]) -> Vec<PathBuf> {
    let mut seen = BTreeSet::new();
    let paths = paths.iter().filter_map(|path| std::path::absolute(path).ok());
    paths.filter(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone()))).collect()
}

fn all_inputs() -> Vec<PathBuf> {
    let links = std::fs::read_dir(INPUTS).into_iter().flatten().flatten().map(|link| link.path());
    let links: BTreeSet<_> = links.filter(|link| link.to_string_lossy().contains("-event")).collect();
    distinct(&Vec::from_iter(links))
}

/// A port that the configuration has under another name keeps that name, and its settings.
/// A new port is named by its USB socket if it can be, since its other names may come to mean another board.
async fn open_board(device: PathBuf, settings: &Settings) -> Result<(PathBuf, Probe, Sighting), String> {
    let target = |path: &Path| path.canonicalize().ok();
    let own = settings.boards.iter().filter_map(|board| board.port.clone());
    let mut known = own.chain(settings.spare_ports.iter().cloned().map(config::Port::from));
    let port = known.find(|port| target(&port.device).is_some_and(|known| Some(known) == target(&device)));
    let port = port.unwrap_or_else(|| socket_link(&device).unwrap_or(device).into());
    if let Some(warning) = shared_link_warning(&port.device) {
        note(&warning);
    }
    let mut probe = Probe::open(&port)?;
    let sighting = probe.next_with_serial().await?;
    Ok((port.device, probe, sighting))
}

async fn watch_kings(
    index: usize,
    mut probe: Probe,
    mut before: Board,
    sender: mpsc::UnboundedSender<Sense>,
) {
    loop {
        match probe.next().await {
            Ok(Sighting { pieces, .. }) => {
                if pieces.kings().count() < before.kings().count() {
                    sender.send(Sense::King(index, before)).ok();
                }
                before = pieces;
            }
            Err(complaint) => return note(&complaint),
        }
    }
}

/// A key counts only when it is released, so that the Ctrl of Ctrl-C is not taken for a button.
async fn watch_keys(path: PathBuf, mut device: Device, sender: mpsc::UnboundedSender<Sense>) {
    let (Device::Input(events, _), mut event, mut down) = (&mut device, [0; EVENT_BYTES], None) else {
        return;
    };
    while events.read_exact(&mut event).await.is_ok() {
        match decode(&event) {
            // A touchpad reports each finger as a key.
            Some((_, code, _)) if (KeyCode::BTN_TOOL_PEN.0..=KeyCode::BTN_TOOL_QUADTAP.0).contains(&code) => {
            }
            Some((EventType::KEY, code, 1)) => down = Some(code),
            Some((EventType::KEY, code, 0)) if down == Some(code) => {
                drop(sender.send(Sense::Key(path.clone(), KeyCode(code))));
            }
            _ => {}
        }
    }
}
