//! Commands to several boards at once.

use std::io::Write;

use anyhow::ensure;

use super::Sender;
use crate::api::{BoardOutcome, BoardSet, Error, Target};
use crate::table::{Command, Refusal};
use crate::text::{capitalised, counted, listed, one_line};

/// Gives `command` to the boards and reports each outcome, using `done` ("started") as the verb.
/// It is an error if a board that should have obeyed did not.
pub async fn command_together(
    hall: &impl Sender,
    boards: BoardSet,
    command: Command,
    done: &str,
    out: &mut impl Write,
) -> anyhow::Result<()> {
    ensure!(
        boards.section.as_ref().is_none_or(|name| !name.is_empty()),
        "the section's name is empty; give one, or --all"
    );
    let (mut obeyed, mut idle, mut failed) = (Vec::new(), Vec::new(), Vec::new());
    for BoardOutcome { board, result } in hall.send::<Vec<_>>(Target::Boards(boards), command).await? {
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
