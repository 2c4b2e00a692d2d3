//! DGT boards on a bus, at 9600 baud. This is written from the protocol, and shares no code with the daemon.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rustix::fs::OFlags;

use super::board::raw_terminal;
use super::{Pieces, frames};

pub struct Line {
    link: PathBuf,
    state: Arc<Mutex<State>>,
    _slave: Arc<OwnedFd>,
}

#[derive(Default)]
struct State {
    boards: BTreeMap<u16, BusBoard>,
    /// Every byte that was not a bus command, or part of one.
    other_bytes: Vec<u8>,
    /// When the first board was asked for its changes.
    polls: Vec<Instant>,
    /// Of each this many replies with changes, one is damaged and one is lost.
    fault_interval: Option<usize>,
    replies_with_changes: usize,
}

#[derive(Default)]
struct BusBoard {
    pieces: Pieces,
    last_changes: Vec<u8>,
    ignores_next_ping: bool,
}

impl Line {
    pub const BYTE_TIME: Duration = Duration::from_nanos(10_000_000_000 / 9600);

    pub fn plug(link: &Path) -> Self {
        let (master, slave) = raw_terminal(link);
        rustix::fs::fcntl_setfl(&master, OFlags::empty()).unwrap();
        let (state, slave) = (Arc::<Mutex<State>>::default(), Arc::new(slave));
        let (shared, unlockable) = (state.clone(), Arc::downgrade(&slave));
        // A killed daemon leaves its lock on a terminal that we keep open.
        let unlock = move || {
            unlockable.upgrade().is_some_and(|slave| rustix::termios::ioctl_tiocnxcl(&*slave).is_ok())
        };
        std::thread::spawn(move || answer(master, &shared, unlock));
        Self { link: link.to_owned(), state, _slave: slave }
    }

    pub fn add_board(&self, address: u16) -> Pieces {
        self.state.lock().unwrap().boards.entry(address).or_default().pieces.clone()
    }

    pub fn spoil_changes(&self, interval: usize) {
        self.state.lock().unwrap().fault_interval = Some(interval);
    }

    pub fn other_bytes(&self) -> Vec<u8> {
        self.state.lock().unwrap().other_bytes.clone()
    }

    /// Returns how long each round has taken since this was last called.
    #[allow(dead_code, reason = "only the scale benchmark measures time")]
    pub fn take_rounds(&self) -> Vec<Duration> {
        std::mem::take(&mut self.state.lock().unwrap().polls)
            .windows(2)
            .map(|pair| pair[1] - pair[0])
            .collect()
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        std::fs::remove_file(&self.link).ok();
    }
}

fn answer(mut master: File, state: &Mutex<State>, unlock: impl Fn() -> bool) {
    let (mut request, mut buffer) = (Vec::new(), [0; 64]);
    while let Ok(count @ 1..) = master.read(&mut buffer)
        && unlock()
    {
        let asked = Instant::now();
        for &byte in &buffer[..count] {
            let replies = state.lock().unwrap().take(&mut request, byte, asked);
            for (delay, reply) in replies {
                let on_the_line = Line::BYTE_TIME * u32::try_from(4 + reply.len()).unwrap();
                std::thread::sleep((asked + delay + on_the_line).saturating_duration_since(Instant::now()));
                master.write_all(&reply).ok();
            }
        }
    }
}

impl State {
    /// Returns the replies to the request that this byte completes, each with how long it waits.
    fn take(&mut self, request: &mut Vec<u8>, byte: u8, now: Instant) -> Vec<(Duration, Vec<u8>)> {
        if request.is_empty() && byte < 0x80 {
            self.other_bytes.extend(Some(byte).filter(|&byte| byte != 0x4a));
            return Vec::new();
        }
        request.push(byte);
        let &[command, high, low, sum] = &request[..] else {
            return Vec::new();
        };
        if sum != checksum(&request[..3]) {
            self.other_bytes.append(request);
            return Vec::new();
        }
        request.clear();
        match u16::from(high) * 128 + u16::from(low) {
            0 => self.answer_ping_to_all(),
            address => Vec::from_iter(self.reply(command, address, now).map(|reply| (Duration::ZERO, reply))),
        }
    }

    /// The first two answers always overlap, so that they are found only by a later ping.
    fn answer_ping_to_all(&mut self) -> Vec<(Duration, Vec<u8>)> {
        let boards = self.boards.iter_mut().filter(|(_, board)| !board.pieces.sensed().is_silent);
        let answering = boards.filter_map(|(&address, board)| {
            (!std::mem::take(&mut board.ignores_next_ping)).then_some(address)
        });
        let mut answers: Vec<_> = answering.map(|address| frame(0x87, address, &[])).collect();
        if answers.len() > 2 {
            answers.remove(0);
            answers[0].truncate(4);
        }
        (1..).map(|place| Duration::from_millis(80 * place)).zip(answers).collect()
    }

    fn reply(&mut self, command: u8, address: u16, now: Instant) -> Option<Vec<u8>> {
        self.polls.extend((command == 0x83 && self.boards.keys().next() == Some(&address)).then_some(now));
        let board = self.boards.get_mut(&address)?;
        let mut sensed = Some(board.pieces.sensed()).filter(|sensed| !sensed.is_silent)?;
        board.ignores_next_ping |= command == 0x8a;
        if command == 0x83 {
            board.last_changes =
                sensed.changes.drain(..).flat_map(|(square, piece)| frames::record(square, piece)).collect();
        }
        let mut reply = match command {
            0x81 => frame(0x84, address, &[0, 0, 0, 0, 0, 0, 0x20]),
            0x82 => frame(0x83, address, &frames::position(&sensed.board)),
            0x83 | 0x84 => frame(0x85, address, &board.last_changes),
            _ => frame(0x87, address, &[]),
        };
        if let (0x83, 7.., Some(interval)) = (command, reply.len(), self.fault_interval) {
            self.replies_with_changes += 1;
            match self.replies_with_changes % interval {
                0 => return None,
                1 => reply[6] ^= 1,
                _ => {}
            }
        }
        Some(reply)
    }
}

fn frame(id: u8, address: u16, data: &[u8]) -> Vec<u8> {
    let halves = |number: usize| [number / 128, number % 128].map(|half| u8::try_from(half).unwrap());
    let mut frame = [&[id][..], &halves(data.len() + 6), &halves(address.into()), data].concat();
    frame.push(checksum(&frame));
    frame
}

fn checksum(bytes: &[u8]) -> u8 {
    u8::try_from(bytes.iter().map(|&byte| usize::from(byte)).sum::<usize>() % 128).unwrap()
}
