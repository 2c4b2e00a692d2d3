//! DGT boards that share a line.

use rustix::process::Signal;
use shakmaty::Square;

use super::{hall_without_boards, identify};
use crate::rig::{Hall, Line, Process, assert_in_order, fails};

const OPENINGS: [&str; 12] = [
    "e4 e5 Nf3 Nc6 Bb5 a6 Bxc6 dxc6 O-O f6",
    "e4 c5 Nf3 d6 d4 cxd4 Nxd4 Nf6 Nc3 a6",
    "e4 e6 d4 d5 Nc3 Bb4 e5 c5 a3 Bxc3+",
    "e4 c6 d4 d5 Nc3 dxe4 Nxe4 Bf5 Ng3 Bg6",
    "d4 d5 c4 e6 Nc3 Nf6 Bg5 Be7 e3 O-O",
    "d4 Nf6 c4 g6 Nc3 d5 cxd5 Nxd5 e4 Nxc3",
    "e4 d5 exd5 Qxd5 Nc3 Qa5 d4 Nf6 Nf3 Bg4",
    "e4 e5 Nf3 Nf6 Nxe5 d6 Nf3 Nxe4 d4 d5",
    "c4 e5 Nc3 Nf6 g3 d5 cxd5 Nxd5 Bg2 Nb6",
    "e4 Nf6 e5 Nd5 d4 d6 c4 Nb6 exd6 cxd6",
    "d4 f5 g3 Nf6 Bg2 e6 Nf3 Be7 O-O O-O",
    "e4 e5 f4 exf4 Nf3 g5 h4 g4 Ne5 Nf6",
];

fn add_boards(hall: &Hall, line: u32, addresses: impl IntoIterator<Item = u16>) {
    for address in addresses {
        hall.configure(&format!(
            "[[board]]\nprotocol = 'dgt-bus'\ndevice = 'board-{line}'\naddress = {address}\n"
        ));
    }
}

#[test]
fn twelve_games_at_once_are_read_with_one_reply_in_twenty_damaged() {
    let mut hall = hall_without_boards();
    add_boards(&hall, 1, 1025..1037);
    hall.write("games.pgn", OPENINGS.map(|moves| format!("[Event \"?\"]\n\n{moves} *\n\n")).concat());
    let words = "simulate games.pgn --link board-1 --protocol dgt-bus --boards 12 --address 1025 --faults 5";
    let _line = Process::start(&mut hall.command(words), &hall.path("simulate.log"));
    hall.start();
    hall.await_file("simulate.log", "Played.");
    for (board, moves) in (1..).zip(OPENINGS) {
        hall.await_moves(board, moves);
    }
}

#[test]
fn a_silent_board_has_an_outage_of_its_own_and_loses_no_move() {
    let mut hall = hall_without_boards();
    let lines = [1, 2].map(|line| Line::plug(&hall.port(line)));
    let [first, second] = [300, 301].map(|address| lines[0].add_board(address));
    let third = lines[1].add_board(300);
    add_boards(&hall, 1, [300, 301]);
    add_boards(&hall, 2, [300]);
    lines[0].spoil_changes(3);
    second.turn_round();
    hall.start();
    (1..=3).for_each(|board| drop(hall.await_status(board, "phase", "ready")));
    for (board, moves) in [(&first, "e4 e5"), (&second, "d4 d5"), (&third, "c4")] {
        board.play(moves);
    }
    hall.await_moves(2, "d4 d5");

    second.sensed().is_silent = true;
    hall.await_status(2, "phase", "paused");
    second.play("c4 dxc4 e3 Nf6 Bxc4");
    first.play("Nf3 Nc6");
    assert_eq!(hall.await_moves(1, "e4 e5 Nf3 Nc6")["phase"], "playing");
    second.sensed().is_silent = false;
    hall.await_moves(2, "d4 d5 c4 dxc4 e3 Nf6 Bxc4");
    assert_eq!(hall.await_status(2, "phase", "playing")["attention"], "");
    assert!(!hall.ask("log 1").contains("outage"));

    hall.daemon = None;
    third.play("e5 Nc3 Nf6 Nb1 Ng8 Nc3");
    hall.start();
    hall.await_moves(3, "c4 e5 Nc3 Nf6 Nb1 Ng8 Nc3");
    hall.await_status(3, "phase", "playing");
    let replayed = hall.ask(&format!("replay {}/game.trace", hall.game_folder(3).display()));
    assert_eq!(replayed.split_once("1. c4").unwrap().1.matches("Nc3").count(), 2, "{replayed}");
    assert_eq!(lines.map(|line| line.other_bytes()), [[], []] as [[u8; 0]; 2]);
}

#[test]
fn identify_numbers_a_line_and_its_spare_takes_a_game_over() {
    let mut hall = hall_without_boards();
    let line = Line::plug(&hall.port(1));
    let [spare, second, first] = [17, 2000, 16_383].map(|address| line.add_board(address));
    let mut identify = identify(&hall, "board-1 --no-buttons");
    for (number, board) in [(1, &first), (2, &second)] {
        hall.await_file("said", &format!("lift a king on board {number}"));
        board.lift_and_put_back(Square::E8);
    }
    hall.await_file("said", "lift a king on board 3");
    identify.signal(Signal::INT);
    assert!(identify.0.wait().unwrap().success());
    assert_in_order(
        &hall.read("said"),
        &["3 boards", "address 16383", "address 2000", "address 17", "no number yet"],
    );
    assert_in_order(
        &hall.ask("doctor --config config.toml"),
        &["address 16383 answers", "address 2000 answers"],
    );

    hall.start();
    hall.await_status(2, "phase", "ready");
    first.play("e4 e5");
    second.play("d4");
    hall.await_moves(1, "e4 e5");
    first.sensed().is_silent = true;
    hall.await_status(1, "phase", "paused");
    assert!(fails(&mut hall.command("use-spare 1 --serial 18")).contains("answer are 00017"));
    assert!(hall.ask("use-spare 1").contains("00017"));
    spare.play("e4 e5");
    hall.await_sensed(1, "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR");
    hall.ask("resume 1");
    assert!(!hall.ask("log 2").contains("outage"));

    hall.start();
    hall.await_status(1, "phase", "playing");
    spare.play("Nf3");
    hall.await_moves(1, "e4 e5 Nf3");
    assert_eq!(line.other_bytes(), [0; 0]);
}

#[test]
fn the_times_of_an_official_dgt_clock_are_shown_recorded_and_broadcast() {
    let mut hall = Hall::new(
        1,
        "print.queue = 'none'\ngame.official_clock = 'dgt'\nbroadcast.folder = 'live'\nevent.round = 1",
    );
    add_boards(&hall, 2, [2]);
    hall.write("game.pgn", "1. f3 e5 2. g4 Qh4#");
    let _boards = ["--link board-1", "--link board-2 --board 2 --protocol dgt-bus"].map(|words| {
        Process::start(
            &mut hall.command(&format!("simulate game.pgn --lever 7 {words}")),
            &hall.path("simulate.log"),
        )
    });
    hall.start();
    for board in [1, 2] {
        let status = hall.await_status(board, "result", "0-1");
        let left = status["white_ms"].as_i64().unwrap();
        assert!((400_000..420_000).contains(&left) && status["attention"] == "", "{status}");
        let pgn = hall.await_file(&format!("live/round-1/game-{board}.pgn"), "Qh4#");
        assert_eq!(pgn.matches("[%clk 0:06:5").count(), 4, "{pgn}");
    }
}
