//! Writes out the results of games, and the games themselves.

use std::io::Write;

use shakmaty::Color::{self, Black, White};

use super::games::list_games;
use super::{Remarks, Sender, hand_in};
use crate::api::{Command, GameView, Target};
use crate::game::{GameName, NO_BOARD, Player, Score};
use crate::text::or_blank;
use crate::tournament::{FileFormat, HalfPoints, Selection};

#[derive(Clone, Copy)]
pub enum Format {
    /// With `semicolons`, half a point is also written with a comma.
    Csv { semicolons: bool },
    /// This is the file that seated the round or, if no round is selected, a TRF of the whole event.
    PairingProgram(FileFormat),
}

pub async fn write(
    hall: &impl Sender,
    selection: Selection,
    format: Format,
    out: &mut impl Write,
    remarks: &mut Remarks,
) -> anyhow::Result<()> {
    match format {
        Format::Csv { semicolons } => {
            write_table(list_games(hall, selection, remarks).await?, semicolons, out)
        }
        Format::PairingProgram(FileFormat::Trf) if selection.round.is_none() => {
            hand_in::event(hall, selection, out, remarks).await
        }
        Format::PairingProgram(format) => hand_in::round(hall, selection, format, out, remarks).await,
    }
}

pub async fn write_pgn(
    hall: &impl Sender,
    selection: Selection,
    out: &mut impl Write,
    remarks: &mut Remarks,
) -> anyhow::Result<()> {
    for game in list_games(hall, selection, remarks).await? {
        if let Some(id) = game.id {
            let pgn: String = hall.send(Target::Game(GameName::Id(id)), Command::GetPgn).await?;
            write!(out, "{pgn}")?;
        }
    }
    Ok(())
}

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

fn write_table(games: Vec<GameView>, semicolons: bool, out: &mut impl Write) -> anyhow::Result<()> {
    let (separator, decimal_point) = if semicolons { (b';', ',') } else { (b',', '.') };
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
