//! A table with a board, a journal and a trace, as the daemon would keep them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use shakmaty::{Board, Chess, Move, Piece, Position, Square};

use crate::board::{BoardEvent, Change, ClockReading, Half, Profile};
use crate::game::{Game, Incident, Medium, Recipient, Rules, Setup, parse_move};
use crate::journal;
use crate::reading::differing;
use crate::table::mate_search;
use crate::table::{
    Answer, Calendar, Command, Event, Input, Interruption, Phase, Refusal, Remembered, Table,
};
use crate::time::{Moment, parse_span};
use crate::tournament::Summary;
use crate::trace::{Cue, Recorder, Trace};

const TOUCH: Duration = Duration::from_millis(200);
const THINK: Duration = Duration::from_secs(3);

pub struct Bench {
    pub table: Table,
    pub now: Moment,
    pub board: Board,
    pub events: Vec<Event>,
    pub refusals: Vec<Refusal>,
    /// The journals and the traces are kept by the game's id.
    pub journals: BTreeMap<String, Vec<u8>>,
    pub traces: BTreeMap<String, String>,
    /// If this is set, the mate search gives this answer in place of the true one.
    pub answer: Option<Answer>,
    first: Arc<Setup>,
    next: Option<(Moment, Setup)>,
    recorder: Recorder,
    turned: bool,
    plugged: bool,
    /// The board remembers all its changes. It was last heard when there were `delivered` of them.
    memory: Vec<Change>,
    delivered: usize,
    /// The position that the players have reached while the table could not see them.
    unseen_position: Option<Chess>,
}

fn calendar() -> Calendar {
    Calendar::new(TimeZone::UTC, Moment::default(), Timestamp::constant(1_773_500_000, 0))
}

impl Bench {
    pub fn new(rules: Rules, turned: bool) -> Self {
        let board = rules.starts_from().nearest(&Board::default()).board().clone();
        let turned = turned && rules.medium == Medium::Board;
        let first = Arc::new(Setup { rules, ..Setup::default() }.on_board(1));
        let mut bench = Self {
            table: Table::new(&first, Some(calendar())),
            now: Moment::from_millis(1_000_000),
            memory: vec![Change::Position(board.clone())],
            delivered: 0,
            unseen_position: None,
            board,
            events: Vec::new(),
            refusals: Vec::new(),
            journals: BTreeMap::new(),
            traces: BTreeMap::new(),
            answer: None,
            first,
            next: None,
            recorder: Recorder::default(),
            turned,
            plugged: true,
        };
        bench.send_position();
        bench
    }

    /// The words of a script are explained in `fixtures/scenarios/README.md`.
    pub fn perform(&mut self, script: &str) {
        for (index, part) in script.split(['[', ']']).enumerate() {
            if index % 2 == 1 {
                self.bracketed(part);
            } else {
                part.split_whitespace().for_each(|word| self.word(word));
            }
        }
    }

    fn word(&mut self, word: &str) {
        if let Some(square) = word.strip_prefix('-') {
            self.touch(square.parse().unwrap(), None, TOUCH);
        } else if let Some(landing) = word.strip_prefix('+') {
            self.touch(
                landing[1..].parse().unwrap(),
                landing.chars().next().and_then(Piece::from_char),
                TOUCH,
            );
        } else if let Ok(span) = parse_span(word) {
            self.wait(span);
        } else {
            let position = self.position();
            self.make_from(&position, parse_move(&position, word).unwrap(), THINK);
        }
    }

    fn bracketed(&mut self, words: &str) {
        match words {
            "link-down" => {
                self.plugged = false;
                self.table.handle(self.now, Input::Board(BoardEvent::Lost));
                self.pass_on(Some(Cue::Board(BoardEvent::Lost)));
            }
            "link-up" => {
                self.plugged = true;
                self.send_position();
            }
            "bus-up" => {
                self.plugged = true;
                self.send(BoardEvent::Missed(self.remembered_from(self.delivered)));
                self.send_position();
            }
            "link-up with memory" => {
                self.plugged = true;
                self.send(BoardEvent::Profile(Profile { has_memory: true, ..Profile::default() }));
                self.send_position();
            }
            "send memory" => {
                assert!(self.table.wants_memory());
                self.send(BoardEvent::Memory(self.remembered_from(0)));
            }
            "forget" => self.memory.truncate(self.memory.len() - 2),
            "restart" => self.restart(),
            "pair" => self.command(Command::Pair(Box::new(Setup::clone(&self.first)))),
            "unproven" => self.answer = Some(Answer::Unproven),
            _ if words.starts_with("lever ") => self.press_lever(&words["lever ".len()..]),
            _ if words.starts_with("unseen ") => {
                let end = self.now + parse_span(&words["unseen ".len()..]).unwrap();
                self.send(BoardEvent::UnseenUntil(end));
            }
            _ if words.contains('/') && words.starts_with("board ") => {
                self.board = words["board ".len()..].parse().unwrap();
                self.send_position();
            }
            _ => {
                let trace = Trace::parse(&format!(
                    "{}0 {words}",
                    Trace { rules: self.first.rules.clone(), cues: Vec::new() }
                ))
                .unwrap();
                match &trace.cues[..] {
                    [(_, Cue::Command(command))] => self.command(command.clone()),
                    [(_, Cue::Board(event))] => self.send(event.clone()),
                    _ => panic!("{words} is no command"),
                }
            }
        }
    }

    /// `words` are White's seconds, Black's seconds, and whose time runs now, as in `298 300 black`.
    fn press_lever(&mut self, words: &str) {
        let [white, black, running] = words.split(' ').collect::<Vec<_>>()[..] else { panic!("{words}") };
        let mut remaining = [white, black].map(|seconds| Duration::from_secs(seconds.parse().unwrap()));
        let mut running =
            ["white", "black"].iter().position(|color| *color == running).map(|index| Half::BOTH[index]);
        self.memory.extend(running.map(Half::other).map(|half| Change::Lever(half, remaining[half.index()])));
        if self.turned {
            remaining.reverse();
            running = running.map(Half::other);
        }
        self.send(BoardEvent::Clock(Some(ClockReading { remaining, running })));
    }

    fn position(&self) -> Chess {
        let unseen = self.unseen_position.clone().filter(|_| self.table.phase() == Phase::Paused);
        unseen.unwrap_or_else(|| self.table.view().position)
    }

    fn remembered_from(&self, first: usize) -> Vec<Change> {
        let mut changes = self.memory[first..].to_vec();
        changes.iter_mut().filter(|_| self.turned).for_each(Change::turn_round);
        changes
    }

    /// Makes a move that is whole after `think`.
    pub fn make(&mut self, m: Move, think: Duration) {
        self.make_from(&self.table.view().position, m, think);
    }

    fn make_from(&mut self, before: &Chess, m: Move, think: Duration) {
        let after = before.clone().play(m).unwrap();
        self.unseen_position = Some(after.clone()).filter(|_| !self.plugged || self.table.wants_memory());
        let squares = differing(before.board(), after.board());
        self.wait(think.saturating_sub(TOUCH));
        for square in squares & before.board().occupied() {
            self.touch(square, None, Duration::ZERO);
        }
        self.wait(TOUCH);
        for square in squares & after.board().occupied() {
            self.touch(square, after.board().piece_at(square), Duration::ZERO);
        }
    }

    pub fn touch(&mut self, square: Square, piece: Option<Piece>, after: Duration) {
        self.wait(after);
        self.memory.push(Change::Square { square, piece, is_quick: after < Change::QUICK });
        self.board = BoardEvent::Square(square, piece).applied_to(Some(&self.board)).unwrap();
        self.send(BoardEvent::Square(if self.turned { square.rotate_180() } else { square }, piece));
    }

    pub fn send_position(&mut self) {
        let mut board = self.board.clone();
        if self.turned {
            board.rotate_180();
        }
        self.send(BoardEvent::Position(board));
    }

    pub fn command(&mut self, command: Command) {
        let before = (self.table.view(), self.table.game().cloned());
        match self.table.command(self.now, command.clone()) {
            Ok(()) => self.pass_on(Some(Cue::Command(command))),
            Err(refusal) => {
                assert_eq!((self.table.view(), self.table.game().cloned()), before, "{refusal}");
                assert_eq!(self.table.take_events(), [], "{refusal}");
                self.refusals.push(refusal);
            }
        }
    }

    pub fn wait(&mut self, span: Duration) {
        self.now = self.now + span;
        while let Some(due) = self.table.deadline().filter(|&due| due <= self.now) {
            self.table.advance(due);
            self.pass_on(None);
        }
    }

    /// Restores the table from its journals alone, as the daemon does. The board has yet to answer.
    pub fn restart(&mut self) {
        let mut games = self.journals.values().rev().map(|bytes| journal::read(bytes).unwrap().game.unwrap());
        let (latest, previous) = (games.next(), games.next());
        let next = self.next.take_if(|(at, _)| latest.as_ref().is_none_or(|game| game.opening().at < *at));
        self.next.clone_from(&next);
        self.recorder = Recorder::continuing(
            latest.as_ref().filter(|game| game.ending().is_none()).map(|game| game.id().to_owned()),
        );
        let mut calendar = calendar();
        calendar.avoid(latest.as_ref().map(Game::id));
        self.table = Table::restore(
            &self.first,
            calendar,
            Remembered { previous, latest, next },
            self.now,
            Interruption::Restart,
        );
        self.plugged = false;
        self.pass_on(Some(Cue::Interrupted(Interruption::Restart)));
    }

    /// Returns the present game, or else the last.
    pub fn game(&self) -> Option<&Game> {
        self.table.game().or(self.table.previous_game())
    }

    fn send(&mut self, event: BoardEvent) {
        if self.plugged {
            self.delivered = self.memory.len();
            let (input, cue) = match event {
                BoardEvent::Position(_) if self.first.rules.medium != Medium::Board => {
                    (Input::NoBoard, Cue::NoBoard)
                }
                event => (Input::Board(event.clone()), Cue::Board(event)),
            };
            self.table.handle(self.now, input);
            self.pass_on(Some(cue));
        }
    }

    fn pass_on(&mut self, cue: Option<Cue>) {
        let (events, now) = (self.table.take_events(), self.table.now());
        let discarded =
            self.recorder.game().filter(|_| events.contains(&Event::Discarded)).map(str::to_owned);
        if let Some((id, text)) = self.recorder.record(cue, &events, &self.table) {
            self.traces.entry(id).or_default().push_str(&text);
        }
        for (id, line) in journal::event_lines(
            &events,
            now,
            &journal::CopyPlan { printed: Recipient::ALL.into(), mailed: Vec::new() },
            None,
        ) {
            self.journals.entry(id).or_default().extend(line);
        }
        if let Some(id) = discarded {
            self.journals.remove(&id);
            self.traces.remove(&id);
        }
        self.events.extend(events.iter().cloned());
        for event in events {
            match &event {
                Event::Arranged(setup) => self.next = Some((now, (**setup).clone())),
                Event::Planned(setup) => self.next = Some((self.table.time_of_planning(), (**setup).clone())),
                _ => {}
            }
            if let Event::Ask(question) = event {
                let answer = self.answer.unwrap_or_else(|| mate_search::answer(&question));
                self.table.handle(now, Input::Answer(question.clone(), answer));
                self.pass_on(Some(Cue::Answer(question, answer)));
            }
        }
    }

    /// Checks that the journal and the trace each give the game back, whatever was played.
    pub fn check_evidence(&self) {
        for game in self.table.game().into_iter().chain(self.table.previous_game()) {
            let reopened = journal::read(&self.journals[game.id()]).unwrap().game.unwrap();
            assert_eq!(
                (reopened.record(), reopened.ending(), reopened.pause()),
                (game.record(), game.ending(), game.pause()),
                "the journal"
            );
            // A journal keeps an incident's sentence, and not the facts that it was made from.
            let incidents = |game: &Game| {
                let told = |incident: &Incident| (incident.kind(), incident.at, incident.text());
                let all: Vec<_> = game.incidents().all().map(told).collect();
                (all, game.incidents().open().iter().map(told).collect::<Vec<_>>())
            };
            assert_eq!(
                (incidents(&reopened), reopened.actions(), reopened.heading()),
                (incidents(game), game.actions(), game.heading()),
                "the journal"
            );
            for (ply, plies) in game.plies().iter().zip(1..) {
                let then = game.standing_after(plies);
                assert_eq!(
                    (
                        then.shown_clock().remaining(ply.number.color, ply.step.at),
                        then.offered,
                        then.position
                    ),
                    (ply.clock(), ply.offered, game.record().position_after(plies)),
                    "ply {plies}, folded again"
                );
            }
            let summary = journal::summarise(&self.journals[game.id()]).unwrap().unwrap();
            assert_eq!(summary, Summary::of(&reopened), "the journal in outline");
            let text = &self.traces[game.id()];
            let replayed = crate::trace::replay(&Trace::parse(text).unwrap());
            assert_eq!(
                replayed.iter().map(crate::trace::to_json).collect::<Vec<_>>(),
                [crate::trace::to_json(game)],
                "the trace:\n{text}"
            );
        }
    }
}
