//! What the protocols have in common in which a board sends its whole position again and again.

use std::collections::VecDeque;
use std::time::Duration;

use shakmaty::{Bitboard, Board};

use super::trouble::Troubles;
use super::{Address, BoardCommand, BoardEvent, Failure, Output, Report};
use crate::time::Moment;

const SILENCE: Duration = Duration::from_secs(3);
/// A board that has just been plugged in gets this long to send its first position.
const WAKING: Duration = Duration::from_secs(10);
/// A position that has not changed is passed on this often.
const RETELL: Duration = Duration::from_secs(1);
/// A command for the lights can be lost, so it is sent again after this time.
const RELIGHT: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub struct StreamingBoard {
    opened: Moment,
    last_heard: Option<Moment>,
    /// The position that was last passed on, and when.
    told: Option<(Moment, Board)>,
    report_at: Option<Moment>,
    lights: Bitboard,
    /// When the lights are to be set next. Another program may have left some on, so that is at once.
    lights_due: Option<Moment>,
    lights_have_changed: bool,
    pub troubles: Troubles,
    outputs: VecDeque<Output>,
}

impl StreamingBoard {
    pub fn new(now: Moment) -> Self {
        Self {
            opened: now,
            last_heard: None,
            told: None,
            report_at: None,
            lights: Bitboard::EMPTY,
            lights_due: Some(now),
            lights_have_changed: false,
            troubles: Troubles::default(),
            outputs: VecDeque::new(),
        }
    }

    pub fn last_heard(&self) -> Option<Moment> {
        self.last_heard
    }

    pub fn pieces(&self) -> Option<&Board> {
        self.told.as_ref().map(|(_, pieces)| pieces)
    }

    /// Takes a position that the board has sent. Most of them say nothing new, and are not passed on.
    pub fn see(&mut self, pieces: Board, now: Moment) {
        self.last_heard = Some(now);
        if self.troubles.bar_the_board() {
            if self.told.take().is_some() {
                self.report(Report::Event(now, BoardEvent::Lost));
            }
        } else if self.told.as_ref().is_none_or(|(at, told)| *told != pieces || now >= *at + RETELL) {
            self.told = Some((now, pieces.clone()));
            self.report(Report::Event(now, BoardEvent::Position(pieces)));
        } else if self.report_at.is_some_and(|at| at <= now) {
            self.report(Report::Event(now, BoardEvent::Alive));
        }
    }

    pub fn take_command(&mut self, command: &BoardCommand) {
        match *command {
            BoardCommand::ReportAt(when) => self.report_at = when,
            BoardCommand::Light(squares) if squares != self.lights => {
                (self.lights, self.lights_due, self.lights_have_changed) = (squares, Some(self.opened), true);
            }
            _ => {}
        }
    }

    pub fn lights_due(&self) -> Option<Moment> {
        self.lights_due
    }

    /// Has the lights set again, as after a restart of the board.
    pub fn relight(&mut self) {
        self.lights_due = Some(self.opened);
    }

    /// If the lights should be set now, returns the squares to light and takes them as sent.
    pub fn take_due_lights(&mut self, now: Moment) -> Option<Bitboard> {
        self.lights_due.filter(|&due| due <= now)?;
        let needs_repeat = std::mem::take(&mut self.lights_have_changed) || self.lights.any();
        self.lights_due = needs_repeat.then_some(now + RELIGHT);
        Some(self.lights)
    }

    pub fn gives_up_at(&self) -> Moment {
        self.last_heard.map_or(self.opened + WAKING, |heard| heard + SILENCE)
    }

    /// Ends the conversation if no position has come for too long, and returns whether it has ended.
    pub fn give_up_if_silent(&mut self, now: Moment) -> bool {
        let is_silent = now >= self.gives_up_at();
        if is_silent {
            if let Some(heard) = self.last_heard {
                self.report(Report::Event(heard, BoardEvent::Lost));
            }
            self.push(Output::Failed(Failure::Silence));
        }
        is_silent
    }

    pub fn push(&mut self, output: Output) {
        self.outputs.push_back(output);
    }

    pub fn poll(&mut self) -> Option<Output> {
        let troubles = self.troubles.take_news().map(Report::Troubles);
        troubles.map(output).or_else(|| self.outputs.pop_front())
    }

    pub fn report(&mut self, report: Report) {
        self.push(output(report));
    }
}

fn output(report: Report) -> Output {
    Output::Report { board: Address::default(), serial: None, report }
}
