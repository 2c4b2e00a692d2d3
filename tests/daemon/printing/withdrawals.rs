//! The sheets of a result that is rewound or corrected do not print, wherever they were waiting.

use super::{await_releases, finish_a_game};
use crate::rig::{Board, Cups, Hall, eventually};

/// Returns the editions of this game's sheets that reached the printer, one for each copy.
fn printed_editions(hall: &Hall, cups: &Cups, board: u32) -> Vec<u32> {
    let game = format!("{}/", hall.status(board)["game_id"].as_str().unwrap());
    let edition = |name: &String| name.strip_prefix(&game)?.split('/').next()?.parse().ok();
    cups.tries().iter().filter_map(edition).collect()
}

/// Sets up a finished game whose three jobs wait in a stopped queue.
fn sheets_in_the_queue() -> (Hall, Board, Cups) {
    let (hall, board) = Hall::ready("");
    let cups = Cups::start(hall.folder.path());
    cups.use_backend("exit 0");
    cups.admin("cupsdisable hall");
    finish_a_game(&hall);
    await_releases(&hall, 3);
    (hall, board, cups)
}

#[test]
fn a_withdrawal_overtakes_the_sheets_of_eleven_other_games() {
    let mut hall = Hall::new(12, "");
    let _boards: Vec<_> = (1..=12).map(|number| Board::plug(&hall.port(number))).collect();
    let cups = Cups::start(hall.folder.path());
    // The printer is busy with the first sheet until the results have been withdrawn.
    hall.write("busy", "");
    cups.use_backend(&format!("while [ -e {} ]; do sleep 0.1; done", hall.path("busy").display()));
    hall.start();
    for board in 1..=12 {
        hall.await_status(board, "phase", "ready");
    }
    hall.ask("start --all");
    for board in 1..=12 {
        hall.ask(&format!("result {board} 1-0"));
    }
    hall.ask("rewind 12 start");
    hall.ask("result 11 0-1");
    std::fs::remove_file(hall.path("busy")).unwrap();

    for board in 1..=11 {
        assert_eq!(hall.await_status(board, "printing", "printed")["attention"], "");
    }
    assert_eq!(printed_editions(&hall, &cups, 11), [2, 2, 2]);
    assert_eq!(printed_editions(&hall, &cups, 12), [0; 0]);
    assert_eq!((hall.status(12)["printing"].as_str(), cups.waiting()), (Some(""), 0));
}

#[test]
fn a_corrected_result_cancels_the_jobs_in_the_queue() {
    let (hall, _board, cups) = sheets_in_the_queue();
    hall.ask("result 1 0-1");
    await_releases(&hall, 6);
    cups.admin("cupsenable hall");
    assert_eq!(hall.await_status(1, "printing", "printed")["attention"], "");
    assert_eq!(printed_editions(&hall, &cups, 1), [2, 2, 2]);
}

#[test]
fn a_rewind_cancels_the_jobs_in_the_queue() {
    let (hall, _board, cups) = sheets_in_the_queue();
    hall.ask("rewind 1 start");
    eventually(|| cups.waiting(), |&jobs| jobs == 0);
    assert_eq!(hall.await_status(1, "printing", "")["attention"], "");
}

#[test]
fn jobs_that_could_not_be_cancelled_at_the_time_are_cancelled_after_a_restart() {
    for (command, jobs_left) in [("rewind 1 start", 0), ("result 1 +/-", 0), ("result 1 0-1", 3)] {
        let (mut hall, _board, mut cups) = sheets_in_the_queue();
        assert!(cups.process.take().unwrap().terminate());
        hall.ask(command);
        hall.start();
        cups.restart();
        eventually(|| (cups.completed(), cups.waiting()), |&jobs| jobs == (3, jobs_left));
    }
}
