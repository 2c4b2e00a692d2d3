//! The memory of a DGT board that has a cable to itself.

use super::hall_without_boards;
use crate::rig::{Board, Hall, Line, assert_in_order, fails, games_read_by_others};

#[test]
fn moves_that_were_made_while_the_daemon_was_away_come_from_the_memory() {
    let mut hall = Hall::new(1, "print.queue = 'none'");
    let mut board = Board::plug_facing(&hall.port(1), true).with_memory();
    // An earlier game began with the same moves.
    board.play("e4 e5 Nf3 d6");
    board.set_up();
    hall.start();
    hall.await_status(1, "phase", "ready");
    board.play("e4 e5");
    hall.await_moves(1, "e4 e5");

    hall.daemon = None;
    board.play("Nf3 Nc6 Bb5 a6 Bxc6 dxc6 O-O");
    hall.start();
    hall.await_status(1, "phase", "playing");
    board.play("f6");
    assert_eq!(hall.await_moves(1, "e4 e5 Nf3 Nc6 Bb5 a6 Bxc6 dxc6 O-O f6")["attention"], "");
    let replayed = hall.ask(&format!("replay {}/game.trace", hall.game_folder(1).display()));
    assert_in_order(&replayed, &["Bb5", "O-O", "f6"]);
}

#[test]
fn read_memory_writes_the_games_of_a_round_with_no_computer() {
    let hall = hall_without_boards();
    let mut board = Board::plug(&hall.port(1)).with_memory();
    board.play("f3 e5 g4 Qh4#");
    board.set_up();
    board.play("d4 d5 c4");
    hall.write("games.pgn", hall.ask("read-memory board-1 --board 7"));
    assert_eq!(games_read_by_others(&hall.path("games.pgn")), 2);
    assert_in_order(&hall.read("games.pgn"), &["[Board \"7\"]", "2. g4 Qh4# 0-1", "1. d4 d5 2. c4 *"]);

    let line = Line::plug(&hall.port(2));
    let _boards = [5, 6].map(|address| line.add_board(address));
    assert!(fails(&mut hall.command("read-memory board-2")).contains("unplug all but one"));
    assert_eq!(line.other_bytes(), [0; 0]);
}
