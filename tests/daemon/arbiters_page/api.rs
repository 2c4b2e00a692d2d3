//! The HTTP API, and its description.

use serde_json::{Value, json};

use super::hall_with_page;
use crate::rig::{Board, Hall, Http, assert_in_order, eventually};

const DESCRIPTION: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/openapi.json");
/// These subcommands do not work on a running hall.
const WITHOUT_A_ROUTE: [&str; 9] =
    ["new-broker", "demo", "run", "try-board", "check-config", "console", "simulate", "replay", "manual"];

#[test]
fn the_description_has_the_routes_and_the_routes_have_every_subcommand() {
    let (hall, _boards) = hall_with_page::<1>("");
    let http = Http::signed_in(&hall.link("Vera"));
    let served = http.get("/api/v1/openapi.json").json();
    if std::env::var_os("WRITE_OPENAPI").is_some() {
        std::fs::write(DESCRIPTION, format!("{served:#}\n")).unwrap();
    }
    let described: Value = std::fs::read_to_string(DESCRIPTION).unwrap().parse().unwrap();
    assert!(described == served, "docs/openapi.json is out of date; run this test with WRITE_OPENAPI=1");

    let paths = described["paths"].as_object().unwrap();
    for (path, methods) in paths {
        let path = path.replace("{board}", "1").replace("{game}", "1").replace("{file}", "game.pgn");
        // An argument that no route has shows that the route exists, without changing anything.
        let answers = [
            ("get", http.get(&format!("{path}?none=1"))),
            ("post", http.post(&path["/api/v1".len()..], &json!({"none": 1}))),
        ];
        for (method, answer) in answers {
            let expected = if methods[method].is_null() { "405 WrongMethod" } else { "400 BadArgument" };
            assert_eq!(answer.outcome(), expected, "{method} {path}");
        }
    }
    assert_eq!(http.post("/boards/1/none", &json!({})).outcome(), "404 NotFound");
    let help = hall.ask("--help");
    let subcommands = help.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let subcommands: Vec<_> = subcommands
        .filter(|word| word.starts_with(char::is_alphabetic) && !WITHOUT_A_ROUTE.contains(word))
        .collect();
    assert!(subcommands.len() > 30, "{help}");
    for name in subcommands {
        assert!(paths.keys().any(|path| path.ends_with(&format!("/{name}"))), "{name} has no route");
    }
}

#[test]
fn the_commands_do_what_their_subcommands_do() {
    let (hall, [mut board, _spare]) = hall_with_page("");
    let http = Http::signed_in(&hall.link("Vera"));
    let give = |name: &str, body: Value| http.command(&format!("/boards/1/{name}"), &body);
    give(
        "new-game",
        json!({"white": "Tal", "black": "Keres", "round": 1, "white_rating": 2700, "time_control": "40/90, 30"}),
    );
    give("swap-colours", json!({}));
    give("start", json!({}));
    board.play("e4 e5");
    hall.await_moves(1, "e4 e5");
    give("pause", json!({}));
    give("set-control", json!({"control": "40/100, 30"}));
    give("set-time", json!({"colour": "both", "time": "10:00"}));
    give("add-time", json!({"colour": "black", "time": "-30s"}));
    give("set-moves", json!({"colour": "white", "moves": 7}));
    give("rewind", json!({"move": "1w", "keep_clocks": true}));
    give("move", json!({"move": "c5"}));
    give("edit", json!({"white": "Keres, Paul"}));
    let status = give("status", json!({}));
    assert_eq!(status, hall.status(1));
    assert_eq!(
        [&status["moves"], &status["black_ms"], &status["white"]],
        [&json!(["e4", "c5"]), &json!(570_000), &json!("Keres, Paul")]
    );
    assert_eq!(http.post("/boards/1/resume", &json!({})).outcome(), "409 BoardDiffers");
    give("accept-board", json!({"turn": "white"}));
    assert_eq!(http.command("/resume", &json!({}))["done"], json!([1]));
    give("move-game", json!({"to": 2}));
    http.command("/games/1.1/result", &json!({"result": "0-1", "reason": "phone"}));
    let rematch = http.command("/games/1.1/rematch", &json!({"armageddon": true}));
    assert_in_order(&rematch.to_string(), &["Round 1.2", "Tal (2700) - Keres, Paul"]);
    http.command("/boards/2/unseat", &json!({}));
    assert_in_order(&http.get("/api/v1/games/1.1/log").body, &["Paused [by Vera]", "Result 0-1"]);
    assert_eq!(http.get("/api/v1/results?round=1").body, hall.ask("results --round 1"));
    assert_eq!(http.get("/api/v1/export").body, hall.ask("export"));

    for (path, body, outcome) in [
        ("/boards/9/pause", "{}", "404 NotFound"),
        ("/boards/x/pause", "{}", "404 NotFound"),
        ("/boards/1/pause", "", "409 WrongPhase"),
        ("/boards/1/pause", "[]", "400 BadArgument"),
        ("/boards/1/pause", "{\"game\": 4}", "400 BadArgument"),
        ("/boards/1/resign", "{\"colour\": \"red\"}", "400 BadArgument"),
        ("/boards/1/add-time", "{\"colour\": \"white\", \"time\": \"4294967295:59:59\"}", "409 WrongPhase"),
        ("/games/..%2F..%2Fx-b1/void", "{}", "400 BadArgument"),
        ("/pairings", "{\"file\": {\"base64\": \"!\"}}", "400 BadArgument"),
        ("/settings", "{\"state_dir\": \"/\"}", "400 BadArgument"),
    ] {
        let answer = http.post_text(path, "application/json", body);
        assert_eq!(
            (answer.outcome().as_str(), answer.json()["reason"].is_string()),
            (outcome, true),
            "{path} {body}"
        );
    }
}

#[test]
fn the_memory_of_a_board_that_is_known_by_its_serial_number_can_be_read() {
    let mut hall = Hall::new(1, "print.queue = 'none'");
    hall.configure("serial = 11\n");
    let mut board = Board::plug(&hall.port(1)).with_serial(11).with_memory();
    board.play("f3 e5 g4 Qh4");
    hall.start_with_arbiters_page("127.0.0.1");
    hall.await_status(1, "connected", true);
    let http = Http::signed_in(&hall.link("Vera"));
    assert!(http.command("/boards/1/read-memory", &json!({}))["pgn"].as_str().unwrap().contains("Qh4#"));
    hall.await_status(1, "connected", true);
}

#[test]
fn the_equipment_is_checked_a_memory_is_read_and_a_board_is_removed_for_good() {
    let mut hall = Hall::new(2, "print.queue = 'none'");
    let mut board = Board::plug(&hall.port(1)).with_memory();
    board.play("f3 e5 g4 Qh4");
    hall.start_with_arbiters_page("127.0.0.1");
    hall.await_status(1, "connected", true);
    let http = Http::signed_in(&hall.link("Vera"));
    let checks = http.command("/doctor", &json!({}));
    let faults = checks.as_array().unwrap().iter().filter(|check| check["is_fault"] == true);
    assert_eq!(faults.map(|check| &check["subject"]).collect::<Vec<_>>(), ["board 2"], "{checks}");

    assert!(http.command("/boards/1/read-memory", &json!({}))["pgn"].as_str().unwrap().contains("Qh4#"));
    hall.await_status(1, "connected", true);
    assert_eq!(http.command("/boards/2/remove", &json!({}))["messages"], json!(["Removed: board 2."]));
    hall.start();
    let boards = eventually(|| http.get("/api/v1/boards"), |answer| answer.status == 200).json();
    assert_eq!(boards.as_array().unwrap().len(), 1);
}
