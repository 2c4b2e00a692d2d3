//! Writes all the rounds of an event as one TRF, for rating.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;
use shakmaty::Color;

use super::player_line::{Entry, PlayerLine};
use crate::api::GameView;
use crate::game::{Player, Score};
use crate::text::{Label, listed_briefly, or_blank};
use crate::tournament::{Bye, Entrant, RoundSource};

const MOST_PLAYERS: usize = 9999;

pub struct PlayedRound {
    /// There is at least one game.
    pub games: Vec<GameView>,
    pub source: RoundSource,
}

/// Returns the TRF, and a sentence for each thing that the arbiter must check.
pub fn rating_report(rounds: &[PlayedRound]) -> Result<(String, Vec<String>), String> {
    let entrants = entrants(rounds);
    if entrants.len() > MOST_PLAYERS {
        return Err(format!(
            "a TRF can have at most {MOST_PLAYERS} players; choose one section with --section"
        ));
    }
    let (mut lines, mut warnings) = (numbered(&entrants), Vec::from_iter(missing_rounds(rounds)));
    warnings.extend(shared_start_numbers(&entrants));
    for (round, column) in rounds.iter().zip(1..) {
        let mut entries = entries(round, &lines, &mut warnings)?;
        for line in &mut lines {
            let bye = round
                .source
                .entrants
                .iter()
                .find(|entrant| entrant.player.is(&line.entrant.player))
                .and_then(|entrant| entrant.bye);
            let entry =
                entries.remove(&line.start_number).unwrap_or(Entry::for_bye(bye.unwrap_or(Bye::NoPoint)));
            line.set_entry(column, entry);
        }
    }
    let points = |line: &PlayerLine| line.points_before(rounds.len() + 1);
    lines.sort_by_key(|line| (Reverse(points(line)), line.start_number));
    lines.iter_mut().zip(1..).for_each(|(line, rank)| line.set_rank(rank));
    lines.sort_by_key(|line| line.start_number);
    let all = header(rounds, &lines)
        .into_iter()
        .chain(lines.iter().map(PlayerLine::text))
        .chain(teams(rounds, &lines));
    Ok((all.map(|line| line + "\r\n").collect(), warnings))
}

/// Returns each player once, with the details that the latest round has for them.
fn entrants(rounds: &[PlayedRound]) -> Vec<Entrant> {
    let mut all = Vec::<Entrant>::new();
    for round in rounds {
        let with_details = |player: &Player| {
            // A name may have been corrected since the file was read, so the start number is tried too.
            let is_theirs = |other: &&Entrant| {
                other.player.is(player)
                    || (player.start_number.is_some() && other.player.start_number == player.start_number)
            };
            Entrant {
                player: player.clone(),
                ..round.source.entrants.iter().find(is_theirs).cloned().unwrap_or_default()
            }
        };
        let players = round
            .games
            .iter()
            .flat_map(|game| game.heading.players.iter())
            .filter(|player| !player.name.is_empty());
        let byes = round.source.entrants.iter().filter(|entrant| entrant.bye.is_some()).cloned();
        for entrant in byes.chain(players.map(with_details)) {
            match all.iter_mut().find(|known| known.player.is(&entrant.player)) {
                Some(known)
                    if entrant.player.start_number.is_some()
                        || known.player.start_number.is_none() && entrant.bye.is_none() =>
                {
                    *known = entrant;
                }
                Some(_) => {}
                None => all.push(entrant),
            }
        }
    }
    all
}

/// Players are known by their names and ids, because a late entry can change the start numbers. So a name that was
/// corrected in a later round makes a second player, and their start number is the only sign of that.
fn shared_start_numbers(entrants: &[Entrant]) -> Vec<String> {
    let mut first_with = BTreeMap::new();
    let shared = entrants.iter().filter_map(|Entrant { player, .. }| {
        let (number, name) = (player.start_number?, &player.name);
        let other = first_with.insert(number, name)?;
        Some(format!(
            "{other} and {name} both have the start number {number}, so all players are numbered anew; if they are \
             one player, correct the name in the earlier games with `boardkeeper edit`"
        ))
    });
    shared.collect()
}

/// The players keep the pairing program's start numbers if all have their own. Otherwise they are numbered by rating.
fn numbered(entrants: &[Entrant]) -> Vec<PlayerLine> {
    let own: BTreeMap<_, _> =
        entrants.iter().filter_map(|entrant| Some((entrant.player.start_number?, entrant))).collect();
    if own.len() == entrants.len() && own.keys().all(|&number| number as usize <= MOST_PLAYERS) {
        return own.into_iter().map(|(number, entrant)| PlayerLine::new(number, entrant)).collect();
    }
    let mut ranked: Vec<_> = entrants.iter().collect();
    ranked.sort_by_key(|entrant| {
        (Reverse(entrant.player.rating.map(|rating| rating.points)), entrant.player.name.key())
    });
    ranked.into_iter().zip(1..).map(|(entrant, number)| PlayerLine::new(number, entrant)).collect()
}

/// Returns the entry of each player who had a game in this round, by start number.
fn entries(
    round: &PlayedRound,
    lines: &[PlayerLine],
    warnings: &mut Vec<String>,
) -> Result<BTreeMap<u32, Entry>, String> {
    let number_of = |player: &Player| {
        lines.iter().find(|line| line.entrant.player.is(player)).map(|line| line.start_number)
    };
    let mut entries = BTreeMap::new();
    for game in &round.games {
        let (players, name) = (&game.heading.players, game.heading.pairing_and_round());
        if game.score() == Score::Unfinished {
            warnings.push(format!("{name} has no result yet"));
        }
        for color in Color::ALL {
            let Some(own) = number_of(&players[color]) else {
                continue;
            };
            let paired = Entry { opponent: number_of(&players[!color]), ..Entry::paired(own, color) };
            let entry = paired.with_score(game.score(), color);
            if entries.insert(own, if game.is_armageddon { entry.unrated() } else { entry }).is_some() {
                let player = &players[color].name;
                return Err(format!(
                    "{player} has another game in the round of {name}; void one of them, or give it another round with edit"
                ));
            }
        }
    }
    Ok(entries)
}

fn missing_rounds(rounds: &[PlayedRound]) -> Option<String> {
    const MOST_ROUNDS: u32 = 100;
    let played: BTreeSet<_> =
        rounds.iter().filter_map(|round| round.games[0].heading.round_name().number()).collect();
    let missing = listed_briefly(
        (1..*played.last()?.min(&MOST_ROUNDS))
            .filter(|round| !played.contains(round))
            .map(|round| round.to_string()),
    );
    (!missing.is_empty())
        .then(|| format!("there are no games of round {missing}, so the later rounds have moved up"))
}

fn header(rounds: &[PlayedRound], players: &[PlayerLine]) -> Vec<String> {
    let date_of = |round: &PlayedRound| round.games.iter().filter_map(|game| game.heading.date).min();
    let written = |date: Option<Date>, format: &str| or_blank(date.map(|date| date.strftime(format)));
    let heading = rounds.last().map(|round| round.games[0].heading.clone()).unwrap_or_default();
    let name = format!("{} {}", heading.event, heading.section);
    let dates: Vec<_> =
        rounds.iter().map(|round| format!("{:8}", written(date_of(round), "%y/%m/%d"))).collect();
    let fields = [
        ("012", name.trim().to_owned()),
        ("022", heading.site.to_string()),
        ("042", written(rounds.iter().filter_map(date_of).min(), "%Y/%m/%d")),
        ("052", written(rounds.iter().filter_map(date_of).max(), "%Y/%m/%d")),
        ("062", players.len().to_string()),
        ("072", players.iter().filter(|line| line.entrant.player.rating.is_some()).count().to_string()),
        ("102", heading.arbiter.to_string()),
        // Each round's date stands above the players' entries for that round.
        ("132", format!("{:87}{}", "", dates.join("  "))),
        ("142", rounds.len().to_string()),
    ];
    fields
        .into_iter()
        .filter(|(_, text)| !text.trim().is_empty())
        .map(|(code, text)| format!("{code} {text}"))
        .collect()
}

/// In an individual event a player's team is only their club, so it gets no line.
fn teams(rounds: &[PlayedRound], players: &[PlayerLine]) -> Vec<String> {
    let has_matches =
        rounds.iter().flat_map(|round| &round.games).any(|game| game.heading.match_number.is_some());
    let mut teams = BTreeMap::<&str, Vec<String>>::new();
    for line in players.iter().filter(|line| has_matches && line.entrant.player.team != Label::default()) {
        teams.entry(line.entrant.player.team.as_str()).or_default().push(format!("{:4}", line.start_number));
    }
    teams.into_iter().map(|(name, members)| format!("013 {name:32.32}{}", members.join(" "))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_changes_between_rounds_gets_a_warning() {
        let warnings = |names: [&str; 2]| {
            let round = |name: &str| {
                let player =
                    Player { name: name.parse().unwrap(), start_number: Some(1), ..Player::default() };
                let entrants = vec![Entrant { player, bye: Some(Bye::HalfPoint), ..Entrant::default() }];
                PlayedRound { games: Vec::new(), source: RoundSource { file: None, entrants } }
            };
            shared_start_numbers(&entrants(&names.map(round))).concat()
        };
        assert_eq!(warnings(["Oak", "OAK"]), "");
        assert!(warnings(["Oak", "Oake"]).starts_with("Oak and Oake both have the start number 1"));
    }
}
