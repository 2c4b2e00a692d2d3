//! Gives each request of the API to its handler.

use futures_util::future::BoxFuture;

use super::Hall;
use crate::api::{BoardStatus, Command, Error, GameView, Handler, Reply, Request, Target};
use crate::daemon::tables::handle::{Change, Origin, TableHandle};
use crate::game::{Game, GameName};
use crate::tournament::Summary;
use crate::{scoresheet, table};

impl Handler for Hall {
    fn handle(&self, request: Request) -> BoxFuture<'_, Result<Reply, Error>> {
        let Request { actor, target, seen_game, command } = request;
        let origin = Origin { actor, seen_game };
        match target {
            Target::Board(number) => Box::pin(self.handle_for_board(origin, number, command)),
            Target::Game(name) => Box::pin(self.handle_for_game(origin, name, command)),
            Target::Hall => Box::pin(self.handle_for_hall(origin, command)),
        }
    }
}

impl Hall {
    /// A command for a board's table goes straight to it. It takes no lock, so it cannot wait behind
    /// another board's command or behind the disk.
    async fn handle_for_board(&self, origin: Origin, number: u32, command: Command) -> Result<Reply, Error> {
        let board = self.board(number)?;
        Ok(match command {
            Command::Table(command) => board.change(origin, Change::Command(command)).await??.into(),
            Command::NewGame(options) => {
                let setup = options.over(&board.snapshot.borrow().board.defaults, fastrand::u32(..960));
                let command = table::Command::NewGame(Box::new(setup.map_err(Error::bad_argument)?));
                board.change(origin, Change::Command(command)).await??.into()
            }
            Command::UseSpare(serial) => {
                table::Refusal::check_game(
                    origin.seen_game.as_deref(),
                    &board.snapshot.borrow().view.game_id,
                )?;
                self.use_spare(origin.actor, number, serial).await?.into()
            }
            Command::Calibrate => self.calibrate(number, &board).await?.into(),
            Command::GetStatus => Box::new(self.status(number, &board)).into(),
            Command::GetPgn => scoresheet::pgn(&game_on(&board).await?).into(),
            Command::GetText { with_times } => scoresheet::text(&game_on(&board).await?, with_times).into(),
            _ => return Err(not_for("a board")),
        })
    }

    async fn handle_for_game(
        &self,
        origin: Origin,
        name: GameName,
        command: Command,
    ) -> Result<Reply, Error> {
        let view = |game: Summary| Box::new(GameView::from(game)).into();
        Ok(match command {
            Command::Table(table::Command::SetResult(score, reason)) => {
                view(self.set_result(origin, &name, score, reason).await?)
            }
            Command::Table(table::Command::Reprint) => view(self.reprint(origin, &name).await?),
            Command::Edit(options) => Box::new(self.edit(origin, &name, &options).await?).into(),
            Command::GetPgn => scoresheet::for_export(&self.game(&name).await?).into(),
            Command::GetFolder => self.folder(&name).await?.into(),
            _ => return Err(not_for("a single game")),
        })
    }

    async fn handle_for_hall(&self, origin: Origin, command: Command) -> Result<Reply, Error> {
        use table::Command::{Pause, Resume, ResumeTogether, Start, StartTogether};
        if origin.seen_game.is_some() {
            return Err(Error::bad_argument("a command to the whole hall cannot be tied to one game"));
        }
        Ok(match command {
            Command::Table(Start) => self.command_every_board(&origin, StartTogether).await.into(),
            Command::Table(Pause) => self.command_every_board(&origin, Pause).await.into(),
            Command::Table(Resume) => self.command_every_board(&origin, ResumeTogether).await.into(),
            Command::Pair { pairings, dry_run } => self.seat(&origin, &pairings, dry_run).await?.into(),
            Command::Reload => self.reload().await?.into(),
            Command::ListGames(selection) => self.list(&selection).await?.into(),
            Command::GetStatus => Reply::Boards(
                self.tables.boards().iter().map(|(&number, board)| self.status(number, board)).collect(),
            ),
            _ => return Err(not_for("the whole hall")),
        })
    }

    fn status(&self, number: u32, board: &TableHandle) -> BoardStatus {
        BoardStatus::new(number, &board.snapshot.borrow(), self.services.timeline.now())
    }
}

/// Returns the board's present game or, between games, its last one.
async fn game_on(board: &TableHandle) -> Result<Game, Error> {
    board.game().await?.ok_or_else(|| Error::wrong_phase("no game has begun on this board"))
}

fn not_for(target: &str) -> Error {
    Error::bad_argument(format!("this command cannot be given to {target}"))
}
