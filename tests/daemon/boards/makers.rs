//! Chessnut, Millennium and Certabo boards, and batteries.

use shakmaty::{Piece, Square};

use super::{START, hall_without_boards, identify};
use crate::rig::{Board, Hall, Maker, OtherBoard, Process, assert_in_order, eventually, fails};

const CHESSNUT: Maker = Maker::Chessnut { battery: 80 };
const MILLENNIUM: Maker = Maker::Millennium { version: 1 };

fn hall_of(protocols: &[&str]) -> Hall {
    let hall = hall_without_boards();
    for (protocol, number) in protocols.iter().zip(1..) {
        hall.configure(&format!("[[board]]\nprotocol = '{protocol}'\ndevice = 'board-{number}'\n"));
    }
    hall
}

#[test]
fn identify_tells_the_makers_apart_and_their_lights_show_only_what_to_put_right() {
    let mut hall = hall_without_boards();
    let boards = [(1, CHESSNUT), (2, MILLENNIUM), (3, Maker::Certabo)]
        .map(|(port, maker)| OtherBoard::plug(&hall.port(port), maker));
    let mut identify = identify(&hall, "board-3 board-2 board-1 --no-buttons");
    for (board, number) in boards.iter().zip(1..) {
        hall.await_file("said", &format!("lift a king on board {number}"));
        board.pieces.lift_and_put_back(Square::E1);
    }
    assert!(identify.0.wait().unwrap().success());
    assert_in_order(&hall.read("said"), &["Chessnut", "Millennium", "Certabo", "calibrate 3"]);

    hall.start();
    hall.await_words(3, "attention", "has not learnt these pieces");
    hall.ask("calibrate 3");
    std::thread::scope(|scope| {
        for (board, number) in boards.iter().zip(1..) {
            let hall = &hall;
            scope.spawn(move || {
                board.pieces.turn_round();
                hall.await_status(number, "phase", "ready");
                board.pieces.play("e4 d5 exd5");
                hall.await_moves(number, "e4 d5 exd5");
                board.pieces.touch(Square::G8, None);
                hall.await_sensed(number, "rnbqkb1r/ppp1pppp/8/3P4/8/8/PPPP1PPP/RNBQKBNR");
                eventually(|| board.lit(), Vec::is_empty);
                board.pieces.touch(Square::G5, Piece::from_char('n'));
                // The board lies the other way round, so these are its own names for g8 and g5.
                eventually(|| board.lit(), |lit| *lit == [Square::B1, Square::B4]);
                board.pieces.touch(Square::G5, None);
                board.pieces.play("Nf6");
                assert_eq!(hall.await_moves(number, "e4 d5 exd5 Nf6")["attention"], "");
                eventually(|| board.lit(), Vec::is_empty);
            });
        }
    });
}

#[test]
fn a_certabo_set_is_learnt_once_and_kept() {
    let mut hall = hall_of(&["certabo", "chessnut"]);
    let (board, _other) =
        (OtherBoard::plug(&hall.port(1), Maker::Certabo), OtherBoard::plug(&hall.port(2), CHESSNUT));
    let doctor = |hall: &Hall| {
        String::from_utf8(hall.command("doctor --config config.toml").output().unwrap().stdout).unwrap()
    };
    assert_in_order(
        &doctor(&hall),
        &["Certabo board answers", "FAULT board 1", "calibrate 1", "Chessnut board answers"],
    );
    hall.start();
    hall.await_sensed(1, "8/8/8/8/8/8/8/8");
    assert!(fails(&mut hall.command("calibrate 2")).contains("only a Certabo"));
    board.pieces.touch(Square::B7, None);
    assert!(fails(&mut hall.command("calibrate 1")).contains("no piece is sensed steadily on b7"));

    board.pieces.touch(Square::B7, Piece::from_char('p'));
    board.pieces.touch(Square::D3, Piece::from_char('Q'));
    assert_in_order(&hall.ask("calibrate 1"), &["33 pieces", "d6"]);
    board.pieces.touch(Square::D6, Piece::from_char('q'));
    assert_eq!(hall.await_sensed(1, &START.replace("8/8/PPP", "8/3Q4/PPP"))["attention"], "");

    board.pieces.touch(Square::D3, None);
    hall.start();
    hall.await_status(1, "phase", "ready");
    assert!(doctor(&hall).contains("it has learnt 33 pieces"));
}

#[test]
fn a_board_that_cannot_tell_pieces_apart_is_refused_by_name() {
    let mut hall = hall_of(&["millennium", "certabo", "dgt"]);
    let _boards = [(1, Maker::Millennium { version: 2 }), (2, Maker::Sentio)]
        .map(|(port, maker)| OtherBoard::plug(&hall.port(port), maker));
    let pegasus = Board::plug(&hall.port(3));
    shakmaty::Board::default().occupied().for_each(|square| pegasus.touch(square, Piece::from_char('P')));
    let models = ["eONE", "Sentio", "Pegasus"];
    assert_in_order(
        &fails(&mut hall.command("identify board-1 board-2 board-3 --config config.toml")),
        &models,
    );
    let doctor = hall.command("doctor --config config.toml").output().unwrap().stdout;
    assert_in_order(&String::from_utf8(doctor).unwrap(), &models);

    hall.start();
    for (number, model) in (1..).zip(models) {
        assert_eq!(hall.await_words(number, "attention", model)["connected"], false);
    }
}

#[test]
fn a_low_battery_is_an_incident_that_stops_no_game() {
    let mut hall = hall_of(&["chessnut", "dgt"]);
    let _chessnut = OtherBoard::plug(&hall.port(1), Maker::Chessnut { battery: 9 });
    let mut dgt = Board::plug(&hall.port(2)).with_battery(12);
    hall.start();
    hall.await_words(1, "attention", "battery is down to 9%");
    hall.await_words(2, "attention", "battery is down to 12%");
    dgt.play("e4");
    assert_eq!(hall.await_moves(2, "e4")["phase"], "playing");
    hall.ask("dismiss 2");
    hall.await_status(2, "attention", "");
}

#[test]
fn the_demo_runs_on_every_kind_of_board() {
    let hall = hall_without_boards();
    let demos =
        ["dgt-bus --boards 13 --faults 2", "chessnut", "millennium --faults 2", "certabo"].map(|words| {
            (
                words,
                Process::start(
                    &mut hall.command(&format!("demo --out . --protocol {words}")),
                    &hall.path(words),
                ),
            )
        });
    for (words, mut demo) in demos {
        assert!(demo.0.wait().unwrap().success(), "{}", hall.read(words));
        assert_in_order(
            &hall.read(words),
            &["4.Bxc6", "offers a draw", "9...Ng8", "Drawn by threefold repetition"],
        );
    }
}
