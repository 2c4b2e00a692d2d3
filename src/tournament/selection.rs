//! How the arbiter picks one game, or a round, out of all that were ever played.

use std::collections::BTreeSet;

use jiff::Zoned;
use serde::{Deserialize, Serialize};

use super::summary::{SAME_DAY, Summary};
use crate::game::GameName;
use crate::text::{listed_briefly, quoted};

/// Which games to list. A field that is `None` selects all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selection {
    pub event: Option<String>,
    pub round: Option<String>,
}

impl Selection {
    /// This word stands for the round of the game that began last.
    pub const LATEST: &str = "latest";

    /// Returns the selected games, sorted by event, round and board. Every tournament has a round 1, so
    /// a round without an event means that round of the events which played it most recently.
    pub fn pick(&self, mut games: Vec<Summary>, now: &Zoned) -> Vec<Summary> {
        if let Some(event) = &self.event {
            games.retain(|game| game.heading.event.as_str().to_lowercase() == event.trim().to_lowercase());
        }
        let round = match self.round.as_deref() {
            Some(Self::LATEST) => games
                .iter()
                .max_by_key(|game| (game.began_at, game.id()))
                .map(|game| game.heading.round.to_string()),
            round => round.map(str::to_owned),
        };
        if let Some(round) = round {
            games.retain(|game| crate::game::RoundName::new(&round).covers(&game.heading.round_name()));
            let events = events_that_played_last(&games, now);
            games.retain(|game| events.contains(game.heading.event.as_str()));
        }
        games.sort_by_cached_key(|game| {
            let (heading, round) = (&game.heading, game.heading.round.as_str());
            // Rounds are sorted by length first, so that round 10 follows round 9.
            let round = (round.len(), round.to_lowercase());
            (heading.event.to_string(), round, heading.table, game.order().0, game.id().map(str::to_owned))
        });
        games
    }
}

/// Takes the games of one round. Returns the event of the newest, and the events that played the round
/// on the same day as that event did. Any game can show that, as one game's date may be wrong.
fn events_that_played_last(games: &[Summary], now: &Zoned) -> BTreeSet<String> {
    let Some(newest) = games.iter().max_by_key(|game| game.order()) else {
        return BTreeSet::new();
    };
    let time = |game: &Summary| game.filing.as_ref().map_or(now, |filing| &filing.began).timestamp();
    let is_beside_newest = |game: &&Summary| {
        game.heading.event == newest.heading.event && newest.order().0 - game.order().0 < SAME_DAY
    };
    let times: BTreeSet<_> = games.iter().filter(is_beside_newest).map(time).collect();
    let is_same_day = |game: &&Summary| {
        times.iter().any(|other| other.duration_since(time(game)).unsigned_abs() < SAME_DAY)
    };
    games.iter().filter(is_same_day).map(|game| game.heading.event.to_string()).collect()
}

/// Finds the game that a board had in a round. It is an error if there is none, or more than one.
pub fn find_in_round(round: &str, board: u32, games: Vec<Summary>, now: &Zoned) -> Result<Summary, String> {
    let mut games = Selection { event: None, round: Some(round.to_owned()) }.pick(games, now);
    games.retain(|game| game.heading.table == board);
    let place = format!("board {board} in round {}", quoted(round));
    <[_; 1]>::try_from(games).map(|[game]| game).map_err(|games| {
        let name = |game: &Summary| {
            let name = game.id().map_or_else(|| GameName::Next(game.board()).to_string(), str::to_owned);
            format!("{name} for {}", game.heading.pairing())
        };
        match &games.iter().map(name).collect::<Vec<_>>()[..] {
            [] => format!("there is no game on {place}; `boardkeeper results --all` lists the games"),
            names => {
                let newest_first = listed_briefly(names.iter().rev().cloned());
                format!("there are {} games on {place}; give one of {newest_first}", names.len())
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{Filing, Heading, Setup};
    use crate::time::Moment;

    fn time(day_and_hour: &str) -> Zoned {
        format!("2026-03-{day_and_hour}:00[UTC]").parse().unwrap()
    }

    /// Returns last week's tournament and two sections of today's, in which round 10 is paired.
    fn games() -> Vec<Summary> {
        let rows = [
            ("Winter", "1", 1, "07T10"),
            ("Winter", "2", 1, "07T15"),
            ("A", "1", 2, "14T10"),
            ("A", "01", 1, "13T10"),
            ("B", "1.3", 3, "14T11"),
            ("A", "9", 1, "14T15"),
            ("A", "9", 1, "14T16"),
            ("A", "10", 1, ""),
        ];
        let summary = |(event, round, board, began): (&str, &str, u32, &str)| {
            let (event, round) = (event.parse().unwrap(), round.parse().unwrap());
            let filing = (!began.is_empty()).then(|| Filing {
                id: format!("{began}-b{board}"),
                began: time(began),
                is_grouped_by_date: true,
            });
            let began_at =
                filing.as_ref().map(|filing| filing.began.timestamp().as_millisecond().unsigned_abs());
            let heading = Heading { event, round, table: board, ..Heading::default() };
            let pairing = Summary::of_pairing(Setup { heading, ..Setup::default() });
            Summary { filing, began_at: began_at.map(Moment::from_millis), ..pairing }
        };
        rows.map(summary).into()
    }

    #[test]
    fn a_round_is_the_latest_tournaments() {
        for (event, round, expected) in [
            (None, Some("1"), "A/1/1 A/1/2 B/1/3"),
            (Some("winter"), Some("1"), "Winter/1/1"),
            (None, Some("2"), "Winter/2/1"),
            (None, Some(Selection::LATEST), "A/9/1 A/9/1"),
            (Some("A"), None, "A/1/1 A/1/2 A/9/1 A/9/1 A/10/1"),
            (None, Some("3"), ""),
        ] {
            let selection = Selection { event: event.map(str::to_owned), round: round.map(str::to_owned) };
            let place = |Summary { heading, .. }| {
                format!("{}/{}/{}", heading.event, heading.round.as_str(), heading.table)
            };
            let picked: Vec<_> = selection.pick(games(), &time("14T18")).into_iter().map(place).collect();
            assert_eq!(picked.join(" "), expected, "{selection:?}");
        }
    }

    #[test]
    fn one_wrong_date_changes_no_selection() {
        let picked = |games, round: &str| -> Vec<_> {
            let selection = Selection { event: None, round: Some(round.to_owned()) };
            selection.pick(games, &time("14T18")).into_iter().map(|game| game.began_at).collect()
        };
        for (game, wrong) in [(0, "30T10"), (1, "30T10"), (3, "30T10"), (5, "01T10"), (6, "01T10")] {
            let mut misdated = games();
            misdated[game].filing =
                Some(Filing { id: format!("{wrong}-b1"), began: time(wrong), is_grouped_by_date: true });
            for round in ["1", Selection::LATEST] {
                assert_eq!(picked(misdated.clone(), round), picked(games(), round), "game {game}");
            }
        }
    }

    #[test]
    fn a_round_and_board_name_one_game_or_none() {
        let find = |round, board| find_in_round(round, board, games(), &time("14T18"));
        assert_eq!(find("1", 1).unwrap().id(), Some("13T10-b1"));
        assert_eq!(find("10", 1).unwrap().id(), None);
        assert!(find("9", 1).unwrap_err().contains("14T16-b1 for ? - ? and 14T15-b1"));
        assert!(find("9", 2).unwrap_err().contains("no game on board 2"));
    }
}
