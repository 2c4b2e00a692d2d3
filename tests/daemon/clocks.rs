//! A clock alone, and speech.

mod signals;

use std::fs;

use evdev::KeyCode;
use serde_json::json;

use crate::rig::{Board, Hall, Keys, Process, assert_in_order, eventually, fails, sleep};

/// Writes each line that it is given to `said`.
const LISTENER: &str = "['sh', '-c', 'cat >> said']";

#[test]
fn a_key_and_a_mouse_make_a_clock_for_any_game() {
    let mut hall =
        Hall::new(0, "print.queue = 'none'\ngame.time_control = '0 canadian 3/5 vs 0 byoyomi 3x90'");
    hall.configure(
        "[[board]]\nnear.clock = { input = 'keys', key = 'esc' }\nfar.clock = { input = 'mouse' }",
    );
    let (keys, mouse) = (Keys::plug(&hall.path("keys")), Keys::plug(&hall.path("mouse")));
    hall.start();
    hall.await_status(1, "phase", "ready");
    mouse.tap(KeyCode::BTN_LEFT);
    hall.await_status(1, "running", "white");
    keys.tap(KeyCode::KEY_ESC);
    let status = hall.await_status(1, "running", "black");
    let counts =
        ["white_moves", "white_block_moves", "black_moves", "black_periods"].map(|key| status[key].clone());
    assert_eq!(counts, [1, 2, 0, 3].map(|count| json!(count)));
    eventually(|| hall.status(1)["move_ms"].as_i64(), |&ms| ms > Some(2000));

    mouse.set(KeyCode::BTN_RIGHT, true);
    keys.set(KeyCode::KEY_ESC, true);
    let status = hall.await_status(1, "phase", "paused");
    assert_eq!(
        [&status["turn"], &status["black_moves"], &status["white_moves"]],
        [&json!("black"), &json!(0), &json!(1)]
    );
    hall.ask("set-moves 1 black 7");
    hall.start();
    assert_eq!(hall.await_status(1, "black_moves", 7)["phase"], "paused");
    assert!(hall.ask("press-clock 1 white").contains("playing; Black to move"));
}

#[test]
fn the_real_espeak_speaks_a_move_and_the_flag_beeps() {
    let mut hall = Hall::new(1, "print.queue = 'none'\ngame.time_control = '4s'\ngame.countdown = 0");
    hall.configure("speech.command = ['sh', '-c', 'tee -a said | espeak-ng --stdin -w speech-$$.wav']\nspeech.sound = 'tee beep.wav'\nspeech.file_names = true");
    let mut board = Board::plug(&hall.port(1));
    hall.start();
    hall.await_status(1, "phase", "ready");
    board.play("Nf3");
    let said = eventually(|| hall.read("said"), |said| said.contains("wins"));
    assert_in_order(
        &said,
        &[
            "White, knight to Felix 3.",
            "Black's time is up",
            "Last move: White, knight to Felix 3. Black lost on time. White wins.",
        ],
    );
    assert!(hall.daemon.take().unwrap().terminate());

    let paths = fs::read_dir(hall.folder.path()).unwrap().map(|entry| entry.unwrap().path());
    let sounds: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|ending| ending == "wav")).collect();
    assert_eq!(sounds.len(), said.lines().count() + 1);
    for path in sounds {
        let samples: Vec<i16> =
            hound::WavReader::open(&path).unwrap().samples().map(Result::unwrap).collect();
        assert!(samples.len() > 10_000 && samples.iter().any(|&sample| sample > 5000), "{}", path.display());
    }
}

#[test]
fn a_button_asks_for_the_times_and_a_stale_line_is_dropped() {
    let mut hall = Hall::new(1, "print.queue = 'none'\ngame.time_control = 'none'");
    hall.configure("near.ask = { input = 'keys' }\nspeech.command = ['sh', '-c', 'cat >> said; while [ -e hold ]; do sleep 0.1; done']");
    let (keys, mut board) = (Keys::plug(&hall.path("keys")), Board::plug(&hall.port(1)));
    hall.start();
    hall.await_status(1, "phase", "ready");
    fs::write(hall.path("hold"), "").unwrap();
    board.play("e4 e5 Nf3");
    hall.await_moves(1, "e4 e5 Nf3");
    sleep(7000);
    fs::remove_file(hall.path("hold")).unwrap();
    keys.tap(KeyCode::KEY_A);
    let said = eventually(|| hall.read("said"), |said| said.contains("to move"));
    assert_eq!(said, "White, pawn to E- 4.\nLast move: White, knight to F- 3. Move 2. Black to move.\n");
}

#[test]
fn a_missing_speech_program_is_reported_and_play_goes_on() {
    let mut hall = Hall::new(0, "print.queue = 'none'");
    hall.configure(&format!(
        "[[board]]\nspeech.command = './absent'\n[[board]]\nspeech.command = {LISTENER}"
    ));
    hall.start();
    hall.await_status(2, "phase", "ready");
    hall.ask("start 1");
    hall.ask("start 2");
    assert_eq!(hall.await_words(1, "attention", "cannot run ./absent")["phase"], "playing");
    eventually(|| hall.read("said"), |said| said == "Starting clock for white\n");
}

#[test]
fn speech_with_no_sound_device_is_reported_and_mere_warnings_are_not() {
    let mut hall = Hall::new(0, "print.queue = 'none'");
    // These settings hide whatever sound devices the machine has.
    let deaf = "env ALSA_CONFIG_PATH=/dev/null PULSE_SERVER=unix:absent espeak-ng --stdin";
    let noisy = "['sh', '-c', 'echo ALSA lib: unknown PCM rear >&2; cat >> said']";
    hall.configure(&format!(
        "[[board]]\nspeech = {{ command = '{deaf}', sound = 'cat' }}\n\
         [[board]]\nspeech = {{ command = {noisy}, sound = 'cat' }}"
    ));
    let assert_one_fault = |hall: &Hall| {
        let report = hall.command("doctor --config config.toml").output().unwrap().stdout;
        let report = String::from_utf8(report).unwrap();
        let faults: Vec<_> = report.lines().filter(|line| line.starts_with("FAULT")).collect();
        assert!(
            matches!(faults[..], [only] if only.contains("speech: env cannot play its sound")),
            "{report}"
        );
    };
    assert_one_fault(&hall);

    hall.start();
    hall.await_status(2, "phase", "ready");
    assert_one_fault(&hall);
    hall.ask("start --all");
    assert_eq!(hall.await_words(1, "attention", "check the sound device")["phase"], "playing");
    hall.ask("pause 2");
    eventually(
        || hall.read("said"),
        |said| said.starts_with("Sound check.\n\nStarting") && said.lines().count() > 3,
    );
    assert_eq!(hall.status(2)["attention"], "");
}

#[test]
fn a_dgt_clock_shows_the_times_the_offer_and_the_result() {
    let mut hall = Hall::new(2, "print.queue = 'none'\ngame.time_control = '10 vs 5'");
    fs::write(hall.path("game.pgn"), "1. e4 e5 2. Nf3 {=?} 1/2-1/2").unwrap();
    let simulate = |words: &str, log| {
        Process::start(&mut hall.command(&format!("simulate game.pgn {words}")), &hall.path(log))
    };
    let _boards = [
        simulate("--link board-1 --clock 3000", "sound"),
        simulate("--link board-2 --board 2 --clock 3000 --clock-faults 25", "faulty"),
    ];
    hall.start();
    let shown = eventually(|| hall.read("sound"), |shown| shown.contains("draw"));
    assert_in_order(&shown, &["10:00", "*", "Clock: offer", "Clock: draw"]);
    eventually(|| hall.read("faulty"), |shown| shown.contains("Clock: draw"));
    let status = hall.await_moves(2, "e4 e5 Nf3");
    assert!(
        status["termination"] == "agreement"
            && status["white_ms"].as_i64() > Some(500_000)
            && status["attention"] == ""
    );
}

#[test]
fn any_control_is_explained() {
    let hall = Hall::new(0, "");
    assert_eq!(
        hall.ask("time-control G/60;d5"),
        "60 d5\n60 minutes for the game, with a delay of 5 seconds on each move.\n"
    );
    assert_in_order(
        &hall.ask("time-control"),
        &["hourglass 1", "fide-blitz", "3 minutes for the game, plus 2 seconds a move"],
    );
    assert!(
        fails(&mut hall.command("time-control 5+3 byoyomi 30")).contains("does not go with an increment")
    );
}

/// Answers the commands that a DGT 3000 has been sent since the `answered` ones, and returns every
/// command so far, from its code onwards.
fn answer_as_a_dgt_clock(board: &Board, answered: &mut usize) -> Vec<Vec<u8>> {
    let (requests, mut commands) = (board.requests(), Vec::new());
    let mut rest = &requests[..];
    while let [first, after @ ..] = rest {
        rest = after;
        if let (0x2b, [length, after @ ..]) = (first, after) {
            let Some((body, after)) = after.split_at_checked(usize::from(*length)) else {
                break;
            };
            commands.push(body[1..].to_vec());
            rest = after;
        }
    }
    for command in &commands[std::mem::replace(answered, commands.len())..] {
        board.send(&[0x8d, 0, 10, 0x0a, 0x10, command[0], 0x0a, 0x21, 0, 0]);
    }
    commands
}

#[test]
fn a_move_costs_a_dgt_clock_one_command_so_that_the_next_move_does_not_wait() {
    const SET: u8 = 0x0a;
    const SHOW_TIMES: u8 = 0x03;
    const VERSION: u8 = 0x09;
    let (_hall, mut board) = Hall::ready("print.queue = 'none'\ngame.time_control = '10'");
    let mut answered = 0;
    // A first reading tells the daemon that a clock is plugged in.
    board.send(&[0x8d, 0, 10, 0, 0x05, 0, 0, 0x05, 0, 0]);
    let greeting = eventually(
        || answer_as_a_dgt_clock(&board, &mut answered),
        |commands| commands.last().is_some_and(|command| command[0] == VERSION),
    );
    assert!(greeting.iter().any(|command| command[0] == SHOW_TIMES), "{greeting:?}");

    let mut commands = Vec::new();
    for (san, side_that_runs) in [("e4", 2), ("e5", 1), ("Nf3", 2), ("Nc6", 1)] {
        board.play(san);
        commands = eventually(
            || answer_as_a_dgt_clock(&board, &mut answered),
            |commands| commands.iter().rfind(|command| command[0] == SET).unwrap()[7] == side_that_runs,
        );
        // This leaves time for any command that follows the setting to be sent.
        sleep(300);
    }
    assert!(commands[greeting.len()..].iter().all(|command| command[0] != SHOW_TIMES), "{commands:?}");
}
