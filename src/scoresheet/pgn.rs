//! PGN in its export format.

use shakmaty::{Chess, Color};

use crate::game::{Game, Ply, Score, Termination, Variant, fen};
use crate::text::player;
use crate::time::Face;

const LINE_WIDTH: usize = 79;

pub fn pgn(game: &Game) -> String {
    let tag = |(name, value): (String, String)| {
        format!("[{name} \"{}\"]\n", value.replace('\\', "\\\\").replace('"', "\\\""))
    };
    tags(game).into_iter().map(tag).chain(["\n".to_owned(), wrapped(&movetext(game))]).collect()
}

fn tags(game: &Game) -> Vec<(String, String)> {
    let (heading, filing) = (game.heading(), game.opening().filing.as_ref());
    let round = match heading.round.as_str() {
        "" => "?".to_owned(),
        round if round.contains('.') => round.to_owned(),
        round => format!("{round}.{}", heading.board),
    };
    let mut tags = Vec::new();
    let mut add = |name: &str, value: &dyn ToString| tags.push((name.to_owned(), value.to_string()));
    add("Event", &heading.event.or("?"));
    add("Site", &heading.site.or("?"));
    add("Date", &game.date().map_or("????.??.??".to_owned(), |date| date.strftime("%Y.%m.%d").to_string()));
    add("Round", &round);
    for color in Color::ALL {
        add(player(color), &heading.players[color].name.or("?"));
    }
    add("Result", &result(game.score()));
    let roster = 7;

    add("Board", &heading.board);
    let control = &game.rules().time_control;
    add("TimeControl", &control.pgn_tag().unwrap_or_else(|| "?".to_owned()));
    if control.pgn_tag().is_none() {
        add("ClockSetting", control);
    }
    add("Termination", &termination(game.ending().map(|ending| ending.termination)));
    for color in Color::ALL {
        if let Some(rating) = heading.players[color].rating {
            add(&format!("{}Elo", player(color)), &rating);
        }
    }
    if let Some(filing) = filing {
        add("GameId", &filing.id);
    }
    if let Some(ending) = game.ending() {
        add("Ending", &ending.termination.as_str());
        if result(ending.score) != ending.score.as_str() {
            add("OfficialResult", &ending.score);
        }
        if !ending.reason.is_empty() {
            add("Reason", &ending.reason);
        }
    }
    let chess960 = game.rules().variant == Variant::Chess960;
    if chess960 {
        add("Variant", &"Chess960");
    }
    if chess960 || fen(game.record().start()) != fen(&Chess::default()) {
        add("SetUp", &1);
        add("FEN", &fen(game.record().start()));
    }
    tags[roster..].sort();
    tags
}

/// PGN knows four results. For the others, `OfficialResult` has the arbiter's own.
fn result(score: Score) -> &'static str {
    match score {
        Score::Win(_) | Score::Draw => score.as_str(),
        Score::Forfeit(Some(present)) => Score::Win(present).as_str(),
        Score::BothLose | Score::HalfTo(_) | Score::Forfeit(None) | Score::Unfinished => "*",
    }
}

fn termination(termination: Option<Termination>) -> &'static str {
    match termination {
        None | Some(Termination::Unfinished) => "unterminated",
        Some(Termination::Time) => "time forfeit",
        Some(Termination::Arbiter) => "adjudication",
        Some(Termination::Forfeit) => "abandoned",
        Some(_) => "normal",
    }
}

fn movetext(game: &Game) -> Vec<String> {
    let (plies, breaks) = (game.plies(), game.record().breaks());
    let unbroken = breaks.first().map_or(plies.len(), |gap| gap.after_plies);
    let (mut words, mut needs_number) = (Vec::new(), true);
    for ply in &plies[..unbroken] {
        words.push(if needs_number || ply.number.color.is_white() {
            format!("{} {}", ply.number, ply.san)
        } else {
            ply.san.to_string()
        });
        let comments = remarks(ply).map(|remark| format!("{{{remark}}}")).collect::<Vec<_>>();
        needs_number = !comments.is_empty();
        words.extend(comments);
    }
    // No reader would follow the game across a break, so what comes after one is a comment.
    for (index, gap) in breaks.iter().enumerate() {
        let until = breaks.get(index + 1).map_or(plies.len(), |next| next.after_plies);
        words.extend(
            "{The arbiter accepted the position"
                .split(' ')
                .chain(fen(&gap.position).split(' '))
                .map(str::to_owned),
        );
        for ply in &plies[gap.after_plies..until] {
            words.push(ply.label());
            words.extend(ply.after.offered.then(|| "(offer)".to_owned()));
            words.extend(ply.clock().map(|left| format!("({:#})", Face(left))));
        }
        words.push("}".to_owned());
    }
    words.push(result(game.score()).to_owned());
    words
}

fn remarks(ply: &Ply) -> impl Iterator<Item = String> {
    let offer = ply.after.offered.then(|| "=?".to_owned());
    offer.into_iter().chain(ply.clock().map(|left| format!("[%clk {:#}]", Face(left))))
}

fn wrapped(words: &[String]) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        match lines.last_mut() {
            Some(line) if line.len() + 1 + word.len() <= LINE_WIDTH => line.extend([" ", word]),
            _ => lines.push(word.clone()),
        }
    }
    lines.join("\n") + "\n"
}
