//! The subcommands that need no daemon, and the files that are installed.

mod first_release;
mod limits;
mod pairings;
mod time_controls;

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::rig::{BINARY, Board, Cups, Hall, assert_in_order, fails, pdf_text, succeeds};

#[test]
fn the_demo_shows_an_offer_declined_and_a_claim_upheld() {
    let hall = Hall::new(0, "");
    let shown = hall.ask("demo --out . --boards 3");
    assert_in_order(
        &shown,
        &[
            "3 virtual boards",
            "Open http://127.0.0.1:",
            "1.e4",
            "3...a6",
            "White presses Draw?",
            "4.Bxc6",
            "White offers a draw",
            "declined",
            "Black presses Draw?",
            "9...Ng8",
            "threefold repetition",
        ],
    );
    let sheets: Vec<_> = shown
        .lines()
        .map(|line| Path::new(line.trim()))
        .filter(|path| path.extension().is_some_and(|ending| ending == "pdf"))
        .collect();
    assert_eq!(sheets.len(), 3);
    assert!(sheets.iter().all(|sheet| pdf_text(sheet).contains("Bxc6 =?")));
}

#[test]
fn a_wrong_file_gets_one_message_with_its_name_and_line() {
    let hall = Hall::new(0, "");
    let cases = [
        (
            "check-config",
            "[game]\ntime_controll = '5'",
            "wrong, line 2: unknown key \"time_controll\"; did you mean \"time_control\"?",
        ),
        (
            "check-config",
            "\nbus =\u{a0}'none'",
            "wrong, line 2: there is a no-break space (U+00A0) in column 6",
        ),
        ("check-config", "```toml\nbus = 'none'\n```", "wrong, line 1: there is a backquote"),
        (
            "check-config",
            "[game]\ntime_control = '90 min/40 moves + 30'",
            "wrong, line 2: cannot use the time control \"90 min/40 moves + 30\": it has two readings",
        ),
        ("run --config", "bus = 'none'", "wrong: there are no boards; add a [[board]]"),
        ("simulate", "[Event \"x\"]\n\n1. e4 e5\n2. Ke3", "wrong, line 4: 2.Ke3 is not legal"),
        ("simulate", "boardkeeper trace 1\n5 8e0", "wrong, line 2: the hex has an odd number"),
        ("replay", "boardkeeper trace 1\n\n5 dräw\u{1b}[2J", "wrong, line 3: "),
    ];
    for (words, text, expected) in cases {
        fs::write(hall.path("wrong"), text).unwrap();
        let complaint = fails(&mut hall.command(&format!("{words} wrong")));
        assert!(
            complaint.contains(expected) && complaint.lines().count() == 1 && !complaint.contains('\u{1b}'),
            "{complaint}"
        );
    }
    assert!(fails(&mut hall.command("replay absent")).contains("absent: there is no such file"));
    assert!(fails(&mut hall.command("status")).contains("no boardkeeper answers"));
}

#[test]
fn a_configuration_means_the_same_however_it_was_saved() {
    let hall = Hall::new(0, "");
    let text = "[event]\nname = 'Journée d’échecs à Genève'\n[game]\ntime_control = '3|2'\n[[board]]\ndevice = '/dev/none'\n";
    let windows = text.replace('\n', "\r\n");
    let savings = [
        text.as_bytes().to_vec(),
        format!("\u{feff}{windows}").into_bytes(),
        encoding_rs::WINDOWS_1252.encode(&windows).0.into_owned(),
        format!("\u{feff}{windows}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for bytes in savings {
        fs::write(hall.path("saved"), bytes).unwrap();
        let meaning = hall.ask("check-config saved");
        assert!(
            meaning.contains("Journée d’échecs à Genève")
                && meaning.contains("3 minutes for the game, plus 2 seconds"),
            "{meaning}"
        );
    }
}

#[test]
fn the_doctor_gives_a_cure_for_each_fault_and_then_finds_none() {
    let mut hall = Hall::new(1, "");
    hall.configure("white = '\u{10fffd}'\nnear.draw = { input = 'config.toml' }");
    hall.bus.process = None;
    fs::write(hall.path("state"), "").unwrap();
    let output = hall.command("doctor --config config.toml").output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    let cures = [
        "or set state_dir",
        "start it, or correct `bus`",
        "plug the board in",
        "not an input device",
        "CUPS does not answer",
        "install one",
    ];
    assert!(!output.status.success() && report.lines().count() == cures.len(), "{report}");
    assert!(
        report.lines().zip(cures).all(|(line, cure)| line.starts_with("FAULT") && line.contains(cure)),
        "{report}"
    );

    let mut hall = Hall::new(1, "");
    let (_cups, _board) = (Cups::start(hall.folder.path()), Board::plug(&hall.port(1)));
    assert!(hall.ask("doctor --config config.toml").contains("a board answers"));
    hall.start();
    hall.await_status(1, "connected", true);
    assert!(hall.ask("doctor --config config.toml").contains("the daemon is reading"));
}

#[test]
fn the_unit_is_valid_and_well_confined() {
    let folder = tempfile::tempdir().unwrap();
    let unit = folder.path().join("boardkeeper.service");
    fs::write(
        &unit,
        include_str!("../../systemd/boardkeeper.service").replace("/usr/bin/boardkeeper", BINARY),
    )
    .unwrap();
    succeeds(
        Command::new("systemd-analyze").args(["verify", "--recursive-errors=no", "--man=no"]).arg(&unit),
    );
    succeeds(
        Command::new("systemd-analyze").args(["security", "--offline=true", "--threshold=14"]).arg(&unit),
    );
}

#[test]
fn man_pages_and_completions_are_written() {
    let hall = Hall::new(0, "");
    hall.ask("manual out");
    assert!(
        hall.read("out/man/boardkeeper-rewind.1").contains("23w")
            && hall.read("out/completions/boardkeeper.bash").contains("accept-board")
    );
}
