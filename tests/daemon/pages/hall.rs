//! What the hall's page must not hide or lose.

use serde_json::json;
use shakmaty::{Color, Square};

use crate::rig::{Board, Browser, Hall, Http, LAPTOP, assert_in_order, eventually, succeeds};

fn seat(hall: &Hall, board: u32, white: &str, black: &str) {
    succeeds(hall.command(&format!("new-game {board} --round 1")).args(["--white", white, "--black", black]));
}

#[test]
fn every_reason_for_the_arbiter_shows_and_is_counted() {
    let mut hall = Hall::new(5, "print.queue = 'none'");
    hall.configure(&"[[board]]\n".repeat(40));
    let mut boards = [1, 2, 3, 4, 5].map(|number| Board::plug(&hall.port(number)));
    let address = hall.start_with_pages();
    (1..=5).for_each(|number| drop(hall.await_status(number, "phase", "ready")));
    // No font has these letters, and the second is a mark on the first.
    seat(&hall, 1, "\u{11f04}\u{11f36}", "B");
    seat(&hall, 5, "Muzychuk, Anna", "Muzychuk, Mariya");
    for (board, moves) in boards.iter_mut().zip(["f3 e5 g4 Qh4", "e4", "e4 e5", "d4"]) {
        board.play(moves);
    }
    hall.await_words(1, "attention", "no font");
    hall.await_moves(4, "d4");
    let browser = Browser::start(hall.folder.path());
    let page = browser.open(&format!("http://{address}/"), LAPTOP);
    assert!(!page.sees("No font has the letters \"\u{11f04}\u{11f36}\"").contains("for the arbiter"));

    page.tab_to("Board 3");
    page.run("scrollTo(0, 1e6)");
    hall.ask("call-arbiter 3 white");
    page.await_value("document.title", "(1) The hall");
    let count = "const count = document.querySelector('.calls'); return [count.innerText, scrollY > 500, count.getBoundingClientRect().top >= 0]";
    assert_eq!(page.run(count), json!(["1 for the arbiter", true, true]));
    assert_eq!(page.run("scrollTo(0, 0); return document.activeElement.textContent"), "Board 3");

    boards[2].unplug();
    boards[4].set_silent(true);
    hall.ask("pause 2");
    boards[3].touch(Square::G8, None);
    boards[3].touch(Square::G5, Some(Color::Black.knight()));
    page.await_value("document.title", "(3) The hall");
    let text = page.sees("Black has made an illegal move");
    let summary = "1 playing · 1 finished · 1 paused by the arbiter · 1 paused for a call · 1 with pieces to put right · 1 not ready";
    assert_in_order(
        &text,
        &[
            summary,
            "Board 3",
            "calls you",
            "does not answer",
            "Board 5",
            "does not answer",
            "Board 4",
            "Board 1",
        ],
    );
    assert_in_order(&text, &["Board 1", "No font", "Board 2", "Paused by the arbiter"]);
    page.inspect("hall-calls");

    for width in [700, 1024, 1366, 1920] {
        page.resize((width, 900));
        let cut = "return [...document.querySelectorAll('.name')].filter((name) => name.scrollWidth > name.clientWidth).length";
        assert_eq!(page.run(cut), 0, "at {width}");
        assert_in_order(&page.text(), &["Muzychuk, Mariya", "Muzychuk, Anna"]);
    }
}

#[test]
fn the_last_result_and_its_files_outlast_the_pieces_and_the_next_pairing() {
    let mut hall = Hall::new(1, "print.queue = 'none'\nevent.round = 4");
    let mut board = Board::plug(&hall.port(1));
    let address = hall.start_with_pages();
    hall.await_status(1, "phase", "ready");
    board.play("f3 e5 g4 Qh4");
    hall.await_status(1, "printing", "saved");
    let (browser, http) = (Browser::start(hall.folder.path()), Http::to(&format!("http://{address}")));
    let page = browser.open(&format!("http://{address}/"), LAPTOP);
    let shows_the_last_game = |phase: &str| {
        hall.await_status(1, "phase", phase);
        page.sees("Last game (round 4): White – Black, 0–1");
        eventually(|| http.get("/board/1/game.pgn").body, |pgn| pgn.contains("Qh4#"));
        assert!(http.get("/board/1/sheet.pdf").body.starts_with("%PDF"));
    };
    board.set_up();
    shows_the_last_game("ready");
    hall.ask("new-game 1 --round 5 --white Tal");
    page.sees("Tal");
    shows_the_last_game("ready");
    board.play("e4");
    shows_the_last_game("playing");

    assert_eq!(http.get("/board/1/").header("location"), "/board/1");
    let wrong = http.get("/board/x");
    assert_eq!((wrong.status, wrong.body.contains("There is no such board")), (404, true));
}
