//! Tells the arbiter what several boards have done with one command.

use crate::api::{BoardOutcome, Error};
use crate::table::Refusal;
use crate::text::{capitalised, counted, listed, one_line};

pub struct Report {
    /// These boards have obeyed.
    pub done: Vec<u32>,
    /// These sentences name those boards, and the ones for which the command was not meant.
    pub lines: Vec<String>,
    /// There is a sentence here for each board that should have obeyed and has not.
    pub failures: Vec<String>,
}

impl Report {
    /// `verb` says what the command does, as in "started".
    pub fn new(outcomes: Vec<BoardOutcome>, verb: &str) -> Self {
        let (mut done, mut lines, mut failures) = (Vec::new(), Vec::new(), Vec::new());
        for BoardOutcome { board, result } in outcomes {
            match result {
                Ok(()) => done.push(board),
                Err(Error::Refused(Refusal::WrongPhase(reason))) => {
                    lines.push(format!("Board {board} is passed over: {}.", one_line(&reason)));
                }
                Err(error) => failures
                    .push(format!("Board {board} could not be {verb}: {}.", one_line(&error.to_string()))),
            }
        }
        if !done.is_empty() {
            lines.insert(
                0,
                format!("{} {}: {}.", capitalised(verb), counted(done.len() as u64, "board"), in_runs(&done)),
            );
        }
        Self { done, lines, failures }
    }
}

/// Writes ascending numbers as in `1 to 4, 6 and 7`. A long list ends with how many numbers are left out.
pub fn in_runs(numbers: &[u32]) -> String {
    first_runs(numbers, 12)
}

/// Names every one of these boards, as in `board 4` or `boards 1 to 4, 6 and 7`.
pub fn boards_in_words(numbers: &[u32]) -> String {
    let mut numbers = numbers.to_vec();
    numbers.sort_unstable();
    format!("board{} {}", if numbers.len() == 1 { "" } else { "s" }, first_runs(&numbers, usize::MAX))
}

fn first_runs(numbers: &[u32], most_runs: usize) -> String {
    let mut runs = numbers.chunk_by(|a, b| a.checked_add(1) == Some(*b));
    let in_words = |run: &[u32]| match run {
        [first, _, .., last] => vec![format!("{first} to {last}")],
        few => few.iter().map(u32::to_string).collect(),
    };
    let mut shown: Vec<_> = runs.by_ref().take(most_runs).flat_map(in_words).collect();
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
