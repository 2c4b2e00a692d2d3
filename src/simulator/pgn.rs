//! Reads the games of a PGN file into scripts for the simulated players.

use std::ops::ControlFlow;

use pgn_reader::{Outcome, RawComment, RawTag, Reader, SanPlus, Skip, Visitor};
use shakmaty::san::{San, SanError};
use shakmaty::{Chess, KnownOutcome, Move, Position};

use crate::fault::{Fault, LONGEST_TAG, tag_is_too_long};
use crate::game::{MoveNumber, Variant, needs_chess960_castling, parse_start};
use crate::text::quoted;

const LONGEST_COMMENT: usize = 1 << 16;
/// No legal game is this long, because the 75-move rule would have ended it.
const MOST_PLIES: usize = 20_000;

/// A game for the simulated players to play.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    pub start: Chess,
    pub variant: Variant,
    pub moves: Vec<Move>,
    /// The indices, in ascending order, of the moves before which the mover presses the Draw? button. In
    /// the PGN, such a move is followed by the comment `{=?}` or `{(=)}`.
    pub presses: Vec<usize>,
    pub outcome: Option<KnownOutcome>,
}

/// Reads the first `most` games, or all of them if there are fewer.
pub fn read_games(text: &str, most: usize) -> Result<Vec<Script>, Fault> {
    let mut games = Vec::new();
    Script::read_each(text, most, |script| games.push(script))?;
    Ok(games)
}

impl Script {
    /// Passes up to `most` games to `take`, one at a time, and returns how many it passed.
    pub fn read_each(text: &str, most: usize, mut take: impl FnMut(Self)) -> Result<usize, Fault> {
        let joined = without_blank_lines(text);
        let mut reader = Reader::build(joined.as_bytes())
            .set_supported_tag_line_length(LONGEST_TAG)
            .set_supported_comment_length(LONGEST_COMMENT)
            .finish();
        let (mut visitor, mut count) = (ScriptBuilder { text: &joined, cursor: 0 }, 0);
        while count < most {
            let (offset, message) = match reader.read_game(&mut visitor) {
                Ok(None) => break,
                Ok(Some(Ok(None))) => continue,
                Ok(Some(Ok(Some(script)))) => {
                    take(script);
                    count += 1;
                    continue;
                }
                Ok(Some(Err(fault))) => fault,
                Err(error) => visitor.explain(&error),
            };
            return Err(Fault::at_byte(text, offset, message));
        }
        if count == 0 {
            return Err(Fault::on_line(
                1,
                "there is no game in this file; give a PGN with moves like 1. e4 e5, or a trace",
            ));
        }
        Ok(count)
    }
}

/// Replaces blank lines and indentation with trailing spaces, because pgn-reader ends a game at a blank
/// line and people leave them anywhere. Every word keeps its byte offset, so errors name the right line.
fn without_blank_lines(text: &str) -> String {
    let mut joined = String::with_capacity(text.len());
    let mut pending_bytes = 0;
    for (index, line) in text.split('\n').enumerate() {
        let words = line.trim_start_matches([' ', '\t']);
        pending_bytes += line.len() - words.len() + usize::from(index > 0);
        if !words.is_empty() {
            let gap = if joined.is_empty() { "" } else { "\n" };
            joined.extend([&" ".repeat(pending_bytes - gap.len()), gap, words]);
            pending_bytes = 0;
        }
    }
    joined
}

/// Builds scripts from what pgn-reader finds. That crate reports no offsets and silently skips what it
/// cannot read, so this keeps its own cursor in the text to locate errors and to notice skipped words.
struct ScriptBuilder<'a> {
    text: &'a str,
    cursor: usize,
}

/// The game that is being read.
#[derive(Default)]
struct Draft {
    script: Script,
    position: Chess,
    tagged: bool,
    /// How many variations are open. Moves are part of the game only while this is zero.
    variations: usize,
}

type Flow<T = ()> = ControlFlow<Result<Option<Script>, (usize, String)>, T>;

impl ScriptBuilder<'_> {
    fn rest(&self) -> &str {
        &self.text[self.cursor..]
    }

    fn skip_past(&mut self, mark: &str) {
        self.cursor += self.rest().find(mark).map_or(0, |found| found + mark.len());
    }

    /// Moves the cursor to the next comment, tag or word for which `wanted` is true. pgn-reader has skipped
    /// any word on the way, so one that has letters is reported as an error if it is in a game's main line.
    fn seek(&mut self, draft: &Draft, wanted: impl Fn(&str) -> bool) -> Flow {
        let is_gap = |c: char| c.is_whitespace() || ".()!?".contains(c);
        loop {
            self.cursor = self.text.len() - self.rest().trim_start_matches(is_gap).len();
            let rest = self.rest();
            let remark = rest.starts_with([';', '%']);
            let length = rest
                .find(|c| if remark { c == '\n' } else { is_gap(c) || "{;$".contains(c) })
                .unwrap_or(rest.len());
            let word = if rest.starts_with(['{', '$']) { &rest[..1] } else { &rest[..length] };
            if word.is_empty() || word.starts_with(['{', '[']) || (!remark && wanted(word)) {
                return ControlFlow::Continue(());
            }
            let in_a_game = (draft.tagged || !draft.script.moves.is_empty()) && draft.variations == 0;
            if in_a_game && !remark && word.contains(char::is_alphabetic) && !["e", "p", "ep"].contains(&word)
            {
                return self.fail(format!("{} is not a move; write moves in English algebraic notation, like Nf3, and remarks in {{braces}}", quoted(word)));
            }
            self.cursor += word.len();
        }
    }

    /// Finds the tag or comment on which pgn-reader failed, and returns its offset and a message for the
    /// user.
    fn explain(&self, error: &std::io::Error) -> (usize, String) {
        let opened = self.cursor + self.rest().find(['{', '[']).unwrap_or(0);
        let line = self.text[opened..].lines().next().unwrap_or_default();
        if line.starts_with('[') && line.len() > LONGEST_TAG {
            return (opened, tag_is_too_long());
        }
        (opened, format!("{error}; close each {{comment}} and write each tag as [Name \"value\"]"))
    }

    fn fail<T>(&self, message: String) -> Flow<T> {
        ControlFlow::Break(Err((self.cursor, message)))
    }
}

impl Visitor for ScriptBuilder<'_> {
    type Tags = Draft;
    type Movetext = Draft;
    type Output = Result<Option<Script>, (usize, String)>;

    fn begin_tags(&mut self) -> Flow<Draft> {
        ControlFlow::Continue(Draft::default())
    }

    fn tag(&mut self, draft: &mut Draft, name: &[u8], value: RawTag<'_>) -> Flow {
        draft.tagged = true;
        self.skip_past("[");
        if name.len() + value.as_bytes().len() > LONGEST_TAG {
            return self.fail(tag_is_too_long());
        }
        self.skip_past(&String::from_utf8_lossy(value.as_bytes()));
        let value = value.decode_utf8_lossy();
        match &name.to_ascii_lowercase()[..] {
            b"fen" => match parse_start(&value) {
                Ok(position) => draft.position = position,
                Err(message) => return self.fail(message),
            },
            b"variant" if value.contains("960") || value.to_lowercase().contains("fischer") => {
                draft.script.variant = Variant::Chess960;
            }
            b"result" => draft.script.outcome = value.trim().parse().ok(),
            _ => {}
        }
        self.skip_past("]");
        ControlFlow::Continue(())
    }

    fn begin_movetext(&mut self, mut draft: Draft) -> Flow<Draft> {
        if needs_chess960_castling(&draft.position) {
            draft.script.variant = Variant::Chess960;
        }
        draft.script.start = draft.position.clone();
        ControlFlow::Continue(draft)
    }

    fn san(&mut self, draft: &mut Draft, SanPlus { san, .. }: SanPlus) -> Flow {
        let is_this_move =
            |word: &str| word.replace('0', "O").parse::<SanPlus>().is_ok_and(|written| written.san == san);
        self.seek(draft, is_this_move)?;
        if draft.variations == 0 {
            if draft.script.moves.len() == MOST_PLIES {
                return self.fail(format!(
                    "a game can have at most {MOST_PLIES} half-moves; check that this one has its result"
                ));
            }
            let number = MoveNumber::of(&draft.position);
            let m = match san.to_move(&draft.position) {
                Ok(m) if san != San::Null => m,
                Err(SanError::AmbiguousSan) => {
                    return self.fail(format!(
                        "more than one piece can play {number}{san}; add the file or rank it comes from"
                    ));
                }
                _ => {
                    return self.fail(format!(
                        "{number}{san} is not legal in that position; correct it or a move before it"
                    ));
                }
            };
            draft.position.play_unchecked(m);
            draft.script.moves.push(m);
        }
        self.cursor += self
            .rest()
            .find(|c: char| !c.is_ascii_alphanumeric() && !"-=+#".contains(c))
            .unwrap_or(self.rest().len());
        ControlFlow::Continue(())
    }

    fn comment(&mut self, draft: &mut Draft, comment: RawComment<'_>) -> Flow {
        self.seek(draft, |_| false)?;
        self.skip_past("}");
        let text = String::from_utf8_lossy(comment.as_bytes());
        if draft.variations == 0 && text.split_whitespace().any(|word| word == "=?" || word == "(=)") {
            let presses = &mut draft.script.presses;
            presses.extend(draft.script.moves.len().checked_sub(1).filter(|ply| presses.last() != Some(ply)));
        }
        ControlFlow::Continue(())
    }

    fn begin_variation(&mut self, draft: &mut Draft) -> Flow<Skip> {
        draft.variations += 1;
        ControlFlow::Continue(Skip(false))
    }

    fn end_variation(&mut self, draft: &mut Draft) -> Flow {
        draft.variations = draft.variations.saturating_sub(1);
        ControlFlow::Continue(())
    }

    fn outcome(&mut self, draft: &mut Draft, outcome: Outcome) -> Flow {
        if draft.variations == 0 {
            draft.script.outcome = outcome.known();
        }
        ControlFlow::Continue(())
    }

    fn end_game(&mut self, draft: Draft) -> Self::Output {
        if draft.variations > 0 {
            return Err((self.cursor, "a variation is never closed; add the missing )".to_owned()));
        }
        match self.seek(&draft, |_| false) {
            ControlFlow::Break(fault) => fault,
            // Text with neither tags nor moves, such as a title above the first game, is not a game.
            ControlFlow::Continue(()) => {
                Ok((draft.tagged || !draft.script.moves.is_empty()).then_some(draft.script))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "[Event \"x\"]\n\n1. e4 e5 2. Nf3 {=?} Nc6 3. Bc4 Bc5 4. O-O 1-0\n";

    #[test]
    fn a_game_becomes_a_script() {
        let games = read_games(&CLEAN.repeat(2), usize::MAX).unwrap();
        assert_eq!(games.len(), 2);
        assert_eq!((games[1].moves.len(), &games[1].presses[..]), (7, &[2][..]));
        assert_eq!(games[1].outcome.unwrap().to_string(), "1-0");
    }

    #[test]
    fn layout_makes_no_difference() {
        let typed = "Club night\n\n  [Event \"a]b\"]\n\n\n[Site \"\"]\n1.e4! e5 ; good\n\n 2.Nf3 {\n=?\n} $1 (2. f4 exf4 {hm})\n\n2...Nc6 3.Bc4 Bc5 4.0-0\n\n1-0";
        assert_eq!(read_games(typed, usize::MAX), read_games(CLEAN, usize::MAX));
    }

    #[test]
    fn faults_name_the_line_the_cause_and_the_cure() {
        let cases = [
            ("[Event \"x\"]\n\n1. e4 e5\n\n2. Ke3", 5, "2.Ke3 is not legal"),
            ("[Event \"x\"]\n1. e4 e5\n2. Sf3 Nc6", 3, "\"Sf3\" is not a move"),
            ("1. e4 e5\n2. Nf9 1-0", 2, "\"Nf9\" is not a move"),
            ("1. d4 d5 2. Nf3 Nf6\n3. Nd2", 2, "more than one piece"),
            ("1. e4\n{never closed", 2, "close each {comment}"),
            ("1. e4\n(1. d4", 2, "missing )"),
            ("\n[FEN \"8/8\"]\n*", 2, "is not a FEN"),
            ("shopping list", 1, "no game"),
        ];
        for (text, line, cure) in cases {
            let fault = read_games(text, usize::MAX).unwrap_err();
            assert!(fault.line == Some(line) && fault.message.contains(cure), "{text}: {fault:?}");
        }
    }
}
