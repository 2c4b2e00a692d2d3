//! DGT's protocol for tournament boards, up to twelve of which share one serial line.
//!
//! A board speaks only when it is asked, and only one may speak at a time. So the boards are *polled* in
//! turn for their changes, and one turn for each makes a *round*. This file decides who has the line.

mod board;
mod clock;
mod frame;
mod search;

use std::collections::{BTreeMap, VecDeque};
use std::ops::Bound;
use std::time::Duration;

use board::PolledBoard;
pub use frame::{Content, Reply, Request};
use frame::{Damage, Decoder};
use search::Search;

use crate::board::{Address, BoardCommand, CableAnswer, CableCommand, Failure, Output, Profile, Protocol};
use crate::time::Moment;

/// This single byte puts a board into bus mode, and no board answers it.
pub const TO_BUS_MODE: u8 = 0x4a;
/// A board that was in single-board mode needs this long, or it could take an address for a command.
const MODE_CHANGE: Duration = Duration::from_millis(200);
/// A poll takes 11 ms on the line, and a little more with the board's and the computer's delays.
const USUAL_POLL: Duration = Duration::from_millis(13);
/// This is DGT's limit of 80 ms for a reply to begin, counted from when we begin to send the request.
const LONGEST_FOR_REPLY: Duration = Duration::from_millis(85);
/// A working board replies sooner than this, so a board that is already silent gets no longer.
const LONGEST_FOR_PING: Duration = Duration::from_millis(40);
/// After a ping that is not answered, the other boards have the line for this long. Silent boards then
/// slow the others by at most a fifth, however many there are.
const BETWEEN_PINGS: Duration = Duration::from_millis(200);
/// The line is left to the polls for this long after any other request, so that such requests cannot
/// bunch up in one round.
const BETWEEN_EXTRAS: Duration = Duration::from_millis(120);
/// A damaged reply is over when no byte has come for this long. A USB adapter can hold bytes for 16 ms.
const QUIET: Duration = Duration::from_millis(30);
/// Only changes can take longer than this to arrive. A full memory of them takes over 8 s.
const LONGEST_SHORT_REPLY: Duration = Duration::from_millis(300);
const LONGEST_CHANGES: Duration = Duration::from_secs(12);
/// Every board answers a ping to all within 1.1 s.
const LISTENING: Duration = Duration::from_millis(1500);
/// This is time enough to silence twelve boards, listen, and poll them again.
const LONGEST_SEARCH_ROUND: Duration = Duration::from_millis(2400);
/// It is the turn of this address during a search. No board comes after it, so none is polled.
const SEARCHING: Address = Address(u16::MAX);
const MOST_REQUESTS_A_TURN: u8 = 4;
/// If no board at all answers for this long, the port is opened again.
const DEAD_LINE: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub struct Bus {
    decoder: Decoder,
    boards: BTreeMap<Address, PolledBoard>,
    line: Line,
    /// The board whose turn it is or was last, and how many more requests it may be sent in that turn.
    turn: Address,
    requests_left: u8,
    next_ping: Moment,
    next_extra: Moment,
    /// The first of the requests that have gone unanswered was sent at this time.
    unanswered_since: Option<Moment>,
    search: Option<Search>,
    outputs: VecDeque<Output>,
}

#[derive(Clone, Copy, Debug)]
enum Line {
    Free,
    ChangingMode {
        until: Moment,
    },
    /// We wait for this board's reply to a request that was `sent`.
    Asked {
        board: Address,
        sent: Moment,
        until: Moment,
        heard_bytes: bool,
    },
    /// We wait for the answers to a ping to all.
    Listening {
        until: Moment,
    },
}

impl Bus {
    pub fn new(now: Moment) -> Self {
        Self {
            decoder: Decoder::default(),
            boards: BTreeMap::new(),
            line: Line::ChangingMode { until: now + MODE_CHANGE },
            turn: Address::default(),
            requests_left: 0,
            next_ping: now,
            next_extra: now,
            unanswered_since: None,
            search: None,
            outputs: [Output::Write(vec![TO_BUS_MODE])].into(),
        }
    }

    fn take_reply(&mut self, Reply { address, content }: Reply, now: Moment) {
        self.unanswered_since = None;
        if let Some(board) = self.boards.get_mut(&address) {
            if board.take_reply(content, now) && address == self.turn {
                self.requests_left = 0;
            }
        } else if let Some(search) = &mut self.search {
            search.hear(address);
        }
        if matches!(self.line, Line::Asked { board, .. } if board == address) {
            self.line = Line::Free;
        }
    }

    fn end_wait(&mut self, now: Moment) {
        match std::mem::replace(&mut self.line, Line::Free) {
            Line::Asked { board, heard_bytes: false, .. } if board == self.turn => {
                if let Some(board) = self.boards.get_mut(&board) {
                    if board.is_silent() {
                        self.next_ping = now + BETWEEN_PINGS;
                    }
                    board.note_no_reply(now);
                    if board.is_silent() {
                        self.requests_left = 0;
                    }
                }
            }
            Line::Listening { .. } => {
                if let Some(search) = &mut self.search {
                    if self.decoder.is_mid_frame() {
                        self.decoder = Decoder::default();
                        search.hear_damage();
                    }
                    if let Some(found) = search.finish_round() {
                        self.search = None;
                        self.outputs.push_back(Output::Answer(CableAnswer::Found(found)));
                    }
                }
                // The boards get a round before the next ping, so that none of them has an outage.
                self.turn = Address::default();
            }
            Line::Free | Line::ChangingMode { .. } | Line::Asked { .. } => {}
        }
    }

    fn use_free_line(&mut self, now: Moment) {
        if self.requests_left == 0 || !self.boards.contains_key(&self.turn) {
            let later = self.first_to_ask(Bound::Excluded(self.turn), now);
            if later.is_none() && self.may_search(now) {
                return self.go_on_searching(now);
            }
            let Some(next) = later.or_else(|| self.first_to_ask(Bound::Unbounded, now)) else {
                return;
            };
            (self.turn, self.requests_left) = (next, MOST_REQUESTS_A_TURN);
        }
        let holds_up_others = self.boards.values().any(|board| !board.is_silent());
        let Some(board) = self.boards.get_mut(&self.turn) else {
            return;
        };
        self.requests_left -= 1;
        let request = board.next_request(now, now >= self.next_extra);
        if matches!(request, Request::Position | Request::Clock) {
            self.next_extra = now + BETWEEN_EXTRAS;
        }
        let wait =
            if request == Request::Ping && holds_up_others { LONGEST_FOR_PING } else { LONGEST_FOR_REPLY };
        self.ask(self.turn, request, wait, now);
    }

    /// Returns the first board `from` this address on that may have a turn now. Of the silent boards, that
    /// is only the one that has waited longest.
    fn first_to_ask(&self, from: Bound<Address>, now: Moment) -> Option<Address> {
        let silent = self.boards.iter().filter(|(_, board)| board.is_silent());
        let may_ping = now >= self.next_ping || silent.clone().count() == self.boards.len();
        let to_ping =
            silent.min_by_key(|(_, board)| board.last_pinged).filter(|_| may_ping).map(|(to, _)| to);
        let mut boards = self.boards.range((from, Bound::Unbounded));
        boards.find(|&(address, board)| !board.is_silent() || Some(address) == to_ping).map(|(&to, _)| to)
    }

    /// No board is polled during a ping to all, so one begins only if that will give none of them an outage.
    fn may_search(&self, now: Moment) -> bool {
        let can_wait =
            |board: &PolledBoard| board.lost_at().is_none_or(|lost| lost >= now + LONGEST_SEARCH_ROUND);
        self.search.is_some() && (self.turn == SEARCHING || self.boards.values().all(can_wait))
    }

    fn go_on_searching(&mut self, now: Moment) {
        let Some(search) = &mut self.search else {
            return;
        };
        self.turn = SEARCHING;
        let answering =
            self.boards.iter().filter(|(_, board)| !board.is_silent()).map(|(&address, _)| address);
        if let Some(board) = search.next_to_silence(answering) {
            self.ask(board, Request::IgnoreNextPingToAll, LONGEST_FOR_REPLY, now);
        } else {
            search.note_ping();
            self.outputs.push_back(Output::Write(Request::Ping.encode(Address::default())));
            self.line = Line::Listening { until: now + LISTENING };
        }
    }

    fn ask(&mut self, board: Address, request: Request, wait: Duration, now: Moment) {
        if now >= *self.unanswered_since.get_or_insert(now) + DEAD_LINE && self.search.is_none() {
            self.outputs.push_back(Output::Failed(Failure::Silence));
        }
        self.outputs.push_back(Output::Write(request.encode(board)));
        self.line = Line::Asked { board, sent: now, until: now + wait, heard_bytes: false };
    }

    fn waits_until(&self) -> Option<Moment> {
        match self.line {
            Line::Free => None,
            Line::ChangingMode { until } | Line::Asked { until, .. } | Line::Listening { until } => {
                Some(until)
            }
        }
    }

    fn collect_reports(&mut self, now: Moment) {
        for (&address, board) in &mut self.boards {
            board.notice_outage(now);
            let output = |report| Output::Report { board: address, serial: None, report };
            self.outputs.extend(board.take_reports().into_iter().map(output));
        }
    }
}

impl Protocol for Bus {
    fn profile(&self) -> Profile {
        let round = USUAL_POLL * u32::try_from(self.boards.len()).unwrap_or_default();
        Profile { report_time: Profile::default().report_time + round, has_memory: false }
    }

    fn handle_bytes(&mut self, now: Moment, bytes: &[u8]) {
        // After a suspend there can be bytes waiting, and the outage comes before them.
        self.collect_reports(now);
        for &byte in bytes {
            match (self.decoder.push(byte), &mut self.search) {
                (Some(Ok(reply)), _) => self.take_reply(reply, now),
                (Some(Err(Damage)), Some(search)) => search.hear_damage(),
                _ => {}
            }
        }
        if let Line::Asked { board, sent, until, heard_bytes } = &mut self.line {
            let is_long = self.decoder.sender_of_changes() == Some(*board);
            let latest = *sent + if is_long { LONGEST_CHANGES } else { LONGEST_SHORT_REPLY };
            (*until, *heard_bytes) = (latest.min(now + QUIET), true);
        }
        self.collect_reports(now);
    }

    fn handle_command(&mut self, board: Address, command: BoardCommand) {
        if let Some(board) = self.boards.get_mut(&board) {
            board.take_command(&command);
        }
    }

    fn handle_cable_command(&mut self, command: CableCommand) {
        match command {
            CableCommand::Serve(addresses) => {
                self.boards.retain(|address, _| addresses.contains(address));
                for address in addresses {
                    self.boards.entry(address).or_insert_with(PolledBoard::new);
                }
            }
            CableCommand::Search => drop(self.search.get_or_insert_default()),
            CableCommand::UseSet(_) | CableCommand::Calibrate => {}
        }
    }

    fn handle_timeout(&mut self, now: Moment) {
        self.collect_reports(now);
        if self.waits_until().is_some_and(|until| now >= until) {
            self.end_wait(now);
        }
        if matches!(self.line, Line::Free) {
            self.use_free_line(now);
        }
    }

    fn poll(&mut self) -> Option<Output> {
        self.outputs.pop_front()
    }

    fn next_timeout(&self) -> Option<Moment> {
        self.boards.values().filter_map(PolledBoard::lost_at).chain(self.waits_until()).min()
    }
}
