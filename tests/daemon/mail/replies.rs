//! What becomes of mail after each kind of reply, at each step of the conversation.

use std::fs;

use serde_json::{Value, json};

use super::{hall_with_mail, received, start_daemon, start_server};
use crate::rig::{Board, Hall, Process, eventually};

fn script(hall: &Hall, replies: &Value) {
    hall.write("draft.json", replies.to_string());
    fs::rename(hall.path("draft.json"), hall.path("replies.json")).unwrap();
}

fn start(replies: &Value) -> (Hall, Process, Board) {
    let (mut hall, port) = hall_with_mail(1);
    script(&hall, replies);
    let (server, board) = (start_server(&hall, port), Board::plug(&hall.port(1)));
    start_daemon(&mut hall);
    hall.await_status(1, "phase", "ready");
    (hall, server, board)
}

fn finish_a_game(hall: &Hall, options: &str) {
    hall.ask(&format!("new-game 1 {options}"));
    hall.ask("result next.1 1-0");
}

#[track_caller]
fn await_recipients(hall: &Hall, count: usize) -> Vec<String> {
    let mails = eventually(|| received(hall).len(), |&mails| mails >= count);
    assert_eq!(mails, count);
    received(hall).iter().map(|mail| mail["to"][0].as_str().unwrap().to_owned()).collect()
}

fn doctor_on_mail(hall: &Hall) -> String {
    let mut doctor = hall.command("doctor --config config.toml");
    let report = doctor.env("SSL_CERT_FILE", hall.path("cert.pem")).output().unwrap().stdout;
    String::from_utf8(report).unwrap().lines().find(|line| line.contains(" mail: ")).unwrap().to_owned()
}

#[test]
fn an_address_that_is_refused_for_good_holds_up_no_other_mail() {
    let (hall, _server, _board) = start(&json!({
        "a@example.org": "556 5.1.10 The domain takes no mail",
        "b@example.org": "504 5.5.2 <b@example.org>: Recipient address rejected",
        "c@example.org": "501 5.1.3 Bad address syntax",
        "sendasdenied@example.org": "550 5.1.1 <sendasdenied@example.org> is unknown",
        "DATA e@example.org": "552 5.3.4 Too large",
    }));
    let cases = [
        ("a", "556"),
        ("b", "504"),
        ("c", "501"),
        ("sendasdenied", "550"),
        ("e", "552"),
        ("zoë", "SMTPUTF8"),
    ];
    for (index, (user, words)) in cases.into_iter().enumerate() {
        finish_a_game(&hall, &format!("--white-email {user}@example.org"));
        let status = hall.await_words(1, "attention", words);
        assert!(status["attention"].as_str().unwrap().ends_with("send it by hand from the game's folder"));
        assert_eq!(await_recipients(&hall, index + 1)[index], "director@example.org");
    }
}

#[test]
fn an_accented_address_gets_its_mail_where_the_server_has_smtputf8() {
    let (hall, _server, _board) = start(&json!({"SMTPUTF8": true}));
    finish_a_game(&hall, "--white-email zoë@example.org");
    assert_eq!(await_recipients(&hall, 2), ["zoë@example.org", "director@example.org"]);
}

#[test]
fn mail_waits_while_the_server_turns_the_hall_away_and_the_doctor_says_why() {
    let (hall, _server, _board) = start(&json!({}));
    assert!(doctor_on_mail(&hall).starts_with("ok"));
    let cases = [
        ("greeting", "554 No service here", "cannot use 127.0.0.1"),
        ("hall@example.org", "550 Not your address", "does not take mail from hall@example.org"),
        (
            "director@example.org",
            "553 5.7.1 Sender address rejected",
            "does not take mail from hall@example.org",
        ),
    ];
    for (index, (step, reply, words)) in cases.into_iter().enumerate() {
        script(&hall, &json!({step: reply}));
        let finding = doctor_on_mail(&hall);
        assert!(
            finding.starts_with("FAULT") && finding.contains(words) && finding.contains(&reply[4..]),
            "{finding}"
        );
        finish_a_game(&hall, "");
        let status = hall.await_words(1, "attention", "mail is waiting");
        assert!(status["attention"].as_str().unwrap().contains(words), "{status}");
        script(&hall, &json!({}));
        hall.await_status(1, "attention", "");
        await_recipients(&hall, index + 1);
    }
    script(&hall, &json!({"director@example.org": "550 No such user"}));
    assert!(doctor_on_mail(&hall).contains("correct `director`"));
}

#[test]
fn a_message_that_is_put_off_neither_blocks_another_nor_hides_a_refusal() {
    let (hall, _server, _board) =
        start(&json!({"white@example.org": "550 No such user", "black@example.org": "455 Try later"}));
    finish_a_game(&hall, "--white-email white@example.org --black-email black@example.org");
    hall.await_words(1, "attention", "mail is waiting");
    assert_eq!(await_recipients(&hall, 1), ["director@example.org"]);
    script(&hall, &json!({}));
    assert_eq!(await_recipients(&hall, 2)[1], "black@example.org");
    let attention =
        eventually(|| hall.status(1)["attention"].to_string(), |text| !text.contains("is waiting"));
    assert!(attention.contains("White's copy") && attention.contains("send it by hand"), "{attention}");
}

#[test]
fn a_refusal_stays_open_when_a_later_games_mail_waits_and_then_goes_out() {
    let (hall, _server, _board) =
        start(&json!({"white@example.org": "550 No such user", "black@example.org": "455 Try later"}));
    finish_a_game(&hall, "--white-email white@example.org");
    hall.await_words(1, "attention", "send it by hand");
    await_recipients(&hall, 1);
    finish_a_game(&hall, "--black-email black@example.org");
    hall.await_words(1, "attention", "mail is waiting");
    script(&hall, &json!({}));
    await_recipients(&hall, 3);
    hall.await_words(1, "attention", "send it by hand");
}

#[test]
fn the_mail_of_a_result_that_is_corrected_during_a_slow_conversation_is_not_sent() {
    let (hall, _server, _board) = start(&json!({"white@example.org": "wait"}));
    finish_a_game(&hall, "--white-email white@example.org");
    hall.await_file("smtp.log", "keeping white@example.org waiting");
    hall.ask("result 1 0-1");
    script(&hall, &json!({}));
    await_recipients(&hall, 2);
    let subjects: Vec<_> = received(&hall).iter().map(|mail| mail["subject"].clone()).collect();
    assert_eq!(subjects, ["Corrected: White - Black 0-1"; 2]);
}
