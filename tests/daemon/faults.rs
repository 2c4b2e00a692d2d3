//! The daemon survives what can happen in a hall, such as crashes and failing disks.

mod devices;
mod floods;
mod lost_journals;

use std::fs;
use std::os::unix::net::UnixDatagram;
use std::process::Command;
use std::time::Duration;

use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, prlimit};
use rustix::termios::{Action, tcflow};
use serde_json::json;

use crate::rig::board::raw_terminal;
use crate::rig::{BINARY, Board, Bus, Hall, OPEN_POLICY, Process, eventually, fails, sleep, succeeds};

const NO_PRINTER: &str = "print.queue = 'none'";

#[test]
fn a_stopped_terminal_costs_lines_of_the_log_and_holds_up_no_game() {
    let mut hall = Hall::new(1, NO_PRINTER);
    let (mut board, (screen, terminal)) = (Board::plug(&hall.port(1)), raw_terminal(&hall.path("terminal")));
    tcflow(&terminal, Action::OOff).unwrap();
    let daemon = hall.command("run --config config.toml").stderr(terminal.try_clone().unwrap()).spawn();
    hall.daemon = Some(Process(daemon.unwrap()));
    hall.await_status(1, "phase", "ready");
    board.play("e4 e5");
    hall.await_moves(1, "e4 e5");

    tcflow(&terminal, Action::OOn).unwrap();
    rustix::fs::fcntl_setfl(&screen, rustix::fs::OFlags::empty()).unwrap();
    let mut log = fs::File::create(hall.path("shown")).unwrap();
    std::thread::spawn(move || std::io::copy(&mut &screen, &mut log));
    hall.ask("pause 1");
    hall.await_file("shown", "The log was not being read, so it lacks");
    hall.await_file("shown", "paused");
}

#[test]
fn a_pulled_cable_pauses_one_board_and_the_other_plays_on() {
    let mut hall = Hall::new(2, NO_PRINTER);
    let (mut first, mut second) = (Board::plug(&hall.port(1)), Board::plug(&hall.port(2)));
    hall.start();
    hall.await_status(1, "phase", "ready");
    hall.await_status(2, "phase", "ready");
    first.play("e4");
    hall.await_moves(1, "e4");
    first.unplug();
    assert_eq!(hall.await_words(1, "attention", "check its cable")["phase"], "paused");
    second.play("d4 d5");
    hall.await_moves(2, "d4 d5");
    first.play("c5 Nf3");
    first.replug();
    assert_eq!(hall.await_moves(1, "e4 c5 Nf3")["phase"], "playing");
}

#[test]
fn no_flag_falls_in_a_silence_or_a_suspend() {
    let (hall, mut board) = Hall::ready(NO_PRINTER);
    board.play("e4");
    hall.await_moves(1, "e4");
    hall.ask("set-time 1 black 2.5s");
    board.set_silent(true);
    assert!(hall.await_status(1, "phase", "paused")["black_ms"].as_i64() > Some(0));
    hall.ask("set-time 1 black 5s");
    board.set_silent(false);
    hall.await_status(1, "phase", "playing");

    let daemon = hall.daemon.as_ref().unwrap();
    daemon.signal(Signal::STOP);
    sleep(6000);
    board.play("e5");
    daemon.signal(Signal::CONT);
    let status = hall.await_moves(1, "e4 e5");
    assert_eq!(status["result"], "*");
    assert_eq!(
        succeeds(hall.command("log").arg(hall.game_folder(1))).matches("Incident (outage):").count(),
        2
    );
}

#[test]
fn the_bus_may_come_late_and_restart() {
    let mut hall = Hall::new(1, NO_PRINTER);
    let mut board = Board::plug(&hall.port(1));
    hall.bus.process = None;
    hall.start();
    eventually(|| hall.read("daemon.log"), |log| log.contains("cannot answer on") && log.contains("ready"));
    for (moves, all) in [("e4 e5", "e4 e5"), ("Nf3 Nc6", "e4 e5 Nf3 Nc6")] {
        board.play(moves);
        hall.bus = Bus::start(hall.folder.path(), OPEN_POLICY);
        assert_eq!(hall.await_moves(1, all)["phase"], "playing");
        hall.bus.process = None;
    }
}

#[test]
fn a_second_daemon_is_refused() {
    let (hall, _board) = Hall::ready(NO_PRINTER);
    assert!(
        fails(&mut hall.command("run --config config.toml --bus none"))
            .contains("another boardkeeper is using")
    );
    fs::write(hall.path("other.toml"), hall.read("config.toml").replace("/state'", "/other'")).unwrap();
    assert!(
        fails(&mut hall.command("run --config other.toml")).contains("another boardkeeper already answers")
    );
    assert_eq!(hall.status(1)["phase"], "ready");
}

#[test]
fn systemd_hears_of_readiness_life_and_a_clean_stop() {
    let mut hall = Hall::new(1, NO_PRINTER);
    let mut board = Board::plug(&hall.port(1));
    let socket = UnixDatagram::bind(hall.path("notify")).unwrap();
    socket.set_read_timeout(Some(Duration::from_mins(1))).unwrap();
    // The watchdog's variables name the process they are meant for.
    let mut run = Command::new("sh");
    run.args(["-c", "WATCHDOG_PID=$$ exec \"$0\" run --config config.toml", BINARY])
        .current_dir(hall.folder.path());
    let daemon = Process::start(
        run.env("DBUS_SYSTEM_BUS_ADDRESS", &hall.bus.address)
            .env("NOTIFY_SOCKET", hall.path("notify"))
            .env("WATCHDOG_USEC", "15000000"),
        &hall.path("daemon.log"),
    );
    let await_word = |word: &str| {
        let mut buffer = [0; 256];
        eventually(
            || {
                socket
                    .recv(&mut buffer)
                    .map(|count| String::from_utf8_lossy(&buffer[..count]).into_owned())
                    .unwrap()
            },
            |text| text.contains(word),
        );
    };
    ["READY=1", "WATCHDOG=1", "WATCHDOG=1"].into_iter().for_each(await_word);
    hall.await_status(1, "phase", "ready");
    board.play("e4 e5");
    hall.await_moves(1, "e4 e5");
    std::thread::scope(|scope| {
        scope.spawn(|| await_word("STOPPING=1"));
        assert!(daemon.terminate());
    });
    hall.start();
    assert_eq!(hall.await_status(1, "phase", "playing")["moves"], json!(["e4", "e5"]));
}

#[test]
fn after_a_reboot_the_game_waits_for_the_arbiter() {
    let (mut hall, mut board) = Hall::ready(NO_PRINTER);
    board.play("e4 e5");
    hall.await_moves(1, "e4 e5");
    hall.daemon.take().unwrap().terminate();
    // Without the heartbeat nothing says that this is the same boot.
    fs::remove_file(hall.path("state/heartbeat")).unwrap();
    hall.start();
    assert_eq!(hall.await_words(1, "attention", "resume when the players are ready")["phase"], "paused");
    assert!(hall.ask("resume 1").contains("playing; White to move after 1...e5"));
}

#[test]
fn a_torn_journal_is_mended_and_a_damaged_one_costs_no_other_game() {
    let mut hall = Hall::new(2, NO_PRINTER);
    let mut boards = [1, 2].map(|number| Board::plug(&hall.port(number)));
    hall.start();
    let journals = [1, 2].map(|number| {
        hall.await_status(number, "phase", "ready");
        boards[number as usize - 1].play("e4 e5");
        hall.await_moves(number, "e4 e5");
        hall.game_folder(number).join("journal.jsonl")
    });
    hall.daemon.take().unwrap().terminate();
    fs::write(&journals[0], fs::read_to_string(&journals[0]).unwrap() + "{\"crc\":\"12").unwrap();
    let damaged = fs::read_to_string(&journals[1]).unwrap().replace("e2e4", "e2e3");
    fs::write(&journals[1], &damaged).unwrap();

    hall.start();
    hall.await_status(1, "phase", "playing");
    boards[0].play("Nf3");
    hall.await_moves(1, "e4 e5 Nf3");
    let attention =
        hall.await_words(2, "attention", "damaged at line 2")["attention"].as_str().unwrap().to_owned();
    let trace = std::path::Path::new(attention.split_once("replay ").unwrap().1.trim_end_matches('`'));
    assert_eq!(fs::read_to_string(trace.with_file_name("journal.jsonl")).unwrap(), damaged);
    assert!(succeeds(hall.command("replay").arg(trace)).contains("e5"));
    hall.start();
    hall.await_moves(1, "e4 e5 Nf3");
}

/// Calls `harm`, plays a game to mate, and then calls `heal`.
fn survives_a_disk<T>(complaint: &str, harm: impl FnOnce(&Hall) -> T, heal: impl FnOnce(&Hall, T)) {
    let (mut hall, mut board) = Hall::ready(NO_PRINTER);
    board.play("f3");
    hall.await_moves(1, "f3");
    let harmed = harm(&hall);
    board.play("e5 g4 Qh4");
    hall.await_status(1, "result", "0-1");
    hall.await_words(1, "attention", complaint);
    heal(&hall, harmed);
    hall.await_status(1, "attention", "");
    hall.await_status(1, "printing", "saved");
    hall.start();
    assert_eq!(hall.await_moves(1, "f3 e5 g4 Qh4#")["phase"], "finished");
    assert!(succeeds(hall.command("replay").arg(hall.game_folder(1).join("game.trace"))).contains("Qh4#"));
}

fn limit_file_size(hall: &Hall, bytes: Option<u64>) {
    let daemon = Pid::from_child(&hall.daemon.as_ref().unwrap().0);
    prlimit(Some(daemon), Resource::Fsize, Rlimit { current: bytes, ..getrlimit(Resource::Fsize) }).unwrap();
}

/// Makes each of the daemon's syncs do as `how` says.
fn tamper_with_syncs(hall: &Hall, how: &str) -> Process {
    let mut strace = Command::new("strace");
    strace.args(["-f", "-e", "trace=fdatasync", "-e"]).arg(format!("inject=fdatasync:{how}"));
    let strace = Process::start(
        strace.arg("-p").arg(hall.daemon.as_ref().unwrap().0.id().to_string()),
        &hall.path("strace.log"),
    );
    eventually(|| hall.read("strace.log"), |log| log.contains("fdatasync("));
    strace
}

#[test]
fn a_full_disk_loses_nothing() {
    // A little is left, so that a line is cut in the middle.
    let fill = |hall: &Hall| {
        let journal = hall.game_folder(1).join("journal.jsonl");
        limit_file_size(
            hall,
            Some(
                eventually(|| fs::metadata(&journal).map_or(0, |file| file.len()), |&length| length > 0) + 30,
            ),
        );
    };
    survives_a_disk("play goes on from memory", fill, |hall, ()| {
        limit_file_size(hall, getrlimit(Resource::Fsize).current);
    });
}

#[test]
fn a_failing_disk_loses_nothing() {
    survives_a_disk(
        "Input/output error",
        |hall| tamper_with_syncs(hall, "error=EIO"),
        |_, strace| strace.signal(Signal::KILL),
    );
}

#[test]
fn a_slow_disk_holds_up_no_ruling_for_long() {
    survives_a_disk(
        "the disk is slow",
        |hall| tamper_with_syncs(hall, "delay_enter=5s"),
        |_, strace| strace.signal(Signal::KILL),
    );
}

#[test]
fn the_hall_is_paused_and_resumed_while_an_edit_waits_for_the_disk() {
    let (hall, _board) = Hall::ready(NO_PRINTER);
    hall.ask("start 1");
    let strace = tamper_with_syncs(&hall, "delay_enter=1000s");
    let _edit = Process::start(&mut hall.command("edit 1 --white Late"), &hall.path("edit.log"));
    // Nothing shows that the edit has arrived. If it comes late, the test only proves less.
    sleep(500);
    assert_eq!(hall.ask("pause --all"), "Paused 1 board: 1.\n");
    assert_eq!(hall.ask("resume --all"), "Resumed 1 board: 1.\n");
    drop(strace);
    hall.await_status(1, "white", "Late");
}
