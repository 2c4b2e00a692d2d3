use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Context, anyhow};

use super::boards::BoardList;
use super::games::list_games;
use super::new_game::{key_and_value, options};
use super::seating;
use crate::api::{Command, GameState, PairingView, Target};
use crate::clock::TimeControl;
use crate::config::Bus;
use crate::daemon::frontends::dbus::Client;
use crate::files::{LARGEST_PAIRINGS, TextFile};
use crate::pairings::{self, Colours, Given, Players};
use crate::text::{listed_briefly, quoted};
use crate::tournament::{Pairing, Selection};

/// Give the boards a round's pairings from a file
#[derive(clap::Args)]
pub struct Args {
    /// The pairings: PGN, TRF, a list from Swiss-Manager or a pairing engine, CSV from a spreadsheet, or a table from chess-results.com
    file: PathBuf,
    /// The file that has the names, if the pairings have only start numbers: Swiss-Manager's list of players, or a TRF
    #[arg(long, value_name = "FILE")]
    players: Option<PathBuf>,
    /// Show what would be done, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// If the file has several rounds, use this one. Otherwise, give the games this round, whatever the file or the configuration says
    #[arg(long)]
    round: Option<String>,
    /// If the file has several sections, use this one. Otherwise, put the games in this section
    #[arg(long, value_name = "NAME")]
    section: Option<String>,
    /// Seat the games on these boards, in order, as in 5-8 or 1,3,5-8. Any that are left over are kept with no board
    #[arg(long, value_name = "LIST", num_args = 1)]
    boards: Option<BoardList>,
    /// For a table of team matches that shows no colours: the first team's colour on board 1, white or black, after which they alternate. Write another order like WBBW
    #[arg(long, value_name = "COLOURS")]
    first_team: Option<Colours>,
    /// Use this time control, whatever the file or the configuration says
    #[arg(long, value_name = "CONTROL")]
    time_control: Option<String>,
    /// Set anything that new-game can set for the whole round, such as default_time=30m. You can repeat this option
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    set: Vec<(String, String)>,
}

impl Args {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let flags = [("round", self.round), ("section", self.section), ("time_control", self.time_control)];
        let mut overrides = BTreeMap::from_iter(options(self.set, flags));
        let (named_round, section) = (overrides.remove("round"), overrides.remove("section"));
        if let Some(control) = overrides.get("time_control") {
            control.parse::<TimeControl>().context("--time-control")?;
        }
        let file = TextFile::read(&self.file, LARGEST_PAIRINGS)?;
        let players_file = self.players.map(|path| TextFile::read(&path, LARGEST_PAIRINGS)).transpose()?;
        let players = players_file.as_ref().map(|file| file.check(Players::read(&file.saved))).transpose()?;
        let text = file.saved.with_plain_line_ends();
        let colours = match self.first_team {
            None if pairings::lacks_colours(&text) && io::stdin().is_terminal() => Some(ask_for_colours()?),
            given => given,
        };
        let given = Given {
            round: named_round.as_deref(),
            section: section.as_deref(),
            has_time_control: overrides.contains_key("time_control"),
            players: players.as_ref(),
            colours: colours.as_ref(),
            boards: self.boards.as_ref().map(|list| &list.0[..]),
        };
        let mut round = file.check(pairings::read(&text, given))?;
        round.seats.iter_mut().for_each(|seat| seat.options.extend(overrides.clone()));
        if round.seats.iter().any(|seat| !seat.options.contains_key("round")) {
            round.notes.push(
                "the file names no round, so the round in the configuration is used; give another with --round"
                    .to_owned(),
            );
        }
        let (byes, source) = (round.byes(), Box::new(round.source(&file.saved)));
        let pairings = round.seats.into_iter().map(|seat| Pairing::parse(seat.board, seat.options));
        let command =
            Command::Pair { pairings: pairings.collect::<Result<_, _>>()?, source, dry_run: self.dry_run };
        let client = Client::find(bus).await?;
        let placed: Vec<PairingView> = client.send(Target::Hall, command).await?;
        if !self.dry_run {
            round.notes.extend(other_events_that_are_over(&client, &placed).await?);
        }
        seating::report(placed, &byes, self.dry_run, out)?;
        round.notes.iter().for_each(|text| super::note(text));
        Ok(())
    }
}

fn ask_for_colours() -> anyhow::Result<Colours> {
    loop {
        write!(
            io::stderr(),
            "The table shows no colours. Which has the first team on board 1, white or black? "
        )?;
        let answer = io::stdin()
            .lines()
            .next()
            .ok_or_else(|| anyhow!("no colour was given; give it with --first-team"))??;
        match answer.parse() {
            Ok(colours) => return Ok(colours),
            Err(complaint) => writeln!(io::stderr(), "{complaint}.")?,
        }
    }
}

/// As a first round is seated, returns a note if earlier events have not been closed. Their rounds would be
/// listed with this event's.
async fn other_events_that_are_over(
    client: &Client,
    placed: &[PairingView],
) -> anyhow::Result<Option<String>> {
    let new: Vec<_> =
        placed.iter().filter(|pairing| pairing.seating.is_new()).map(|pairing| &pairing.heading).collect();
    if !new.iter().any(|heading| heading.round_name().number() == Some(1)) {
        return Ok(None);
    }
    let games = list_games(client, Selection { round: Some("1".to_owned()), ..Selection::default() })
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
    Ok((!over.is_empty()).then(|| {
        format!(
            "round 1 now also means that of {}; if that is over, close it with `boardkeeper new-event --keep {}`",
            listed_briefly(over),
            quoted(new[0].event.as_str()),
        )
    }))
}
