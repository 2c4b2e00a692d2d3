//! The commands for a whole round, and the lists of rounds, games and matches.

use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Caller;
use super::operation::{Nothing, Operations};
use super::views::{GameRow, Options, Outcome};
use crate::api::{BoardOutcome, BoardSet, Command, GameList, RoundView, Target};
use crate::daemon::frontends::arbiter::failure::{ErrorName, Failure};
use crate::files::TextFile;
use crate::table;
use crate::text::Label;
use crate::tournament::{MatchScore, Selection};
use crate::workflows::pairings::{PairingFiles, ReadRound};
use crate::workflows::{Remarks, Sender, together};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SomeBoards {
    /// If this is left out, any board is meant.
    #[serde(default)]
    boards: Vec<u32>,
    /// With this, only the boards that have a game of this section are meant.
    #[schemars(with = "Option<String>")]
    section: Option<Label>,
}

#[derive(Serialize, JsonSchema)]
struct BoardsOutcome {
    #[serde(flatten)]
    outcome: Outcome,
    /// These boards have obeyed. The messages and warnings say why the others have not.
    done: Vec<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Pairings {
    file: Upload,
    /// This file has the names, if the pairings have only start numbers.
    players: Option<Upload>,
    /// The games are seated on these boards, as in 5-8 or 1,3,5-8.
    boards: Option<String>,
    /// For a table of team matches that shows no colours, this is the first team's colour on board 1.
    first_team: Option<String>,
    /// These are options of every game, such as `round`, `section` or `time_control`.
    #[serde(default)]
    #[schemars(!default)]
    set: Options,
    /// With this, the answer says what would be done, and nothing changes.
    #[serde(default)]
    dry_run: bool,
    /// If this is the `plan` of a dry run, the round is seated only if that would still do the same.
    plan: Option<u32>,
}

/// A file, as `text` or, in any encoding, as `base64`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Upload {
    /// Messages call the file by this name.
    #[schemars(with = "Option<String>")]
    name: Option<Label>,
    text: Option<String>,
    base64: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Seated {
    #[serde(flatten)]
    outcome: Outcome,
    /// This is a checksum of the messages.
    plan: u32,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewEvent {
    #[serde(default)]
    #[schemars(with = "String")]
    name: Label,
    /// These events go on beside the new one.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    keep: Vec<Label>,
}

/// Whatever is left out selects all.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Which {
    pub event: Option<String>,
    /// This picks one of several events with the same name.
    pub edition: Option<usize>,
    pub section: Option<String>,
    /// This is a round's number or name, or `latest`.
    pub round: Option<String>,
}

impl From<Which> for Selection {
    fn from(Which { event, edition, section, round }: Which) -> Self {
        Self { event, section, round, edition, with_void: false }
    }
}

#[derive(Serialize, JsonSchema)]
struct RoundRow {
    event: String,
    edition: usize,
    section: String,
    /// This is empty for casual games.
    round: String,
    games: usize,
}

#[derive(Serialize, JsonSchema)]
struct Games {
    games: Vec<GameRow>,
    /// There is a sentence here for each stored game that cannot be read.
    faults: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct MatchRow {
    section: String,
    round: String,
    /// Only a team match has a number.
    number: Option<u32>,
    sides: [String; 2],
    score: String,
    state: String,
    has_sheet: bool,
}

pub fn add(api: &mut Operations) {
    for (path, summary, command, done) in [
        ("/start", "Begins the games on several boards at one instant.", table::Command::Start, "started"),
        ("/pause", "Stops the clocks on several boards at one instant.", table::Command::Pause, "paused"),
        (
            "/resume",
            "Starts the clocks again on several boards at one instant.",
            table::Command::Resume,
            "resumed",
        ),
    ] {
        api.post(path, summary, move |caller, boards| {
            command_together(caller, boards, command.clone(), done)
        });
    }
    api.post("/pairings", "Seats a round from a file.", pairings);
    api.allow_upload();
    api.post(
        "/new-event",
        "Closes the open events, and begins a new one.",
        async |caller, NewEvent { name, keep }| {
            Ok(Outcome::saying(caller.to_hall::<Vec<String>>(Command::NewEvent { name, keep }).await?))
        },
    );
    api.get("/rounds", "Lists the rounds, with the newest first.", async |caller, Nothing {}| {
        let row = |RoundView { event, edition, section, round, games }| {
            let [event, section, round] = [event, section, round].map(|name| name.to_string());
            RoundRow { event, edition, section, round, games }
        };
        Ok(caller
            .to_hall::<Vec<RoundView>>(Command::ListRounds)
            .await?
            .into_iter()
            .map(row)
            .collect::<Vec<_>>())
    });
    api.get("/games", "Lists games and pairings, including void games.", async |caller, which: Which| {
        let GameList { games, faults } =
            caller.to_hall(Command::ListGames(Selection { with_void: true, ..which.into() })).await?;
        Ok(Games { games: games.iter().map(GameRow::of).collect(), faults })
    });
    api.get("/matches", "Gives the scores of matches.", |caller, which| matches(caller, which, false));
    api.post("/print-matches", "Prints the sheets of finished team matches again.", |caller, which| {
        matches(caller, which, true)
    });
}

async fn command_together(
    caller: Caller,
    SomeBoards { boards, section }: SomeBoards,
    command: table::Command,
    verb: &str,
) -> Result<BoardsOutcome, Failure> {
    let outcomes: Vec<BoardOutcome> =
        caller.send(Target::Boards(BoardSet { numbers: boards, section }), command).await?;
    let report = together::Report::new(outcomes, verb);
    if report.done.is_empty() {
        let reasons: Vec<_> = report.failures.into_iter().chain(report.lines).take(3).collect();
        return Err(ErrorName::WrongPhase.because(format!("no board was {verb}. {}", reasons.join(" "))));
    }
    let outcome = Outcome { messages: report.lines, warnings: report.failures, notes: Vec::new() };
    Ok(BoardsOutcome { outcome, done: report.done })
}

async fn pairings(caller: Caller, arguments: Pairings) -> Result<Seated, Failure> {
    let Pairings { file, players, boards, first_team, set, dry_run, plan } = arguments;
    let read = move || {
        let files = PairingFiles {
            file: file.decode()?,
            players: players.map(Upload::decode).transpose()?,
            colours: first_team.map(|text| text.parse()).transpose()?,
            boards: boards.map(|text| text.parse()).transpose()?,
            options: set.into_text(),
        };
        Ok::<_, Failure>(files.read()?)
    };
    let round = tokio::task::spawn_blocking(read).await.map_err(anyhow::Error::from)??;
    if plan.is_some() && plan != Some(seat(&caller, &round, true).await?.plan) {
        return Err(ErrorName::StaleView
            .because("the boards have changed since you looked, so nothing was seated; look again"));
    }
    seat(&caller, &round, dry_run).await
}

async fn seat(caller: &Caller, round: &ReadRound, dry_run: bool) -> Result<Seated, Failure> {
    let (mut written, mut remarks) = (Vec::new(), Remarks::default());
    round.seat(caller, dry_run, &mut written, &mut remarks).await?;
    Ok(Seated { plan: crc32fast::hash(&written), outcome: Outcome::of(&written, remarks) })
}

impl Upload {
    fn decode(self) -> Result<TextFile, String> {
        let bytes = match (self.text, self.base64) {
            (Some(text), None) => text.into_bytes(),
            (None, Some(base64)) => BASE64_STANDARD
                .decode(base64)
                .map_err(|error| format!("the file is not in base64 ({error})"))?,
            _ => return Err("give a file either as text or as base64".to_owned()),
        };
        Ok(TextFile::of_bytes(self.name.unwrap_or_default().or("the file").as_ref(), &bytes))
    }
}

async fn matches(caller: Caller, which: Which, print: bool) -> Result<Vec<MatchRow>, Failure> {
    let scores: Vec<MatchScore> =
        caller.to_hall(Command::ListMatches { selection: which.into(), print }).await?;
    let row = |score: &MatchScore| MatchRow {
        section: score.section.to_string(),
        round: score.round.to_string(),
        number: score.number,
        sides: score.sides.each_ref().map(|side| side.or("?").to_owned()),
        score: score.points_in_words(),
        state: score.state_in_words(),
        has_sheet: score.number.is_some() && score.finished == score.games,
    };
    Ok(scores.iter().map(row).collect())
}
