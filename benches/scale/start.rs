//! Measures how long the daemon takes to start, with many past games on disk and with none.

use std::fs;
use std::os::unix::net::UnixDatagram;
use std::path::Path;
use std::time::{Duration, Instant};

use jiff::{Timestamp, ToSpan};

use crate::boards::Boards;
use crate::rig::{Hall, Process, eventually};
use crate::{FASTEST_PACE, Targets, start_daemon};

const BOARDS: u32 = 20;
const PAST_GAMES: u32 = 10_000;
const STARTS: usize = 21;

pub fn measure(targets: &mut Targets) {
    println!("{BOARDS} boards starting with {PAST_GAMES} past games, against none");
    let (mut full, mut empty) = (Hall::new(0, "print.queue = 'none'"), Hall::new(0, "print.queue = 'none'"));
    let (played, unplayed) = (fill(&mut full), start_daemon(&mut empty, BOARDS, 0).0);
    let (mut with, mut without): (Vec<_>, Vec<_>) =
        (0..STARTS).map(|_| (time_start(&mut full, &played), time_start(&mut empty, &unplayed))).unzip();
    targets.compare("median", 50, &mut with, &mut without, 2.0);

    full.start();
    full.await_status(1, "phase", "finished");
    let asked = Instant::now();
    assert_eq!(full.ask("results --all").lines().count(), PAST_GAMES as usize + 1);
    println!("  `results --all` lists them in {:.1?}", asked.elapsed());
}

/// Fills the state folder with past games. Each board plays one game of forty moves, which is then copied
/// to earlier dates.
fn fill(hall: &mut Hall) -> Boards {
    let (boards, watcher) = start_daemon(hall, BOARDS, 0);
    boards.play(0..80, FASTEST_PACE, &watcher);
    watcher.resign(1..=BOARDS);
    for board in 1..=BOARDS {
        let id = hall.await_status(board, "printing", "saved")["game_id"].as_str().unwrap().to_owned();
        let games = hall.path("state/games");
        eventually(
            || hall.read(&format!("state/games/{id}/journal.jsonl")),
            |journal| journal.contains("filed"),
        );
        for days in 1..PAST_GAMES / BOARDS {
            let began = Timestamp::now() - (24 * i64::from(days)).hours();
            let earlier = format!("{}-b{board}", began.strftime("%Y%m%d-%H%M%S"));
            copy_game(&games, &id, &earlier);
        }
    }
    boards
}

fn copy_game(games: &Path, id: &str, new_id: &str) {
    let (from, to) = (games.join(id), games.join(new_id));
    fs::create_dir(&to).unwrap();
    for name in fs::read_dir(&from).unwrap().map(|entry| entry.unwrap().file_name()) {
        if name != "journal.jsonl" {
            fs::hard_link(from.join(&name), to.join(&name)).unwrap();
        }
    }
    let with_new_id = |line: &str| {
        let record = line.split_once("\"record\":").unwrap().1.strip_suffix('}').unwrap().replace(id, new_id);
        format!("{{\"crc\":\"{:08x}\",\"record\":{record}}}\n", crc32fast::hash(record.as_bytes()))
    };
    let journal = fs::read_to_string(from.join("journal.jsonl")).unwrap();
    fs::write(to.join("journal.jsonl"), journal.lines().map(with_new_id).collect::<String>()).unwrap();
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
