//! The mate search's threads.

use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use crate::daemon::tables::handle::{TableMessage, Tables};
use crate::daemon::threads::spawn_low_priority;
use crate::table::{Question, mate_search};

/// A hard position can take many seconds, and must not keep the other boards' rulings waiting.
const THREADS: usize = 3;
/// Most questions take a millisecond, and are answered one at a time so that they fill one core at most.
/// The next question goes to another thread only if one has taken this long.
const HARD: Duration = Duration::from_millis(50);

#[derive(Clone)]
pub struct Search(mpsc::Sender<(u32, Question)>);

impl Search {
    pub fn start(tables: &Tables) -> std::io::Result<Self> {
        let (sender, questions) = mpsc::channel();
        let (to_threads, work) = mpsc::channel::<((u32, Question), mpsc::Sender<()>)>();
        let work = Arc::new(Mutex::new(work));
        for _ in 0..THREADS {
            let (tables, work) = (tables.clone(), work.clone());
            let next = move || work.lock().ok()?.recv().ok();
            spawn_low_priority("search", move || {
                while let Some(((board, question), _busy)) = next() {
                    let answer = mate_search::answer(&question);
                    tables.send(board, TableMessage::Answer(question, answer));
                }
            })?;
        }
        spawn_low_priority("questions", move || {
            for question in questions {
                let (busy, done) = mpsc::channel();
                to_threads.send((question, busy)).ok();
                done.recv_timeout(HARD).ok();
            }
        })?;
        Ok(Self(sender))
    }

    pub fn ask(&self, board: u32, question: Question) {
        self.0.send((board, question)).ok();
    }
}
