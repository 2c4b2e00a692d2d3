//! The record of one game, and its referee.
//!
//! A game is made of *entries*, which the journal stores. A *ply* is one player's move. A *fact* is
//! something else that happened at a known time, such as a press or a pause.

pub mod carried_as;
mod ending;
mod entry;
mod incident;
mod name;
mod notation;
mod options;
mod ply;
mod rating;
mod record;
mod referee;
mod revision;
mod round;
mod setup;

use std::time::Duration;

pub use ending::{Ending, Score, Termination};
pub use entry::{Entry, Fact, MOST_MOVES, Pause};
pub use incident::*;
use jiff::Zoned;
use jiff::civil::Date;
pub use name::GameName;
pub use notation::{MoveLine, MoveNumber, NumberedMove, fen, parse_fen, parse_move};
pub use options::*;
pub use ply::Ply;
pub use rating::Rating;
pub use record::Record;
use referee::Standing;
pub use referee::{Cause, RuleSet, Speed, ToWin, Verdict};
pub use revision::Revision;
pub use round::RoundName;
pub use setup::*;
use shakmaty::{Chess, Color};

use crate::reading::Step;
use crate::time::Moment;

/// How a game began.
#[derive(Clone, Debug, PartialEq)]
pub struct Opening {
    pub setup: Setup,
    pub position: Chess,
    /// The board lay the other way round, so Black had the cable on their left.
    pub turned: bool,
    pub by: StartBy,
    pub at: Moment,
    /// A game in a replay has no id and no date.
    pub filing: Option<Filing>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Filing {
    /// The id is safe to use as the name of a folder.
    pub id: String,
    /// This was the date and the time of day at `Opening::at`.
    pub began: Zoned,
    /// The first release had no command to begin an event, and told events apart by their dates.
    pub is_grouped_by_date: bool,
}

impl Filing {
    /// Returns the board on which a game began, from the end of its id. A text that gives `None` is no id, and so is not
    /// safe in a path.
    pub fn board_in(id: &str) -> Option<u32> {
        let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        id.rsplit_once("-b").filter(|_| is_plain)?.1.parse().ok()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Game {
    opening: Opening,
    /// Once the arbiter has edited the heading, this replaces the one in `opening`.
    edited: Option<Box<Heading>>,
    /// Once the time control has been corrected, these replace the rules in `opening`.
    corrected_rules: Option<Box<Rules>>,
    record: Record,
    pause: Option<(Moment, Pause)>,
    ending: Option<Ending>,
    incidents: Incidents,
    actions: Vec<Action>,
    /// The arbiter has ruled these illegal moves. They count even if the game is rewound past them.
    illegal_moves: Vec<MoveNumber>,
    /// The game is on this board, and has been since this time.
    on_board: (u32, Moment),
    is_void: bool,
    editions: u32,
    pause_point_passed: Duration,
    /// The table has not passed these entries on yet.
    news: Vec<Entry>,
}

impl Game {
    pub fn begin(opening: Opening) -> Self {
        Self {
            record: Record::new(opening.position.clone(), &opening.setup.rules, opening.by),
            on_board: (opening.setup.board, opening.at),
            is_void: false,
            opening,
            edited: None,
            corrected_rules: None,
            pause: None,
            ending: None,
            incidents: Incidents::default(),
            actions: Vec::new(),
            illegal_moves: Vec::new(),
            editions: 0,
            pause_point_passed: Duration::ZERO,
            news: Vec::new(),
        }
    }

    pub fn opening(&self) -> &Opening {
        &self.opening
    }

    pub fn id(&self) -> &str {
        self.opening.filing.as_ref().map_or("", |filing| &filing.id)
    }

    pub fn heading(&self) -> &Heading {
        self.edited.as_deref().unwrap_or(&self.opening.setup.heading)
    }

    pub fn board(&self) -> u32 {
        self.on_board.0
    }

    /// Returns when the game began on its present board, or was carried there.
    pub fn arrived_at(&self) -> Moment {
        self.on_board.1
    }

    /// A void game is kept, but is in no results.
    pub fn is_void(&self) -> bool {
        self.is_void
    }

    pub fn rules(&self) -> &Rules {
        self.corrected_rules.as_deref().unwrap_or(&self.opening.setup.rules)
    }

    pub fn record(&self) -> &Record {
        &self.record
    }

    pub fn plies(&self) -> &[Ply] {
        self.record.plies()
    }

    pub fn position(&self) -> &Chess {
        self.record.position()
    }

    pub fn standing_after(&self, plies: usize) -> Standing {
        self.record.standing_after(plies, self.rules())
    }

    /// Returns the first event up to `now` that ends the game.
    pub fn verdict(&self, now: Moment) -> Option<Verdict> {
        self.record.verdict(now, self.rules())
    }

    /// If the game is paused, returns since when and why.
    pub fn pause(&self) -> Option<(Moment, Pause)> {
        self.pause
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    pub fn score(&self) -> Score {
        self.ending.as_ref().map_or(Score::Unfinished, |ending| ending.score)
    }

    pub fn incidents(&self) -> &Incidents {
        &self.incidents
    }

    pub fn actions(&self) -> &[Action] {
        &self.actions
    }

    pub fn illegal_moves_by(&self, color: Color) -> impl Iterator<Item = MoveNumber> {
        self.illegal_moves.iter().copied().filter(move |number| number.color == color)
    }

    /// Says how the game ended, as in "Black resigned".
    pub fn how_it_ended(&self) -> Option<String> {
        Some(self.ending.as_ref()?.in_words(self))
    }

    pub fn is_corrected(&self) -> bool {
        self.actions.iter().any(|action| action.corrects)
    }

    /// Returns how often the sheets have been made.
    pub fn editions(&self) -> u32 {
        self.editions
    }

    pub fn pause_point_passed(&self) -> Duration {
        self.pause_point_passed
    }

    pub fn date(&self) -> Option<Date> {
        self.heading().date.or(self.opening.filing.as_ref().map(|filing| filing.began.date()))
    }

    pub fn time_of_day(&self, at: Moment) -> Option<Zoned> {
        let began = &self.opening.filing.as_ref()?.began;
        Some(began.saturating_add(at - self.opening.at).saturating_sub(self.opening.at - at))
    }

    pub fn enter(&mut self, entry: Entry) {
        let rules = self.corrected_rules.as_deref().unwrap_or(&self.opening.setup.rules);
        match &entry {
            Entry::Moves { keep, steps } => self.record.revise(*keep, steps, rules),
            &Entry::Fact(at, fact) => {
                self.record.add_fact(at, fact, rules);
                if let Fact::Pause(Pause::Point(point)) = fact {
                    self.pause_point_passed = point;
                }
                match fact {
                    Fact::Run => self.pause = None,
                    Fact::Pause(why) => self.pause = Some((at, why)),
                    _ => {}
                }
            }
            &Entry::Rewind { at, plies, keep_clocks } => {
                self.record.rewind(at, plies, keep_clocks, rules);
                (self.pause, self.ending) = (Some((at, Pause::Arbiter)), None);
            }
            Entry::Break { at, position } => self.record.accept(*at, position.clone(), rules),
            Entry::Control { at, control } => {
                let rules = rules.with_control(control);
                self.record = self.record.retimed(&rules, *at);
                self.corrected_rules = Some(Box::new(rules));
            }
            Entry::Ended(ending) => {
                self.record.close(ending.at, ending.plies, rules);
                (self.pause, self.ending) = (None, Some(ending.clone()));
            }
            Entry::Sheets { .. } => self.editions += 1,
            Entry::Incident(incident) => self.incidents.raise(self.record.plies().len(), incident),
            Entry::Cleared(kind) => self.incidents.clear(*kind),
            Entry::Action(action) => self.actions.push(action.clone()),
            &Entry::IllegalMove(number) => self.illegal_moves.push(number),
            &Entry::Carried { at, board } => self.on_board = (board, at),
            &Entry::Void(is_void) => self.is_void = is_void,
            Entry::Edited(heading) => self.edited = Some(heading.clone()),
        }
        self.news.push(entry);
    }

    /// Keeps the first `keep` plies and enters `steps` after them, unless that would change nothing.
    pub fn revise(&mut self, keep: usize, steps: Vec<Step>) {
        let comes_too_late = |step: &Step| self.verdict(step.at).is_some_and(|verdict| verdict.at <= step.at);
        if keep < self.plies().len() || steps.first().is_some_and(|step| !comes_too_late(step)) {
            self.enter(Entry::Moves { keep, steps });
        }
    }

    pub fn raise_incident(&mut self, at: Moment, problem: Problem) {
        self.enter(Entry::Incident(Incident { at, problem }));
    }

    /// Raises an incident, unless the arbiter has been called for the same problem before.
    pub fn raise_incident_once(&mut self, at: Moment, problem: Problem) {
        if !self.incidents.was_raised(&problem) {
            self.raise_incident(at, problem);
        }
    }

    /// Adds a command that changed nothing of the game to the list on the organizer's sheet.
    pub fn note(&mut self, at: Moment, text: String) {
        self.enter(Entry::Action(Action { at, text, corrects: false }));
    }

    /// Adds a command to that list, and marks the sheets as corrected.
    pub fn note_correction(&mut self, at: Moment, text: String) {
        self.enter(Entry::Action(Action { at, text, corrects: true }));
    }

    /// Ends the game and orders its sheets. They are saved but not printed if the game was forfeited or
    /// left unfinished, or if it was played on a clock without a board.
    pub fn conclude(&mut self, ending: Ending) {
        let was_played = !matches!(ending.score, Score::Forfeit(_) | Score::Unfinished);
        self.enter(Entry::Ended(ending));
        self.enter(Entry::Sheets { print: was_played && self.rules().medium != Medium::Clock });
    }

    /// Closes the open incidents of the kinds that `which` picks.
    pub fn clear(&mut self, which: impl Fn(IncidentKind) -> bool) {
        while let Some(kind) = self.incidents.open().iter().map(Incident::kind).find(|&kind| which(kind)) {
            self.enter(Entry::Cleared(kind));
        }
    }

    pub fn take_news(&mut self) -> Vec<Entry> {
        std::mem::take(&mut self.news)
    }
}
