//! The files that an arbiter can fetch: results, PGN and sheets.

use std::path::PathBuf;

use axum::http::header;
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Caller;
use super::operation::{Nothing, Operations};
use super::rounds::Which;
use super::views::Outcome;
use crate::api::{Command, Target};
use crate::daemon::frontends::arbiter::failure::{ErrorName, Failure};
use crate::game::{GameName, Recipient, RoundName};
use crate::text::as_file_name;
use crate::tournament::{FileFormat, RoundId, SectionKey, Selection};
use crate::workflows::results::{self, Format};
use crate::workflows::{Remarks, Sender};

/// A header has room for only so many remarks.
const MOST_REMARKS: usize = 12;

pub struct Download {
    /// This is safe in a header, and ends with an extension.
    name: String,
    bytes: Vec<u8>,
    remarks: Remarks,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Results {
    event: Option<String>,
    edition: Option<usize>,
    section: Option<String>,
    /// This is a round's number or name, or `latest`. Without it, every round is included.
    round: Option<String>,
    #[serde(default)]
    #[schemars(!default)]
    format: ResultsFormat,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum ResultsFormat {
    #[default]
    Csv,
    CsvSemicolons,
    SwissManager,
    Trf,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct MatchSheet {
    event: String,
    edition: usize,
    section: String,
    round: String,
    number: u32,
}

pub fn add(api: &mut Operations) {
    api.get(
        "/results",
        "Gives the results as a file. A TRF without a round is the whole event's, for rating.",
        results,
    );
    api.get("/export", "Gives the games as PGN.", async |caller, which: Which| {
        let (selection, mut bytes, mut remarks) = (Selection::from(which), Vec::new(), Remarks::default());
        let name = file_name("games", &selection, "pgn");
        results::write_pgn(&caller, selection, &mut bytes, &mut remarks).await?;
        Ok(Download { name, bytes, remarks })
    });
    api.get(
        "/games/{game}/files/{file}",
        "Gives a game's PGN, or one of its sheets.",
        async |caller, Nothing {}| game_file(&caller, caller.game()?, caller.part("file")).await,
    );
    api.get("/match-sheet", "Gives the sheet of a team match that is over.", match_sheet);
}

pub async fn game_file(caller: &Caller, game: GameName, file: &str) -> Result<Download, Failure> {
    let folder: PathBuf = caller.send(Target::Game(game.clone()), Command::GetFolder).await?;
    let name = format!("{}-{file}", folder.file_name().unwrap_or_default().display());
    if file == "game.pgn" {
        return Ok(Download::new(
            &name,
            caller.send::<String>(Target::Game(game), Command::GetPgn).await?.into(),
        ));
    }
    let copy = Recipient::ALL.into_iter().find(|copy| file == format!("{}.pdf", copy.as_str()));
    let copy = copy.ok_or_else(|| {
        ErrorName::NotFound.because("ask for game.pgn, white.pdf, black.pdf or organizer.pdf")
    })?;
    read_sheet(caller, folder.join(copy.file_name()), &name).await
}

async fn results(
    caller: Caller,
    Results { event, edition, section, round, format }: Results,
) -> Result<Download, Failure> {
    let (format, extension) = match format {
        ResultsFormat::Csv => (Format::Csv { semicolons: false }, "csv"),
        ResultsFormat::CsvSemicolons => (Format::Csv { semicolons: true }, "csv"),
        ResultsFormat::SwissManager => (Format::PairingProgram(FileFormat::SwissManager), "txt"),
        ResultsFormat::Trf => (Format::PairingProgram(FileFormat::Trf), "trf"),
    };
    let selection = Which { event, edition, section, round }.into();
    let (name, mut bytes, mut remarks) =
        (file_name("results", &selection, extension), Vec::new(), Remarks::default());
    results::write(&caller, selection, format, &mut bytes, &mut remarks).await?;
    Ok(Download { name, bytes, remarks })
}

async fn match_sheet(
    caller: Caller,
    MatchSheet { event, edition, section, round, number }: MatchSheet,
) -> Result<Download, Failure> {
    let (section, name) =
        (SectionKey { event: event.to_lowercase(), section: section.to_lowercase() }, RoundName::new(&round));
    let round = RoundId { section, edition, game: name.game_number(), round: name.round };
    let (folder, file): (PathBuf, _) =
        (caller.to_hall(Command::GetRoundFolder(round)).await?, format!("match-{number}.pdf"));
    read_sheet(&caller, folder.join(&file), &file).await
}

async fn read_sheet(caller: &Caller, path: PathBuf, name: &str) -> Result<Download, Failure> {
    let not_yet =
        || ErrorName::NotFound.because("there is no such sheet yet; it is made a moment after the result");
    Ok(Download::new(name, caller.context.parts.site.read(path).await.ok_or_else(not_yet)?))
}

fn file_name(what: &str, Selection { section, round, .. }: &Selection, extension: &str) -> String {
    let round = round.as_ref().filter(|round| !round.is_empty()).map(|round| format!("round-{round}"));
    let parts: Vec<_> = [Some(what), section.as_deref(), round.as_deref()]
        .into_iter()
        .flatten()
        .filter(|part| !part.is_empty())
        .collect();
    format!("{}.{extension}", as_file_name(&parts.join("-")))
}

impl Download {
    pub fn new(name: &str, bytes: Vec<u8>) -> Self {
        Self { name: name.to_owned(), bytes, remarks: Remarks::default() }
    }
}

impl IntoResponse for Download {
    fn into_response(self) -> Response {
        let Self { name, bytes, remarks } = self;
        let (kind, disposition) = match name.rsplit_once('.').unwrap_or_default().1 {
            "pdf" => ("application/pdf", "inline"),
            "pgn" => ("application/x-chess-pgn; charset=utf-8", "attachment"),
            "csv" => ("text/csv; charset=utf-8", "attachment"),
            // A pairing program's file goes back in the encoding that it came in.
            _ if str::from_utf8(&bytes).is_err() => ("text/plain", "attachment"),
            _ => ("text/plain; charset=utf-8", "attachment"),
        };
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-");
        let Outcome { warnings, notes, .. } = Outcome::of(&[], remarks);
        let remarks: Vec<_> = warnings.into_iter().chain(notes).take(MOST_REMARKS).collect();
        let headers = [
            (header::CONTENT_TYPE.as_str(), kind.to_owned()),
            (header::CONTENT_DISPOSITION.as_str(), format!("{disposition}; filename=\"{name}\"")),
            ("boardkeeper-warnings", BASE64_STANDARD.encode(remarks.join("\n"))),
        ];
        (headers, bytes).into_response()
    }
}
