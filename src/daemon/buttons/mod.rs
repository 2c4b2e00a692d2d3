//! One task for each input device: grabbed, read, and found again when it is replugged.

mod panel;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use evdev::raw_stream::RawDevice;
use panel::{EVENT_BYTES, Panel};
use rustix::fs::{Mode, OFlags};
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;

use super::Timeline;
use super::handle::{Letter, Post};
use crate::config::{self, Button};

const RETRY: Duration = Duration::from_millis(500);

pub struct Input {
    events: pipe::Receiver,
    /// Holds the grab, which keeps presses from also being typed at the console.
    _grabbed: Option<RawDevice>,
}

pub fn start(boards: &[config::Board], timeline: Timeline, post: &Post) {
    let mut devices: BTreeMap<PathBuf, Vec<(u32, Button)>> = BTreeMap::new();
    for board in boards {
        for button in &board.buttons {
            devices.entry(button.input.clone()).or_default().push((board.number(), button.clone()));
        }
    }
    for (path, buttons) in devices {
        tokio::spawn(watch(path, buttons, timeline, post.clone()));
    }
}

/// A named pipe will do for a device, for whoever has buttons that no driver knows.
pub fn open(path: &Path) -> Result<Input, String> {
    let opened = || {
        let file = File::from(rustix::fs::open(
            path,
            OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC | OFlags::NOCTTY,
            Mode::empty(),
        )?);
        let mut device = if file.metadata()?.file_type().is_fifo() {
            None
        } else {
            Some(RawDevice::from_fd(file.try_clone()?.into())?)
        };
        device.as_mut().map_or(Ok(()), RawDevice::grab)?;
        Ok(Input { events: pipe::Receiver::from_file_unchecked(file)?, _grabbed: device })
    };
    opened().map_err(|error: io::Error| {
        let cure = match error.kind() {
            io::ErrorKind::NotFound => "are missing; plug them in",
            io::ErrorKind::PermissionDenied => {
                "cannot be read; add this user to the group that owns the device, usually input"
            }
            io::ErrorKind::ResourceBusy => "are held by another program; close it",
            _ => "are not an input device; name one under /dev/input/by-path",
        };
        format!("the buttons on {} {cure}", path.display())
    })
}

async fn watch(path: PathBuf, buttons: Vec<(u32, Button)>, timeline: Timeline, post: Post) {
    let boards: BTreeSet<u32> = buttons.iter().map(|&(board, _)| board).collect();
    let mut reported = None;
    loop {
        let opened = open(&path);
        let complaint = opened.as_ref().err().cloned();
        if complaint != reported {
            for &board in &boards {
                post.send(board, Letter::Buttons(path.clone(), complaint.clone()));
            }
            reported = complaint;
        }
        if let Ok(input) = opened {
            listen(input, Panel::new(&buttons), timeline, &post).await;
        }
        tokio::time::sleep(RETRY).await;
    }
}

/// Returns when the device is gone.
async fn listen(mut input: Input, mut panel: Panel, timeline: Timeline, post: &Post) {
    let mut buffer = [0; EVENT_BYTES * 32];
    let deliver = |panel: &mut Panel, now| {
        for (board, button) in panel.presses(now) {
            post.send(board, Letter::Button(button.seat, button.purpose));
        }
    };
    loop {
        tokio::select! {
            biased;
            read = input.events.read(&mut buffer) => {
                let (Ok(count @ 1..), now) = (read, timeline.now()) else {
                    return;
                };
                for event in buffer[..count].chunks_exact(EVENT_BYTES) {
                    panel.take_event(event, now);
                    deliver(&mut panel, now);
                }
            }
            () = timeline.sleep_until(panel.deadline()) => deliver(&mut panel, timeline.now()),
        }
    }
}
