//! A newcomer's first minutes.

use std::process::Command;

use crate::rig::{Board, Browser, Cups, Hall, LAPTOP, Process, assert_in_order, eventually, link_in};

/// Makes a command for a user who has a home folder and no bus.
fn newcomers(hall: &Hall, words: &str) -> Command {
    let mut command = hall.command(words);
    command.env("HOME", hall.path("home")).env_remove("XDG_DATA_HOME").env("USER", "vera");
    for bus in ["DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"] {
        command.env(bus, format!("unix:path={}", hall.path("no-bus").display()));
    }
    command
}

#[test]
fn a_port_is_all_that_a_first_game_needs_and_printing_is_turned_on_from_the_page() {
    let hall = Hall::new(0, "");
    let mut board = Board::plug(&hall.port(1));
    let daemon = Process::start(&mut newcomers(&hall, "run board-1"), &hall.path("daemon.log"));
    let printed = hall.await_file("daemon.log", "Press Ctrl-C");
    assert_in_order(&printed, &["Keeping 1 board", "home/.local/share/boardkeeper/games", "/sign-in/"]);
    let browser = Browser::start(hall.folder.path());
    let page = browser.open(&link_in(&printed), LAPTOP);
    page.sees("1 ready");
    board.play("f3 e5 g4 Qh4");
    page.sees("Black gave checkmate");
    eventually(
        || newcomers(&hall, "log 1").output().unwrap().stdout,
        |log| String::from_utf8_lossy(log).contains("Sheets saved"),
    );

    let cups = Cups::start(hall.folder.path());
    page.tap("Set up");
    page.type_into("Print the scoresheets", "On hall");
    page.tap("Save printing");
    page.sees("Saved.");
    page.tap("Hall");
    // Nobody has to clear the board for the next game.
    board.set_up();
    page.sees("1 ready");
    board.play("e4 f6 d4 g5 Qh5");
    page.sees("White gave checkmate");
    eventually(|| cups.completed(), |&jobs| jobs == 3);
    assert!(daemon.terminate());
    assert_eq!(cups.documents().len(), 3);
}

#[test]
fn with_no_port_and_no_configuration_a_newcomer_is_told_what_to_do() {
    let hall = Hall::new(0, "");
    for words in ["run", "doctor"] {
        // The system's configuration is hidden, in case this computer has one.
        let hide = "[ ! -d /etc/boardkeeper ] || exec unshare -rm sh -c 'mount -t tmpfs none /etc/boardkeeper && exec \"$0\" \"$1\"' \"$0\" \"$1\"; exec \"$0\" \"$1\"";
        let output = Command::new("sh").args(["-c", hide, crate::rig::BINARY, words]).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_in_order(
            &said,
            &["port", "boardkeeper run /dev/", "boardkeeper demo", "there is no configuration"],
        );
        assert_eq!(output.status.code(), Some(1));
    }
    assert!(
        crate::rig::fails(&mut newcomers(&hall, "run board-1"))
            .contains("there is no board-1; plug the board in")
    );
}

#[test]
fn the_demo_has_something_to_attend_to_and_stays_for_whoever_has_signed_in() {
    let hall = Hall::new(0, "");
    let browser = Browser::start(hall.folder.path());
    let demo = Process::start(&mut newcomers(&hall, "demo --out . --boards 8"), &hall.path("daemon.log"));
    let page = browser.open(&link_in(&hall.await_file("daemon.log", "Move ")), LAPTOP);
    page.sees("2 for the arbiter");
    page.sees("the pieces are right again");
    page.inspect("demo");
    hall.await_file("daemon.log", "Press Ctrl-C");
    page.tap_in("Board 2", "Illegal move: give Black 1 minute");
    page.confirm("Give the penalty");
    page.sees("Paused by the arbiter");
    page.tap_in("Board 2", "Resume");
    page.tap_in("Board 3", "Resume");
    page.sees("2 playing");
    assert!(demo.terminate());
}
