//! What a client of the bus hears about the clocks.

use std::process::Command;

use serde_json::Value;

use crate::rig::{Hall, NAME, Process, eventually, succeeds};

const RUNNING_PROPERTIES: [&str; 7] =
    ["BlackBlockMoves", "BlackMs", "BlackPeriods", "MoveMs", "WhiteBlockMoves", "WhiteMs", "WhitePeriods"];

/// Writes every message on the bus to the file `heard`.
fn listen(hall: &Hall) -> Process {
    let mut monitor = Command::new("busctl");
    monitor.arg(format!("--address={}", hall.bus.address)).args(["--json=short", "monitor"]);
    let monitor = Process::start(&mut monitor, &hall.path("heard"));
    eventually(|| (hall.status(1), hall.read("heard")), |(_, heard)| heard.contains("GetAll"));
    monitor
}

/// The arguments of each signal of this name that has been heard from board 1.
fn heard(hall: &Hall, member: &str) -> Vec<Value> {
    let messages = hall.read("heard");
    let messages = messages.lines().filter_map(|line| line.parse::<Value>().ok());
    messages
        .filter(|message| message["member"] == member && message["path"] == "/org/boardkeeper/boards/1")
        .map(|message| message["payload"]["data"].clone())
        .collect()
}

#[test]
fn clients_are_told_not_to_cache_the_clocks_and_still_hear_them_switch() {
    let (hall, mut board) = Hall::ready("print.queue = 'none'");
    let mut introspect = Command::new("busctl");
    introspect.arg(format!("--address={}", hall.bus.address));
    let table = succeeds(introspect.args(["introspect", NAME, "/org/boardkeeper/boards/1"]));
    let uncached: Vec<_> = table
        .lines()
        .filter(|line| line.contains(" property ") && !line.contains("emits-change"))
        .filter_map(|line| line.strip_prefix('.')?.split(' ').next())
        .collect();
    assert_eq!(uncached, RUNNING_PROPERTIES);

    let _monitor = listen(&hall);
    board.play("e4 e5");
    let switch = eventually(
        || heard(&hall, "PropertiesChanged").into_iter().find(|signal| signal[1]["Moves"]["data"][1] == "e5"),
        Option::is_some,
    );
    let changes = &switch.unwrap()[1];
    assert!(RUNNING_PROPERTIES.iter().all(|name| changes[name]["data"].is_i64()), "{changes}");
}
