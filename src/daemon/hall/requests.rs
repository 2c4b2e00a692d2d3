//! Gives each request of the API to its handler.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures_util::future::BoxFuture;

use super::Hall;
use crate::api::{
    Actor, BoardSet, BoardStatus, Command, Error, Handler, Member, Reply, Request, SetupCommand, SignInLink,
    Snapshot, Target,
};
use crate::daemon::access::Purpose;
use crate::daemon::tables::handle::{Change, Origin, TableHandle};
use crate::game::{Game, GameName};
use crate::time::Moment;
use crate::tournament::no_such_boards;
use crate::{scoresheet, table};

impl Handler for Hall {
    fn handle(&self, request: Request) -> BoxFuture<'_, Result<Reply, Error>> {
        Box::pin(async move {
            match self.other_owner_for(&request).await? {
                Some(owner) => self.forward(&owner, request).await,
                None => self.handle_here(request, None).await,
            }
        })
    }
}

impl Hall {
    pub(super) fn handle_here(
        &self,
        request: Request,
        expires: Option<Moment>,
    ) -> BoxFuture<'_, Result<Reply, Error>> {
        let Request { actor, target, seen, command } = request;
        let origin = Origin { actor, seen, expires };
        match target {
            Target::Board(number) if self.other_owner_of_board(number).is_some() => {
                Box::pin(self.read_remote_board(number, command))
            }
            Target::Board(number) => Box::pin(self.handle_for_board(origin, number, command)),
            Target::Game(name) => Box::pin(self.handle_for_game(origin, name, command)),
            Target::Boards(boards) => Box::pin(self.handle_for_boards(origin, boards, command)),
            Target::Hall => Box::pin(self.handle_for_hall(origin, command)),
        }
    }

    /// Another computer's board is read from the copies, so that works even if that computer has failed.
    async fn read_remote_board(&self, number: u32, command: Command) -> Result<Reply, Error> {
        Ok(match command {
            Command::GetStatus => Box::new(self.status(number)?).into(),
            Command::ListUnattendedGames => self.unattended_games(number).await?.into(),
            Command::GetPgn => scoresheet::pgn(&self.game(&GameName::Board(number)).await?).into(),
            Command::GetText { with_times } => {
                scoresheet::text(&self.game(&GameName::Board(number)).await?, with_times).into()
            }
            _ => return Err(Error::wrong_phase("the board has just gone to another computer; try again")),
        })
    }

    /// A command for a board's table goes straight to it. It takes no lock, so it cannot wait behind
    /// another board's command or behind the disk.
    async fn handle_for_board(&self, origin: Origin, number: u32, command: Command) -> Result<Reply, Error> {
        let board = self.board(number)?;
        Ok(match command {
            Command::Table(table::Command::Void(_)) => return Err(not_for("a board")),
            Command::Table(command) => board.change(origin, Change::Command(command)).await??.into(),
            Command::NewGame(options) => {
                // A game must be able to begin even if the ledger cannot be read.
                let ledger = self.ledger().await.unwrap_or_default();
                let setup =
                    ledger.set_up(&options, &board.snapshot.borrow().board.defaults, fastrand::u32(..960));
                let command = table::Command::NewGame(Box::new(setup.map_err(Error::bad_argument)?));
                board.change(origin, Change::Command(command)).await??.into()
            }
            Command::UseSpare(serial) => {
                let shown = board.snapshot.borrow().clone();
                origin.check(&shown.view.game_id, shown.view.revision, self.services.timeline.now())?;
                self.use_spare(origin.actor, number, serial).await?.into()
            }
            Command::Calibrate => self.calibrate(number, &board).await?.into(),
            Command::GetStatus => Box::new(self.status(number)?).into(),
            Command::ListUnattendedGames => self.unattended_games(number).await?.into(),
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
        let game = match command {
            Command::Table(table::Command::SetResult(score, reason)) => {
                self.set_result(origin, &name, score, reason).await?
            }
            Command::Table(command @ (table::Command::Reprint | table::Command::PickLine(_))) => {
                self.correct_by_name(origin, &name, command).await?
            }
            Command::Table(table::Command::Void(is_void)) => self.void(origin, &name, is_void).await?,
            Command::Unseat => self.unseat(origin, &name).await?,
            Command::MoveTo(board) => self.move_game(origin, &name, board).await?,
            Command::Edit(options) => return Ok(Box::new(self.edit(origin, &name, &options).await?).into()),
            Command::SwapColours => return Ok(Box::new(self.swap_colours(origin, &name).await?).into()),
            Command::Rematch(rematch) => {
                return Ok(Box::new(self.rematch(origin, &name, &rematch).await?).into());
            }
            Command::GetPgn => return Ok(scoresheet::for_export(&self.game(&name).await?).into()),
            Command::GetRecord => return Ok(Box::new(self.record(&name).await?).into()),
            Command::GetLog => return Ok(self.log(&name).await?.into()),
            Command::GetFolder => return Ok(self.folder(&name).await?.into()),
            _ => return Err(not_for("a single game")),
        };
        Ok(Box::new(self.view(game).await).into())
    }

    async fn handle_for_boards(
        &self,
        origin: Origin,
        boards: BoardSet,
        command: Command,
    ) -> Result<Reply, Error> {
        use table::Command::{Pause, Resume, Start};
        let command = match command {
            _ if origin.seen != table::Seen::default() => return Err(not_for_one_game()),
            Command::Table(command @ (Start | Pause | Resume)) => command,
            _ => return Err(not_for("several boards")),
        };
        Ok(self.command_together(&origin, &boards, command).await?.into())
    }

    async fn handle_for_hall(&self, origin: Origin, command: Command) -> Result<Reply, Error> {
        if origin.seen != table::Seen::default() {
            return Err(not_for_one_game());
        }
        Ok(match command {
            Command::Table(_) => self.handle_for_boards(origin, BoardSet::default(), command).await?,
            Command::Pair { pairings, source, dry_run } => {
                self.seat(&origin, &pairings, *source, dry_run).await?.into()
            }
            Command::NewEvent { name, keep } => self.new_event(name, &keep).await?.into(),
            Command::SetLichessRound(round, id) => self.set_lichess_round(round, id).await?.into(),
            Command::ListLichessRounds => self.lichess_rounds()?.into(),
            Command::ListComputers => self.computers().into(),
            Command::TakeOver { computer, ports } => {
                self.take_over(&origin.actor, &computer, &ports).await?.into()
            }
            Command::GiveBack(computer) => self.give_back(&computer).await?.into(),
            Command::Reload => self.reload().await?.into(),
            Command::ListGames(selection) => self.list(selection).await?.into(),
            Command::ListMatches { selection, print } => self.list_matches(selection, print).await?.into(),
            Command::GetSource(round) => {
                Box::new(self.on_disk(move |dir| dir.load_source(&round)).await?).into()
            }
            Command::GetRoundFolder(round) => self.services.state_dir.round(&round).into(),
            Command::ListRounds => self.rounds().await?.into(),
            Command::GetStatus => self.statuses().into(),
            Command::SignIn(member) => self.sign_in(origin.actor, member).await?.into(),
            Command::SignOut(name) => self.access.sign_out(&name).await?.into(),
            Command::Setup(command) => self.handle_setup(command).await?,
            _ => return Err(not_for("the whole hall")),
        })
    }

    async fn handle_setup(&self, command: SetupCommand) -> Result<Reply, Error> {
        Ok(match command {
            SetupCommand::GetSettings => self.settings_view().await?.into(),
            SetupCommand::ChangeSettings(values) => self.change_settings(&values).await?.into(),
            SetupCommand::ListPorts => self.ports().await?.into(),
            SetupCommand::BeginNumbering { ports, first } => self.begin_numbering(ports, first).await?.into(),
            SetupCommand::GetNumbering => self.numbering().await.into(),
            SetupCommand::EndNumbering { keep } => self.end_numbering(keep).await?.into(),
            SetupCommand::RemoveBoard(number) => self.remove_board(number).await?.into(),
            SetupCommand::ReadMemory(number) => self.read_memory(number).await?.into(),
            SetupCommand::CheckEquipment => self.check_equipment(self.statuses()).await?.into(),
        })
    }

    async fn sign_in(&self, asker: Actor, member: Member) -> Result<SignInLink, Error> {
        if member.name.is_empty() {
            return Err(Error::bad_argument(
                "the name is empty; give the one that the games' logs should show",
            ));
        }
        member.board.map(|number| self.status(number)).transpose()?;
        let invited_by = if let Actor::Arbiter { name } = asker { Some(name) } else { None };
        self.access.link(Purpose::SignIn, member, invited_by).await
    }

    fn statuses(&self) -> Vec<BoardStatus> {
        let numbers: BTreeSet<_> =
            self.tables.views().numbers().into_iter().chain(self.all_boards.numbers()).collect();
        numbers.into_iter().filter_map(|number| self.status(number).ok()).collect()
    }

    fn status(&self, number: u32) -> Result<BoardStatus, Error> {
        Ok(BoardStatus::new(number, &*self.snapshot(number)?, self.services.timeline.now()))
    }

    /// A table that has just been added need not be among all the boards yet.
    pub(super) fn snapshot(&self, number: u32) -> Result<Arc<Snapshot>, Error> {
        let snapshot =
            self.tables.board(number).map(|own| own.snapshot).or_else(|| self.all_boards.board(number));
        snapshot
            .map(|snapshot| snapshot.borrow().clone())
            .ok_or_else(|| Error::bad_argument(no_such_boards(&[number])))
    }
}

/// Returns the board's present game or, between games, its last one.
async fn game_on(board: &TableHandle) -> Result<Game, Error> {
    board.game().await?.ok_or_else(|| Error::wrong_phase("no game has begun on this board"))
}

fn not_for(target: &str) -> Error {
    Error::bad_argument(format!("this command cannot be given to {target}"))
}

fn not_for_one_game() -> Error {
    Error::bad_argument("a command to the whole hall cannot be tied to one game")
}
