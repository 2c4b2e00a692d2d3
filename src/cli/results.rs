use std::io::Write;

use shakmaty::Color::{self, Black, White};

use super::games::{Rounds, list_games};
use super::hand_in;
use crate::api::GameView;
use crate::config::Bus;
use crate::daemon::frontends::dbus::Client;
use crate::game::{NO_BOARD, Player, Score};
use crate::text::or_blank;
use crate::tournament::{FileFormat, HalfPoints, Selection};

/// One line of the results.
struct Row {
    game: GameView,
    decimal_point: char,
}

type Cell = fn(&Row) -> String;

/// Each column's title, and how to fill it.
const COLUMNS: [(&str, Cell); 21] = [
    ("Round", |row| row.game.heading.round.to_string()),
    ("Board", |row| row.game.heading.table.to_string()),
    ("White", |row| row.player(White).name.to_string()),
    ("Black", |row| row.player(Black).name.to_string()),
    ("Result", |row| row.game.score().to_string()),
    ("White points", |row| row.points(White)),
    ("Black points", |row| row.points(Black)),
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

/// These follow [`COLUMNS`], all together, if any game has a use for one of them. A plain event's table is
/// wide enough without them.
const FURTHER_COLUMNS: [(&str, Cell); 7] = [
    ("Section", |row| row.game.heading.section.to_string()),
    ("On board", Row::board_if_not_the_table),
    ("Match", |row| or_blank(row.game.heading.match_number)),
    ("Board in match", |row| or_blank(row.game.heading.match_board)),
    ("Armageddon winner", |row| or_blank(row.armageddon_winner().map(|winner| &winner.name))),
    ("White US Chess id", |row| row.player(White).us_id.to_string()),
    ("Black US Chess id", |row| row.player(Black).us_id.to_string()),
];

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A table for a spreadsheet
    Csv,
    /// The list of pairings from Swiss-Manager that seated the round, with the results filled in
    SwissManager,
    /// The TRF that seated the round, with the results filled in
    Trf,
}

/// Write out a round's results, for a spreadsheet or for the pairing program
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    rounds: Rounds,
    /// What to write
    #[arg(long, value_enum, ignore_case = true, default_value = "csv")]
    format: Format,
    /// Put semicolons between the cells and write half a point as 0,5, as spreadsheets in many countries expect
    #[arg(long)]
    semicolons: bool,
}

impl Args {
    pub async fn run(self, bus: Option<&Bus>, out: &mut impl Write) -> anyhow::Result<()> {
        let (client, selection) = (Client::find(bus).await?, Selection::from(self.rounds));
        match self.format {
            Format::Csv => {}
            Format::Trf if selection.round.is_none() => return hand_in::event(&client, selection, out).await,
            Format::Trf => return hand_in::round(&client, selection, FileFormat::Trf, out).await,
            Format::SwissManager => {
                return hand_in::round(&client, selection, FileFormat::SwissManager, out).await;
            }
        }
        let games = list_games(&client, selection).await?;
        let (separator, decimal_point) = if self.semicolons { (b';', ',') } else { (b',', '.') };
        let mut table = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        let rows: Vec<_> = games.into_iter().map(|game| Row { game, decimal_point }).collect();
        let mut columns = COLUMNS.to_vec();
        if rows.iter().any(|row| FURTHER_COLUMNS.iter().any(|(_, cell)| !cell(row).is_empty())) {
            columns.extend(FURTHER_COLUMNS);
        }
        table.write_record(columns.iter().map(|(title, _)| title))?;
        for row in &rows {
            table.write_record(columns.iter().map(|(_, cell)| without_formulas(&cell(row))))?;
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

    fn points(&self, color: Color) -> String {
        match self.game.score() {
            Score::Unfinished => String::new(),
            score => HalfPoints::of(score, color).with_point(self.decimal_point),
        }
    }

    fn board_if_not_the_table(&self) -> String {
        match self.game.board {
            NO_BOARD => "none".to_owned(),
            board if board == self.game.heading.table => String::new(),
            board => board.to_string(),
        }
    }

    fn armageddon_winner(&self) -> Option<&Player> {
        self.game
            .score()
            .armageddon_winner()
            .filter(|_| self.game.is_armageddon)
            .map(|color| self.player(color))
    }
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
