//! Chooses fonts for text in any script, and shapes the text into positioned glyphs.

use std::ops::Range;
use std::sync::Arc;

use harfrust::{Direction, FontRef, ShapeOptions, ShaperData, UnicodeBuffer};
use krilla::text::{GlyphId, KrillaGlyph};
use skrifa::MetadataProvider;
use unicode_bidi::ParagraphBidiInfo;

type Bytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weight {
    Regular = 0,
    Bold = 1,
}

/// The fonts to choose from. The first two are DejaVu Sans in regular and bold, in the order of [`Weight`].
/// Any others were added for characters that those lack.
pub struct Fonts {
    faces: Vec<Face>,
}

struct Face {
    data: Bytes,
    /// A file can hold several fonts, and this says which of them is meant.
    index: u32,
    shaper: ShaperData,
    pdf: krilla::text::Font,
}

/// A stretch of glyphs that share a font and a writing direction. They are in order from left to right, and
/// are measured in ems.
pub struct Run {
    pub font: krilla::text::Font,
    pub glyphs: Vec<KrillaGlyph>,
    pub text: String,
}

impl Run {
    pub fn width(&self) -> f32 {
        self.glyphs.iter().map(|glyph| glyph.x_advance).sum()
    }
}

impl Fonts {
    pub fn bundled() -> Self {
        let mut fonts = Self { faces: Vec::new() };
        for data in [dejavu::sans::regular(), dejavu::sans::bold()] {
            fonts.faces.extend(Face::new(Arc::new(data), 0));
        }
        fonts
    }

    /// Adds the font in `data` if it has a character of `text` that all the present fonts lack.
    pub fn add_if_needed(&mut self, text: &str, data: &[u8], index: u32) {
        let face = Face::new(Arc::new(data.to_vec()), index);
        let face = face.filter(|face| text.chars().any(|c| face.has(c) && self.lacks(c)));
        self.faces.extend(face);
    }

    /// A line break or a joiner is never drawn, so no font is needed for it.
    pub fn lacks(&self, c: char) -> bool {
        !c.is_control() && !is_joiner(c) && !self.faces.iter().any(|face| face.has(c))
    }

    /// Shapes one line of text, and returns its runs from left to right.
    pub(super) fn shape(&self, text: &str, weight: Weight) -> Vec<Run> {
        if text.is_empty() {
            return Vec::new();
        }
        let (levels, spans) = ParagraphBidiInfo::new(text, None).visual_runs(0..text.len());
        let mut runs = Vec::new();
        for span in spans {
            let (right_to_left, text) = (levels[span.start].is_rtl(), &text[span]);
            let mut parts = self.by_face(text, weight);
            if right_to_left {
                parts.reverse();
            }
            runs.extend(
                parts
                    .into_iter()
                    .filter_map(|(face, range)| self.faces.get(face)?.shape(&text[range], right_to_left)),
            );
        }
        runs
    }

    /// Splits text into ranges that each use one font, and returns each with the index of its font.
    fn by_face(&self, text: &str, weight: Weight) -> Vec<(usize, Range<usize>)> {
        let mut parts: Vec<(usize, Range<usize>)> = Vec::new();
        for (start, c) in text.char_indices() {
            let end = start + c.len_utf8();
            let mut choices = [weight as usize].into_iter().chain(0..self.faces.len());
            let face = choices
                .find(|&face| self.faces.get(face).is_some_and(|face| face.has(c)))
                .unwrap_or(weight as usize);
            match parts.last_mut() {
                Some((last, range)) if *last == face || is_joiner(c) => range.end = end,
                _ => parts.push((face, start..end)),
            }
        }
        parts
    }
}

/// Returns whether `c` is an invisible character that only affects how its neighbours are shaped.
fn is_joiner(c: char) -> bool {
    matches!(c, '\u{200b}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}')
}

impl Face {
    fn new(data: Bytes, index: u32) -> Option<Self> {
        Some(Self {
            shaper: ShaperData::new(&FontRef::from_index((*data).as_ref(), index).ok()?),
            pdf: krilla::text::Font::new(data.clone().into(), index)?,
            data,
            index,
        })
    }

    fn font(&self) -> Option<FontRef<'_>> {
        FontRef::from_index((*self.data).as_ref(), self.index).ok()
    }

    fn has(&self, c: char) -> bool {
        self.font().and_then(|font| font.charmap().map(c)).is_some_and(|glyph| glyph.to_u32() != 0)
    }

    #[expect(clippy::cast_precision_loss, reason = "font units are far below 2^24")]
    fn shape(&self, text: &str, right_to_left: bool) -> Option<Run> {
        let mut buffer = UnicodeBuffer::new();
        buffer.push_str(text);
        buffer.set_direction(if right_to_left { Direction::RightToLeft } else { Direction::LeftToRight });
        buffer.guess_segment_properties();
        // Ligatures are switched off, because a search of the PDF would not find a name that has one, such
        // as "fl".
        let features: Vec<harfrust::Feature> =
            "-liga".parse().ok().filter(|_| !right_to_left).into_iter().collect();
        let shaper = self.shaper.shaper(&self.font()?).build();
        let buffer = shaper.shape(buffer, ShapeOptions::new().features(&features));

        let starts: Vec<usize> = buffer.glyph_infos().iter().map(|info| info.cluster as usize).collect();
        let ems = |units: i32| units as f32 / self.pdf.units_per_em();
        let glyphs = buffer.glyph_infos().iter().zip(buffer.glyph_positions()).map(|(info, place)| {
            let start = info.cluster as usize;
            let end = starts.iter().copied().filter(|&other| other > start).min().unwrap_or(text.len());
            KrillaGlyph {
                glyph_id: GlyphId::new(info.glyph_id),
                text_range: start..end,
                x_advance: ems(place.x_advance),
                x_offset: ems(place.x_offset),
                y_offset: ems(place.y_offset),
                y_advance: 0.0,
                location: None,
            }
        });
        Some(Run { font: self.pdf.clone(), glyphs: glyphs.collect(), text: text.to_owned() })
    }
}
