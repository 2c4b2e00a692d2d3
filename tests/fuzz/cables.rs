//! Fuzzes each board's protocol.
//!
//! Random bytes seldom make a whole reply at the moment when one is awaited. So the protocol talks to a
//! virtual board, and the input says what happens to that board and to its bytes.

use std::time::Duration;

use libfuzzer_sys::arbitrary::{self, Arbitrary, Unstructured};
use shakmaty::Bitboard;

use crate::board::{Address, BoardCommand, CableCommand, ClockFace, Options, Output, ProtocolKind};
use crate::simulator::Equipment;
use crate::simulator::offline::VirtualLink;
use crate::time::Moment;

const MOST_STEPS: usize = 64;

#[derive(Arbitrary)]
struct Conversation<'a> {
    asks_serial: bool,
    reads_whole_reports: bool,
    is_calibrated: bool,
    steps: Vec<Step<'a>>,
}

#[derive(Arbitrary)]
enum Step<'a> {
    Wait {
        hundredths: u8,
    },
    /// These bytes arrive, although the board did not send them.
    Insert(&'a [u8]),
    /// In the board's next message, `removed` bytes from `at` on are replaced by `inserted`.
    Damage {
        at: u16,
        removed: u8,
        inserted: &'a [u8],
    },
    /// The board senses what these bytes say, in the frames of a DGT board.
    Sense(&'a [u8]),
    Unplug,
    ReadClock(bool),
    ShowClock {
        seconds: [u32; 2],
        running: [bool; 2],
    },
    Light(u64),
    SendMemory,
    Search,
    Calibrate,
}

/// A protocol must never panic. It must also never ask to be woken at once for ever, which the fuzzer
/// reports as a timeout.
pub fn converse(kind: ProtocolKind, input: &[u8]) {
    let Ok(Conversation { asks_serial, reads_whole_reports, is_calibrated, steps }) =
        Conversation::arbitrary_take_rest(Unstructured::new(input))
    else {
        return;
    };
    let equipment = Equipment { battery: Some(50), serial: "12345".parse().ok(), ..Equipment::new(kind) };
    let address = equipment.addresses().next().unwrap();
    let mut link = VirtualLink::new(equipment);
    link.protocol = kind.start(Options { asks_serial, stagger: 0, reads_whole_reports }, Moment::default());
    link.protocol.handle_cable_command(CableCommand::Serve([address].into()));
    if is_calibrated && kind.needs_calibration() {
        link.calibrate();
    }
    for step in steps.iter().take(MOST_STEPS) {
        take(step, &mut link, address);
        link.run_for(Duration::ZERO);
        if link.outputs.drain(..).any(|(_, output)| matches!(output, Output::Failed(_))) {
            return;
        }
    }
}

fn take(step: &Step, link: &mut VirtualLink, address: Address) {
    let now = Moment::default() + link.line.now;
    match *step {
        Step::Wait { hundredths } => link.run_for(Duration::from_millis(10 * u64::from(hundredths))),
        Step::Insert(bytes) => link.protocol.handle_bytes(now, bytes),
        Step::Damage { at, removed, inserted } => {
            let mut message = next_message(link);
            let start = usize::from(at) % (message.len() + 1);
            message.splice(start..message.len().min(start + usize::from(removed)), inserted.iter().copied());
            link.protocol.handle_bytes(Moment::default() + link.line.now, &message);
        }
        Step::Sense(frames) => link.firmware.play(0, frames, &mut link.line),
        Step::Unplug => link.firmware.unplug(0),
        Step::ReadClock(is_read) => link.protocol.handle_command(address, BoardCommand::ReadClock(is_read)),
        Step::ShowClock { seconds, running } => {
            let remaining = seconds.map(|seconds| Duration::from_secs(seconds.into()));
            let face = ClockFace { at: now, remaining, running, text: None };
            link.protocol.handle_command(address, BoardCommand::ShowClock(Some(Box::new(face))));
        }
        Step::Light(squares) => link.protocol.handle_command(address, BoardCommand::Light(Bitboard(squares))),
        Step::SendMemory => link.protocol.handle_command(address, BoardCommand::SendMemory),
        Step::Search => link.protocol.handle_cable_command(CableCommand::Search),
        Step::Calibrate => link.protocol.handle_cable_command(CableCommand::Calibrate),
    }
}

/// Takes the next message off the line before the protocol gets it. It is empty if none is on its way.
fn next_message(link: &mut VirtualLink) -> Vec<u8> {
    if link.line.next_arrival().is_none()
        && let Some(due) = link.firmware.tick(&mut link.line)
    {
        link.line.now = link.line.now.max(due);
        link.firmware.tick(&mut link.line);
    }
    link.line.now = link.line.now.max(link.line.next_arrival().unwrap_or_default());
    link.line.take_arrived().unwrap_or_default()
}
