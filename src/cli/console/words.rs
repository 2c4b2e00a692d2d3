//! Reads a line that the timekeeper has typed.

use shakmaty::Color;

use crate::cli::typed::{amount, last_move, whose};
use crate::table::Command;
use crate::text::parse_color;

pub const HELP: [&str; 14] = [
    "Type a move, such as e4, nf3, 0-0 or e2e4, to record it and switch the clocks.",
    "Enter alone starts the game, or resumes it.",
    "t gives the times.",
    "p pauses.",
    "c pauses and takes back the last move.",
    "# confirms a mate.",
    "= records a draw.",
    "r resigns for the player on move; r white or r black resigns for that player.",
    "draw presses Draw? for the player on move: a claim, an offer or an acceptance.",
    "add white 2m adds time; also black or both, and -2m to take it away.",
    "back 12w goes back so that White's 12th move is the last; also 12b, or start.",
    "moves lists the moves so far.",
    "quit leaves; the same command takes the game up again.",
    "help says all this.",
];

#[derive(Debug, PartialEq)]
pub enum Entry {
    /// An empty line starts or resumes the game.
    Go,
    Move(String),
    Times,
    Pause,
    TakeBack,
    /// The player on move resigns, unless a colour is given.
    Resign(Option<Color>),
    Draw(Option<Color>),
    Moves,
    Help,
    Quit,
    /// A command that goes to the table as it is.
    Command(Command),
}

pub fn parse(line: &str) -> Result<Entry, String> {
    let lower = line.to_lowercase();
    let color = |named: &[&str]| named.first().map(|word| parse_color(word)).transpose();
    Ok(match lower.split_whitespace().collect::<Vec<_>>()[..] {
        [] => Entry::Go,
        ["t" | "time" | "times"] => Entry::Times,
        ["p" | "pause"] => Entry::Pause,
        ["c"] => Entry::TakeBack,
        ["#"] => Entry::Command(Command::ConfirmMate),
        ["="] => Entry::Command(Command::Agree),
        // A line with a digit, such as "r e1", is a rook's move.
        ["r" | "resign", ref named @ ..]
            if named.len() <= 1 && !lower.contains(|c: char| c.is_ascii_digit()) =>
        {
            Entry::Resign(color(named)?)
        }
        ["draw" | "draw?", ref named @ ..] if named.len() <= 1 => Entry::Draw(color(named)?),
        ["add", who, ref time @ ..] if !time.is_empty() => {
            Entry::Command(Command::AddTime(whose(who)?.0, amount(&time.concat())?))
        }
        ["add", ..] => return Err("write it like add white 2m".to_owned()),
        ["back", ref to @ ..] if !to.is_empty() => {
            Entry::Command(Command::Rewind { to: last_move(&to.concat())?, keep_clocks: false })
        }
        ["back"] => return Err("name the last move to keep, like back 12w".to_owned()),
        ["moves" | "list"] => Entry::Moves,
        ["help" | "h" | "?"] => Entry::Help,
        ["quit" | "q" | "exit"] => Entry::Quit,
        // People copy the move's number along with it.
        _ => Entry::Move(
            line.rsplit_once('.')
                .filter(|(number, _)| !number.contains(char::is_alphabetic))
                .map_or(line, |(_, rest)| rest)
                .replace(' ', ""),
        ),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letters_are_words_and_the_rest_are_moves() {
        let moved = |text: &str| Entry::Move(text.to_owned());
        let cases = [
            ("C", Entry::TakeBack),
            ("c4", moved("c4")),
            ("r", Entry::Resign(None)),
            ("R Black", Entry::Resign(Some(Color::Black))),
            ("R e1", moved("Re1")),
            ("12... Bb4", moved("Bb4")),
            ("e2 e4", moved("e2e4")),
        ];
        for (line, request) in cases {
            assert_eq!(parse(line), Ok(request), "{line}");
        }
        assert!(parse("r whte").unwrap_err().contains("white or black"));
    }
}
