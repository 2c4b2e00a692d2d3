//! The spectators' page, its PGN addresses and its overlay.

use serde_json::json;

use crate::rig::{Board, Browser, Hall, Http, LAPTOP, PHONE, assert_in_order, eventually, free_port};

const MARKUP: &str = "<img src=x onerror=alert(1)>";

fn hall_with_spectators() -> (Hall, [Board; 3], Http) {
    let address = format!("127.0.0.1:{}", free_port());
    let (hall, boards) = Hall::with_boards(&format!(
        "print.queue = 'none'\nspectators.listen = '{address}'\nbroadcast.delay = '1s'"
    ));
    (hall, boards, Http::to(&format!("http://{address}")))
}

#[test]
fn a_spectator_follows_a_match_steps_through_a_game_and_looks_at_another_section() {
    let (hall, [mut first, mut second, _third], http) = hall_with_spectators();
    let browser = Browser::start(hall.folder.path());
    let page = browser.open(&http.origin, LAPTOP);
    page.sees("No round has been seated yet");
    hall.write(
        "round.csv",
        format!("Event,Round,Match,Board,White,Black,White team,Black team,WhiteElo\nLeague,2,1,1,Tal,Keres,Riga,Tallinn,2700\nLeague,2,1,2,Nei,{MARKUP},Tallinn,Riga,"),
    );
    hall.ask("pairings round.csv --section Première --boards 1-2");
    hall.ask("new-game 3 --section Juniors --round 1 --white Oak --black Pine --set event=League");
    first.play("f3 e5 g4 Qh4");
    second.play("d4 d5 c4");
    assert_in_order(
        &page.sees("0–1"),
        &[
            "League",
            "Delayed by 1 second",
            "Riga",
            "0 - 1",
            "Tallinn",
            "Table 1",
            "Tal 2700",
            "Table 2",
            MARKUP,
        ],
    );
    let running = "return document.querySelector('.running .time')?.textContent";
    let before = eventually(|| page.run(running), serde_json::Value::is_string);
    eventually(|| page.run(running), |time| time.is_string() && *time != before);
    for size in [PHONE, LAPTOP] {
        page.resize(size);
        page.inspect("spectators");
        page.tap("Table 1");
        page.sees("Black gave checkmate");
        page.tap("Previous move");
        page.press("Left");
        page.sees("After 1...e5");
        page.inspect("spectators-game");
        page.tap("All boards");
    }
    page.tap("Results");
    assert_in_order(&page.sees("Tal – Keres"), &["0–1", MARKUP, "Playing"]);
    page.inspect("spectators-results");
    assert_eq!(page.run("return document.querySelectorAll('img').length"), 0);
    let download = "return (await fetch(document.querySelector('[download]'))).text()";
    assert_in_order(page.run(download).as_str().unwrap(), &["Tal", "Qh4#", "Nei", "d5"]);
    page.tap("Juniors round 1");
    assert!(!page.sees("Oak").contains("Keres"));

    page.go(&format!("{}/overlay/2", http.origin));
    page.resize((480, 600));
    page.sees("Nei");
    let backgrounds = "return [document.documentElement, document.body].map((part) => getComputedStyle(part).backgroundColor)";
    assert_eq!(page.run(backgrounds), json!(["rgba(0, 0, 0, 0)", "rgba(0, 0, 0, 0)"]));
    page.inspect("overlay");
}

#[test]
fn a_round_is_polled_by_its_etag_and_nothing_live_or_private_is_served() {
    let (hall, [mut board, ..], http) = hall_with_spectators();
    hall.ask("new-game 1 --round 3 --white Ash --black Birch --white-email ash@example.org");
    let seated = eventually(|| http.get("/round-3/games.pgn"), |answer| answer.status == 200);
    assert_eq!(seated.header("access-control-allow-origin"), "*");
    let poller = http.with(&["-H", &format!("If-None-Match: \"other\", W/{}", seated.header("etag"))]);
    let unchanged = poller.get("/round-3/games.pgn");
    assert_eq!(
        (unchanged.status, unchanged.body.as_str(), unchanged.header("etag")),
        (304, "", seated.header("etag"))
    );
    board.play("e4 e5");
    hall.await_moves(1, "e4 e5");
    hall.ask("call-arbiter 1 white");
    eventually(|| poller.get("/round-3/games.pgn").body, |pgn| pgn.contains("e5"));
    for path in [
        "/rounds.json",
        "/round-3/games.json",
        "/round-3/game-1.json",
        "/round-3/game-1.pgn",
        "/boards/1.json",
    ] {
        let answer = http.get(path);
        assert!(
            answer.status == 200 && !answer.body.contains("example.org") && !answer.body.contains("arbiter"),
            "{answer:?}"
        );
    }
    for path in [
        "/feed",
        "/board/1",
        "/matches",
        "/api/v1/boards",
        "/assets/arbiter/main.js",
        "/round-3/../../state/events.json",
        "/round-4/games.pgn",
        "/boards/01.json",
    ] {
        assert_eq!(http.get(path).status, 404, "{path}");
    }
    assert_eq!(http.post("/boards/1/resume", &json!({})).status, 405);
}
