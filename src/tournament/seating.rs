//! Decides what each pairing of a round does to its board. A round is seated whole or not at all.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Summary;
use super::history::{History, is_game_of, is_same_round};
use crate::game::{GameOptions, Heading, OptionSet, Setup};
use crate::text::listed_briefly;
use crate::time::Moment;

/// One game of a round, as the arbiter asks for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pairing {
    pub board: u32,
    pub options: GameOptions,
}

impl Pairing {
    /// Takes the options as key and value text.
    pub fn parse(
        board: u32,
        options: impl IntoIterator<Item = (String, String)>,
    ) -> Result<Self, SeatingError> {
        let options = GameOptions::parse(options).map_err(|reason| SeatingError::on_board(board, &reason))?;
        Ok(Self { board, options })
    }
}

/// What happens to a pairing when its round is seated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Seating {
    Seated,
    /// The pairing waits until the game in progress has ended.
    Waiting,
    /// The board already has exactly this pairing.
    Unchanged,
    /// The pairing's game has already begun, and is left alone.
    Begun,
    /// The board is not in the round, and keeps an earlier pairing.
    Kept,
}

impl Seating {
    /// Whether the board must be given the pairing.
    pub fn is_new(self) -> bool {
        matches!(self, Self::Seated | Self::Waiting)
    }
}

pub struct Placement {
    pub setup: Setup,
    pub seating: Seating,
    /// The pairing, not yet begun, that this one replaces.
    pub replaces: Option<Heading>,
    /// The board's last game, if that was in the same round.
    pub follows: Option<Heading>,
}

impl Placement {
    /// Describes the pairing that stays on a board which is not in the round.
    pub fn kept(setup: Setup) -> Self {
        Self { setup, seating: Seating::Kept, replaces: None, follows: None }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0}. Nothing has changed")]
pub struct SeatingError(String);

impl SeatingError {
    fn on_board(board: u32, reason: &str) -> Self {
        Self(format!("board {board}: {reason}"))
    }
}

pub fn no_such_boards(numbers: &[u32]) -> String {
    let boards = listed_briefly(numbers.iter().map(|number| format!("no board {number}")));
    format!("there is {boards}; `boardkeeper status` lists the boards")
}

/// The games that a round is to have, and what has already been played of it.
pub struct SeatingPlan {
    setups: Vec<Setup>,
    history: History,
}

impl SeatingPlan {
    /// `defaults` has the settings of each of the hall's boards, and `games` is every game that the hall
    /// has. `lot` is the Chess960 position for pairings that ask for a random one.
    pub fn new(
        pairings: &[Pairing],
        defaults: &BTreeMap<u32, Setup>,
        games: Vec<Summary>,
        lot: u32,
        now: Moment,
    ) -> Result<Self, SeatingError> {
        check_boards(pairings, defaults)?;
        let set_up = |Pairing { board, options }: &Pairing| {
            let setup = options.over(&defaults[board], lot);
            Ok(Setup { arranged: true, ..setup.map_err(|reason| SeatingError::on_board(*board, &reason))? })
        };
        let mut setups = pairings.iter().map(set_up).collect::<Result<Vec<_>, SeatingError>>()?;
        let headings: Vec<_> = setups.iter().map(|setup| &setup.heading).collect();
        let history = History::new(games, &headings, now);

        // A round of Chess960 is played from one position, however often its file is given.
        let by_lot =
            setups.iter_mut().zip(pairings).filter(|(_, pairing)| pairing.options.asks_for_random_position());
        let by_lot: Vec<_> = by_lot.map(|(setup, _)| setup).collect();
        if let Some(drawn) = by_lot.iter().find_map(|setup| history.chess960_position(&setup.heading)) {
            for setup in by_lot {
                setup.rules.start_position = Some(drawn.clone());
            }
        }
        Ok(Self { setups, history })
    }

    /// Takes the last game and the next pairing of each board, in the order of the round's pairings.
    pub fn place(
        self,
        boards: impl IntoIterator<Item = (Option<Summary>, Option<Setup>)>,
    ) -> Result<Vec<Placement>, SeatingError> {
        let Self { setups, history } = self;
        let placements: Vec<_> = setups
            .into_iter()
            .zip(boards)
            .map(|(setup, (last, next))| place(setup, last, next, &history))
            .collect();
        let unplayed = placements.iter().find(|placement| placement.seating.is_new());
        if let Some((Placement { setup: Setup { heading, .. }, .. }, later)) =
            unplayed.zip(history.later_round())
        {
            return Err(SeatingError(format!(
                "these pairings were seated before and round {later} has begun since, but board {} has no game {}; \
                 to play that game now, use new-game, or if this is another tournament, name it with --set event=NAME",
                heading.table,
                heading.pairing_and_round(),
            )));
        }
        Ok(placements)
    }
}

fn check_boards(pairings: &[Pairing], known: &BTreeMap<u32, Setup>) -> Result<(), SeatingError> {
    let mut named = BTreeSet::new();
    if let Some(Pairing { board, .. }) = pairings.iter().find(|pairing| !named.insert(pairing.board)) {
        return Err(SeatingError(format!("board {board} is named twice; give each game its own board")));
    }
    let unknown: Vec<_> = named.into_iter().filter(|board| !known.contains_key(board)).collect();
    if unknown.is_empty() { Ok(()) } else { Err(SeatingError(no_such_boards(&unknown))) }
}

fn place(setup: Setup, last: Option<Summary>, next: Option<Setup>, history: &History) -> Placement {
    let seating = match &last {
        _ if history.has_begun(&setup.heading) => Seating::Begun,
        // The game may have begun while the disk was being read, or be too old for the history to count.
        Some(game) if is_game_of(game, &setup.heading) => Seating::Begun,
        _ if next.as_ref() == Some(&setup) => Seating::Unchanged,
        Some(game) if game.result.is_none() => Seating::Waiting,
        _ => Seating::Seated,
    };
    let is_new = seating.is_new();
    let replaces = next.map(|next| next.heading).filter(|next| is_new && next.has_names());
    let follows = last
        .map(|game| game.heading)
        .filter(|last| is_new && !last.round.is_empty() && is_same_round(last, &setup.heading));
    Placement { setup, seating, replaces, follows }
}
