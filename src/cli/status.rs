use std::io::{IsTerminal, Write};
use std::time::Duration;

use shakmaty::fen::Fen;
use shakmaty::{File, Rank, Square};
use unicode_width::UnicodeWidthStr;

use crate::config::Bus;
use crate::daemon::frontends::dbus::{Client, Status};
use crate::game::{MoveNumber, parse_fen};
use crate::text::{capitalised, counted};
use crate::time::Face;

const REFRESH: Duration = Duration::from_millis(500);
const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";
const LONGEST_NAME: usize = 24;

/// Show the boards, those that need the arbiter first; or one board in full
#[derive(clap::Args)]
pub struct Args {
    /// The board's number
    board: Option<u32>,
    /// Print JSON: an array of boards, or the one board
    #[arg(long)]
    json: bool,
    /// Stay, and show each change
    #[arg(long)]
    watch: bool,
}

impl Args {
    pub async fn run(self, bus: Option<&Bus>, out: &mut (impl Write + IsTerminal)) -> anyhow::Result<()> {
        let mut client = Client::find(bus).await?;
        let mut shown = self.render(&client).await?;
        let on_screen = self.watch && !self.json && out.is_terminal();
        loop {
            writeln!(out, "{}{shown}", if on_screen { CLEAR_SCREEN } else { "" })?;
            if !self.watch {
                return Ok(());
            }
            shown = self.next_change(bus, &mut client, &shown).await;
        }
    }

    /// Outlasts a restart of the daemon or of the bus.
    async fn next_change(&self, bus: Option<&Bus>, client: &mut Client, shown: &str) -> String {
        loop {
            tokio::time::sleep(REFRESH).await;
            let text = if let Ok(text) = self.render(client).await {
                text
            } else {
                if let Ok(found) = Client::find(bus).await {
                    *client = found;
                }
                if self.json { "null" } else { "The daemon does not answer; waiting for it." }.to_owned()
            };
            if text != shown {
                return text;
            }
        }
    }

    async fn render(&self, client: &Client) -> anyhow::Result<String> {
        let Some(number) = self.board else {
            let mut boards = client.boards().await?;
            boards.sort_by_key(|board| board.attention.is_empty());
            return Ok(if self.json { serde_json::to_string(&boards)? } else { hall(&boards) });
        };
        let board = client.board(number).await?;
        if self.json {
            return Ok(serde_json::to_string(&board)?);
        }
        let moves = if board.game_id.is_empty() { String::new() } else { client.text(number).await? };
        Ok(one_board(&board, &moves))
    }
}

fn hall(boards: &[Status]) -> String {
    let next = if boards.iter().any(|board| !board.next.is_empty()) { "Next" } else { "" };
    let head = ["", "Board", "Phase", "White", "Clock", "Black", "Clock", "Last move", "Result", next]
        .map(str::to_owned);
    let row = |board: &Status| {
        let name = |name: &str| {
            if name.chars().count() > LONGEST_NAME {
                name.chars().take(LONGEST_NAME - 1).chain(['…']).collect()
            } else {
                name.to_owned()
            }
        };
        let result = if board.termination.is_empty() {
            String::new()
        } else {
            format!("{} {}", board.result, board.termination)
        };
        let phase = if board.connected { board.phase.clone() } else { format!("{}, no board", board.phase) };
        let mark = if board.attention.is_empty() { "" } else { "!" };
        let [white, black] = clocks(board);
        [
            mark.to_owned(),
            board.number.to_string(),
            phase,
            name(&board.white),
            white,
            name(&board.black),
            black,
            last_move(board),
            result,
            board.next.clone(),
        ]
    };
    let rows: Vec<_> = [head].into_iter().chain(boards.iter().map(row)).collect();
    let widths: [usize; 10] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
    let line = |row: &[String; 10]| {
        let cells: Vec<_> = row
            .iter()
            .zip(widths)
            .filter(|&(_, width)| width > 0)
            .map(|(cell, width)| padded(cell, width))
            .collect();
        cells.join("  ").trim_end().to_owned()
    };
    let calls: Vec<_> = boards
        .iter()
        .filter(|board| !board.attention.is_empty())
        .map(|board| board.attention.clone())
        .collect();
    let gap = (!calls.is_empty()).then(String::new);
    calls.into_iter().chain(gap).chain(rows.iter().map(line)).collect::<Vec<_>>().join("\n")
}

fn one_board(board: &Status, moves: &str) -> String {
    let [white, black] = clocks(board);
    let fact = |name: &str, value: &str| (!value.is_empty()).then(|| format!("{name:<9}{value}"));
    let counts = format!(
        "position seen {}x, {} plies since a capture or pawn move",
        board.repetitions, board.halfmove_clock
    );
    let facts = [
        fact("Black", format!("{black:<10}{}", board.black).trim()),
        fact("White", format!("{white:<10}{}", board.white).trim()),
        fact("Round", &board.round),
        fact("Control", &board.time_control),
        fact("Moves", &moves_in_words(board)).filter(|_| !board.game_id.is_empty()),
        fact("Offer", &capitalised(&board.draw_offer)),
        fact("Counts", &counts).filter(|_| !board.game_id.is_empty()),
        fact("Game", &board.game_id),
        fact("Sheets", &board.printing),
        fact("Folder", &board.folder),
        fact("Next", &board.next),
    ];
    let mut facts = facts.into_iter().flatten();
    let mut beside: Vec<_> = diagram(&board.fen)
        .into_iter()
        .map(|line| format!("{line}    {}", facts.next().unwrap_or_default()))
        .collect();
    beside.extend(facts.map(|fact| format!("{:22}{fact}", "")));
    let lines = [summary(board), String::new()]
        .into_iter()
        .chain(beside)
        .chain([String::new()])
        .chain(in_columns(moves));
    lines.map(|line| line.trim_end().to_owned()).collect::<Vec<_>>().join("\n").trim_end().to_owned()
}

fn moves_in_words(board: &Status) -> String {
    let side = |name: &str, moves: u32, periods: u32, block: u32| match (periods, block) {
        (0, 0) => format!("{name} {moves}"),
        (_, 0) => format!("{name} {moves} ({} left)", counted(periods.into(), "period")),
        _ => format!("{name} {moves} ({block} to go in the block)"),
    };
    let white = side("White", board.white_moves, board.white_periods, board.white_block_moves);
    format!("{white}, {}", side("Black", board.black_moves, board.black_periods, board.black_block_moves))
}

/// Numbered lines go side by side; any others follow.
fn in_columns(text: &str) -> Vec<String> {
    let (moves, rest): (Vec<_>, Vec<_>) = text
        .lines()
        .partition(|line| line.split_once('.').is_some_and(|(number, _)| number.parse::<u32>().is_ok()));
    let width = moves.iter().map(|line| line.len() + 3).max().unwrap_or(1);
    let height = moves.len().div_ceil((80 / width).max(1)).max(moves.len().min(10));
    let row =
        |first| moves.iter().skip(first).step_by(height).map(|line| padded(line, width)).collect::<String>();
    (0..height).map(row).chain(rest.into_iter().map(str::to_owned)).collect()
}

/// One line on where a board stands, and one more if something must be done there.
pub fn summary(board: &Status) -> String {
    let mut parts = vec![board.phase.clone()];
    if !board.termination.is_empty() {
        parts.push(format!("{} ({})", board.result, board.termination));
    } else if !board.game_id.is_empty() {
        let after =
            if board.moves.is_empty() { String::new() } else { format!(" after {}", last_move(board)) };
        parts.push(format!("{} to move{after}", capitalised(&board.turn)));
        if let [Some(white), Some(black)] = [board.white_ms, board.black_ms].map(face) {
            parts.push(format!("White {white}, Black {black}"));
        }
    }
    let advice = match (board.attention.as_str(), board.hint.as_str()) {
        ("", "") => String::new(),
        ("", hint) => format!("\n{}.", capitalised(hint)),
        (attention, _) => format!("\n{attention}."),
    };
    format!("Board {}: {}.{advice}", board.number, parts.join("; "))
}

pub fn pairing(board: &Status) -> String {
    [&board.white, &board.black].map(|name| if name.is_empty() { "?" } else { name }).join(" - ")
}

pub fn diagram(fen: &str) -> Vec<String> {
    let board = fen.parse::<Fen>().unwrap_or_default().into_setup().board;
    let rank = |rank: Rank| {
        let squares = File::ALL.map(|file| {
            board.piece_at(Square::from_coords(file, rank)).map_or('.', shakmaty::Piece::char).to_string()
        });
        format!("{rank}  {}", squares.join(" "))
    };
    Rank::ALL.into_iter().rev().map(rank).chain(["   a b c d e f g h".to_owned()]).collect()
}

/// The running one has a star.
fn clocks(board: &Status) -> [String; 2] {
    let show = |(side, ms)| {
        face(ms).map(|face| face + if board.running == side { "*" } else { "" }).unwrap_or_default()
    };
    [("white", board.white_ms), ("black", board.black_ms)].map(show)
}

fn face(ms: i64) -> Option<String> {
    Some(Face(Duration::from_millis(ms.try_into().ok()?)).to_string())
}

fn last_move(board: &Status) -> String {
    let label = board.moves.last().zip(parse_fen(&board.fen)).map(|(san, position)| {
        let next = MoveNumber::of(&position);
        format!(
            "{}{san}",
            MoveNumber { number: next.number - u32::from(next.color.is_white()), color: !next.color }
        )
    });
    label.unwrap_or_default()
}

fn padded(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}
