//! How the subcommands name several boards.

use crate::api::BoardSet;
use crate::text::Label;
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

impl From<SomeBoards> for BoardSet {
    fn from(SomeBoards { boards, section, .. }: SomeBoards) -> Self {
        Self { numbers: boards.into_iter().flat_map(|list| list.0).collect(), section }
    }
}
