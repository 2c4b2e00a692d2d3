//! Writes a round's results into the file that seated it, and changes nothing else.

use shakmaty::Color;

use super::swiss_manager;
use super::trf::Trf;
use crate::api::GameView;
use crate::fault::Fault;
use crate::files::SavedText;
use crate::game::Score;
use crate::tournament::{FileFormat, PairingsFile};

/// Returns the file's new bytes, and a sentence for each thing that the arbiter must see to.
pub fn fill_in(file: &PairingsFile, games: &[GameView]) -> Result<(Vec<u8>, Vec<String>), Fault> {
    let saved = SavedText::decode(&file.bytes);
    let round = games.first().map(|game| game.heading.round.as_str()).unwrap_or_default();
    let mut results = Results { games: games.iter().collect(), warnings: Vec::new() };
    let text = match file.format {
        FileFormat::SwissManager => swiss_manager::with_results(&saved.text, round, &mut results)?,
        FileFormat::Trf => Trf::read(&saved.text)?.with_results(round, &mut results)?,
    };
    for game in std::mem::take(&mut results.games) {
        results.warn(format!("{} is not in the file; enter it in the pairing program by hand", named(game)));
    }
    Ok((saved.encode(&text), results.warnings))
}

/// The games that have not been found in the file yet.
pub struct Results<'a> {
    games: Vec<&'a GameView>,
    warnings: Vec<String>,
}

impl Results<'_> {
    /// Takes the start numbers of White and Black as the file has them, and returns the result for those colours.
    pub fn take(&mut self, numbers: [u32; 2], file_has_a_result: bool) -> Option<Score> {
        let numbers_of =
            |game: &GameView| Color::ALL.map(|color| game.heading.players[color].start_number.unwrap_or(0));
        let is_theirs =
            |game: &mut &GameView| [numbers, [numbers[1], numbers[0]]].contains(&numbers_of(game));
        let theirs: Vec<_> = self.games.extract_if(.., is_theirs).collect();
        let decided: Vec<_> = theirs.iter().filter(|game| game.score() != Score::Unfinished).collect();
        let Some(game) = decided.last() else {
            let [white, black] = numbers;
            let game =
                theirs.last().map_or(format!("the game of players {white} and {black}"), |game| named(game));
            self.warnings.extend((!file_has_a_result).then(|| format!("{game} has no result yet")));
            return None;
        };
        if decided.len() > 1 {
            self.warn(format!("{} was played more than once, and the last result is written; void the game that does not count", named(game)));
        }
        if numbers_of(game) == numbers {
            return Some(game.score());
        }
        self.warn(format!("{} was played with the colours reversed; each player has the right points, but the colours in the file are as paired", named(game)));
        Some(match game.score() {
            Score::Win(color) => Score::Win(!color),
            Score::HalfTo(color) => Score::HalfTo(!color),
            Score::Forfeit(present) => Score::Forfeit(present.map(|color| !color)),
            same => same,
        })
    }

    pub fn warn(&mut self, sentence: String) {
        self.warnings.push(sentence);
    }
}

fn named(game: &GameView) -> String {
    format!("{} on board {}", game.heading.pairing(), game.heading.table)
}
