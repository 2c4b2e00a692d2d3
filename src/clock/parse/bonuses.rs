//! Decides which periods each bonus applies to. A *bonus* is an increment, a delay or Bronstein time.
//!
//! People often write a bonus once, at the end, and mean it for every period. Whether they do depends on
//! the notation and the punctuation.

use std::time::Duration;

use super::Fault;
use super::clauses::{Gap, Rest};
use super::doubts::Reading;
use super::periods::Plan;
use super::short::move_count;
use crate::clock::control::{Mode, Period};

#[derive(Clone, Copy, Debug)]
pub struct Bonus {
    pub mode: Mode,
    /// The index of the period after which it is written.
    pub period: usize,
    /// If the text says from which move the bonus applies, this is the number of moves before that one.
    pub after_moves: Option<u32>,
    /// The punctuation that separates the bonus from the period before it.
    pub gap: Gap,
    /// Whether the text says "for the rest of the game", which may limit the bonus to the last period.
    pub says_rest: bool,
}

/// Returns the plan's periods, each with the bonus that applies to it.
pub fn share_out(plan: &Plan) -> Result<Vec<Period>, Fault> {
    let mut periods: Vec<_> = plan.periods.iter().map(|(period, _)| *period).collect();
    let mut modes: Vec<Option<Mode>> = vec![None; periods.len()];
    let (mut dated, undated): (Vec<Bonus>, Vec<Bonus>) =
        plan.bonuses.iter().partition(|bonus| bonus.after_moves.is_some());
    for bonus in &undated {
        if modes[bonus.period].replace(bonus.mode).is_some() {
            return Err(Fault::TwoBonuses);
        }
    }
    // The bonus that begins latest is applied first, so that each earlier one lasts only until the next
    // begins.
    dated.sort_by_key(|bonus| std::cmp::Reverse(bonus.after_moves));
    for bonus in &dated {
        let first = period_after(&mut periods, bonus.after_moves.unwrap_or(0))?;
        modes.resize(periods.len(), None);
        if modes[first].is_some_and(|mode| mode != bonus.mode) {
            return Err(Fault::TwoBonuses);
        }
        for mode in &mut modes[first..] {
            mode.get_or_insert(bonus.mode);
        }
    }
    let covers_all = |bonus: &&Bonus| covers_all(plan, bonus).unwrap_or(plan.reading == Reading::First);
    let usual = undated.last().filter(covers_all).map_or(Mode::Plain, |bonus| bonus.mode);
    for (period, mode) in periods.iter_mut().zip(modes) {
        period.mode = mode.unwrap_or(usual);
    }
    Ok(periods)
}

/// Returns the index of the period that begins after `moves` moves. A control such as "120 minutes, with 10
/// seconds from move 41" has no such period, so one with no main time is added.
fn period_after(periods: &mut Vec<Period>, moves: u32) -> Result<usize, Fault> {
    let mut before = 0;
    for index in 0..periods.len() {
        match periods[index].moves {
            _ if before == moves => return Ok(index),
            Some(count) => before += count,
            None if moves > before && moves.is_multiple_of(5) => {
                periods[index].moves = Some(move_count(&(moves - before).to_string())?);
                periods.push(Period { moves: None, main: Duration::ZERO, mode: Mode::Plain });
                return Ok(index + 1);
            }
            None => {}
        }
    }
    Err(Fault::BeginsWithinAPeriod)
}

/// Returns whether the last bonus also applies to the periods that have none, or `None` if the text is
/// ambiguous.
fn covers_all(plan: &Plan, bonus: &Bonus) -> Option<bool> {
    let ((first, _), (_, last)) = (plan.periods.first()?, plan.periods.last()?);
    let is_at_the_end = bonus.period + 1 == plan.periods.len();
    if last.marks.rest == Some(Rest::UsChess) {
        return is_at_the_end.then_some(true);
    }
    if plan.is_short {
        return (bonus.gap == Gap::None).then_some(false);
    }
    if plan.bonuses.len() > 1 || bonus.says_rest {
        return None;
    }
    if !is_at_the_end {
        // In "90 min + 30 s, and 30 min after move 40" the later periods only add time, so the increment
        // goes on.
        let mut later = plan.periods[bonus.period + 1..].iter().map(|(_, clause)| clause);
        let only_add =
            later.all(|clause| clause.join.adds && !clause.join.follows || clause.marks.begins.is_some());
        return (bonus.period == 0 && only_add).then_some(true);
    }
    // FIDE's rates shorten the first period to 90 or 100 minutes because the increment begins with it.
    let is_fide_rate = first.main <= Duration::from_mins(100)
        && bonus.mode == Mode::Fischer(Duration::from_secs(30))
        && last.marks.rest.is_some()
        && last.join.gap < Gap::Semicolon;
    (bonus.gap >= last.join.gap || is_fide_rate).then_some(true)
}
