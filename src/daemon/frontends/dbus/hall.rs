//! `org.boardkeeper.Hall1`: the arbiter's commands for all boards at once, for pairings, and for any game.

use std::collections::HashMap;
use std::path::PathBuf;

use zbus::message::Header;
use zbus::{ObjectServer, OwnedVariant, interface};

use super::arguments::{label, option_texts, parse, pick, score_and_reason, selection, text};
use super::error::{Error, Refused, to_refused};
use super::objects::Objects;
use super::records::{
    ComputerRow, Record, SourceRecord, edit_record, game_record, match_record, pairing_record, parse_source,
    source_record,
};
use super::requester::Requester;
use crate::api::{
    self, BoardOutcome, BoardSet, Command, ComputerList, ComputerView, EditedGame, GameList, GameView,
    HallHandle, LichessId, Member, PairingView, PushView, SignInLink, Target,
};
use crate::board::Serial;
use crate::files::LARGEST_PAIRINGS;
use crate::game::{EditOptions, GameOptions, NO_BOARD, OptionSet, RoundName};
use crate::table;
use crate::tournament::{Pairing, Rematch, RoundId, RoundSource, SectionKey, Selection};

type Options = HashMap<String, OwnedVariant>;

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

    async fn together(
        &self,
        call: &Header<'_>,
        numbers: Vec<u32>,
        section: &str,
        command: table::Command,
    ) -> Result<Outcomes, Error> {
        let boards = BoardSet { numbers, section: Some(label(section)?).filter(|name| !name.is_empty()) };
        let (mut done, mut refused) = (Vec::new(), Vec::new());
        for BoardOutcome { board, result } in
            self.to(Target::Boards(boards)).send::<Vec<_>>(call, command).await?
        {
            match result {
                Ok(()) => done.push(board),
                Err(error) => refused.push(to_refused(board, error)),
            }
        }
        Ok((done, refused))
    }

    async fn for_game(
        &self,
        call: &Header<'_>,
        game: &str,
        command: impl Into<Command>,
    ) -> Result<Record, Error> {
        Ok(game_record(&*self.to_game(game)?.send::<Box<GameView>>(call, command).await?))
    }

    async fn seat(
        &self,
        call: &Header<'_>,
        pairings: Vec<(u32, Options)>,
        source: RoundSource,
        dry_run: bool,
    ) -> Result<Vec<Record>, Error> {
        let pairing =
            |(board, options)| Ok(Pairing::parse(board, option_texts(&options)?).map_err(api::Error::from)?);
        let pairings = pairings.into_iter().map(pairing).collect::<Result<_, Error>>()?;
        let command = Command::Pair { pairings, source: Box::new(source), dry_run };
        Ok(self.to(Target::Hall).send::<Vec<_>>(call, command).await?.iter().map(pairing_record).collect())
    }

    async fn games(
        &self,
        call: &Header<'_>,
        selection: Selection,
    ) -> Result<(Vec<Record>, Vec<String>), Error> {
        let GameList { games, faults } =
            self.to(Target::Hall).send(call, Command::ListGames(selection)).await?;
        Ok((games.iter().map(game_record).collect(), faults))
    }

    async fn matches(
        &self,
        call: &Header<'_>,
        selection: Selection,
        print: bool,
    ) -> Result<Vec<Record>, Error> {
        let scores: Vec<_> =
            self.to(Target::Hall).send(call, Command::ListMatches { selection, print }).await?;
        Ok(scores.iter().map(match_record).collect())
    }
}

#[interface(name = "org.boardkeeper.Hall1")]
impl HallObject {
    #[zbus(out_args("done", "refused"))]
    async fn start(&self, #[zbus(header)] call: Header<'_>) -> Result<(Vec<u32>, Vec<Refused>), Error> {
        self.together(&call, Vec::new(), "", table::Command::Start).await
    }

    #[zbus(out_args("done", "refused"))]
    async fn pause(&self, #[zbus(header)] call: Header<'_>) -> Result<(Vec<u32>, Vec<Refused>), Error> {
        self.together(&call, Vec::new(), "", table::Command::Pause).await
    }

    #[zbus(out_args("done", "refused"))]
    async fn resume(&self, #[zbus(header)] call: Header<'_>) -> Result<(Vec<u32>, Vec<Refused>), Error> {
        self.together(&call, Vec::new(), "", table::Command::Resume).await
    }

    #[zbus(out_args("done", "refused"))]
    async fn start_boards(
        &self,
        #[zbus(header)] call: Header<'_>,
        boards: Vec<u32>,
        section: &str,
    ) -> Result<(Vec<u32>, Vec<Refused>), Error> {
        self.together(&call, boards, section, table::Command::Start).await
    }

    #[zbus(out_args("done", "refused"))]
    async fn pause_boards(
        &self,
        #[zbus(header)] call: Header<'_>,
        boards: Vec<u32>,
        section: &str,
    ) -> Result<(Vec<u32>, Vec<Refused>), Error> {
        self.together(&call, boards, section, table::Command::Pause).await
    }

    #[zbus(out_args("done", "refused"))]
    async fn resume_boards(
        &self,
        #[zbus(header)] call: Header<'_>,
        boards: Vec<u32>,
        section: &str,
    ) -> Result<(Vec<u32>, Vec<Refused>), Error> {
        self.together(&call, boards, section, table::Command::Resume).await
    }

    async fn pair(
        &self,
        #[zbus(header)] call: Header<'_>,
        pairings: Vec<(u32, Options)>,
        dry_run: bool,
    ) -> Result<Vec<Record>, Error> {
        self.seat(&call, pairings, RoundSource::default(), dry_run).await
    }

    async fn pair_from_file(
        &self,
        #[zbus(header)] call: Header<'_>,
        pairings: Vec<(u32, Options)>,
        file: SourceRecord,
        dry_run: bool,
    ) -> Result<Vec<Record>, Error> {
        let source =
            Some(file).filter(|(_, bytes, _)| bytes.len() as u64 <= LARGEST_PAIRINGS).and_then(parse_source);
        let complaint = "the file is too large, or has an unknown format or a wrong entrant; see the manual for PairFromFile";
        self.seat(&call, pairings, source.ok_or_else(|| Error::BadArgument(complaint.to_owned()))?, dry_run)
            .await
    }

    #[zbus(out_args("format", "bytes", "entrants"))]
    async fn get_pairings_file(
        &self,
        #[zbus(header)] call: Header<'_>,
        event: &str,
        edition: u32,
        section: &str,
        round: &str,
    ) -> Result<(String, Vec<u8>, Vec<Record>), Error> {
        let (section, name) = (
            SectionKey { event: label(event)?.key(), section: label(section)?.key() },
            RoundName::new(&text(round)?),
        );
        let round =
            RoundId { section, edition: edition as usize, game: name.game_number(), round: name.round };
        Ok(source_record(*self.to(Target::Hall).send::<Box<_>>(&call, Command::GetSource(round)).await?))
    }

    async fn set_lichess_round(
        &self,
        #[zbus(header)] call: Header<'_>,
        round: &str,
        id: &str,
    ) -> Result<Vec<String>, Error> {
        let id = parse(id, LichessId::parse_optional)?;
        self.to(Target::Hall).send(&call, Command::SetLichessRound(parse(round, str::parse)?, id)).await
    }

    async fn list_lichess_rounds(
        &self,
        #[zbus(header)] call: Header<'_>,
    ) -> Result<Vec<(String, String, String)>, Error> {
        let pushes: Vec<PushView> = self.to(Target::Hall).send(&call, Command::ListLichessRounds).await?;
        Ok(pushes.into_iter().map(|PushView { round, id, state }| (round, id, state)).collect())
    }

    async fn new_event(
        &self,
        #[zbus(header)] call: Header<'_>,
        name: &str,
        keep: Vec<String>,
    ) -> Result<Vec<String>, Error> {
        let keep = keep.iter().map(|name| label(name)).collect::<Result<_, _>>()?;
        self.to(Target::Hall).send(&call, Command::NewEvent { name: label(name)?, keep }).await
    }

    #[zbus(out_args("games", "faults"))]
    async fn list_games(
        &self,
        #[zbus(header)] call: Header<'_>,
        event: &str,
        round: &str,
    ) -> Result<(Vec<Record>, Vec<String>), Error> {
        self.games(&call, selection(event, "", round)?).await
    }

    #[zbus(out_args("games", "faults"))]
    async fn list_section(
        &self,
        #[zbus(header)] call: Header<'_>,
        event: &str,
        section: &str,
        round: &str,
    ) -> Result<(Vec<Record>, Vec<String>), Error> {
        self.games(&call, selection(event, section, round)?).await
    }

    async fn list_matches(
        &self,
        #[zbus(header)] call: Header<'_>,
        event: &str,
        section: &str,
        round: &str,
    ) -> Result<Vec<Record>, Error> {
        self.matches(&call, selection(event, section, round)?, false).await
    }

    async fn print_matches(
        &self,
        #[zbus(header)] call: Header<'_>,
        event: &str,
        section: &str,
        round: &str,
    ) -> Result<Vec<Record>, Error> {
        self.matches(&call, selection(event, section, round)?, true).await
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
        options: Options,
    ) -> Result<(Record, Vec<String>), Error> {
        let game = self.to_game(game)?;
        let options = EditOptions::parse(option_texts(&options)?).map_err(Error::BadArgument)?;
        let edited: Box<EditedGame> = game.send(&call, Command::Edit(Box::new(options))).await?;
        Ok(edit_record(*edited))
    }

    #[zbus(out_args("game", "changes"))]
    async fn swap_colours(
        &self,
        #[zbus(header)] call: Header<'_>,
        game: &str,
    ) -> Result<(Record, Vec<String>), Error> {
        Ok(edit_record(*self.to_game(game)?.send::<Box<_>>(&call, Command::SwapColours).await?))
    }

    async fn move_game(
        &self,
        #[zbus(header)] call: Header<'_>,
        game: &str,
        board: u32,
    ) -> Result<Record, Error> {
        self.for_game(&call, game, Command::MoveTo(board)).await
    }

    async fn unseat(&self, #[zbus(header)] call: Header<'_>, game: &str) -> Result<Record, Error> {
        self.for_game(&call, game, Command::Unseat).await
    }

    async fn void(&self, #[zbus(header)] call: Header<'_>, game: &str, undo: bool) -> Result<Record, Error> {
        self.for_game(&call, game, table::Command::Void(!undo)).await
    }

    async fn rematch(
        &self,
        #[zbus(header)] call: Header<'_>,
        game: &str,
        options: Options,
        keep_colours: bool,
    ) -> Result<Record, Error> {
        let options = GameOptions::parse(option_texts(&options)?).map_err(Error::BadArgument)?;
        let command = Command::Rematch(Box::new(Rematch { options, keeps_colours: keep_colours }));
        Ok(pairing_record(&*self.to_game(game)?.send::<Box<PairingView>>(&call, command).await?))
    }

    async fn set_result(
        &self,
        #[zbus(header)] call: Header<'_>,
        game: &str,
        result: &str,
        reason: &str,
    ) -> Result<Record, Error> {
        let (score, reason) = score_and_reason(result, reason)?;
        self.for_game(&call, game, table::Command::SetResult(score, reason)).await
    }

    async fn reprint(&self, #[zbus(header)] call: Header<'_>, game: &str) -> Result<Record, Error> {
        self.for_game(&call, game, table::Command::Reprint).await
    }

    async fn pick_line(
        &self,
        #[zbus(header)] call: Header<'_>,
        game: &str,
        line: &str,
        at: &str,
    ) -> Result<Record, Error> {
        self.for_game(&call, game, table::Command::PickLine(pick(line, at)?)).await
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

    #[zbus(out_args("link", "fingerprint"))]
    async fn sign_in(
        &self,
        #[zbus(header)] call: Header<'_>,
        name: &str,
        board: u32,
    ) -> Result<(String, String), Error> {
        let member = Member { name: label(name)?, board: (board != NO_BOARD).then_some(board) };
        let SignInLink { url, fingerprint } =
            self.to(Target::Hall).send(&call, Command::SignIn(member)).await?;
        Ok((url, fingerprint.unwrap_or_default()))
    }

    async fn sign_out(&self, #[zbus(header)] call: Header<'_>, name: &str) -> Result<(), Error> {
        self.to(Target::Hall).send(&call, Command::SignOut(label(name)?)).await
    }

    #[zbus(out_args("computers", "faults"))]
    async fn list_computers(
        &self,
        #[zbus(header)] call: Header<'_>,
    ) -> Result<(Vec<ComputerRow>, Vec<String>), Error> {
        let ComputerList { computers, faults } =
            self.to(Target::Hall).send(&call, Command::ListComputers).await?;
        let row = |ComputerView { name, state, boards, stands_in_for }| {
            (name, state.to_string(), boards, stands_in_for)
        };
        Ok((computers.into_iter().map(row).collect(), faults))
    }

    async fn take_over(
        &self,
        #[zbus(header)] call: Header<'_>,
        computer: &str,
        ports: Vec<String>,
    ) -> Result<Vec<String>, Error> {
        let command = Command::TakeOver {
            computer: parse(computer, str::parse)?,
            ports: ports.into_iter().map(Into::into).collect(),
        };
        self.to(Target::Hall).send(&call, command).await
    }

    async fn give_back(
        &self,
        #[zbus(header)] call: Header<'_>,
        computer: &str,
    ) -> Result<Vec<String>, Error> {
        self.to(Target::Hall).send(&call, Command::GiveBack(parse(computer, str::parse)?)).await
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
