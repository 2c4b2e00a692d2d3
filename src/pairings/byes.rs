//! The words that stand in place of a player who has no opponent, spelt as `text::folded` leaves them.

use crate::text::{folded, is_among};

/// One of these is enough.
const BYE: &str = "bye byes requested paired unpaired absent withdrawn nobody \
    spielfrei freilos pausiert abwesend unbesetzt \
    exempt exempte exemptee \
    descansa descanso libre exento exenta ausente retirado \
    folga livre isento isenta \
    riposo riposa assente ritirato \
    vrij vrijgeloot vrijloting oneven afwezig \
    пропуск свободен свободна выходнои отдыхает отсутствует баи";

/// One of these is enough after a word for "not" or "without".
const NEGATED: &str = "opponent pairing game played \
    ausgelost gepaart besetzt gegner \
    apparie appariee apparies adversaire \
    emparejado emparejada emparejar pareado pareada pareo rival oponente contrincante pareja \
    emparceirado emparceirada emparelhado emparelhada adversario par \
    abbinato abbinata accoppiato accoppiata avversario \
    ingedeeld gepaard tegenstander \
    пары соперника противника играет спарен жеребьевки";
const NOT: &str = "not no nicht kein ohne non pas sans sin nao sem senza niet geen zonder без нет не";

/// These only qualify a bye.
const QUALIFIERS: &str = "half full zero point points pt allocated halber punkt brett demi medio meio mezzo punto \
    ponto turno di тура очко";

/// These mean a bye too, but with a capital and small letters they are more likely to be surnames.
const ALSO_SURNAMES: &str = "frei free pause forfait";

/// `bye`, `(Half-point bye)` and `-` are; `Bye, Anna` is not.
pub fn is_bye(name: &str) -> bool {
    const LONGEST: usize = 200;
    if name.len() > LONGEST {
        return false;
    }
    let plain = folded(name);
    let words: Vec<_> = plain.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let has = |known: &str| words.iter().any(|word| is_among(word, known));
    let is_known = |word: &&str| [BYE, NEGATED, NOT, QUALIFIERS].iter().any(|known| is_among(word, known));
    match words[..] {
        [] => !name.contains(char::is_numeric),
        [only] if is_among(only, ALSO_SURNAMES) => !may_be_a_bye(name),
        ["half" | "full" | "zero", "point"] => true,
        _ => words.iter().all(is_known) && (has(BYE) || has(NOT) && has(NEGATED)),
    }
}

/// Whether a name that is taken for a player's is also a word for a bye, as `Frei` is.
pub fn may_be_a_bye(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
        && name.contains(char::is_lowercase)
        && is_among(&name.to_lowercase(), ALSO_SURNAMES)
}
