//! Groups tokens into clauses. A *clause* is one length of time together with what the text says about it.
//!
//! For example, "90 minutes for 40 moves, plus 30 seconds a move" has two clauses. Whether a clause is a
//! period or a *bonus* (an increment, a delay or Bronstein time) is decided later, in `periods`.

use super::doubts::Reading;
use super::short::{move_count, scaled};
use super::times::Time;
use super::tokens::Token::{self, Number, Ordinal, Word as W};
use super::vocabulary::{BonusKind, Word};
use super::{Fault, HOUR, MINUTE};

#[derive(Clone, Debug)]
pub struct Clause {
    pub join: Join,
    pub time: Time,
    pub marks: Marks,
}

/// How a clause is joined to the one before it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Join {
    pub gap: Gap,
    /// Whether it is joined by `+`, "with" or "and".
    pub adds: bool,
    /// Whether it is joined by "then".
    pub follows: bool,
}

/// What separates two clauses, in order from the weakest separator to the strongest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    #[default]
    None,
    Then,
    Comma,
    Semicolon,
}

/// What the words of a clause say about its time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    pub count: Option<Count>,
    pub rest: Option<Rest>,
    pub kind: Option<BonusKind>,
    pub per_move: bool,
    pub added: bool,
    pub begins: Option<Begins>,
}

/// The number of moves in a period, and how sure it is that the number counts moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    /// The words or the units show that this number counts moves.
    Certain(u32),
    /// Only its place before the slash suggests it, as with the 40 of `40/90`.
    BeforeSlash(u32),
    /// The number is like the 40 of `40/90m`, where `m` could be short for either minutes or moves.
    BeforeSlashAndM(u32),
}

impl Count {
    pub fn moves(self) -> u32 {
        let (Self::Certain(moves) | Self::BeforeSlash(moves) | Self::BeforeSlashAndM(moves)) = self;
        moves
    }
}

/// How a clause says that its time is for the rest of the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rest {
    InWords,
    /// The clause uses US Chess's `SD/` or `G/`.
    UsChess,
}

/// The point in the game at which a clause takes effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Begins {
    pub after_moves: u32,
    /// Whether the wording is like "at move 40", which suits only time that is added once. "From move 41"
    /// suits an increment too.
    pub is_once: bool,
}

impl Marks {
    pub fn says_bonus(&self) -> bool {
        self.per_move || self.kind.is_some()
    }

    fn set_kind(&mut self, kind: BonusKind) -> Result<(), Fault> {
        self.kind = Some(match (self.kind.unwrap_or(kind), kind) {
            (old, new) if old == new => new,
            (BonusKind::Increment, _) | (_, BonusKind::Increment) => return Err(Fault::TwoBonuses),
            // "Bronstein delay" names a single bonus, not two.
            _ => BonusKind::Bronstein,
        });
        Ok(())
    }
}

pub fn clauses(tokens: &[Token], reading: Reading) -> Result<Vec<Clause>, Fault> {
    let mut grouper = Grouper {
        rest: tokens,
        previous: None,
        reading,
        done: Vec::new(),
        join: Join::default(),
        time: None,
        marks: Marks::default(),
        adds_next: false,
    };
    while let [token, ..] = grouper.rest {
        grouper.step()?;
        if *token != W(Word::Filler) {
            grouper.previous = if let W(word) = token { Some(*word) } else { None };
        }
    }
    grouper.close()?;
    let is_left_open = grouper.marks != Marks::default() || grouper.join.adds || grouper.join.follows;
    if is_left_open || grouper.done.is_empty() { Err(Fault::Form) } else { Ok(grouper.done) }
}

struct Grouper<'a> {
    rest: &'a [Token],
    /// The last token that was not a filler, if it was a word.
    previous: Option<Word>,
    reading: Reading,
    done: Vec<Clause>,
    // The next three fields hold the clause that is being read.
    join: Join,
    time: Option<Time>,
    marks: Marks,
    /// Whether the next clause is an increment whose `+` was left out.
    adds_next: bool,
}

impl Grouper<'_> {
    /// Reads the next token, and any further tokens that belong with it.
    fn step(&mut self) -> Result<(), Fault> {
        if let Some((begins, rest)) = beginning(self.rest) {
            self.rest = rest;
            if self.marks.begins.is_some() {
                self.close()?;
            }
            return self.marks.begins.replace(begins).map_or(Ok(()), |_| Err(Fault::Form));
        }
        match self.rest {
            [Number(_), W(Word::Move), rest @ ..] if self.is_one_move_of_a_bonus() => {
                (self.rest, self.marks.per_move) = (rest, true);
                Ok(())
            }
            [Number(moves), W(Word::Move | Word::In), rest @ ..]
            | [Number(moves), W(Word::First | Word::Next), W(Word::Move), rest @ ..] => {
                self.rest = rest;
                self.set_count(Count::Certain(move_count(moves)?))
            }
            [Number(moves), W(Word::Slash), rest @ ..] if matches!(rest, [Number(_), ..]) => {
                self.slashed(moves, rest)
            }
            [Number(_), ..] => self.timed(),
            [W(word), rest @ ..] => {
                self.rest = rest;
                self.word(*word)
            }
            _ => Err(Fault::Form),
        }
    }

    /// In "30 s for 1 move", the 1 is not the count of a period.
    fn is_one_move_of_a_bonus(&self) -> bool {
        let is_in_seconds = self.time.as_ref().is_some_and(|time| time.unit() == Some(1));
        is_in_seconds && !self.done.is_empty() && matches!(self.rest, [Number(one), ..] if one == "1")
    }

    /// Reads `40/90`, `40/2h` or `90/40 moves`. `after` is what follows the slash.
    fn slashed(&mut self, before: &str, after: &[Token]) -> Result<(), Fault> {
        if self.time.is_some() {
            self.close()?;
        }
        let count = match after {
            [_, W(Word::Move), ..] => return self.timed(),
            [_, W(Word::Unit(_)), ..] => Count::Certain,
            [_, W(Word::M), ..] => Count::BeforeSlashAndM,
            _ => Count::BeforeSlash,
        };
        self.rest = &self.rest[2..];
        self.set_count(count(move_count(before)?))?;
        self.timed()
    }

    fn set_count(&mut self, count: Count) -> Result<(), Fault> {
        if self.marks.count.is_some() || self.marks.rest.is_some() && self.time.is_some() {
            self.close()?;
        }
        self.marks.count.replace(count).map_or(Ok(()), |_| Err(Fault::Form))
    }

    /// Reads a length of time, and the count in `90'/40` if one follows.
    fn timed(&mut self) -> Result<(), Fault> {
        if self.time.is_some() {
            self.close()?;
        }
        let (number, unit, rest) = number_and_unit(self.rest).ok_or(Fault::Form)?;
        self.rest = rest;
        let mut time = Time::new(number, unit, self.reading)?;
        if let Time::Exact { seconds, unit } = &mut time {
            let mut smallest = *unit;
            if *unit == HOUR
                && let Some(minutes) = self.minutes_after_hours()?
            {
                (*seconds, smallest) = (*seconds + minutes, MINUTE);
            }
            if *unit > 1 && smallest > 1 {
                *seconds += self.seconds_after(*seconds, smallest)?;
            }
        }
        self.time = Some(time);
        match self.rest {
            [W(Word::Slash), Number(moves), W(Word::M), rest @ ..] if self.marks.count.is_none() => {
                self.rest = rest;
                self.count_without_its_word(moves, rest)
            }
            [W(Word::Slash), Number(moves), rest @ ..]
                if self.marks.count.is_none() && !matches!(rest, [W(Word::Unit(_) | Word::Move), ..]) =>
            {
                self.rest = rest;
                self.count_without_its_word(moves, rest)
            }
            _ => Ok(()),
        }
    }

    /// Reads a move count that follows a slash without the word "moves". In `15 min/10` the 10 may be an
    /// increment, so the number is accepted only if it is the usual 40 or if another number follows.
    fn count_without_its_word(&mut self, moves: &str, rest: &[Token]) -> Result<(), Fault> {
        if moves != "40" && !rest.iter().any(|token| matches!(token, Number(_))) {
            return Err(Fault::Form);
        }
        self.set_count(Count::Certain(move_count(moves)?))
    }

    /// Reads the minutes that continue a number of hours, as in `1h30` or "1 hour and 30 minutes", and
    /// returns them in seconds.
    fn minutes_after_hours(&mut self) -> Result<Option<u64>, Fault> {
        let has_and = matches!(self.rest, [W(Word::And), ..]);
        let Some((number, unit, rest)) = number_and_unit(&self.rest[usize::from(has_and)..]) else {
            return Ok(None);
        };
        let (seconds, is_counted) = (scaled(number, MINUTE)?, self.marks.count.is_some());
        let belongs = match (unit, rest) {
            (Some(HOUR | 1), _) | (None, [W(Word::Move | Word::In), ..]) => false,
            // The 20 of `40/2h 20/1h` begins a period.
            (None, [W(Word::Slash), Number(_), ..]) => !is_counted && !has_and,
            (None, _) => !has_and,
            _ if !has_and => true,
            _ => match meaningful(rest) {
                [W(Word::Added | Word::After), ..] => false,
                [W(Word::Rest | Word::Game | Word::Until), ..] => !is_counted,
                // "40 moves in 2 hours and 30 minutes" can be one period or two.
                _ => !is_counted || has_a_long_time(rest) || self.reading == Reading::Second,
            },
        };
        if !belongs || seconds >= HOUR {
            return Ok(None);
        }
        self.rest = rest;
        Ok(Some(seconds))
    }

    /// Reads the seconds that continue a time, as in `1m30s`. In `15 min 10 sec` the seconds are more
    /// likely to be an increment. In that case they are left for the next clause, and zero is returned.
    fn seconds_after(&mut self, main: u64, smallest_unit: u64) -> Result<u64, Fault> {
        let has_and = matches!(self.rest, [W(Word::And), ..]);
        let Some((number, unit, rest)) = number_and_unit(&self.rest[usize::from(has_and)..]) else {
            return Ok(0);
        };
        let is_bare_seconds = unit.is_none() && smallest_unit == MINUTE && !has_and;
        let is_a_count = matches!(rest, [W(Word::Move | Word::In), ..] | [W(Word::Slash), Number(_), ..]);
        if unit != Some(1) && (!is_bare_seconds || is_a_count) {
            return Ok(0);
        }
        let seconds = scaled(number, 1)?;
        let is_usual_increment = match main {
            HOUR.. => seconds == 30,
            ..600 => [1, 2, 3, 5, 10].contains(&seconds),
            _ => [1, 2, 3, 5, 10, 15, 20, 30].contains(&seconds),
        };
        let is_in_a_bonus = !self.done.is_empty() && (self.join.adds || self.marks.kind.is_some());
        let belongs = match meaningful(rest) {
            _ if is_in_a_bonus && main < 5 * MINUTE || begins_with_a_bonus(rest) => true,
            [W(Word::Move | Word::M | Word::Added | Word::From | Word::Bonus(_)), ..] => false,
            [W(Word::Rest | Word::Game), ..] if self.done.is_empty() && self.marks.count.is_none() => true,
            _ => !is_usual_increment || self.reading == Reading::Second,
        };
        if belongs {
            self.rest = rest;
            return Ok(seconds);
        }
        self.adds_next = true;
        Ok(0)
    }

    fn word(&mut self, word: Word) -> Result<(), Fault> {
        let next = meaningful(self.rest);
        match word {
            // The "and" of "20 minutes per player and game" does not join two clauses.
            Word::And
                if self.marks.count.is_none() && matches!(self.rest, [W(Word::Rest | Word::Game), ..]) => {}
            Word::Plus | Word::And | Word::Then | Word::Comma | Word::Semicolon => return self.join(word),
            // "After that" means "then", but "after each move" does not begin a new clause.
            Word::After if !matches!(next, [W(Word::Move), ..]) => return self.join(Word::Then),
            Word::Until if !matches!(next, [W(Word::Rest | Word::Game), ..]) => {
                return Err(Fault::EndsAtAMove);
            }
            Word::Rest | Word::Game => self.for_the_rest(word)?,
            // "The remaining moves" are the rest of the game.
            Word::Move if self.previous == Some(Word::Rest) || matches!(self.rest, [W(Word::Rest), ..]) => {}
            Word::Move => self.marks.per_move = true,
            Word::M if matches!(self.previous, Some(Word::Slash | Word::Each)) => self.marks.per_move = true,
            Word::Bonus(_) | Word::Added => {
                // If a time follows, the word describes that time, as in "25 minutes delay 5 seconds".
                let is_of_next = number_and_unit(next)
                    .is_some_and(|(.., rest)| !matches!(rest, [W(Word::Move), ..]))
                    || matches!(next, [W(Word::Bonus(_)), Number(_), ..]);
                if is_of_next && self.time.is_some() {
                    self.close()?;
                }
                match word {
                    Word::Bonus(kind) => self.marks.set_kind(kind)?,
                    _ => self.marks.added = true,
                }
            }
            Word::Without => {
                let [W(Word::Bonus(_)), rest @ ..] = next else {
                    return Err(Fault::Form);
                };
                self.close()?;
                self.rest = rest;
                (self.time, self.marks.per_move) = (Some(Time::Exact { seconds: 0, unit: 1 }), true);
            }
            // These words can be ignored in "the first 40 moves" and "Zuschlag von 30 Sekunden". In a
            // phrase such as "for the first time control" they set a limit that this parser does not
            // understand, so it is refused.
            Word::Next if self.marks.count.is_some() => {}
            Word::First | Word::Next | Word::From if matches!(next, [Number(_), ..]) => {}
            Word::From if matches!(next, [W(Word::Rest | Word::Game), ..]) => {}
            Word::First | Word::Next | Word::From | Word::Start | Word::Unit(_) | Word::M => {
                return Err(Fault::Form);
            }
            _ => {}
        }
        Ok(())
    }

    fn for_the_rest(&mut self, word: Word) -> Result<(), Fault> {
        let is_us_mark = word == Word::Game
            && matches!(self.rest, [Number(_), ..] | [W(Word::Slash | Word::In), Number(_), ..]);
        let has_slash = matches!(self.rest, [W(Word::Slash), ..]) && self.previous != Some(Word::Slash);
        if self.time.is_some() && (self.marks.count.is_some() || is_us_mark && has_slash) {
            self.close()?;
        }
        self.marks.rest = Some(if is_us_mark && self.time.is_none() {
            Rest::UsChess
        } else {
            self.marks.rest.unwrap_or(Rest::InWords)
        });
        Ok(())
    }

    fn join(&mut self, word: Word) -> Result<(), Fault> {
        self.close()?;
        // The comma in "40 moves, 90 minutes" does not end the clause.
        if self.marks.count.is_some() {
            return if word == Word::Plus { Err(Fault::Form) } else { Ok(()) };
        }
        let join = &mut self.join;
        match word {
            Word::Then => *join = Join { gap: join.gap.max(Gap::Then), adds: false, follows: true },
            Word::Comma => join.gap = join.gap.max(Gap::Comma),
            Word::Semicolon => join.gap = Gap::Semicolon,
            _ if self.done.is_empty() && word == Word::Plus && self.marks == Marks::default() => {
                return Err(Fault::Form);
            }
            _ => join.adds = true,
        }
        Ok(())
    }

    /// Ends the present clause if it has a time. Words without a time, such as ", from move 1", are
    /// attached to the bonus before them if there is one. Otherwise they are kept for the next time that is
    /// read.
    fn close(&mut self) -> Result<(), Fault> {
        if let Some(time) = self.time.take() {
            let (join, marks) = (std::mem::take(&mut self.join), std::mem::take(&mut self.marks));
            self.done.push(Clause { join, time, marks });
            self.join.adds = std::mem::take(&mut self.adds_next);
            return Ok(());
        }
        let Marks { count: None, kind, per_move, begins, .. } = self.marks else {
            return Ok(());
        };
        let [_, .., bonus] = &mut self.done[..] else {
            return Ok(());
        };
        let is_a_bonus =
            bonus.marks.says_bonus() || bonus.join.adds && bonus.time.unit().is_none_or(|unit| unit == 1);
        // In "+30 s, after move 40, 30 minutes", the words "after move 40" belong to the 30 minutes.
        let is_of_next = begins.is_some_and(|begins| begins.after_moves > 0) && has_a_long_time(self.rest);
        if is_a_bonus && !is_of_next && (kind.is_some() || per_move || begins.is_some()) {
            if bonus.marks.begins.is_some() && begins.is_some() {
                return Err(Fault::Form);
            }
            kind.map_or(Ok(()), |kind| bonus.marks.set_kind(kind))?;
            bonus.marks.per_move |= per_move;
            bonus.marks.begins = bonus.marks.begins.or(begins);
            (self.join, self.marks) = Default::default();
        }
        Ok(())
    }
}

/// Skips any linking words at the start, such as "for", "each" and "in".
fn meaningful(tokens: &[Token]) -> &[Token] {
    let leads_up = |token: &&Token| matches!(token, W(Word::Filler | Word::Each | Word::In | Word::Slash));
    &tokens[tokens.iter().take_while(leads_up).count()..]
}

fn number_and_unit(tokens: &[Token]) -> Option<(&str, Option<u64>, &[Token])> {
    match tokens {
        [Number(number), W(Word::Unit(unit)), rest @ ..] => Some((number, Some(*unit), rest)),
        [Number(number), W(Word::M), rest @ ..] => Some((number, Some(MINUTE), rest)),
        [Number(number), rest @ ..] => Some((number, None, rest)),
        _ => None,
    }
}

/// Returns whether the tokens begin with a bonus such as `+30`, `;d5` or "delay 5 seconds".
fn begins_with_a_bonus(tokens: &[Token]) -> bool {
    match tokens {
        [W(Word::Comma | Word::Semicolon), rest @ ..] => begins_with_a_bonus(rest),
        [W(Word::Plus | Word::Bonus(_)), rest @ ..] => {
            matches!(number_and_unit(meaningful(rest)), Some((_, None | Some(1), _)))
        }
        _ => false,
    }
}

fn has_a_long_time(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| matches!(token, W(Word::Unit(HOUR | MINUTE))))
}

/// Reads "from move 41", "after 40 moves", "at the 40th move" or "from the start", if that comes next.
fn beginning(tokens: &[Token]) -> Option<(Begins, &[Token])> {
    let from_the_start = Begins { after_moves: 0, is_once: false };
    let (lead, rest) = match tokens {
        [W(Word::Throughout), rest @ ..] => return Some((from_the_start, rest)),
        [W(lead @ (Word::From | Word::Start | Word::After)), rest @ ..] => {
            let leads_up =
                |token: &&Token| matches!(token, W(Word::Filler | Word::From | Word::Plus | Word::In));
            (Some(*lead), &rest[rest.iter().take_while(leads_up).count()..])
        }
        _ => (None, tokens),
    };
    let is_time = |rest: &[Token]| {
        matches!(rest, [W(Word::Unit(_) | Word::M | Word::Slash | Word::Move | Word::In), ..])
    };
    let (number, rest) = match (lead, rest) {
        (Some(Word::From), [W(Word::Start), rest @ ..])
            if beginning(&tokens[tokens.len() - rest.len() - 1..]).is_none() =>
        {
            return Some((from_the_start, rest));
        }
        (_, [Ordinal(number), W(Word::Move), rest @ ..]) | (Some(_), [Ordinal(number), rest @ ..]) => {
            (*number, rest)
        }
        (
            Some(_),
            [Number(number), W(Word::Move), rest @ ..]
            | [W(Word::First), Number(number), W(Word::Move), rest @ ..],
        ) => (number.parse().ok()?, rest),
        (_, [W(Word::First), W(Word::Move), rest @ ..]) => (1, rest),
        (Some(Word::From), [W(Word::First), rest @ ..]) if !matches!(rest, [Number(_), ..]) => (1, rest),
        (_, [W(Word::Move), Number(number), rest @ ..])
        | (Some(_), [W(Word::Move), W(Word::Filler), Number(number), rest @ ..])
        | (Some(Word::From), [Number(number), rest @ ..])
            if !is_time(rest) =>
        {
            (number.parse().ok()?, rest)
        }
        _ => return None,
    };
    // Regulations say both "from move 41" and "from move 40" for a period that follows 40 moves.
    let is_last_before = lead == Some(Word::After) || number % 5 == 0;
    let after_moves = if is_last_before { number } else { number - 1 };
    Some((Begins { after_moves, is_once: lead.is_none() }, rest))
}
