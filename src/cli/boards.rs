//! Commands to several boards at once.

use std::io::Write;

use anyhow::ensure;

use crate::api::{BoardSet, Target};
use crate::daemon::frontends::dbus::Client;
use crate::table::Command;
use crate::text::{Label, counted};
use crate::workflows::together::Report;
use crate::workflows::typed::BoardList;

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

/// Gives `command` to the boards and reports each outcome, using `verb` ("started") for what it does.
/// It is an error if a board that should have obeyed did not.
pub async fn command_together(
    client: &Client,
    SomeBoards { boards, section, .. }: SomeBoards,
    command: Command,
    verb: &str,
    out: &mut impl Write,
) -> anyhow::Result<()> {
    ensure!(
        section.as_ref().is_none_or(|name| !name.is_empty()),
        "the section's name is empty; give one, or --all"
    );
    let boards = BoardSet { numbers: boards.into_iter().flat_map(|list| list.0).collect(), section };
    let Report { done, lines, failures } =
        Report::new(client.send(Target::Boards(boards), command).await?, verb);
    lines.iter().chain(&failures).try_for_each(|line| writeln!(out, "{line}"))?;
    ensure!(failures.is_empty(), "{} could not be {verb}", counted(failures.len() as u64, "board"));
    ensure!(!done.is_empty(), "no board was {verb}");
    Ok(())
}
