//! Draws boxes and text on a PDF page. Positions are in points from the page's top left corner.

use krilla::color::luma;
use krilla::geom::{PathBuilder, Point, Rect};
use krilla::paint::{Fill, Stroke};
use krilla::surface::Surface;

use super::fonts::{Fonts, Run, Weight};

pub type Grey = u8;
pub const INK: Grey = 0;
pub const FAINT: Grey = 85;
pub const TINT: Grey = 232;
pub const PAPER: Grey = 255;
pub const HAIRLINE: f32 = 0.3;
pub const BORDER: f32 = 0.9;
const LINE_SPACING: f32 = 1.15;
const SMALLEST_FONT_SIZE: f32 = 4.0;

#[derive(Clone, Copy, Debug)]
pub struct Area {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl Area {
    /// Removes a strip from the top of this area and returns it. The other `cut_` methods do the same on
    /// their sides.
    pub fn cut_top(&mut self, height: f32) -> Self {
        let strip = Self { height, ..*self };
        (self.y, self.height) = (self.y + height, self.height - height);
        strip
    }

    pub fn cut_bottom(&mut self, height: f32) -> Self {
        self.height -= height;
        Self { y: self.y + self.height, height, ..*self }
    }

    pub fn cut_left(&mut self, width: f32) -> Self {
        let strip = Self { width, ..*self };
        (self.x, self.width) = (self.x + width, self.width - width);
        strip
    }

    pub fn cut_right(&mut self, width: f32) -> Self {
        self.width -= width;
        Self { x: self.x + self.width, width, ..*self }
    }

    pub fn inset(self, x: f32, y: f32) -> Self {
        Self { x: self.x + x, y: self.y + y, width: self.width - 2.0 * x, height: self.height - 2.0 * y }
    }
}

/// The style in which text is written.
#[derive(Clone, Copy, Debug)]
pub struct Pen {
    size: f32,
    weight: Weight,
    grey: Grey,
    /// The share of the spare width that goes to the left of the text: 0 aligns it left, and 1 aligns it
    /// right.
    alignment: f32,
}

impl Pen {
    pub const fn new(size: f32) -> Self {
        Self { size, weight: Weight::Regular, grey: INK, alignment: 0.0 }
    }

    pub const fn bold(self) -> Self {
        Self { weight: Weight::Bold, ..self }
    }

    pub const fn grey(self, grey: Grey) -> Self {
        Self { grey, ..self }
    }

    pub const fn centred(self) -> Self {
        Self { alignment: 0.5, ..self }
    }

    pub const fn right(self) -> Self {
        Self { alignment: 1.0, ..self }
    }
}

pub struct Canvas<'a, 'page> {
    pub surface: &'a mut Surface<'page>,
    pub fonts: &'a Fonts,
}

impl Canvas<'_, '_> {
    pub fn fill(&mut self, area: Area, grey: Grey) {
        self.paint_with(grey);
        self.rectangle(area);
    }

    pub fn frame(&mut self, area: Area, width: f32) {
        self.surface.set_fill(None);
        self.surface.set_stroke(Some(Stroke { width, ..Stroke::default() }));
        self.rectangle(area);
    }

    /// Writes text, centred vertically in `area`. It is wrapped and, if necessary, made smaller until it
    /// fits or reaches the smallest size.
    pub fn write(&mut self, area: Area, pen: Pen, text: &str) {
        let mut pen = pen;
        let (lines, height) = loop {
            let lines = wrap(self.fonts, text, pen, area.width);
            let height: f32 = lines.iter().map(|_| pen.size * LINE_SPACING).sum();
            if height <= area.height.max(pen.size * LINE_SPACING) || pen.size <= SMALLEST_FONT_SIZE {
                break (lines, height);
            }
            pen.size -= 0.25;
        };
        let mut top = area.y + (area.height - height) / 2.0;
        for line in lines {
            self.line(Area { y: top, height: pen.size * LINE_SPACING, ..area }, pen, &line, false);
            top += pen.size * LINE_SPACING;
        }
    }

    /// Draws a character as a shape, so that it is left out when someone copies the page's text.
    pub fn symbol(&mut self, area: Area, pen: Pen, symbol: char) {
        self.line(area, pen, &symbol.to_string(), true);
    }

    fn line(&mut self, area: Area, pen: Pen, text: &str, outlined: bool) {
        let runs = self.fonts.shape(text, pen.weight);
        let mut x = area.x + (area.width - width(&runs) * pen.size) * pen.alignment;
        // The text looks centred when its capitals are, and they are 0.73 em high.
        let baseline = area.y + f32::midpoint(area.height, 0.73 * pen.size);
        self.paint_with(pen.grey);
        for run in runs {
            self.surface.draw_glyphs(
                Point::from_xy(x, baseline),
                &run.glyphs,
                run.font.clone(),
                &run.text,
                pen.size,
                outlined,
            );
            x += run.width() * pen.size;
        }
    }

    fn paint_with(&mut self, grey: Grey) {
        self.surface.set_stroke(None);
        self.surface.set_fill(Some(Fill { paint: luma::Color::new(grey).into(), ..Fill::default() }));
    }

    fn rectangle(&mut self, area: Area) {
        let mut outline = PathBuilder::new();
        if let Some(rect) = Rect::from_xywh(area.x, area.y, area.width, area.height) {
            outline.push_rect(rect);
        }
        if let Some(path) = outline.finish() {
            self.surface.draw_path(&path);
        }
    }
}

fn width(runs: &[Run]) -> f32 {
    runs.iter().map(Run::width).sum()
}

/// Splits text into lines that fit `line_width`. A word is split only if it is wider than a whole line.
pub fn wrap(fonts: &Fonts, text: &str, pen: Pen, line_width: f32) -> Vec<String> {
    let fits = |line: &str| width(&fonts.shape(line, pen.weight)) * pen.size <= line_width;
    let (mut lines, mut rest) = (Vec::new(), text);
    while !fits(rest) {
        let ends: Vec<usize> = rest.char_indices().skip(1).map(|(end, _)| end).collect();
        let Some(&most) = ends.get(ends.partition_point(|&end| fits(&rest[..end])).saturating_sub(1)) else {
            break;
        };
        let cut = rest[..most].rfind(' ').filter(|&space| space > 0).unwrap_or(most);
        lines.push(rest[..cut].to_owned());
        rest = rest[cut..].trim_start();
    }
    lines.push(rest.to_owned());
    lines
}
