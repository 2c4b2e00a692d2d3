//! Reads FIDE's tournament report format, TRF, and writes a round into it.
//!
//! A TRF has a line for each player, with an entry for each round. It has no boards.

mod player_line;
mod report;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use player_line::{Entry, PlayerLine};
pub use report::{PlayedRound, rating_report};
use shakmaty::Color;

use super::field::Field;
use super::fill_in::Results;
use super::{Kept, Round, Row, rounds};
use crate::fault::Fault;
use crate::files::lines_with_ends;
use crate::text::{Label, quoted};
use crate::tournament::{Entrant, FileFormat};

#[derive(Clone)]
pub struct Trf<'a> {
    text: &'a str,
    players: BTreeMap<u32, PlayerLine>,
    /// For each player in a team, this has the player's place in the team's list.
    places_in_teams: BTreeMap<u32, usize>,
}

/// The start numbers of White and Black.
type Pair = [u32; 2];

pub fn looks_like_trf(text: &str) -> bool {
    lines_with_ends(text).any(|(line, _)| {
        line.starts_with("001 ")
            && line.get(4..8).is_some_and(|number| number.trim_start().parse::<u32>().is_ok())
    })
}

impl<'a> Trf<'a> {
    pub fn read(text: &'a str) -> Result<Self, Fault> {
        let mut trf = Self { text, players: BTreeMap::new(), places_in_teams: BTreeMap::new() };
        for ((line, _), number) in
            lines_with_ends(text).zip(1..).filter(|((line, _), _)| line.starts_with("001"))
        {
            let player = PlayerLine::read(line, number).map_err(|message| Fault::on_line(number, message))?;
            if let Some(first) = trf.players.insert(player.start_number, player) {
                let message = format!(
                    "the start number {} is also on line {}; give each player their own",
                    first.start_number, first.line
                );
                return Err(Fault::on_line(number, message));
            }
        }
        for (name, members) in lines_with_ends(text).filter_map(|(line, _)| team(line)) {
            for (place, member) in members.into_iter().enumerate() {
                trf.players.entry(member).and_modify(|player| player.entrant.player.team = name.clone());
                trf.places_in_teams.insert(member, place);
            }
        }
        Ok(trf)
    }

    pub fn has_player(&self, start_number: u32) -> bool {
        self.players.contains_key(&start_number)
    }

    pub fn entrants(&self) -> BTreeMap<u32, Entrant> {
        self.players.iter().map(|(&number, player)| (number, player.entrant.clone())).collect()
    }

    /// Returns the games of the round that is `wanted` or, failing that, of the round that is still to be played.
    pub fn rows(&self, wanted: Option<&str>, round: &mut Round) -> Result<Vec<Row>, Fault> {
        let number = self.pick_round(wanted)?;
        let mut pairs = self.pairs(number)?;
        let points = |player: u32| self.players[&player].points_before(number);
        pairs.sort_by_key(|&(_, pair)| {
            let (most, Reverse(higher_placed)) =
                pair.map(|player| (points(player), Reverse(player))).into_iter().max().unwrap_or_default();
            (Reverse(most), Reverse(points(pair[0]) + points(pair[1])), higher_placed)
        });
        let order = if self.order_by_matches(&mut pairs) {
            "by match, and within each match in the order of the teams' lists"
        } else {
            "by the higher score of each pair, then by the sum of its scores, then by start number"
        };
        round.notes.push(format!(
            "a TRF has no boards, so their order is assumed: {order}; check it against the posted pairings"
        ));
        round.kept = Kept::TheFile(FileFormat::Trf);
        Ok(self.rows_of(number, &pairs, round))
    }

    /// Takes the games of a round in the order of their boards, each with its line.
    pub fn rows_of(&self, number: usize, pairs: &[(usize, Pair)], round: &mut Round) -> Vec<Row> {
        let with_bye =
            |player: &PlayerLine| Entrant { bye: player.entry(number).bye(), ..player.entrant.clone() };
        round.entrants = self.players.values().map(with_bye).collect();
        let (event, site) = (self.header("012"), self.header("022"));
        let row = |(&(line, pair), board): (&(usize, Pair), u32)| {
            let mut row = Row { line, ..Row::default() };
            for (field, text) in [
                (Field::Round, &*number.to_string()),
                (Field::Board, &board.to_string()),
                (Field::Event, event),
                (Field::Site, site),
            ] {
                row.set(field, text);
            }
            for (color, player) in Color::ALL.into_iter().zip(pair) {
                row.set_player(color, &self.players[&player].entrant.player);
            }
            row
        };
        pairs.iter().zip(1..).map(row).collect()
    }

    /// Adds a pairing engine's pairs as the next round. Returns that round's number, and the new text.
    pub fn with_pairs(&self, pairs: impl Iterator<Item = Pair> + Clone) -> Result<(usize, String), Fault> {
        let (last, mut trf) = (self.last_round(|_| true).unwrap_or(0), self.clone());
        let is_in_last_round = |[white, black]: Pair| {
            black == 0 || self.players[&white].entry(last) == Entry::paired(black, Color::White)
        };
        let number = match self.last_round(Entry::is_to_be_played) {
            Some(open) if open == last && pairs.clone().all(is_in_last_round) => open,
            Some(open) if open == last => {
                return Err(Fault::overall(format!(
                    "round {open} of the TRF has other pairings and no results yet; give the TRF that this list was made from"
                )));
            }
            _ => last + 1,
        };
        for [white, black] in pairs {
            let entries = [
                (white, if black == 0 { Entry::BYE } else { Entry::paired(black, Color::White) }),
                (black, Entry::paired(white, Color::Black)),
            ];
            for (player, entry) in entries {
                trf.players.entry(player).and_modify(|player| player.set_entry(number, entry));
            }
        }
        Ok((number, trf.write()))
    }

    pub fn with_results(mut self, round: &str, results: &mut Results) -> Result<String, Fault> {
        let number = self.pick_round(Some(round))?;
        for (_, pair) in self.pairs(number)? {
            let Some(score) = results.take(pair, !self.players[&pair[0]].entry(number).is_to_be_played())
            else {
                continue;
            };
            for (color, player) in Color::ALL.into_iter().zip(pair) {
                self.players.entry(player).and_modify(|player| {
                    player.set_entry(number, player.entry(number).with_score(score, color));
                });
            }
        }
        Ok(self.write())
    }

    fn write(&self) -> String {
        let changed: BTreeMap<_, _> =
            self.players.values().map(|player| (player.line, player.text())).collect();
        let lines = lines_with_ends(self.text).zip(1..);
        lines
            .flat_map(|((line, end), number)| [changed.get(&number).map_or(line, String::as_str), end])
            .collect()
    }

    fn header(&self, code: &str) -> &str {
        lines_with_ends(self.text).find_map(|(line, _)| line.strip_prefix(code)).unwrap_or_default()
    }

    /// Returns the last round in which some player has an opponent, in an entry that passes `test`.
    fn last_round(&self, test: impl Fn(Entry) -> bool) -> Option<usize> {
        let of = |player: &PlayerLine| {
            player.entries().iter().rposition(|&entry| entry.opponent.is_some() && test(entry))
        };
        self.players.values().filter_map(of).max().map(|index| index + 1)
    }

    /// If the file has only one round, that is the one, whatever the arbiter calls it.
    fn pick_round(&self, wanted: Option<&str>) -> Result<usize, Fault> {
        let last = self.last_round(|_| true).unwrap_or(0);
        match wanted {
            Some(_) if last == 1 => Ok(1),
            Some(wanted) if last > 1 => rounds::round_and_board(wanted).0.parse().ok().filter(|round| (1..=last).contains(round)).ok_or_else(|| {
                Fault::overall(format!("this TRF has rounds 1 to {last}, and no round {}; pick one of them with --round", quoted(wanted)))
            }),
            _ => self.last_round(Entry::is_to_be_played).ok_or_else(|| {
                Fault::overall("this TRF has no game that is still to be played; pair the next round and export it again, or give a pairing engine's list with this file as --players")
            }),
        }
    }

    /// Returns the games of a round, each with the line of its White.
    fn pairs(&self, round: usize) -> Result<Vec<(usize, Pair)>, Fault> {
        let mut pairs = Vec::new();
        for (&number, player) in &self.players {
            let Entry { opponent: Some(opponent), colour, .. } = player.entry(round) else {
                continue;
            };
            let theirs = self.players.get(&opponent).map(|other| other.entry(round));
            // A game that was forfeited may have no colours.
            let is_mirrored = theirs.is_some_and(|theirs| {
                theirs.opponent == Some(number) && theirs.colour == colour.map(|own| !own)
            });
            if !is_mirrored || (colour.is_none() && player.entry(round).is_to_be_played()) {
                let message = format!(
                    "in round {round}, player {number} meets player {opponent}, but the two lines do not give each other with opposite colours; export the TRF again"
                );
                return Err(Fault::on_line(player.line, message));
            }
            pairs.extend((colour == Some(Color::White)).then_some((player.line, [number, opponent])));
        }
        Ok(pairs)
    }

    /// If the games are team matches, puts those of each match together, and returns true.
    fn order_by_matches(&self, pairs: &mut [(usize, Pair)]) -> bool {
        let teams = |pair: Pair| {
            BTreeSet::from(pair.map(|player| self.players[&player].entrant.player.team.as_str()))
        };
        let mut matches = BTreeMap::new();
        for (index, &(_, pair)) in pairs.iter().enumerate() {
            matches.entry(teams(pair)).or_insert_with(Vec::new).push(index);
        }
        let are_matches =
            matches.iter().all(|(teams, games)| teams.len() == 2 && !teams.contains("") && games.len() > 1);
        if are_matches {
            pairs.sort_by_key(|&(_, pair)| {
                (
                    matches[&teams(pair)][0],
                    pair.iter().filter_map(|player| self.places_in_teams.get(player)).sum::<usize>(),
                )
            });
        }
        are_matches
    }
}

/// Reads a team's name and the start numbers of its players, from a line of either edition of the format.
fn team(line: &str) -> Option<(Label, Vec<u32>)> {
    let (name, first_member) = match line.get(..3)? {
        "013" => (4..36, 36),
        "310" => (8..40, 73),
        _ => return None,
    };
    let part = |skipped: usize, length: usize| line.chars().skip(skipped).take(length).collect::<String>();
    let members =
        part(first_member, usize::MAX).split_whitespace().filter_map(|number| number.parse().ok()).collect();
    Some((Label::from_stored(&part(name.start, name.len())), members))
}
