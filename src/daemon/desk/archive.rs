//! Finds any game, and corrects it: through its table while one holds it, and else on disk.

use std::collections::BTreeMap;
use std::io;

use futures_util::future::join_all;
use jiff::Zoned;
use tokio::sync::oneshot;

use super::{Desk, DeskError, bad_argument};
use crate::config::edited;
use crate::daemon::handle::{Letter, NoAnswer};
use crate::daemon::outbox::LONGEST_SYNC;
use crate::daemon::sheets::Order;
use crate::daemon::storage::{JOURNAL, StateDir, game_ids, read_file};
use crate::game::{Filing, Game, GameName, Selection, Summary};
use crate::journal::{self, Journal};
use crate::table::{Command, Refusal, amend, changes};

/// Games, and a sentence for each journal that cannot be read.
type Listing = (Vec<Summary>, Vec<String>);

impl Desk {
    pub async fn list(&self, selection: &Selection) -> Result<Listing, DeskError> {
        let (games, faults) = self.all().await?;
        Ok((selection.pick(games, &Zoned::now()), faults))
    }

    pub async fn game(&self, name: &GameName) -> Result<Game, DeskError> {
        // Finding an id would replay its journal once more, for every game of an export.
        let id = match name {
            GameName::Id(id) => id.clone(),
            name => self.find(name).await?.filing.ok_or_else(not_begun)?.id,
        };
        Ok(self.open(&id).await?.0)
    }

    /// Returns the game as it then is, and what changed.
    pub async fn edit(
        &self,
        name: &GameName,
        options: Vec<(String, String)>,
    ) -> Result<(Summary, Vec<String>), DeskError> {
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
            self.board(after.table)?.ask(|reply| Letter::EditPairing(heading, reply)).await??;
        }
        Ok((after, changes))
    }

    /// Sets a result or reprints. Returns the game as it then is.
    pub async fn correct(&self, name: &GameName, command: Command) -> Result<Summary, DeskError> {
        let _turn = self.turn.lock().await;
        let summary = self.find(name).await?;
        if let Some(id) = summary.id() {
            self.amend(id, command).await?;
            return Ok(Summary::of(&self.open(id).await?.0));
        }
        let board = self.board(summary.table)?;
        if !board.snapshot.borrow().view.next.is_empty() {
            let reason = "this pairing waits behind the board's last game; try again once it is seated";
            return Err(Refusal::WrongPhase(reason.to_owned()).into());
        }
        if command == Command::Reprint {
            return Err(not_begun());
        }
        board.command(command).await??;
        Ok(board.ask(Letter::Survey).await?.games.pop().unwrap_or(summary))
    }

    /// The tables know better than a disk that may be failing.
    async fn all(&self) -> Result<Listing, DeskError> {
        let state_dir = self.services.state_dir.clone();
        let mut stored =
            tokio::task::spawn_blocking(move || summarise_all(&state_dir)).await.map_err(|_| NoAnswer)?;
        let (boards, mut games) = (self.post.boards(), Vec::new());
        let surveys: Vec<_> = boards.values().map(|board| board.ask(Letter::Survey)).collect();
        for holdings in join_all(surveys).await.into_iter().flatten() {
            stored.extend(
                holdings.games.into_iter().filter_map(|game| Some((game.id()?.to_owned(), Ok(game)))),
            );
            games.extend(holdings.planned.map(|setup| Summary::of_pairing(&setup.heading)));
        }
        let mut faults = Vec::new();
        games.extend(stored.into_values().filter_map(|game| game.map_err(|fault| faults.push(fault)).ok()));
        Ok((games, faults))
    }

    async fn find(&self, name: &GameName) -> Result<Summary, DeskError> {
        match name {
            GameName::Id(id) => Ok(Summary::of(&self.open(id).await?.0)),
            GameName::InRound { round, board } => {
                GameName::find(round, *board, self.all().await?.0, &Zoned::now()).map_err(bad_argument)
            }
            &GameName::Board(number) => {
                let board = self.board(number)?;
                let mut holdings = board.ask(Letter::Survey).await?;
                let seated = holdings.planned.filter(|_| board.snapshot.borrow().view.game_id.is_empty());
                seated.map(|setup| Summary::of_pairing(&setup.heading)).or(holdings.games.pop()).ok_or_else(
                    || {
                        Refusal::WrongPhase(format!(
                            "board {number} has no game and no pairing; set one up with new-game"
                        ))
                        .into()
                    },
                )
            }
        }
    }

    async fn open(&self, id: &str) -> Result<(Game, Journal), DeskError> {
        let unknown =
            || bad_argument(format!("there is no game {id}; `boardkeeper results --all` lists the games"));
        let bytes = self.services.storage.read(id.to_owned()).await.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => unknown(),
            _ => DeskError::Failed(unreadable(id, &error)),
        })?;
        let mut journal = journal::read(&bytes).map_err(|fault| DeskError::Failed(unreadable(id, &fault)))?;
        Ok((journal.game.take().filter(|game| game.id() == id).ok_or_else(unknown)?, journal))
    }

    async fn amend(&self, id: &str, command: Command) -> Result<(), DeskError> {
        if let Some(board) = Filing::table_in(id).and_then(|number| self.post.board(number)) {
            let (reply, outcome) = oneshot::channel();
            if board
                .ask(|held| Letter::Amend { game: id.to_owned(), command: command.clone(), held, reply })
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
            DeskError::Failed(format!("cannot write to game {id} ({error}); check the disk"))
        })?;
        let orders = self.services.file_amendment(game.table(), id, command, &events, now);
        tokio::time::timeout(LONGEST_SYNC, storage.sync_game(id.to_owned())).await.ok();
        // An unfinished game waits for its board to be configured again.
        let retire = game.ending().map(|_| Order::Retire(id.to_owned()));
        orders.into_iter().chain(retire).for_each(|order| self.sheets.order(order));
        Ok(())
    }
}

fn not_begun() -> DeskError {
    Refusal::WrongPhase("that game has not begun".to_owned()).into()
}

fn unreadable(id: &str, why: &dyn std::fmt::Display) -> String {
    format!("cannot use the journal of game {id} ({why}); `boardkeeper replay` of its trace gives the moves")
}

/// There is no index to go stale, so old games can be moved away and back at any time.
fn summarise_all(state_dir: &StateDir) -> BTreeMap<String, Result<Summary, String>> {
    let summarise = |id: String| {
        let summary = match read_file(&state_dir.game(&id).join(JOURNAL)) {
            Ok(bytes) => journal::summarise(&bytes).map_err(|fault| unreadable(&id, &fault)),
            Err(error) => Err(unreadable(&id, &error)),
        };
        Some((id, summary.transpose()?))
    };
    let damaged = game_ids(&state_dir.damaged()).into_iter().map(|id| {
        let fault = unreadable(&id, &format_args!("it is set aside in {}", state_dir.damaged().display()));
        (id, Err(fault))
    });
    damaged.chain(game_ids(&state_dir.games()).into_iter().filter_map(summarise)).collect()
}
