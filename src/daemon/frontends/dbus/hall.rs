//! `org.boardkeeper.Hall1`: the arbiter's commands for all boards at once, for pairings, and for any game.

use std::collections::HashMap;

use zbus::{DBusError, ObjectServer, OwnedVariant, interface};

use super::Record;
use super::commands::{Error, as_text, parse, score_and_reason, text};
use super::objects::Objects;
use crate::config::heading_options;
use crate::daemon::hall::{Hall, Placed};
use crate::game::{Heading, Score};
use crate::pairings::Seat;
use crate::scoresheet;
use crate::table::Command;
use crate::tournament::{Selection, Summary};

/// A board, the name of its error, and the reason.
pub type Refused = (u32, String, String);

pub struct HallObject {
    pub hall: Hall,
    pub objects: Objects,
}

impl HallObject {
    async fn together(&self, command: Command) -> (Vec<u32>, Vec<Refused>) {
        let (mut done, mut refused) = (Vec::new(), Vec::new());
        for (board, outcome) in self.hall.together(command).await {
            match outcome.map_err(Error::from) {
                Ok(()) => done.push(board),
                Err(error) => refused.push((
                    board,
                    error.name().to_string(),
                    error.description().unwrap_or_default().to_owned(),
                )),
            }
        }
        (done, refused)
    }
}

fn record<const N: usize>(heading: &Heading, more: [(&str, String); N]) -> Record {
    let more = [("board", heading.board.to_string())].into_iter().chain(more);
    heading_options(heading).into_iter().chain(more.map(|(key, value)| (key.to_owned(), value))).collect()
}

fn game_record(game: &Summary) -> Record {
    let state = match (&game.filing, game.result) {
        (None, _) => "not started",
        (_, None) => "in progress",
        (_, Some((Score::Unfinished, _))) => "unfinished",
        (_, Some(_)) => "finished",
    };
    let date = game.heading.date.or(game.filing.as_ref().map(|filing| filing.began.date()));
    let more = [
        ("game_id", game.id().unwrap_or_default().to_owned()),
        ("date", date.map(|date| date.to_string()).unwrap_or_default()),
        ("state", state.to_owned()),
        ("result", game.result.map_or(Score::Unfinished, |(score, _)| score).to_string()),
        ("termination", game.result.map_or("", |(_, termination)| termination.as_str()).to_owned()),
    ];
    record(&game.heading, more)
}

fn pairing_record(Placed { setup, seating, replaces, follows }: &Placed) -> Record {
    let words = |other: &Option<Heading>| other.as_ref().map(Heading::pairing_and_round).unwrap_or_default();
    let more = [
        ("time_control", setup.rules.time_control.to_string()),
        ("outcome", seating.as_str().to_owned()),
        ("replaces", words(replaces)),
        ("follows", words(follows)),
    ];
    record(&setup.heading, more)
}

#[interface(name = "org.boardkeeper.Hall1")]
impl HallObject {
    #[zbus(out_args("done", "refused"))]
    async fn start(&self) -> (Vec<u32>, Vec<Refused>) {
        self.together(Command::StartTogether).await
    }

    #[zbus(out_args("done", "refused"))]
    async fn pause(&self) -> (Vec<u32>, Vec<Refused>) {
        self.together(Command::Pause).await
    }

    #[zbus(out_args("done", "refused"))]
    async fn resume(&self) -> (Vec<u32>, Vec<Refused>) {
        self.together(Command::ResumeTogether).await
    }

    async fn pair(
        &self,
        pairings: Vec<(u32, HashMap<String, OwnedVariant>)>,
        dry_run: bool,
    ) -> Result<Vec<Record>, Error> {
        let seat = |(board, options)| Ok(Seat { board, options: as_text(&options)?.into_iter().collect() });
        let seats = pairings.into_iter().map(seat).collect::<Result<_, Error>>()?;
        Ok(self.hall.seat(seats, dry_run).await?.iter().map(pairing_record).collect())
    }

    #[zbus(out_args("games", "faults"))]
    async fn list_games(&self, event: &str, round: &str) -> Result<(Vec<Record>, Vec<String>), Error> {
        let [event, round] = [text(event)?, text(round)?].map(|text| (!text.is_empty()).then_some(text));
        let (games, faults) = self.hall.list(&Selection { event, round }).await?;
        Ok((games.iter().map(game_record).collect(), faults))
    }

    async fn get_pgn(&self, game: &str) -> Result<String, Error> {
        Ok(scoresheet::for_export(&self.hall.game(&parse(game, str::parse)?).await?))
    }

    async fn get_folder(&self, game: &str) -> Result<String, Error> {
        Ok(self.hall.folder(&parse(game, str::parse)?).await?.display().to_string())
    }

    #[zbus(out_args("game", "changes"))]
    async fn edit(
        &self,
        game: &str,
        options: HashMap<String, OwnedVariant>,
    ) -> Result<(Record, Vec<String>), Error> {
        let (game, changes) = self.hall.edit(&parse(game, str::parse)?, as_text(&options)?).await?;
        Ok((game_record(&game), changes))
    }

    async fn set_result(&self, game: &str, result: &str, reason: &str) -> Result<Record, Error> {
        let (score, reason) = score_and_reason(result, reason)?;
        Ok(game_record(&self.hall.set_result(&parse(game, str::parse)?, score, reason).await?))
    }

    async fn reprint(&self, game: &str) -> Result<Record, Error> {
        Ok(game_record(&self.hall.reprint(&parse(game, str::parse)?).await?))
    }

    async fn use_spare(&self, board: u32, serial: &str) -> Result<String, Error> {
        let serial = (!serial.is_empty()).then(|| parse(serial, str::parse)).transpose()?;
        Ok(self.hall.use_spare(board, serial).await?.to_string())
    }

    async fn reload(&self, #[zbus(object_server)] server: &ObjectServer) -> Result<Vec<String>, Error> {
        let changes = self.hall.reload().await?;
        self.objects.update(server).await;
        Ok(changes)
    }
}
