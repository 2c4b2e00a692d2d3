//! A command or a file never changes a game that it was not meant for.

use std::fs;

use super::results;
use crate::rig::{Board, Hall, assert_in_order, fails, succeeds};

const NO_PRINTER: &str = "print.queue = 'none'";
const MATE: &str = "f3 e5 g4 Qh4#";

/// Writes `N.csv` for round N. Each game is given as `White,Black`, in the order of the boards.
fn write_round(hall: &Hall, round: u32, games: &[&str]) {
    let rows: Vec<_> = games.iter().zip(1..).map(|(game, board)| format!("{round},{board},{game}")).collect();
    hall.write(&format!("{round}.csv"), format!("Round,Board,White,Black\n{}", rows.join("\n")));
}

fn seat(hall: &Hall, round: u32, games: &[&str]) -> String {
    write_round(hall, round, games);
    hall.ask(&format!("pairings {round}.csv"))
}

fn restart(hall: &mut Hall) {
    hall.start();
    hall.await_status(1, "connected", true);
}

/// Tries every command that takes a board's number and could change either game.
#[track_caller]
fn assert_ambiguous(hall: &Hall, words: &[&str]) {
    let before = results(hall, "--all");
    for mut command in [
        hall.command("result 1 +/-"),
        hall.command("result 1 1/2-1/2"),
        hall.command("edit 1 --white Wrong"),
        hall.busctl("call", "Arbiter1", &["SetResult", "ss", "1-0", ""]),
        hall.busctl("call", "Hall1", &["SetResult", "sss", "1", "1-0", ""]),
        hall.busctl("call", "Hall1", &["Edit", "sa{sv}", "1", "1", "white", "s", "Wrong"]),
    ] {
        assert_in_order(&fails(&mut command), words);
    }
    assert_eq!(results(hall, "--all"), before);
}

#[test]
fn a_boards_number_is_refused_just_after_a_game_if_the_next_is_seated() {
    let (mut hall, _board) = Hall::ready(NO_PRINTER);
    seat(&hall, 1, &["A,B"]);
    hall.ask("start 1");
    seat(&hall, 2, &["C,D"]);
    hall.ask("result 1 +/-");
    assert_eq!(hall.status(1)["white"], "C");
    let both = ["1.1 for A - B (round 1)", "2.1 for C - D (round 2)"];
    assert_ambiguous(&hall, &both);
    restart(&mut hall);
    assert_ambiguous(&hall, &both);

    // Only the game that was played has sheets, so these are not in doubt.
    hall.ask("reprint 1");
    assert!(succeeds(&mut hall.busctl("call", "Hall1", &["Reprint", "s", "1"])).contains(r#""white" "A""#));
    hall.ask("result 1.1 1/2-1/2");
    hall.ask("result 2.1 -/+");
    assert_eq!(results(&hall, "--all"), ["1|1|A|B|1/2-1/2|finished", "2|1|C|D|'-/+|finished"]);
}

#[test]
fn a_boards_number_is_refused_just_after_a_game_if_the_next_waits() {
    let (mut hall, mut board) = Hall::ready(NO_PRINTER);
    seat(&hall, 1, &["A,B"]);
    board.play("f3");
    hall.await_moves(1, "f3");
    seat(&hall, 2, &["C,D"]);
    assert!(fails(&mut hall.command("result 2.1 +/-")).contains("waits behind a game in progress"));
    board.play("e5 g4 Qh4#");
    hall.await_status(1, "result", "0-1");
    let both = ["1.1 for A - B (round 1)", "2.1 for C - D (round 2)"];
    assert_ambiguous(&hall, &both);
    restart(&mut hall);
    assert_ambiguous(&hall, &both);

    hall.ask("result 2.1 +/-");
    restart(&mut hall);
    assert_eq!(results(&hall, "--all"), ["1|1|A|B|0-1|finished", "2|1|C|D|'+/-|finished"]);
    assert!(succeeds(hall.command("replay").arg(hall.game_folder(1).join("game.trace"))).contains("+/-"));
}

#[test]
fn games_that_no_round_tells_apart_are_named_by_id_and_as_the_next() {
    let (hall, _board) = Hall::ready(NO_PRINTER);
    hall.ask("new-game 1 --white A");
    hall.ask("result 1 +/-");
    let id = hall.status(1)["game_id"].as_str().unwrap().to_owned();
    hall.ask("new-game 1");
    assert_ambiguous(&hall, &[&format!("{id} for A - ?"), "next.1 for ? - ?"]);
    hall.ask("edit next.1 --white B");
    hall.ask("result 1 --round next -/+");
    assert_eq!(results(&hall, "--all"), ["|1|A||'+/-|finished", "|1|B||'-/+|finished"]);
}

/// Round 1 is named in the configuration, and its game has begun.
fn hall_with_configured_names() -> (Hall, Board) {
    let mut hall = Hall::new(1, &format!("{NO_PRINTER}\nevent.round = 1"));
    hall.configure("white = 'A'\nblack = 'B'\n");
    let mut board = Board::plug(&hall.port(1));
    hall.start();
    hall.await_status(1, "phase", "ready");
    board.play("f3");
    hall.await_moves(1, "f3");
    (hall, board)
}

fn reload_round_2(hall: &Hall) -> String {
    let config = hall.read("config.toml").replace("round = 1", "round = 2");
    hall.write("config.toml", config.replace("'A'", "'C'").replace("'B'", "'D'"));
    hall.ask("reload")
}

#[test]
fn a_round_that_is_named_in_the_configuration_gets_its_own_result() {
    let (hall, mut board) = hall_with_configured_names();
    hall.ask("result 1 0-1");
    board.set_up();
    hall.await_status(1, "phase", "ready");
    // A change of the rules does not bring back names that have been played.
    hall.write(
        "config.toml",
        hall.read("config.toml").replace("event.round", "game.flag = 'arbiter'\nevent.round"),
    );
    hall.ask("reload");
    assert_eq!(hall.status(1)["white"], "");

    assert_eq!(reload_round_2(&hall), "Changed: board 1.\n");
    assert_ambiguous(&hall, &["1.1 for A - B", "2.1 for C - D"]);
    assert!(fails(&mut hall.command("result 2.1 1-0")).contains("C - D (round 2) has not begun"));
    hall.ask("result 2.1 +/-");
    assert_eq!(results(&hall, "--all"), ["1|1|A|B|0-1|finished", "2|1|C|D|'+/-|finished"]);
}

#[test]
fn reloaded_names_wait_behind_a_game_in_progress() {
    let (hall, mut board) = hall_with_configured_names();
    assert_in_order(&reload_round_2(&hall), &["Changed", "wait", "board 1"]);
    hall.ask("result 1 0-1");
    board.set_up();
    assert_eq!(hall.await_status(1, "phase", "ready")["white"], "C");
}

#[test]
fn reloaded_names_wait_behind_a_finished_game_and_give_way_to_a_pairing() {
    let (mut hall, mut board) = hall_with_configured_names();
    hall.ask("result 1 unfinished");
    hall.ask("new-game 1 --white E --black F");
    board.set_up();
    hall.await_status(1, "phase", "ready");
    board.play(MATE);
    hall.await_status(1, "result", "0-1");
    restart(&mut hall);
    assert_eq!(hall.status(1)["next"], "");

    assert_in_order(&reload_round_2(&hall), &["Changed", "wait", "board 1"]);
    restart(&mut hall);
    assert_eq!(hall.status(1)["next"], "C - D (round 2)");
    board.set_up();
    assert_eq!(hall.await_status(1, "phase", "ready")["white"], "C");

    hall.ask("new-game 1 --white G");
    hall.write("config.toml", hall.read("config.toml").replace("'C'", "'H'"));
    assert_in_order(&hall.ask("reload"), &["not used", "board 1"]);
    assert_eq!(hall.status(1)["white"], "G");
}

#[test]
fn an_earlier_rounds_file_seats_nothing_again() {
    let (mut hall, _boards) = Hall::with_boards::<2>(NO_PRINTER);
    let rounds = [["A,B", "C,D"], ["B,C", "D,A"], ["A,C", "B,D"], ["B,A", "D,C"]];
    for (games, round) in rounds.iter().zip(1..) {
        seat(&hall, round, games);
        hall.ask("start 1");
        if round == 2 {
            hall.ask("edit 1.1 --white Corrected");
        }
        if round == 4 {
            restart(&mut hall);
        }
        if round > 1 {
            let before = results(&hall, "--all");
            assert!(hall.ask("pairings 1.csv").contains("0 games seated, 0 waiting"), "round {round}");
            assert_eq!(results(&hall, "--all"), before);
        }
        hall.ask("result 1 1-0");
        hall.ask(&format!("result {round}.2 +/-"));
    }
}

#[test]
fn an_earlier_rounds_unplayed_pairing_does_not_replace_the_present_one() {
    let (hall, _boards) = Hall::with_boards::<2>(NO_PRINTER);
    seat(&hall, 1, &["A,B", "C,D"]);
    hall.ask("result 1 +/-");
    // Until round 2 begins, it may have been seated by mistake, and round 1 can be put back.
    seat(&hall, 2, &["B,C", "D,A"]);
    assert!(hall.ask("pairings 1.csv").contains("1 game seated"));
    hall.ask("pairings 2.csv");
    hall.ask("start 1");
    assert_in_order(&fails(&mut hall.command("pairings 1.csv")), &["round 2 has begun", "board 2", "C - D"]);
    assert_eq!(hall.status(2)["white"], "D");
}

#[test]
fn the_same_chess960_pairings_keep_their_position() {
    let (mut hall, _boards) = Hall::with_boards::<3>(NO_PRINTER);
    let give = |hall: &Hall, round: u32, games: &[&str]| {
        write_round(hall, round, games);
        let said = hall.ask(&format!("pairings {round}.csv --set chess960_position=random"));
        (said, hall.status(u32::try_from(games.len()).unwrap())["fen"].clone())
    };
    let (_, drawn) = give(&hall, 1, &["A,B", "C,D"]);
    restart(&mut hall);
    let (said, again) = give(&hall, 1, &["A,B", "C,D"]);
    assert!(said.contains("0 games seated"), "{said}");
    assert_eq!(again, drawn);

    hall.ask("result 1 +/-");
    assert_eq!(give(&hall, 1, &["A,B", "C,Other"]).1, drawn);
    assert_eq!(give(&hall, 1, &["A,B", "C,Other", "Late,Comer"]).1, drawn);
    assert!((2..6).any(|round| give(&hall, round, &["B,C", "D,A"]).1 != drawn));
}

/// Makes board 1's finished game look as if the wall clock had shown this `year` when it began.
fn misdate(hall: &mut Hall, year: &str) {
    let (id, folder) = (hall.status(1)["game_id"].as_str().unwrap().to_owned(), hall.game_folder(1));
    assert!(hall.daemon.take().unwrap().terminate());
    let wrong_id = format!("{year}{}", &id[4..]);
    let reseal = |line: &str| {
        let mut record = serde_json::from_str::<serde_json::Value>(line).unwrap()["record"].take();
        if let Some(began) = record.pointer_mut("/events/0").filter(|event| event["type"] == "began") {
            began["time"] = format!("{year}{}", &began["time"].as_str().unwrap()[4..]).into();
            began["id"] = wrong_id.clone().into();
        }
        let record = record.to_string();
        format!("{{\"crc\":\"{:08x}\",\"record\":{record}}}\n", crc32fast::hash(record.as_bytes()))
    };
    let journal = folder.join("journal.jsonl");
    fs::write(&journal, fs::read_to_string(&journal).unwrap().lines().map(reseal).collect::<String>())
        .unwrap();
    fs::rename(&folder, folder.with_file_name(&wrong_id)).unwrap();
    fs::rename(hall.path("state/open").join(id), hall.path("state/open").join(wrong_id)).unwrap();
    restart(hall);
}

#[test]
fn a_wall_clock_that_was_wrong_for_one_game_does_not_decide_the_latest_round() {
    for (year, boards, latest) in
        [("2096", [1, 2], "2|2|||'+/-|finished"), ("2000", [2, 1], "2|1|||'+/-|finished")]
    {
        let (mut hall, _boards) = Hall::with_boards::<2>(NO_PRINTER);
        for (board, round) in boards.into_iter().zip(1..) {
            hall.ask(&format!("new-game {board} --round {round}"));
            hall.ask(&format!("result {board} +/-"));
        }
        misdate(&mut hall, year);
        assert!(hall.ask("results --all").contains(&format!(",{year}-")));
        assert_eq!(results(&hall, ""), [latest]);
    }
}
