//! Lays out the sheet of a team match, which both captains sign.

use shakmaty::Color;

use super::Fonts;
use super::canvas::{Area, BORDER, Canvas, FAINT, HAIRLINE, Pen, TINT};
use super::page::{CAPTION, GAP, PdfError, body_of, document, field};
use crate::game::{Paper, Player, Score};
use crate::text::{Label, or_blank};
use crate::tournament::{HalfPoints, Match, Summary};

const FIELD_HEIGHT: f32 = 26.0;
const ROW_HEIGHT: f32 = 24.0;
const ROWS_ON_A_PAGE: usize = 16;
const BOARD_WIDTH: f32 = 34.0;
const RESULT_WIDTH: f32 = 64.0;

/// Returns all that the sheet says, so that fonts can be found for it, and so that a change can be noticed.
pub fn match_text(of: &Match) -> String {
    let heading = of.heading();
    let labels = [&heading.event, &heading.section, &heading.site, &heading.round, &heading.arbiter];
    let row = |game: &Summary| {
        let ([first, second], result) = Row::of(of, game).into_parts();
        format!("{} {first} {second} {result}\n", game.heading.match_board.unwrap_or(game.heading.table))
    };
    let numbers = format!("{} {}\n", or_blank(heading.date), or_blank(of.number));
    let labels = labels.into_iter().chain(&of.sides).map(|label| format!("{label}\n"));
    labels.chain([numbers]).chain(of.games.iter().map(row)).collect()
}

pub fn match_pdf(of: &Match, edition: u32, paper: Paper, fonts: &Fonts) -> Result<Vec<u8>, PdfError> {
    let pages: Vec<_> = of.games.chunks(ROWS_ON_A_PAGE).collect();
    let title = format!("{} - {}", of.sides[0].or("?"), of.sides[1].or("?"));
    document(title, paper, fonts, pages.len(), |canvas, index| {
        let mut area = body_of(paper);
        let foot = area.cut_bottom(12.0);
        canvas.write(
            foot,
            CAPTION,
            &if edition > 1 {
                format!("Edition {edition}, which replaces any earlier sheet")
            } else {
                String::new()
            },
        );
        canvas.write(foot, CAPTION.right(), &format!("Page {} of {}", index + 1, pages.len()));
        draw_heading(canvas, &mut area, of);
        draw_games(canvas, &mut area, of, pages[index]);
        if index + 1 == pages.len() {
            draw_signatures(canvas, &mut area, of);
        }
    })
}

/// One game, with the first team's player on the left.
struct Row<'a> {
    players: [(&'a Player, Color); 2],
    score: Score,
}

impl<'a> Row<'a> {
    fn of(team_match: &Match, game: &'a Summary) -> Self {
        let first = team_match.first_sides_colour(game).unwrap_or(Color::White);
        let players = [first, !first].map(|color| (&game.heading.players[color], color));
        Self { players, score: game.score().unwrap_or(Score::Unfinished) }
    }

    /// Returns the text for each player, and the result from the left player's side.
    fn into_parts(self) -> ([String; 2], String) {
        let name = |(Player { title, name, rating, .. }, color): (&Player, Color)| {
            let rating = rating.map(|rating| format!(" ({rating})")).unwrap_or_default();
            format!("{} {title} {}{rating}", color.fold_wb('○', '●'), name.or("?")).replace("  ", " ")
        };
        let [left, right] = self.players.map(|(_, color)| match self.score {
            Score::Forfeit(present) => if present == Some(color) { "+" } else { "−" }.to_owned(),
            score => HalfPoints::of(score, color).to_string(),
        });
        (self.players.map(name), format!("{left} : {right}"))
    }
}

fn draw_heading(canvas: &mut Canvas, area: &mut Area, of: &Match) {
    let (heading, plain) = (of.heading(), Pen::new(9.5));
    let mut title = area.cut_top(34.0);
    let badge = title.cut_right(124.0);
    canvas.frame(badge, BORDER);
    canvas.write(badge, Pen::new(11.0).bold().centred(), "Match sheet");
    title.cut_right(GAP);
    canvas.write(title, Pen::new(18.0).bold(), heading.event.or("Team match"));
    area.cut_top(GAP);
    let mut row = area.cut_top(FIELD_HEIGHT);
    canvas.frame(row, BORDER);
    let date = heading.date.or(of.games[0].filing.as_ref().map(|filing| filing.began.date()));
    field(canvas, row.cut_right(62.0), "Match", plain, &or_blank(of.number));
    field(canvas, row.cut_right(62.0), "Round", plain, heading.round.as_str());
    field(canvas, row.cut_right(86.0), "Date", plain, &or_blank(date));
    if !heading.section.is_empty() {
        field(canvas, row.cut_right(120.0), "Section", plain, heading.section.as_str());
    }
    field(canvas, row, "Site", plain, heading.site.as_str());
    area.cut_top(GAP);
}

fn draw_games(canvas: &mut Canvas, area: &mut Area, of: &Match, games: &[Summary]) {
    let top = *area;
    let head = area.cut_top(1.4 * ROW_HEIGHT);
    canvas.fill(head, TINT);
    let teams = of.sides.each_ref().map(|team| team.or("?").to_owned());
    let score = of.score().points.map(|[first, second]| format!("{first} : {second}")).unwrap_or_default();
    draw_row(canvas, head, Pen::new(12.0).bold(), "", &teams, &score);
    for game in games {
        let (players, result) = Row::of(of, game).into_parts();
        let board = game.heading.match_board.unwrap_or(game.heading.table).to_string();
        draw_row(canvas, area.cut_top(ROW_HEIGHT), Pen::new(10.0), &board, &players, &result);
    }
    canvas.frame(Area { height: area.y - top.y, ..top }, BORDER);
    canvas.write(
        area.cut_top(14.0),
        Pen::new(7.0).grey(FAINT),
        "○ had White, and ● had Black. + and − mark a forfeit.",
    );
}

fn draw_row(canvas: &mut Canvas, mut row: Area, pen: Pen, board: &str, sides: &[String; 2], result: &str) {
    let number = row.cut_left(BOARD_WIDTH);
    let left = row.cut_left((row.width - RESULT_WIDTH) / 2.0);
    let middle = row.cut_left(RESULT_WIDTH);
    let cells = [
        (number, pen.centred(), board),
        (left, pen, &sides[0]),
        (middle, pen.bold().centred(), result),
        (row, pen, &sides[1]),
    ];
    for (cell, pen, text) in cells {
        canvas.frame(cell, HAIRLINE);
        canvas.write(cell.inset(5.0, 2.0), pen, text);
    }
}

fn draw_signatures(canvas: &mut Canvas, area: &mut Area, of: &Match) {
    area.cut_top(2.0 * GAP);
    let block = area.cut_top(110.0);
    let mut rest = block;
    let mut captains = rest.cut_top(block.height / 2.0);
    let caption = |team: &Label| format!("Captain of {}", team.or("the team"));
    field(canvas, captains.cut_left(block.width / 2.0), &caption(&of.sides[0]), CAPTION, "");
    field(canvas, captains, &caption(&of.sides[1]), CAPTION, "");
    field(canvas, rest, format!("Arbiter {}", of.heading().arbiter).trim(), CAPTION, "");
    canvas.frame(block, BORDER);
}
