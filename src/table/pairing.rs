//! Decides which game comes next. A pairing is seated at once, or waits until its board is free.

use std::sync::Arc;
use std::time::Duration;

use super::{Event, Refusal, Stage, Table, amendments};
use crate::game::{Game, GameName, Heading, Medium, Score, Setup, Termination};
use crate::text::Label;
use crate::time::{Alarm, Moment};

/// On a clock without a board, a result stays on show for this long. Otherwise a press that came just too
/// late to beat the flag would clear it, and so would a waiting pairing.
pub const RESULT_STAYS: Duration = Duration::from_secs(5);
/// For this long after a game, a command that gives only the board's number may still be meant for it.
const JUST_ENDED: Duration = Duration::from_mins(5);

impl Table {
    /// Returns the pairing that waits behind the game.
    pub fn waiting(&self) -> Option<&Setup> {
        self.waiting.as_deref()
    }

    /// Returns the time to store with a pairing that waits. A restart ignores a pairing that is no newer than the game
    /// on the board, so one that is given in that game's first millisecond is dated a millisecond later.
    pub fn time_of_planning(&self) -> Moment {
        self.game().map_or(self.now, |game| self.now.max(game.arrived_at() + Duration::from_millis(1)))
    }

    /// Returns the next game, whether it is seated or waits. A casual game that nobody has set up does
    /// not count.
    pub fn next_game(&self) -> Option<&Setup> {
        let is_new_round = |setup: &Setup| {
            let last = self.previous.as_ref().map(|game| &game.opening().setup.heading);
            !setup.heading.round.is_empty()
                && last.is_some_and(|last| !last.is_in_the_round_of(&setup.heading))
        };
        match &self.stage {
            Stage::Lobby(lobby) => Some(&lobby.setup)
                .filter(|setup| setup.arranged || setup.heading.has_names() || is_new_round(setup)),
            Stage::Play(_) | Stage::Over { .. } => self.waiting(),
        }
    }

    /// Says whether a board's number names the next game, and not the one that began last. If it could
    /// name either, that is refused. `score` is the result that the arbiter is setting, if that is the
    /// command.
    pub fn number_means_next(&self, score: Option<Score>, now: Moment) -> Result<bool, Refusal> {
        let Some(next) = self.next_game().filter(|_| !matches!(self.stage, Stage::Play(_))) else {
            return Ok(false);
        };
        // If nobody has come for the next game, nobody has cleared the last one off the board either.
        // So a forfeit can be meant for the next game however long ago the last one ended.
        let may_be_a_no_show = self.game().is_some() && matches!(score, Some(Score::Forfeit(_)));
        let is_in_question = |last: &&Game| {
            may_be_a_no_show || last.ending().is_some_and(|ending| now - ending.at < JUST_ENDED)
        };
        match self.game().or(self.previous_game()).filter(is_in_question) {
            Some(last) => Err(ambiguous(last, next)),
            None => Ok(self.game().is_none()),
        }
    }

    /// Gives the next game a result without its being played. No other game is touched.
    pub fn set_result_of_next(&mut self, score: Score, reason: Label, now: Moment) -> Result<(), Refusal> {
        self.advance(now);
        let refuse = |reason: &str| Err(Refusal::WrongPhase(reason.to_owned()));
        match self.next_game() {
            None => return refuse("that game has just begun; give the result again"),
            Some(_) if matches!(self.stage, Stage::Play(_)) => {
                return refuse("this pairing waits behind a game in progress; try again once that is over");
            }
            Some(next)
                if score == Score::Unfinished || !(next.arranged || matches!(score, Score::Forfeit(_))) =>
            {
                let game = next.heading.pairing_and_round();
                return refuse(&format!(
                    "{game} has not begun; start it first, or give a forfeit such as +/-"
                ));
            }
            Some(_) => {}
        }
        if let Some(setup) = self.waiting.take() {
            self.enter_lobby(*setup);
        }
        self.begin_unplayed();
        amendments::set_result(&mut self.stage.in_play()?.game, score, reason, now)?;
        self.review();
        Ok(())
    }

    /// Takes in a configuration whose first game has changed from `old` to `first`. A game that has
    /// begun, or that the arbiter has set up, keeps what it has. New names are the next game's, and
    /// wait like a pairing if the board is not free.
    pub fn reconfigure(&mut self, old: &Setup, first: &Arc<Setup>, now: Moment) {
        self.advance(now);
        self.defaults = first.unnamed();
        if self.next_game().is_some_and(|next| next.arranged) {
            return;
        }
        let was_next = self.next_game().is_some_and(Setup::has_players);
        let is_new = was_next || !is_same_game(&old.heading, &first.heading);
        let named = (is_new && self.is_unplayed(first)).then(|| Box::new(Setup::clone(first)));
        self.events.extend(named.clone().map(Event::Planned));
        if matches!(self.stage, Stage::Lobby(_)) {
            self.enter_lobby(named.map_or_else(|| self.casual_game(), |named| *named));
        } else {
            self.waiting = named;
        }
        self.review();
    }

    /// Whether the configuration names players for a game other than those that the table holds.
    pub(super) fn is_unplayed(&self, configured: &Setup) -> bool {
        let held = self.game().into_iter().chain(self.previous_game());
        let mut headings = held.flat_map(|game| [game.heading(), &game.opening().setup.heading]);
        configured.has_players() && !headings.any(|heading| is_same_game(heading, &configured.heading))
    }

    pub(super) fn new_game(&mut self, setup: Setup) -> Result<(), Refusal> {
        if matches!(self.stage, Stage::Play(_)) {
            let reason = "a game is in progress; give it a result first, or close it with the result *";
            return Err(Refusal::WrongPhase(reason.to_owned()));
        }
        self.pair(setup);
        Ok(())
    }

    pub(super) fn pair(&mut self, setup: Setup) {
        let mut setup = Box::new(Setup { arranged: true, ..setup });
        setup.rules.medium = self.defaults.rules.medium;
        if matches!(self.stage, Stage::Play(_)) {
            self.events.push(Event::Planned(setup.clone()));
            self.waiting = Some(setup);
        } else {
            self.events.push(Event::Arranged(setup.clone()));
            self.waiting = None;
            self.enter_lobby(*setup);
        }
    }

    /// Corrects a pairing whose game has not begun. Any moves that were made before the start are kept.
    pub fn edit_pairing(&mut self, heading: Heading, now: Moment) -> Result<(), Refusal> {
        self.advance(now);
        let setup = match (&mut self.waiting, &mut self.stage) {
            (Some(setup), _) => &mut **setup,
            (None, Stage::Lobby(lobby)) => &mut lobby.setup,
            (None, _) => return Err(Refusal::WrongPhase("the game has just begun; edit it again".into())),
        };
        // Whoever changes the number of a table that has its board's number probably means to change boards.
        if heading.table != setup.heading.table && setup.heading.table == setup.board {
            let reason = "a game that has not begun cannot change its board by an edit; use move-game";
            return Err(Refusal::WrongPhase(reason.to_owned()));
        }
        (setup.heading, setup.arranged) = (heading, true);
        self.events.push(Event::Planned(Box::new(setup.clone())));
        Ok(())
    }

    /// Withdraws the next game, provided that it is still the one with this heading.
    pub fn unseat(&mut self, heading: &Heading, now: Moment) -> Result<(), Refusal> {
        self.advance(now);
        if self.next_game().is_none_or(|next| next.heading != *heading) {
            return Err(Refusal::WrongPhase(format!(
                "{} has just begun; look at it again",
                heading.pairing()
            )));
        }
        self.waiting = None;
        if matches!(self.stage, Stage::Lobby(_)) {
            self.enter_lobby(self.casual_game());
        }
        self.events.push(Event::Unseated);
        self.review();
        Ok(())
    }

    /// Seats the waiting pairing if the board is free, and returns whether it did. The last game stays on
    /// show until the pieces are set up again.
    pub(super) fn seat_waiting(&mut self, alarm: &mut Alarm) -> bool {
        let is_free = |setup: &mut Box<Setup>| match &self.stage {
            Stage::Play(_) => false,
            Stage::Lobby(_) => true,
            Stage::Over { game, .. } if setup.rules.medium != Medium::Board => {
                game.ending().is_none_or(|ending| {
                    ending.termination != Termination::Time || alarm.reached(ending.at + RESULT_STAYS)
                })
            }
            Stage::Over { .. } => {
                self.connected && setup.rules.starts_from().stands_either_way(self.sensor.board())
            }
        };
        self.waiting.take_if(is_free).map(|setup| self.enter_lobby(*setup)).is_some()
    }
}

fn is_same_game(one: &Heading, other: &Heading) -> bool {
    one.pairing() == other.pairing() && one.is_in_the_round_of(other)
}

/// Names both games, each in the shortest way that cannot mean the other.
fn ambiguous(last: &Game, Setup { board, heading: next, .. }: &Setup) -> Refusal {
    let by_round = |heading: &Heading| {
        let is_plain = |text: &str| text.chars().all(|c| c.is_alphanumeric() || c == '.');
        let names = [last.heading(), next].map(Heading::round_name);
        let is_unique = !names[0].covers(&names[1]) && !names[1].covers(&names[0]);
        let can_be_typed = !heading.round.is_empty()
            && is_plain(heading.round.as_str())
            && is_plain(heading.section.as_str());
        (is_unique && can_be_typed)
            .then(|| GameName::in_section(heading.section.as_str(), heading.round.as_str(), heading.table))
    };
    Refusal::BadArgument(format!(
        "the board's number could mean either of two games, so nothing has changed; \
         write {} for {}, which ended {}, or {} for {}, which has not begun",
        by_round(last.heading()).unwrap_or_else(|| GameName::Id(last.id().to_owned())),
        last.heading().pairing_and_round(),
        last.score(),
        by_round(next).unwrap_or(GameName::Next(*board)),
        next.pairing_and_round(),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::Command;

    fn round(round: &str) -> Box<Setup> {
        let heading = Heading { round: round.parse().unwrap(), table: 1, ..Heading::default() };
        Box::new(Setup { heading, ..Setup::default() })
    }

    #[test]
    fn a_boards_number_means_the_seated_game_five_minutes_after_the_last_one() {
        let (mut table, ended) = (Table::new(&Arc::default(), None), Moment::from_millis(1000));
        let forfeit = Score::Forfeit(None);
        table.command(ended, Command::NewGame(round("1"))).unwrap();
        assert_eq!(table.number_means_next(Some(forfeit), ended), Ok(true));
        table.set_result_of_next(forfeit, Label::default(), ended).unwrap();
        assert_eq!(table.number_means_next(Some(Score::Draw), ended), Ok(false));

        table.command(ended, Command::NewGame(round("2"))).unwrap();
        let later = ended + JUST_ENDED;
        assert!(table.number_means_next(Some(forfeit), later - Duration::from_millis(1)).is_err());
        assert_eq!(table.number_means_next(Some(forfeit), later), Ok(true));
    }
}
