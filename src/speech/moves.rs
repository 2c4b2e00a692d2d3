//! Puts a move into words that a speech synthesiser pronounces correctly.

use shakmaty::san::{San, SanPlus, Suffix};
use shakmaty::{CastlingSide, File, Role};

use crate::text::role_name;

/// These are the names in FIDE's guidelines for play with blind and visually impaired players.
const FILE_NAMES: [&str; 8] = ["Anna", "Bella", "Cesar", "David", "Eva", "Felix", "Gustav", "Hector"];

pub fn in_words(SanPlus { san, suffix }: SanPlus, file_names: bool) -> String {
    // A synthesiser would read a lone "a" as the article. A capital followed by a hyphen is read as a
    // letter.
    let name = |file: File| {
        if file_names { FILE_NAMES[usize::from(file)].to_owned() } else { format!("{}-", file.upper_char()) }
    };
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
}
