//! Notices players who have begun to play although no game can begin, because the start position is wrong
//! or the first move is illegal. Nothing is being recorded then, so the arbiter must hear of it at once.

use std::mem::{Discriminant, discriminant};
use std::time::Duration;

use shakmaty::{Bitboard, Board, Color, Position};

use crate::game::{Incident, Problem, Setup, StartBy};
use crate::reading::{Difference, Sensor};
use crate::time::Alarm;

/// A piece that has stood on a square for this long was put there.
const STOOD: Duration = Duration::from_secs(3);
/// The pieces count as set up, rightly or not, when no more squares than this are wrongly empty or occupied.
const FEW_GAPS: usize = 4;
/// If more pieces than this have left their squares before play is noticed, the board is being cleared.
const MOST_MOVED: usize = 8;
/// Only this many incidents are kept, so that a restless board cannot make the next game's record grow.
const MOST_INCIDENTS: usize = 5;
const FULL_SET: usize = 32;

#[derive(Debug, Default)]
pub struct FalseStart {
    /// This is the nearest that the pieces have come to being set up.
    set_up: Option<Board>,
    /// The arbiter has been called for this sort of problem, and is not called again until the pieces are
    /// right.
    called_for: Option<Discriminant<Problem>>,
    dismissed: bool,
    incidents: Vec<Incident>,
}

impl FalseStart {
    pub fn incidents(&self) -> &[Incident] {
        &self.incidents
    }

    pub fn open_incident(&self) -> Option<&Incident> {
        self.incidents.last().filter(|_| self.called_for.is_some() && !self.dismissed)
    }

    /// Returns whether there was an incident to dismiss.
    pub fn dismiss(&mut self) -> bool {
        let was_open = self.open_incident().is_some();
        self.dismissed |= was_open;
        was_open
    }

    pub fn turn_round(&mut self) {
        self.set_up.iter_mut().for_each(Board::rotate_180);
    }

    pub fn forget_set_up(&mut self) {
        self.set_up = None;
    }

    /// Returns a new incident, if there is one. `read` is the position that legal moves from the
    /// start position have led to, as long as the pieces are anywhere near it.
    pub fn review(
        &mut self,
        setup: &Setup,
        read: Option<&Board>,
        sensor: &Sensor,
        alarm: &mut Alarm,
    ) -> Option<Incident> {
        let sensed = sensor.board();
        self.follow_set_up(setup, sensed);
        // Arbiters often leave the kings in the centre until the round begins.
        let mut stood = |squares: Bitboard| -> Bitboard {
            let squares = squares & !(sensed.kings() & Bitboard::CENTER);
            squares.into_iter().filter(|&square| alarm.reached(sensor.changed_at(square) + STOOD)).collect()
        };
        let difference = read.map(|read| Difference::new(read, sensed));
        if let Some(difference) = &difference {
            if difference.unexplained.is_empty() {
                (self.called_for, self.dismissed) = (None, false);
            }
            if stood(difference.unexplained).is_empty() {
                return None;
            }
        }
        let both_have_moved = self.set_up.as_ref().filter(|set_up| {
            let home = home_squares(setup, set_up);
            let moved = stood(sensed.occupied() & !set_up.occupied() & !home);
            Color::ALL.into_iter().all(|color| (moved & sensed.by_color(color)).any())
        });
        let start = setup.rules.starts_from().nearest(self.set_up.as_ref().unwrap_or(sensed));
        let problem = match (both_have_moved, difference) {
            (Some(set_up), _) if home_squares(setup, set_up) != start.board().occupied() => {
                Problem::BoardSideways
            }
            (Some(set_up), _) if set_up != start.board() => {
                Problem::WrongSetUp(Difference::new(start.board(), set_up).fixes())
            }
            (Some(_), None) => Problem::PlayedOnUnrecorded,
            (moved, Some(difference)) if moved.is_some() || expects_players(setup) => {
                Problem::IllegalFirstMove(difference.fixes())
            }
            _ => return None,
        };
        if self.called_for.replace(discriminant(&problem)) == Some(discriminant(&problem)) {
            return None;
        }
        let incident = Incident { at: alarm.now(), problem };
        self.dismissed = false;
        self.incidents.truncate(MOST_INCIDENTS - 1);
        self.incidents.push(incident.clone());
        Some(incident)
    }

    fn follow_set_up(&mut self, setup: &Setup, sensed: &Board) {
        let gaps = |board: &Board| (board.occupied() ^ home_squares(setup, board)).count();
        // With only a few pieces, almost any position would be within a few gaps of the start.
        let allowed = FEW_GAPS.min(home_squares(setup, sensed).count() / 2);
        if gaps(sensed) <= self.set_up.as_ref().map_or(allowed, gaps) {
            self.set_up = Some(sensed.clone());
        }
        self.set_up.take_if(|set_up| (set_up.occupied() & !sensed.occupied()).count() > MOST_MOVED);
    }
}

/// Returns the squares on which the pieces start. If `sensed` looks more like a board that lies sideways,
/// the squares are turned to match.
fn home_squares(setup: &Setup, sensed: &Board) -> Bitboard {
    let home = setup
        .rules
        .start_position
        .as_ref()
        .map_or(Board::default().occupied(), |start| start.board().occupied());
    let gaps = |squares: Bitboard| (squares ^ sensed.occupied()).count();
    let is_sideways = home.count() == FULL_SET && gaps(home.rotate_90()) < gaps(home);
    if is_sideways { home.rotate_90() } else { home }
}

/// On a board where nobody is expected, one misplaced piece is only somebody toying with it.
fn expects_players(setup: &Setup) -> bool {
    setup.arranged || setup.heading.has_names() || setup.rules.start == StartBy::Arbiter
}
