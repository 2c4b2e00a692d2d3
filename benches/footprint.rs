//! Measures the memory and processor time of the real daemon, on a real bus, while one board plays a game
//! and both players' pages are open.
//!
//! Run it with `cargo bench --bench footprint`. It takes about two minutes.

#![allow(clippy::disallowed_methods, clippy::disallowed_types, clippy::unwrap_used)]

mod common;
#[allow(dead_code, unused_imports)]
#[path = "../tests/daemon/rig/mod.rs"]
mod rig;

use std::fs;
use std::io;
use std::time::{Duration, Instant};

use rig::{Hall, Process, request, sleep};

/// Anderssen - Kieseritzky, London 1851.
const GAME: &str = "1. e4 e5 2. f4 exf4 3. Bc4 Qh4+ 4. Kf1 b5 5. Bxb5 Nf6 6. Nf3 Qh6 7. d3 Nh5 8. Nh4 Qg5 9. Nf5 c6 10. g4 Nf6 \
    11. Rg1 cxb5 12. h4 Qg6 13. h5 Qg5 14. Qf3 Ng8 15. Bxf4 Qf6 16. Nc3 Bc5 17. Nd5 Qxb2 18. Bd6 Bxg1 19. e5 Qxa1+ 20. Ke2 Na6 \
    21. Nxg7+ Kd8 22. Qf6+ Nxf6 23. Be7# 1-0";

fn main() {
    let mut hall = Hall::new(1, "print.queue = 'none'");
    fs::write(hall.path("game.pgn"), GAME).unwrap();
    let _board = Process::start(
        &mut hall.command("simulate game.pgn --link board-1 --pace blitz"),
        &hall.path("board.log"),
    );
    let address = hall.start_with_pages();
    hall.await_status(1, "phase", "playing");
    for player in ["white", "black"] {
        let mut feed = request(&address, &format!("/feed/1/{player}"));
        std::thread::spawn(move || io::copy(&mut feed, &mut io::sink()));
    }
    let daemon = hall.daemon.as_ref().unwrap();
    let (start, used_at_start) = (Instant::now(), daemon.processor_time());
    let (mut in_play, mut data) = (0, 0);
    while !hall.read("daemon.log").contains("checkmate") {
        assert!(start.elapsed() < Duration::from_mins(5), "the game did not end");
        in_play = in_play.max(daemon.kilobytes("VmRSS:"));
        data = data.max(daemon.kilobytes("RssAnon:"));
        sleep(1000);
    }
    let share = daemon.processor_time().saturating_sub(used_at_start).div_duration_f64(start.elapsed());
    println!(
        "in play for {} s: at most {in_play} kB resident, of which {data} kB is data, and {:.2}% of a core",
        start.elapsed().as_secs(),
        100.0 * share
    );
    hall.await_status(1, "printing", "saved");
    println!("with the three PDFs made: at most {} kB resident", daemon.kilobytes("VmHWM:"));
}
