//! Puts the state of boards into text for a terminal.

use shakmaty::fen::Fen;
use shakmaty::{Color, File, Rank, Square};
use unicode_width::UnicodeWidthStr;

use crate::api::{BoardStatus, PlayerStatus};
use crate::game::{MoveNumber, parse_fen};
use crate::text::{capitalised, counted, or_blank, player};
use crate::time::ClockTime;

const LONGEST_NAME: usize = 24;

/// `faults` are those between the hall's computers.
pub fn all_boards(boards: &[BoardStatus], faults: &[String]) -> String {
    // A column is left out if no board has anything to put in it.
    let heading =
        |title, is_used: fn(&BoardStatus) -> bool| if boards.iter().any(is_used) { title } else { "" };
    let (section, next) = (
        heading("Section", |board| !board.section.is_empty()),
        heading("Next", |board| !board.next.is_empty()),
    );
    let (round, table) = (heading("Round", |board| !board.round.is_empty()), heading("Table", has_table));
    let head = [
        "",
        "Board",
        heading("Computer", |board| board.computer.is_some()),
        "Phase",
        section,
        round,
        table,
        "White",
        "Clock",
        "Black",
        "Clock",
        "Last move",
        "Result",
        next,
    ]
    .map(str::to_owned);
    let row = |board: &BoardStatus| {
        let name = |name: &str| {
            if name.chars().count() > LONGEST_NAME {
                name.chars().take(LONGEST_NAME - 1).chain(['…']).collect()
            } else {
                name.to_owned()
            }
        };
        let result =
            board.result.map(|(score, termination)| format!("{score} {termination}")).unwrap_or_default();
        let phase = match (board.is_in_reach, board.connected) {
            (false, _) => "out of reach".to_owned(),
            (_, false) => format!("{}, no board", board.phase),
            _ => board.phase.to_string(),
        };
        let mark = if board.attention.is_none() { "" } else { "!" };
        let [white, black] = clocks(board);
        [
            mark.to_owned(),
            board.number.to_string(),
            or_blank(board.computer.as_ref()),
            phase,
            name(board.section.as_str()),
            name(board.round.as_str()),
            if table.is_empty() || board.round.is_empty() && !has_table(board) {
                String::new()
            } else {
                board.table.to_string()
            },
            name(board.white.name.as_str()),
            white,
            name(board.black.name.as_str()),
            black,
            last_move(board),
            result,
            board.next.clone(),
        ]
    };
    let rows: Vec<_> = [head].into_iter().chain(boards.iter().map(row)).collect();
    let widths: [usize; 14] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
    let line = |row: &[String; 14]| {
        let cells: Vec<_> = row
            .iter()
            .zip(widths)
            .filter(|&(_, width)| width > 0)
            .map(|(cell, width)| padded(cell, width))
            .collect();
        cells.join("  ").trim_end().to_owned()
    };
    // A computer that is out of reach is named once, and not for each of its boards.
    let calls = boards.iter().filter_map(|board| board.attention.clone());
    let calls = calls.filter(|call| !faults.iter().any(|fault| call.ends_with(fault)));
    let calls: Vec<_> = faults.iter().map(|fault| capitalised(fault)).chain(calls).collect();
    let gap = (!calls.is_empty()).then(String::new);
    calls.into_iter().chain(gap).chain(rows.iter().map(line)).collect::<Vec<_>>().join("\n")
}

/// Whether the game's table is worth showing beside the board's number.
fn has_table(board: &BoardStatus) -> bool {
    board.table != board.number || !board.section.is_empty()
}

pub fn one_board(board: &BoardStatus, moves: &str) -> String {
    let [white, black] = clocks(board);
    let fact = |name: &str, value: &str| (!value.is_empty()).then(|| format!("{name:<9}{value}"));
    let counts = format!(
        "position seen {}x, {} plies since a capture or pawn move",
        board.repetitions, board.halfmove_clock
    );
    let illegal_moves = format!("White {}, Black {}", board.white.illegal_moves, board.black.illegal_moves);
    let facts = [
        fact("Black", format!("{black:<10}{}", board.black.name).trim()),
        fact("White", format!("{white:<10}{}", board.white.name).trim()),
        fact("Section", board.section.as_str()),
        fact("Round", board.round.as_str()),
        fact("Table", &board.table.to_string()).filter(|_| has_table(board)),
        fact("Control", &board.time_control.to_string()),
        fact("Moves", &moves_in_words(board)).filter(|_| board.game_id.is_some()),
        fact("Offer", board.draw_offer.map_or("", player)),
        fact("Illegal", &illegal_moves).filter(|_| board.white.illegal_moves + board.black.illegal_moves > 0),
        fact("Counts", &counts).filter(|_| board.game_id.is_some()),
        fact("Computer", &or_blank(board.computer.as_ref())),
        fact("Game", board.game_id.as_deref().unwrap_or_default()),
        fact("Sheets", &board.printing),
        fact("Folder", &board.folder.as_ref().map(|folder| folder.display().to_string()).unwrap_or_default()),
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

fn moves_in_words(board: &BoardStatus) -> String {
    let side = |name: &str, &PlayerStatus { moves, periods, block_moves: block, .. }: &PlayerStatus| match (
        periods, block,
    ) {
        (0, 0) => format!("{name} {moves}"),
        (_, 0) => format!("{name} {moves} ({} left)", counted(periods.into(), "period")),
        _ => format!("{name} {moves} ({block} to go in the block)"),
    };
    format!("{}, {}", side("White", &board.white), side("Black", &board.black))
}

/// Arranges the numbered lines in columns, and puts any other lines below them.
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

/// Describes a board in one line, and adds a second line if something must be done there.
pub fn summary(board: &BoardStatus) -> String {
    let mut parts = vec![board.phase.to_string()];
    if let Some((score, termination)) = board.result {
        parts.push(format!("{score} ({termination})"));
    } else if board.game_id.is_some() {
        let after =
            if board.moves.is_empty() { String::new() } else { format!(" after {}", last_move(board)) };
        parts.push(format!("{} to move{after}", board.turn.map_or("", player)));
        if let [Some(white), Some(black)] = [&board.white, &board.black].map(face) {
            parts.push(format!("White {white}, Black {black}"));
        }
    }
    let advice = match (board.attention.as_deref().unwrap_or_default(), board.hint.as_str()) {
        ("", "") => String::new(),
        ("", hint) => format!("\n{}.", capitalised(hint)),
        (attention, _) => format!("\n{attention}."),
    };
    format!("Board {}: {}.{advice}", board.number, parts.join("; "))
}

pub fn pairing(board: &BoardStatus) -> String {
    [&board.white, &board.black].map(|player| player.name.or("?")).join(" - ")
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

/// Returns White's and Black's times, with a star after the one that is running.
fn clocks(board: &BoardStatus) -> [String; 2] {
    [Color::White, Color::Black].map(|color| {
        let star = if board.running == Some(color) { "*" } else { "" };
        face(board.player(color)).map(|face| format!("{face}{star}")).unwrap_or_default()
    })
}

fn face(player: &PlayerStatus) -> Option<ClockTime> {
    player.time_left.map(ClockTime)
}

fn last_move(board: &BoardStatus) -> String {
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
