//! The tables' pages in a second kind of browser.

use serde_json::json;
use shakmaty::{Color, Square};

use super::table::MISFITS;
use crate::rig::{Board, Firefox, Hall, LAPTOP, PHONE};

#[test]
fn a_game_is_played_at_a_tables_screens_in_firefox() {
    let mut hall = Hall::new(1, "print.queue = 'none'");
    let mut board = Board::plug(&hall.port(1));
    let port = hall.start_with_arbiters_page("127.0.0.1");
    hall.await_status(1, "phase", "ready");
    let firefox = Firefox::start(hall.folder.path());
    let both = firefox.open(&hall.link("Tablet --board 1"), LAPTOP);
    let [white, black, clock] = [("white", (1024, 768)), ("black", PHONE), ("clock", (800, 480))]
        .map(|(part, size)| firefox.open(&format!("http://127.0.0.1:{port}/board/1/{part}"), size));
    let all_fit = |name: &str| {
        for (window, part) in [(&both, "both"), (&white, "white"), (&black, "black"), (&clock, "clock")] {
            firefox.photograph(window, &format!("{name}-{part}"));
            assert_eq!(firefox.run(window, MISFITS), json!([]), "{name} on {part}");
        }
    };
    firefox.sees(&clock, "1:30:");
    board.play("e4 e5");
    firefox.sees(&white, "e4\te5");
    firefox.tap(&white, "Draw?");
    firefox.sees(&white, "You have pressed Draw?");
    board.play("Nf3");
    firefox.sees(&black, "Your opponent offers a draw");
    firefox.sees(&both, "Nf3 =?");
    all_fit("offer");

    board.touch(Square::G8, None);
    board.touch(Square::G5, Some(Color::Black.knight()));
    firefox.sees(&black, "Put the black knight on g5 back on g8");
    let diagram = "const box = document.querySelector('.diagram').getBoundingClientRect(); return box.width > 200 && box.width === box.height";
    assert_eq!(firefox.run(&black, diagram), true);
    all_fit("illegal");
    board.touch(Square::G5, None);
    board.touch(Square::G8, Some(Color::Black.knight()));

    firefox.tap(&black, "Resign");
    firefox.sees(&black, "Resign for Black?");
    firefox.tap(&black, "Resign");
    hall.await_status(1, "result", "1-0");
    firefox.sees(&clock, "1–0");
}
