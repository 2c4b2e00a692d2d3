//! Connections that are idle, stalled or too many.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Command;
use std::time::Duration;

use rustix::process::{Pid, Resource, Rlimit, prlimit};

use super::first_message;
use crate::rig::{Board, Cups, Hall, eventually, request, succeeds};

fn start_with_file_limit(hall: &mut Hall, limit: u64) -> String {
    let address = hall.start_with_pages();
    hall.await_status(1, "phase", "ready");
    let daemon = Pid::from_child(&hall.daemon.as_ref().unwrap().0);
    prlimit(Some(daemon), Resource::Nofile, Rlimit { current: Some(limit), maximum: Some(limit) }).unwrap();
    address
}

struct Display(BufReader<TcpStream>);

impl Display {
    fn open(address: &str, feed: &str) -> Self {
        let stream = request(address, feed);
        stream.set_read_timeout(Some(Duration::from_mins(1))).unwrap();
        let mut display = Self(BufReader::new(stream));
        display.await_words("data: ");
        display
    }

    #[track_caller]
    fn await_words(&mut self, words: &str) {
        assert!((&mut self.0).lines().any(|line| line.unwrap().contains(words)), "the feed was closed");
    }
}

#[test]
fn a_flood_of_connections_stops_neither_the_journal_nor_the_printer_nor_a_display() {
    let mut hall = Hall::new(1, "");
    let (cups, mut board) = (Cups::start(hall.folder.path()), Board::plug(&hall.port(1)));
    let address = start_with_file_limit(&mut hall, 128);
    let mut early = Display::open(&address, "/feed/1/white");

    let _idle: Vec<_> = (0..200).map(|_| TcpStream::connect(&address).unwrap()).collect();
    assert!(first_message(&address, "/feed/1/both").contains("ready"));
    let _unread: Vec<_> = (0..200).map(|_| request(&address, "/feed/1/both")).collect();
    let mut late = Display::open(&address, "/feed/1/black");

    board.replug();
    hall.await_file("daemon.log", "has gone");
    hall.await_status(1, "phase", "ready");
    board.play("f3 e5 g4 Qh4");
    assert_eq!(hall.await_status(1, "printing", "printed")["attention"], "");
    assert_eq!(cups.completed(), 3);
    assert!(fs::read_to_string(hall.game_folder(1).join("journal.jsonl")).unwrap().contains("checkmate"));
    early.await_words("0-1");
    late.await_words("0-1");
    assert!(!hall.read("daemon.log").contains("Too many open files"));
}

#[test]
fn three_displays_for_each_of_150_boards_fit_under_the_usual_limit_on_files() {
    let mut hall = Hall::new(0, "print.queue = 'none'");
    hall.configure(&"[[board]]\n".repeat(150));
    let address = start_with_file_limit(&mut hall, 1024);
    let feeds =
        (1..=150).flat_map(|board| ["white", "black", "both"].map(|who| format!("/feed/{board}/{who}")));
    let mut displays: Vec<_> = feeds.map(|feed| Display::open(&address, &feed)).collect();
    hall.ask("start --all");
    for display in &mut displays {
        display.await_words("playing");
    }
}

#[test]
fn idle_half_sent_and_stalled_connections_are_closed_and_a_display_is_not() {
    let mut hall = Hall::new(0, "print.queue = 'none'");
    hall.configure("[[board]]");
    let address = start_with_file_limit(&mut hall, 1024);
    let mut display = Display::open(&address, "/feed/1/both");
    let send = |text: &str| {
        let mut stream = TcpStream::connect(&address).unwrap();
        stream.set_read_timeout(Some(Duration::from_mins(1))).unwrap();
        stream.write_all(text.as_bytes()).unwrap();
        stream
    };
    // The answers to these are far more than the kernel's buffers hold.
    let stalled = send(&"GET /assets/font.ttf HTTP/1.1\r\nHost: hall\r\n\r\n".repeat(100));
    for mut silent in ["", "GET / HTTP/1.1\r\nHo", "GET / HTTP/1.1\r\nHost: hall\r\n\r\n"].map(send) {
        silent.read_to_end(&mut Vec::new()).unwrap();
    }
    // Reading would end the stall, so this asks the kernel whether the daemon's end is still open.
    let peer = stalled.local_addr().unwrap().to_string();
    eventually(
        || succeeds(Command::new("ss").args(["-Htn", "src", &address, "dst", &peer])),
        String::is_empty,
    );

    hall.ask("start 1");
    display.await_words("playing");
}
