//! A board on a pseudo-terminal: it answers as a real one does, and plays a trace.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, OptionalActions};
use shakmaty::Board;
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;
use tokio::time::{Instant, sleep_until};

use super::VirtualClock;
use crate::board::BoardEvent;
use crate::board::Serial;
use crate::board::dgt::clock::COMMAND;
use crate::board::dgt::{BAUD, Decoder, Message};
use crate::table::Command;
use crate::time::Moment;
use crate::trace::{Cue, Playable};

const STOP: u8 = 0x40;
const SEND_POSITION: u8 = 0x42;
const SEND_CHANGES: [u8; 3] = [0x43, 0x44, 0x4b];
const SEND_SERIAL: u8 = 0x45;
const SEND_VERSION: u8 = 0x4d;
const VERSION: [u8; 5] = [0x93, 0, 5, 1, 0];

type Watcher = Box<dyn FnMut(&VirtualClock) + Send>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reporting {
    Off,
    Requested,
    /// The daemon has asked for changes, and has been sent the position since.
    On,
}

pub struct VirtualBoard {
    requests: pipe::Receiver,
    replies: File,
    /// This is held open so that the master does not hang up between a daemon's connections.
    slave: OwnedFd,
    path: PathBuf,
    pub serial: Option<Serial>,
    /// The pieces, as the frames played so far leave them.
    board: Board,
    played: Decoder,
    reporting: Reporting,
    position_owed: bool,
    unplugged: bool,
    /// When the last byte will have been sent. A pseudo-terminal has no baud rate, so we imitate one.
    line_free: Instant,
    speed: f64,
    opened: Instant,
    /// The bytes of a request that has only partly arrived.
    unread: Vec<u8>,
    clock: Option<(VirtualClock, Watcher)>,
}

impl VirtualBoard {
    /// Time runs `speed` times as fast as in a trace.
    pub fn open(speed: f64) -> io::Result<Self> {
        let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC)?;
        pty::grantpt(&master)?;
        pty::unlockpt(&master)?;
        let path = PathBuf::from(pty::ptsname(&master, Vec::new())?.to_string_lossy().into_owned());
        let slave = rustix::fs::open(&path, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty())?;
        let mut modes = termios::tcgetattr(&slave)?;
        modes.make_raw();
        termios::tcsetattr(&slave, OptionalActions::Now, &modes)?;
        rustix::fs::fcntl_setfl(&master, OFlags::NONBLOCK)?;
        Ok(Self {
            replies: master.try_clone()?.into(),
            requests: pipe::Receiver::from_owned_fd_unchecked(master)?,
            slave,
            path,
            serial: None,
            board: Board::empty(),
            played: Decoder::default(),
            reporting: Reporting::Off,
            position_owed: false,
            unplugged: false,
            line_free: Instant::now(),
            speed,
            opened: Instant::now(),
            unread: Vec::new(),
            clock: None,
        })
    }

    /// `watcher` sees the clock after each command.
    pub fn plug_in(&mut self, clock: VirtualClock, watcher: Watcher) {
        self.clock = Some((clock, watcher));
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Shows the trace's first position until a daemon has connected and read it.
    pub async fn await_daemon(&mut self, trace: &impl Playable) -> io::Result<()> {
        let mut decoder = Decoder::default();
        let bytes =
            trace.cues().flat_map(|(_, cue)| if let Cue::Bytes(bytes) = cue { bytes } else { Vec::new() });
        let mut messages = bytes.filter_map(|byte| decoder.push(byte));
        if let Some(board) = messages
            .find_map(|message| if let Message::Position(board) = message { Some(board) } else { None })
        {
            self.board = board;
        }
        while self.reporting != Reporting::On {
            self.answer(Instant::now() + Duration::from_secs(1)).await?;
        }
        Ok(())
    }

    /// Plays the trace. A cable carries no presses or commands, so those are passed to `command`.
    pub async fn play<F: Future<Output = ()>>(
        &mut self,
        trace: &impl Playable,
        mut command: impl FnMut(Command) -> F,
    ) -> io::Result<()> {
        let (start, zero) = (Instant::now(), trace.cues().next().map(|(at, _)| at).unwrap_or_default());
        for (at, cue) in trace.cues() {
            self.serve_until(start + (at - zero).div_f64(self.speed)).await?;
            match cue {
                Cue::Bytes(bytes) => self.play_bytes(&bytes).await?,
                Cue::Command(what) => command(what).await,
                Cue::Board(BoardEvent::Lost) | Cue::Interrupted(_) => self.unplugged = true,
                Cue::Board(_) | Cue::NoBoard | Cue::Recorded | Cue::Answer(..) | Cue::End => {}
            }
        }
        Ok(())
    }

    /// Answers requests, with the pieces standing still.
    pub async fn serve_until(&mut self, until: Instant) -> io::Result<()> {
        while Instant::now() < until {
            self.answer(until).await?;
        }
        Ok(())
    }

    async fn play_bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        for message in bytes.iter().filter_map(|&byte| self.played.push(byte)) {
            self.unplugged &= !matches!(message, Message::Position(_));
            if let Some(board) = message.applied_to(Some(&self.board)) {
                self.board = board;
            }
        }
        if self.reporting != Reporting::Off {
            self.send(bytes).await?;
        }
        self.send_position_if_owed().await
    }

    async fn answer(&mut self, until: Instant) -> io::Result<()> {
        let mut requests = [0; 64];
        let now = Moment::default() + self.opened.elapsed();
        let talks = !self.played.mid_frame() && self.reporting != Reporting::Off;
        for report in
            self.clock.as_mut().filter(|_| talks).map(|(clock, _)| clock.poll(now)).unwrap_or_default()
        {
            self.send(&Message::Clock(report).encode()).await?;
        }
        let until =
            until.min(Instant::now() + Duration::from_millis(if self.clock.is_some() { 50 } else { 500 }));
        let Ok(count) = tokio::time::timeout_at(until, self.requests.read(&mut requests)).await else {
            // A real port is unlocked when its last user closes it. Ours would keep the lock of a killed
            // daemon.
            return Ok(termios::ioctl_tiocnxcl(&self.slave)?);
        };
        self.unread.extend(&requests[..count?]);
        while let Some(&request) = self.unread.first() {
            let length = if request == COMMAND {
                2 + usize::from(self.unread.get(1).copied().unwrap_or(0))
            } else {
                1
            };
            if self.unread.len() < length {
                break;
            }
            let whole: Vec<u8> = self.unread.drain(..length).collect();
            if let (COMMAND, Some((clock, watcher))) = (request, &mut self.clock) {
                clock.command(&whole[2..], now);
                watcher(clock);
            }
            match request {
                STOP => self.reporting = Reporting::Off,
                SEND_POSITION => self.position_owed = true,
                SEND_SERIAL if !self.played.mid_frame() => {
                    let serial = self.serial.map(|serial| Message::Serial(serial).encode());
                    self.send(&serial.unwrap_or_default()).await?;
                }
                SEND_VERSION if !self.played.mid_frame() => self.send(&VERSION).await?,
                _ if SEND_CHANGES.contains(&request) => {
                    self.reporting = self.reporting.max(Reporting::Requested);
                }
                _ => {}
            }
        }
        self.send_position_if_owed().await
    }

    async fn send_position_if_owed(&mut self) -> io::Result<()> {
        if !self.played.mid_frame() && std::mem::take(&mut self.position_owed) {
            self.send(&Message::Position(self.board.clone()).encode()).await?;
            if self.reporting == Reporting::Requested {
                self.reporting = Reporting::On;
            }
        }
        Ok(())
    }

    async fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        // Each byte takes ten bits on the line, and bytes are sent about a frame at a time.
        for chunk in bytes.chunks(67).filter(|_| !self.unplugged) {
            sleep_until(self.line_free).await;
            let bits = 10 * u32::try_from(chunk.len()).unwrap_or(u32::MAX);
            self.line_free = Instant::now() + (Duration::from_secs(1) * bits / BAUD).div_f64(self.speed);
            match self.replies.write(chunk) {
                // As on a cable, what nobody reads is lost.
                Err(error) if error.kind() != io::ErrorKind::WouldBlock => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }
}
