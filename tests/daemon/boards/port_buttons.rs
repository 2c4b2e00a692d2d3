//! Buttons on the input lines of a parallel and a serial port.

use std::fs;
use std::io::Write;
use std::process::Command;

use super::hall_without_boards;
use crate::rig::board::raw_terminal;
use crate::rig::{Board, Hall, Process, assert_in_order, eventually, sleep, succeeds};

/// These are the file and the two values that `rig/port_lines.rs` reads: at rest, and with the switch closed.
const BUSY: (&str, u16, u16) = ("parallel", 0x78, 0xf8);
const DSR: (&str, u16, u16) = ("serial", 0, 0x100);

fn set(hall: &Hall, file: &str, value: u16) {
    hall.write("next", value.to_string());
    fs::rename(hall.path("next"), hall.path(file)).unwrap();
}

fn press(hall: &Hall, (file, open, closed): (&str, u16, u16)) {
    for value in [closed, open] {
        set(hall, file, value);
        sleep(400);
    }
}

#[test]
fn identify_finds_switches_on_both_kinds_of_port_and_the_daemon_hears_them() {
    let mut hall = hall_without_boards();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/daemon/rig/port_lines.rs");
    succeeds(
        Command::new("rustc")
            .args(["--edition", "2024", "--crate-type", "cdylib", source, "-o"])
            .arg(hall.path("lines.so")),
    );
    let start = |hall: &Hall, words, log| {
        Process::start(hall.command(words).env("LD_PRELOAD", hall.path("lines.so")), &hall.path(log))
    };
    for (file, open, _) in [BUSY, DSR] {
        set(&hall, file, open);
    }
    std::os::unix::fs::symlink("/dev/null", hall.path("parport0")).unwrap();
    let (mut board, _serial_port) = (Board::plug(&hall.port(1)), raw_terminal(&hall.port(2)));

    let mut identify = start(
        &hall,
        "identify board-1 board-2 --input parport0 --input board-2 --config config.toml",
        "said",
    );
    hall.await_file("said", "lift a king on board 1");
    board.lift_a_king();
    for (player, switch) in [("White's", BUSY), ("Black's", DSR)] {
        hall.await_file("said", player);
        press(&hall, switch);
    }
    assert!(identify.0.wait().unwrap().success());
    assert_in_order(
        &hall.read("config.toml"),
        &["near.draw", "parport0", "busy", "far.draw", "board-2", "dsr"],
    );

    hall.daemon = Some(start(&hall, "run --config config.toml", "daemon.log"));
    hall.await_status(1, "phase", "ready");
    board.play("e4");
    hall.await_moves(1, "e4");

    // While a named pipe stands in for the file, reading the port's lines hangs, as it does with a failing adapter.
    succeeds(Command::new("mkfifo").args([hall.path("next")]));
    fs::rename(hall.path("next"), hall.path(DSR.0)).unwrap();
    let mut hanging_read = fs::File::options().write(true).open(hall.path(DSR.0)).unwrap();
    board.play("e5");
    hall.await_moves(1, "e4 e5");
    set(&hall, DSR.0, DSR.1);
    write!(hanging_read, "{}", DSR.1).unwrap();
    drop(hanging_read);

    press(&hall, BUSY);
    board.play("Nf3");
    hall.await_status(1, "draw_offer", "white");
    press(&hall, DSR);
    eventually(|| hall.status(1), |status| status["termination"] == "agreement");
}
