//! Any computer commands every board.

use serde_json::json;

use super::{NO_PRINTING, await_boards, pair, results, start_with};
use crate::rig::{Board, Broker, Hall, Http, assert_in_order, eventually, fails, pdf_text, succeeds};

/// The first computer has boards 1 and 2, and the second has 3 and 4.
fn two_rooms(broker: &Broker) -> (Hall, Hall, [Board; 4]) {
    let (mut left, mut right) =
        (broker.computer("left", &[1, 2], NO_PRINTING), broker.computer("right", &[3, 4], NO_PRINTING));
    left.set_clock_wrong("+1h");
    let ([one, two], [three, four]) = (start_with(&mut left, [1, 2]), start_with(&mut right, [3, 4]));
    await_boards(&[&left, &right], &[1, 2, 3, 4]);
    (left, right, [one, two, three, four])
}

#[test]
fn every_correction_reaches_another_computers_board_and_shows_at_once() {
    let broker = Broker::open();
    let (mut left, right, [_one, _two, mut three, _four]) = two_rooms(&broker);
    left.start_with_arbiters_page("127.0.0.1");
    await_boards(&[&left], &[1, 2, 3, 4]);
    succeeds(&mut pair(&left, 1, &["Alder,Ash", "Birch,Beech", "Cedar,Cherry", "Elm,Elder"]));
    left.ask("swap-colours 1.3");
    left.ask("edit 3 --white Chestnut");
    left.ask("unseat 4");
    assert_in_order(&left.ask("start --all"), &["Started 3 boards", "Board 4 is passed over"]);
    three.play("e4 e5 Nf3");
    let running = left.await_moves(3, "e4 e5 Nf3");
    assert!((89 * 60_000..=91 * 60_000).contains(&running["black_ms"].as_i64().unwrap()), "{running}");
    left.ask("pause 3");
    for (command, key, value) in [
        ("set-time 3 white 10m", "white_ms", json!(600_000)),
        ("add-time 3 white 1m", "white_ms", json!(660_000)),
        ("illegal-move 3 black", "black_illegal_moves", json!(1)),
        ("move 3 Nc6", "moves", json!(["e4", "e5", "Nf3", "Nc6"])),
        ("rewind 3 1b", "moves", json!(["e4", "e5"])),
        ("result 3 1-0", "result", json!("1-0")),
        ("result 1.3 0-1", "result", json!("0-1")),
    ] {
        left.ask(command);
        assert_eq!((command, &left.status(3)[key]), (command, &value));
        assert_eq!(right.status(3)[key], value);
    }
    assert_eq!(results(&left, ""), ["1|1|Alder|*", "1|2|Birch|*", "1|3|Chestnut|0-1"]);
    assert!(fails(&mut left.command("resume 3")).contains("Board 3: "));

    let (api, game) =
        (Http::signed_in(&left.link("Vera")), right.status(3)["game_id"].as_str().unwrap().to_owned());
    assert!(game.ends_with("-right-b3"), "{game}");
    let stale = api.post("/boards/3/result", &json!({"result": "1-0", "game": "20200101-000000-right-b3"}));
    assert_eq!(stale.json()["error"], "GameChanged");
    api.command("/boards/3/result", &json!({"result": "1/2-1/2"}));
    assert!(left.ask(&format!("log {game}")).contains("[by Vera]"));
    api.with(&["--output", left.path("sheet.pdf").to_str().unwrap(), "--no-include"])
        .get(&format!("/api/v1/games/{game}/files/white.pdf"));
    assert_in_order(&pdf_text(&left.path("sheet.pdf")), &["Chestnut", "e5"]);

    left.ask("void 1.3");
    assert_eq!(results(&left, "").len(), 2);
    left.ask(&format!("void {game} --undo"));
    assert!(left.ask("rematch 1.3").contains("Cedar - Chestnut"));
}

#[test]
fn a_pairing_and_a_game_in_progress_move_between_computers() {
    let broker = Broker::open();
    let (left, right, [mut one, _two, mut three, _four]) = two_rooms(&broker);
    succeeds(&mut pair(&right, 1, &["Alder,Ash", "Birch,Beech"]));
    right.ask("move-game 2 4");
    assert_eq!((&left.status(2)["white"], &right.status(4)["white"]), (&"".into(), &"Birch".into()));
    one.play("f3 e5");
    right.await_moves(1, "f3 e5");
    assert!(fails(&mut right.command("move-game 1 4")).contains("board 4 has Birch - Beech"));

    right.ask("move-game 1 3");
    let moved = right.await_moves(3, "f3 e5");
    assert!(
        moved["phase"] == "paused"
            && (89 * 60_000..=91 * 60_000).contains(&moved["white_ms"].as_i64().unwrap()),
        "{moved}"
    );
    three.play("f3 e5");
    right.await_sensed(3, "rnbqkbnr/pppp1ppp/8/4p3/8/5P2/PPPPP1PP/RNBQKBNR");
    left.ask("resume 3");
    three.play("g4");
    left.await_moves(3, "f3 e5 g4");

    left.ask("move-game 3 1");
    one.play("g4");
    left.await_sensed(1, "rnbqkbnr/pppp1ppp/8/4p3/6P1/5P2/PPPPP2P/RNBQKBNR");
    right.ask("resume 1");
    one.play("Qh4#");
    right.await_status(1, "result", "0-1");
    for computer in [&left, &right] {
        assert_eq!(results(computer, ""), ["1|1|Alder|0-1", "1|2|Birch|*"]);
        assert_in_order(
            &computer.ask("log 1.1"),
            &["f3", "from board 1 to board 3", "g4", "from board 3 to board 1", "Qh4#"],
        );
        assert!(!computer.ask("status").contains("taken"), "{}", computer.ask("status"));
    }
}

#[test]
fn events_rules_and_games_without_a_board_belong_to_the_whole_hall() {
    let mut broker = Broker::open();
    let (left, right, _boards) = two_rooms(&broker);
    left.write("round.csv", "Round,Board,White,Black\n1,1,Alder,Ash\n1,2,Birch,Beech\n1,3,Cedar,Cherry\n");
    left.ask("pairings round.csv --section Juniors --boards 2-3 --time-control 25+10");
    right.ask("result 1.3 1-0");
    left.ask("result 1.1 +/-");
    left.ask("result 1.2 -/+");
    assert_eq!(results(&left, ""), ["1|1|Alder|+/-", "1|2|Birch|-/+", "1|3|Cedar|1-0"]);

    // The computer with the earlier wall clock plays the later round.
    right.write("round.csv", "Round,Board,White,Black\n2,1,Ash,Cedar\n");
    assert!(right.ask("pairings round.csv --section Juniors --boards 4").contains("25 minutes"));
    right.ask("result 2.1 +/-");
    for computer in [&left, &right] {
        assert_eq!(results(computer, ""), ["2|1|Ash|+/-"]);
    }
    left.ask("new-event");
    right.write("round.csv", "Round,Board,White,Black\n1,1,Oak,Olive\n1,2,Pine,Plum\n");
    right.ask("pairings round.csv --section Juniors --boards 3");
    right.ask("result 1.1 +/-");
    for computer in [&left, &right] {
        assert_eq!(results(computer, "--round 1"), ["1|1|Oak|+/-", "1|2|Pine|*"]);
    }

    // The file that seated a round comes back from any computer.
    left.write("round.trf", include_str!("../../../fixtures/pairings/event.trf"));
    left.ask("pairings round.trf --section Open --boards 1-2");
    left.ask("start --section Open");
    let filled = "results --section Open  --format trf";
    assert_eq!(right.ask(filled), left.ask(filled));

    // Without the broker, a computer seats its own boards, and refuses what another might do at the same time.
    broker.process = None;
    eventually(|| right.ask("computers"), |text| text.contains("broker at"));
    assert_in_order(
        &fails(&mut right.command("result Juniors/1.2 1-0")),
        &["concerns the whole hall", "broker at"],
    );
    right.write("round.csv", "Round,Board,White,Black\n1,1,Yew,Willow\n");
    right.ask("pairings round.csv --section Seniors --boards 4 --time-control 60+30");
    assert_eq!(right.status(4)["white"], "Yew");
    assert!(fails(&mut right.command("new-event")).contains("left is out of reach"));
}
