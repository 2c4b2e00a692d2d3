//! The arbiter's listener: its page, the tables' screens, the HTTP API, and the guards of them all.

mod api;
mod doubts;
mod first_run;
mod guards;
mod screens;
mod tasks;
mod together;

use crate::rig::{Board, Hall, eventually};

/// A running daemon with the arbiter's page and this many boards, each ready for a game.
fn hall_with_page<const N: usize>(settings: &str) -> (Hall, [Board; N]) {
    let mut hall = Hall::new(N.try_into().unwrap(), &format!("print.queue = 'none'\n{settings}"));
    let boards = std::array::from_fn(|index| Board::plug(&hall.port(u32::try_from(index).unwrap() + 1)));
    hall.start_with_arbiters_page("127.0.0.1");
    (1..=N).for_each(|number| drop(hall.await_status(number.try_into().unwrap(), "phase", "ready")));
    (hall, boards)
}

/// Waits until the browser has saved a file whose name ends so, and returns its text.
#[track_caller]
fn downloaded(hall: &Hall, ending: &str) -> String {
    let find = || {
        let mut files = std::fs::read_dir(hall.path("downloads")).ok()?.flatten().map(|entry| entry.path());
        let bytes = std::fs::read(files.find(|path| path.to_string_lossy().ends_with(ending))?).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned()).filter(|text| !text.is_empty())
    };
    eventually(find, Option::is_some).unwrap()
}
