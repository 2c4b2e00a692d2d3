//! The fields that a pairing can have, and how the text of each becomes an option of the game.

use shakmaty::Color;

use super::numbers::{is_rounded, whole_number};
use super::rounds::round_and_board;
use crate::game::{Email, OptionFormat, Rating, RatingOrNone};
use crate::text::{Label, folded, is_among, quoted};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Board,
    Table,
    Round,
    /// No column has this. It is the number after the dot in a round of knock-out matches.
    GameOfMatch,
    Match,
    Event,
    Section,
    Site,
    TimeControl,
    Variant,
    Fen,
    Name(Color),
    Rating(Color),
    Title(Color),
    FideId(Color),
    UsId(Color),
    /// An id that does not say who issued it.
    Id(Color),
    StartNumber(Color),
    Team(Color),
    Email(Color),
}

/// The error values that spreadsheets show, in several languages, when a formula fails.
const FAILED_FORMULAS: &str = "#N/A #REF! #VALUE! #NAME? #DIV/0! #NUM! #NV #BEZUG! #WERT! #VALEUR! #NOM? #N/D #¡REF! \
    #¡VALOR! #VALOR! #RIF! #VALORE! #N/B #VERW! #WAARDE! #Н/Д #ССЫЛКА! #ЗНАЧ! #ИМЯ?";

/// Returns whether the text is a way of saying that there is no value, such as `-` or `unrated`.
pub fn is_none(text: &str) -> bool {
    is_among(&folded(text), "- – — 0 n/a none unr unr. unrated unrat nr nc б/р нет")
}

impl Field {
    /// Converts the field's text to the key and value of a `NewGame` option. Returns `None` if the field is
    /// not an option or has no value.
    pub fn option(self, text: &str) -> Result<Option<(String, String)>, String> {
        if is_among(text, FAILED_FORMULAS) {
            return Err(format!(
                "a formula has given {text} instead of a value; correct the cell, or empty it"
            ));
        }
        let label =
            |text: &str| Label::new(text).map(|label| label.to_string()).map_err(|error| error.to_string());
        let own = |key: &str| key.to_owned();
        Ok(Some(match self {
            Self::Board | Self::Table | Self::Match | Self::GameOfMatch => return Ok(None),
            Self::TimeControl => (own("time_control"), text.to_owned()),
            Self::Name(color) => (color.to_string(), label(text)?),
            _ if is_none(text) => return Ok(None),
            Self::Round => (own("round"), label(&round_and_board(text).0)?),
            Self::Event => (own("event"), label(text)?),
            Self::Section => (own("section"), label(text)?),
            Self::Site => (own("site"), label(text)?),
            Self::Variant => (own("variant"), variant(text)),
            Self::Fen => (own("start_fen"), text.to_owned()),
            Self::Rating(_) | Self::FideId(_) | Self::UsId(_) | Self::Id(_) if is_rounded(text) => {
                return Err(format!(
                    "a spreadsheet has rounded the number {}; format its column as text",
                    quoted(text)
                ));
            }
            Self::Rating(color) => (
                format!("{color}_rating"),
                RatingOrNone::write(&RatingOrNone::parse(&whole_number(unmarked_rating(text)))?),
            ),
            Self::Title(color) => (format!("{color}_title"), label(&text.to_uppercase())?),
            Self::FideId(color) => (format!("{color}_fide_id"), label(&whole_number(text))?),
            Self::UsId(color) => (format!("{color}_us_id"), label(&whole_number(text))?),
            Self::Id(color) => (format!("{color}_id"), label(&whole_number(text))?),
            Self::StartNumber(color) => (format!("{color}_start_number"), text.to_owned()),
            Self::Team(color) => (format!("{color}_team"), label(text)?),
            Self::Email(color) => (format!("{color}_email"), Email::parse(text)?.to_string()),
        }))
    }
}

/// Removes the marks of a national or an estimated rating, as in `1399 E` and `(1850)`. The marks of a
/// provisional US rating are part of the rating, and stay.
fn unmarked_rating(text: &str) -> &str {
    let bare = text.strip_prefix('(').and_then(|text| text.strip_suffix(')')).unwrap_or(text);
    let (number, mark) = bare.split_at(bare.find(|c: char| !c.is_ascii_digit()).unwrap_or(bare.len()));
    let letter = mark.trim().trim_end_matches(|c: char| c.is_ascii_digit());
    let is_mark = is_among(&letter.to_lowercase(), "p / * e f n") && bare.parse::<Rating>().is_err();
    if is_mark && number.len() >= 3 { number } else { bare }
}

pub fn board(text: &str) -> Result<u32, String> {
    let number = whole_number(text.trim_start_matches(|c: char| c.is_alphabetic() || "# ".contains(c)));
    number
        .parse()
        .ok()
        .filter(|&board| board > 0)
        .ok_or_else(|| format!("{} is not a board's number; write a whole number from 1 up", quoted(text)))
}

/// Reads a board that is written with its match, as in `5.1`.
pub fn match_and_board(text: &str) -> Option<(u32, u32)> {
    let (number, board) = text.split_once(['.', ',']).filter(|_| board(text).is_err())?;
    let positive = |text: &str| text.trim().parse().ok().filter(|&number| number > 0);
    positive(number).zip(positive(board))
}

fn variant(text: &str) -> String {
    match text.to_lowercase().as_str() {
        name if name.contains("960") || name.contains("fischer") => "chess960",
        "from position" | "normal" | "chess" => "standard",
        _ => text,
    }
    .to_owned()
}
