//! A doubt between two lines is answered with one tap, or with one command.

use shakmaty::{Piece, Square};

use super::hall_with_page;
use crate::rig::{Board, Browser, Hall, PHONE, assert_in_order, fails, sleep, succeeds};

fn touch_slowly(board: &Board, changes: [(Square, char); 4]) {
    sleep(2000);
    for (square, piece) in changes {
        board.touch(square, Piece::from_char(piece));
        sleep(400);
    }
}

/// No scan sees White's knight between b1 and e4, so it went by c3 or by d2.
fn play_a_doubtful_move(hall: &Hall, board: &mut Board) {
    board.play("d4 d5");
    touch_slowly(board, [(Square::B1, '.'), (Square::E7, '.'), (Square::E6, 'p'), (Square::E4, 'N')]);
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
fn resume_asks_first_if_it_would_let_a_doubted_mate_stand() {
    let (hall, [board]) = hall_with_page("");
    let browser = Browser::start(hall.folder.path());
    let page = browser.open(&hall.link("Vera"), PHONE);
    let pieces: shakmaty::Board = "6rk/p5pp/8/8/8/5N2/8/4K3".parse().unwrap();
    succeeds(hall.command("new-game 1 --fen").arg(format!("{pieces} w - - 0 30")));
    for square in Square::ALL {
        board.touch(square, pieces.piece_at(square));
    }
    hall.await_status(1, "phase", "ready");
    hall.ask("start 1");
    // No scan sees the knight between f3 and f7, so it went by e5 or by g5.
    touch_slowly(&board, [(Square::F3, '.'), (Square::A7, '.'), (Square::A6, 'p'), (Square::F7, 'N')]);
    hall.await_status(1, "phase", "paused");
    page.run("location.hash = '#/board/1'");
    page.tap("Resume");
    page.sees("this ends the game");
    assert_eq!(hall.status(1)["phase"], "paused");
    page.confirm("Resume");
    hall.await_status(1, "termination", "checkmate");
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
