//! Writes a trace from a short script, and runs it through `boardkeeper replay`.

use std::fmt::Write;
use std::process::Command;

use serde_json::Value;
use shakmaty::fen::Fen;
use shakmaty::san::SanPlus;
use shakmaty::{CastlingMode, Chess, Piece, Position, Square};

use crate::rig::{BINARY, frames, succeeds};

pub const USUAL_START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

/// The one game that a trace gives.
pub struct Replayed(pub Value);

impl Replayed {
    /// The board shows `fen` at first. In `script`, `Nf3` is a tidy move after 3 s, `-g1` and `+Nf3`
    /// are a lift and a landing after 0.2 s, `2s` is a wait, and `[draw,white]` is a line of a trace.
    pub fn of(settings: &str, fen: &str, script: &str) -> Self {
        let fen: Fen = fen.parse().unwrap();
        let mut trace = String::from("boardkeeper trace 1\n");
        settings.lines().for_each(|setting| writeln!(trace, "set {setting}").unwrap());
        writeln!(trace, "0 {}", hex::encode(frames::reply(0x42, &fen.as_setup().board, None))).unwrap();
        let (mut position, mut ms) = (fen.into_position::<Chess>(CastlingMode::Chess960).ok(), 0);
        let change = |square, piece| hex::encode(frames::change(square, piece));
        for word in script.split_whitespace().chain(["15s", "[end]"]) {
            let (wait, lines) = if let Some(square) = word.strip_prefix('-') {
                (200, vec![change(square.parse().unwrap(), None)])
            } else if let Some(landing) = word.strip_prefix('+') {
                (
                    200,
                    vec![change(
                        landing[1..].parse().unwrap(),
                        landing.chars().next().and_then(Piece::from_char),
                    )],
                )
            } else if let Some(line) = word.strip_prefix('[') {
                (0, vec![line.trim_end_matches(']').replace(',', " ")])
            } else if let Some(seconds) = word.strip_suffix('s') {
                (1000 * seconds.parse::<u64>().unwrap(), Vec::new())
            } else {
                let position = position.as_mut().unwrap();
                let before = position.board().clone();
                position.play_unchecked(word.parse::<SanPlus>().unwrap().san.to_move(position).unwrap());
                let after = position.board();
                let changed = Square::ALL
                    .into_iter()
                    .filter(|&square| before.piece_at(square) != after.piece_at(square));
                (3000, changed.map(|square| change(square, after.piece_at(square))).collect())
            };
            ms += wait;
            for line in lines {
                writeln!(trace, "{ms} {line}").unwrap();
            }
        }
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, trace).unwrap();
        Self::of_file(file.path())
    }

    pub fn of_file(trace: &std::path::Path) -> Self {
        let output = succeeds(Command::new(BINARY).args(["replay", "--json"]).arg(trace));
        assert_eq!(output.lines().count(), 1, "{output}");
        Self(output.parse().unwrap())
    }

    /// A move that carries an offer has `=?` after it.
    pub fn moves(&self) -> String {
        let written = |m: &Value| {
            format!("{}{}", m["san"].as_str().unwrap(), if m["draw_offer"] == true { "=?" } else { "" })
        };
        self.0["moves"].as_array().unwrap().iter().map(written).collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    pub fn assert_incident(&self, kind: &str, words: &[&str]) {
        let fits = |incident: &Value| {
            incident["kind"] == kind
                && words.iter().all(|word| incident["text"].as_str().unwrap().contains(word))
        };
        assert!(
            self.0["incidents"].as_array().unwrap().iter().any(fits),
            "no {kind} with {words:?} in {}",
            self.0
        );
    }
}
