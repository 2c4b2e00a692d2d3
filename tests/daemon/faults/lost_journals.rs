//! A game never vanishes without the arbiter being told.

use std::fs;
use std::path::{Path, PathBuf};

use super::NO_PRINTER;
use crate::rig::{Board, Hall, eventually, succeeds};

/// Plays `moves` on a board. Returns the game's journal once it has them all.
fn play(hall: &Hall, number: u32, board: &mut Board, moves: &str) -> PathBuf {
    board.play(moves);
    hall.await_moves(number, moves);
    let journal = hall.game_folder(number).join("journal.jsonl");
    let plies = moves.split_whitespace().count();
    eventually(
        || fs::read_to_string(&journal).unwrap_or_default(),
        |text| text.matches("\"keep\"").count() >= plies,
    );
    journal
}

fn marker_of(hall: &Hall, journal: &Path) -> PathBuf {
    hall.path("state/open").join(journal.parent().unwrap().file_name().unwrap())
}

#[test]
fn an_open_game_whose_journal_is_gone_calls_the_arbiter() {
    let (mut hall, mut boards) = Hall::with_boards::<5>(NO_PRINTER);
    let journals: Vec<_> =
        boards.iter_mut().zip(1..).map(|(board, number)| play(&hall, number, board, "e4 e5")).collect();
    assert!(hall.daemon.take().unwrap().terminate());
    fs::write(&journals[0], "").unwrap();
    fs::remove_file(&journals[1]).unwrap();
    let whole = fs::read_to_string(&journals[2]).unwrap();
    fs::write(&journals[2], whole.split_inclusive('\n').next().unwrap()).unwrap();
    // An earlier release left its markers empty, so only the trace shows that there was a game.
    fs::write(&journals[3], "").unwrap();
    fs::write(marker_of(&hall, &journals[3]), "").unwrap();
    fs::remove_dir_all(journals[4].parent().unwrap()).unwrap();

    hall.start();
    for number in 1..=4 {
        let status = hall.await_words(number, "attention", "emptied or removed");
        let trace = status["attention"].as_str().unwrap().split_once("replay ").unwrap().1;
        assert!(succeeds(hall.command("replay").arg(trace.trim_end_matches('`'))).contains("e5"));
    }
    hall.await_words(5, "attention", "its journal and its trace are gone");
}

#[test]
fn a_crash_as_a_game_begins_and_a_first_move_put_back_call_nobody() {
    let (mut hall, mut boards) = Hall::with_boards::<3>(NO_PRINTER);
    let journals: Vec<_> =
        boards.iter_mut().zip(1..).map(|(board, number)| play(&hall, number, board, "e4")).collect();
    boards[2].set_up();
    hall.await_status(3, "game_id", "");
    assert!(hall.daemon.take().unwrap().terminate());
    // The daemon dies between making the files and writing to them, and a power cut can take the folder too.
    for journal in &journals[..2] {
        fs::write(journal, "").unwrap();
        fs::write(marker_of(&hall, journal), "").unwrap();
    }
    fs::remove_dir_all(journals[1].parent().unwrap()).unwrap();
    boards.iter_mut().for_each(Board::set_up);

    hall.start();
    for number in 1..=3 {
        assert_eq!(hall.await_status(number, "phase", "ready")["attention"], "");
    }
    assert_eq!(hall.command("results --all").output().unwrap().stderr, b"");
}

#[test]
fn a_journal_that_is_emptied_under_the_daemon_is_reported() {
    let (hall, mut board) = Hall::ready(NO_PRINTER);
    let journal = play(&hall, 1, &mut board, "e4 e5");
    eventually(|| fs::read(marker_of(&hall, &journal)).unwrap(), |note| !note.is_empty());
    fs::write(&journal, "").unwrap();
    board.play("Nf3");
    assert_eq!(hall.await_words(1, "attention", "emptied or removed")["phase"], "playing");
    hall.ask("result 1 1-0");
    hall.await_file(journal.with_file_name("game.pgn").to_str().unwrap(), "Nf3");
}
