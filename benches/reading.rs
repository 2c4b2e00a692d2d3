//! Measures how many simulated games are read correctly on each kind of board and at each pace, and whether
//! a frame from the board takes longer to handle late in a game.
//!
//! Run it with `cargo bench --bench reading -- GAMES.pgn [SEEDS]`. Without a PGN file it plays random
//! games. With one, it fails if a board reads too few of the games. Give a board's name after SEEDS to measure
//! only that board.

#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    clippy::unwrap_used,
    clippy::cast_precision_loss
)]

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Instant;

use fastrand::Rng;
use serde_json::Value;
use shakmaty::san::San;
use shakmaty::{Chess, Move, Position};

/// The costs in `src/reading/costs.rs` were tuned on lower seeds, so those would flatter the result.
const FIRST_SEED: u64 = 101;
/// A move is on time if its recorded time is this close to when the player let go of the piece.
const ON_TIME_MS: u64 = 300;
/// Each pace, with the share of real games that must be read exactly at it.
type Paces = &'static [(&'static str, f64)];
const MAIN_PACES: Paces = &[("club", 0.995), ("blitz", 0.99)];
/// Each kind of board, with the options that simulate it and the paces that it is measured at.
const BOARDS: [(&str, &str, Paces); 6] = [
    ("DGT", "", &[("careful", 0.995), ("club", 0.995), ("blitz", 0.997), ("scramble", 0.985)]),
    ("Worn DGT", "--worn", MAIN_PACES),
    ("DGT bus", "--protocol dgt-bus --boards 12 --faults 5", MAIN_PACES),
    ("Chessnut", "--protocol chessnut", MAIN_PACES),
    ("Millennium", "--protocol millennium", MAIN_PACES),
    ("Certabo", "--protocol certabo", MAIN_PACES),
];

fn main() -> ExitCode {
    let folder = tempfile::tempdir().unwrap();
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let real_games = arguments.next().map(PathBuf::from);
    let games = real_games.clone().unwrap_or_else(|| random_games(folder.path(), 300, 90));
    let seeds = arguments.next().map_or(1, |seeds| seeds.parse().unwrap());
    let only = arguments.next();
    println!(
        "| Board | Pace | Games | Read right | Moves on time | Misread | with no incident | Right, with an incident |"
    );
    let mut missed = false;
    for (board, options, paces) in
        BOARDS.into_iter().filter(|(board, ..)| only.as_deref().is_none_or(|only| only == *board))
    {
        for &(pace, least) in paces {
            let measure = |seed| {
                let (folder, mut tally) = (tempfile::tempdir().unwrap(), Tally::default());
                let options = format!("--pace {pace} {options}");
                for trace in traces(&games, &options, seed, folder.path()) {
                    tally.add(&trace);
                }
                tally
            };
            let tally = std::thread::scope(|scope| {
                let runs: Vec<_> =
                    (FIRST_SEED..FIRST_SEED + seeds).map(|seed| scope.spawn(move || measure(seed))).collect();
                runs.into_iter().map(|run| run.join().unwrap()).fold(Tally::default(), Tally::plus)
            });
            tally.print(board, pace);
            if real_games.is_some() && tally.share_right() < least {
                println!("MISSED: {board} must read {:.1}%", 100.0 * least);
                missed = true;
            }
        }
    }
    for moves in [50, 500] {
        println!("a frame after {moves} moves: {:.1} µs", frame_cost(folder.path(), moves));
    }
    ExitCode::from(u8::from(missed))
}

fn boardkeeper(arguments: &[&str], file: &Path) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_boardkeeper")).args(arguments).arg(file).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn traces(games: &Path, options: &str, seed: u64, folder: &Path) -> Vec<PathBuf> {
    let folder = folder.join("traces");
    fs::remove_dir_all(&folder).ok();
    let words = format!("simulate {options} --seed {seed} --write-traces");
    boardkeeper(&words.split_whitespace().chain(folder.to_str()).collect::<Vec<_>>(), games);
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[derive(Clone, Copy, Default)]
struct Tally {
    right: usize,
    right_with_incident: usize,
    moves: usize,
    on_time: usize,
    misread: usize,
    misread_silently: usize,
}

impl Tally {
    fn add(&mut self, trace: &Path) {
        let text = fs::read_to_string(trace).unwrap();
        let expected: Value = text.rsplit_once("# expect:").unwrap().1.parse().unwrap();
        let played: Vec<_> = expected["uci"].as_str().unwrap().split_whitespace().collect();
        if played.is_empty() {
            return;
        }
        let game: Value = boardkeeper(&["replay", "--json"], trace)
            .lines()
            .next()
            .map(|line| line.parse().unwrap())
            .unwrap_or_default();
        let [moves, incidents] =
            ["moves", "incidents"].map(|key| game[key].as_array().cloned().unwrap_or_default());
        let read: Vec<_> = moves.iter().map(|ply| ply["uci"].as_str().unwrap()).collect();
        // Published games can run on past the move that, by the Laws, ended them.
        let ended_by_itself = ["dead-position", "fivefold", "seventy-five-moves"]
            .iter()
            .any(|ending| game["termination"] == *ending);
        if (read == played && game["result"] == expected["result"])
            || (ended_by_itself && played.starts_with(&read))
        {
            let times = moves.iter().zip(expected["released_ms"].as_array().unwrap());
            self.on_time += times
                .filter(|(ply, released)| {
                    ply["at_ms"].as_u64().unwrap().abs_diff(released.as_u64().unwrap()) <= ON_TIME_MS
                })
                .count();
            self.moves += moves.len();
            self.right += 1;
            self.right_with_incident += usize::from(!incidents.is_empty());
        } else {
            self.misread += 1;
            self.misread_silently += usize::from(incidents.is_empty());
        }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            right: self.right + other.right,
            right_with_incident: self.right_with_incident + other.right_with_incident,
            moves: self.moves + other.moves,
            on_time: self.on_time + other.on_time,
            misread: self.misread + other.misread,
            misread_silently: self.misread_silently + other.misread_silently,
        }
    }

    fn share_right(&self) -> f64 {
        self.right as f64 / (self.right + self.misread) as f64
    }

    fn print(&self, board: &str, pace: &str) {
        let share = |part: usize, whole: usize| format!("{:.2}%", 100.0 * part as f64 / whole as f64);
        let Self { right, right_with_incident, moves, on_time, misread, misread_silently } = *self;
        let games = right + misread;
        let (read, timed, disturbed) =
            (share(right, games), share(on_time, moves), share(right_with_incident, right));
        println!(
            "| {board} | {pace} | {games} | {read} | {timed} | {misread} | {misread_silently} | {disturbed} |"
        );
    }
}

/// Writes a PGN file of random games without checks. After the opening, captures and pawn moves are made
/// only often enough to avoid the fifty-move rule, so that the material lasts for a long game.
fn random_games(folder: &Path, games: usize, plies: usize) -> PathBuf {
    let mut rng = Rng::with_seed(1);
    let game = |rng: &mut Rng| {
        let mut position = Chess::default();
        let ply = |_| {
            let due = position.halfmoves() > 30 || position.fullmoves().get() < 6;
            let goes_on = |m: &Move| !position.clone().play(*m).unwrap().is_check();
            let all: Vec<_> = position.legal_moves().into_iter().filter(goes_on).collect();
            let m = rng
                .choice(all.iter().filter(|m| m.is_zeroing() == due).collect::<Vec<_>>())
                .or(all.first())
                .copied()?;
            let san = San::from_move(&position, m);
            position.play_unchecked(m);
            Some(format!("{san} "))
        };
        (0..plies).map(ply).collect::<Option<String>>()
    };
    let texts = std::iter::repeat_with(|| game(&mut rng)).flatten().take(games);
    let path = folder.join("random.pgn");
    fs::write(&path, texts.fold(String::new(), |all, moves| all + "[Event \"?\"]\n\n" + &moves + "*\n\n"))
        .unwrap();
    path
}

/// Returns the microseconds that one frame takes after a game of `moves` moves.
///
/// Frames are added in which the last move's piece goes back and forth, so that the reader keeps revising
/// that move. The game is replayed with and without them, and the best of five times for each are compared.
fn frame_cost(folder: &Path, moves: usize) -> f64 {
    const ROUNDS: usize = 25_000;
    let trace = traces(&random_games(folder, 1, 2 * moves), "--pace careful", FIRST_SEED, folder).remove(0);
    let text = fs::read_to_string(&trace).unwrap();
    let frames: Vec<_> = text.lines().filter_map(|line| line.split_once(" 8e0005")).collect();
    let [.., (_, first), (ms, second)] = frames[..] else { unreachable!() };
    let (lift, landing) = if first.ends_with("00") { (first, second) } else { (second, first) };
    let (from, (to, piece)) = (&lift[..2], landing.split_at(2));
    let cycle = [(to, "00"), (from, piece), (from, "00"), (to, piece)];
    let mut with_extra_frames = text.clone();
    for ((square, piece), step) in cycle.iter().cycle().take(4 * ROUNDS).zip(0u64..) {
        writeln!(
            with_extra_frames,
            "{} 8e0005{square}{piece}",
            ms.parse::<u64>().unwrap() + 10_000 + 200 * step
        )
        .unwrap();
    }
    let seconds = |text: &str| {
        fs::write(&trace, text).unwrap();
        let once = |_| {
            let start = Instant::now();
            assert_eq!(boardkeeper(&["replay", "--json"], &trace).matches("\"san\"").count(), 2 * moves);
            start.elapsed().as_secs_f64()
        };
        (0..5).map(once).fold(f64::INFINITY, f64::min)
    };
    (seconds(&with_extra_frames) - seconds(&text)) * 1e6 / (4 * ROUNDS) as f64
}
