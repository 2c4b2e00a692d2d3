//! `kill -9` at random instants. `KILLS=200` in the environment makes the long run.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::rig::{Cups, Hall, eventually, pdf_text, sleep, succeeds};

const GAME: [&str; 12] = ["e4", "e5", "Nf3", "Nc6", "Bb5", "a6", "Bxc6", "dxc6", "O-O", "f6", "d4", "exd4"];

#[test]
fn nothing_is_lost_and_nothing_prints_twice() {
    let wanted: usize = std::env::var("KILLS").map_or(16, |kills| kills.parse().unwrap());
    let mut rng = Rng::with_seed(1886);
    let (mut hall, mut board) = Hall::ready("game.time_control = '90'");
    let cups = Cups::start(hall.folder.path());
    let (mut in_play, mut in_printing, mut games, mut worst_ms) = (0, 0, 0, 0);
    while in_play + in_printing < wanted {
        board.set_up();
        hall.ask("new-game 1");
        hall.await_status(1, "phase", "ready");
        hall.ask("start 1");
        for (moves, played) in GAME.chunks(3).zip([3, 6, 9, 12]) {
            board.play(&moves[..2].join(" "));
            let mover =
                hall.await_moves(1, &GAME[..played - 1].join(" "))["turn"].as_str().unwrap().to_owned();
            hall.ask(&format!("press-draw 1 {mover}"));
            let (before, asked) = (hall.status(1), Instant::now());
            // The kill comes as the third move lands, or up to a second and a half later.
            board.play(moves[2]);
            let latest = rng.choice([500, 5000, 1_500_000]).unwrap();
            std::thread::sleep(Duration::from_micros(rng.u64(..latest)));
            hall.daemon = None;
            let ran = i64::try_from(asked.elapsed().as_millis()).unwrap();
            in_play += 1;

            // With the board silent the clocks stay as the journal left them.
            board.set_silent(true);
            hall.start();
            let after = hall.await_status(1, "phase", "paused");
            let both = |status: &serde_json::Value| {
                status["white_ms"].as_i64().unwrap() + status["black_ms"].as_i64().unwrap()
            };
            worst_ms = worst_ms.max((both(&before) - ran - both(&after)).abs());
            board.set_silent(false);
            hall.await_status(1, "phase", "playing");
            assert_eq!(hall.await_moves(1, &GAME[..played].join(" "))["draw_offer"], mover);
        }
        hall.ask("result 1 1-0");
        games += 1;
        for _ in 0..4 {
            sleep(rng.u64(..60) + 60 * rng.u64(..3));
            hall.start();
            in_printing += 1;
            assert_eq!(hall.await_status(1, "phase", "finished")["result"], "1-0");
        }
        eventually(
            || (cups.completed(), hall.game_folder(1).join("game.pgn").exists()),
            |&(jobs, saved)| jobs >= 3 * games && saved,
        );
        let replayed = succeeds(hall.command("replay --json").arg(hall.game_folder(1).join("game.trace")));
        assert_eq!(replayed.matches("\"san\"").count(), GAME.len(), "{replayed}");
    }
    sleep(2500);
    let sheets: BTreeSet<_> =
        cups.documents().iter().map(|document| pdf_text(document)).map(|text| identity(&text)).collect();
    assert_eq!(
        (cups.documents().len(), cups.completed(), cups.waiting(), sheets.len()),
        (3 * games, 3 * games, 0, 3 * games)
    );
    assert!(worst_ms <= 1500, "a clock was {worst_ms} ms out");
    eprintln!(
        "{in_play} kills in play, {in_printing} after the result, {games} games; clocks at most {worst_ms} ms out"
    );
}

/// Returns which game this sheet belongs to, and whom it is for.
fn identity(sheet: &str) -> (String, String) {
    let line = |words| sheet.lines().find(|line| line.contains(words)).unwrap().to_owned();
    (line("Game 2"), line("'s copy"))
}
