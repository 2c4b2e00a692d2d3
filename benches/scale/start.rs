//! Measures how long the daemon takes to start, with many past games on disk and with none.

use std::fs;
use std::os::unix::net::UnixDatagram;
use std::time::{Duration, Instant};

use crate::boards::Boards;
use crate::past_games::{BOARDS, MANY, empty_hall, fill};
use crate::rig::{Hall, Process};
use crate::{Targets, start_daemon};

const STARTS: usize = 21;

pub fn measure(targets: &mut Targets) {
    println!("{BOARDS} boards starting with {MANY} past games, against none");
    let (mut full, mut empty) = (empty_hall(), empty_hall());
    let (played, unplayed) = (fill(&mut full, MANY), start_daemon(&mut empty, BOARDS, 0).0);
    let (mut with, mut without): (Vec<_>, Vec<_>) =
        (0..STARTS).map(|_| (time_start(&mut full, &played), time_start(&mut empty, &unplayed))).unzip();
    targets.compare("median", 50, &mut with, &mut without, 2.0);

    full.start();
    full.await_status(1, "phase", "finished");
    let asked = Instant::now();
    assert_eq!(full.ask("results --all").lines().count(), MANY as usize + 1);
    println!("  `results --all` lists them in {:.1?}", asked.elapsed());
}

/// Returns the time from launching the daemon until it tells systemd that it is ready. By then it answers
/// on the bus for every board.
fn time_start(hall: &mut Hall, boards: &Boards) -> Duration {
    hall.daemon.take().map(Process::terminate);
    boards.unlock();
    let path = hall.path("notify");
    fs::remove_file(&path).ok();
    let (systemd, began) = (UnixDatagram::bind(&path).unwrap(), Instant::now());
    let mut run = hall.command("run --config config.toml");
    let daemon = Process::start(run.env("NOTIFY_SOCKET", path), &hall.path("daemon.log"));
    let mut message = [0; 256];
    systemd.set_read_timeout(Some(Duration::from_mins(1))).unwrap();
    systemd.recv(&mut message).unwrap();
    let taken = began.elapsed();
    assert!(message.starts_with(b"READY=1") && daemon.terminate());
    taken
}
