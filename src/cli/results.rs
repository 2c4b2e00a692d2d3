use std::io::Write;

use shakmaty::Color::{self, Black, White};

use super::games::list_games;
use crate::api::GameView;
use crate::config::Bus;
use crate::daemon::frontends::dbus::Client;
use crate::game::{Player, Score};
use crate::tournament::Selection;

/// One line of the results.
struct Row {
    game: GameView,
    /// How half a point is written.
    half: &'static str,
}

type Cell = fn(&Row) -> String;

/// Each column's title, and how to fill it.
const COLUMNS: [(&str, Cell); 21] = [
    ("Round", |row| row.game.heading.round.to_string()),
    ("Board", |row| row.game.heading.table.to_string()),
    ("White", |row| row.player(White).name.to_string()),
    ("Black", |row| row.player(Black).name.to_string()),
    ("Result", |row| row.game.score().to_string()),
    ("White points", |row| row.points(White).to_owned()),
    ("Black points", |row| row.points(Black).to_owned()),
    ("State", |row| row.game.state().to_string()),
    ("Termination", |row| or_blank(row.game.result.map(|(_, termination)| termination))),
    ("White rating", |row| or_blank(row.player(White).rating)),
    ("Black rating", |row| or_blank(row.player(Black).rating)),
    ("White title", |row| row.player(White).title.to_string()),
    ("Black title", |row| row.player(Black).title.to_string()),
    ("White FIDE id", |row| row.player(White).fide_id.to_string()),
    ("Black FIDE id", |row| row.player(Black).fide_id.to_string()),
    ("White team", |row| row.player(White).team.to_string()),
    ("Black team", |row| row.player(Black).team.to_string()),
    ("Event", |row| row.game.heading.event.to_string()),
    ("Site", |row| row.game.heading.site.to_string()),
    ("Date", |row| or_blank(row.game.heading.date)),
    ("Game", |row| or_blank(row.game.id.as_ref())),
];

/// Write out a round's results in CSV, the format that spreadsheets read
#[derive(clap::Args)]
pub struct Args {
    /// Which round to show [default: the round of the game that began last]
    #[arg(long)]
    round: Option<String>,
    /// Include every round
    #[arg(long, conflicts_with = "round")]
    all: bool,
    /// Include only this event's games
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
    /// Put semicolons between the cells and write half a point as 0,5, as spreadsheets in many countries expect
    #[arg(long)]
    semicolons: bool,
}

impl Args {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let round = self.round.or_else(|| (!self.all).then(|| Selection::LATEST.to_owned()));
        let games = list_games(&Client::find(bus).await?, Selection { event: self.event, round }).await?;
        let (separator, half) = if self.semicolons { (b';', "0,5") } else { (b',', "0.5") };
        let mut table = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        table.write_record(COLUMNS.map(|(title, _)| title))?;
        for game in games {
            let row = Row { game, half };
            table.write_record(COLUMNS.map(|(_, cell)| without_formulas(&cell(&row))))?;
        }
        let table = table.into_inner()?;
        // Without a byte order mark, Excel would show accented letters wrongly.
        let mark = if table.is_ascii() { "" } else { "\u{feff}" };
        Ok(out.write_all(&[mark.as_bytes(), &table].concat())?)
    }
}

impl Row {
    fn player(&self, color: Color) -> &Player {
        &self.game.heading.players[color]
    }

    fn points(&self, color: Color) -> &'static str {
        match self.game.score() {
            Score::Unfinished => "",
            Score::Win(winner) | Score::Forfeit(Some(winner)) if winner == color => "1",
            Score::Draw => self.half,
            Score::HalfTo(own) if own == color => self.half,
            _ => "0",
        }
    }
}

fn or_blank(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first. The text after
/// each comma or semicolon is guarded too, since a spreadsheet may take either for the end of a cell.
fn without_formulas(text: &str) -> String {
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
            assert_eq!(without_formulas(text), cell);
        }
    }
}
