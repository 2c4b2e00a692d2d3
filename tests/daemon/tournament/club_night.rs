//! An evening with no arbiter.

use shakmaty::{Color, Square};

use super::columns;
use crate::rig::{Cups, Hall, eventually, pdf_text};

#[test]
fn a_club_night_needs_no_command() {
    let (hall, mut board) = Hall::ready("game.unattended = true\ngame.start = 'arbiter'");
    let cups = Cups::start(hall.folder.path());
    board.play("e4 e5 Nf3");
    hall.await_moves(1, "e4 e5 Nf3");
    let first = hall.status(1)["game_id"].as_str().unwrap().to_owned();

    let rooks = [(Square::A1, Square::A3, Color::White), (Square::A8, Square::A6, Color::Black)];
    for (home, wrong, color) in rooks {
        board.touch(home, None);
        board.touch(wrong, Some(color.rook()));
    }
    hall.await_status(1, "phase", "paused");
    for (home, wrong, color) in rooks {
        board.touch(wrong, None);
        board.touch(home, Some(color.rook()));
    }
    hall.await_status(1, "phase", "playing");

    board.take_back("e4", &[(Square::F3, Square::G1), (Square::E5, Square::E7)]);
    hall.await_moves(1, "e4");
    board.play("c5 d4");
    hall.await_moves(1, "e4 c5 d4");

    board.set_up();
    hall.await_status(1, "phase", "ready");
    board.play("f3 e5 g4 Qh4#");
    hall.await_status(1, "result", "0-1");
    assert_eq!(columns(&hall, "--all", &["Result", "State"]), ["*|unfinished", "0-1|finished"]);

    hall.ask(&format!("reprint {first}"));
    let printed = || cups.documents().iter().map(|document| pdf_text(document)).collect::<Vec<_>>();
    eventually(printed, |sheets| sheets.iter().any(|sheet| sheet.contains("c5")));
}
