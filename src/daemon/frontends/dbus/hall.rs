//! `org.boardkeeper.Hall1`: the arbiter's commands for all boards at once, for pairings, and for any game.

use std::collections::HashMap;
use std::path::PathBuf;

use zbus::message::Header;
use zbus::{ObjectServer, OwnedVariant, interface};

use super::arguments::{option_texts, parse, score_and_reason, text};
use super::error::{Error, Refused, to_refused};
use super::objects::Objects;
use super::records::{Record, game_record, non_empty, pairing_record};
use super::requester::Requester;
use crate::api::{self, BoardOutcome, Command, EditedGame, GameList, GameView, HallHandle, Target};
use crate::board::Serial;
use crate::game::{EditOptions, OptionSet};
use crate::table;
use crate::tournament::{Pairing, Selection};

/// The boards that obeyed a command, and those that did not.
type Outcomes = (Vec<u32>, Vec<Refused>);

pub struct HallObject {
    pub hall: HallHandle,
    pub objects: Objects,
}

impl HallObject {
    fn to(&self, target: Target) -> Requester {
        Requester { hall: self.hall.clone(), target }
    }

    fn to_game(&self, name: &str) -> Result<Requester, Error> {
        Ok(self.to(Target::Game(parse(name, str::parse)?)))
    }

    async fn every_board(&self, call: &Header<'_>, command: table::Command) -> Result<Outcomes, Error> {
        let (mut done, mut refused) = (Vec::new(), Vec::new());
        for BoardOutcome { board, result } in self.to(Target::Hall).send::<Vec<_>>(call, command).await? {
            match result {
                Ok(()) => done.push(board),
                Err(error) => refused.push(to_refused(board, error)),
            }
        }
        Ok((done, refused))
    }
}

#[interface(name = "org.boardkeeper.Hall1")]
impl HallObject {
    #[zbus(out_args("done", "refused"))]
    async fn start(&self, #[zbus(header)] call: Header<'_>) -> Result<(Vec<u32>, Vec<Refused>), Error> {
        self.every_board(&call, table::Command::Start).await
    }

    #[zbus(out_args("done", "refused"))]
    async fn pause(&self, #[zbus(header)] call: Header<'_>) -> Result<(Vec<u32>, Vec<Refused>), Error> {
        self.every_board(&call, table::Command::Pause).await
    }

    #[zbus(out_args("done", "refused"))]
    async fn resume(&self, #[zbus(header)] call: Header<'_>) -> Result<(Vec<u32>, Vec<Refused>), Error> {
        self.every_board(&call, table::Command::Resume).await
    }

    async fn pair(
        &self,
        #[zbus(header)] call: Header<'_>,
        pairings: Vec<(u32, HashMap<String, OwnedVariant>)>,
        dry_run: bool,
    ) -> Result<Vec<Record>, Error> {
        let pairing =
            |(board, options)| Ok(Pairing::parse(board, option_texts(&options)?).map_err(api::Error::from)?);
        let pairings = pairings.into_iter().map(pairing).collect::<Result<_, Error>>()?;
        let seated: Vec<_> = self.to(Target::Hall).send(&call, Command::Pair { pairings, dry_run }).await?;
        Ok(seated.iter().map(pairing_record).collect())
    }

    #[zbus(out_args("games", "faults"))]
    async fn list_games(
        &self,
        #[zbus(header)] call: Header<'_>,
        event: &str,
        round: &str,
    ) -> Result<(Vec<Record>, Vec<String>), Error> {
        let selection = Selection { event: non_empty(text(event)?), round: non_empty(text(round)?) };
        let GameList { games, faults } =
            self.to(Target::Hall).send(&call, Command::ListGames(selection)).await?;
        Ok((games.iter().map(game_record).collect(), faults))
    }

    async fn get_pgn(&self, #[zbus(header)] call: Header<'_>, game: &str) -> Result<String, Error> {
        self.to_game(game)?.send(&call, Command::GetPgn).await
    }

    async fn get_folder(&self, #[zbus(header)] call: Header<'_>, game: &str) -> Result<String, Error> {
        let folder: PathBuf = self.to_game(game)?.send(&call, Command::GetFolder).await?;
        Ok(folder.display().to_string())
    }

    #[zbus(out_args("game", "changes"))]
    async fn edit(
        &self,
        #[zbus(header)] call: Header<'_>,
        game: &str,
        options: HashMap<String, OwnedVariant>,
    ) -> Result<(Record, Vec<String>), Error> {
        let game = self.to_game(game)?;
        let options = EditOptions::parse(option_texts(&options)?).map_err(Error::BadArgument)?;
        let edited: Box<EditedGame> = game.send(&call, Command::Edit(Box::new(options))).await?;
        Ok((game_record(&edited.game), edited.changes))
    }

    async fn set_result(
        &self,
        #[zbus(header)] call: Header<'_>,
        game: &str,
        result: &str,
        reason: &str,
    ) -> Result<Record, Error> {
        let (score, reason) = score_and_reason(result, reason)?;
        let game: Box<GameView> =
            self.to_game(game)?.send(&call, table::Command::SetResult(score, reason)).await?;
        Ok(game_record(&game))
    }

    async fn reprint(&self, #[zbus(header)] call: Header<'_>, game: &str) -> Result<Record, Error> {
        let game: Box<GameView> = self.to_game(game)?.send(&call, table::Command::Reprint).await?;
        Ok(game_record(&game))
    }

    async fn use_spare(
        &self,
        #[zbus(header)] call: Header<'_>,
        board: u32,
        serial: &str,
    ) -> Result<String, Error> {
        let serial = (!serial.is_empty()).then(|| parse(serial, str::parse)).transpose()?;
        let spare: Serial = self.to(Target::Board(board)).send(&call, Command::UseSpare(serial)).await?;
        Ok(spare.to_string())
    }

    async fn reload(
        &self,
        #[zbus(header)] call: Header<'_>,
        #[zbus(object_server)] server: &ObjectServer,
    ) -> Result<Vec<String>, Error> {
        let changes = self.to(Target::Hall).send(&call, Command::Reload).await?;
        // The caller may use a new board as soon as it has the reply.
        self.objects.update(server).await;
        Ok(changes)
    }
}
