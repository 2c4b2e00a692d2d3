//! What a client of the bus hears about the clocks.

use std::fs;
use std::process::Command;

use evdev::KeyCode;
use rustix::process::Signal;
use serde_json::Value;
use shakmaty::Square;

use crate::rig::{Board, Hall, Keys, NAME, Process, eventually, sleep, succeeds};

const RUNNING_PROPERTIES: [&str; 7] =
    ["BlackBlockMoves", "BlackMs", "BlackPeriods", "MoveMs", "WhiteBlockMoves", "WhiteMs", "WhitePeriods"];

/// Writes every message on the bus to the file `heard`.
fn listen(hall: &Hall) -> Process {
    let mut monitor = Command::new("busctl");
    monitor.arg(format!("--address={}", hall.bus.address)).args(["--json=short", "monitor"]);
    let monitor = Process::start(&mut monitor, &hall.path("heard"));
    eventually(|| (hall.status(1), hall.read("heard")), |(_, heard)| heard.contains("GetAll"));
    monitor
}

/// Returns the arguments of each signal of this name that has been heard from board 1.
fn heard(hall: &Hall, member: &str) -> Vec<Value> {
    let messages = hall.read("heard");
    let messages = messages.lines().filter_map(|line| line.parse::<Value>().ok());
    messages
        .filter(|message| message["member"] == member && message["path"] == "/org/boardkeeper/boards/1")
        .map(|message| message["payload"]["data"].clone())
        .collect()
}

#[test]
fn clients_are_told_not_to_cache_the_clocks_and_still_hear_them_switch() {
    let (hall, mut board) = Hall::ready("print.queue = 'none'");
    let mut introspect = Command::new("busctl");
    introspect.arg(format!("--address={}", hall.bus.address));
    let table = succeeds(introspect.args(["introspect", NAME, "/org/boardkeeper/boards/1"]));
    let uncached: Vec<_> = table
        .lines()
        .filter(|line| line.contains(" property ") && !line.contains("emits-change"))
        .filter_map(|line| line.strip_prefix('.')?.split(' ').next())
        .collect();
    assert_eq!(uncached, RUNNING_PROPERTIES);

    let _monitor = listen(&hall);
    board.play("e4 e5");
    let switch = eventually(
        || heard(&hall, "PropertiesChanged").into_iter().find(|signal| signal[1]["Moves"]["data"][1] == "e5"),
        Option::is_some,
    );
    let changes = &switch.unwrap()[1];
    assert!(RUNNING_PROPERTIES.iter().all(|name| changes[name]["data"].is_i64()), "{changes}");
    let pieces = "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR";
    assert_eq!((&changes["Moves"]["type"], &changes["Sensed"]["data"]), (&"as".into(), &pieces.into()));
    assert_eq!(changes["Fen"]["data"], format!("{pieces} w KQkq - 0 2"));

    board.touch(Square::A2, None);
    let lift = |signal: &Value| signal[1]["Sensed"]["data"] == pieces.replace("PPPP1", "1PPP1");
    let lift = eventually(|| heard(&hall, "PropertiesChanged").into_iter().find(lift), Option::is_some);
    assert_eq!(lift.unwrap()[1].as_object().unwrap().len(), 1);
}

#[test]
fn a_stalled_bus_loses_old_signals_and_its_clients_end_up_with_the_right_properties() {
    const BOARDS: usize = 200;
    const MOST_WAITING: usize = 4096;
    let mut hall = Hall::new(1, "print.queue = 'none'\ngame.time_control = '90'");
    // Each of the other boards has a button that asks for the times, and announces its answer.
    let plug = |index| {
        hall.configure(&format!("[[board]]\nnear.ask = {{ input = 'keys-{index}' }}\n"));
        Keys::plug(&hall.path(&format!("keys-{index}")))
    };
    let buttons: Vec<_> = (0..BOARDS).map(plug).collect();
    let mut board = Board::plug(&hall.port(1));
    hall.start();
    hall.await_status(1, "phase", "ready");
    hall.ask("start --all");
    let journal = hall.game_folder(1).join("journal.jsonl");
    let _monitor = listen(&hall);
    let press = || {
        for button in &buttons {
            button.tap(KeyCode::KEY_A);
        }
        sleep(80);
    };

    hall.bus.process.as_ref().unwrap().signal(Signal::STOP);
    eventually(|| (press(), hall.read("daemon.log")), |((), log)| log.contains("the oldest are dropped"));
    board.play("e4 e5");
    eventually(|| fs::read_to_string(&journal).unwrap(), |journal| journal.contains("e7e5"));
    let presses_so_far = || -> usize {
        let games = fs::read_dir(hall.path("state/games")).unwrap().map(|game| game.unwrap().path());
        games
            .map(|game| fs::read_to_string(game.join("game.trace")).unwrap().matches("ask-times").count())
            .sum()
    };
    let enough = presses_so_far() + MOST_WAITING + BOARDS;
    eventually(|| (press(), presses_so_far()), |&((), presses)| presses > enough);
    hall.bus.process.as_ref().unwrap().signal(Signal::CONT);

    board.play("Nf3");
    let moves = eventually(|| heard(&hall, "Moved"), |moves| moves.iter().any(|moved| moved[1] == "Nf3"));
    assert_eq!(moves.len(), 1, "the moves of the stall were too old to keep");
    let catch_up = &heard(&hall, "PropertiesChanged")[0][1];
    assert_eq!(catch_up["Moves"]["data"], serde_json::json!(["e4", "e5"]));
    assert_eq!([&catch_up["Running"]["data"], &catch_up["Phase"]["data"]], ["white", "playing"]);
}
