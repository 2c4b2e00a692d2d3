//! Listens to all the boards and buttons, and reports lifted kings and pressed keys in one stream.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use evdev::KeyCode;
use shakmaty::Board;
use tokio::sync::mpsc;

use super::{Args, buttons};
use crate::cli::note;
use crate::config::{Found, Settings, Source};
use crate::daemon::links::finder::{self, Heard};

pub enum Touch {
    /// A king was lifted. This holds the board's index, and its pieces before the lift.
    King(usize, Board),
    Key(Source, KeyCode),
}

pub struct TouchListener {
    pub boards: Vec<Found>,
    pub has_inputs: bool,
    heard: mpsc::UnboundedReceiver<Touch>,
}

impl TouchListener {
    pub async fn open(args: &Args, settings: &Settings) -> anyhow::Result<Self> {
        let (sender, heard) = mpsc::unbounded_channel();
        // A shell's wildcard names every serial port, including any that was given for its buttons.
        let mut devices = distinct(args.input.iter().chain(&args.ports));
        let ports = devices.split_off(distinct(&args.input).len());
        let kings = sender.clone();
        let tell = move |heard| match heard {
            Heard::King(index, before) => drop(kings.send(Touch::King(index, before))),
            Heard::Note(text) => note(&text),
        };
        let finder::Search { boards, other_ports } = finder::find(ports, args.protocol, settings, tell).await;

        let mut has_inputs = false;
        for (port, complaint) in other_ports {
            let may_have_buttons = !args.no_buttons && args.input.is_empty();
            if may_have_buttons && !boards.is_empty() && buttons::watch_serial_port(&port, &sender) {
                note(&format!("{complaint}. If it has buttons instead, they will be heard"));
                has_inputs = true;
            } else {
                note(&complaint);
            }
        }
        ensure!(
            !boards.is_empty(),
            "no board answers; check the cables, and stop the daemon if it has these ports"
        );
        if !args.no_buttons {
            for device in if devices.is_empty() { distinct(&buttons::usual_devices()) } else { devices } {
                has_inputs |=
                    buttons::watch(&device, &sender).inspect_err(|complaint| note(complaint)).is_ok();
            }
            if !has_inputs {
                note(
                    "there is no input device to hear buttons on; plug them in, or name theirs with --input",
                );
            }
        }
        Ok(Self { boards, has_inputs, heard })
    }

    pub async fn next(&mut self) -> anyhow::Result<Touch> {
        self.heard.recv().await.context("every board has gone; plug them in, and begin again")
    }
}

/// Keeps one path for each device, because udev can give a device several links.
fn distinct<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Vec<PathBuf> {
    let mut seen = BTreeSet::new();
    let paths = paths.into_iter().filter_map(|path| std::path::absolute(path).ok());
    paths.filter(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone()))).collect()
}
