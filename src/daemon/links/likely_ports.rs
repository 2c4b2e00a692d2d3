//! Lists the ports that a board may be plugged into, from what Linux says of them. None of them is opened.

use std::fs;
use std::path::{Path, PathBuf};

use super::hid;
use crate::board::ProtocolKind;
use crate::text::one_line;

/// Serial ports with these names are on USB or Bluetooth, and so are likelier to have a board than built-in ones.
const PLUGGED_IN: [&str; 3] = ["ttyACM", "ttyUSB", "rfcomm"];
const BUILT_IN: [&str; 2] = ["ttyS", "ttyAMA"];

#[derive(Debug, PartialEq, Eq)]
pub struct LikelyPort {
    pub device: PathBuf,
    pub description: String,
}

/// The likeliest ports come first.
pub fn list() -> Vec<LikelyPort> {
    let hid_board = |name: String| {
        let device = Path::new("/dev").join(name);
        let protocol = ProtocolKind::of_hid_device(&hid::identity(&device)?)?;
        Some(LikelyPort { device, description: protocol.board_name().to_owned() })
    };
    let hid_boards = names_in("/sys/class/hidraw".as_ref()).into_iter().filter_map(hid_board);
    hid_boards.chain(serial_ports("/sys/class/tty".as_ref())).collect()
}

fn serial_ports(class: &Path) -> Vec<LikelyPort> {
    let names = names_in(class);
    let of_kind = |kinds: &'static [&str]| {
        names.iter().filter(|name| kinds.contains(&name.trim_end_matches(|c: char| c.is_ascii_digit())))
    };
    let attribute = |name: &str, path: &str| {
        fs::read_to_string(class.join(name).join(path)).ok().map(|text| one_line(&text))
    };
    let plugged_in = of_kind(&PLUGGED_IN).map(|name| {
        // The USB device is one step above the port of a board, and two above that of an adapter.
        let product =
            ["device/../product", "device/../../product"].iter().find_map(|path| attribute(name, path));
        (name, product.unwrap_or_else(|| "serial port".to_owned()))
    });
    // Linux makes a number of built-in ports whether or not they exist, and gives the missing ones the type 0.
    let built_in = of_kind(&BUILT_IN)
        .filter(|name| attribute(name, "type").is_some_and(|kind| kind != "0"))
        .map(|name| (name, "built-in serial port".to_owned()));
    let port = |(name, description)| LikelyPort { device: Path::new("/dev").join(name), description };
    plugged_in.chain(built_in).map(port).collect()
}

/// The names are sorted so that `ttyUSB10` follows `ttyUSB9`.
fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort_by(|one, other| (one.len(), one).cmp(&(other.len(), other)));
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ports_on_usb_come_first_and_terminals_and_missing_ports_are_left_out() {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in [
            ("tty/ttyS0/type", "4\n"),
            ("tty/ttyS1/type", "0\n"),
            ("tty/tty1/dev", ""),
            ("tty/ttyUSB10/dev", ""),
            ("tty/ttyACM0/dev", ""),
            ("usb/interface/class", ""),
            ("usb/product", "DGT e-Board\n"),
        ] {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        std::os::unix::fs::symlink("../../usb/interface", root.path().join("tty/ttyACM0/device")).unwrap();
        let ports = serial_ports(&root.path().join("tty"));
        let ports: Vec<_> =
            ports.iter().map(|port| format!("{}: {}", port.device.display(), port.description)).collect();
        assert_eq!(
            ports,
            ["/dev/ttyACM0: DGT e-Board", "/dev/ttyUSB10: serial port", "/dev/ttyS0: built-in serial port"]
        );
    }
}
