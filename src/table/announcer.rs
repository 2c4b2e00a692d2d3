//! Turns the changes in a game into events, so that each is announced once.

use shakmaty::{ByColor, Move};

use super::{Event, Occasion, Report};
use crate::game::{Entry, Fact, Game, Medium};
use crate::lists::push_sparingly;

#[derive(Debug, Default)]
pub struct Announcer {
    /// These moves have been announced, each with or without an offer of a draw.
    told: Vec<(Move, bool)>,
    settled: usize,
}

impl Announcer {
    /// Makes the announcer for a game whose moves were announced before a restart.
    pub fn knowing(game: &Game) -> Self {
        Self {
            told: game.plies().iter().map(|ply| (ply.step.m, ply.offered)).collect(),
            settled: game.plies().len(),
        }
    }

    /// Adds the events for all that is new in `game`, of which the first `settled` plies have settled.
    pub fn report(&mut self, game: &mut Game, settled: usize, events: &mut Vec<Event>) {
        let news = game.take_news();
        events.extend(news.iter().map(|entry| Event::Entered(game.id().to_owned(), entry.clone())));
        let first_revised = news.iter().filter_map(|entry| match entry {
            Entry::Moves { keep: plies, .. } | Entry::Rewind { plies, .. } => Some(*plies),
            // A press after the move can add an offer to it.
            Entry::Fact(_, Fact::Draw(_)) => Some(game.plies().len().saturating_sub(1)),
            _ => None,
        });
        self.report_moves(game, first_revised.min().unwrap_or(usize::MAX), events);
        for (index, ply) in game.plies().iter().enumerate().take(settled).skip(self.settled) {
            events.push(Event::Settled {
                ply: index + 1,
                label: ply.label(),
                color: ply.number.color,
                san: ply.san,
            });
            self.settled = index + 1;
        }
        Self::report_rulings(game, news, events);
    }

    /// Adds the events for a game whose moves can no longer change, such as a corrected result.
    pub fn report_past(game: &mut Game, events: &mut Vec<Event>) {
        let news = game.take_news();
        events.extend(news.iter().map(|entry| Event::Entered(game.id().to_owned(), entry.clone())));
        Self::report_rulings(game, news, events);
    }

    fn report_moves(&mut self, game: &Game, first_revised: usize, events: &mut Vec<Event>) {
        let plies = game.plies();
        let from = first_revised.min(self.told.len()).min(plies.len());
        let same = from
            + self.told[from..]
                .iter()
                .zip(&plies[from..])
                .take_while(|((m, _), ply)| *m == ply.step.m)
                .count();
        if same < self.told.len() {
            self.told.truncate(same);
            self.settled = self.settled.min(same);
            events.push(Event::Retracted { plies_left: same });
        }
        for (index, ply) in plies.iter().enumerate().skip(from) {
            if index >= same {
                push_sparingly(&mut self.told, (ply.step.m, false));
                let clock = game.standing_after(index + 1).shown_clock();
                events.push(Event::Moved {
                    ply: index + 1,
                    label: ply.label(),
                    san: ply.san.to_string(),
                    uci: ply.step.m.to_uci(game.rules().variant.castling()),
                    clocks: ByColor::new_with(|color| clock.remaining(color, ply.step.at)),
                });
            }
            let told_offer = std::mem::replace(&mut self.told[index].1, ply.offered);
            if ply.offered && !told_offer {
                events.push(Event::DrawOffered(ply.number.color));
            }
        }
    }

    fn report_rulings(game: &Game, news: Vec<Entry>, events: &mut Vec<Event>) {
        events.extend(news.into_iter().filter_map(|entry| match entry {
            Entry::Incident(incident) => Some(Event::Incident(incident)),
            Entry::Ended(ending) => Some(Event::Finished {
                score: ending.score,
                termination: ending.termination,
                words: ending.in_words(game),
            }),
            Entry::Fact(at, Fact::Pause(_)) => Some(Event::Report(Report::of(game, at, Occasion::Pause))),
            Entry::Fact(_, Fact::Run) => Some(Event::ClockStarts(game.record().standing().clock.turn())),
            Entry::Fact(at, Fact::Clock(color, _)) if game.rules().medium == Medium::Clock => {
                let standing = game.record().standing();
                (standing.offered && standing.on_move(!color) && standing.clock.switched_at() == Some(at))
                    .then_some(Event::DrawOffered(color))
            }
            Entry::Sheets { print } => Some(Event::Sheets { game: Box::new(game.clone()), print }),
            _ => None,
        }));
    }
}
