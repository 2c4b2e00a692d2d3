//! Reads a line that the timekeeper has typed.

use shakmaty::Color;

use crate::game::Score;
use crate::speech::from_words;
use crate::table::Command;
use crate::text::{Label, parse_color};
use crate::workflows::typed::{amount, last_move, time, whose};

pub const HELP: [&str; 20] = [
    "Type a move, such as e4, nf3, 0-0 or e2e4, to record it and switch the clocks.",
    "Squares can be in the spoken alphabet: knight Felix 3 is Nf3.",
    "Enter alone starts the game, or resumes it.",
    "t gives the times.",
    "p pauses.",
    "c pauses and takes back the last move.",
    "# confirms a mate.",
    "= records a draw.",
    "r resigns for the player on move; r white or r black resigns for that player.",
    "draw presses Draw? for the player on move: a claim, an offer or an acceptance.",
    "claim white claims for White that Black's flag has fallen, if flags must be claimed.",
    "add white 2m adds time; also black or both, and -2m to take it away.",
    "set white 12:30 sets a clock; also black or both.",
    "result 1-0 enters any result, such as 1/2-1/2, 0-0 or +/-, and any reason after it.",
    "illegal white counts an illegal move by White, and gives the penalty; also black.",
    "back 12w goes back so that White's 12th move is the last; also 12b, or start.",
    "moves lists the moves so far.",
    "position reads out where the pieces stand.",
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
    Position,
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
        ["add", who, ref span @ ..] if !span.is_empty() => {
            Entry::Command(Command::AddTime(whose(who)?.0, amount(&span.concat())?))
        }
        ["add", ..] => return Err("write it like add white 2m".to_owned()),
        ["set", who, ref left @ ..] if !left.is_empty() => {
            Entry::Command(Command::SetTime(whose(who)?.0, time(&left.concat())?))
        }
        ["set", ..] => return Err("write it like set white 12:30".to_owned()),
        ["result", _, ..] => result(line)?,
        ["result"] => return Err("write it like result 1-0".to_owned()),
        ["illegal", who] | ["illegal", "move", who] => {
            Entry::Command(Command::IllegalMove(parse_color(who)?))
        }
        ["claim", who] => Entry::Command(Command::CallArbiter(parse_color(who)?)),
        [word @ ("illegal" | "claim"), ..] => return Err(format!("name the player, like {word} white")),
        ["position" | "pos" | "board"] => Entry::Position,
        ["back", ref to @ ..] if !to.is_empty() => {
            Entry::Command(Command::Rewind { to: last_move(&to.concat())?, keep_clocks: false })
        }
        ["back"] => return Err("name the last move to keep, like back 12w".to_owned()),
        ["moves" | "list"] => Entry::Moves,
        ["help" | "h" | "?"] => Entry::Help,
        ["quit" | "q" | "exit"] => Entry::Quit,
        // People copy the move's number along with it.
        _ => Entry::Move(from_words(
            line.rsplit_once('.')
                .filter(|(number, _)| !number.contains(char::is_alphabetic))
                .map_or(line, |(_, rest)| rest),
        )),
    })
}

/// Reads a line such as `result 1 - 0 the phone rang`. The result is the most words that make one.
fn result(line: &str) -> Result<Entry, String> {
    let words: Vec<_> = line.split_whitespace().skip(1).collect();
    let split =
        |count: usize| Some((words[..count].concat().parse::<Score>().ok()?, words[count..].join(" ")));
    let (score, reason) = match (1..=words.len().min(3)).rev().find_map(split) {
        Some(found) => found,
        None => (words.first().unwrap_or(&"").parse()?, String::new()),
    };
    Ok(Entry::Command(Command::SetResult(score, Label::new(&reason).map_err(|error| error.to_string())?)))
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
            ("3. knight Felix 3", moved("Nf3")),
            (
                "Result 1/2 - 0 Late",
                Entry::Command(Command::SetResult(Score::HalfTo(Color::White), "Late".parse().unwrap())),
            ),
            ("result 1/2", Entry::Command(Command::SetResult(Score::Draw, Label::default()))),
        ];
        for (line, request) in cases {
            assert_eq!(parse(line), Ok(request), "{line}");
        }
        assert!(parse("r whte").unwrap_err().contains("white or black"));
    }
}
