//! Writes the PGN of a game for a broadcast. It has both clocks, and only the moves that are unlikely to
//! change.

use std::time::Duration;

use shakmaty::Color;

use super::pgn;
use crate::game::{Game, Score, StartBy};
use crate::reading::to_the_centre;
use crate::text::player;
use crate::time::{Alarm, ClockTime, Moment};

/// A king's move to the centre may be half of the signal for a result: it is taken back if the other king
/// follows within 4 s and both stay for 3 s. So it is not broadcast until this time has passed.
const MAY_BE_A_SIGNAL: Duration = Duration::from_secs(8);

/// A game as it stood at the time that the broadcast has reached.
#[derive(Clone, Copy)]
pub struct LiveGame<'a> {
    pub game: &'a Game,
    /// When anything was last recorded. The clocks are shown as they were then.
    pub last_written: Moment,
    /// When the moves last changed.
    pub last_moved: Moment,
}

impl LiveGame<'_> {
    /// Returns `None` while the first move may still turn out to be no move at all.
    /// The `alarm` has the time that the broadcast has reached, and learns when the text will next change.
    pub fn pgn(self, alarm: &mut Alarm) -> Option<String> {
        let game = self.game;
        let shown = self.firm_plies(alarm);
        if shown == 0 && game.opening().by == StartBy::FirstMove && game.ending().is_none() {
            return None;
        }
        let mut tags = pgn::tags(game);
        // Broadcasts understand results that PGN lacks, such as 0-0. These go only in the tag, because among
        // the moves 0-0 would be read as castling.
        let result = match game.score() {
            Score::BothLose | Score::Forfeit(None) => Some(Score::BothLose),
            score @ Score::HalfTo(_) => Some(score),
            _ => None,
        };
        if let Some((result, (_, value))) = result.zip(tags.iter_mut().find(|(name, _)| name == "Result")) {
            *value = result.to_string();
        }
        if game.ending().is_none() {
            let (standing, at) = if shown == game.plies().len() {
                (game.record().standing().clone(), self.last_written)
            } else {
                // Reading the clocks at the start of the game charges no time to the move that is not shown
                // yet.
                (game.standing_after(shown), game.opening().at)
            };
            tags.extend(Color::ALL.into_iter().filter_map(|color| {
                Some((
                    format!("{}Clock", player(color)),
                    format!("{:#}", ClockTime(standing.shown_clock().remaining(color, at)?)),
                ))
            }));
        }
        Some(pgn::write(tags, &pgn::movetext(game, shown)))
    }

    /// Counts the plies that are safe to show. If a move changes after it was sent, a broadcast may keep it
    /// as a side line. So the last move must stand for twice the settling time, plus the settling time that a
    /// replacement would need.
    pub fn firm_plies(self, alarm: &mut Alarm) -> usize {
        let game = self.game;
        let (plies, rules) = (game.plies(), game.rules());
        if game.ending().is_some() {
            return plies.len();
        }
        let mut is_firm = |index: usize| {
            let step = plies[index].step;
            (index + 1 < plies.len() || alarm.reached(self.last_moved + 3 * rules.settle))
                && (!(rules.kings_signal && to_the_centre(step.m))
                    || alarm.reached(step.at + MAY_BE_A_SIGNAL))
        };
        (plies.len().saturating_sub(2)..plies.len()).find(|&index| !is_firm(index)).unwrap_or(plies.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Rules;
    use crate::journal::read_until;
    use crate::table::tests::bench::Bench;

    /// Returns each different text of the broadcast, with the tenth of a second in which it first shows.
    fn broadcast(script: &str) -> Vec<(u64, String)> {
        let mut bench = Bench::new(Rules { time_control: "1".parse().unwrap(), ..Rules::default() }, false);
        let start = bench.now;
        bench.perform(script);
        let journal = bench.journals.values().next().unwrap();
        let at = |tenths: u64| {
            let now = Moment::from_millis(start.millis() + 100 * tenths);
            let past = read_until(journal, now).unwrap();
            let game = past.journal.game.as_ref()?;
            let live = LiveGame { game, last_written: past.journal.last_written, last_moved: past.moved };
            Some((tenths, live.pgn(&mut Alarm::new(now))?))
        };
        let mut states: Vec<_> = (0..400).filter_map(at).collect();
        states.dedup_by(|a, b| a.1 == b.1);
        states
    }

    fn moves(pgn: &str) -> String {
        let words = pgn.split_once("\n\n").unwrap().1.split_whitespace();
        words.filter(|word| !word.contains(['{', '}', '.'])).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_move_shows_once_it_has_stood_and_nothing_of_it_before() {
        let states = broadcast("[start] 2s e4 6s -c7 +pc6 2s -c6 +pc5 9s [result 0-0]");
        let seen: Vec<_> = states.iter().map(|(tenths, pgn)| (*tenths, moves(pgn))).collect();
        let expected = [(0, "*"), (95, "e4 *"), (198, "e4 c5 *"), (228, "e4 c5 *")];
        assert_eq!(seen, expected.map(|(tenths, moves)| (tenths, moves.to_owned())));
        assert!(states[0].1.contains("[WhiteClock \"0:01:00\"]"));
        assert!(states[1].1.contains("[WhiteClock \"0:00:55\"]") && states[1].1.contains("{[%clk 0:00:55]}"));
        assert!(states[3].1.contains("[Result \"0-0\"]") && !states[3].1.contains("WhiteClock"));
    }

    #[test]
    fn half_of_the_kings_signal_never_shows() {
        let states = broadcast("d4 e6 Kd2 a6 Kd3 a5 -d3 +Ke4 3500ms -e8 +kd5 9s");
        assert!(states.iter().all(|(_, pgn)| !pgn.contains("Ke4")));
        assert_eq!(moves(&states.last().unwrap().1), "d4 e6 Kd2 a6 Kd3 a5 1-0");
    }
}
