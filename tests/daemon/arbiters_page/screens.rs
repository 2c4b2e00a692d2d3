//! A tablet at a table, in place of wired buttons.

use serde_json::json;

use super::hall_with_page;
use crate::rig::{Browser, Http, LAPTOP, PHONE, assert_in_order, eventually, scan};

#[test]
fn the_players_offer_call_and_accept_at_their_screen() {
    let (hall, [mut board]) = hall_with_page("");
    let browser = Browser::start(hall.folder.path());
    let page = browser.open(&hall.link("Tablet --board 1"), LAPTOP);
    assert!(!page.sees("Resign").contains("New game"));
    board.play("e4 e5");
    hall.await_moves(1, "e4 e5");
    page.tap_in("Black's buttons", "Call");
    hall.await_words(1, "attention", "Black has stopped the clocks");
    hall.ask("resume 1");
    page.tap_in("White's buttons", "Draw?");
    eventually(|| hall.ask("log 1"), |log| log.contains("White presses Draw? [at the screen Tablet]"));
    board.play("Nf3");
    page.sees("White offers a draw");
    page.inspect("screen");
    page.tap_in("Black's buttons", "Draw?");
    hall.await_status(1, "result", "1/2-1/2");
}

#[test]
fn with_no_arbiter_the_players_name_themselves_and_take_their_games_home() {
    let (hall, [mut board, mut other]) = hall_with_page("game.unattended = true");
    other.play("f3 e5 g4 Qh4");
    let browser = Browser::start(hall.folder.path());
    let link = hall.link("Tablet --board 1");
    let page = browser.open(&link, PHONE);
    page.go(&format!("{}/board/1/white", Http::for_link(&link).0.origin));
    page.tap("New game");
    page.fill("White", "Tal");
    page.fill("Black", "Keres");
    page.fill("Time control", "10+5");
    page.sees("10 minutes");
    page.inspect("players");
    page.confirm("Set up the game");
    board.play("d4 d5");
    let status = hall.await_moves(1, "d4 d5");
    assert_eq!([&status["white"], &status["time_control"]], ["Tal", "10+5"]);
    page.tap("Resign");
    page.sees("Keres then wins the game");
    page.confirm("Resign");
    hall.await_status(1, "result", "0-1");
    page.inspect("screen-result");

    page.tap("Earlier games");
    page.sees("Scan this with your phone");
    page.photograph(&hall.path("code.png"));
    let link = scan(&hall.path("code.png"));
    let (phone, path) = Http::for_link(&link);
    let [own, others] = [1, 2]
        .map(|number| hall.await_status(number, "phase", "finished")["game_id"].as_str().unwrap().to_owned());
    assert_in_order(&phone.get(&format!("{path}{own}/game.pgn")).body, &["Tal", "1. d4"]);
    eventually(|| phone.get(&format!("{path}{own}/black.pdf")).body, |file| file.starts_with("%PDF"));
    for file in [format!("{others}/game.pgn"), format!("{own}/organizer.pdf"), format!("{own}/journal.jsonl")]
    {
        assert_eq!(phone.get(&format!("{path}{file}")).status, 404, "{file}");
    }
    assert_eq!(phone.get(path.replace("/games/", "/sign-in/").trim_end_matches('/')).status, 401);
    page.go(&link);
    page.sees("Tal – Keres, 0–1");
    page.inspect("earlier-games");
}

#[test]
fn a_screen_can_do_nothing_else_and_nothing_at_another_board() {
    let (hall, _boards) = hall_with_page::<2>("");
    let screen = Http::signed_in(&hall.link("Tablet --board 1"));
    hall.ask("start --all");
    let described = Http::signed_in(&hall.link("Vera")).get("/api/v1/openapi.json").json();
    for (path, methods) in described["paths"].as_object().unwrap() {
        for board in ["1", "2", "01"] {
            let path = path.replace("{board}", board).replace("{game}", board).replace("{file}", "game.pgn");
            let own =
                ["me", "time-control", "boards/1/press-draw", "boards/1/call-arbiter", "boards/1/resign"];
            let Some(rest) = path.strip_prefix("/api/v1").filter(|rest| !own.contains(&&rest[1..])) else {
                continue;
            };
            let answer =
                if methods["post"].is_null() { screen.get(&path) } else { screen.post(rest, &json!({})) };
            assert_eq!(answer.outcome(), "403 Forbidden", "{path}");
        }
    }
    for path in [
        "/feed",
        "/feed/1/arbiter",
        "/feed/2/white",
        "/board/2",
        "/matches",
        "/board/1/sheet.pdf",
        "/board/1/../2",
    ] {
        assert_eq!(screen.get(path).status, 403, "{path}");
    }
    assert_eq!(screen.get("/").header("location"), "/board/1");

    hall.ask("result 1 1-0");
    hall.ask("new-game 1 --set unattended=true");
    for body in [
        json!({"round": "9"}),
        json!({"white": "A", "unattended": false}),
        json!({"white_email": "a@example.org"}),
    ] {
        assert_eq!(screen.post("/boards/1/new-game", &body).outcome(), "403 Forbidden", "{body}");
    }
    screen.command("/boards/1/new-game", &json!({"white": "Tal"}));
    hall.ask("new-game 1 --set unattended=true --round 2 --white Nei");
    assert_eq!(screen.post("/boards/1/new-game", &json!({"white": "Tal"})).outcome(), "403 Forbidden");
    assert_eq!([&hall.status(1)["white"], &hall.status(2)["phase"]], ["Nei", "playing"]);
}
