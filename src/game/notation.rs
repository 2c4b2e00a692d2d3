//! Moves as people count and write them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use shakmaty::fen::Fen;
use shakmaty::san::{San, SanError, SanPlus};
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, Color, EnPassantMode, Move, Position, PositionError};

use crate::text::{as_text, capitalised, parse_color, player, quoted};

/// The number of one player's move. It is shown as `23.` or `23...`, and typed as `23w` or `23b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MoveNumber {
    pub number: u32,
    #[serde(with = "as_text")]
    pub color: Color,
}

impl MoveNumber {
    /// Returns the number of the move that is to be played in `position`.
    pub fn of(position: &Chess) -> Self {
        Self { number: position.fullmoves().get(), color: position.turn() }
    }

    pub fn typed(self) -> String {
        format!("{}{}", self.number, self.color.char())
    }
}

impl fmt::Display for MoveNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.number, self.color.fold_wb(".", "..."))
    }
}

impl FromStr for MoveNumber {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (number, color) =
            text.trim().split_at(text.trim().find(|c: char| !c.is_ascii_digit()).unwrap_or(0));
        match (number.parse(), parse_color(color)) {
            (Ok(number), Ok(color)) => Ok(Self { number, color }),
            _ => Err(format!(
                "{} is not a move number; write White's 23rd as 23w and Black's as 23b",
                quoted(text)
            )),
        }
    }
}

pub fn fen(position: &Chess) -> String {
    Fen::from_position(position, EnPassantMode::Legal).to_string()
}

/// Reads back what [`fen`] wrote. That includes positions which no game could reach, but which the
/// arbiter accepted.
pub fn parse_fen(text: &str) -> Option<Chess> {
    let fen: Fen = text.parse().ok()?;
    let mode = CastlingMode::detect(fen.as_setup());
    fen.into_position(mode)
        .or_else(PositionError::ignore_impossible_check)
        .or_else(PositionError::ignore_too_much_material)
        .ok()
}

/// A move with its number, which is shown as `23...Nf6`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NumberedMove {
    pub number: MoveNumber,
    pub san: SanPlus,
}

impl NumberedMove {
    pub fn new(position: &Chess, m: Move) -> Self {
        Self { number: MoveNumber::of(position), san: SanPlus::from_move(position.clone(), m) }
    }
}

impl fmt::Display for NumberedMove {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.number, self.san)
    }
}

/// Moves that follow one another, which are shown as `23...Nf6 24.e5 Nd5`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MoveLine(Vec<NumberedMove>);

impl MoveLine {
    /// Takes the moves for as long as they are legal.
    pub fn new(position: &Chess, moves: &[Move]) -> Self {
        let mut position = position.clone();
        let play = |&m: &Move| {
            let numbered = position.is_legal(m).then(|| NumberedMove::new(&position, m))?;
            position.play_unchecked(m);
            Some(numbered)
        };
        Self(moves.iter().map_while(play).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Display for MoveLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(index, m)| match index {
            0 => m.fmt(f),
            _ if m.number.color.is_white() => write!(f, " {m}"),
            _ => write!(f, " {}", m.san),
        })
    }
}

/// Reads a move as people type it, such as `Nf3`, `nf3`, `0-0`, `e2e4` or `e8q`.
pub fn parse_move(position: &Chess, typed: &str) -> Result<Move, String> {
    let text = typed.trim().trim_end_matches(['+', '#', '!', '?']);
    let (mut understood, mut ambiguous) = (false, false);
    for spelling in spellings(text) {
        let by_squares = spelling.replace(['-', 'x', '='], "").to_lowercase().parse::<UciMove>().ok();
        let by_name = spelling.parse::<San>().ok().map(|san| with_or_without_x(san, position));
        understood |= by_squares.is_some() || by_name.is_some();
        ambiguous |= by_name == Some(Err(SanError::AmbiguousSan));
        if let Some(m) =
            by_squares.and_then(|uci| uci.to_move(position).ok()).or(by_name.and_then(Result::ok))
        {
            return Ok(m);
        }
    }
    let typed = quoted(typed.trim());
    Err(if ambiguous {
        format!("more than one piece can play {typed}; name the file or rank it comes from, like Nbd2")
    } else if understood {
        format!("{typed} is not a legal move for {} here", player(position.turn()))
    } else {
        format!("{typed} is not a move; write it like Nf3, exd5, O-O or e2e4")
    })
}

/// People often leave the `x` out of a capture, so the move is tried with it too.
fn with_or_without_x(mut san: San, position: &Chess) -> Result<Move, SanError> {
    let as_typed = san.to_move(position);
    if let (Err(SanError::IllegalSan), San::Normal { capture, .. }) = (&as_typed, &mut san) {
        *capture = true;
        return san.to_move(position);
    }
    as_typed
}

/// Returns the standard spellings that the text could stand for. A small `b` is tried as the file first,
/// and then as a bishop.
fn spellings(text: &str) -> Vec<String> {
    let lower = text.to_lowercase();
    match lower.replace('0', "o").replace('-', "").as_str() {
        "oo" => return vec!["O-O".into()],
        "ooo" => return vec!["O-O-O".into()],
        _ => {}
    }
    let plain = match lower.strip_suffix(['q', 'r', 'b', 'n']) {
        Some(stem) => format!("{}={}", stem.trim_end_matches('='), lower[stem.len()..].to_uppercase()),
        None => lower,
    };
    let piece = capitalised(&plain);
    match text.chars().next() {
        Some('b') => vec![plain, piece],
        Some('B' | 'k' | 'K' | 'q' | 'Q' | 'r' | 'R' | 'n' | 'N') => vec![piece],
        _ => vec![plain],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::after;

    #[test]
    fn moves_are_taken_as_people_type_them() {
        let italian = "e4 e5 Nf3 Nc6 Bc4 Bc5";
        let promoting = "a4 b5 axb5 a6 bxa6 Bb7 axb7 Nc6";
        let both_take = "Nc3 e6 d4 Bb4 Bd2 Bxc3";
        let cases = [
            ("", "nf3", Ok("Nf3")),
            ("", "E2-E4", Ok("e4")),
            ("", "b4", Ok("b4")),
            ("e4 e5", "bc4", Ok("Bc4")),
            (italian, "0-0", Ok("O-O")),
            (italian, "e1g1", Ok("O-O")),
            (promoting, "bxa8q", Ok("bxa8=Q")),
            (promoting, "b7b8n", Ok("b8=N")),
            (both_take, "Bxc3", Ok("Bxc3")),
            (both_take, "bxc3", Ok("bxc3")),
            (both_take, "Bc3", Ok("Bxc3")),
            ("", "e5", Err("not a legal move for White")),
            ("d4 d5 Nf3 Nf6", "Nd2", Err("more than one piece")),
            ("", "hello", Err("is not a move")),
        ];
        for (opening, typed, expected) in cases {
            let position = after(opening);
            match (parse_move(&position, typed), expected) {
                (Ok(m), Ok(san)) => assert_eq!(San::from_move(&position, m).to_string(), san, "{typed}"),
                (Err(error), Err(reason)) => assert!(error.contains(reason), "{typed}: {error}"),
                (got, _) => panic!("{typed}: {got:?}"),
            }
        }
    }
}
