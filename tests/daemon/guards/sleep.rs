//! The computer is kept awake during games. The hall's private bus stands in for the system bus.

use std::fs;
use std::process::Command;

use crate::rig::{Bus, Hall, OPEN_POLICY, Process, eventually, sleep};

const BOTH: &str = "sleep:handle-lid-switch boardkeeper block";

fn start_logind(hall: &Hall, refused: &str) -> Process {
    hall.write("refused", refused);
    fs::remove_dir_all(hall.path("inhibitors")).ok();
    let mut logind = Command::new("/usr/bin/python3");
    logind.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/daemon/rig/logind.py")).arg(&hall.bus.address);
    let logind = Process::start(logind.current_dir(hall.folder.path()), &hall.path("logind.log"));
    eventually(|| (hall.path("inhibitors").exists(), hall.read("logind.log")), |(is_up, _)| *is_up);
    logind
}

#[track_caller]
fn await_inhibitors(hall: &Hall, expected: &[&str]) {
    let held = || -> Vec<_> {
        let names = fs::read_dir(hall.path("inhibitors")).unwrap().map(|entry| entry.unwrap().file_name());
        names.map(|name| name.to_str().unwrap().split(" #").next().unwrap().to_owned()).collect()
    };
    eventually(held, |held| held == expected);
}

fn two_clocks() -> Hall {
    let mut hall = Hall::new(0, "print.queue = 'none'");
    hall.configure("[[board]]\n[[board]]");
    hall.start();
    hall.await_status(2, "phase", "ready");
    hall
}

/// Returns whether the doctor found no fault, and its line about sleep.
fn doctor_on_sleep(hall: &Hall) -> (bool, String) {
    let output = hall.command("doctor --config config.toml").output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    (output.status.success(), report.lines().find(|line| line.contains(" sleep: ")).unwrap().to_owned())
}

#[test]
fn sleep_and_the_lid_are_blocked_until_the_last_game_ends() {
    let hall = two_clocks();
    let _logind = start_logind(&hall, "");
    assert!(matches!(doctor_on_sleep(&hall), (true, line) if line.contains("lets this user block sleep")));
    await_inhibitors(&hall, &[]);
    hall.ask("start --all");
    await_inhibitors(&hall, &[BOTH]);
    hall.ask("result 1 1-0");
    hall.ask("pause 2");
    sleep(1500);
    await_inhibitors(&hall, &[BOTH]);
    hall.ask("result 2 0-1");
    await_inhibitors(&hall, &[]);
}

#[test]
fn the_inhibitor_is_taken_when_logind_comes_late_and_after_each_restart() {
    let mut hall = two_clocks();
    assert!(matches!(doctor_on_sleep(&hall), (true, line) if line.contains("logind is not running")));
    hall.ask("start 1");
    hall.await_file("daemon.log", "logind is not running");
    for _ in 0..2 {
        let _logind = start_logind(&hall, "");
        await_inhibitors(&hall, &[BOTH]);
    }
    hall.bus.process = None;
    hall.bus = Bus::start(hall.folder.path(), OPEN_POLICY);
    let _logind = start_logind(&hall, "");
    await_inhibitors(&hall, &[BOTH]);
    assert_eq!(hall.await_status(1, "phase", "playing")["attention"], "");
}

#[test]
fn a_refusal_is_reported_and_sleep_alone_is_blocked_if_that_is_allowed() {
    let hall = two_clocks();
    let _logind = start_logind(&hall, "handle-lid-switch");
    let (is_well, line) = doctor_on_sleep(&hall);
    assert!(
        !is_well && line.starts_with("FAULT") && line.contains("(Permission denied); install polkitd"),
        "{line}"
    );
    hall.ask("start 1");
    hall.await_file("daemon.log", "logind refuses");
    await_inhibitors(&hall, &["sleep boardkeeper block"]);
    hall.write("refused", "");
    await_inhibitors(&hall, &[BOTH]);
}
