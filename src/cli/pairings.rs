use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;

use super::hall::{field, in_runs, players};
use super::new_game::{control_in_words, key_and_value, options};
use crate::clock::TimeControl;
use crate::config::Bus;
use crate::daemon::frontends::dbus::{Client, Record};
use crate::pairings::Given;
use crate::text::{capitalised, counted};
use crate::{files, pairings};

/// Seat a round from a pairing program's PGN or a spreadsheet's CSV
#[derive(clap::Args)]
pub struct Args {
    /// The pairings
    file: PathBuf,
    /// Only say what would be done
    #[arg(long)]
    dry_run: bool,
    /// The round to pick from a file of several, or else the round in place of the file's or the configuration's
    #[arg(long)]
    round: Option<String>,
    /// The time control, in place of the file's or the configuration's
    #[arg(long, value_name = "CONTROL")]
    time_control: Option<String>,
    /// Any other option of new-game for the whole round, such as default_time=30m; may be repeated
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
                "the file names no round, so the configuration's is taken; give another with --round"
                    .to_owned(),
            );
        }
        let placed = Client::find(bus).await?.pair(round.seats, self.dry_run).await?;

        let (kept, placed): (Vec<_>, Vec<_>) =
            placed.into_iter().partition(|pairing| field(pairing, "outcome") == "kept");
        for alike in placed.chunk_by(|one, other| terms(one) == terms(other)) {
            writeln!(out, "{}.", terms(&alike[0]))?;
            alike.iter().try_for_each(|pairing| writeln!(out, "  {}", line(pairing)))?;
        }
        round.byes.iter().try_for_each(|name| writeln!(out, "Bye: {name}"))?;
        for pairing in &kept {
            writeln!(
                out,
                "Board {} is not in the file, and keeps {}.",
                field(pairing, "board"),
                players(pairing)
            )?;
        }
        let count =
            |outcome| placed.iter().filter(|pairing| field(pairing, "outcome") == outcome).count() as u64;
        let (seated, waiting) = (counted(count("seated"), "game"), count("waiting"));
        if self.dry_run {
            writeln!(
                out,
                "Dry run: {seated} would be seated, and {waiting} would wait. Nothing has changed."
            )?;
        } else {
            writeln!(out, "{seated} seated, {waiting} waiting.")?;
        }

        let again = placed.iter().filter(|pairing| !field(pairing, "follows").is_empty());
        let again: Vec<_> = again.filter_map(|pairing| field(pairing, "board").parse().ok()).collect();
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

/// `Winter Open, round 5: 90 minutes`
fn terms(pairing: &Record) -> String {
    let round = match field(pairing, "round") {
        "" => "no round".to_owned(),
        round => format!("round {round}"),
    };
    let place = match field(pairing, "event") {
        "" => capitalised(&round),
        event => format!("{event}, {round}"),
    };
    format!("{place}: {}", control_in_words(field(pairing, "time_control")))
}

fn line(pairing: &Record) -> String {
    let outcome = match field(pairing, "outcome") {
        "waiting" => "; waits behind the game in progress",
        "unchanged" => "; paired already",
        "begun" => "; has begun already, and is left alone",
        _ => "",
    };
    let replaced =
        Some(field(pairing, "replaces")).filter(|old| !old.is_empty()).map(|old| format!("; replaces {old}"));
    format!(
        "Board {}: {}{outcome}{}",
        field(pairing, "board"),
        players(pairing),
        replaced.unwrap_or_default()
    )
}
