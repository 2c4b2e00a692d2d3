//! Reads a round from the arbiter's files, and seats it.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use anyhow::Context;

use super::games::list_games;
use super::typed::BoardList;
use super::{Remarks, Sender, seating};
use crate::api::{Command, GameState, PairingView, Target};
use crate::clock::TimeControl;
use crate::files::TextFile;
use crate::pairings::{self, Colours, Given, Players};
use crate::text::{listed_briefly, quoted};
use crate::tournament::{Pairing, RoundSource, Selection};

/// A file of pairings, with all that the arbiter has said about it.
pub struct PairingFiles {
    pub file: TextFile,
    /// This file has the names, if the pairings have only start numbers.
    pub players: Option<TextFile>,
    pub colours: Option<Colours>,
    pub boards: Option<BoardList>,
    /// These are given to every game, whatever the file says. They have the keys of a new game.
    pub options: BTreeMap<String, String>,
}

pub struct ReadRound {
    pairings: Vec<Pairing>,
    source: RoundSource,
    byes: Vec<String>,
    notes: Vec<String>,
}

impl PairingFiles {
    pub fn read(self) -> anyhow::Result<ReadRound> {
        let Self { file, players, colours, boards, mut options } = self;
        let (named_round, section) = (options.remove("round"), options.remove("section"));
        if let Some(control) = options.get("time_control") {
            control.parse::<TimeControl>().context("--time-control")?;
        }
        let players = players.as_ref().map(|file| file.check(Players::read(&file.saved))).transpose()?;
        let given = Given {
            round: named_round.as_deref(),
            section: section.as_deref(),
            has_time_control: options.contains_key("time_control"),
            players: players.as_ref(),
            colours: colours.as_ref(),
            boards: boards.as_ref().map(|list| &list.0[..]),
        };
        let mut round = file.check(pairings::read(&file.saved.with_plain_line_ends(), given))?;
        round.seats.iter_mut().for_each(|seat| seat.options.extend(options.clone()));
        if round.seats.iter().any(|seat| !seat.options.contains_key("round")) {
            round.notes.push(
                "the file names no round, so the round in the configuration is used; give another with --round"
                    .to_owned(),
            );
        }
        let (byes, source) = (round.byes(), round.source(&file.saved));
        let pairings = round.seats.into_iter().map(|seat| Pairing::parse(seat.board, seat.options));
        Ok(ReadRound { pairings: pairings.collect::<Result<_, _>>()?, source, byes, notes: round.notes })
    }
}

impl ReadRound {
    /// Seats the round and reports on it. With `dry_run`, it only reports what it would do.
    pub async fn seat(
        &self,
        hall: &impl Sender,
        dry_run: bool,
        out: &mut impl Write,
        remarks: &mut Remarks,
    ) -> anyhow::Result<()> {
        let command =
            Command::Pair { pairings: self.pairings.clone(), source: Box::new(self.source.clone()), dry_run };
        let placed: Vec<PairingView> = hall.send(Target::Hall, command).await?;
        let other_events =
            if dry_run { None } else { other_events_that_are_over(hall, &placed, remarks).await };
        seating::report(placed, &self.byes, dry_run, out, remarks)?;
        remarks.notes.extend(self.notes.iter().cloned().chain(other_events));
        Ok(())
    }
}

/// As a first round is seated, returns a note if earlier events have not been closed. Their rounds would be
/// listed with this event's.
async fn other_events_that_are_over(
    hall: &impl Sender,
    placed: &[PairingView],
    remarks: &mut Remarks,
) -> Option<String> {
    let new: Vec<_> =
        placed.iter().filter(|pairing| pairing.seating.is_new()).map(|pairing| &pairing.heading).collect();
    if !new.iter().any(|heading| heading.round_name().number() == Some(1)) {
        return None;
    }
    let games = list_games(hall, Selection { round: Some("1".to_owned()), ..Selection::default() }, remarks)
        .await
        .unwrap_or_default();
    let is_going_on = |event| {
        new.iter().any(|heading| heading.event == event)
            || games.iter().any(|game| game.heading.event == event && game.state() != GameState::Finished)
    };
    let over: BTreeSet<_> = games
        .iter()
        .filter(|game| !is_going_on(game.heading.event.clone()))
        .map(|game| quoted(game.heading.event.as_str()))
        .collect();
    (!over.is_empty()).then(|| {
        format!(
            "round 1 now also means that of {}; if that is over, close it with `boardkeeper new-event --keep {}`",
            listed_briefly(over),
            quoted(new[0].event.as_str()),
)
})
}
