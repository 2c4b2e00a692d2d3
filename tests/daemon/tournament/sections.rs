//! Sections and events that share a hall, and results that go back to the pairing program.

use super::{columns, remarks};
use crate::rig::{Hall, assert_in_order, fails, games_read_by_others, pdf_text};

const PLAYERS: &str = include_str!("../../../fixtures/pairings/swiss-manager-players.txt");
const PAIRINGS: &str = include_str!("../../../fixtures/pairings/swiss-manager-pairings.txt");
const TRF: &str = include_str!("../../../fixtures/pairings/event.trf");
const JUNIORS: &str = "Board,White,Black\n1,Oak,Pine\n2,Rowan,Spruce\n3,Teak,Willow\n";
const SETTINGS: &str = "print.queue = 'none'\nevent.name = 'Weekend'\nbroadcast.folder = 'live'";

#[test]
fn a_weekend_with_two_sections() {
    let (mut hall, [mut one, _two, mut three, _four]) = Hall::with_boards(SETTINGS);
    hall.write("players.txt", PLAYERS);
    hall.write("open.txt", PAIRINGS);
    hall.write("juniors.csv", JUNIORS);
    let seat_open = "pairings open.txt --players players.txt --section Open";
    assert_in_order(&hall.ask(seat_open), &["Board 1: WFM Lärche, Anna (2210)", "Bye: Elm, Eva"]);

    let seat_juniors = "pairings juniors.csv --section Juniors --round 1 --time-control 25+5";
    assert_in_order(&fails(&mut hall.command(seat_juniors)), &["Open", "--boards", "Nothing has changed"]);
    assert_eq!(hall.status(1)["white"], "Lärche, Anna");
    assert_in_order(
        &hall.ask(&format!("{seat_juniors} --boards 3-4")),
        &["Board 3: Oak - Pine; table 1", "No board, table 3: Teak - Willow"],
    );

    // A latecomer takes the place of a player who has not come, so the Open is paired again.
    let paired_again = PAIRINGS.replace(";4;2;", ";5;2;").replace(";5;-1;", ";4;-1;");
    hall.write("open.txt", &paired_again);
    assert_in_order(&hall.ask(seat_open), &["paired already", "Elm, Eva - Birch", "replaces Dogwood"]);

    assert_eq!(hall.ask("start --section Open"), "Started 2 boards: 1 and 2.\n");
    assert_eq!(hall.status(3)["phase"], "ready");
    hall.ask("start 3-4");
    assert_eq!(hall.ask("pause 2 4"), "Paused 2 boards: 2 and 4.\n");
    hall.ask("resume --section Juniors");
    assert_eq!([&hall.status(2)["phase"], &hall.status(4)["phase"]], ["paused", "playing"]);
    assert_in_order(&hall.ask("status"), &["Section", "Round", "Table", "Juniors"]);

    one.play("f3 e5 g4 Qh4#");
    three.play("e4 e5");
    hall.await_status(1, "result", "0-1");
    hall.await_moves(3, "e4 e5");
    let hand_in = "results --section Open --format swiss-manager";
    assert_in_order(&remarks(&hall, hand_in), &["Elm, Eva - Birch, Ben", "no result yet"]);
    assert_in_order(
        &fails(&mut hall.command("result 1.2 +/-")),
        &["juniors/1.2 for Rowan", "open/1.2 for Elm"],
    );
    hall.ask("result Open/1.2 +/-");
    hall.ask("result Juniors/1.1 1/2-1/2");
    hall.ask("result 4 1-0");

    hall.start();
    hall.await_status(4, "result", "1-0");
    hall.ask("result Juniors/1.3 0-1");
    assert_eq!(
        hall.ask(hand_in),
        paired_again
            .replace(";1;3;0;0;;0:0;", ";1;3;0;1;;0:1;")
            .replace(";5;2;0;0;;0:0;", ";5;2;1;0;K;1:0K;")
    );
    assert_eq!(
        columns(&hall, "--section juniors", &["Board", "On board", "White", "Result"]),
        ["1|3|Oak|1/2-1/2", "2|4|Rowan|1-0", "3|none|Teak|0-1"]
    );
    hall.await_file("live/Open/round-1/game-1.pgn", "Qh4#");
    hall.await_file("live/Juniors/round-1/game-1.pgn", "[White \"Oak\"]");
    hall.write("juniors.pgn", hall.ask("export --section Juniors"));
    assert_eq!(games_read_by_others(&hall.path("juniors.pgn")), 3);
    let folder = hall.game_folder(3);
    hall.await_file(folder.join("game.pgn").to_str().unwrap(), "1/2-1/2");
    assert_in_order(&pdf_text(&folder.join("white.pdf")), &["Juniors", "25 minutes", "Oak"]);

    // The next round of a section keeps the control that the section was given.
    assert_in_order(
        &hall.ask("pairings juniors.csv --section Juniors --round 2 --boards 3-4"),
        &["Juniors, round 2: 25 minutes"],
    );
    let report = hall.ask("export --format trf --section Open");
    assert_in_order(&report, &["012 Weekend Open", "Lärche", "   3 w 0", "Birch", "   5 b -", "0000 - U"]);
}

#[test]
fn a_new_event_may_play_the_same_round_again() {
    let (mut hall, _boards) = Hall::with_boards::<1>(SETTINGS);
    hall.write("1.csv", "White,Black\nOak,Pine");
    hall.ask("pairings 1.csv --round 1");
    hall.ask("start 1");
    hall.ask("result 1 1-0");
    assert_in_order(&remarks(&hall, "pairings 1.csv --round 1"), &["seated before", "new-event"]);

    hall.ask("new-event Spring");
    hall.start();
    hall.await_status(1, "result", "1-0");
    assert_in_order(&hall.ask("pairings 1.csv --round 1"), &["Spring, round 1", "1 game seated"]);
    hall.ask("result 1.1 -/+");
    assert_eq!(columns(&hall, "", &["Event", "Black points"]), ["Spring|1"]);
    assert_eq!(columns(&hall, "--event Weekend", &["Event", "Result"]), ["Weekend|1-0"]);
}

#[test]
fn a_trf_comes_back_with_only_its_results_changed() {
    let (hall, _boards) = Hall::with_boards::<2>(SETTINGS);
    let in_latin_1 = |text: &str| encoding_rs::WINDOWS_1252.encode(text).0.into_owned();
    hall.write("event.trf", in_latin_1(TRF));
    assert_in_order(&remarks(&hall, "pairings event.trf"), &["order is assumed"]);
    hall.ask("start --all");
    hall.ask("result 1 1/2-1/2");
    // These two sat down with the wrong colours, and each must still get the right point.
    hall.ask("swap-colours 2");
    hall.ask("result 2 1-0");

    let output = hall.command("results --format trf").output().unwrap();
    let expected = TRF
        .replace("1.0    1     3 w 1     5 b", "1.5    1     3 w 1     5 b =")
        .replace("4 b =     3 w", "4 b =     3 w 0")
        .replace("0.0    5     1 b 0     2 b", "1.0    5     1 b 0     2 b 1")
        .replace("1.0    2  0000 - U     1 w", "1.5    2  0000 - U     1 w =");
    assert_eq!(output.stdout, in_latin_1(&expected));
    assert_in_order(&String::from_utf8(output.stderr).unwrap(), &["colours reversed"]);
}

#[test]
fn start_all_passes_over_a_board_that_was_cleared() {
    let (hall, _boards) = Hall::with_boards::<3>(SETTINGS);
    hall.write("1.csv", JUNIORS);
    hall.ask("pairings 1.csv --round 1");
    hall.ask("unseat 2");
    hall.ask("new-game 3");
    assert_in_order(&hall.ask("start --all"), &["Started 1 board: 1."]);
    assert_eq!([&hall.status(2)["phase"], &hall.status(3)["phase"]], ["ready", "ready"]);
}
