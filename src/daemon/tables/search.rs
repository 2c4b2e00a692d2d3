//! The mate search's threads.

use std::sync::mpsc;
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
        let ((sender, questions), (finished, now_idle)) = (mpsc::channel(), mpsc::channel());
        let mut threads = Vec::new();
        for index in 0..THREADS {
            let (tables, finished, (thread, work)) = (tables.clone(), finished.clone(), mpsc::channel());
            threads.push(thread);
            spawn_low_priority("search", move || {
                for (board, question) in work {
                    let answer = mate_search::answer(&question);
                    tables.send(board, TableMessage::Answer(question, answer));
                    finished.send(index).ok();
                }
            })?;
        }
        spawn_low_priority("questions", move || {
            // The thread that finished last gets the next question, so that the others seldom take any memory.
            let mut idle: Vec<_> = (0..THREADS).collect();
            for question in questions {
                idle.extend(now_idle.try_iter());
                let Some(index) = idle.pop().or_else(|| now_idle.recv().ok()) else { return };
                threads[index].send(question).ok();
                idle.extend(now_idle.recv_timeout(HARD));
            }
        })?;
        Ok(Self(sender))
    }

    pub fn ask(&self, board: u32, question: Question) {
        self.0.send((board, question)).ok();
    }
}
