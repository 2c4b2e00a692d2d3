//! Keeps track of the question whether a side can still mate. The search can take seconds, so the table
//! asks by an event, and the answer comes back as an input.

use std::collections::VecDeque;

use shakmaty::zobrist::Zobrist128;
use shakmaty::{Chess, Color, EnPassantMode, Position};

/// Only this many questions are remembered, since a ruling needs no older ones.
const MOST_REMEMBERED: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Question {
    pub position: Chess,
    pub side: Color,
    /// The question is whether the side can mate against the best defence, and not just against the worst.
    pub is_forced: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    CanMate,
    CannotMate,
    /// The search is bounded, and found neither a mate nor a proof.
    Unproven,
}

/// Stands for a question, in a fifth of the memory. The hash is so long that no two positions will share one.
type Key = (Zobrist128, Color, bool);

impl Question {
    fn key(&self) -> Key {
        (self.position.zobrist_hash(EnPassantMode::Legal), self.side, self.is_forced)
    }
}

#[derive(Debug, Default)]
pub struct Mates {
    asked: VecDeque<(Key, Option<Answer>)>,
    unsent: Vec<Question>,
}

impl Mates {
    /// Returns `None` until the search has answered.
    pub fn can_mate(&mut self, position: &Chess, side: Color) -> Option<Answer> {
        self.ask(Question { position: position.clone(), side, is_forced: false })
    }

    pub fn can_force_mate(&mut self, position: &Chess, side: Color) -> Option<Answer> {
        self.ask(Question { position: position.clone(), side, is_forced: true })
    }

    fn ask(&mut self, question: Question) -> Option<Answer> {
        if question.position.has_insufficient_material(question.side) {
            return Some(Answer::CannotMate);
        }
        let key = question.key();
        if let Some((_, answer)) = self.asked.iter().find(|(asked, _)| *asked == key) {
            return *answer;
        }
        if self.asked.len() == MOST_REMEMBERED {
            self.asked.pop_front();
        }
        self.asked.push_back((key, None));
        self.unsent.push(question);
        None
    }

    /// A position is dead if neither side can mate (Art. 5.2.2). If the search cannot tell, it counts as
    /// alive, since the players can play on.
    pub fn is_dead(&mut self, position: &Chess) -> Option<bool> {
        // A mate is found soonest for the side with more pieces, so that side is asked about first.
        let first = Color::from_white(position.board().white().count() >= position.board().black().count());
        Some(
            self.can_mate(position, first)? == Answer::CannotMate
                && self.can_mate(position, !first)? == Answer::CannotMate,
        )
    }

    pub fn is_searching(&self) -> bool {
        self.asked.iter().any(|(_, answer)| answer.is_none())
    }

    pub fn learn(&mut self, question: &Question, answer: Answer) {
        let key = question.key();
        if let Some((_, slot)) = self.asked.iter_mut().find(|(asked, _)| *asked == key) {
            *slot = Some(answer);
        }
    }

    pub fn take_questions(&mut self) -> Vec<Question> {
        std::mem::take(&mut self.unsent)
    }
}
