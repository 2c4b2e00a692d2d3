//! Each kind of board, and the commands that find, test and teach them.

mod bus;
mod makers;
mod memory;
mod port_buttons;
mod try_board;

use crate::rig::{Hall, Process};

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR";

fn hall_without_boards() -> Hall {
    Hall::new(0, "print.queue = 'none'")
}

/// Starts `identify` with these arguments. What it says goes into the file `said`.
fn identify(hall: &Hall, arguments: &str) -> Process {
    Process::start(
        &mut hall.command(&format!("identify --config config.toml {arguments}")),
        &hall.path("said"),
    )
}
