//! Pushing rounds to a stand-in for Lichess.

use std::fmt::Write;
use std::process::Command;

use crate::rig::{
    Board, Browser, Hall, Http, Lichess, PHONE, Process, assert_in_order, eventually, fails, free_port,
    sleep, succeeds,
};

const ROUND: &str = "AbCdEfGh";
const PAIRINGS: &str = "Round,Board,White,Black\n3,2,Cedar,Elm\n3,1,Ash,Birch";

fn settings(url: &str, rounds: &str) -> String {
    format!(
        "print.queue = 'none'\ngame.settle = '0.5s'\n[broadcast.lichess]\nurl = '{url}'\ntoken_file = 'token'\nrounds = {{ {rounds} }}"
    )
}

/// Returns a hall of two boards whose round 3 has an id and is not seated yet, and the port of its Lichess.
fn hall_that_pushes() -> (Hall, [Board; 2], u16) {
    let port = free_port();
    let (hall, boards) = Hall::with_boards(&settings(&format!("http://127.0.0.1:{port}"), "3 = 'AbCdEfGh'"));
    // Notepad saves a file like this.
    hall.write("token", "\u{feff}lip_writer\r\n");
    hall.write("round.csv", PAIRINGS);
    (hall, boards, port)
}

#[test]
fn the_whole_round_is_pushed_when_it_changes_and_catches_up_after_an_outage_and_a_restart() {
    let (mut hall, [_first, mut second], port) = hall_that_pushes();
    let lichess = Lichess::start(hall.folder.path(), port, &[]);
    hall.ask("pairings round.csv");
    lichess.await_push(ROUND, "Cedar");
    sleep(2500);
    assert_eq!(lichess.pushes().len(), 1);
    assert_eq!(hall.ask("lichess"), "Round 3 (AbCdEfGh): up to date, with 2 games.\n");
    second.play("e4 e5");
    lichess.await_push(ROUND, "e5");

    drop(lichess);
    second.play("Nf3");
    assert_eq!(hall.await_words(1, "attention", "cannot be reached")["phase"], "ready");
    let lichess = Lichess::start(hall.folder.path(), port, &[]);
    lichess.await_push(ROUND, "Nf3");
    hall.await_status(1, "attention", "");

    lichess.set_mishap("503");
    hall.ask("result 2 1-0");
    hall.ask("result 1 -/+");
    hall.daemon = None;
    lichess.set_mishap("");
    hall.start();
    assert_in_order(&lichess.await_push(ROUND, "0-1"), &["Ash", "0-1", "Cedar", "Nf3", "1-0"]);
    for push in lichess.pushes() {
        assert_in_order(&push.pgn, &["Ash", "\n\n[Event", "Cedar"]);
    }

    // A round that is over is not sent again, and its id is not given another event's games.
    eventually(|| hall.ask("lichess"), |state| state.contains("up to date"));
    let count = lichess.pushes().len();
    hall.start();
    eventually(
        || hall.command("lichess").output().unwrap().stdout,
        |state| String::from_utf8_lossy(state).contains("up to date"),
    );
    hall.ask("new-event Spring");
    hall.ask("new-game 1 --round 3 --white Oak");
    hall.await_words(1, "attention", "another event's games");
    assert_eq!(lichess.pushes().len(), count);
    hall.ask("lichess 3 https://lichess.org/broadcast/spring/round-3/Spring01");
    assert!(!lichess.await_push("Spring01", "Oak").contains("Ash"));
    hall.await_status(1, "attention", "");
}

#[test]
fn each_refusal_is_an_incident_with_its_cure_and_none_shows_the_token() {
    let (hall, _boards, port) = hall_that_pushes();
    let lichess = Lichess::start(hall.folder.path(), port, &[]);
    hall.ask("pairings round.csv");
    lichess.await_push(ROUND, "Cedar");
    let mut said = String::new();
    for (token, mishap, id, words) in [
        ("", "", ROUND, "must hold the token"),
        (
            "lip_wrong",
            "",
            ROUND,
            "the token is wrong or has expired; make a token with the scope study:write",
        ),
        ("lip_reader", "", ROUND, "may not write to the broadcast"),
        ("lip_writer", "", "Unknown1", "set the id again"),
        ("lip_writer", "400", ROUND, "(Bad push by the token)"),
        ("lip_writer", "413", ROUND, "split the round into sections"),
        ("lip_writer", "source", ROUND, "has an upstream URL"),
    ] {
        hall.write("token", token);
        lichess.set_mishap(mishap);
        hall.ask(&format!("lichess 3 {id}"));
        write!(said, "{}{}", hall.await_words(1, "attention", words), hall.ask("lichess")).unwrap();
    }
    lichess.set_mishap("Cedar");
    hall.await_words(2, "attention", "Cedar - Elm was refused (No piece on e5); correct the game");
    hall.await_status(1, "attention", "");
    hall.ask("edit 2 --white Pine");
    hall.await_status(2, "attention", "");

    for (token, words) in [
        ("lip_wrong", "wrong or has expired"),
        ("lip_reader", "study:write"),
        ("lip_writer", "organizer's and may push"),
    ] {
        hall.write("token", token);
        let report =
            String::from_utf8(hall.command("doctor --config config.toml").output().unwrap().stdout).unwrap();
        assert!(report.lines().any(|line| line.contains("lichess") && line.contains(words)), "{report}");
        said += &report;
    }
    said += &fails(&mut hall.command("lichess 3 lip_writer"));
    assert!(!said.contains("lip_"), "{said}");
    let found = Command::new("grep")
        .args(["-rq", "lip_", "state", "daemon.log"])
        .current_dir(hall.folder.path())
        .status();
    assert_eq!(found.unwrap().code(), Some(1));

    let many = (1..=101).fold("Round,Board,White,Black\n".to_owned(), |rows, table| {
        format!("{rows}4,{table},W{table},B{table}\n")
    });
    hall.write("many.csv", many);
    hall.ask("pairings many.csv --boards 1-2");
    hall.ask("lichess 4 Spring01");
    hall.await_words(1, "attention", "only 100 games fit");
}

#[test]
fn nothing_is_sent_for_a_minute_after_too_many_requests() {
    let (hall, [mut board, _second], port) = hall_that_pushes();
    let lichess = Lichess::start(hall.folder.path(), port, &[]);
    lichess.set_mishap("429");
    hall.ask("pairings round.csv");
    eventually(|| hall.ask("lichess"), |state| state.contains("asked for fewer requests"));
    lichess.set_mishap("");
    board.play("d4 d5");
    hall.ask("lichess 3 AbCdEfGh");
    lichess.await_push(ROUND, "d5");
    let pushes = lichess.pushes();
    assert!(pushes[1].at - pushes[0].at >= 60.0, "{pushes:?}");
}

#[test]
fn a_sections_id_is_set_on_the_page_and_its_round_goes_over_https_to_a_known_server_only() {
    let port = free_port();
    let mut hall = Hall::new(1, &settings(&format!("https://127.0.0.1:{port}"), ""));
    let _board = Board::plug(&hall.port(1));
    let make = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out chain.pem -subj /CN=a -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    succeeds(Command::new("openssl").args(make.split(' ')).current_dir(hall.folder.path()));
    hall.write("token", "lip_writer");
    let lichess = Lichess::start(hall.folder.path(), port, &["chain.pem", "key.pem"]);
    hall.start_with_arbiters_page("127.0.0.1");
    hall.ask("new-game 1 --round 1 --section Juniors --white Oak");
    let browser = Browser::start(hall.folder.path());
    let page = browser.open(&hall.link("Vera"), PHONE);
    page.tap("Round");
    page.tap("Set the id of round Juniors/1");
    page.fill("Round on Lichess", "https://lichess.org/broadcast/open/round-1/Juniors1");
    page.confirm("Save");
    assert!(!page.sees("certificate").contains("lip_"));
    assert!(lichess.pushes().is_empty());

    hall.daemon = None;
    hall.daemon = Some(Process::start(
        hall.command("run --config config.toml").env("SSL_CERT_FILE", "chain.pem"),
        &hall.path("daemon.log"),
    ));
    lichess.await_push("Juniors1", "Oak");
    page.sees("Up to date, with 1 game.");
    page.run("scrollTo(0, 1e6)");
    page.inspect("lichess");
    assert!(!Http::signed_in(&hall.link("Sonja")).get("/api/v1/settings").body.contains("lip_"));

    hall.write(
        "config.toml",
        hall.read("config.toml").replace("rounds = {  }", "rounds = { 'juniors/1' = 'AbCdEfGh' }"),
    );
    assert!(hall.ask("reload").contains("the rounds on Lichess"));
    lichess.await_push(ROUND, "Oak");
    hall.ask("lichess Juniors/1 none");
    assert_eq!(hall.ask("lichess"), "Round Juniors/1: it has no id of its own.\n");
}
