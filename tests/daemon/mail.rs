//! Mail through a real SMTP server on loopback, with TLS and a login.

mod replies;

use std::fs;
use std::net::TcpStream;
use std::process::Command;

use crate::rig::{Board, Hall, Process, eventually, free_port, sleep, succeeds};

fn start_daemon(hall: &mut Hall) {
    hall.daemon = None;
    let mut run = hall.command("run --config config.toml");
    hall.daemon =
        Some(Process::start(run.env("SSL_CERT_FILE", hall.path("cert.pem")), &hall.path("daemon.log")));
}

pub fn start_server(hall: &Hall, port: u16) -> Process {
    let mut server = Command::new("/usr/bin/python3");
    server.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/daemon/rig/smtp_server.py")).arg(port.to_string());
    let server = Process::start(server.current_dir(hall.folder.path()), &hall.path("smtp.log"));
    eventually(
        || (TcpStream::connect(("127.0.0.1", port)).is_ok(), hall.read("smtp.log")),
        |(listens, _)| *listens,
    );
    server
}

pub fn received(hall: &Hall) -> Vec<serde_json::Value> {
    hall.read("inbox.jsonl").lines().filter_map(|line| line.parse().ok()).collect()
}

/// Returns the hall, and the port on which it expects the server. Nothing is running yet.
pub fn hall_with_mail(boards: u32) -> (Hall, u16) {
    let port = free_port();
    let mail = "server = '127.0.0.1', user = 'hall', password_file = 'password', from = 'hall@example.org', director = 'director@example.org'";
    let hall = Hall::new(boards, &format!("print.queue = 'none'\nmail = {{ port = {port}, {mail} }}"));
    let certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out cert.pem -subj /CN=hall \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    succeeds(Command::new("openssl").args(certificate.split_whitespace()).current_dir(hall.folder.path()));
    hall.write("password", "right\n");
    (hall, port)
}

#[test]
fn mail_waits_for_the_server_across_a_restart_and_goes_out_once() {
    let (mut hall, port) = hall_with_mail(1);
    fs::write(hall.path("password"), "wrong\n").unwrap();
    let _board = Board::plug(&hall.port(1));
    start_daemon(&mut hall);
    hall.await_status(1, "phase", "ready");
    succeeds(
        hall.command("new-game 1 --white-email white@example.org")
            .args(["--white", "Ö\r\nBcc: thief@example.org"]),
    );
    hall.ask("result 1 1-0");
    hall.await_words(1, "attention", "mail is waiting");
    hall.await_status(1, "printing", "saved");

    hall.daemon = None;
    let _server = start_server(&hall, port);
    start_daemon(&mut hall);
    hall.await_words(1, "attention", "535");
    fs::write(hall.path("password"), "right\n").unwrap();
    hall.await_status(1, "attention", "");
    let mails = received(&hall);
    for (mail, (to, sheet)) in mails.iter().zip([("white", "white.pdf"), ("director", "organizer.pdf")]) {
        assert_eq!(mail["to"], serde_json::json!([format!("{to}@example.org")]));
        assert_eq!(
            (&mail["subject"], &mail["bcc"]),
            (&"Ö Bcc: thief@example.org - Black 1-0".into(), &serde_json::Value::Null)
        );
        assert!(mail["files"][sheet] == hex::encode(fs::read(hall.game_folder(1).join(sheet)).unwrap()));
        assert!(
            String::from_utf8(hex::decode(mail["files"]["game.pgn"].as_str().unwrap()).unwrap())
                .unwrap()
                .contains("[Result \"1-0\"]")
        );
    }

    eventually(
        || fs::read_to_string(hall.game_folder(1).join("journal.jsonl")).unwrap().matches("mailed").count(),
        |&count| count == 2,
    );
    start_daemon(&mut hall);
    hall.await_status(1, "phase", "finished");
    hall.ask("reprint 1");
    sleep(1500);
    assert_eq!((mails.len(), received(&hall).len()), (2, 2));

    hall.ask("new-game 1 --black-email unknown@example.org");
    hall.ask("result next.1 0-1");
    hall.await_words(1, "attention", "send it by hand");
    eventually(|| received(&hall).len(), |&count| count == 3);
}
