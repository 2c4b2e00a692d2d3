//! Writes results in the formats of pairing programs and of rating officers.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::{Context, anyhow, bail, ensure};

use super::games::{list_games, round_in_words};
use super::{Remarks, Sender};
use crate::api::{Command, GameView, Target};

use crate::pairings::{self, PlayedRound};
use crate::text::listed_briefly;
use crate::tournament::{FileFormat, RoundSource, SectionKey, Selection};

/// Writes the file that seated a round, with the results filled in.
pub async fn round(
    hall: &impl Sender,
    selection: Selection,
    format: FileFormat,
    out: &mut impl Write,
    remarks: &mut Remarks,
) -> anyhow::Result<()> {
    let mut rounds = rounds(hall, list_games(hall, selection, remarks).await?).await?;
    ensure!(!rounds.is_empty(), "no round has been seated");
    // The tie-breaks of a knock-out match are in no file.
    if rounds.iter().any(|round| round.source.file.is_some()) {
        rounds.retain(|round| {
            round.source.file.is_some() || round.games[0].heading.round_name().game_number() == 1
        });
    }
    let [PlayedRound { games, source }] = &rounds[..] else {
        let names = listed_briefly(rounds.iter().map(|round| name_of(&round.games[0])));
        bail!(
            "one file holds one round of one section, and these are {names}; choose one with --section, --event or --round"
        );
    };
    let file = match &source.file {
        Some(file) if file.format == format => file,
        Some(file) => bail!(
            "{} was seated from another kind of file; give --format {}",
            name_of(&games[0]),
            file.format
        ),
        None => bail!(
            "{} was not seated from a {format} file, so there is none to fill in; `boardkeeper export --format trf` \
             writes a TRF of the whole event",
            name_of(&games[0])
        ),
    };
    let (bytes, warnings) = pairings::fill_in(file, games)
        .map_err(|fault| anyhow!("the file that seated the round: {}", fault.message))?;
    remarks.warnings.extend(warnings);
    Ok(out.write_all(&bytes)?)
}

/// Writes all the rounds of one section of one event as a TRF.
pub async fn event(
    hall: &impl Sender,
    selection: Selection,
    out: &mut impl Write,
    remarks: &mut Remarks,
) -> anyhow::Result<()> {
    let latest = Selection { round: Some(Selection::LATEST.to_owned()), ..selection };
    let mut games = list_games(hall, latest.clone(), remarks).await?;
    // If a casual game was the last to begin, the event is known by its first round instead.
    if games.iter().all(|game| game.heading.round.is_empty()) {
        games = list_games(hall, Selection { round: Some("1".to_owned()), ..latest }, remarks).await?;
    }
    games.retain(|game| !game.heading.round.is_empty());
    let section_of = |game: &GameView| (SectionKey::of(&game.heading), game.edition);
    let own = section_of(games.first().context("no round has been seated")?);
    if games.iter().any(|game| section_of(game) != own) {
        let names = listed_briefly(games.iter().map(name_of).collect::<BTreeSet<_>>());
        bail!(
            "a TRF holds one section of one event, and there are {names}; choose one with --section or --event"
        );
    }
    let whole = Selection {
        event: Some(own.0.event.clone()),
        section: Some(own.0.section.clone()),
        ..Selection::default()
    };
    let mut games = list_games(hall, whole, remarks).await?;
    games.retain(|game| section_of(game) == own && !game.heading.round.is_empty());
    let (text, warnings) =
        pairings::rating_report(&rounds(hall, games).await?).map_err(|reason| anyhow!(reason))?;
    remarks.warnings.extend(warnings);
    Ok(write!(out, "{text}")?)
}

/// Takes games in the order of their rounds.
async fn rounds(hall: &impl Sender, games: Vec<GameView>) -> anyhow::Result<Vec<PlayedRound>> {
    let mut rounds = Vec::new();
    for games in games.chunk_by(|one, other| one.round_id() == other.round_id()) {
        let source: Box<RoundSource> =
            hall.send(Target::Hall, Command::GetSource(games[0].round_id())).await?;
        rounds.push(PlayedRound { games: games.to_vec(), source: *source });
    }
    Ok(rounds)
}

fn name_of(GameView { heading, .. }: &GameView) -> String {
    format!("\"{}\"", round_in_words(&heading.event, &heading.section, &heading.round))
}
