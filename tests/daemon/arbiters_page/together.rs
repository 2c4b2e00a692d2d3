//! Several arbiters at once, the keyboard, and the sound of a call.

use serde_json::json;

use super::hall_with_page;
use crate::rig::{Browser, Http, LAPTOP, PHONE, assert_in_order, scan};

#[test]
fn an_invited_arbiter_cannot_give_the_same_penalty_twice_and_can_be_signed_out() {
    let (hall, [mut board]) = hall_with_page("");
    std::fs::create_dir(hall.path("second")).unwrap();
    let browsers = [Browser::start(hall.folder.path()), Browser::start(&hall.path("second"))];
    let chief = browsers[0].open(&hall.link("Vera"), LAPTOP);
    chief.tap("Set up");
    chief.tap("Invite an arbiter");
    chief.fill("Their name", "Sonja");
    chief.tap("Make a link");
    chief.sees("A link for Sonja");
    chief.inspect("invitation");
    chief.photograph(&hall.path("code.png"));
    let deputy = browsers[1].open(&scan(&hall.path("code.png")), PHONE);
    chief.confirm("Close");
    chief.tap("Hall");

    board.play("e4 e5");
    hall.await_moves(1, "e4 e5");
    hall.ask("call-arbiter 1 black");
    for page in [&chief, &deputy] {
        page.tap("Illegal move: give Black 2 minutes");
    }
    deputy.confirm("Give the penalty");
    chief.confirm("Give the penalty");
    chief.sees("The game has changed since you looked");
    assert_eq!(hall.status(1)["phase"], "paused");
    chief.sees("Paused by the arbiter");
    chief.tap("Resume");
    hall.await_status(1, "phase", "playing");
    let log = hall.ask("log 1");
    assert_in_order(&log, &["Illegal move 1 by White; Black gains 2:00 [by Sonja]", "Resumed [by Vera]"]);
    assert!(!log.contains("Illegal move 2"));

    chief.tap("Set up");
    chief.tap("Sign out Sonja");
    chief.confirm("Sign out");
    assert!(!deputy.sees("You are not signed in").contains("Board"));
    deputy.inspect("signed-out");
}

#[test]
fn a_call_sounds_and_vibrates_and_is_dealt_with_by_keyboard() {
    let (hall, [_first, mut second]) = hall_with_page("");
    let browser = Browser::start(hall.folder.path());
    let page = browser.open(&hall.link("Vera"), LAPTOP);
    second.play("e4 e5 Nf3");
    page.sees("1 playing");
    page.run(
        "window.alarms = new Set(); navigator.vibrate = () => alarms.add('vibration');
         const start = OscillatorNode.prototype.start;
         OscillatorNode.prototype.start = function (when) { alarms.add('sound'); start.call(this, when); }",
    );
    page.tab_to("Results");
    page.press("Enter");
    page.no_longer_sees("Turn sound on");
    assert_eq!(page.run("return alarms.size"), 0);
    hall.await_moves(2, "e4 e5 Nf3");
    hall.ask("call-arbiter 2 white");
    page.await_value("[...alarms].sort()", ["sound", "vibration"]);
    assert_eq!(page.run("return document.title"), "(1) Results · boardkeeper");

    for control in ["1 for the arbiter", "Board 2"] {
        page.tab_to(control);
        page.press("Enter");
    }
    page.tab_to("Nf3");
    page.press("Left Left");
    page.sees("After 1.e4");
    page.tab_to("Void");
    page.press("Enter");
    page.sees("Void the game?");
    // The keyboard starts on Cancel, so a second press of Enter does no harm.
    page.press("Enter");
    page.no_longer_sees("Void the game?");
    assert_eq!(page.run("return document.activeElement.textContent"), "Void");
    page.tab_to("Resume");
    page.press("Enter");
    hall.await_status(2, "phase", "playing");
}

#[test]
fn a_command_for_a_pairing_or_a_plan_that_has_been_replaced_is_refused() {
    let (hall, _boards) = hall_with_page::<1>("");
    let http = Http::signed_in(&hall.link("Vera"));
    let file = json!({"text": "Round,Board,White,Black\n2,1,Euwe,Flohr"});
    hall.ask("new-game 1 --white Tal --black Keres");
    let plan = http.command("/pairings", &json!({"file": file, "dry_run": true}))["plan"].take();
    let revision = http.get("/api/v1/games/next.1").json()["revision"].take();
    hall.ask("new-game 1 --white Nei --black Gipslis");

    let seen = json!({"game": "", "revision": revision});
    for path in ["/games/next.1/unseat", "/games/next.1/swap-colours", "/boards/1/start", "/boards/1/remove"]
    {
        assert_eq!(http.post(path, &seen).outcome(), "409 StaleView", "{path}");
    }
    assert_eq!(http.post("/pairings", &json!({"file": file, "plan": plan})).outcome(), "409 StaleView");
    hall.ask("start 1");
    assert_eq!(http.post("/boards/1/pause", &json!({"game": ""})).outcome(), "409 GameChanged");
    let status = hall.status(1);
    assert_eq!([&status["white"], &status["phase"]], ["Nei", "playing"]);
}
