//! Text that remembers how it was saved, so that it can be written back with nothing else changed.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SavedText {
    /// Its lines end as they did in the file.
    pub text: String,
    encoding: &'static Encoding,
    byte_order_mark: Vec<u8>,
}

impl SavedText {
    pub fn decode(bytes: &[u8]) -> Self {
        let mut detector = chardetng::EncodingDetector::new();
        detector.feed(bytes, true);
        let (text, encoding, _) = detector.guess(None, true).decode(bytes);
        let mark = Encoding::for_bom(bytes).map_or(0, |(_, length)| length);
        Self { text: text.into_owned(), encoding, byte_order_mark: bytes[..mark].to_vec() }
    }

    /// Returns the bytes of `text`, saved in the same way as this was.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        // encoding_rs reads UTF-16, but does not write it.
        let bytes = match self.encoding {
            encoding if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            encoding if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            encoding => encoding.encode(text).0,
        };
        [&self.byte_order_mark, &*bytes].concat()
    }

    /// Returns the text with a line feed at the end of every line.
    pub fn with_plain_line_ends(&self) -> String {
        lines_with_ends(&self.text)
            .flat_map(|(line, end)| [line, if end.is_empty() { "" } else { "\n" }])
            .collect()
    }
}

/// Returns each line, and the line break that ends it. That is empty for a last line that has none.
pub fn lines_with_ends(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let (line, rest) = Some(text)
            .filter(|text| !text.is_empty())?
            .split_at(text.find(['\r', '\n']).unwrap_or(text.len()));
        let end;
        (end, text) = rest.split_at(if rest.starts_with("\r\n") { 2 } else { rest.len().min(1) });
        Some((line, end))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_written_back_as_it_was_saved() {
        let text = "M\u{fc}ller;Gr\u{f6}\u{df}e\r\nb\rc\n";
        let wide =
            |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
        let latin = encoding_rs::WINDOWS_1252.encode(text).0.into_owned();
        for bytes in [
            text.into(),
            format!("\u{feff}{text}").into(),
            latin,
            wide(u16::to_le_bytes),
            wide(u16::to_be_bytes),
        ] {
            let saved = SavedText::decode(&bytes);
            assert_eq!((saved.text.as_str(), saved.encode(text)), (text, bytes));
            assert_eq!(saved.with_plain_line_ends(), "Müller;Größe\nb\nc\n");
        }
    }
}
