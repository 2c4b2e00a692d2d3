//! A port that sends as fast as a pseudo-terminal goes.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};

use shakmaty::{Color, Role, Square};

use super::NO_PRINTER;
use crate::rig::{Board, Hall, eventually, frames, sleep};

/// Stops the flood when it is dropped, so that a test that fails does not hang.
struct Stop<'a>(&'a AtomicBool);

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Keeps the board's terminal full of what `bytes` makes, for as long as `meanwhile` runs.
fn flood(board: &Board, mut bytes: impl FnMut() -> Vec<u8> + Send, meanwhile: impl FnOnce()) {
    let stopped = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !stopped.load(Ordering::Relaxed) {
                board.send(&bytes());
                sleep(1);
            }
        });
        let _stop = Stop(&stopped);
        meanwhile();
    });
}

#[test]
fn a_flood_of_reports_starves_neither_the_next_board_nor_its_own_commands() {
    let (hall, [flooding, mut neighbour]) = Hall::with_boards(NO_PRINTER);
    hall.ask("start 1");
    let mut rng = fastrand::Rng::with_seed(1);
    let mut report = move || {
        let piece = Role::ALL[rng.usize(..6)].of(Color::from_white(rng.bool()));
        frames::change(Square::new(rng.u32(..64)), rng.bool().then_some(piece))
    };
    let reports = || (0..800).flat_map(|_| report()).collect();
    flood(&flooding, reports, || {
        neighbour.play("e4 e5 Nf3 Nc6");
        assert_eq!(hall.await_moves(2, "e4 e5 Nf3 Nc6")["attention"], "");
        assert!(hall.ask("result 1 0-0").contains("finished; 0-0"));
    });
}

#[test]
fn a_flood_of_noise_does_not_fill_the_disk() {
    let (hall, board) = Hall::ready(NO_PRINTER);
    hall.ask("start 1");
    let trace = hall.game_folder(1).join("game.trace");
    let counters = format!("/proc/{}/io", hall.daemon.as_ref().unwrap().0.id());
    let bytes_read = || -> u64 {
        fs::read_to_string(&counters).unwrap().split_whitespace().nth(1).unwrap().parse().unwrap()
    };
    let before = bytes_read();
    // The version frame keeps the link alive.
    let noise = || [vec![0x41; 1000], vec![0x93, 0, 5, 1, 0]].concat();
    flood(&board, noise, || {
        eventually(bytes_read, |&read| read > before + 250_000);
    });
    hall.ask("result 1 0-0");
    // A trace has two hex digits for each byte.
    let size = fs::metadata(trace).unwrap().len();
    assert!((100_000..200_000).contains(&size), "{size}");
}
