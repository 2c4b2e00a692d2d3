//! Fills a state folder with past games, and measures how long it takes to find one of them.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use jiff::{Timestamp, ToSpan};

use crate::boards::Boards;
use crate::rig::{Hall, eventually};
use crate::{FASTEST_PACE, Targets, start_daemon};

pub const BOARDS: u32 = 20;
pub const MANY: u32 = 10_000;
const FEW: u32 = 100;
const TRIES: usize = 51;

pub fn measure(targets: &mut Targets) {
    println!("Commands with {MANY} past games, against {FEW}");
    let halls = [MANY, FEW].map(|games| {
        let mut hall = empty_hall();
        let boards = fill(&mut hall, games);
        (hall, boards)
    });
    for (command, lines) in
        [("log 3.7", 1), ("results --round 3", BOARDS as usize + 1), ("results", BOARDS as usize + 1)]
    {
        let time = |hall: &Hall| {
            let asked = Instant::now();
            assert!(hall.ask(command).lines().count() >= lines);
            asked.elapsed()
        };
        let (mut many, mut few): (Vec<Duration>, Vec<Duration>) =
            (0..TRIES).map(|_| (time(&halls[0].0), time(&halls[1].0))).unzip();
        targets.compare(&format!("`{command}`, median"), 50, &mut many, &mut few, 2.0);
    }
}

pub fn empty_hall() -> Hall {
    Hall::new(0, "print.queue = 'none'\nevent.round = '1'")
}

/// Each board plays one game of forty moves, which is then copied to earlier dates as further rounds of the
/// same event.
pub fn fill(hall: &mut Hall, count: u32) -> Boards {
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
        for days in 1..count / BOARDS {
            let began = Timestamp::now() - (24 * i64::from(days)).hours();
            let earlier = format!("{}-b{board}", began.strftime("%Y%m%d-%H%M%S"));
            copy_game(&games, &id, &earlier, days + 1);
        }
    }
    boards
}

fn copy_game(games: &Path, id: &str, new_id: &str, round: u32) {
    let (from, to) = (games.join(id), games.join(new_id));
    fs::create_dir(&to).unwrap();
    for name in fs::read_dir(&from).unwrap().map(|entry| entry.unwrap().file_name()) {
        if name != "journal.jsonl" {
            fs::hard_link(from.join(&name), to.join(&name)).unwrap();
        }
    }
    let changed = |line: &str| {
        let record = line.split_once("\"record\":").unwrap().1.strip_suffix('}').unwrap();
        let record = record.replace(id, new_id).replace("\"round\":\"1\"", &format!("\"round\":\"{round}\""));
        format!("{{\"crc\":\"{:08x}\",\"record\":{record}}}\n", crc32fast::hash(record.as_bytes()))
    };
    let journal = fs::read_to_string(from.join("journal.jsonl")).unwrap();
    fs::write(to.join("journal.jsonl"), journal.lines().map(changed).collect::<String>()).unwrap();
}
