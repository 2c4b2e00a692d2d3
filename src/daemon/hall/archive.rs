//! Finds any game, and corrects it: through its table while one holds it, and else on disk.

use std::io;
use std::path::PathBuf;

use futures_util::future::join_all;
use jiff::Zoned;
use tokio::sync::oneshot;

use super::{Hall, HallError, bad_argument};
use crate::config::edited;
use crate::daemon::outlets::sheets::Order;
use crate::daemon::storage::{summarise_all, unreadable};
use crate::daemon::tables::handle::{HeldGames, NoAnswer, TableMessage};
use crate::daemon::tables::publisher::LONGEST_SYNC;
use crate::game::{Filing, Game, Score};
use crate::journal::{self, Journal};
use crate::table::{Command, Refusal, amend, changes};
use crate::text::Label;
use crate::tournament::{GameName, Selection, Summary};

/// Games, and a sentence for each journal that cannot be read.
type Listing = (Vec<Summary>, Vec<String>);

impl Hall {
    pub async fn list(&self, selection: &Selection) -> Result<Listing, HallError> {
        let (mut games, faults) = self.all().await?;
        games.retain(|game| game.id().is_some() || game.heading.has_names());
        Ok((selection.pick(games, &Zoned::now()), faults))
    }

    pub async fn game(&self, name: &GameName) -> Result<Game, HallError> {
        Ok(self.open(&self.id_of(name).await?).await?.0)
    }

    /// Returns the folder that holds a game's journal, trace and sheets.
    pub async fn folder(&self, name: &GameName) -> Result<PathBuf, HallError> {
        let id = self.id_of(name).await?;
        // Reading it waits until the journal has been written, and shows whether there is such a game.
        self.read(&id).await?;
        Ok(self.services.state_dir.game(&id))
    }

    /// Returns the game as it then is, and what changed.
    pub async fn edit(
        &self,
        name: &GameName,
        options: Vec<(String, String)>,
    ) -> Result<(Summary, Vec<String>), HallError> {
        let _turn = self.turn.lock().await;
        let summary = self.find(name).await?;
        let heading = Box::new(edited(&summary.heading, options).map_err(bad_argument)?);
        let changes = changes(&summary.heading, &heading);
        if changes.is_empty() {
            return Err(bad_argument(format!("{} has all that already", heading.pairing_and_round())));
        }
        let after = Summary { heading: (*heading).clone(), ..summary };
        if let Some(id) = after.id() {
            // A new edition withdraws the copies that wait for the printer, so it must take their place.
            let print = self.open(id).await?.1.owed.copies.values().any(Option::is_none);
            self.amend(id, Command::Edit { heading, print }).await?;
        } else {
            self.board(after.table())?.ask(|reply| TableMessage::EditPairing(heading, reply)).await??;
        }
        Ok((after, changes))
    }

    /// Returns the game as it then is.
    pub async fn set_result(
        &self,
        name: &GameName,
        score: Score,
        reason: Label,
    ) -> Result<Summary, HallError> {
        let _turn = self.turn.lock().await;
        let summary = self.find(name).await?;
        let board = match (name, summary.id()) {
            // The table has the last word on what its number means, as a game can end at any moment.
            (&GameName::Board(number), _) => {
                let board = self.board(number)?;
                board.command(Command::SetResult(score, reason)).await??;
                board
            }
            (_, Some(id)) => return self.correct(id, Command::SetResult(score, reason)).await,
            (_, None) => {
                let board = self.board(summary.table())?;
                board.ask(|reply| TableMessage::SetResultOfNext(score, reason, reply)).await??;
                board
            }
        };
        Ok(board.ask(TableMessage::Survey).await?.games.pop().unwrap_or(summary))
    }

    pub async fn reprint(&self, name: &GameName) -> Result<Summary, HallError> {
        let _turn = self.turn.lock().await;
        self.correct(&self.id_of(name).await?, Command::Reprint).await
    }

    async fn correct(&self, id: &str, command: Command) -> Result<Summary, HallError> {
        self.amend(id, command).await?;
        Ok(Summary::of(&self.open(id).await?.0))
    }

    /// The tables know better than a disk that may be failing.
    pub(super) async fn all(&self) -> Result<Listing, HallError> {
        let state_dir = self.services.state_dir.clone();
        let mut stored =
            tokio::task::spawn_blocking(move || summarise_all(&state_dir)).await.map_err(|_| NoAnswer)?;
        let (boards, mut games) = (self.tables.boards(), Vec::new());
        let surveys: Vec<_> = boards.values().map(|board| board.ask(TableMessage::Survey)).collect();
        for holdings in join_all(surveys).await.into_iter().flatten() {
            stored.extend(
                holdings.games.into_iter().filter_map(|game| Some((game.id()?.to_owned(), Ok(game)))),
            );
            games.extend(holdings.next.map(Summary::of_pairing));
        }
        let mut faults = Vec::new();
        games.extend(stored.into_values().filter_map(|game| game.map_err(|fault| faults.push(fault)).ok()));
        Ok((games, faults))
    }

    async fn find(&self, name: &GameName) -> Result<Summary, HallError> {
        match name {
            GameName::Id(id) => Ok(Summary::of(&self.open(id).await?.0)),
            GameName::InRound { round, board } => {
                GameName::find(round, *board, self.all().await?.0, &Zoned::now()).map_err(bad_argument)
            }
            &GameName::Next(number) => {
                let next = self.board(number)?.ask(TableMessage::Survey).await?.next;
                next.map(Summary::of_pairing).ok_or_else(|| lacks(number, "no pairing"))
            }
            &GameName::Board(number) => {
                let HeldGames { mut games, next, number_means_next, .. } =
                    self.board(number)?.ask(TableMessage::Survey).await?;
                let game = if number_means_next? { next.map(Summary::of_pairing) } else { games.pop() };
                game.ok_or_else(|| lacks(number, "no game and no pairing"))
            }
        }
    }

    /// Finds a game that has begun. Here a board's number can only mean the one that began last.
    async fn id_of(&self, name: &GameName) -> Result<String, HallError> {
        let summary = match name {
            // Finding an id would replay its journal once more, for every game of an export.
            GameName::Id(id) => return Ok(id.clone()),
            &GameName::Board(number) => self.board(number)?.ask(TableMessage::Survey).await?.games.pop(),
            name => Some(self.find(name).await?),
        };
        let not_begun = || Refusal::WrongPhase("that game has not begun".to_owned());
        Ok(summary.and_then(|summary| summary.filing).ok_or_else(not_begun)?.id)
    }

    async fn read(&self, id: &str) -> Result<Vec<u8>, HallError> {
        self.services.storage.read(id.to_owned()).await.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => no_such_game(id),
            _ => HallError::Failed(unreadable(id, &error)),
        })
    }

    async fn open(&self, id: &str) -> Result<(Game, Journal), HallError> {
        let bytes = self.read(id).await?;
        let mut journal = journal::read(&bytes).map_err(|fault| HallError::Failed(unreadable(id, &fault)))?;
        Ok((journal.game.take().filter(|game| game.id() == id).ok_or_else(|| no_such_game(id))?, journal))
    }

    async fn amend(&self, id: &str, command: Command) -> Result<(), HallError> {
        if let Some(board) = Filing::table_in(id).and_then(|number| self.tables.board(number)) {
            let (reply, outcome) = oneshot::channel();
            if board
                .ask(|held| TableMessage::Amend {
                    game: id.to_owned(),
                    command: command.clone(),
                    held,
                    reply,
                })
                .await?
            {
                return Ok(outcome.await.map_err(|_| NoAnswer)??);
            }
        }
        let ((mut game, journal), storage) = (self.open(id).await?, &self.services.storage);
        let now = self.services.timeline.now().max(journal.last_written);
        let events = amend(&mut game, command.clone(), journal.last_written, now)?;
        let reopened = storage.reopen(id.to_owned(), journal.intact_bytes).await;
        reopened.map_err(|error| {
            HallError::Failed(format!("cannot write to game {id} ({error}); check the disk"))
        })?;
        let orders = self.services.file_amendment(game.table(), id, command, &events, now);
        tokio::time::timeout(LONGEST_SYNC, storage.sync_game(id.to_owned())).await.ok();
        // An unfinished game waits for its board to be configured again.
        let retire = game.ending().map(|_| Order::Retire(id.to_owned()));
        orders.into_iter().chain(retire).for_each(|order| self.sheets.order(order));
        Ok(())
    }
}

fn lacks(board: u32, what: &str) -> HallError {
    Refusal::WrongPhase(format!("board {board} has {what}; set one up with new-game")).into()
}

fn no_such_game(id: &str) -> HallError {
    bad_argument(format!("there is no game {id}; `boardkeeper results --all` lists the games"))
}
