//! One board on a bus: what to ask it next, and what its replies mean.
//!
//! A reply is understood whenever it comes, so that one which is late for its request is not lost.

use std::time::Duration;

use shakmaty::Board;

use super::clock::PolledClock;
use super::frame::{Content, Request};
use crate::board::dgt::{records, squares};
use crate::board::trouble::Troubles;
use crate::board::{BoardCommand, BoardEvent, Change, Report, Trouble};
use crate::time::Moment;

/// An outage begins when a board's changes have not come for this long.
const SILENCE: Duration = Duration::from_secs(3);
/// After this many requests in a row with no reply, a board is only pinged now and then.
const MISSES_OF_A_SILENT_BOARD: u8 = 2;
/// A board that answers this many pings but never repeats its changes has none to repeat.
const MOST_PINGS_WITHOUT_A_REPEAT: u8 = 2;
/// The table is given the whole position this often. It comes from what we know, and costs the line nothing.
const RETELL: Duration = Duration::from_secs(1);
/// A board's memory holds fewer squares than this. A whole position counts as 64 of them.
const LONGEST_HISTORY: usize = 4096;

/// Why the board should be asked for its position. That takes as long as seven polls, so each reason has a
/// shortest time between two such checks.
#[derive(Clone, Copy)]
enum Check {
    /// The changes do not fit the position, or the position is not known.
    Misfit,
    LostReply,
    /// A checksum of seven bits lets some damage through, so any change may have been wrong.
    Routine,
}

impl Check {
    fn spacing(self) -> Duration {
        Duration::from_secs(match self {
            Self::Misfit => 1,
            Self::LostReply => 5,
            Self::Routine => 30,
        })
    }
}

#[derive(Debug)]
enum Contact {
    /// The board has not answered yet, or is in an outage. Its changes are kept until its position is known.
    Catching(Vec<Change>),
    Following(Following),
}

#[derive(Debug)]
struct Following {
    /// The pieces, as the table has been told them.
    pieces: Board,
    /// The table has been told every change up to this time.
    seen_until: Moment,
    position_told: Moment,
    /// The board has restarted or set its whole position, so its changes mean nothing until it is checked.
    awaits_check: bool,
}

#[derive(Debug)]
pub struct PolledBoard {
    contact: Contact,
    /// When the board was last asked for new changes, and whether that was the last request for changes.
    asked_at: Moment,
    last_asked_for_new: bool,
    /// The last changes may not have arrived. Until they have, asking for new ones would lose them.
    must_repeat: bool,
    /// These are the last changes that were not empty. They are dropped if they come again while
    /// `may_get_repeat` is set.
    last_changes: Vec<u8>,
    may_get_repeat: bool,
    misses: u8,
    pings_without_a_repeat: u8,
    pub last_pinged: Moment,
    check_due: Option<Moment>,
    last_checked: Option<Moment>,
    /// The board has sent this position. It may include changes that are still to be delivered.
    sent_position: Option<Board>,
    report_at: Option<Moment>,
    /// This is `None` unless the table needs the clock's readings.
    clock: Option<PolledClock>,
    troubles: Troubles,
    reports: Vec<Report>,
}

impl PolledBoard {
    /// A daemon that was killed may have been sent changes that it never stored, so they are asked for again.
    pub fn new() -> Self {
        Self {
            contact: Contact::Catching(Vec::new()),
            asked_at: Moment::default(),
            last_asked_for_new: false,
            must_repeat: true,
            last_changes: Vec::new(),
            may_get_repeat: false,
            misses: 0,
            pings_without_a_repeat: 0,
            last_pinged: Moment::default(),
            check_due: Some(Moment::default()),
            last_checked: None,
            sent_position: None,
            report_at: None,
            clock: None,
            troubles: Troubles::default(),
            reports: Vec::new(),
        }
    }

    pub fn is_silent(&self) -> bool {
        self.misses >= MISSES_OF_A_SILENT_BOARD
    }

    pub fn take_command(&mut self, command: &BoardCommand) {
        match *command {
            BoardCommand::ReportAt(when) => self.report_at = when,
            BoardCommand::ReadClock(is_wanted) => self.clock = is_wanted.then(PolledClock::default),
            _ => {}
        }
    }

    pub fn take_reports(&mut self) -> Vec<Report> {
        let troubles = self.troubles.take_news().map(Report::Troubles);
        troubles.into_iter().chain(self.reports.drain(..)).collect()
    }

    /// Returns what to ask the board now, and takes it as asked. `has_spare_time` says whether the line can
    /// afford more than the poll.
    pub fn next_request(&mut self, now: Moment, has_spare_time: bool) -> Request {
        let is_catching = matches!(self.contact, Contact::Catching(_));
        if self.is_silent() {
            self.last_pinged = now;
            Request::Ping
        } else if self.must_repeat {
            (self.last_asked_for_new, self.may_get_repeat) = (false, true);
            Request::LastChangesAgain
        } else if self.sent_position.is_none()
            && (has_spare_time || is_catching)
            && self.check_due.is_some_and(|due| due <= now)
        {
            Request::Position
        } else if has_spare_time
            && !is_catching
            && self.clock.as_mut().is_some_and(|clock| clock.take_due(now))
        {
            Request::Clock
        } else {
            (self.asked_at, self.last_asked_for_new, self.must_repeat) = (now, true, true);
            Request::Changes
        }
    }

    pub fn note_no_reply(&mut self, now: Moment) {
        self.misses = self.misses.saturating_add(1);
        self.want_check(Check::LostReply, now);
    }

    /// Returns whether the reply has brought the board up to date, so that its turn is over.
    pub fn take_reply(&mut self, content: Content, now: Moment) -> bool {
        let was_silent = self.is_silent();
        self.misses = 0;
        match content {
            Content::Changes(bytes) => return self.take_changes(bytes, now),
            Content::Position(board) => {
                if let Some(trouble) = squares::sensing_trouble(&board) {
                    self.troubles.set(trouble, true);
                }
                (self.sent_position, self.check_due, self.last_checked) = (Some(board), None, Some(now));
            }
            Content::Clock(report) => {
                if let Some(is_low) = report.low_battery() {
                    self.troubles.set(Trouble::LowClockBattery, is_low);
                }
                // Later times would let the table's time run past changes that have not been asked for yet.
                if let (Some(clock), Contact::Following(following)) = (&mut self.clock, &self.contact) {
                    let event = clock.take_answer(report.into_event(), now);
                    self.reports.extend(event.map(|event| Report::Event(following.seen_until, event)));
                }
            }
            Content::Present if was_silent && self.must_repeat => {
                self.pings_without_a_repeat = self.pings_without_a_repeat.saturating_add(1);
                self.must_repeat = self.pings_without_a_repeat <= MOST_PINGS_WITHOUT_A_REPEAT;
            }
            Content::Present => {}
        }
        false
    }

    /// Returns when an outage begins, unless the board's changes come first.
    pub fn lost_at(&self) -> Option<Moment> {
        match &self.contact {
            Contact::Following(following) => Some(following.seen_until + SILENCE),
            Contact::Catching(_) => None,
        }
    }

    pub fn notice_outage(&mut self, now: Moment) {
        if let Contact::Following(following) = &self.contact
            && now >= following.seen_until + SILENCE
        {
            self.reports.push(Report::Event(following.seen_until, BoardEvent::Lost));
            self.contact = Contact::Catching(vec![Change::Position(following.pieces.clone())]);
            (self.sent_position, self.check_due) = (None, Some(now));
            self.clock = self.clock.take().map(|_| PolledClock::default());
        }
    }

    fn take_changes(&mut self, bytes: Vec<u8>, now: Moment) -> bool {
        (self.must_repeat, self.pings_without_a_repeat) = (false, 0);
        // If the request for new changes never reached the board, it repeats the ones that we already have.
        let is_repeat = self.may_get_repeat && bytes == self.last_changes && !bytes.is_empty();
        if is_repeat || (bytes.is_empty() && !self.last_asked_for_new) {
            return false;
        }
        self.may_get_repeat &= !self.last_asked_for_new;
        let records = records::parse(&bytes);
        if !bytes.is_empty() {
            self.last_changes = bytes;
            if matches!(self.contact, Contact::Following(_)) {
                self.want_check(if records.may_be_incomplete { Check::Misfit } else { Check::Routine }, now);
            }
        }
        // Each change says what a square now holds. So the position that the board sent, with the changes
        // that came after it, is right whether or not it already included them.
        let checked = self.sent_position.take().map(|mut board| {
            records.changes.iter().for_each(|change| change.apply_to(&mut board));
            board
        });
        match &mut self.contact {
            _ if self.troubles.bar_the_board() => {}
            Contact::Catching(history) => {
                extend_history(history, records.changes);
                let Some(pieces) = checked else {
                    return false;
                };
                let (missed, at) = (std::mem::take(history), self.asked_at);
                let events = [BoardEvent::Missed(missed), BoardEvent::Position(pieces.clone())];
                self.reports.extend(events.map(|event| Report::Event(at, event)));
                self.contact = Contact::Following(Following {
                    pieces,
                    seen_until: at,
                    position_told: at,
                    awaits_check: false,
                });
            }
            Contact::Following(_) => self.follow(records.changes, checked, now),
        }
        true
    }

    /// Tells the table the changes, and then the `checked` position if that differs.
    fn follow(&mut self, changes: Vec<Change>, checked: Option<Board>, now: Moment) {
        let Contact::Following(following) = &mut self.contact else {
            return;
        };
        let (at, mut events, mut fits) = (self.asked_at.max(following.seen_until), Vec::new(), true);
        for change in changes {
            match change {
                _ if following.awaits_check => {}
                Change::Square { square, piece, .. } => {
                    fits &= following.pieces.piece_at(square) != piece;
                    change.apply_to(&mut following.pieces);
                    events.push(BoardEvent::Square(square, piece));
                }
                // The list of the pieces may go on in the next reply.
                Change::Position(board) => following.awaits_check = board != following.pieces,
                Change::Lever(half, time) => {
                    events.extend(self.clock.as_mut().and_then(|clock| clock.take_press(half, time, now)));
                }
            }
        }
        if let Some(board) = checked {
            following.awaits_check = false;
            if board != following.pieces {
                events.push(BoardEvent::Position(board.clone()));
                following.pieces = board;
            }
        }
        if !events.is_empty() {
            self.reports.push(Report::Event(following.seen_until, BoardEvent::UnseenUntil(at)));
        }
        if !following.awaits_check {
            if at >= following.position_told + RETELL {
                following.position_told = at;
                events.push(BoardEvent::Position(following.pieces.clone()));
            } else if self.report_at.is_some_and(|wanted| wanted <= at) {
                events.push(BoardEvent::Alive);
            }
        }
        if !following.awaits_check || !events.is_empty() {
            following.seen_until = at;
        }
        self.reports.extend(events.into_iter().map(|event| Report::Event(at, event)));
        if !fits || following.awaits_check {
            self.want_check(Check::Misfit, now);
        }
    }

    fn want_check(&mut self, why: Check, now: Moment) {
        let due = self.last_checked.map_or(now, |last| now.max(last + why.spacing()));
        self.check_due = Some(self.check_due.map_or(due, |earlier| earlier.min(due)));
    }
}

/// If the history grows too long, its oldest changes are dropped. It then fits no game, which is safe.
fn extend_history(history: &mut Vec<Change>, changes: Vec<Change>) {
    history.extend(changes);
    let mut size = 0;
    let is_too_old = |change: &Change| {
        size += if matches!(change, Change::Position(_)) { 64 } else { 1 };
        size > LONGEST_HISTORY
    };
    let too_old = history.iter().rposition(is_too_old).map_or(0, |newest| newest + 1);
    history.drain(..too_old);
}
