use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;

use super::boards::in_runs;
use super::games::players;
use super::new_game::{key_and_value, options};
use crate::api::{Command, PairingView, Target};
use crate::clock::TimeControl;
use crate::config::Bus;
use crate::daemon::frontends::dbus::Client;
use crate::pairings::Given;
use crate::text::{capitalised, counted};
use crate::tournament::{Pairing, Seating};
use crate::{files, pairings};

/// Give the boards a round's pairings from a file
#[derive(clap::Args)]
pub struct Args {
    /// The pairings, as PGN from a pairing program or as CSV from a spreadsheet
    file: PathBuf,
    /// Show what would be done, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// If the file has several rounds, use this one. Otherwise, give the games this round, whatever the file or the configuration says
    #[arg(long)]
    round: Option<String>,
    /// Use this time control, whatever the file or the configuration says
    #[arg(long, value_name = "CONTROL")]
    time_control: Option<String>,
    /// Set anything that new-game can set for the whole round, such as default_time=30m. You can repeat this option
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    set: Vec<(String, String)>,
}

impl Args {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let mut overrides: BTreeMap<_, _> =
            options(self.set, [("round", self.round), ("time_control", self.time_control)])
                .into_iter()
                .collect();
        let named_round = overrides.remove("round");
        let given =
            Given { round: named_round.as_deref(), has_time_control: overrides.contains_key("time_control") };
        if let Some(control) = overrides.get("time_control") {
            control.parse::<TimeControl>().context("--time-control")?;
        }
        let mut round =
            files::parse(&self.file, files::LARGEST_PAIRINGS, |text| pairings::read(text, given))?;
        round.seats.iter_mut().for_each(|seat| seat.options.extend(overrides.clone()));
        if round.seats.iter().any(|seat| !seat.options.contains_key("round")) {
            round.notes.push(
                "the file names no round, so the round in the configuration is used; give another with --round"
                    .to_owned(),
            );
        }
        let pairings = round.seats.into_iter().map(|seat| Pairing::parse(seat.board, seat.options));
        let command = Command::Pair { pairings: pairings.collect::<Result<_, _>>()?, dry_run: self.dry_run };
        let placed: Vec<PairingView> = Client::find(bus).await?.send(Target::Hall, command).await?;

        let (kept, placed): (Vec<_>, Vec<_>) =
            placed.into_iter().partition(|pairing| pairing.seating == Seating::Kept);
        for alike in placed.chunk_by(|one, other| terms(one) == terms(other)) {
            writeln!(out, "{}.", terms(&alike[0]))?;
            alike.iter().try_for_each(|pairing| writeln!(out, "  {}", line(pairing)))?;
        }
        round.byes.iter().try_for_each(|name| writeln!(out, "Bye: {name}"))?;
        for pairing in &kept {
            writeln!(
                out,
                "Board {} is not in the file, and keeps {}.",
                pairing.heading.table,
                players(&pairing.heading)
            )?;
        }
        let count = |outcome| placed.iter().filter(|pairing| pairing.seating == outcome).count() as u64;
        let (seated, waiting) = (counted(count(Seating::Seated), "game"), count(Seating::Waiting));
        if self.dry_run {
            writeln!(
                out,
                "Dry run: {seated} would be seated, and {waiting} would wait. Nothing has changed."
            )?;
        } else {
            writeln!(out, "{seated} seated, {waiting} waiting.")?;
        }

        let again = placed.iter().filter(|pairing| pairing.follows.is_some());
        let again: Vec<_> = again.map(|pairing| pairing.heading.table).collect();
        if !again.is_empty() {
            round.notes.push(format!(
                "this is a second game of the same round on board {}; if it is the next round, give --round",
                in_runs(&again)
            ));
        }
        round.notes.iter().for_each(|text| super::note(text));
        Ok(())
    }
}

/// Writes what pairings usually share, as in `Winter Open, round 5: 90 minutes`.
fn terms(pairing: &PairingView) -> String {
    let round = match pairing.heading.round.as_str() {
        "" => "no round".to_owned(),
        round => format!("round {round}"),
    };
    let place = match pairing.heading.event.as_str() {
        "" => capitalised(&round),
        event => format!("{event}, {round}"),
    };
    format!("{place}: {}", pairing.time_control.in_words())
}

fn line(pairing: &PairingView) -> String {
    let outcome = match pairing.seating {
        Seating::Waiting => "; waits behind the game in progress",
        Seating::Unchanged => "; paired already",
        Seating::Begun => "; has begun already, and is left alone",
        Seating::Seated | Seating::Kept => "",
    };
    let replaced = pairing.replaces.as_ref().map(|old| format!("; replaces {old}"));
    format!(
        "Board {}: {}{outcome}{}",
        pairing.heading.table,
        players(&pairing.heading),
        replaced.unwrap_or_default()
    )
}
