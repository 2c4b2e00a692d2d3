//! Other makers' boards. They are written from the protocols, and share no code with the daemon.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use shakmaty::{Board, Piece, Rank, Square};

use super::board::raw_terminal;
use super::{Pieces, sleep};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Maker {
    Chessnut {
        battery: u8,
    },
    /// The major version is 2 for an eONE.
    Millennium {
        version: u8,
    },
    Certabo,
    Sentio,
}

pub struct OtherBoard {
    pub pieces: Pieces,
    link: PathBuf,
    wire: Arc<Mutex<Wire>>,
}

struct Wire {
    maker: Maker,
    pieces: Pieces,
    master: File,
    slave: OwnedFd,
    received: Vec<u8>,
    /// A Chessnut or Millennium board sends nothing until it is told to.
    is_sending: bool,
    /// These are in the board's own order, whichever way round it lies.
    lit: Vec<Square>,
    noise: fastrand::Rng,
}

impl OtherBoard {
    pub fn plug(link: &Path, maker: Maker) -> Self {
        let ((master, slave), pieces) = (raw_terminal(link), Pieces::default());
        let (is_sending, noise) =
            (matches!(maker, Maker::Certabo | Maker::Sentio), fastrand::Rng::with_seed(1));
        let wire = Wire {
            maker,
            pieces: pieces.clone(),
            master,
            slave,
            received: Vec::new(),
            is_sending,
            lit: Vec::new(),
            noise,
        };
        let wire = Arc::new(Mutex::new(wire));
        let running = Arc::downgrade(&wire);
        std::thread::spawn(move || run(&running));
        Self { pieces, link: link.to_owned(), wire }
    }

    /// Returns the lit squares, with a1 first.
    pub fn lit(&self) -> Vec<Square> {
        self.wire.lock().unwrap().lit.clone()
    }
}

impl Drop for OtherBoard {
    fn drop(&mut self) {
        std::fs::remove_file(&self.link).ok();
    }
}

fn run(wire: &Weak<Mutex<Wire>>) {
    for (tick, wire) in (0_u64..).map_while(|tick| Some((tick, wire.upgrade()?))) {
        let (mut wire, mut buffer) = (wire.lock().unwrap(), [0; 512]);
        rustix::termios::ioctl_tiocnxcl(&wire.slave).unwrap();
        let count = wire.master.read(&mut buffer).unwrap_or(0);
        wire.received.extend(&buffer[..count]);
        let (mut reply, ticks_a_scan) = match wire.maker {
            Maker::Chessnut { battery } => (wire.obey_as_chessnut(battery), 10),
            Maker::Millennium { version } => (wire.obey_as_millennium(version), 4),
            Maker::Certabo | Maker::Sentio => (wire.obey_as_certabo(), 20),
        };
        if wire.is_sending && tick % ticks_a_scan == 0 {
            reply.extend(wire.position());
        }
        wire.master.write_all(&reply).ok();
        drop(wire);
        sleep(10);
    }
}

impl Wire {
    fn position(&mut self) -> Vec<u8> {
        let board = self.pieces.sensed().board.clone();
        let from_a8 = Square::ALL.map(Square::flip_vertical);
        let letter = |square| board.piece_at(square).map_or('.', Piece::char);
        match self.maker {
            Maker::Chessnut { .. } => {
                let code =
                    |index| u8::try_from(".qkbpnRPrBNQK".find(letter(Square::new(index))).unwrap()).unwrap();
                let pairs = (0..32).map(|pair| code(63 - 2 * pair) + 16 * code(62 - 2 * pair));
                [1, 0x24].into_iter().chain(pairs).chain([9, 0, 0, 0]).collect()
            }
            Maker::Millennium { .. } => checked(&format!("s{}", String::from_iter(from_a8.map(letter)))),
            Maker::Certabo => {
                let tag = |square| match tag_number(&board, square) {
                    Some(number) => format!("3 0 84 {} {number} ", u32::from(letter(square))),
                    None if self.noise.u8(..4) == 0 => {
                        format!("{} 9 {} 9 9 ", self.noise.u8(..), self.noise.u8(..))
                    }
                    None => "0 0 0 0 0 ".to_owned(),
                };
                format!(":{}\r\n", from_a8.map(tag).concat()).into_bytes()
            }
            Maker::Sentio => b":255 255 0 0 0 0 255 255 \r\n".to_vec(),
        }
    }

    /// If the command has come, this drops all up to it and returns the `length` bytes that follow its name.
    fn take_command(&mut self, name: &[u8], length: usize) -> Option<Vec<u8>> {
        let start = self.received.windows(name.len() + length).position(|bytes| bytes.starts_with(name))?;
        Some(self.received.drain(..start + name.len() + length).skip(start + name.len()).collect())
    }

    fn obey_as_chessnut(&mut self, battery: u8) -> Vec<u8> {
        self.is_sending |= self.take_command(&[0x21, 1, 0], 0).is_some();
        let asks_for_battery = self.take_command(&[0x29, 1, 0], 0).is_some();
        if let Some(ranks) = self.take_command(&[0x0a, 8], 8) {
            self.light(|file, rank| ranks[7 - rank] & 0x80 >> file != 0);
        }
        if asks_for_battery { vec![0x2a, 2, battery, 0] } else { Vec::new() }
    }

    fn obey_as_millennium(&mut self, version: u8) -> Vec<u8> {
        // A byte with the wrong parity is ignored, as all those of other protocols should be.
        self.received.retain(|byte| byte.count_ones() % 2 == 1);
        let mut command = |text: &str| self.take_command(&checked(text), 0).is_some();
        let reply = if command("V") {
            format!("v0{version}03")
        } else if command("R01") {
            "r0114".to_owned()
        } else if command("R02") {
            if self.is_sending { "r0200" } else { "r0201" }.to_owned()
        } else if command("W0200") {
            self.is_sending = true;
            "w0200".to_owned()
        } else if command("S") {
            return self.position();
        } else if command("X") {
            self.lit.clear();
            "x".to_owned()
        } else if let Some(data) = self.take_command(b"L", 166) {
            let is_on = |column: usize, row: usize| data[2 + 2 * (9 * column + row)] & 0x7f == b'F';
            self.light(|file, rank| {
                [0, 1].iter().all(|right| is_on(file + right, 7 - rank) && is_on(file + right, 8 - rank))
            });
            "l".to_owned()
        } else {
            return Vec::new();
        };
        checked(&reply)
    }

    fn obey_as_certabo(&mut self) -> Vec<u8> {
        let Some(ranks) = self.take_command(&[], 8) else {
            return Vec::new();
        };
        self.light(|file, rank| ranks[7 - rank] & 1 << file != 0);
        b"L\r\n".to_vec()
    }

    fn light(&mut self, is_lit: impl Fn(usize, usize) -> bool) {
        self.lit = Square::ALL
            .into_iter()
            .filter(|square| is_lit(square.file().into(), square.rank().into()))
            .collect();
    }
}

/// The pieces of one kind are numbered in the order in which they stand, from their own side of the board.
fn tag_number(board: &Board, square: Square) -> Option<usize> {
    let piece = board.piece_at(square)?;
    let mut alike = Vec::from_iter(board.by_piece(piece));
    alike.sort_by_key(|other| (piece.color.relative_rank(other.rank()) != Rank::First, other.file()));
    alike.iter().position(|&other| other == square)
}

fn checked(text: &str) -> Vec<u8> {
    let check = text.bytes().fold(0, |check, byte| check ^ byte);
    format!("{text}{check:02X}")
        .bytes()
        .map(|byte| byte | u8::from(byte.count_ones() % 2 == 0) << 7)
        .collect()
}
