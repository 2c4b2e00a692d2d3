//! The names that udev gives to a serial port, and which of them can be relied on.
//!
//! A name like `/dev/ttyUSB0` can come back as `ttyUSB1` when the cable is plugged in again. A link
//! in `/dev/serial/by-id` is made from the USB serial number, which DGT boards do not have, so two
//! boards share one link and it leads to whichever was plugged in last. A link in
//! `/dev/serial/by-path` names the USB socket, and so leads to the same board for as long as that
//! board stays in its socket.

use std::path::{Path, PathBuf};

/// Returns the link in `by-path` that leads to the same port as `device`, if there is one.
pub fn socket_link(device: &Path) -> Option<PathBuf> {
    let folder = device.parent()?;
    // The second folder has the links that our udev rules make for boards that are HID devices.
    let folders = if is_by_id(device) {
        vec![folder.with_file_name("by-path")]
    } else {
        vec![folder.join("serial/by-path"), folder.join("boardkeeper/by-path")]
    };
    let target = device.canonicalize().ok()?;
    let links = folders
        .iter()
        .filter_map(|links| std::fs::read_dir(links).ok())
        .flatten()
        .flatten()
        .map(|link| link.path());
    links.filter(|link| link.canonicalize().is_ok_and(|other| other == target)).min()
}

/// Returns a warning if `device` is a link that two boards may share.
pub fn shared_link_warning(device: &Path) -> Option<String> {
    is_by_id(device).then(|| {
        let better = socket_link(device).unwrap_or_else(|| "the port's link in /dev/serial/by-path".into());
        format!(
            "{} can lead to another board, because DGT boards of one model share their link in by-id; name {} instead",
            device.display(),
            better.display()
        )
    })
}

/// Returns a warning if `device` is a USB adapter that holds bytes back, which halves the speed of a bus.
pub fn slow_adapter_warning(device: &Path) -> Option<String> {
    let setting = Path::new("/sys/class/tty")
        .join(device.canonicalize().ok()?.file_name()?)
        .join("device/latency_timer");
    let ms: u32 = std::fs::read_to_string(&setting).ok()?.trim().parse().ok()?;
    (ms > 1).then(|| {
        format!(
            "{} holds each reply back for {ms} ms, which slows its boards; install boardkeeper's udev rules \
             and plug it in again, or write 1 to {}",
            device.display(),
            setting.display()
        )
    })
}

pub(super) fn is_by_id(device: &Path) -> bool {
    device.parent().is_some_and(|folder| folder.ends_with("serial/by-id"))
}
