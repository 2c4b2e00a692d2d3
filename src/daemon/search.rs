//! The mate search's threads.

use std::sync::{Arc, Mutex, mpsc};

use super::handle::{Letter, Post};
use crate::mate_search;
use crate::table::Question;

/// A hard position can take many seconds, and must not keep the other boards' rulings waiting.
const THREADS: usize = 3;

#[derive(Clone)]
pub struct Search(mpsc::Sender<(u32, Question)>);

impl Search {
    pub fn start(post: &Post) -> std::io::Result<Self> {
        let (sender, questions) = mpsc::channel::<(u32, Question)>();
        let questions = Arc::new(Mutex::new(questions));
        for _ in 0..THREADS {
            let (post, questions) = (post.clone(), questions.clone());
            let next = move || questions.lock().ok()?.recv().ok();
            super::spawn("search", move || {
                while let Some((board, question)) = next() {
                    let answer = mate_search::answer(&question);
                    post.send(board, Letter::Answer(question, answer));
                }
            })?;
        }
        Ok(Self(sender))
    }

    pub fn ask(&self, board: u32, question: Question) {
        self.0.send((board, question)).ok();
    }
}
