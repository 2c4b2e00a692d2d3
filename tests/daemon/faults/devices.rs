//! Ports and button devices that block, or that come back under another name.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::NO_PRINTER;
use crate::rig::{Board, Hall, Keys, Process, assert_in_order, eventually};

/// Makes each `call` that the daemon makes on one of `devices` block until the returned process is dropped.
fn block(hall: &Hall, call: &str, devices: &[PathBuf]) -> Process {
    let mut strace = Command::new("strace");
    strace.args(["-f", "-e", &format!("trace={call}"), "-e", &format!("inject={call}:delay_enter=1000s")]);
    for device in devices {
        strace.arg("-P").arg(device);
    }
    strace.arg("-p").arg(hall.daemon.as_ref().unwrap().0.id().to_string());
    let strace = Process::start(&mut strace, &hall.path("strace.log"));
    hall.await_file("strace.log", "attached");
    strace
}

/// Board 1 has a fixed port, and is the one that plays on. Board 2 has a fixed port and buttons.
/// Board 3 is found by its serial number, and a spare is on the fourth port.
fn hall_with_every_kind_of_device() -> (Hall, [Board; 4], Keys) {
    let mut hall = Hall::new(2, &format!("{NO_PRINTER}\nspare_ports = ['board-4']"));
    hall.configure("near.draw = { input = 'keys' }\n[[board]]\nserial = 33\ndevice = 'board-3'\n");
    let boards = [1, 2, 3, 4].map(|number| Board::plug(&hall.port(number)).with_serial(11 * number));
    let keys = Keys::plug(&hall.path("keys"));
    hall.start();
    (1..=3).for_each(|board| drop(hall.await_status(board, "phase", "ready")));
    hall.await_file("daemon.log", "a spare with serial number 00044");
    (hall, boards, keys)
}

fn assert_that_play_goes_on(hall: &Hall, board: &mut Board) {
    board.play("e4 e5");
    assert_eq!(hall.await_moves(1, "e4 e5")["attention"], "");
    hall.ask("new-game 2 --white Answered");
}

#[test]
fn a_device_that_blocks_as_it_is_closed_holds_up_no_board() {
    let (hall, [mut first, others @ ..], _keys) = hall_with_every_kind_of_device();
    let devices =
        ["board-2", "board-3", "board-4", "keys"].map(|name| hall.path(name).canonicalize().unwrap());
    let _strace = block(&hall, "close", &devices);
    for board in &others {
        board.set_silent(true);
    }
    hall.write("config.toml", hall.read("config.toml").replace("near.draw", "# near.draw"));
    hall.ask("reload");
    eventually(|| hall.read("strace.log"), |log| log.matches("close(").count() >= devices.len());
    assert_that_play_goes_on(&hall, &mut first);
}

#[test]
fn a_device_that_blocks_as_it_is_opened_holds_up_no_board() {
    let (hall, [mut first, others @ ..], _keys) = hall_with_every_kind_of_device();
    others.iter().for_each(Board::unplug);
    hall.await_status(2, "connected", false);
    let devices = [hall.port(2), "board-3".into(), "board-4".into(), "pedal".into()];
    let _strace = block(&hall, "open,openat", &devices);
    hall.write("config.toml", hall.read("config.toml").replace("'keys'", "'pedal'"));
    hall.ask("reload");
    let blocked =
        |log: &String| devices.iter().all(|device| log.contains(&format!("{}\", O_", device.display())));
    eventually(|| hall.read("strace.log"), blocked);
    assert_that_play_goes_on(&hall, &mut first);
}

fn link(to: &Path, from: &Path) {
    fs::create_dir_all(from.parent().unwrap()).unwrap();
    fs::remove_file(from).ok();
    symlink(to, from).unwrap();
}

/// Plugs a board into a socket, with the links that udev would make. The last board to be plugged in
/// takes the link in `by-id`.
fn plug_into_socket(hall: &Hall, socket: &str, kernel_name: &Path) -> Board {
    let by_path = hall.path("serial/by-path").join(socket);
    fs::create_dir_all(by_path.parent().unwrap()).unwrap();
    let board = Board::plug(&by_path);
    link(&by_path, kernel_name);
    link(&by_path, &hall.path("serial/by-id/usb-board"));
    board
}

#[test]
fn a_board_is_followed_by_its_socket_when_another_takes_its_other_names() {
    let mut hall = Hall::new(1, NO_PRINTER);
    let mut board = plug_into_socket(&hall, "usb-1", &hall.port(1));
    hall.start();
    hall.await_status(1, "phase", "ready");
    board.play("e4");
    hall.await_moves(1, "e4");
    let mut other = plug_into_socket(&hall, "usb-2", &hall.port(1));
    other.play("e4 c5");
    board.unplug();
    hall.await_status(1, "phase", "paused");
    board.play("e5");
    board.replug();
    assert_eq!(hall.await_moves(1, "e4 e5")["phase"], "playing");
    assert_eq!(other.requests(), [0; 0]);
}

#[test]
fn identify_writes_the_link_of_the_socket_and_the_daemon_warns_of_a_shared_link() {
    let mut hall = Hall::new(0, NO_PRINTER);
    let boards = [1, 2].map(|number| plug_into_socket(&hall, &format!("usb-{number}"), &hall.port(number)));
    let command = "identify board-1 serial/by-id/usb-board --config config.toml --no-buttons";
    let mut identify = Process::start(&mut hall.command(command), &hall.path("said"));
    for (board, number) in boards.iter().zip(1..) {
        hall.await_file("said", &format!("lift a king on board {number}"));
        board.lift_a_king();
    }
    assert!(identify.0.wait().unwrap().success());
    assert_in_order(&hall.read("config.toml"), &["serial/by-path/usb-1", "serial/by-path/usb-2"]);

    hall.write("config.toml", hall.read("config.toml").replace("by-path/usb-2", "by-id/usb-board"));
    hall.start();
    hall.await_status(2, "phase", "ready");
    assert_in_order(
        &hall.read("daemon.log"),
        &["usb-board can lead to another board", "by-path/usb-2 instead"],
    );
}
