//! Pairs a game's half-moves into the numbered rows of a scoresheet.

use shakmaty::{ByColor, Chess, Color};

use crate::game::{Game, Ply};

pub enum Row<'a> {
    Move {
        number: u32,
        plies: ByColor<Option<&'a Ply>>,
    },
    /// The score is interrupted here, because the arbiter accepted a position that no legal move led to.
    Break(&'a Chess),
}

pub fn rows(game: &Game) -> Vec<Row<'_>> {
    let mut rows = Vec::new();
    let mut breaks = game.record().breaks().iter().peekable();
    for (index, ply) in game.plies().iter().enumerate() {
        rows.extend(breaks.next_if(|gap| gap.after_plies == index).map(|gap| Row::Break(&gap.position)));
        match (rows.last_mut(), ply.number.color) {
            (Some(Row::Move { plies, .. }), Color::Black) => plies.black = Some(ply),
            (_, mover) => rows.push(Row::Move {
                number: ply.number.number,
                plies: ByColor::new_with(|color| (color == mover).then_some(ply)),
            }),
        }
    }
    rows.extend(breaks.map(|gap| Row::Break(&gap.position)));
    rows
}

/// Returns the mark to write after a move, if a draw was offered with it.
pub fn offer_mark(game: &Game, ply: &Ply) -> Option<&'static str> {
    ply.offered.then(|| game.rules().offer_mark.as_str())
}
