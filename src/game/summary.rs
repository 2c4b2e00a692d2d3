//! A game in one line, and how the arbiter picks games out of all that were ever played.

use std::collections::BTreeSet;
use std::str::FromStr;

use jiff::{SignedDuration, Zoned};

use super::{Filing, Game, Heading, Score, Termination};
use crate::text::{listed, quoted};

/// Events that play a round this close together are sections of one tournament.
const SAME_DAY: SignedDuration = SignedDuration::from_hours(12);

#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    /// The board on which it is played.
    pub table: u32,
    pub heading: Heading,
    /// `None` for a pairing whose game has not begun.
    pub filing: Option<Filing>,
    pub result: Option<(Score, Termination)>,
}

impl Summary {
    pub fn of(game: &Game) -> Self {
        Self {
            table: game.table(),
            heading: game.heading().clone(),
            filing: game.opening().filing.clone(),
            result: game.ending().map(|ending| (ending.score, ending.termination)),
        }
    }

    pub fn of_pairing(heading: &Heading) -> Self {
        Self { table: heading.board, heading: heading.clone(), filing: None, result: None }
    }

    pub fn id(&self) -> Option<&str> {
        self.filing.as_ref().map(|filing| filing.id.as_str())
    }

    fn began(&self) -> Option<&Zoned> {
        self.filing.as_ref().map(|filing| &filing.began)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    pub event: Option<String>,
    pub round: Option<String>,
}

impl Selection {
    /// Stands for the round of the game that began last.
    pub const LATEST: &str = "latest";

    /// By event, round and board. Every tournament has a round 1, so without an event a round is
    /// that of the events which played it last, as of `now`.
    pub fn pick(&self, mut games: Vec<Summary>, now: &Zoned) -> Vec<Summary> {
        if let Some(event) = &self.event {
            games.retain(|game| game.heading.event.as_str().to_lowercase() == event.trim().to_lowercase());
        }
        let round = match self.round.as_deref() {
            Some(Self::LATEST) => {
                games.iter().max_by_key(|game| game.id()).map(|game| game.heading.round.to_string())
            }
            round => round.map(str::to_owned),
        };
        if let Some(round) = round {
            games.retain(|game| game.heading.is_in_round(&round));
            let time = |game: &Summary| game.began().unwrap_or(now).timestamp();
            let last = games.iter().map(time).max().unwrap_or_default();
            let recent = games.iter().filter(|game| last.duration_since(time(game)) < SAME_DAY);
            let events: BTreeSet<_> = recent.map(|game| game.heading.event.to_string()).collect();
            games.retain(|game| events.contains(game.heading.event.as_str()));
        }
        games.sort_by_cached_key(|game| {
            let (heading, round) = (&game.heading, game.heading.bare_round());
            // By length first, so that round 10 follows round 9.
            let round = (round.len(), round.to_lowercase());
            (
                heading.event.to_string(),
                round,
                heading.board,
                game.id().is_none(),
                game.id().map(str::to_owned),
            )
        });
        games
    }
}

/// How the arbiter names one game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GameName {
    /// Whichever this board has now.
    Board(u32),
    InRound {
        round: String,
        board: u32,
    },
    Id(String),
}

impl GameName {
    /// The one game of a round on a board.
    pub fn find(round: &str, board: u32, games: Vec<Summary>, now: &Zoned) -> Result<Summary, String> {
        let mut games = Selection { event: None, round: Some(round.to_owned()) }.pick(games, now);
        games.retain(|game| game.heading.board == board);
        let place = format!("board {board} in round {}", quoted(round));
        <[_; 1]>::try_from(games).map(|[game]| game).map_err(|games| {
            let name = |game: &Summary| {
                let name = game.id().map_or_else(|| format!("{board} without a round"), str::to_owned);
                format!("{name} for {}", game.heading.pairing())
            };
            match &games.iter().map(name).collect::<Vec<_>>()[..] {
                [] => format!("there is no game on {place}; `boardkeeper results --all` lists the games"),
                names => format!("there are {} games on {place}; give {}", names.len(), listed(names)),
            }
        })
    }
}

impl FromStr for GameName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let in_round = text.rsplit_once('.').and_then(|(round, board)| Some((round, board.parse().ok()?)));
        match (text.parse(), in_round) {
            (Ok(board), _) => Ok(Self::Board(board)),
            (_, Some((round, board))) if !round.is_empty() => {
                Ok(Self::InRound { round: round.to_owned(), board })
            }
            _ if Filing::table_in(&text.to_lowercase()).is_some() => Ok(Self::Id(text.to_lowercase())),
            _ => Err(format!(
                "{} names no game; write a board like 4, a round and board like 2.4, or an id like 20260314-150926-b4",
                quoted(text)
            )),
        }
    }
}

impl std::fmt::Display for GameName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Board(board) => write!(f, "{board}"),
            Self::InRound { round, board } => write!(f, "{round}.{board}"),
            Self::Id(id) => f.write_str(id),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn time(day_and_hour: &str) -> Zoned {
        format!("2026-03-{day_and_hour}:00[UTC]").parse().unwrap()
    }

    /// Last week's open, then two sections of today's, with round 10 paired.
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
            let filing =
                (!began.is_empty()).then(|| Filing { id: format!("{began}-b{board}"), began: time(began) });
            Summary { filing, ..Summary::of_pairing(&Heading { event, round, board, ..Heading::default() }) }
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
                format!("{}/{}/{}", heading.event, heading.bare_round(), heading.board)
            };
            let picked: Vec<_> = selection.pick(games(), &time("14T18")).into_iter().map(place).collect();
            assert_eq!(picked.join(" "), expected, "{selection:?}");
        }
    }

    #[test]
    fn a_round_and_board_name_one_game_or_none() {
        let find = |round, board| GameName::find(round, board, games(), &time("14T18"));
        assert_eq!(find("1", 1).unwrap().id(), Some("13T10-b1"));
        assert_eq!(find("10", 1).unwrap().id(), None);
        assert!(find("9", 1).unwrap_err().contains("14T15-b1 for ? - ? and 14T16-b1"));
        assert!(find("9", 2).unwrap_err().contains("no game on board 2"));
    }

    #[test]
    fn an_id_is_never_a_path() {
        assert_eq!("20260314-150926-B4".parse(), Ok(GameName::Id("20260314-150926-b4".to_owned())));
        for text in ["../x-b4", "/etc-b1", "", ".4", "four"] {
            assert!(text.parse::<GameName>().is_err(), "{text}");
        }
    }
}
