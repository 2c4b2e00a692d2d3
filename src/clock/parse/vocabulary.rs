//! The words that a typed control may contain, in English, German, French, Spanish, Portuguese, Italian,
//! Dutch and Russian. Any other word is refused, because it might change the control's meaning.

use super::{HOUR, MINUTE};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    /// A unit of time, with its length in seconds.
    Unit(u64),
    /// The letter `m`, which is minutes in `90m` and moves in `90'/40m`.
    M,
    Move,
    /// A word for the rest of the game, such as "remainder" or "end".
    Rest,
    /// The `G`, `SD` or `game` of US Chess's notation.
    Game,
    Bonus(BonusKind),
    /// A word such as "added" or "extra", which can describe either an increment or a later period.
    Added,
    From,
    /// A word such as "beginning", which stands for the first move in "from the beginning".
    Start,
    Throughout,
    After,
    Until,
    First,
    Next,
    Each,
    In,
    /// An article such as "an", which means the number 1 in "an hour".
    Article,
    Without,
    /// The word "no", which means "without" before "increment". Elsewhere it is short for "number", or
    /// Portuguese for "in the".
    No,
    /// The Russian `с`, which can be "seconds", "from" or "with".
    RussianS,
    Plus,
    And,
    Then,
    Comma,
    Semicolon,
    Slash,
    /// A word that never changes the meaning.
    Filler,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BonusKind {
    Increment,
    Delay,
    Bronstein,
}

/// The spellings of each word, in lower case and without accents, as `text::folded` gives them. A `*`
/// stands for any short ending.
const WORDS: [(Word, &str); 27] = [
    (
        Word::Unit(HOUR),
        "h hr hrs hs hour hours std stunde stunden heure heures hora horas ora ore u uur uren ч час часа часов",
    ),
    (Word::Unit(MINUTE), "min mins mn mnt minut* м мин минут*"),
    (Word::Unit(1), "s sec secs second* sek sekund* seg segs sg segund* сек секунд*"),
    (Word::M, "m"),
    (
        Word::Move,
        "move moves mv mvs mov movs turn turns z zug zuge zugen zuges zuege zuegen coup coups cp cps jug jugada \
         jugadas movida movidas movimient* moviment* lance lances jogada jogadas mossa mosse zet zetten ход хода \
         ходу ходов ходом ходы",
    ),
    (
        Word::Rest,
        "rest remain* end finish all whole entire sudden death quickplay qpf qp ko guillotine \
         partie spiel spiels restlich* verbleibend* ende gesamt* ganze alle beendigung \
         reste restant* fin finir terminer mat toute tout \
         partida resto restos final finalizar terminar acabar toda todo caida bandera jogo nocaute fim \
         partita finire terminare fine tutta rimanent* concludere \
         partij resterend* hele gehele einde uitvluggeren \
         парти* конца окончания всю оставш*",
    ),
    (Word::Game, "g sd game"),
    (
        Word::Bonus(BonusKind::Increment),
        "inc incr increm* ink inkr inkrement* fischer fisher инкремент* фишер*",
    ),
    (
        Word::Bonus(BonusKind::Delay),
        "d td delay verzogerung verzoegerung delai retardo retraso demora atraso ritardo vertraging задержк*",
    ),
    (Word::Bonus(BonusKind::Bronstein), "b bronstein бронштеин*"),
    (
        Word::Added,
        "add added adding addition additional extra bonus further another more cumulative \
         zuschlag aufschlag zugabe gutschrift zusatz zusatzlich* zusaetzlich* weitere ajout* supplementaire* \
         adicion* anadid* agregad* acrescimo acrescid* aggiunt* abbuono recupero toevoeging toegevoegd erbij \
         bijtelling доб добав* добавлени* прибав* прибавлени* дополнительн*",
    ),
    (
        Word::From,
        "from starting starts since commencing ab von vom beginnend depuis des partir desde dal dalla dall partire \
         vanaf начиная",
    ),
    (Word::Start, "start beginning outset beginn anfang debut inicio principio comienzo inizio begin начала"),
    (Word::Throughout, "throughout durchgehend"),
    (Word::After, "after nach apres despues tras apos depois dopo na после"),
    (Word::Until, "until till bis jusqu jusque hasta ate fino tot до"),
    (Word::First, "first erste* premier* primer* primeir* prima primo prime primi eerste перв*"),
    (
        Word::Next,
        "next following subsequent nachste* naechste* suivant* siguiente* seguinte* successiv* volgende следующ*",
    ),
    (Word::Each, "per each every pro je jede* par chaque por cada ogni elke iedere кажд*"),
    (Word::In, "in"),
    (Word::Article, "a an ein eine einer einem einen un une una um uma een"),
    (Word::Without, "without ohne kein sans sin sem senza zonder geen без"),
    (Word::No, "no"),
    (Word::RussianS, "с со"),
    (Word::Plus, "plus with w mit zuzuglich zuzueglich zzgl sowie avec mas con mais com piu met плюс"),
    (Word::And, "and und et y e en и"),
    (
        Word::Then,
        "then followed thereafter afterwards finally dann danach anschliessend gefolgt puis ensuite suivi suivie \
         suivis suivies luego seguid* poi seguit* quindi daarna dan gevolgd vervolgens затем потом далее",
    ),
];

const FILLERS: &str = "the of for to by at on is are be will shall has have get gets given allowed allotted make complete us receives that which it time control \
    controls rate play player players side both clock mode onwards onward number nr n made played \
    repeating simple standard classical classic rapid blitz fide x p pp pppp i \
    der die das dem den fur fuer zum zur im bei wird werden zeit bedenkzeit spieler spielerin modus schnellschach \
    le la les l de du au aux pour temps cadence joueur joue rapide \
    el los las del al para tiempo ritmo juego jugador realizada rapido \
    o os as do da dos ao em tempo jogador pensante \
    il lo gli della delle dell alla di giocatore riflessione cadenza \
    het voor van door speler persoon tijd bedenktijd speeltempo \
    на за для по в время времени контроль игроку игрока участник* сделанныи блиц рапид";

const NUMBERS: [(u32, &str); 19] = [
    (1, "one eins uno один"),
    (2, "two zwei deux duas due twee два"),
    (3, "three"),
    (4, "four"),
    (5, "five"),
    (6, "six"),
    (7, "seven"),
    (8, "eight"),
    (9, "nine"),
    (10, "ten"),
    (12, "twelve"),
    (15, "fifteen"),
    (20, "twenty"),
    (30, "thirty"),
    (40, "forty"),
    (50, "fifty"),
    (60, "sixty"),
    (70, "seventy"),
    (90, "ninety"),
];

const ORDINAL_ENDINGS: &str = "st nd rd th ten te er re ere eme e o a ro ra ste de го ого и м";

pub fn word(typed: &str) -> Option<Word> {
    let known = WORDS.iter().find(|(_, spellings)| is_spelt_as(typed, spellings));
    known.map(|&(word, _)| word).or(is_spelt_as(typed, FILLERS).then_some(Word::Filler))
}

/// Splits two known words that were written as one, as happens in German or where a line break was lost.
pub fn compound(typed: &str) -> Option<[Word; 2]> {
    // Both parts must be long, because short words occur by chance inside many unknown ones. The exception
    // is a unit followed by a bonus, such as the `hd` of `2hd5`.
    let is_long = |part: &str| part.chars().count() >= 4;
    typed.char_indices().map(|(at, _)| typed.split_at(at)).find_map(|(first, second)| {
        let words = [word(first)?, word(second)?];
        let is_unit_and_bonus = matches!(words, [Word::Unit(_) | Word::M, Word::Bonus(_)]);
        (is_unit_and_bonus || is_long(first) && is_long(second)).then_some(words)
    })
}

pub fn number(typed: &str) -> Option<u32> {
    NUMBERS.iter().find(|(_, spellings)| is_spelt_as(typed, spellings)).map(|&(number, _)| number)
}

pub fn is_ordinal_ending(typed: &str) -> bool {
    is_spelt_as(typed, ORDINAL_ENDINGS)
}

fn is_spelt_as(typed: &str, spellings: &str) -> bool {
    /// A longer ending is more likely to be another word that has lost its space.
    const LONGEST_ENDING: usize = 5;
    spellings.split_ascii_whitespace().any(|known| match known.strip_suffix('*') {
        Some(stem) => typed.strip_prefix(stem).is_some_and(|ending| ending.chars().count() <= LONGEST_ENDING),
        None => typed == known,
    })
}
