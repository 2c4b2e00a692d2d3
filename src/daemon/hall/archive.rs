//! Finds and corrects any game. A game that a table still holds is corrected through that table, and
//! any other is corrected on disk.

use std::io;
use std::path::PathBuf;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::Hall;
use crate::api::{Actor, Error, GameList, GameView};
use crate::daemon::cluster::Cluster;
use crate::daemon::storage::unreadable;
use crate::daemon::tables::handle::{Change, HeldGames, Origin};
use crate::game::{Filing, Game, GameName, NO_BOARD, Score, Setup};
use crate::journal::{self, Journal};
use crate::table::{Calendar, Command, Refusal, amend, record_without_board};
use crate::text::Label;
use crate::tournament::{Selection, Summary};

impl Hall {
    pub async fn list(&self, selection: Selection) -> Result<GameList, Error> {
        let unheard = self.gaps_in_the_copies();
        self.look(move |mut catalog| {
            let games = catalog
                .select(&selection)
                .into_iter()
                .map(|game| GameView::new(game, catalog.events))
                .collect();
            GameList { games, faults: catalog.into_faults().into_iter().chain(unheard).collect() }
        })
        .await
    }

    pub async fn game(&self, name: &GameName) -> Result<Game, Error> {
        Ok(self.open(&self.id_of(name).await?).await?.0)
    }

    /// Returns the folder that holds a game's journal, trace and sheets.
    pub async fn folder(&self, name: &GameName) -> Result<PathBuf, Error> {
        let id = self.id_of(name).await?;
        // Reading it waits until the journal has been written, and shows whether there is such a game.
        self.read(&id).await?;
        Ok(self.services.state_dir.game_or_copy(&id))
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
            (_, Some(_)) => return self.correct(origin, &summary, Command::SetResult(score, reason)).await,
            (_, None) if summary.board == NO_BOARD => {
                let actor = self.checked(origin, &summary).await?;
                return self.set_result_without_board(actor, summary.setup, (score, reason)).await;
            }
            (_, None) => {
                let board = self.board(summary.board)?;
                let actor = self.checked(origin, &summary).await?;
                board.change(actor.into(), Change::SetResultOfNext(score, reason)).await??;
                board
            }
        };
        Ok(board.held_games().await?.games.pop().unwrap_or(summary))
    }

    /// On one computer, the game gets its journal before its pairing leaves the ledger, so that a crash in between
    /// loses nothing. With several, the pairing leaves first, so that only one computer records the result.
    async fn set_result_without_board(
        &self,
        actor: Actor,
        setup: Setup,
        result: (Score, Label),
    ) -> Result<Summary, Error> {
        let last_id = self.look(|catalog| {
            let ids = catalog.listings.iter().filter_map(|game| game.id.as_ref());
            ids.filter(|id| Filing::board_in(id) == Some(NO_BOARD)).max().cloned()
        });
        let (last_id, now) = (last_id.await?, self.services.timeline.now());
        let mut calendar = Calendar::new(TimeZone::system(), now, Timestamp::now())
            .on_computer(self.cluster().map(Cluster::name));
        calendar.avoid(last_id.as_deref());
        let filing = calendar
            .file(NO_BOARD, now)
            .ok_or_else(|| Error::Failed("the date is wrong; set it".to_owned()))?;
        let (game, events) = record_without_board(setup.clone(), filing, result.clone(), now)?;
        let leave_the_ledger =
            || self.change_ledger(|ledger| ledger.boardless.retain(|other| *other != setup));
        if self.cluster().is_some() {
            // Two computers may be given the result at once. The ledger lets only one of them take the pairing out.
            if !leave_the_ledger().await? {
                return Err(Refusal::StaleView.into());
            }
        }
        self.services
            .store_without_board(&actor, &game, Command::SetResult(result.0, result.1), &events, now)
            .await;
        self.list_anew(game.id()).await?;
        leave_the_ledger().await?;
        Ok(Summary::of(&game))
    }

    /// Gives a command that makes sense only for a game that has begun.
    pub async fn correct_by_name(
        &self,
        origin: Origin,
        name: &GameName,
        command: Command,
    ) -> Result<Summary, Error> {
        let _lock = self.change_lock.lock().await;
        self.correct(origin, &Summary::of(&self.game(name).await?), command).await
    }

    /// `game` must have begun.
    pub(super) async fn correct(
        &self,
        origin: Origin,
        game: &Summary,
        command: Command,
    ) -> Result<Summary, Error> {
        let id = game.id().unwrap_or_default();
        self.amend(self.checked(origin, game).await?, id, command).await?;
        Ok(Summary::of(&self.open(id).await?.0))
    }

    /// Returns who asked, provided that they saw this game or pairing as it is now, or did not say what they saw.
    /// The caller must hold the change lock.
    pub(super) async fn checked(&self, origin: Origin, game: &Summary) -> Result<Actor, Error> {
        let revision = match game.id() {
            Some(id) if origin.seen.revision.is_some() => self.open(id).await?.0.revision(),
            _ => game.setup.revision(),
        };
        origin.check(game.id().unwrap_or_default(), revision, self.services.timeline.now())?;
        Ok(origin.actor)
    }

    pub(super) async fn find(&self, name: &GameName) -> Result<Summary, Error> {
        match name {
            GameName::Id(id) => Ok(Summary::of(&self.open(id).await?.0)),
            GameName::InRound { round, table } => {
                let (round, table) = (round.clone(), *table);
                self.look(move |catalog| catalog.find(&round, table)).await?.map_err(Error::bad_argument)
            }
            &GameName::Next(number) => {
                let next = self.held_games(number).await?.next;
                next.map(Summary::of_pairing).ok_or_else(|| lacks(number, "no pairing"))
            }
            &GameName::Board(number) => {
                let HeldGames { mut games, next, number_means_next, .. } = self.held_games(number).await?;
                let game = if number_means_next? { next.map(Summary::of_pairing) } else { games.pop() };
                game.ok_or_else(|| lacks(number, "no game and no pairing"))
            }
        }
    }

    /// Finds a game that has begun. Here a board's number can only mean the one that began last.
    pub(super) async fn id_of(&self, name: &GameName) -> Result<String, Error> {
        let summary = match name {
            // Finding an id would replay its journal once more, for every game of an export.
            GameName::Id(id) => return Ok(id.clone()),
            &GameName::Board(number) => self.held_games(number).await?.games.pop(),
            name => Some(self.find(name).await?),
        };
        let not_begun = || Refusal::WrongPhase("that game has not begun".to_owned());
        Ok(summary.and_then(|summary| summary.filing).ok_or_else(not_begun)?.id)
    }

    pub(super) async fn read(&self, id: &str) -> Result<Vec<u8>, Error> {
        self.services.storage.read(id.to_owned()).await.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => no_such_game(id),
            _ => Error::Failed(unreadable(id, &error)),
        })
    }

    pub(super) async fn open(&self, id: &str) -> Result<(Game, Journal), Error> {
        let bytes = self.read(id).await?;
        let mut journal = journal::read(&bytes).map_err(|fault| Error::Failed(unreadable(id, &fault)))?;
        Ok((journal.game.take().filter(|game| game.id() == id).ok_or_else(|| no_such_game(id))?, journal))
    }

    pub(super) async fn open_for_writing(&self, id: &str) -> Result<(Game, Journal), Error> {
        let (game, journal) = self.open(id).await?;
        self.reopen(id).await?;
        Ok((game, journal))
    }

    async fn reopen(&self, id: &str) -> Result<(), Error> {
        let reopened = self.services.storage.reopen(id.to_owned()).await;
        reopened
            .map_err(|error| Error::Failed(format!("cannot write to game {id} ({error}); check the disk")))
    }

    async fn is_only_a_copy(&self, id: &str) -> Result<bool, Error> {
        let id = id.to_owned();
        self.on_disk(move |dir| Ok(dir.game_or_copy(&id) != dir.game(&id))).await
    }

    pub(super) async fn amend(&self, actor: Actor, id: &str, command: Command) -> Result<(), Error> {
        if self.cluster().is_some_and(|cluster| cluster.other_owner_of_game(id).is_some())
            || self.is_only_a_copy(id).await?
        {
            return Err(Error::wrong_phase(format!(
                "game {id} is another computer's; correct it there, or take that computer over"
            )));
        }
        // A game that was moved is held by another table than the one in its id.
        let stored_board = self.open(id).await.ok().map(|(game, _)| game.board());
        if let Some(board) =
            stored_board.or(Filing::board_in(id)).and_then(|number| self.tables.board(number))
            && let Some(outcome) = board.amend(actor.clone(), id, command.clone()).await?
        {
            return Ok(outcome?);
        }
        let (mut game, journal) = self.open(id).await?;
        let now = self.services.timeline.now().max(journal.last_written);
        let events = amend(&mut game, command.clone(), journal.last_written, now)?;
        self.reopen(id).await?;
        self.services.store_amendment(&actor, &game, command, &events, now).await;
        Ok(())
    }
}

pub(super) fn lacks(board: u32, what: &str) -> Error {
    Error::wrong_phase(format!("board {board} has {what}; set one up with new-game"))
}

fn no_such_game(id: &str) -> Error {
    Error::bad_argument(format!("there is no game {id}; `boardkeeper results --all` lists the games"))
}
