//! Writes a game in PGN's export format.

use shakmaty::{Chess, Color, Position};

use crate::clock::TimeControl;
use crate::game::{Game, Ply, Rating, RuleSet, Score, Termination, Variant, fen};
use crate::text::{or_blank, player};
use crate::time::ClockTime;

const LINE_WIDTH: usize = 79;

/// PGN requires seven tags, which come first and in a fixed order. The others are sorted by name.
const REQUIRED_TAGS: usize = 7;

type Tags = Vec<(String, String)>;

pub fn pgn(game: &Game) -> String {
    write(tags(game), &movetext(game, game.plies().len()))
}

/// Writes a game for other programs to import. They warn if a game ends in a mate or stalemate that
/// contradicts its result, as it can after an arbiter's decision. Such a last move is therefore written as
/// a comment.
pub fn for_export(game: &Game) -> String {
    let (position, unbroken) = (game.position(), game.record().breaks().is_empty());
    let overruled = position.legal_moves().is_empty() && position.outcome().as_str() != result(game.score());
    let Some(last) = game.plies().last().filter(|_| overruled && unbroken) else {
        return pgn(game);
    };
    let mut words = movetext(game, game.plies().len() - 1);
    words.insert(words.len() - 1, format!("{{{} was played, and does not decide the result}}", last.label()));
    write(tags(game), &words)
}

/// Joins the tags and the moves. The text ends with an empty line, because otherwise some programs lose the
/// tags of a game that is appended to it.
pub(super) fn write(mut tags: Tags, movetext: &[String]) -> String {
    tags[REQUIRED_TAGS..].sort();
    let tag = |(name, value): (String, String)| {
        format!("[{name} \"{}\"]\n", value.replace('\\', "\\\\").replace('"', "\\\""))
    };
    tags.into_iter().map(tag).chain(["\n".to_owned(), wrapped(movetext), "\n".to_owned()]).collect()
}

pub(super) fn tags(game: &Game) -> Tags {
    let (heading, filing) = (game.heading(), game.opening().filing.as_ref());
    let round = match heading.round.as_str() {
        "" => "?".to_owned(),
        round if round.contains('.') => round.to_owned(),
        round => format!("{round}.{}", heading.table),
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

    add("Board", &heading.table);
    if !heading.section.is_empty() {
        add("Section", &heading.section);
    }
    let control = &game.rules().time_control;
    // A game that a DGT clock timed did have a control, even if boardkeeper was told of none.
    let is_unknown = game.rules().follows_dgt_clock() && *control == TimeControl::untimed();
    add("TimeControl", &control.pgn_tag().filter(|_| !is_unknown).unwrap_or_else(|| "?".to_owned()));
    if control.pgn_tag().is_none() {
        add("ClockSetting", control);
    }
    add("Termination", &termination(game.ending().map(|ending| ending.termination)));
    for color in Color::ALL {
        let seat = &heading.players[color];
        // An Elo tag must be a plain number, so the marks of a US rating go in PGN's tag for those.
        let is_american =
            |rating: &Rating| rating.provisional.is_some() || game.rules().rule_set == RuleSet::UsChess;
        let (rating, us_rating) =
            (or_blank(seat.rating.map(|rating| rating.points)), or_blank(seat.rating.filter(is_american)));
        let known = [
            ("Elo", rating.as_str()),
            ("Title", seat.title.as_str()),
            ("FideId", seat.fide_id.as_str()),
            ("USCF", us_rating.as_str()),
            ("USCFId", seat.us_id.as_str()),
            ("Team", seat.team.as_str()),
        ];
        for (name, value) in known.into_iter().filter(|(_, value)| !value.is_empty()) {
            add(&format!("{}{name}", player(color)), &value);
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
    tags
}

/// Returns the nearest of the four results that PGN allows. If that is not the actual result, the
/// `OfficialResult` tag gives the actual one.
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
        Some(Termination::IllegalMove) => "rules infraction",
        Some(Termination::Arbiter) => "adjudication",
        Some(Termination::Forfeit) => "abandoned",
        Some(_) => "normal",
    }
}

/// Returns the first `shown` half-moves and the result, in pieces between which a line may be broken.
pub(super) fn movetext(game: &Game, shown: usize) -> Vec<String> {
    let (plies, breaks) = (&game.plies()[..shown], game.record().breaks());
    let breaks = &breaks[..breaks.partition_point(|gap| gap.after_plies <= shown)];
    let unbroken = breaks.first().map_or(plies.len(), |gap| gap.after_plies);
    let (mut words, mut needs_number) = (Vec::new(), true);
    for ply in &plies[..unbroken] {
        words.push(if needs_number || ply.number.color.is_white() {
            format!("{} {}", ply.number, ply.san)
        } else {
            ply.san.to_string()
        });
        let comments = comments_on(ply).map(|remark| format!("{{{remark}}}")).collect::<Vec<_>>();
        needs_number = !comments.is_empty();
        words.extend(comments);
    }
    // Where the arbiter accepted a position that no legal move led to, other programs could not follow the
    // game any further. The rest of it is therefore written as comments.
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
            words.extend(ply.offered.then(|| "(offer)".to_owned()));
            words.extend(ply.clock().map(|left| format!("({:#})", ClockTime(left))));
        }
        words.push("}".to_owned());
    }
    if let Some(winner) = game.score().armageddon_winner().filter(|_| game.rules().armageddon) {
        words.push(format!("{{{} wins the Armageddon}}", player(winner)));
    }
    words.push(result(game.score()).to_owned());
    words
}

fn comments_on(ply: &Ply) -> impl Iterator<Item = String> {
    let offer = ply.offered.then(|| "=?".to_owned());
    offer.into_iter().chain(ply.clock().map(|left| format!("[%clk {:#}]", ClockTime(left))))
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
