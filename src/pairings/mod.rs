//! Reads a round's pairings from the files of pairing programs and spreadsheets, and writes results back.
//!
//! The module for a file's format first turns it into rows of text fields, one row for each pairing. If the
//! file has several sections or rounds, `rounds` picks one. `places` gives each game its table, and each row
//! then becomes either a [`Seat`], which is a game on a board, or a bye.

mod byes;
mod columns;
mod controls;
mod engine_list;
mod field;
mod fill_in;
mod headings;
mod numbers;
mod pgn;
mod places;
mod rounds;
mod spreadsheet;
mod swiss_manager;
mod team_table;
mod trf;

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use byes::{is_bye, may_be_a_bye};
use controls::Controls;
use field::Field;
pub use fill_in::fill_in;
use places::Place;
use shakmaty::Color;
pub use team_table::{Colours, lacks_colours};
use trf::Trf;
pub use trf::{PlayedRound, rating_report};

use crate::fault::Fault;
use crate::files::SavedText;
use crate::game::{GameOptions, NO_BOARD, OptionSet, Player, Setup};
use crate::text::{Label, or_blank, quoted};
use crate::tournament::{Entrant, FileFormat, PairingsFile, RoundSource};

const MOST_GAMES: usize = 100_000;

#[derive(Debug, Default, PartialEq)]
pub struct Round {
    pub seats: Vec<Seat>,
    entrants: Vec<Entrant>,
    kept: Kept,
    /// Messages that tell the arbiter of any assumptions that were made in reading the file.
    pub notes: Vec<String>,
}

/// Which file the results are to go back into.
#[derive(Debug, Default, PartialEq, Eq)]
enum Kept {
    #[default]
    Nothing,
    TheFile(FileFormat),
    /// This is the players' TRF, to which the round has been added.
    Trf(Vec<u8>),
}

/// One game of the round, and the board on which it is to be played.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seat {
    pub board: u32,
    /// The game's options, with the keys that the `NewGame` command takes.
    pub options: BTreeMap<String, String>,
}

/// One pairing as it is written in the file. Empty fields are left out.
#[derive(Debug, Default)]
struct Row {
    line: usize,
    fields: Vec<(Field, String)>,
}

/// What the arbiter specified about the round, in addition to the file.
#[derive(Clone, Copy, Default)]
pub struct Given<'a> {
    /// If the file has several rounds, this picks one. Otherwise it replaces the file's name for the round.
    pub round: Option<&'a str>,
    /// This does the same for sections.
    pub section: Option<&'a str>,
    /// Whether the arbiter gave a time control. If so, the time controls in the file are ignored.
    pub has_time_control: bool,
    pub players: Option<&'a Players<'a>>,
    pub colours: Option<&'a Colours>,
    /// The games go on these boards, in order.
    pub boards: Option<&'a [u32]>,
}

/// The file that has the names, for pairings that have only start numbers.
pub struct Players<'a>(PlayersFile<'a>);

enum PlayersFile<'a> {
    SwissManager(BTreeMap<u32, Entrant>),
    Trf(Trf<'a>, &'a SavedText),
}

impl<'a> Players<'a> {
    pub fn read(file: &'a SavedText) -> Result<Self, Fault> {
        Ok(Self(if trf::looks_like_trf(&file.text) {
            PlayersFile::Trf(Trf::read(&file.text)?, file)
        } else {
            PlayersFile::SwissManager(swiss_manager::players(&file.text)?)
        }))
    }
}

impl Round {
    /// Returns the names of the players who have no opponent.
    pub fn byes(&self) -> Vec<String> {
        let byes = self.entrants.iter().filter(|entrant| entrant.bye.is_some());
        byes.map(|entrant| entrant.player.name.to_string()).collect()
    }

    /// Takes the file that this round was read from.
    pub fn source(&self, file: &SavedText) -> RoundSource {
        let file = match &self.kept {
            Kept::Nothing => None,
            &Kept::TheFile(format) => Some(PairingsFile { format, bytes: file.encode(&file.text) }),
            Kept::Trf(bytes) => Some(PairingsFile { format: FileFormat::Trf, bytes: bytes.clone() }),
        };
        RoundSource { file, entrants: self.entrants.clone() }
    }
}

pub fn read(text: &str, given: Given) -> Result<Round, Fault> {
    let (mut round, is_pgn) = (Round::default(), pgn::looks_like_pgn(text));
    let mut rows = rows(text, is_pgn, given, &mut round)?;
    rounds::pick_section(&mut rows, given.section)?;
    rounds::mark_games_of_matches(&mut rows);
    let was_picked = rounds::pick(&mut rows, given.round)?;
    let places = places::of(&rows, &mut round.notes)?;
    if places.is_empty() {
        return Err(Fault::overall(
            "no game in this file has both a White and a Black; check that it is the round's pairings",
        ));
    }
    for (_, row) in rows.iter().enumerate().filter(|(index, _)| !places.contains_key(index)) {
        round.entrants.extend(row.byes().map_err(|message| Fault::on_line(row.line, message))?);
    }
    let (mut controls, boards) =
        (Controls::new(is_pgn), places::in_order_with_boards(&places, given.boards, &mut round.notes));
    for (index, board) in boards {
        let (row, place) = (&rows[index], places[&index]);
        let on_its_line = |message: String| Fault::on_line(row.line, message);
        let mut seat = row.seat(place, board).map_err(on_its_line)?;
        if let Some(text) = seat.options.remove("time_control").filter(|_| !given.has_time_control) {
            let control =
                controls.read(&text).map_err(|why| on_its_line(format!("board {}: {why}", place.table)))?;
            seat.options.insert("time_control".to_owned(), control);
        }
        if let Some(name) = given.round.filter(|_| !was_picked) {
            seat.options.insert("round".to_owned(), name.to_owned());
        }
        round.seats.push(seat);
    }
    round.notes.extend(controls.note);
    let mut names = rows.iter().flat_map(|row| Color::ALL.map(|color| row.player(color))).flatten();
    if let Some(name) = names.find(|name| may_be_a_bye(name)) {
        round.notes.push(format!("{} is taken as a player's name; for no opponent, write bye", quoted(name)));
    }
    Ok(round)
}

/// Finds out which format the file has, and reads its rows.
fn rows(text: &str, is_pgn: bool, given: Given, round: &mut Round) -> Result<Vec<Row>, Fault> {
    let is_swiss_manager = !is_pgn && swiss_manager::looks_like_pairings(text);
    match given.players.map(|players| &players.0) {
        Some(PlayersFile::SwissManager(players)) if is_swiss_manager => {
            swiss_manager::rows(text, players, given.round, round)
        }
        Some(PlayersFile::Trf(trf, _)) if is_swiss_manager => {
            swiss_manager::rows(text, &trf.entrants(), given.round, round)
        }
        Some(PlayersFile::Trf(trf, file)) => engine_list::rows(text, trf, file, round),
        Some(PlayersFile::SwissManager(_)) => Err(Fault::overall(
            "no row has the headings NrW and NrS, so this is not Swiss-Manager's list of pairings; give that list, or leave out --players",
        )),
        None if is_pgn => pgn::rows(text),
        None if is_swiss_manager => Err(Fault::overall(
            "Swiss-Manager's list of pairings has no names; also export its list of players, and give that with --players",
        )),
        None if trf::looks_like_trf(text) => Trf::read(text)?.rows(given.round, round),
        None if engine_list::looks_like_list(text) => Err(Fault::overall(
            "a pairing engine's list has no names; give the TRF that it was made from with --players",
        )),
        None if lacks_colours(text) => team_table::rows(text, given.colours),
        None if swiss_manager::players(text).is_ok() => Err(Fault::overall(
            "this is Swiss-Manager's list of players; give its list of pairings, and this file with --players",
        )),
        None => spreadsheet::rows(text, &mut round.notes),
    }
}

fn add_row(rows: &mut Vec<Row>, row: Row) -> Result<(), String> {
    if rows.len() == MOST_GAMES {
        return Err(format!("a file of pairings can have at most {MOST_GAMES} games; export one round"));
    }
    rows.push(row);
    Ok(())
}

impl Row {
    fn get(&self, field: Field) -> Option<&str> {
        self.fields.iter().find(|(other, _)| *other == field).map(|(_, text)| text.as_str())
    }

    /// Returns a player's name, or `None` if the field is empty or has a word for a bye.
    fn player(&self, color: Color) -> Option<&str> {
        self.get(Field::Name(color)).filter(|name| !is_bye(name))
    }

    fn is_a_game(&self) -> bool {
        Color::ALL.into_iter().all(|color| self.player(color).is_some())
    }

    fn set(&mut self, field: Field, text: &str) {
        let text = match field {
            Field::Name(_) => without_fixed_table_mark(text.trim()),
            _ => text.trim(),
        };
        // PGN writes an unknown value as "?".
        if !["", "?"].contains(&text) {
            self.fields.retain(|(other, _)| *other != field);
            self.fields.push((field, text.to_owned()));
        }
    }

    /// Fills in one side from a pairing program's list of players.
    fn set_player(&mut self, color: Color, player: &Player) {
        self.set(Field::Name(color), player.name.as_str());
        self.set(Field::Rating(color), &or_blank(player.rating));
        self.set(Field::Title(color), player.title.as_str());
        self.set(Field::FideId(color), player.fide_id.as_str());
        self.set(Field::Team(color), player.team.as_str());
        self.set(Field::StartNumber(color), &or_blank(player.start_number));
    }

    fn seat(&self, place: Place, board: u32) -> Result<Seat, String> {
        let options = self.fields.iter().filter_map(|(field, text)| field.option(text).transpose());
        let mut options: BTreeMap<_, _> = options.collect::<Result<_, _>>()?;
        if let Some((round, game)) = options.get_mut("round").zip(self.get(Field::GameOfMatch)) {
            *round = format!("{round}.{game}");
        }
        let numbers = [
            ("table", Some(place.table).filter(|&table| table != board || board == NO_BOARD)),
            ("match_number", place.in_match.map(|(number, _)| number)),
            ("match_board", place.in_match.map(|(_, board)| board)),
        ];
        options.extend(
            numbers.into_iter().filter_map(|(key, number)| Some((key.to_owned(), number?.to_string()))),
        );
        for color in Color::ALL.into_iter().filter(|&color| self.player(color).is_none()) {
            options.remove(&color.to_string());
        }
        Ok(Seat { board, options })
    }

    /// Returns the players of a row that is no game. A detail that cannot be read is left out, since nothing
    /// but the rating report depends on it.
    fn byes(&self) -> Result<Vec<Entrant>, String> {
        let mut options = GameOptions::default();
        for (key, text) in self.fields.iter().filter_map(|(field, text)| field.option(text).ok().flatten()) {
            options.set(&key, &text).ok();
        }
        let heading = options.over(&Setup::default(), 0).unwrap_or_default().heading;
        let entrant = |color: Color| {
            let name = Label::new(self.player(color)?).map_err(|error| error.to_string());
            Some(name.map(|name| Entrant {
                player: Player { name, email: Label::default(), ..heading.players[color].clone() },
                section: heading.section.clone(),
                bye: Some(byes::kind(self.get(Field::Name(!color)).unwrap_or_default())),
                ..Entrant::default()
            }))
        };
        Color::ALL.into_iter().filter_map(entrant).collect()
    }

    fn board_as_written(&self) -> Option<String> {
        let in_round = || self.after_the_dot().filter(|_| self.get(Field::GameOfMatch).is_none());
        self.own_board().map(str::to_owned).or_else(in_round)
    }

    fn own_board(&self) -> Option<&str> {
        self.get(Field::Board).or(self.get(Field::Table))
    }

    /// Returns the number that follows a dot in the round, which may be a board, a match or a game of a match.
    fn after_the_dot(&self) -> Option<String> {
        rounds::round_and_board(self.get(Field::Round)?).1.map(|number| numbers::whole_number(&number))
    }

    /// Returns the two players' teams in a form that does not depend on their colours, if they are two teams.
    fn teams(&self) -> Option<String> {
        let team =
            |color| self.get(Field::Team(color)).filter(|team| !field::is_none(team)).map(str::to_lowercase);
        let mut teams = [team(Color::White)?, team(Color::Black)?];
        teams.sort();
        (teams[0] != teams[1]).then(|| teams.join("\n"))
    }
}

/// Removes the mark `*)` that Swiss-Manager puts after a player who always sits at the same table. The
/// footnote that explains the mark begins with it, and is not a name at all.
fn without_fixed_table_mark(name: &str) -> &str {
    if name.starts_with("*)") {
        return "";
    }
    name.strip_suffix("(*)").or(name.strip_suffix("*)")).unwrap_or(name).trim_end()
}
