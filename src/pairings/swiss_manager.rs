//! Reads Swiss-Manager's lists of players and of pairings, and writes results into the latter.
//!
//! Both are tables with German headings. The pairings name each player only by a start number.

use std::collections::{BTreeMap, BTreeSet};

use shakmaty::Color;

use super::field::{Field, is_none};
use super::fill_in::Results;
use super::numbers::{is_rounded, whole_number};
use super::spreadsheet::{SEPARATORS, cells};
use super::{Kept, Round, Row, add_row, rounds};
use crate::fault::Fault;
use crate::files::lines_with_ends;
use crate::game::{OptionFormat, Player, RatingOrNone, Score};
use crate::text::{Label, folded, is_among, listed_briefly, quoted};
use crate::tournament::{Bye, Entrant, FileFormat, HalfPoints};

const START_NUMBERS: [&str; 2] = ["nrw", "nrs"];
const MOST_LINES_ABOVE_THE_HEADER: usize = 1000;

/// The headings of a list, in lower case, and the separator between them.
struct Header {
    line: usize,
    separator: u8,
    headings: Vec<String>,
}

/// One row below the header.
struct Line<'a> {
    number: usize,
    header: &'a Header,
    cells: Vec<String>,
}

impl Header {
    /// Finds the first row that has one of the spellings of each of the `needed` headings.
    fn find(text: &str, needed: [&str; 2]) -> Option<Self> {
        lines_with_ends(text).take(MOST_LINES_ABOVE_THE_HEADER).zip(1..).find_map(|((text, _), line)| {
            let plain = folded(text);
            let may_be_it =
                needed.iter().all(|spellings| spellings.split(' ').any(|heading| plain.contains(heading)));
            SEPARATORS.into_iter().filter(|_| may_be_it).find_map(|separator| {
                let headings = cells(&plain, separator)
                    .iter()
                    .map(|heading| heading.trim().trim_end_matches('.').to_owned())
                    .collect();
                Some(Self { line, separator, headings })
                    .filter(|header| needed.iter().all(|heading| header.column(heading).is_some()))
            })
        })
    }

    fn of_pairings(text: &str) -> Result<Self, Fault> {
        let header = Self::find(text, START_NUMBERS)
            .ok_or_else(|| Fault::overall("no row has the headings NrW and NrS"))?;
        match ["Runde", "Brett", "ErgW", "ErgS"]
            .into_iter()
            .find(|heading| header.column(&heading.to_lowercase()).is_none())
        {
            Some(missing) => Err(Fault::on_line(
                header.line,
                format!("the column {missing} is missing; export the pairings from Swiss-Manager again"),
            )),
            None => Ok(header),
        }
    }

    fn column(&self, spellings: &str) -> Option<usize> {
        self.headings.iter().position(|heading| is_among(heading, spellings))
    }

    /// Returns `None` for the header, for anything above it, and for a row that is empty or only a remark.
    fn line(&self, text: &str, number: usize) -> Option<Line<'_>> {
        let cells = cells(text, self.separator);
        let filled = cells.iter().filter(|cell| !cell.trim().is_empty()).count();
        let repeats_the_header =
            cells.first().map(|cell| folded(cell.trim())).as_ref() == self.headings.first();
        (number > self.line && filled > 1 && !repeats_the_header).then_some(Line {
            number,
            header: self,
            cells,
        })
    }

    fn lines<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Line<'a>> {
        lines_with_ends(text).zip(1..).filter_map(|((text, _), number)| self.line(text, number))
    }
}

impl Line<'_> {
    fn get(&self, spellings: &str) -> &str {
        self.header.column(spellings).and_then(|column| self.cells.get(column)).map_or("", |cell| cell.trim())
    }

    fn set(&mut self, heading: &str, text: String) {
        if let Some(column) = self.header.column(heading) {
            self.cells.resize(self.cells.len().max(column + 1), String::new());
            self.cells[column] = text;
        }
    }

    fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::on_line(self.number, message.into())
    }

    fn number_in(&self, spellings: &str, what: &str) -> Result<i64, Fault> {
        let text = self.get(spellings);
        let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
        let number = whole_number(digits).parse::<u32>().map(|number| sign * i64::from(number));
        number.map_err(|_| {
            self.fault(format!("{} is not {what}; export the list from Swiss-Manager again", quoted(text)))
        })
    }

    fn start_numbers(&self) -> Result<[i64; 2], Fault> {
        let [white, black] = START_NUMBERS.map(|heading| self.number_in(heading, "a start number"));
        Ok([white?, black?])
    }

    fn has_a_result(&self) -> bool {
        let is_zero = |heading| ["", "0"].contains(&whole_number(self.get(heading)).as_str());
        !(is_zero("ergw") && is_zero("ergs") && self.get("kontumaz").is_empty())
    }

    fn entrant(&self) -> Result<(u32, Entrant), Fault> {
        let number = u32::try_from(self.number_in("nr no snr", "a start number")?).unwrap_or_default();
        let label = |text: &str| {
            Label::new(if is_none(text) { "" } else { text }).map_err(|error| self.fault(error.to_string()))
        };
        let name = match (self.get("nachname surname"), self.get("vorname")) {
            ("", "") => self.get("name").to_owned(),
            (only, "") | ("", only) => only.to_owned(),
            (surname, given) => format!("{surname}, {given}"),
        };
        if name.is_empty() {
            return Err(self.fault(format!(
                "player {number} has no name; give one in Swiss-Manager, and export the list again"
            )));
        }
        if let Some(text) = ["eloint", "elonat", "fideident"]
            .map(|heading| self.get(heading))
            .into_iter()
            .find(|text| is_rounded(text))
        {
            return Err(self.fault(format!(
                "a spreadsheet has rounded the number {}; give the file as Swiss-Manager wrote it",
                quoted(text)
            )));
        }
        let rating = |heading| {
            let text = Some(self.get(heading)).filter(|text| !is_none(text)).unwrap_or_default();
            RatingOrNone::parse(&whole_number(text)).map_err(|message| self.fault(message))
        };
        let player = Player {
            name: label(&name)?,
            rating: rating("eloint")?.or(rating("elonat")?),
            title: label(&self.get("titel").to_uppercase())?,
            fide_id: label(&whole_number(self.get("fideident")))?,
            start_number: Some(number),
            ..Player::default()
        };
        let (federation, sex, born) = (
            label(self.get("fed"))?,
            label(self.get("sex geschlecht"))?,
            label(self.get("geb geburt gebdatum"))?,
        );
        Ok((number, Entrant { player, federation, sex, born, ..Entrant::default() }))
    }
}

pub fn looks_like_pairings(text: &str) -> bool {
    Header::find(text, START_NUMBERS).is_some()
}

/// Returns the players by their start numbers.
pub fn players(text: &str) -> Result<BTreeMap<u32, Entrant>, Fault> {
    let header = Header::find(text, ["nr no snr", "nachname surname"]).ok_or_else(|| {
        Fault::overall(if looks_like_pairings(text) {
            "this is Swiss-Manager's list of pairings; give it as the file, and the list of players with --players"
        } else {
            "this is no TRF, and no row has the headings Nr and Nachname; give Swiss-Manager's list of players, or a TRF"
        })
    })?;
    let mut players = BTreeMap::new();
    for line in header.lines(text) {
        let (number, entrant) = line.entrant()?;
        if players.insert(number, entrant).is_some() {
            return Err(line.fault(format!(
                "two players have the start number {number}; export the list from Swiss-Manager again"
            )));
        }
    }
    Ok(players)
}

pub fn rows(
    text: &str,
    players: &BTreeMap<u32, Entrant>,
    wanted: Option<&str>,
    round: &mut Round,
) -> Result<Vec<Row>, Fault> {
    let header = Header::of_pairings(text)?;
    let number = pick_round(&header, text, wanted, &mut round.notes)?;
    let (mut rows, mut entrants, mut paired, mut decided) =
        (Vec::new(), players.clone(), BTreeMap::new(), Vec::new());
    for line in header.lines(text) {
        if line.number_in("runde", "a round")? != number {
            continue;
        }
        let (numbers, mut row) = (line.start_numbers()?, Row { line: line.number, ..Row::default() });
        for (color, (own, other)) in Color::ALL
            .into_iter()
            .zip([numbers.into(), (numbers[1], numbers[0])])
            .filter(|(_, (own, _))| *own > 0)
        {
            let entrant = u32::try_from(own).ok().and_then(|own| entrants.get_mut(&own)).ok_or_else(|| {
                line.fault(format!("the list of players has no start number {own}; export both lists from Swiss-Manager again"))
            })?;
            if let Some(first) = paired.insert(own, line.number) {
                return Err(line.fault(format!(
                    "player {own} is paired twice, here and on line {first}; correct the pairings"
                )));
            }
            row.set_player(color, &entrant.player);
            entrant.bye = (other <= 0).then(|| bye(other, line.get(color.fold_wb("ergw", "ergs"))));
        }
        if numbers.iter().all(|&number| number > 0) {
            row.set(Field::Round, &number.to_string());
            row.set(Field::Board, line.get("brett"));
            row.set(Field::Match, line.get("mnr"));
            decided.extend(line.has_a_result().then(|| line.get("brett").to_owned()));
            add_row(&mut rows, row).map_err(|message| line.fault(message))?;
        }
    }
    if !decided.is_empty() {
        round.notes.push(format!(
            "the file already has a result on board {}; it stays there unless the game gets another here",
            listed_briefly(decided)
        ));
    }
    (round.entrants, round.kept) =
        (entrants.into_values().collect(), Kept::TheFile(FileFormat::SwissManager));
    Ok(rows)
}

/// The opponent -1 is the bye for an odd player. Any other player without an opponent was not paired.
fn bye(opponent: i64, points: &str) -> Bye {
    match (opponent, points) {
        (_, "0,5" | "0.5" | "½") => Bye::HalfPoint,
        (-1, _) => Bye::Allocated,
        (_, "1") => Bye::FullPoint,
        _ => Bye::NoPoint,
    }
}

/// If the list has several rounds and none is `wanted`, the last is the one to play.
fn pick_round(
    header: &Header,
    text: &str,
    wanted: Option<&str>,
    notes: &mut Vec<String>,
) -> Result<i64, Fault> {
    let all = header
        .lines(text)
        .map(|line| line.number_in("runde", "a round"))
        .collect::<Result<BTreeSet<_>, _>>()?;
    let last = *all.last().ok_or_else(|| {
        Fault::overall("this list has no pairings; pair the round in Swiss-Manager, and export it again")
    })?;
    if let Some(wanted) = wanted.filter(|_| all.len() > 1) {
        rounds::round_and_board(wanted).0.parse().ok().filter(|round| all.contains(round)).ok_or_else(|| {
            let all = listed_briefly(all.iter().map(i64::to_string));
            Fault::overall(format!(
                "this file has rounds {all}, and no round {}; pick one of them with --round",
                quoted(wanted)
            ))
        })
    } else {
        notes.extend((all.len() > 1).then(|| {
            format!(
                "the file has several rounds, so the last, round {last}, is used; pick another with --round"
            )
        }));
        Ok(last)
    }
}

/// Returns the list with the results of `round` filled in. Every other line stays exactly as it is.
pub fn with_results(text: &str, round: &str, results: &mut Results) -> Result<String, Fault> {
    let header = Header::of_pairings(text)?;
    let round = pick_round(&header, text, Some(round), &mut Vec::new())?;
    let point = if header.lines(text).any(|line| line.get("ergw") == "0.5") { '.' } else { ',' };
    let mut written = String::new();
    for ((text, end), number) in lines_with_ends(text).zip(1..) {
        let line = header
            .line(text, number)
            .filter(|line| line.number_in("runde", "a round").is_ok_and(|own| own == round));
        let filled = line.and_then(|mut line| {
            let [white, black] = line.start_numbers().ok()?.map(|number| u32::try_from(number).ok().filter(|&number| number > 0));
            let score = results.take([white?, black?], line.has_a_result())?;
            if score == Score::BothLose {
                results.warn(format!("Swiss-Manager's list cannot say that both players lost on board {}; enter that there by hand", line.get("brett")));
            }
            let [white, black] = Color::ALL.map(|color| HalfPoints::of(score, color).with_point(point));
            let forfeit = if matches!(score, Score::Forfeit(_)) { "K" } else { "" };
            line.set("erg", format!("{white}:{black}{forfeit}"));
            line.set("ergw", white);
            line.set("ergs", black);
            line.set("kontumaz", forfeit.to_owned());
            joined(&line.cells, header.separator, text.starts_with('"'))
        });
        written.extend([filled.as_deref().unwrap_or(text), end]);
    }
    Ok(written)
}

fn joined(cells: &[String], separator: u8, quotes_all: bool) -> Option<String> {
    let quoting = if quotes_all { csv::QuoteStyle::Always } else { csv::QuoteStyle::Necessary };
    let mut writer =
        csv::WriterBuilder::new().delimiter(separator).quote_style(quoting).from_writer(Vec::new());
    writer.write_record(cells).ok()?;
    Some(String::from_utf8(writer.into_inner().ok()?).ok()?.trim_end_matches('\n').to_owned())
}
