mod scan_time;
mod trial;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, anyhow, ensure};
use trial::Trial;

use crate::board::{Address, BoardEvent, ProtocolKind};
use crate::daemon::links::detect::{Detected, detect};
use crate::daemon::links::probe::Probe;
use crate::text::{counted, one_line};

/// Test a real board, and save what it sends for a bug report
///
/// This finds out which kind of board is on the port, and leads you through about two minutes of moves.
/// It then says what worked, and saves the board's bytes in a file that `boardkeeper replay` reads.
/// Stop the daemon first if it has this port.
#[derive(clap::Args)]
pub struct Args {
    /// The board's port, such as /dev/ttyUSB0 or, for Chessnut, /dev/hidraw3
    port: PathBuf,
    /// The board's protocol [default: find it]
    #[arg(long, ignore_case = true)]
    protocol: Option<ProtocolKind>,
    /// Where to save the bytes [default: a new file in the current folder]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Args {
    pub async fn run(self, out: &mut impl Write) -> anyhow::Result<()> {
        writeln!(
            out,
            "Looking for a board on {}. This can take a quarter of a minute.",
            self.port.display()
        )?;
        let mut detected =
            detect(&self.port.clone().into(), self.protocol).await.map_err(|fault| anyhow!(fault))?;
        if self.protocol.is_none() {
            detected = detected.alone_as_single_board().await.map_err(|fault| anyhow!(fault))?;
        }
        let protocol = detected.port.protocol;
        let found = format!("This is a {}, with protocol = \"{protocol}\".", protocol.board_name());
        writeln!(out, "{found}")?;
        let address = choose_board(&detected, out).await?;

        // The file is made first, so that nobody plays for two minutes only to find that it cannot be.
        let path = self.out.unwrap_or_else(|| {
            format!("boardkeeper-{protocol}-{}.capture", jiff::Zoned::now().strftime("%Y%m%d-%H%M%S")).into()
        });
        let cannot_write = || format!("cannot make {}; name a new file with --out", path.display());
        let mut file = std::fs::OpenOptions::new()
            .write(true)
            .create_new(true)
            .open(&path)
            .with_context(cannot_write)?;

        let stop = super::stop_signal()?;
        let mut trial =
            Trial::new(Probe::open(&detected.port).map_err(|fault| anyhow!(fault))?, protocol, address);
        writeln!(out, "Each step moves on by itself. Ctrl-C ends early, and keeps what has been recorded.")?;
        let ending = tokio::select! {
            ending = trial.run(out) => ending,
            () = stop => Ok(()),
        };

        let outcome = |(name, outcome): &(&str, Result<(), String>)| match outcome {
            Ok(()) => format!("{name}: worked."),
            Err(problem) => format!("{name}: did not work; {problem}."),
        };
        let report: Vec<_> = trial.outcomes.iter().map(outcome).chain(trial.measurements()).collect();
        let version = format!("Made by boardkeeper {}. {found}", env!("CARGO_PKG_VERSION"));
        for line in [&version].into_iter().chain(&report) {
            writeln!(file, "# {}", one_line(line)).with_context(cannot_write)?;
        }
        file.write_all(trial.probe.take_capture().to_string().as_bytes()).with_context(cannot_write)?;
        writeln!(out, "\n{}", report.join("\n"))?;
        writeln!(
            out,
            "\nThe board's bytes are in {}, which holds no names. Please send it to boardkeeper's \
             maintainers with the board's make and model, whether or not it all worked.",
            path.display()
        )?;
        ending?;
        let failed = trial.outcomes.iter().filter(|(_, outcome)| outcome.is_err()).count();
        ensure!(failed == 0, "{} did not work", counted(failed as u64, "step"));
        Ok(())
    }
}

async fn choose_board(Detected { port, boards }: &Detected, out: &mut impl Write) -> anyhow::Result<Address> {
    if let (1, Some(&only)) = (boards.len(), boards.first()) {
        return Ok(only);
    }
    let mut probe = Probe::open(port).map_err(|fault| anyhow!(fault))?;
    probe.serve(boards.clone());
    let mut has_asked = false;
    loop {
        let heard = probe.next().await.map_err(|fault| anyhow!(fault))?;
        if matches!(heard.event, BoardEvent::Square(..)) {
            writeln!(out, "That board has the address {}.", heard.board)?;
            return Ok(heard.board);
        }
        if boards.iter().all(|&board| probe.pieces(board).is_some())
            && !std::mem::replace(&mut has_asked, true)
        {
            writeln!(
                out,
                "The line has {} boards. Lift a piece on the one to try, and put it back.",
                boards.len()
            )?;
        }
    }
}
