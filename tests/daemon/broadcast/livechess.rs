//! LiveChess's API, called as each known client calls it.

use serde_json::{Value, json};
use shakmaty::{Color, Square};

use crate::rig::{Board, Hall, Http, WebSocketClient, eventually, free_port, sleep};

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR";
const AFTER_E4: &str = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR";

struct Api {
    hall: Hall,
    address: String,
}

impl Api {
    fn start(settings: &str) -> (Self, [Board; 2]) {
        let address = format!("127.0.0.1:{}", free_port());
        let mut hall =
            Hall::new(2, &format!("print.queue = 'none'\nlivechess.listen = '{address}'\n{settings}"));
        let boards = [
            Board::plug(&hall.port(1)).with_serial(10001).with_battery(84),
            Board::plug_facing(&hall.port(2), true).with_serial(10002),
        ];
        hall.start();
        (1..=2).for_each(|board| drop(hall.await_status(board, "phase", "ready")));
        let api = Self { hall, address };
        eventually(
            || api.get("eboards"),
            |boards| boards[0]["battery"] == "84%" && boards[1]["serialnr"] == "10002",
        );
        (api, boards)
    }

    fn connect(&self, origin: &str) -> Result<WebSocketClient, u64> {
        WebSocketClient::connect(&format!("ws://{}/api/v1.0", self.address), origin)
    }

    fn http(&self) -> Http {
        Http::to(&format!("http://{}/api/v1.0/", self.address))
    }

    fn get(&self, path: &str) -> Value {
        self.http().get(path).json()
    }
}

fn subscribe(feed: u32, serial: &Value) -> Value {
    json!({"id": 2, "call": "subscribe", "param": {"feed": "eboardevent", "id": feed, "param": {"serialnr": serial}}})
}

fn on_feed(feed: u32, method: &str, param: &Value) -> Value {
    json!({"id": 3, "call": "call", "param": {"id": feed, "method": method, "param": param}})
}

#[track_caller]
fn await_event(client: &WebSocketClient, key: &str, value: impl Into<Value>) -> Value {
    let value = value.into();
    client.until(|message| message["param"][key] == value).pop().unwrap()["param"].take()
}

fn keys(object: &Value) -> String {
    object.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ")
}

#[test]
fn lichesss_page_gets_only_moves_that_stand_in_a_game_of_its_own() {
    let (api, [mut board, _second]) = Api::start("game.settle = '2s'");
    let page = api.connect("https://lichess.org").unwrap();
    let first = page.call(&json!({"id": 1, "call": "eboards"}))["param"][0].take();
    assert_eq!([&first["serialnr"], &first["state"]], ["10001", "ACTIVE"]);
    page.call(&subscribe(1, &first["serialnr"]));
    await_event(&page, "board", START);
    assert_eq!(
        page.call(&on_feed(1, "setup", &json!({"fen": format!("{START} w KQkq - 0 1")})))["response"],
        "call"
    );
    assert_eq!(await_event(&page, "match", true)["san"], json!([]));

    // The pawn rests on e3 for longer than a move needs to settle in the hall's own game.
    let pawn = Some(Color::White.pawn());
    board.touch(Square::E2, None);
    board.touch(Square::E3, pawn);
    sleep(2200);
    board.touch(Square::E3, None);
    board.touch(Square::E4, pawn);
    let events = page.until(|message| message["param"]["san"] != json!([]));
    assert_eq!(events[events.len() - 1]["param"]["san"], json!(["e4"]));
    board.set_up();
    api.hall.await_status(1, "game_id", "");
    assert_eq!(await_event(&page, "board", START)["san"], json!(["e4"]));

    // The player now sets up an online game that has begun, and moves for both sides. The hall has no such game.
    api.hall.ask("new-game 1 --set start=arbiter");
    board.play("e4");
    board.touch(Square::B8, None);
    board.touch(Square::G8, None);
    let middle = "r1bqkb1r/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR";
    await_event(&page, "board", middle);
    let fen = format!("{middle} b KQkq - 0 9");
    page.call(&on_feed(1, "setup", &json!({"fen": fen})));
    board.play("d5 exd5 Qxd5");
    let lists: Vec<_> = page
        .until(|message| message["param"]["san"][2] == "Qxd5")
        .iter()
        .map(|message| message["param"]["san"].as_array().unwrap().len())
        .collect();
    assert!(lists.windows(2).all(|pair| (0..=1).contains(&pair[1].wrapping_sub(pair[0]))), "{lists:?}");
    let status = api.hall.status(1);
    assert_eq!([&status["game_id"], &status["moves"]], [&json!(""), &json!([])]);
}

#[test]
fn the_other_clients_get_their_replies_and_no_feed_changes_another() {
    let (api, [board, _second]) = Api::start("");
    // livechess-go reads the list by GET, and calls its flip `setup`.
    let listed = api.get("eboards");
    assert_eq!(keys(&listed[0]), "serialnr source state battery comment board flipped clock");
    assert_eq!(
        [&listed[1]["board"], &listed[1]["flipped"], &listed[1]["clock"]],
        [&json!(START), &json!(true), &Value::Null]
    );
    let go = api.connect("").unwrap();
    go.call(&subscribe(9, &listed[0]["serialnr"]));
    go.call(&on_feed(9, "setup", &json!({"fen": START})));
    assert_eq!(go.call(&on_feed(9, "setup", &json!({"flip": true})))["response"], "call");
    assert_eq!(await_event(&go, "flipped", true)["board"], "RNBKQBNR/PPPPPPPP/8/8/8/8/pppppppp/rnbkqbnr");

    // DgtAngel takes the next message for its reply.
    let angel = api.connect("").unwrap();
    angel.send(r#"{"call":"eboards","id":1,"param":{}}"#);
    assert_eq!(angel.next()["param"][0]["battery"], "84%");
    angel.send(&subscribe(1, &json!("10001")).to_string());
    let (reply, event) = (angel.next(), angel.next());
    assert_eq!((keys(&reply).as_str(), &reply["param"]), ("response id param time", &Value::Null));
    assert_eq!(event["param"], json!({"serialnr": "10001", "flipped": false, "board": START, "clock": null}));

    // An overlay follows every board, and another client names none.
    let overlay = api.connect("").unwrap();
    overlay.call(&subscribe(2, &json!(10002)));
    overlay.call(&subscribe(1, &Value::Null));
    overlay.call(&on_feed(1, "flip", &json!({"flip": false})));
    overlay.call(&on_feed(1, "setup", &json!({"fen": START})));
    board.touch(Square::E2, None);
    await_event(&angel, "board", AFTER_E4.replace("4P3", "8"));
    board.touch(Square::E4, Some(Color::White.pawn()));
    let clock =
        angel.until(|message| message["param"]["clock"]["run"] == false).pop().unwrap()["param"]["clock"]
            .take();
    assert_eq!((keys(&clock).as_str(), clock["white"].as_u64().unwrap() / 100), ("white black run time", 54));
    let event = await_event(&overlay, "san", ["e4"]);
    assert_eq!(
        [&event["start"], &event["match"], &event["serialnr"]],
        [&json!(START), &json!(true), &json!("10001")]
    );
    api.hall.await_moves(1, "e4");

    board.set_silent(true);
    await_event(&overlay, "match", false);
    eventually(
        || api.get("eboards")[0].take(),
        |own| own["state"] == "NOTRESPONDING" && own["board"].is_null(),
    );
    board.unplug();
    eventually(|| api.get("eboards")[0].take(), |own| own["state"] == "INACTIVE" && own["source"].is_null());
    assert_eq!(
        overlay.call(&json!({"id": 4, "call": "sources"}))["param"],
        json!([{"device": api.hall.port(2)}])
    );
    overlay.call(&json!({"id": 5, "call": "unsubscribe", "param": {"id": 1}}));
    overlay.call(&on_feed(2, "unsubscribe", &Value::Null));
    assert_eq!(overlay.call(&on_feed(2, "flip", &json!({"flip": true})))["response"], "error");
}

#[test]
fn a_monitor_of_the_hall_gets_exactly_the_fields_that_it_knows() {
    let (api, [_first, mut board]) = Api::start("broadcast.delay = '1h'");
    api.hall
        .write("round.csv", "Event,Round,Board,White,Black\nOpen,3,1,Ash,Birch\nOpen,3,2,\"Cedar, C\",Elm");
    api.hall.ask("pairings round.csv");
    api.hall.ask("result 1 +/-");
    board.play("e4 e5");
    api.hall.await_moves(2, "e4 e5");
    let listed = api.get("tournaments")[0].take();
    let uuid = listed["uuid"].as_str().unwrap();
    let (tournament, round) = (api.get(&format!("tournament/{uuid}")), api.get(&format!("round/{uuid}/0")));
    let pairing = &round["pairings"][1];
    let game = api.get(&format!("game/{}", pairing["uuid"].as_str().unwrap()));
    assert_eq!(
        [&listed, &tournament, &round, pairing, &pairing["white"], &game].map(keys),
        [
            "uuid description rounds",
            "uuid name description location country rounds eboards",
            "nr date pairings",
            "nr uuid white black live result",
            "fname mname lname title federation gender fideid",
            "chess960 result comment clock moves"
        ]
    );
    assert_eq!(
        json!([
            tournament["eboards"],
            round["nr"],
            round["pairings"][0]["result"],
            pairing["live"],
            pairing["white"]["fname"],
            game["chess960"],
            game["clock"]["run"]
        ]),
        json!([["10001", "10002"], 3, "WHITEFORFAIT", true, "C", 518, true])
    );
    assert!(game["moves"][1].as_str().unwrap().starts_with("e5 54"), "{game}");
    for path in [
        format!("round/{uuid}/2"),
        format!("game/{uuid}"),
        "tournament/é".to_owned(),
        format!("game/{uuid}é"),
    ] {
        assert_eq!(api.http().get(&path).status, 404, "{path}");
    }
}

#[test]
fn unknown_origins_wrong_calls_and_too_much_of_anything_are_refused() {
    let (api, _boards) = Api::start("livechess.origins = ['https://Overlay.test/page.html']");
    for origin in ["https://lichess.org", "https://overlay.test.other.test", "null"] {
        assert_eq!(api.connect(origin).err(), Some(403), "{origin}");
    }
    api.hall.await_file("daemon.log", "add that to origins in [livechess]");
    let with = |header| api.http().with(&["-H", header]).get("eboards");
    assert_eq!([with("Origin: https://other.test").status, with("Host: other.test").status], [403, 403]);
    assert_eq!(
        with("Origin: https://overlay.test").header("access-control-allow-origin"),
        "https://overlay.test"
    );

    let client = api.connect("https://overlay.test").unwrap();
    client.call(&subscribe(0, &json!("10001")));
    for call in [
        json!([]),
        json!({"id": 1, "call": "shutdown"}),
        json!({"id": 1, "call": "subscribe", "param": {"feed": "liveviewer", "id": 1}}),
        subscribe(1, &json!("99999")),
        on_feed(7, "setup", &json!({"fen": START})),
        on_feed(0, "setup", &json!({"fen": "8/8/8/8/8/8/8/8 w - - 0 1"})),
        on_feed(0, "setup", &json!({"fen": 5})),
        on_feed(0, "resign", &Value::Null),
    ] {
        let reply = client.call(&call);
        assert!(reply["response"] == "error" && reply["param"]["message"].is_string(), "{call}: {reply}");
    }
    let accepted =
        (1..300).filter(|&feed| client.call(&subscribe(feed, &json!("10001")))["response"] == "call");
    assert_eq!(accepted.count(), 255);

    let others: Vec<_> = (0..40).map_while(|_| api.connect("").ok()).collect();
    assert_eq!((others.len(), api.connect("").err()), (31, Some(503)));
    others[0].send(&" ".repeat(5000));
    assert!(others[0].is_closed_by_the_server());
    eventually(|| api.connect("").is_ok(), |&is_let_in| is_let_in);
}
