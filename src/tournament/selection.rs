//! How the arbiter picks a round, or a section, out of all the games that were ever played.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Events, Listing, SectionKey};
use crate::game::RoundName;

/// Which games to list. A field that is `None` selects all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selection {
    pub event: Option<String>,
    pub section: Option<String>,
    pub round: Option<String>,
    /// This picks one of several events with the same name, even if it is not the latest.
    pub edition: Option<usize>,
    /// Void games are left out unless this is set.
    pub with_void: bool,
}

impl Selection {
    /// Selects one round of one section of the latest event with its name.
    pub fn of_round(section: SectionKey, round: String) -> Self {
        Self {
            event: Some(section.event),
            section: Some(section.section),
            round: Some(round),
            ..Self::default()
        }
    }

    /// This word stands for the round of the game that began last in each section.
    pub const LATEST: &str = "latest";

    /// Returns the selected games, sorted by event, section, round and table. A round is that of the open
    /// events or, if they have no such round, of those that were closed last.
    pub fn pick<'a>(&self, mut games: Vec<&'a Listing>, events: &Events, now: Timestamp) -> Vec<&'a Listing> {
        let [event, section] =
            [&self.event, &self.section].map(|name| name.as_ref().map(|name| name.trim().to_lowercase()));
        games.retain(|game| {
            (self.with_void || !game.is_void)
                && self
                    .edition
                    .is_none_or(|edition| events.edition(&game.section.event, game.began_at) == edition)
                && event.as_ref().is_none_or(|event| game.section.event == *event)
                && section.as_ref().is_none_or(|section| game.section.section == *section)
        });
        if let Some(round) = &self.round {
            games = in_round(round, games, events, now);
        }
        games.sort_by_cached_key(|game| {
            let edition = events.edition(&game.section.event, game.began_at);
            let round = RoundName { game: Some(game.round.game_number()), ..game.round.clone() };
            (&game.section.event, edition, &game.section.section, round, game.table, game.order())
        });
        games
    }
}

pub(super) fn in_round<'a>(
    round: &str,
    mut games: Vec<&'a Listing>,
    events: &Events,
    now: Timestamp,
) -> Vec<&'a Listing> {
    if round == Selection::LATEST {
        keep_newest_events(&mut games, events);
        keep_latest_rounds(&mut games);
    } else {
        let wanted = RoundName::new(round);
        games.retain(|game| wanted.covers(&game.round));
        keep_newest_events(&mut games, events);
    }
    keep_first_releases_grouping(&mut games, now);
    games
}

fn keep_newest_events(games: &mut Vec<&Listing>, events: &Events) {
    let age = |game: &Listing| game.closed_at(events).map_or((true, None), |closed| (false, Some(closed)));
    let newest = games.iter().map(|game| age(game)).max();
    games.retain(|game| Some(age(game)) == newest);
}

/// Sections go at their own pace, so each has its own latest round. Casual games, which have no round, count
/// only if one of them was the last of all to begin.
fn keep_latest_rounds(games: &mut Vec<&Listing>) {
    let mut latest = BTreeMap::<&str, &Listing>::new();
    for &game in games.iter() {
        let so_far = latest.entry(&game.section.section).or_insert(game);
        if (game.began_at, &game.id) >= (so_far.began_at, &so_far.id) {
            *so_far = game;
        }
    }
    let last_of_all = latest.values().map(|game| game.began_at).max();
    latest.retain(|_, game| !game.round.is_empty() || Some(game.began_at) == last_of_all);
    games.retain(|game| {
        latest.get(game.section.section.as_str()).is_some_and(|last| last.round.round == game.round.round)
    });
}

/// The first release had no command to close an event. It took a round to be that of the event which played
/// it last, and of those that played it within 12 hours of that one. Its games are still grouped so.
fn keep_first_releases_grouping(games: &mut Vec<&Listing>, now: Timestamp) {
    const SAME_DAY: Duration = Duration::from_hours(12);
    let has_old_games = games.iter().any(|game| game.is_grouped_by_date);
    let Some(&newest) = games.iter().max_by_key(|game| game.order()).filter(|_| has_old_games) else {
        return;
    };
    let is_beside_newest = |game: &&&Listing| {
        game.section.event == newest.section.event && newest.order().0 - game.order().0 < SAME_DAY
    };
    // Any game can show that two events were on the same day, as one game's date may be wrong.
    let dates: BTreeSet<_> =
        games.iter().filter(is_beside_newest).map(|game| game.date.unwrap_or(now)).collect();
    let is_same_day = |game: &&&Listing| {
        let date = game.date.unwrap_or(now);
        let nearest = [dates.range(..date).next_back(), dates.range(date..).next()];
        nearest.into_iter().flatten().any(|other| other.duration_since(date).unsigned_abs() < SAME_DAY)
    };
    let events: BTreeSet<_> = games.iter().filter(is_same_day).map(|game| &game.section.event).collect();
    games.retain(|game| !game.is_grouped_by_date || events.contains(&game.section.event));
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::time::Moment;

    pub fn time(day_and_hour: &str) -> Timestamp {
        format!("2026-03-{day_and_hour}:00Z").parse().unwrap()
    }

    fn moment(day_and_hour: &str) -> Moment {
        Moment::from_millis(time(day_and_hour).as_millisecond().unsigned_abs())
    }

    /// Each row has the event, the section, the round, the table and, if the game has begun, when.
    pub fn listings(rows: &[&str], is_grouped_by_date: bool) -> Vec<Listing> {
        let listing = |row: &&str| {
            let [event, section, round, table, began] = row.split('/').collect::<Vec<_>>()[..] else {
                panic!("{row}")
            };
            let began = Some(began).filter(|began| !began.is_empty());
            Listing {
                id: began.map(|began| format!("{began}-b{table}")),
                began_at: began.map(moment),
                section: SectionKey { event: event.to_owned(), section: section.to_owned() },
                round: RoundName::new(round),
                table: table.parse().unwrap(),
                board: table.parse().unwrap(),
                has_event_folder: false,
                is_void: false,
                date: began.map(time),
                is_grouped_by_date: is_grouped_by_date && began.is_some(),
                is_paired: true,
            }
        };
        rows.iter().map(listing).collect()
    }

    /// Last week's tournament and two of today's, in one of which round 10 is paired.
    const TWO_WEEKS: [&str; 8] = [
        "winter//1/1/07T10",
        "winter//2/1/07T15",
        "a//1/2/14T10",
        "a//01/1/13T10",
        "b//1/3/14T11",
        "a//9/1/14T15",
        "a//9/1/14T16",
        "a//10/1/",
    ];

    /// `wanted` has the event, the section and the round, each of which may be left out.
    fn picked(games: &[Listing], events: &Events, wanted: &str) -> String {
        let mut parts = wanted.split('/').map(|part| Some(part.to_owned()).filter(|part| !part.is_empty()));
        let [event, section, round] = [(); 3].map(|()| parts.next().flatten());
        let picked = Selection { event, section, round, ..Selection::default() }.pick(
            games.iter().collect(),
            events,
            time("14T18"),
        );
        let place = |game: &&Listing| {
            format!("{}{}/{}/{}", game.section.event, game.section.section, game.round, game.table)
        };
        picked.iter().map(place).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn the_first_releases_games_keep_their_grouping() {
        for (wanted, expected) in [
            ("//1", "a/1/1 a/1/2 b/1/3"),
            ("Winter//1", "winter/1/1"),
            ("//2", "winter/2/1"),
            ("//latest", "a/9/1 a/9/1"),
            ("A//", "a/1/1 a/1/2 a/9/1 a/9/1 a/10/1"),
            ("//3", ""),
        ] {
            assert_eq!(picked(&listings(&TWO_WEEKS, true), &Events::default(), wanted), expected, "{wanted}");
        }
    }

    #[test]
    fn one_wrong_date_changes_no_selection() {
        let games = listings(&TWO_WEEKS, true);
        for (game, wrong) in [(0, "30T10"), (1, "30T10"), (3, "30T10"), (5, "01T10"), (6, "01T10")] {
            let mut misdated = games.clone();
            (misdated[game].id, misdated[game].date) = (Some(format!("{wrong}-b1")), Some(time(wrong)));
            for wanted in ["//1", "//latest"] {
                let [right, wrong] =
                    [&games, &misdated].map(|games| picked(games, &Events::default(), wanted));
                assert_eq!(wrong, right, "game {game}");
            }
        }
    }

    #[test]
    fn only_a_closing_takes_an_event_out_of_a_round() {
        let (games, mut events) = (listings(&TWO_WEEKS, false), Events::default());
        assert_eq!(picked(&games, &events, "//1"), "a/1/1 a/1/2 b/1/3 winter/1/1");
        events.close("winter", moment("07T20"));
        events.close("a", moment("13T20"));
        assert_eq!(picked(&games, &events, "//1"), "a/1/2 b/1/3");
        assert_eq!(picked(&games, &events, "//2"), "winter/2/1");
    }

    #[test]
    fn each_section_has_its_own_latest_round_and_a_match_is_one_round() {
        let rows =
            ["e///1/14T08", "e/x/1/1/14T09", "e/y/1/1/14T10", "e/x/2/1/14T11", "e/x/2.2/1/14T12", "e/y/2/1/"];
        for (wanted, expected) in
            [("//latest", "ex/2/1 ex/2.2/1 ey/1/1"), ("/Y/2", "ey/2/1"), ("/x/2.1", "ex/2/1")]
        {
            assert_eq!(picked(&listings(&rows, false), &Events::default(), wanted), expected, "{wanted}");
        }
    }
}
