//! A doubt between two lines is answered with one tap, or with one command.

use shakmaty::{Piece, Square};

use super::hall_with_page;
use crate::rig::{Board, Browser, Hall, PHONE, assert_in_order, fails, sleep};

/// No scan sees White's knight between b1 and e4, so it went by c3 or by d2.
fn play_a_doubtful_move(hall: &Hall, board: &mut Board) {
    board.play("d4 d5");
    sleep(2000);
    for (square, piece) in [(Square::B1, '.'), (Square::E7, '.'), (Square::E6, 'p'), (Square::E4, 'N')] {
        board.touch(square, Piece::from_char(piece));
        sleep(400);
    }
    hall.await_words(1, "attention", "2.Nc3 e6 3.Ne4, as recorded, or 2.Nd2 e6 3.Ne4");
}

#[test]
fn a_line_is_picked_with_one_tap() {
    let (hall, [mut board]) = hall_with_page("");
    let browser = Browser::start(hall.folder.path());
    let page = browser.open(&hall.link("Vera"), PHONE);
    play_a_doubtful_move(&hall, &mut board);
    assert!(!page.sees("They played 2.Nc3 e6 3.Ne4").contains("pick-line"));
    page.inspect("two-lines");
    page.tap("They played 2.Nd2 e6 3.Ne4");
    page.no_longer_sees("They played");
    assert_eq!(hall.await_moves(1, "d4 d5 Nd2 e6 Ne4")["phase"], "playing");
}

#[test]
fn a_line_is_picked_by_command_after_the_game_has_left_its_board() {
    let (mut hall, [mut board]) = hall_with_page("");
    hall.ask("new-game 1 --round 1");
    play_a_doubtful_move(&hall, &mut board);
    hall.ask("resign 1 black");
    assert!(fails(&mut hall.command("pick-line 1 other --at 7b")).contains("only at 2w"));
    for round in 2..=4 {
        hall.ask(&format!("new-game 1 --round {round}"));
        hall.ask(&format!("result {round}.1 -/-"));
    }
    hall.start();
    hall.await_status(1, "result", "-/-");
    assert!(hall.ask("pick-line 1.1 Other").contains("The other line is now on the record"));
    assert_in_order(&hall.ask("export --round 1"), &["[Result \"1-0\"]", "Nd2", "e6", "Ne4"]);
    assert!(hall.ask("log 1.1").contains("2.Nd2 e6 3.Ne4 picked in place of 2.Nc3 e6 3.Ne4"));
    assert!(fails(&mut hall.command("pick-line 1.1 recorded")).contains("no doubt between two lines"));
}
