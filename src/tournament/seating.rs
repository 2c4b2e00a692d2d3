//! Decides what each pairing of a round does to its board. A round is seated whole or not at all.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::history::{History, has_same_players, is_same_round};
use super::{Ledger, SectionKey, Summary, clashes};
use crate::game::{GameOptions, Heading, NO_BOARD, OptionSet, Setup};
use crate::text::{listed_briefly, quoted};

/// One game of a round, as the arbiter asks for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pairing {
    /// This is `NO_BOARD` for a game that is only to be given a result.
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
    /// The pairing is kept without a board, so that its result can be entered.
    NoBoard,
    /// This is an earlier pairing, which is withdrawn because its players or its table are paired anew.
    Withdrawn,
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
    /// The last game at this pairing's table, if that was in the same round.
    pub follows: Option<Heading>,
    pub warnings: Vec<String>,
}

impl Placement {
    pub fn new(setup: Setup, seating: Seating) -> Self {
        Self { setup, seating, replaces: None, follows: None, warnings: Vec::new() }
    }
}

/// What one board has when a round is seated.
pub struct BoardState {
    pub defaults: Setup,
    pub is_in_play: bool,
    pub next: Option<Setup>,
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

/// The games that a round is to have.
pub struct SeatingPlan<'a> {
    pairings: &'a [Pairing],
    setups: Vec<Setup>,
    boards: &'a BTreeMap<u32, BoardState>,
}

impl<'a> SeatingPlan<'a> {
    /// `lot` is the Chess960 position for pairings that ask for a random one.
    pub fn new(
        pairings: &'a [Pairing],
        boards: &'a BTreeMap<u32, BoardState>,
        ledger: &Ledger,
        lot: u32,
    ) -> Result<Self, SeatingError> {
        check_boards(pairings, boards)?;
        let any_board = boards.values().next().map(|board| board.defaults.clone()).unwrap_or_default();
        let boardless = any_board.on_board(NO_BOARD);
        let set_up = |Pairing { board, options }: &Pairing| {
            if *board == NO_BOARD && options.table.is_none() {
                return Err(SeatingError("a game with no board needs the option table".to_owned()));
            }
            let setup =
                ledger.set_up(options, boards.get(board).map_or(&boardless, |board| &board.defaults), lot);
            let refuse = |reason: String| SeatingError::on_board(options.table.unwrap_or(*board), &reason);
            Ok(Setup { arranged: true, ..setup.map_err(refuse)? })
        };
        Ok(Self { pairings, setups: pairings.iter().map(set_up).collect::<Result<_, _>>()?, boards })
    }

    pub fn setups(&self) -> &[Setup] {
        &self.setups
    }

    /// Returns what happens to each of the round's pairings, in their order, and then to the earlier pairings
    /// that are withdrawn or kept.
    pub fn place(mut self, history: &History) -> Result<Vec<Placement>, SeatingError> {
        self.follow(history);
        let mut placements: Vec<_> = std::mem::take(&mut self.setups)
            .into_iter()
            .map(|setup| self.place_one(setup, history))
            .collect();
        refuse_a_past_round(&placements, history)?;
        let earlier = self.place_earlier(&mut placements, history)?;
        placements.extend(earlier);
        add_warnings(&mut placements, history);
        Ok(placements)
    }

    /// Gives the games what their round and their event already have.
    fn follow(&mut self, history: &History) {
        let has_own_tables = self.setups.iter().any(|setup| setup.heading.table != setup.board);
        let (mut folders, mut earlier_in_file) = (BTreeMap::new(), BTreeSet::new());
        for Setup { heading, .. } in &mut self.setups {
            let key = SectionKey::of(heading);
            heading.has_event_folder = *folders.entry(key.clone()).or_insert_with(|| {
                let follows_another =
                    !earlier_in_file.insert(key.section) && has_own_tables && heading.match_number.is_none();
                follows_another || history.needs_event_folder(heading, has_own_tables)
            });
        }
        // A round of Chess960 is played from one position, however often its file is given.
        let by_lot = self
            .setups
            .iter_mut()
            .zip(self.pairings)
            .filter(|(_, pairing)| pairing.options.asks_for_random_position());
        let by_lot: Vec<_> = by_lot.map(|(setup, _)| setup).collect();
        if let Some(drawn) = by_lot.iter().find_map(|setup| history.chess960_position(&setup.heading)) {
            for setup in by_lot {
                setup.rules.start_position = Some(Box::new(drawn.clone()));
            }
        }
    }

    fn place_one(&self, setup: Setup, history: &History) -> Placement {
        if let Some(game) = history.game_of(&setup.heading) {
            return Placement::new(Setup { board: game.board, ..setup }, Seating::Begun);
        }
        let follows = history.game_at_table_of(&setup.heading).map(|game| game.heading.clone());
        let Some(board) = self.boards.get(&setup.board) else {
            // The arbiter may have given this pairing a board since, and it keeps that unless the file needs it.
            let is_free = |board: u32| {
                let wants_it = |other: &&Pairing| other.board == board;
                let table =
                    self.pairings.iter().find(wants_it).map(|other| other.options.table.unwrap_or(board));
                table.is_none_or(|table| {
                    history.game_at_table_of(&Heading { table, ..setup.heading.clone() }).is_some()
                })
            };
            let mut seated = self.boards.values().filter_map(|board| board.next.as_ref());
            return match seated.find(|next| next.heading == setup.heading && is_free(next.board)) {
                Some(next) => Placement::new(next.clone(), Seating::Unchanged),
                None => Placement { follows, ..Placement::new(setup, Seating::NoBoard) },
            };
        };
        if board.next.as_ref() == Some(&setup) {
            return Placement::new(setup, Seating::Unchanged);
        }
        Placement {
            follows,
            ..Placement::new(setup, if board.is_in_play { Seating::Waiting } else { Seating::Seated })
        }
    }

    /// Decides what becomes of each pairing that the hall had before. Those that give way on their own board
    /// are noted in the `placements`, and the others are returned.
    fn place_earlier(
        &self,
        placements: &mut [Placement],
        history: &History,
    ) -> Result<Vec<Placement>, SeatingError> {
        let mut others = Vec::new();
        for Summary { setup: old, .. } in history.games.iter().filter(|game| game.began_at.is_none()) {
            let takes_its_place = |new: &&mut Placement| match new.seating {
                Seating::NoBoard => {
                    old.board == NO_BOARD && is_at_one_table(&old.heading, &new.setup.heading)
                }
                Seating::Begun => false,
                _ => new.setup.board == old.board,
            };
            let is_paired_anew =
                placements.iter().any(|new| takes_a_player(&new.setup.heading, &old.heading));
            if let Some(new) = placements.iter_mut().find(takes_its_place) {
                let is_another_sections = SectionKey::of(&old.heading) != SectionKey::of(&new.setup.heading);
                if is_another_sections && old.arranged && old.heading.has_names() && !is_paired_anew {
                    return Err(another_sections(old));
                }
                let is_news = new.seating.is_new() || old.heading != new.setup.heading;
                new.replaces = Some(old.heading.clone()).filter(|old| is_news && old.has_names());
                continue;
            }
            let has_lost_its_table =
                placements.iter().any(|new| is_at_one_table(&old.heading, &new.setup.heading));
            if has_lost_its_table && !is_paired_anew && old.board != NO_BOARD && !self.is_named(old.board) {
                return Err(table_is_taken(old));
            }
            if is_paired_anew || has_lost_its_table {
                others.push(Placement::new(old.clone(), Seating::Withdrawn));
            } else if old.heading.has_names() || old.board == NO_BOARD {
                others.push(Placement::new(old.clone(), Seating::Kept));
            }
        }
        Ok(others)
    }

    fn is_named(&self, board: u32) -> bool {
        self.pairings.iter().any(|pairing| pairing.board == board)
    }
}

fn check_boards(pairings: &[Pairing], known: &BTreeMap<u32, BoardState>) -> Result<(), SeatingError> {
    let mut named = BTreeSet::new();
    let mut boards = pairings.iter().map(|pairing| pairing.board).filter(|&board| board != NO_BOARD);
    if let Some(board) = boards.find(|&board| !named.insert(board)) {
        return Err(SeatingError(format!("board {board} is named twice; give each game its own board")));
    }
    let unknown: Vec<_> = named.into_iter().filter(|board| !known.contains_key(board)).collect();
    if unknown.is_empty() {
        return Ok(());
    }
    let cure = "choose among them with --boards, and any games that are left over are kept without a board";
    Err(SeatingError(format!("{}; {cure}", no_such_boards(&unknown))))
}

fn is_at_one_table(one: &Heading, other: &Heading) -> bool {
    one.table == other.table && !one.round.is_empty() && is_same_round(one, other)
}

/// Whether `new` pairs a player of `old` anew. It also does if it is the same game under another event's or
/// section's name, as when a file is given again with the option that was forgotten.
fn takes_a_player(new: &Heading, old: &Heading) -> bool {
    let shares_a_player = || new.players.iter().any(|new| old.players.iter().any(|old| new.is(old)));
    (has_same_players(new, old) && old.has_names() && new.is_in_the_round_of(old))
        || (shares_a_player() && is_same_round(new, old))
}

/// A postponed game may be seated at any time. But if a round's table or players have had their game, and
/// a later round has begun since, the file is an old one or that of another event.
fn refuse_a_past_round(placements: &[Placement], history: &History) -> Result<(), SeatingError> {
    let headings = || placements.iter().map(|placement| (placement.seating, &placement.setup.heading));
    let begun: Vec<_> = headings().filter_map(|(_, heading)| history.game_of(heading)).collect();
    for (_, heading) in headings().filter(|&(seating, _)| seating.is_new()) {
        let beside = begun.iter().copied().find(|game| is_same_round(&game.heading, heading));
        let played = history.game_at_table_of(heading).filter(|game| game.score().is_some()).or(beside);
        if let Some(later) = played.and_then(|game| history.round_after(game)) {
            return Err(SeatingError(format!(
                "round {} was seated before and round {later} has begun since, but board {} has no game {}; to \
                 play that game now, use new-game, or if this is another event, begin it with `boardkeeper new-event`",
                heading.round,
                heading.table,
                heading.pairing_and_round(),
            )));
        }
    }
    Ok(())
}

fn add_warnings(placements: &mut [Placement], history: &History) {
    let stands = |placement: &&Placement| !matches!(placement.seating, Seating::Begun | Seating::Withdrawn);
    let paired: Vec<_> = placements
        .iter()
        .filter(stands)
        .map(|placement| Summary::of_pairing(placement.setup.clone()))
        .collect();
    let in_play = || history.games.iter().filter(|game| game.is_in_play());
    for placement in
        placements.iter_mut().filter(|placement| stands(&&**placement) && placement.seating != Seating::Kept)
    {
        let Setup { heading, board, .. } = &placement.setup;
        let others = paired.iter().filter(|other| other.board != *board || other.heading != *heading);
        // A second game at the same table is told of as one that follows another.
        let playing =
            in_play().filter(|game| !is_at_one_table(&game.heading, heading) || game.board != *board);
        placement.warnings = clashes(heading, *board, others.chain(playing));
    }
}

fn another_sections(old: &Setup) -> SeatingError {
    let owner = if old.heading.section.is_empty() { &old.heading.event } else { &old.heading.section };
    SeatingError(format!(
        "board {board} has {}, which belongs to {}; seat this file on other boards with --boards, or first \
         give `boardkeeper unseat {board}`",
        old.heading.pairing_and_round(),
        if owner.is_empty() { "no section".to_owned() } else { quoted(owner.as_str()) },
        board = old.board,
    ))
}

fn table_is_taken(old: &Setup) -> SeatingError {
    SeatingError(format!(
        "table {} is already {} on board {board}; if this file is of another section, name that with --section, \
         or else first give `boardkeeper unseat {board}`",
        old.heading.table,
        old.heading.pairing_and_round(),
        board = old.board,
    ))
}
