//! Works out on which of this computer's ports the boards of a failed computer now are.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::cluster::Wiring;
use crate::config::{Board, Found, Settings};
use crate::text::counted;
use crate::workflows::together::boards_in_words;

/// The boards that shared one port.
struct Cable<'a> {
    device: Option<&'a Path>,
    boards: Vec<(u32, &'a Wiring)>,
}

/// `ports` has one port for each cable, in the order of the boards' numbers. If it is empty, a cable is expected on
/// the port with the name that it had, or on a spare port if its board is known by its serial number.
pub fn rewire(
    boards: &BTreeMap<u32, Wiring>,
    ports: &[PathBuf],
    settings: &Settings,
    exists: impl Fn(&Path) -> bool,
) -> Result<BTreeMap<u32, Found>, String> {
    let cables = cables_of(boards);
    let own_board_on =
        |port: &Path| settings.boards.iter().find(|board| board.device() == Some(port)).map(Board::number);
    let ports = if ports.is_empty() {
        guess_ports(&cables, settings, |port| exists(port) && own_board_on(port).is_none())
    } else {
        ports.to_vec()
    };
    if ports.len() != cables.len() {
        let order: Vec<_> = cables
            .iter()
            .map(|cable| boards_in_words(&cable.boards.iter().map(|&(board, _)| board).collect::<Vec<_>>()))
            .collect();
        return Err(match &order[..] {
            [] => "this computer has all of those boards in its configuration already, so name no port"
                .to_owned(),
            _ => format!(
                "plug its boards into this computer, and name {} for them, in this order: {}",
                counted(order.len() as u64, "port"),
                order.join("; ")
            ),
        });
    }
    for (place, port) in ports.iter().enumerate() {
        let name = port.display();
        match own_board_on(port) {
            Some(board) => return Err(format!("board {board} is on {name} already; name another port")),
            None if !exists(port) => return Err(format!("there is no {name}; plug the boards in first")),
            None if ports[..place].contains(port) => {
                return Err(format!("{name} is named twice; name each port once"));
            }
            None => {}
        }
    }
    let mut found = BTreeMap::new();
    for (cable, device) in cables.iter().zip(ports) {
        for &(board, &Wiring { protocol, address, serial, .. }) in &cable.boards {
            if let Some(own) = settings.boards.iter().find(|own| serial.is_some() && own.serial == serial) {
                return Err(format!(
                    "board {} here has the serial number of board {board}; remove it first",
                    own.number()
                ));
            }
            found.insert(board, Found { device: device.clone(), protocol, address, serial });
        }
    }
    Ok(found)
}

fn cables_of(boards: &BTreeMap<u32, Wiring>) -> Vec<Cable<'_>> {
    let mut cables: Vec<Cable> = Vec::new();
    for (&board, wiring) in boards {
        let device = wiring.device.as_deref();
        match cables.iter_mut().find(|cable| device.is_some() && cable.device == device) {
            Some(cable) => cable.boards.push((board, wiring)),
            None => cables.push(Cable { device, boards: vec![(board, wiring)] }),
        }
    }
    cables
}

/// A cable for which there is no port is left out.
fn guess_ports(cables: &[Cable], settings: &Settings, is_free: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let is_a_cables_own = |port: &Path| cables.iter().any(|cable| cable.device == Some(port));
    let mut spares = settings
        .spare_ports
        .iter()
        .map(PathBuf::as_path)
        .filter(|port| is_free(port) && !is_a_cables_own(port));
    let port = |cable: &Cable| {
        let has_serial = cable.boards.iter().all(|(_, wiring)| wiring.serial.is_some());
        cable
            .device
            .filter(|device| is_free(device))
            .or_else(|| has_serial.then(|| spares.next())?)
            .map(Path::to_owned)
    };
    cables.iter().filter_map(port).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::ProtocolKind;

    #[test]
    fn each_cable_gets_a_port_and_none_of_this_computers_boards_loses_its_own() {
        let settings = Settings::parse("spare_ports = ['spare']\n[[board]]\ndevice = 'usb0'").unwrap();
        let wiring = |device: &str, address: Option<&str>, serial: Option<&str>| Wiring {
            device: Some(device.into()),
            protocol: ProtocolKind::default(),
            address: address.map(|text| text.parse().unwrap()),
            serial: serial.map(|text| text.parse().unwrap()),
        };
        let boards = [
            (5, wiring("line", Some("10"), None)),
            (6, wiring("usb0", None, Some("12345"))),
            (7, wiring("line", Some("11"), None)),
        ]
        .into();
        let outcome = |ports: &str| {
            let ports: Vec<_> = ports.split_whitespace().map(PathBuf::from).collect();
            let found = rewire(&boards, &ports, &settings, |port| port != "missing");
            found.map_or_else(
                |error| error,
                |found| {
                    found.values().map(|board| board.device.to_str().unwrap()).collect::<Vec<_>>().join(" ")
                },
            )
        };
        for (ports, expected) in [
            ("", "line spare line"),
            ("a b", "a b a"),
            ("a", "name 2 ports for them, in this order: boards 5 and 7; board 6"),
            ("a usb0", "board 1 is on usb0 already"),
            ("a a", "named twice"),
            ("a missing", "there is no missing"),
        ] {
            assert!(outcome(ports).contains(expected), "{ports}: {}", outcome(ports));
        }
    }
}
