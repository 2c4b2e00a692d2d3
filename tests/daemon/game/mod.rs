//! Games from the first move to the sheets.

mod mishaps;
mod replayed;

use std::fs;
use std::process::Command;

use evdev::KeyCode;
use serde_json::{Value, json};

use crate::rig::{Board, Cups, Hall, Keys, NAME, Process, eventually, pdf_text, sleep, succeeds};

#[test]
fn a_game_is_played_drawn_over_the_bus_and_printed_three_times() {
    let mut hall = Hall::new(1, "event.name = 'Winter Open'\ngame.time_control = '5+3'");
    let cups = Cups::start(hall.folder.path());
    let mut board = Board::plug(&hall.port(1));
    hall.start();
    hall.await_status(1, "phase", "ready");
    let mut monitor = Command::new("busctl");
    monitor.arg(format!("--address={}", hall.bus.address)).args(["--json=short", "monitor", NAME]);
    let _monitor = Process::start(&mut monitor, &hall.path("signals"));
    eventually(|| (hall.status(1), hall.read("signals")).1, |heard| heard.contains("GetAll"));

    let options =
        ["NewGame", "a{sv}", "3", "white", "s", "Белые", "black", "s", "Đen", "white_rating", "u", "2010"];
    succeeds(&mut hall.busctl("call", "Arbiter1", &options));
    board.play("d4 d5");
    hall.await_moves(1, "d4 d5");
    succeeds(&mut hall.busctl("call", "Player1", &["PressDraw", "s", "white"]));
    board.send(&[0x13, 0x8e, 0x00, 0xff]);
    board.play("c4");
    let status = hall.await_status(1, "draw_offer", "white");
    assert_eq!((&status["running"], &status["turn"]), (&json!("black"), &json!("black")));
    eventually(|| hall.status(1)["black_ms"].as_i64(), |&left| left < status["black_ms"].as_i64());
    succeeds(&mut hall.busctl("call", "Player1", &["PressDraw", "s", "black"]));
    hall.await_status(1, "printing", "printed");

    assert_eq!(
        succeeds(&mut hall.busctl("get-property", "Board1", &["Result", "Termination"])),
        "s \"1/2-1/2\"\ns \"agreement\"\n"
    );
    let (folder, documents) = (hall.game_folder(1), cups.documents());
    assert_eq!((documents.len(), cups.completed()), (3, 3));
    for (document, (file, title)) in
        documents.iter().zip([("white", "White's"), ("black", "Black's"), ("organizer", "Organizer's")])
    {
        let text = pdf_text(document);
        for words in
            [&format!("{title} copy"), "Winter Open", "Белые", "Đen", "2010", "c4 =?", "Drawn by agreement"]
        {
            assert!(text.contains(words), "{words} is missing from {text}");
        }
        assert!(fs::read(document).unwrap() == fs::read(folder.join(format!("{file}.pdf"))).unwrap());
    }
    let pgn = fs::read_to_string(folder.join("game.pgn")).unwrap();
    assert!(pgn.contains("2. c4 {=?} {[%clk 0:0"), "{pgn}");
    assert!(fs::read_to_string(folder.join("game.txt")).unwrap().starts_with("1.d4 d5 5:06 "));
    let replayed = succeeds(hall.command("replay").arg(folder.join("game.trace")));
    assert_eq!(replayed.split_once("\n\n").unwrap().1.trim(), pgn.split_once("\n\n").unwrap().1.trim());
    let story = hall.ask(&format!("log --config config.toml {}", status["game_id"].as_str().unwrap()));
    assert!(
        story.contains("white pawn lifted from c2") && story.contains("Black presses Draw?\n"),
        "{story}"
    );

    let heard = eventually(|| hall.read("signals"), |heard| heard.contains("Finished"));
    let messages: Vec<Value> = heard
        .lines()
        .filter_map(|line| line.parse().ok())
        .filter(|message: &Value| message["type"] == "signal")
        .collect();
    let named = |wanted: &[&str]| {
        messages
            .iter()
            .filter(|message| wanted.iter().any(|name| message["member"] == *name))
            .collect::<Vec<_>>()
    };
    let told: Vec<_> = named(&["Moved", "DrawOffered", "Finished"])
        .iter()
        .map(|message| message["payload"]["data"][0].to_string())
        .collect();
    assert_eq!(told, ["1", "2", "3", "\"white\"", "\"1/2-1/2\""]);
    let first = messages.iter().position(|message| message["member"] == "Moved").unwrap();
    assert_eq!(messages[first]["payload"]["data"], json!([1, "d4", "d2d4", 306_000, 303_000]));
    assert_eq!(
        messages[first - 1]["payload"]["data"][1]["Moves"]["data"],
        json!(["d4"]),
        "state comes before the signal"
    );
    assert_eq!(named(&["Settled"]).len(), 3);
    assert!(board.requests().iter().all(|request| [0x42, 0x43, 0x45, 0x4c, 0x4d].contains(request)));
}

#[test]
fn a_flag_falls_by_itself() {
    let (hall, mut board) = Hall::ready("game.time_control = '3s'\nprint.queue = 'none'");
    board.play("e4");
    let status = hall.await_status(1, "printing", "saved");
    assert_eq!(
        (&status["result"], &status["termination"], &status["black_ms"]),
        (&json!("1-0"), &json!("time"), &json!(0))
    );
}

#[test]
fn buttons_follow_their_seats_and_are_found_again() {
    let mut hall = Hall::new(1, "print.queue = 'none'");
    let keys = hall.path("keys");
    let seats = "near.draw = { input = 'keys', key = 'KEY_A' }\nfar.draw = { input = 'keys', key = 'KEY_B' }\nfar.resign = { input = 'keys', key = 'KEY_C' }";
    hall.configure(seats);
    // Turned round, so White has the far seat.
    let mut board = Board::plug_facing(&hall.port(1), true);
    hall.start();
    hall.await_words(1, "attention", "the buttons on keys are missing");
    hall.await_status(1, "phase", "ready");
    let plug = || {
        let device = Keys::plug(&keys);
        hall.await_status(1, "attention", "");
        device
    };
    let (b, c) = (KeyCode::KEY_B, KeyCode::KEY_C);

    let device = plug();
    board.play("e4 e5");
    hall.await_moves(1, "e4 e5");
    device.set(b, true);
    sleep(500);
    board.play("Nf3");
    hall.await_status(1, "draw_offer", "white");
    fs::remove_file(&keys).unwrap();
    drop(device);
    hall.await_words(1, "attention", "are missing");

    let device = plug();
    device.set(c, true);
    assert_eq!(hall.await_status(1, "termination", "resignation")["result"], "0-1");
}

#[test]
fn simulate_plays_a_pgn_with_its_offer_into_the_daemon() {
    let mut hall = Hall::new(2, "print.queue = 'none'");
    fs::write(hall.path("game.pgn"), "1. e4 d5 2. exd5 Nf6 3. Nf3 e6 4. Be2 Bd6 5. O-O {=?} 1/2-1/2")
        .unwrap();
    let _simulator = Process::start(
        &mut hall.command("simulate game.pgn --link board-2 --board 2"),
        &hall.path("simulator.log"),
    );
    hall.start();
    assert_eq!(hall.await_status(2, "printing", "saved")["termination"], "agreement");
    hall.await_moves(2, "e4 d5 exd5 Nf6 Nf3 e6 Be2 Bd6 O-O");
    assert_eq!(hall.status(1)["connected"], false);
    assert_eq!(
        hall.read("daemon.log").matches("board-1; plug the board in").count(),
        1,
        "an absent port is reported once"
    );
}

#[test]
fn a_system_font_is_found_for_a_script_that_the_bundled_one_lacks() {
    let (hall, _board) = Hall::ready("print.queue = 'none'");
    hall.ask("new-game 1 --white 白方棋手");
    hall.ask("result 1 1-0");
    assert_eq!(hall.await_status(1, "printing", "saved")["attention"], "");
    assert!(pdf_text(&hall.game_folder(1).join("white.pdf")).contains("白方棋手"));
    hall.ask("new-game 1 --white \u{10fffd}");
    hall.ask("result next.1 1-0");
    hall.await_words(1, "attention", "no font has the letters");
}
