//! Runs each speech and sound program, since one that is installed may still have no sound device.

use std::collections::BTreeMap;

use super::Finding;
use crate::config::{Program, Settings};
use crate::daemon::outlets::speech::feed;
use crate::speech::Sound;

/// While a daemon is running there may be games in play, so then nothing is said aloud.
pub async fn check(settings: &Settings, daemon_runs: bool) -> Vec<Finding> {
    let line = if daemon_runs { "\n" } else { "Sound check.\n" };
    let silence = Sound::Silence.wav().unwrap_or_default();
    let voices =
        settings.boards.iter().filter_map(|board| board.speech.as_ref()).chain(&settings.console.speech);
    let trials: BTreeMap<_, _> = voices
        .flat_map(|speech| [(&speech.command, line.as_bytes()), (&speech.sound, &silence)])
        .map(|(program, input)| (command_line(program), (program, input)))
        .collect();
    let mut findings = Vec::new();
    // They take turns, because two programs may not be able to share one device.
    for (command, (program, input)) in trials {
        let outcome = feed(program, input).await.map_err(|fault| fault.to_string());
        findings.push(outcome.map(|()| format!("`{command}` runs without an error")));
    }
    findings
}

fn command_line(program: &Program) -> String {
    [std::slice::from_ref(&program.name), &program.arguments].concat().join(" ")
}
