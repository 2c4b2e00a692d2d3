//! Each copy gets exactly one job, whatever CUPS does.

mod holds;
mod withdrawals;

use std::fs;

use crate::rig::{Cups, Hall, eventually, pdf_text};

fn finish_a_game(hall: &Hall) {
    hall.ask("new-game 1");
    hall.ask("result 1 1-0");
}

fn await_releases(hall: &Hall, count: usize) {
    let journal = hall.game_folder(1).join("journal.jsonl");
    eventually(|| fs::read_to_string(&journal).unwrap().matches("released").count(), |&seen| seen >= count);
}

#[test]
fn sheets_wait_for_cups_then_for_its_queue_across_restarts() {
    let (mut hall, _board) = Hall::ready("print.queue = 'hall'");
    finish_a_game(&hall);
    hall.await_words(1, "printing", "CUPS does not answer");
    eventually(|| hall.game_folder(1).join("game.pgn").exists(), |&saved| saved);

    hall.daemon = None;
    let mut cups = Cups::start(hall.folder.path());
    cups.admin("cupsreject hall");
    hall.start();
    hall.await_words(1, "printing", "run `cupsaccept hall`");

    cups.admin("cupsdisable hall");
    cups.admin("cupsaccept hall");
    hall.await_words(1, "printing", "run `cupsenable hall`");
    eventually(|| cups.waiting(), |&jobs| jobs == 3);
    hall.start();
    cups.restart();
    hall.await_words(1, "attention", "the sheets have waited a minute");

    cups.admin("cupsenable hall");
    hall.await_status(1, "printing", "printed");
    hall.await_status(1, "attention", "");
    assert_eq!((cups.documents().len(), cups.completed()), (3, 3));
}

#[test]
fn a_job_that_the_journal_missed_is_found_in_one_listing_for_all_copies() {
    let (mut hall, _board) = Hall::ready("");
    finish_a_game(&hall);
    hall.await_words(1, "printing", "CUPS does not answer");
    let game = hall.game_folder(1);
    let sheet = game.join("organizer.pdf");
    eventually(|| sheet.exists(), |&saved| saved);
    hall.daemon = None;

    let cups = Cups::start_with(hall.folder.path(), "AccessLogLevel all");
    let id = game.file_name().unwrap().display();
    cups.admin(&format!("lp -U boardkeeper -H hold -t {id}/1/organizer {}", sheet.display()));
    hall.start();
    hall.await_status(1, "printing", "printed");
    assert_eq!(hall.read("cups/access.log").matches(" Get-Jobs ").count(), 1);
    assert_eq!((cups.documents().len(), cups.completed()), (3, 3));
}

#[test]
fn a_job_that_cups_loses_is_reported_and_printed_again_only_when_asked() {
    let (hall, _board) = Hall::ready("print.copies = ['organizer']");
    let mut cups = Cups::start(hall.folder.path());
    cups.admin("cupsdisable hall");
    finish_a_game(&hall);
    eventually(
        || fs::read_to_string(hall.game_folder(1).join("journal.jsonl")).unwrap(),
        |journal| journal.contains("released"),
    );
    cups.process = None;
    fs::remove_dir_all(hall.path("cups")).unwrap();
    let cups = Cups::start(hall.folder.path());
    hall.await_words(1, "attention", "if it did not come out, reprint");
    hall.await_status(1, "printing", "lost");
    assert_eq!(cups.documents().len(), 0);

    hall.ask("reprint 1");
    hall.await_status(1, "printing", "printed");
    hall.await_status(1, "attention", "");
    assert!(matches!(&cups.documents()[..], [only] if pdf_text(only).contains("Organizer's copy")));
}

#[test]
fn a_corrected_result_replaces_sheets_that_have_not_left() {
    let (hall, _board) = Hall::ready("");
    finish_a_game(&hall);
    hall.await_words(1, "printing", "waiting");
    hall.ask("result 1 0-1");
    let sheet = hall.game_folder(1).join("game.pgn");
    eventually(|| fs::read_to_string(&sheet).unwrap_or_default(), |pgn| pgn.contains("0-1"));
    let cups = Cups::start(hall.folder.path());
    hall.await_status(1, "printing", "printed");
    assert_eq!(
        cups.documents()
            .iter()
            .map(|document| pdf_text(document).contains("Corrected sheet"))
            .collect::<Vec<_>>(),
        [true; 3]
    );
}
