//! The pages, in Chromium.

mod connections;
mod firefox;
mod hall;
mod table;

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};
use shakmaty::{Color, Square};

use crate::rig::{Board, Browser, Hall, LAPTOP, PHONE, assert_in_order, eventually, request, succeeds};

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
    let [white, black, clock, table] = ["/white", "/black", "/clock", ""].map(|part| {
        browser
            .open(&format!("http://{address}/board/1{part}"), if part == "/black" { PHONE } else { LAPTOP })
    });
    white.sees("d1");
    white.inspect("setup");
    board.touch(Square::D1, Some(Color::White.queen()));
    white.sees("Ready");
    board.play("e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 O-O Be7 Re1 b5 Bb3 d6 c3 O-O h3 Nb8 d4 Nbd7 Nbd2 Bb7 Bc2 Re8 Nf1 Bf8 Ng3 g6");
    for sheet in [&white, &black] {
        sheet.sees("14\tNg3\tg6");
        let hidden = "const m = document.querySelector('.moves'); return m.scrollHeight - m.scrollTop - m.clientHeight";
        assert!(sheet.run(hidden).as_f64() <= Some(1.0));
    }
    let press_off_the_move = || {
        hall.ask("press-draw 1 black");
        black.text()
    };
    eventually(press_off_the_move, |text| text.contains("Press Draw? before you move"));
    for feed in ["/feed/1/white", "/feed/1/both", "/feed"] {
        hall.ask("press-draw 1 black");
        assert!(!first_message(&address, feed).contains("\"ignored\":true"), "{feed}");
    }
    black.inspect("ignored");
    hall.ask("press-draw 1 white");
    white.sees("You have pressed Draw?");
    for feed in ["/feed/1/black", "/feed/1/both", "/feed"] {
        let message = first_message(&address, feed);
        let forbidden = ["repetition", "halfmove", "fen", " w ", "\"pressed\":true"];
        assert!(
            message.contains("\"pressed\":false") && !forbidden.iter().any(|word| message.contains(word)),
            "{message}"
        );
    }
    board.play("a4");
    clock.sees("Delay");
    clock.inspect("delay");
    black.sees("Your opponent offers a draw. Press Draw? to accept, or move.");
    assert!(!white.sees("a4 =?").contains("Your opponent"));
    black.inspect("offer");
    hall.ask("set-time 1 white 8:12");
    clock.sees("8:12");
    let sector = "return parseFloat(document.querySelector('.remaining').getAttribute('stroke-dasharray'))";
    assert!((0.32..0.34).contains(&clock.run(sector).as_f64().unwrap()), "8:12 beside 25:00");
    table.inspect("table");

    board.touch(Square::F6, None);
    board.touch(Square::F4, Some(Color::Black.knight()));
    black.sees("Put the black knight on f4 back on f6");
    assert_eq!(
        black.run("return document.querySelector('.diagram').ariaLabel"),
        "The position; put right f4, f6"
    );
    black.inspect("illegal");
    board.touch(Square::F4, None);
    board.touch(Square::F6, Some(Color::Black.knight()));

    hall.daemon = None;
    white.sees("No connection");
    hall.start();
    eventually(|| white.sees("a4 =?"), |text| !text.contains("No connection"));
    hall.await_status(1, "phase", "playing");
    hall.ask("call-arbiter 1 white");
    white.sees("The arbiter has been called");
    white.inspect("paused");
    hall.ask("resume 1");

    eventually(|| clock.sees("Board 1"), |text| !text.contains("No connection") && !text.contains("Paused"));
    let count_beeps = "window.beeps = 0; const start = OscillatorNode.prototype.start; OscillatorNode.prototype.start = function (when) { beeps++; start.call(this, when); }";
    clock.run(count_beeps);
    clock.tap_at(300, 300);
    clock.no_longer_sees("Turn sound on");
    hall.ask("pause 1");
    hall.ask("set-time 1 black 4s");
    clock.sees("0:04.0");
    hall.ask("resume 1");
    assert_in_order(&clock.sees("STOP"), &["0:00.0", "Black's flag has fallen", "1–0"]);
    assert_eq!(clock.run("return beeps"), 1);
    white.sees("Black lost on time");
    clock.inspect("flag");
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
        .map(|path| browser.open(&format!("http://{address}{path}"), LAPTOP));
    assert_in_order(
        &pages[0].sees("Board 3"),
        &["1 for the arbiter", "Board 3", "Black has stopped the clocks", "Board 1", "0–1"],
    );
    for page in &pages[..3] {
        page.sees(markup);
        assert_eq!(page.run("return document.querySelectorAll('img, b').length"), 0);
    }
    let links = "return Promise.all([...document.querySelectorAll('.finished footer a')].map(async (a) => (await (await fetch(a)).text()).slice(0, 4)))";
    assert_eq!(pages[0].run(links), json!(["[Eve", "%PDF"]));
    pages[3].sees("Byoyomi");
    for (page, name) in pages.iter().zip(["hall", "result", "table-result", "byoyomi"]) {
        page.inspect(name);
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
