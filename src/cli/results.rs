use std::io::Write;

use shakmaty::Color;

use super::hall::{field, games};
use crate::config::Bus;
use crate::daemon::frontends::dbus::{Client, Record};
use crate::game::Score;
use crate::tournament::Selection;

/// Each column's title, and its key in a game's record.
const COLUMNS: [(&str, &str); 21] = [
    ("Round", "round"),
    ("Board", "board"),
    ("White", "white"),
    ("Black", "black"),
    ("Result", "result"),
    ("White points", "white_points"),
    ("Black points", "black_points"),
    ("State", "state"),
    ("Termination", "termination"),
    ("White rating", "white_rating"),
    ("Black rating", "black_rating"),
    ("White title", "white_title"),
    ("Black title", "black_title"),
    ("White FIDE id", "white_fide_id"),
    ("Black FIDE id", "black_fide_id"),
    ("White team", "white_team"),
    ("Black team", "black_team"),
    ("Event", "event"),
    ("Site", "site"),
    ("Date", "date"),
    ("Game", "game_id"),
];

/// Print a round's results as CSV
#[derive(clap::Args)]
pub struct Args {
    /// The round [default: that of the game which began last]
    #[arg(long)]
    round: Option<String>,
    /// Every round
    #[arg(long, conflicts_with = "round")]
    all: bool,
    /// Only this event's games
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
    /// For a spreadsheet that expects semicolons between cells and a comma in 0,5
    #[arg(long)]
    semicolons: bool,
}

impl Args {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let round = self.round.or_else(|| (!self.all).then(|| Selection::LATEST.to_owned()));
        let games = games(&Client::find(bus).await?, &Selection { event: self.event, round }).await?;
        let (separator, half) = if self.semicolons { (b';', "0,5") } else { (b',', "0.5") };
        let mut table = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        table.write_record(COLUMNS.map(|(title, _)| title))?;
        for game in games {
            let game = with_points(game, half);
            table.write_record(COLUMNS.map(|(_, key)| inert(field(&game, key))))?;
        }
        let table = table.into_inner()?;
        // Without the mark, Excel takes UTF-8 for its own code page.
        let mark = if table.is_ascii() { "" } else { "\u{feff}" };
        Ok(out.write_all(&[mark.as_bytes(), &table].concat())?)
    }
}

fn with_points(mut game: Record, half: &str) -> Record {
    let score = field(&game, "result").parse().unwrap_or(Score::Unfinished);
    for color in Color::ALL {
        let points = match score {
            Score::Unfinished => "",
            Score::Win(winner) | Score::Forfeit(Some(winner)) if winner == color => "1",
            Score::Draw => half,
            Score::HalfTo(own) if own == color => half,
            _ => "0",
        };
        game.insert(format!("{color}_points"), points.to_owned());
    }
    game.retain(|key, value| !(key.ends_with("_rating") && value == "0"));
    game
}

/// A spreadsheet runs a cell that begins like a formula, and one that expects another separator
/// begins a cell after that. An apostrophe makes it text.
fn inert(text: &str) -> String {
    let guard = |part: &str| {
        let is_formula =
            part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    };
    text.split_inclusive([';', ',']).map(guard).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cell_is_a_formula() {
        for (text, cell) in [
            ("=1+1", "'=1+1"),
            ("+/-", "'+/-"),
            ("@x", "'@x"),
            ("A;=1", "A;'=1"),
            ("Day-Lewis, A", "Day-Lewis, A"),
            ("1-0", "1-0"),
        ] {
            assert_eq!(inert(text), cell);
        }
    }
}
