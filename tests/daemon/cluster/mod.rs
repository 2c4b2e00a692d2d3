//! One hall on several computers, against Debian's nats-server.

mod commands;
mod joining;
mod outages;
mod outlets;
mod take_over;

use crate::rig::{Board, Hall, eventually};
use crate::tournament::columns;

const NO_PRINTING: &str = "print.queue = 'none'";

/// Plugs the boards in, and starts the computer.
fn start_with<const N: usize>(computer: &mut Hall, numbers: [u32; N]) -> [Board; N] {
    let boards = numbers.map(|number| Board::plug(&computer.port(number)));
    computer.start();
    boards
}

/// Waits until each of the computers has each of the boards in reach and plugged in.
#[track_caller]
fn await_boards(computers: &[&Hall], boards: &[u32]) {
    for computer in computers {
        for &board in boards {
            eventually(
                || computer.status(board),
                |status| status["in_reach"] == true && status["connected"] == true,
            );
        }
    }
}

/// Seats a round, whose games are given as `White,Black` in the order of the boards.
fn pair(computer: &Hall, round: u32, games: &[&str]) -> std::process::Command {
    let rows = games.iter().zip(1..).map(|(players, board)| format!("{round},{board},{players}\n"));
    computer.write(
        "round.csv",
        ["Round,Board,White,Black\n".to_owned()].into_iter().chain(rows).collect::<String>(),
    );
    computer.command("pairings round.csv")
}

fn results(computer: &Hall, words: &str) -> Vec<String> {
    // A forfeit has an apostrophe before it, so that a spreadsheet does not take it for a formula.
    let rows = columns(computer, words, &["Round", "Board", "White", "Result"]);
    rows.iter().map(|row| row.replace('\'', "")).collect()
}

#[track_caller]
fn await_results(computer: &Hall, words: &str, expected: &[&str]) {
    eventually(|| results(computer, words), |rows| rows == expected);
}
