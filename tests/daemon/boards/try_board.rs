//! An owner tries a board, and the file that is saved can be replayed.

use rustix::process::Signal;
use shakmaty::Square;

use super::hall_without_boards;
use crate::rig::{Hall, Line, Maker, OtherBoard, Pieces, Process, assert_in_order, eventually, fails, sleep};

const STEPS: [(&str, &str); 5] = [
    ("Play 1.e4", "e4 e5 Nf3 Nc6"),
    ("Play 3.Bc4", "Bc4 Bc5"),
    ("Castle", "O-O Nf6"),
    ("Play 5.Nxe5", "Nxe5 Nxe5 d4 Bxd4 Qxd4"),
    ("as fast as", "d6 f4 Nxc4 Qxc4 O-O"),
];

fn start(hall: &Hall) -> Process {
    Process::start(&mut hall.command("try-board board-1 --out bytes"), &hall.path("said"))
}

/// Returns what `try-board` said.
fn follow_the_steps(hall: &Hall, mut trial: Process, pieces: &Pieces) -> String {
    hall.await_file("said", "corner rook");
    while !hall.read("said").contains(STEPS[0].0) {
        pieces.lift_and_put_back(Square::H1);
        sleep(500);
    }
    for (instruction, moves) in STEPS {
        hall.await_file("said", instruction);
        pieces.play(moves);
    }
    assert!(trial.0.wait().unwrap().success(), "{}", hall.read("said"));
    assert_in_order(&hall.ask("replay bytes"), &["1. e4 e5", "4. O-O", "9. Qxc4 O-O *"]);
    hall.read("said")
}

#[test]
fn a_certabo_board_is_found_taught_tried_and_replayed() {
    let hall = hall_without_boards();
    let (board, trial) = (OtherBoard::plug(&hall.port(1), Maker::Certabo), start(&hall));
    let lit = eventually(|| board.lit(), |lit| lit.len() == 1);
    board.pieces.lift_and_put_back(lit[0]);
    let said = follow_the_steps(&hall, trial, &board.pieces);
    assert_in_order(
        &said,
        &["Certabo", "Lights: worked", "Castling: worked", "Fast moves: worked", "Scan time: about"],
    );
}

#[test]
fn one_board_of_a_line_is_tried_and_replayed() {
    let hall = hall_without_boards();
    let line = Line::plug(&hall.port(1));
    let ([_, tried], trial) = ([7, 8].map(|address| line.add_board(address)), start(&hall));
    hall.await_file("said", "on the one to try");
    tried.lift_and_put_back(Square::A1);
    assert_in_order(&follow_the_steps(&hall, trial, &tried), &["dgt-bus", "address 8", "Captures: worked"]);
    assert_eq!(line.other_bytes(), [0; 0]);
}

#[test]
fn a_step_that_fails_is_named_and_the_bytes_are_kept_all_the_same() {
    let hall = hall_without_boards();
    let (board, mut trial) = (OtherBoard::plug(&hall.port(1), Maker::Chessnut { battery: 5 }), start(&hall));
    eventually(|| board.lit(), |lit| lit.len() == 1);
    board.pieces.lift_and_put_back(Square::B2);
    hall.await_file("said", "corner rook");
    trial.signal(Signal::INT);
    assert_eq!(trial.0.wait().unwrap().code(), Some(1));
    assert_in_order(
        &hall.read("bytes"),
        &["Lights: did not work", "b2", "battery is down to 5%", "protocol chessnut", "received 0124"],
    );
    assert!(fails(&mut hall.command("try-board board-1 --out bytes")).contains("name a new file"));
}
