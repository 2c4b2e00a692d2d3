//! Which board is which: identifying them, swapped cables, a spare, and a reload.

use evdev::KeyCode;
use rustix::process::Signal;

use crate::rig::{Board, Hall, Keys, Process, assert_in_order, eventually, fails};

/// Boards 1 and 2 have the serial numbers 11 and 22, and a third port is spare.
fn hall_by_serial() -> (Hall, Board, Board) {
    let mut hall = Hall::new(0, "print.queue = 'none'\nspare_ports = ['board-3']");
    hall.configure(
        "[[board]]\nserial = 11\ndevice = 'board-1'\n[[board]]\nserial = 22\ndevice = 'board-2'\n",
    );
    let (one, two) = (Board::plug(&hall.port(1)).with_serial(11), Board::plug(&hall.port(2)).with_serial(22));
    hall.start();
    hall.await_status(1, "phase", "ready");
    hall.await_status(2, "phase", "ready");
    (hall, one, two)
}

#[test]
fn identify_writes_a_configuration_that_works() {
    let mut hall = Hall::new(0, "print.queue = 'none' # stays");
    let mut first = Board::plug_facing(&hall.port(3), true).with_serial(303);
    let (mut second, _spare) = (Board::plug(&hall.port(1)), Board::plug(&hall.port(2)).with_serial(202));
    let keys = Keys::plug(&hall.path("keys"));
    let mut identify = Process::start(
        &mut hall.command("identify board-1 board-2 board-3 absent --config config.toml --input keys"),
        &hall.path("said"),
    );
    hall.await_file("said", "lift a king on board 1");
    first.lift_a_king();
    hall.await_file("said", "press White's Draw? button on board 1");
    for key in [KeyCode::KEY_W, KeyCode::KEY_W, KeyCode::KEY_B] {
        keys.tap(key);
    }
    hall.await_file("said", "lift a king on board 2");
    first.lift_a_king();
    hall.await_file("said", "That board has its number");
    second.lift_a_king();
    hall.await_file("said", "press White's Draw? button on board 2");
    second.lift_a_king();
    hall.await_file("said", "lift a king on board 3");
    identify.signal(Signal::INT);
    assert!(identify.0.wait().unwrap().success());
    assert_in_order(
        &hall.read("said"),
        &[
            "absent",
            "3 boards",
            "serial number 00303",
            "is taken",
            "no serial number",
            "Wrote 2 boards",
            "1 and 2",
        ],
    );
    assert_in_order(&hall.read("config.toml"), &["# stays", "spare_ports", "board-2"]);

    hall.start();
    hall.await_status(1, "phase", "ready");
    hall.await_status(2, "phase", "ready");
    second.play("d4");
    first.play("e4 e5");
    hall.await_moves(1, "e4 e5");
    hall.await_moves(2, "d4");
    keys.tap(KeyCode::KEY_W);
    first.play("Nf3");
    hall.await_status(1, "draw_offer", "white");
    keys.tap(KeyCode::KEY_B);
    hall.await_status(1, "termination", "agreement");
}

#[test]
fn games_follow_their_boards_when_cables_are_swapped() {
    let (mut hall, mut one, mut two) = hall_by_serial();
    one.play("e4 e5");
    two.play("d4 d5");
    hall.await_moves(2, "d4 d5");
    one.swap_cables(&mut two);
    eventually(|| hall.read("daemon.log").matches("the board answers on").count(), |&found| found == 4);
    one.play("Nf3");
    two.play("c4");
    hall.await_moves(1, "e4 e5 Nf3");
    hall.await_moves(2, "d4 d5 c4");

    hall.daemon = None;
    one.swap_cables(&mut two);
    hall.start();
    for (board, number, reply, moves) in
        [(&mut one, 1, "Nc6", "e4 e5 Nf3 Nc6"), (&mut two, 2, "e6", "d4 d5 c4 e6")]
    {
        hall.await_status(number, "phase", "playing");
        board.play(reply);
        assert_eq!(hall.await_moves(number, moves)["attention"], "");
    }
}

#[test]
fn a_spare_takes_a_game_over_and_keeps_it_across_a_restart() {
    let (mut hall, mut one, _two) = hall_by_serial();
    one.play("e4 e5 Nf3");
    hall.await_moves(1, "e4 e5 Nf3");
    drop(one);
    let stopped = hall.await_status(1, "phase", "paused");
    assert!(fails(&mut hall.command("use-spare 1")).contains("no spare answers"));

    let mut spare = Board::plug_facing(&hall.port(3), true).with_serial(33);
    hall.await_file("daemon.log", "a spare with serial number 00033");
    assert_in_order(&hall.ask("use-spare 1"), &["00033", "resume 1"]);
    hall.await_status(1, "connected", true);
    assert!(fails(&mut hall.command("resume 1")).contains("e4"));
    spare.play("e4 e5 Nf3");
    let ready = hall.await_status(1, "hint", "");
    assert_eq!([&ready["phase"], &ready["black_ms"]], [&stopped["phase"], &stopped["black_ms"]]);
    hall.ask("resume 1");
    spare.play("Nc6");
    hall.await_moves(1, "e4 e5 Nf3 Nc6");

    hall.start();
    hall.await_status(1, "phase", "playing");
    spare.play("Bb5");
    assert_eq!(hall.await_moves(1, "e4 e5 Nf3 Nc6 Bb5")["game_id"], stopped["game_id"]);
}

#[test]
fn a_reload_adds_and_removes_boards_and_disturbs_no_game() {
    let (hall, mut one, mut two) = hall_by_serial();
    let mut three = Board::plug(&hall.port(3)).with_serial(33);
    one.play("e4");
    two.play("d4");
    hall.await_moves(2, "d4");
    let config = hall.read("config.toml");

    hall.configure("sreial = 33");
    assert_in_order(&fails(&mut hall.command("reload")), &["sreial", "nothing has changed"]);
    hall.write("config.toml", config.replace("serial = 22\ndevice = 'board-2'", "number = 3\nserial = 33"));
    assert_eq!(hall.ask("reload"), "Added: board 3.\nKept as it was until its game is over: board 2.\n");
    hall.await_status(3, "phase", "ready");
    for (board, number, last, moves) in
        [(&mut one, 1, "e5", "e4 e5"), (&mut two, 2, "d5", "d4 d5"), (&mut three, 3, "c4", "c4")]
    {
        board.play(last);
        let folder = hall.await_moves(number, moves)["folder"].as_str().unwrap().to_owned();
        assert!(!hall.read(&format!("{folder}/journal.jsonl")).contains("\"pause\""), "board {number}");
    }
    hall.ask("result 2 1-0");
    eventually(|| hall.status(2), serde_json::Value::is_null);
    assert!(hall.ask("results --all").contains(",1-0,"));

    hall.write("config.toml", config);
    hall.daemon.as_ref().unwrap().signal(Signal::HUP);
    hall.await_status(2, "connected", true);
    assert_eq!([&hall.status(2)["result"], &hall.status(1)["phase"]], ["1-0", "playing"]);
}
