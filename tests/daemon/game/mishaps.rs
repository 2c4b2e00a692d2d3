//! What players and boards get wrong must never change a game in silence.

use serde_json::json;
use shakmaty::{Color, Role, Square};

use super::replayed::{Replayed, USUAL_START};
use crate::rig::{Board, Hall, eventually, fails, frames, pdf_text, sleep};

#[test]
fn no_half_of_an_illegal_castling_is_a_move() {
    let rook_has_moved = "r3k2r/p6p/8/8/8/8/P6P/R3K2R w Qkq - 0 20";
    let through_check = "r3k2r/p6p/8/8/8/B7/P6P/4K3 b kq - 0 20";
    let chess960 = "k7/p7/8/8/8/8/P7/RK6 w - - 0 20";
    let cases = [
        ("standard", rook_has_moved, "-e1 +Kg1 -h1 +Rf1", ["back on e1", "back on h1"]),
        ("standard", rook_has_moved, "-h1 +Rf1 3s -e1 +Kg1", ["back on e1", "back on h1"]),
        ("standard", rook_has_moved, "-e1 +Kf1 2s -f1 +Kg1 -h1 +Rf1", ["back on e1", "back on h1"]),
        ("standard", rook_has_moved, "-e1 +Kb1 -a1 +Rc1", ["back on e1", "back on a1"]),
        ("standard", through_check, "-e8 -h8 +rf8 +kg8", ["back on e8", "back on h8"]),
        ("chess960", chess960, "-b1 +Kc1 2s -a1 +Rd1", ["back on b1", "back on a1"]),
    ];
    for (variant, fen, hands, cures) in cases {
        let settings = format!("variant = '{variant}'\nstart_fen = '{fen}'");
        let game = Replayed::of(&settings, fen, &format!("[start] {hands}"));
        assert_eq!(game.moves(), "", "{hands}");
        game.assert_incident("position", &cures);
    }
}

#[test]
fn nor_is_half_of_an_en_passant_that_has_lapsed() {
    for hands in ["-e5 +Pd6 -d5", "-d5 -e5 +Pd6", "-e5 +Pe6 -e6 +Pd6 -d5", "-e5 +Pd6 -d5 1s -c7 -d6 +pd6"] {
        let game = Replayed::of("", USUAL_START, &format!("e4 a6 e5 d5 h3 h6 2s {hands}"));
        assert_eq!(game.moves(), "e4 a6 e5 d5 h3 h6", "{hands}");
        game.assert_incident("position", &["d6", "d5"]);
    }
}

#[test]
fn play_that_cannot_begin_a_game_calls_the_arbiter() {
    let swapped = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBKQBNR w - - 0 1";
    let game = Replayed::of("", swapped, "d4 d5 c4 e6 Nc3");
    assert_eq!(game.moves(), "");
    game.assert_incident("position", &["wrong start position", "d1", "e1"]);

    let game = Replayed::of("", USUAL_START, "[new-game] -d2 +Pd5 5s -d5 +Pd2 2s d4");
    assert_eq!(game.moves(), "d4");
    game.assert_incident("position", &["pawn on d5 back on d2"]);

    let (hall, mut board) = Hall::ready("print.queue = 'none'");
    hall.ask("new-game 1 --white A --black B");
    board.touch(Square::G1, None);
    board.touch(Square::G3, Some(Color::White.knight()));
    hall.await_words(1, "attention", "knight on g3 back on g1");
    board.set_up();
    hall.await_status(1, "attention", "");
    board.play("Nf3");
    hall.await_moves(1, "Nf3");
    Replayed::of_file(&hall.game_folder(1).join("game.trace")).assert_incident("position", &["g3"]);
}

#[test]
fn kings_that_are_put_right_after_the_ruling_call_the_arbiter() {
    let game = Replayed::of("", USUAL_START, "a3 a6 9s -e1 -e8 +Kd5 +ke4 4s -e4 +kd4");
    assert_eq!(game.0["result"], "1-0");
    game.assert_incident("kings-signal", &["1-0", "1/2-1/2"]);
}

#[test]
fn a_dead_clock_button_calls_the_arbiter_and_loses_no_game() {
    let script = "[start] d4 [clock,white] d5 c4 [clock,white] e6 Nc3 [clock,white] Nf6 60s";
    let game = Replayed::of("clock_switch = 'button'\ntime_control = '1'", USUAL_START, script);
    assert_eq!((game.moves().as_str(), &game.0["result"]), ("d4 d5 c4 e6 Nc3 Nf6", &json!("*")));
    game.assert_incident("clock-button", &["Black's clock button"]);
    game.assert_incident("flag", &["dead clock button"]);
}

#[test]
fn a_declined_offer_does_not_come_back() {
    let script = "d4 d5 1s [draw,white] c4 3s -g8 +nf6 2s -f6 +ng8 3s [draw,black] e6";
    let game = Replayed::of("", USUAL_START, script);
    assert_eq!((game.moves().as_str(), &game.0["result"]), ("d4 d5 c4=? e6=?", &json!("*")));
}

#[test]
fn setting_the_pieces_up_again_neither_adds_a_move_nor_takes_one_away() {
    let pawns = "-d4 +Pd2 -d5 +pd7";
    for first in ["-c3 +Nb1 -f6 +ng8", "-c3 +Nb1 2s -f6 +ng8 2s", "-f6 +ng8 2s -c3 +Nb1"] {
        let game = Replayed::of("", USUAL_START, &format!("d4 d5 Nc3 Nf6 2s {first} {pawns}"));
        assert_eq!(game.moves(), "d4 d5 Nc3 Nf6", "{first}");
    }
}

#[test]
fn a_board_that_reports_noise_is_paused_as_faulty_and_its_game_goes_on_afterwards() {
    let (hall, mut board) = Hall::ready("print.queue = 'none'");
    board.play("d4 d5 c4");
    hall.await_moves(1, "d4 d5 c4");
    let mut rng = fastrand::Rng::with_seed(7);
    let mut make_noise = |board: &Board| {
        for _ in 0..200 {
            let piece = rng.choice(Role::ALL).unwrap().of(Color::from_white(rng.bool()));
            board.send(&frames::change(rng.choice(Square::ALL).unwrap(), rng.bool().then_some(piece)));
            sleep(1);
        }
    };
    let look = || {
        make_noise(&board);
        hall.status(1)
    };
    let status = eventually(look, |status| status["attention"].as_str().unwrap().contains("faulty"));
    assert_eq!((&status["phase"], &status["moves"]), (&json!("paused"), &json!(["d4", "d5", "c4"])));
    for _ in 0..10 {
        make_noise(&board);
    }

    // The board's next answer to a poll shows the true position.
    eventually(|| hall.command("resume 1").output().unwrap().status.success(), |&resumed| resumed);
    board.play("e6");
    hall.await_moves(1, "d4 d5 c4 e6");
    let trace = hall.game_folder(1).join("game.trace");
    let lines = eventually(|| std::fs::read_to_string(&trace).unwrap(), |text| text.contains(" resume\n"))
        .lines()
        .count();
    assert!(lines < 500, "over 2,000 reports of noise left {lines} lines in the trace");
    eventually(|| Replayed::of_file(&trace).moves(), |moves| moves == "d4 d5 c4 e6");
}

#[test]
fn noise_is_a_fault_even_if_it_shows_only_pieces_that_exist() {
    let (hall, mut board) = Hall::ready("print.queue = 'none'");
    board.play("d4 d5");
    hall.await_moves(1, "d4 d5");
    let (mut rng, mut knight) = (fastrand::Rng::with_seed(7), Square::G1);
    let mut jump = || {
        board.touch(knight, None);
        knight = rng.choice([Square::F3, Square::H3, Square::A4, Square::H5, Square::B6]).unwrap();
        board.touch(knight, Some(Color::White.knight()));
    };
    let look = || {
        (0..200).for_each(|_| jump());
        hall.status(1)
    };
    let status = eventually(look, |status| status["attention"].as_str().unwrap().contains("faulty"));
    assert_eq!((&status["phase"], &status["moves"]), (&json!("paused"), &json!(["d4", "d5"])));
}

#[test]
fn the_time_control_is_corrected_in_play_and_survives_a_restart() {
    let (mut hall, mut board) = Hall::ready("print.queue = 'none'\ngame.time_control = '25'");
    assert!(fails(&mut hall.command("set-control 1 10+5")).contains("no game has begun"));
    hall.ask("start 1");
    board.play("d4 d5 c4");
    hall.await_moves(1, "d4 d5 c4");
    hall.ask("pause 1");
    let before = hall.status(1);
    assert!(fails(&mut hall.command("set-control 1 soon")).contains("soon"));
    hall.ask("set-control 1 10+5");

    hall.start();
    let after = hall.await_status(1, "connected", true);
    let gain = |clock: &str| after[clock].as_i64().unwrap() - before[clock].as_i64().unwrap();
    // Each has lost 15 minutes, and has gained an increment for every move made and for the next.
    assert_eq!((gain("white_ms"), gain("black_ms")), (-900_000 + 15_000, -900_000 + 10_000));
    assert_eq!((&after["time_control"], &after["moves"]), (&json!("10+5"), &before["moves"]));
    hall.ask("result 1 1-0");
    hall.await_status(1, "printing", "saved");
    let folder = hall.game_folder(1);
    assert!(std::fs::read_to_string(folder.join("game.pgn")).unwrap().contains("[TimeControl \"600+5\"]"));
    assert!(pdf_text(&folder.join("organizer.pdf")).contains("Time control changed from 25 to 10+5"));
    let replayed = Replayed::of_file(&folder.join("game.trace"));
    assert_eq!(replayed.0["moves"][2]["clock_ms"], after["white_ms"]);
}
