//! Sends the log to systemd's journal or to standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::text::counted;

/// A reader of the log that is merely slow makes room for another line within this time.
const LONGEST_WAIT: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };

/// `RUST_LOG` overrides the level.
pub fn start(level: LevelFilter) {
    // The NATS client logs each try to connect. The daemon says once, in its own words, what is wrong.
    let usual = || Targets::new().with_default(level).with_target("async_nats", LevelFilter::OFF);
    let asked = std::env::var("RUST_LOG").ok().filter(|text| !text.is_empty());
    let filter = asked.and_then(|text| text.parse().ok()).unwrap_or_else(usual);
    let journal = stderr_is_the_journal().then(tracing_journald::layer).and_then(Result::ok);
    let terminal = journal.is_none().then(|| {
        tracing_subscriber::fmt::layer()
            .with_writer(Mutex::new(ImpatientStderr::default()))
            .with_ansi(io::stderr().is_terminal())
            .with_target(false)
            .log_internal_errors(false)
    });
    tracing_subscriber::registry().with(filter).with(journal).with(terminal).init();
}

/// Child processes inherit `JOURNAL_STREAM`, so systemd.exec(5) says to compare it with the stream itself.
fn stderr_is_the_journal() -> bool {
    let stream = rustix::fs::fstat(io::stderr()).map(|stat| format!("{}:{}", stat.st_dev, stat.st_ino));
    stream.is_ok_and(|stream| std::env::var("JOURNAL_STREAM") == Ok(stream))
}

/// The tables write to the log too. If a terminal is stopped or a pipe is full, lines are left out so that the games
/// can go on.
#[derive(Default)]
struct ImpatientStderr {
    left_out: u64,
}

impl Write for ImpatientStderr {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let (mut stderr, wait) =
            (io::stderr(), if self.left_out == 0 { LONGEST_WAIT } else { Timespec::default() });
        if poll(&mut [PollFd::new(&stderr, PollFlags::OUT)], Some(&wait)) == Ok(0) {
            self.left_out += 1;
            return Ok(line.len());
        }
        if let count @ 1.. = std::mem::take(&mut self.left_out) {
            let gap = format!("The log was not being read, so it lacks {}.\n", counted(count, "line"));
            stderr.write_all(gap.as_bytes())?;
        }
        stderr.write(line)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
