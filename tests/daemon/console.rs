//! The timekeeper's console, through a pipe and through a terminal.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use crate::rig::{
    Cups, Hall, Process, assert_in_order, eventually, fails, pdf_text, sleep, succeeds, terminal,
};

/// `typed` has a semicolon for each Enter.
fn piped(hall: &Hall, flags: &str, typed: &str) -> String {
    fs::write(hall.path("typed"), typed.replace(';', "\r\n")).unwrap();
    succeeds(
        hall.command(&format!("console --out out {flags}")).stdin(File::open(hall.path("typed")).unwrap()),
    )
}

#[test]
fn a_game_is_typed_corrected_and_mated_through_a_pipe() {
    let hall = Hall::new(0, "");
    let cups = Cups::start(hall.folder.path());
    let flags = "--white W --black B --time-control 60+30 --date 2026.3.4 --timekeeper T --print hall";
    let shown = piped(
        &hall,
        flags,
        "t;;e2e4;E5;bc4;ne7;c;nc6;Ke3;#;t;p;;qh5;add black 2m;draw;nf6;moves;help;qf7;c;qxf7#;#;",
    );
    assert_in_order(
        &shown,
        &[
            "W against B. 60 minutes for the game, plus 30 seconds a move.\n",
            "The game has not started",
            "Starting clock for white\nMove 1, White?\n1.e4\nMove 1, Black?\n",
            "2...Ne7\n",
            "Move 3,White Time: 1:01:2",
            ", White to move.\nTook back 2...Ne7.",
            "2...Nc6\nStarting clock for white\n",
            "\"Ke3\" is not a legal move for White here.\nMove 3, White?\n",
            "This is not mate; White is not in check.",
            "Move 3, White? The clocks are stopped.\nStarting clock for white\n",
            "Black Time: 1:03:2",
            "Black offers a draw",
            "1.e4 e5\n2.Bc4 Nc6\n3.Qh5 Nf6=?\n",
            "r white or r black",
            "That is mate.",
            "Took back 4.Qxf7#",
            "1-0. White gave checkmate\nSheets: printed.\n",
        ],
    );
    assert!(!shown.contains(['\r', '\u{1b}']) && !shown.contains("name?"));
    assert_eq!(
        hall.read("out/game-without-times.txt"),
        "1.e4 e5\n2.Bc4 Nc6\n3.Qh5 Nf6=?\n4.Qxf7#\n1-0 White gave checkmate\n"
    );
    // A move that is typed again earns one increment, not two.
    assert!(hall.read("out/game.txt").contains("2.Bc4 Nc6 1:01:2"), "{}", hall.read("out/game.txt"));
    assert!(hall.read("out/game.txt").lines().nth(1).unwrap().matches(" 1:01:").count() == 2);
    assert!(hall.read("out/game.pgn").contains("[Date \"2026.03.04\"]"));
    assert!(pdf_text(&hall.path("out/white.pdf")).contains("Timekeeper\nT"));
    assert_eq!(cups.completed(), 3);
}

#[test]
fn each_word_for_an_ending_ends_the_game() {
    let hall = Hall::new(0, "");
    for (typed, result) in [
        ("e4;=;e5;=;", "1/2-1/2 Drawn by agreement"),
        ("e4;r;", "1-0 Black resigned"),
        ("e4;r white;", "0-1 White resigned"),
        ("f3;e5;g4;qh4;", "0-1 Black gave checkmate"),
        ("nf3;nf6;ng1;ng8;nf3;nf6;ng1;draw;ng8;", "1/2-1/2 Drawn by threefold repetition"),
        ("d4;d5;c4;back 1w;nf6;r;", "0-1 White resigned"),
    ] {
        let shown = piped(&hall, "", typed);
        assert_eq!(hall.read("out/game.txt").lines().last(), Some(result), "{shown}");
    }
    assert!(hall.read("out/game.txt").starts_with("1.d4 Nf6 "));
    assert!(fails(&mut hall.command("console --date 1/2/2026")).contains("year first"));
}

#[test]
fn an_interrupted_game_is_taken_up_again() {
    let hall = Hall::new(0, "");
    fs::create_dir(hall.path("out")).unwrap();
    fs::write(hall.path("out/game.pgn"), "mine").unwrap();
    assert!(piped(&hall, "--white W", "e4;e5;").contains("interrupted"));

    let mut console = Process(
        hall.command("console --out out")
            .stdin(Stdio::piped())
            .stdout(File::create(hall.path("shown")).unwrap())
            .spawn()
            .unwrap(),
    );
    console.0.stdin.as_ref().unwrap().write_all(b"nf3\n").unwrap();
    eventually(|| hall.read("shown"), |shown| shown.contains("Starting clock for black"));
    console.0.kill().unwrap();
    drop(console);

    assert_in_order(
        &piped(&hall, "", ";nc6;r;"),
        &["Taking up W against Black", "Black to move.", "Starting clock for black", "0-1."],
    );
    assert_eq!(hall.read("out/game-without-times.txt"), "1.e4 e5\n2.Nf3 Nc6\n0-1 White resigned\n");
    assert_eq!(hall.read("out/game.pgn"), "mine");
    piped(&hall, "", "d4;");
    piped(&hall, "--new", "c4;");
    assert_eq!(hall.read("out/game-without-times.txt"), "1.c4\n");
}

#[test]
fn at_a_terminal_it_asks_for_the_rest_and_stops_at_a_pause_point() {
    let hall = Hall::new(
        0,
        "event.name = 'Blind Open'\nprint.queue = 'none'\nconsole.speech.command = ['sh', '-c', 'cat >> said']",
    );
    let (master, slave, _) = terminal();
    let mut command = hall.command("console --out out --config config.toml --white W");
    let mut console = Process(command.stdin(slave.try_clone().unwrap()).stdout(slave).spawn().unwrap());
    drop(command);
    let (mut keyboard, screen) = (File::from(master), Arc::new(Mutex::new(Vec::new())));
    let (mut output, shown) = (keyboard.try_clone().unwrap(), screen.clone());
    std::thread::spawn(move || {
        let mut buffer = [0; 256];
        while let Ok(count @ 1..) = output.read(&mut buffer) {
            shown.lock().unwrap().extend(&buffer[..count]);
        }
    });
    let mut read = 0;
    let mut answer = |question: &str, wait_ms, typed: &str| {
        let new = eventually(
            || String::from_utf8_lossy(&screen.lock().unwrap()[read..]).into_owned(),
            |new| new.contains(question),
        );
        read += new.find(question).unwrap() + question.len();
        sleep(wait_ms);
        writeln!(keyboard, "{typed}").unwrap();
    };
    let questions = [
        ("Black's name?", "B"),
        ("Date", "4/3/2026"),
        ("year first; write it", "2026-03-04"),
        ("Timekeeper's name?", "T"),
        ("White's time", "60"),
        ("Black's time?", "50"),
        ("Moves to the time control?", "40"),
        ("Time then added", "15"),
        ("20, 40, 50 and 55 minutes", "2s, 40"),
        ("White: 60 minutes for 40 moves; then 15 minutes for the rest of the game. Black: 50 minutes", ""),
        ("Starting clock for white", "e4"),
    ];
    for (question, typed) in questions {
        answer(question, 0, typed);
    }
    answer("Move 1, Black?", 2100, "c5");
    answer("Move 2,White Time: 59:5", 0, "");
    answer("Starting clock for white", 0, "r");
    answer("The game is in", 0, "");
    assert!(console.0.wait().unwrap().success());

    let screen = String::from_utf8(screen.lock().unwrap().clone()).unwrap();
    assert!(
        !screen.contains("White's name?") && !screen.contains("Event?") && !screen.contains('\u{1b}'),
        "{screen}"
    );
    assert_in_order(
        &hall.read("said"),
        &[
            "Black, pawn to C- 5.",
            "Clocks stopped. Move 2.",
            "Last move: Black, pawn to C- 5. White resigned.",
        ],
    );
    assert!(hall.read("out/game.pgn").contains("[ClockSetting \"40/60, 15 vs 40/50, 15\"]"));
}

#[test]
fn it_reads_out_the_position_takes_spoken_squares_and_speaks_its_refusals() {
    let hall = Hall::new(0, "");
    let cups = Cups::start(hall.folder.path());
    hall.write(
        "console.toml",
        "[console]\nspeech = { command = ['sh', '-c', 'cat >> heard'], file_names = true }",
    );
    let flags = "--config console.toml --time-control 60 --set start_fen=4k3/8/8/8/8/8/4PP2/4K1N1";
    let typed =
        "knight Felix 3;king to David 8;Eva 5;position;set black 12:30;illegal white;result 1/2-0 Phone;";
    assert_in_order(
        &piped(&hall, flags, typed),
        &[
            "1.Nf3\n",
            "1...Kd8\n",
            "\"e5\" is not a legal move",
            "White: king on e1; knight on f3; pawns on e2 and f2.\nBlack: king on d8.\nWhite to move.\n",
            "Black Time: 12:30",
            "1/2-0. Decided by the arbiter: Phone\nSheets: saved.\n",
        ],
    );
    assert_in_order(
        &hall.read("heard"),
        &["is not a legal move", "knight on Felix 3; pawns on Eva 2 and Felix 2"],
    );
    for part in ["Illegal moves: White at move 2", "Phone"] {
        assert!(pdf_text(&hall.path("out/black.pdf")).contains(part), "{part}");
    }
    assert_eq!(cups.documents().len(), 0, "the configuration names no printer");
}
