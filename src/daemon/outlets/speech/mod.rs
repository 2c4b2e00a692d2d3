//! One voice for each board that has speech. A line that cannot be said in time is not said.

mod program;

use std::collections::BTreeMap;
use std::time::Duration;

pub use program::feed;
use tokio::sync::mpsc;
use tokio::time::Instant;

use crate::config::Program;
use crate::daemon::tables::handle::{TableMessage, Tables, Update};
use crate::game::IncidentKind;
use crate::speech::{self, Line, Sound};

/// Boards on one gong hear of its stroke within this long of each other.
const ONE_STROKE: Duration = Duration::from_millis(600);

struct Utterance {
    program: Program,
    words: String,
    stale_at: Instant,
}

/// Returns once the updates have ended and all is said.
pub async fn run(mut updates: mpsc::UnboundedReceiver<Update>, tables: Tables) {
    let mut speaking = tokio::task::JoinSet::new();
    let mut voices = BTreeMap::new();
    let mut strokes: Vec<(Program, Instant)> = Vec::new();
    while let Some(Update { board, snapshot, events, .. }) = updates.recv().await {
        let Some(speech) = &snapshot.config.speech else {
            continue;
        };
        // A gong marks an instant, so it does not wait for a sentence to end.
        for sound in events.iter().filter_map(speech::sound) {
            let (program, tables) = (speech.sound.clone(), tables.clone());
            // Boards that share a loudspeaker strike it once.
            if matches!(sound, Sound::Gong) {
                strokes.retain(|(_, struck)| struck.elapsed() < ONE_STROKE);
                if strokes.iter().any(|(other, _)| *other == program) {
                    continue;
                }
                strokes.push((program.clone(), Instant::now()));
            }
            speaking.spawn(async move {
                if let Err(complaint) = feed(&program, &sound.wav().unwrap_or_default()).await {
                    tables.send(board, TableMessage::Trouble(IncidentKind::Speech, Some(complaint)));
                }
            });
        }
        let voice = voices.entry(board).or_insert_with(|| {
            let (voice, lines) = mpsc::unbounded_channel();
            speaking.spawn(speak(board, lines, tables.clone()));
            voice
        });
        let last_move = snapshot.moves.last().map(|ply| (ply.number.color, ply.san));
        for Line { words, keeps } in speech::lines(&events, last_move, speech.file_names) {
            voice
                .send(Utterance { program: speech.command.clone(), words, stale_at: Instant::now() + keeps })
                .ok();
        }
        while speaking.try_join_next().is_some() {}
    }
    drop(voices);
    speaking.join_all().await;
}

async fn speak(board: u32, mut lines: mpsc::UnboundedReceiver<Utterance>, tables: Tables) {
    let mut reported = None;
    while let Some(Utterance { program, words, stale_at }) = lines.recv().await {
        if Instant::now() <= stale_at {
            let complaint = feed(&program, format!("{words}\n").as_bytes()).await.err();
            if complaint != reported {
                tables.send(board, TableMessage::Trouble(IncidentKind::Speech, complaint.clone()));
                reported = complaint;
            }
        }
    }
}
