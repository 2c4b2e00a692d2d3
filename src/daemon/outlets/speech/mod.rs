//! Speaks for each board that has speech, one line at a time. A line that cannot be said in time is dropped.

mod program;

use std::collections::BTreeMap;
use std::time::Duration;

pub use program::feed;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::Instant;

use super::event::Subscription;
use super::{Context, OutletEvent, Subscribers};
use crate::api::{Notice, Notices, Update};
use crate::config::Program;
use crate::game::equipment::Subject;
use crate::speech::{self, Line, Sound};

/// Gongs on one loudspeaker that come within this long of each other are played as one.
const ONE_STROKE: Duration = Duration::from_millis(600);

/// What was asked for is still worth saying after this long, such as the second half of a position.
const ANSWER_KEEPS: Duration = Duration::from_secs(45);

struct Utterance {
    program: Program,
    words: String,
    stale_at: Instant,
}

pub fn start(context: &Context, subscribers: &mut Subscribers) {
    let events = subscribers.subscribe(|event| match event {
        OutletEvent::Updated(_, config) => config.speech.is_some(),
        OutletEvent::Say { .. } | OutletEvent::Stopping(_) => true,
        _ => false,
    });
    context.runtime.spawn(run(events, context.notices.clone()));
}

async fn run(mut subscription: Subscription, notices: Notices) {
    let mut voices = Voices { notices: notices.clone(), speaking: JoinSet::new(), queues: BTreeMap::new() };
    let mut strokes: Vec<(Program, Instant)> = Vec::new();
    // The daemon waits while this is kept, so a result that is being spoken is heard to its end.
    let _stopping = loop {
        let (Update { board, snapshot, events, .. }, config) = match subscription.recv().await {
            Some(OutletEvent::Updated(update, config)) => (update, config),
            Some(OutletEvent::Say { board, program, words }) => {
                voices.say(board, program, Line { words, keeps: ANSWER_KEEPS });
                continue;
            }
            Some(OutletEvent::Stopping(sender)) => break sender,
            Some(_) => continue,
            None => return,
        };
        let Some(speech) = &config.speech else {
            continue;
        };
        // A gong marks an instant, so it does not wait for a sentence to end.
        for sound in events.iter().filter_map(speech::sound) {
            let (program, notices) = (speech.sound.clone(), notices.clone());
            if matches!(sound, Sound::Gong) {
                strokes.retain(|(_, struck)| struck.elapsed() < ONE_STROKE);
                if strokes.iter().any(|(other, _)| *other == program) {
                    continue;
                }
                strokes.push((program.clone(), Instant::now()));
            }
            voices.speaking.spawn(async move {
                if let Err(fault) = feed(&program, &sound.wav().unwrap_or_default()).await {
                    notices.send(board, Notice::Faults(Subject::Speech, vec![fault]));
                }
            });
        }
        let last_move = snapshot.moves.last().map(|ply| (ply.number.color, ply.san));
        for line in speech::lines(&events, last_move, speech.file_names) {
            voices.say(board, speech.command.clone(), line);
        }
        while voices.speaking.try_join_next().is_some() {}
    };
    drop(voices.queues);
    voices.speaking.join_all().await;
}

/// Each board has a task that speaks its lines in turn.
struct Voices {
    notices: Notices,
    speaking: JoinSet<()>,
    queues: BTreeMap<u32, mpsc::UnboundedSender<Utterance>>,
}

impl Voices {
    fn say(&mut self, board: u32, program: Program, Line { words, keeps }: Line) {
        let queue = self.queues.entry(board).or_insert_with(|| {
            let (queue, lines) = mpsc::unbounded_channel();
            self.speaking.spawn(speak(board, lines, self.notices.clone()));
            queue
        });
        queue.send(Utterance { program, words, stale_at: Instant::now() + keeps }).ok();
    }
}

async fn speak(board: u32, mut lines: mpsc::UnboundedReceiver<Utterance>, notices: Notices) {
    let mut reported = None;
    while let Some(Utterance { program, words, stale_at }) = lines.recv().await {
        if Instant::now() <= stale_at {
            let fault = feed(&program, format!("{words}\n").as_bytes()).await.err();
            if fault != reported {
                notices.send(board, Notice::Faults(Subject::Speech, fault.iter().cloned().collect()));
                reported = fault;
            }
        }
    }
}
