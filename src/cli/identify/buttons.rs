//! Watches input devices, and the input lines of ports, for pressed buttons.

use std::collections::BTreeSet;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use evdev::{EventType, KeyCode};
use tokio::io::AsyncReadExt;
use tokio::sync::mpsc;

use super::touches::Touch;
use crate::config::Source;
use crate::daemon::links::buttons::switches;
use crate::daemon::links::buttons::{Device, EVENT_BYTES, decode, open_input};

/// Returns the computer's input devices and parallel ports.
pub fn usual_devices() -> Vec<PathBuf> {
    let named = |folder: &str, part: &'static str| {
        let files = std::fs::read_dir(folder).into_iter().flatten().flatten();
        files.filter(move |file| file.file_name().to_string_lossy().contains(part)).map(|file| file.path())
    };
    let devices: BTreeSet<_> =
        named("/dev/input/by-path", "-event").chain(named("/dev", "parport")).collect();
    devices.into_iter().collect()
}

/// From now on, the presses on a device of any kind are sent to `presses`.
pub fn watch(path: &Path, presses: &mpsc::UnboundedSender<Touch>) -> Result<(), String> {
    // A named pipe is not opened as a port, since the script that writes to it would notice.
    let is_device = path.metadata().is_ok_and(|file| file.file_type().is_char_device());
    if is_device && watch_serial_port(path, presses) {
        return Ok(());
    }
    if is_device && let Ok(changes) = switches::on_parallel_port(path) {
        tokio::spawn(watch_switches(Source::ParallelPort(path.to_owned()), changes, presses.clone()));
        return Ok(());
    }
    // The devices are not grabbed, because one of them is the keyboard that Ctrl-C must come from.
    let device = open_input(path, |_| Ok(())).map_err(|error| {
        format!("cannot listen to {} ({error}); use sudo, or join the group that owns it", path.display())
    })?;
    tokio::spawn(watch_keys(Source::Input(path.to_owned()), device, presses.clone()));
    Ok(())
}

/// Returns whether this is a serial port that switches can be wired to.
pub fn watch_serial_port(path: &Path, presses: &mpsc::UnboundedSender<Touch>) -> bool {
    let watch =
        |changes| tokio::spawn(watch_switches(Source::SerialPort(path.to_owned()), changes, presses.clone()));
    switches::on_serial_port(path).map(watch).is_ok()
}

/// A switch counts when it opens again, and only if it was closed for longer than a contact bounces.
async fn watch_switches(
    source: Source,
    mut changes: switches::Changes,
    sender: mpsc::UnboundedSender<Touch>,
) {
    let mut closed = None;
    while let Some((line, is_closed)) = changes.recv().await {
        if is_closed {
            closed = Some((line, tokio::time::Instant::now()));
        } else if closed
            .take()
            .is_some_and(|(own, since)| own == line && since.elapsed() > 2 * switches::POLL)
        {
            sender.send(Touch::Key(source.clone(), line.key())).ok();
        }
    }
}

/// A key counts only when it is released, so that the Ctrl of Ctrl-C is not taken for a button.
async fn watch_keys(source: Source, mut device: Device, sender: mpsc::UnboundedSender<Touch>) {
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
                drop(sender.send(Touch::Key(source.clone(), KeyCode(code))));
            }
            _ => {}
        }
    }
}
