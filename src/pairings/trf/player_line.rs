//! One player's line of a TRF. Its fields are in fixed columns, which count from 1.

use std::ops::RangeInclusive;

use shakmaty::Color;

use crate::game::{OptionFormat, Player, RatingOrNone, Score};
use crate::text::{Label, or_blank, quoted};
use crate::tournament::{Bye, Entrant, HalfPoints};

type Columns = RangeInclusive<usize>;

const START_NUMBER: Columns = 5..=8;
const SEX: Columns = 10..=10;
const TITLE: Columns = 11..=13;
const NAME: Columns = 15..=47;
const RATING: Columns = 49..=52;
const FEDERATION: Columns = 54..=56;
const FIDE_ID: Columns = 58..=68;
const BORN: Columns = 70..=79;
const POINTS: Columns = 81..=84;
const RANK: Columns = 86..=89;
const FIRST_ENTRY: usize = 92;
const ENTRY_WIDTH: usize = 10;
const MOST_ROUNDS: usize = 200;

/// What one round was for one player.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub opponent: Option<u32>,
    pub colour: Option<Color>,
    /// This is a space until there is a result.
    pub(super) result: char,
}

impl Entry {
    const BLANK: Self = Self { opponent: None, colour: None, result: ' ' };
    pub const BYE: Self = Self::for_bye(Bye::Allocated);

    pub fn paired(opponent: u32, colour: Color) -> Self {
        Self { opponent: Some(opponent), colour: Some(colour), result: ' ' }
    }

    pub const fn for_bye(bye: Bye) -> Self {
        let result = match bye {
            Bye::Allocated => 'U',
            Bye::FullPoint => 'F',
            Bye::HalfPoint => 'H',
            Bye::NoPoint => 'Z',
        };
        Self { result, ..Self::BLANK }
    }

    pub fn bye(self) -> Option<Bye> {
        match self.result {
            _ if self.opponent.is_some() => None,
            'U' | '+' => Some(Bye::Allocated),
            'F' | '1' => Some(Bye::FullPoint),
            'H' | '=' => Some(Bye::HalfPoint),
            ' ' => None,
            _ => Some(Bye::NoPoint),
        }
    }

    pub fn is_to_be_played(self) -> bool {
        self.opponent.is_some() && self.result == ' '
    }

    /// Takes the game's result, and this player's colour in it.
    pub fn with_score(self, score: Score, color: Color) -> Self {
        let result = match (score, HalfPoints::of(score, color).0) {
            (Score::Unfinished, _) => ' ',
            (Score::Forfeit(_), 0) => '-',
            (Score::Forfeit(_), _) => '+',
            (_, 0) => '0',
            (_, 1) => '=',
            _ => '1',
        };
        Self { result, ..self }
    }

    pub fn unrated(self) -> Self {
        let result = match self.result {
            '1' => 'W',
            '=' => 'D',
            '0' => 'L',
            other => other,
        };
        Self { result, ..self }
    }

    pub fn half_points(self) -> u32 {
        match self.result {
            '1' | '+' | 'W' | 'F' | 'U' => 2,
            '=' | 'D' | 'H' => 1,
            _ => 0,
        }
    }

    fn read(text: &str) -> Option<Self> {
        let characters: Vec<_> = format!("{text:ENTRY_WIDTH$}").to_uppercase().chars().collect();
        let opponent = match characters[..4].iter().collect::<String>().trim() {
            "" => 0,
            number => number.parse().ok()?,
        };
        let [' ', colour @ ('W' | 'B' | '-' | ' '), ' ', result, ' ', ' '] = characters[4..] else {
            return None;
        };
        let colour = Color::from_char(colour.to_ascii_lowercase());
        "10=+-WDLFHZU ".contains(result).then_some(Self {
            opponent: Some(opponent).filter(|&number| number > 0),
            colour,
            result,
        })
    }
}

#[derive(Clone, Debug)]
pub struct PlayerLine {
    /// This is the number of the line in its file.
    pub line: usize,
    pub start_number: u32,
    pub entrant: Entrant,
    entries: Vec<Entry>,
    characters: Vec<char>,
    /// Some programs pad a name to 33 bytes instead of 33 letters. Each column after the name then comes this
    /// many letters early.
    shift: usize,
}

impl PlayerLine {
    pub fn read(text: &str, line: usize) -> Result<Self, String> {
        let characters: Vec<_> = text.chars().take(FIRST_ENTRY + MOST_ROUNDS * ENTRY_WIDTH).collect();
        let mut player = Self {
            line,
            start_number: 0,
            entrant: Entrant::default(),
            entries: Vec::new(),
            characters,
            shift: 0,
        };
        let most = (text.len() - text.chars().count()).min(NAME.count() - 1);
        player.shift = (0..=most).find(|&shift| player.has_points_at(shift)).unwrap_or(0);
        let misplaced = |what: &str, text: &str, columns: Columns| {
            format!(
                "{} is not {what}; a TRF has that in columns {} to {}, so export it again and do not edit it",
                quoted(text),
                columns.start(),
                columns.end()
            )
        };
        let field = |columns| player.field(columns).trim().to_owned();
        let start_number = field(START_NUMBER).parse().ok().filter(|&number| number > 0);
        let start_number =
            start_number.ok_or_else(|| misplaced("a start number", &field(START_NUMBER), START_NUMBER))?;
        if field(NAME).is_empty() || text.contains('\t') {
            return Err(misplaced("a name", &field(NAME), NAME));
        }
        if !field(POINTS).is_empty() && player.tenths().is_none() {
            return Err(misplaced("a number of points", &field(POINTS), POINTS));
        }
        let label = |columns| Label::from_stored(&field(columns));
        let entrant = Entrant {
            player: Player {
                name: label(NAME),
                rating: RatingOrNone::parse(&field(RATING))
                    .map_err(|_| misplaced("a rating", &field(RATING), RATING))?,
                title: Label::from_stored(&title(&field(TITLE))),
                fide_id: Label::from_stored(field(FIDE_ID).trim_start_matches('0')),
                start_number: Some(start_number),
                ..Player::default()
            },
            federation: label(FEDERATION),
            sex: label(SEX),
            born: label(BORN),
            ..Entrant::default()
        };
        let entry = |round| {
            let text = player.field(entry_columns(round));
            Entry::read(&text).ok_or_else(|| {
                misplaced(&format!("the entry for round {round}"), text.trim(), entry_columns(round))
            })
        };
        let rounds =
            (player.characters.len() + player.shift + 1).saturating_sub(FIRST_ENTRY).div_ceil(ENTRY_WIDTH);
        let entries = (1..=rounds).map(entry).collect::<Result<_, _>>()?;
        Ok(Self { start_number, entrant, entries, ..player })
    }

    /// Makes the line of a player who has played no round yet.
    pub fn new(start_number: u32, entrant: &Entrant) -> Self {
        let (characters, player) = ("001".chars().collect(), &entrant.player);
        let mut line = Self {
            line: 0,
            start_number,
            entrant: entrant.clone(),
            entries: Vec::new(),
            characters,
            shift: 0,
        };
        let left = |text: &Label, columns: Columns| format!("{text:width$.width$}", width = columns.count());
        line.put(START_NUMBER, &start_number.to_string());
        line.put(SEX, &entrant.sex.key());
        line.put(TITLE, player.title.as_str());
        line.put(NAME, &left(&player.name, NAME));
        line.put(RATING, &or_blank(player.rating.map(|rating| rating.points)));
        line.put(FEDERATION, entrant.federation.as_str());
        line.put(FIDE_ID, player.fide_id.as_str());
        line.put(BORN, &left(&entrant.born, BORN));
        line.put(POINTS, "0.0");
        line
    }

    pub fn text(&self) -> String {
        self.characters.iter().collect()
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn entry(&self, round: usize) -> Entry {
        round.checked_sub(1).and_then(|index| self.entries.get(index)).copied().unwrap_or(Entry::BLANK)
    }

    /// Returns the half points that the player had when this round was paired.
    pub fn points_before(&self, round: usize) -> u32 {
        self.entries.iter().take(round - 1).map(|entry| entry.half_points()).sum()
    }

    /// Writes one round's entry, and changes the player's points by what it is worth more than the old one.
    pub fn set_entry(&mut self, round: usize, entry: Entry) {
        let (old, first) = (self.entry(round), *entry_columns(round).start());
        if (old.opponent, old.colour) != (entry.opponent, entry.colour) || old == Entry::BLANK {
            self.put(
                first..=first + 3,
                &entry.opponent.map_or("0000".to_owned(), |number| number.to_string()),
            );
            self.put(first + 5..=first + 5, &entry.colour.map_or('-', Color::char).to_string());
        }
        if old.result != entry.result {
            self.put(first + 7..=first + 7, &entry.result.to_string());
        }
        if old.half_points() != entry.half_points() {
            let before = self.tenths().unwrap_or_else(|| 5 * self.points_before(self.entries.len() + 1));
            let tenths = (before + 5 * entry.half_points()).saturating_sub(5 * old.half_points());
            let point = if self.field(POINTS).contains(',') { ',' } else { '.' };
            self.put(POINTS, &format!("{}{point}{}", tenths / 10, tenths % 10));
        }
        self.entries.resize(self.entries.len().max(round), Entry::BLANK);
        self.entries[round - 1] = entry;
    }

    pub fn set_rank(&mut self, rank: usize) {
        self.put(RANK, &rank.to_string());
    }

    fn tenths(&self) -> Option<u32> {
        let points = self.field(POINTS);
        let (whole, tenth) = points.trim().split_once(['.', ',']).unwrap_or((points.trim(), "0"));
        Some(10 * whole.parse::<u32>().ok()? + tenth.parse::<u32>().ok().filter(|&tenth| tenth < 10)?)
    }

    fn has_points_at(&self, shift: usize) -> bool {
        let at = |column: usize| self.characters.get(column - 1 - shift).copied().unwrap_or(' ');
        matches!([at(80), at(82), at(83), at(84), at(85)], [' ', '0'..='9', '.' | ',', '0'..='9', ' '])
    }

    fn index_of(&self, column: usize) -> usize {
        column - 1 - if column >= *NAME.end() { self.shift } else { 0 }
    }

    fn field(&self, columns: Columns) -> String {
        self.characters
            .iter()
            .take(self.index_of(*columns.end()) + 1)
            .skip(self.index_of(*columns.start()))
            .collect()
    }

    /// Writes text at the right of its columns. Text that is too long for them is cut.
    fn put(&mut self, columns: Columns, text: &str) {
        let (first, last) = (self.index_of(*columns.start()), self.index_of(*columns.end()));
        self.characters.resize(self.characters.len().max(last + 1), ' ');
        let width = last + 1 - first;
        self.characters.splice(first..=last, format!("{text:>width$.width$}").chars());
    }
}

fn entry_columns(round: usize) -> Columns {
    let first = FIRST_ENTRY + (round - 1) * ENTRY_WIDTH;
    first..=first + ENTRY_WIDTH - 1
}

/// The first edition of the format wrote a title as one or two small letters.
fn title(text: &str) -> String {
    match text {
        "g" | "wg" | "f" | "wf" | "c" | "wc" => format!("{text}m").to_uppercase(),
        "m" | "wm" => text.replace('m', "im").to_uppercase(),
        _ => text.to_uppercase(),
    }
}
