//! Lays out the printed scoresheet: what goes on which page, and where. Lengths are in points.

use shakmaty::{Chess, Color, Position};

use super::canvas::{Area, BORDER, Canvas, FAINT, HAIRLINE, INK, PAPER, Pen, TINT, wrap};
use super::moves::{Row, offer_mark, rows};
use super::page::{CAPTION, GAP, PdfError, body_of, document, field};
use super::{Fonts, diagram};
use crate::game::{Game, Medium, Ply, Recipient, Style, Variant, fen};
use crate::text::{Label, capitalised, listed, or_blank, player};
use crate::time::ClockTime;

const TITLE_HEIGHT: f32 = 34.0;
const FIELD_HEIGHT: f32 = 26.0;
const HEADING_HEIGHT: f32 = TITLE_HEIGHT + 4.0 * FIELD_HEIGHT + 2.0 * GAP;
const COLUMNS: usize = 3;
const COLUMN_HEAD_HEIGHT: f32 = 13.0;
const ROW_HEIGHT: f32 = 17.5;
const NUMBER_WIDTH: f32 = 19.0;
/// Three columns of this many rows hold sixty moves, and leave room for the result below them.
const ROWS_ABOVE_RESULT: u8 = 20;
/// In a long game, the pages before the result can have this many rows.
const ROWS_ON_A_FULL_PAGE: u8 = 30;
const RESULT_HEIGHT: f32 = 146.0;
const NOTE_HEIGHT: f32 = 9.5;
const NOTE_TIME_WIDTH: f32 = 42.0;
const FOOTER_HEIGHT: f32 = 12.0;

const NOTE: Pen = Pen::new(7.5);

/// Returns all the text on the sheet that users typed, so that fonts can be found for its characters.
pub fn users_text(game: &Game) -> String {
    let heading = game.heading();
    let labels = [
        &heading.event,
        &heading.section,
        &heading.site,
        &heading.round,
        &heading.arbiter,
        &heading.players.white.name,
        &heading.players.black.name,
        &heading.players.white.title,
        &heading.players.black.title,
        &heading.players.white.team,
        &heading.players.black.team,
        &heading.players.white.us_id,
        &heading.players.black.us_id,
    ];
    labels
        .map(Label::as_str)
        .into_iter()
        .chain(game.actions().iter().map(|action| action.text.as_str()))
        .collect()
}

pub fn pdf(game: &Game, recipient: Recipient, style: Style, fonts: &Fonts) -> Result<Vec<u8>, PdfError> {
    let body = body_of(style.paper);
    let sheet = Sheet { game, recipient, style };
    let (rows, notes) = (rows(game), sheet.notes(fonts, body.width - NOTE_TIME_WIDTH));
    let pages = paginate(&rows, &notes, body.height - HEADING_HEIGHT - FOOTER_HEIGHT);

    let names = game.heading().players.as_ref().map(|player| player.name.or("?"));
    let title = format!("{} - {}, {}", names.white, names.black, recipient.title());
    document(title, style.paper, fonts, pages.len(), |canvas, index| {
        sheet.draw(canvas, body, &pages[index], (index + 1, pages.len()));
    })
}

/// One printed line of the incidents and corrections on the organizer's copy. If an entry takes several
/// lines, only the first has a time.
struct Note {
    time: String,
    text: String,
}

#[derive(Default)]
struct Page<'a> {
    /// The moves on this page, and the number of rows in each column.
    moves: Option<(&'a [Row<'a>], u8)>,
    result: bool,
    notes: &'a [Note],
}

fn grid_height(rows: u8) -> f32 {
    COLUMN_HEAD_HEIGHT + f32::from(rows) * ROW_HEIGHT + GAP
}

fn paginate<'a>(mut rows: &'a [Row<'a>], mut notes: &'a [Note], room: f32) -> Vec<Page<'a>> {
    let holds = |height: u8| COLUMNS * usize::from(height);
    let mut pages = Vec::new();
    while rows.len() > holds(ROWS_ABOVE_RESULT) {
        // If a full page would take all the remaining moves, a shorter one is used, so that the signatures
        // are never on a page without moves.
        let height =
            if rows.len() > holds(ROWS_ON_A_FULL_PAGE) { ROWS_ON_A_FULL_PAGE } else { ROWS_ABOVE_RESULT };
        let (these, rest) = rows.split_at(holds(height));
        pages.push(Page { moves: Some((these, height)), ..Page::default() });
        rows = rest;
    }
    let mut page = Page { moves: Some((rows, ROWS_ABOVE_RESULT)), result: true, notes: &[] };
    let mut free = room - grid_height(ROWS_ABOVE_RESULT) - RESULT_HEIGHT - GAP;
    loop {
        let lines = (2u8..=u8::MAX).take_while(|&lines| f32::from(lines) * NOTE_HEIGHT <= free).count();
        (page.notes, notes) = notes.split_at(lines.min(notes.len()));
        pages.push(std::mem::take(&mut page));
        if notes.is_empty() {
            return pages;
        }
        free = room;
    }
}

struct Sheet<'a> {
    game: &'a Game,
    recipient: Recipient,
    style: Style,
}

impl Sheet<'_> {
    fn draw(&self, canvas: &mut Canvas, mut area: Area, page: &Page, (number, of): (usize, usize)) {
        let foot = area.cut_bottom(FOOTER_HEIGHT);
        canvas.write(foot, CAPTION, &self.footer_text());
        canvas.write(foot, CAPTION.right(), &format!("Page {number} of {of}"));
        self.draw_heading(canvas, area.cut_top(HEADING_HEIGHT));
        if let Some((rows, height)) = page.moves {
            self.draw_moves(canvas, area.cut_top(grid_height(height)), rows, height);
        }
        if page.result {
            self.draw_result(canvas, area.cut_top(RESULT_HEIGHT));
            area.cut_top(GAP);
        }
        if !page.notes.is_empty() {
            canvas.write(area.cut_top(NOTE_HEIGHT), NOTE.bold(), "Incidents and corrections");
        }
        for note in page.notes {
            let mut line = area.cut_top(NOTE_HEIGHT);
            canvas.write(line.cut_left(NOTE_TIME_WIDTH), NOTE.grey(FAINT), &note.time);
            canvas.write(line, NOTE, &note.text);
        }
    }

    fn draw_heading(&self, canvas: &mut Canvas, mut area: Area) {
        let (heading, control) = (self.game.heading(), &self.game.rules().time_control);
        let mut title = area.cut_top(TITLE_HEIGHT);
        let mut badge = title.cut_right(124.0);
        canvas.frame(badge, BORDER);
        if self.game.is_corrected() {
            let band = badge.cut_bottom(13.0);
            canvas.fill(band, INK);
            canvas.write(band, Pen::new(7.5).bold().grey(PAPER).centred(), "Corrected sheet");
        }
        canvas.write(badge, Pen::new(11.0).bold().centred(), self.recipient.title());
        title.cut_right(GAP);
        canvas.write(title, Pen::new(18.0).bold(), heading.event.or("Scoresheet"));
        area.cut_top(GAP);

        area.cut_bottom(GAP);
        let (block, plain) = (area, Pen::new(9.5));
        let mut row = area.cut_top(FIELD_HEIGHT);
        for (caption, width, value) in self.place().into_iter().rev() {
            field(canvas, row.cut_right(width), caption, plain, &value);
        }
        field(canvas, row, "Site", plain, heading.site.as_str());
        let mut row = area.cut_top(FIELD_HEIGHT);
        let arbiter = row.cut_right(210.0);
        field(canvas, row, "Time control", plain, &capitalised(&control.in_words()));
        field(canvas, arbiter, self.official(), plain, heading.arbiter.as_str());
        for color in Color::ALL {
            let (mut row, seat) = (area.cut_top(FIELD_HEIGHT), &heading.players[color]);
            let rating = row.cut_right(62.0);
            if heading.players.iter().any(|seat| !seat.team.is_empty()) {
                field(canvas, row.cut_right(148.0), "Team", plain, seat.team.as_str());
            }
            if heading.players.iter().any(|seat| !seat.us_id.is_empty()) {
                field(canvas, row.cut_right(62.0), "US Chess id", plain, seat.us_id.as_str());
            }
            let name = format!("{} {}", seat.title, seat.name);
            field(canvas, row, player(color), Pen::new(12.0).bold(), name.trim());
            field(canvas, rating, "Rating", plain, &or_blank(seat.rating));
        }
        canvas.frame(block, BORDER);
    }

    /// Returns the caption, the width and the value of each field that says when and where the game was played.
    fn place(&self) -> Vec<(&'static str, f32, String)> {
        let (heading, board) = (self.game.heading(), self.game.board());
        // An edit of the number is a correction of the board, unless the game was given a table of its own.
        let has_table = self.game.opening().setup.heading.table != board || !heading.section.is_empty();
        let in_match = heading.match_number.zip(heading.match_board);
        let fields = [
            (!heading.section.is_empty()).then(|| ("Section", 96.0, heading.section.to_string())),
            Some(("Date", 86.0, or_blank(self.game.date()))),
            in_match.map(|(number, board)| ("Match and board", 62.0, format!("{number}.{board}"))),
            Some(("Round", 62.0, heading.round.to_string())),
            Some((if has_table { "Table" } else { "Board" }, 62.0, heading.table.to_string())),
        ];
        fields.into_iter().flatten().collect()
    }

    fn draw_moves(&self, canvas: &mut Canvas, mut area: Area, rows: &[Row], height: u8) {
        area.cut_bottom(GAP);
        let width = (area.width - GAP) / 3.0;
        let mut rows = rows.iter();
        let mut next_number = self.game.record().start().fullmoves().get();
        for _ in 0..COLUMNS {
            let block = area.cut_left(width);
            area.cut_left(GAP / 2.0);
            let mut column = block;
            let head = column.cut_top(COLUMN_HEAD_HEIGHT);
            canvas.fill(head, TINT);
            canvas.fill(Area { width: NUMBER_WIDTH, ..column }, TINT);
            for (color, cell) in Color::ALL.into_iter().zip(cells(head).1) {
                canvas.write(cell, Pen::new(7.0).bold().centred(), player(color));
            }
            for _ in 0..height {
                let (line, row) = (column.cut_top(ROW_HEIGHT), rows.next());
                if let Some(Row::Move { number, .. }) = row {
                    next_number = *number;
                }
                if let Some(Row::Break(_)) = row {
                    canvas.fill(line, INK);
                    canvas.write(
                        line.inset(3.0, 0.0),
                        Pen::new(7.0).bold().grey(PAPER).centred(),
                        "Break: arbiter accepted the board",
                    );
                } else {
                    self.draw_row(canvas, line, next_number, row);
                    next_number = next_number.saturating_add(1);
                }
            }
            canvas.frame(block, BORDER);
        }
    }

    fn draw_row(&self, canvas: &mut Canvas, line: Area, number: u32, row: Option<&Row>) {
        let (margin, cells) = cells(line);
        canvas.frame(margin, HAIRLINE);
        let pen = if row.is_some() { Pen::new(7.5).bold() } else { Pen::new(7.5).grey(FAINT) };
        canvas.write(margin, pen.centred(), &number.to_string());
        for (color, cell) in Color::ALL.into_iter().zip(cells) {
            canvas.frame(cell, HAIRLINE);
            if let Some(Row::Move { plies, .. }) = row
                && let Some(ply) = plies[color]
            {
                self.draw_ply(canvas, cell.inset(2.5, 3.0), ply);
            }
        }
    }

    fn draw_ply(&self, canvas: &mut Canvas, mut cell: Area, ply: &Ply) {
        let time = ply
            .clock()
            .filter(|_| self.style.clock_times)
            .map(|left| (cell.cut_right(24.0), ClockTime(left).to_string()));
        let mark = offer_mark(self.game, ply).map(|mark| format!(" {mark}")).unwrap_or_default();
        canvas.write(cell, Pen::new(9.5), &format!("{}{mark}", ply.san));
        if let Some((area, time)) = time {
            canvas.write(area, Pen::new(6.0).grey(FAINT).right(), &time);
        }
    }

    fn draw_result(&self, canvas: &mut Canvas, mut area: Area) {
        diagram::draw(canvas, area.cut_left(RESULT_HEIGHT), self.game.position().board());
        area.cut_left(GAP);
        area.cut_bottom(9.0);
        let block = area;
        let mut row = area.cut_top(47.0);
        let score = row.cut_left(118.0);
        field(canvas, score, "Result", Pen::new(21.0).bold().centred(), self.game.score().as_str());
        let how = self.game.how_it_ended().unwrap_or_else(|| "Unfinished".to_owned());
        field(canvas, row, "How it ended", Pen::new(11.0), &how);
        let height = area.height / 3.0;
        for signer in ["White's signature", "Black's signature", &format!("{}'s signature", self.official())]
        {
            field(canvas, area.cut_top(height), signer, NOTE, "");
        }
        canvas.frame(block, BORDER);
    }

    fn official(&self) -> &'static str {
        if self.game.rules().medium == Medium::Console { "Timekeeper" } else { "Arbiter" }
    }

    fn footer_text(&self) -> String {
        let start = fen(self.game.record().start());
        let parts = [
            Some(format!("Game {}", self.game.id())).filter(|_| !self.game.id().is_empty()),
            Some(format!("edition {}", self.game.editions())).filter(|_| self.game.editions() > 1),
            Some("Armageddon: a draw counts for Black".to_owned()).filter(|_| self.game.rules().armageddon),
            Some("Chess960".to_owned()).filter(|_| self.game.rules().variant == Variant::Chess960),
            Some(format!("from {start}")).filter(|_| start != fen(&Chess::default())),
            Some(format!("{} marks a draw offer", self.game.rules().offer_mark.as_str())),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("  ·  ")
    }

    fn notes(&self, fonts: &Fonts, width: f32) -> Vec<Note> {
        let lines = |time: Option<String>, text: &str| {
            let mut time = time;
            let note = |text| Note { time: time.take().unwrap_or_default(), text };
            wrap(fonts, text, NOTE, width).into_iter().map(note).collect::<Vec<_>>()
        };
        // The players' copies have only the illegal moves, since those decide games.
        let mut notes = self.illegal_moves().map(|text| lines(None, &text)).unwrap_or_default();
        if self.recipient != Recipient::Organizer {
            return notes;
        }
        let incidents = self.game.incidents().all().map(|incident| {
            (incident.at, format!("Incident ({}): {}", incident.kind().as_str(), incident.text()))
        });
        let actions = self
            .game
            .actions()
            .iter()
            .map(|action| (action.at, format!("{}: {}", self.official(), action.text)));
        let mut entries: Vec<_> = incidents.chain(actions).collect();
        entries.sort_by_key(|&(at, _)| at);
        for (at, text) in entries {
            notes.extend(lines(
                self.game.time_of_day(at).map(|time| time.strftime("%H:%M:%S").to_string()),
                &text,
            ));
        }
        notes
    }

    fn illegal_moves(&self) -> Option<String> {
        let of = |color| {
            self.game.illegal_moves_by(color).map(|at| format!("{} at move {}", player(at.color), at.number))
        };
        let all: Vec<_> = Color::ALL.into_iter().flat_map(of).collect();
        (!all.is_empty()).then(|| format!("Illegal moves: {}", listed(&all)))
    }
}

/// Splits a row into the area for the move number and the cells for White and Black.
fn cells(mut line: Area) -> (Area, [Area; 2]) {
    let number = line.cut_left(NUMBER_WIDTH);
    (number, [line.cut_left(line.width / 2.0), line])
}
