//! Whole rounds, as the chief arbiter runs them from the command line.

mod club_night;
mod matches;
mod mix_ups;
mod right_game;
mod sections;

use std::collections::HashMap;
use std::fs;

use crate::rig::{Cups, Hall, assert_in_order, eventually, fails, games_read_by_others, pdf_text, succeeds};

/// This is how Excel saves a file in western Europe: in its code page, with semicolons and a title.
const ROUND_1: &[u8] = b"Club Swiss;;;;;\r\n;;;;;\r\nBOARD;White;Rating;Black;Rating;White title\r\n\
    1;M\xfcller, A;2310;Bee, B;1800;fm\r\n2;Cee, C;2100;Dee, D;0;\r\n3;Eee, E;1950;=1+1;1500;\r\n;Odd, G;1400;bye;;\r\n";

fn round_2() -> String {
    let game = |(board, white, black)| {
        format!(
            "[Round \"2.{board}\"]\n[White \"{white}\"]\n[Black \"{black}\"]\n[TimeControl \"1500+10\"]\n\n*\n\n"
        )
    };
    [(1, "Bee, B", "Cee, C"), (2, "Odd, G", "Müller, A"), (3, "Dee, D", "Eee, E")].map(game).concat()
}

/// Returns each game's round, board, White, Black, result and state.
fn results(hall: &Hall, words: &str) -> Vec<String> {
    let table = hall.ask(&format!("results {words}"));
    let rows = csv::Reader::from_reader(table.as_bytes()).into_records().map(Result::unwrap);
    rows.map(|row| [0, 1, 2, 3, 4, 7].map(|column| &row[column]).join("|")).collect()
}

/// Returns these columns of each game, with a bar between them.
pub fn columns(hall: &Hall, words: &str, titles: &[&str]) -> Vec<String> {
    let table = hall.ask(&format!("results {words}"));
    let rows = csv::Reader::from_reader(table.as_bytes()).into_deserialize::<HashMap<String, String>>();
    let cells = |row: HashMap<String, String>| {
        titles.iter().map(|&title| row[title].clone()).collect::<Vec<String>>()
    };
    rows.map(|row| cells(row.unwrap()).join("|")).collect()
}

/// Runs a command that must succeed, and returns its notes and warnings.
#[track_caller]
fn remarks(hall: &Hall, words: &str) -> String {
    let output = hall.command(words).output().unwrap();
    let remarks = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{words}: {remarks}");
    remarks
}

#[test]
fn two_rounds_from_the_pairings_to_the_export() {
    let (mut hall, [mut one, mut two, mut three]) =
        Hall::with_boards("event.name = 'Club Swiss'\ngame.start = 'arbiter'");
    let cups = Cups::start(hall.folder.path());
    hall.write("1.csv", ROUND_1);
    hall.write("2.pgn", round_2());

    assert_in_order(&hall.ask("pairings 1.csv --round 1 --dry-run"), &["Müller, A", "Nothing has changed"]);
    assert_eq!(hall.status(1)["white"], "");
    assert_in_order(
        &hall.ask("pairings 1.csv --round 1 --set default_time=8s"),
        &["Board 1: FM Müller, A (2310) - Bee, B (1800)", "Board 3", "Bye: Odd, G", "3 games seated"],
    );
    assert_eq!(hall.ask("start --all"), "Started 3 boards: 1 to 3.\n");
    three.play("d4 d5");
    one.play("f3 e5 g4 Qh4#");
    hall.await_status(1, "result", "0-1");

    hall.await_words(2, "attention", "White has not moved in the default time");
    hall.ask("result 2 -/+");

    three.unplug();
    hall.await_status(3, "phase", "paused");
    three.play("c4");
    three.replug();
    hall.await_moves(3, "d4 d5 c4");
    hall.await_status(3, "phase", "playing");
    assert_eq!(
        results(&hall, ""),
        [
            "1|1|Müller, A|Bee, B|0-1|finished",
            "1|2|Cee, C|Dee, D|'-/+|finished",
            "1|3|Eee, E|'=1+1|*|in progress"
        ]
    );

    assert_in_order(
        &hall.ask("pairings 2.pgn"),
        &["round 2: 25 minutes", "waits", "2 games seated, 1 waiting"],
    );
    hall.start();
    hall.await_words(3, "next", "Dee, D - Eee, E");
    assert_eq!(hall.await_status(3, "phase", "playing")["white"], "Eee, E");
    three.play("e6");
    hall.await_moves(3, "d4 d5 c4 e6");
    hall.ask("result 3 1/2-1/2");
    three.set_up();
    assert_eq!(hall.await_status(3, "phase", "ready")["white"], "Dee, D");

    let early = hall.command("start --all").output().unwrap();
    assert!(!early.status.success());
    assert_in_order(&String::from_utf8_lossy(&early.stdout), &["2 and 3", "Board 1 could not be started"]);
    one.set_up();
    hall.await_status(1, "phase", "ready");
    hall.ask("start 1");
    one.play("e4 c5");
    two.play("f4 e6 g4 Qh4#");
    three.play("c4");
    hall.await_status(2, "result", "0-1");
    assert_in_order(&hall.ask("pause --all"), &["Paused 2 boards: 1 and 3"]);
    assert_eq!(hall.status(1)["running"], "");
    assert_in_order(&hall.ask("resume --all"), &["Resumed 2 boards: 1 and 3"]);
    hall.ask("result 2.1 1-0");

    succeeds(hall.command("edit 1.3 --black").arg("Eff, F"));
    assert_eq!(hall.status(3)["black"], "Eee, E");
    assert_eq!(results(&hall, "--round 1")[2], "1|3|Eee, E|Eff, F|1/2-1/2|finished");
    assert_eq!(
        results(&hall, ""),
        [
            "2|1|Bee, B|Cee, C|1-0|finished",
            "2|2|Odd, G|Müller, A|0-1|finished",
            "2|3|Dee, D|Eee, E|*|in progress"
        ]
    );
    let export = hall.ask("export");
    assert_in_order(
        &export,
        &["\"1.1\"", "[WhiteTitle \"FM\"]", "Qh4#", "\"1.3\"", "Eff, F", "e6", "\"2.3\"", "c4"],
    );
    hall.write("all.pgn", export);
    assert_eq!(games_read_by_others(&hall.path("all.pgn")), 6);
    // The forfeit and the game in progress print nothing, and nor does the edit.
    eventually(|| cups.completed(), |&jobs| jobs == 4 * 3);
}

#[test]
fn a_wrong_board_is_named_and_nothing_changes() {
    let (hall, _boards) = Hall::with_boards::<2>("print.queue = 'none'");
    for (rows, words) in [
        ("1,A,B,\n7,C,D,", "there is no board 7"),
        ("2,A,B,\n1,C,D,\n2,E,F,", "board 2 is named twice"),
        ("1,A,B,90+30\n2,C,D,soon", "board 2: "),
    ] {
        hall.write("round.csv", format!("Board,White,Black,Time control\n{rows}"));
        for flag in ["", "--dry-run"] {
            let complaint = fails(&mut hall.command(&format!("pairings round.csv {flag}")));
            assert!(complaint.contains(words), "{complaint}");
        }
        assert_eq!(results(&hall, "--all"), [""; 0]);
    }
}

#[test]
fn a_refusal_of_many_boards_is_short() {
    let (hall, _board) = Hall::ready("print.queue = 'none'");
    let rows: Vec<_> = (2..=1001).map(|board| format!("{board},W{board},B{board}")).collect();
    hall.write("round.csv", format!("Board,White,Black\n{}", rows.join("\n")));
    let complaint = fails(&mut hall.command("pairings round.csv"));
    assert_in_order(&complaint, &["there is no board 2, no board 3", "988 more", "Nothing has changed"]);
    assert!(complaint.len() < 400, "{complaint}");
}

#[test]
fn the_same_file_twice_leaves_its_games_alone_and_an_empty_board_does_not_start() {
    let (hall, _boards) = Hall::with_boards::<3>("print.queue = 'none'");
    hall.write("round.csv", "Round,Board,White,Black\n1,1,A,B\n1,2,C,D");
    hall.ask("pairings round.csv");
    hall.ask("start 1");
    assert_in_order(&hall.ask("pairings round.csv"), &["has begun already", "paired already", "0 waiting"]);
    assert_in_order(
        &hall.ask("start --all"),
        &["Started 1 board: 2", "Board 3 is passed over: it has no pairing"],
    );
    assert_eq!([&hall.status(1)["next"], &hall.status(3)["phase"]], ["", "ready"]);
}

#[test]
fn a_game_that_has_long_left_its_board_is_corrected_and_printed() {
    let (mut hall, [mut board]) = Hall::with_boards("print.copies = ['organizer']");
    hall.ask("new-game 1 --round 1 --white Old --black Other");
    board.play("f3 e5 g4 Qh4#");
    let id = hall.await_status(1, "result", "0-1")["game_id"].as_str().unwrap().to_owned();
    let (cups, folder) = (Cups::start(hall.folder.path()), hall.game_folder(1));
    for round in 2..=4 {
        hall.ask(&format!("new-game 1 --round {round}"));
        hall.ask(&format!("result {round}.1 +/-"));
    }
    eventually(|| hall.path("state/open").join(&id).exists(), |open| !open);
    hall.start();
    let shown = hall.await_status(1, "connected", true);

    hall.ask("edit 1 --round 1 --white New --set white_team=North");
    hall.ask(&format!("result {id} 1-0 --reason phone"));
    hall.start();
    let sheets = eventually(|| cups.documents(), |sheets| sheets.len() == 2);
    assert_in_order(&pdf_text(&sheets[1]), &["New", "North"]);
    assert_in_order(
        &pdf_text(&sheets[1]),
        &["name from Old to New", "Result changed from 0-1 to 1-0: phone"],
    );
    hall.await_status(1, "game_id", shown["game_id"].clone());
    hall.ask("reprint 1.1");
    eventually(|| cups.completed(), |&jobs| jobs == 3);
    assert_in_order(&fs::read_to_string(folder.join("game.pgn")).unwrap(), &["New", "[Result \"1-0\"]"]);
    assert_eq!(results(&hall, "--all")[..2], ["1|1|New|Other|1-0|finished", "2|1|||'+/-|finished"]);

    hall.write("all.pgn", hall.ask("export"));
    assert_eq!(games_read_by_others(&hall.path("all.pgn")), 4);
    for (words, reason) in
        [("reprint 9.1", "no game at table 1"), ("edit 20200101-000000-b1 --white X", "no game")]
    {
        assert!(fails(&mut hall.command(words)).contains(reason), "{words}");
    }
}

#[test]
fn boards_that_start_together_share_one_gong() {
    let mut hall = Hall::new(0, "print.queue = 'none'\ngame.time_control = 'gong 9x3'");
    let board = "[[board]]\nspeech = { command = 'true', sound = ['sh', '-c', 'echo gong >> heard'] }\n";
    hall.configure(&board.repeat(2));
    hall.start();
    hall.await_status(2, "phase", "ready");
    hall.ask("start --all");
    crate::rig::sleep(1500);
    hall.ask("press-clock 2 white");
    // Board 2's move began between two strokes, and still ends on one.
    hall.await_status(1, "white_periods", 6);
    hall.ask("pause --all");
    let left = |board, key: &str| hall.status(board)[key].as_i64().unwrap();
    assert_eq!(left(1, "white_ms"), left(2, "black_ms"));
    let strokes = 9 - left(1, "white_periods");
    eventually(|| hall.read("heard").lines().count(), |&heard| i64::try_from(heard) == Ok(strokes));
}

/// The test uses so many boards that their records are synced all at once.
#[test]
fn a_large_hall_starts_together_and_survives_a_crash() {
    let mut hall = Hall::new(0, "print.queue = 'none'");
    hall.configure(&"[[board]]\n".repeat(200));
    hall.start();
    hall.await_status(200, "phase", "ready");
    assert_eq!(hall.ask("start --all"), "Started 200 boards: 1 to 200.\n");
    hall.start();
    hall.await_status(200, "connected", true);
    let games = results(&hall, "--all");
    assert_eq!(games.iter().filter(|game| game.ends_with("in progress")).count(), 200, "{games:?}");
}
