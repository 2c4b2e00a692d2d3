//! Finds and corrects any game. A game that a table still holds is corrected through that table, and
//! any other is corrected on disk.

use std::io;
use std::path::PathBuf;

use futures_util::future::join_all;
use jiff::Zoned;

use super::Hall;
use crate::api::{Actor, EditedGame, Error, GameList, GameView};
use crate::daemon::storage::{summarise_all, unreadable};
use crate::daemon::tables::handle::{Change, HeldGames, NoAnswer, Origin, TableHandle};
use crate::game::{EditOptions, Filing, Game, GameName, Score};
use crate::journal::{self, Journal};
use crate::table::{Command, Refusal, amend, changes};
use crate::text::Label;
use crate::tournament::{Selection, Summary, find_in_round};

impl Hall {
    pub async fn list(&self, selection: &Selection) -> Result<GameList, Error> {
        let (mut games, faults) = self.all_games().await?;
        games.retain(|game| game.id().is_some() || game.heading.has_names());
        let games = selection.pick(games, &Zoned::now()).into_iter().map(GameView::from).collect();
        Ok(GameList { games, faults })
    }

    pub async fn game(&self, name: &GameName) -> Result<Game, Error> {
        Ok(self.open(&self.id_of(name).await?).await?.0)
    }

    /// Returns the folder that holds a game's journal, trace and sheets.
    pub async fn folder(&self, name: &GameName) -> Result<PathBuf, Error> {
        let id = self.id_of(name).await?;
        // Reading it waits until the journal has been written, and shows whether there is such a game.
        self.read(&id).await?;
        Ok(self.services.state_dir.game(&id))
    }

    pub async fn edit(
        &self,
        origin: Origin,
        name: &GameName,
        options: &EditOptions,
    ) -> Result<EditedGame, Error> {
        let _lock = self.change_lock.lock().await;
        let summary = self.find(name).await?;
        let actor = checked(origin, summary.id())?;
        let heading = Box::new(options.over(&summary.heading));
        let changes = changes(&summary.heading, &heading);
        if changes.is_empty() {
            return Err(Error::bad_argument(format!(
                "{} already has those details, so nothing was changed",
                heading.pairing_and_round()
            )));
        }
        let after = Summary { heading: (*heading).clone(), ..summary };
        if let Some(id) = after.id() {
            // An edit cancels the sheets that still wait for the printer, so new ones must be printed.
            let print = self.open(id).await?.1.owed.copies.values().any(Option::is_none);
            self.amend(actor, id, Command::Edit { heading, print }).await?;
        } else {
            self.board(after.board())?.change(actor.into(), Change::EditPairing(heading)).await??;
        }
        Ok(EditedGame { game: after.into(), changes })
    }

    /// Returns the game with its new result.
    pub async fn set_result(
        &self,
        origin: Origin,
        name: &GameName,
        score: Score,
        reason: Label,
    ) -> Result<Summary, Error> {
        let _lock = self.change_lock.lock().await;
        let summary = self.find(name).await?;
        let board = match (name, summary.id()) {
            // A game can end at any moment, so only the table can decide which game its number means.
            (&GameName::Board(number), _) => {
                let board = self.board(number)?;
                board.change(origin, Change::Command(Command::SetResult(score, reason))).await??;
                board
            }
            (_, Some(id)) => return self.correct(origin, id, Command::SetResult(score, reason)).await,
            (_, None) => {
                let board = self.board(summary.board())?;
                board.change(checked(origin, None)?.into(), Change::SetResultOfNext(score, reason)).await??;
                board
            }
        };
        Ok(board.held_games().await?.games.pop().unwrap_or(summary))
    }

    pub async fn reprint(&self, origin: Origin, name: &GameName) -> Result<Summary, Error> {
        let _lock = self.change_lock.lock().await;
        self.correct(origin, &self.id_of(name).await?, Command::Reprint).await
    }

    async fn correct(&self, origin: Origin, id: &str, command: Command) -> Result<Summary, Error> {
        self.amend(checked(origin, Some(id))?, id, command).await?;
        Ok(Summary::of(&self.open(id).await?.0))
    }

    /// Returns every game and pairing, and a sentence for each journal that cannot be read. A table's
    /// copy of a game is preferred to the stored one, because the disk may be failing.
    pub(super) async fn all_games(&self) -> Result<(Vec<Summary>, Vec<String>), Error> {
        let state_dir = self.services.state_dir.clone();
        let mut stored =
            tokio::task::spawn_blocking(move || summarise_all(&state_dir)).await.map_err(|_| NoAnswer)?;
        let (boards, mut games) = (self.tables.boards(), Vec::new());
        let answers: Vec<_> = boards.values().map(TableHandle::held_games).collect();
        for held in join_all(answers).await.into_iter().flatten() {
            stored.extend(held.games.into_iter().filter_map(|game| Some((game.id()?.to_owned(), Ok(game)))));
            games.extend(held.next.map(Summary::of_pairing));
        }
        let mut faults = Vec::new();
        games.extend(stored.into_values().filter_map(|game| game.map_err(|fault| faults.push(fault)).ok()));
        Ok((games, faults))
    }

    async fn find(&self, name: &GameName) -> Result<Summary, Error> {
        match name {
            GameName::Id(id) => Ok(Summary::of(&self.open(id).await?.0)),
            GameName::InRound { round, table: board } => {
                find_in_round(round, *board, self.all_games().await?.0, &Zoned::now())
                    .map_err(Error::bad_argument)
            }
            &GameName::Next(number) => {
                let next = self.board(number)?.held_games().await?.next;
                next.map(Summary::of_pairing).ok_or_else(|| lacks(number, "no pairing"))
            }
            &GameName::Board(number) => {
                let HeldGames { mut games, next, number_means_next, .. } =
                    self.board(number)?.held_games().await?;
                let game = if number_means_next? { next.map(Summary::of_pairing) } else { games.pop() };
                game.ok_or_else(|| lacks(number, "no game and no pairing"))
            }
        }
    }

    /// Finds a game that has begun. Here a board's number can only mean the one that began last.
    async fn id_of(&self, name: &GameName) -> Result<String, Error> {
        let summary = match name {
            // Finding an id would replay its journal once more, for every game of an export.
            GameName::Id(id) => return Ok(id.clone()),
            &GameName::Board(number) => self.board(number)?.held_games().await?.games.pop(),
            name => Some(self.find(name).await?),
        };
        let not_begun = || Refusal::WrongPhase("that game has not begun".to_owned());
        Ok(summary.and_then(|summary| summary.filing).ok_or_else(not_begun)?.id)
    }

    async fn read(&self, id: &str) -> Result<Vec<u8>, Error> {
        self.services.storage.read(id.to_owned()).await.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => no_such_game(id),
            _ => Error::Failed(unreadable(id, &error)),
        })
    }

    async fn open(&self, id: &str) -> Result<(Game, Journal), Error> {
        let bytes = self.read(id).await?;
        let mut journal = journal::read(&bytes).map_err(|fault| Error::Failed(unreadable(id, &fault)))?;
        Ok((journal.game.take().filter(|game| game.id() == id).ok_or_else(|| no_such_game(id))?, journal))
    }

    async fn amend(&self, actor: Actor, id: &str, command: Command) -> Result<(), Error> {
        if let Some(board) = Filing::board_in(id).and_then(|number| self.tables.board(number))
            && let Some(outcome) = board.amend(actor.clone(), id, command.clone()).await?
        {
            return Ok(outcome?);
        }
        let ((mut game, journal), storage) = (self.open(id).await?, &self.services.storage);
        let now = self.services.timeline.now().max(journal.last_written);
        let events = amend(&mut game, command.clone(), journal.last_written, now)?;
        let reopened = storage.reopen(id.to_owned(), journal.intact_bytes).await;
        reopened
            .map_err(|error| Error::Failed(format!("cannot write to game {id} ({error}); check the disk")))?;
        self.services.store_amendment(&actor, &game, command, &events, now).await;
        Ok(())
    }
}

/// Returns who asked, if they saw the game with this `id` or named none.
fn checked(origin: Origin, id: Option<&str>) -> Result<Actor, Refusal> {
    Refusal::check_game(origin.seen_game.as_deref(), id.unwrap_or_default())?;
    Ok(origin.actor)
}

fn lacks(board: u32, what: &str) -> Error {
    Error::wrong_phase(format!("board {board} has {what}; set one up with new-game"))
}

fn no_such_game(id: &str) -> Error {
    Error::bad_argument(format!("there is no game {id}; `boardkeeper results --all` lists the games"))
}
