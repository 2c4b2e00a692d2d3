//! A local server that answers as Lichess is documented to.

use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

use super::{Process, eventually};

pub struct Lichess {
    folder: PathBuf,
    _process: Process,
}

#[derive(Debug, Deserialize)]
pub struct Push {
    pub round: String,
    pub pgn: String,
    pub status: u16,
    /// This is in seconds.
    pub at: f64,
    alone: bool,
    r#type: String,
}

impl Lichess {
    /// `tls` is empty, or has the files of a certificate and its key.
    pub fn start(folder: &Path, port: u16, tls: &[&str]) -> Self {
        let mut python = Command::new("/usr/bin/python3");
        python.env("PYTHONPATH", concat!(env!("CARGO_MANIFEST_DIR"), "/target/python")).current_dir(folder);
        python.args(["-c", include_str!("lichess.py"), &port.to_string(), "."]).args(tls);
        let process = Process::start(&mut python, &folder.join("lichess.log"));
        eventually(|| TcpStream::connect(("127.0.0.1", port)), Result::is_ok).unwrap();
        Self { folder: folder.to_owned(), _process: process }
    }

    /// `mishap` is a status, `source`, or the White of a game to refuse. An empty one ends it.
    pub fn set_mishap(&self, mishap: &str) {
        std::fs::write(self.folder.join("mishap"), mishap).unwrap();
    }

    pub fn pushes(&self) -> Vec<Push> {
        let log = std::fs::read_to_string(self.folder.join("pushes.jsonl")).unwrap_or_default();
        let lines = log.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        let pushes: Vec<Push> = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
        assert!(pushes.iter().all(|push| push.alone && push.r#type.starts_with("text/plain")), "{pushes:?}");
        pushes
    }

    /// Waits until the last push that a round has accepted has these words, and returns its PGN.
    #[track_caller]
    pub fn await_push(&self, round: &str, words: &str) -> String {
        let last = || {
            self.pushes()
                .into_iter()
                .rfind(|push| push.round == round && push.status == 200)
                .map(|push| push.pgn)
        };
        eventually(last, |pgn| pgn.as_ref().is_some_and(|pgn| pgn.contains(words))).unwrap()
    }
}
