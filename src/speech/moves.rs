//! Puts a move into words that a speech synthesiser pronounces correctly, and reads such words.

use shakmaty::san::{San, SanPlus, Suffix};
use shakmaty::{Board, CastlingSide, Color, File, Role, Square};

use crate::text::{folded, listed, player, role_name};

/// These are the names in FIDE's guidelines for play with blind and visually impaired players.
const FILE_NAMES: [&str; 8] = ["Anna", "Bella", "Cesar", "David", "Eva", "Felix", "Gustav", "Hector"];

pub fn in_words(SanPlus { san, suffix }: SanPlus, file_names: bool) -> String {
    let name = |file| file_in_words(file, file_names);
    let mut words: Vec<String> = Vec::new();
    match san {
        San::Normal { role, file, rank, capture, to, promotion } => {
            words.push(role_name(role).to_owned());
            words.extend(file.map(name).into_iter().chain(rank.map(|rank| rank.to_string())));
            words.push(if capture { "takes" } else { "to" }.to_owned());
            words.extend([name(to.file()), to.rank().to_string()]);
            words.extend(promotion.map(|role: Role| format!("promotes to {}", role_name(role))));
        }
        San::Castle(CastlingSide::KingSide) => words.push("castles kingside".to_owned()),
        San::Castle(CastlingSide::QueenSide) => words.push("castles queenside".to_owned()),
        San::Put { .. } | San::Null => {}
    }
    let suffix = suffix.map_or("", |suffix| if suffix == Suffix::Check { ", check" } else { ", checkmate" });
    words.join(" ") + suffix
}

/// A synthesiser would read a lone "a" as the article. A capital followed by a hyphen is read as a letter.
fn file_in_words(file: File, file_names: bool) -> String {
    if file_names { FILE_NAMES[usize::from(file)].to_owned() } else { format!("{}-", file.upper_char()) }
}

/// Returns a sentence for each side, which says where its pieces stand. `square` names one square.
fn position_with(board: &Board, square: impl Fn(Square) -> String) -> [String; 2] {
    Color::ALL.map(|color| {
        let of_role = |role: Role| {
            let mut squares = Vec::from_iter(board.by_piece(role.of(color)));
            squares.sort_by_key(|square| square.coords());
            let plural = if squares.len() > 1 { "s" } else { "" };
            let names: Vec<_> = squares.into_iter().map(&square).collect();
            (!names.is_empty()).then(|| format!("{}{plural} on {}", role_name(role), listed(&names)))
        };
        format!(
            "{}: {}.",
            player(color),
            Role::ALL.into_iter().rev().filter_map(of_role).collect::<Vec<_>>().join("; ")
        )
    })
}

pub fn position_in_writing(board: &Board) -> [String; 2] {
    position_with(board, |square| square.to_string())
}

pub fn position_in_words(board: &Board, file_names: bool) -> [String; 2] {
    position_with(board, |square| format!("{} {}", file_in_words(square.file(), file_names), square.rank()))
}

/// Turns a move as it is spoken, such as `knight takes Felix 3`, into notation. Anything else is kept as it
/// was typed, without its spaces.
pub fn from_words(typed: &str) -> String {
    const OTHER_SPELLINGS: [(&str, &str); 5] =
        [("caesar", "c"), ("casar", "c"), ("ceasar", "c"), ("hektor", "h"), ("gustaf", "g")];
    const RANKS: [&str; 8] = ["one", "two", "three", "four", "five", "six", "seven", "eight"];
    let notation = |word: &str| {
        let plain = folded(word);
        let file = File::ALL.into_iter().zip(FILE_NAMES).find(|(_, name)| name.eq_ignore_ascii_case(&plain));
        let rank = (1..).zip(RANKS).find(|(_, name)| *name == plain);
        let role = Role::ALL.into_iter().find(|&role| role != Role::Pawn && role_name(role) == plain);
        let other = OTHER_SPELLINGS.into_iter().find(|(spelling, _)| *spelling == plain);
        let known = match plain.as_str() {
            "pawn" | "to" | "promotes" | "check" | "checkmate" | "castles" => Some(""),
            "takes" => Some("x"),
            "kingside" => Some("O-O"),
            "queenside" => Some("O-O-O"),
            _ => other.map(|(_, file)| file),
        };
        let named = file.map(|(file, _)| file.to_string()).or(rank.map(|(rank, _)| rank.to_string()));
        named
            .or(role.map(|role| role.upper_char().to_string()))
            .unwrap_or_else(|| known.unwrap_or(word).to_owned())
    };
    // A name may have its rank right after it, as in `Felix3`.
    let words = typed.split([' ', ',']).flat_map(|word| {
        <[_; 2]>::from(word.split_at(word.find(|c: char| !c.is_alphabetic()).unwrap_or(word.len())))
    });
    words.map(notation).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moves_become_words() {
        let cases = [
            ("a4", false, "pawn to A- 4"),
            ("Nbxd7+", true, "knight Bella takes David 7, check"),
            ("R1h3", true, "rook 1 to Hector 3"),
            ("exf8=Q#", true, "pawn Eva takes Felix 8 promotes to queen, checkmate"),
            ("O-O-O", false, "castles queenside"),
        ];
        for (san, file_names, words) in cases {
            assert_eq!(in_words(san.parse().unwrap(), file_names), words);
        }
    }

    #[test]
    fn words_become_moves() {
        let cases = [
            ("Felix 3", "f3"),
            ("N felix3", "Nf3"),
            ("Eva two Eva four", "e2e4"),
            ("knight Bella takes Cäsar 7, check", "Nbxc7"),
            ("pawn Eva takes Felix 8 promotes to queen", "exf8Q"),
            ("castles queenside", "O-O-O"),
            ("Bb4+", "Bb4+"),
        ];
        for (words, notation) in cases {
            assert_eq!(from_words(words), notation);
        }
    }
}
