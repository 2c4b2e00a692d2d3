//! The keys of a board that say where it is plugged in, and the checks on boards that name the same port.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Board, Port};
use crate::board::{Address, ProtocolKind, Serial};

/// The ports and serial numbers of the boards so far. They are indexed so that a large file is quick to check.
#[derive(Default)]
pub(super) struct PortsInUse {
    devices: BTreeMap<PathBuf, Users>,
    serials: BTreeMap<Serial, u32>,
}

struct Users {
    /// This has the control lines that any of the boards has set.
    port: Port,
    first: u32,
    addresses: BTreeMap<Address, u32>,
}

impl PortsInUse {
    /// `protocol` is the one that the board's section names, even if it has no port.
    pub(super) fn take(&mut self, board: &Board, protocol: ProtocolKind) -> Result<(), String> {
        let number = board.number();
        if board.device().is_some_and(|device| device.as_os_str().is_empty()) {
            return Err(format!(
                "the device of board {number} is empty; name its port, or leave it out for a clock alone"
            ));
        }
        check_keys(board, protocol).map_err(|problem| format!("board {number} {problem}"))?;
        if let Some(port) = &board.port {
            self.take_port(number, port, board.address)?;
        }
        match board.serial.and_then(|serial| self.serials.insert(serial, number)) {
            Some(other) => {
                Err(format!("board {number} has the same serial as board {other}; give each its own"))
            }
            None => Ok(()),
        }
    }

    pub(super) fn board_on(&self, device: &Path) -> Option<u32> {
        self.devices.get(device).map(|users| users.first)
    }

    /// Gives a board on a bus the control lines that the other boards on that bus have set.
    pub(super) fn share_control_lines(&self, board: &mut Board) {
        if let Some(users) = board.address.and(board.device()).and_then(|device| self.devices.get(device)) {
            board.port = Some(users.port.clone());
        }
    }

    fn take_port(&mut self, number: u32, port: &Port, address: Option<Address>) -> Result<(), String> {
        let new = || Users { port: port.clone(), first: number, addresses: BTreeMap::new() };
        let users = self.devices.entry(port.device.clone()).or_insert_with(new);
        let first = users.first;
        if first != number && !(port.protocol.is_shared() && users.port.protocol == port.protocol) {
            return Err(format!(
                "board {number} has the same device as board {first}; give each its own or, if they are \
                 chained on one line, give each protocol = \"dgt-bus\" and its address"
            ));
        }
        if let Some(other) = address.and_then(|address| users.addresses.insert(address, number)) {
            return Err(format!("board {number} has the same address as board {other}; give each its own"));
        }
        for (key, shared, own) in
            [("dtr", &mut users.port.dtr, port.dtr), ("rts", &mut users.port.rts, port.rts)]
        {
            if own.is_some_and(|own| *shared.get_or_insert(own) != own) {
                return Err(format!(
                    "board {number} sets {key} unlike another board on its line; set it only once"
                ));
            }
        }
        Ok(())
    }
}

/// The error is written to follow "board 4".
fn check_keys(board: &Board, protocol: ProtocolKind) -> Result<(), String> {
    Err(if board.port.is_none() && protocol != ProtocolKind::default() {
        format!("has the protocol {protocol} but no device; name its port")
    } else if board.address.is_some() && !protocol.is_shared() {
        "has an address, which only a board on a bus has; add protocol = \"dgt-bus\", or remove it".to_owned()
    } else if board.address.is_none() && protocol.is_shared() {
        "is on a bus, and so needs an address; `boardkeeper identify` finds it".to_owned()
    } else if board.serial.is_some() && !protocol.has_serial_numbers() {
        format!("has a serial, by which a {} cannot be found; remove it", protocol.board_name())
    } else {
        return Ok(());
    })
}
