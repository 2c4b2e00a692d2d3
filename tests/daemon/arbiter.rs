//! The arbiter's subcommands, as an arbiter would use them.

use serde_json::json;
use shakmaty::{Color, Square};

use crate::rig::{Board, Hall, Process, assert_in_order, eventually, fails, pdf_text, succeeds};

#[test]
fn a_game_is_put_right_from_the_command_line() {
    let (hall, mut board) = Hall::ready("print.queue = 'none'");
    assert!(
        hall.ask("new-game 1 --white W --black B --time-control 10|5")
            .contains("W - B; 10 minutes for the game, plus 5 seconds a move")
    );
    assert!(hall.ask("start 1").contains("playing; White to move"));
    board.play("e4 e5");
    hall.await_moves(1, "e4 e5");
    assert!(hall.ask("press-draw 1 black").contains("ignored"));
    assert!(hall.ask("call-arbiter 1 black").contains("Black has stopped the clocks"));
    hall.ask("set-time 1 both 5:00");
    hall.ask("add-time 1 black 2m");
    assert!(hall.ask("add-time 1 white -30s").contains("White 4:30, Black 7:00"));

    board.play("Nf3");
    hall.await_words(1, "hint", "on f3 back on g1");
    assert!(fails(&mut hall.command("resume 1")).contains("accept the board if 2.Nf3 was played"));
    hall.ask("accept-board 1 black");
    hall.ask("move 1 nc6");
    hall.await_moves(1, "e4 e5 Nf3 Nc6");
    assert!(hall.ask("rewind 1 2w --keep-clocks").contains("Black to move after 2.Nf3"));
    hall.ask("resume 1");
    hall.ask("pause 1");
    hall.ask("resign 1 black");
    hall.await_status(1, "result", "1-0");
    assert!(fails(&mut hall.busctl("call", "Arbiter1", &["Pause"])).contains("the game is finished"));
    hall.ask("result 1 -/+ --reason swapped");

    let sheet = hall.game_folder(1).join("organizer.pdf");
    let text = eventually(
        || if sheet.exists() { pdf_text(&sheet) } else { String::new() },
        |text| text.contains("-/+"),
    );
    for words in [
        "Corrected sheet",
        "Incident (call)",
        "2:00 added to Black's clock",
        "Rewound to 2.Nf3",
        "from 1-0 to -/+: swapped",
    ] {
        assert!(text.contains(words), "{words} is missing from {text}");
    }
    let shown = hall.ask("status 1");
    assert!(shown.contains("3  . . . . . N . .") && shown.contains("1.e4 e5"), "{shown}");
    assert!(fails(&mut hall.command("pause 7")).contains("there is no board 7"));
}

#[test]
fn boards_that_need_the_arbiter_come_first_and_the_watch_stays_live() {
    let mut hall = Hall::new(2, "print.queue = 'none'");
    let (_first, mut second) = (Board::plug(&hall.port(1)), Board::plug(&hall.port(2)));
    hall.start();
    hall.await_status(2, "phase", "ready");
    let _watch = Process::start(&mut hall.command("status --watch"), &hall.path("watch"));
    second.play("e4 e5");
    second.touch(Square::G1, None);
    second.touch(Square::G3, Some(Color::White.knight()));
    let call = "Board 2: White has made an illegal move; put the white knight on g3 back on g1";
    eventually(|| hall.read("watch"), |shown| shown.contains(call));
    assert!(hall.ask("status").starts_with(call));
    let boards: serde_json::Value = hall.ask("status --json").parse().unwrap();
    assert_eq!([&boards[0]["number"], &boards[1]["number"]], [&json!(2), &json!(1)]);

    hall.daemon = None;
    eventually(|| hall.read("watch"), |shown| shown.contains("does not answer"));
    hall.start();
    eventually(|| hall.read("watch"), |shown| shown.contains("paused"));
}

#[test]
fn a_chess960_position_is_drawn_by_lot_and_survives_a_restart() {
    let (mut hall, _board) = Hall::ready("print.queue = 'none'");
    let drawn: std::collections::BTreeSet<_> = (0..6).map(|_| hall.ask("new-game 1 --chess960")).collect();
    assert!(drawn.len() > 1);
    hall.ask("new-game 1 --chess960 0 --white W");
    hall.start();
    let status = hall.await_words(1, "hint", "put the white rook on a1 back on f1");
    assert_eq!((&status["white"], &status["phase"]), (&json!("W"), &json!("setup")));
}

#[test]
fn the_log_gives_no_time_to_changes_that_nobody_watched() {
    let (mut hall, mut board) = Hall::ready("print.queue = 'none'");
    hall.ask("new-game 1 --white W");
    board.play("e4");
    hall.await_moves(1, "e4");
    board.unplug();
    hall.await_status(1, "phase", "paused");
    board.play("e5");
    board.replug();
    hall.await_moves(1, "e4 e5");
    hall.ask("result 1 1-0");
    hall.daemon = None;
    board.play("Nf3");
    hall.start();
    hall.await_status(1, "connected", true);
    hall.ask("result 1 0-1");

    let story = succeeds(hall.command("log").arg(hall.game_folder(1)));
    assert_in_order(
        &story,
        &[
            "white pawn lifted from e2",
            "e5 and e7 were changed at some time while the board did not answer",
            "Result 1-0",
            "g1 and f3 were changed at some time after the game",
            "Result changed",
        ],
    );
    assert_eq!(story.matches("lifted").count(), 1, "{story}");
}

#[test]
fn a_command_that_ends_the_game_answers_with_the_result() {
    let (hall, [mut first, mut second]) = Hall::with_boards("print.queue = 'none'");
    first.play("e4 e5");
    hall.await_moves(1, "e4 e5");
    assert_eq!(
        hall.ask("resign 1 white"),
        "Board 1: White resigns.\nBoard 1: finished; 0-1 (resignation).\n"
    );

    second.play("d4 d5");
    hall.await_moves(2, "d4 d5");
    hall.ask("press-draw 2 white");
    second.play("c4");
    hall.await_status(2, "draw_offer", "white");
    assert_eq!(hall.ask("press-draw 2 black"), "Board 2: finished; 1/2-1/2 (agreement).\n");
}

#[test]
fn the_log_takes_every_name_of_a_game_with_or_without_the_daemon() {
    let (mut hall, _board) = Hall::ready("print.queue = 'none'");
    hall.ask("new-game 1 --round 1 --white First");
    hall.ask("result 1 +/-");
    let id = hall.status(1)["game_id"].as_str().unwrap().to_owned();
    hall.ask("new-game 1 --round 2 --white Second");
    hall.ask("start 1");
    let finds_each = |hall: &Hall, options: &str| {
        for (name, white) in [("1.1", "First"), ("1 --round 1", "First"), (&id, "First"), ("1", "Second")] {
            assert!(hall.ask(&format!("log {name} {options}")).contains(white), "{name} {options}");
        }
        assert!(fails(&mut hall.command(&format!("log 3.1 {options}"))).contains("no game at table 1"));
    };
    finds_each(&hall, "");
    hall.daemon = None;
    finds_each(&hall, "--config config.toml");
}
