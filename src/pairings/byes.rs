//! Recognises the words that are written in place of an opponent when a player has a bye.
//!
//! Names are compared after `text::folded`, so the words here are in lower case and have no accents.

use crate::text::{folded, is_among};
use crate::tournament::Bye;

/// Each of these words means a bye by itself.
const BYE: &str = "bye byes requested paired unpaired absent withdrawn nobody \
    spielfrei freilos pausiert abwesend unbesetzt \
    exempt exempte exemptee \
    descansa descanso libre exento exenta ausente retirado \
    folga livre isento isenta \
    riposo riposa assente ritirato \
    vrij vrijgeloot vrijloting oneven afwezig \
    пропуск свободен свободна выходнои отдыхает отсутствует баи";

/// Each of these words means a bye when it comes with one of the words in `NOT`, as in "no opponent".
const NEGATED: &str = "opponent pairing game played besetzt gegner adversaire \
    pareo rival oponente contrincante pareja adversario par avversario tegenstander \
    пары соперника противника играет жеребьевки";
/// With one of the words in `NOT`, each of these means that the player was left out of the round.
const PAIRED: &str = "paired ausgelost gepaart apparie appariee apparies \
    emparejado emparejada emparejar pareado pareada emparceirado emparceirada emparelhado emparelhada \
    abbinato abbinata accoppiato accoppiata ingedeeld gepaard спарен";
const NOT: &str = "not no nicht kein ohne non pas sans sin nao sem senza niet geen zonder без нет не";

/// These words may accompany a bye, as in "half-point bye".
const QUALIFIERS: &str = "half full zero point points pt allocated halber punkt brett demi medio meio mezzo punto \
    ponto turno di тура очко";

/// These words also mean a bye, but when they are capitalised like a name they are more likely to be
/// surnames.
const ALSO_SURNAMES: &str = "frei free pause forfait";

/// Returns whether the text in a player's field means a bye. `bye`, `(Half-point bye)` and `-` do, but
/// `Bye, Anna` does not.
pub fn is_bye(name: &str) -> bool {
    const LONGEST: usize = 200;
    if name.len() > LONGEST {
        return false;
    }
    let plain = folded(name);
    let words: Vec<_> = plain.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let has = |known: &str| words.iter().any(|word| is_among(word, known));
    let is_known =
        |word: &&str| [BYE, NEGATED, PAIRED, NOT, QUALIFIERS].iter().any(|known| is_among(word, known));
    match words[..] {
        [] => !name.contains(char::is_numeric),
        [only] if is_among(only, ALSO_SURNAMES) => !may_be_a_bye(name),
        ["half" | "full" | "zero", "point"] => true,
        _ => words.iter().all(is_known) && (has(BYE) || has(NOT) && (has(NEGATED) || has(PAIRED))),
    }
}

/// Returns whether the text is written like a surname but is also a word for a bye, as `Frei` is.
pub fn may_be_a_bye(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
        && name.contains(char::is_lowercase)
        && is_among(&name.to_lowercase(), ALSO_SURNAMES)
}

/// Says what kind of bye the text in place of the opponent means. A plain bye is the one for an odd player.
pub fn kind(text: &str) -> Bye {
    const HALF: &str = "half halber demi medio meio mezzo";
    const NOT_THERE: &str =
        "zero unpaired absent withdrawn abwesend ausente retirado assente ritirato afwezig отсутствует";
    let plain = folded(text);
    let has = |known: &str| plain.split(|c: char| !c.is_alphabetic()).any(|word| is_among(word, known));
    let numbers: Vec<_> =
        plain.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty()).collect();
    if has(HALF) || plain.contains('½') || plain.contains("1/2") || matches!(numbers[..], ["0", "5" | "50"])
    {
        Bye::HalfPoint
    } else if has(NOT_THERE) || has(NOT) && has(PAIRED) || matches!(numbers[..], ["0"] | ["0", "0"]) {
        Bye::NoPoint
    } else if has("full") {
        Bye::FullPoint
    } else {
        Bye::Allocated
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bye_scores_what_its_words_or_its_number_say() {
        let cases = [
            (Bye::HalfPoint, ["bye (0.5)", "bye 0,5", "1/2 bye", "half-point bye"]),
            (Bye::NoPoint, ["bye (0)", "0-point bye", "bye 0.0", "not paired"]),
            (Bye::NoPoint, ["niet gepaard", "no pareado", "non abbinata", "não emparceirada"]),
            (Bye::Allocated, ["bye", "bye (1)", "bye 1-0", "no opponent"]),
        ];
        for (bye, texts) in cases {
            for text in texts {
                assert_eq!((is_bye(text), kind(text)), (true, bye), "{text}");
            }
        }
    }
}
