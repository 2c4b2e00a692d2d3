//! Splits the text of a typed control into numbers and known words.

use super::vocabulary::{self, BonusKind, Word};
use super::{Fault, HOUR, MINUTE};
use crate::text::{folded, quoted};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token {
    /// A number, which may have a decimal point or colons, as `1.5` and `1:30:00` do.
    Number(String),
    /// An ordinal number, such as `40th`.
    Ordinal(u32),
    Word(Word),
}

pub fn tokens(text: &str) -> Result<Vec<Token>, Fault> {
    let text = plainly_spelt(text);
    let mut scanner = Scanner { rest: &text, previous: ' ', tokens: Vec::new() };
    while let Some(next) = scanner.rest.chars().next() {
        let begins_fraction =
            next == '.' && !scanner.previous.is_alphanumeric() && begins_with_digit(&scanner.rest[1..]);
        if next.is_ascii_digit() || begins_fraction {
            scanner.number();
        } else if next.is_alphabetic() {
            scanner.word()?;
        } else {
            scanner.sign(next)?;
        }
    }
    Ok(in_context(scanner.tokens))
}

fn plainly_spelt(text: &str) -> String {
    let signs = [("’‘′´`", "'"), ("”“″", "\""), ("–—−‑", "-"), ("°º", "o"), ("ª", "a"), ("×", "x")];
    let text = folded(&text.replace(" ½", ".5").replace('½', ".5"));
    let text = signs.iter().fold(text, |text, (typed, plain)| text.replace(|c| typed.contains(c), plain));
    text.replace("''", "\"").replace("k.o", "ko")
}

fn begins_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

fn letters(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_alphabetic()).unwrap_or(text.len())]
}

fn digits(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len())]
}

struct Scanner<'a> {
    rest: &'a str,
    previous: char,
    tokens: Vec<Token>,
}

impl<'a> Scanner<'a> {
    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        self.previous = taken.chars().next_back().unwrap_or(self.previous);
        taken
    }

    fn number(&mut self) {
        let mut number = self.take(digits(self.rest).len()).to_owned();
        while let Some(mark) = self.mark_within(&number) {
            self.take(1);
            number.push(mark);
            number.push_str(self.take(digits(self.rest).len()));
        }
        let hyphen = usize::from(self.rest.starts_with('-'));
        let ending = letters(&self.rest[hyphen..]);
        // The Russian `м` is an ordinal ending only after a hyphen. Otherwise it means minutes.
        let has_ending = vocabulary::is_ordinal_ending(ending) && (hyphen == 1 || ending != "м");
        let is_german_ordinal = self
            .rest
            .strip_prefix('.')
            .is_some_and(|rest| vocabulary::word(letters(rest.trim_start())) == Some(Word::Move));
        match number.parse() {
            Ok(ordinal) if has_ending || is_german_ordinal => {
                self.take(if has_ending { hyphen + ending.len() } else { 1 });
                self.tokens.push(Token::Ordinal(ordinal));
            }
            _ => self.tokens.push(Token::Number(number)),
        }
    }

    /// If the number continues after the next character, returns that character as a decimal point or a
    /// colon.
    fn mark_within(&self, number: &str) -> Option<char> {
        let mark = self.rest.chars().next().filter(|mark| ".,:".contains(*mark))?;
        let more = digits(&self.rest[1..]);
        let unit = vocabulary::word(letters(self.rest[1 + more.len()..].trim_start()));
        match mark {
            '.' if !more.is_empty() => Some('.'),
            ':' if more.len() == 2 && more < "60" => Some(':'),
            // A comma separates the periods in `40/2h,1h`, but it is a decimal comma in `1,5 h` and `2,5
            // min`.
            ',' if number.len() == 1
                && (more == "5" || more.len() == 2 && unit == Some(Word::Unit(HOUR)))
                && matches!(unit, Some(Word::Unit(HOUR | MINUTE))) =>
            {
                Some('.')
            }
            _ => None,
        }
    }

    fn word(&mut self) -> Result<(), Fault> {
        let follows_a_digit = self.previous.is_ascii_digit();
        let typed = self.take(letters(self.rest).len());
        let elided = self.rest.strip_prefix('\'').map(letters).filter(|next| !next.is_empty());
        if let Some(next) = elided {
            // The `s` of "player's" is not seconds, and the `d` of "d'incrément" is not a delay.
            self.take(if next == "s" { 2 } else { 1 });
            if typed == "d" {
                return Ok(());
            }
        }
        if typed == "i" && begins_with_digit(self.rest.trim_start_matches('/')) {
            self.tokens.push(Token::Word(Word::Bonus(BonusKind::Increment)));
        } else if typed == "sd" && follows_a_digit && begins_with_digit(self.rest) {
            // This is `45s d5` without its space.
            self.tokens.extend([Word::Unit(1), Word::Bonus(BonusKind::Delay)].map(Token::Word));
        } else if let Some(word) = vocabulary::word(typed) {
            self.tokens.push(Token::Word(word));
        } else if let Some(number) = vocabulary::number(typed) {
            self.push_spelt_number(number);
        } else {
            let words = vocabulary::compound(typed).ok_or_else(|| Fault::UnknownWord(quoted(typed)))?;
            self.tokens.extend(words.map(Token::Word));
        }
        Ok(())
    }

    /// Adds a number that is written in words. "Twenty-five" is a single number, and so is "ninety (90)".
    fn push_spelt_number(&mut self, mut number: u32) {
        let after_tens = self.rest.trim_start_matches([' ', '-']);
        let units = vocabulary::number(letters(after_tens)).filter(|&units| number >= 20 && units < 10);
        if let Some(units) = units {
            self.take(self.rest.len() - after_tens.len() + letters(after_tens).len());
            number += units;
        }
        let repeated = format!(" ({number})");
        if self.rest.starts_with(&repeated) {
            self.take(repeated.len());
        }
        self.tokens.push(Token::Number(number.to_string()));
    }

    fn sign(&mut self, sign: char) -> Result<(), Fault> {
        let before = self.previous;
        self.take(sign.len_utf8());
        let after = self.rest.chars().next().unwrap_or(' ');
        let word = match sign {
            '\'' => Word::Unit(MINUTE),
            '"' => Word::Unit(1),
            '+' | '|' | '&' => Word::Plus,
            '/' => Word::Slash,
            ',' => Word::Comma,
            ';' => Word::Semicolon,
            ':' if before.is_ascii_digit() && after.is_ascii_digit() => Word::Comma,
            '-' if before == ' ' && after == ' ' => Word::Comma,
            '-' if before.is_alphabetic() || after.is_alphabetic() => return Ok(()),
            '-' => return Err(Fault::Form),
            // A full stop ends a sentence only after words such as "rest" and "game". After any other word
            // it is more likely to mark an abbreviation.
            '.' if matches!(self.tokens.last(), Some(Token::Word(Word::Rest | Word::Game))) => {
                Word::Semicolon
            }
            ' ' | '.' | ':' | '(' | ')' | '[' | ']' | '#' | '№' => return Ok(()),
            _ => return Err(Fault::UnknownWord(quoted(&sign.to_string()))),
        };
        self.tokens.push(Token::Word(word));
        Ok(())
    }
}

/// Decides the words whose meaning depends on their neighbours.
fn in_context(mut tokens: Vec<Token>) -> Vec<Token> {
    use Token::{Number, Ordinal, Word as W};
    for at in 0..tokens.len() {
        let follows_number = matches!(tokens[..at], [.., Number(_)]);
        tokens[at] = match tokens[at..] {
            [W(Word::Article), W(Word::Unit(_)), ..] => Number("1".to_owned()),
            [W(Word::No), W(Word::Bonus(_)), ..] => W(Word::Without),
            [W(Word::Article | Word::No), ..] => W(Word::Filler),
            [W(Word::RussianS), W(Word::Added | Word::Bonus(_)), ..] => W(Word::Plus),
            [W(Word::RussianS), ..] if follows_number => W(Word::Unit(1)),
            [W(Word::RussianS), Number(_), W(Word::Unit(_)), ..] => W(Word::Plus),
            [W(Word::RussianS), Number(_) | Ordinal(_) | W(Word::First | Word::Start | Word::Move), ..] => {
                W(Word::From)
            }
            [W(Word::RussianS), ..] => W(Word::Plus),
            _ => continue,
        };
    }
    tokens
}
