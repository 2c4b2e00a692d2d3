//! Commands to every board at once, and lists of board numbers.

use std::io::Write;

use anyhow::ensure;

use crate::api::{BoardOutcome, Error, Target};
use crate::daemon::frontends::dbus::Client;
use crate::table::{Command, Refusal};
use crate::text::{capitalised, counted, listed, one_line};

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct OneOrAll {
    /// The board's number
    pub board: Option<u32>,
    /// Do it on every board, at the same instant
    #[arg(long)]
    all: bool,
}

/// Gives `command` to every board and reports each outcome, using `done` ("started") as the verb.
/// It is an error if a board that should have obeyed did not.
pub async fn command_all(
    client: &Client,
    command: Command,
    done: &str,
    out: &mut impl Write,
) -> anyhow::Result<()> {
    let (mut obeyed, mut idle, mut failed) = (Vec::new(), Vec::new(), Vec::new());
    for BoardOutcome { board, result } in client.send::<Vec<_>>(Target::Hall, command).await? {
        match result {
            Ok(()) => obeyed.push(board),
            Err(Error::Refused(Refusal::WrongPhase(reason))) => idle.push((board, reason)),
            Err(error) => failed.push((board, error.to_string())),
        }
    }
    if !obeyed.is_empty() {
        let count = counted(obeyed.len() as u64, "board");
        writeln!(out, "{} {count}: {}.", capitalised(done), in_runs(&obeyed))?;
    }
    for (board, reason) in &idle {
        writeln!(out, "Board {board} is passed over: {}.", one_line(reason))?;
    }
    for (board, reason) in &failed {
        writeln!(out, "Board {board} could not be {done}: {}.", one_line(reason))?;
    }
    ensure!(failed.is_empty(), "{} could not be {done}", counted(failed.len() as u64, "board"));
    ensure!(!obeyed.is_empty(), "no board was {done}");
    Ok(())
}

/// Writes ascending numbers as in `1 to 4, 6 and 7`. A long list ends with how many numbers are left out.
pub fn in_runs(numbers: &[u32]) -> String {
    const MOST_RUNS: usize = 12;
    let mut runs = numbers.chunk_by(|a, b| a.checked_add(1) == Some(*b));
    let in_words = |run: &[u32]| match run {
        [first, _, .., last] => vec![format!("{first} to {last}")],
        few => few.iter().map(u32::to_string).collect(),
    };
    let mut shown: Vec<_> = runs.by_ref().take(MOST_RUNS).flat_map(in_words).collect();
    let left_out: usize = runs.map(<[u32]>::len).sum();
    shown.extend((left_out > 0).then(|| format!("{left_out} more")));
    listed(&shown)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn boards_are_listed_in_runs() {
        assert_eq!(in_runs(&[1, 2, 3, 5, 6, 8, 9, 10, 11]), "1 to 3, 5, 6 and 8 to 11");
    }

    #[test]
    fn a_long_list_is_cut_short() {
        let odd_boards: Vec<_> = (1..1000).step_by(2).collect();
        assert_eq!(in_runs(&odd_boards), "1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23 and 488 more");
    }
}
