//! Decides which clauses are periods and which are bonuses: increments and delays.

use std::time::Duration;

use super::bonuses::{self, Bonus};
use super::clauses::{Clause, Count, Gap, Rest, clauses};
use super::doubts::{Reading, could_be_an_increment, could_be_minutes_first};
use super::short::{self, main_time, move_count};
use super::times::Time;
use super::tokens::tokens;
use super::vocabulary::BonusKind;
use super::{Fault, HOUR, LONGEST_INCREMENT, LONGEST_PERIOD, MINUTE};
use crate::clock::control::{Mode, Period};

/// From this many seconds up, a time is too long for an increment, and a period is too long to be followed
/// by one of a few seconds.
const SHORTEST_LONG: u64 = 5 * MINUTE;

/// One player's control, before the bonuses are given to the periods.
pub struct Plan {
    /// Each period is kept with the clause that it was read from.
    pub periods: Vec<(Period, Clause)>,
    pub bonuses: Vec<Bonus>,
    /// Whether the text is in the short form, where each sign has one documented meaning.
    pub is_short: bool,
    pub reading: Reading,
}

enum Role {
    Period,
    Bonus,
}

pub fn periods(text: &str, reading: Reading) -> Result<Vec<Period>, Fault> {
    let is_short = short::side(text).is_ok();
    let mut clauses = clauses(&tokens(text)?, reading)?;
    if reading == Reading::First {
        turn_slashes_round(&mut clauses, is_short)?;
    }
    read_us_hours(&mut clauses, reading)?;

    let mut plan = Plan { periods: Vec::new(), bonuses: Vec::new(), is_short, reading };
    for (index, clause) in clauses.iter().enumerate() {
        let next = clauses.get(index + 1);
        match plan.role(clause, next)? {
            Role::Period => plan.add_period(clause, next)?,
            Role::Bonus => plan.add_bonus(clause)?,
        }
    }
    plan.check_counts()?;
    bonuses::share_out(&plan)
}

/// Takes `15/10` as `15+10`, and `90/40` as `40/90`, where they could be meant so.
fn turn_slashes_round(clauses: &mut Vec<Clause>, is_short: bool) -> Result<(), Fault> {
    let numbers = |clause: &Clause| {
        let before = match clause.marks.count? {
            Count::BeforeSlash(before) => before,
            Count::BeforeSlashAndM(before) if !is_short => before,
            _ => return None,
        };
        let seconds = clause.time.seconds(MINUTE).ok().filter(|seconds| seconds % MINUTE == 0)?;
        Some((before, seconds / MINUTE))
    };
    let bare = |number: u64| Time::Bare(number.to_string());
    if let [only] = &mut clauses[..]
        && let Some((minutes, seconds)) = numbers(only).filter(|&(a, b)| could_be_an_increment(a, b))
    {
        (only.time, only.marks.count) = (bare(minutes.into()), None);
        let mut increment = Clause { time: bare(seconds), ..only.clone() };
        increment.join.adds = true;
        clauses.push(increment);
    } else if clauses.iter().filter_map(numbers).any(|(a, b)| could_be_minutes_first(a, b)) {
        for clause in clauses {
            if let Some((minutes, moves)) = numbers(clause).filter(|&(a, b)| u64::from(a) > b) {
                clause.time = bare(minutes.into());
                clause.marks.count = Some(Count::Certain(move_count(&moves.to_string())?));
            }
        }
    }
    Ok(())
}

/// In US Chess's notation, which `SD/` or `G/` marks, the small numbers of `40/2, SD/1` are hours.
fn read_us_hours(clauses: &mut [Clause], reading: Reading) -> Result<(), Fault> {
    const MOST_HOURS: u64 = 2 * HOUR + 30 * MINUTE;
    let as_hours = |clause: &Clause, most: u64| {
        let is_period = clause.marks.count.is_some() || clause.marks.rest == Some(Rest::UsChess);
        let seconds = clause.time.seconds(HOUR).ok().filter(|seconds| (HOUR..=most).contains(seconds));
        seconds.filter(|_| is_period && clause.time.unit().is_none())
    };
    let [first, later @ ..] = &*clauses else {
        return Ok(());
    };
    if !clauses.iter().any(|clause| clause.marks.rest == Some(Rest::UsChess)) {
        return Ok(());
    }
    let is_first = reading == Reading::First;
    let (are_hours, most) = match first.marks.count.map(Count::moves) {
        // `G/2` is a long game or a very short one. With an increment of a second or two it is short.
        None => {
            let is_tiny =
                |bonus: &Clause| bonus.time.seconds(1).is_ok_and(|seconds| (1..=3).contains(&seconds));
            (is_first && !later.iter().any(is_tiny), MOST_HOURS)
        }
        Some(_) if first.time.seconds(MINUTE)? >= 30 * MINUTE => (true, MOST_HOURS),
        Some(15..) if as_hours(first, MOST_HOURS).is_some() => (true, MOST_HOURS),
        Some(15..) => (is_first && as_hours(first, 3 * HOUR).is_some(), 3 * HOUR),
        Some(_) => (false, 0),
    };
    for clause in clauses.iter_mut().filter(|_| are_hours) {
        if let Some(seconds) = as_hours(clause, most) {
            clause.time = Time::Exact { seconds, unit: HOUR };
        }
    }
    Ok(())
}

impl Plan {
    fn role(&self, clause: &Clause, next: Option<&Clause>) -> Result<Role, Fault> {
        let Clause { join, time, marks } = clause;
        let Some((previous, _)) = self.periods.last() else {
            // The word in "Fischer 90+30" names the whole control.
            let is_heading =
                marks.kind == Some(BonusKind::Increment) && next.is_some_and(|next| next.join.adds);
            return if marks.per_move || marks.kind.is_some() && !is_heading {
                Err(Fault::Form)
            } else {
                Ok(Role::Period)
            };
        };
        if marks.count.is_some() || marks.rest == Some(Rest::UsChess) {
            let is_bonus = marks.says_bonus()
                || join.adds && time.unit() == Some(1) && previous.main.as_secs() >= SHORTEST_LONG;
            return if is_bonus { Err(Fault::Form) } else { Ok(Role::Period) };
        }
        if marks.per_move || marks.kind.is_some_and(|kind| kind != BonusKind::Increment) {
            return Ok(Role::Bonus);
        }
        let is_added = join.adds || marks.kind.is_some();
        let awaits_period = previous.moves.is_some();
        let begins_later = marks.begins.is_some_and(|begins| begins.after_moves > 0);
        let says_rest = marks.rest.is_some() && marks.kind.is_none();
        Ok(match *time {
            Time::Exact { unit: 1, .. } => {
                let is_plain = !is_added && !marks.added && marks.begins.is_none();
                let is_period = self.is_short
                    || says_rest
                    || previous.main.as_secs() < SHORTEST_LONG
                    || self.reading == Reading::Second;
                match awaits_period {
                    true if is_plain && join.gap > Gap::None && is_period => Role::Period,
                    true if says_rest => return Err(Fault::Form),
                    _ => Role::Bonus,
                }
            }
            Time::Exact { .. } if says_rest || begins_later || !is_added => Role::Period,
            Time::Exact { seconds, .. } => {
                let is_long = seconds >= SHORTEST_LONG;
                if is_long && awaits_period && marks.kind.is_none() {
                    Role::Period
                } else if seconds <= MINUTE
                    || seconds % MINUTE != 0
                    || !is_long && 20 * seconds <= previous.main.as_secs()
                {
                    Role::Bonus
                } else {
                    return Err(Fault::IncrementInMinutes { minutes: seconds / MINUTE, seconds });
                }
            }
            Time::Bare(_) if marks.kind.is_some() => Role::Bonus,
            Time::Bare(_) if says_rest && (awaits_period || !is_added) => Role::Period,
            Time::Bare(_) if begins_later && self.bonuses.is_empty() => return Err(Fault::Form),
            Time::Bare(_) if begins_later => Role::Period,
            Time::Bare(_) if is_added || marks.added => {
                self.role_of_added_number(clause, next, awaits_period)?
            }
            Time::Bare(_) if join.gap > Gap::None => Role::Period,
            Time::Bare(_) => return Err(Fault::Form),
        })
    }

    /// The `+30` after a period is its increment in `40/90+30`, and the next period in `40/90+30+30s`.
    fn role_of_added_number(
        &self,
        clause: &Clause,
        next: Option<&Clause>,
        awaits_period: bool,
    ) -> Result<Role, Fault> {
        if !awaits_period || self.is_short || clause.marks.begins.is_some() {
            return Ok(Role::Bonus);
        }
        let Some(next) = next else {
            return Ok(if self.reading == Reading::First { Role::Period } else { Role::Bonus });
        };
        let is_unmarked = next.marks.count.is_none() && next.marks.rest.is_none();
        match &next.time {
            _ if next.marks.says_bonus() => Ok(Role::Period),
            Time::Exact { unit: 1, .. } if is_unmarked => Ok(Role::Period),
            // `40/90+30+15` does not show which of the two is the increment.
            Time::Bare(number) if is_unmarked && next.join.adds => {
                if number == "30" {
                    Ok(Role::Period)
                } else {
                    Err(Fault::Form)
                }
            }
            _ => Ok(Role::Bonus),
        }
    }

    fn add_period(&mut self, clause: &Clause, next: Option<&Clause>) -> Result<(), Fault> {
        let seconds = match &clause.time {
            Time::Bare(number) => {
                let increment = next.filter(|next| next.join.adds).and_then(|next| next.time.seconds(1).ok());
                main_time(number, &increment.map(|seconds| format!("+{seconds}")).unwrap_or_default())?
            }
            Time::Exact { seconds: seconds @ ..=LONGEST_PERIOD, .. } => *seconds,
            Time::Exact { .. } => return Err(Fault::TooLong),
        };
        if clause.marks.count.is_some() && clause.marks.rest.is_some() {
            return Err(Fault::Form);
        }
        if let Some(begins) = clause.marks.begins {
            self.end_last_period_after(begins.after_moves)?;
        }
        let moves = clause.marks.count.map(Count::moves);
        self.periods
            .push((Period { moves, main: Duration::from_secs(seconds), mode: Mode::Plain }, clause.clone()));
        Ok(())
    }

    /// "30 minutes after move 40" gives the period before it its count, or must agree with it.
    fn end_last_period_after(&mut self, total: u32) -> Result<(), Fault> {
        let counted: u32 = self.periods.iter().filter_map(|(period, _)| period.moves).sum();
        match self.periods.last_mut() {
            Some((last, _)) if last.moves.is_none() && total > counted => {
                last.moves = Some(move_count(&(total - counted).to_string())?);
                Ok(())
            }
            Some((last, _)) if last.moves.is_some() && total == counted => Ok(()),
            _ => Err(Fault::BeginsWithinAPeriod),
        }
    }

    fn add_bonus(&mut self, clause: &Clause) -> Result<(), Fault> {
        let Clause { join, time, marks } = clause;
        // "10 minutes, then 30 seconds a move" is more likely to be overtime than an increment.
        if join.follows && marks.begins.is_none() || marks.begins.is_some_and(|begins| begins.is_once) {
            return Err(Fault::Form);
        }
        let mode = match (marks.kind, Duration::from_secs(time.seconds(1)?)) {
            (_, span) if span.as_secs() > LONGEST_INCREMENT => return Err(Fault::TooLong),
            (_, Duration::ZERO) => Mode::Plain,
            (Some(BonusKind::Delay), delay) => Mode::Delay(delay),
            (Some(BonusKind::Bronstein), most) => Mode::Bronstein(most),
            (_, increment) => Mode::Fischer(increment),
        };
        let after_moves = marks.begins.map(|begins| begins.after_moves);
        self.bonuses.push(Bonus {
            mode,
            period: self.periods.len() - 1,
            after_moves,
            gap: join.gap,
            says_rest: marks.rest.is_some(),
        });
        Ok(())
    }

    fn check_counts(&mut self) -> Result<(), Fault> {
        // "90 min + 30 min/40 moves" can only mean that the 30 minutes come after 40 moves.
        if let [(first @ Period { moves: None, .. }, _), (second, clause)] = &mut self.periods[..]
            && matches!(clause.marks.count, Some(Count::Certain(_)))
            && clause.join.adds
            && clause.time.unit() == Some(MINUTE)
            && second.main < first.main
            && self.bonuses.iter().all(|bonus| bonus.period == 1)
        {
            first.moves = second.moves.take();
        }
        let mut earlier = self.periods.iter().rev().skip(1);
        if earlier.any(|(period, _)| period.moves.is_none()) { Err(Fault::Unreachable) } else { Ok(()) }
    }
}
