//! Two sequences of moves that explain the sensed squares about equally well.

use shakmaty::Move;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Doubt {
    /// The number of plies, from the reader's start, on which the two agree.
    pub after: usize,
    /// The moves that follow in the best reading, as far as the two differ.
    pub read: Vec<Move>,
    /// The moves that the rival has in their place.
    pub other: Vec<Move>,
}

impl Doubt {
    /// Takes two lines that follow the first `after` plies, and leaves out the moves with which both begin or end.
    pub fn between(after: usize, mut read: Vec<Move>, mut other: Vec<Move>) -> Self {
        let shared = read.iter().zip(&other).take_while(|(a, b)| a == b).count();
        read.drain(..shared);
        other.drain(..shared);
        while !read.is_empty() && read.last() == other.last() {
            read.pop();
            other.pop();
        }
        Self { after: after + shared, read, other }
    }
}
