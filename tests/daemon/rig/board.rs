//! A board on a pseudo-terminal that a test moves by hand. It shares no code with the daemon.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use rustix::fs::{Mode, OFlags};
use rustix::{pty, termios};
use shakmaty::{Chess, Piece, Position, Square};

use super::pieces::touches;
use super::{frames, sleep};

pub struct Board {
    link: PathBuf,
    position: Chess,
    wire: Arc<Mutex<Wire>>,
}

struct Wire {
    terminal: Option<(File, OwnedFd)>,
    /// The squares are in the board's own order, whichever way round it lies.
    pieces: shakmaty::Board,
    turned: bool,
    serial: Option<u32>,
    silent: bool,
    requests: Vec<u8>,
    /// The board has recorded these changes. It sends them only if it `has_memory`.
    memory: Vec<u8>,
    has_memory: bool,
    battery: Option<u8>,
}

/// Returns a terminal's two ends, and the name of the second.
pub fn terminal() -> (OwnedFd, OwnedFd, String) {
    let master =
        pty::openpt(pty::OpenptFlags::RDWR | pty::OpenptFlags::NOCTTY | pty::OpenptFlags::CLOEXEC).unwrap();
    pty::unlockpt(&master).unwrap();
    let name = pty::ptsname(&master, Vec::new()).unwrap().into_string().unwrap();
    let slave =
        rustix::fs::open(&name, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty()).unwrap();
    (master, slave, name)
}

/// Returns the two ends of a terminal that passes bytes as they are, with a link to the second.
pub fn raw_terminal(link: &Path) -> (File, OwnedFd) {
    let (master, slave, name) = terminal();
    let mut modes = termios::tcgetattr(&slave).unwrap();
    modes.make_raw();
    termios::tcsetattr(&slave, termios::OptionalActions::Now, &modes).unwrap();
    rustix::fs::fcntl_setfl(&master, OFlags::NONBLOCK).unwrap();
    std::os::unix::fs::symlink(name, link).unwrap();
    (master.into(), slave)
}

impl Board {
    pub fn plug(link: &Path) -> Self {
        Self::plug_facing(link, false)
    }

    pub fn plug_facing(link: &Path, turned: bool) -> Self {
        let wire = Arc::new(Mutex::new(Wire {
            terminal: None,
            pieces: shakmaty::Board::empty(),
            turned,
            serial: None,
            silent: false,
            requests: Vec::new(),
            memory: Vec::new(),
            has_memory: false,
            battery: None,
        }));
        let mut board = Self { link: link.to_owned(), position: Chess::default(), wire };
        board.set_up();
        board.replug();
        let wire = Arc::downgrade(&board.wire);
        std::thread::spawn(move || answer(&wire));
        board
    }

    pub fn with_serial(self, serial: u32) -> Self {
        self.wire.lock().unwrap().serial = Some(serial);
        self
    }

    pub fn with_memory(self) -> Self {
        self.wire.lock().unwrap().has_memory = true;
        self
    }

    pub fn with_battery(self, percent: u8) -> Self {
        self.wire.lock().unwrap().battery = Some(percent);
        self
    }

    /// Plugs each board into the other's adapter, which stays in its socket.
    pub fn swap_cables(&mut self, other: &mut Self) {
        std::mem::swap(&mut self.link, &mut other.link);
        std::mem::swap(&mut self.wire.lock().unwrap().terminal, &mut other.wire.lock().unwrap().terminal);
    }

    /// Takes the cable to another port, which may be another computer's.
    pub fn plug_into(&mut self, link: &Path) {
        self.unplug();
        link.clone_into(&mut self.link);
        self.replug();
    }

    /// The board comes back as a new terminal, under the same link.
    pub fn replug(&self) {
        self.unplug();
        let mut wire = self.wire.lock().unwrap();
        wire.terminal = Some(raw_terminal(&self.link));
    }

    /// The link is removed first, or it could lead to another test's terminal.
    pub fn unplug(&self) {
        fs::remove_file(&self.link).ok();
        self.wire.lock().unwrap().terminal = None;
    }

    pub fn set_silent(&self, silent: bool) {
        self.wire.lock().unwrap().silent = silent;
    }

    pub fn send(&self, bytes: &[u8]) {
        self.wire.lock().unwrap().send(bytes);
    }

    pub fn requests(&self) -> Vec<u8> {
        self.wire.lock().unwrap().requests.clone()
    }

    pub fn set_up(&mut self) {
        self.position = Chess::default();
        for square in Square::ALL {
            self.touch(square, self.position.board().piece_at(square));
        }
    }

    pub fn play(&mut self, moves: &str) {
        for san in moves.split_whitespace() {
            sleep(200);
            for (square, piece) in touches(&mut self.position, san) {
                self.touch(square, piece);
            }
        }
    }

    /// Carries each piece from the first square to the second, which leaves the position after `moves`.
    pub fn take_back(&mut self, moves: &str, steps: &[(Square, Square)]) {
        for &(from, to) in steps {
            sleep(200);
            self.touch(from, None);
            self.touch(to, self.position.board().piece_at(from));
        }
        self.position = Chess::default();
        moves.split_whitespace().for_each(|san| drop(touches(&mut self.position, san)));
    }

    pub fn lift_a_king(&self) {
        self.touch(Square::E1, None);
        sleep(200);
        self.touch(Square::E1, Piece::from_char('K'));
    }

    pub fn touch(&self, square: Square, piece: Option<Piece>) {
        let mut wire = self.wire.lock().unwrap();
        let square = if wire.turned { square.rotate_180() } else { square };
        let before = wire.pieces.remove_piece_at(square);
        if let Some(piece) = piece {
            wire.pieces.set_piece_at(square, piece);
        }
        if before != piece {
            wire.memory.extend(frames::record(square, piece));
            wire.send(&frames::change(square, piece));
        }
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        self.unplug();
    }
}

impl Wire {
    fn send(&mut self, bytes: &[u8]) {
        if let (Some((master, _)), false) = (&mut self.terminal, self.silent) {
            // A terminal holds only a few thousand bytes, so the daemon gets time to read a long message.
            for (index, part) in bytes.chunks(2048).enumerate() {
                sleep(if index > 0 && bytes[0] == 0x8f { 200 } else { 0 });
                master.write_all(part).ok();
            }
        }
    }
}

fn answer(wire: &Weak<Mutex<Wire>>) {
    while let Some(wire) = wire.upgrade() {
        let (mut wire, mut requests) = (wire.lock().unwrap(), [0; 64]);
        let count = wire.terminal.as_mut().map_or(0, |(master, slave)| {
            // A killed daemon leaves its lock on a terminal that we keep open.
            termios::ioctl_tiocnxcl(slave).unwrap();
            master.read(&mut requests).unwrap_or(0)
        });
        for &request in &requests[..count] {
            wire.requests.push(request);
            let reply = match (request, wire.battery) {
                (0x49, _) if wire.has_memory => frames::memory(&wire.memory),
                (0x4c, Some(percent)) => vec![0xa0, 0, 7, percent, 0, 0, 0],
                _ => frames::reply(request, &wire.pieces, wire.serial),
            };
            wire.send(&reply);
        }
        drop(wire);
        sleep(10);
    }
}
