//! Runs virtual boards against the daemon's protocol in virtual time, so that hours of play take a moment.

use std::collections::BTreeMap;
use std::time::Duration;

use shakmaty::Board;

use super::firmware::{Equipment, Firmware, cues_of_all};
use super::line::Line;
use crate::board::dgt::Message;
use crate::board::{
    Address, BoardCommand, BoardEvent, CableAnswer, CableCommand, Options, Output, PieceSet, Protocol,
    ProtocolKind, Report,
};
use crate::time::Moment;
use crate::trace::{Cue, Playable, Trace};

/// Calibrating a set, or connecting to a full line, takes less than this.
const TO_CONNECT: Duration = Duration::from_secs(4);

/// A protocol and virtual boards, with a line between them.
pub struct VirtualLink {
    pub protocol: Box<dyn Protocol>,
    pub firmware: Box<dyn Firmware>,
    pub line: Line,
    /// Everything that the protocol has given out, with its time.
    pub outputs: Vec<(Duration, Output)>,
}

impl VirtualLink {
    pub fn new(equipment: Equipment) -> Self {
        let mut protocol = equipment.protocol.start(Options::default(), Moment::default());
        protocol.handle_cable_command(CableCommand::Serve(equipment.addresses().collect()));
        let (firmware, line) = equipment.build();
        Self { protocol, firmware, line, outputs: Vec::new() }
    }

    pub fn show(&mut self, board: usize, pieces: Board) {
        self.firmware.play(board, &Message::Position(pieces).encode(), &mut self.line);
    }

    pub fn run_for(&mut self, span: Duration) {
        self.run_until(self.line.now + span);
    }

    /// Returns early if the protocol fails.
    pub fn run_until(&mut self, until: Duration) {
        loop {
            let now = Moment::default() + self.line.now;
            while let Some(bytes) = self.line.take_arrived() {
                self.protocol.handle_bytes(now, &bytes);
            }
            self.protocol.handle_timeout(now);
            while let Some(output) = self.protocol.poll() {
                if let Output::Write(bytes) = &output {
                    self.firmware.receive(bytes, &mut self.line);
                }
                self.outputs.push((self.line.now, output));
            }
            let timeout = self.protocol.next_timeout().map(|due| due - Moment::default());
            let wakes = [self.firmware.tick(&mut self.line), self.line.next_arrival(), timeout];
            if self.line.now >= until || matches!(self.outputs.last(), Some((_, Output::Failed(_)))) {
                self.line.now = self.line.now.max(until);
                return;
            }
            self.line.now = wakes.into_iter().flatten().fold(until, Duration::min).max(self.line.now);
        }
    }

    /// Does what `boardkeeper calibrate` does, until it succeeds.
    pub fn calibrate(&mut self) {
        const TRIES: usize = 5;
        self.show(0, PieceSet::position_to_learn());
        for _ in 0..TRIES {
            self.protocol.handle_cable_command(CableCommand::Calibrate);
            self.run_for(TO_CONNECT);
            for (_, output) in std::mem::take(&mut self.outputs) {
                if let Output::Answer(CableAnswer::Calibrated(Ok(set))) = output {
                    return self.protocol.handle_cable_command(CableCommand::UseSet(set));
                }
            }
        }
    }
}

/// Plays one trace on each board, and returns the traces that the daemon would then record.
pub fn as_the_daemon_hears(equipment: Equipment, played: &[Trace]) -> Vec<Trace> {
    if equipment.protocol == ProtocolKind::Dgt && equipment.faults == 0 {
        return played.to_vec();
    }
    let (addresses, kind): (Vec<Address>, _) = (equipment.addresses().collect(), equipment.protocol);
    let mut link = VirtualLink::new(equipment);
    if kind.needs_calibration() {
        link.calibrate();
    }
    for (board, trace) in played.iter().enumerate() {
        link.show(
            board,
            trace.board_events().find_map(|(_, event)| event.applied_to(None)).unwrap_or_default(),
        );
        link.protocol
            .handle_command(addresses[board], BoardCommand::ReadClock(trace.rules.follows_dgt_clock()));
    }
    link.run_for(TO_CONNECT);

    let zero = link.line.now;
    let profile = (Moment::default(), Cue::Board(BoardEvent::Profile(link.protocol.profile())));
    let mut heard: Vec<_> = played
        .iter()
        .map(|trace| Trace { rules: trace.rules.clone(), cues: vec![profile.clone()] })
        .collect();
    let mut known: BTreeMap<Address, Board> = BTreeMap::new();
    for (at, board, cue) in cues_of_all(played) {
        link.run_until(zero + at);
        for (_, output) in link.outputs.drain(..) {
            if let Output::Report { board: address, report: Report::Event(at, event), .. } = output
                && let Some(board) = addresses.iter().position(|&own| own == address)
                && is_news(&event, &mut known, address)
            {
                let event = if let BoardEvent::UnseenUntil(end) = event {
                    BoardEvent::UnseenUntil(end - zero)
                } else {
                    event
                };
                heard[board].cues.push((at - zero, Cue::Board(event)));
            }
        }
        match cue {
            Cue::Bytes(frames) => link.firmware.play(board, &frames, &mut link.line),
            Cue::Board(BoardEvent::Lost) => link.firmware.unplug(board),
            other => heard[board].cues.push((Moment::default() + at, other)),
        }
    }
    for trace in &mut heard {
        trace.cues.sort_by_key(|&(at, _)| at);
    }
    heard
}

/// The daemon leaves signs of life, and positions that it knows already, out of its traces.
fn is_news(event: &BoardEvent, known: &mut BTreeMap<Address, Board>, address: Address) -> bool {
    if *event == BoardEvent::Lost {
        known.remove(&address);
    }
    match event.clone().applied_to(known.get(&address)) {
        Some(pieces) => known.insert(address, pieces.clone()) != Some(pieces),
        None => *event != BoardEvent::Alive,
    }
}
