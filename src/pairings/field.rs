//! What a tag or a column can be called, and what its text means.

use shakmaty::Color;

use crate::config::{Email, parse_rating};
use crate::text::{Label, quoted};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Board,
    Table,
    Round,
    Event,
    Site,
    TimeControl,
    Variant,
    Fen,
    Name(Color),
    Rating(Color),
    Title(Color),
    FideId(Color),
    Team(Color),
    Email(Color),
}

pub enum Meaning {
    Is(Field),
    /// Such as `Rating`, which does not say whose.
    Eithers(fn(Color) -> Field),
}

const COLOURS: [(&[&str], Color); 2] = [
    (&["white", "weiß", "weiss", "blancs", "blancas", "w"], Color::White),
    (&["black", "schwarz", "noirs", "negras", "b"], Color::Black),
];

const FAILED_FORMULAS: [&str; 7] = ["#N/A", "#NV", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!"];

/// Letter case, spaces and punctuation make no difference.
pub fn meaning(name: &str) -> Option<Meaning> {
    let name =
        name.to_lowercase().replace("'s", "").replace("’s", "").replace(|c: char| !c.is_alphanumeric(), "");
    let field = match name.as_str() {
        "board" | "boardno" | "boardnr" | "boardnumber" | "bo" | "bd" | "brd" | "brett" => Field::Board,
        "table" | "tableno" | "tablenumber" | "tisch" | "mesa" => Field::Table,
        "round" | "roundno" | "roundnumber" | "rd" | "rnd" | "runde" | "ronde" | "ronda" => Field::Round,
        "event" | "tournament" => Field::Event,
        "site" => Field::Site,
        "timecontrol" | "tc" => Field::TimeControl,
        "variant" => Field::Variant,
        "fen" => Field::Fen,
        _ => return of_a_player(&name).map(Meaning::Is).or_else(|| trait_named(&name).map(Meaning::Eithers)),
    };
    Some(Meaning::Is(field))
}

/// `white`, `whiteelo` or `elowhite`.
fn of_a_player(name: &str) -> Option<Field> {
    let mut words =
        COLOURS.into_iter().flat_map(|(words, color)| words.iter().map(move |word| (word, color)));
    words.find_map(|(word, color)| match name.strip_prefix(word).or(name.strip_suffix(word))? {
        // Alone, W is as likely to count wins.
        "" => (word.len() > 1).then_some(Field::Name(color)),
        rest => Some(trait_named(rest)?(color)),
    })
}

fn trait_named(name: &str) -> Option<fn(Color) -> Field> {
    Some(match name {
        "name" | "player" | "playername" => Field::Name,
        "rating" | "elo" | "rtg" => Field::Rating,
        "title" => Field::Title,
        "fideid" | "id" => Field::FideId,
        "team" | "club" => Field::Team,
        "email" | "mail" | "emailaddress" | "mailaddress" => Field::Email,
        _ => return None,
    })
}

impl Field {
    /// As an option of `NewGame`, if it gives one.
    pub fn option(self, text: &str) -> Result<Option<(String, String)>, String> {
        if FAILED_FORMULAS.contains(&text) {
            return Err(format!("a formula has given {text}; correct the cell, or empty it"));
        }
        let is_none =
            ["-", "–", "0", "n/a", "none", "unr", "unrated"].contains(&text.to_lowercase().as_str());
        let label =
            |text: &str| Label::new(text).map(|label| label.to_string()).map_err(|error| error.to_string());
        let own = |key: &str| key.to_owned();
        Ok(Some(match self {
            Self::Board | Self::Table => return Ok(None),
            Self::TimeControl => (own("time_control"), text.to_owned()),
            Self::Name(color) => (color.to_string(), label(text)?),
            _ if is_none => return Ok(None),
            Self::Round => (own("round"), label(&round(round_and_board(text).0))?),
            Self::Event => (own("event"), label(text)?),
            Self::Site => (own("site"), label(text)?),
            Self::Variant => (own("variant"), variant(text)),
            Self::Fen => (own("start_fen"), text.to_owned()),
            Self::Rating(color) => {
                (format!("{color}_rating"), parse_rating(&whole_number(text))?.unwrap_or(0).to_string())
            }
            Self::Title(color) => (format!("{color}_title"), label(&text.to_uppercase())?),
            Self::FideId(_) if text.to_lowercase().contains("e+") => {
                return Err(format!(
                    "a spreadsheet has rounded the id {}; format its column as text",
                    quoted(text)
                ));
            }
            Self::FideId(color) => (format!("{color}_fide_id"), label(&whole_number(text))?),
            Self::Team(color) => (format!("{color}_team"), label(text)?),
            Self::Email(color) => (format!("{color}_email"), text.parse::<Email>()?.0.to_string()),
        }))
    }
}

/// `5.3` is board 3 of round 5, and `5.0` is a spreadsheet's 5.
pub fn round_and_board(text: &str) -> (&str, Option<&str>) {
    let board = text.rsplit_once('.').map(|(_, board)| board.trim());
    let round = text.split('.').next().unwrap_or_default().trim();
    (round, board.filter(|board| whole_number(board).parse::<u32>().is_ok_and(|board| board > 0)))
}

/// `Round 5`, `R5` and `05` are round 5, and `Final 2` is itself.
fn round(text: &str) -> String {
    let (word, number) = text.split_at(text.find(char::is_numeric).unwrap_or(0));
    let is_plain = ["", "r", "R"].contains(&word) || matches!(meaning(word), Some(Meaning::Is(Field::Round)));
    let number = whole_number(number).parse::<u32>().ok().filter(|_| is_plain);
    number.map_or_else(|| text.to_owned(), |number| number.to_string())
}

pub fn board(text: &str) -> Result<u32, String> {
    let number = whole_number(text.trim_start_matches(|c: char| c.is_alphabetic() || "# ".contains(c)));
    number
        .parse()
        .ok()
        .filter(|&board| board > 0)
        .ok_or_else(|| format!("{} is not a board's number; write a whole number from 1 up", quoted(text)))
}

/// Undoes a spreadsheet's `1,850` or `1850.00`, and East Asian digits. Any other text stays as it is.
fn whole_number(text: &str) -> String {
    let narrow = |c| ('０'..='９').position(|wide| wide == c).and_then(|digit| ('0'..='9').nth(digit));
    let text = &text.chars().map(|c| narrow(c).unwrap_or(c)).collect::<String>();
    let mut groups: Vec<_> = text.split(['.', ',', '\'', '’', ' ', '\u{a0}', '\u{202f}']).collect();
    groups
        .pop_if(|last| last.len() < 3 && last.len() < text.len() && last.bytes().all(|digit| digit == b'0'));
    let digits = groups.concat();
    let is_number = digits.bytes().all(|digit| digit.is_ascii_digit())
        && groups.iter().skip(1).all(|group| group.len() == 3);
    if is_number { digits } else { text.clone() }
}

fn variant(text: &str) -> String {
    match text.to_lowercase().as_str() {
        name if name.contains("960") || name.contains("fischer") => "chess960",
        "from position" | "normal" | "chess" => "standard",
        _ => text,
    }
    .to_owned()
}
