//! Pieces that stand where the game does not have them.

use std::time::Duration;

use shakmaty::{Bitboard, Board, Color, Position, Square};

use super::play::{Play, Scene};
use crate::game::IncidentKind;
use crate::reading::{Difference, KingsSignal};
use crate::text::{listed, piece_name};

const PATIENCE: Duration = Duration::from_secs(3);
/// For a pawn that waits for its queen, a king for the other king, or a piece that is only unsensed.
const LONG_PATIENCE: Duration = Duration::from_secs(10);

impl Play {
    pub(super) fn watch_position(&mut self, scene: &mut Scene) {
        let (sensor, now) = (scene.sensor, scene.alarm.now());
        let Some(follower) = &self.follower else {
            self.unsensed = None;
            if self.advice.is_some() {
                self.advice = Some(self.advice_in_a_pause(scene));
            }
            return;
        };
        if KingsSignal::on(sensor).is_some() && self.game.rules().kings_signal {
            return;
        }
        let difference = self.difference(sensor);
        let by_the_reader = Difference::new(follower.reader.position().board(), sensor.board());
        let unexplained = difference.unexplained & by_the_reader.unexplained;
        let mut outstayed =
            |square: Square, wait| scene.alarm.reached(sensor.changed_at(square).max(follower.since) + wait);
        let overdue: Bitboard = unexplained
            .into_iter()
            .filter(|&square| outstayed(square, self.patience(sensor.board(), square)))
            .collect();
        let unsensed =
            (difference.missing & by_the_reader.missing).into_iter().filter(|_| unexplained.is_empty());
        let unsensed: Bitboard = unsensed.filter(|&square| outstayed(square, LONG_PATIENCE)).collect();
        let cure = (overdue.any() || self.advice.is_some()).then(|| self.cure(&difference, sensor.board()));
        self.unsensed = self.hint(unsensed);

        if unexplained.is_empty() {
            self.advice = None;
            self.game.clear(|kind| kind == IncidentKind::Position);
        } else if Color::ALL.iter().all(|&color| (overdue & sensor.board().by_color(color)).any()) {
            let text = self.advice_in_a_pause(scene);
            self.advice = Some(text.clone());
            self.refer(IncidentKind::Position, now, text);
        } else if let Some(cure) = cure {
            if self.advice.is_none() {
                self.game.raise(IncidentKind::Position, now, cure.clone());
            }
            self.advice = Some(cure);
        }
    }

    fn patience(&self, sensed: &Board, square: Square) -> Duration {
        let signalling =
            self.game.rules().kings_signal && (sensed.kings() & Bitboard::CENTER).contains(square);
        if signalling || self.promoting(sensed).contains(square) { LONG_PATIENCE } else { PATIENCE }
    }

    /// Pawns that have legally reached the last rank, and wait to be exchanged.
    fn promoting(&self, sensed: &Board) -> Bitboard {
        let position = self.game.position();
        let pawns = sensed.by_piece(position.turn().pawn()) & Bitboard::BACKRANKS;
        if pawns.is_empty() {
            pawns
        } else {
            pawns & position.promotion_moves().iter().map(|m| m.to()).collect::<Bitboard>()
        }
    }

    fn cure(&self, difference: &Difference, sensed: &Board) -> String {
        match difference.unexplained.single_square() {
            Some(square) if self.promoting(sensed).contains(square) => {
                format!("replace the pawn on {square} with the piece it is promoted to")
            }
            _ => difference.cure(),
        }
    }

    fn advice_in_a_pause(&self, scene: &Scene) -> String {
        let difference = self.difference(scene.sensor);
        if difference.squares().is_empty() {
            "the pieces are right again; resume the game".to_owned()
        } else {
            format!("{}, then resume; or accept the board as it stands", difference.cure())
        }
    }

    fn hint(&self, unsensed: Bitboard) -> Option<String> {
        let name = |square| {
            Some(format!("the {} on {square}", piece_name(self.game.position().board().piece_at(square)?)))
        };
        let pieces: Vec<_> = unsensed.into_iter().filter_map(name).collect();
        (!pieces.is_empty())
            .then(|| format!("the board does not sense {}; centre it on its square", listed(&pieces)))
    }
}
