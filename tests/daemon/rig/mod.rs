//! A hall in a temporary folder. Everything that it starts listens only there, and ends with it.

pub mod board;
mod broker;
mod browser;
mod firefox;
pub mod frames;
mod http;
mod keys;
mod lichess;
mod line;
mod makers;
mod page;
mod pieces;
mod services;
mod websocket_client;

use std::fmt::Debug;
use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

pub use board::{Board, terminal};
pub use broker::{Broker, Link};
pub use browser::{Browser, request};
pub use firefox::Firefox;
pub use http::{Http, http_client, link_in, scan};
pub use keys::Keys;
pub use lichess::Lichess;
pub use line::Line;
pub use makers::{Maker, OtherBoard};
pub use page::{LAPTOP, PHONE, Page, Size};
pub use pieces::Pieces;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
pub use services::{Bus, Cups, OPEN_POLICY};
use tempfile::TempDir;
pub use websocket_client::WebSocketClient;

pub const BINARY: &str = env!("CARGO_BIN_EXE_boardkeeper");
pub const NAME: &str = "org.boardkeeper.Daemon1";
/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

pub fn sleep(ms: u64) {
    std::thread::sleep(Duration::from_millis(ms));
}

#[track_caller]
pub fn eventually<T: Debug>(mut look: impl FnMut() -> T, test: impl Fn(&T) -> bool) -> T {
    let start = Instant::now();
    loop {
        let seen = look();
        if test(&seen) {
            return seen;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting; last saw {seen:?}");
        sleep(40);
    }
}

#[track_caller]
pub fn assert_in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("{part:?} is missing or out of order in\n{text}")).1
    });
}

#[track_caller]
pub fn succeeds(command: &mut Command) -> String {
    let Output { status, stdout, stderr } =
        command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(
        status.success(),
        "{command:?}: {}{}",
        String::from_utf8_lossy(&stdout),
        String::from_utf8_lossy(&stderr)
    );
    String::from_utf8(stdout).unwrap()
}

/// Expects the command to fail, and returns its error message.
#[track_caller]
pub fn fails(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let complaint = String::from_utf8(output.stderr).unwrap();
    assert!(matches!(output.status.code(), Some(1 | 2)), "{command:?}: {} {complaint}", output.status);
    complaint
}

pub fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

pub fn pdf_text(path: &Path) -> String {
    succeeds(Command::new("pdftotext").arg("-raw").arg(path).arg("-"))
}

/// Returns how many games pgn-extract and python-chess both read. Neither may report a problem.
#[track_caller]
pub fn games_read_by_others(pgn: &Path) -> usize {
    let quietly = |command: &mut Command| {
        let Output { status, stdout, stderr } = command.arg(pgn).output().unwrap();
        assert!(status.success() && stderr.is_empty(), "{command:?}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    };
    let extracted = quietly(Command::new("/usr/games/pgn-extract").args(["--quiet", "-s"]));
    let counted = quietly(
        Command::new("/usr/bin/python3")
            .env("PYTHONPATH", concat!(env!("CARGO_MANIFEST_DIR"), "/target/python"))
            .args(["-c", include_str!("count_games.py")]),
    );
    assert_eq!(counted.trim().parse(), Ok(extracted.matches("[Event ").count()), "{extracted}");
    counted.trim().parse().unwrap()
}

/// A child process that is killed when this is dropped.
pub struct Process(pub Child);

impl Process {
    /// Its output is added to `log`.
    pub fn start(command: &mut Command, log: &Path) -> Self {
        let log = File::options().append(true).create(true).open(log).unwrap();
        let child = command.stdin(Stdio::null()).stdout(log.try_clone().unwrap()).stderr(log).spawn();
        Self(child.unwrap_or_else(|error| panic!("{command:?}: {error}")))
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }

    /// Returns whether it stopped cleanly.
    pub fn terminate(mut self) -> bool {
        self.signal(Signal::TERM);
        self.0.wait().unwrap().success()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub struct Hall {
    pub daemon: Option<Process>,
    pub bus: Bus,
    pub folder: TempDir,
    /// The daemon runs with these variables.
    pub environment: Vec<(&'static str, String)>,
}

impl Hall {
    /// Nothing is running but the bus. `settings` come before the boards in the configuration.
    pub fn new(boards: u32, settings: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        // cupsd and the tests of the bus policy work as other users.
        fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o755)).unwrap();
        let hall = Self {
            daemon: None,
            bus: Bus::start(folder.path(), OPEN_POLICY),
            folder,
            environment: Vec::new(),
        };
        let devices =
            (1..=boards).map(|number| format!("[[board]]\ndevice = '{}'\n", hall.port(number).display()));
        let head = format!(
            "state_dir = '{}'\nbus = '{}'\nweb.listen = 'none'\narbiter.listen = \"none\"\n{settings}\n",
            hall.path("state").display(),
            hall.bus.address
        );
        fs::write(hall.path("config.toml"), [head].into_iter().chain(devices).collect::<String>()).unwrap();
        hall
    }

    /// As `new`, but the boards have these numbers.
    pub fn with_numbers(boards: &[u32], settings: &str) -> Self {
        let hall = Self::new(0, settings);
        for &number in boards {
            hall.configure(&format!(
                "[[board]]\nnumber = {number}\ndevice = '{}'\n",
                hall.port(number).display()
            ));
        }
        hall
    }

    /// Makes the daemon's wall clock wrong by an amount such as `+1h`.
    pub fn set_clock_wrong(&mut self, by: &str) {
        let preload = succeeds(Command::new("faketime").args(["-m", "-f", "+0", "printenv", "LD_PRELOAD"]));
        let variables = [
            ("LD_PRELOAD", preload.trim()),
            ("FAKETIME", by),
            ("FAKETIME_DONT_FAKE_MONOTONIC", "1"),
            ("NO_FAKE_STAT", "1"),
        ];
        self.environment.extend(variables.map(|(name, value)| (name, value.to_owned())));
    }

    /// A running daemon with one board, ready for a game.
    pub fn ready(settings: &str) -> (Self, Board) {
        let mut hall = Self::new(1, settings);
        let board = Board::plug(&hall.port(1));
        hall.start();
        hall.await_status(1, "phase", "ready");
        (hall, board)
    }

    /// A running daemon with this many boards, each ready for a game.
    pub fn with_boards<const N: usize>(settings: &str) -> (Self, [Board; N]) {
        let count = u32::try_from(N).unwrap();
        let mut hall = Self::new(count, settings);
        let mut numbers = 1..;
        let boards = [(); N].map(|()| Board::plug(&hall.port(numbers.next().unwrap())));
        hall.start();
        (1..=count).for_each(|board| drop(hall.await_status(board, "phase", "ready")));
        (hall, boards)
    }

    /// Starts the daemon with its pages on, and returns where they are.
    pub fn start_with_pages(&mut self) -> String {
        let address = format!("127.0.0.1:{}", free_port());
        let config = self.read("config.toml").replace("listen = 'none'", &format!("listen = '{address}'"));
        fs::write(self.path("config.toml"), config).unwrap();
        self.start();
        address
    }

    /// Starts the daemon with the arbiter's page on this address and a free port, and returns that port.
    pub fn start_with_arbiters_page(&mut self, address: &str) -> u16 {
        let port = free_port();
        self.write(
            "config.toml",
            self.read("config.toml").replace("listen = \"none\"", &format!("listen = '{address}:{port}'")),
        );
        self.start();
        eventually(|| self.command("status").output().unwrap().status.success(), |&answers| answers);
        self.await_file("daemon.log", "the arbiter's page is at");
        port
    }

    /// Returns the link that `sign-in` prints for these words.
    #[track_caller]
    pub fn link(&self, words: &str) -> String {
        link_in(&self.ask(&format!("sign-in {words}")))
    }

    /// Adds to the end of the configuration.
    pub fn configure(&self, more: &str) {
        fs::write(self.path("config.toml"), self.read("config.toml") + more).unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    #[track_caller]
    pub fn await_file(&self, name: &str, words: &str) -> String {
        eventually(|| self.read(name), |text| text.contains(words))
    }

    pub fn port(&self, board: u32) -> PathBuf {
        self.path(&format!("board-{board}"))
    }

    /// Makes a command that runs the binary with these words as its arguments.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(BINARY);
        command
            .args(words.split_whitespace())
            .current_dir(self.folder.path())
            .env("CUPS_SERVER", self.path("cups/socket"));
        command
            .env("DBUS_SESSION_BUS_ADDRESS", &self.bus.address)
            .env("DBUS_SYSTEM_BUS_ADDRESS", &self.bus.address);
        command.env_remove("NOTIFY_SOCKET").env_remove("RUST_LOG");
        command
    }

    #[track_caller]
    pub fn ask(&self, words: &str) -> String {
        succeeds(&mut self.command(words))
    }

    /// Kills the daemon first, if it runs.
    pub fn start(&mut self) {
        self.daemon = None;
        let mut run = self.command("run --config config.toml");
        self.daemon = Some(Process::start(run.envs(self.environment.clone()), &self.path("daemon.log")));
    }

    pub fn status(&self, board: u32) -> Value {
        let output = self.command(&format!("status {board} --json")).output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap_or_default()
    }

    #[track_caller]
    pub fn await_status(&self, board: u32, key: &str, value: impl Into<Value>) -> Value {
        let value = value.into();
        eventually(|| self.status(board), |status| status[key] == value)
    }

    #[track_caller]
    pub fn await_words(&self, board: u32, key: &str, words: &str) -> Value {
        eventually(
            || self.status(board),
            |status| status[key].as_str().is_some_and(|text| text.contains(words)),
        )
    }

    #[track_caller]
    pub fn await_moves(&self, board: u32, moves: &str) -> Value {
        self.await_status(board, "moves", moves.split_whitespace().collect::<Vec<_>>())
    }

    /// Returns once the board senses this placement of the pieces.
    #[track_caller]
    pub fn await_sensed(&self, board: u32, placement: &str) -> Value {
        self.await_status(board, "sensed", placement)
    }

    pub fn game_folder(&self, board: u32) -> PathBuf {
        self.status(board)["folder"].as_str().unwrap().into()
    }

    /// Calls the hall or board 1 through a D-Bus client that is not part of this project.
    pub fn busctl(&self, verb: &str, interface: &str, words: &[&str]) -> Command {
        let mut command = Command::new("busctl");
        let path = if interface == "Hall1" { "/org/boardkeeper" } else { "/org/boardkeeper/boards/1" };
        command.arg(format!("--address={}", self.bus.address)).args([verb, NAME, path]);
        command.arg(format!("org.boardkeeper.{interface}")).args(words);
        command
    }
}

impl Drop for Hall {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.read("daemon.log"));
        }
    }
}
