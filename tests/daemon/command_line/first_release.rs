//! The games that the first release stored must open whole in every later version.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::rig::{Board, Hall, succeeds};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/first-release");
const GAMES: [&str; 4] =
    ["20261226-105837-b1", "20261226-105830-b2", "20261226-105853-b3", "20261226-105830-b4"];

/// Returns what the first release printed for the same command.
fn printed(name: &str) -> String {
    fs::read_to_string(format!("{FIXTURES}/printed/{name}")).unwrap()
}

fn hall_with_the_stored_games() -> Hall {
    let hall = Hall::new(4, "print.queue = 'none'");
    succeeds(Command::new("cp").arg("-r").arg(format!("{FIXTURES}/state")).arg(hall.path("state")));
    hall
}

fn files_in(path: &Path) -> Vec<PathBuf> {
    if path.is_file() {
        return vec![path.to_owned()];
    }
    fs::read_dir(path).unwrap().flat_map(|entry| files_in(&entry.unwrap().path())).collect()
}

#[test]
fn the_stored_files_are_unchanged() {
    let mut files = ["printed", "state"].map(|folder| files_in(&Path::new(FIXTURES).join(folder))).concat();
    files.sort();
    let mut checksum = crc32fast::Hasher::new();
    for file in files {
        checksum.update(file.strip_prefix(FIXTURES).unwrap().as_os_str().as_encoded_bytes());
        checksum.update(&fs::read(file).unwrap());
    }
    assert_eq!(checksum.finalize(), 0xa94e_dc26, "these files must never change; see their README");
}

#[test]
fn each_game_is_told_and_replayed_as_it_was() {
    let hall = hall_with_the_stored_games();
    for (game, board) in GAMES.iter().zip(1..) {
        assert_eq!(hall.ask(&format!("log state/games/{game}")), printed(&format!("log-b{board}.txt")));
        let replayed = hall.ask(&format!("replay state/games/{game}/game.trace"));
        assert_eq!(replayed, printed(&format!("replay-b{board}.pgn")));
    }
}

#[test]
fn the_daemon_has_every_game_and_result() {
    let mut hall = hall_with_the_stored_games();
    hall.start();
    for (board, result, termination) in
        [(1, "0-1", "checkmate"), (2, "1/2-1/2", "arbiter"), (3, "+/-", "forfeit")]
    {
        assert_eq!(hall.await_status(board, "result", result)["termination"], termination);
    }
    assert_eq!(hall.status(2)["black"], "Black, K");
    hall.await_moves(4, "d4 d5 c4 e6");
    assert_eq!(hall.ask("results --all"), printed("results.csv"));
    assert_eq!(hall.ask("export"), printed("export.pgn"));
}

#[test]
fn the_game_in_progress_goes_on_and_the_waiting_pairing_follows_it() {
    let mut hall = hall_with_the_stored_games();
    let mut board = Board::plug(&hall.port(4));
    board.play("d4 d5 c4 e6");
    hall.start();
    hall.await_status(4, "connected", true);
    let status = hall.await_status(4, "phase", "paused");
    assert_eq!(status["game_id"], GAMES[3]);
    assert_eq!(status["time_control"], "40/120+30");
    assert_eq!(status["black_ms"], 7_400_561);
    assert_eq!(status["next"], "White, I - Black, J (round 2)");

    hall.ask("resume 4");
    board.play("Nc3");
    hall.await_moves(4, "d4 d5 c4 e6 Nc3");
    hall.ask("result 4 1-0");

    board.set_up();
    let status = hall.await_status(4, "white", "White, I");
    // The pairing was stored with 15/10, which was 10 minutes for 15 moves and would now be refused if typed.
    assert_eq!(status["time_control"], "15/10m");
    hall.await_file(&format!("state/games/{}/game.pgn", GAMES[3]), "3. Nc3");
}
