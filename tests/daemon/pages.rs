//! The pages, in Chromium.

mod connections;

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};
use shakmaty::{Color, Square};

use crate::rig::{Board, Browser, Hall, assert_in_order, eventually, request, succeeds};

fn first_message(address: &str, feed: &str) -> String {
    BufReader::new(request(address, feed))
        .lines()
        .map(Result::unwrap)
        .find_map(|line| line.strip_prefix("data: ").map(str::to_owned))
        .unwrap()
}

#[test]
fn each_player_sees_their_own_game() {
    let mut hall = Hall::new(1, "print.queue = 'none'\ngame.time_control = '25 d10'");
    let mut board = Board::plug(&hall.port(1));
    board.touch(Square::D1, None);
    let address = hall.start_with_pages();
    hall.await_status(1, "phase", "setup");
    let browser = Browser::start(hall.folder.path());
    let [white, black, clock, table] = ["/white", "/black", "/clock", ""]
        .map(|part| browser.open(&format!("http://{address}/board/1{part}")));
    browser.await_text(&white, "d1");
    browser.shoot(&white, "setup");
    board.touch(Square::D1, Some(Color::White.queen()));
    browser.await_text(&white, "Ready");
    board.play("e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 O-O Be7 Re1 b5 Bb3 d6 c3 O-O h3 Nb8 d4 Nbd7 Nbd2 Bb7 Bc2 Re8 Nf1 Bf8 Ng3 g6");
    for sheet in [&white, &black] {
        browser.await_text(sheet, "14\tNg3\tg6");
        let hidden = "const m = document.querySelector('.moves'); return m.scrollHeight - m.scrollTop - m.clientHeight";
        assert!(browser.run(sheet, hidden).as_f64() <= Some(1.0));
    }
    hall.ask("press-draw 1 black");
    browser.await_text(&black, "Press Draw? before you move");
    browser.shoot(&black, "ignored");
    hall.ask("press-draw 1 white");
    browser.await_text(&white, "You have pressed Draw?");
    for feed in ["/feed/1/black", "/feed/1/both", "/feed"] {
        let message = first_message(&address, feed);
        let forbidden = ["repetition", "halfmove", "fen", " w ", "\"pressed\":true"];
        assert!(
            message.contains("\"pressed\":false") && !forbidden.iter().any(|word| message.contains(word)),
            "{message}"
        );
    }
    board.play("a4");
    browser.await_text(&clock, "Delay");
    browser.shoot(&clock, "delay");
    browser.await_text(&black, "Your opponent offers a draw. Press Draw? to accept, or move.");
    assert!(!browser.await_text(&white, "a4 =?").contains("Your opponent"));
    browser.shoot(&black, "offer");
    hall.ask("set-time 1 white 8:12");
    browser.await_text(&clock, "8:12");
    let sector = "return parseFloat(document.querySelector('.remaining').getAttribute('stroke-dasharray'))";
    assert!((0.32..0.34).contains(&browser.run(&clock, sector).as_f64().unwrap()), "8:12 beside 25:00");
    browser.shoot(&table, "table");

    board.touch(Square::F6, None);
    board.touch(Square::F4, Some(Color::Black.knight()));
    browser.await_text(&black, "Put the black knight on f4 back on f6");
    assert_eq!(
        browser.run(&black, "return document.querySelector('.diagram').ariaLabel"),
        "The position; put right f4, f6"
    );
    browser.shoot(&black, "illegal");
    board.touch(Square::F4, None);
    board.touch(Square::F6, Some(Color::Black.knight()));

    hall.daemon = None;
    browser.await_text(&white, "No connection");
    browser.shoot(&white, "silent");
    hall.start();
    eventually(|| browser.await_text(&white, "a4 =?"), |text| !text.contains("No connection"));
    hall.await_status(1, "phase", "playing");
    hall.ask("call-arbiter 1 white");
    browser.await_text(&white, "The arbiter has been called");
    browser.shoot(&white, "paused");
    hall.ask("resume 1");

    eventually(
        || browser.await_text(&clock, "Board 1"),
        |text| !text.contains("No connection") && !text.contains("Paused"),
    );
    let count_beeps = "window.beeps = 0; const start = OscillatorNode.prototype.start; OscillatorNode.prototype.start = function () { beeps++; start.call(this); }";
    browser.run(&clock, count_beeps);
    hall.ask("set-time 1 black 4s");
    browser.await_text(&clock, "0:0");
    browser.shoot(&clock, "low");
    assert_in_order(&browser.await_text(&clock, "STOP"), &["0:00.0", "Black's flag has fallen", "1–0"]);
    assert_eq!(browser.run(&clock, "return beeps"), 1);
    browser.await_text(&white, "Black lost on time");
    browser.shoot(&clock, "flag");
}

#[test]
fn the_hall_puts_calls_first_and_names_stay_text() {
    let mut hall = Hall::new(4, "print.queue = 'none'");
    hall.configure("[[board]]");
    let mut boards = [1, 2, 3].map(|number| Board::plug(&hall.port(number)));
    let address = hall.start_with_pages();
    for number in 1..=3 {
        hall.await_status(number, "phase", "ready");
    }
    // Browsers that never read must hold up nothing.
    let _stalled: Vec<_> =
        (0..300).map(|index| request(&address, ["/feed", "/feed/2/white"][index % 2])).collect();
    let markup = "<img src=x onerror=alert(1)><b>W";
    succeeds(hall.command("new-game 1").args(["--white", markup]));
    hall.ask("new-game 5 --time-control go-fast");
    hall.ask("press-clock 5 white");
    hall.ask("set-time 5 black 0");
    for (board, moves) in boards.iter_mut().zip(["f3 e5 g4 Qh4", "d4 Nf6 c4", "e4 c5"]) {
        board.play(moves);
    }
    hall.await_moves(3, "e4 c5");
    hall.ask("call-arbiter 3 black");
    hall.await_status(1, "printing", "saved");

    let browser = Browser::start(hall.folder.path());
    let pages = ["/", "/board/1/white", "/board/1", "/board/5/clock"]
        .map(|path| browser.open(&format!("http://{address}{path}")));
    assert_in_order(
        &browser.await_text(&pages[0], "Board 3"),
        &["1 for the arbiter", "Board 3", "Black has stopped the clocks", "Board 1", "0–1"],
    );
    for page in &pages[..3] {
        browser.await_text(page, markup);
        assert_eq!(browser.run(page, "return document.querySelectorAll('img, b').length"), 0);
    }
    let links = "return Promise.all([...document.querySelectorAll('.finished footer a')].map(async (a) => (await (await fetch(a)).text()).slice(0, 4)))";
    assert_eq!(browser.run(&pages[0], links), json!(["[Eve", "%PDF"]));
    browser.await_text(&pages[3], "Byoyomi");
    for (page, name) in pages.iter().zip(["hall", "result", "table-result", "byoyomi"]) {
        browser.shoot(page, name);
    }

    for path in [
        "/board/9",
        "/board/2/game.pgn",
        "/board/1/..%2Fjournal.jsonl",
        "/assets/..%2F..%2Fetc",
        "/feed/1/arbiter",
    ] {
        assert!(
            BufReader::new(request(&address, path)).lines().next().unwrap().unwrap().contains(" 404 "),
            "{path}"
        );
    }
    let seen: Value = first_message(&address, "/feed/2/white").parse().unwrap();
    assert_eq!(seen["moves"][2], json!([2, "white", "c4", false]));
}

#[test]
fn only_the_halls_feed_has_the_open_incidents() {
    let mut hall = Hall::new(1, "print.queue = 'none'");
    let mut board = Board::plug(&hall.port(1));
    let address = hall.start_with_pages();
    hall.await_status(1, "phase", "ready");
    board.play("e4 e5");
    hall.await_status(1, "phase", "playing");
    hall.ask("call-arbiter 1 black");
    let board_1 = || first_message(&address, "/feed").parse::<Value>().unwrap()[0].take();
    let call = eventually(board_1, |board| board["attention"] != "")["incidents"][0].take();
    assert_eq!([&call["kind"], &call["color"]], ["call", "black"], "{call}");
    assert!(call["cures"].as_array().unwrap().contains(&json!("resume")), "{call}");
    for feed in ["/feed/1/white", "/feed/1/black", "/feed/1/both"] {
        assert!(!first_message(&address, feed).contains("incidents"), "{feed}");
    }
}
