//! Virtual boards on a pseudo-terminal, in real time.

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
use tokio::time::{Instant, timeout_at};

use super::firmware::{Equipment, Firmware, cues_of_all};
use super::line::Line;
use crate::board::dgt::Message;
use crate::board::{BoardEvent, PieceSet, ProtocolKind};
use crate::table::Command;
use crate::trace::{Cue, Playable};

/// A real port is unlocked when its last user closes it. Ours would keep the lock of a killed daemon, so
/// it is unlocked this often.
const UNLOCK: Duration = Duration::from_millis(500);
/// The players wait if the line is this far behind them, so that no trace can fill the memory.
const LONGEST_BACKLOG: Duration = Duration::from_secs(10);
/// The set stands for this long to be learnt, in case whoever reads the board learns it by themselves.
const CALIBRATION: Duration = Duration::from_secs(3);

pub struct VirtualCable {
    protocol: ProtocolKind,
    firmware: Box<dyn Firmware>,
    line: Line,
    speed: f64,
    opened: Instant,
    unlocked: Instant,
    requests: pipe::Receiver,
    replies: File,
    /// This is held open so that the master does not hang up between a daemon's connections.
    slave: OwnedFd,
    path: PathBuf,
}

impl VirtualCable {
    pub fn open(equipment: Equipment) -> io::Result<Self> {
        let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC)?;
        pty::grantpt(&master)?;
        pty::unlockpt(&master)?;
        let path = PathBuf::from(pty::ptsname(&master, Vec::new())?.to_string_lossy().into_owned());
        let slave = rustix::fs::open(&path, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty())?;
        let mut modes = termios::tcgetattr(&slave)?;
        modes.make_raw();
        termios::tcsetattr(&slave, OptionalActions::Now, &modes)?;
        rustix::fs::fcntl_setfl(&master, OFlags::NONBLOCK)?;
        let (protocol, speed, opened) = (equipment.protocol, equipment.speed, Instant::now());
        let (firmware, line) = equipment.build();
        Ok(Self {
            protocol,
            firmware,
            line,
            speed,
            opened,
            unlocked: opened,
            replies: master.try_clone()?.into(),
            requests: pipe::Receiver::from_owned_fd_unchecked(master)?,
            slave,
            path,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Shows each trace's first position until a daemon has connected. A board that must be taught its
    /// pieces shows its whole set first, while `calibrate` runs.
    pub async fn await_daemon(&mut self, traces: &[impl Playable], calibrate: impl Future) -> io::Result<()> {
        if self.protocol.needs_calibration() {
            self.show(0, PieceSet::position_to_learn());
            self.serve_until_read().await?;
            self.serve_during(async { tokio::join!(calibrate, tokio::time::sleep(CALIBRATION)) }).await?;
        }
        for (board, trace) in traces.iter().enumerate() {
            let first = trace.board_events().find_map(|(_, event)| event.applied_to(None));
            self.show(board, first.unwrap_or_else(Board::empty));
        }
        self.serve_until_read().await
    }

    /// Plays a trace on each board. A cable carries no presses or commands, so those are passed to
    /// `command`, with the board that they are for.
    pub async fn play<F: Future>(
        &mut self,
        traces: &[impl Playable],
        mut command: impl FnMut(usize, Command) -> F,
    ) -> io::Result<()> {
        let start = Instant::now();
        for (at, board, cue) in cues_of_all(traces) {
            let has_room = self.opened + self.line.free_at().saturating_sub(LONGEST_BACKLOG);
            self.serve_until(has_room.max(start + at.div_f64(self.speed))).await?;
            self.line.now = self.opened.elapsed();
            match cue {
                Cue::Bytes(frames) => self.firmware.play(board, &frames, &mut self.line),
                Cue::Command(what) => {
                    // The moves that came before the command must reach the daemon before it.
                    self.serve_until(self.opened + self.line.free_at()).await?;
                    self.serve_during(command(board, what)).await?;
                }
                Cue::Board(BoardEvent::Lost) | Cue::Interrupted(_) => self.firmware.unplug(board),
                Cue::Board(_) | Cue::NoBoard | Cue::Ages(_) | Cue::Recorded | Cue::Answer(..) | Cue::End => {}
            }
        }
        self.serve_until(self.opened + self.line.free_at()).await
    }

    /// Answers the daemon, with the pieces standing still.
    pub async fn serve_until(&mut self, until: Instant) -> io::Result<()> {
        while Instant::now() < until {
            self.step(until).await?;
        }
        self.send_what_is_due().map(drop)
    }

    async fn serve_until_read(&mut self) -> io::Result<()> {
        while !self.firmware.is_read() {
            self.step(Instant::now() + UNLOCK).await?;
        }
        Ok(())
    }

    async fn serve_during(&mut self, work: impl Future) -> io::Result<()> {
        let mut work = std::pin::pin!(work);
        loop {
            tokio::select! {
                _ = &mut work => return Ok(()),
                step = self.step(Instant::now() + UNLOCK) => step?,
            }
        }
    }

    fn show(&mut self, board: usize, pieces: Board) {
        self.line.now = self.opened.elapsed();
        self.firmware.play(board, &Message::Position(pieces).encode(), &mut self.line);
    }

    /// Waits for the next request or for the next thing to send, but no longer than `until`.
    async fn step(&mut self, until: Instant) -> io::Result<()> {
        if self.unlocked.elapsed() >= UNLOCK {
            termios::ioctl_tiocnxcl(&self.slave)?;
            self.unlocked = Instant::now();
        }
        let next = self.send_what_is_due()?.map_or(until, |next| until.min(self.opened + next));
        let mut requests = [0; 256];
        if let Ok(count) =
            timeout_at(next.min(self.unlocked + UNLOCK), self.requests.read(&mut requests)).await
        {
            self.line.now = self.opened.elapsed();
            self.firmware.receive(&requests[..count?], &mut self.line);
        }
        Ok(())
    }

    /// Returns when there will next be something to send.
    fn send_what_is_due(&mut self) -> io::Result<Option<Duration>> {
        self.line.now = self.opened.elapsed();
        let next_tick = self.firmware.tick(&mut self.line);
        while let Some(bytes) = self.line.take_arrived() {
            match self.replies.write(&bytes) {
                // As on a cable, what nobody reads is lost.
                Err(error) if error.kind() != io::ErrorKind::WouldBlock => return Err(error),
                _ => {}
            }
        }
        Ok(next_tick.into_iter().chain(self.line.next_arrival()).min())
    }
}
