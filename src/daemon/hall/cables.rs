//! Works out which links the boards need.

use std::collections::{BTreeMap, BTreeSet};

use super::calibration::PieceSets;
use crate::board::{Address, PieceSet};
use crate::config::{Board, Port, Settings};
use crate::daemon::links::{LinkPlan, Routing};

/// `running` are the boards that have a table, and `leaving` are those of them that were removed during a
/// game. Such a board keeps its port until that game is over.
pub fn plans<'a>(
    settings: &Settings,
    piece_sets: &PieceSets,
    running: impl Iterator<Item = &'a Board>,
    leaving: impl Iterator<Item = &'a Board>,
) -> Vec<LinkPlan> {
    let mut fixed: BTreeMap<Port, BTreeMap<Address, u32>> = BTreeMap::new();
    for board in running.filter(|board| board.serial.is_none()) {
        if let Some(port) = &board.port {
            fixed.entry(port.clone()).or_default().insert(board.address.unwrap_or_default(), board.number());
        }
    }
    // A line on which no board is read is opened all the same, so that it can be searched for spares.
    for line in settings.lines() {
        if fixed.keys().all(|port| port.device != line.device) {
            fixed.insert(line, BTreeMap::new());
        }
    }
    let kept = leaving.filter(|board| board.serial.is_some()).filter_map(|board| board.port.clone());
    let mut devices = BTreeSet::new();
    let searched =
        settings.searched_ports().into_iter().chain(kept).filter(|port| devices.insert(port.device.clone()));
    let fixed = fixed.into_iter().map(|(port, numbers)| {
        let piece_set = numbers.values().next().map(|&board| piece_sets.of(board)).unwrap_or_default();
        LinkPlan { port, routing: Routing::Fixed(numbers), piece_set }
    });
    let by_serial = |port| LinkPlan { port, routing: Routing::BySerial, piece_set: PieceSet::default() };
    fixed.chain(searched.map(by_serial)).collect()
}
