//! Plays some games into the real daemon, and writes the functions that ran to `config/linker/used-functions.txt`.
//!
//! Run it with `cargo bench --bench used_functions` if the benchmark `footprint` shows that the daemon's resident
//! code has grown. An old list does no other harm. It needs valgrind, and takes about two minutes.

#![allow(clippy::disallowed_methods, clippy::disallowed_types, clippy::unwrap_used)]

#[allow(dead_code, unused_imports)]
#[path = "../tests/daemon/rig/mod.rs"]
mod rig;

use std::collections::BTreeSet;
use std::process::Command;
use std::{fs, io};

use rig::{Hall, Process, free_port, request, sleep};

const LIST: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/config/linker/used-functions.txt");
const HEADING: &str = "# `cargo bench --bench used_functions` writes this file, and build.rs reads it.\n";

/// Steinitz - von Bardeleben, Hastings 1895. It has no result here, so that no sheets are made.
const GAME: &str = "1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. c3 Nf6 5. d4 exd4 6. cxd4 Bb4+ 7. Nc3 d5 8. exd5 Nxd5 9. O-O Be6 \
    10. Bg5 Be7 11. Bxd5 Bxd5 12. Nxd5 Qxd5 13. Bxe7 Nxe7 14. Re1 f6 15. Qe2 Qd7 16. Rac1 c6 17. d5 cxd5 18. Nd4 Kf7 \
    19. Ne6 Rhc8 20. Qg4 g6 21. Ng5+ Ke8 22. Rxe7+ Kf8 23. Rf7+ Kg8 24. Rg7+ Kh8 25. Rxh7+ *";
const BOARDS: u32 = 8;
const PLAYING_MS: u64 = 90_000;

fn main() {
    let hall = Hall::new(1, "");
    let pages = format!("127.0.0.1:{}", free_port());
    let config = hall.read("config.toml").replace("'none'", &format!("'{pages}'"));
    hall.write("config.toml", config.replace("\"none\"", &format!("'127.0.0.1:{}'", free_port())));
    for board in 2..=BOARDS {
        hall.configure(&format!("[[board]]\nserial = {board}\ndevice = 'board-{board}'\n"));
    }
    hall.write("game.pgn", GAME);
    let _cups = rig::Cups::start(hall.folder.path());

    let (mut valgrind, usual) = (Command::new("valgrind"), hall.command("run --config config.toml"));
    valgrind
        .args(["--tool=callgrind", "--demangle=no", "--compress-strings=no", "--callgrind-out-file=calls"])
        .arg(usual.get_program())
        .args(usual.get_args())
        .envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))))
        .current_dir(hall.folder.path());
    let daemon = Process::start(&mut valgrind, &hall.path("daemon.log"));
    hall.await_file("daemon.log", "answering as");

    let simulate = |board| {
        let words = format!("simulate game.pgn --link board-{board} --board {board} --seed {board}");
        Process::start(&mut hall.command(&words), &hall.path("boards.log"))
    };
    let _boards: Vec<_> = (1..=BOARDS).map(simulate).collect();
    hall.await_status(1, "phase", "playing");
    for player in ["white", "black"] {
        let mut feed = request(&pages, &format!("/feed/1/{player}"));
        std::thread::spawn(move || io::copy(&mut feed, &mut io::sink()));
    }
    sleep(PLAYING_MS);

    assert!(daemon.terminate(), "{}", hall.read("daemon.log"));

    let calls = hall.read("calls");
    let symbols = calls.lines().filter_map(|line| line.strip_prefix("fn="));
    let names: BTreeSet<_> = symbols.filter_map(stable_name).map(|name| format!("{name}\n")).collect();
    assert!(!names.is_empty(), "valgrind has named no function");
    println!("{} names of functions are in {LIST}", names.len());
    fs::write(LIST, HEADING.to_owned() + &String::from_iter(names)).unwrap();
}

/// Cuts off the end of a Rust symbol, which changes from one build to the next. Returns `None` for other symbols.
fn stable_name(symbol: &str) -> Option<&str> {
    const BEFORE_THE_HASH: &str = "17h";
    match symbol.get(..2)? {
        "_Z" => symbol.get(..symbol.rfind(BEFORE_THE_HASH)? + BEFORE_THE_HASH.len()),
        "_R" => symbol.split(['.', '\'']).next(),
        _ => None,
    }
}
