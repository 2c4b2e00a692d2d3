//! Starts, pauses or resumes several boards at the same instant.

use std::time::Duration;

use futures_util::future::join_all;

use super::Hall;
use crate::api::{BoardOutcome, BoardSet, Error};
use crate::daemon::tables::handle::{Change, Origin, TableHandle, TableHandles};
use crate::table::{Command, Phase};
use crate::text::quoted;
use crate::tournament::no_such_boards;

/// The command takes effect this much later, so that it can reach a thousand tables first.
const DELIVERY_TIME: Duration = Duration::from_millis(200);

impl Hall {
    pub(super) async fn command_together(
        &self,
        origin: &Origin,
        set: &BoardSet,
        command: Command,
    ) -> Result<Vec<BoardOutcome>, Error> {
        // A start must find the round wholly seated. A pause or a resumption does not depend on any
        // other change, and must not wait for one, because a slow disk can hold that up for long.
        let is_start = command == Command::StartTogether;
        let _lock = if is_start { Some(self.change_lock.lock().await) } else { None };
        let (boards, at) = (self.boards_in(set, is_start)?, self.services.timeline.now() + DELIVERY_TIME);
        // When a paired round starts, a board without players is left out unless it was asked for by its
        // number. Otherwise its clock would run out with nobody there.
        let has_players = |board: &TableHandle| board.snapshot.borrow().view.has_players;
        let starts_round = is_start && set.numbers.is_empty() && boards.values().any(has_players);
        let send = async |board: &TableHandle| -> Result<(), Error> {
            let is_empty = !has_players(board)
                && matches!(board.snapshot.borrow().view.phase, Phase::Setup | Phase::Ready);
            if starts_round && is_empty {
                return Err(Error::wrong_phase("it has no pairing"));
            }
            Ok(board.change(origin.clone(), Change::CommandAt(at, command.clone())).await??)
        };
        let mut sent = Vec::new();
        for board in boards.values() {
            sent.push(send(board));
        }
        let results = join_all(sent).await;
        Ok(boards.keys().zip(results).map(|(&board, result)| BoardOutcome { board, result }).collect())
    }

    /// A start is meant for a board's next game, and anything else for the game that is on it.
    fn boards_in(
        &self,
        BoardSet { numbers, section }: &BoardSet,
        is_start: bool,
    ) -> Result<TableHandles, Error> {
        let mut boards = self.tables.boards();
        let unknown: Vec<_> = numbers.iter().copied().filter(|number| !boards.contains_key(number)).collect();
        if !unknown.is_empty() {
            return Err(Error::bad_argument(format!("{}. Nothing has changed", no_such_boards(&unknown))));
        }
        boards.retain(|number, _| numbers.is_empty() || numbers.contains(number));
        let Some(section) = section else {
            return Ok(boards);
        };
        boards.retain(|_, board| {
            let view = &board.snapshot.borrow().view;
            if is_start { &view.next_section } else { &view.section }.key() == section.key()
        });
        if boards.is_empty() {
            let name = quoted(section.as_str());
            return Err(Error::bad_argument(format!(
                "no board has a game of the section {name}; `boardkeeper status` shows the sections"
            )));
        }
        Ok(boards)
    }
}
