//! What all printed sheets have in common: the pages, their margins, and captioned boxes.

use krilla::Document;
use krilla::metadata::Metadata;
use krilla::page::PageSettings;

use super::Fonts;
use super::canvas::{Area, Canvas, FAINT, HAIRLINE, Pen};
use crate::game::Paper;

const MARGIN: f32 = 34.0;
pub const GAP: f32 = 8.0;
pub const CAPTION: Pen = Pen::new(6.0).grey(FAINT);

#[derive(Debug, thiserror::Error)]
#[error("cannot make the PDF: {0}")]
pub struct PdfError(String);

/// Returns the part of a page that is inside its margins.
pub fn body_of(paper: Paper) -> Area {
    let (width, height) = paper.size();
    Area { x: 0.0, y: 0.0, width, height }.inset(MARGIN, MARGIN)
}

/// Makes a PDF, in which `draw` is called with the index of each page.
pub fn document(
    title: String,
    paper: Paper,
    fonts: &Fonts,
    pages: usize,
    draw: impl Fn(&mut Canvas, usize),
) -> Result<Vec<u8>, PdfError> {
    let ((width, height), mut document) = (paper.size(), Document::new());
    document.set_metadata(Metadata::new().title(title).creator("boardkeeper".to_owned()));
    for index in 0..pages {
        let settings = PageSettings::from_wh(width, height)
            .ok_or_else(|| PdfError("the paper has no size".to_owned()))?;
        let mut page = document.start_page_with(settings);
        let mut surface = page.surface();
        draw(&mut Canvas { surface: &mut surface, fonts }, index);
        surface.finish();
        page.finish();
    }
    document.finish().map_err(|error| PdfError(format!("{error:?}")))
}

/// Draws a box with a small caption above its value.
pub fn field(canvas: &mut Canvas, area: Area, caption: &str, pen: Pen, value: &str) {
    canvas.frame(area, HAIRLINE);
    let mut inside = area.inset(4.0, 1.5);
    canvas.write(inside.cut_top(7.5), CAPTION, caption);
    canvas.write(inside, pen, value);
}
