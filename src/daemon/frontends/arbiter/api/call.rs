//! What a handler knows of its request.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::api::{Command, Error, Member, Reply, Request, Target};
use crate::daemon::frontends::arbiter::Context;
use crate::daemon::frontends::arbiter::failure::{ErrorName, Failure};
use crate::game::GameName;
use crate::table::Seen;
use crate::text::quoted;
use crate::tournament::no_such_boards;
use crate::workflows::Sender;

/// Sends requests in the name of whoever has signed in.
pub struct Caller {
    pub(in crate::daemon::frontends::arbiter) context: Arc<Context>,
    pub member: Member,
    pub seen: Seen,
    /// These are the variable parts of the route, by their names.
    pub(super) in_path: BTreeMap<String, String>,
    /// The request was sent to this host.
    pub(super) host: String,
}

impl Caller {
    pub(in crate::daemon::frontends::arbiter) fn new(context: Arc<Context>, member: Member) -> Self {
        Self { context, member, seen: Seen::default(), in_path: BTreeMap::new(), host: String::new() }
    }

    pub(super) fn part(&self, name: &str) -> &str {
        self.in_path.get(name).map_or("", String::as_str)
    }

    pub(super) fn board(&self) -> Result<u32, Failure> {
        let text = self.part("board");
        let number = text
            .parse()
            .map_err(|_| ErrorName::NotFound.because(format!("{} is not a board's number", quoted(text))))?;
        let exists = self.context.parts.site.boards.board(number).is_some();
        exists.then_some(number).ok_or_else(|| ErrorName::NotFound.because(no_such_boards(&[number])))
    }

    /// Returns the route's board, provided that it is as the sender saw it. This is for a command that goes to the hall.
    pub(super) fn board_as_seen(&self) -> Result<u32, Failure> {
        let number = self.board()?;
        if let Some(snapshot) = self.context.parts.site.boards.board(number).map(|own| own.borrow().clone()) {
            self.seen.check(&snapshot.view.game_id, snapshot.view.revision).map_err(Error::from)?;
        }
        Ok(number)
    }

    /// Returns the game that the route names, by itself or by its board.
    pub(super) fn game(&self) -> Result<GameName, Failure> {
        self.in_path.get("game").map_or_else(|| self.board().map(GameName::Board), |name| Ok(name.parse()?))
    }

    pub(super) async fn to_board<T: TryFrom<Reply, Error = Error>>(
        &self,
        command: impl Into<Command> + Send,
    ) -> Result<T, Failure> {
        Ok(self.send(Target::Board(self.board()?), command).await?)
    }

    pub(super) async fn to_game<T: TryFrom<Reply, Error = Error>>(
        &self,
        command: impl Into<Command> + Send,
    ) -> Result<T, Failure> {
        Ok(self.send(Target::Game(self.game()?), command).await?)
    }

    pub(super) async fn to_hall<T: TryFrom<Reply, Error = Error>>(
        &self,
        command: impl Into<Command> + Send,
    ) -> Result<T, Failure> {
        Ok(self.send(Target::Hall, command).await?)
    }
}

impl Sender for Caller {
    async fn send<T: TryFrom<Reply, Error = Error>>(
        &self,
        target: Target,
        command: impl Into<Command> + Send,
    ) -> anyhow::Result<T> {
        let request =
            Request { seen: self.seen.clone(), ..Request::new(self.member.clone().into(), target, command) };
        Ok(self.context.parts.hall.send(request).await?)
    }
}
