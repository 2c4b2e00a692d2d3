//! Runs a speech or sound program once, and finds out whether it was heard.

use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, ChildStderr, Command};
use tokio::time::{sleep, timeout};

use crate::config::Program;
use crate::game::equipment::{EquipmentFault, SpeechFault};
use crate::text::one_line;

/// A program that hangs must not silence its board for good.
const LONGEST_LINE: Duration = Duration::from_secs(30);
/// A program can leave a helper running that keeps its standard error open, so the end of that is
/// awaited only this long after the program's own.
const WAIT_FOR_STDERR: Duration = Duration::from_millis(50);
const MOST_KEPT_BYTES: usize = 4096;
const LONGEST_QUOTE: usize = 120;

/// Gives `input` to the program on its standard input.
pub async fn feed(program: &Program, input: &[u8]) -> Result<(), EquipmentFault> {
    let fault = |cause| EquipmentFault::Speech { program: program.name.clone(), cause };
    let mut command = Command::new(&program.name);
    command
        .args(&program.arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .kill_on_drop(true);
    let mut child =
        command.spawn().map_err(|error| fault(SpeechFault::CannotRun { reason: error.to_string() }))?;
    let mut errors = Vec::new();
    let succeeded = timeout(LONGEST_LINE, run(&mut child, input, &mut errors)).await.unwrap_or(false);

    let errors = String::from_utf8_lossy(&errors);
    let quote = |line: &str| one_line(line).chars().take(LONGEST_QUOTE).collect::<String>();
    // When espeak-ng cannot open a sound device, it writes a line like this and still exits with 0.
    // Other lines prove nothing, since ALSA also warns about devices that it goes on without.
    if let Some(line) = errors.lines().find(|line| line.starts_with("error:")) {
        Err(fault(SpeechFault::NoSound { reason: quote(line) }))
    } else if succeeded {
        Ok(())
    } else {
        Err(fault(SpeechFault::FailedOrHung { reason: errors.lines().next_back().map(quote) }))
    }
}

/// Returns whether the program exited with success.
async fn run(child: &mut Child, input: &[u8], errors: &mut Vec<u8>) -> bool {
    let (stdin, stderr) = (child.stdin.take(), child.stderr.take());
    let exit = async {
        if let Some(mut stdin) = stdin {
            // If the program closes its input early, its exit status tells whether that was a failure.
            stdin.write_all(input).await.ok();
        }
        child.wait().await.is_ok_and(|status| status.success())
    };
    let reading = keep_the_end(stderr, errors);
    tokio::pin!(exit, reading);
    tokio::select! {
        () = &mut reading => exit.await,
        succeeded = &mut exit => {
            tokio::select! { biased; () = reading => {}, () = sleep(WAIT_FOR_STDERR) => {} }
            succeeded
        }
    }
}

async fn keep_the_end(stderr: Option<ChildStderr>, kept: &mut Vec<u8>) {
    let Some(mut stderr) = stderr else {
        return;
    };
    while stderr.read_buf(kept).await.is_ok_and(|count| count > 0) {
        kept.drain(..kept.len().saturating_sub(MOST_KEPT_BYTES));
    }
}
