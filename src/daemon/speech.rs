//! One voice for each board that has speech. A line that cannot be said in time is not said.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout};

use super::handle::{Letter, Post, Update};
use crate::config::{Program, Speech};
use crate::game::IncidentKind;
use crate::speech::{self, Line};

/// A program that hangs must not silence its board for good.
const LONGEST_LINE: Duration = Duration::from_secs(30);

/// Returns once the updates have ended and all is said.
pub async fn run(settings: BTreeMap<u32, Speech>, mut updates: mpsc::UnboundedReceiver<Update>, post: Post) {
    let mut speaking = tokio::task::JoinSet::new();
    let mut voices = BTreeMap::new();
    for (&board, speech) in &settings {
        let (voice, lines) = mpsc::unbounded_channel();
        voices.insert(board, voice);
        speaking.spawn(speak(board, speech.command.clone(), lines, post.clone()));
    }
    while let Some(Update { board, snapshot, events }) = updates.recv().await {
        let (Some(speech), Some(voice)) = (settings.get(&board), voices.get(&board)) else {
            continue;
        };
        // A gong marks an instant, so it does not wait for a sentence to end.
        for wav in events.iter().filter_map(speech::sound).filter_map(|sound| sound.wav().ok()) {
            let (program, post) = (speech.sound.clone(), post.clone());
            speaking.spawn(async move {
                if let Err(complaint) = feed(&program, &wav).await {
                    post.send(board, Letter::Trouble(IncidentKind::Speech, Some(complaint)));
                }
            });
        }
        let last_move = snapshot.moves.last().map(|ply| (ply.number.color, ply.san));
        for Line { words, keeps } in speech::lines(&events, last_move, speech.file_names) {
            voice.send((Instant::now() + keeps, words)).ok();
        }
        while speaking.try_join_next().is_some() {}
    }
    drop(voices);
    speaking.join_all().await;
}

async fn speak(
    board: u32,
    program: Program,
    mut lines: mpsc::UnboundedReceiver<(Instant, String)>,
    post: Post,
) {
    let mut reported = None;
    while let Some((stale_at, words)) = lines.recv().await {
        if Instant::now() <= stale_at {
            let complaint = feed(&program, format!("{words}\n").as_bytes()).await.err();
            if complaint != reported {
                post.send(board, Letter::Trouble(IncidentKind::Speech, complaint.clone()));
                reported = complaint;
            }
        }
    }
}

async fn feed(program: &Program, input: &[u8]) -> Result<(), String> {
    let mut command = Command::new(&program.name);
    command
        .args(&program.arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .kill_on_drop(true);
    let mut child = command.spawn().map_err(|error| {
        format!("cannot run {} for speech ({error}); install it, or name another", program.name)
    })?;
    let finished = timeout(LONGEST_LINE, async {
        if let Some(mut stdin) = child.stdin.take() {
            // Its exit status tells whether it minded.
            stdin.write_all(input).await.ok();
        }
        child.wait().await
    });
    match finished.await {
        Ok(Ok(status)) if status.success() => Ok(()),
        _ => Err(format!("{} failed or hung; run it by hand, and check the sound device", program.name)),
    }
}
