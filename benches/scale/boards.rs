//! Simulates many boards on pseudo-terminals, each playing a random game. One thread answers the daemon's
//! requests for all of them.

use std::fs::File;
use std::io::Write;
use std::ops::Range;
use std::os::fd::OwnedFd;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use fastrand::Rng;
use rustix::termios;
use shakmaty::{Bitboard, Board, CastlingMode, Chess, Move, Piece, Position, Role, Square};
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::Receiver;
use tokio::sync::oneshot;

use crate::rig::board::raw_terminal;
use crate::rig::{Hall, Pieces, frames};
use crate::watcher::Watcher;

const PLIES: usize = 200;

pub struct Boards {
    playing: Vec<Playing>,
    /// Dropping this ends the thread that answers requests.
    _plugged: Option<oneshot::Sender<()>>,
}

struct Playing {
    number: u32,
    hardware: Hardware,
    game: Vec<Move>,
    /// Every board moves once in each interval. This is how far into the interval this one moves, from 0 to
    /// 1.
    turn: f64,
}

enum Hardware {
    Single(Arc<Terminal>),
    OnLine(Pieces),
}

struct Terminal {
    master: File,
    slave: OwnedFd,
    pieces: Mutex<Board>,
}

impl Boards {
    pub fn plug(hall: &Hall, count: u32, seed: u64) -> Self {
        let (mut rng, runtime) = (Rng::with_seed(seed), crate::runtime());
        let plug = |number| {
            let (master, slave) = raw_terminal(&hall.port(number));
            let terminal = Arc::new(Terminal { master, slave, pieces: Mutex::default() });
            runtime.spawn(terminal.clone().answer(number));
            Playing::new(number, Hardware::Single(terminal), &mut rng)
        };
        let playing = (1..=count).map(plug).collect();
        let (plugged, unplugged) = oneshot::channel();
        std::thread::spawn(move || runtime.block_on(unplugged));
        Self { playing, _plugged: Some(plugged) }
    }

    /// The boards are numbered from 1, in this order.
    pub fn on_lines(boards: Vec<Pieces>) -> Self {
        let mut rng = Rng::with_seed(0);
        let playing = (1..)
            .zip(boards)
            .map(|(number, pieces)| Playing::new(number, Hardware::OnLine(pieces), &mut rng));
        Self { playing: playing.collect(), _plugged: None }
    }

    /// Stops the boards numbered up to `count` from making further moves.
    pub fn stop_first(&mut self, count: u32) {
        self.playing.retain(|board| board.number > count);
    }

    /// Releases the exclusive locks that a stopped daemon left on the ports, so that a new one can open
    /// them.
    pub fn unlock(&self) {
        for board in &self.playing {
            if let Hardware::Single(terminal) = &board.hardware {
                termios::ioctl_tiocnxcl(&terminal.slave).unwrap();
            }
        }
    }

    /// Plays `plies` on every board. Returns, for each move, the time from its last frame until `watcher`
    /// received its signal.
    pub fn play(&self, plies: Range<usize>, pace: Duration, watcher: &Watcher) -> Vec<Duration> {
        self.play_watching(plies, pace, watcher, u32::MAX).into_iter().map(|(_, delay)| delay).collect()
    }

    /// As `play`, but only the boards up to `last` are timed, and each time comes with its board.
    pub fn play_watching(
        &self,
        plies: Range<usize>,
        pace: Duration,
        watcher: &Watcher,
        last: u32,
    ) -> Vec<(u32, Duration)> {
        let (start, lifted_for, mut steps) =
            (Instant::now(), (pace / 2).min(Duration::from_millis(300)), Vec::new());
        for (ply, round) in plies.zip(0..) {
            for board in &self.playing {
                let lift = start + pace * round + pace.mul_f64(board.turn);
                steps.extend([(lift, board, ply, false), (lift + lifted_for, board, ply, true)]);
            }
        }
        steps.sort_by_key(|&(due, ..)| due);
        let mut sent = Vec::with_capacity(steps.len());
        for (due, board, ply, lands) in steps {
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
            let m = board.game[ply];
            if lands {
                let piece = m.role().of(shakmaty::Color::from_white(ply % 2 == 0));
                sent.push((board.number, ply + 1, m, board.touch(m.to(), Some(piece))));
            } else {
                for square in m.from().into_iter().chain(m.capture().map(|_| m.to())) {
                    board.touch(square, None);
                }
            }
        }
        sent.into_iter()
            .filter(|&(board, ..)| board <= last)
            .map(|(board, ply, m, at)| {
                (board, watcher.await_move(board, ply, &m.to_uci(CastlingMode::Standard).to_string()) - at)
            })
            .collect()
    }
}

impl Playing {
    fn new(number: u32, hardware: Hardware, rng: &mut Rng) -> Self {
        let game = std::iter::repeat_with(|| random_game(rng)).flatten().next().unwrap();
        Self { number, hardware, game, turn: rng.f64() }
    }

    /// Returns the time at which the board sensed the change.
    fn touch(&self, square: Square, piece: Option<Piece>) -> Instant {
        match &self.hardware {
            Hardware::Single(terminal) => terminal.touch(square, piece),
            Hardware::OnLine(pieces) => {
                let now = Instant::now();
                pieces.touch(square, piece);
                now
            }
        }
    }
}

impl Terminal {
    /// Reports a change of one square, and returns the time just before the frame was written.
    fn touch(&self, square: Square, piece: Option<Piece>) -> Instant {
        let mut pieces = self.pieces.lock().unwrap();
        pieces.discard_piece_at(square);
        if let Some(piece) = piece {
            pieces.set_piece_at(square, piece);
        }
        let (frame, now) = (frames::change(square, piece), Instant::now());
        (&self.master).write_all(&frame).unwrap();
        now
    }

    async fn answer(self: Arc<Self>, serial: u32) {
        let (mut master, mut requests) =
            (Receiver::from_file_unchecked(self.master.try_clone().unwrap()).unwrap(), [0; 64]);
        loop {
            let count = master.read(&mut requests).await;
            let pieces = self.pieces.lock().unwrap();
            for &request in &requests[..count.unwrap()] {
                (&self.master).write_all(&frames::reply(request, &pieces, Some(serial))).unwrap();
            }
        }
    }
}

/// Returns a random game in which each move is completed by a single landing, or `None` if the game comes
/// to, or near, an end too soon.
fn random_game(rng: &mut Rng) -> Option<Vec<Move>> {
    let mut seen = vec![Chess::default()];
    let mut next = || {
        let position = seen.last()?.clone();
        let mut moves = position.legal_moves();
        moves.retain(|m| matches!(m, Move::Normal { promotion: None, .. }));
        moves.retain(|m| m.role() != Role::King || !Bitboard::CENTER.contains(m.to()));
        let m = rng.choice(moves)?;
        let after = position.play(m).ok()?;
        let goes_on = !after.is_game_over()
            && after.board().occupied().count() > 8
            && after.halfmoves() < 100
            && seen.iter().filter(|earlier| **earlier == after).count() < 2;
        seen.push(after);
        goes_on.then_some(m)
    };
    (0..PLIES).map(|_| next()).collect()
}
