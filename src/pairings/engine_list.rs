//! Reads the list that a pairing engine such as bbpPairings writes: the number of pairs, and then the start
//! numbers of White and Black for each board. A player whose opponent is 0 has the bye.

use std::collections::BTreeMap;

use super::trf::Trf;
use super::{Kept, Round, Row};
use crate::fault::Fault;
use crate::files::SavedText;
use crate::text::quoted;

/// Returns each line that is not empty, with its number and, if it has nothing else, the numbers on it.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str, Option<Vec<u32>>)> {
    (1..).zip(text.lines()).filter_map(|(number, line)| {
        let words: Vec<_> = line
            .split(|c: char| c.is_whitespace() || ",;|\"".contains(c))
            .filter(|word| !word.is_empty())
            .collect();
        (!words.is_empty()).then(|| (number, line, words.iter().map(|word| word.parse().ok()).collect()))
    })
}

pub fn looks_like_list(text: &str) -> bool {
    let lengths: Vec<_> =
        lines(text).take(2).map(|(_, _, numbers)| numbers.map(|numbers| numbers.len())).collect();
    lengths == [Some(1), Some(2)]
}

pub fn rows(text: &str, trf: &Trf, file: &SavedText, round: &mut Round) -> Result<Vec<Row>, Fault> {
    let mut lines = lines(text).skip_while(|(_, _, numbers)| numbers.is_none());
    let Some((first_line, _, Some([count]))) = lines.next().map(|(number, line, numbers)| {
        (number, line, numbers.and_then(|numbers| <[u32; 1]>::try_from(numbers).ok()))
    }) else {
        return Err(Fault::overall(
            "this file does not begin with a number of pairs, so it is not a pairing engine's list; give that list, or leave out --players",
        ));
    };
    let (mut pairs, mut paired) = (Vec::new(), BTreeMap::new());
    for (number, line, numbers) in lines {
        let fault = |message: String| Fault::on_line(number, message);
        let Some(&[white @ (1..), black]) = numbers.as_deref() else {
            return Err(fault(format!(
                "{} is not a pair; write the start numbers of White and Black, like 3 7",
                quoted(line)
            )));
        };
        for player in [white, black].into_iter().filter(|&player| player > 0) {
            if !trf.has_player(player) {
                return Err(fault(format!(
                    "the TRF has no player {player}; give the TRF that this list was made from"
                )));
            }
            if let Some(first) = paired.insert(player, number) {
                return Err(fault(format!(
                    "player {player} is paired twice, here and on line {first}; correct the list"
                )));
            }
        }
        pairs.push((number, [white, black]));
    }
    if pairs.len() != count as usize {
        let message = format!(
            "the list is to have {count} pairs, but has {}; have the engine write it again",
            pairs.len()
        );
        return Err(Fault::on_line(first_line, message));
    }
    let (number, text) = trf.with_pairs(pairs.iter().map(|&(_, pair)| pair))?;
    round.kept = Kept::Trf(file.encode(&text));
    pairs.retain(|(_, [_, black])| *black > 0);
    Ok(Trf::read(&text)?.rows_of(number, &pairs, round))
}
