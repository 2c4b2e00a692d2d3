//! Decides which periods an increment or a delay covers.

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
    /// Where the text says from which move it applies, the number of moves before that one.
    pub after_moves: Option<u32>,
    /// How far it is set apart from that period.
    pub gap: Gap,
    /// "For the rest of the game" may limit it to the last period.
    pub says_rest: bool,
}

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
    // The latest goes first, so that each runs on only until the next one begins.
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

/// The index of the period that begins after so many moves. "120 minutes, with 10 seconds from move 41"
/// has no such period, so one is added that brings no time of its own.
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

/// Whether the last bonus also covers the periods that have none. `None` if the text leaves a doubt.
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
        // As in "90 min + 30 s, and 30 min after move 40": the later periods only add time.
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
