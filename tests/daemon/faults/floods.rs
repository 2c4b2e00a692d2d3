//! A port that sends as fast as a pseudo-terminal goes.

use std::fs;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

use shakmaty::{Color, Role, Square};

use super::NO_PRINTER;
use crate::rig::board::raw_terminal;
use crate::rig::{Hall, eventually, frames, sleep};

/// Stops the flood when it is dropped, so that a test that fails does not hang.
struct Stop<'a>(&'a AtomicBool);

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Calls `send` over and over, for as long as `meanwhile` runs.
fn flood(mut send: impl FnMut() + Send, meanwhile: impl FnOnce()) {
    let stopped = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !stopped.load(Ordering::Relaxed) {
                send();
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
    let send_reports = || flooding.send(&(0..800).flat_map(|_| report()).collect::<Vec<_>>());
    flood(send_reports, || {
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
    let send_noise = || board.send(&[vec![0x41; 1000], vec![0x93, 0, 5, 1, 0]].concat());
    flood(send_noise, || {
        eventually(bytes_read, |&read| read > before + 250_000);
    });
    hall.ask("result 1 0-0");
    // A trace has two hex digits for each byte.
    let size = fs::metadata(trace).unwrap().len();
    assert!((100_000..200_000).contains(&size), "{size}");
}

#[test]
fn noise_that_drowns_a_board_out_is_an_outage() {
    let mut hall = Hall::new(1, NO_PRINTER);
    let (terminal, _other_end) = raw_terminal(&hall.port(1));
    let send = |bytes: &[u8]| drop((&terminal).write_all(bytes));
    hall.start();
    let position = frames::reply(0x42, &shakmaty::Board::default(), None);
    flood(
        || send(&position),
        || {
            hall.await_status(1, "phase", "ready");
            hall.ask("start 1");
        },
    );
    // Each of these begins like the board's memory, which is a sign of life, and is then cut short.
    flood(
        || send(&[0x8f, 0x7f, 0x7f, 0].repeat(100)),
        || {
            assert_eq!(hall.await_words(1, "attention", "check its cable")["phase"], "paused");
            assert!(hall.ask("result 1 0-0").contains("finished; 0-0"));
        },
    );
}
