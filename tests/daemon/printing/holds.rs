//! Jobs that CUPS holds by itself, and a CUPS that keeps no history.

use std::fs;

use super::{await_releases, finish_a_game};
use crate::rig::{Cups, Hall, eventually, sleep};

const ONE_COPY: &str = "print.copies = ['organizer']";

/// The daemon shows these words before and after a restart, and leaves the one job alone meanwhile.
fn assert_left_held(hall: &mut Hall, cups: &Cups, words: &str, tries: usize) {
    hall.await_words(1, "printing", words);
    hall.start();
    hall.await_words(1, "printing", words);
    sleep(1500);
    assert_eq!((cups.tries().len(), cups.waiting()), (tries, 1));
}

#[test]
fn a_hold_that_cups_places_is_shown_with_its_reasons_and_not_released() {
    for (exit_status, words) in [
        (6, "again later (resources-are-not-ready: It sleeps)"),
        (2, "for authentication (cups-held-for-authentication: It sleeps)"),
        (3, "(job-hold-until-specified: It sleeps); check the printer, and run `lp -i 1 -H resume`"),
    ] {
        let (mut hall, _board) = Hall::ready(ONE_COPY);
        let cups = Cups::start_with(hall.folder.path(), "JobRetryInterval 3600");
        cups.use_backend(&format!("echo 'ERROR: It sleeps' >&2; exit {exit_status}"));
        finish_a_game(&hall);
        assert_left_held(&mut hall, &cups, words, 1);

        cups.use_backend("exit 0");
        cups.admin("lp -U boardkeeper -i 1 -H resume");
        hall.await_status(1, "printing", "printed");
    }
}

#[test]
fn a_hold_that_an_operator_places_is_not_released() {
    let (mut hall, _board) = Hall::ready(ONE_COPY);
    let cups = Cups::start(hall.folder.path());
    cups.use_backend("exit 0");
    cups.admin("cupsdisable hall");
    finish_a_game(&hall);
    await_releases(&hall, 1);
    cups.admin("lp -U boardkeeper -i 1 -H hold");
    cups.admin("cupsenable hall");
    assert_left_held(&mut hall, &cups, "CUPS holds job 1", 0);
}

#[test]
fn our_own_hold_is_released_after_a_restart_of_both_programs() {
    let (mut hall, _board) = Hall::ready(ONE_COPY);
    let mut cups = Cups::start(hall.folder.path());
    let usual = hall.read("cups/cupsd.conf");
    hall.write("cups/cupsd.conf", usual.replace("Require user @OWNER", "Deny from all\nRequire user nobody"));
    cups.restart();
    finish_a_game(&hall);
    hall.await_words(1, "printing", "CUPS refused");
    hall.daemon = None;

    hall.write("cups/cupsd.conf", usual);
    cups.restart();
    hall.start();
    hall.await_status(1, "printing", "printed");
    assert_eq!(cups.documents().len(), 1);
}

#[test]
fn a_printer_that_is_out_of_paper_says_so() {
    let (hall, _board) = Hall::ready(ONE_COPY);
    let cups = Cups::start(hall.folder.path());
    hall.write("empty", "");
    let tray = hall.path("empty");
    cups.use_backend(&format!(
        "echo 'STATE: +media-empty-error' >&2; while [ -e {} ]; do sleep 0.1; done",
        tray.display()
    ));
    finish_a_game(&hall);
    hall.await_words(1, "printing", "media-empty-error");
    fs::remove_file(tray).unwrap();
    hall.await_status(1, "printing", "printed");
}

#[test]
fn with_no_job_history_a_printed_copy_is_told_from_a_cancelled_one() {
    let (mut hall, _board) = Hall::ready("");
    let cups = Cups::start_with(hall.folder.path(), "PreserveJobHistory No");
    cups.use_backend("exit 0");
    finish_a_game(&hall);
    assert_eq!(hall.await_status(1, "printing", "printed")["attention"], "");

    // These three print while the daemon is down.
    cups.admin("cupsdisable hall");
    hall.ask("reprint 1");
    await_releases(&hall, 6);
    hall.daemon = None;
    cups.admin("cupsenable hall");
    eventually(|| cups.waiting(), |&jobs| jobs == 0);
    hall.start();
    assert_eq!(hall.await_status(1, "printing", "printed")["attention"], "");
    assert_eq!(cups.tries().len(), 6);

    cups.use_backend("case $3 in */black) exit 5; esac");
    hall.ask("reprint 1");
    hall.await_status(1, "printing", "lost");
    hall.await_words(1, "attention", "Black's copy");
}
