//! Recognises the names of PGN tags and the headings of columns, in English, German, French, Spanish,
//! Portuguese, Italian, Dutch and Russian.
//!
//! Headings are compared after `text::folded`, so the words here are in lower case and have no accents.

use shakmaty::Color;

use super::field::Field;
use crate::text::{folded, is_among};

#[derive(Clone, Copy)]
pub enum Meaning {
    Is(Field),
    /// The heading names a player's field but not the player, as `Rating` does.
    OfEitherPlayer(fn(Color) -> Field),
}

/// The player that the `B` in a heading such as `Elo B` stands for. In English it is Black, but in a file
/// that has a heading such as `Blancs` or `Bianco` it is White.
#[derive(Clone, Copy)]
pub struct OwnerOfB(pub Color);

const ROUND: &str = "round rd rnd runde ronde ronda rodada turno тур раунд";
const MATCH: &str = "match wettkampf begegnung rencontre encuentro encontro incontro wedstrijd матч";
const NUMBER: [&str; 8] = ["number", "nummer", "numero", "номер", "num", "no", "nr", "n"];

/// The fields whose heading may include a word for "number", as `Board No.` does.
const NUMBERED: [(Field, &str); 4] = [
    (
        Field::Board,
        "board bo bd brd brett br ech echiquier tablero tabuleiro scacchiera scacch sc bord доска доски",
    ),
    (Field::Table, "table tisch mesa tab tavolo tafel стол стола"),
    (Field::Round, ROUND),
    (Field::Match, MATCH),
];

const OF_THE_GAME: [(Field, &str); 6] = [
    (Field::Section, "section sektion seccion seccao secao sezione sectie секция"),
    (Field::Event, "event tournament turnier veranstaltung tournoi torneo torneio evento toernooi турнир"),
    (Field::Site, "site spielort austragungsort lieu lugar luogo locatie местопроведения"),
    (
        Field::TimeControl,
        "timecontrol tc rateofplay bedenkzeit zeitkontrolle cadence ritmo ritmojuego ritmojogo controltiempo \
         controletempo controlotempo cadenza tempogioco temporiflessione speeltempo bedenktijd контроль \
         контрольвремени",
    ),
    (Field::Variant, "variant"),
    (Field::Fen, "fen"),
];

const B_IS_FOR_WHITE: &str = "blancs blanc blanches blancas blanco brancas branco bianco bianchi";
const COLOURS: [(Color, &str); 3] = [
    (Color::White, "white weiss wit белые белых белыми белыи"),
    (Color::White, B_IS_FOR_WHITE),
    (
        Color::Black,
        "black schwarz noirs noir noires negras negro pretas preto nero neri zwart черные черных черными черныи",
    ),
];

type OfAPlayer = fn(Color) -> Field;

const OF_A_PLAYER: [(OfAPlayer, &str); 8] = [
    (
        Field::Name,
        "name player playername spieler teilnehmer nom joueur nomprenom nombre jugador nome jogador giocatore naam \
         speler имя фио фамилия фамилияимя игрок участник",
    ),
    (Field::Rating, "rating elo rtg uscf uscfrating uschessrating usrating cote реитинг реит эло"),
    (Field::Title, "title titel titre titulo titolo звание титул"),
    (Field::FideId, "fideid idfide кодfide fideкод кодфиде"),
    (Field::UsId, "uscfid iduscf uschessid usid"),
    (Field::Id, "id"),
    (
        Field::Team,
        "team club verein mannschaft equipe equipo equipa clube squadra circolo vereniging команда клуб",
    ),
    (Field::Email, "email mail emailaddress mailaddress courriel correo correoelectronico почта"),
];

/// These words are ignored in headings such as `Elo des Blancs` and `Ritmo de juego`.
const LINKING_WORDS: &str = "de des du del das do di la las los con com avec mit met piezas pecas";

/// Returns what a heading means, if it is known. Letter case, accents, spaces and punctuation make no
/// difference.
pub fn meaning(heading: &str, owner_of_b: OwnerOfB) -> Option<Meaning> {
    const LONGEST: usize = 200;
    if heading.len() > LONGEST {
        return None;
    }
    let heading = folded(heading).replace("'s", "").replace("’s", "").replace(['º', '°'], "");
    let words = heading.split(|c: char| !c.is_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty() && !is_among(word, LINKING_WORDS)).collect();
    let name = words.concat();
    let without_number = NUMBER.iter().filter_map(|word| name.strip_suffix(word).or(name.strip_prefix(word)));
    let numbered = [name.as_str()].into_iter().chain(without_number).find_map(|name| find(&NUMBERED, name));
    let field = numbered.or_else(|| find(&OF_THE_GAME, &name)).or_else(|| of_a_colour(&name));
    let field = field.or_else(|| with_an_initial(&words, owner_of_b));
    field.map(Meaning::Is).or_else(|| find(&OF_A_PLAYER, &name).map(Meaning::OfEitherPlayer))
}

pub fn is_round_word(word: &str) -> bool {
    word == "r" || is_among(word, ROUND)
}

pub fn names_a_match(text: &str) -> bool {
    folded(text).split(|c: char| !c.is_alphabetic()).any(|word| is_among(word, MATCH))
}

impl OwnerOfB {
    pub const IN_ENGLISH: Self = Self(Color::Black);

    pub fn in_header(header: &[String]) -> Self {
        let says_so = |heading: &String| {
            folded(heading).split(|c: char| !c.is_alphabetic()).any(|word| is_among(word, B_IS_FOR_WHITE))
        };
        Self(Color::from_white(header.iter().any(says_so)))
    }
}

fn find<T: Copy>(table: &[(T, &str)], name: &str) -> Option<T> {
    table.iter().find(|(_, spellings)| is_among(name, spellings)).map(|&(found, _)| found)
}

/// Recognises a heading that spells out the colour, such as `white`, `whiteelo` or `elowhite`.
fn of_a_colour(name: &str) -> Option<Field> {
    let mut words = COLOURS
        .into_iter()
        .flat_map(|(color, words)| words.split_whitespace().map(move |word| (word, color)));
    words.find_map(|(word, color)| match name.strip_prefix(word).or(name.strip_suffix(word))? {
        "" => Some(Field::Name(color)),
        rest => Some(find(&OF_A_PLAYER, rest)?(color)),
    })
}

/// Recognises a heading that gives the colour by its initial, such as `WElo` or `Elo N`. An initial alone
/// is not recognised, because a column called `W` is just as likely to count wins.
fn with_an_initial(words: &[&str], OwnerOfB(owner_of_b): OwnerOfB) -> Option<Field> {
    let name = words.concat();
    let joined = [("w", Color::White), ("b", owner_of_b)].into_iter().find_map(|(initial, color)| {
        Some(find(&OF_A_PLAYER, name.strip_prefix(initial).or(name.strip_suffix(initial))?)?(color))
    });
    // These initials count only as separate words. Otherwise `Ratings` would be read as `Rating S`, which
    // is Black's rating in German.
    let apart = |initial: &str, others: &[&str]| {
        let color = match initial {
            "б" => Color::White,
            "s" | "z" | "ч" => Color::Black,
            "n" | "p" if owner_of_b == Color::White => Color::Black,
            _ => return None,
        };
        Some(find(&OF_A_PLAYER, &others.concat())?(color))
    };
    joined
        .or_else(|| words.split_last().and_then(|(initial, others)| apart(initial, others)))
        .or_else(|| words.split_first().and_then(|(initial, others)| apart(initial, others)))
}
