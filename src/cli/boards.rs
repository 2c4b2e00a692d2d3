//! Commands to several boards at once, and lists of board numbers.

use std::io::Write;
use std::str::FromStr;

use anyhow::ensure;

use crate::api::{BoardOutcome, BoardSet, Error, Target};
use crate::daemon::frontends::dbus::Client;
use crate::table::{Command, Refusal};
use crate::text::{Label, capitalised, counted, listed, one_line, quoted};

#[derive(clap::Args)]
#[group(required = true, multiple = true)]
pub struct SomeBoards {
    /// The board's number. For several boards at the same instant, write a list such as 1 3 5-8
    #[arg(value_name = "BOARD")]
    boards: Vec<BoardList>,
    /// Do it on the boards of this section, at the same instant
    #[arg(long, value_name = "NAME")]
    section: Option<Label>,
    /// Do it on every board, at the same instant
    #[arg(long, conflicts_with_all = ["boards", "section"])]
    all: bool,
}

impl SomeBoards {
    pub fn only_one(&self) -> Option<u32> {
        match &self.boards[..] {
            [BoardList(numbers)] if numbers.len() == 1 && self.section.is_none() => Some(numbers[0]),
            _ => None,
        }
    }
}

/// Boards in the order in which they were typed, as in `1,3,5-8`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BoardList(pub Vec<u32>);

impl FromStr for BoardList {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const LONGEST_RANGE: u32 = 10_000;
        let range = |item: &str| {
            let (first, last) = item.split_once(['-', '–']).unwrap_or((item, item));
            let (first, last) = (first.parse::<u32>().ok()?, last.parse::<u32>().ok()?);
            (first > 0 && last.checked_sub(first)? < LONGEST_RANGE).then_some(first..=last)
        };
        let items = text.split([',', ';', ' ']).filter(|item| !item.is_empty());
        let ranges = items.map(range).collect::<Option<Vec<_>>>().filter(|ranges| !ranges.is_empty());
        let complaint = || format!("{} is no list of boards; write it like 4, 5-8 or 1,3,5-8", quoted(text));
        Ok(Self(ranges.ok_or_else(complaint)?.into_iter().flatten().collect()))
    }
}

/// Gives `command` to the boards and reports each outcome, using `done` ("started") as the verb.
/// It is an error if a board that should have obeyed did not.
pub async fn command_together(
    client: &Client,
    SomeBoards { boards, section, .. }: SomeBoards,
    command: Command,
    done: &str,
    out: &mut impl Write,
) -> anyhow::Result<()> {
    ensure!(
        section.as_ref().is_none_or(|name| !name.is_empty()),
        "the section's name is empty; give one, or --all"
    );
    let boards = BoardSet { numbers: boards.into_iter().flat_map(|list| list.0).collect(), section };
    let (mut obeyed, mut idle, mut failed) = (Vec::new(), Vec::new(), Vec::new());
    for BoardOutcome { board, result } in client.send::<Vec<_>>(Target::Boards(boards), command).await? {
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
    fn a_list_has_numbers_and_ranges() {
        assert_eq!("9, 1;5-7".parse(), Ok(BoardList(vec![9, 1, 5, 6, 7])));
        for text in ["", "0", "8-5", "1-", "1-4000000000", "five"] {
            assert!(text.parse::<BoardList>().unwrap_err().contains("like 4, 5-8"), "{text}");
        }
    }

    #[test]
    fn a_long_list_is_cut_short() {
        let odd_boards: Vec<_> = (1..1000).step_by(2).collect();
        assert_eq!(in_runs(&odd_boards), "1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23 and 488 more");
    }
}
